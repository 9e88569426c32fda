"""A derivation leaves the garbage collector as it found it."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from symbayes.derivation.catalogue import ENTRIES
from symbayes.derivation.methods.memory import one_piece_of_work
from symbayes.kernel.algebra.polynomials import Atom


@pytest.mark.parametrize("enabled", [True, False])
def test_the_setting_is_restored_after_an_error(enabled, monkeypatch):
    monkeypatch.setattr(threading, "active_count", lambda: 1)
    (gc.enable if enabled else gc.disable)()
    try:
        with pytest.raises(ZeroDivisionError), one_piece_of_work():
            assert not gc.isenabled()
            raise ZeroDivisionError
        assert gc.isenabled() == enabled
    finally:
        gc.enable()


def test_it_is_not_touched_beside_another_thread():
    def work():
        with one_piece_of_work():
            return gc.isenabled()

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(work).result()


def test_a_derivation_frees_its_atoms_without_the_collector():
    def atoms():
        return sum(type(thing) is Atom and bool(vars(thing)) for thing in gc.get_objects(0))

    gc.collect(0)
    gc.disable()
    try:
        assert ENTRIES["dirichlet.variance"].derive().results
        assert atoms() == 0
    finally:
        gc.enable()
