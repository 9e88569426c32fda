"""Rational functions over atoms, kept as products of irreducible polynomials.

Bayesian formulas are mostly products, so multiplying costs almost nothing in this form, and
(1 − θ)¹⁰⁰⁰ is never written out. Only a sum has to be expanded and factored again, by FLINT.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache
from math import comb, prod
from typing import Any, TypeAlias

from flint import fmpq_mpoly_ctx
from gmpy2 import gcd, lcm, mpq

from symbayes.budget import tick
from symbayes.errors import CannotDerive
from symbayes.model.terms import NO_SYMBOLS, Sym, Term, lazy

MAX_DEGREE = 400
MAX_TERMS = 50_000
# Past both of these, one call to factor can take minutes.
FACTORED_DEGREE, FACTORED_TERMS = 9, 30

Rational: TypeAlias = Any
UNIT = mpq(1)  # A rational is slow to hash, and keeps its hash, so this one is shared.
Memo: TypeAlias = dict[Any, Any]


class Atom(int):
    """Something that arithmetic cannot take apart, such as a symbol or Γ(α).

    It is its own serial number, so that sets of atoms hash quickly and alike in every run.
    `height` counts the binders nested in it. `memo` has the arithmetic done in its workspace.
    """

    kind: str
    args: tuple[Any, ...]
    writer: Callable[[], Term]
    free: frozenset[Sym]
    height: int
    memo: Memo

    @lazy
    def term(self) -> Term:
        """The atom written out. An integral is often compared without ever being written."""
        return self.writer()

    @lazy
    def poly(self) -> Poly:
        return _poly({((self, 1),): 1})


Monomial: TypeAlias = tuple[tuple[Atom, int], ...]
Expansion: TypeAlias = dict[Monomial, Rational]


class Poly(frozenset[tuple[Monomial, int]]):
    """A factor, irreducible unless large, with coprime whole coefficients, the last positive."""

    __slots__ = ("atom", "atoms", "degree", "free", "memo", "terms")

    terms: dict[Monomial, int]
    atoms: frozenset[Atom]
    atom: Atom | None  # the atom that the polynomial is, if it is one
    degree: int
    free: frozenset[Sym]
    memo: Memo


def _poly(terms: dict[Monomial, int]) -> Poly:
    """The one polynomial with these terms, of which at least one is not a number."""
    poly, first = Poly(terms.items()), max(terms)[0][0]
    known: Poly = first.memo.setdefault((poly,), poly)
    if known is poly:
        atoms, degree = set(), 0
        for monomial in terms:
            own = 0
            for atom, power in monomial:
                atoms.add(atom)
                own += power
            degree = own if own > degree else degree
        poly.terms, poly.atoms, poly.degree, poly.memo = terms, frozenset(atoms), degree, first.memo
        poly.atom = first if len(terms) == 1 else None
        poly.free = first.free if len(atoms) == 1 else NO_SYMBOLS.union(*[a.free for a in atoms])
    return known


Factors: TypeAlias = frozenset[tuple[Poly, int]]
Ratio: TypeAlias = tuple[Rational, Factors]
NO_FACTORS: Factors = frozenset()
_WHOLE = {int}
_CONSTANT: dict[Monomial, int] = {(): 1}


def monomial_factors(monomial: Iterable[tuple[Atom, int]]) -> Factors:
    return frozenset([(atom.poly, power) for atom, power in monomial]) if monomial else NO_FACTORS


def multiply(first: Factors, *others: Factors) -> Factors:
    powers = dict(first)
    for factors in others:
        for poly, power in factors:
            if total := powers.pop(poly, 0) + power:
                powers[poly] = total
    return frozenset(powers.items())


def add_ratios(ratios: Sequence[Ratio]) -> Ratio:
    """The sum, with the common factors taken out first. Zero has the coefficient 0."""
    if (line := _linear_sum(ratios)) is not None:
        return line
    alike: dict[Factors, Rational] = {}
    for coeff, factors in ratios:
        alike[factors] = alike.get(factors, 0) + coeff
    summands = [(coeff, factors) for factors, coeff in alike.items() if coeff]
    if len(summands) < 2:
        return summands[0] if summands else (0, NO_FACTORS)
    shared = common([factors for _, factors in summands])
    divisor = frozenset([(poly, -power) for poly, power in shared]) if shared else shared
    total: Expansion = {}
    for coeff, factors in summands:
        for monomial, value in expand(multiply(factors, divisor)).items():
            total[monomial] = total.get(monomial, 0) + coeff * value
    coeff, factors = factorise(
        {m: value for m, value in total.items() if value}, [p for p, _ in shared]
    )
    return coeff, multiply(factors, shared)


def _linear_sum(summands: Sequence[Ratio]) -> Ratio | None:
    """The sum of numbers and linear polynomials, as most are. It has nothing to factor."""
    total: Expansion = {}
    for coeff, factors in summands:
        terms = _CONSTANT
        for poly, power in factors:
            if power != 1 or poly.degree != 1 or terms is not _CONSTANT:
                return None
            terms = poly.terms
        weight = 1 if coeff is UNIT else int(coeff) if coeff.denominator == 1 else coeff
        for monomial, value in terms.items():
            if combined := total.pop(monomial, 0) + weight * value:
                total[monomial] = combined
    return factorise(total)


def common(products: list[Factors]) -> Factors:
    """The highest factor of them all, over their lowest common denominator."""
    powers: dict[Poly, list[int]] = {}
    for factors in products:
        for poly, power in factors:
            powers.setdefault(poly, []).append(power)
    least = [
        (p, min(seen)) for p, seen in powers.items() if len(seen) == len(products) or min(seen) < 0
    ]
    return frozenset(least)


def expand(factors: Factors) -> Expansion:
    """Multiply out factors whose powers are positive."""
    if not factors:
        return {(): 1}
    if len(factors) == 1:
        ((poly, power),) = factors
        if power == 1:
            return dict(poly.terms)
    sums = [(poly, power) for poly, power in factors if len(poly) > 1]
    monomial = tuple(sorted([(p.atom, power) for p, power in factors if p.atom]))
    if not sums:
        return {monomial: 1}
    if len(sums) == 1 and sums[0][1] == 1:
        return {_joined(monomial, own): coeff for own, coeff in sums[0][0].terms.items()}
    memo, key = sums[0][0].memo, (expand, factors)
    return dict(memo.get(key) or memo.setdefault(key, _multiplied_out(factors, sums)))


def _multiplied_out(factors: Factors, sums: list[tuple[Poly, int]]) -> Expansion:
    tick()
    atoms = sorted({atom for poly, _ in factors for atom in poly.atoms})
    degree = sum(power * poly.degree for poly, power in sums)
    if (
        degree > MAX_DEGREE
        or min(comb(len(atoms) + degree, degree), prod(comb(len(p) + n - 1, n) for p, n in sums))
        > MAX_TERMS
    ):
        raise CannotDerive("a polynomial is too large to multiply out")
    product = prod(_to_flint(poly, atoms) ** power for poly, power in factors)
    return dict(_from_flint(product, atoms))


def _joined(left: Monomial, right: Monomial) -> Monomial:
    powers = dict(left)
    for atom, power in right:
        powers[atom] = powers.get(atom, 0) + power
    return tuple(sorted(powers.items()))


def factorise(expansion: Expansion, likely: Sequence[Poly] = ()) -> Ratio:
    """The factors. From a large polynomial, only atoms and the `likely` ones are split off."""
    if len(expansion) < 2:
        for monomial, coeff in expansion.items():
            return mpq(coeff), monomial_factors(monomial)
        return 0, NO_FACTORS
    content, poly = _primitive(expansion)
    if poly.degree == 1:
        return content, frozenset(((poly, 1),))
    key = (_factors, poly, *likely) if len(poly) > FACTORED_TERMS else (_factors, poly)
    unit, factors = poly.memo.get(key) or poly.memo.setdefault(key, _factors(poly, likely))
    return content if unit is UNIT else content * unit, factors


def _factors(poly: Poly, likely: Sequence[Poly]) -> Ratio:
    degree = poly.degree
    if _is_plainly_irreducible(poly):
        return UNIT, frozenset(((poly, 1),))
    if degree > MAX_DEGREE or len(poly) > MAX_TERMS:
        raise CannotDerive("a polynomial is too large to factor")
    tick()
    atoms = sorted(poly.atoms)
    if len(atoms) > 1 and degree > FACTORED_DEGREE and len(poly) > FACTORED_TERMS:
        divisors = [atom.poly for atom in atoms] + [p for p in likely if p.atoms <= poly.atoms]
        unit, found = 1, _by_trial(_to_flint(poly, atoms), [_to_flint(p, atoms) for p in divisors])
    else:
        unit, found = _to_flint(poly, atoms).factor()
        unit = _rational(unit)
    if len(found) == 1 and found[0][1] == 1:
        return UNIT, frozenset([(poly, 1)])
    factors, content = [], UNIT * unit
    for factor, power in found:
        terms = dict(_from_flint(factor, atoms))
        sign, irreducible = _primitive(terms) if max(terms) else (terms[()], None)
        content *= sign ** int(power)
        factors += [(irreducible, int(power))] if irreducible else []
    return content, frozenset(factors)


def _is_plainly_irreducible(poly: Poly) -> bool:
    """Whether no atom divides it, and it is px + q, where p or q is a monomial and both lack x.

    A factor without x would divide both p and q, and so be a product of atoms.
    """
    powers: dict[Atom, list[int]] = {atom: [] for atom in poly.atoms}
    for monomial in poly.terms:
        for atom, power in monomial:
            powers[atom].append(power)
    seen, terms = [*powers.values()], len(poly)
    return terms not in map(len, seen) and ([1] in seen or [1] * (terms - 1) in seen)


def _by_trial(rest: Any, divisors: list[Any]) -> list[tuple[Any, int]]:
    found = []
    for divisor in divisors:
        power = 0
        while not (division := divmod(rest, divisor))[1]:
            rest, power = division[0], power + 1
        found += [(divisor, power)] if power else []
    return [*found, (rest, 1)]


def rational_content(values: Collection[Rational]) -> Rational:
    return mpq(gcd(*[v.numerator for v in values]), lcm(*[v.denominator for v in values]))


def _primitive(expansion: Expansion) -> tuple[Rational, Poly]:
    values = expansion.values()
    whole = set(map(type, values)) == _WHOLE
    content = math.gcd(*values) if whole else rational_content(values)
    if expansion[max(expansion)] < 0:
        content = -content
    if content != 1 or not whole:
        return mpq(content), _poly({m: int(value // content) for m, value in expansion.items()})
    return UNIT, _poly(dict(expansion))


def _to_flint(poly: Poly, atoms: list[Atom]) -> Any:
    places = {atom: place for place, atom in enumerate(atoms)}
    terms = {}
    for monomial, coeff in poly:
        exponents = [0] * len(atoms)
        for atom, power in monomial:
            exponents[places[atom]] = power
        terms[tuple(exponents)] = coeff
    # Over the integers, python-flint's `factor` overflows on coefficients above 2³¹.
    return _ring(len(atoms)).from_dict(terms)


@lru_cache(maxsize=64)
def _ring(variables: int) -> Any:
    return fmpq_mpoly_ctx.get(("x", variables), "lex")


def _rational(value: Any) -> Rational:
    return int(value.p) if value.q == 1 else mpq(int(value.p), int(value.q))


def _from_flint(poly: Any, atoms: list[Atom]) -> list[tuple[Monomial, Rational]]:
    return [
        (tuple([(a, int(n)) for a, n in zip(atoms, exponents, strict=True) if n]), _rational(coeff))
        for exponents, coeff in poly.terms()
    ]
