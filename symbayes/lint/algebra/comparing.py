"""Whether two terms agree at sample points, and which small edits would make them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal, DecimalTuple
from functools import cached_property, lru_cache
from typing import Any, Literal

from symbayes import budget
from symbayes.errors import OutOfTime
from symbayes.lint.algebra.arrays import Matrix
from symbayes.lint.algebra.atoms import (
    CONSTANT,
    Moment,
    OfMatrix,
    Optimum,
    Root,
    Total,
    Unknown,
    atoms_in,
    decimals,
    name_of,
    names_in,
    size,
)
from symbayes.lint.algebra.calculus import Diverges
from symbayes.lint.algebra.definitions import Expander, Meaning
from symbayes.lint.algebra.shapes import Shapes, is_identity, is_ones
from symbayes.lint.algebra.slips import KINDS, Finder, Slip, is_long_number, slips_at
from symbayes.lint.algebra.spaces import spaces_of
from symbayes.lint.algebra.values import UNDEFINED, Compiler, Point, Space, Value, parts_of
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.terms import Idx, Sym, Term

Outcome = Literal["agree", "rounded", "near", "differ", "unknown"]
"""Sides are "rounded" if one is the other to the digits shown, and "near" if rounding the numbers
in them could explain the gap."""

Sample = tuple[Point, ...]

POINTS = 3
_WORK = 0.13
"""The work for one comparison, in the nominal seconds of `budget.counted`."""
_TRIES = 20
_SHORT = 4
_HUGE = 1e300
_NOISE = 1e-11
_OPERATORS = (t.Binder, Moment, t.Deriv, Optimum)


@dataclass(frozen=True)
class Step:
    """That `left` is `right`, once the `meanings` are put in.

    With `variables`, it is so up to a "factor" or a "term" that is free of them. An `approximate`
    step may round to whole numbers, and one that `may_diverge` fails if a side does. `shapes` and
    `random` are what the page says of its symbols. `in_numbers`, every matrix has just one entry.
    """

    left: Term
    right: Term
    meanings: tuple[Meaning, ...] = ()
    up_to: str = ""
    variables: frozenset[str] = frozenset()
    approximate: bool = False
    may_diverge: bool = False
    shapes: Shapes = Shapes()  # noqa: RUF009
    random: frozenset[str] = frozenset()
    in_numbers: bool = False

    @cached_property
    def varying(self) -> frozenset[str]:
        """The variables, and the symbols in what is put for one of them."""
        put = (one.value for one in self.meanings if name_of(one.head) in self.variables)
        return self.variables.union(*map(names_in, put))


@dataclass(frozen=True)
class Repair:
    """A slip in the left (0) or the right (1) side, without which the step holds."""

    side: int
    slip: Slip


def compare(step: Step) -> Comparison:
    """The step's comparison. It is kept for these very terms, since its slips point into them."""
    terms = (step.left, step.right, *(meaning.value for meaning in step.meanings))
    return _comparison(step, tuple(map(id, terms)))


@lru_cache(maxsize=48)
def _comparison(step: Step, _: tuple[int, ...]) -> Comparison:
    return Comparison(step)


class Comparison:
    """A step at sample points. Integrands alone are compared first, and then integrals."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.expand = Expander(step.meanings)
        self.sides = self.expand(step.left), self.expand(step.right)
        self.compiler = Compiler(self.expand)
        self.spaces = spaces_of(self.sides, step.shapes, step.random)
        if step.in_numbers:
            self.spaces = [_in_numbers(one) for one in self.spaces if not one.layout]
        self.space = next(space for space in self.spaces if not space.formal)

    @cached_property
    def in_numbers(self) -> _Trial:
        """The comparison with matrices of one row, which does not depend on any guess of shapes."""
        dimensions = frozenset[str]().union(*(space.dimensions for space in self.spaces))
        return _Trial(self, replace(_in_numbers(self.spaces[0]), dimensions=dimensions))

    @cached_property
    def tried(self) -> list[_Trial]:
        """The comparison in each space, or in none if that is too much work."""
        with suppress(OutOfTime), budget.counted(_WORK):
            return self._in_each_space()
        budget.tick(0)
        return []

    def _in_each_space(self) -> list[_Trial]:
        """The trials as far as the first in which the sides do not differ."""
        found: list[_Trial] = []
        for space in self.spaces:
            if not (space.spare and found[-1].outcome == "differ"):
                found.append(_Trial(self, space))
                if found[-1].outcome not in ("differ", "unknown"):
                    return found
        is_open = self.space.shapes and all(one.outcome == "unknown" for one in found)
        return found + [self.in_numbers] * bool(is_open and self.in_numbers.outcome == "differ")

    @property
    def outcome(self) -> Outcome:
        known = (one.outcome for one in reversed(self.tried) if one.outcome != "unknown")
        return next(known, "unknown")

    @property
    def is_evaluated(self) -> bool:
        """Whether the values of the sides differ, and not only their integrands."""
        return any(one.outcome == "differ" for one in self._failed if not one.space.formal)

    @property
    def _failed(self) -> list[_Trial]:
        trials = self.tried if self.outcome == "differ" else []
        return [trial for trial in trials if trial.outcome == "differ"]

    def _searched(self) -> Iterator[_Trial]:
        """The trials in which to look for a slip. An inverse that it puts in may need a square."""
        yield from self._failed
        spare = (
            _Trial(self, one, is_stand_in=True) for one in self.spaces if one.spare and self._failed
        )
        yield from (trial for trial in spare if trial.outcome == "differ")

    @cached_property
    def strays(self) -> tuple[frozenset[str], frozenset[str]]:
        """The names that only the left side has, and those that only the right side has."""
        arrays = self.space.shapes.vectors | self.space.shapes.matrices
        identities = frozenset(x for x in arrays if is_identity(x) or is_ones(x))
        left, right = (
            frozenset(x[:-1] if x[:-1] in arrays and x[-1] == "_" else x for x in names_in(side))
            - identities
            for side in self.sides
        )
        if any(side.has(Density, OfMatrix) for side in self.sides):
            sizes = frozenset[str]().union(*(space.dimensions for space in self.spaces))
            left, right = left - sizes, right - sizes
        cancelled = frozenset(filter(self._cancels, left ^ right))
        return left - right - cancelled, right - left - cancelled

    def _cancels(self, name: str) -> bool:
        """Whether the sides have the same values, whatever the symbol is."""
        trial = next(iter(self._failed), None)
        if trial is None or self.step.up_to or name in trial.space.sizes | trial.space.indices:
            return False
        if name in trial.space.random and any(side.has(Moment) for side in self.sides):
            return False
        (point, *_), *values = trial.samples[0]
        with suppress(*UNDEFINED):
            others = (
                function(Point(trial.space, point.seed, {name: 1})) for function in trial.functions
            )
            is_drawn = name in point or any(
                key[0].startswith(name) for key in point.memo if isinstance(key, tuple)
            )
            return is_drawn and all(map(trial.close, others, values))
        return False

    def repairs(self, side: int, finder: Finder = slips_at) -> list[Repair]:
        """The slips in one side that would each mend the step, likeliest first."""
        for trial in self._searched():
            if found := [x for x in trial.repairs(side, finder) if trial.admits(x.slip)]:
                return sorted(found, key=lambda one: KINDS.index(one.slip.kind))
        return []

    def repairs_in(self, meaning: Meaning, finder: Finder = slips_at) -> list[Slip]:
        """The slips in a meaning that would each mend the step, likeliest first, as far as the
        work allows."""
        found: list[Slip] = []
        with suppress(OutOfTime):
            for trial in (x for n, x in enumerate(self._searched()) if not n or x.space.spare):
                for slip in filter(trial.admits, trial.repairs_in(meaning, finder)):
                    found.append(slip)
                if found:
                    break
        return sorted(found, key=lambda slip: KINDS.index(slip.kind))

    def orders(self) -> set[int]:
        """The signs that left − right takes at many points, or none if few of them have values."""
        trial, signs = _Trial(self, self.spaces[0]), []
        for seed in range(_TRIES if not self.space.shapes else 0):
            budget.tick(5)
            with suppress(*UNDEFINED):
                left, right = (function(Point(trial.space, seed)) for function in trial.functions)
                signs.append(0 if trial.close(left, right) else 1 if left > right else -1)
        return set(signs) if len(signs) > _TRIES // 2 else set()

    def witness(self) -> tuple[dict[str, float], list[Any]]:
        """The numbers at a point where the sides differ, and what is compared there."""
        trial = max(reversed(self._failed), key=lambda one: not one.space.imaginary)
        sample, *values = trial.samples[0]
        atoms = [atom for side in self.sides for atom in atoms_in(side) if isinstance(atom, Sym)]
        return {atom.name: sample[0][atom.name] for atom in atoms}, values


class _Trial:
    """The comparison in one space."""

    def __init__(self, comparison: Comparison, space: Space, is_stand_in: bool = False) -> None:
        self.is_stand_in = is_stand_in
        self.step, self.space, self.compiler = comparison.step, space, comparison.compiler
        self.sides = comparison.sides
        self.functions = [self.compiler(side) for side in (self.step.left, self.step.right)]
        self.has_slope = any(side.has(t.Deriv) for side in self.sides)
        rough = self.has_slope or any(side.has(t.Integral, Root) for side in self.sides)
        self.tolerance = 1e-6 if rough else 1e-10
        self.decimals = list(dict.fromkeys(one for side in self.sides for one in decimals(side)))
        self.is_constant = not any(names_in(side) for side in self.sides)
        self.samples: list[tuple[Sample, Any, Any]] = []
        self.vanished = 0

    def admits(self, slip: Slip) -> bool:
        """Square samples make X(XᵀX)⁻¹Xᵀ the identity, so they show no slip but a lost inverse.

        Where several sizes have one value, the square of one is the product of any two.
        """
        sizes = self.space.dimensions
        is_by_chance = slip.kind == "power" and len(sizes) > 1 and name_of(slip.old) in sizes
        return (not self.is_stand_in or slip.kind == "power") and not is_by_chance

    def measure(self, function: Value, sample: Sample) -> Any:
        """What must be the same for both sides."""
        try:
            value = function(sample[0])
        except Diverges:
            if self.step.may_diverge:
                return _HUGE
            raise
        if not self.step.up_to:
            return value
        other = function(sample[1])
        if self.step.up_to == "term":
            return value - other
        return value / (other.digest() if isinstance(other, Matrix) else other)

    def _sample(self, seed: int) -> Sample:
        points = [Point(self.space, seed)]
        if self.step.up_to:
            points.append(Point(self.space, seed, dict.fromkeys(self.step.varying, 1)))
        for point in points:
            point[CONSTANT.name] = int(self.step.up_to == "factor")
        return tuple(points)

    @cached_property
    def outcome(self) -> Outcome:
        for seed in range(1 if self.is_constant else _TRIES):
            budget.tick(5)
            sample = self._sample(seed)
            with suppress(*UNDEFINED):
                left, right = (self.measure(function, sample) for function in self.functions)
                if self._is_telling(left, right):
                    self.samples.append((sample, left, right))
                elif not self.step.up_to and all(map(_may_cancel, self.sides)):
                    self.vanished += self.gap(left, right)[1] < _NOISE
            if len(self.samples) == POINTS or (seed == _TRIES // 2 and not self.samples):
                break
        if len(self.samples) < (1 if self.is_constant else POINTS - 1):
            return "near" if self.vanished > _TRIES // 2 else "unknown"
        outcomes = {self._at(*one) for one in self.samples}
        for outcome in ("agree", "differ"):
            if outcomes == {outcome}:
                return outcome
        return "unknown" if "differ" in outcomes else "near" if "near" in outcomes else "rounded"

    def _is_telling(self, left: Any, right: Any) -> bool:
        """Whether the values are finite and alike in shape, and have not both vanished."""
        if isinstance(left, Matrix) != isinstance(right, Matrix) and 0 not in (left, right):
            return False
        gap, scale = self.gap(left, right)
        if self.step.up_to:
            is_flat = (left, right) == (int(self.step.up_to == "factor"),) * 2
            return math.isfinite(gap) and scale > 0 and not is_flat
        least = _NOISE if any(map(_may_cancel, self.sides)) else 0
        return math.isfinite(gap) and (scale > least or self.is_constant or t.ZERO in self.sides)

    def gap(self, left: Any, right: Any) -> tuple[float, float]:
        """As `_gap`, in the better layout if there is a derivative."""
        if not (self.has_slope and isinstance(left, Matrix) and isinstance(right, Matrix)):
            return _gap(left, right)
        layouts = (one for one in (left, left.of("transpose")) if one.is_like(right))
        return min(_gap(one, right) for one in layouts)

    def close(self, left: Any, right: Any) -> bool:
        gap, scale = self.gap(left, right)
        is_noise = t.ZERO in self.sides or self.space.shapes or self.step.up_to == "term"
        is_noise = is_noise and self.step.up_to != "factor"
        return gap <= self.tolerance * (max(scale, 1) if is_noise else scale)

    def _at(self, sample: Sample, left: Any, right: Any) -> Outcome:
        if self.close(left, right):
            return "agree"
        gap, scale = self.gap(left, right)
        pairs = zip(self.sides, (left, right), (right, left), strict=True)
        for side, value, other in pairs if self.is_constant else ():
            unit = self._unit(side.arg if isinstance(side, t.Neg) else side)
            is_cut = unit < abs(value) / 100 and 0 < abs(other) - abs(value) < unit
            if gap <= unit * 0.500001 or is_cut:
                return "rounded"
        return "near" if gap <= self.slack(sample) + 1e3 * self.tolerance * scale else "differ"

    def _unit(self, side: Term) -> float:
        """The last digit's worth in a numeral that may have been rounded, or else 0."""
        if not isinstance(side, t.Num):
            return 0
        if side.text:
            return 10.0 ** int(_digits(side).exponent)
        digits = str(side.value)
        zeros = len(digits) - len(digits.rstrip("0")) if self.step.approximate else 0
        return 10.0**zeros if self.step.approximate or self.decimals else 0

    def slack(self, sample: Sample) -> float:
        """How far apart the sides can be through the rounding of their decimals."""
        total = sum(self._unit(side) for side in self.sides) * 0.51
        for decimal in self.decimals:
            if len(_digits(decimal).digits) > 1:
                nudged = self._sample(sample[0].seed)
                for point in nudged:
                    point.nudged = {decimal: self._unit(decimal) * 0.6}
                for function in self.functions:
                    with suppress(*UNDEFINED):
                        total += _gap(*(self.measure(function, at) for at in (nudged, sample)))[0]
        return total

    def repairs(self, side: int, finder: Finder) -> Iterator[Repair]:
        terms = (self.step.left, self.step.right)
        slacks = [self.slack(sample) if self.is_constant else 0 for sample, *_ in self.samples]
        for slip, function in variants(terms[side], terms[1 - side], self.compiler, finder):
            with suppress(*UNDEFINED):
                for (sample, *values), slack in zip(self.samples, slacks, strict=True):
                    value, wanted = self.measure(function, sample), values[1 - side]
                    fits = self.close(value, wanted) or self.gap(value, wanted)[0] < slack
                    if not fits or not self._is_telling(value, wanted):
                        break
                else:
                    if self._holds_further(function, self.functions[1 - side]):
                        yield Repair(side, slip)

    def repairs_in(self, meaning: Meaning, finder: Finder) -> Iterator[Slip]:
        slips = (slip for slip, _ in variants(meaning.value, self.step.left, self.compiler, finder))
        for slip in sorted(slips, key=lambda slip: slip.kind == "symbol"):
            changed = Meaning(meaning.head, slip.undone(meaning.value))
            compiler = Compiler(Expander((*self.step.meanings, changed)))
            budget.tick(30)
            sides = [compiler(side) for side in (self.step.left, self.step.right)]
            with suppress(*UNDEFINED):
                pairs = ([self.measure(x, sample) for x in sides] for sample, *_ in self.samples)
                if all(self.close(*pair) and self._is_telling(*pair) for pair in pairs):
                    yield from [slip] if self._holds_further(*sides) else []

    def _holds_further(self, one: Value, other: Value) -> bool:
        """Whether two sides agree at more points, since small whole numbers agree by chance."""
        for seed in range(_TRIES, _TRIES + POINTS) if self.space.sizes | self.space.indices else ():
            sample = self._sample(seed)
            with suppress(*UNDEFINED):
                if not self.close(self.measure(one, sample), self.measure(other, sample)):
                    return False
        return True


def variants(
    term: Term, other: Term, compiler: Compiler, finder: Finder = slips_at
) -> Iterator[tuple[Slip, Value]]:
    """Each slip of a term, with the function of the whole term once that is undone.

    A part that the `other` side has too, unless it is short, is taken to be right.
    """
    shared = set(other.walk())
    sides = (term, other, compiler.expand(other))
    atoms = [atom for side in sides for atom in atoms_in(side)]
    atoms += [part.var for part in term.walk() if isinstance(part, t.Sum | t.Prod)]
    atoms += filter(is_long_number, other.walk())
    others = list({a: a for a in atoms if not isinstance(a, Moment)}.values())
    remembering = _Remembering(compiler)

    def of(node: Term, parent: Term | None, made: Compiler) -> Iterator[tuple[Slip, Value]]:
        for slip in finder(node, parent, others):
            budget.tick()
            yield slip, made(slip.new)
        is_right = node in shared and parent is not None and size(node) > _SHORT
        if isinstance(node, Idx | Unknown) or is_right:
            return
        if isinstance(node, Moment) and compiler.expand(node) != node.map(compiler.expand):
            return
        inner = compiler if isinstance(node, _OPERATORS) else made
        parts = parts_of(node)
        functions = [inner(part) for part in parts]
        for place, part in enumerate(parts[:1] if isinstance(node, t.Deriv) else parts):
            for slip, function in of(part, node, inner):
                yield (
                    slip,
                    made.assemble(node, [*functions[:place], function, *functions[place + 1 :]]),
                )

    return of(term, None, remembering)


class _Remembering(Compiler):
    """For the parts outside all sums and integrals, which have one value at a point."""

    def __init__(self, plain: Compiler) -> None:
        super().__init__(plain.expand)
        self.plain = plain

    def __call__(self, term: Term) -> Value:
        if isinstance(term, t.Num):
            return self.plain(term)
        if term not in self._made:
            is_leaf = isinstance(term, (*_OPERATORS, Sym, Idx, Unknown))
            inner = (
                self.plain(term) if is_leaf else self.assemble(term, [*map(self, parts_of(term))])
            )

            def value(point: Point) -> Any:
                if inner not in point.memo:
                    point.memo[inner] = inner(point)
                return point.memo[inner]

            self._made[term] = value
        return self._made[term]


def _in_numbers(space: Space) -> Space:
    return replace(space, shapes=Shapes(), order=1, layout={}, spare=False)


def _digits(number: t.Num) -> DecimalTuple:
    """The digits of a decimal as it is typed, without the dots that say that it goes on."""
    return Decimal((number.text or "0").replace("...", "")).as_tuple()


def _gap(left: Any, right: Any) -> tuple[float, float]:
    """The distance between two values, and the size of the larger."""
    if isinstance(left, Matrix) or isinstance(right, Matrix):
        sizes = [one.largest() if isinstance(one, Matrix) else 0 for one in (left, right)]
        return (left - right).largest(), max(sizes)
    return abs(left - right), max(abs(left), abs(right))


def _may_cancel(term: Term) -> bool:
    """Whether a tiny value could be only what rounding leaves of a difference."""
    if isinstance(term, t.Mul | t.Neg | t.Div | t.Integral):
        return any(map(_may_cancel, term.children()[: 1 if isinstance(term, t.Div) else None]))
    return isinstance(term, t.Add | t.Sum | t.Deriv | Moment | Total | OfMatrix)
