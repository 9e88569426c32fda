"""A formula means the same however it is printed and broken."""

from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from symbayes import SymbayesError, numeric, render
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.model import Model
from symbayes.printing import Notation, latex, text
from symbayes.printing.tex import TexPrinter
from symbayes.reader import read_givens, read_quantity
from symbayes.render.breaking import Breaker
from symbayes.render.widths import width

POINT = {t.Sym("alpha"): Fraction(7, 5), t.Sym("b"): Fraction(11, 3), t.Sym("x_1"): Fraction(2, 7)}
k = t.Sym("k")


def _grown(parts):
    several = st.lists(parts, min_size=2, max_size=3).map(tuple)
    return st.one_of(
        several.map(t.Add),
        several.map(t.Mul),
        parts.map(t.Neg),
        st.builds(t.Div, parts, parts),
        st.builds(t.Pow, parts, st.sampled_from([t.TWO, t.term(-1), t.Sym("b") / 2])),
        st.builds(lambda call, x: call(x), st.sampled_from([f.log, f.sqrt, f.gamma, f.exp]), parts),
        parts.map(lambda body: t.Sum(body * k, k, t.ONE, t.term(3))),
    )


NUMBERS = st.sampled_from([2, 13, -3, Fraction(2, 3), Fraction(-1, 2)]).map(t.term)
TERMS = st.recursive(st.sampled_from(list(POINT)) | NUMBERS, _grown, max_leaves=9)


def _broken(term):
    return " ".join(Breaker(TexPrinter(Notation()), width, 7, 1)(term).lines)


@pytest.mark.parametrize("write", [latex, text, _broken, lambda term: latex(term, inline=True)])
@settings(max_examples=100)
@given(term=TERMS)
def test_the_value_is_kept(write, term):
    try:
        expected = numeric.value(term, Model(), POINT, 20)
    except SymbayesError:
        assume(False)
    read = read_quantity(write(term), read_givens([f"{latex(symbol)} > 0" for symbol in POINT]))
    assert abs(numeric.value(read, Model(), POINT, 20) - expected) <= 1e-12 * abs(expected), write(
        term
    )


@pytest.mark.parametrize("form", ["text", "latex"])
def test_the_deepest_formula_that_can_be_read_is_printed(form):
    term = k
    for _ in range(50):
        term = t.Mul((term + 1, k))
    (piece,) = render.pieces([term], form, render.Style())
    assert piece.source.count("+ 1") == 50
