"""Bounds on a form in U that hold all the way to an end of its range.

W is U or 1/U, whichever grows toward that end, and L = log W. An `Expansion` is a sum of terms
c · Wᵖ · Lᵐ, each c a ball, that holds the true value for every L beyond a given start.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from typing import Any, NamedTuple, TypeAlias

from flint import arb

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate, DoesNotExist
from symbayes.numeric.arithmetic.balls import (
    HALF,
    INFINITY,
    NIL,
    UNIT,
    Number,
    Q,
    as_arb,
    is_whole,
    vanishes,
)
from symbayes.numeric.arithmetic.work import Undefined, current, remembered, sampling
from symbayes.numeric.bounding.boxes import Box, as_ends, has_box
from symbayes.numeric.bounding.enclosures import can_bound, monotone_range
from symbayes.numeric.bounding.intervals import UNKNOWN, Interval, of_ball
from symbayes.numeric.formulas import functions as f
from symbayes.numeric.formulas.asymptotics import U, leading, limit, toward
from symbayes.numeric.formulas.derivatives import derivative
from symbayes.numeric.formulas.forms import (
    Exp,
    Form,
    Lazy,
    Log,
    Plus,
    Times,
    Value,
    atoms,
    calls,
    factors,
    variables,
)
from symbayes.numeric.formulas.operations import (
    add,
    at,
    div,
    exp,
    expand,
    mul,
    power,
    settled,
    sub,
    substitute,
    summands,
)
from symbayes.numeric.formulas.polynomials import denominator, exponent_of, numerator

Key: TypeAlias = tuple[Number, Number]
Expansion: TypeAlias = dict[Key, arb]
_CONSTANT, _LOG = (NIL, NIL), (NIL, UNIT)
_MOST_ANGLE = 5000
_FARTHEST_BOX = 100
"""An inner integral that has no bound from this far out is given up."""
_DEEPEST = 4
"""The most derivatives that are taken to see past terms that cancel."""


class Unclear(Exception):
    """No term is in the lead yet. One may be, from a later start."""


class Size(NamedTuple):
    """sign · W^power · L^logs · exp(rest). With a sign of 0, it only bounds the absolute value."""

    sign: int
    power: Number
    logs: Number
    rest: Expansion

    def times(self, other: Size, exponent: Number = UNIT) -> Size:
        """This, times a power of the other."""
        if not other.sign and not as_arb(exponent) > 0:
            raise Unclear
        side = other.sign
        if side < 0:
            side = 1 - 2 * int(exponent % 2) if is_whole(exponent) else 0
        key = _shifted((self.power, self.logs), (other.power * exponent, other.logs * exponent))
        return Size(self.sign * side, *key, _sum(self.rest, _scaled(other.rest, as_arb(exponent))))


def _shifted(first: Key, second: Key) -> Key:
    p, m = first[0] + second[0], first[1] + second[1]
    return NIL if vanishes(p) else p, NIL if vanishes(m) else m


def _rank(key: Key) -> tuple[arb, arb]:
    return as_arb(key[0]).mid(), as_arb(key[1]).mid()


def _grows(key: Key) -> bool:
    return _rank(key) > (0, 0)


def _sum(*parts: Expansion) -> Expansion:
    """Terms that cancel to within rounding are dropped."""
    found: Expansion = {}
    for part in parts:
        for key, c in part.items():
            total = found.pop(key, 0) + c
            if key == _CONSTANT or not total.abs_upper() <= c.abs_lower() * arb(
                (1, -current().goal)
            ):
                found[key] = total
    return found


def _scaled(terms: Expansion, factor: arb) -> Expansion:
    return {key: c * factor for key, c in terms.items()}


def _product(first: Expansion, second: Expansion) -> Expansion:
    return _sum(*[{_shifted(a, b): c * d} for a, c in first.items() for b, d in second.items()])


def _of_ball(c: arb, key: Key = _CONSTANT) -> Size:
    side = 1 if c > 0 else -1 if c < 0 else 0
    return Size(side, *key, {_CONSTANT: (abs(c) if side else c.abs_upper()).log()})


def _is_tight(c: arb) -> bool:
    return bool(2 * c.rad() < abs(c.mid()))


class Tail:
    """The stretch on which L ≥ `start` ≥ 1, where U = W^`side`.

    It stays `plain` while every part that was bounded is past its last turn. It is `endless`
    if a wave has turned so often before it that a later start would take too many cells.
    """

    def __init__(self, start: arb, side: int) -> None:
        self.start, self.side, self.plain = start, side, True
        self.endless = False
        self.sizes: dict[Form, Size] = {U: Size(1, Q(side), NIL, {})}

    def ceiling(self, found: Size, tilt: arb | int = 0) -> arb:
        """An upper bound on the logarithm of the absolute value, plus tilt · L."""
        terms = _sum(self.log(found), {_LOG: arb(tilt)})
        growing = {key: c for key, c in terms.items() if _grows(key)}
        bounded = self.bound({key: c for key, c in terms.items() if key not in growing})
        if not growing:
            return bounded.upper()
        key, c = self.lead(growing)
        return (bounded + c.upper() / self.most((-key[0], -key[1]))).upper() if c < 0 else UNKNOWN

    def is_settled(self, found: Size) -> bool:
        """Whether the product itself is past its last sharp peak, like each of its parts."""
        terms = self.log(found)
        if all(_rank(key) <= (0, 1) for key in terms):
            bounded = {key: c for key, c in found.rest.items() if not _grows(key)}
            return self.plain and bool(self.bound(bounded).rad() < 1)
        spread = arb(0, terms.get(_CONSTANT, arb(0)).rad())
        return self.plain and _is_tight(self.lead({**terms, _CONSTANT: spread})[1])

    def most(self, key: Key) -> arb:
        """The largest value of Wᵖ Lᵐ, which must not grow."""
        p, m = map(as_arb, key)
        place = self.start.max(-m / p) if m > 0 and p < 0 else self.start
        return (p * place + m * place.log()).exp().abs_upper()

    def bound(self, terms: Expansion) -> arb:
        if any(map(_grows, terms)):
            raise Unclear
        parts = (
            c if key == _CONSTANT else (c * self.most(key)).union(0) for key, c in terms.items()
        )
        return sum(parts, arb(0))

    def lead(self, terms: Expansion) -> tuple[Key, arb]:
        """The sum as one term."""
        key = max(terms, key=_rank, default=_CONSTANT)
        return key, self.bound(_product(terms, {(-key[0], -key[1]): arb(1)}))

    def log(self, found: Size) -> Expansion:
        """The logarithm of the absolute value. log L lies below its tangent at the start."""
        parts = [found.rest, {_LOG: as_arb(found.power)}]
        if found.logs != 0:
            tangent = {_CONSTANT: self.start.log() - arb(0.5, 0.5), _LOG: (1 / self.start).union(0)}
            parts.append(_scaled(tangent, as_arb(found.logs)))
        return _sum(*parts)

    def expanded(self, found: Size) -> Expansion:
        if any(map(_grows, found.rest)):
            key, c = _CONSTANT, self.ceiling(found).exp().union(0)
        else:
            key, c = (found.power, found.logs), self.bound(found.rest).exp()
        if not c.is_finite():
            raise Unclear
        return {key: c * found.sign if found.sign else arb(0, c.abs_upper())}

    def value(self, form: Value) -> Expansion:
        if not isinstance(form, Form):
            return {_CONSTANT: as_arb(form)}
        if type(form) is Plus:
            terms = [_scaled(self.value(m), as_arb(weight)) for m, weight in form.terms.items()]
            return _sum(self.value(form.constant), *terms)
        if type(form) is Times and list(form.powers.values()) == [UNIT]:
            return _scaled(self.value(*form.powers), as_arb(form.coefficient))
        if type(form) is Log:
            if (inner := self.size(form.arg)).sign <= 0:
                raise Unclear
            return self.log(inner)
        return self.expanded(self.size(form))

    def size(self, form: Value, depth: int = 0) -> Size:
        if not isinstance(form, Form):
            return _of_ball(as_arb(form))
        if form not in self.sizes:
            tick()
            if type(form) in (Times, Exp):
                found = self._of_product(form, depth)
            elif not (found := self._directly(form, depth)).sign:
                found = self._without_sign(form, found, depth)
            if found.sign or not depth:
                self.sizes[form] = found
            return found
        return self.sizes[form]

    def _of_product(self, form: Form, depth: int) -> Size:
        exponent, rest = exponent_of(form)
        scale, powers = factors(rest)
        found = self.size(scale).times(Size(1, NIL, NIL, self.value(exponent)))
        for base, e in powers.items():
            found = found.times(self.size(base, depth), e)
        return found

    def _directly(self, form: Form, depth: int) -> Size:
        if type(form) is Plus:
            if (reflected := self._reflected(form)) != form:
                return self.size(reflected, depth)
            return self._of_sum([self.size(term, depth) for term in summands(form)])
        return self._of_call(form) if type(form) is Lazy else self._of_terms(self.value(form))

    def _of_terms(self, terms: Expansion) -> Size:
        key, c = self.lead({key: c for key, c in terms.items() if not c.is_zero()})
        return _of_ball(c if _is_tight(c) else arb(0, c.abs_upper()), key)

    def _of_sum(self, terms: list[Size]) -> Size:
        top = reduce(self._larger, terms)
        unit = top._replace(sign=top.sign or 1)
        ratios = _sum(*[self.expanded(t.times(unit, -UNIT)) for t in terms if t is not top])
        first = ratios.pop(_CONSTANT, 0) + (arb(1) if top.sign else arb(0, 1))
        factor = first + self.bound(ratios)
        if not _is_tight(factor):
            return top.times(_of_ball(arb(0, factor.abs_upper())))
        # log(c + d) = log c + d/c − d²/(2ξ²) for some ξ between c and c + d.
        found, between = top.times(_of_ball(first)), factor.union(first)
        square = _scaled(_product(ratios, ratios), -1 / (2 * between * between))
        return found._replace(rest=_sum(found.rest, _scaled(ratios, 1 / first), square))

    def _larger(self, first: Size, second: Size) -> Size:
        ratio = first.times(second._replace(sign=1), -UNIT)
        steep = {key: c for key, c in ratio.rest.items() if _rank(key) > (0, 1)}
        if steep:
            return first if steep[max(steep, key=_rank)] > 0 else second
        rise = as_arb(ratio.power) + ratio.rest.get(_LOG, 0)
        ahead = rise.mid(), as_arb(ratio.logs).mid(), ratio.rest.get(_CONSTANT, arb(0)).mid()
        return first if ahead > (0, 0, 0) else second

    def _without_sign(self, form: Form, bound: Size, depth: int) -> Size:
        """A better size than this bound, if the leading terms cancel for good."""
        if has_box(form) or (calls(form, power, f.floor)):
            return bound
        near = form
        if self.side > 0:
            near = remembered(("far", form), lambda: toward(form, U, INFINITY, -1))
        is_wave = any(calls(p, f.sin, f.cos) for p in atoms(form, U))
        if not remembered(("cancels", near), lambda: _cancels(near)):
            self.plain &= type(form) is Lazy and not is_wave
            return bound
        plain = self.plain
        for way in (
            (self._as_fraction, partial(self._by_slope, near=near)) if depth < _DEEPEST else ()
        ):
            with suppress(Unclear):
                if (found := way(form, depth + 1)).sign:
                    return found
            self.plain = plain
        self.plain &= not is_wave
        return bound

    def _as_fraction(self, form: Form, depth: int) -> Size:
        if (common := denominator(form, U)) == 1:
            raise Unclear
        top = settled(expand(numerator(form, U)))
        return self.size(top, depth).times(self.size(common), -UNIT)

    def _by_slope(self, form: Form, depth: int, near: Value) -> Size:
        """A form that ends at 0, as the integral of its derivative from the end."""
        slope = self.size(settled(mul(U, derivative(form, U))), depth)
        if not (slope.sign and slope.logs == 0 and as_arb(slope.power) < 0 and _ends_at_0(near)):
            raise Unclear
        c = self.bound(slope.rest).exp() * slope.sign * self.side / as_arb(slope.power)
        return _of_ball(c, (slope.power, NIL))

    def _reflected(self, form: Plus) -> Value:
        """With each error function that tends to a limit as that limit and a small erfc."""
        places: dict[Form, Value] = {}
        for call in form.terms:
            if type(call) is Lazy and call.function in _BY_ERFC:
                base, scale, stretch = _BY_ERFC[call.function]
                x = mul(stretch(), call.args[0])
                side = self._runs_off(x)
                small = f.erfc(mul(Q(side or 1), x))
                places[call] = add(base, mul(scale, sub(Q(2), small) if side < 0 else small))
        return substitute(form, places) if places else form

    def _runs_off(self, form: Value) -> int:
        """Its sign, if its absolute value stays above 2 and is unbounded. Otherwise 0."""
        found = self.size(form)
        if not found.sign or not any(map(_grows, self.log(found))):
            return 0
        return found.sign if self._least(found) > 2 else 0

    def _least(self, found: Size) -> arb:
        return (-self.ceiling(Size(1, NIL, NIL, {}).times(found, -UNIT))).exp()

    def _of_call(self, call: Lazy) -> Size:
        function, x = call.function, call.args[-1]
        if type(function) is Box:
            return self._of_box(function)
        if function is power:
            growth = abs(as_arb(call.args[0])).log()
            return Size(0, NIL, NIL, _scaled(self.value(x), growth))
        if function is f.floor:
            self.plain = False
            return self._of_terms(_sum(self.value(x), {_CONSTANT: arb(-0.5, 0.5)}))
        if function in (f.sin, f.cos):
            try:
                angle = self.bound(self.value(x))
            except Unclear:
                angle = arb(0, 4)
                self.endless |= bool(self._runs_off(x) and self._least(self.size(x)) > _MOST_ANGLE)
            return self._of_terms({_CONSTANT: angle.sin() if function is f.sin else angle.cos()})
        if function in _BY_ERFC and self._runs_off(x):
            return self._of_error_function(call)
        if function in (f.gamma, f.polygamma):
            return self._of_gamma(call)
        ends = monotone_range(call, [self._range(arg) for arg in call.args])
        return self._of_terms({_CONSTANT: ends.low.union(ends.high)})

    def _of_box(self, box: Box) -> Size:
        """Such a tail is never known to be plain, so it has to become too small to matter."""
        self.plain = False
        side, sizes = box.sizes(self._ends)
        if sizes.high.is_finite():
            c = sizes.low.union(sizes.high) * side if side else arb(0, sizes.high)
            return _of_ball(c if _is_tight(c) else arb(0, c.abs_upper()))
        if box.majorant is not None:
            return self.size(box.majorant)._replace(sign=0)
        self.endless |= bool(self.start > _FARTHEST_BOX)
        raise Unclear

    def _ends(self, form: Form) -> tuple[Number, Number] | None:
        """A logarithm grows too slowly for `_range`, so a form with one is taken apart."""
        if form is U:
            return as_ends(Interval(self.start, UNKNOWN).scaled(self.side).exp())
        if form == Log(U):
            return as_ends(Interval(self.start, UNKNOWN).scaled(self.side))
        if can_bound(form, U):
            with suppress(Unclear):
                return as_ends(self._range(form, narrow=False))
        return None

    def _range(self, form: Value, narrow: bool = True) -> Interval:
        """That of an argument, which runs off to infinity or else may have to be `narrow`."""
        if variables(form) and (side := self._runs_off(form)):
            return Interval(self._least(self.size(form)), UNKNOWN).scaled(side)
        found = self.bound(self.value(form))
        if narrow and variables(form) and not found.rad() < 1:
            raise Unclear
        if variables(form) and not found > 0 and self.size(form).sign > 0:
            return Interval(arb(0), found.upper())
        return of_ball(found)

    def _of_error_function(self, call: Lazy) -> Size:
        x = call.args[0]
        if call.function is not f.erfc or self._runs_off(x) < 0:
            return self.size(self._reflected(Plus(NIL, {call: UNIT})))
        # For x > 2, erfc x is exp(−x²)/x times a number between 0.49 and 0.57.
        return self.size(div(exp(mul(-UNIT, x, x)), x)).times(_of_ball(arb(0.53, 0.04)))

    def _of_gamma(self, call: Lazy) -> Size:
        """By Stirling's series, or for an argument that tends to 0 by the recurrence."""
        *order_, x = call.args
        n, found = order_[0] if order_ else None, self.size(x)
        if found.sign <= 0:
            raise Unclear
        if not self._runs_off(x):
            if (ends := self._range(x)).low > 0:
                ends = monotone_range(call, [ends] * len(call.args))
                c = self.bound(self.value(x)).gamma() if n is None else ends.low.union(ends.high)
                return self._of_terms({_CONSTANT: c})
            after = call.function(*order_, add(x, UNIT))
            return self.size(
                div(after, x)
                if n is None
                else add(after, mul(f.gamma(n + 1), power(mul(-UNIT, x), -n - 1)))
            )
        inverse = self.value(div(UNIT, x))
        if n is None:
            main = _product(self.value(sub(x, HALF)), self.log(found))
            error = {_CONSTANT: (2 * arb.pi()).log() / 2 + (self.bound(inverse) / 12).union(0)}
            return Size(1, NIL, NIL, _sum(main, self.value(mul(-UNIT, x)), error))
        if n == 0:
            return self._of_terms(_sum(self.log(found), _scaled(inverse, arb(-0.75, 0.25))))
        c = as_arb(f.gamma(n)) * (1 + int(n) * self.bound(inverse)) * (1 if n % 2 else -1)
        return _of_ball(c).times(found, -n)


_BY_ERFC: dict[Any, tuple[Number, Number, Callable[[], Number]]] = {
    f.erfc: (NIL, UNIT, lambda: UNIT),
    f.erf: (UNIT, -UNIT, lambda: UNIT),
    f.normal_cdf: (NIL, HALF, lambda: -power(HALF, HALF)),
}
"""Each function as base + scale · erfc(stretch · x)."""


def _cancels(near: Value) -> bool:
    """Whether a leading term is missing as U → 0, or is not that of the largest summand."""
    with sampling():
        first = leading(near)
    return first is None or (type(near) is not Plus and first.growth < 0)


def _ends_at_0(near: Value) -> bool:
    with suppress(CannotEvaluate, DoesNotExist), sampling():
        with suppress(Undefined):
            return vanishes(at(near, {U: NIL}))
        return vanishes(remembered(("limit", near), lambda: limit(near, U, NIL, 1)))
    return False
