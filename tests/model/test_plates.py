"""Nested plates, parameters on the edge of their domain, and definitions that grow."""

import pytest
import sympy

from symbayes import (
    Model,
    ModelError,
    Plate,
    TooLarge,
    Variable,
    derive,
    verify,
)
from symbayes.bridge import from_sympy
from symbayes.model.families import BINOMIAL, DIRICHLET, NORMAL
from symbayes.model.indices import index_ranges
from symbayes.model.substitution import substitute, vector
from symbayes.model.terms import ONE, TWO, ZERO, Sum, Sym, Vec, symbols, term
from symbayes.printing import latex

i, j, k, n, J, K, mu, theta, alpha, p = symbols("i j k n J K mu theta alpha p")
y = Sym("y", index_order=(1, 0))
GROUPS = Plate(j, J)
SCORES = Variable.on(y, NORMAL(mu[j], 1), GROUPS, Plate(i, n[j]))
SCHOOLS = Model((Variable.on(mu, NORMAL(0, 1), GROUPS), SCORES))


def test_plates_of_unequal_lengths():
    assert (SCORES.size, SCORES.size_at(TWO), SCORES.size_at(TWO, ONE)) == (J, n[2], None)
    assert SCORES.draw(TWO, k) == NORMAL(mu[2], 1)
    assert "nⱼ ≥ 1 for j = 1, …, J" in map(str, SCHOOLS.assumptions)
    assert SCHOOLS.symbols == {y, mu, n, J}
    assert SCHOOLS.defining({n: Vec((TWO, term(5)))}).random["y"].size_at(TWO) == term(5)


def test_a_plate_of_vectors():
    topics = Variable.on(theta, DIRICHLET(vector(alpha, K)), GROUPS)
    assert (topics.size, topics.size_at(j)) == (J, K)
    assert (k <= K) in index_ranges(Model((topics,)), [theta[j, k]])


def test_each_free_index_is_within_its_row():
    assert {i <= n[j], j <= J} <= set(index_ranges(SCHOOLS, [y[j, i]]))
    assert all(j not in fact.free for fact in index_ranges(SCHOOLS, [Sum(y[j, i], j, ONE, J)]))


def test_several_indices_print_and_convert():
    assert "yᵢⱼ | μⱼ ~ N(μⱼ, 1) for i = 1, …, nⱼ and j = 1, …, J" in repr(SCHOOLS)
    assert [latex(e) for e in (y[j, i], theta[j, k], theta[1, 12])] == [
        "y_{ij}", r"\theta_{jk}", r"\theta_{1,12}"
    ]  # fmt: skip
    assert sympy.sympify(y[j, i]) == sympy.IndexedBase("y")[sympy.symbols("j i")]
    assert from_sympy(sympy.sympify(y[j, i])) == y[j, i]
    assert substitute(y[2, 1], {y: Vec((Vec((ONE,)), Vec((p, TWO))))}) == p


@pytest.mark.parametrize("plates", [(Plate(i, n[j]), GROUPS), (GROUPS, GROUPS)])
def test_ill_formed_plates(plates):
    with pytest.raises(ModelError):
        Variable.on(y, NORMAL(0, 1), *plates)


@pytest.mark.parametrize(
    ("law", "value"),
    [("Binomial(n, 0)", "0"), ("Binomial(n, 1)", "n"), ("Bernoulli(1)", "1"), ("Poisson(0)", "0")],
)
def test_a_parameter_on_the_edge_gives_a_point_mass(law, value):
    assert verify(f"E[X] = {value}", [f"X ~ {law}"]).status == "proved"
    assert verify("Var(X) = 0", [f"X ~ {law}"]).status == "proved"
    assert verify(f"E[X] = {value} + 1", [f"X ~ {law}"]).status == "refuted"


def test_the_domain_stays_open_away_from_the_edge():
    assert (p > 0) in BINOMIAL(n, p).domain
    assert BINOMIAL(n, 0).map(lambda arg: p if arg == ZERO else arg) == BINOMIAL(n, p)


def test_a_point_mass_is_zero_at_the_other_usual_values():
    assert verify("P(X = k) = 1", ["X ~ Binomial(5, 1)"]).status not in ("proved", "confirmed")


def test_an_edge_value_may_come_from_a_definition():
    assert derive("E[X]", ["X ~ Binomial(n, p)", "p = 1"]).result == sympy.Symbol("n")


def test_pareto():
    assert (
        verify("E[X] = alpha m/(alpha - 1)", ["X ~ Pareto(alpha, m)", "alpha > 1"]).status
        == "proved"
    )
    assert derive("E[X]", ["X ~ Pareto(2, 3)"]).result == 3


@pytest.mark.parametrize(("count", "step"), [(60, lambda a, b: a * b), (1000, lambda a, b: b / 2)])
def test_definitions_that_grow_are_refused(count, step):
    c = [Sym(f"c_{place}") for place in range(count)]
    model = Model().defining({c[m + 2]: step(c[m], c[m + 1]) for m in range(count - 2)})
    with pytest.raises(TooLarge):
        model.expand(c[-1])
