"""Normal forms and their arithmetic.

A form is a sum of parts. A part is a rational function times a kernel, and a kernel is a product of
atoms such as Γ(α), log θ, e or the base of a power, each raised to a form. Equal forms are equal
functions wherever both are defined. Unequal forms prove nothing.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import prod
from typing import NamedTuple, TypeAlias, cast

from gmpy2 import mpq

from symbayes.budget import tick
from symbayes.errors import CannotDerive
from symbayes.kernel.algebra.polynomials import (
    NO_FACTORS,
    Atom,
    Factors,
    Poly,
    Ratio,
    Rational,
    add_ratios,
    expand,
    monomial_factors,
    multiply,
)
from symbayes.model.terms import Sym, lazy

MAX_PARTS = 20_000
MAX_BITS = 2_000_000

Kernel: TypeAlias = frozenset[tuple[Atom, "Form"]]
NO_KERNEL: Kernel = frozenset()


class Undefined(CannotDerive):
    """The term has no value anywhere: it divides by zero or sits on a pole of Γ."""


class Part(NamedTuple):
    kernel: Kernel
    coeff: Rational
    factors: Factors

    @property
    def form(self) -> Form:
        return _single(*self)


class Form(frozenset[Part]):
    """Parts with different kernels. The empty form is zero."""

    @lazy
    def atoms(self) -> frozenset[Atom]:
        """The outermost atoms, those of exponents included."""
        found: set[Atom] = set()
        for kernel, _, factors in self:
            for poly, _ in factors:
                found |= poly.atoms
            for atom, exponent in kernel:
                found.add(atom)
                found |= exponent.atoms
        return frozenset(found)

    @lazy
    def free(self) -> frozenset[Sym]:
        return frozenset[Sym]().union(*[atom.free for atom in self.atoms])

    @property
    def height(self) -> int:
        return max([atom.height for atom in self.atoms], default=0)

    @lazy
    def part(self) -> Part | None:
        """The only part, if there is just one."""
        return next(iter(self)) if len(self) == 1 else None

    @lazy
    def number(self) -> Rational | None:
        for kernel, coeff, factors in self:
            return None if kernel or factors or len(self) > 1 else coeff
        return mpq(0)

    @lazy
    def integer(self) -> int | None:
        value = self.number
        return int(value) if value is not None and value.denominator == 1 else None

    @lazy
    def offset(self) -> Rational:
        """The constant term, as −1 is of α − 1 and of (a − c)/c."""
        for kernel, coeff, factors in self:
            below = [(poly.atom, -power) for poly, power in factors if power < 0]
            if kernel or not all(atom for atom, _ in below):
                continue
            if not below:
                return coeff * prod([dict(poly).get((), 0) ** power for poly, power in factors])
            above = expand(frozenset([factor for factor in factors if factor[1] > 0]))
            return coeff * above.get(tuple(sorted(below)), 0)  # type: ignore[arg-type]
        return mpq(0)

    @lazy
    def shift(self) -> int:
        """The constant term, rounded down."""
        return int(self.offset // 1)

    def scaled(self, by: Rational) -> Form:
        if by == 1:
            return self
        if by and (part := self.part):
            return _single(part.kernel, part.coeff * by, part.factors)
        return Form([Part(k, coeff * by, f) for k, coeff, f in self]) if by else ZERO

    @lazy
    def _negative(self) -> Form:
        return self.scaled(-1)

    def __neg__(self) -> Form:
        return self._negative

    def __add__(self, other: Form) -> Form:
        one, two = self.part, other.part
        if one and two and one.kernel == two.kernel:
            coeff, factors = add_ratios((one[1:], two[1:]))
            return _single(one.kernel, coeff, factors) if coeff else ZERO
        return total((self, other)) if self and other else self or other

    def __sub__(self, other: Form) -> Form:  # type: ignore[override]
        return self + -other if other else self

    def __mul__(self, other: Form) -> Form:
        if self is ONE or other is ONE:
            return other if self is ONE else self
        if self.part and other.part:
            return _times(self.part, other.part)
        if len(self) * len(other) > MAX_PARTS:
            raise CannotDerive("a product has too many terms to multiply out")
        tick()
        return total([_times(left, right) for left in self for right in other])

    def __pow__(self, n: int) -> Form:
        """A whole power, which may be negative only for a form of one part."""
        part = self.part
        if n == 1:
            return self
        if part is None:
            if n > MAX_PARTS and self:
                raise CannotDerive("a power has too many terms to multiply out")
            return product([self] * n) if self or not n else ZERO
        if not n:
            return ONE
        kernel, coeff, factors = part
        if abs(n) * (coeff.numerator.bit_length() + coeff.denominator.bit_length() - 2) > MAX_BITS:
            raise CannotDerive("a number is too large to compute exactly")
        coeff = coeff ** (n % 2 if abs(coeff) == 1 else n)
        powers = frozenset([(poly, power * n) for poly, power in factors])
        return _settle({atom: exponent.scaled(n) for atom, exponent in kernel}, coeff, powers)


def _single(kernel: Kernel, coeff: Rational, factors: Factors) -> Form:
    """The form of one part, which is told at once what it is nearly always asked."""
    part = tuple.__new__(Part, (kernel, coeff, factors))
    form = Form((part,))
    form.part, form.number = part, None if kernel or factors else coeff
    return form


def number(value: Rational) -> Form:
    known = _SMALL.get(value)
    return _single(NO_KERNEL, mpq(value), NO_FACTORS) if known is None else known


_SMALL: dict[Rational, Form] = {0: Form()}
_SMALL |= {n: number(n) for n in range(-4, 9)}
ZERO, ONE, HALF = number(0), number(1), number(mpq(1, 2))


def of_poly(poly: Poly, power: int = 1, sign: int = 1) -> Form:
    return _single(NO_KERNEL, mpq(sign), frozenset(((poly, power),)))


def of_atom(atom: Atom) -> Form:
    """An atom that polynomials are made of."""
    if atom.form is None:
        atom.form = of_poly(atom.poly)
    return cast(Form, atom.form)


def raised(atom: Atom, exponent: Form = ONE) -> Form:
    """An atom that kernels are made of, to a power."""
    return _settle({atom: exponent}, mpq(1), NO_FACTORS)


def total(forms: Iterable[Form]) -> Form:
    groups: dict[Kernel, list[Ratio]] = {}
    for form in forms:
        for kernel, coeff, factors in form:
            groups.setdefault(kernel, []).append((coeff, factors))
    parts = []
    for kernel, ratios in groups.items():
        coeff, factors = ratios[0] if len(ratios) == 1 else add_ratios(ratios)
        if coeff:
            parts.append(Part(kernel, coeff, factors))
    return _single(*parts[0]) if len(parts) == 1 else Form(parts)


def product(forms: Iterable[Form]) -> Form:
    """The product, taken in pairs so that a long one is not quadratic."""
    level = [form for form in forms if form is not ONE] or [ONE]
    if len(level) == 2:
        return level[0] * level[1]
    while len(level) > 1:
        odd = level[-1:] if len(level) % 2 else []
        level = [left * right for left, right in zip(level[::2], level[1::2], strict=False)] + odd
    return level[0]


def _times(left: Part, right: Part) -> Form:
    coeff, factors = left.coeff * right.coeff, multiply(left.factors, right.factors)
    if not left.kernel or not right.kernel:
        return _single(left.kernel or right.kernel, coeff, factors)
    exponents = dict(left.kernel)
    if exponents.keys().isdisjoint([atom for atom, _ in right.kernel]):
        return _single(left.kernel | right.kernel, coeff, factors)
    for atom, exponent in right.kernel:
        exponents[atom] = exponents[atom] + exponent if atom in exponents else exponent
    return _settle(exponents, coeff, factors)


def _settle(exponents: dict[Atom, Form], coeff: Rational, factors: Factors) -> Form:
    """Move whole powers out of the kernel, so that θ^(α − 1) is always θ^α / θ."""
    kernel, carried = [], []
    for atom, exponent in exponents.items():
        whole = exponent.shift if atom.kind == "base" else 0
        if whole and (len(atom.args[0]) == 1 or (whole > 0 and exponent.number is not None)):
            carried.append(atom.args[0] ** whole)
            exponent = exponent - number(whole)
        if exponent:
            kernel.append((atom, exponent))
    settled = _single(frozenset(kernel), coeff, factors)
    return product([settled, *carried]) if carried else settled


def over_sums(form: Form) -> tuple[Form, Form]:
    """The form as a numerator, multiplied out, times whole powers of sums of kernels."""
    inverse = ONE
    while len(form) > 1:
        shifted = [a for part in form for a, e in part.kernel if a.kind == "base" and e.shift]
        if not shifted:
            break
        atom = max(shifted)
        shifts = {part: dict(part.kernel).get(atom, ZERO).shift for part in form}
        least, cleared = min(shifts.values()), []
        for (kernel, coeff, factors), shift in shifts.items():
            exponents = dict(kernel)
            exponents[atom] = exponents.get(atom, ZERO) - number(shift)
            cleared.append(_settle(exponents, coeff, factors) * atom.args[0] ** (shift - least))
        form = total(cleared)
        inverse *= raised(atom, number(least)) if least else ONE
        tick()
    return form, inverse


def is_zero(form: Form) -> bool:
    return not over_sums(form)[0]


def separate(part: Part, var: Sym) -> tuple[Form, Part]:
    """A part as what is free of `var` times what is not."""
    kernel = frozenset([(a, e) for a, e in part.kernel if var in a.free or var in e.free])
    factors = frozenset([(poly, power) for poly, power in part.factors if var in poly.free])
    outside = Part(part.kernel - kernel, part.coeff, part.factors - factors)
    return outside.form, Part(kernel, mpq(1), factors)


def collect(form: Form, var: Sym) -> dict[Part, Form]:
    """Multiply out what depends on `var`, and give each distinct product its coefficient."""
    found: dict[Part, list[Form]] = {}
    for part in sorted(form, key=hash):
        outside, (kernel, one, factors) = separate(part, var)
        above = frozenset([factor for factor in factors if factor[1] > 0])
        for monomial, coeff in sorted(expand(above).items()):
            varying = monomial_factors([item for item in monomial if var in item[0].free])
            fixed = Part(NO_KERNEL, mpq(coeff), monomial_factors(monomial) - varying).form
            key = Part(kernel, one, multiply(varying, factors - above))
            found.setdefault(key, []).append(fixed * outside)
    return {key: coeff for key, forms in found.items() if (coeff := total(forms))}


def coefficients(form: Form, var: Sym) -> list[Form] | None:
    """The coefficients of a polynomial in `var`, constant first, or None if it is not one."""
    found: dict[int, Form] = {}
    for (kernel, _, factors), coeff in collect(form, var).items():
        poly, power = next(iter(factors), (None, 0))
        plain = poly is None or (poly.atom is not None and poly.atom.kind == "symbol")
        if kernel or len(factors) > 1 or power < 0 or not plain:
            return None
        found[power] = coeff
    degree = max(found, default=0)
    if degree > MAX_PARTS:
        return None
    return [found.get(power, ZERO) for power in range(degree + 1)]
