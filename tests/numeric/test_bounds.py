"""The bounds on a cell or a tail hold at points within it, for random formulas."""

import random
from contextlib import suppress

import pytest
from flint import arb

from symbayes.errors import CannotEvaluate, DoesNotExist
from symbayes.numeric.arithmetic.balls import Ball, Q, as_arb
from symbayes.numeric.arithmetic.work import Work, at_precision, working
from symbayes.numeric.bounding.cells import Cell
from symbayes.numeric.bounding.enclosures import can_bound
from symbayes.numeric.formulas import functions as f
from symbayes.numeric.formulas.asymptotics import U
from symbayes.numeric.formulas.derivatives import derivative
from symbayes.numeric.formulas.forms import variables
from symbayes.numeric.formulas.operations import add, at, exp, log, mul, power

CALLS = [exp, exp, log, f.sin, f.cos, f.gamma, f.erf, f.erfc, f.normal_cdf, f.atan]
CALLS.append(lambda x: f.polygamma(Q(0), x))
EXPONENTS = [Q(2), Q(3), Q(-1), Q(-2), Q(1, 2), Q(-7, 3), Q(40)]


def formula(rng, depth):
    constant = Q(rng.randint(-30, 30) or 1, rng.choice([1, 7]))
    if depth == 0:
        return rng.choice([U, mul(constant, U), add(U, constant), power(U, -Q(1))])
    x, y = formula(rng, depth - 1), formula(rng, rng.randrange(depth))
    return rng.choice([
        lambda: add(x, mul(constant, y)),
        lambda: add(x, constant),
        lambda: mul(x, y),
        lambda: power(x, rng.choice(EXPONENTS)),
        lambda: rng.choice(CALLS)(x),
    ])()  # fmt: skip


def value(form, s):
    with at_precision(400, 500):
        return as_arb(at(form, {U: Ball(s.exp())}))


def check_cell(form, rng):
    low, width = arb(rng.uniform(-6, 4)), rng.choice([1e-3, 0.1, 1, 5])
    cell = Cell(form, low, (low + width).mid())
    s = low + width * rng.random()
    found, bounds = value(form, s), cell.bounds
    assert not (found < bounds.value.low or found > bounds.value.high)
    assert not (abs(found).log() < bounds.log.low or abs(found).log() > bounds.log.high)
    assert not found * bounds.sign < 0
    slope = value(derivative(form, U), s)
    assert not (slope * bounds.slope.sign < 0 or slope * found * bounds.rate.sign < 0)
    return bounds.log.high.is_finite()


def check_tail(form, rng):
    side, start = rng.choice([-1, 1]), arb(rng.uniform(1.1, 6))
    cell = Cell(form, *(side * start, None)[::side])
    size, top = cell.size(form), cell.log_height()
    for step in (0, 0.3, 2, 9):
        found = value(form, side * (start + step))
        assert not abs(found).log() > top + 1e-9
        assert not (size and found * size.sign < 0)
    return size is not None


@pytest.mark.parametrize("check", [check_cell, check_tail])
def test_the_bounds_hold(check, seed=0, count=400):
    bounded = 0
    for number in range(seed, seed + count):
        rng = random.Random(number)
        with working(Work(64, 128)), suppress(CannotEvaluate, DoesNotExist):
            form = formula(rng, rng.randint(1, 4))
            if variables(form) and can_bound(form, U):
                bounded += check(form, rng)
    assert bounded > count // 2
