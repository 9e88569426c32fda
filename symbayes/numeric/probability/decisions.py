"""The meaning of arg min and arg max over one variable, and of a vector's largest entry."""

from functools import reduce

from symbayes.errors import CannotEvaluate
from symbayes.model.family import by_formula
from symbayes.model.quantities import ArgMin, Largest
from symbayes.model.supports import Support
from symbayes.model.terms import ONE, Seq
from symbayes.numeric.arithmetic.balls import UNIT, sign
from symbayes.numeric.formulas import functions as f
from symbayes.numeric.formulas.forms import Value
from symbayes.numeric.formulas.operations import bounds, exp, mul
from symbayes.numeric.interpreter import Valuation, evaluate, meaning, scalar
from symbayes.numeric.probability.densities import Member
from symbayes.numeric.summaries.marginal import Marginal
from symbayes.numeric.summaries.modes import mode


@meaning.register
def _arg_min(term: ArgMin, scope: Valuation) -> Value:
    """The mode of a height that falls as the body rises, or the reverse."""
    assert isinstance(term.within, Support)
    region = Member(by_formula(term.var, ONE, term.within), scope).stated_region()
    body = scalar(term.body, scope.varying(term.var, region.value))
    if not term.greatest or sign(bounds(body)[0]) < 0:
        body = exp(body if term.greatest else mul(-UNIT, body))
    try:
        return mode(Marginal(body, (region,), region.value, normalised=False))
    except CannotEvaluate:
        raise CannotEvaluate(f"no best value of {term.var} was found") from None


@meaning.register
def _largest(term: Largest, scope: Valuation) -> Value:
    entries = evaluate(Seq(term.body, term.var, term.size), scope)
    if not entries:
        raise CannotEvaluate("there is no largest of no values")
    return reduce(lambda one, other: f.extreme(one, other, 1), entries)
