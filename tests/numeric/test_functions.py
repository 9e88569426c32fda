"""Every function against mpmath, on the small numbers that counterexamples use and on others."""

import random
from fractions import Fraction
from itertools import product

import pytest
from mpmath import mp

from symbayes import numeric
from symbayes.model.functions import ARITY
from symbayes.model.model import Model
from symbayes.model.terms import Call, term
from symbayes.numeric.function_values import FUNCTIONS

HALVES = [Fraction(k, 2) for k in range(1, 25)]
SIGNED = [Fraction(k, 2) for k in range(-7, 9)]
UNIT = [Fraction(k, 12) for k in range(13)]
FEW = [Fraction(k, 2) for k in (1, 2, 3, 4, 6, 8, 10)]
OFF_POLES = [x for x in SIGNED if x > 0 or x.denominator == 2]

GRIDS = {
    "exp": (mp.exp, SIGNED),
    "log": (mp.log, HALVES),
    "sqrt": (mp.sqrt, HALVES),
    "abs": (abs, SIGNED),
    "floor": (mp.floor, SIGNED),
    "ceiling": (mp.ceil, SIGNED),
    "min": (min, FEW, FEW),
    "max": (max, FEW, FEW),
    "delta": (lambda x, y: int(x == y), FEW, FEW),
    "sin": (mp.sin, SIGNED),
    "cos": (mp.cos, SIGNED),
    "tan": (mp.tan, SIGNED),
    "asin": (mp.asin, UNIT),
    "atan": (mp.atan, SIGNED + HALVES),
    "gamma": (mp.gamma, OFF_POLES),
    "factorial": (mp.factorial, HALVES),
    "rising": (mp.rf, SIGNED, [0, 1, 2, 5]),
    "binomial": (mp.binomial, [0, *FEW], [0, *FEW]),
    "beta": (mp.beta, FEW, FEW),
    "digamma": (mp.digamma, OFF_POLES),
    "polygamma": (lambda n, x: mp.psi(int(n), x), [1, 2, 3], OFF_POLES),
    "incomplete_beta": (lambda x, a, b: mp.betainc(a, b, 0, x), UNIT, FEW, FEW),
    "regularised_beta": (lambda x, a, b: mp.betainc(a, b, 0, x, True), UNIT[::3], FEW, FEW),
    "lower_gamma": (lambda a, x: mp.gammainc(a, 0, x), HALVES[:12], HALVES),
    "upper_gamma": (mp.gammainc, [-1, 0, *HALVES[:8]], [*HALVES[1::2], 20]),
    "hyp1f1": (mp.hyp1f1, FEW[:4], FEW[3:], [-3, 0, 1]),
    "erf": (mp.erf, SIGNED),
    "normal_cdf": (mp.ncdf, SIGNED),
}


def check(name, args):
    found = numeric.value(Call(name, tuple(map(term, args))), Model(), digits=25)
    with mp.workdps(40):
        expected = GRIDS[name][0](*[mp.mpf(x.numerator) / x.denominator for x in args])
        assert abs(found - expected) <= abs(expected) / 10**25, args


def test_every_function_has_a_value_and_a_grid():
    assert FUNCTIONS.keys() == ARITY.keys()
    assert ARITY.keys() - GRIDS.keys() == {"indicator", "multinomial", "vector_beta"}


@pytest.mark.parametrize("name", GRIDS)
def test_on_whole_numbers_and_halves(name):
    for args in product(*GRIDS[name][1:]):
        check(name, args)


@pytest.mark.parametrize("name", ["incomplete_beta", "lower_gamma", "upper_gamma", "binomial"])
def test_at_random_sizes(name):
    rng = random.Random(name)
    for _ in range(30):
        args = [Fraction(rng.randint(1, 999), rng.choice([7, 997, 10**9])) for _ in range(2)]
        check(name, [Fraction(rng.randint(1, 96), 97)] * (ARITY[name] - 2) + args)
