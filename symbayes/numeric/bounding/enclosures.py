"""Bounds on a form in U, and on its derivative in s = log U, while s stays in an interval.

A product is bounded through its logarithm, and a sum through its largest term, so that the bounds
stay useful where a density changes by a factor of 10¹⁰⁰⁰.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import permutations
from typing import Any, NamedTuple, TypeGuard

from flint import arb, arb_poly

from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.balls import (
    INFINITY,
    UNIT,
    Number,
    as_arb,
    finite,
    from_arb,
    is_whole,
)
from symbayes.numeric.arithmetic.work import Undefined, current, sampling
from symbayes.numeric.bounding.boxes import Box, as_ends, boxed, has_box, is_box
from symbayes.numeric.bounding.intervals import (
    EVERYTHING,
    ONE,
    UNKNOWN,
    ZERO,
    Interval,
    of_ball,
    of_polynomial,
    point,
    spanning,
)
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
    bounds,
    div,
    mul,
    power,
    sub,
    substitute,
    summands,
)
from symbayes.numeric.formulas.polynomials import exponent_of

_BEND = 16
"""How far the logarithm of a smooth product may bend away from a straight line."""
_INNER_BEND = 4
"""The same for a denominator or a root within it. It is also the most that an angle may turn."""
_BOX_SPREAD = 6
"""How far apart the logarithms of the bounds on a smooth inner integral may be."""
_HIGHEST_DEGREE = 16


class Enclosure(NamedTuple):
    """`log` is that of the absolute value, and `rate` is its derivative.

    A form is `smooth` if no part of it that matters has a feature narrower than the interval.
    """

    sign: int
    value: Interval
    slope: Interval
    log: Interval
    rate: Interval
    smooth: bool


def _by_value(value: Interval, slope: Interval, smooth: bool) -> Enclosure:
    return Enclosure(value.sign, value, slope, value.log(), slope / value, smooth)


def _by_log(side: int, log: Interval, rate: Interval, smooth: bool) -> Enclosure:
    value = log.exp(side)
    return Enclosure(side, value, value * rate, log, rate, smooth)


_UNBOUNDED = _by_value(EVERYTHING, EVERYTHING, False)


def is_harmless(base: Form, exponent: Number) -> bool:
    """Whether a factor stays smooth where its base is 0."""
    return is_whole(exponent) and 0 < exponent < 32 and base is not U and not is_gamma(base)


def is_gamma(form: Form) -> TypeGuard[Lazy]:
    return calls(form, f.gamma, f.rising)


def can_bound(value: Value, var: Var) -> bool:
    """Whether all the functions within the form are ones whose ranges are known."""
    return all(_is_known(part) for part in atoms(value, var) if type(part) is Lazy)


def _is_known(call: Lazy) -> bool:
    if is_box(call):
        return True
    if call.function is power:
        return not variables(call.args[0]) and call.args[0] != 0
    function = call.function
    if not isinstance(function, f.Function):
        return False
    return (function.slope is not None or function is f.floor) and not variables(
        function.fixed(call.args)
    )


def for_bounds(value: Value) -> Value:
    """A form in U, with its inner integrals in boxes if the work is strict."""
    value = in_gammas(value, U)
    return boxed(value) if current().strict else value


def in_gammas(value: Value, var: Var) -> Value:
    """The form with its binomial coefficients and rising factorials written out."""
    written: dict[Form, Value] = {}
    for part in atoms(value, var):
        if calls(part, f.rising, f.binomial):
            with suppress(Undefined):
                written[part] = _as_ratio(part)
    return substitute(value, written) if written else value


def _as_ratio(call: Lazy) -> Value:
    x, k = call.args
    if call.function is f.rising:
        return div(f.gamma(add(x, k)), f.gamma(x))
    rest, orders = add(sub(x, k), UNIT), f.gamma(add(k, UNIT))
    if not variables(x) and not finite(bounds(rest)[0]):
        return div(mul(power(-UNIT, k), f.gamma(sub(k, x))), mul(f.gamma(-x), orders))
    return div(f.gamma(add(x, UNIT)), mul(orders, f.gamma(rest)))


class Enclosures:
    """Those of all the forms that have been asked for, on one interval of s.

    If they are `linear`, derivatives are in U/exp(centre) instead. The two agree at the centre,
    but in the second the slopes of λᵁ and Γ(U) cancel. `offset` is the distance from the centre.
    """

    def __init__(self, s: Interval, centre: arb, *, linear: bool) -> None:
        self.width, self.offset = s.width, s - point(centre)
        variable = _by_log(1, s, ONE, True)
        if linear:
            relative = self.offset.exp()
            self.offset = relative - ONE
            variable = variable._replace(slope=point(centre.exp()), rate=ONE / relative)
        self.known: dict[Form, Enclosure] = {U: variable}

    def of(self, form: Value) -> Enclosure:
        if not isinstance(form, Form):
            return _by_value(point(as_arb(form)), ZERO, True)
        found = self.known.get(form)
        if found is None:
            found = self.known[form] = self._find(form)
        return found

    def _find(self, form: Form) -> Enclosure:
        if type(form) is Plus:
            return self._sum(form)
        if type(form) is Log:
            inner = self.of(form.arg)
            smooth = inner.smooth and self._is_gentle(form.arg)
            return _by_value(inner.log, inner.rate, smooth) if inner.sign > 0 else _UNBOUNDED
        return self._call(form) if type(form) is Lazy else self._product(form)

    def _bend(self, rate: Interval) -> arb:
        return rate.width * self.width

    def _is_gentle(self, form: Form) -> bool:
        """Whether it may stand in a denominator or under a root. A box has no known slope."""
        found = self.of(form)
        return bool(
            self._bend(found.rate) < _INNER_BEND
            or (has_box(form) and found.log.width < _INNER_BEND)
        )

    def _product(self, form: Form) -> Enclosure:
        scale, exponent, powers = _plan(form, _plan_product)
        if exponent == 0 and len(powers) == 1 and powers[0][1] == 1:
            x, c = self.of(powers[0][0]), scale.value.low
            value, slope, log = x.value.scaled(c), x.slope.scaled(c), x.log + scale.log
            return Enclosure(x.sign * scale.sign, value, slope, log, x.rate, x.smooth)
        side, log, rate, smooth = scale.sign, scale.log, ZERO, True
        if exponent != 0:
            inner = self.of(exponent)
            log, rate, smooth = log + inner.value, inner.slope, inner.smooth
        steep, crossing = rate, []
        for base, e, weight, harmless in powers:
            inner = self.of(base)
            smooth = smooth and inner.smooth
            if harmless and not inner.sign:
                crossing += [inner] * int(e)
                continue
            part = inner.rate.scaled(weight)
            log, rate = log + inner.log.scaled(weight), rate + part
            if inner.sign <= 0 and not (is_whole(e / 2) and inner.sign):
                side *= inner.sign if is_whole(e) else 0
            if not harmless:
                steep += part if part.width.is_finite() or not has_box(base) else ZERO
                smooth = smooth and (is_gamma(base) or self._is_gentle(base))
        return reduce(
            _times, crossing, _by_log(side, log, rate, smooth and self._bend(steep) < _BEND)
        )

    def _sum(self, form: Plus) -> Enclosure:
        # On a wide interval, one power at a time is in the lead.
        polynomials, others = ([], summands(form)) if self.width > 2 else _plan(form, _plan_sum)
        terms = [self.of(term) for term in others]
        for base, polynomial in polynomials:
            inner = self.of(base)
            value, slope = of_polynomial(polynomial, inner.value)
            terms.append(_by_value(value, slope * inner.slope, inner.smooth))
        if len(terms) == 1:
            return terms[0]
        value, slope = (sum(parts, ZERO) for parts in zip(*[t[1:3] for t in terms], strict=True))
        found = _by_value(value, slope, all(term.smooth for term in terms))
        signed = [term for term in terms if term.sign and term.log.low.is_finite()]
        return (
            _led_by(max(signed, key=lambda t: t.log.low.mid()), terms, found) if signed else found
        )

    def _box(self, box: Box) -> Enclosure:
        """It is smooth if its parts in U are, and its bounds are close enough to hide no peak."""
        if self.width.is_zero():
            return _by_value(of_ball(box.value(self.of(U).value.low)), EVERYTHING, True)
        parts: list[Enclosure] = []

        def ends(form: Form) -> tuple[Number, Number] | None:
            if not can_bound(form, U):
                return None
            parts.append(self.of(form))
            return as_ends(parts[-1].value)

        side, sizes = box.sizes(ends)
        log = sizes.log()
        smooth = all(part.smooth for part in parts) and bool(log.width < _BOX_SPREAD)
        if side and sizes.sign:
            return _by_log(side, log, EVERYTHING, smooth)
        value = sizes.scaled(side) if side else Interval(-sizes.high, sizes.high)
        return _by_value(value, EVERYTHING, smooth)

    def _call(self, call: Lazy) -> Enclosure:
        function: Any = call.function
        if type(function) is Box:
            return self._box(function)
        args = [self.of(arg) for arg in call.args]
        if function is power:
            return _by_log(0, args[1].value * args[0].log, EVERYTHING, args[1].smooth)
        if function is f.rising:
            return _rising(args[0], args[1].value.low)
        x = args[function.variable]
        if function in (f.gamma, f.polygamma) and x.sign <= 0:
            return _UNBOUNDED
        if function is f.gamma:
            return _gamma(x)
        if function is f.floor:
            return _by_value(x.value - Interval(arb(0), arb(1)), EVERYTHING, x.smooth)
        if function in (f.sin, f.cos):
            sine, cosine = map(of_ball, x.value.low.union(x.value.high).sin_cos())
            value, slope = (sine, cosine) if function is f.sin else (cosine, sine.scaled(-1))
            return _by_value(value, slope * x.slope, x.smooth and x.value.width < _INNER_BEND)
        values = [arg.value for arg in args]
        rule = _plan(call, lambda _: function.slope(*call.args))
        slope = monotone_range(rule, values) if function is f.polygamma else self.of(rule).value
        # A step such as erf is as wide as 1 at its centre, and ever wider away from it.
        smooth = x.smooth and bool((x.sign and x.log.width < 2) or x.value.width < _INNER_BEND)
        return _by_value(monotone_range(call, values), slope * x.slope, smooth)


def monotone_range(call: Lazy, args: Sequence[Interval]) -> Interval:
    """The values of a function that is monotone in x. A second argument that varies is 1 − x."""
    found = []
    for turn in (0, 1):
        ends, order_ = [], turn
        for arg, interval in zip(call.args, args, strict=True):
            if variables(arg):
                end = (interval.low, interval.high)[order_ % 2]
                arg = from_arb(end) if end.is_finite() else (-INFINITY, INFINITY)[order_ % 2]
                order_ += 1
            ends.append(arg)
        try:
            with sampling():
                found.append(as_arb(call.function(*ends)))
        except (CannotEvaluate, Undefined):
            found.append(UNKNOWN)
    return spanning(*found)


def _gamma(x: Enclosure) -> Enclosure:
    low, high = x.value.low, x.value.high
    log, rate = spanning(low.lgamma(), high.lgamma()), Interval(low.digamma(), high.digamma())
    if not rate.sign:
        log = Interval(arb(-1) / 8, log.high)  # The least value of log Γ is −0.1215.
    return _by_log(1, log, rate * x.slope, x.smooth and x.rate.width * x.log.width < _INNER_BEND)


def _rising(x: Enclosure, n: arb) -> Enclosure:
    """Γ(x + n)/Γ(x) for n > 0. Its logarithm rises ever more slowly."""
    if x.sign <= 0:
        return _UNBOUNDED
    ends = (x.value.low.lower(), x.value.high.upper())
    log = spanning(*[(end + n).lgamma() - end.lgamma() for end in ends])
    rate = spanning(*[(end + n).digamma() - end.digamma() for end in ends])
    return _by_log(1, log, rate * x.slope, x.smooth and x.rate.width * x.log.width < _INNER_BEND)


def _times(x: Enclosure, y: Enclosure) -> Enclosure:
    """A product with a factor that may be 0."""
    slope = x.slope * y.value + x.value * y.slope
    return Enclosure(0, x.value * y.value, slope, x.log + y.log, EVERYTHING, x.smooth)


def _led_by(top: Enclosure, terms: list[Enclosure], total: Enclosure) -> Enclosure:
    """Tighter bounds on a sum, as its `top` term times 1 + the others' ratios to it."""
    others = [term for term in terms if term is not top]
    logs = [term.log - top.log for term in others]
    unseen = -current().prec * math.log(2)
    smooth = top.smooth and all(
        t.smooth or x.high < unseen for t, x in zip(others, logs, strict=True)
    )
    ratios = [x.exp(term.sign * top.sign) for term, x in zip(others, logs, strict=True)]
    factor, rate = sum(ratios, ONE), top.rate
    alike = all(term.sign == top.sign for term in others)
    if not factor.sign:
        return total._replace(smooth=smooth)
    for term, ratio in zip(others, ratios, strict=True):
        share = ratio / factor & Interval(arb(0), arb(1)) if alike else ratio / factor
        rate += (
            share * (term.rate - top.rate)
            if term.sign
            else term.slope / top.value / factor - share * top.rate
        )
    log = top.log + factor.log()
    if alike:
        highest = reduce(arb.max, [term.log.high for term in terms])
        log &= Interval(top.log.low, highest + math.log(len(terms) + 1))
    return Enclosure(
        top.sign * factor.sign, total.value, total.slope, log & total.log, rate & total.rate, smooth
    )


def _plan(form: Form, make: Callable[[Any], Any]) -> Any:
    """What can be worked out once for all intervals."""
    plans = current().cache.setdefault("plans", {})
    return plans.get(form) or plans.setdefault(form, make(form))


def _plan_product(form: Form) -> tuple[Enclosure, Value, list[tuple[Form, Number, arb, bool]]]:
    exponent, rest = exponent_of(form)
    scale, powers = factors(rest)
    rows = [(base, e, as_arb(e), is_harmless(base, e)) for base, e in _paired(powers).items()]
    return _by_value(point(as_arb(scale)), ZERO, True), exponent, rows


def _paired(powers: Mapping[Form, Number]) -> dict[Form, Number]:
    """With Γ(x + n)/Γ(x) as one factor, since it changes far less than either of its two."""
    found = dict(powers)
    for top, bottom in permutations([base for base in powers if is_gamma(base)], 2):
        if top in found and bottom in found and found[top] == -found[bottom]:
            gap = sub(top.args[0], bottom.args[0])
            if not variables(gap) and as_arb(gap) > 0:
                found[Lazy(f.rising, (bottom.args[0], gap))] = found.pop(top)
                del found[bottom]
    return found


def _plan_sum(form: Plus) -> tuple[list[tuple[Form, arb_poly]], list[Value]]:
    """The terms as polynomials in one base each, so that they cancel exactly, and the others."""
    rows: dict[Form, list[arb]] = {}
    others = []
    for monomial, weight in form.terms.items():
        (base, e), *more = factors(monomial)[1].items()
        plain = base is U or type(base) is Log or (len(form.terms) > 1 and _repeats(base, form))
        if more or not (plain and is_whole(e) and 0 < e <= _HIGHEST_DEGREE):
            others.append(mul(weight, monomial))
        else:
            rows.setdefault(base, [arb(0)] * (_HIGHEST_DEGREE + 1))[int(e)] = as_arb(weight)
    if rows:
        next(iter(rows.values()))[0] = as_arb(form.constant)
    elif form.constant != 0:
        others.append(form.constant)
    return [(base, arb_poly(row)) for base, row in rows.items()], others


def _repeats(base: Form, form: Plus) -> bool:
    return type(base) is not Exp and sum(set(factors(m)[1]) == {base} for m in form.terms) > 1
