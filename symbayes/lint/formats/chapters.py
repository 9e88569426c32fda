"""A LaTeX file that is checked alone starts with what its main file has defined by then."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from symbayes.lint.findings import Problem
from symbayes.lint.formats.commands import Commands
from symbayes.lint.formats.latex import Document, File
from symbayes.lint.formats.project import Project, real, upwards
from symbayes.lint.pieces import Piece
from symbayes.lint.source import DocumentError, Source, decode, read_bytes

_CLASS = r"(?m)^[^%\n]{0,200}\\documentclass(?!\s*(?:\[[^\]]{0,200}\])?\s*\{subfiles\})"
_NAMED_MAIN = re.compile(
    r"(?im)^%\s*!\s*tex +root *= *(.*\S)|\\documentclass\s*\[([^\]]{0,200})\]\s*\{subfiles\}"
)
_MOST_BOOKS = 5000


@dataclass
class _Book:
    """A main file, read once for all its chapters. It is stale when one of its files changes."""

    stamps: dict[Path, int | None] = field(default_factory=dict)
    macros: list[Piece] = field(default_factory=list)
    starts: dict[Path, tuple[int, Commands, list[Path]]] = field(default_factory=dict)
    """For each chapter, the number of macros before it, the commands and the folders to look in."""
    error: str = ""


_books: dict[tuple[Path, Path | None, str], _Book] = {}


def read_chapter(source: Source, project: Project) -> list[Piece]:
    """The pieces of a file, after the macros of the main file if it is part of another."""
    document = Document(project, [Path(source.path).parent])
    macros: list[Piece] = []
    if project.folder is not None and not re.search(_CLASS, source.text):
        for main in _candidates(source, project):
            book = _book(main, project)
            if start := book.starts.get(real(source.path)):
                macros = book.macros[: start[0]]
                homes = [_like(home, source.path) for home in start[2]]
                document = Document(project, homes, start[1].copy())
                break
            if book.error and Path(source.path).stem.encode() in read_bytes(main):
                message = f"{main.name}, which may be its main file, is skipped: {book.error}"
                project.skipped.append(Problem(source.path, message))
    return [*macros, *File(source, document).pieces()]


def _like(folder: Path, path: str) -> Path:
    return folder if os.path.isabs(path) else Path(os.path.relpath(folder))


def _candidates(source: Source, project: Project) -> Iterator[Path]:
    """The main file that the chapter names, and then the LaTeX files beside and above it.

    Where nothing marks the project's root, the search goes two folders up.
    """
    folder = real(Path(source.path).parent)
    folders = project.folders_above(source)
    if project.marked_root is None:
        folders = list(dict.fromkeys([*folders, folder, *upwards(folder)[:3]]))
    files = [path for place in folders for path in _listed(place)]
    if named := _NAMED_MAIN.search(source.text, 0, 4000):
        main = real(folder / (named[1] or named[2]).removesuffix(".tex"))
        main = main.with_name(main.name + ".tex") if main.name else main
        files = [main, *files] if main in files or project.holds(main) else files
    chapter = real(source.path)
    yield from (path for path in files if path != chapter and os.path.isfile(path))


def _listed(folder: Path) -> list[Path]:
    with suppress(OSError):
        return [
            path
            for path in sorted(folder.glob("*.tex"))
            if path.name[0] != "." and (not path.is_symlink() or real(path).is_relative_to(folder))
        ]
    return []


def _stamp(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_ctime_ns ^ path.stat().st_mtime_ns << 1
    return None


def _book(main: Path, project: Project) -> _Book:
    key = main, project.marked_root, project.encoding
    book = _books.get(key)
    if book is None or any(_stamp(path) != stamp for path, stamp in book.stamps.items()):
        if len(_books) >= _MOST_BOOKS:
            _books.clear()
        _books[key] = book = _read_book(main, Project(project.marked_root or main.parent, key[2]))
    return book


def _read_book(main: Path, project: Project) -> _Book:
    book = _Book({main: _stamp(main)})
    document = Document(project, [main.parent], macros=book.macros)

    def entering(path: Path) -> None:
        book.stamps[path] = _stamp(path)
        book.starts[path] = len(book.macros), document.commands.copy(), [*document.homes]

    document.entering = entering
    project.seen.add(main)
    data = b""
    try:
        if b"\\documentclass" in (data := read_bytes(main)):
            source = decode(str(main), data, project.encoding)
            if re.search(_CLASS, source.text):
                for _ in File(source, document).pieces():
                    pass
    except DocumentError as error:
        book.error = str(error) if data else ""
    return book
