"""The search for a point at which a relation fails, from the plainest points outwards."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import islice

from symbayes.errors import (
    CannotDerive,
    CannotEvaluate,
    DoesNotExist,
    InternalError,
    ModelError,
    TooLarge,
)
from symbayes.kernel.algebra import Scope
from symbayes.model.family import Density, Dist
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES, Chance, Prob, Random
from symbayes.model.terms import ONE, ZERO, Call, Num, Pow, Seq, Sym, Term, Vec
from symbayes.numeric import MOST_DIGITS, Comparison, Point, Undefined, points, value
from symbayes.printing import text
from symbayes.verification.verdicts.counterexamples import counterexample, magnitude
from symbayes.verification.verdicts.regions import Region, regions, stated_range
from symbayes.verification.verdicts.trial import Trial, allowing
from symbayes.verification.verdicts.verdict import Failure

CHEAP_DIGITS, COSTLY_DIGITS, FEWEST_DIGITS = 120, 30, 12


@dataclass
class Search:
    """What a search has seen. `agreed` are the points at which the relation held."""

    trial: Trial
    digits: int
    failure: Failure | None = None
    region: Region | None = None
    agreed: list[Point] = field(default_factory=list)
    generic: int = 0
    needs: tuple[Term, ...] = ()
    absent: tuple[Point, DoesNotExist] | None = None
    first: tuple[Region, Point] | None = None
    gap: Point | None = None
    unreached: list[Term] = field(default_factory=list)
    start: Point = field(default_factory=dict)
    obstacle: Exception | None = None
    seen: set[tuple[object, ...]] = field(default_factory=set)

    @staticmethod
    def of(trial: Trial) -> "Search":
        """Closed forms are used only if there are points that meet their conditions."""
        plain = Trial.plain(trial.relation, trial.model)
        if trial != plain and not trial.is_possible(trial.needed):
            trial = plain
        return Search(trial, _digits_for(trial))

    def run(self) -> "Search":
        for region in regions(self.trial):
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

    def pinned(self) -> Sym | None:
        """A symbol that has had one value in every test, although its own range has more.

        The formula may have kept it there, or the domain of a distribution that depends on it.
        """
        for symbol in self.agreed[0]:
            values = {x for point in self.agreed for x in _entries(point.get(symbol))}
            if len(values) != 1:
                continue
            model = self.trial.model
            if symbol.name in model.random:
                model = replace(model, variables=tuple(model.ancestry([symbol.name])))
            elif not isinstance(self.agreed[0][symbol], Fraction):
                continue
            with suppress(CannotEvaluate, ModelError):
                drawn = islice(points([symbol], model), 6)
                if any({*_entries(point.get(symbol))} - values for point in drawn):
                    return symbol
        return None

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
                self.gap = point

    def _cover(self, region: Region) -> None:
        if region.branch:
            self.unreached.append(region.branch)
        for point in self.trial.points(region.conditions, region.kind, region.count):
            if region.branch in self.unreached:
                self.unreached.remove(region.branch)
            if (key := tuple(point.items())) in self.seen:
                continue
            self.start = self.start if self.seen else point
            self.seen.add(key)
            failure = self._test(region, point)
            if failure and region.failure == "needs":
                self.needs += region.otherwise
                return
            if failure:
                self.failure, self.region = failure, region
                return

    def _compare(self, region: Region, point: Point) -> Comparison:
        """Integrals that are too slow at the usual precision get fewer digits from then on."""
        trial = self.trial
        if self.digits == COSTLY_DIGITS and region.essential:
            with allowing(0.12, 10):
                return trial.compare(trial.reduced, region.conditions, point, self.digits)
            self.digits = FEWEST_DIGITS
        return trial.compare(trial.reduced, region.conditions, point, self.digits)

    def _test(self, region: Region, point: Point) -> Failure | None:
        trial = self.trial
        try:
            found = self._compare(region, point)
            if not found.holds and _off_support(trial, point):
                return None
            failure = None if found.holds else _recheck(trial, region.conditions, point, found)
        except (CannotEvaluate, Undefined) as error:
            self.obstacle = self.obstacle or error
            return None
        except DoesNotExist as error:
            self.absent = self.absent or (point, error)
            return None
        self.agreed += [point] * found.holds
        if found.holds and (region.kind == "generic" or not point):
            self.first = self.first or (region, point)
        self.generic += found.holds and region.kind == "generic"
        return failure


def _entries(value: object) -> list[object]:
    return [x for part in value for x in _entries(part)] if isinstance(value, tuple) else [value]


def _recheck(
    trial: Trial, conditions: tuple[Term, ...], point: Point, found: Comparison
) -> Failure | None:
    """Test a failure again at higher precision, and from the densities if that is quick enough."""
    digits = min(2 * found.digits + 40, 2 * MOST_DIGITS)
    again = trial.compare(trial.reduced, conditions, point, max(digits, 60 * trial.cheap))
    if again.holds:
        return None
    if trial.reduced != trial.model.resolve(trial.relation):
        with allowing(0.3, 0.5), suppress(CannotEvaluate):
            plain = Trial.plain(trial.relation, trial.model)
            wholes = [point] if point else plain.points(conditions, "small", 1)
            checks = [
                plain.compare(trial.relation, conditions, p, again.digits + 15) for p in wholes
            ]
            if any(comparison.holds for comparison in checks):
                raise InternalError(
                    f"{text(trial.relation)} holds numerically, but not with its closed forms, "
                    f"{counterexample(Failure(point, conditions, again, digits), trial.relation)}"
                )
    return Failure(point, conditions, again, max(digits, 60 * trial.cheap))


def _off_support(trial: Trial, point: Point) -> bool:
    """Whether the point puts a density or a distribution function outside its support."""
    for part in trial.relation.walk():
        if isinstance(part, Chance):
            places = [side for event in part.event for side in event.children()]
        elif isinstance(part, Prob | Density):
            places = [part.at] if isinstance(part, Density) else [at.value for at in part.of]
        else:
            continue
        symbols = {symbol for place in places for symbol in place.free & point.keys()}
        drawn = any(not _has_own_range(x, trial.model, x in places) for x in symbols)
        if drawn and part.free <= trial.relation.free:
            with allowing(0.2, 0.5), suppress(CannotEvaluate, KeyError):
                if value(part, trial.model, point, 30) in (0, *[1] * isinstance(part, Chance)):
                    return True
    return False


def _has_own_range(symbol: Sym, model: Model, is_value: bool) -> bool:
    """Whether both ends are stated, and are more than the support that a value implies."""
    stated = stated_range(symbol, model)
    is_implied = is_value and any(v.dist.support == stated for v in model.variables)
    return stated is not None and not is_implied


def _digits_for(trial: Trial) -> int:
    """Enough digits to see the smallest number in the claim beside the largest."""
    sizes = [0]
    for part in dict.fromkeys(trial.reduced.walk()):
        if isinstance(part, Num):
            sizes += [part.value.numerator.bit_length(), -part.value.denominator.bit_length()]
        elif isinstance(part, Pow | Call) and not part.free and not part.has(Random, *QUANTITIES):
            with suppress(CannotEvaluate, DoesNotExist, TooLarge):
                sizes.append(magnitude(value(part, Model(), {}, 3)))
    spread = min(max(sizes) - min(sizes), 4 * MOST_DIGITS) * 3 // 10
    return min(max(CHEAP_DIGITS * trial.cheap, spread + COSTLY_DIGITS), MOST_DIGITS)
