"""Room on Python's stack for input that is nested as deeply as the reader allows."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_FRAMES = 3_000
"""Thirty for each level that a text may be nested."""
_lock = threading.Lock()
_limits: list[int] = []
"""The recursion limit that each open block found. The first is the caller's own."""


@contextmanager
def room() -> Iterator[None]:
    """Raise the recursion limit, until the last such block of any thread has ended."""
    with _lock:
        _limits.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_limits[-1], _FRAMES))
    try:
        yield
    finally:
        with _lock:
            found = _limits.pop()
            if not _limits and sys.getrecursionlimit() == _FRAMES:
                sys.setrecursionlimit(found)
