from fractions import Fraction

import pytest
import sympy as sp

from symbayes import numeric
from symbayes.bridge import from_sympy, implied, is_sympy, to_sympy
from symbayes.errors import SymbayesError
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.families import BETA, DIRICHLET
from symbayes.model.model import Model
from symbayes.model.substitution import vector
from symbayes.printing import text

a, b, x, k, K = sp.symbols("a b x k K")
alpha = sp.IndexedBase("alpha")


@pytest.mark.parametrize(
    "expression",
    [
        a * b / ((a + b) ** 2 * (a + b + 1)),
        -3 * a / (2 * sp.sqrt(b)) + sp.exp(-x) - sp.Rational(1, 3),
        sp.beta(a, b) * sp.gamma(a + b) * x ** (-a),
        sp.digamma(a) - sp.polygamma(1, b),
        sp.Sum(alpha[k] ** 2, (k, 1, K)) / sp.Product(sp.gamma(alpha[k]), (k, 1, K)),
        sp.Integral(x**a, (x, 0, sp.oo)),
        sp.betainc_regularized(a, b, 0, x),
        sp.hyper([a], [a + b], x),
        sp.Derivative(x**a, (x, 2)),
        a > 2,
        sp.Eq(a + b, 1),
    ],
    ids=str,
)
def test_round_trip(expression):
    assert to_sympy(from_sympy(expression)) == expression


@pytest.mark.parametrize("name", sorted(f.ARITY.keys() - {"indicator"}))
def test_each_function_keeps_its_value(name):
    args = [t.term(Fraction(n, 7)) for n in (2, 10, 17)[: f.ARITY[name]]]
    args = {
        "polygamma": [t.TWO, args[-1]],
        "vector_beta": [t.Vec((args[0], t.TWO, t.ONE))],
        "multinomial": [t.term(5), t.Vec((t.TWO, t.TWO, t.ONE))],
        "delta": [t.TWO, t.TWO],
    }.get(name, args)
    call = t.Call(name, tuple(args))
    assert float(to_sympy(call)) == pytest.approx(float(numeric.value(call, Model(), {}, 20)))


def test_reads_as_a_person_writes():
    assert text(from_sympy((1 - x) ** (b - 1) / (2 * a))) == "(1 − x)^(b − 1)/(2a)"


def test_floats_are_exact_decimals():
    assert from_sympy(sp.Float(0.1)).value == Fraction(1, 10)
    assert text(from_sympy(sp.Float(100.0))) == "100"


def test_huge_values_stay_unevaluated():
    assert isinstance(to_sympy(f.gamma(10**9)), sp.gamma)
    assert to_sympy(f.beta(10**7, 10**7) / f.digamma(10**6)).has(sp.beta, sp.polygamma)
    assert to_sympy(t.term(10) ** t.term(10) ** 10).is_Pow
    assert to_sympy(f.gamma(5)) == 24


def test_a_skipped_index_is_taken_out():
    index, shapes = t.symbols("k alpha")
    total = to_sympy(t.Sum(shapes[index], index, t.ONE, t.term(3), (t.TWO,)))
    assert total.doit() == alpha[1] + alpha[3]


def test_distributions_are_functions_of_their_parameters():
    assert str(to_sympy(BETA(12, 6))) == "Beta(12, 6)"
    assert str(to_sympy(DIRICHLET(1, 2, 3))) == "Dirichlet(1, 2, 3)"
    (shapes,) = to_sympy(DIRICHLET(vector(*t.symbols("alpha K")))).args
    assert shapes.formula == alpha[k]


def test_the_users_symbols_come_back():
    positive = sp.Symbol("a", positive=True)
    assert to_sympy(from_sympy(positive + 1), like=[positive]) == positive + 1
    assert [text(s) for s in implied(positive + sp.Symbol("n", integer=True))] == ["a > 0", "n ∈ ℤ"]


def test_random_symbols_carry_their_distribution():
    from sympy import stats

    mean = stats.Expectation(stats.Beta("X", a, b) ** 2)
    assert text(from_sympy(mean)) == "E[X²]"
    assert [text(s) for s in implied(mean)] == ["X ~ Beta(a, b)"]


@pytest.mark.parametrize("expression", [sp.besselj(a, x), sp.true, sp.Integral(x, x), sp.I])
def test_the_unknown_is_refused(expression):
    assert is_sympy(expression)
    with pytest.raises(SymbayesError):
        from_sympy(expression)
