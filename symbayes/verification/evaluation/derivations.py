"""The cross-check: every step of a derivation, evaluated from the densities at seeded points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from symbayes import budget
from symbayes.errors import CannotEvaluate, DoesNotExist, InternalError, OutOfTime
from symbayes.kernel.argument import Argument
from symbayes.model.model import Model
from symbayes.model.terms import Relation
from symbayes.numeric import Comparison, Point, Site, Undefined, compare_at, points
from symbayes.printing import text
from symbayes.verification.evaluation.digits import check_digits, decimal

_FEW_DIGITS = 12
_SPARE_POINTS = 4


@dataclass(frozen=True)
class Unchecked:
    """A statement that could be evaluated at no point, and why."""

    relation: Relation
    reason: str


@dataclass(frozen=True)
class CrossCheck:
    """`checked` statements, steps and results together, held at every point where they had a value.

    `digits` is the least that any of them reached, which may be fewer than were `asked` for.
    `points` is the most at which one was tested, and `lengths` are those that vectors took.
    """

    asked: int
    digits: int
    checked: int
    points: int
    lengths: tuple[int, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()

    def __str__(self) -> str:
        total = self.checked + len(self.unchecked)
        if not self.checked:
            return (
                f"Not cross-checked: {self.unchecked[0].reason if total else 'there is no step'}."
            )
        which = f"{self.checked} of {total}" if self.unchecked else f"all {total}"
        line = f"Cross-check: {which} statements agree to {self.digits} digits"
        if self.digits < self.asked:
            line += f" (of {self.asked} asked for)"
        line += f" at {self.points} point{'s' * (self.points > 1)}"
        if len(self.lengths) > 1:
            line += f", with vectors of {', '.join(map(str, self.lengths))} entries"
        if self.unchecked:
            line += f"; {len(self.unchecked)} could not be evaluated ({self.unchecked[0].reason})"
        return line + "."


@dataclass
class _Record:
    """How one statement has fared: the digits reached at each point."""

    relation: Relation
    reached: list[int] = field(default_factory=list)
    reason: str = ""
    slow: bool = False
    undefined: int = 0

    @property
    def checked(self) -> bool:
        """A statement that seldom has a value is not borne out by the few points where it does."""
        return len(self.reached) > self.undefined // 2


def crosscheck(argument: Argument, digits: int = 50) -> CrossCheck:
    """Test each step and each result at an ordinary point, at small shapes and at large ones.

    It raises `InternalError` if the numeric side finds one of them false.
    """
    check_digits(digits)
    groups = [([link for link, _ in chain.links()], chain.model) for chain in argument.chains()]
    groups.append((list(argument.results), argument.model.assuming(*argument.conditions)))
    caches: dict[Any, Any] = {}
    records: list[_Record] = []
    lengths: set[int] = set()
    for relations, model in groups:
        own = [_Record(relation) for relation in relations]
        records += own
        try:
            for point in _points(own, model):
                site = Site(model, point, caches)
                if sum(_test(record, site, digits) for record in own):
                    lengths.update(len(x) for x in point.values() if isinstance(x, tuple))
        except CannotEvaluate as error:
            for record in own:
                record.reason = str(error)
    done = [record.reached for record in records if record.checked]
    return CrossCheck(
        asked=digits,
        digits=min(map(min, done), default=0),
        checked=len(done),
        points=max(map(len, done), default=0),
        lengths=tuple(sorted(lengths)),
        unchecked=tuple(Unchecked(r.relation, r.reason) for r in records if not r.checked),
    )


def _points(records: Sequence[_Record], model: Model) -> Iterator[Point]:
    """Three points, and a few more while some statement has had a value at none."""
    relations = [record.relation for record in records]
    generic = points(relations, model)
    first = next(generic)
    yield first
    if first:
        yield from (p for p in islice(points(relations, model, kind="extreme"), 2) if p != first)
    for _ in range(_SPARE_POINTS):
        if not all(record.checked or record.slow for record in records):
            yield from islice(generic, 1)


def _test(record: _Record, site: Site, digits: int) -> bool:
    """Whether the statement could be tested here, with fewer digits if it is too slow with all."""
    for wanted in dict.fromkeys(
        (min(digits, _FEW_DIGITS) if record.slow else digits, min(digits, _FEW_DIGITS))
    ):
        try:
            with budget.limit(4 + digits**2 / 2000):
                outcome = compare_at(record.relation, site, wanted)
        except OutOfTime:
            budget.tick()
            record.reason, record.slow = "it takes too long", True
        except (CannotEvaluate, Undefined) as error:
            record.reason = str(error)
            if isinstance(error, Undefined):
                record.undefined += 1
                break
        except DoesNotExist as error:
            raise _disagreement(record.relation, site.point, str(error)) from None
        else:
            if not outcome.holds:
                raise _disagreement(record.relation, site.point, _sides(outcome))
            record.reached.append(wanted)
            return True
    return False


def _sides(outcome: Comparison) -> str:
    shown = outcome.digits + 8
    return f"left {decimal(outcome.left, shown)}, right {decimal(outcome.right, shown)}"


def _disagreement(relation: Relation, point: Point, finding: str) -> InternalError:
    def show(x: Any) -> str:
        return f"({', '.join(map(show, x))})" if isinstance(x, tuple) else str(x)

    where = ", ".join(f"{text(symbol)} = {show(x)}" for symbol, x in point.items())
    return InternalError(
        f"the numeric side rejects {text(relation)}{' at ' * bool(where)}{where}: {finding}"
    )
