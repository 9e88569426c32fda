"""Points, and comparisons at them."""

from itertools import islice

import pytest

from symbayes import numeric
from symbayes.errors import CannotEvaluate
from symbayes.model import families
from symbayes.model import functions as f
from symbayes.model.arrays import Ordered
from symbayes.model.family import Density
from symbayes.model.model import Model
from symbayes.model.quantities import At, Law, Prob, at, mean, prob, stat
from symbayes.model.substitution import vector
from symbayes.model.terms import INF, Deriv, Prod, Relation, Sum, equals, symbols, term
from symbayes.model.variables import Variable

X, y, a, b, n, j, K, alpha = symbols("X y a b n j K alpha")
BETA_BINOMIAL = Model((Variable(X, families.BETA(a, b)), Variable(y, families.BINOMIAL(n, X))))
TINY = term(10) ** -80
POSTERIOR = families.BETA(a + y, b + n - y)


def proportional(left, right):
    return Relation("∝", left, right, (X,))


def outcomes(relation, kind="generic"):
    drawn = islice(numeric.points([relation], BETA_BINOMIAL, kind=kind), 2)
    return [numeric.compare(relation, BETA_BINOMIAL, point, 20) for point in drawn]


@pytest.mark.parametrize("kind", ["small", "generic", "extreme"])
@pytest.mark.parametrize(
    "relation",
    [
        equals(mean(X, y), (a + y) / (a + b + n)),
        equals(mean(X) - a / (a + b), 0),
        equals(mean(X) + TINY, TINY + a / (a + b)),
        equals(Deriv(f.log(f.beta(a, b)), a), mean(f.log(X))),
        stat("var", X) < mean(X) * (1 - mean(X)),
        mean(X) < a / (a + b) + TINY,
        proportional(prob(X, y), X ** (a + y - 1) * (1 - X) ** (b + n - y - 1)),
        equals(prob(X, y), Density(POSTERIOR, X)),
        Relation("~", Law(X, at(y)), POSTERIOR),
        Relation("≈", mean(X), a / (a + b) + TINY),
    ],
)
def test_true(relation, kind):
    assert [outcome.holds for outcome in outcomes(relation, kind)] == [True, True]


@pytest.mark.parametrize(
    "relation",
    [
        equals(mean(X), a / (a + b) + TINY),
        equals(mean(X), a / (a + b) * (1 + TINY)),
        equals(mean(X + TINY), mean(X)),
        equals(mean(X), mean(X) + f.exp(-200)),
        equals(mean(X) - a / (a + b), TINY),
        equals(TINY * mean(X), TINY * b / (a + b)),
        mean(X) >= a / (a + b) + TINY,
        proportional(prob(X, y), X ** (a + y) * (1 - X) ** (b + n - y - 1)),
        Relation("~", Law(X, at(y)), families.BETA(a + y, b + n)),
    ],
)
def test_false(relation):
    assert [outcome.holds for outcome in outcomes(relation)] == [False, False]


def test_a_near_miss_reports_the_digits_in_common():
    assert 78 <= outcomes(equals(mean(X), a / (a + b) + TINY))[0].digits <= 80


def test_points_are_repeatable_and_distinct():
    first, again = (list(islice(numeric.points([mean(X, y)], BETA_BINOMIAL), 5)) for _ in range(2))
    assert first == again
    assert len({tuple(point.values()) for point in first}) == 5
    assert all(0 < point[y] < point[n] != 2 * point[y] for point in first[:3])


def test_small_points_are_easy_to_read():
    assert next(numeric.points([mean(X)], BETA_BINOMIAL, kind="small")) == {a: 2, b: 3}


def test_points_meet_the_conditions():
    model = BETA_BINOMIAL.assuming(a > 40, a * b < 1)
    for point in islice(numeric.points([mean(X)], model), 3):
        assert point[a] > 40
        assert 0 < point[a] * point[b] < 1


def test_vectors_take_several_lengths():
    model = Model((Variable(X, families.DIRICHLET(vector(alpha, K))),))
    drawn = list(islice(numeric.points([mean(X[j])], model), 4))
    assert sorted(point[K] for point in drawn) == [2, 3, 4, 5]
    assert all(len(point[alpha]) == point[K] >= point[j] >= 1 for point in drawn)


def test_impossible_conditions():
    with pytest.raises(CannotEvaluate, match="no values were found"):
        next(numeric.points([mean(X)], BETA_BINOMIAL.assuming(a > b, b > a)))


def test_an_index_may_be_an_observation():
    z, i = symbols("z i")
    labels = Variable(z, families.CATEGORICAL(vector(X, K)), n)
    model = Model((Variable(X, families.DIRICHLET(vector(alpha, K))), labels))
    claim = equals(prob(z, X), Prod(X[z[i]], i, term(1), n))
    assert numeric.compare(claim, model, next(numeric.points([claim], model))).holds


def test_laws_are_not_compared_on_the_edge_of_a_support():
    model = Model((Variable(X, families.DIRICHLET(a, b, n)),))
    claim = Relation("~", Law(X[1] + X[2]), families.BETA(a + b, n))
    assert numeric.compare(claim, model, next(numeric.points([claim], model, 0, "extreme"))).holds


def test_many_observations_with_a_given_sum():
    draws = Variable(y, families.POISSON(X), term(300))
    total = equals(Sum(y[j], j, term(1), term(300)), 217)
    model = Model((Variable(X, families.GAMMA(a, b)), draws), conditions=(total,))
    counts = next(numeric.points([mean(X, y)], model))[y]
    assert (len(counts), sum(counts), min(counts)) == (300, 217, 0)


@pytest.mark.parametrize(
    "relation",
    [proportional(X, INF), equals(stat("mgf", X, INF), 1), equals(mean(X**INF), 0)],
)
def test_a_misplaced_infinity_is_refused(relation):
    with pytest.raises(CannotEvaluate):
        outcomes(relation)


@pytest.mark.parametrize("seed", range(4))
def test_counts_that_bound_each_other_get_room_at_the_large_point(seed):
    draws = Model((Variable(X, families.UNIFORM(0, 1), n),))
    for quantity, model in (prob(y), BETA_BINOMIAL), (mean(Ordered(X, y)), draws):
        _, large = islice(numeric.points([quantity], model, seed, "extreme"), 2)
        assert 4 <= large[y] <= large[n] - 4


def test_an_order_statistic_with_a_factorial_dropped_fails_at_the_large_point():
    draws, rank = Model((Variable(X, families.UNIFORM(0, 1), n),)), Ordered(X, j)
    wrong = f.factorial(n) / f.factorial(n - j) * a ** (j - 1) * (1 - a) ** (n - j)
    model = draws.assuming(a > 0, a < 1)
    for formula, holds in (wrong, False), (wrong / f.factorial(j - 1), True):
        relation = equals(Prob((At(rank, a),)), formula)
        _, large = islice(numeric.points([relation], model, kind="extreme"), 2)
        assert numeric.compare(relation, model, large, 15).holds == holds
