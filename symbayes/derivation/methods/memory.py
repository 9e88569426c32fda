"""How a derivation uses memory."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from symbayes.model.node_methods import sharing


@contextmanager
def one_piece_of_work() -> Iterator[None]:
    """Make each term once, and look for garbage only at the end, as nearly all lives until then.

    The collector's switch belongs to the whole process, so with other threads it is left alone.
    """
    pauses = gc.isenabled() and threading.active_count() == 1
    try:
        if pauses:
            gc.disable()
        with sharing():
            yield
    finally:
        if pauses:
            gc.enable()
