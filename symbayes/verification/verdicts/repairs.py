"""Repairs: the smallest edit that verifies, or else the value that is derived for a side."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

from symbayes import budget
from symbayes.derivation.presentation.rearranging import size
from symbayes.errors import OutOfTime, SymbayesError
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES
from symbayes.model.terms import Relation, Sym, Term
from symbayes.numeric import Point, points
from symbayes.reader import Context, Link, Reading, Side, read_claim
from symbayes.verification.verdicts import replacements, rounding
from symbayes.verification.verdicts.clutter import clutter
from symbayes.verification.verdicts.edits import Draft
from symbayes.verification.verdicts.patches import (
    Edits,
    applied,
    described,
    difference,
    with_braces,
)
from symbayes.verification.verdicts.readings import Bench
from symbayes.verification.verdicts.trial import Trial, allowing
from symbayes.verification.verdicts.verdict import Edit, Outcome, Repair, Verdict

_MOST_FAULTS = 4
_SCREEN_DIGITS = 10
_OTHER_SIGNS = {
    "<": ">", ">": "<", "≤": "≥", "≥": "≤",
    "\\le": "\\ge", "\\ge": "\\le", "\\leq": "\\geq", "\\geq": "\\leq", "<=": ">=", ">=": "<=",
}  # fmt: skip


def repaired(verdict: Verdict, context: Context, bench: Bench) -> Verdict:
    """The refuted verdict with a repair, if one is found in the time that is left."""
    with allowing(0.95, 60):
        if repair := _Mender(verdict, context, bench).repair(_MOST_FAULTS):
            return replace(verdict, repair=repair, span=repair.span)
    return verdict


@dataclass(frozen=True)
class _Mender:
    """Mends the first link that fails, and then what fails after it."""

    verdict: Verdict
    context: Context
    bench: Bench

    def repair(self, faults: int) -> Repair | None:
        if self.link.model:
            return None  # The fault is in a range or an implication, and not in a side.
        with allowing(0.6, 10):
            if found := self._first(self._small(), faults):
                return found
        wrong = next(iter(self._sides()), self.link.right)
        large = replacements.derived(self.claim, self.reading, self.link, wrong, self.model)
        return self._first(large, faults, derived=True)

    @property
    def claim(self) -> str:
        return self.verdict.claim

    @property
    def model(self) -> Model:
        assert self.verdict.model
        return self.verdict.model

    @property
    def failed(self) -> Outcome:
        return self.verdict.links[-1]

    @cached_property
    def reading(self) -> Reading:
        return self._read(self.claim)

    @property
    def link(self) -> Link:
        return self.reading.links[len(self.verdict.links) - 1]

    def _read(self, claim: str) -> Reading:
        return next(read_claim(claim, self.context))

    def _sides(self) -> list[Side]:
        """The sides that may be at fault. One that agrees with the line before it is not."""
        link, place = self.link, len(self.verdict.links) - 1
        if place and self.reading.links[place - 1].chain == link.chain:
            return [link.right]
        sides = sorted((link.right, link.left), key=lambda side: side.span != self.verdict.span)
        return [side for side in sides if not isinstance(side.term, (*QUANTITIES, Sym))]

    def _small(self) -> Iterator[Edits]:
        claim, spans, strays = self.claim, self.reading.spans, self.verdict.strays
        sides = [with_braces(claim, side.span) for side in self._sides()]
        drafts = [Draft(claim, side, spans, self.model, strays) for side in sides]
        if any(decimal.alone for decimal in rounding.decimals(self.link.relation)):
            # No screen can be exact here, and a slip in the formula is likelier than a new number.
            yield from chain.from_iterable(draft.slips() for draft in drafts)
            yield replacements.rounded(self.claim, self.reading, self.link, self.model)
        elif other := _OTHER_SIGNS.get(self.link.sign.of(self.claim)):
            yield (Edit(self.link.sign, other),)
        elif self.failed.failure and self.link.relation.op in "=∝~":
            for round_ in zip(*[draft.in_rounds() for draft in drafts], strict=True):
                yield from filter(self._promising, chain.from_iterable(round_))

    def _first(
        self, candidates: Iterator[Edits], faults: int, derived: bool = False
    ) -> Repair | None:
        """The first candidate that makes the claim hold, or that lets the rest be mended."""
        tried = {self.claim}
        for edits in candidates:
            text = applied(self.claim, edits)
            if text in tried:
                continue
            tried.add(text)
            try:
                verdict = self.bench.of_reading(text, self._read(text))
            except OutOfTime:
                raise
            except Exception:  # an edit may make any nonsense, which must not cost the verdict
                continue
            place = len(self.verdict.links) - 1
            if len(verdict.links) <= place or _is_trivial(verdict.links[place].relation, derived):
                continue
            if clutter(verdict.links[place].relation) > clutter(self.link.relation):
                continue
            span, phrase = described(self.claim, edits, [s for _, s in self.reading.spans])
            if verdict.holds:
                message = f"{phrase} makes it true ({verdict.status})"
                return Repair(edits, text, verdict.status, message, span, derived)
            further = faults > 1 and verdict.status == "refuted" and verdict.links[place].holds
            if further and (rest := _Mender(verdict, self.context, self.bench).repair(faults - 1)):
                message = f"{phrase}, and then {rest.message}"
                edits = difference(self.claim, rest.text)
                return Repair(edits, rest.text, rest.status, message, span, derived or rest.derived)
        return None

    @cached_property
    def _screen(self) -> tuple[Trial, tuple[Term, ...], Point]:
        """A generic point, with values for all the symbols that an edit may bring in."""
        assert self.failed.failure
        model, failure = self.model, self.failed.failure
        trial = Trial.of(self.link.relation, model)
        terms = [link.relation for link in self.reading.links] + [*model.assumptions]
        region = model.assuming(*failure.conditions)
        with suppress(SymbayesError):
            for point in islice(points(terms, region), 3):
                found = trial.compare(trial.reduced, failure.conditions, point, _SCREEN_DIGITS)
                if not found.holds:
                    return trial, failure.conditions, point
        return trial, failure.conditions, failure.point

    def _promising(self, edits: Edits) -> bool:
        """Whether the edited link holds at one point, to a few digits."""
        budget.tick(len(self.claim))
        trial, conditions, point = self._screen
        try:
            reading = self._read(applied(self.claim, edits))
            if reading.unread or len(reading.links) != len(self.reading.links):
                return False
            relation = reading.links[len(self.verdict.links) - 1].relation
            if relation.left == trial.relation.left:
                relation = replace(relation, left=trial.reduced.left)
            elif relation.right == trial.relation.right:
                relation = replace(relation, right=trial.reduced.right)
            with allowing(0.2, 0.2):
                return trial.compare(relation, conditions, point, _SCREEN_DIGITS).holds
        except OutOfTime:
            raise
        except Exception:  # as in `_first`
            pass
        return False


def _is_trivial(relation: Relation, derived: bool) -> bool:
    """Whether one side has merely been made a copy of the other, other than by a real slip."""
    return relation.left == relation.right and (derived or size(relation.left) < 4)
