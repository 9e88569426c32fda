"""A linter for the mathematics in documents."""

import os
from collections.abc import Iterable, Sequence

from symbayes.lint.files import Document, check_documents, documents
from symbayes.lint.findings import Checked, Finding, Problem
from symbayes.lint.settings import Settings, SettingsError
from symbayes.lint.source import DocumentError

__all__ = [
    "Checked",
    "Document",
    "DocumentError",
    "Finding",
    "Problem",
    "Settings",
    "SettingsError",
    "check",
    "check_documents",
    "documents",
]


def check(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    given: Sequence[str] = (),
    *,
    jobs: int = 1,
    seconds: float | None = None,
    encoding: str | None = None,
) -> list[Finding]:
    """One finding for each formula with a relation in these files and folders, in order.

    `given` holds in every document, and `jobs` is the number of processes. `seconds` is the time
    for one formula and `encoding` that of the files, in place of the settings' own. Raises
    `DocumentError` if a file cannot be read.
    """
    listed = documents(
        [paths] if isinstance(paths, str | os.PathLike) else paths,
        [given] if isinstance(given, str) else given,
        seconds,
        encoding,
    )
    outcomes = check_documents(listed, jobs)
    if problems := [problem for outcome in outcomes for problem in outcome.problems]:
        raise DocumentError("; ".join(f"{problem.path}: {problem.message}" for problem in problems))
    return [finding for outcome in outcomes for finding in outcome.findings]
