"""Room on Python's stack for input that is nested as deeply as the reader allows."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from symbayes.reader.spans import MAX_DEPTH, Span, too_deep

_FRAMES = 30 * MAX_DEPTH


@contextmanager
def deep_stack() -> Iterator[None]:
    # The limit is never lowered again, since another thread may be relying on it.
    if sys.getrecursionlimit() < _FRAMES:
        sys.setrecursionlimit(_FRAMES)
    try:
        yield
    except RecursionError:
        raise too_deep(Span(0, 1)) from None
