"""How a derivation uses memory."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from symbayes.kernel.algebra.workspace import temporary_work
from symbayes.model.node_methods import sharing
from symbayes.model.terms import Term


@contextmanager
def one_piece_of_work(*terms: Term) -> Iterator[None]:
    """Make each term once, and free memory only at the end, as nearly all lives until then.

    The work starts from these `terms`, and no scope or checker that it makes outlives it.
    The collector's switch belongs to the whole process, so with other threads it is left alone.
    """
    pauses = gc.isenabled() and threading.active_count() == 1
    try:
        if pauses:
            gc.disable()
        with sharing(*terms), temporary_work():
            yield
    finally:
        if pauses:
            gc.enable()
