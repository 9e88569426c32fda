"""Whether two terms agree at sample points, and which small edits would make them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal

from symbayes import budget
from symbayes.lint.algebra.atoms import (
    CONSTANT,
    Moment,
    OfMatrix,
    Root,
    Total,
    Unknown,
    atoms_in,
    decimals,
    name_of,
    names_in,
)
from symbayes.lint.algebra.calculus import Diverges
from symbayes.lint.algebra.definitions import Expander, Meaning
from symbayes.lint.algebra.matrices import Matrix, Shapes, shapes_of
from symbayes.lint.algebra.slips import KINDS, Slip, is_long_number, slips_at
from symbayes.lint.algebra.values import UNDEFINED, Compiler, Point, Space, Value, parts_of
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.terms import Idx, Sym, Term

Outcome = Literal["agree", "rounded", "near", "differ", "unknown"]
"""Sides are "rounded" if one is the other to the digits shown, and "near" if rounding the numbers
in them could explain the gap."""

Sample = tuple[Point, ...]

POINTS = 3
_TRIES = 20
_HUGE = 1e300
_NOISE = 1e-11
_OPERATORS = (t.Binder, Moment, t.Deriv)
_INFINITE = (t.Integral, Total)


@dataclass(frozen=True)
class Step:
    """That `left` is `right`, once the `meanings` are put in.

    With `variables`, it is so up to a "factor" or a "term" that is free of them. An `approximate`
    step may round to whole numbers, and one that `may_diverge` fails if a side does. `shapes` and
    `random` are what the page says of its symbols.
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


@dataclass(frozen=True)
class Repair:
    """A slip in the left (0) or the right (1) side, without which the step holds."""

    side: int
    slip: Slip


class Comparison:
    """A step at sample points. Integrands alone are compared first, and then integrals."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.expand = Expander(step.meanings)
        self.sides = self.expand(step.left), self.expand(step.right)
        self.compiler = Compiler(self.expand)
        self.space = _space(self.sides, step)

    @cached_property
    def trials(self) -> list[_Trial]:
        unending = [any(map(_is_unending, side.walk())) for side in self.sides]
        spaces = [replace(self.space, formal=True)] if all(unending) else []
        return [_Trial(self, space) for space in (*spaces, self.space)]

    @cached_property
    def outcome(self) -> Outcome:
        outcomes: list[Outcome] = []
        for trial in self.trials:
            if trial.outcome in ("agree", "rounded", "near"):
                return trial.outcome
            outcomes.append(trial.outcome)
        return "differ" if "differ" in outcomes else "unknown"

    @property
    def is_evaluated(self) -> bool:
        """Whether the values of the sides differ, and not only their integrands."""
        return self.trials[-1].outcome == "differ"

    @property
    def strays(self) -> tuple[frozenset[str], frozenset[str]]:
        """The names that only the left side has, and those that only the right side has."""
        left, right = map(names_in, self.sides)
        return left - right, right - left

    def repairs(self, sides: Sequence[int] = (1, 0)) -> list[Repair]:
        """The slips that would each mend the step, by side and then likeliest first."""
        for trial in self.trials:
            if trial.outcome == "differ" and (found := [*trial.repairs(sides)]):
                return sorted(found, key=lambda r: (sides.index(r.side), KINDS.index(r.slip.kind)))
        return []

    def witness(self) -> tuple[dict[str, float], list[Any]]:
        """The numbers at a point where the sides differ, and what is compared there."""
        trial = next(one for one in reversed(self.trials) if one.outcome == "differ")
        sample, *values = trial.samples[0]
        atoms = [atom for side in self.sides for atom in atoms_in(side) if isinstance(atom, Sym)]
        return {atom.name: sample[0][atom.name] for atom in atoms}, values


class _Trial:
    """The comparison in one space."""

    def __init__(self, comparison: Comparison, space: Space) -> None:
        self.step, self.space, self.compiler = comparison.step, space, comparison.compiler
        self.sides = comparison.sides
        self.functions = [self.compiler(side) for side in (self.step.left, self.step.right)]
        rough = any(side.has(t.Deriv, t.Integral, Root) for side in self.sides)
        self.tolerance = 1e-6 if rough else 1e-10
        self.decimals = list(dict.fromkeys(one for side in self.sides for one in decimals(side)))
        self.is_constant = not any(names_in(side) for side in self.sides)
        self.samples: list[tuple[Sample, Any, Any]] = []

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
        return value / other if self.step.up_to == "factor" else value - other

    def _sample(self, seed: int) -> Sample:
        points = [Point(self.space, seed)]
        if self.step.up_to:
            points.append(Point(self.space, seed, dict.fromkeys(self.step.variables, 1)))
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
            if len(self.samples) == POINTS or (seed == _TRIES // 2 and not self.samples):
                break
        if len(self.samples) < (1 if self.is_constant else POINTS - 1):
            return "unknown"
        outcomes = {self._at(*one) for one in self.samples}
        for outcome in ("agree", "differ"):
            if outcomes == {outcome}:
                return outcome
        return "unknown" if "differ" in outcomes else "near" if "near" in outcomes else "rounded"

    def _is_telling(self, left: Any, right: Any) -> bool:
        """Whether the values are finite and alike in shape, and have not both vanished."""
        if isinstance(left, Matrix) != isinstance(right, Matrix) and 0 not in (left, right):
            return False
        gap, scale = _gap(left, right)
        if self.step.up_to:
            return math.isfinite(gap) and (left, right) != (int(self.step.up_to == "factor"),) * 2
        least = _NOISE if any(map(_may_cancel, self.sides)) else 0
        return math.isfinite(gap) and (scale > least or self.is_constant or t.ZERO in self.sides)

    def close(self, left: Any, right: Any) -> bool:
        gap, scale = _gap(left, right)
        is_noise = t.ZERO in self.sides or self.space.shapes or self.step.up_to == "term"
        return gap <= self.tolerance * (max(scale, 1) if is_noise else scale)

    def _at(self, sample: Sample, left: Any, right: Any) -> Outcome:
        if self.close(left, right):
            return "agree"
        gap, scale = _gap(left, right)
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
            return 10.0 ** int(Decimal(side.text).as_tuple().exponent)
        digits = str(side.value)
        zeros = len(digits) - len(digits.rstrip("0")) if self.step.approximate else 0
        return 10.0**zeros if self.step.approximate or self.decimals else 0

    def slack(self, sample: Sample) -> float:
        """How far apart the sides can be through the rounding of their decimals."""
        total = sum(self._unit(side) for side in self.sides) * 0.51
        for decimal in self.decimals:
            if len(Decimal(decimal.text or 0).as_tuple().digits) > 1:
                nudged = self._sample(sample[0].seed)
                for point in nudged:
                    point.nudged = {decimal: self._unit(decimal) * 0.6}
                for function in self.functions:
                    with suppress(*UNDEFINED):
                        total += _gap(*(self.measure(function, at) for at in (nudged, sample)))[0]
        return total

    def repairs(self, sides: Sequence[int]) -> Iterator[Repair]:
        terms = (self.step.left, self.step.right)
        slacks = [self.slack(sample) if self.is_constant else 0 for sample, *_ in self.samples]
        for side in sides:
            for slip, function in variants(terms[side], terms[1 - side], self.compiler):
                with suppress(*UNDEFINED):
                    for (sample, *values), slack in zip(self.samples, slacks, strict=True):
                        value, wanted = self.measure(function, sample), values[1 - side]
                        fits = self.close(value, wanted) or _gap(value, wanted)[0] < slack
                        if not fits or not self._is_telling(value, wanted):
                            break
                    else:
                        if self._holds_further(function, self.functions[1 - side]):
                            yield Repair(side, slip)

    def _holds_further(self, one: Value, other: Value) -> bool:
        """Whether two sides agree at more points, since small whole numbers agree by chance."""
        for seed in range(_TRIES, _TRIES + POINTS) if self.space.sizes | self.space.indices else ():
            sample = self._sample(seed)
            with suppress(*UNDEFINED):
                if not self.close(self.measure(one, sample), self.measure(other, sample)):
                    return False
        return True


def variants(term: Term, other: Term, compiler: Compiler) -> Iterator[tuple[Slip, Value]]:
    """Each slip of a term, with the function of the whole term once that is undone.

    A part that the `other` side has too is taken to be right.
    """
    shared = set(other.walk())
    sides = (term, other, compiler.expand(other))
    atoms = [atom for side in sides for atom in atoms_in(side)]
    atoms += [part.var for part in term.walk() if isinstance(part, t.Sum | t.Prod)]
    atoms += filter(is_long_number, other.walk())
    others = list({a: a for a in atoms if not isinstance(a, Moment)}.values())
    remembering = _Remembering(compiler)

    def of(node: Term, parent: Term | None, made: Compiler) -> Iterator[tuple[Slip, Value]]:
        for slip in slips_at(node, parent, others):
            budget.tick()
            yield slip, made(slip.new)
        if isinstance(node, Idx | Unknown) or (node in shared and parent is not None):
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


def _is_unending(part: Term) -> bool:
    return isinstance(part, _INFINITE) or (isinstance(part, t.Sum) and part.high == t.INF)


def _outside_means(term: Term) -> Iterator[str]:
    if not isinstance(term, Moment):
        yield from [name_of(term)] if isinstance(term, Sym | Idx) else []
        for child in term.children()[isinstance(term, Idx) :]:
            yield from _outside_means(child)


def _space(sides: Sequence[Term], step: Step) -> Space:
    sizes: set[str] = set()
    indices: set[str] = set()
    chances: set[str] = set()
    bound: set[str] = set()
    parts = [part for side in sides for part in side.walk()]
    for part in parts:
        match part:
            case t.Sum() | t.Prod():
                sizes |= names_in(part.high)
                indices.update(*map(names_in, (part.low, *part.skip)))
            case t.Call("binomial", (top, bottom)) if any(side.has(t.Sum) for side in sides):
                sizes |= names_in(top) - names_in(bottom)
                indices |= names_in(bottom)
            case t.Call("sin" | "cos" | "tan" | "asin", (angle,)):
                chances |= names_in(angle)
            case t.Seq():
                sizes |= names_in(part.size)
            case Idx():
                indices |= names_in(part.index)
            case t.Pow(t.Neg(), exponent):
                indices |= names_in(exponent)
            case t.Add((t.ONE, t.Neg(rest), *_)):
                chances |= _below_one(rest)
            case Density(dist):
                facts = (fact for fact in dist.domain if isinstance(fact, t.Relation))
                chances.update(name_of(f.left) for f in facts if (f.op, f.right) == ("<", t.ONE))
        if isinstance(part, t.Binder):
            bound.add(part.var.name)
    fixed = {name for side in sides for name in _outside_means(side)} | bound | sizes | indices
    random = {name for side in sides for name in names_in(side) if name not in fixed}
    random |= {name for name in fixed - bound if name in step.random or name[0] in "XYZ"}
    inside = {name_of(p) for part in parts if isinstance(part, Moment) for p in part.walk()}
    return Space(
        frozenset(sizes),
        frozenset(indices),
        frozenset(chances),
        frozenset((random | (inside - fixed)) - sizes),
        shapes_of(sides, step.shapes),
        limitless=any(isinstance(part, Total) and part.kind == "integral" for part in parts),
    )


def _below_one(term: Term) -> set[str]:
    """The symbols that should be below 1 if 1 − term is to be positive."""
    if isinstance(term, t.Pow | t.Div):
        return _below_one(term.children()[0])
    if isinstance(term, t.Mul):
        return {name for factor in term.factors for name in _below_one(factor)}
    return {name_of(term)} if isinstance(term, Sym | Idx) else set()
