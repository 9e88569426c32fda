"""What the check says of one formula, and of one file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from symbayes.lint.pieces import Formula
from symbayes.lint.source import Edit
from symbayes.verification.verdicts.diagnostic import Mark

if TYPE_CHECKING:
    from symbayes.lint.rules.judgements import Judgement

STATUSES = ("proved", "confirmed", "conditional", "refuted", "suspect", "given", "undecided")


@dataclass(frozen=True)
class Finding:
    """The verdict on a formula that has a relation. Lines, columns and cells count from 1.

    The position spans the whole formula with its delimiters, and in a notebook it counts within
    the `cell`. `suggestion` is the whole formula, repaired. `help` says in a line what to change,
    or which given would settle it. `notes` say what was assumed. `reading` has each step that was
    judged as it was read, and `rests_on` the bindings that were used. `repair` makes the
    suggestion in the source. It is `safe` if the formula is refuted, and it is proved and the only
    small one.
    """

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    cell: int | None
    status: str
    message: str
    formula: str
    mark: Mark
    conditions: tuple[str, ...] = ()
    counterexample: str | None = None
    suggestion: str | None = None
    help: str | None = None
    notes: tuple[str, ...] = ()
    reading: tuple[str, ...] = ()
    rests_on: tuple[str, ...] = ()
    repair: tuple[Edit, ...] = ()
    safe: bool = False

    @property
    def edits(self) -> tuple[Edit, ...]:
        """The repair, if it may be made without asking."""
        return self.repair if self.safe else ()


@dataclass(frozen=True)
class Problem:
    """Why a file, or a comment in it, could not be used."""

    path: str
    message: str
    line: int | None = None
    cell: int | None = None


@dataclass(frozen=True)
class Checked:
    """The outcome for one document, with the files that it `includes`.

    `warnings` name the files that it refers to and that were not read. They fail no check.
    """

    path: str
    findings: tuple[Finding, ...] = ()
    problems: tuple[Problem, ...] = ()
    includes: tuple[str, ...] = ()
    warnings: tuple[Problem, ...] = ()


def finding(formula: Formula, judgement: Judgement) -> Finding:
    from symbayes.lint.rules.judgements import described
    from symbayes.verification.verdicts.patches import applied

    source = formula.source
    written = source.text[formula.start : formula.start + len(formula.text)]
    end_line, end_column = source.locate(formula.outer[1] - 1)
    repair = judgement.edits if judgement.is_alarm else ()
    return Finding(
        source.path,
        *source.locate(formula.outer[0]),
        end_line,
        end_column + 1,
        source.cell,
        judgement.status,
        judgement.reason,
        written.strip(),
        _mark(formula, judgement),
        judgement.conditions,
        judgement.counterexample,
        applied(written, repair).strip() if repair else None,
        judgement.help if repair or not judgement.edits else None,
        _notes(judgement),
        judgement.reading,
        tuple(map(described, judgement.rests_on)),
        _repair(formula, judgement) if repair else (),
        judgement.status == "refuted" and judgement.safe,
    )


def _mark(formula: Formula, judgement: Judgement) -> Mark:
    start, end = judgement.span or (0, len(formula.text))
    part = formula.text[start:end]
    start += formula.start + (len(part) - len(part.lstrip()) if part.strip() else 0)
    line, column = formula.source.locate(start)
    whole = formula.source.line(line)
    last = min(column + max(len(part.strip()), 1), max(len(whole.rstrip()), column) + 1)
    return Mark(line, column, last, whole)


def _notes(judgement: Judgement) -> tuple[str, ...]:
    from symbayes.lint.rules.judgements import described

    stated = [one for one in judgement.rests_on if one.stated and one.kind != "condition"]
    notes = [f"assuming {described(one)}" for one in judgement.rests_on if not one.stated]
    if stated and not judgement.holds:
        notes.insert(0, f"given {'; '.join(map(described, stated))}")
    return tuple(f"note: {note}" for note in (*notes, *judgement.notes))


def _repair(formula: Formula, judgement: Judgement) -> tuple[Edit, ...]:
    from symbayes.verification.verdicts.patches import applied

    edit = formula.edit(0, len(formula.text), applied(formula.text, judgement.edits))
    return (edit,) if edit else ()
