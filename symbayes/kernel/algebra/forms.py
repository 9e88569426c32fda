"""Normal forms and their arithmetic.

A form is a sum of parts. A part is a rational function times a kernel, and a kernel is a product of
atoms such as Γ(α), log θ, e or the base of a power, each raised to a form. Equal forms are equal
functions wherever both are defined. Unequal forms prove nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from functools import reduce
from math import prod
from typing import NamedTuple, TypeAlias, TypeVar

from gmpy2 import mpq

from symbayes.budget import tick
from symbayes.errors import CannotDerive
from symbayes.kernel.algebra.polynomials import (
    NO_FACTORS,
    UNIT,
    Atom,
    Factors,
    Memo,
    Poly,
    Ratio,
    Rational,
    add_ratios,
    expand,
    monomial_factors,
    multiply,
)
from symbayes.model.terms import NO_SYMBOLS, Sym, lazy

MAX_PARTS = 20_000
MAX_BITS = 2_000_000
MAX_REMEMBERED = 10_000

_Other = TypeVar("_Other")
_Result = TypeVar("_Result")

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
    """Parts with different kernels. The empty form is zero.

    `part` is the only part if there is just one, and `number` and `integer` the value if it is one.
    `memo` is where the workspace keeps results. A number belongs to no workspace.
    """

    __slots__ = ("__dict__", "integer", "memo", "number", "part")

    part: Part | None
    number: Rational | None
    integer: int | None
    memo: Memo | None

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
        found = []
        for kernel, _, factors in self:
            for poly, _ in factors:
                found.append(poly.free)
            for atom, exponent in kernel:
                found += atom.free, exponent.free
        return found[0] if len(found) == 1 else NO_SYMBOLS.union(*found)

    @lazy
    def height(self) -> int:
        return max([atom.height for atom in self.atoms], default=0)

    @lazy
    def offset(self) -> Rational:
        """The constant term, as −1 is of α − 1 and of (a − c)/c."""
        for kernel, coeff, factors in self:
            below = [(poly.atom, -power) for poly, power in factors if power < 0]
            if kernel or not all(atom for atom, _ in below):
                continue
            if not below:
                return coeff * prod([poly.terms.get((), 0) ** power for poly, power in factors])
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
        return of_parts([Part(k, coeff * by, f) for k, coeff, f in self]) if by else ZERO

    @lazy
    def _negative(self) -> Form:
        return self.scaled(-1)

    def __neg__(self) -> Form:
        return self._negative

    def __add__(self, other: Form) -> Form:
        return _once(_sum, self, other) if self and other else self or other

    def __sub__(self, other: Form) -> Form:  # type: ignore[override]
        return _once(_sum, self, other._negative) if self and other else self or other._negative

    def __mul__(self, other: Form) -> Form:
        if self is ONE or other is ONE:
            return other if self is ONE else self
        return _once(_product, self, other)

    def __pow__(self, n: int) -> Form:
        """A whole power, which may be negative only for a form of one part."""
        return self if n == 1 else _once(_power, self, n)


def _once(work: Callable[[Form, _Other], _Result], form: Form, other: _Other) -> _Result:
    """The result of an operation, which is remembered for as long as its atoms are."""
    memo = form.memo
    if memo is None and isinstance(other, Form):
        memo = other.memo
    if memo is None:
        return work(form, other)
    key = (work, form, other)
    found: _Result | None = memo.get(key)
    if found is None:
        if len(memo) > MAX_REMEMBERED:
            memo.clear()
        found = memo[key] = work(form, other)
    return found


def _sum(left: Form, right: Form) -> Form:
    if left.number is not None and right.number is not None:
        return number(left.number + right.number)
    one, two = left.part, right.part
    if one and two and one.kernel == two.kernel:
        coeff, factors = add_ratios((one[1:], two[1:]))
        return _single(one.kernel, coeff, factors) if coeff else ZERO
    return _total((left, right))


def _product(left: Form, right: Form) -> Form:
    if left.part and right.part:
        return _times(left.part, right.part)
    if len(left) * len(right) > MAX_PARTS:
        raise CannotDerive("a product has too many terms to multiply out")
    tick()
    return total([_times(one, two) for one in left for two in right])


def _power(base: Form, n: int) -> Form:
    if base.part is None:
        if n > MAX_PARTS and base:
            raise CannotDerive("a power has too many terms to multiply out")
        return product([base] * n) if base or not n else ZERO
    if not n:
        return ONE
    kernel, coeff, factors = base.part
    if abs(n) * (coeff.numerator.bit_length() + coeff.denominator.bit_length() - 2) > MAX_BITS:
        raise CannotDerive("a number is too large to compute exactly")
    coeff = coeff ** (n % 2 if abs(coeff) == 1 else n)
    powers = frozenset([(poly, power * n) for poly, power in factors])
    if not kernel:
        return _single(kernel, coeff, powers)
    return _settle({atom: exponent.scaled(n) for atom, exponent in kernel}, coeff, powers)


def _single(kernel: Kernel, coeff: Rational, factors: Factors) -> Form:
    """The form of one part. Equal ones are one object, and so share what is worked out of them."""
    memo = _NUMBERS
    for first, _ in kernel or factors:
        memo = first.memo
        break
    if coeff is UNIT or coeff == 1:
        coeff, key = UNIT, (kernel, 1, 1, factors)
    else:
        key = (kernel, coeff.numerator, coeff.denominator, factors)  # quicker to hash than coeff
    form = memo.get(key)
    if form is None:
        part = tuple.__new__(Part, (kernel, coeff, factors))
        form = Form((part,))
        form.part = part
        if memo is _NUMBERS:
            form.number, form.memo = coeff, None
            form.integer = int(coeff) if coeff.denominator == 1 else None
        else:
            form.number = form.integer = None
            form.memo, memo[key] = memo, form
    return form


def of_parts(parts: Collection[Part]) -> Form:
    """The sum of parts that have different kernels."""
    if len(parts) < 2:
        return _single(*next(iter(parts))) if parts else ZERO
    form = Form(parts)
    form.part = form.number = form.integer = None
    form.memo = next(atom.memo for part in parts for atom, _ in part.kernel)
    return form


def number(value: Rational) -> Form:
    known = _NUMBERS.get((NO_KERNEL, value.numerator, value.denominator, NO_FACTORS))
    return known or (_single(NO_KERNEL, mpq(value), NO_FACTORS) if value else ZERO)


_NUMBERS: Memo = {}
_NUMBERS |= {
    (NO_KERNEL, value.numerator, value.denominator, NO_FACTORS): number(value)
    for value in [mpq(halves, 2) for halves in range(-16, 33) if halves]
}
ZERO, ONE, HALF = Form(), number(1), number(mpq(1, 2))
ZERO.part, ZERO.number, ZERO.integer, ZERO.memo = None, mpq(0), 0, None


def of_poly(poly: Poly, power: int = 1) -> Form:
    found: Form | None = poly.form if power == 1 else None
    if found is None:
        found = _single(NO_KERNEL, UNIT, frozenset(((poly, power),)))
        poly.form = found if power == 1 else poly.form
    return found


def of_atom(atom: Atom) -> Form:
    """An atom that polynomials are made of."""
    return of_poly(atom.poly)


def raised(atom: Atom, exponent: Form = ONE) -> Form:
    """An atom that kernels are made of, to a power."""
    found: Form | None = atom.memo.get((atom, exponent))
    if found is None:
        found = atom.memo[atom, exponent] = _settle({atom: exponent}, UNIT, NO_FACTORS)
    return found


def total(forms: Iterable[Form]) -> Form:
    terms = [*filter(None, forms)]
    if len(terms) > 2:
        return _total(terms)
    return terms[0] + terms[1] if len(terms) == 2 else terms[0] if terms else ZERO


def _total(forms: Iterable[Form]) -> Form:
    groups: dict[Kernel, list[Ratio]] = {}
    for form in forms:
        for kernel, coeff, factors in form:
            groups.setdefault(kernel, []).append((coeff, factors))
    parts = []
    for kernel, ratios in groups.items():
        coeff, factors = ratios[0] if len(ratios) == 1 else add_ratios(ratios)
        if coeff:
            parts.append(Part(kernel, coeff, factors))
    return of_parts(parts)


def product(forms: Iterable[Form]) -> Form:
    """The product, taken in pairs so that a long one is not quadratic."""
    level = [form for form in forms if form is not ONE] or [ONE]
    if len(level) <= 3:
        return reduce(Form.__mul__, level)
    while len(level) > 1:
        odd = level[-1:] if len(level) % 2 else []
        level = [left * right for left, right in zip(level[::2], level[1::2], strict=False)] + odd
    return level[0]


def _times(left: Part, right: Part) -> Form:
    coeff = left.coeff if right.coeff is UNIT else left.coeff * right.coeff
    factors = multiply(left.factors, right.factors)
    if not left.kernel or not right.kernel:
        return _single(left.kernel or right.kernel, coeff, factors)
    exponents = dict(left.kernel)
    if exponents.keys().isdisjoint(dict(right.kernel)):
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
    return not form or (len(form) > 1 and not over_sums(form)[0])


def separate(part: Part, var: Sym) -> tuple[Form, Part]:
    """A part as what is free of `var` times what is not."""
    own = var.free
    kernel = frozenset([(a, e) for a, e in part.kernel if own <= a.free or own <= e.free])
    factors = frozenset([(poly, power) for poly, power in part.factors if own <= poly.free])
    outside = _single(part.kernel - kernel, part.coeff, part.factors - factors)
    return outside, Part(kernel, UNIT, factors)


def collect(form: Form, var: Sym) -> dict[Part, Form]:
    """Multiply out what depends on `var`, and give each distinct product its coefficient."""
    return dict(_once(_collect, form, var))


def _collect(form: Form, var: Sym) -> dict[Part, Form]:
    found: dict[Part, list[Form]] = {}
    for part in sorted(form, key=hash):
        outside, inside = separate(part, var)
        kernel, one, factors = inside
        above = frozenset([factor for factor in factors if factor[1] > 0])
        if all(poly.atom for poly, _ in above):
            found.setdefault(inside, []).append(outside)
            continue
        for monomial, coeff in sorted(expand(above).items()):
            varying = monomial_factors([item for item in monomial if var in item[0].free])
            fixed = _single(NO_KERNEL, mpq(coeff), monomial_factors(monomial) - varying)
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
