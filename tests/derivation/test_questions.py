"""Typed questions, each with its answer and its conditions."""

import pytest

import symbayes
from symbayes import CannotDerive, DoesNotExist, ModelError
from symbayes.derivation.checking import failing_step
from symbayes.derivation.methods import derive
from symbayes.reader import read_givens, read_question
from symbayes.verification.evaluation import crosscheck

BETA = "X ~ Beta(a, b)"
COIN = "p ~ Beta(a, b); y | p ~ Binomial(n, p)"
DIRICHLET = r"\theta \sim Dir(\alpha_1, \dots, \alpha_K)"
DIE = DIRICHLET + r"; N | \theta \sim Multinomial(n, \theta)"
GAMMA = "X ~ Gamma(a, b)"
NORMAL = "X ~ Normal(m, v)"


def argued(question, given):
    return derive(*read_question(question, read_givens(given.split("; ") if given else [])))


ANSWERS = [
    ("E[X_j]", "X ~ Dirichlet(2, 2, 2)", "1/3", ""),
    ("E[X]", "t ~ Gamma(a, b); X | t ~ Normal(m, 1/t)", "m", "2a > 1"),
    ("E[X Y]", NORMAL + "; Y ~ Uniform(a, b)", "m(a + b)/2", ""),
    ("X^2", "X ~ Normal(0, 1)", "Gamma(1/2, 1/2)", ""),
    ("p(Y)", BETA + "; Y = log(X/(1-X))", "e^(a Y)/(B(a, b) (e^Y + 1)^(a + b))", ""),
    ("mode(X/(1-X))", BETA, "(a − 1)/(b + 1)", "a > 1"),
    ("E[min(X, Y)]", "X ~ Exponential(a); Y ~ Exponential(b)", "1/(a + b)", ""),
    ("P(X > Y)", "X ~ Beta(a, 1); Y ~ Beta(b, 1)", "a/(a + b)", ""),
    (r"E[\log(\theta_i + \theta_j)]", DIRICHLET, "ψ(αᵢ + αⱼ) − ψ(α₀)", "i ≠ j"),
    (r"E[\theta_i/(\theta_i + \theta_j)]", DIRICHLET, "αᵢ/(αᵢ + αⱼ)", "i ≠ j"),
    ("mode(X)", "X ~ Binomial(n, p)", "⌊p(n + 1)⌋", "⌊p(n + 1)⌋ ≠ p(n + 1)"),
    ("mode(X)", "X ~ Binomial(10, 0.3)", "3", ""),
    ("quantile(X, q)", "X ~ Exponential(r)", "−(log(1 − q))/r", "q > 0, q < 1"),
    (
        r"\theta | x",
        DIRICHLET + r"; x | \theta \sim Cat(\theta)",
        "Dir(α₁ + 1[x = 1], …, α_K + 1[x = K])",
        "",
    ),
    (
        r"mode(\theta | N)_j",
        r"\theta \sim Dir(a, \dots, a); N | \theta \sim Mult(n, \theta)",
        "(a + Nⱼ − 1)/(K a + n − K)",
        "a + Nₖ > 1 for k = 1, …, K",
    ),
    ("E[N_1]", "t ~ Dirichlet(a, b, c); N | t ~ Multinomial(n, t)", "n a/(a + b + c)", ""),
    ("P(X > 2)", BETA, "0", ""),
    ("P(X <= 1/2)", "X ~ Binomial(n, p)", "(1 − p)^n", ""),
    (
        "P(X <= k)",
        "X ~ Binomial(n, p)",
        "∑_{t=0}^k C(n, t) p^t (1 − p)^(n − t)",
        "k ∈ ℤ, k ≤ n, k ≥ 0",
    ),
    ("E[1/(1 + X)]", "X ~ Binomial(n, p)", "1/(p(n + 1)) − (1 − p)^(n + 1)/(p(n + 1))", ""),
    ("2X", BETA, "2u^(a − 1) (2 − u)^(b − 1)/(2^(a + b) B(a, b))", "u > 0, u < 2"),
    ("Var(1/X)", BETA, "b(a + b − 1)/((a − 2) (a − 1)²)", "a > 2"),
    ("E[X/(1-X)]", BETA, "a/(b − 1)", "b > 1"),
    ("E[X^r (1-X)^s]", BETA, "B(a + r, b + s)/B(a, b)", "a + r > 0, b + s > 0"),
    ("E[X log(X)]", BETA, "a ψ(a)/(a + b) − a ψ(a + b)/(a + b) + b/(a + b)²", ""),
    ("Cov(log(X), log(1-X))", BETA, "−ψ′(a + b)", ""),
    ("E[log(X/(1-X))]", BETA, "ψ(a) − ψ(b)", ""),
    ("Var(log(X/(1-X)))", BETA, "ψ′(a) + ψ′(b)", ""),
    ("E[(X - E[X])^6]", "X ~ Beta(2, 3)", "67/131250", ""),
    ("sd(X)", BETA, "√(a b)/((a + b) √(a + b + 1))", ""),
    ("P(X > c)", BETA, "1 − I_c(a, b)", "c > 0, c < 1"),
    ("P(X <= 1/2)", "X ~ Beta(3, 2)", "5/16", ""),
    (
        "E[|X - a/(a+b)|]",
        BETA,
        "2 B(b/(a + b); b, a + 1)/B(a, b) − 2a I_{b/(a + b)}(b, a)/(a + b)",
        "",
    ),
    ("p(Y)", BETA + "; Y = X/(1-X)", "Y^(a − 1)/(B(a, b) (Y + 1)^(a + b))", "Y > 0"),
    ("Y", "X ~ Beta(a, 1); Y = -log(X)", "Gamma(1, a)", ""),
    ("mode(X)", "X ~ Beta(1, 3)", "0", ""),
    ("median(X)", "X ~ Beta(a, 1)", "1/2^(1/a)", ""),
    ("median(X)", "X ~ Beta(a, a)", "1/2", ""),
    ("E[X]", "X ~ Beta(63*10^12, 30)", "2100000000000/2100000000001", ""),
    ("Var(p | y)", COIN, "(a + y)(b + n − y)/((a + b + n)² (a + b + n + 1))", ""),
    ("mode(p | y)", COIN, "(a + y − 1)/(a + b + n − 2)", "a + y > 1, b + n − y > 1"),
    ("Cov(p, y)", COIN, "n a b/((a + b)² (a + b + 1))", ""),
    ("y", COIN, "BetaBin(n, a, b)", ""),
    ("E[p | y]", COIN + "; a = 2; b = 3; n = 10; y = 7", "3/5", ""),
    (
        "p | y",
        "p ~ Beta(a, b); y_i | p ~ Bernoulli(p), i = 1, ..., n",
        "Beta(a + ∑_{i=1}^n yᵢ, b + n − ∑_{i=1}^n yᵢ)",
        "",
    ),
    (
        "p | y",
        "p(p) ∝ 1/(p(1-p)), 0 < p < 1; y | p ~ Binomial(n, p)",
        "Beta(y, n − y)",
        "y > 0, n > y",
    ),
    ("Var(X)", "X ~ BetaBinomial(n, a, b)", "n a b(n + a + b)/((a + b)² (a + b + 1))", ""),
    ("Skew(X)", "X ~ Binomial(n, p)", "(1 − 2p)/√(n p(1 − p))", ""),
    ("E[exp(t X)]", "X ~ Binomial(n, p)", "(p e^t + 1 − p)^n", ""),
    ("H(X)", "X ~ Bernoulli(p)", "−(1 − p) log(1 − p) − p log p", ""),
    (r"Corr(\theta_i, \theta_j)", DIRICHLET, "−√(αᵢ αⱼ)/√((α₀ − αᵢ)(α₀ − αⱼ))", "i ≠ j"),
    (r"E[\theta_j/(1 - \theta_j)]", DIRICHLET, "αⱼ/(α₀ − αⱼ − 1)", "α₀ − αⱼ > 1"),
    (r"Cov(\log \theta_i, \log \theta_j)", DIRICHLET, "−ψ′(α₀)", "i ≠ j"),
    (r"E[\sum_k \theta_k^2]", DIRICHLET, "(∑_{k=1}^K αₖ² + α₀)/(α₀(α₀ + 1))", ""),
    (
        r"E[-\sum_k \theta_k \log \theta_k]",
        DIRICHLET,
        "ψ(α₀) − (∑_{k=1}^K αₖ ψ(αₖ))/α₀ − (K − 1)/α₀",
        "",
    ),
    (r"mode(\theta_j)", DIRICHLET, "(αⱼ − 1)/(α₀ − 2)", "αⱼ > 1, α₀ − αⱼ > 1"),
    (r"E[\theta]", DIRICHLET, "(α₁/α₀, …, α_K/α₀)", ""),
    (r"E[\prod_k \theta_k^{r_k}]", DIRICHLET, "B(α + r)/B(α)", "αₖ + rₖ > 0 for k = 1, …, K"),
    ("E[X]", "X ~ Dirichlet(2, 3, 4)", "(2/9, 1/3, 4/9)", ""),
    ("mode(X)", "X ~ Dirichlet(2, 3, 4)", "(1/6, 1/3, 1/2)", ""),
    ("Cov(X_1, X_2)", "X ~ Dirichlet(a, b, c)", "−a b/((a + b + c)² (a + b + c + 1))", ""),
    ("X_1 + X_2", "X ~ Dirichlet(a, b, c)", "Beta(a + b, c)", ""),
    (r"Var(\theta_j | N)", DIE, "(αⱼ + Nⱼ)(α₀ − αⱼ + n − Nⱼ)/((α₀ + n)² (α₀ + n + 1))", ""),
    (r"N_j | \theta", DIE, "Bin(n, θⱼ)", ""),
    ("N_j", DIE, "BetaBin(n, αⱼ, α₀ − αⱼ)", ""),
    (
        "Var(X_j)",
        r"X \sim DirMult(n, \alpha_1, \dots, \alpha_K)",
        "n αⱼ(n + ∑_{k=1}^K αₖ)(∑_{k=1}^K αₖ − αⱼ)/((∑_{k=1}^K αₖ)² (∑_{k=1}^K αₖ + 1))",
        "",
    ),
    ("Var(X)", GAMMA, "a/b²", ""),
    ("mode(X)", GAMMA, "(a − 1)/b", "a > 1"),
    ("H(X)", GAMMA, "log Γ(a) − log b − (a − 1) ψ(a) + a", ""),
    ("E[exp(t X)]", GAMMA, "b^a/(b − t)^a", "b > t"),
    (
        "KL(Gamma(a, b) || Gamma(c, d))",
        "",
        "c log(b/d) − log Γ(a) + log Γ(c) + (a − c) ψ(a) − a(b − d)/b",
        "a > 0, b > 0, c > 0, d > 0",
    ),
    ("1/X", GAMMA, "InvGamma(a, b)", ""),
    ("c X", GAMMA + "; c > 0", "Gamma(a, b/c)", ""),
    ("X + Y", GAMMA + "; Y ~ Gamma(c, b)", "Gamma(a + c, b)", ""),
    ("X/(X + Y)", GAMMA + "; Y ~ Gamma(c, b)", "Beta(a, c)", ""),
    ("P(X > t)", "X ~ Exponential(r); t > 0", "e^(−r t)", ""),
    ("median(X)", "X ~ Exponential(r)", "(log 2)/r", ""),
    ("Var(X)", "X ~ InverseGamma(a, b)", "b²/((a − 2) (a − 1)²)", "a > 2"),
    ("Var(X)", "X ~ Poisson(r)", "r", ""),
    ("X + Y", "X ~ Poisson(r); Y ~ Poisson(s)", "Poisson(r + s)", ""),
    ("KL(Poisson(r) || Poisson(s))", "", "r log(r/s) + s − r", "r > 0, s > 0"),
    ("Var(X)", "X ~ Geometric(p)", "(1 − p)/p²", ""),
    ("Var(X)", "X ~ NegativeBinomial(r, p)", "r(1 − p)/p²", ""),
    ("Var(X)", "X ~ Uniform(a, b)", "(b − a)²/12", ""),
    ("H(X)", "X ~ Uniform(a, b)", "log(b − a)", ""),
    ("E[X^4]", NORMAL, "m⁴ + 6m² v + 3v²", ""),
    ("H(X)", NORMAL, "1/2 · log(2π v) + 1/2", ""),
    ("E[exp(t X)]", NORMAL, "exp(t(2m + v t)/2)", ""),
    (
        "KL(Normal(m, v) || Normal(u, w))",
        "",
        "1/2 · log(w/v) + (v − w + (m − u)²)/(2w)",
        "v > 0, w > 0",
    ),
    ("c X + d", NORMAL + "; c > 0", "N(m c + d, v c²)", ""),
    ("X + Y", NORMAL + "; Y ~ Normal(u, w)", "N(m + u, v + w)", ""),
    (r"Var(\bar{y})", "y_i ~ Poisson(r), i = 1, ..., n", "r/n", ""),
    (r"\sum_j Cov(\theta_i, \theta_j)", DIRICHLET, "0", ""),
    (
        r"E[\theta_j | x]",
        DIRICHLET + r"; x_i | \theta \sim Cat(\theta), i = 1, \dots, n",
        "(αⱼ + ∑_{i=1}^n 1[xᵢ = j])/(α₀ + n)",
        "",
    ),
    ("E[X_1]", "X ~ Dirichlet(1, 2, 3, 4, 5, 6, 7, 8)", "1/36", ""),
    ("Var(X_1)", "X ~ DirichletMultinomial(50, (1, 2, 3))", "500/9", ""),
    ("(a, b)", BETA + "; mode(X) = 0.3; a + b = 12", "(4, 8)", ""),
    ("E[|X|]", "X ~ Normal(0, v)", "√(2v)/√π", ""),
    ("P(X <= c)", NORMAL, "Φ((c − m)/√v)", ""),
    ("E[X | y]", NORMAL + "; y | X ~ Normal(X, w)", "(m w + v y)/(v + w)", ""),
    (
        "t | y",
        "t ~ Gamma(a, b); y_i | t ~ Normal(m, 1/t), i = 1, ..., n",
        "Gamma(a + n/2, b + 1/2 · ∑_{i=1}^n (m − yᵢ)²)",
        "",
    ),
    (
        "r | y",
        "r ~ Gamma(a, b); y_i | r ~ Gamma(s, r), i = 1, ..., n",
        "Gamma(a + n s, b + ∑_{i=1}^n yᵢ)",
        "",
    ),
    ("Var(y)", "r ~ Gamma(a, b); y | r ~ Poisson(r)", "a(b + 1)/b²", ""),
    ("E[X]", "p(X) = c X^2, 0 < X < 1", "3/4", ""),
    ("E[X]", "p(X) = a m^a / X^(a+1), X > m; a > 0; m > 0", "m a/(a − 1)", "a > 1"),
    (
        "E[X]",
        "p(X) = a b X^(a-1) (1 - X^a)^(b-1), 0 < X < 1; a > 0; b > 0",
        "Γ(1/a) Γ(b + 1)/((a b + 1) Γ(b + 1/a))",
        "",
    ),
    ("E[X]", "p(X) = k X^(k-1) exp(-X^k), X > 0; k > 0", "Γ(1 + 1/k)", ""),
    ("Var(X)", "X ~ Student(nu, m, v)", "ν v/(ν − 2)", "ν > 2"),
]


@pytest.mark.parametrize(("question", "given", "answer", "conditions"), ANSWERS)
def test_answers(question, given, answer, conditions):
    argument = argued(question, given)
    assert str(argument.results[0].right) == answer
    assert ", ".join(map(str, argument.conditions)) == conditions
    assert not any(map(failing_step, argument.chains()))
    crosscheck(argument, 15)  # It raises if the numeric side disagrees with a line.


@pytest.mark.parametrize(
    ("question", "given", "error", "cause"),
    [
        ("E[1/X]", "X ~ Beta(1, 2)", DoesNotExist, "diverges"),
        ("E[exp(X)]", "X ~ Exponential(1)", DoesNotExist, "diverges"),
        ("mode(X)", "X ~ Beta(1, 1)", DoesNotExist, "not unique"),
        ("mode(X)", "X ~ Poisson(3)", DoesNotExist, "both 2 and 3"),
        ("mode(X)", "X ~ Beta(1/2, 3)", DoesNotExist, "unbounded at 0"),
        ("mode(X)", "X ~ Dirichlet(1/2, 2, 2)", DoesNotExist, "unbounded"),
        (
            "E[p | y]",
            "p(p) ∝ 1/(p(1-p)), 0 < p < 1; y | p ~ Binomial(5, p); y = 0",
            DoesNotExist,
            "improper",
        ),
        (
            "p | y",
            "p ~ Beta(a, b); y | p ~ Normal(p, 1)",
            CannotDerive,
            "not conjugate.*does not fit",
        ),
        ("E[X]", "p(X) = X^2, 0 < X < 1", ModelError, "total 1/3"),
        ("E[X]", "X ~ Beta(0, 1)", ModelError, "positive"),
        ("p | y", COIN + "; n = 3; y = 4", ModelError, "y ≤ n"),
        ("a", BETA + "; E[X] = 1/2; Var(X) = 1/2", ModelError, "no parameters"),
    ],
)
def test_refusals_name_their_cause(question, given, error, cause):
    with pytest.raises(error, match=cause):
        argued(question, given)


def test_a_family_from_a_script_is_derived_like_any_other():
    x, a, b = symbayes.symbols("x a b")
    density = a * b * x ** (a - 1) * (1 - x**a) ** (b - 1)
    family = symbayes.Family(
        "Kumaraswamy", (a, b), x, density, symbayes.supports.UNIT, (a > 0, b > 0)
    )
    model = symbayes.Model((symbayes.Variable(x, family(2, 3)),))
    derivation = symbayes.derive(symbayes.quantities.mean(x), given=model)
    assert str(derivation.result) == "16/35"
    assert derivation.crosscheck(digits=30).digits >= 30


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        (r"E[X_j] = \alpha_j/(\alpha_1 + \alpha_2 + \alpha_3)", "proved"),
        (r"E[X_j] = \alpha_1/(\alpha_1 + \alpha_2 + \alpha_3)", "refuted"),
    ],
)
def test_a_free_index_picks_an_entry_of_a_vector_that_is_written_out(claim, status):
    assert symbayes.verify(claim, [r"X ~ Dir(\alpha_1, \alpha_2, \alpha_3)"]).status == status
