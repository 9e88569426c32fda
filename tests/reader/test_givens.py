"""Givens become a model, whatever their order and spelling."""

from dataclasses import replace
from itertools import permutations

import pytest
import sympy

from symbayes.model import families
from symbayes.model.model import Definition, Model
from symbayes.model.terms import Sym, symbols, term
from symbayes.model.variables import Variable
from symbayes.printing import text
from symbayes.printing.models import model_text
from symbayes.reader import read_givens, read_quantity, read_question

DRAWS = "yᵢ | θ ~ Poisson(θ) for i = 1, …, n"
MODELS = [
    ([r"X \sim \mathcal{B}e(a, b)"], "X ~ Beta(a, b)"),
    ([r"X ~ \beta(a, b)", r"a, b > 1"], "X ~ Beta(a, b); a > 1; b > 1"),
    (["X ~ Beta(a, b)", "a = b = 2"], "X ~ Beta(a, b); a = 2; b = 2"),
    (["X ~ Beta(a, b)", "(a, b) = (2, 3)"], "X ~ Beta(a, b); a = 2; b = 3"),
    (["X ~ Gamma(shape, rate)"], "X ~ Gamma(shape, rate)"),
    ([r"X \sim U[0, 1]"], "X ~ Uniform(0, 1)"),
    ([r"X ~ \mathcal{E}(\lambda)"], "X ~ Exponential(λ)"),
    ([r"X \sim \mathcal{G}(p)"], "X ~ Geometric(p)"),
    ([r"X \sim \chi^2_k"], "X ~ Gamma(k/2, 1/2)"),
    ([r"v \sim \text{Inv-}\chi^2(\nu, s)"], "v ~ InvGamma(ν/2, ν s/2)"),
    ([r"1/\sigma^2 \sim Gamma(a, b)"], "σ² ~ InvGamma(a, b)"),
    ([r"X \sim N(\mu, \sigma^2)"], "X ~ N(μ, σ²); σ > 0"),
    (["theta ~ beta(1, 1); y ~ binomial(10, theta);", "y = 7"],
     "θ ~ Beta(1, 1); y | θ ~ Bin(10, θ); y = 7"),
    ([r"P \sim Beta(a, b)", r"X \mid P = p \sim Bin(n, p)"], "P ~ Beta(a, b); X | P ~ Bin(n, P)"),
    (["θ ~ Gamma(a, b)", r"y_1, \dots, y_n \mid \theta \overset{iid}{\sim} Poi(\theta)"],
     f"θ ~ Gamma(a, b); {DRAWS}"),
    (["θ ~ Gamma(a, b)", "y[i] ~ poisson(theta), i in 1:n"], f"θ ~ Gamma(a, b); {DRAWS}"),
    (["θ ~ Gamma(a, b)", r"p(y | \theta) = \prod_{i=1}^n \frac{\theta^{y_i} e^{-\theta}}{y_i!}"],
     f"θ ~ Gamma(a, b); {DRAWS}"),
    ([r"\pi(\theta) = 2 e^{-2\theta}"], "θ ~ Exponential(2)"),
    (["f(x) = 3x^2, 0 < x < 1"], "x ~ Beta(3, 1)"),
    (["x^2 (1 - x), 0 < x < 1"], "x ~ Beta(3, 2)"),
    ([r"f(x) = \begin{cases} 2x & 0 < x < 1 \\ 0 & \text{otherwise} \end{cases}"],
        "x ~ Beta(2, 1)"),
    (["p(t) ∝ exp(-|t|)"], "p(t) ∝ e^(−|t|)"),
    (["f(x) = 1/w, 0 < x < w"], "x ~ Uniform(0, w)"),
    ([r"P(X = x) = (1 - p)^{x - 1} p, \quad x = 1, 2, \ldots"], "X ~ Geometric(p)"),
    ([r"p(\theta) \propto 1", "y | θ ~ Bin(n, θ)"], "θ ~ Uniform(0, 1); y | θ ~ Bin(n, θ)"),
    ([r"p(\theta) \propto \prod_{k=1}^K \theta_k^{\alpha_k - 1}"], "θ ~ Dir(α₁, …, α_K)"),
    (["θ ~ Beta(a, b)", r"L(\theta) = \theta^s (1 - \theta)^t"],
     "θ ~ Beta(a, b); p(𝒟 | θ) = θ^s (1 − θ)^t; s ≥ 0; t ≥ 0"),
    ([r"(X_1, X_2, X_3) \sim Dir(2, 3, 5)"], "X ~ Dir(2, 3, 5)"),
    ([r"\theta \sim Dir(\alpha_1, \dots, \alpha_J)", r"\alpha > 1"],
     "θ ~ Dir(α₁, …, α_J); αₖ > 1 for k = 1, …, J"),
    ([r"\theta \sim Dir_J(\alpha)", r"\alpha_k = c/J"], "θ ~ Dir(α); α = (c/J, …, c/J)"),
    (["X ~ Beta(a, b)", "E[X] = 0.5", "v = Var(X)"], "X ~ Beta(a, b); v = Var(X); E[X] = 0.5"),
    (["θ ~ Beta(a, b)", "y | θ ~ Bin(n, θ)", "θ | y ~ Beta(c, d)"],
     "θ ~ Beta(a, b); y | θ ~ Bin(n, θ); θ | y ~ Beta(c, d)"),
    ([r"n \text{ is a positive integer}", r"x \in ]0, 1["], "n ∈ ℤ; n ≥ 1; 0 < x < 1"),
    (["X ~ Beta(a, b)", "Y ~ Beta(c, d)", r"X \perp Y"], "X ~ Beta(a, b); Y ~ Beta(c, d)"),
]  # fmt: skip


@pytest.mark.parametrize(("givens", "model"), MODELS)
def test_models(givens, model):
    assert model_text(read_givens(givens).model) == model


def test_order_does_not_matter():
    givens = [
        r"\lambda \sim \G(a, b)",
        r"y_i \mid \lambda \sim Poisson(\lambda x_i), \quad i = 1, \ldots, n",
        r"p(\lambda) = \frac{1}{\Gamma(a) b^a} \lambda^{a-1} e^{-\lambda/b}",
        r"\lambda \mid y \sim Gamma(c, d)",
        r"\newcommand{\G}{\mathrm{Gamma}}",
    ]
    (model,) = {read_givens(order).model for order in permutations(givens)}
    assert model.variables[0].dist.family is families.GAMMA_SCALE
    assert model.equations[0].right.family is families.GAMMA_SCALE


@pytest.mark.parametrize(
    ("givens", "conventions"),
    [
        (["X ~ Gamma(a, b)"], ["rate", "scale"]),
        (["X ~ Gamma(a, scale=b)"], ["scale"]),
        (["X ~ Gamma(rate=b, shape=a)"], ["rate"]),
        (["X ~ Gamma(a, b)", "Gamma(x; k, s) = x^(k-1) exp(-x/s) / (Γ(k) s^k)"], ["scale"]),
        (["X ~ Gamma(a, b)", "f(x) ∝ x^(a-1) exp(-b x)"], ["rate"]),
        (["X ~ N(m, s)"], ["variance", "precision", "standard deviation"]),
        (["X ~ N(m, s^2)"], ["variance"]),
        (["X ~ LogNormal(m, s^2)"], ["variance"]),
        (["X ~ Normal(mu=0, sigma=2)"], ["standard deviation"]),
        ([families.GAMMA_SCALE, "X ~ Gamma(a, b)"], ["scale"]),
    ],
)
def test_conventions(givens, conventions):
    usual = read_givens(givens)
    others = list(usual.alternatives())
    assert [
        one.model.variables[0].dist.family.convention for one in (usual, *others)
    ] == conventions
    assert all(one.notes for one in others)


def test_a_letter_can_be_both_a_vector_and_its_total():
    context = read_givens([r"\theta \sim Dir(\alpha_1, \dots, \alpha_K)", r"\alpha_k = \alpha/K"])
    entry, total = (read_quantity(one, context) for one in (r"\alpha_j", r"\alpha"))
    assert context.model.expand(entry) == total / Sym("K")


def test_counts_defined_by_indicators_are_a_vector():
    context = read_givens(
        [
            r"\theta \sim Dir(\alpha_1, \dots, \alpha_J)",
            r"x_i \sim Cat(\theta)",
            r"N_k = \sum_{i=1}^n I(x_i = k)",
        ]
    )
    assert text(context.model.expand(read_quantity("N_j", context))) == "∑_{i=1}^n 1[xᵢ = j]"
    assert context.model.definitions[0].value.size == Sym("J")


def test_a_question_adds_to_the_model():
    context = read_givens([r"\mu \sim N(0, 1)", r"y_i \sim N(\mu, 1)"])
    _, model = read_question(r"E[\mu^r \mid y] - \bar{y}, r > 0", context)
    assert "y\u0304 = (∑_{i=1}^n yᵢ)/n; r > 0" in model_text(model)
    assert not context.model.conditions


def test_extending_leaves_the_context_alone():
    context = read_givens("X ~ Beta(a, b)")
    assert text(context.extended("a > 1").model.conditions[0]) == "a > 1"
    assert not context.model.conditions


def test_model_objects_mix_with_text():
    x, shape, b = symbols("X shape b")
    variable = Variable(x, families.BETA(shape, b))
    context = read_givens([variable, Definition(b, term(2)), shape > 1, "c = shape + b"])
    assert model_text(context.model) == "X ~ Beta(shape, b); b = 2; c = shape + b; shape > 1"
    model = Model((variable,))
    assert read_givens(model).model is model


def test_sympy_relations_bring_their_assumptions():
    a, b = sympy.Symbol("a", positive=True), sympy.Symbol("b")
    assert model_text(read_givens(b > a).model) == "a > 0; b > a"


def test_a_family_of_the_users_own():
    own = replace(families.BETA, name="Kw", aliases=("Kumaraswamy",))
    assert read_givens("X ~ Kw(a, b)", [own]).model.variables[0].dist.family is own


@pytest.mark.parametrize(
    ("density", "support"),
    [
        ("p(t) ∝ exp(-|t|)", "(−∞, ∞)"),
        ("p(t) ∝ 1/(1 + t^2)", "(−∞, ∞)"),
        ("p(t) ∝ t^2 exp(-t^2)", "(0, ∞)"),
        (r"p(t) \propto t^2 \exp(-t^2), -\infty < t < \infty", "(−∞, ∞)"),
        ("p(t) ∝ 1/t", "(0, ∞)"),
        ("p(t) ∝ t^(-1/2) (1 - t)^(-1/2)", "(0, 1)"),
    ],
)
def test_the_support_of_a_formula(density, support):
    assert text(read_givens(density).model.variables[0].dist.support) == support


@pytest.mark.parametrize(
    "density",
    [
        r"p(x) = \frac{2a m^{2a}}{x^{2a+1}}, \quad x > m",
        r"\mathrm{Powerlaw}(t; c, d) = \frac{2d c^{2d}}{t^{2d+1}}, \quad t > c",
        r"\mathrm{Powerlaw}(t \mid c, d) = \frac{2d c^{2d}}{t^{2d+1}} \mathbb{I}(t \ge c)",
    ],
)
def test_an_unknown_family_is_known_by_its_density(density):
    context = read_givens([r"X \sim \mathrm{Powerlaw}(m, a)", density])
    (variable,) = context.model.variables
    assert text(variable.dist.density(Sym("u"))).replace(" ·", "") == "2a m^(2a)/u^(2a + 1)"
    assert text(variable.dist.support) == "(m, ∞)"
    named = read_quantity("Powerlaw(u | m, a)", context).dist
    assert named.density(Sym("u")) == variable.dist.density(Sym("u"))
    assert not context.model.conditions


def test_numbered_names_keep_their_spelling():
    context = read_givens(["X1 ~ Beta(a1, b1)", "c2 = a1 (1 + b1)"])
    found = read_quantity(r"f(x1) + a_1 b1 + c2", read_givens(context.givens, latex=False))
    assert {symbol.name for symbol in found.free} == {"X1", "x1", "a1", "b1", "c2"}


def test_a_question_may_list_its_unknowns():
    assert text(read_quantity("a, b", read_givens("X ~ Beta(a, b)"))) == "(a, b)"
