"""Room on Python's stack for input that is nested as deeply as the reader allows."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from symbayes.reader.spans import MAX_DEPTH, Span, too_deep

_FRAMES = 30 * MAX_DEPTH
_lock = threading.Lock()
_limits: list[int] = []
"""The recursion limit that each open block found. The first is the caller's own."""


@contextmanager
def deep_stack() -> Iterator[None]:
    """Raise the recursion limit, until the last such block of any thread has ended."""
    with _lock:
        _limits.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_limits[-1], _FRAMES))
    try:
        yield
    except RecursionError:
        raise too_deep(Span(0, 1)) from None
    finally:
        with _lock:
            found = _limits.pop()
            if not _limits and sys.getrecursionlimit() == _FRAMES:
                sys.setrecursionlimit(found)
