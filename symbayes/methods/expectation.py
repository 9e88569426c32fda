"""Means, and the statistics that are defined through them."""

from contextlib import suppress
from dataclasses import replace

from symbayes.algebra import forms, signs
from symbayes.errors import CannotDerive
from symbayes.methods import posterior
from symbayes.methods.integration import conclude, integrate, size
from symbayes.methods.tidying import collected, neat, split, times
from symbayes.methods.unfolding import by_definition
from symbayes.methods.working import Working
from symbayes.model import functions as f
from symbayes.model.family import Density, Dist
from symbayes.model.model import Variable
from symbayes.model.quantities import QUANTITIES, At, Law, Stat, at, by_means
from symbayes.model.substitution import substitute
from symbayes.model.supports import Interval, Simplex
from symbayes.model.terms import (
    ONE,
    Pow,
    Sum,
    Sym,
    Term,
    Whole,
    whole_value,
)

# With more moments than this to find, the general one is derived instead.
SEPARATE_MOMENTS = 2
# With more means than this in a sum, those after the first are only stated.
SEPARATE_MEANS = 3
# A line with more nodes than this would show the reader nothing.
LONGEST_SUBSTITUTION = 150


def statistic(working: Working, quantity: Stat) -> Term:
    """Derive a statistic, unless it has been, and give its closed form."""
    if quantity not in working.values:
        route = _mean if quantity.name == "mean" else _through_means
        working.values[quantity] = route(working, quantity, working.closed(quantity))
    return working.values[quantity]


def with_values(working: Working, term: Term, *, derive: bool = True) -> Term:
    """The term with each statistic in it replaced by its closed form, which is derived first."""

    def value(inner: Working, quantity: Term) -> Term:
        return (
            statistic(inner, quantity)
            if derive and isinstance(quantity, Stat)
            else inner.closed(quantity)
        )

    return working.with_values(term, value)


def _intro(working: Working, quantity: Term, opening: str) -> tuple[str | Term, ...]:
    return (
        (opening,)
        if quantity in working.terms
        else ("For ", quantity, ", " + opening[0].lower() + opening[1:])
    )


def _through_means(working: Working, quantity: Stat, value: Term) -> Term:
    if quantity.name in ("entropy", "kl"):
        return _information(working, quantity, value)
    defined = by_means(quantity)
    if defined is None:
        return by_definition(working, quantity, value)
    filled = with_values(working, defined)
    calc = working.calc(quantity, "Put these together:" if len(working.values) > 1 else "Therefore")
    calc.propose(defined, "by definition", key=True)
    calc.propose(filled, "substitute")
    return conclude(calc, value)


def _mean(working: Working, quantity: Stat, value: Term) -> Term:
    model, given = working.model, quantity.given
    body = _without_inner_means(working, model.expand(quantity.args[0]))
    hidden = [
        v for v in posterior.sources(model, body) if v.symbol not in [p.variable for p in given]
    ]
    if len(hidden) != 1 or any(isinstance(part, QUANTITIES) for part in body.walk()):
        return by_definition(working, quantity, value)
    (variable,) = hidden
    try:
        dist = posterior.law(working, variable, given)
    except CannotDerive:
        return by_definition(working, quantity, value)
    if dist is None:
        return _tower(working, quantity, variable, value)
    linear = _linear(working, body, variable, dist, given)
    if linear is not None:
        return _by_linearity(working, quantity, linear, value)
    if variable.count or (variable.symbol == body and variable.size):
        return by_definition(working, quantity, value)
    kind = "Integrate" if isinstance(dist.support, Interval | Simplex) else "Sum"
    density = (
        "posterior"
        if posterior.evidence_for(model, variable, given)
        else "density"
        if kind == "Integrate"
        else "probabilities"
    )
    calc = working.calc(quantity, *_intro(working, quantity, f"{kind} against the {density}:"))
    values = {p.variable: p.value for p in given if isinstance(p.variable, Sym)}
    integrate(
        calc,
        neat(working.scope(body), substitute(body, values)),
        dist,
        variable.symbol,
        "by definition",
    )
    return conclude(calc, value)


def _without_inner_means(working: Working, body: Term) -> Term:
    if isinstance(body, Stat) and not posterior.sources(working.model, body):
        return statistic(working, body)
    return (
        body
        if isinstance(body, QUANTITIES)
        else body.map(lambda c: _without_inner_means(working, c))
    )


def _tower(working: Working, quantity: Stat, variable: Variable, value: Term) -> Term:
    """Average first given the variable's parents, and then over them."""
    parents = at(*map(Sym, working.model.parents(variable.symbol.name)))
    inner = replace(quantity, given=parents)
    outer = replace(quantity, args=(statistic(working, inner),))
    statistic(working, outer)
    calc = working.calc(quantity, *_intro(working, quantity, "Average the conditional mean:"))
    calc.propose(replace(quantity, args=(inner,)), "law of total expectation", key=True)
    calc.propose(outer, "the inner mean")
    calc.step(value, "from above")
    return calc.done()


def _linear(
    working: Working, body: Term, variable: Variable, dist: Dist, given: tuple[At, ...]
) -> Term | None:
    """The mean as a combination of simpler ones, unless the body is best integrated whole."""
    var, scope = variable.symbol, working.display(body)
    try:
        form = scope.form(body if var in working.model.resolve(body).free else ONE)
    except CannotDerive:
        return None
    if var not in form.free:
        return None
    if isinstance(body, Sum) and var not in body.high.free:
        return replace(body, body=Stat("mean", (body.body,), given))

    def mean_of(term: Term) -> Term:
        if isinstance(term, Sum):
            return replace(term, body=mean_of(term.body))
        constant, kernel = split(term, var)
        return times(constant, Stat("mean", (kernel,), given))

    if form.part:
        inside = forms.separate(form.part, var)[1]
        inner = scope.binding(var, dist.support.contains(var))
        sums = [forms.of_poly(poly) for poly, n in inside.factors if n > 0 and len(poly) > 1]
        if isinstance(dist.support, Interval):
            sums = [base for base in sums if inner.sign(base) & signs.ZERO or len(base.free) > 1]
        if not sums:
            return None
    found = collected(scope, form, var, mean_of)
    return None if isinstance(found, Stat) else found


def _by_linearity(
    working: Working, quantity: Term, linear: Term, value: Term, *before: tuple[Term, str]
) -> Term:
    means = list(dict.fromkeys(part for part in linear.walk() if isinstance(part, Stat)))
    new = [mean for mean in means if mean not in working.values]
    powers = [m for m in new if isinstance(m.args[0], Pow) and whole_value(m.args[0].exponent)]
    many = len(new) > SEPARATE_MEANS
    if len(powers) > SEPARATE_MOMENTS:
        r = working.name("r", "m", "k")
        general = replace(powers[0], args=(powers[0].args[0].children()[0] ** r,))
        with suppress(CannotDerive):
            statistic(working.aside(Whole(r), r >= 1), general)
        many = True
    elif many:
        with_values(working, new[0])
    filled = with_values(working, linear, derive=not many)
    calc = working.calc(quantity, *_intro(working, quantity, "Use the linearity of the mean:"))
    for expression, reason in before:
        calc.propose(expression, reason, key=True)
    calc.propose(linear, "linearity", key=True)
    if size(filled) < LONGEST_SUBSTITUTION:
        calc.propose(filled, "substitute")
    return conclude(calc, value)


def _information(working: Working, quantity: Stat, value: Term) -> Term:
    """Entropy and divergence are means of log densities, which are linear in a few functions."""
    found: list[Term | None] = []
    for arg in quantity.args:
        law = arg if isinstance(arg, Dist | Law) else Law(arg, quantity.given)
        variable = (
            isinstance(law, Law)
            and isinstance(law.of, Sym)
            and working.model.random.get(law.of.name)
        )
        try:
            found.append(posterior.law(working, variable, law.given) if variable else law)
        except CannotDerive:
            found.append(law)
    first = quantity.args[0]
    own = [
        v
        for v in working.model.random.values()
        if first in (v.symbol, v.dist) or (isinstance(first, Law) and first.of == v.symbol)
    ]
    dists = [dist for dist in found if isinstance(dist, Dist)]
    if not own or own[0].count or len(dists) < len(found):
        return by_definition(working, quantity, value)
    var, given = own[0].symbol, first.given if isinstance(first, Law) else quantity.given
    densities = [Density(dist, var) for dist in dists]
    logs = [f.log(dist.density(var)) for dist in dists]
    scope = working.display()
    body = scope.form(working.model.resolve(logs[0] - logs[1] if len(logs) == 2 else -logs[0]))
    linear = _linear(working, scope.write(body), own[0], dists[0], given)
    if linear is None:
        return by_definition(working, quantity, value)
    if len(dists) == 2:
        defined = Stat("mean", (f.log(densities[0] / densities[1]),), given)
    else:
        defined = -Stat("mean", (f.log(densities[0]),), given)
    return _by_linearity(working, quantity, linear, value, (defined, "by definition"))
