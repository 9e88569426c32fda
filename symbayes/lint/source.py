"""The text of a document, and positions in it."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from charset_normalizer import from_bytes

from symbayes.errors import SymbayesError

MAX_BYTES = 20_000_000
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "gb18030"]

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_ODD_SPACE = re.compile("[\v\f\x1a\x85\xa0\u2000-\u200b\u2028\u2029\u202f\u2060\u3000\ufeff]")


class DocumentError(SymbayesError):
    """A file cannot be checked at all."""


@dataclass(frozen=True, eq=False)
class Source:
    """A file, or one cell of a notebook, counted from 1."""

    path: str
    text: str
    cell: int | None = None

    @cached_property
    def starts(self) -> list[int]:
        """The offset of each line, and then one past the end."""
        return [0, *(match.end() for match in re.finditer("\n", self.text)), len(self.text) + 1]

    def locate(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, from 1."""
        line = bisect_right(self.starts, offset)
        return line, offset - self.starts[line - 1] + 1

    def line(self, number: int) -> str:
        return self.text[self.starts[number - 1] : self.starts[number] - 1]


def load(path: Path) -> str:
    try:
        if path.exists() and not path.is_file():
            raise DocumentError("not a regular file")
        with path.open("rb") as file:
            return decode(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise DocumentError((error.strerror or "cannot be read").lower()) from None


def decode(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise DocumentError(f"larger than the limit of {MAX_BYTES // 10**6} MB")
    # Mathematics looks like noise to the detector, so no amount of noise rules an encoding out,
    # and bytes that are valid UTF-8 are UTF-8.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=10)
    best = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    text = str(best) if best is not None else "\0"
    if "\0" in text or len(_CONTROL.findall(text, 0, 4096)) > 40:
        raise DocumentError("a binary file, not text")
    return plain(text)


def plain(text: str) -> str:
    """The text with one kind of line end and one kind of space, and the same columns."""
    return _ODD_SPACE.sub(" ", re.sub("\r\n?", "\n", text.removeprefix("\ufeff")))


def blank(text: str) -> str:
    """Spaces in place of the text, so that all that follows keeps its position."""
    return re.sub("[^\n]", " ", text)
