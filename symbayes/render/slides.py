"""Dealing paragraphs and displays out to slides, so that none overflows or is almost empty."""

from collections.abc import Iterable, Sequence
from math import inf

from symbayes.render.writers import Piece

LINES_ON_A_SLIDE = 15.5
_PARTED = 0.6
"""What it costs to part a display from its sentence, against 1 for an empty slide."""


def frames(parts: Sequence[Piece]) -> list[list[Piece]]:
    """The fewest slides, filled as evenly as the sentences allow."""
    best: list[tuple[float, int]] = [(0, 0)]
    for end in range(1, len(parts) + 1):
        choice = (inf, 0)
        for start in reversed(range(end)):
            empty = 1 - height(parts[start:end]) / LINES_ON_A_SLIDE
            if empty < 0 and start < end - 1:
                break
            parted = start > 0 and _belong_together(parts[start - 1], parts[start])
            cost = 1 + empty**2 + (_PARTED + parts[start].display) * parted
            choice = min(choice, (best[start][0] + cost, start))
        best.append(choice)
    dealt, end = [], len(parts)
    while end:
        start = best[end][1]
        dealt.append(list(parts[start:end]))
        end = start
    return dealt[::-1]


def height(parts: Iterable[Piece]) -> float:
    return sum(part.height for part in parts)


def _belong_together(before: Piece, after: Piece) -> bool:
    return after.continues or (after.display and not before.display)
