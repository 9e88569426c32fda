"""The normal form's short cuts give what the long way does, and no more."""

import pytest

from symbayes.kernel import Checker, rules
from symbayes.kernel.algebra import Scope
from symbayes.model import functions as f
from symbayes.model.families import BETA
from symbayes.model.model import Model, Variable
from symbayes.model.node_methods import sharing
from symbayes.model.quantities import by_means, stat
from symbayes.model.terms import ONE, Deriv, Prod, Sum, Whole, equals, symbols

a, b, x, y, j, k, n = symbols("a b x y j k n")


def scope(*conditions):
    return Scope.of(Model(conditions=conditions))


@pytest.mark.parametrize(
    ("inner", "slope"),
    [
        (y * x**a * (1 - x) ** b, a / x - b / (1 - x)),
        ((x * (x + y)) ** 2 * f.exp(x), 2 / x + 2 / (x + y) + 1),
        (x**x * x, f.log(x) + 1 + 1 / x),
    ],
)
def test_the_derivative_of_a_logarithm_goes_factor_by_factor(inner, slope):
    within = scope(x > 0, x < 1, y > 0)
    assert within.equal(Deriv(f.log(inner), x), slope)
    assert not within.equal(Deriv(f.log(inner), x), slope + 1 / x)


def test_only_a_delta_that_is_a_factor_of_a_sum_leaves_one_term():
    within, delta = scope(Whole(n), Whole(j), j >= 1, j <= n), f.delta(k, j)
    assert within.equal(Sum(-(x[k] * delta) / y[k], k, ONE, n), -x[j] / y[j])
    assert not within.equal(Sum(x[k] / (1 + delta), k, ONE, n), x[j] / 2)
    assert not within.equal(Sum(x[k] + delta, k, ONE, n), x[j] + 1)
    assert not within.equal(Prod(x[k] * delta, k, ONE, n), x[j])


@pytest.mark.parametrize(
    ("polynomial", "factors"),
    [(a + x * y, 1), (a + a * y, 2), (x + x**2, 2), (a + x + a * x + 1, 2)],
)
def test_only_an_atom_that_stands_alone_makes_a_polynomial_irreducible(polynomial, factors):
    assert len(scope().form(polynomial).part.factors) == factors


def test_a_rewrite_changes_only_the_first_of_two_parts_that_are_one_object():
    with sharing():
        spread = stat("var", x)
        step = equals(spread * spread, by_means(spread) * spread)
        checker = Checker(Model((Variable(x, BETA(a, b)),)))
        assert checker.check(step, rules.THROUGH_MEANS)
