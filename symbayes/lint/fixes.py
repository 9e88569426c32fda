"""Edits made to the files themselves, in which every other byte stays as it was."""

import codecs
import difflib
import json
import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path

from symbayes import files
from symbayes.errors import SymbayesError
from symbayes.lint.findings import Problem
from symbayes.lint.formats import format_of
from symbayes.lint.source import DocumentError, Edit, Version, read_bytes

_CHANGED = "it has changed since it was checked, so it is left as it is"
_JSON_GAP = re.compile(r"[\s,:\ufeff]*")
_JSON_CHARACTER = re.compile(r"(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\?.")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")

_Splice = tuple[int, int, str]
"""A range of the decoded file, and what replaces it."""


@dataclass(frozen=True)
class Change:
    """The bytes of one file before and after its edits, and how many `fixes` those make."""

    path: str
    before: bytes
    after: bytes
    codec: str
    fixes: int

    def write(self) -> None:
        """Replace the file in one step. It raises an error if the file is no longer `before`."""

        def confirm() -> None:
            if read_bytes(Path(self.path)) != self.before:
                raise DocumentError(_CHANGED)

        confirm()
        files.write(self.path, self.after, confirm)

    def diff(self) -> bytes:
        """A unified diff that `patch -p0` applies. That of UTF-16 or UTF-32 is only for reading."""
        wide = self.codec.startswith(("utf-16", "utf-32"))
        old, new = (
            _LINE.findall((data.decode(self.codec).encode() if wide else data).decode("latin-1"))
            for data in (self.before, self.after)
        )
        name = os.fsencode(self.path).decode("latin-1")
        name += "\t" if " " in name else ""  # which tells patch where the name ends
        lines = difflib.unified_diff(old, new, name, name)
        ending = "\n\\ No newline at end of file\n"
        return "".join(line if line[-1] == "\n" else line + ending for line in lines).encode(
            "latin-1"
        )


def changes(
    fixes: Iterable[Sequence[Edit]], contents: dict[str, bytes] | None = None
) -> tuple[list[Change], list[Problem]]:
    """What these fixes would do to each file, and why any file cannot be changed.

    A fix is the edits to one formula, and is made whole or not at all. One that overlaps an earlier
    one is left out. `contents` has the bytes of any document that is not on the disk.
    """
    by_file: dict[str, list[Sequence[Edit]]] = {}
    for fix in filter(None, fixes):
        by_file.setdefault(os.path.realpath(fix[0].path), []).append(fix)
    made, problems = [], []
    for listed in by_file.values():
        path = listed[0][0].path
        try:
            data = contents[path] if contents and path in contents else read_bytes(Path(path))
            made.append(_change(path, data, _apart(listed)))
        except DocumentError as error:
            problems.append(Problem(path, str(error)))
    return made, problems


def write_all(listed: Iterable[Change]) -> tuple[list[Change], list[Problem]]:
    """Write the changes. It gives those that were written, and why the others were not."""
    written, problems = [], []
    for change in listed:
        try:
            change.write()
            written.append(change)
        except SymbayesError as error:
            problems.append(Problem(change.path, str(error)))
    return written, problems


def _apart(fixes: list[Sequence[Edit]]) -> list[list[Edit]]:
    kept: list[list[Edit]] = []
    reached = (0, -1)
    ordered = (sorted(fix, key=lambda edit: edit.start) for fix in fixes)
    for fix in sorted(ordered, key=lambda fix: (fix[0].cell or 0, fix[0].start)):
        crossing = any(a.end > b.start for a, b in pairwise(fix))
        if not crossing and (fix[0].cell or 0, fix[0].start) > reached:
            kept.append(fix)
            reached = fix[0].cell or 0, fix[-1].end
    return kept


def _change(path: str, data: bytes, fixes: list[list[Edit]]) -> Change:
    edits = [edit for fix in fixes for edit in fix]
    codec = edits[0].version.codec if edits and edits[0].version else "utf-8"
    if {edit.version for edit in edits} - {Version.of(data, codec)}:
        raise DocumentError(_CHANGED)
    codec = _exact(codec, data)
    text = data.decode(codec)
    splices = _in_notebook(text, edits) if format_of(path) == "notebook" else _in_text(text, edits)
    parts, position = [], 0
    for start, end, replacement in splices:
        parts += [text[position:start], replacement]
        position = end
    try:
        if text.encode(codec) == data:
            after = "".join([*parts, text[position:]]).encode(codec)
            return Change(path, data, after, codec, len(fixes))
    except UnicodeEncodeError:
        pass
    raise DocumentError(f"the repair cannot be written in {codec} without changing other text")


def _exact(codec: str, data: bytes) -> str:
    """The codec that reads a byte order mark as a character, and so writes the same one back."""
    name = codecs.lookup(codec).name
    if name in ("utf-16", "utf-32"):
        return name + ("-le" if data.startswith(codecs.BOM_LE) else "-be")
    return name.removesuffix("-sig")


def _in_text(text: str, edits: Iterable[Edit]) -> Iterator[_Splice]:
    """The edits, whose offsets count no byte order mark and each line end as one character."""
    mark = text.startswith("\ufeff")
    pairs = [found.start() - mark - n for n, found in enumerate(re.finditer("\r\n", text))]
    for edit in edits:
        start, end = (at + mark + bisect_left(pairs, at) for at in (edit.start, edit.end))
        yield start, end, edit.text


def _in_notebook(text: str, edits: Sequence[Edit]) -> Iterator[_Splice]:
    """The edits, placed inside the JSON strings that make up the sources of the cells."""
    top = _members(text, 0)
    sheets = _members(text, top["worksheets"]).values() if "worksheets" in top else ()
    cells = [
        cell
        for sheet in sheets or [0]
        for cell in _members(text, _members(text, sheet)["cells"]).values()
    ]
    for cell, group in groupby(edits, lambda edit: edit.cell or 0):
        start = _members(text, cells[cell - 1])["source"]
        strings = _members(text, start).values() if text[start] == "[" else [start]
        spans = [span for string in strings for span in _characters(text, string)]
        typed = json.loads('"' + "".join(text[a:b] for a, b in spans) + '"')
        for first, last, replacement in _in_text(typed, group):
            escaped = json.dumps(replacement, ensure_ascii=False)[1:-1]
            place = spans[first][0] if first < len(spans) else spans[-1][1]
            yield place, place, escaped
            yield from ((a, b, "") for a, b in spans[first:last])


def _members(text: str, start: int) -> dict[str | int, int]:
    """Where each value starts in the JSON object or array at `start`, by its key or index."""

    def skip(position: int) -> int:
        gap = _JSON_GAP.match(text, position)
        return gap.end() if gap else position

    decode = json.JSONDecoder().raw_decode
    members: dict[str | int, int] = {}
    start = skip(start)
    position = skip(start + 1)
    while text[position] not in "]}":
        key, end = decode(text, position) if text[start] == "{" else (len(members), position)
        members[key] = skip(end)
        position = skip(decode(text, members[key])[1])
    return members


def _characters(text: str, start: int) -> Iterator[tuple[int, int]]:
    """The span of each character of the JSON string at `start`."""
    end = json.JSONDecoder().raw_decode(text, start)[1]
    return (found.span() for found in _JSON_CHARACTER.finditer(text, start + 1, end - 1))
