"""A time budget that needs no signal, so it works in threads, in Jupyter and on Windows.

Every loop that can run long calls `tick`. A single call into a library cannot be interrupted, so
its caller bounds the size of the arguments instead.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from symbayes.errors import OutOfTime

_deadline: ContextVar[tuple[float, float]] = ContextVar("deadline", default=(math.inf, math.inf))


@contextmanager
def limit(seconds: float) -> Iterator[None]:
    """Allow the block this long, or what is left of an enclosing budget if that is less."""
    token = _deadline.set(min(_deadline.get(), (time.monotonic() + seconds, seconds)))
    try:
        yield
    finally:
        _deadline.reset(token)


def remaining() -> float:
    """The seconds left, which are infinite outside any budget."""
    return _deadline.get()[0] - time.monotonic()


def tick() -> None:
    """Raise `OutOfTime` if the budget is spent."""
    deadline, seconds = _deadline.get()
    if time.monotonic() > deadline:
        raise OutOfTime(f"the time budget of {seconds:g} s is spent")
