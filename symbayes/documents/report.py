"""Findings as text: in full, one to a line, as JSON, or as GitHub's annotations."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import click
from rich.cells import cell_len

from symbayes.documents.findings import STATUSES, Finding, Mark, Problem

WIDTH = 110
_COLOURS = {"refuted": "red", "conditional": "cyan", "undecided": "yellow", "given": "blue"}
_LEVELS = {"refuted": "error", "undecided": "warning"}


def report(
    findings: Sequence[Finding],
    problems: Sequence[Problem],
    style: str,
    *,
    verbose: bool = False,
    strict: bool = False,
) -> str:
    """The report in one of the styles full, concise, json and github, with terminal colours."""
    if style == "json":
        counts = Counter(finding.status for finding in findings)
        document = {
            "findings": [_as_json(finding) for finding in findings],
            "problems": [asdict(problem) for problem in problems],
            "summary": {status: counts[status] for status in STATUSES},
        }
        return json.dumps(document, indent=2)
    write = {"full": _full, "concise": _concise, "github": _annotation}[style]
    shown = ("refuted", "conditional", *(("undecided",) if verbose or strict else ()))
    return "\n".join([*(write(f) for f in findings if f.status in shown), summary(findings)])


def summary(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.status for finding in findings)
    parts = [f"{counts[s]} {s}" for s in STATUSES if counts[s] or s == "undecided"]
    return f"{len(findings)} formula{'s' * (len(findings) != 1)}: {', '.join(parts)}"


def problem_line(problem: Problem) -> str:
    return _line_start(
        f"error: {_place(problem.path, problem.cell, problem.line)}: {problem.message}"
    )


def inert(text: str) -> str:
    """The text on one line, with nothing in it that a terminal would act on, at the same length."""
    return "".join(
        " " if c.isspace() else "\ufffd" if unicodedata.category(c) in ("Cc", "Cf", "Cs") else c
        for c in text
    )


def _line_start(text: str) -> str:
    """Inert text that a CI runner cannot take for a command: "::" opens one, and so does "##["."""
    text = inert(text).replace("##[", "## [")
    return "./" + text if text.lstrip().startswith("::") else text


def _as_json(finding: Finding) -> dict[str, object]:
    mark = finding.mark
    where = {"line": mark.line, "column": mark.column, "end_column": mark.end_column}
    return {**vars(finding), "mark": where}


def _place(path: str, cell: int | None, *numbers: int | None) -> str:
    return ":".join([path, *([f"cell {cell}"] if cell else []), *(str(n) for n in numbers if n)])


def _heading(finding: Finding) -> str:
    at = finding if finding.mark.line == finding.line else finding.mark
    place = _line_start(_place(finding.path, finding.cell, at.line, at.column))
    status = click.style(finding.status, fg=_COLOURS.get(finding.status), bold=True)
    return f"{click.style(place, bold=True)}: {status}: {_line_start(finding.message)}"


def _notes(finding: Finding) -> Iterator[str]:
    if finding.counterexample:
        yield finding.counterexample
    if finding.help:
        yield f"help: {finding.help}"


def _concise(finding: Finding) -> str:
    return _heading(finding) + "".join(_line_start(f"; {note}") for note in _notes(finding))


def _full(finding: Finding) -> str:
    number = str(finding.mark.line)
    margin = " " * len(number)
    text, carets = _excerpt(finding.mark)
    lines = [
        _heading(finding),
        f"{margin} |",
        f"{number} | {text}",
        f"{margin} | {click.style(carets, fg=_COLOURS.get(finding.status), bold=True)}",
        *(_line_start(f"{margin} = {note}") for note in _notes(finding)),
    ]
    return "\n".join(lines) + "\n"


def _excerpt(mark: Mark) -> tuple[str, str]:
    """The line, cut down around the mark if it is long, and the carets that go under it."""
    start, end = mark.column - 1, min(mark.end_column - 1, mark.column - 1 + WIDTH)
    first = max(0, min(start - (WIDTH - (end - start)) // 2, len(mark.text) - WIDTH))
    before = "…" * (first > 0) + inert(mark.text[first:start])
    marked = inert(mark.text[start:end])
    after = inert(mark.text[end : first + WIDTH]) + "…" * (first + WIDTH < len(mark.text))
    line = (before + marked + after).rstrip().replace("##[", "# [")
    return line, " " * cell_len(before) + "^" * max(cell_len(marked), 1)


def _annotation(finding: Finding) -> str:
    mark, message = finding.mark, [finding.message, *_notes(finding)]
    properties: dict[str, object] = {"title": f"symbayes: {finding.status}", "file": finding.path}
    if finding.cell:  # a line of a cell is not a line of the file
        message[0] = f"cell {finding.cell}, line {mark.line}: {message[0]}"
    else:
        properties |= {"line": mark.line, "col": mark.column, "endColumn": mark.end_column}
    listed = ",".join(
        f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return (
        f"::{_LEVELS.get(finding.status, 'notice')} {listed}::{'%0A'.join(map(_escaped, message))}"
    )


def _escaped(text: str) -> str:
    return inert(text).replace("%", "%25")
