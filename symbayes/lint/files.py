"""From paths to checked documents: walking folders, and sharing the files among processes."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from symbayes.lint.findings import Checked, Problem
from symbayes.lint.formats import extract, format_of
from symbayes.lint.formats.project import Project
from symbayes.lint.pieces import Directive, Formula
from symbayes.lint.settings import Settings, settings_for
from symbayes.lint.source import DocumentError, decode

if TYPE_CHECKING:
    from symbayes.lint.checking import Advance

_NOT_NOTES = {"node_modules", "__pycache__", "site-packages", "_build", "_site", "_book", "venv"}


@dataclass(frozen=True)
class Document:
    r"""A file to check, or its `content` if that is piped in. `\input` stays in `folder`."""

    path: str
    folder: Path | None
    settings: Settings
    content: bytes | None = None
    drafts: Mapping[Path, bytes] = field(default_factory=dict)
    """What to read in place of the files at these real paths."""


def documents(
    paths: Iterable[str | os.PathLike[str]],
    given: Sequence[str] = (),
    seconds: float | None = None,
    encoding: str | None = None,
) -> list[Document]:
    """The files named, and the documents in the folders named, each once and in order."""
    found: dict[str, Document] = {}
    known: dict[Path, Settings] = {}
    for path in map(Path, paths):
        folder = path if os.path.isdir(path) else path.parent
        if folder not in known:
            known[folder] = settings_for(folder).overridden(given, seconds, encoding)
        for file in _walk(path, known[folder]) if folder == path else [path]:
            if not known[folder].excludes(file):
                found.setdefault(os.path.realpath(file), Document(str(file), folder, known[folder]))
    return list(found.values())


def _walk(folder: Path, settings: Settings) -> Iterator[Path]:
    unreadable: list[OSError] = []
    for place, folders, names in os.walk(folder, onerror=unreadable.append):
        folders[:] = [
            name
            for name in sorted(folders)
            if name[0] != "." and name not in _NOT_NOTES
            if not settings.excludes(Path(place, name))
        ]
        # HTML is mostly built from the other files, so it is checked only if it is named.
        sources = (name for name in sorted(names) if format_of(name) not in (None, "html"))
        yield from (Path(place, name) for name in sources if name[0] != ".")
    yield from (Path(error.filename) for error in unreadable)


def check_document(document: Document, advance: Advance = lambda _: None) -> Checked:
    path, content = document.path, document.content
    project = Project(document.folder, document.settings.encoding, document.drafts)
    try:
        data = project.content(Path(path)) if content is None else content
        encoding = "utf-8" if format_of(path) == "notebook" else document.settings.encoding
        source = decode(path, data, encoding)
        pieces = extract(source, project)
    except DocumentError as error:
        return Checked(path, problems=(Problem(path, str(error)),))
    skipped = tuple(dict.fromkeys(project.skipped))
    if not any(isinstance(piece, Formula | Directive) for piece in pieces):
        advance(1)
        return Checked(path, warnings=skipped)
    from symbayes.lint.checking import check_pieces

    findings, problems = check_pieces(pieces, document.settings, advance)
    paths = dict.fromkeys(piece.source.path for piece in pieces if isinstance(piece, Formula))
    includes = tuple(other for other in paths if other != path)
    return Checked(path, findings, problems, includes, skipped)


def check_documents(
    listed: Sequence[Document], jobs: int = 1, advance: Advance = lambda _: None
) -> list[Checked]:
    """The outcomes in order, telling `advance` of each share of a document that is done."""
    jobs = min(jobs, len(listed))
    work = (
        _in_parallel(listed, jobs) if jobs > 1 else (check_document(one, advance) for one in listed)
    )
    outcomes = {}
    for outcome in work:
        outcomes[outcome.path] = outcome
        advance(1 if jobs > 1 else 0)
    return _each_file_once([outcomes[document.path] for document in listed])


def _in_parallel(listed: Sequence[Document], jobs: int) -> Iterator[Checked]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor, as_completed
    from concurrent.futures.process import BrokenProcessPool

    import symbayes.lint.checking  # noqa: F401  (once, and not in each forked process)

    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, initializer=_follow_parent)
    try:
        # The largest go first, so that no process is left alone with one at the end.
        paths = {pool.submit(check_document, d): d.path for d in sorted(listed, key=_size)[::-1]}
        for future in as_completed(paths):
            try:
                yield future.result()
            except BrokenProcessPool:
                path = paths[future]
                yield Checked(path, problems=(Problem(path, "its process was killed"),))
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        pool.shutdown()


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    import multiprocessing

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def _size(document: Document) -> int:
    return os.path.getsize(document.path) if os.path.isfile(document.path) else 0


def _each_file_once(outcomes: list[Checked]) -> list[Checked]:
    r"""Report a file that another `\input`s only as part of that one, where it has its context."""
    owners: dict[str, str] = {}
    for outcome in sorted(outcomes, key=lambda outcome: -len(outcome.includes)):
        for path in (outcome.path, *outcome.includes):
            owners.setdefault(os.path.realpath(path), outcome.path)

    warned: set[tuple[str, int | None, str]] = set()

    def is_new(warning: Problem) -> bool:
        key = os.path.realpath(warning.path), warning.line, warning.message
        new = key not in warned
        warned.add(key)
        return new

    def own(outcome: Checked) -> Checked:
        paths = (outcome.path, *outcome.includes)
        lost = {path for path in paths if owners[os.path.realpath(path)] != outcome.path}
        return replace(
            outcome,
            findings=tuple(finding for finding in outcome.findings if finding.path not in lost),
            problems=tuple(problem for problem in outcome.problems if problem.path not in lost),
            warnings=tuple(filter(is_new, outcome.warnings)),
        )

    return [own(outcome) for outcome in outcomes]
