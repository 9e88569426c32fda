"""The normal form's short cuts give what the long way does, and no more."""

import pytest

from symbayes import derive, verify
from symbayes.errors import DoesNotExist, ModelError
from symbayes.kernel import Checker, rules
from symbayes.kernel.algebra import Scope, check_model
from symbayes.model import functions as f
from symbayes.model.families import BETA, BINOMIAL, UNIFORM
from symbayes.model.model import Model
from symbayes.model.node_methods import sharing
from symbayes.model.quantities import by_means, stat
from symbayes.model.terms import ONE, ZERO, Deriv, Integral, Prod, Sum, Whole, add, equals, symbols
from symbayes.model.variables import Variable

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


def test_a_constant_factor_of_zero_hides_a_divergence_and_no_other_does():
    checker = Checker(Model(conditions=(a > 0,)))
    assert checker.evaluate(Integral((a - a) / x, x, ZERO, ONE)).statement.right == ZERO
    with pytest.raises(DoesNotExist):
        checker.evaluate(Integral(a * (1 / x) / 2, x, ZERO, ONE))


@pytest.mark.parametrize(
    ("variables", "conditions"),
    [
        ([(x, UNIFORM(a, a))], []),
        ([(x, UNIFORM(a, b)), (y, UNIFORM(b, a))], []),
        ([(x, BETA(a, -a))], []),
        ([(x, BETA(a, b))], [-a > 0]),
        ([(x, BETA(a, b)), (y, BINOMIAL(n, x))], [y > n]),
        ([(x, UNIFORM(a, b))], [b < 0, a > 0]),
    ],
)
def test_a_contradiction_among_symbols_is_still_found(variables, conditions):
    with pytest.raises(ModelError):
        check_model(Model(tuple(Variable(*one) for one in variables), conditions=tuple(conditions)))


def test_unrelated_fractions_are_compared_one_by_one():
    sizes = symbols(" ".join(f"n_{place}" for place in range(30)))
    total, within = add(*[a / (a + size) for size in sizes]), scope()
    assert within.equal(total / 2, add(*[a / (2 * a + 2 * size) for size in reversed(sizes)]))
    assert within.simplify(total) == total
    assert not within.equal(total, total + 1)
    assert not within.equal(total, total - a / (a + sizes[0]))


def test_fractions_that_cancel_across_their_parts_are_still_compared_whole():
    total = add(*[a / (a + size) for size in (b, x, y, n)])
    assert scope().equal(total, 4 - add(*[size / (a + size) for size in (b, x, y, n)]))


def rates(letters):
    given = [f"p_{x} ~ Beta(a, b); y_{x} | p_{x} ~ Bin(n_{x}, p_{x})" for x in letters]
    return " + ".join(f"p_{x}" for x in letters), ", ".join(f"y_{x}" for x in letters), given


@pytest.mark.parametrize("asked", ["E[{} | {}]", "Var(({})/9 | {})", "Var(c + p_A + {} | {})"])
def test_a_long_sum_of_independent_rates_goes_term_by_term(asked):
    total, data, given = rates("ABCDFGHJK")
    result = derive(asked.format(total, data), given).result
    values = {symbol: 10 if symbol.name[0] == "n" else 2 for symbol in result.free_symbols}
    # Each posterior is Beta(4, 10), with mean 2/7 and variance 2/147.
    right = {"E[{": 18 / 7, "Var((": 2 / 147 / 9, "Var(c": 12 * 2 / 147}
    expected = next(value for start, value in right.items() if asked.startswith(start))
    assert float(result.subs(values)) == pytest.approx(expected)


def test_the_terms_of_a_long_sum_that_share_an_unknown_keep_their_covariance():
    given = ["m ~ N(0, 1)", "X | m ~ N(m, 1)", "Y | m ~ N(m, 1)"]
    given += [f"{name} ~ N(0, 1)" for name in "UVWZ"]
    assert verify("Var(X + U + V + W + Z + Y) = 10", given).status == "proved"
    assert verify("Var(X + U + V + W + Z + Y | m) = 6", given).status == "proved"
