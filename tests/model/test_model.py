import pickle

import pytest

from symbayes.errors import ModelError
from symbayes.model.families import BETA, BINOMIAL, DIRICHLET, GAMMA, GAMMA_SCALE, named
from symbayes.model.indices import index_ranges
from symbayes.model.model import Model
from symbayes.model.quantities import At, Random, Stat, mean
from symbayes.model.substitution import substitute, vector
from symbayes.model.terms import ONE, Sum, Vec, Whole, symbols, term
from symbayes.model.variables import Variable

a, b, n, y, theta, alpha, j, k, K = symbols("a b n y theta alpha j k K")
COIN = Model((Variable(theta, BETA(a, b)), Variable(y, BINOMIAL(n, theta))))


def test_substitution_is_simultaneous():
    assert substitute(a - b, {a: b, b: a}) == b - a


def test_substitution_does_not_capture_an_index():
    moved = substitute(Sum(alpha[k] * alpha[j], k, ONE, K), {j: k})
    assert moved.var != k
    assert moved.body == alpha[moved.var] * alpha[k]


def test_an_entry_past_the_end_is_refused():
    with pytest.raises(ModelError, match="no entry 3"):
        substitute(alpha[3], {alpha: Vec((a, b))})


def test_an_observation_sets_the_value_and_not_the_variable():
    seen = COIN.defining({y: term(7)})
    given = (At(Random("y"), term(7)),)
    assert seen.resolve(mean(theta, y, a)) == Stat("mean", (Random("theta"),), given)
    assert seen.resolve(mean(y)) == Stat("mean", (Random("y"),))


def test_an_inner_condition_is_random_in_the_outer_mean():
    inner = COIN.resolve(mean(mean(y, theta))).args[0]
    assert inner.given == (At(Random("theta"), Random("theta")),)


def test_a_circular_definition_is_refused():
    with pytest.raises(ModelError, match="in terms of itself"):
        Model().defining({a: b + 1, b: a}).resolve(a)


def test_a_free_index_is_within_its_vector():
    model = Model((Variable(theta, DIRICHLET(vector(alpha, K))),))
    assert index_ranges(model, [alpha[j]]) == (Whole(j), j >= 1, j <= K)


def test_the_default_convention_comes_first():
    assert named("gam") == (GAMMA, GAMMA_SCALE)


def test_a_wrong_number_of_parameters_is_refused():
    with pytest.raises(ModelError, match=r"\(a, b\)"):
        BETA(1)


def test_terms_survive_pickling():
    assert pickle.loads(pickle.dumps(BETA(a, b + 1))) == BETA(a, b + 1)
