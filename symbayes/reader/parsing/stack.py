"""A stack overflow while reading, as the error that a text is nested too deeply."""

from collections.abc import Iterator
from contextlib import contextmanager

from symbayes import stack
from symbayes.reader.spans import Span, too_deep


@contextmanager
def deep_stack() -> Iterator[None]:
    try:
        with stack.room():
            yield
    except RecursionError:
        raise too_deep(Span(0, 1)) from None
