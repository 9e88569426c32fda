"""Families, variables and conditions that are written in SymPy."""

import pickle
import runpy
from pathlib import Path

import pytest
import sympy as sp
from sympy import stats

import symbayes
from symbayes import Family, Model, ModelError, Variable, derive, evaluate, supports, verify
from symbayes.bridge import implied
from symbayes.model.families import FAMILIES
from symbayes.model.quantities import law, mean, prob, stat

a, b, theta = sp.symbols("a b theta", positive=True)
n, y = sp.symbols("n y", integer=True, nonnegative=True)
K, k, j = sp.symbols("K k j", integer=True, positive=True)
x = sp.Symbol("x")
alpha, p = sp.IndexedBase("alpha", positive=True), sp.IndexedBase("p")
TOTAL = sp.Sum(alpha[k], (k, 1, K))

BETA = Family(
    "MyBeta", (a, b), x, x ** (a - 1) * (1 - x) ** (b - 1) / sp.beta(a, b), sp.Interval(0, 1)
)
DIRICHLET = Family(
    "MyDirichlet",
    (alpha,),
    p,
    sp.gamma(TOTAL) * sp.Product(p[k] ** (alpha[k] - 1) / sp.gamma(alpha[k]), (k, 1, K)),
    supports.Simplex(K),
)
COIN = Model((Variable(theta, BETA(a, b)), Variable(y, symbayes.families.BINOMIAL(n, theta))))


def test_a_beta_density_in_sympy():
    assert derive(mean(theta), COIN).result == a / (a + b)
    assert derive(stat("var", theta), COIN).result == a * b / ((a + b) ** 2 * (a + b + 1))
    assert derive(stat("mode", theta), COIN).result == (a - 1) / (a + b - 2)
    assert derive(prob(y), COIN).result.subs({a: 1, b: 1, n: 4, y: 2}).evalf() == pytest.approx(0.2)


def test_a_posterior_gives_its_density():
    posterior = derive(law(theta, y), COIN).result
    assert str(posterior) == "MyBeta(a + y, b + n - y)"
    member = posterior.subs({a: 1, b: 1, n: 3, y: 1})
    assert member.support == sp.Interval.open(0, 1)
    assert sp.expand_func(member.density(x)).equals(12 * x * (1 - x) ** 2)
    assert pickle.loads(pickle.dumps(member)) == member


def test_conventions_of_one_name_keep_their_own_densities():
    by_rate, by_scale = (sp.sympify(one(1, 2)) for one in symbayes.families.named("Gamma"))
    assert (by_rate.density(x), by_scale.density(x)) == (2 * sp.exp(-2 * x), sp.exp(-x / 2) / 2)


def test_a_dirichlet_density_in_sympy():
    given = [Variable(p, DIRICHLET(alpha)), "N | p ~ Mult(n, p)", "z | p ~ Cat(p)"]
    numbers = {alpha[1]: 2, alpha[2]: 3, alpha[3]: 4}

    def value(quantity):
        return derive(quantity, given).result.subs({K: 3, j: 1}).doit().subs(numbers)

    assert value(mean(p[j])) == sp.Rational(2, 9)
    assert value(stat("var", p[j])) == sp.Rational(14, 810)
    assert value("mode(p)_1") == sp.Rational(1, 6)
    posterior = derive("p | N", given).result
    assert str(posterior.args[0].formula) == "N[k] + alpha[k]"
    assert posterior.density(p).has(sp.Product)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (((a,), x, a * b * x, sp.Interval(0, 1)), "uses b, which is not a parameter"),
        (((a,), theta, sp.exp(-a * theta**2), sp.S.Reals), "support does not ensure"),
        (((a,), x, a * x, sp.FiniteSet(1, 5)), "a support is"),
        ((("a",), x, a * x, sp.Interval(0, 1)), "not a symbol"),
        (((a,), x, "x", sp.Interval(0, 1)), "text"),
        (((a,), x, a * x, sp.Interval(0, 1), (a < 0,)), "False"),
        (((alpha,), x, alpha[1] * x, sp.Interval(0, 1)), "size=K"),
    ],
)
def test_a_bad_family_is_refused(arguments, message):
    with pytest.raises(ModelError, match=message):
        Family("Bad", *arguments)


def test_a_family_that_lacks_its_constant_is_refused():
    kernel = Family("Kernel", (a, b), x, x ** (a - 1) * (1 - x) ** (b - 1), sp.Interval(0, 1))
    with pytest.raises(ModelError, match="not 1"):
        derive(mean(x), Variable(x, kernel(a, b)))


def test_assumptions_reach_the_model_through_its_objects():
    def model(c):
        return Model((Variable(x, symbayes.families.NORMAL(c, 1)),))

    claim = "E[x] = |c|"
    assert verify(claim, model(sp.Symbol("c", positive=True))).status == "proved"
    assert verify(claim, model(sp.Symbol("c", negative=True))).status == "refuted"


@pytest.mark.parametrize(("assumption", "value", "other"), [("even", 1, -1), ("odd", -1, 1)])
def test_parity_is_kept(assumption, value, other):
    m = sp.Symbol("m", **{assumption: True})
    power = sp.Pow(-1, m, evaluate=False)
    assert verify(sp.Eq(power, value, evaluate=False)).status != "refuted"
    assert verify(sp.Eq(power, other, evaluate=False)).status not in ("proved", "confirmed")


@pytest.mark.parametrize(
    "assumption",
    ["prime", "composite", "irrational", "rational", "imaginary", "noninteger", "infinite"],
)
def test_an_assumption_that_cannot_be_kept_is_refused(assumption):
    with pytest.raises(ModelError):
        implied(sp.Symbol("c", **{assumption: True}) + x)


def test_the_assumptions_of_a_vector_hold_for_each_entry():
    assert "αₖ > 0 for k = 1, …, K" in map(str, implied(TOTAL))


HALF, THIRD = sp.Rational(1, 2), sp.Rational(1, 3)
SCALARS = {
    "Beta": (2, 3), "Bernoulli": (THIRD,), "Binomial": (5, THIRD), "Uniform": (1, 4),
    "ChiSquared": (3,), "Gamma": (2, 3), "Exponential": (3,), "Poisson": (3,),
    "Geometric": (THIRD,), "NegativeBinomial": (3, THIRD), "Normal": (1, 3),
    "GammaInverse": (3, 2), "StudentT": (5,), "Cauchy": (1, 3), "BetaPrime": (2, 3),
    "LogNormal": (1, 3), "Pareto": (HALF, 3), "BetaBinomial": (5, 2, 3),
}  # fmt: skip


def test_every_sympy_name_is_tested():
    names = {name for family in FAMILIES for name in family.sympy}
    assert names == {*SCALARS, "MultivariateBeta", "Multinomial"}


@pytest.mark.parametrize("name", SCALARS)
def test_a_stats_family_has_the_density_that_sympy_gives_it(name):
    variable = getattr(stats, name)("X", *SCALARS[name])
    point = {"Beta": THIRD, "Bernoulli": 1}.get(name, 2)
    theirs = stats.density(variable)(point)
    ours = implied(variable)[0].right.density(sp.S(point))
    assert float(ours) == pytest.approx(float(theirs))


def test_joint_variables_count_their_entries_from_zero():
    shares = stats.MultivariateBeta("B", [2, 3, 4])
    counts = stats.Multinomial("M", 6, [HALF, THIRD, HALF * THIRD])
    assert derive(stats.Expectation(shares[0])).result == sp.Rational(2, 9)
    assert evaluate(stats.Expectation(counts[1]), digits=10) == 2


def test_a_random_parameter_and_an_observation():
    rate = stats.Gamma("r", a, b)
    count = stats.Poisson("c", rate)
    found = derive(stats.Expectation(rate, sp.Eq(count, 3))).result
    assert sp.simplify(found - (a + 3) * b / (b + 1)) == 0


def test_variables_with_their_own_density():
    ramp = stats.ContinuousRV(x, 2 * x, sp.Interval(0, 1))
    cases = stats.ContinuousRV(x, sp.Piecewise((3 * x**2, (x > 0) & (x < 1)), (0, True)))
    assert derive(stats.Expectation(ramp)).result == sp.Rational(2, 3)
    assert derive(stats.Expectation(cases)).result == sp.Rational(3, 4)
    assert float(evaluate(stats.Probability(ramp < HALF))) == 0.25
    with pytest.raises(ModelError, match="give it as a Family"):
        derive(stats.Expectation(stats.Kumaraswamy("W", 2, 3)))


@pytest.mark.parametrize("value", [-2, 0, 1, 2, 5])
def test_the_first_case_that_holds_is_taken(value):
    cases = sp.Piecewise((7, x < 0), (x + 1, (x < 2) | (x > 4)), (x**2, True))
    assert evaluate(cases, [sp.Eq(x, value)]) == cases.subs(x, value)


@pytest.mark.parametrize(("side", "value"), [("+", 1), ("-", -1)])
def test_a_limit_keeps_its_side(side, value):
    assert evaluate(sp.Limit(sp.Abs(x) / x, x, 0, side), digits=10) == value


def test_every_step_converts(derivations):
    for derivation in derivations:
        for step in derivation.steps:
            both = (sp.sympify(step.previous), sp.sympify(step.expression))
            assert step.relation != "=" or sp.sympify(step).args == both


def test_the_script_derives_the_catalogue_results(capsys):
    script = Path(__file__).parents[2] / "derivations" / "from_sympy" / "densities.py"
    found = runpy.run_path(str(script), run_name="__main__")
    assert "Conjugacy: Beta(a + y, b + n - y)" in capsys.readouterr().out
    counts = {"alpha": [2, 3, 5], "N": [1, 0, 4], "n": 5, "j": 3, "a": 2, "b": 3, "y": 4}
    expected = {
        "beta": {"Mean": 2 / 5, "Variance": 1 / 25, "Mode": 1 / 3, "Predictive": 6 / 10},
        "dirichlet": {"Mean": 1 / 2, "Variance": 1 / 44, "Mode": 4 / 7, "Predictive": 9 / 15},
    }
    for family, values in expected.items():
        for title, value in values.items():
            function = found[family][title].function()
            names = function.__signature__.parameters.keys() & counts.keys()
            assert function(**{name: counts[name] for name in names}) == pytest.approx(value)
