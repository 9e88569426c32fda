"""Parts of a form in U that have no known derivative, wrapped so that they can be bounded."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from flint import arb

from symbayes.errors import CannotEvaluate, DoesNotExist
from symbayes.numeric.arithmetic.balls import (
    INFINITY,
    NIL,
    UNIT,
    Number,
    Q,
    as_arb,
    finite,
    from_arb,
    sign,
)
from symbayes.numeric.arithmetic.work import at_precision, current
from symbayes.numeric.bounding.corners import Between, Corners, Ends, Unbounded, as_square, is_total
from symbayes.numeric.bounding.intervals import UNKNOWN, Interval
from symbayes.numeric.formulas import functions as f
from symbayes.numeric.formulas.asymptotics import U
from symbayes.numeric.formulas.forms import (
    Exp,
    Form,
    Lazy,
    Log,
    Plus,
    Value,
    Var,
    atoms,
    calls,
    factors,
    variables,
)
from symbayes.numeric.formulas.operations import (
    add,
    div,
    exp,
    mul,
    positive,
    power,
    product,
    sub,
    substitute,
    summands,
)
from symbayes.numeric.formulas.polynomials import coefficients, exponent_of, separate

_BITS = 16
"""A bound needs no more."""
_NEARLY_0 = arb((1, -(2**40)))
"""It stands for an upper bound of 0, which has no logarithm."""
_STRETCH = Q(65, 64)
_MOST_BOXES = 1500


@dataclass(eq=False)
class Box:
    """The function of a form that stands for `call`, and that is only ever bounded."""

    call: Lazy
    used: int = field(default=0, init=False)

    def __call__(self, u: Value) -> Value:
        if u is not U:
            raise Unbounded
        return Lazy(self, (U,))

    def sizes(self, ends: Ends) -> tuple[int, Interval]:
        """The sign, or 0 if it may change, and the range of the absolute value.

        For an integrand that changes sign, that is the range of the integral of its size.
        """
        self.used += 1
        if self.used > _MOST_BOXES:
            raise Unbounded
        corners, found, own = Corners(ends), {-1: arb(0), 1: UNKNOWN}, 0
        with at_precision(_BITS, current().prec):
            for side in (1, -1):
                try:
                    own, bound = corners.sign(self.call), corners.size(self.call, side)
                except (CannotEvaluate, DoesNotExist):
                    break
                if not finite(bound):
                    break
                found[side] = as_arb(bound).abs_upper() if side > 0 else as_arb(bound).abs_lower()
        return own, Interval(found[-1], _NEARLY_0 if found[1].is_zero() else found[1])

    def value(self, u: arb) -> arb:
        with suppress(CannotEvaluate, DoesNotExist), at_precision(_BITS, current().prec):
            return as_arb(substitute(self.call, {U: from_arb(u)}, settle=True))
        return UNKNOWN

    @cached_property
    def majorant(self) -> Value | None:
        """A form that is at least as large in size, with the growth in U outside any box."""
        if self.call.function is f.hyp1f1:
            a, b, z = self.call.args
            plain = not variables((a, b)) and all(map(positive, (a, b, z)))
            return exp(mul(f.extreme(a / b, UNIT, 1), z)) if plain else None
        if not is_total(self.call):
            return None
        body, var, *limits = self.call.args
        low, high = limits
        if var.whole and (lighter := _by_generating_function(body, var)) is not None:
            body, limits = lighter, [low, var.high if variables(high) else high]
        elif (
            variables(high) and finite(low) and not variables(low) and positive(sub(high, low - 2))
        ):
            # Between the limits this ratio is above 1, and beyond them it makes the body decay.
            ratio = div(sub(high, low - 2), sub(var, low - 1))
            body, limits = mul(body, power(ratio, Q(8))), [low, var.high]
        scale, powers = factors(body)
        outside, inside = separate(mul(*[_parted(b, e, var) for b, e in powers.items()]), var)
        if not variables(outside):
            return None
        return mul(scale, outside, Box(Lazy(self.call.function, (inside, var, *limits), var))(U))


def _by_generating_function(body: Value, k: Var) -> Value | None:
    """A bound on a Poisson or a Binomial term: cₖ zᵏ ≤ G(θz)/θᵏ, where G(z) = Σ cₖ zᵏ."""
    exponent, rest = exponent_of(body)
    if not (line := coefficients(exponent, k, 1)):
        return None
    z = mul(_STRETCH, exp(line[1]))
    for base, e in factors(rest)[1].items():
        if base == f.gamma(add(k, UNIT)) and e == -1 and U in variables(z):
            total = exp(z)
        elif calls(base, f.binomial) and e == 1 and base.args[1] is k:
            if variables(base.args[0]) != {U} or not positive(add(base.args[0], UNIT)):
                continue
            total = power(add(UNIT, z), base.args[0])
        else:
            continue
        return mul(rest, power(base, -e), total, exp(line[0]), power(1 / _STRETCH, k))
    return None


def _parted(base: Form, exponent: Number, var: Var) -> Value:
    """A bound on the size of a power, as a factor in U times one that does not grow with U."""
    if {U, var} <= base.variables and sign(exponent) > 0:
        if type(base) is Log:
            # |log S| ≤ 16 (1 + S)^(1/8) / S^(1/16)
            grown = _parted(add(UNIT, base.arg), exponent / 8, var)
            return mul(power(Q(16), exponent), grown, power(base.arg, -exponent / 16))
        if type(base) is Plus:
            # By the Cauchy–Schwarz inequality.
            pairs = [separate(term, var) for term in summands(base)]
            squares = (add(*[power(pair[k], Q(2)) for pair in pairs]) for k in (0, 1))
            return mul(*[power(square, exponent / 2) for square in squares])
    return product(UNIT, {base: exponent})


def is_box(form: Value) -> bool:
    return type(form) is Lazy and type(form.function) is Box


def has_box(form: Value) -> bool:
    return any(map(is_box, atoms(form, U)))


def boxed(value: Value) -> Value:
    """The form with a box in the place of each inner integral, inner sum and ₁F₁."""
    places: dict[Form, Value] = {}
    for part in atoms(value, U):
        if type(part) is Lazy and type(part.function) is Between:
            places[part] = Box(part.function.total(part))(U)
        elif is_total(part):
            places[part] = _boxed_total(part)
        elif calls(part, f.hyp1f1):
            places[part] = Box(part)(U)
    return substitute(value, places) if places else value


def _boxed_total(call: Lazy) -> Value:
    """The square of a Normal kernel is completed, so that its height cancels outside the box."""
    body, var, *limits = call.args
    exponent, rest = exponent_of(body)
    height, square = as_square(exponent, var) or (NIL, None)
    if square is not None:
        body = mul(rest, Exp(square))
    return mul(exp(height), Box(Lazy(call.function, (body, var, *limits), var))(U))


def as_ends(interval: Interval) -> tuple[Number, Number]:
    low, high = interval.low, interval.high
    return (
        from_arb(low.lower()) if low.is_finite() else -INFINITY,
        from_arb(high.upper()) if high.is_finite() else INFINITY,
    )
