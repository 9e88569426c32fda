"""Read a document's pieces in order, as a reader does, and judge each formula."""

from collections.abc import Sequence

from symbayes.documents.findings import Finding, Problem
from symbayes.documents.pieces import Piece
from symbayes.documents.settings import Settings


def read(
    pieces: Sequence[Piece], settings: Settings
) -> tuple[tuple[Finding, ...], tuple[Problem, ...]]:
    raise NotImplementedError
