"""A time budget that needs no signal, so it works in threads, in Jupyter and on Windows.

It counts the thread's CPU time, so that a verdict does not depend on what else is running. Every
loop that can run long calls `tick`. A single call into a library cannot be interrupted, so its
caller bounds the size of the arguments instead.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from symbayes.errors import OutOfTime


@dataclass
class _Budget:
    """The CPU clock is slow to read, so it is left alone until the wall clock reaches `safe`."""

    seconds: float
    deadline: float
    safe: float = -math.inf


_current: ContextVar[_Budget | None] = ContextVar("budget", default=None)


@contextmanager
def limit(seconds: float) -> Iterator[None]:
    """Allow the block this long, or what is left of an enclosing budget if that is less."""
    own = _Budget(seconds, time.thread_time() + seconds)
    token = _current.set(own if seconds < remaining() else _current.get())
    try:
        yield
    finally:
        _current.reset(token)


def remaining() -> float:
    """The seconds left, which are infinite outside any budget."""
    budget = _current.get()
    return budget.deadline - time.thread_time() if budget else math.inf


def tick() -> None:
    """Raise `OutOfTime` if the budget is spent."""
    budget = _current.get()
    if budget and time.monotonic() > budget.safe:
        if (left := remaining()) <= 0:
            raise OutOfTime(f"the time budget of {budget.seconds:g} s is spent")
        budget.safe = time.monotonic() + left
