"""Repairs: the smallest edit that verifies, or else the value that is derived for a side."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

from symbayes import budget
from symbayes.errors import InternalError, OutOfTime, SymbayesError
from symbayes.methods import derive
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES, Law, Prob
from symbayes.model.terms import Add, Div, Neg, Num, Pow, Prod, Relation, Sum, Sym, Term, Vec
from symbayes.numeric import Point, points, value
from symbayes.proof import closed_form
from symbayes.proof.reduction import is_open
from symbayes.reader import Context, Link, Reading, read_claim
from symbayes.verdicts import rounding
from symbayes.verdicts.counterexamples import number
from symbayes.verdicts.edits import Draft
from symbayes.verdicts.patches import (
    Edits,
    applied,
    described,
    difference,
    is_latex,
    spelt,
    with_braces,
)
from symbayes.verdicts.readings import Bench
from symbayes.verdicts.trial import Trial, allowing
from symbayes.verdicts.verdict import Edit, Outcome, Repair, Span, Verdict

MOST_FAULTS = 4
_SCREEN_DIGITS = 10
_LARGEST_ANSWER = 400
_OTHER_SIGNS = {
    "<": ">", ">": "<", "≤": "≥", "≥": "≤",
    "\\le": "\\ge", "\\ge": "\\le", "\\leq": "\\geq", "\\geq": "\\leq", "<=": ">=", ">=": "<=",
}  # fmt: skip


def repaired(verdict: Verdict, context: Context, bench: Bench) -> Verdict:
    """The refuted verdict with a repair, if one is found in the time that is left."""
    with allowing(0.95, 60):
        if repair := _Mender(verdict, context, bench).repair(MOST_FAULTS):
            return replace(verdict, repair=repair, span=repair.span)
    return verdict


@dataclass(frozen=True)
class _Mender:
    """Mends the first link that fails, and then what fails after it."""

    verdict: Verdict
    context: Context
    bench: Bench

    def repair(self, faults: int) -> Repair | None:
        with allowing(0.6, 10):
            if found := self._first(self._small(), faults):
                return found
        return self._first(self._large(), faults, derived=True)

    @property
    def claim(self) -> str:
        return self.verdict.claim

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
        """The claim in the reading that the verdict is about, or else in its likeliest."""
        readings = read_claim(claim, self.context)
        first = next(readings)
        alike = (r for r in chain([first], readings) if r.notes == self.verdict.notes)
        return next(alike, first)

    def _sides(self) -> list[Span]:
        """The sides that may be at fault. One that agrees with the line before it is not."""
        link, place = self.link, len(self.verdict.links) - 1
        if place and self.reading.links[place - 1].chain == link.chain:
            return [link.right.span]
        sides = sorted((link.right, link.left), key=lambda side: side.span != self.verdict.span)
        return [side.span for side in sides if not isinstance(side.term, (*QUANTITIES, Sym))]

    def _small(self) -> Iterator[Edits]:
        assert self.verdict.model
        drafts = [
            Draft(
                self.claim,
                with_braces(self.claim, side),
                self.reading.spans,
                self.verdict.model,
                self.verdict.strays,
            )
            for side in self._sides()
        ]
        if any(decimal.alone for decimal in rounding.decimals(self.link.relation)):
            # No screen can be exact here, and a slip in the formula is likelier than a new number.
            yield from chain.from_iterable(draft.slips() for draft in drafts)
            yield self._rounded()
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
                verdict = self.bench.verdict(text, read_claim(text, self.context))
            except (OutOfTime, InternalError):
                raise
            except SymbayesError:
                continue
            place = len(self.verdict.links) - 1
            if len(verdict.links) <= place or _is_trivial(verdict.links[place].relation, derived):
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
        assert self.verdict.model and self.failed.failure
        model, failure = self.verdict.model, self.failed.failure
        trial = Trial.of(self.link.relation, model)
        terms = [link.relation for link in self.reading.links] + [*model.assumptions]
        region = model.assuming(*failure.conditions)
        with suppress(SymbayesError):
            for point in islice(points(terms, region), 3):
                if not trial.compare(
                    trial.reduced, failure.conditions, point, _SCREEN_DIGITS
                ).holds:
                    return trial, failure.conditions, point
        return trial, failure.conditions, failure.point

    def _promising(self, edits: Edits) -> bool:
        """Whether the edited link holds at one point, to a few digits."""
        budget.tick()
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
        except (SymbayesError, KeyError):
            pass
        return False

    def _rounded(self) -> Edits:
        """Each decimal that is a whole side or a parameter, rounded from the true value."""
        trial, edits = Trial.of(self.link.relation, self.reading.model), []
        with suppress(SymbayesError, KeyError):
            for decimal, units in rounding.corrections(trial):
                edits += [
                    Edit(span, rounding.respelt(span.of(self.claim), units))
                    for term, span in self.reading.spans
                    if isinstance(term, Num)
                    and term.value == decimal.numeral.value
                    and span.start >= self.link.left.span.start
                    and span.of(self.claim)[0] in "0123456789."
                ][-1:]
        return tuple(edits)

    def _large(self) -> Iterator[Edits]:
        """A missing factor, ∝ for =, or the closed form of one side in place of the other."""
        link, model = self.link, self.verdict.model
        assert model
        blamed = self._sides()[:1] or [link.right.span]
        wrong, good = (link.left, link.right)[:: 1 if blamed[0] == link.left.span else -1]
        assert wrong.term and good.term
        closed = factor = None
        with allowing(0.4, 2), suppress(SymbayesError):
            closed = closed_form(good.term, model).term
            if link.relation.op == "=" and not isinstance(closed, Dist | Vec):
                factor = closed_form(good.term / wrong.term, model).term
        small = factor and closed and 2 * _size(factor) <= max(_size(closed), _size(wrong.term))
        if factor and small and _is_a_factor(factor, good.term):
            yield self._times(factor, wrong.term, with_braces(self.claim, wrong.span))
        if isinstance(good.term, Prob) and link.relation.op == "=":
            yield (Edit(link.sign, "\\propto" if is_latex(self.claim) else "∝"),)
        last = [other for other in self.reading.links if other.chain == link.chain][-1]
        spans = [wrong.span, *([wrong.span.to(last.right.span)] if wrong is link.right else [])]
        spans = [with_braces(self.claim, span) for span in spans]
        if link.relation.op not in "=≈∝~":
            return
        if closed is not None and _is_an_answer(closed, model.expand(good.term), good.term):
            for formula in (*_as_derived(good.term, model), closed):
                yield from ((Edit(span, spelt(formula, self.claim)),) for span in reversed(spans))
        elif closed is None and not model.resolve(good.term).free:
            with suppress(SymbayesError, KeyError):
                yield (Edit(spans[-1], number(value(good.term, model, {}, 30), 30)),)

    def _times(self, factor: Term, side: Term, span: Span) -> Edits:
        written, old = spelt(factor, self.claim), self.claim[span[0] : span[1]]
        written = f"({written})" if isinstance(factor, Add) else written
        old = f"({old})" if isinstance(side, Add | Neg) else old
        times = " \\cdot " if is_latex(self.claim) else " * "
        return (Edit(span, written + times + old),)


def _as_derived(quantity: Term, model: Model) -> Iterator[Term]:
    """The result of a derivation, which keeps the author's abbreviations, if it adds none."""
    found = None
    with allowing(0.4, 1), suppress(SymbayesError):
        found = derive(quantity, model).results[0].right
    if found is not None and found.free <= model.symbols | quantity.free:
        yield found


def _is_an_answer(closed: Term, meaning: Term, asked: Term) -> bool:
    """Whether a closed form says more than the formula that it is of, and is short enough."""
    evaluated = meaning != asked or is_open(meaning) or meaning.has(Sum, Prod, Law)
    return _size(closed) <= _LARGEST_ANSWER and (evaluated or _size(closed) < _size(asked) - 1)


def _is_trivial(relation: Relation, derived: bool) -> bool:
    """Whether one side has merely been made a copy of the other, other than by a real slip."""
    return relation.left == relation.right and (derived or _size(relation.left) < 6)


def _is_a_factor(factor: Term, quantity: Term) -> bool:
    """Whether it is a normaliser or the like, and not a long number or a part of a kernel."""
    if isinstance(quantity, Prob) and isinstance(quantity.of[0].value, Sym):
        point = quantity.of[0].value
        if any(isinstance(part, Pow | Div) and point in part.children() for part in factor.walk()):
            return False
    return all(abs(part.value) < 100 for part in factor.walk() if isinstance(part, Num))


def _size(term: Term) -> int:
    return sum(1 for _ in term.walk())
