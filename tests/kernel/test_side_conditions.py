"""What a proof assumes is either given, conventional, or stated as its condition."""

import pytest

import symbayes
from symbayes.kernel import prove
from symbayes.model import functions as f
from symbayes.model.families import GAMMA
from symbayes.model.model import Model
from symbayes.model.quantities import stat
from symbayes.model.terms import INF, ONE, Deriv, Limit, Sum, Whole, equals, symbols
from symbayes.model.variables import Variable
from symbayes.reader import read_claim, read_givens

x, y, a, k, n = symbols("x y a k n")
POISSON_CDF = r"P(X < r) = \sum_{t=0}^{r-1} r^t e^{-r}/t!"


def conditions(claim, given):
    reading = next(iter(read_claim(claim, read_givens(given.split("; ") if given else []))))
    theorem = prove(reading.links[0].relation, reading.model)
    return None if theorem is None else ", ".join(map(str, theorem.conditions))


@pytest.mark.parametrize(
    ("claim", "given", "expected"),
    [
        # An upper limit is a count, unless the givens say otherwise.
        (r"\sum_{k=1}^n 1 = n", "", ""),
        (r"\sum_{k=1}^n 1 = n", r"n \in \mathbb{Z}", "n ≥ 0"),
        (r"\sum_{k=1}^n 1 = n", "n < 0", None),
        (r"\sum_{k=1}^n 1 = n", "n = 5/2", None),
        (r"\sum_{k=1}^{n-1} c = (n - 1) c", "", "n ≥ 1"),
        (r"\prod_{k=3}^{n} c = c^{n-2}", "c > 0", "n ≥ 2"),
        # A range that runs backwards is empty.
        (r"\sum_{k=m}^n 1 = n - m + 1", "", "m − n ≤ 1"),
        (r"\sum_{k=m}^n 1 = n - m + 1", "m > n + 1", None),
        (r"\sum_{k=m}^n k^2 = 0", "m > n + 1", ""),
        (r"\prod_{k=m}^n x_k = 1", "m > n + 1", ""),
        (r"\sum_{k=5}^n 1 = n - 4", r"n \in \mathbb{N}; n < 3", None),
        (r"\sum_{k=3}^1 k = 0", "", ""),
        (r"\sum_{k=3}^1 k = -2", "", None),
        (r"\sum_{k=2}^n z^k = (z^2 - z^{n+1})/(1-z)", "0 < z < 1", "n ≥ 1"),
        (r"\sum_{k=0}^{n-1} \binom{n-1}{k} z^k = (1+z)^{n-1}", "z > 0", "n ≥ 1"),
        (r"\sum_{k=1}^n k \binom{n}{k} p^k (1-p)^{n-k} = n p", "0 < p < 1", ""),
        # A parameter is not whole just because a sum runs up to it.
        (POISSON_CDF, "X ~ Poisson(r)", "r ∈ ℤ"),
        (POISSON_CDF, "X ~ Poisson(r); r = 5/2", None),
    ],
)
def test_the_range_of_a_sum(claim, given, expected):
    assert conditions(claim, given) == expected


@pytest.mark.parametrize(
    ("question", "top", "stated"),
    [("P(X < r)", "⌈r⌉ − 1", ""), ("P(X <= r)", "⌊r⌋", ""), ("P(X <= c)", "c", "c ∈ ℤ, c ≥ 0")],
)
def test_a_count_below_a_real_bound(question, top, stated):
    argument = symbayes.derive(question, "X ~ Poisson(r)").general
    assert str(argument.results[0].right.high) == top
    assert ", ".join(map(str, argument.conditions)) == stated


def test_a_delta_picks_only_a_whole_index():
    model = Model(conditions=(Whole(n), x >= 1, x <= n))
    statement = equals(Sum(f.delta(k, x), k, ONE, n), 1)
    assert prove(statement, model) is None
    assert prove(statement, model.assuming(Whole(x)))


def test_an_equation_is_not_used_between_two_derivatives():
    model = Model(conditions=(equals(x + y, 1),))
    second = Deriv(x**2 * y, x, 2)
    assert prove(equals(second, 2 * y), model)
    assert not any(prove(equals(second, other), model) for other in (0, 2 - 4 * x))


def test_a_quantity_with_no_closed_form_is_no_constant_in_a_limit():
    median = stat("median", x)
    assert prove(equals(Limit(median, a, INF), median), Model((Variable(x, GAMMA(a, 1)),))) is None
