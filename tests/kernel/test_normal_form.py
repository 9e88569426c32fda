"""Random formulas keep their value and their sign through the normal form."""

import os
import random
from itertools import islice

import pytest

from symbayes import numeric
from symbayes.errors import SymbayesError
from symbayes.kernel.algebra import Scope, signs
from symbayes.model import functions as f
from symbayes.model.model import Model
from symbayes.model.terms import ONE, Each, Prod, Relation, Sum, Whole, equals, symbols, term

a, b, x, u, n, y, K, j, k, alpha, theta = symbols("a b x u n y K j k alpha theta")
MODEL = Model(
    conditions=(
        *(a > 0, b > 0, x > 0, x < 1),
        *(Whole(n), n >= 0, Whole(y), y >= 0, y <= n),
        *(Whole(K), K >= 2, Whole(j), j >= 1, j <= K),
        *(Each(alpha[k] > 0, k, K), Each(theta[k] > 0, k, K), equals(Sum(theta[k], k, ONE, K), 1)),
    )
)
LEAVES = (a, b, x, u, n, y, K, alpha[j], theta[j], 1 - x, n - y, a - 1, *map(term, (1, 2, 3)))
UNARY = (f.gamma, f.log, f.exp, f.sqrt, f.digamma, f.absolute, f.factorial, lambda t: -t)
BINARY = (
    *[lambda p, q: p + q, lambda p, q: p - q, lambda p, q: p * q, lambda p, q: p / q] * 3,
    *(f.beta, f.rising, f.minimum, lambda p, _: p**2, lambda p, _: p ** (ONE / 2)),
)
SEEDS = range(int(os.environ.get("SEEDS", 6)))


def formula(chance, depth, leaves=LEAVES):
    kind = chance.random()
    if not depth or kind < 0.1:
        return chance.choice(leaves)
    if kind < 0.25:
        return chance.choice(UNARY)(formula(chance, min(depth - 1, 1), leaves))
    if kind < 0.4:
        return formula(chance, depth - 1, leaves) ** formula(chance, chance.randrange(2), leaves)
    if kind < 0.55 and k not in leaves:
        body = formula(chance, depth - 1, (*leaves, *[k, alpha[k], theta[k]] * 4))
        low, high = chance.choice([(ONE, K), (ONE, K), (term(2), K), (ONE, K - 1), (ONE, j)])
        skip = (j,) if (low, high) == (ONE, K) and chance.random() < 0.3 else ()
        return chance.choice((Sum, Prod))(body, k, low, high, skip)
    return chance.choice(BINARY)(*[formula(chance, depth - 1, leaves) for _ in "pq"])


def outcomes(relation):
    """Whether the relation holds at each of some points at which both sides have a value."""
    for kind in ("small", "generic"):
        for point in islice(numeric.points([relation], MODEL, kind=kind), 2):
            try:
                yield numeric.compare(relation, MODEL, point, 20).holds
            except SymbayesError:
                continue


@pytest.mark.parametrize("seed", SEEDS)
def test_simplifying_keeps_the_value_and_the_sign(seed):
    chance, compared = random.Random(seed), 0
    for _ in range(30):
        original = formula(chance, 3)
        scope = Scope.of(MODEL, [original])
        try:
            form = scope.form(original)
            claims = [equals(original, scope.write(form))]
        except SymbayesError:
            continue
        sign = scope.sign(form)
        claims += [
            Relation(op, original, term(0)) for op, s in signs.OF_RELATION.items() if s == sign
        ]
        for claim in claims:
            found = list(outcomes(claim))
            assert all(found), str(claim)
            compared += len(found)
    assert compared > 30
