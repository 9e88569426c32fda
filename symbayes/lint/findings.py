"""What the check says of one formula, and of one file."""

from dataclasses import dataclass

from symbayes.verification.verdicts.diagnostic import Mark

STATUSES = ("proved", "confirmed", "conditional", "refuted", "given", "undecided")


@dataclass(frozen=True)
class Finding:
    """The verdict on a formula that has a relation. Lines, columns and cells count from 1.

    The position spans the whole formula with its delimiters, and in a notebook it counts within
    the `cell`. `suggestion` is the whole formula, repaired. `help` says in a line what to change,
    or which given would settle it. `notes` say what was assumed.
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
