"""A verdict drawn as a compiler draws an error: a heading, the line, carets and notes."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import click
from rich.cells import cell_len

WIDTH = 110
_COLOURS = {
    "proved": "green",
    "confirmed": "green",
    "conditional": "cyan",
    "refuted": "red",
    "suspect": "magenta",
    "undecided": "yellow",
    "given": "blue",
}


@dataclass(frozen=True)
class Mark:
    """The part of a line that is pointed at, counted from 1. `end_column` is one past it."""

    line: int
    column: int
    end_column: int
    text: str
    """The whole line."""


def mark_of(text: str, span: tuple[int, int]) -> Mark:
    """The part of a span that lies on its first line."""
    start, end = span
    first = text.rfind("\n", 0, start) + 1
    line = text[first:].partition("\n")[0]
    last = max(min(end - first, len(line)), start - first + 1)
    return Mark(text.count("\n", 0, start) + 1, start - first + 1, last + 1, line)


def inert(text: str) -> str:
    """The text on one line, with nothing in it that a terminal would act on, at the same length."""
    return "".join(
        " " if c.isspace() else "\ufffd" if unicodedata.category(c) in ("Cc", "Cf", "Cs") else c
        for c in text
    )


def plain_line(text: str) -> str:
    """Inert text that a CI runner cannot take for a command: "::" opens one, and so does "##["."""
    text = inert(text).replace("##[", "## [")
    return "./" + text if text.lstrip().startswith("::") else text


def heading(status: str, message: str, place: str = "") -> str:
    """The line "place: status: message", with terminal colours."""
    parts = [click.style(status, fg=_COLOURS.get(status), bold=True), plain_line(message)]
    return ": ".join([click.style(plain_line(place), bold=True), *parts] if place else parts)


def diagnostic(
    status: str, message: str, mark: Mark | None, notes: Iterable[str], place: str = ""
) -> str:
    """The heading, the marked line if there is one, and the notes, with terminal colours."""
    number = str(mark.line) if mark else " "
    margin = " " * len(number)
    lines = [heading(status, message, place)]
    if mark:
        text, carets = _excerpt(mark)
        coloured = click.style(carets, fg=_COLOURS.get(status), bold=True)
        lines += [f"{margin} |", f"{number} | {text}", f"{margin} | {coloured}"]
    return "\n".join([*lines, *(plain_line(f"{margin} = {note}") for note in notes)])


def _excerpt(mark: Mark) -> tuple[str, str]:
    """The line, cut down around the mark if it is long, and the carets that go under it."""
    start, end = mark.column - 1, min(mark.end_column - 1, mark.column - 1 + WIDTH)
    first = max(0, min(start - (WIDTH - (end - start)) // 2, len(mark.text) - WIDTH))
    before = "…" * (first > 0) + inert(mark.text[first:start])
    marked = inert(mark.text[start:end])
    after = inert(mark.text[end : first + WIDTH]) + "…" * (first + WIDTH < len(mark.text))
    line = (before + marked + after).rstrip().replace("##[", "# [")
    return line, " " * cell_len(before) + "^" * max(cell_len(marked), 1)
