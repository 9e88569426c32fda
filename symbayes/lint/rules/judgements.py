"""What is concluded of a step, and how the steps of a formula add up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from textwrap import shorten

from symbayes.lint.algebra.comparing import Step
from symbayes.lint.context.passages import Passage
from symbayes.lint.context.table import Binding
from symbayes.lint.rules.weighing import Evidence, weigh
from symbayes.reader import Span
from symbayes.verification.verdicts import HOLDING, Edit

_WORST_FIRST = ("refuted", "suspect", "undecided", "given", "conditional", "confirmed", "proved")
_TELLING_FIRST = ("refuted", "suspect", "given", "undecided")
_FAILURES = {"refuted": "{}", "suspect": "{}, as far as the page shows", "undecided": "as read, {}"}


@dataclass(frozen=True)
class Judgement:
    """A `span` and `edits` count within the formula.

    A failure has `evidence`. A step `agrees` if it is right in some reading, even one that settles
    nothing. An `aside`, such as a condition or a name for a quantity, does not weaken its formula.
    A step that holds is `provisional` if a later rule may still prove it.
    The edits are `safe` if they are proved, small, and the only small ones that mend the step.
    """

    status: str
    message: str
    span: Span | None = None
    reading: tuple[str, ...] = ()
    rests_on: tuple[Binding, ...] = ()
    conditions: tuple[str, ...] = ()
    counterexample: str | None = None
    edits: tuple[Edit, ...] = ()
    safe: bool = False
    help: str | None = None
    notes: tuple[str, ...] = ()
    evidence: Evidence | None = None
    agrees: bool = False
    aside: bool = False
    provisional: bool = False
    step: Step | None = None
    """The comparison that failed, if its sides have the same symbols."""

    @property
    def holds(self) -> bool:
        return self.status in HOLDING

    @property
    def is_alarm(self) -> bool:
        return self.status in ("refuted", "suspect")

    def weighed(self, evidence: Evidence | None = None, **more: bool) -> "Judgement":
        """The failure with this evidence, or with `more` than it had."""
        evidence = evidence or self.evidence
        if evidence is None:
            return self
        evidence = replace(evidence, **{name: True for name, is_so in more.items() if is_so})
        return replace(self, status=weigh(evidence), evidence=evidence)

    def without_first(self, count: int) -> "Judgement":
        """With its places counted in a text that lacks the first `count` characters."""
        if not count:
            return self
        span = self.span if self.span and self.span.start >= count else None
        edits = tuple(Edit((a - count, b - count), e.text) for e in self.edits for a, b in [e.span])
        moved = replace(self, span=span and Span(span.start - count, span.end - count), edits=edits)
        return (
            moved
            if all(one.span[0] >= 0 for one in edits)
            else replace(moved, edits=(), safe=False)
        )

    @property
    def reason(self) -> str:
        return _FAILURES[self.status].format(self.message) if self.evidence else self.message


def given(message: str, *, aside: bool = False) -> Judgement:
    return Judgement("given", message, aside=aside)


def unchecked(passage: Passage) -> str:
    return f"it follows from line {passage.line}, which was not checked"


def best(attempts: Iterable[Judgement | None]) -> Judgement | None:
    """The first attempt at a step that bears it out, or else the one that says the most."""
    found = []
    for one in filter(None, attempts):
        if one.holds and not one.provisional:
            return one
        found.append(one)
    return min(
        found,
        key=lambda one: (
            not one.agrees or one.status == "given",
            _TELLING_FIRST.index(one.status) if not one.holds else -1,
            not one.evidence,
        ),
        default=None,
    )


def combined(judgements: Sequence[Judgement]) -> Judgement:
    """A formula is as sure as its weakest step, and a definition in it is taken on trust."""
    steps = [one for one in judgements if not one.aside] or judgements
    worst = min(steps, key=lambda one: _WORST_FIRST.index(one.status))
    good = [one for one in steps if one.holds]
    if worst.is_alarm:
        alarms = sum(one.is_alarm for one in steps)
        return replace(worst, safe=worst.safe and alarms <= 2)
    worst = replace(
        worst,
        reading=tuple(line for one in steps for line in one.reading),
        rests_on=tuple(dict.fromkeys(binding for one in steps for binding in one.rests_on)),
    )
    if good and not worst.holds:
        return replace(worst, notes=(*worst.notes, f"{len(good)} of its {len(steps)} steps hold"))
    needed = tuple(dict.fromkeys(condition for one in good for condition in one.conditions))
    if needed != worst.conditions:
        return replace(worst, message=f"it holds if {', '.join(needed)}", conditions=needed)
    return worst


def described(binding: Binding) -> str:
    """A binding in a few words, with the line that it is from."""
    text = shorten(binding.text, 90, placeholder=" …")
    if binding.passage is None or not binding.stated:
        return text
    return f"{text} (line {binding.passage.line})"
