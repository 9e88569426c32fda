import pickle
import subprocess
import sys

import pytest
import sympy as sp

import symbayes
from symbayes import Family, Model, SymbayesError, Variable, derive, families, symbols

a, b = sp.symbols("a b")


def test_a_named_result():
    alpha, beta = sp.symbols("alpha beta")
    mode = derive("beta.mode")
    assert mode.result == (alpha - 1) / (alpha + beta - 2)
    assert mode.conditions == (alpha > 1, beta > 1)
    assert repr(mode).startswith("<Derivation beta.mode: θ̂ = (α − 1)/(α + β − 2) if α > 1 and")


def test_abbreviations_are_written_out():
    alpha, (j, k, K) = sp.IndexedBase("alpha"), sp.symbols("j k K")
    assert derive("dirichlet.mean").result == alpha[j] / sp.Sum(alpha[k], (k, 1, K))


def test_every_result_converts(derivations):
    for derivation in derivations:
        name = derivation.name
        assert all(isinstance(value, sp.Basic) for value in derivation.results.values()), name
        assert all(isinstance(value, sp.Basic) for value in derivation.conditions), name


def test_a_typed_quantity():
    odds = derive("E[X/(1-X)]", given=["X ~ Beta(a, b)"])
    assert (odds.result, odds.conditions) == (a / (b - 1), (b > 1,))
    assert odds.steps[-1].relation == "="
    assert all(step.reason for step in odds.steps)
    assert odds.crosscheck(digits=60).digits == 60


def test_a_function_of_a_random_variable_asks_for_its_distribution():
    assert derive("1 - X", "X ~ Beta(a, b)").result.args == (b, a)


def test_a_variance_is_one_symbol():
    given = ["x ~ N(0, sigma^2)", "sigma^2 ~ InvGamma(a, b)"]
    mean = derive("E[sigma^2 | x]", given, notation={"sigma": "s"})
    assert "E[s² | x]" in mean.text()
    assert mean.at(a=2, b=1, x=2).result == 2


def test_a_number_gets_its_decimal():
    mean = derive("E[X]", "X ~ Beta(2, 5)")
    assert mean.result == sp.Rational(2, 7)
    assert mean.text().endswith("E[X] ≈ 0.285714\n")


def test_one_given_may_stand_alone():
    assert derive("Var(1/X)", "X ~ Beta(a, b)").conditions == (a > 2,)


def test_model_objects():
    x, shape = symbols("x a")
    model = Model((Variable(x, families.BETA(shape, 1)),))
    assert derive(symbayes.quantities.mean(x), model).result == a / (a + 1)


def test_sympy_expressions_keep_their_symbols():
    from sympy import stats

    c, d = sp.symbols("c d", positive=True)
    assert derive(stats.Expectation(1 / stats.Beta("X", c, d)), c > 1).result == (c + d - 1) / (
        c - 1
    )


def test_a_family_of_the_callers():
    x, c = symbols("x c")
    power = Family("Power", (c,), x, c * x ** (c - 1), symbayes.supports.UNIT, (c > 0,))
    assert derive("E[X]", "X ~ Power(a)", families=[power]).result == a / (a + 1)


@pytest.mark.parametrize(
    ("quantity", "given", "cause"),
    [
        ("beta.men", (), "did you mean beta.mean"),
        ("dirichlet", (), "dirichlet.mean"),
        ("beta.mean", ["alpha = 2"], "has its own model"),
        (sp.Eq(a, b), (), "verify"),
        (3.5, (), "text or an expression"),
    ],
)
def test_bad_questions(quantity, given, cause):
    with pytest.raises(SymbayesError, match=cause):
        derive(quantity, given)


@pytest.mark.parametrize("option", ["detail", "layout", "notation"])
def test_bad_options(option):
    with pytest.raises(SymbayesError, match="other"):
        derive("beta.mean").latex(**{option: "other"})


def test_notebook_displays(katex):
    mode = derive("beta.mode")
    assert katex(mode._repr_markdown_()) == katex(mode._repr_latex_()) > 5


def test_a_derivation_can_be_pickled():
    worked = derive("beta.mean").at(alpha=1, beta=2)
    assert pickle.loads(pickle.dumps(worked)).latex() == worked.latex()


def test_every_export_exists():
    assert all(getattr(symbayes, name) is not None for name in symbayes.__all__)


def test_output_is_the_same_in_every_process():
    command = [sys.executable, "-m", "symbayes", "derive", "dirichlet-m*", "--no-crosscheck"]
    runs = {subprocess.check_output(command, env={"PYTHONHASHSEED": seed}) for seed in "12"}
    assert len(runs) == 1
