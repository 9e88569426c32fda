"""Places in the author's text, and the error that points at one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from symbayes.errors import SymbayesError, TooLarge

MAX_DEPTH = 100
_MARGIN = 38
_BRACE = re.compile(r"\\.|[{}]")
_DEPTH = {"{": 1, "}": -1}
_COMMAND = re.compile(r"\\(?:math[a-z]+|boxed|(?:under|over)brace)\s*$")


class Span(NamedTuple):
    """The characters `text[start:end]`. What a macro produced has the span of its call."""

    start: int
    end: int

    def to(self, other: Span) -> Span:
        return Span(min(self.start, other.start), max(self.end, other.end))

    def balanced(self, text: str) -> Span:
        """The span, widened over the partners of its unmatched braces."""
        depth = lowest = 0
        for brace in _BRACE.findall(text, *self):
            depth += _DEPTH.get(brace, 0)
            lowest = min(lowest, depth)
        start, end, depth = self.start, self.end, depth - lowest
        for match in reversed(list(_BRACE.finditer(text, 0, start))) if lowest else ():
            lowest += _DEPTH.get(match.group(), 0)
            if not lowest:
                command = _COMMAND.search(text, max(0, match.start() - 30), match.start())
                start = (command or match).start()
                break
        for match in _BRACE.finditer(text, end) if depth else ():
            depth += _DEPTH.get(match.group(), 0)
            if not depth:
                end = match.end()
                break
        return Span(start, end)

    def of(self, text: str) -> str:
        return text[self.start : self.end]


class ReadError(SymbayesError):
    """Reading stopped at `span` of `text`. As a string it is the reason and then the caret."""

    def __init__(self, reason: str, span: Span, text: str = "") -> None:
        super().__init__(reason, span, text)
        self.reason, self.span, self.text = reason, span, text

    def within(self, text: str) -> ReadError:
        """The same error, knowing the text that its span refers to."""
        self.text = self.text or text
        return self

    def caret(self) -> str:
        """Two lines: the part of the text where reading stopped, and carets under the place."""
        start = min(self.span.start, len(self.text))
        first = self.text.rfind("\n", 0, start) + 1
        last = len(self.text) if (end := self.text.find("\n", start)) < 0 else end
        low, high = max(first, start - _MARGIN), min(last, start + _MARGIN)
        line = "".join(c if c.isprintable() else " " for c in self.text[low:high])
        before, after = "…" * (low > first), "…" * (high < last)
        width = max(1, min(self.span.end, high) - start)
        return f"{before}{line}{after}\n{' ' * (len(before) + start - low)}{'^' * width}"

    def __str__(self) -> str:
        if not self.text.strip():
            return self.reason
        return "\n    ".join([self.reason, *self.caret().split("\n")])


class PastLimit(ReadError, TooLarge):
    """The text is too long or too deeply nested to be read."""


def too_deep(span: Span) -> PastLimit:
    return PastLimit(f"this is nested more than {MAX_DEPTH} levels deep", span)


@contextmanager
def errors_in(text: str) -> Iterator[None]:
    """Let a `ReadError` from the block know the text that its span refers to."""
    try:
        yield
    except ReadError as error:
        raise error.within(text) from None
