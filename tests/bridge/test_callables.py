"""Results as NumPy and mpmath functions, against the numeric side."""

import inspect
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy import stats

from symbayes import CannotEvaluate, ModelError, derive, numeric
from symbayes.bridge.callables import as_function, at_a_point, python_name
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.printing import text

F = Fraction
SHARES = (F(1, 2), F(1, 8), F(3, 8))
VECTORS = {"N": (3, 0, 4), "y": (2, 1, 4), "theta": SHARES, "H": SHARES, "w": SHARES, "p": SHARES}
SCALARS = {
    "n": 7, "m": 5, "y": 3, "z": 2, "r": 2, "i": 1, "j": 3, "K": 3, "y_1": 1, "y_2": 2, "n_1": 4,
    "n_2": 3, "alpha": F(5, 2), "beta": F(7, 2), "sigma": F(1, 4), "sigma2": F(1, 16),
}  # fmt: skip
IN_RANGE = {
    "pareto-uniform.posterior": {"theta": 6},
    "beta.order-statistic": {"k": 2},
    "dirichlet-process.stick-weight": {"k": 2},
    "mixture.responsibility": {"k": 2},
    "mixture.urn": {"k": 2, "z": (2, 1, 2)},
}


def test_a_result_on_plates_takes_labels_and_indices():
    urn = derive("mixture.urn").function()
    assert urn(z=[1, 1, 2, 1], alpha=[1, 2], i=2, k=1) == pytest.approx(3 / 6)
    weight = derive("dirichlet-process.stick-weight").function()
    assert weight(alpha=3, k=2) == pytest.approx(1 / 4 * 3 / 4)
    share = derive("mixture.responsibility").function()
    assert share(x=2, mu=[4, 0], w=[0.25, 0.75], sigma=1, k=1) == pytest.approx(0.25)


def arguments(function, answer):
    """A value for each name, which meets the conditions of every catalogue entry."""
    vectors = {python_name(part.base) for part in answer.walk() if isinstance(part, t.Idx)}
    values = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if name in vectors:
            values[name] = VECTORS.get(name, (F(3, 2), 2 + F(len(name), 4), 4))
        else:
            values[name] = 3 if parameter.default is None else SCALARS.get(name, F(3, 8))
    return values


def test_every_catalogue_result_agrees_with_the_numeric_side(scalar_derivations):
    for derivation in scalar_derivations:
        model = derivation.general.model
        results = {text(one.left): one for one in reversed(derivation.general.results)}
        for name, result in results.items():
            fast, precise = (derivation.function(m, result=name) for m in ("numpy", "mpmath"))
            answer = model.resolve(result.right)
            if isinstance(answer, Dist):
                names = set(inspect.signature(fast).parameters) - set(map(python_name, answer.free))
                (point,) = names - {"J", "K", "n"}
                answer = at_a_point(answer, t.Sym(point.removesuffix("_")))
            values = arguments(fast, answer) | IN_RANGE.get(derivation.name, {})
            exact = {
                s: t.Vec(tuple(map(t.term, v))) if isinstance(v, tuple) else t.term(v)
                for s in answer.free
                for v in [values[python_name(s)]]
            }
            with mpmath.workdps(30):
                expected = numeric.value(answer, Model().defining(exact), {}, 30)
                assert expected, (derivation.name, name)
                assert abs(precise(**values) / expected - 1) < 1e-27, (derivation.name, name)
            assert fast(**values) == pytest.approx(float(expected), rel=1e-11), derivation.name


@pytest.mark.parametrize("module", ["numpy", "mpmath"])
@pytest.mark.parametrize(
    "name", sorted(f.ARITY.keys() - {"indicator", "multinomial", "vector_beta"})
)
def test_each_function(name, module):
    args = [t.term(F(n, 7)) for n in (2, 10, 17)[: f.ARITY[name]]]
    call = t.Call(name, (t.TWO, args[-1]) if name == "polygamma" else tuple(args))
    expected = float(numeric.value(call, Model(), {}, 20))
    assert float(as_function(call, (), {}, module)()) == pytest.approx(expected, rel=1e-12)


def test_arrays_broadcast_and_vectors_lie_on_the_last_axis():
    shapes = np.array([[1.0, 2, 3], [4, 4, 2]])
    entropy = derive("dirichlet.entropy").function()(alpha=shapes)
    assert entropy == pytest.approx([stats.dirichlet(row).entropy() for row in shapes])
    means = derive("dirichlet.mean").function()(alpha=[1, 2, 5], j=[1, 2, 3])
    assert means == pytest.approx([1 / 8, 2 / 8, 5 / 8])


def test_floats_neither_overflow_nor_cancel():
    density = derive("beta-binomial.posterior").function()
    found = density(alpha=1, beta=1, n=5000, y=2000, theta=[-1, 0.4, 0.41])
    assert found == pytest.approx(stats.beta(2001, 3001).pdf([-1, 0.4, 0.41]), rel=1e-10)
    entropy = derive("beta.entropy").function()(alpha=2, beta=1e20)
    assert entropy == pytest.approx(1 + np.euler_gamma - np.log(1e20), rel=1e-13)


def test_no_value_is_given_outside_the_conditions():
    odds = derive("E[X/(1-X)]", ["X ~ Beta(a, b)"])
    assert odds.function()(a=1, b=[0.5, 3]) == pytest.approx([np.nan, 0.5], nan_ok=True)
    with pytest.raises(ModelError, match="needs b > 1"):
        odds.function("mpmath")(a=1, b=0.5)


def test_bad_arguments_are_named():
    kl, mean = derive("dirichlet.kl").function(), derive("dirichlet.mean").function()
    with pytest.raises(ModelError, match="entries"):
        kl(alpha=[1, 2, 3], beta=[1, 2])
    with pytest.raises(ModelError, match="no entry 0"):
        mean(alpha=[1, 2], j=0)
    with pytest.raises(ModelError, match="is a vector"):
        mean(alpha=2, j=1)
    with pytest.raises(CannotEvaluate, match="not a closed form"):
        as_function(t.Integral(t.ONE, t.Sym("x"), t.ZERO, t.ONE), (), {}, "numpy")
