import pytest

from symbayes import Notation, SymbayesError, derive
from symbayes.model import quantities as q
from symbayes.model.terms import Sym, symbols
from symbayes.printing import latex, text
from symbayes.printing.names import parse

theta, x, j = symbols("theta x j")


@pytest.mark.parametrize("written", ["thetahat_0", r"\hat{\theta}_0", r"\hat\theta_{0}", "θ̂₀"])
def test_a_name_may_be_plain_latex_or_unicode(written):
    assert parse(written).plain == "thetahat_0"


def test_a_letter_takes_its_decorated_forms_along():
    notation = Notation({"θ": r"\rho"})
    assert text(theta[j] + Sym("thetahat") + Sym("theta_0"), notation) == "ρⱼ + ρ̂ + ρ₀"


def test_renames_are_simultaneous():
    swapped = derive("beta.mean", notation={"alpha": "beta", "beta": "alpha"})
    assert "E[θ] = β/(β + α)" in swapped.text()


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ({}, r"\mathbb{E}[x] + \mathrm{Var}(x)"),
        ({"operators": "upright", "brackets": "square"}, r"\mathrm{E}[x] + \mathrm{Var}[x]"),
        ({"operators": "italic", "brackets": "round"}, r"E(x) + \mathrm{Var}(x)"),
    ],
)
def test_operator_styles(style, expected):
    assert latex(q.mean(x) + q.stat("var", x), Notation(**style)) == expected


@pytest.mark.parametrize(
    ("name", "rename"),
    [
        ("beta.mean", {"alpha": "beta"}),
        ("beta.mean", {"alpha": "a", "beta": "a"}),
        ("dirichlet.mean", {"j": "k"}),  # the index of summation
        ("dirichlet.mode", {"theta": "lambda"}),  # the multiplier, which only the steps have
    ],
)
def test_a_collision_is_refused(name, rename):
    with pytest.raises(SymbayesError, match="writes both"):
        derive(name, notation=rename)


@pytest.mark.parametrize("new", ["", "a+b", r"\input{x}y z", "2", "a%"])
def test_a_rename_must_be_a_symbol(new):
    with pytest.raises(SymbayesError, match="not a symbol"):
        Notation({"theta": new})


def test_bolstad():
    written = derive("beta-binomial.posterior", notation="bolstad").text()
    assert "p | y ~ Beta(a + y, b + n − y)" in written
    assert "f(p | y)" in written


def test_a_preset_moves_a_letter_that_it_takes():
    assert "KL(Beta(a, b) || Beta(α, β))" in derive("beta.kl", notation="bolstad").text()


def test_murphy():
    written = derive("dirichlet-multinomial.predictive", notation="murphy").latex()
    assert r"p(X = j \mid \mathcal{D})" in written
    assert r"\frac{\alpha_j + N_j}{\alpha_0 + N}" in written
    assert r"\mathcal{D} = (N_1, \dots, N_K)" in written
    assert "Beta(a, b)" in derive("beta.mean", notation="murphy").text()
