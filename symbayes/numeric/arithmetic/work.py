"""The state of one evaluation at one precision, and the ways in which it can fail."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from flint import ctx

from symbayes.errors import CannotEvaluate, DoesNotExist


class Undefined(DoesNotExist):
    """A formula has no real value at this point: a pole, a negative base, a zero denominator."""


class Diverges(DoesNotExist):
    """An integral or a sum certainly diverges: to `direction` · ∞, or either way if that is 0."""

    def __init__(self, message: str, direction: int = 0) -> None:
        super().__init__(message)
        self.direction = direction


class Coarse(CannotEvaluate):
    """Rounding hides the answer, so a higher precision may find it."""


@dataclass
class Work:
    """`goal` is the bits asked of integrals, sums and roots, and `prec` those of arithmetic.

    `guessed` says that a number too small to see was taken for 0. `absorbed` is the precision that
    would have kept the smallest addend that was rounded away. `costly` says that quadrature ran.
    `strict` work refuses an integrand that it cannot bound, where other work samples it.
    """

    goal: int
    prec: int
    guessed: bool = False
    absorbed: int = 0
    costly: bool = False
    strict: bool = False
    cache: dict[Any, Any] = field(default_factory=dict)


_work: ContextVar[Work] = ContextVar("work")
current = _work.get
_ARB = threading.RLock()
"""Arb has one precision for the whole process, so evaluations take turns."""


def notice(bits: int) -> None:
    """Record that the result may have a detail this many bits below its size."""
    work = current()
    work.absorbed = max(work.absorbed, bits)


@contextmanager
def working(work: Work) -> Iterator[Work]:
    """Evaluate at the precision of this work, and then give Arb's own setting back."""
    with _ARB:
        token, before = _work.set(work), ctx.prec
        try:
            ctx.prec = work.prec
            yield work
        finally:
            ctx.prec = before
            _work.reset(token)


@contextmanager
def at_precision(goal: int, prec: int) -> Iterator[None]:
    """Run a part of the evaluation at another precision."""
    outer = current()
    cache = outer.cache.setdefault(("precision", goal, prec), {})
    inner = Work(goal, prec, strict=outer.strict, cache=cache)
    try:
        with working(inner):
            yield
    finally:
        outer.costly |= inner.costly


@contextmanager
def sampling() -> Iterator[None]:
    """Forget what is rounded away at sample points, most of which are extreme by design."""
    work = current()
    guessed, absorbed = work.guessed, work.absorbed
    try:
        yield
    finally:
        work.absorbed = absorbed
    work.guessed = guessed


def remembered(key: Hashable, compute: Callable[[], Any]) -> Any:
    """The result of `compute`, found once at each precision, with the doubts that it raised."""
    work = current()
    if key not in work.cache:
        guessed, absorbed = work.guessed, work.absorbed
        work.guessed, work.absorbed = False, 0
        try:
            work.cache[key] = (compute(), work.guessed, work.absorbed)
        finally:
            work.guessed, work.absorbed = work.guessed or guessed, max(work.absorbed, absorbed)
    result, guessed, absorbed = work.cache[key]
    work.guessed, work.absorbed = work.guessed or guessed, max(work.absorbed, absorbed)
    return result
