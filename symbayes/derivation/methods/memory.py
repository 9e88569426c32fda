"""How a derivation uses memory."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from symbayes.model.node_methods import sharing


@contextmanager
def one_piece_of_work() -> Iterator[None]:
    running = gc.isenabled()
    gc.disable()
    try:
        with sharing():
            yield
    finally:
        if running:
            gc.enable()
