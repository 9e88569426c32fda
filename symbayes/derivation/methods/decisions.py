"""The best value of one variable: a Bayes estimator under a loss, or the most likely value."""

from collections.abc import Callable
from contextlib import suppress

from symbayes.derivation.methods import posterior
from symbayes.derivation.methods.curvature import slopes
from symbayes.derivation.methods.likelihoods import likelihood, sources
from symbayes.derivation.methods.unfolding import unresolved
from symbayes.derivation.methods.working import Working
from symbayes.derivation.presentation.rearranging import logarithm, split
from symbayes.errors import CannotDerive
from symbayes.kernel import rules
from symbayes.kernel.lemmas.least_value import as_quantile
from symbayes.model import functions as f
from symbayes.model.quantities import ArgMin, Prob, Stat
from symbayes.model.supports import Interval, Support
from symbayes.model.terms import ONE, Deriv, Term

Value = Callable[[Working, Term], Term]


def best_value(working: Working, asked: Term, problem: ArgMin, value: Value) -> Term:
    resolved = working.model.resolve(problem)
    assert isinstance(resolved, ArgMin) and isinstance(problem.within, Support)
    if quantile := as_quantile(working.checker.reducer.ledger(), working.scope(problem), resolved):
        return _quantile(working, asked, problem, unresolved(quantile), value)
    best, d = working.closed(asked), problem.var
    inner = working.aside(*problem.within.contains(d))
    if isinstance(problem.body, Prob):
        objective: Term = f.log(problem.body)
        formula = logarithm(split(likelihood(inner, problem.body.of, problem.body.given), d)[1])
        opening, reason = (
            "The log likelihood has the same maximum. Its slope is",
            rules.DROP_CONSTANTS,
        )
    else:
        objective, formula = problem.body, inner.with_values(problem.body, value)
        opening, reason = "The slope is", rules.SUBSTITUTE
    if not isinstance(problem.within, Interval):
        calc = working.calc(asked, "The likelihood is a product of powers, and on the simplex")
        calc.step(best, rules.UNEXPLAINED).done()
        return best
    calc = inner.calc(Deriv(objective, d), opening)
    calc.propose(Deriv(formula, d), reason)
    calc.step(slopes(inner, formula, d), rules.DIFFERENTIATE).done()
    turn = "positive to negative" if problem.greatest else "negative to positive"
    calc = working.calc(asked, f"It is zero at one point only, where it turns from {turn}:")
    return calc.step(best, rules.UNEXPLAINED).done()


def _quantile(working: Working, asked: Term, problem: ArgMin, quantile: Term, value: Value) -> Term:
    """With a loss of two lines, the slope of its mean is linear in the distribution function."""
    assert isinstance(quantile, Stat)
    for variable in sources(working.model, quantile.args[0]):
        with suppress(CannotDerive):
            posterior.law(working, variable, quantile.given)
    level, x = (*quantile.args, ONE / 2)[1], quantile.args[0]
    try:
        working.aside().closed(quantile)
    except CannotDerive:
        best: Term = quantile
    else:
        best = value(working, quantile)
        working.shown(quantile)
    calc = working.calc(
        asked,
        "Raising ", problem.var, " costs more where ", x < problem.var, " and saves where ",
        x > problem.var, ". The two balance when the first has probability ", level, ":",
    )  # fmt: skip
    calc.step(quantile, rules.LINEAR_LOSS)
    calc.propose(best, rules.SUBSTITUTE, key=True)
    return calc.done()
