"""The other files that a document may draw on, and the limits of where they may lie."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from symbayes.lint.findings import Problem
from symbayes.lint.pieces import Formula, Macro, Piece
from symbayes.lint.source import DocumentError, Source, decode, read_bytes

MAX_DEPTH = 30

_ROOT_MARKS = (
    ".git", ".hg", "pyproject.toml", "_quarto.yml", "_quarto.yaml", "_bookdown.yml", "myst.yml",
    "_toc.yml",
)  # fmt: skip

Reader = Callable[[Source], Iterable[Piece]]


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def upwards(folder: Path) -> list[Path]:
    """A folder and those above it, short of the user's home, which is nobody's project."""
    home = real(os.path.expanduser("~"))
    return [place for place in (folder, *folder.parents) if not home.is_relative_to(place)]


def only_macros(pieces: Iterable[Piece]) -> list[Piece]:
    return [piece for piece in pieces if isinstance(piece, Macro)]


@dataclass
class Project:
    """Formulas are read only from the files in `folder`, and macros from those under `root`.

    Without a folder, no file is opened. `skipped` gathers the includes that were not read.
    `drafts` stand in for the files at their real paths.
    """

    folder: Path | None = None
    encoding: str = "utf-8"
    drafts: Mapping[Path, bytes] = field(default_factory=dict)
    skipped: list[Problem] = field(default_factory=list)
    seen: set[Path] = field(default_factory=set)
    depth: int = 0

    @cached_property
    def marked_root(self) -> Path | None:
        """The nearest repository, book or site at or above the folder."""
        if self.folder is None:
            return None
        above = upwards(real(self.folder))
        return next((p for p in above if any(os.path.exists(p / m) for m in _ROOT_MARKS)), None)

    @cached_property
    def root(self) -> Path | None:
        return self.marked_root or (self.folder and real(self.folder))

    def folders_above(self, source: Source) -> list[Path]:
        """The folder of a file and those above it in the project, nearest first."""
        folder = real(Path(source.path).parent)
        return [p for p in (folder, *folder.parents) if self.root and p.is_relative_to(self.root)]

    def holds(self, path: Path) -> bool:
        """Whether a file is part of the project, links followed. Hidden files are not."""
        target = real(path)
        if self.root is None or self.folder is None or not target.is_relative_to(self.root):
            return False
        base = real(self.folder) if target.is_relative_to(real(self.folder)) else self.root
        return not any(part.startswith(".") for part in target.relative_to(base).parts)

    def include(
        self,
        source: Source,
        offset: int,
        paths: list[Path],
        read: Reader,
        *,
        macros_only: bool = False,
        optional: bool = False,
    ) -> Iterator[Piece]:
        """The pieces of the first of `paths` that exists, unless it has been read before.

        It is named at `offset` in `source`. An `optional` file, such as a package, may be missing.
        """
        if self.folder is None:
            return
        name = paths[0].name

        def skip(reason: str) -> None:
            line = source.locate(offset)[0] + source.first_line - 1
            self.skipped.append(Problem(source.path, f"{name} {reason}", line, source.cell))

        inside = [path for path in paths if "\0" not in str(path) and self.holds(path)]
        path = next((path for path in inside if os.path.isfile(path)), None)
        if path is None:
            if not optional:
                reason = "was not found" if inside == paths else "is missing or outside the project"
                skip(f"is skipped: it {reason}")
        elif self.depth >= MAX_DEPTH:
            skip(f"is skipped: includes are nested over {MAX_DEPTH} deep")
        elif real(path) not in self.seen:
            try:
                pieces = self._read(path, read)
            except DocumentError as error:
                if not macros_only:
                    raise DocumentError(f"it includes {name}: {error}") from None
                skip(f"is skipped: {error}")
                return
            outside = not real(path).is_relative_to(real(self.folder))
            if outside and not macros_only and any(isinstance(p, Formula) for p in pieces):
                skip("gives only its macros: it is outside the folder being checked")
            yield from only_macros(pieces) if macros_only or outside else pieces

    def content(self, path: Path) -> bytes:
        return self.drafts.get(real(path)) or read_bytes(path)

    def _read(self, path: Path, read: Reader) -> list[Piece]:
        self.seen.add(real(path))
        short = os.path.normpath(path)  # which may name another file, if a link precedes ".."
        shown = short if real(short) == real(path) else str(path)
        self.depth += 1
        try:
            return list(read(decode(shown, self.content(path), self.encoding)))
        finally:
            self.depth -= 1
