"""Which terms of a sum matter, and which is the largest, from bounds over the whole range."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from flint import arb

from symbayes.budget import tick
from symbayes.numeric.arithmetic.balls import (
    INFINITY,
    UNIT,
    Ball,
    Number,
    Q,
    as_arb,
    exactly,
    is_whole,
    order,
    sign,
    size,
)
from symbayes.numeric.arithmetic.elementary import floor
from symbayes.numeric.arithmetic.work import Coarse, current
from symbayes.numeric.bounding.cells import Cell, Search, cover
from symbayes.numeric.bounding.corners import Unbounded
from symbayes.numeric.bounding.enclosures import can_bound, for_bounds, in_gammas
from symbayes.numeric.formulas.asymptotics import U, toward
from symbayes.numeric.formulas.forms import Value, Var, calls, factors, is_nested, variables
from symbayes.numeric.formulas.functions import binomial
from symbayes.numeric.formulas.operations import at, is_gate, mul, product, substitute
from symbayes.numeric.formulas.polynomials import coefficients
from symbayes.numeric.solving.roots import Curve

MOST_TESTED = 200_000
"""Where nothing can be bounded, each of this many terms at most is evaluated."""
_FEW = 8
_LARGEST_LOG = 10_000
"""That of the largest index that is written out as a whole number."""


class Run(NamedTuple):
    """The indices from `first` to `last`. On a `gentle` run, the terms change slowly.

    One that has no end is past every feature.
    """

    first: Number
    last: Number
    gentle: bool


def term_at(value: Value, var: Var, k: Number) -> Number:
    tick()
    return at(value, {var: k})


def indices(first: Number, last: Number) -> Iterator[Number]:
    return (first + k for k in range(int(last - first) + 1))


def narrowed(value: Value, var: Var, low: Number, high: Number) -> tuple[Value, Number, Number]:
    """The terms and their range, with linear conditions and binomial coefficients as limits."""
    scale, powers = factors(value)
    kept, ends = dict(powers), [low, high]
    for base, e in powers.items():
        n, k = base.args if calls(base, binomial) else (None, None)
        if k is var and sign(e) > 0 and is_whole(n) and n >= 0 and order(n, ends[1]) < 0:
            ends[1] = n
        line = coefficients(base.args[0], var, 1) if is_gate(base) else None
        if is_gate(base) and line and not variables(tuple(line)) and line[1] != 0:
            side = sign(line[1])
            root = -line[0] / line[1] * side
            first = (-floor(-root) if base.args[1] else floor(root) + 1) * side
            ends[side < 0] = first if order(first, ends[side < 0]) == side else ends[side < 0]
            del kept[base]
    return product(scale, kept), ends[0], ends[1]


class _Terms:
    """The terms of a sum in cells of U = k − low + 1, from U = ½."""

    def __init__(self, value: Value, var: Var, low: Number, high: Number) -> None:
        self.low, self.high = low, high
        self.term = cache(partial(term_at, value, var))
        own = Var(low, high, whole=True)
        written = in_gammas(substitute(value, {var: own}), own)
        self.form = for_bounds(toward(written, own, low - 1, 1))
        if not can_bound(self.form, U):
            raise Unbounded

    def cells(self, form: Value) -> list[Cell]:
        return cover(form, Q(15, 16), self.high - self.low + Q(17, 16))

    def ends(self, cell: Cell) -> tuple[Number, Number]:
        first = self._index(cell.low) + 1
        return first, INFINITY if cell.side else self._index(cell.high)

    def _index(self, s: arb) -> Number:
        if s > _LARGEST_LOG:
            raise Unbounded
        if s > (current().prec - 16) * math.log(2):
            return exactly(Ball(s.exp())) // 1 + self.low - 1
        return exactly(Ball(s.exp().mid().floor())) + self.low - 1

    def sample(self, cell: Cell) -> arb:
        """The logarithm of one term of the cell."""
        first, last = self.ends(cell)
        if cell.side or first > last:
            return arb.nan()
        if last - first > 2**20 and cell.is_smooth:
            # A term this far out may take long to compute.
            return replace(cell, form=self.form).centre.log.low
        with suppress(Coarse):
            return abs(as_arb(self.term(max(first, self._index(cell.middle))))).log()
        return arb.nan()


def runs(value: Value, var: Var, low: Number, high: Number) -> list[Run]:
    """Runs outside which the terms add up to less than 2^−goal of the largest."""
    terms, goal = _Terms(value, var, low, high), current().goal

    def ceiling(cell: Cell) -> arb:
        # The form is U times the term, and a cell may hold one index however narrow it is.
        if cell.side:
            return cell.log_mass() + 1
        return cell.log_height() + (cell.span.width.expm1() + (-cell.low).exp()).log()

    def is_gentle(cell: Cell) -> bool:
        first, last = terms.ends(cell)
        if not cell.is_smooth or order(last, first + goal) < 0:
            return False
        return bool(cell.side) or not cell.bounds.rate.magnitude > cell.low.exp() / 4

    def is_done(cell: Cell) -> bool:
        first, last = terms.ends(cell)
        search.raise_floor(terms.sample(cell) - (goal + 16) * math.log(2))
        if cell.side:
            # A tail that falls fast is cut until it is too small to matter.
            return cell.is_smooth and cell.edge > math.log(8 * goal)
        return (
            last - first < _FEW or is_gentle(cell) or (cell.is_smooth and last - first < 4 * _FEW)
        )

    search = Search(ceiling)
    found: list[Run] = []
    for cell in sorted(search.run(terms.cells(mul(U, terms.form)), is_done), key=lambda c: c.low):
        run = Run(*terms.ends(cell), is_gentle(cell))
        if order(run.first, run.last) > 0:
            continue
        follows = found and (found[-1].last + 1, found[-1].gentle) == (run.first, run.gentle)
        if follows and not cell.side:
            run = run._replace(first=found.pop().first)
        found.append(run)
    return found


def highest_terms(value: Value, var: Var) -> list[Number]:
    """Indices, in order, among which is every one whose term is the largest."""
    value, low, high = narrowed(value, var, var.low, var.high)
    try:
        if order(high, low + 64) < 0 or is_nested(value, var):
            raise Unbounded
        terms = _Terms(value, var, low, high)
    except Unbounded:
        if order(high, low + MOST_TESTED) > 0:
            raise
        return list(indices(low, high))

    def is_done(cell: Cell) -> bool:
        first, last = terms.ends(cell)
        search.raise_floor(terms.sample(cell))
        return not cell.side and (last - first < 2 or bool(cell.enclose(cell.form).rate.sign))

    search = Search(Cell.log_height)
    ends = [terms.ends(cell) for cell in search.run(terms.cells(terms.form), is_done)]
    return sorted({k for first, last in ends if first <= last for k in (first, last)})


def peak(term: Curve, low: Number, high: Number) -> Number:
    """Where the terms stop growing, or None if they do not."""

    def rises(k: Number) -> bool:
        further = k + max(1, (k - low) // 2**80)
        return order(further, high) <= 0 and order(abs(term(further)), abs(term(k))) > 0

    # The first few terms may be 0 or irregular.
    first = [low + k for k in range(4) if order(low + k, high) <= 0]
    start = max(first, key=lambda k: size(term(k)) if term(k) != 0 else -1e99)
    below, step = start, UNIT
    if not rises(below):
        return start
    while rises(below + step):
        below, step = below + step, 2 * step
        if size(step) > max(90, current().prec - current().goal):
            return None
    while step > max(1, (below - low) // 2**80):
        step /= 2
        below += step if rises(below + step) else 0
    return below + 1
