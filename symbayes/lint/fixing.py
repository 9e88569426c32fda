"""`check --fix`: repair formulas one at a time in memory, and keep each repair that holds."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from symbayes.lint.files import Document, check_document
from symbayes.lint.findings import Checked, Finding, Problem
from symbayes.lint.fixes import Change, change
from symbayes.lint.formats.project import Project, real
from symbayes.lint.source import DocumentError
from symbayes.verification.verdicts import HOLDING


def fixed(
    document: Document, checked: Checked, named: Collection[str] = ()
) -> tuple[Checked, list[Change]]:
    """The outcome once the safe repairs are made, and the change to each file. Nothing is written.

    A link that leads out of the folder is followed only if it is one of the paths `named`. Of
    a document that is piped in, only its own text is repaired.
    """
    own = {finding.path for finding in checked.findings}
    editable = own if document.content is None else {document.path}
    made: dict[Path, Change] = {}
    problems: list[Problem] = []
    failed: set[tuple[object, ...]] = set()
    while waiting := [
        f for f in checked.findings if f.edits and f.path in editable and _place(f) not in failed
    ]:
        target, file = waiting[0], real(waiting[0].path)
        failed.add(_place(target))
        try:
            if document.content is None and target.path not in named:
                _expect_inside(file, document.folder)
            step = change(_content(document, target.path), target.edits)
        except DocumentError as error:
            problems.append(Problem(target.path, str(error)))
            continue
        draft = _with_draft(document, target.path, step.after)
        again = check_document(draft)
        findings = tuple(finding for finding in again.findings if finding.path in own)
        if _is_mended(target, checked.findings, findings):
            document, checked, failed = draft, replace(checked, findings=findings), set()
            earlier = made.get(file)
            made[file] = (
                replace(earlier, after=step.after, fixes=earlier.fixes + 1) if earlier else step
            )
    problems = [*checked.problems, *dict.fromkeys(problems)]
    return replace(checked, problems=tuple(problems)), list(made.values())


def _place(finding: Finding) -> tuple[object, ...]:
    return finding.path, finding.cell, finding.line, finding.column


def _expect_inside(file: Path, folder: Path | None) -> None:
    if folder is None or not file.is_relative_to(real(folder)):
        raise DocumentError("it links to a file outside the folder, so it is fixed only if named")


def _content(document: Document, path: str) -> bytes:
    if path == document.path and document.content is not None:
        return document.content
    return Project(drafts=document.drafts).content(Path(path))


def _with_draft(document: Document, path: str, data: bytes) -> Document:
    if path == document.path and document.content is not None:
        return replace(document, content=data)
    return replace(document, drafts={**document.drafts, real(path): data})


def _is_mended(target: Finding, before: Sequence[Finding], after: Sequence[Finding]) -> bool:
    """Whether the formula now holds, and fewer are refuted than before."""
    refuted = [sum(f.status == "refuted" for f in findings) for findings in (before, after)]
    holds = any(_place(f) == _place(target) and f.status in HOLDING for f in after)
    return holds and refuted[1] < refuted[0]
