"""The macros that a YAML header, a project's settings or MathJax's configuration defines."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from symbayes.lint.findings import Problem
from symbayes.lint.formats.definitions import Braces, Definition
from symbayes.lint.formats.project import Project, only_macros
from symbayes.lint.pieces import Piece
from symbayes.lint.source import Source

_SETTINGS = (
    "_quarto.yml", "_quarto.yaml", "_metadata.yml", "_output.yml", "_config.yml", "myst.yml",
)  # fmt: skip
_CODE_KEYS = ("header-includes", "include-before")
_FILE_KEYS = ("include-in-header", "include-before-body", "in_header", "before_body")
_TABLE_KEYS = ("math", "macros", "Macros")
_ANY_KEY = re.compile("|".join(rf"\b{key}\W?:" for key in _CODE_KEYS + _FILE_KEYS + _TABLE_KEYS))
_MOST_CHARACTERS = 200_000


def project_macros(source: Source, project: Project) -> Iterator[Piece]:
    """The macros from the settings of the book or site that a page belongs to."""
    for folder in reversed(project.folders_above(source)):
        for path in (folder / name for name in _SETTINGS):
            if os.path.isfile(path):
                yield from project.include(
                    source, 0, [path], lambda s: header_macros(s, s.text, project), macros_only=True
                )


def header_macros(source: Source, header: str, project: Project) -> Iterator[Piece]:
    """The macros that the YAML at the start of `source` defines, or the files that it names."""
    if not _ANY_KEY.search(header):
        return
    settings = _parsed(header)
    if settings is None:
        project.skipped.append(
            Problem(source.path, "any macros in its YAML are skipped: it cannot be read", 1)
        )
    for key, value in _entries(settings, set()):
        if key in _TABLE_KEYS:
            yield from _table(value)
        elif key in _CODE_KEYS + _FILE_KEYS:
            for item in value if isinstance(value, list) else [value]:
                forms = item if isinstance(item, dict) else {key: item}
                for form, text in forms.items():
                    if isinstance(text, str):
                        is_code = form in ("text", *_CODE_KEYS)
                        yield from _included(source, text, project, is_code=is_code)


def _included(source: Source, text: str, project: Project, *, is_code: bool) -> Iterator[Piece]:
    def read(part: Source) -> list[Piece]:
        from symbayes.lint.formats.latex import read_latex

        return [*only_macros(read_latex(part, project)), *mathjax_macros(part.text)]

    if is_code:
        yield from read(Source(source.path, text, source.cell))
    elif text:
        path, offset = Path(source.path).parent / text, max(source.text.find(text), 0)
        yield from project.include(source, offset, [path], read, macros_only=True)


def mathjax_macros(script: str) -> Iterator[Piece]:
    """The macros in a script that configures MathJax or KaTeX. Their table is also valid YAML."""
    if found := re.search(r"\b[Mm]acros[\"']?\s*:\s*(?=\{)", script):
        table = script[found.end() : Braces(script).ends.get(found.end(), 0)]
        table = re.sub(r"(?m)^\s*//.*", "", table).expandtabs()
        yield from _table(_parsed(re.sub(r"'([^'\"\n]*)'", r'"\1"', table)))


def _parsed(text: str) -> object:
    """YAML as strings, lists and tables, with no tag obeyed. None if it is malformed."""
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader) if len(text) <= _MOST_CHARACTERS else None
    except yaml.YAMLError:
        return None


def _entries(value: object, seen: set[int]) -> Iterator[tuple[str, object]]:
    """The keys and values at every depth. What an alias repeats is visited once."""
    if isinstance(value, dict | list) and id(value) not in seen:
        seen.add(id(value))
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            if id(inner) not in seen:
                yield str(key), inner
                yield from _entries(inner, seen)


def _table(table: object) -> Iterator[Piece]:
    """Each name has its body, or a list of the body, the number of arguments and a default."""
    for name, value in table.items() if isinstance(table, dict) else ():
        parts = value if isinstance(value, list) else [value]
        body = parts[0].get("macro") if parts and isinstance(parts[0], dict) else parts[:1]
        body = body[0] if body and isinstance(body, list) else body
        if isinstance(body, str) and re.fullmatch(r"\\?[a-zA-Z]+", name):
            arity = max(map(int, re.findall(r"#([1-9])", body)), default=0)
            default = parts[2] if len(parts) > 2 and isinstance(parts[2], str) else None
            yield from Definition("", "\\" + name.lstrip("\\"), body, arity, default).macros()
