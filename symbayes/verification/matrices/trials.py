"""A relation between matrices, tested at exact points that meet its conditions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from flint import ctx, fmpq

from symbayes.errors import CannotEvaluate, DoesNotExist
from symbayes.model import matrices as m
from symbayes.model.parts import root_of
from symbayes.model.shapes import is_scalar
from symbayes.model.terms import Each, Idx, Relation, Sym, Term
from symbayes.numeric.matrices import Evaluator, MatrixPoint, Sampler, Value, arithmetic
from symbayes.numeric.matrices.sampling import SQUARE_FROM, Draw
from symbayes.verification.verdicts.verdict import Counterexample

BITS = 512
DIGITS = 24
_ATTEMPTS = 60
_MOST_SHOWN = 36


@dataclass
class Findings:
    """`agreed` are the points at which the relation held. `obstacle` is why others failed."""

    agreed: list[MatrixPoint] = field(default_factory=list)
    counterexample: Counterexample | None = None
    obstacle: Exception | None = None
    unmet: Term | None = None
    """A condition that a point did not meet: an equation, if one was not."""
    only_square: bool = False
    """Whether it was defined only where sizes of different names could be equal."""

    @property
    def holds(self) -> bool:
        return bool(self.agreed) and not self.counterexample


@dataclass(frozen=True)
class Trial:
    """A relation and its conditions, with their definitions written out.

    An evaluator of another `kind` may need the values of symbols that only the terms `behind` have.
    """

    relation: Relation
    conditions: tuple[Term, ...]
    kind: type[Evaluator] = Evaluator
    behind: tuple[Term, ...] = ()
    slack: Fraction = Fraction(0)
    """How far apart the entries of equal sides may be."""

    def assuming(self, facts: tuple[Term, ...]) -> Trial:
        return replace(self, conditions=(*self.conditions, *facts))

    def run(
        self,
        points: int = 5,
        attempts: int = _ATTEMPTS,
        *,
        in_one_dimension: bool = False,
        digits: int = DIGITS,
    ) -> Findings:
        """Test at this many points: first small ones, for a readable counterexample."""
        terms, integrates = [self.relation, *self.behind], self.kind is not Evaluator
        sampler, found = Sampler(terms, self.conditions, in_one_dimension, integrates), Findings()
        with ctx.workprec(max(BITS, 14 * digits)):
            for attempt in range(attempts):
                small = 2 * len(found.agreed) + 1 < points and attempt % 4 != 3
                draw = sampler.draw(attempt, small=small)
                try:
                    if not self._is_met(draw, found):
                        continue
                    failure = self._compared(draw, sampler, found, digits)
                    if self.relation.has(Idx) and not self._is_met(draw, found):
                        continue  # The members of a family were drawn only now.
                    found.counterexample = failure
                except (DoesNotExist, CannotEvaluate) as error:
                    found.obstacle = error
                    if integrates and not isinstance(error, DoesNotExist):
                        break
                    continue
                found.only_square |= not found.agreed and attempt >= SQUARE_FROM
                found.agreed += [] if found.counterexample else [draw.point]
                if found.counterexample or len(found.agreed) == points:
                    break
        return found

    def _is_met(self, draw: Draw, found: Findings) -> bool:
        evaluator = self.kind(draw.lookup)
        for fact in self.conditions:
            if not all(evaluator.holds(*place) for place in draw.places(fact)):
                found.unmet = found.unmet if is_equation(found.unmet) else fact
                return False
        return True

    def _sides(self, draw: Draw) -> tuple[Value, Value]:
        evaluator = self.kind(draw.lookup)
        return evaluator(self.relation.left), evaluator(self.relation.right)

    def _compared(
        self, draw: Draw, sampler: Sampler, found: Findings, digits: int
    ) -> Counterexample | None:
        left, right = self._sides(draw)
        if self.relation.op == "∝":
            return self._ratios(draw, sampler, found, (left, right))
        if self.relation.op == "=":
            holds = _agree(left, right, digits) or _is_within(left, right, self.slack)
        elif not is_scalar(self.relation.left):
            raise CannotEvaluate("an inequality between matrices is not tested")
        else:
            is_tie = _agree(left, right)
            is_above = not is_tie and arithmetic.minus(left, right) > 0
            holds = self.relation.op in (
                ("≤", "≥") if is_tie else (">", "≥", "≠") if is_above else ("<", "≤", "≠")
            )
        if holds:
            return None
        point = self._shown(draw.point)
        return Counterexample(_named(point), where(point), shown(left), shown(right))

    def _ratios(
        self, draw: Draw, sampler: Sampler, found: Findings, sides: tuple[Value, Value]
    ) -> Counterexample | None:
        """Compare the ratio of the sides with that at other values of the variables."""
        variables = self.relation.variables
        other = sampler.draw(draw.attempt, small=not draw.small)
        other.point = {key: x for key, x in draw.point.items() if root_of(key) not in variables}
        if not is_scalar(self.relation.left) or not self._is_met(other, found):
            raise CannotEvaluate("no second point was found at which to compare the ratios")
        first, second = (
            arithmetic.times(x, arithmetic.inverse(y)) for x, y in (sides, self._sides(other))
        )
        if _agree(arithmetic.times(first, arithmetic.inverse(second)), first**0):
            return None
        point = self._shown(draw.point)
        moved = {key: x for key, x in other.point.items() if root_of(key) in variables}
        finding = f"the ratio of the sides is {shown(first)}, but {shown(second)} at {where(moved)}"
        return Counterexample(_named(point), where(point), shown(first), shown(second), finding)

    def _shown(self, point: MatrixPoint) -> MatrixPoint:
        free = self.relation.free.union(*[term.free for term in self.behind])
        return {key: x for key, x in point.items() if root_of(key) in free}


def is_equation(fact: Term | None) -> bool:
    """Random matrices cannot be expected to meet an equation, so that is no sign of a conflict."""
    if isinstance(fact, Each):
        return is_equation(fact.body)
    return isinstance(fact, Relation) and fact.op == "="


def _agree(left: Value, right: Value, digits: int = DIGITS) -> bool:
    gap = arithmetic.minus(left, right)
    if not arithmetic.may_be_zero(gap):
        return False
    if not arithmetic.is_exact(gap):
        pairs = zip(arithmetic.entries(gap), arithmetic.entries(arithmetic.ball(left)), strict=True)
        if not all(x.rad() * 10**digits < 1 + abs(size) for x, size in pairs):
            raise CannotEvaluate("the two sides could not be computed to enough digits")
    return True


def _is_within(left: Value, right: Value, slack: Fraction) -> bool:
    most = fmpq(*slack.as_integer_ratio())
    return all(abs(gap) <= most for gap in arithmetic.entries(arithmetic.minus(left, right)))


def _named(point: MatrixPoint) -> dict[str, Any]:
    """A vector as a tuple, and a matrix as a tuple of rows."""
    found: dict[str, Any] = {}
    for key, value in point.items():
        rows = [tuple([Fraction(str(x)) for x in row]) for row in arithmetic.rows_of(value)]
        cells = tuple(rows) if len(rows[0]) > 1 else tuple([row[0] for row in rows])
        found[_name(key)] = cells if arithmetic.is_matrix(value) else cells[0]
    return found


def _name(key: Term) -> str:
    if isinstance(key, Idx):
        return "_".join([_name(key.root), *map(str, key.indices)])
    return key.name.rstrip("_") if isinstance(key, Sym) else str(key)


def where(point: MatrixPoint) -> str:
    return ", ".join(f"{key} = {shown(value)}" for key, value in point.items())


def shown(value: Value) -> str:
    """A number, a vector as (1, 2), or a matrix as [1, 2; 3, 4]."""
    rows = arithmetic.rows_of(value)
    if len(rows) * len(rows[0]) > _MOST_SHOWN:
        rows = rows[: max(1, _MOST_SHOWN // len(rows[0]))]
    cut = "…" * (len(rows) < arithmetic.size(value)[0])
    lines = [*(", ".join(map(_number, row)) for row in rows), *cut]
    if not arithmetic.is_matrix(value):
        return lines[0]
    return f"({', '.join(lines)})" if len(rows[0]) == 1 else f"[{'; '.join(lines)}]"


def _number(x: Value) -> str:
    if arithmetic.is_exact(x) and len(str(x)) < 10:
        return str(x)
    x = arithmetic.ball(x)
    digits, _, exponent = ("0" if x.contains(0) else x.mid().str(6, radius=False)).partition("e")
    return (digits.rstrip("0").rstrip(".") if "." in digits else digits) + (
        exponent and f"e{exponent}"
    )


def matrices_in(terms: Sequence[Term]) -> Iterator[m.Mat]:
    """The named vectors and matrices, as they first occur."""
    symbols = dict.fromkeys(symbol for term in terms for symbol in term.free_in_order())
    return (symbol for symbol in symbols if isinstance(symbol, m.Mat))
