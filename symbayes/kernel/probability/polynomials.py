"""Polynomials over atoms, with exponents of either sign, and sums that bind variables in them.

Atoms are nested tuples that start with their kind, so one function can rename within any of them.
"""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import permutations
from typing import Any, TypeAlias

from symbayes.budget import tick
from symbayes.errors import CannotDerive

Atom: TypeAlias = tuple[Any, ...]
Monomial: TypeAlias = frozenset[tuple[Atom, Fraction | int]]
Poly: TypeAlias = frozenset[tuple[Monomial, Fraction]]
Ranges: TypeAlias = Mapping[Atom, Atom]
"""For each bound name, what it runs over."""

_MOST_TERMS, _MOST_BOUND, _HIGHEST_POWER = 5000, 5, 12
ZERO: Poly = frozenset()


def constant(value: Fraction | int) -> Poly:
    return collected([(frozenset(), Fraction(value))])


def single(factors: Iterable[tuple[Atom, Fraction | int]]) -> Poly:
    """The product of these powers."""
    return frozenset([(_merged(factors), Fraction(1))])


def atom(*parts: Any) -> Poly:
    return single([(parts, 1)])


def _merged(factors: Iterable[tuple[Any, Any]]) -> frozenset[tuple[Any, Any]]:
    totals: dict[Any, Any] = {}
    for key, amount in factors:
        totals[key] = totals.get(key, 0) + amount
    return frozenset([pair for pair in totals.items() if pair[1]])


def collected(terms: Iterable[tuple[Monomial, Fraction]]) -> Poly:
    return _merged(terms)


ONE = constant(1)


def plus(*polys: Poly) -> Poly:
    return collected(term for poly in polys for term in poly)


def scaled(poly: Poly, factor: Fraction | int) -> Poly:
    return collected((monomial, c * factor) for monomial, c in poly)


def minus(left: Poly, right: Poly) -> Poly:
    return plus(left, scaled(right, -1))


def times(*polys: Poly) -> Poly:
    return reduce(_product, polys, ONE)


def _product(left: Poly, right: Poly) -> Poly:
    tick()
    if len(left) * len(right) > _MOST_TERMS:
        raise CannotDerive("the formula is too large to multiply out")
    return collected((_merged([*m, *n]), c * d) for m, c in left for n, d in right)


def power(base: Poly, exponent: Fraction | int) -> Poly:
    """A sum in a divisor or under a root becomes one atom."""
    if not -_HIGHEST_POWER <= exponent <= _HIGHEST_POWER or (not base and exponent <= 0):
        raise CannotDerive("this power has no normal form")
    if exponent.denominator == 1 and exponent >= 0:
        return times(*[base] * int(exponent))
    if exponent.denominator == 1 and len(base) == 1:
        ((monomial, c),) = base
        return scaled(single((a, n * exponent) for a, n in monomial), c ** int(exponent))
    return single([(("group", base), exponent)]) if base else ZERO


def is_zero(poly: Poly) -> bool:
    return not cleared(poly)


def cleared(poly: Poly) -> Poly:
    """The polynomial times the sums that it divides by, with whole powers of sums opened."""
    for _ in range(_HIGHEST_POWER):
        groups = [(a, n) for m, _ in poly for a, n in m if a[0] == "group" and not 0 < n < 1]
        if not groups:
            break
        group, lowest = min(groups, key=lambda pair: (pair[1], order(pair[0])))
        terms = []
        for monomial, c in poly:
            rest = dict(monomial)
            whole, part = divmod(rest.pop(group, 0) - min(lowest // 1, 0), 1)
            kept = single([*rest.items(), (group, part)])
            terms.append(scaled(times(kept, power(group[1], whole)), c))
        poly = plus(*terms)
    return poly


def parts_of(value: Any) -> Iterator[Atom]:
    """Every tuple within a value."""
    if isinstance(value, tuple):
        yield value
    if isinstance(value, tuple | frozenset):
        for item in value:
            yield from parts_of(item)


def mentions(value: Any, name: Atom) -> bool:
    return name in parts_of(value)


def renamed(value: Any, names: Ranges) -> Any:
    """The value with new names, which are distinct and do not occur in it, for old ones."""
    if isinstance(value, tuple) and value in names:
        return names[value]
    if isinstance(value, tuple | frozenset):
        return type(value)([renamed(item, names) for item in value])
    return value


@lru_cache(maxsize=4096)
def order(value: Any) -> str:
    """A key for sorting that is the same in every run."""
    if isinstance(value, tuple):
        return f"({','.join(map(order, value))})"
    if isinstance(value, frozenset):
        return f"[{','.join(sorted(map(order, value)))}]"
    return str(value)


def bound(kind: str, ranges: Ranges, body: Any) -> Atom:
    """The atom (kind, ranges, body), the same whatever the bound names and their order.

    Names are numbered above all that are bound within, so none is captured.
    """
    if len(ranges) > _MOST_BOUND:
        raise CannotDerive("too many sums are nested")
    inner = [part[1] for part in parts_of((body, *ranges.values())) if part[:1] == ("bound",)]
    height = 1 + max(inner, default=0)
    whole = (kind, frozenset(ranges.items()), body)
    spellings: list[Atom] = [
        renamed(whole, {name: ("bound", height, place) for place, name in enumerate(names)})
        for names in permutations(ranges)
    ]
    return min(spellings, key=order)
