"""Findings as text: in full, one to a line, as JSON, or as GitHub's annotations."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from symbayes.lint.findings import STATUSES, Finding, Problem
from symbayes.verification.verdicts.diagnostic import diagnostic, heading, inert, plain_line

_LEVELS = {"refuted": "error", "suspect": "warning", "undecided": "warning"}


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
    shown = ["refuted", "suspect", "conditional"]
    shown += ["undecided", "given"] if verbose else ["undecided"] if strict else []
    return "\n".join([*(write(f) for f in findings if f.status in shown), summary(findings)])


def summary(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.status for finding in findings)
    parts = [f"{counts[s]} {s}" for s in STATUSES if counts[s] or s == "undecided"]
    return f"{len(findings)} formula{'s' * (len(findings) != 1)}: {', '.join(parts)}"


def problem_line(problem: Problem) -> str:
    return plain_line(
        f"error: {_place(problem.path, problem.cell, problem.line)}: {problem.message}"
    )


def _as_json(finding: Finding) -> dict[str, object]:
    mark = finding.mark
    where = {"line": mark.line, "column": mark.column, "end_column": mark.end_column}
    fields = {
        name: value for name, value in vars(finding).items() if name not in ("repair", "safe")
    }
    return {**fields, "mark": where}


def _place(path: str, cell: int | None, *numbers: int | None) -> str:
    return ":".join([path, *([f"cell {cell}"] if cell else []), *(str(n) for n in numbers if n)])


def _where(finding: Finding) -> str:
    at = finding if finding.mark.line == finding.line else finding.mark
    return _place(finding.path, finding.cell, at.line, at.column)


def explanation(finding: Finding) -> Iterator[str]:
    if finding.counterexample:
        yield finding.counterexample
    yield from finding.notes
    if finding.help:
        yield f"help: {finding.help}"


def _concise(finding: Finding) -> str:
    return heading(
        finding.status, "; ".join([finding.message, *explanation(finding)]), _where(finding)
    )


def _full(finding: Finding) -> str:
    notes = explanation(finding)
    return diagnostic(finding.status, finding.message, finding.mark, notes, _where(finding)) + "\n"


def _annotation(finding: Finding) -> str:
    mark, message = finding.mark, [finding.message, *explanation(finding)]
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
