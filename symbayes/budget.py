"""A time budget that needs no signal, so it works in threads, in Jupyter and on Windows.

It counts the thread's CPU time, so that a verdict does not depend on what else is running. Every
loop that can run long calls `tick`. A single call into a library cannot be interrupted, so its
caller bounds the size of the arguments instead.

Within `counted`, the clock is the number of ticks, so the outcome is the same on every machine.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from symbayes.errors import OutOfTime

TICK = 30e-6
"""The seconds that one tick stands for where work is counted."""


@dataclass
class _Budget:
    """The CPU clock is slow to read, so it is left alone until the wall clock reaches `safe`."""

    seconds: float
    deadline: float
    safe: float = -math.inf


@dataclass
class _Count:
    """The ticks so far, and the number at which the innermost limit is reached."""

    ticks: int = 0
    deadline: float = math.inf


_current: ContextVar[_Budget | None] = ContextVar("budget", default=None)
_count: ContextVar[_Count | None] = ContextVar("count", default=None)


@contextmanager
def limit(seconds: float) -> Iterator[None]:
    """Allow the block this long, or what is left of an enclosing budget if that is less."""
    if count := _count.get():
        before = count.deadline
        count.deadline = min(before, count.ticks + seconds / TICK)
        try:
            yield
        finally:
            count.deadline = before
        return
    own = _Budget(seconds, time.thread_time() + seconds)
    token = _current.set(own if seconds < remaining() else _current.get())
    try:
        yield
    finally:
        _current.reset(token)


@contextmanager
def counted(seconds: float) -> Iterator[None]:
    """Allow the block a fixed amount of work, and measure every limit within it in work too.

    A limit in real time around the block still ends it.
    """
    token = _count.set(_Count(0, seconds / TICK))
    try:
        yield
    finally:
        _count.reset(token)


def remaining() -> float:
    """The seconds left, which are infinite outside any budget."""
    if count := _count.get():
        return (count.deadline - count.ticks) * TICK
    budget = _current.get()
    return budget.deadline - time.thread_time() if budget else math.inf


def tick(weight: int = 1) -> None:
    """Raise `OutOfTime` if the budget is spent. `weight` is the work since the last call."""
    if count := _count.get():
        count.ticks += weight
        if count.ticks > count.deadline:
            raise OutOfTime("it needs more work than is allowed for one step")
    budget = _current.get()
    if budget and time.monotonic() > budget.safe:
        if (left := budget.deadline - time.thread_time()) <= 0:
            raise OutOfTime(f"the time budget of {budget.seconds:g} s is spent")
        budget.safe = time.monotonic() + left
