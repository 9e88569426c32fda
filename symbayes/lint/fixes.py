"""Edits made to the files themselves, in which every other byte stays as it was."""

import codecs
import difflib
import json
import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from symbayes import files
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


def change(data: bytes, edits: Sequence[Edit]) -> Change:
    """What one fix does to the bytes of its file. They must be those that it was found in."""
    path, version = edits[0].path, edits[0].version
    codec = version.codec if version else "utf-8"
    if version != Version.of(data, codec):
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
            return Change(path, data, after, codec, 1)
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
