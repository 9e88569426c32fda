"""The text of a document, positions in it, and edits to it."""

import hashlib
import json
import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from symbayes.errors import SymbayesError

MAX_BYTES = 20_000_000

_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_ODD_SPACE = re.compile("[\v\f\x1a\x85\xa0\u2000-\u200b\u2028\u2029\u202f\u2060\u3000\ufeff]")


class DocumentError(SymbayesError):
    """A file cannot be checked at all."""


@dataclass(frozen=True)
class Version:
    """How a file was decoded, and the hash that its bytes had."""

    codec: str
    digest: bytes

    @staticmethod
    def of(data: bytes, codec: str) -> "Version":
        return Version(codec, hashlib.sha256(data).digest())


@dataclass(frozen=True, eq=False)
class Source:
    """A file, or one cell of a notebook, counted from 1. A part of one has a later `first_line`."""

    path: str
    text: str
    cell: int | None = None
    version: Version | None = None
    first_line: int = 1

    @cached_property
    def starts(self) -> list[int]:
        """The offset of each line, and then one past the end."""
        return [0, *(match.end() for match in re.finditer("\n", self.text)), len(self.text) + 1]

    @cached_property
    def _lines(self) -> list[str]:
        """Cut once, so that the findings on one long line share it and do not each keep a copy."""
        return self.text.split("\n")

    def locate(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, from 1."""
        line = bisect_right(self.starts, offset)
        return line, offset - self.starts[line - 1] + 1

    def line(self, number: int) -> str:
        return self._lines[number - 1]


@dataclass(frozen=True)
class Edit:
    """Put `text` in place of the range `start:end` in the text of a `Source`."""

    path: str
    cell: int | None
    version: Version | None
    start: int
    end: int
    text: str


def read_bytes(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise DocumentError("not a regular file")
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise DocumentError((error.strerror or "cannot be read").lower()) from None


def load(path: Path) -> str:
    return decode(str(path), read_bytes(path)).text


def decode(path: str, data: bytes, encoding: str = "utf-8") -> Source:
    """The text of a file. It is in `encoding`, unless a byte order mark says otherwise."""
    if len(data) > MAX_BYTES:
        raise DocumentError(f"larger than the limit of {MAX_BYTES // 10**6} MB")
    marked = json.detect_encoding(data)  # which tells the forms of Unicode apart, and never guesses
    codec = encoding if marked == "utf-8" else marked
    try:
        text = data.decode(codec)
    except UnicodeDecodeError as error:
        raise DocumentError(_why_unreadable(error)) from None
    if len(_CONTROL.findall(text[:4096].encode(errors="replace"))) > 40:
        raise DocumentError("a binary file, not text")
    if (nul := text.find("\0")) >= 0:
        line = plain(text[:nul]).count("\n") + 1
        raise DocumentError(f"a binary or damaged file: line {line} has a NUL character")
    return Source(path, plain(text), version=Version.of(data, codec))


def _why_unreadable(error: UnicodeDecodeError) -> str:
    if b"\0" in error.object:
        return "a binary file, not text"
    line = len(error.object[: error.end].splitlines())
    return (
        f"cannot decode the byte 0x{error.object[error.start]:02X} on line {line}. Save the file "
        "as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding gb18030"
    )


def plain(text: str) -> str:
    """The text with one kind of line end and one kind of space, and the same columns."""
    return _ODD_SPACE.sub(" ", re.sub("\r\n?", "\n", text.removeprefix("\ufeff")))


def blank(text: str) -> str:
    """Spaces in place of the text, so that all that follows keeps its position."""
    return "\n".join(" " * len(line) for line in text.split("\n"))
