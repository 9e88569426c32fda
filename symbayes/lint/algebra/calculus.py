"""Quick integrals, series and derivatives in floating point. Each raises if it does not settle."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from symbayes import budget

Function = Callable[[Any], Any]
_Kernel = tuple[Function, Function, Callable[[float, float], float]]

_REACH = 4.1
_FINEST = 1 / 32
_MOST_TERMS = 400
_MOST_STEPS = 30
_FIT, _CLEAR = 1e-10, 1e-6


class Unsettled(ArithmeticError):
    """An integral or a series does not converge, or not quickly."""


class Diverges(Unsettled):
    """Its terms do not fall."""


def integral(function: Function, low: float, high: float) -> float:
    """The integral by the double-exponential rule, to about eight digits."""
    if low >= high:
        return -integral(function, high, low) if low > high else 0.0

    def height(u: float) -> float:
        x, weight = _node(u, low, high)
        return _number(function(x)) * weight if low < x < high else 0.0

    step = 0.25
    heights = [height(0), *_outwards(height, step), *_outwards(height, -step)]
    total, reach = sum(heights) * step, len(heights)
    while step > _FINEST:
        step /= 2
        more = [*_outwards(height, step, 2), *_outwards(height, -step, 2)]
        before, total = total, total / 2 + sum(more) * step
        heights += more
        budget.tick(reach // 2)
        if abs(total - before) <= 1e-5 * step * sum(map(abs, heights)):
            return total
    raise Unsettled


def of_kernel(function: Function, low: float, high: float) -> float:
    """The integral of an analytic function, from five values for a Normal, Gamma or Beta kernel.

    Three of them fix the logarithm as c + p u(x) + q v(x), and the other two must bear it out.
    """
    nodes, kernels = _KERNELS.get((low, high), ((), ()))
    budget.tick(2)
    try:
        heights = [float(function(x)) for x in nodes]
        logs = [math.log(height / heights[0]) for height in heights[1:]]
    except (ArithmeticError, ValueError, TypeError):
        return integral(function, low, high)
    for u, v, log_total in kernels:
        (a, b), (c, d), *rest = ((u(x) - u(nodes[0]), v(x) - v(nodes[0])) for x in nodes[1:])
        p = (logs[0] * d - logs[1] * b) / (a * d - b * c)
        q = (logs[1] * a - logs[0] * c) / (a * d - b * c)
        errors = (p * du + q * dv - log for (du, dv), log in zip(rest, logs[2:], strict=True))
        if max(map(abs, errors)) < _FIT:
            return heights[0] * math.exp(log_total(p, q) - p * u(nodes[0]) - q * v(nodes[0]))
    return integral(function, low, high)


def _positive(value: float) -> float:
    if value < _CLEAR:
        raise Diverges if value < -_CLEAR else Unsettled
    return value


def _log_normal(p: float, q: float) -> float:
    return math.log(math.pi / _positive(-q)) / 2 - p * p / (4 * q)


def _log_gamma(power: int, p: float, q: float) -> float:
    """For xᵖ exp(q x^power)."""
    shape = _positive((p + 1) / power)
    return math.lgamma(shape) - shape * math.log(_positive(-q)) - math.log(abs(power))


def _log_beta(p: float, q: float) -> float:
    return math.lgamma(_positive(p + 1)) + math.lgamma(_positive(q + 1)) - math.lgamma(p + q + 2)


_KERNELS: dict[tuple[float, float], tuple[tuple[float, ...], list[_Kernel]]] = {
    (-math.inf, math.inf): ((0.6, -0.7, 2.3, 1.4, -0.2), [(float, lambda x: x * x, _log_normal)]),
    (0, math.inf): (
        (1.3, 0.7, 2.4, 1.7, 0.9),
        [(math.log, partial(pow, exp=n), partial(_log_gamma, n)) for n in (1, -1, -2, 2)],
    ),
    (0, 1): ((0.45, 0.15, 0.85, 0.7, 0.3), [(math.log, lambda x: math.log(1 - x), _log_beta)]),
}
"""For each range, five points, and the u, the v and the logarithm of the total of each kernel."""


def _number(value: Any) -> Any:
    return value if type(value) is complex else float(value)


def _node(u: float, low: float, high: float) -> tuple[float, float]:
    inner, slope = math.sinh(u) * math.pi / 2, math.cosh(u) * math.pi / 2
    if math.isinf(low) and math.isinf(high):
        return 2 * math.sinh(inner), 2 * slope * math.cosh(inner)
    if math.isinf(low) or math.isinf(high):
        distance = math.exp(inner)
        return high - distance if math.isinf(low) else low + distance, slope * distance
    share = 1 / (1 + math.exp(-2 * inner))
    return low + (high - low) * share, (high - low) * slope / (2 * math.cosh(inner) ** 2)


def _outwards(height: Function, step: float, stride: int = 1) -> Iterator[float]:
    """The heights on one side of the centre, until they no longer count."""
    largest = value = 0.0
    with suppress(OverflowError):
        for number in range(1, int(_REACH / abs(step)), stride):
            value = height(number * step)
            yield value
            largest = max(largest, abs(value))
            if abs(number * step) > 1.4 and abs(value) <= 1e-11 * largest < math.inf:
                return
    raise Diverges if abs(value) == largest > 1e12 else Unsettled


def series(function: Function, low: int) -> Any:
    """The sum from `low` on, if its terms soon vanish."""
    total, small = 0.0, 0
    for index in range(low, low + _MOST_TERMS):
        term = _number(function(index))
        total += term
        small = small + 1 if abs(term) < 1e-12 * abs(total) else 0
        if small == 2:
            budget.tick((index - low) // 4)
            return total
    budget.tick(_MOST_TERMS // 4)
    raise Unsettled


def limit(function: Function, at: float) -> Any:
    """The value at a point, or the one that is soon reached on the way to infinity."""
    if math.isfinite(at):
        return function(at)
    near, far = (function(math.copysign(x, at)) for x in (40, 80))
    if abs(far - near) > 1e-11:
        raise Unsettled
    return far


def root(function: Function) -> float:
    """A root by the secant method, positive if one is found."""
    roots = []
    for start in (0.4, 2.5, 0.05, 30, -1):
        with suppress(ArithmeticError, ValueError):
            roots.append(_secant(function, start))
            if roots[-1] > 0:
                return roots[-1]
    if not roots:
        raise Unsettled
    return roots[0]


def _secant(function: Function, start: float) -> float:
    before, x = start, start * 1.01
    first = low = function(before)
    for _ in range(_MOST_STEPS):
        budget.tick()
        high = function(x)
        if (
            abs(x - before) < 1e-12 * abs(x)
            and abs(high) < 1e-9 * abs(first)
            and 1e-6 < abs(x) < 1e6
        ):
            return x
        before, low, x = x, high, x - high * (x - before) / (high - low) if high else x
    raise Unsettled


def derivative(function: Function, at: float, order: int) -> Any:
    """The first or second derivative, from five points."""
    step = 2e-3
    far_left, left, right, far_right = (function(at + n * step) for n in (-2, -1, 1, 2))
    if order == 1:
        return ((right - left) * 8 - (far_right - far_left)) / (12 * step)
    return ((right + left) * 16 - (far_right + far_left) - function(at) * 30) / (12 * step**2)
