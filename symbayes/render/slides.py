"""Dealing paragraphs and displays out to slides, so that none overflows or is almost empty."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from symbayes.render.breaking import cheapest_runs
from symbayes.render.writers import Piece

_LINES_ON_A_SLIDE = 15.5
# What it costs to start a slide at each kind of place, against 2 for an empty slide.
_WITHIN_A_DISPLAY, _BEFORE_A_REMARK, _AFTER_A_COLON = 0.3, 0.6, 1.6

_Place = tuple[int, int]
"""A piece, and one of its rows."""


def frames(parts: Sequence[Piece]) -> list[list[Piece]]:
    """The fewest slides, filled as evenly as the sentences allow. Displays may be cut."""
    places = [(number, row) for number, part in enumerate(parts) for row in range(part.rows)]

    def slides_up_to(end: int) -> Iterator[tuple[int, float]]:
        for start in reversed(range(end)):
            empty = 1 - height(_content(parts, places[start:end])) / _LINES_ON_A_SLIDE
            if empty < 0 and start < end - 1:
                return
            yield start, 1 + empty**2 + _cost_of_starting(parts, places[start])

    return [_content(parts, run) for run in cheapest_runs(places, slides_up_to)[0]]


def height(parts: Iterable[Piece]) -> float:
    return sum(part.height for part in parts)


def _content(parts: Sequence[Piece], places: Sequence[_Place]) -> list[Piece]:
    found = []
    for number, own in groupby(places, lambda place: place[0]):
        part, rows = parts[number], [row for _, row in own]
        cut = part.excerpt if len(rows) < part.rows else None
        found.append(cut(rows[0], rows[-1] + 1) if cut else part)
    return found


def _cost_of_starting(parts: Sequence[Piece], place: _Place) -> float:
    number, row = place
    part = parts[number]
    if row:
        return _WITHIN_A_DISPLAY * (1 + (row in (1, part.rows - 1)))
    if number and part.display and not parts[number - 1].display:
        return _AFTER_A_COLON
    return _BEFORE_A_REMARK * part.continues
