"""A density that is given by its formula: the family that it is, and the set that it lives on."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import product

from symbayes.model import families
from symbayes.model import terms as t
from symbayes.model.family import Dist, Family
from symbayes.model.supports import POSITIVE, REAL, UNIT, Integers, Interval, Support
from symbayes.model.terms import INF, NEG_INF, ONE, Relation, Sym, Term
from symbayes.reader.terms import probe

_MAX_NUMERALS = 6
_MAX_NODES = 120


def is_density_of(dist: Dist, formula: Term, x: Sym, *, exactly: bool = True) -> bool:
    """Whether the formula is the density in x, or else that up to a factor."""
    density = dist.density(x)
    for trial in range(2):
        first = math.nan
        for at in (0.37, 0.71, 0.13):
            ours, theirs = (probe.value(one, {x: at}, trial) for one in (density, formula))
            ratio = ours / theirs if theirs else math.nan
            first = ratio if math.isnan(first) and not exactly else first
            if not probe.close(ratio, 1 if exactly else first):
                return False
    return True


def recognised(
    formula: Term, x: Sym, among: Iterable[Family], support: Support | None, *, exactly: bool
) -> Dist | None:
    """The member of a named family that has this density, with plain symbols for parameters."""
    parts = list(formula.walk())
    if len(parts) > _MAX_NODES:
        return None
    if x not in formula.free:
        flat = (
            families.UNIFORM(support.low, support.high) if isinstance(support, Interval) else None
        )
        return flat if flat and formula.free and is_density_of(flat, formula, x) else None
    support = support or (REAL if customary_support(formula, x) == REAL else None)
    atoms = list(dict.fromkeys(_atoms(formula, x)))
    numbers = [part.value for part in parts if isinstance(part, t.Num)]
    shifted = dict.fromkeys(number + step for step in (0, 1) for number in [*numbers, Fraction(0)])
    numerals = [t.term(number) for number in shifted if number][:_MAX_NUMERALS]
    for family in sorted(among, key=lambda one: len(one.parameters)):
        arity = len(family.parameters)
        if family.size or not len(atoms) <= arity <= max(2, len(atoms)):
            continue
        if family.variable not in family.density.free:
            continue
        if not exactly and support is None and isinstance(family.support, Integers):
            continue
        squares = [atom**2 for atom in atoms if family.name == "N"]
        zero = [t.ZERO] * (family.name == "N")
        pool = [*squares, *atoms, *([*numerals, *zero] if len(atoms) < arity else [])]
        for args in product(pool, repeat=arity):
            if {atom for arg in args for atom in _atoms(arg, x)} == set(atoms):
                dist = Dist(family, args)
                if support in (None, dist.support) and is_density_of(
                    dist, formula, x, exactly=exactly
                ):
                    return dist
    return None


def _atoms(formula: Term, x: Sym) -> Iterator[Term]:
    if isinstance(formula, Sym | t.Idx):
        yield from [formula] * (formula != x)
    else:
        for child in formula.children():
            yield from _atoms(child, x)


def new_family(
    name: str, parameters: tuple[Sym, ...], x: Sym, density: Term, support: Support
) -> Family:
    """The author's own family. Its parameters are positive, apart from a location on the line."""
    located = [p for p in parameters if support == REAL and x - p in density.walk()]
    domain = tuple([p > 0 for p in parameters if p not in located])
    return Family(name, parameters, x, density, support, domain)


def dirichlet(formula: Term, x: Sym) -> Dist | None:
    """The Dirichlet whose kernel is the only factor that mentions the vector x."""
    top = formula.top if isinstance(formula, t.Div) and x not in formula.bottom.free else formula
    factors = [one for one in (top.factors if isinstance(top, t.Mul) else [top]) if x in one.free]
    match factors:
        case [t.Prod(t.Pow(base, t.Add((*shape, t.Neg(one)))), k, low, size, ())] if (
            base == x[k] and one == low == ONE and x not in t.add(*shape).free
        ):
            return families.DIRICHLET(t.Seq(t.add(*shape), k, size))
    return None


def stated_support(facts: Sequence[Term], x: Term) -> tuple[Support | None, list[Term]]:
    """The set that the facts confine x to, and those of the facts that say so."""
    low: Term = NEG_INF
    high: Term = INF
    whole = t.Whole(x) in facts
    used: list[Term] = [t.Whole(x)] * whole
    for fact in facts:
        if not isinstance(fact, Relation) or fact.op not in "<≤>≥" or x not in fact.children():
            continue
        end = fact.right if fact.left == x else fact.left
        is_lower, step = (fact.op in ">≥") == (fact.left == x), whole and fact.op in "<>"
        if not x.free & end.free and (low == NEG_INF if is_lower else high == INF):
            number = t.whole_value(end)
            shift = (1 if is_lower else -1) * step
            end = end if not shift else end + shift if number is None else t.term(number + shift)
            low, high = (end, high) if is_lower else (low, end)
            used.append(fact)
    return ((Integers if whole else Interval)(low, high) if used else None), used


def without_indicators(formula: Term, x: Sym) -> tuple[Term, list[Term]]:
    """The formula without its factors such as 1[x > 0], and what those say of x."""
    factors = formula.factors if isinstance(formula, t.Mul) else (formula,)
    kept: list[Term] = []
    facts: list[Term] = []
    for factor in factors:
        match factor:
            case t.Call("indicator", (Relation("<" | "≤" | ">" | "≥") as fact,)) if (
                x in fact.children()
            ):
                facts.append(fact)
            case t.Mul():
                inner, more = without_indicators(factor, x)
                kept += [inner] * (inner != ONE)
                facts += more
            case _:
                kept.append(factor)
    return (t.mul(*kept) if facts else formula), facts


def customary_support(formula: Term, x: Sym) -> Support | None:
    """The set that a formula of this shape is usually meant on."""
    bases = [p.base for p in formula.walk() if isinstance(p, t.Pow)]
    factors = [c for p in formula.walk() if isinstance(p, t.Mul | t.Div) for c in p.children()]
    if 1 - x in (*bases, *factors):
        return UNIT
    near = [probe.value(formula, {x: at}) for at in (-3.0, -0.3, 0.3, 3.0)]
    far = [probe.value(formula, {x: at}) for at in (-1e4, 1e4)]
    if all(value > 0 for value in near) and all(value < 1e-3 * min(near[1:3]) for value in far):
        # x² e^(−x²) and 1/x² fall on both sides too, but are usually meant for x > 0.
        return (
            POSITIVE if x in (*bases, *factors) and not probe.value(formula, {x: 0}) > 0 else REAL
        )
    is_power = isinstance(formula, t.Div | t.Pow) and not formula.has(t.Add)
    return POSITIVE if is_power or far[1] < 1e-3 * near[2] else None


def counts_in(likelihood: Term, parents: frozenset[Sym]) -> Iterator[Term]:
    """That the exponents of a likelihood such as θʸ(1 − θ)ⁿ⁻ʸ are not negative."""
    match likelihood:
        case t.Mul(factors):
            for factor in factors:
                yield from counts_in(factor, parents)
        case t.Div(top, _):
            yield from counts_in(top, parents)
        case t.Prod(body, var, low, size) if low == ONE:
            for fact in counts_in(body, parents):
                yield t.Each(fact, var, size) if var in fact.free else fact
        case t.Pow(base, exponent) if base.free & parents and not exponent.free & parents:
            is_plain = not exponent.has(t.Num, t.Div) and not isinstance(exponent, t.Neg)
            if exponent.free and is_plain:
                yield exponent >= 0
