"""Means, and the statistics that are defined through them."""

from contextlib import suppress
from dataclasses import replace
from typing import cast

from symbayes.derivation.methods import independent, posterior
from symbayes.derivation.methods.integration import conclude, integrate
from symbayes.derivation.methods.linearity import information, linear_mean
from symbayes.derivation.methods.unfolding import by_definition, with_formulas
from symbayes.derivation.methods.working import Working
from symbayes.derivation.presentation.rearranging import logarithms, neat, size
from symbayes.errors import CannotDerive
from symbayes.kernel import rules
from symbayes.kernel.argument import Chain
from symbayes.kernel.rules import Reason
from symbayes.model import functions as f
from symbayes.model.quantities import QUANTITIES, At, Chance, Stat, at, by_means
from symbayes.model.substitution import substitute
from symbayes.model.supports import Interval, Simplex
from symbayes.model.terms import (
    ONE,
    Add,
    Deriv,
    Idx,
    Neg,
    Pow,
    Prod,
    Seq,
    Sum,
    Sym,
    Term,
    Whole,
    add,
    whole_value,
)
from symbayes.model.variables import Variable

# With more moments than this to find, the general one is derived instead.
SEPARATE_MOMENTS = 2
# A line with more nodes than this would show the reader nothing.
LONGEST_SUBSTITUTION = 90
_ORDER = Sym("#order")


def statistic(working: Working, quantity: Stat) -> Term:
    """Derive a statistic and give its closed form. One that differs only in an index is stated."""
    if quantity not in working.values:
        value = working.closed(quantity)
        if working.is_new(any_index(quantity)) or quantity in working.terms:
            method = _mean if quantity.name == "mean" else _through_means
            value = _by_parts(working, quantity, value) or method(working, quantity, value)
        working.values[quantity] = value
        working.shown(quantity)
    return working.values[quantity]


def _by_parts(working: Working, quantity: Stat, value: Term) -> Term | None:
    """The route through independent parts, or through a variance and a bias, if there is one."""
    lines: list[tuple[Term | None, Reason]]
    if quantity.name == "mean" and (loss := independent.variance_and_bias(working, quantity)):
        lines, opening = [(loss, rules.VARIANCE_AND_BIAS)], "Add and subtract the mean:"
    elif len(working.model.variables) > 1 and (parts := independent.apart(working, quantity)):
        linear = independent.by_terms(working, quantity) if quantity.name == "mean" else None
        lines = [(linear, rules.LINEARITY), (parts, rules.INDEPENDENCE)]
        opening = "The unknowns are independent" + ", even given the data:" * bool(quantity.given)
        opening += ":" * (not quantity.given)
    else:
        return None
    filled = _alike_in_brief(working, cast(Term, lines[-1][0]))
    calc = working.calc(quantity, *_intro(working, quantity, opening))
    for line, reason in lines:
        calc.propose(line, reason, key=True)
    calc.propose(add(*filled.terms) if isinstance(filled, Add) else filled, rules.SUBSTITUTE)
    return conclude(calc, value, keeping=True)


def _alike_in_brief(working: Working, term: Term) -> Term:
    """`with_values`, where a statistic that is like an earlier one is only stated."""
    order = {v.symbol: place for place, v in enumerate(working.model.variables)}
    shapes: set[Term] = set()
    for part in sorted(
        _outermost(term), key=lambda x: max(order.get(s, 0) for s in x.args[0].free)
    ):
        (variable, *more), x = posterior.sources(working.model, part.args[0]), Sym("#x")
        body = substitute(part.args[0], {variable.symbol: x})
        shape = Stat(part.name, (body, variable.dist.family.density))
        if shape in shapes and not more and part not in working.values:
            with suppress(CannotDerive):
                posterior.law(working, variable, part.given)
            calc = working.calc(part, "In the same way, ")
            working.values[part] = calc.step(working.closed(part), rules.UNEXPLAINED).done(
                ".", inline=True
            )
            working.shown(part)
        statistic(working, part)
        shapes.add(shape)
    return with_values(working, term)


def any_index(quantity: Term) -> Term:
    """The quantity with its indices, and the categories that it asks about, left open."""
    places: dict[Term, Term] = {}

    def renamed(term: Term) -> Term:
        if isinstance(term, Idx):
            return Idx(term.base, places.setdefault(term.index, Sym(f"#{len(places)}")))
        if isinstance(term, At) and isinstance(term.value, Sym) and term.value.name in "ijkl":
            return At(term.variable, Sym("#category"))
        return term.map(renamed)

    return renamed(quantity)


def with_values(working: Working, term: Term) -> Term:
    """The term with each statistic in it replaced by its closed form. The simplest come first."""

    def value(inner: Working, quantity: Term) -> Term:
        return statistic(inner, quantity) if isinstance(quantity, Stat) else inner.closed(quantity)

    for quantity in sorted(_outermost(term), key=_effort):
        statistic(working, quantity)
    return working.with_values(term, value)


def _outermost(term: Term) -> list[Stat]:
    if isinstance(term, (*QUANTITIES, Sum, Idx)):
        return [term] if isinstance(term, Stat) else []
    return [found for child in term.children() for found in _outermost(child)]


def _effort(quantity: Stat) -> tuple[int, int]:
    return size(quantity), _order(quantity) or 0


def _order(quantity: Stat) -> int | None:
    """The order of a raw moment above the first."""
    body = quantity.args[0]
    return (
        whole_value(body.exponent)
        if isinstance(body, Pow) and isinstance(body.base, Sym | Idx)
        else None
    )


def _with_order(moment: Stat, order: Term) -> Stat:
    return replace(moment, args=(moment.args[0].children()[0] ** order,))


def _intro(working: Working, quantity: Term, opening: str) -> tuple[str | Term, ...]:
    if working.terms == (quantity,):
        return (opening,)
    return "For ", quantity, ", " + opening[0].lower() + opening[1:]


def _through_means(working: Working, quantity: Stat, value: Term) -> Term:
    if quantity.name in ("entropy", "kl") and (lines := information(working, quantity)):
        return _by_linearity(working, quantity, lines[1], value, (lines[0], rules.DEFINITION))
    if quantity.name in ("median", "quantile"):
        return _quantile(working, quantity, value)
    defined = by_means(quantity)
    if defined is None:
        return by_definition(working, quantity, value)
    filled = with_values(working, defined)
    first = not any(isinstance(key, Stat) and key.name != "mean" for key in working.values)
    calc = working.calc(
        quantity, "Put these together:" if first and len(working.values) > 1 else working.so()
    )
    calc.propose(defined, rules.THROUGH_MEANS, key=True)
    if size(filled) < LONGEST_SUBSTITUTION:
        calc.propose(filled, rules.SUBSTITUTE)
    return conclude(calc, value)


def _quantile(working: Working, quantity: Stat, value: Term) -> Term:
    level = (*quantity.args, ONE / 2)[1]
    below, inner = (
        Chance((quantity.args[0] <= working.name("t", "u"),), quantity.given),
        working.aside(),
    )
    by_definition(inner, below, inner.closed(below))
    calc = working.calc(quantity, "This increases on the support, and is ", level, " at")
    return calc.step(value, rules.UNEXPLAINED).done()


def _mean(working: Working, quantity: Stat, value: Term) -> Term:
    model, given = working.model, quantity.given
    if (order := _order(quantity)) and any_index(_with_order(quantity, _ORDER)) in working.patterns:
        return working.calc(quantity).step(value, rules.MOMENT(add(order))).done()
    body = model.expand(quantity.args[0])
    inner = [part for part in _outermost(body) if not posterior.sources(model, part)]
    for constant in inner:
        statistic(working, constant)
    fixed = [place.variable for place in given]
    hidden = [v for v in posterior.sources(model, body) if v.symbol not in fixed]
    if len(hidden) != 1 or sum(isinstance(part, QUANTITIES) for part in body.walk()) > len(inner):
        return by_definition(working, quantity, value)
    (variable,) = hidden
    try:
        dist = posterior.law(working, variable, given)
    except CannotDerive:
        return by_definition(working, quantity, value)
    if dist is None:
        return _tower(working, quantity, variable, value)
    before = []
    if body.has(Deriv):
        body = _differentiated(working, body)
        before = [(replace(quantity, args=(body,)), rules.DIFFERENTIATE_INSIDE)]
    linear = linear_mean(working, body, variable, dist, given)
    if linear is not None:
        return _by_linearity(working, quantity, linear, value, *before)
    return _by_integration(working, quantity, body, replace(variable, dist=dist), value)


def _by_integration(
    working: Working, quantity: Stat, body: Term, variable: Variable, value: Term
) -> Term:
    """The mean of a function of one variable, whose distribution is that given the data."""
    model, given, dist = working.model, quantity.given, variable.dist
    var, draws = (
        variable.symbol,
        {p for p in body.walk() if isinstance(p, Idx) and p.base == variable.symbol},
    )
    if variable.count and len(variable.plates) == len(draws) == 1 and not body.has(Sum, Prod):
        dist, var = variable.draw(draws.pop().index), working.name("t", "u")
        body = substitute(body, {variable.symbol: Seq(var, working.name("k"), variable.count)})
    elif variable.count or (var == body and variable.size):
        return by_definition(working, quantity, value)
    elif var.name.isupper() and not variable.size and not body.has(Prod):  # X is integrated as x
        var = working.name(var.name.lower(), "t", "u")
    continuous = isinstance(dist.support, Interval | Simplex)
    against = (
        "posterior"
        if posterior.evidence_for(model, model.random[variable.symbol.name], given)
        else "density"
    )
    opening = f"Integrate against the {against}:" if continuous else "Sum over the values:"
    intro = (
        ("Likewise,",)
        if dist in working.patterns and _ends_in_mean(working, variable.symbol)
        else _intro(working, quantity, opening)
    )
    calc = working.calc(quantity, *intro)
    values = {p.variable: p.value for p in given if isinstance(p.variable, Sym)}
    values |= {} if variable.count else {variable.symbol: var}
    weight = neat(working.scope(body), substitute(with_values(working, body), values))
    integrate(calc, weight, dist, var, rules.DEFINITION)
    return conclude(calc, value)


def _ends_in_mean(working: Working, var: Sym) -> bool:
    last = working.blocks[-1] if working.blocks else None
    return (
        isinstance(last, Chain) and isinstance(last.start, Stat) and var in last.start.args[0].free
    )


def _differentiated(working: Working, body: Term) -> Term:
    """A derivative of a log density, term by term."""
    sign, inner = (-1, body.arg) if isinstance(body, Neg) else (1, body)
    if not isinstance(inner, Deriv) or inner.body != f.log(inner.body.children()[0]):
        return body
    terms = logarithms(with_formulas(working, inner.body.children()[0]))
    slopes = [working.abbreviated(sign * replace(inner, body=term)) for term in terms]
    return add(*[slope for slope in slopes if slope.free])


def _tower(working: Working, quantity: Stat, variable: Variable, value: Term) -> Term:
    """Average first given the variable's parents, and then over them."""
    parents = at(*map(Sym, working.model.parents(variable.symbol.name)))
    inner = replace(quantity, given=parents)
    outer = replace(quantity, args=(statistic(working, inner),))
    body, sources = outer.args[0], posterior.sources(working.model, outer.args[0])
    dist = None
    with suppress(CannotDerive):
        dist = posterior.law(working, sources[0], quantity.given) if len(sources) == 1 else None
    linear = dist and linear_mean(working, body, sources[0], dist, quantity.given)
    before = (replace(quantity, args=(inner,)), rules.TOTAL_EXPECTATION), (outer, rules.INNER_MEAN)
    opening = "Average the conditional mean:"
    return _by_linearity(working, quantity, linear or outer, value, *before, opening=opening)


def _by_linearity(
    working: Working,
    quantity: Term,
    linear: Term,
    value: Term,
    *before: tuple[Term, Reason],
    opening: str = "Use the linearity of the mean:",
) -> Term:
    moments = [mean for mean in _outermost(linear) if _order(mean) and mean not in working.values]
    if len(set(moments)) > SEPARATE_MOMENTS:
        _general_moment(working, moments[0])
    filled = with_values(working, linear)
    calc = working.calc(quantity, *_intro(working, quantity, opening))
    for expression, reason in before:
        calc.propose(expression, reason, key=True)
    calc.propose(linear, rules.LINEARITY, key=True)
    if size(filled) < LONGEST_SUBSTITUTION:
        calc.propose(filled, rules.SUBSTITUTE)
    return conclude(calc, value)


def _general_moment(working: Working, moment: Stat) -> None:
    r = working.name("r", "m", "k")
    with suppress(CannotDerive):
        inner = working.aside(Whole(r), r >= 1)
        inner.closed(_with_order(moment, r))
        if not inner.conditions and working.is_new(any_index(_with_order(moment, _ORDER))):
            statistic(inner, _with_order(moment, r))
