"""What is printed reads back with the same meaning, as LaTeX and as Unicode."""

import random
from fractions import Fraction

import pytest

from symbayes import numeric
from symbayes.errors import SymbayesError
from symbayes.model import families
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.model import Model
from symbayes.model.quantities import At, Chance, Prob, Stat, at, mean, prob, stat
from symbayes.model.substitution import vector
from symbayes.model.terms import ONE, ZERO, symbols
from symbayes.model.variables import Variable
from symbayes.printing import latex, text
from symbayes.reader import read_givens, read_quantity

a, b, x, j, k, n, u, y, K, N, alpha, theta, phi = symbols("a b x j k n u y K N alpha theta phi")
LETTERS = symbols("a b x mu alpha_0 thetahat ybar kstar aprime sigma_n")
CHANCES = vector(theta, K, brief=True)
MODEL = Model(
    (
        Variable(theta, families.DIRICHLET(vector(alpha, K))),
        Variable(N, families.MULTINOMIAL(n, CHANCES)),
        Variable(phi, families.BETA(a, b)),
        Variable(y, families.BINOMIAL(n, phi)),
    )
)
KERNEL = t.Prod(theta[k] ** (alpha[k] - 1), k, ONE, K)
NODES = [
    t.Bracket(u**a * f.exp(-u), u, ZERO, t.INF),
    t.Limit(a / (a + u), u, t.INF),
    t.Integral(u ** (a - 1) * (1 - u), u, ZERO, x),
    t.SimplexIntegral(KERNEL, theta, K),
    t.SimplexIntegral(KERNEL, theta, K, (j,)),
    t.CountsSum(t.Prod(theta[k] ** N[k], k, ONE, K), N, K, n),
    t.Sum(alpha[k], k, ONE, K, (j,)),
    t.Prod(a + k, k, ZERO, n - 1, (j,)),
    t.Deriv(f.log(theta[j]), theta[j], 2),
    t.Deriv(f.gamma(a), a),
    f.vector_beta(t.Seq(alpha[k] + N[k], k, K)),
    f.multinomial(n, vector(N, K)),
    f.rising(a + b, n),
    f.delta(j, k),
    f.indicator(x > 0),
    f.polygamma(2, a),
    f.incomplete_beta(x, a, b),
    f.regularised_beta(x, a, b),
    f.lower_gamma(a, x),
    f.upper_gamma(a, x),
    f.hyp1f1(a, a + b, x),
    f.normal_cdf(x),
    f.floor(x),
    f.ceiling(x),
    f.maximum(a, b),
    Density(families.BETA(a + 1, b), phi),
    Density(families.DIRICHLET(t.Seq(alpha[k] + N[k], k, K)), CHANCES),
    mean(mean(y, phi)),
    prob(phi, y),
    Prob((At(y, k),), at(phi)),
    Chance((phi > x,), at(y)),
    t.Idx(stat("mode", theta, given=(N,)), j),
    stat("cov", theta[j], theta[k]),
    stat("mgf", phi, u),
    stat("quantile", phi, x),
    stat("hdi", phi, x, given=(y,)),
    Stat("kl", (families.BETA(a, b), families.BETA(b, a))),
    *(
        stat(name, phi)
        for name in ("var", "sd", "skewness", "excess_kurtosis", "entropy", "median")
    ),
]


@pytest.mark.parametrize("show", [latex, text])
@pytest.mark.parametrize("node", NODES, ids=text)
def test_every_node_comes_back_as_it_was(node, show):
    found = read_quantity(show(node), read_givens(MODEL))
    assert text(found) == text(node)
    assert (type(found), found.free) == (type(node), node.free)


def formula(rng, depth):
    if not depth or rng.random() < 0.1:
        numbers = (
            t.term(rng.randint(1, 12)),
            t.term(Fraction(2, 3)),
            t.Num(Fraction(1, 4), "0.25"),
        )
        return rng.choice([*LETTERS, *numbers, t.PI])
    p, q, r = (formula(rng, depth - 1) for _ in range(3))
    unary = (f.exp, f.log, f.sqrt, f.gamma, f.digamma, f.absolute, f.factorial, f.sin, t.Neg)
    return rng.choice(
        [
            *(t.Add((p, q)), t.Add((p, -q, r)), t.Mul((p, q)), t.Mul((p, q, r)), p / q, p**q),
            *(rng.choice(unary)(p), rng.choice(unary)(p) * q, f.beta(p, q), f.binomial(p, q)),
            *(t.Sum(p / k, k, ONE, t.TWO), t.Mul((t.Prod(p + k, k, ONE, t.TWO), q))),
        ]
    )


@pytest.mark.parametrize("show", [latex, text])
def test_random_formulas_keep_their_value(show):
    rng, checked = random.Random(7), 0
    context = read_givens([letter > 0 for letter in LETTERS])
    point = {one: Fraction(rng.randint(11, 29), 13) for one in LETTERS}
    for _ in range(400):
        term = formula(rng, 3)
        found = read_quantity(show(term), context)
        assert found.free == term.free, show(term)
        try:
            outcome = numeric.compare(t.equals(term, found), Model(), point, 15)
        except SymbayesError:
            continue
        checked += outcome.holds is True
        assert outcome.holds is not False, f"{show(term)} was read as {text(found)}"
    assert checked > 200
