"""What is concluded of a link, how links add up to a formula, and where that stands in the file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from textwrap import shorten

from symbayes.lint.attempts import Attempt
from symbayes.lint.findings import Finding
from symbayes.lint.pieces import Formula
from symbayes.printing import text
from symbayes.reader import Span
from symbayes.verification.verdicts import HOLDING, Edit
from symbayes.verification.verdicts.diagnostic import Mark
from symbayes.verification.verdicts.patches import applied

_WORST_FIRST = ("refuted", "undecided", "conditional", "confirmed", "proved", "given")


@dataclass(frozen=True)
class Judgement:
    """A `span` and `edits` count within the formula. `attempt` is the one that settled it."""

    status: str
    message: str
    span: Span | None = None
    attempt: Attempt | None = None
    conditions: tuple[str, ...] = ()
    counterexample: str | None = None
    edits: tuple[Edit, ...] = ()
    help: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def holds(self) -> bool:
        return self.status in HOLDING


def judgement_of(attempt: Attempt) -> Judgement:
    """The verdict, with its places carried over from the link to the formula."""
    verdict, link = attempt.verdict, attempt.link
    whole = link.placed((len(link.text) - len(link.right.text), len(link.text)))
    notes = [f"assuming {_spaced(fact.text)}" for fact in attempt.guessed]
    stated = [fact for fact in attempt.givens if not fact.guessed and fact.kind != "condition"]
    if stated and not verdict.holds:
        notes.insert(0, f"given {'; '.join(_spaced(fact.text) for fact in stated)}")
    judgement = Judgement(
        verdict.status,
        verdict.reason,
        (verdict.span and link.placed(verdict.span)) or whole,
        attempt,
        tuple(map(text, verdict.requires)),
        str(verdict.counterexample) if verdict.counterexample else None,
        notes=tuple(f"note: {note}" for note in (*notes, *verdict.notes, *verdict.guesses)),
    )
    if verdict.repair is None:
        return judgement
    places = [link.placed(edit.span) for edit in verdict.repair.edits]
    edits = [
        Edit(at, edit.text) for at, edit in zip(places, verdict.repair.edits, strict=True) if at
    ]
    return replace(judgement, edits=tuple(edits) * all(places), help=verdict.repair.message)


def _spaced(given: str) -> str:
    return shorten(given, 90, placeholder=" …")


def combined(judgements: Sequence[Judgement]) -> Judgement:
    """A formula is as sure as its weakest link, and is given only if it claims nothing."""
    worst = min(judgements, key=lambda one: _WORST_FIRST.index(one.status))
    if worst.status == "undecided" and (good := sum(one.holds for one in judgements)):
        steps = sum(one.status != "given" for one in judgements)
        return replace(worst, notes=(*worst.notes, f"note: {good} of its {steps} steps hold"))
    if worst.status == "conditional":
        needed = dict.fromkeys(condition for one in judgements for condition in one.conditions)
        if tuple(needed) != worst.conditions:
            return replace(worst, message=f"it holds if {', '.join(needed)}", conditions=(*needed,))
    return worst


def finding(formula: Formula, judgement: Judgement) -> Finding:
    source = formula.source
    start, end = judgement.span or (0, len(formula.text))
    part = formula.text[start:end]
    start += formula.start + (len(part) - len(part.lstrip()) if part.strip() else 0)
    line, column = source.locate(start)
    whole = source.line(line)
    last = min(column + max(len(part.strip()), 1), max(len(whole.rstrip()), column) + 1)
    written = source.text[formula.start : formula.start + len(formula.text)]
    end_line, end_column = source.locate(formula.outer[1] - 1)
    return Finding(
        source.path,
        *source.locate(formula.outer[0]),
        end_line,
        end_column + 1,
        source.cell,
        judgement.status,
        judgement.message,
        written.strip(),
        Mark(line, column, last, whole),
        judgement.conditions,
        judgement.counterexample,
        applied(written, judgement.edits).strip() if judgement.edits else None,
        judgement.help,
        judgement.notes,
    )
