"""The `[tool.symbayes]` table of the nearest pyproject.toml."""

from __future__ import annotations

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symbayes.errors import SymbayesError
from symbayes.lint.source import DocumentError, load
from symbayes.model.family import Family
from symbayes.reader import families_of, read_givens

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class SettingsError(SymbayesError):
    """The settings are malformed."""


@dataclass(frozen=True)
class Settings:
    """`given` holds in every document, and `conventions` are the families that a name may mean.

    `exclude` has patterns as in .gitignore, relative to `folder`. `seconds` is for one formula.
    `encoding` is that of the documents that have no byte order mark.
    """

    given: tuple[str, ...] = ()
    conventions: tuple[Family, ...] = ()
    exclude: tuple[str, ...] = ()
    seconds: float | None = None
    folder: Path = Path()
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        try:
            "$".encode(self.encoding)
        except (LookupError, TypeError, ValueError):
            raise SettingsError(f"{self.encoding!r} is not an encoding, such as cp1252") from None

    @cached_property
    def _excluded(self) -> GitIgnoreSpec:
        return _patterns(self.exclude)

    def overridden(
        self, given: Sequence[str], seconds: float | None, encoding: str | None = None
    ) -> Settings:
        """With a caller's own choices. It raises an error if the givens cannot be read."""
        if seconds is not None and not seconds > 0:
            raise SettingsError("seconds must be a positive number")
        read_givens(givens := (*self.given, *given), self.conventions)
        return replace(
            self, given=givens, seconds=seconds or self.seconds, encoding=encoding or self.encoding
        )

    def excludes(self, path: Path) -> bool:
        path, folder = path.resolve(), self.folder.resolve()
        if not self.exclude or not path.is_relative_to(folder):
            return False
        return self._excluded.match_file(path.relative_to(folder).as_posix() + "/" * path.is_dir())


def settings_for(folder: Path) -> Settings:
    """The settings of the nearest pyproject.toml at or above `folder` that has the table."""
    folder = folder.resolve()
    for file in (place / "pyproject.toml" for place in (folder, *folder.parents)):
        if not file.is_file():
            continue
        try:
            tools = tomllib.loads(load(file)).get("tool")
            if isinstance(tools, dict) and "symbayes" in tools:
                return _read(tools["symbayes"], file.parent)
        except (DocumentError, SettingsError, ValueError) as error:
            raise SettingsError(f"{file}: {error}") from None
    return Settings()


def _read(table: Any, folder: Path) -> Settings:
    keys = ("conventions", "encoding", "exclude", "given", "seconds")
    if not isinstance(table, dict):
        raise SettingsError("tool.symbayes must be a table")
    for key in sorted(table.keys() - keys):
        raise SettingsError(f"[tool.symbayes] has no key {key!r}; it has {', '.join(keys)}")
    seconds, conventions = table.get("seconds", Settings.seconds), table.get("conventions", {})
    if seconds is not None and (type(seconds) not in (int, float) or not seconds > 0):
        raise SettingsError("seconds must be a positive number")
    if not isinstance(conventions, dict):
        raise SettingsError('conventions must be a table, such as { gamma = "scale" }')
    try:
        families = families_of(conventions)
    except SymbayesError as error:
        raise SettingsError(str(error)) from None
    if exclude := _strings(table, "exclude"):
        _patterns(exclude)  # This refuses a malformed one.
    encoding = table.get("encoding", Settings.encoding)
    return Settings(_strings(table, "given"), families, exclude, seconds, folder, encoding)


def _patterns(lines: Sequence[str]) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines)


def _strings(table: dict[str, Any], key: str) -> tuple[str, ...]:
    value = table.get(key, [])
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise SettingsError(f"{key} must be a list of strings")
    return tuple(value)
