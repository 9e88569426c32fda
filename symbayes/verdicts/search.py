"""The search for a point at which a relation fails, from the plainest points outwards."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal

from symbayes.algebra import Scope
from symbayes.errors import CannotDerive, CannotEvaluate, DoesNotExist, InternalError, TooLarge
from symbayes.model.family import Density, Dist
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES, Prob
from symbayes.model.terms import ONE, ZERO, Call, Num, Pow, Relation, Seq, Term, Vec, Whole, equals
from symbayes.numeric import MOST_DIGITS, Comparison, Kind, Point, Undefined, value
from symbayes.printing import text
from symbayes.printing.names import parse
from symbayes.verdicts import domains
from symbayes.verdicts.counterexamples import counterexample, magnitude
from symbayes.verdicts.trial import Trial, allowing
from symbayes.verdicts.verdict import Failure

CHEAP_DIGITS, COSTLY_DIGITS = 120, 30
_LOCATIONS = frozenset({"x", "y", "z", "mu"})


@dataclass(frozen=True)
class Region:
    """Where `count` points of one kind are drawn, and what a failure there means.

    It "refutes" the claim, or shows that the claim "needs" the conditions in `otherwise`, or only
    casts "doubt", because authors often leave those conditions unsaid.
    """

    conditions: tuple[Term, ...]
    kind: Kind
    count: int
    failure: Literal["refutes", "needs", "doubt"] = "refutes"
    otherwise: tuple[Term, ...] = ()
    essential: bool = True


@dataclass
class Search:
    """What a search has seen. `agreed` counts the points at which the relation held."""

    trial: Trial
    digits: int
    failure: Failure | None = None
    region: Region | None = None
    agreed: int = 0
    generic: int = 0
    needs: tuple[Term, ...] = ()
    absent: tuple[Point, DoesNotExist] | None = None
    first: tuple[Region, Point] | None = None
    gap: tuple[Term, Point] | None = None
    obstacle: Exception | None = None
    seen: set[tuple[object, ...]] = field(default_factory=set)

    def run(self) -> "Search":
        for region in _regions(self.trial):
            if region.essential:
                self._cover(region)
            elif self.agreed:
                with allowing(0.3, 1):
                    self._cover(region)
            if self.failure:
                return self
        with allowing(0.5, 2), suppress(CannotDerive, TooLarge):
            self._look_at_the_gap()
        return self

    def _look_at_the_gap(self) -> None:
        """With all that the sides share cancelled, a difference shows however small it is."""
        trial = self.trial
        if not (trial.cheap and self.first and trial.relation.op in "=∝"):
            return
        left, right = trial.reduced.left, trial.reduced.right
        if any(isinstance(side, Dist | Vec | Seq) for side in (left, right)):
            return
        region, point = self.first
        scope = Scope.of(trial.model, [trial.reduced]).assuming(*trial.needed)
        gap = replace(trial.reduced, left=scope.simplify(left - right), right=ZERO)
        if trial.relation.op == "∝":
            gap = replace(gap, left=scope.simplify(left / right), right=ONE)
        with suppress(CannotEvaluate, DoesNotExist):
            if not trial.compare(gap, region.conditions, point, COSTLY_DIGITS).holds:
                self.gap = scope.simplify(left - right), point

    def _cover(self, region: Region) -> None:
        for point in self.trial.points(region.conditions, region.kind, region.count):
            if (key := tuple(point.items())) in self.seen:
                continue
            self.seen.add(key)
            failure = self._test(region, point)
            if failure and region.failure == "needs":
                self.needs += region.otherwise
                return
            if failure:
                self.failure, self.region = failure, region
                return

    def _test(self, region: Region, point: Point) -> Failure | None:
        trial = self.trial
        try:
            found = trial.compare(trial.reduced, region.conditions, point, self.digits)
            if not found.holds and _off_support(trial, point, found):
                return None
            failure = None if found.holds else recheck(trial, region.conditions, point, found)
        except (CannotEvaluate, Undefined) as error:
            self.obstacle = self.obstacle or error
            return None
        except DoesNotExist as error:
            self.absent = self.absent or (point, error)
            return None
        self.agreed += found.holds
        if found.holds and (region.kind == "generic" or not point):
            self.first = self.first or (region, point)
        self.generic += found.holds and region.kind == "generic"
        return failure


def recheck(
    trial: Trial, conditions: tuple[Term, ...], point: Point, found: Comparison
) -> Failure | None:
    """Test a failure again at higher precision, and from the densities if that is quick enough."""
    digits = min(2 * found.digits + 40, 2 * MOST_DIGITS)
    again = trial.compare(trial.reduced, conditions, point, max(digits, 60 * trial.cheap))
    if again.holds:
        return None
    if trial.reduced != trial.model.resolve(trial.relation):
        with allowing(0.3, 1), suppress(CannotEvaluate):
            if trial.compare(trial.relation, conditions, point, again.digits + 15).holds:
                raise InternalError(
                    f"{text(trial.relation)} holds numerically, but not with its closed forms, "
                    f"{counterexample(Failure(point, conditions, again, digits), trial.relation)}"
                )
    return Failure(point, conditions, again, max(digits, 60 * trial.cheap))


def _off_support(trial: Trial, point: Point, found: Comparison) -> bool:
    """Whether a density is 0 here only because the point was drawn outside its support."""
    if not point or (found.left != 0 and found.right != 0):
        return False
    for side in (trial.relation.left, trial.relation.right):
        if isinstance(side, Prob | Density) and value(side, trial.model, point, 5) == 0:
            return True
    return False


def digits_for(trial: Trial) -> int:
    """Enough digits to see the smallest number in the claim beside the largest."""
    sizes = [0]
    for part in dict.fromkeys(trial.reduced.walk()):
        if isinstance(part, Num):
            sizes += [part.value.numerator.bit_length(), -part.value.denominator.bit_length()]
        elif isinstance(part, Pow | Call) and not part.free and not part.has(*QUANTITIES):
            with suppress(CannotEvaluate, DoesNotExist, TooLarge):
                sizes.append(magnitude(value(part, Model(), {}, 3)))
    spread = min(max(sizes) - min(sizes), 4 * MOST_DIGITS) * 3 // 10
    return min(max(CHEAP_DIGITS * trial.cheap, spread + COSTLY_DIGITS), MOST_DIGITS)


def usual_region(trial: Trial) -> tuple[Term, ...]:
    """The conditions that an author has in mind, less those that cannot be met."""
    return _layers(trial)[-1]


def _layers(trial: Trial) -> list[tuple[Term, ...]]:
    """Ever narrower conditions, each of which adds one thing that is taken for granted."""
    resolved, model = trial.model.resolve(trial.relation), trial.model
    additions = (
        (*trial.needed, *domains.in_support(resolved, model), *domains.scales(resolved, model)),
        domains.distinct_indices(resolved),
        (*domains.not_degenerate(resolved, model), *domains.counts(resolved, model)),
        domains.real_valued(resolved, model),
    )
    everything = tuple([condition for addition in additions for condition in addition])
    possible = not everything or _possible(trial, everything)
    layers: list[tuple[Term, ...]] = [()]
    for addition in additions:
        kept = layers[-1]
        for condition in addition:
            if possible or _possible(trial, (*kept, condition)):
                kept += (condition,)
        layers.append(kept)
    return layers[1:]


def _possible(trial: Trial, conditions: tuple[Term, ...]) -> bool:
    return next(trial.points(conditions, "small", 1), None) is not None


def _regions(trial: Trial) -> Iterator[Region]:
    needed, distinct, counted, usual = _layers(trial)
    many = 2 if trial.cheap else 1
    yield Region(usual, "small", 2 * many)
    yield Region(usual, "generic", 3 * many)
    first = next(trial.points(usual, "small", 1), {})
    if not first:
        return
    yield Region(usual, "small", 6 * many, essential=False)
    yield Region(usual, "extreme", 2 * many, essential=False)
    scalars = [symbol for symbol, x in first.items() if isinstance(x, Fraction)][:12]
    facts = {*trial.model.assumptions, *usual}
    numbers = [abs(part.value) for part in trial.reduced.walk() if isinstance(part, Num)]
    large = max([Fraction(10), *numbers, *(1 / number for number in numbers if number)])
    for symbol in scalars:
        yield Region((*usual, symbol > large), "generic", 1, essential=False)
        if trial.cheap and large > 10:
            tiny = (symbol > 0, symbol < 1 / large)
            yield Region((*usual, *tiny), "generic", 1, essential=False)
    if len(scalars) > 1:
        for size in (Fraction(1, 1000), Fraction(1000)):
            free = [s for s in scalars if first[s].denominator == 1 and Whole(s) not in facts]  # type: ignore[union-attr]
            bounds = [s < size if size < 1 else s > size for s in free]
            yield Region((*usual, *bounds), "small", 3 * many, essential=False)
    if counted != usual:
        yield Region(counted, "small", 4 * many, essential=False)
    for symbol in scalars:
        negative = (*counted, symbol < 0)
        if symbol in trial.model.symbols or parse(symbol.name).letter in _LOCATIONS:
            yield Region(negative, "small", 1, essential=False)
        else:
            yield Region(negative, "small", 1, "doubt", (symbol > 0,), essential=False)
    if unsaid := counted[len(distinct) :]:
        yield Region(distinct, "generic", 2 * many, "doubt", unsaid, essential=False)
    for apart in distinct[len(needed) :]:
        assert isinstance(apart, Relation)
        same = tuple([equals(apart.left, apart.right) if c == apart else c for c in usual])
        yield Region(same, "generic", 1, "needs", (apart,), essential=False)
