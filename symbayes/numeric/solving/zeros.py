"""All the zeros of a form in one variable, and all its peaks.

The range is halved until interval arithmetic shows that each part holds no zero, or just one. If
that does not happen, the zeros are refused: a scan could step over two of them.
"""

from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import TypeAlias

from flint import arb

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate, DoesNotExist
from symbayes.numeric.arithmetic.balls import (
    INFINITY,
    NIL,
    UNIT,
    Ball,
    Number,
    Q,
    as_arb,
    finite,
    from_arb,
    is_whole,
    order,
    sign,
    vanishes,
)
from symbayes.numeric.arithmetic.work import Coarse, current, remembered, sampling
from symbayes.numeric.bounding.cells import Cell, Search, cover
from symbayes.numeric.bounding.corners import Unbounded
from symbayes.numeric.bounding.enclosures import can_bound, in_gammas
from symbayes.numeric.bounding.intervals import UNKNOWN
from symbayes.numeric.formulas import functions as f
from symbayes.numeric.formulas.asymptotics import U, limit, toward
from symbayes.numeric.formulas.derivatives import derivative, log_slope
from symbayes.numeric.formulas.forms import (
    Form,
    Lazy,
    Log,
    Times,
    Value,
    Var,
    atoms,
    calls,
    variables,
)
from symbayes.numeric.formulas.operations import at, exp, positive, sub
from symbayes.numeric.solving.roots import exact_roots, increasing, solve

_POLES_BELOW_0 = (f.gamma, f.polygamma)
_JOIN = Q(137, 289)
"""Where the two halves of a range meet. It is no round number, so no zero is likely there."""
Change: TypeAlias = tuple[Number, int]
"""A zero, and the sign just after it. That is 0 if the sign does not change."""


def between(cuts: list[Number], low: Number, high: Number) -> list[tuple[Number, Number]]:
    """The parts into which the cuts divide an interval."""
    inside = sorted((x for x in cuts if order(low, x) < 0 < order(high, x)), key=increasing)
    return [(a, b) for a, b in pairwise([low, *inside, high]) if order(a, b)]


def zeros(value: Value, var: Var) -> list[Number]:
    """Points between which a form without gates is smooth and keeps its sign.

    Some may lie outside the range of the variable.
    """
    tick()
    if var not in variables(value):
        return []
    with suppress(Unbounded):
        if len(value.variables) == 1:
            found: list[Number] = remembered(("zeros", value), lambda: _zeros(value, var))
            return found
    raise Unbounded("not all the points at which a condition changes can be found")


def _zeros(value: Form, var: Var) -> list[Number]:
    if type(value) is Times:
        return [x for base in value.powers for x in zeros(base, var)]
    breaks = poles(value, var)
    if positive(value) or calls(value, f.gamma, f.erfc, f.normal_cdf):
        return breaks
    if (exact := exact_roots(value, var)) is not None:
        return breaks + exact
    if type(value) is Log:
        return breaks + zeros(sub(value.arg, UNIT), var)
    parts = between(breaks, var.low, var.high)
    return breaks + [x for a, b in parts for x, _ in _Zeros(value, var, a, b).find()]


def poles(value: Value, var: Var) -> list[Number]:
    """Points between which a form without gates is smooth."""
    bases: list[Value] = []
    for part in atoms(value, var):
        if type(part) is Log:
            bases.append(part.arg)
        elif type(part) is Times:
            bases += [b for b, e in part.powers.items() if not is_whole(e) or e < 0]
        elif type(part) is Lazy:
            below_0 = part.function in _POLES_BELOW_0 and not positive(part.args[-1])
            if below_0 or part.function is f.floor or not can_bound(part, var):
                raise Unbounded
    return [x for base in bases for x in zeros(base, var)]


def turns(value: Value, var: Var) -> list[Number]:
    """Points between which a form without gates is smooth and monotone."""
    return poles(value, var) + zeros(derivative(value, var), var)


def stationary(value: Value, var: Var, highest: bool = False) -> list[Change]:
    """Where the slope of a smooth, positive form changes sign, in order: −1 marks a peak.

    With `highest`, those below the highest peak may be left out.
    """
    value = in_gammas(value, var)
    if not can_bound(value, var):
        raise Unbounded
    slope = log_slope(value, var)
    exact, found = exact_roots(slope, var), []
    for a, b in between(poles(slope, var), var.low, var.high):
        # The slope has a pole where the form touches 0, has a cusp or is unbounded.
        if a is not var.low:
            before, after = (sign(limit(slope, var, a, side)) for side in (-1, 1))
            found.append((a, after if after != before else 0))
        if exact is None:
            found += _Peaks(value, var, a, b, highest).find()
        else:
            inside = [x for x, _ in between(exact, a, b)[1:]]
            found += [(x, sign(at(derivative(slope, var), {var: x}))) for x in inside]
    return [(x, after) for x, after in found if after]


class _Zeros:
    """The search for the zeros of a form that is smooth between `low` and `high`."""

    def __init__(self, value: Value, var: Var, low: Number, high: Number) -> None:
        self.var, self.value = var, value
        if finite(low) and finite(high):
            self.halves = [(low, 1, (high - low) * _JOIN), (high, -1, (high - low) * (1 - _JOIN))]
        elif finite(low) or finite(high):
            self.halves = [(low, 1, INFINITY) if finite(low) else (high, -1, INFINITY)]
        else:
            self.halves = [(_JOIN, -1, INFINITY), (_JOIN, 1, INFINITY)]
        self.forms = self.searched = self._in_halves(value)
        self.search = Search(lambda cell: UNKNOWN)
        self.found: list[Change] = []

    def _in_halves(self, value: Value) -> list[Value]:
        return [toward(value, self.var, end, side) for end, side, _ in self.halves]

    def find(self) -> list[Change]:
        if not can_bound(self.value, self.var):
            raise Unbounded
        cells = [
            cell
            for half, (_, _, reach) in enumerate(self.halves)
            for cell in cover(self.searched[half], NIL, reach, half)
        ]
        with sampling():
            done = self.search.run(cells, self._is_done)
            found = filter(None, map(self._zero_in, done))
            merged: list[Change] = []
            for x, after in sorted(found, key=lambda change: as_arb(change[0]).mid()):
                if merged and as_arb(x).overlaps(as_arb(merged[-1][0])):
                    x, after = Ball(as_arb(x).union(as_arb(merged.pop()[0]))), 0
                merged.append((x, after))
            return [(self._exact(x), after or self._change(x)) for x, after in merged]

    def _change(self, x: Ball) -> int:
        """The sign after a zero that may be multiple, from as near it as rounding allows."""
        for doublings in range(1, 40, 3):
            gap = x.arb.rad() * 2**doublings
            before, after = (
                at(self.value, {self.var: from_arb(x.arb.mid() + k * gap)}) for k in (-1, 1)
            )
            if not (vanishes(before) or vanishes(after)):
                return sign(after) if sign(before) != sign(after) else 0
        raise Coarse("a root cannot be told from its neighbours")

    def _exact(self, x: Number) -> Number:
        with suppress(CannotEvaluate, DoesNotExist):
            if vanishes(x) and at(self.value, {self.var: NIL}) == 0:
                return NIL
        return x

    def _has_one_sign(self, cell: Cell) -> bool:
        if cell.side:
            found = cell.size(self.forms[cell.half])
            return bool(found and found.sign)
        return bool(cell.bounds.sign)

    def _is_monotone(self, cell: Cell) -> bool:
        return bool(cell.enclose(self.forms[cell.half]).slope.sign)

    def _is_done(self, cell: Cell) -> bool:
        if self._has_one_sign(cell):
            return True
        if cell.side:
            return False
        if self._is_monotone(cell) or cell.span.width < arb((1, -current().goal)):
            return True
        # Beside a multiple zero, rounding may hide the sign all across a cell.
        places = (cell.middle, cell.low, cell.high) if cell.span.width < 2**-12 else ()
        return bool(places) and all(vanishes(self._at(cell, Ball(s))) for s in places)

    def _at(self, cell: Cell, s: Number) -> Number:
        return at(self.forms[cell.half], {U: exp(s)})

    def _zero_in(self, cell: Cell) -> Change | None:
        if self._has_one_sign(cell):
            return None
        end, side, _ = self.halves[cell.half]
        ends = [from_arb(cell.low), from_arb(cell.high)]
        heights = [self._at(cell, s) for s in ends]
        before, after = [0 if vanishes(x) else sign(x) for x in heights][::side]
        monotone = self._is_monotone(cell)
        if monotone and before * after > 0:
            return None
        if monotone and before * after < 0:
            s = solve(partial(self._at, cell), *ends, *heights)
        else:
            s = Ball(cell.low.union(cell.high))
        return end + side * Ball(as_arb(s).exp()), after if before * after < 0 else 0


class _Peaks(_Zeros):
    """The search for the zeros of the slope of a logarithm, with bounds on the form itself."""

    def __init__(self, height: Value, var: Var, low: Number, high: Number, highest: bool) -> None:
        super().__init__(log_slope(height, var), var, low, high)
        self.searched = self._in_halves(height)
        self.highest = highest
        if highest:
            self.search = Search(Cell.log_height)

    def _has_one_sign(self, cell: Cell) -> bool:
        if cell.side:
            return super()._has_one_sign(cell)
        return bool(cell.enclose(cell.form).rate.sign or cell.enclose(self.forms[cell.half]).sign)

    def _is_done(self, cell: Cell) -> bool:
        if self.highest and not cell.side and cell.centre.sign:
            self.search.raise_floor(cell.centre.log.low)
        return super()._is_done(cell)
