"""Terms that are made within `sharing`."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from symbayes.model.node_methods import sharing
from symbayes.model.supports import Interval
from symbayes.model.terms import ONE, Sum, Sym, symbols, term
from symbayes.printing import latex

x, k, n = symbols("x k n")


def test_a_term_is_made_once_and_equals_one_made_outside():
    outside = Sum(x[k] + 1, k, ONE, n)
    with sharing():
        inside = Sum(x[k] + 1, k, ONE, n)
        assert inside is Sum(x[k] + 1, k, ONE, n)
    assert inside == outside == pickle.loads(pickle.dumps(inside))
    assert hash(inside) == hash(outside)
    assert inside.free == {x, n}


def test_equal_symbols_keep_their_own_spelling():
    with sharing():
        plain, bold = Sym("x") + 1, Sym("x", r"\mathbf{x}") + 1
    assert plain == bold
    assert (latex(plain), latex(bold)) == ("x + 1", r"\mathbf{x} + 1")


def test_numbers_that_a_constructor_converts_are_not_confused():
    with sharing():
        ends = [Interval(0, 1000 + step).high for step in range(50)]
    assert ends == [term(1000 + step) for step in range(50)]


def test_nothing_is_shared_after_the_block_or_with_another_thread():
    with sharing(), ThreadPoolExecutor(1) as pool:
        inside = x + 1
        assert pool.submit(lambda: x + 1).result() is not inside
    assert x + 1 is not inside


def test_a_term_cannot_be_changed():
    with pytest.raises(AttributeError):
        (x + 1).terms = ()
    with pytest.raises(AttributeError):
        del x.name


def test_the_terms_that_the_work_starts_from_are_shared_too():
    before = Sym("z") + 1
    with sharing(before):
        assert Sym("z") + 1 is before
        assert Sym("x") is x
    assert Sym("x") is not x
