"""Closed forms of random integrals and series agree with quadrature, under their conditions."""

import os
import random
from itertools import islice

import pytest

from symbayes import budget, numeric
from symbayes.derivation.closed_forms import closed_form
from symbayes.errors import CannotDerive, CannotEvaluate, DoesNotExist, OutOfTime
from symbayes.model import functions as f
from symbayes.model.model import Model
from symbayes.model.terms import (
    INF,
    NEG_INF,
    ONE,
    TWO,
    ZERO,
    Integral,
    Sum,
    Whole,
    equals,
    mul,
    symbols,
)

a, b, c, z, u, n, x = symbols("a b c z u n x")
MODEL = Model(conditions=(a > 0, b > 0, c > 0, z > 0, z < 1, Whole(n), n >= 0))
POWERS = (a - 1, a, b - 1, -a, u, ONE, TWO, -ONE, ONE / 2, -(a + b))
SEEDS = range(int(os.environ.get("SEEDS", 4)))


def integral(chance):
    low, high, base = chance.choice(
        [
            *[(ZERO, ONE, 1 - x), (ZERO, INF, 1 + x)] * 2,
            *[(ZERO, z, 1 - x), (z, ONE, 1 - x), (ZERO, c, c - x), (ZERO, INF, c + b * x)],
            *[(c, INF, x - c), (ZERO, c, 1 + x), (NEG_INF, INF, 1 + x**2), (ZERO, ONE, 1 - x**c)],
        ]
    )
    decays = [-(c * x), -(u * x), -(c * x**2), -(c / x), -((x - u) ** 2), -(x**b)]
    factors = [
        x ** (TWO if low == NEG_INF else chance.choice(POWERS)),
        base ** chance.choice(POWERS),
    ]
    factors += [f.exp(chance.choice(decays)), chance.choice([f.log(base), x - z, f.log(x**2)])]
    return Integral(mul(*chance.sample(factors, chance.randint(1, 3))), x, low, high)


def series(chance):
    finite = [f.binomial(n, x), f.binomial(n, x) * f.beta(a + x, b + n - x), ONE]
    endless = [1 / f.factorial(x), f.rising(a, x) / f.factorial(x), ONE, f.beta(a + x, b)]
    high = chance.choice([n, INF])
    weight = chance.choice([ONE, x, x**2, x * (x - 1), x + u])
    power = chance.choice([z**x, u**x, ONE, (-z) ** x])
    body = mul(weight, chance.choice(finite if high == n else endless), power)
    return Sum(body, x, chance.choice([ZERO, ZERO, ONE]), high)


def points(term, model):
    try:
        return [next(numeric.points([term], model, kind=kind)) for kind in ("small", "generic")]
    except CannotEvaluate:
        return []


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("make", [integral, series])
def test_closed_forms_agree_with_numbers(make, seed):
    chance, compared = random.Random(seed), 0
    for _ in range(15):
        term = make(chance)
        try:
            found = closed_form(term, MODEL)
        except CannotDerive:
            continue
        except DoesNotExist:
            for point in islice(points(term, MODEL), 1, None):
                with pytest.raises((DoesNotExist, CannotEvaluate, OutOfTime)), budget.limit(1):
                    print(term, point, numeric.value(term, MODEL, point, 15))
            continue
        claim, model = equals(term, found.term), MODEL.assuming(*found.conditions)
        for point in points(claim, model):
            try:
                with budget.limit(1):
                    assert numeric.compare(claim, model, point, 15).holds, f"{claim} at {point}"
                compared += 1
            except (CannotEvaluate, OutOfTime):
                continue
            except DoesNotExist as error:
                pytest.fail(f"{claim} at {point}: {error}")
    assert compared > 3
