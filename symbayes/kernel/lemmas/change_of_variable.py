"""Change of variable, in an integral and in a density.

An integral is shifted, reflected, split at a kink, or has x = uᶜ or x = eᵘ put in; the module
`shapes.integrals` chooses which.

The density of a function of random variables is theirs times the Jacobian: for
one-to-one functions, squares, sums of two variables and shares of a total. To be given a one-to-one
function of a variable is to be given the variable. Condition: the map is one-to-one on the support.
"""

from collections.abc import Callable
from dataclasses import replace

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.derivative import derivative
from symbayes.kernel.lemma import Ledger, Lemma
from symbayes.kernel.lemmas.dirichlet_integral import over_groups
from symbayes.kernel.lemmas.order_statistic import draw_of
from symbayes.kernel.shapes.inversion import invert
from symbayes.kernel.shapes.joint import is_plain, support_of
from symbayes.model import functions as f
from symbayes.model.arrays import Ordered, ordered_draws
from symbayes.model.parts import free_in, summands
from symbayes.model.quantities import At, Chance, Largest, Prob, Random, Stat, randoms, realise
from symbayes.model.substitution import entry, fresh, replaced, substitute
from symbayes.model.supports import NATURAL, POSITIVE, REAL, UNIT, Interval, Simplex, Support
from symbayes.model.terms import (
    ONE,
    ZERO,
    Add,
    Each,
    Idx,
    Integral,
    Seq,
    Sum,
    Sym,
    Term,
    Vec,
    add,
    equals,
    term,
)
from symbayes.model.variables import Variable
from symbayes.printing import text

LEMMA = Lemma("change-of-variable", "change of variable")

_X, _U, _VALUE = Sym("#x"), Sym("#u"), Sym("#value")


def _plain_parts(function: Term) -> list[Term]:
    if is_plain(function):
        return [function]
    parts = [
        part for child in function.children() if randoms(child) for part in _plain_parts(child)
    ]
    return list(dict.fromkeys(parts))


def range_of(ledger: Ledger, scope: Scope, subject: Term, given: tuple[At, ...]) -> Support:
    """The support of a variable. That of a function is a usual interval on which it has mass 1."""
    if is_plain(subject):
        return support_of(ledger.model, subject)
    if ranked := ordered_draws(subject).get(subject):
        return draw_of(ledger.model, ranked, given).support
    continuous = all(
        isinstance(support_of(ledger.model, part), Interval) for part in _plain_parts(subject)
    )
    for support in (UNIT, POSITIVE, REAL) if continuous else ():
        page = ledger.page()
        mass = page.evaluate(scope, support.total(Prob((At(subject, _VALUE),), given), _VALUE))
        if not page.failure and scope.assuming(*page.needed).equal(mass, ONE):
            ledger.enter(page)
            return support
    raise CannotDerive(f"the range of {text(subject)} is not known")


def _preimage(
    ledger: Ledger, scope: Scope, function: Term, variable: Term, value: Term
) -> tuple[Term, Term]:
    """The value of `variable` at which `function` of it is `value`, and its rate of change."""
    support = support_of(ledger.model, variable)
    inner = scope.binding(_X, support.contains(_X))
    try:
        inverse, needs = invert(inner, replaced(function, {variable: _X}), _X, _U)
    except CannotDerive:
        raise CannotDerive(f"{text(function)} is not known to be one-to-one") from None
    scope = ledger.require(scope, *[substitute(need, {_U: value}) for need in needs])
    slope = f.absolute(derivative(inverse, _U)) if isinstance(support, Interval) else ONE
    return scope.simplify(substitute(inverse, {_U: value})), substitute(slope, {_U: value})


def density_of_function(ledger: Ledger, scope: Scope, quantity: Prob, place: At) -> Term:
    """The density with `place` replaced by plain variables."""
    ledger.cite(LEMMA)
    function, value = place.variable, place.value
    others = tuple(other for other in quantity.of if other != place)
    taken = quantity.free | scope.bound | ledger.model.symbols

    def joint(*places: At) -> Term:
        return replace(quantity, of=(*others, *places))

    if isinstance(function, Vec | Seq):
        return _of_vector(ledger, scope, function, value, joint, fresh(taken, "s", "t"))
    parts = _plain_parts(function)
    is_whole = any(isinstance(x, Sum | Ordered | Largest) and randoms(x) for x in function.walk())
    if is_whole or len(parts) > 2:
        raise CannotDerive(f"the distribution of {text(function)} is not known")
    if len(parts) == 1 and function == parts[0] ** 2 and support_of(ledger.model, parts[0]) == REAL:
        ledger.require(scope, value > 0)
        root = f.sqrt(value)
        return (joint(At(parts[0], root)) + joint(At(parts[0], -root))) / (2 * root)
    if len(parts) == 1:
        x, slope = _preimage(ledger, scope, function, parts[0], value)
        return joint(At(parts[0], x)) * slope
    return _of_pair(ledger, scope, place, joint, fresh(taken, "t", "u"))


def _of_pair(ledger: Ledger, scope: Scope, place: At, joint: Callable[..., Term], t: Sym) -> Term:
    """A function of two variables, of which one is integrated out as t."""
    function, value, parts = place.variable, place.value, _plain_parts(place.variable)
    supports = {support_of(ledger.model, part) for part in parts}
    if function == Add(tuple(parts)) and (
        supports in ({NATURAL}, {POSITIVE}) or _shares(ledger, parts)
    ):
        convolved = joint(At(parts[0], t), At(parts[1], value - t))
        ledger.require(scope, value >= 0)
        return (Sum if supports == {NATURAL} else Integral)(convolved, t, ZERO, value)
    share = next((x for x in parts if function in (x / add(*parts), x / add(*parts[::-1]))), None)
    if share and _shares(ledger, parts):
        # With t their total and u the share, the two entries are ut and (1 − u)t.
        ledger.require(scope, value > 0, value < 1)
        places = [At(x, t * (value if x == share else 1 - value)) for x in parts]
        return UNIT.total(joint(*places) * t, t)
    if not all(isinstance(support, Interval) for support in supports):
        raise CannotDerive(f"the distribution of {text(function)} is not known")
    outer = support_of(ledger.model, parts[1])
    inner, page = scope.binding(t, outer.contains(t)), ledger.page()
    x, slope = _preimage(page, inner, replaced(function, {parts[1]: t}), parts[0], value)
    if t in free_in(page.needed):
        raise CannotDerive(f"{text(function)} is not known to be one-to-one")
    ledger.enter(page)
    return outer.total(joint(At(parts[0], x), At(parts[1], t)) * slope, t)


def _shares(ledger: Ledger, parts: list[Term]) -> bool:
    """Whether these are entries of one vector on the simplex."""
    source, *more = randoms(add(*parts))
    return not more and isinstance(ledger.model.random[source.name].dist.support, Simplex)


def _of_vector(
    ledger: Ledger,
    scope: Scope,
    function: Vec | Seq,
    value: Term,
    joint: Callable[..., Term],
    s: Sym,
) -> Term:
    """A list of variables, or positive ones divided by their sum s, where dg = sᴷ⁻¹ ds dθ."""
    if (merged := _of_merged(page := ledger.page(), scope, function, value, joint)) is not None:
        ledger.enter(page)
        return merged
    if isinstance(function, Vec):
        places = [At(item, entry(value, term(n))) for n, item in enumerate(function.items, 1)]
        return joint(*places)
    (source, *more), k, size = randoms(function), function.var, function.size
    declared = ledger.model.random[source.name]
    if not more and declared.size and scope.equal(declared.size, size):
        if function.body == Idx(source, k):
            return joint(At(source, value))
        g = fresh(function.free | {k}, "g")
        positive = Each(g[k] > 0, k, size)
        inner = scope.binding(g, (positive,)).inside(positive)
        share = g[k] / Sum(g[k], k, ONE, size)
        if (
            declared.count
            and declared.dist.support == POSITIVE
            and inner.equal(realise(function.body, {source: g}), share)
        ):
            scope = ledger.require(scope, *Simplex(size).contains(value))
            i = fresh(value.free | {s})
            scaled = Seq(s * entry(value, i), i, size)
            return POSITIVE.total(joint(At(source, scaled)) * s ** (size - 1), s)
    raise CannotDerive(f"the distribution of {text(function)} is not known")


def _of_merged(
    ledger: Ledger, scope: Scope, function: Vec | Seq, value: Term, joint: Callable[..., Term]
) -> Term | None:
    """Totals of groups of entries, where the 1 of 1 − θ₁ − θ₂ is the total of them all."""
    source, k = randoms(function)[0], fresh(function.free | scope.bound)
    declared = ledger.model.random[source.name]
    size = None if declared.count else declared.size
    if not size or not _shares(ledger, [function]) or not function.has(Add, Sum):
        return None
    totals = realise(function, {source: _X})
    if isinstance(totals, Vec):
        everything = {ONE: Sum(_X[k], k, ONE, size)}
        totals = totals.map(lambda item: add(*[everything.get(x, x) for x in summands(item)]))
    assert isinstance(totals, Vec | Seq)
    return over_groups(ledger, scope, joint(At(source, _X)), _X, size, totals, value)


def given_function(ledger: Ledger, scope: Scope, quantity: Stat | Prob | Chance, place: At) -> Term:
    """The quantity with a condition on a function replaced by one on the variable itself."""

    def given(*places: At) -> Term:
        return replace(quantity, given=(*(p for p in quantity.given if p != place), *places))

    function, (source, *more) = place.variable, randoms(place.variable)
    if isinstance(function, Vec):
        pairs = enumerate(function.items, 1)
        return given(*[At(item, entry(place.value, term(n))) for n, item in pairs])
    declared = ledger.model.random[source.name]
    if isinstance(function, Seq) and function.body == Idx(source, function.var):
        if declared.size and scope.equal(declared.size, function.size):
            return given(At(source, place.value))
    elif len(parts := _plain_parts(function)) == 1 and not any(
        isinstance(p, Sum) for p in function.walk()
    ):
        return given(At(parts[0], _preimage(ledger, scope, function, parts[0], place.value)[0]))
    elif not more and declared.count:
        return _given_statistic(ledger, scope, given, place, declared)
    raise CannotDerive(f"conditioning on {text(function)} is not supported")


def _given_statistic(
    ledger: Ledger, scope: Scope, given: Callable[..., Term], place: At, declared: Variable
) -> Term:
    """The answer given all the draws, if it depends on them only through the statistic."""
    source, data = Random(declared.symbol.name), Sym("#" + declared.symbol.name)
    renamed = replace(declared, symbol=data).assumptions()
    inner = scope.binding(data, renamed)
    page = ledger.page()
    found = page.evaluate(inner, given(At(source, data)))
    needed = page.needed
    seen = inner.assuming(equals(realise(place.variable, {source: data}), place.value), *needed)
    found = seen.simplify(found)
    if page.failure or any(data in part.free for part in (found, *needed)):
        raise page.failure or CannotDerive(f"{text(place.variable)} is not known to be sufficient")
    ledger.enter(page)
    return found
