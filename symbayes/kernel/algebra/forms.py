"""Normal forms and their arithmetic.

A form is a sum of parts. A part is a rational function times a kernel, and a kernel is a product of
atoms such as Γ(α), log θ, e or the base of a power, each raised to a form. Equal forms are equal
functions wherever both are defined. Unequal forms prove nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from math import prod
from typing import NamedTuple, TypeAlias, TypeVar

from gmpy2 import mpq

from symbayes.budget import tick
from symbayes.errors import CannotDerive
from symbayes.kernel.algebra.polynomials import (
    NO_FACTORS,
    UNIT,
    Atom,
    Expansion,
    Factors,
    Memo,
    Monomial,
    Poly,
    Ratio,
    Rational,
    add_ratios,
    expand,
    factorise,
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

    @property
    def poly(self) -> Poly | None:
        """The polynomial, if the part is a number times one."""
        kernel, _, factors = self
        if kernel or len(factors) != 1:
            return None
        ((poly, power),) = factors
        return poly if power == 1 else None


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
        if self.number is not None:
            return self.number
        if self.part and (line := self.part.poly):
            return self.part.coeff * line.terms.get((), 0)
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
        if self.integer is not None and type(by) is int:
            return number(self.integer * by)
        if by and (part := self.part):
            return _single(part.kernel, part.coeff * by, part.factors)
        return of_parts([Part(k, _hashed(coeff * by), f) for k, coeff, f in self]) if by else ZERO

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
    if left.integer is not None and right.integer is not None:
        return number(left.integer + right.integer)
    if left.number is not None and right.number is not None:
        return number(left.number + right.number)
    one, two = left.part, right.part
    if one and two and one.kernel == two.kernel:
        coeff, factors = add_ratios((one[1:], two[1:]))
        return _single(one.kernel, coeff, factors) if coeff else ZERO
    return _total((left, right))


def _product(left: Form, right: Form) -> Form:
    if left.part and right.part:
        return _times((left.part, right.part))
    if len(left) * len(right) > MAX_PARTS:
        raise CannotDerive("a product has too many terms to multiply out")
    tick()
    return total([_times((one, two)) for one in left for two in right])


def _power(base: Form, n: int) -> Form:
    if base.part is None:
        if n > MAX_PARTS and base:
            raise CannotDerive("a power has too many terms to multiply out")
        return product([base] * n) if base or not n else ZERO
    if not n:
        return ONE
    kernel, coeff, factors = base.part
    if coeff is not UNIT:
        if abs(n) * (coeff.numerator.bit_length() + coeff.denominator.bit_length() - 2) > MAX_BITS:
            raise CannotDerive("a number is too large to compute exactly")
        coeff = coeff ** (n % 2 if abs(coeff) == 1 else n)
    powers = frozenset([(poly, power * n) for poly, power in factors])
    if not kernel:
        return _single(kernel, coeff, powers)
    return _settle(
        {atom: -own if n == -1 else own.scaled(n) for atom, own in kernel}, coeff, powers
    )


def _single(kernel: Kernel, coeff: Rational, factors: Factors) -> Form:
    """The form of one part. Equal ones are one object, and so share what is worked out of them."""
    memo = _NUMBERS
    for first, _ in kernel or factors:
        memo = first.memo
        break
    part = _new(Part, (kernel, coeff if coeff is UNIT else _hashed(coeff), factors))
    form = memo.get(part)
    if form is None:
        form = Form((part,))
        form.part = part
        if memo is _NUMBERS:
            form.number, form.memo = coeff, None
            form.integer = int(coeff) if coeff.denominator == 1 else None
        else:
            form.number = form.integer = None
            form.memo, memo[part] = memo, form
    return form


def _hashed(coeff: Rational) -> Rational:
    """The same number, which if it is small has its hash already. That is slow to work out."""
    return _SMALL.get((coeff.numerator, coeff.denominator), coeff)


def of_parts(parts: Collection[Part]) -> Form:
    """The sum of parts that have different kernels."""
    if len(parts) < 2:
        return _single(*next(iter(parts))) if parts else ZERO
    form = Form(parts)
    form.part = form.number = form.integer = None
    form.memo = next(atom.memo for part in parts for atom, _ in part.kernel)
    return form


def number(value: Rational) -> Form:
    known = _WHOLE.get(value) if type(value) is int else None
    return known or (_single(NO_KERNEL, mpq(value), NO_FACTORS) if value else ZERO)


_new = tuple.__new__
_SMALL = {(x.numerator, x.denominator): x for x in [mpq(n, 2) for n in range(-32, 33)]}
_SMALL[1, 1] = UNIT
_NUMBERS: Memo = {}
_NUMBERS |= {
    Part(NO_KERNEL, x, NO_FACTORS): _single(NO_KERNEL, x, NO_FACTORS) for x in _SMALL.values() if x
}
_WHOLE = {form.integer: form for form in _NUMBERS.values()}
ZERO, ONE, HALF = Form(), number(1), number(mpq(1, 2))
ZERO.part, ZERO.number, ZERO.integer, ZERO.memo = None, mpq(0), 0, None


def of_poly(poly: Poly, power: int = 1) -> Form:
    if power != 1:
        return _single(NO_KERNEL, UNIT, frozenset(((poly, power),)))
    found: Form | None = poly.memo.get(poly)
    if found is None:
        found = poly.memo[poly] = _single(NO_KERNEL, UNIT, frozenset(((poly, 1),)))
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
            parts.append(_new(Part, (kernel, _hashed(coeff), factors)))
    return of_parts(parts)


def product(forms: Iterable[Form]) -> Form:
    """The product. With a sum among the factors it is taken in pairs, so as not to be quadratic."""
    level = [form for form in forms if form is not ONE] or [ONE]
    if len(level) < 3:
        return level[0] * level[1] if len(level) == 2 else level[0]
    parts = [form.part for form in level if form.part]
    if len(parts) == len(level):
        return _times(parts)
    while len(level) > 1:
        odd = level[-1:] if len(level) % 2 else []
        level = [left * right for left, right in zip(level[::2], level[1::2], strict=False)] + odd
    return level[0]


def _times(parts: Iterable[Part]) -> Form:
    coeff, kernel = UNIT, NO_KERNEL
    products: list[Factors] = []
    exponents: dict[Atom, Form] | None = None
    is_settled = True
    for own, weight, factors in parts:
        if weight is not UNIT:
            coeff = weight if coeff is UNIT else coeff * weight
        if factors:
            products.append(factors)
        if own and kernel:
            exponents = dict(kernel) if exponents is None else exponents
            for atom, exponent in own:
                if atom in exponents:
                    exponent, is_settled = exponents[atom] + exponent, False
                exponents[atom] = exponent
        kernel = kernel or own
    factors = multiply(*products) if len(products) > 1 else products[0] if products else NO_FACTORS
    if exponents is None:
        return _single(kernel, coeff, factors)
    if is_settled:
        return _single(frozenset(exponents.items()), coeff, factors)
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
    own, (kernel, coeff, factors) = var.free, part
    fixed = [(a, e) for a, e in kernel if not (own <= a.free or own <= e.free)]
    constant = [(poly, power) for poly, power in factors if not own <= poly.free]
    if not fixed and not constant:
        return (ONE, part) if coeff is UNIT else (number(coeff), Part(kernel, UNIT, factors))
    outside = _single(frozenset(fixed), coeff, frozenset(constant))
    return outside, Part(kernel.difference(fixed), UNIT, factors.difference(constant))


def collect(form: Form, var: Sym) -> dict[Part, Form]:
    """Multiply out what depends on `var`, and give each distinct product its coefficient."""
    return dict(_once(_collect, form, var))


def _collect(form: Form, var: Sym) -> dict[Part, Form]:
    found: dict[Part, list[Form]] = {}
    own = var.free
    for part in sorted(form, key=hash):
        outside, inside = separate(part, var)
        kernel, one, factors = inside
        above = frozenset([factor for factor in factors if factor[1] > 0])
        if all(poly.atom for poly, _ in above):
            found.setdefault(inside, []).append(outside)
            continue
        grouped: dict[Monomial, Expansion] = {}
        for monomial, coeff in sorted(expand(above).items()):
            varying = tuple([item for item in monomial if own <= item[0].free])
            fixed = tuple([item for item in monomial if item not in varying])
            grouped.setdefault(varying, {})[fixed] = coeff
        for varying, expansion in grouped.items():
            key = Part(kernel, one, multiply(monomial_factors(varying), factors - above))
            found.setdefault(key, []).append(_single(NO_KERNEL, *factorise(expansion)) * outside)
    return {key: coeff for key, forms in found.items() if (coeff := total(forms))}


def _is_polynomial(part: Part, own: frozenset[Sym]) -> bool:
    for atom, exponent in part.kernel:
        if own <= atom.free or own <= exponent.free:
            return False
    for poly, power in part.factors:
        if own <= poly.free and (
            power < 0 or any(atom.kind != "symbol" and own <= atom.free for atom in poly.atoms)
        ):
            return False
    return True


def coefficients(form: Form, var: Sym) -> list[Form] | None:
    """The coefficients of a polynomial in `var`, constant first, or None if it is not one."""
    if var not in form.free:
        return [form]
    found = _once(_coefficients, form, var)
    return found and [*found]


def _coefficients(form: Form, var: Sym) -> list[Form] | None:
    if not all(_is_polynomial(part, var.free) for part in form):
        return None
    found = {sum([n for _, n in key.factors]): x for key, x in collect(form, var).items()}
    degree = max(found, default=0)
    if degree > MAX_PARTS:
        return None
    return [found.get(power, ZERO) for power in range(degree + 1)]
