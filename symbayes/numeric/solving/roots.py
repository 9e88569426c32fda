"""One zero of a curve, found along a coordinate t that reaches both ends of a range."""

from collections.abc import Callable
from functools import cmp_to_key

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.balls import (
    HALF,
    NIL,
    UNIT,
    Number,
    Q,
    ball,
    finite,
    order,
    sharp,
    sign,
    size,
    vanishes,
    widened,
)
from symbayes.numeric.arithmetic.elementary import exp, log, power
from symbayes.numeric.arithmetic.work import Coarse, current
from symbayes.numeric.formulas.asymptotics import U
from symbayes.numeric.formulas.forms import Value, Var, factors
from symbayes.numeric.formulas.operations import add, at, mul, substitute
from symbayes.numeric.formulas.polynomials import coefficients, numerator

Curve = Callable[[Number], Number]
increasing = cmp_to_key(order)


class Chart:
    """An interval as the image of the whole line, by the logistic function, exp or sinh."""

    def __init__(self, low: Number, high: Number) -> None:
        self.low, self.high = low, high
        self.bounded = finite(low) and finite(high)

    def distance(self, t: Number) -> Number:
        """How far the point is from the end that it is measured from."""
        if self.bounded:
            odds = exp(-abs(t))
            return (self.high - self.low) * odds / (1 + odds)
        if finite(self.low) or finite(self.high):
            return exp(t if finite(self.low) else -t)
        return (exp(abs(t)) - exp(-abs(t))) / 2

    def origin(self, upper: bool) -> tuple[Number, int]:
        """The end that a half is measured from, and the direction away from it."""
        if finite(self.low) and not (upper and self.bounded):
            return self.low, 1
        return (self.high, -1) if finite(self.high) else (NIL, 1 if upper else -1)

    def point(self, t: Number) -> Number:
        end, side = self.origin(float(t) > 0)
        return end + side * self.distance(t)

    def coordinate(self, x: Number) -> Number:
        if finite(self.low) or finite(self.high):
            above = log(x - self.low) if finite(self.low) else NIL
            return above - (log(self.high - x) if finite(self.high) else NIL)
        return NIL if vanishes(x) else sign(x) * log(abs(x) + power(x * x + 1, HALF))

    def halves(self, value: Value, var: Var) -> list[Value]:
        """The form in U, the `distance`, for t ≤ 0 and for t > 0."""
        places = [add(end, mul(Q(side), U)) for end, side in map(self.origin, (False, True))]
        return [substitute(value, {var: place}, settle=True) for place in places]

    def along(self, value: Value, var: Var) -> Curve:
        """The form as a function of t."""
        halves = self.halves(value, var)
        return lambda t: at(halves[float(t) > 0], {U: self.distance(t)})


def exact_roots(value: Value, var: Var) -> list[Number] | None:
    """All the real zeros if they are those of a quadratic, and otherwise None."""
    found = coefficients(numerator(value, var), var, 2)
    if found is None or any(factors(c)[1] for c in found):
        return None
    c, b, a = found
    if vanishes(a):
        return [] if vanishes(b) else [-c / b]
    discriminant = b * b - 4 * a * c
    if vanishes(discriminant):
        return [-b / (2 * a)]
    if sign(discriminant) < 0:
        return []
    q = -(b + (-1 if float(b) < 0 else 1) * power(discriminant, HALF)) / 2
    return [q / a, c / q]


def outward(curve: Curve, start: Number, side: int, step: Number) -> Number:
    """The first zero of a curve on one side of `start`, looked for in growing steps."""
    near, there = start, curve(start)
    while size(step) < 80:
        far = start + side * step
        found = curve(far)
        if not vanishes(found):
            if sign(found) != sign(there):
                return solve(curve, *((near, far)[::side]), *((there, found)[::side]))
            near, there = far, found
        step *= 4 if size(step) < 0 else 2
    raise CannotEvaluate("an end of the interval was not found")


def solve(curve: Curve, a: Number, b: Number, fa: Number, fb: Number) -> Number:
    """The zero between a and b: by secants, and by halving when those make poor progress."""
    goal = current().goal
    p, fp, q, fq = a, fa, b, fb
    strides = [2 * abs(b - a)] * 2
    for _ in range(8 * goal):
        tick()
        t = None if vanishes(fq - fp) else sharp(ball(UNIT) * q - fq * (q - p) / (fq - fp))
        if t is not None and (vanishes(t - q) or size(t - q) < -goal - 4):
            if (found := _enclosed(curve, t, -goal)) is not None:
                return found
            t = None
        if t is None or sign(t - a) * sign(b - t) <= 0 or order(2 * abs(t - q), strides[0]) > 0:
            t = sharp(ball(UNIT) * (a + b) / 2)
        strides = [strides[1], abs(t - q)]
        height = curve(t)
        if vanishes(height) or vanishes(b - a) or size(b - a) < -goal:
            for error in range(-goal, 0, 12):
                if (found := _enclosed(curve, t, error)) is not None:
                    return found
            break
        p, fp, q, fq = q, fq, t, height
        a, b = (t, b) if sign(height) == sign(fa) else (a, t)
    raise Coarse("a root cannot be told from its neighbours")


def _enclosed(curve: Curve, t: Number, error: int) -> Number:
    """t ± 2^error if the curve is seen to change sign there, and otherwise None."""
    before, after = (curve(t + side * Q(2) ** error) for side in (-1, 1))
    if vanishes(before) or vanishes(after) or sign(before) == sign(after):
        return None
    return widened(t, error)
