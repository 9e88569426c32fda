"""Each spelling reads as the term that prints like the text beside it."""

import pytest

from symbayes.printing import text
from symbayes.reader import read_distribution, read_givens, read_quantity

BETA = ("X ~ Beta(a, b)",)
COIN = (r"\theta \sim \mathrm{Beta}(a, b)", r"y \mid \theta \sim \mathrm{Bin}(n, \theta)")
DIE = (
    r"\theta \sim \mathrm{Dir}(\alpha_1, \dots, \alpha_K)",
    r"N \mid \theta \sim Mult(n, \theta)",
)
COUNTS = (r"\lambda \sim Gamma(a, b)", r"y_i \mid \lambda \sim Poisson(\lambda), i = 1, \dots, n")

# Every spelling in a row reads as the first, which is itself checked against the printed form.
SPELLINGS = [
    (BETA, "E[X]", [
        r"\mathbb{E}[X]", r"\mathbb E X", r"\mathrm{E}(X)", r"\operatorname{E}\!\left[X\right]",
        r"\E[X]", "𝔼[X]", r"\langle X \rangle", r"\left< X \right>", r"E\{X\}", "EX", "mean(X)",
        r"{\rm E}(X)", r"\text{E[X]}", r"\text{E}\[X\]", "E(x)", "E（X）", r"\\mathrm{E}[X]",
        r"\mathbf{E}\bigl[X\bigr]", r"\text{Mean}", r"\operatorname{\mathbb{E}}[X]",
    ]),
    (BETA, "Var(X)", [
        r"\mathrm{Var}[X]", "var(X)", "V[X]", r"\mathbb{V}ar(X)", r"\Var X", r"\mathrm{D}(X)",
        r"\text{Variance}", r"\operatorname{var}\left(X\right)", r"\mathrm{Var[X]}",
    ]),
    (BETA, "SD(X)", ["sd(X)", "std(X)", r"\sigma(X)", r"\text{Standard deviation}"]),
    (BETA, "E[X²]", ["E X^2", "E[X**2]", "E(X^{2})", r"\langle X^2 \rangle"]),
    (BETA, "E[X]²", [r"\mathbb{E}^2[X]", "(E X)^2", "E(X)^2"]),
    (BETA, "E[(X − a)²]", ["E(X - a)^2"]),
    (BETA, "H(X)", [r"\mathrm{h}(X)", r"\mathcal{H}[X]", "entropy(X)", "H(p(X))"]),
    (BETA, "mode(X)", [r"\text{Mode}[X]", r"\arg\max_x f(x)", r"\operatorname*{arg\,max}_x p(x)"]),
    (BETA, "p(X = x)", [
        "f_X(x)", "f(x)", "p(x)", "f(x; a, b)", r"f(x \mid a, b)", "f(x, a, b)", "pdf(X, x)",
        "f_{a,b}(x)", r"f_{\text{Beta}}(x)", r"\Pr(X = x)",
    ]),
    (BETA, "P(X ≤ x)", ["F(x)", "F_X(x)", "cdf(X, x)", r"\mathbb{P}(X \le x)", "P(X <= x)"]),
    (BETA, "P(0.1 < X < 0.5)", ["P(.1 < X < .5)"]),
    (BETA, "M_X(t)", ["M(t)", "mgf(X, t)"]),
    (BETA, "quantile(X, 0.9)", ["ppf(X, 0.9)"]),
    (BETA, "Beta(1 − x | b, a)", ["f(1 - x; b, a)", "dbeta(1 - x, b, a)"]),
    (COIN, "E[θ | y]", [
        r"E[\theta | y]", r"E(\theta \vert y, n, a, b)", r"E_{\theta | y}[\theta]", "E[theta|Y=y]",
        r"\mathbb{E}\left[\left.\theta\right|y\right]",
        r"E\left[\theta \middle| \mathcal{D}\right]",
        r"\text{posterior mean}", r"\mathbb{E}_{p(\theta \mid y)}[\theta]",
        r"E[\theta | \text{data}]",
    ]),
    (COIN, "mode(θ | y)", [r"\hat\theta_{MAP}", r"\arg\max_\theta \log p(\theta | y)", "MAP(θ)"]),
    (COIN, "p(θ | y)", [
        r"\pi(\theta|y)", r"\xi(\theta \given y)", r"g(\theta | y)", r"f_{\Theta|Y}(\theta|y)",
        r"\mathrm{p}(\theta \mid y, m)",
    ]),
    (COIN, "θ | y", [r"(\theta \mid y)"]),
    (COIN, "Bin(y | n, θ)", [r"\mathrm{Bin}(y; \theta, n)", "dbinom(y, n, theta)"]),
    (COIN, "∫₀¹ p(y | θ) p(θ) dθ", [r"\int p(y|\theta) p(\theta) \,\mathrm{d}\theta"]),
    (COIN, "KL(p(θ | y) || p(θ))", [r"D_{\mathrm{KL}}[\theta \mid y \,\|\, \theta]"]),
    (DIE, "∑_{k=1}^K αₖ", [
        r"\sum_k \alpha_k", r"\sum \alpha_k", r"{\sum }_{k=1}^K {\alpha }_k",
        r"\sum\limits^K_{k=1}\alpha_k",
        r"\alpha_1 + \dots + \alpha_K", r"\alpha_1 + \alpha_2 + \cdots + \alpha_K", "sum(alpha)",
        r"\Sigma_{k=1}^K \alpha_k", "Sum(alpha[k], (k, 1, K))", r"\sum_{1 \le k \le K} \alpha_k",
    ]),
    (DIE, "∏_{k=1}^K Γ(αₖ)", [r"\Gamma(\alpha_1) \cdots \Gamma(\alpha_K)"]),
    (DIE, "∑_{k ≠ j} αₖ", [r"\sum_{k=1, k \ne j}^K \alpha_k"]),
    (DIE, "∑_{k=1}^K (αₖ + Nₖ)", [r"\sum_k \alpha_k + N_k"]),
    (DIE, "B(α + N)", [r"B(\boldsymbol\alpha + \mathbf{N})"]),
    (DIE, "C(n; N₁, …, N_K)", [r"\binom{n}{N_1 N_2 \dots N_K}", r"{n \choose N_1, \ldots, N_K}"]),
    (DIE, "mode(θ | N)ⱼ", [r"\hat\theta_j^{MAP}", r"\hat{\theta}_{j,\mathrm{MAP}}"]),
    (DIE, "E[θⱼ]", [r"E[\theta]_j", "E[theta[j]]"]),
    (DIE, "p(θ | N)", [r"p(\theta_1, \dots, \theta_K | N_{1:K})", r"p(\theta_{-j}, \theta_j | N)"]),
    (COUNTS, "∑_{i=1}^n yᵢ", [r"\sum_i Y_i", r"\Sigma y_i", "y_1 + ... + y_n"]),
    (COUNTS, "E[λ | y]", [r"E[\lambda | y_1, \ldots, y_n]", r"E[\lambda | \{y_i\}]"]),
    ((), "C(n, k)", [
        r"\binom nk", r"{n \choose k}", "binomial(n, k)", "choose(n, k)", "C^n_k", "{}^nC_k",
        r"\begin{pmatrix} n \\ k \end{pmatrix}",
        r"\left(\begin{array}{c} n \\ k \end{array}\right)",
    ]),
    ((), "B(a, b)", [r"\mathrm{B}(a,b)", r"\Beta(a,b)", "beta(a, b)", r"\operatorname{Beta}(a,b)"]),
    ((), "Γ(a)", [r"\Gamma (a)", r"\Gamma{(a)}", "gamma(a)", r"\Gamma\left[a\right]"]),
    ((), "ψ(a)", [r"\Psi(a)", r"\psi^{(0)}(a)", "digamma(a)", "polygamma(0, a)"]),
    ((), "ψ′(a)", [r"\psi'(a)", r"\psi_1(a)", r"\psi^{(1)}(a)", "trigamma(a)"]),
    ((), "Iₓ(a, b)", ["I(x; a, b)", "pbeta(x, a, b)", "betainc(a, b, x)"]),
    ((), "B(x; a, b)", ["B_x(a, b)"]),
    ((), "₁F₁(a; b; t)", ["{}_1F_1(a, b, t)", "hyp1f1(a, b, t)"]),
    ((), "a/(a + b)", [r"\frac a{a+b}", r"{a \over a + b}", r"\dfrac{a}{a+b}", "a ÷ [a + b]"]),
    ((), "(1 − x)^(b − 1)", ["(1-x{)}^{b-1}", "(1-x)**(b-1)", r"{\left(1-x\right)}^{b-1}",
        "(1−x)ᵇ⁻¹"]),
    ((), "e^(−x)", [r"\exp(-x)", r"\exp\{-x\}", r"\exp{-x}", "e^-x", r"\mathrm{e}^{-x}"]),
    ((), "log(2π)", [r"\log 2\pi", r"\ln(2 \pi)"]),
    ((), "a log b + c", [r"a \ln b + c"]),
    ((), "√π", [r"\sqrt\pi", "sqrt(pi)"]),
    ((), "1/2", [r"\frac12", r"\tfrac{1}{2}", "½"]),
    ((), "x¹¹", ["x^11", "x^{11}", "x**11"]),
    ((), "θ^(y₁) (1 − θ)", ["theta^y1 (1-theta)", "theta^y_1*(1-theta)", "θ**y_1 (1-θ)"]),
    ((), "1000", [r"1\,000", "1{,}000"]),
    ((), "0.125", [r"12.5\%"]),
    ((), "1.5 × 10⁻⁶", ["1.5e-6", r"1.5 \times 10^{-6}"]),
    ((), "θ̂ + y\u0304 + α₀", [r"\widehat{\theta} + \overline y + \alpha_0",
        "thetahat + y_bar + alpha0"]),
    ((), "|a − b|", [r"\left| a - b \right|", r"\lvert a-b \rvert", "abs(a - b)"]),
    ((), "∫₀¹ x^a dx", [
        r"\int_0^1 \mathrm{d}x\, x^a", r"{\int }_0^{1}{x}^{a}dx",
        r"\int_{x=0}^{x=1} x^a \mathop{dx}",
        r"\int_{[0,1]} x^a \text{d}x", "integrate(x**a, (x, 0, 1))",
    ]),
    ((), "∫₀¹ (x + 2a) dx", [r"\int_0^1 x + 2a \, dx"]),
    ((), "d/dx log Γ(x)", [r"\frac{\partial \ln\Gamma(x)}{\partial x}"]),
    ((), "[x²]₀¹", [r"\left. x^2 \right|_0^1", r"x^2 \Big|_{x=0}^1"]),
    ((), "∏_{i=0}^{n − 1} (a + i)", [r"a(a+1)\cdots(a+n-1)"]),
    ((), "μ(1 − μ)", [r"\mu \cdot (1 - \mu)", r"\mu\left[1-\mu\right]", "mu*(1-mu)",
        r"\mu.(1-\mu)"]),
    ((), "1[x > 0]", [r"\mathbb{1}_{\{x > 0\}}", "I(x > 0)", r"\mathbb{I}[x>0]"]),
]  # fmt: skip


@pytest.mark.parametrize(("givens", "shown", "others"), SPELLINGS, ids=[r[1] for r in SPELLINGS])
def test_spellings(givens, shown, others):
    context = read_givens(givens)
    for spelling in (shown, *others):
        assert text(read_quantity(spelling, context)) == shown, spelling


def test_a_script_takes_one_character_in_latex():
    assert text(read_quantity(r"\theta^11", read_givens())) == "θ¹ · 1"
    assert text(read_quantity("x^11", read_givens(latex=True))) == "x¹ · 1"


def test_decimals_are_exact():
    assert read_quantity("0.1", read_givens()).value * 10 == 1


def test_macros_with_arguments():
    macros = [
        r"\newcommand{\intd}[1]{\,\mathrm{d}{#1}}",
        r"\newcommand\pow[2][2]{#2^{#1}}",
        r"\def\half#1{\frac{#1}{2}} \DeclareMathOperator{\vr}{Var} \let\th\theta",
    ]
    context = read_givens([*macros, r"\th \sim Beta(a, b)"])
    found = read_quantity(r"\int_0^1 \pow{x} \pow[3]{y} \intd{x} + \half{\vr(\th)}", context)
    assert text(found) == "∫₀¹ x² y³ dx + Var(θ)/2"


def test_a_lone_distribution():
    assert text(read_distribution("Beta(5, 3)", read_givens())) == "Beta(5, 3)"
    assert read_distribution("B(5, 3)", read_givens()) is None
