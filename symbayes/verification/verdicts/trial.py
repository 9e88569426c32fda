"""One relation, made ready to be tested at points."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from symbayes import budget
from symbayes.derivation.checking import new_checker
from symbayes.derivation.closed_forms import close
from symbayes.errors import CannotDerive, CannotEvaluate, DoesNotExist, ModelError, OutOfTime
from symbayes.kernel.reduction import is_closed, is_open, simplified
from symbayes.model.model import Model
from symbayes.model.parts import unique
from symbayes.model.quantities import Law
from symbayes.model.terms import Relation, Term
from symbayes.numeric import Comparison, Kind, Point, Site, compare_at, points


@contextmanager
def allowing(share: float, most: float) -> Iterator[None]:
    """Give the block a share of the time left, and go on without it if that is not enough."""
    try:
        with budget.limit(min(share * budget.remaining(), most)):
            yield
    except OutOfTime:
        budget.tick()


@dataclass(frozen=True)
class Trial:
    """`relation` as stated, and `reduced`: with the closed forms that the lemmas give.

    The two say the same wherever the `needed` conditions hold, of which the `shown` ones say more
    than that the terms are defined. Closed forms are cheap, so they are what a search evaluates.
    """

    relation: Relation
    model: Model
    reduced: Relation
    needed: tuple[Term, ...] = ()
    shown: tuple[Term, ...] = ()
    caches: dict[Any, Any] = field(default_factory=dict, compare=False)

    @staticmethod
    def plain(relation: Relation, model: Model) -> "Trial":
        resolved = model.resolve(relation)
        assert isinstance(resolved, Relation)
        return Trial(relation, model, resolved)

    @staticmethod
    def of(relation: Relation, model: Model) -> "Trial":
        """The trial with as many closed forms as are found in a short time."""
        trial = Trial.plain(relation, model)
        sides = [trial.reduced.left, trial.reduced.right]
        if not any(map(is_open, sides)) and not relation.has(Law):
            return trial
        checker = new_checker(model, [relation])
        constrained = any(isinstance(c, Relation) and c.op == "=" for c in model.conditions)
        needed: list[Term] = []
        shown: list[Term] = []
        for place, side in enumerate(sides):
            with allowing(0.25, 2), suppress(CannotDerive, DoesNotExist):
                if isinstance(side, Law):
                    closed = close(checker, side)
                    sides[place] = closed.term
                    needed += closed.conditions
                    shown += closed.conditions
                    continue
                scope = checker.scope(trial.reduced)
                (found,), inner, ledger = checker.reduce(scope, [side])
                shown += checker.conditions(scope, ledger)
                needed += ledger.needed
                sides[place] = found if is_closed(found) else side
                if constrained and is_closed(found):
                    # Data that enter only through a given sum then need not be drawn.
                    short = simplified(inner, found)
                    sides[place] = found if short.free else short
        reduced = replace(trial.reduced, left=sides[0], right=sides[1])
        return Trial(relation, model, reduced, unique(needed), unique(shown))

    @property
    def cheap(self) -> bool:
        return is_closed(self.reduced.left) and is_closed(self.reduced.right)

    def points(
        self, conditions: tuple[Term, ...], kind: Kind, count: int, seed: int = 0
    ) -> Iterator[Point]:
        """Points that satisfy the model and the conditions, or none if none is found."""
        terms = [self.relation, self.reduced]
        if self.cheap and not self.reduced.free:
            terms = [self.reduced]
        with suppress(CannotEvaluate, ModelError):
            yield from islice(points(terms, self.model.assuming(*conditions), seed, kind), count)

    def is_possible(self, conditions: tuple[Term, ...]) -> bool:
        """Whether a point is found that meets the conditions."""
        return next(self.points(conditions, "small", 1), None) is not None

    def compare(
        self, relation: Relation, conditions: tuple[Term, ...], point: Point, digits: int
    ) -> Comparison:
        """The `conditions` keep the variable of a ∝ in the region that the point is from.

        A claim about plain numbers has no other point to bear it out, so it fails only if it still
        does with every nested integral bounded.
        """
        model = self.model.assuming(*conditions)
        found = compare_at(relation, Site(model, point, self.caches), digits)
        if found.holds or point:
            return found
        return compare_at(relation, Site(model, point, self.caches, strict=True), digits)
