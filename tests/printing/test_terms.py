from fractions import Fraction

import pytest

from symbayes.model import families as family
from symbayes.model import functions as f
from symbayes.model import quantities as q
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.model import Model
from symbayes.model.substitution import vector
from symbayes.model.variables import Variable
from symbayes.printing import latex, text
from symbayes.printing.phrases import merged

alpha, beta, theta, a, b, x, y, n, j, k, K, N = t.symbols("alpha beta theta a b x y n j k K N")
total = t.Sum(alpha[k], k, t.ONE, K)

CASES = [
    (t.Add((alpha + 1, t.Neg(t.ONE))), "(α + 1) − 1", r"(\alpha + 1) - 1"),
    (beta + n - y, "β + n − y", r"\beta + n - y"),
    (a - (b - x), "a − (b − x)", "a - (b - x)"),
    (a - -b, "a − (−b)", "a - (-b)"),
    (a + t.term(-2) * b, "a − 2b", "a - 2 b"),
    (a * -b, "a(−b)", "a (-b)"),
    ((-a) ** 2, "(−a)²", "(-a)^2"),
    (-(a**2), "−a²", "-a^2"),
    (t.term(-1) ** n, "(−1)^n", "(-1)^n"),
    ((a**b) ** x, "(a^b)^x", "(a^b)^x"),
    (x**11, "x¹¹", "x^{11}"),
    (t.term(2) * 3, "2 · 3", r"2 \cdot 3"),
    (t.term(2) * Fraction(1, 2), "2 · 1/2", r"2 \cdot \frac{1}{2}"),
    (t.term(Fraction(1, 2)) ** n, "(1/2)^n", r"\left(\frac{1}{2}\right)^n"),
    (a / (b * x), "a/(b x)", r"\frac{a}{b x}"),
    ((a / b) / x, "(a/b)/x", r"\frac{a/b}{x}"),
    (x ** (a / (b + 1)), "x^(a/(b + 1))", "x^{a/(b + 1)}"),
    (t.Num(Fraction(1, 10), "0.10"), "0.10", "0.10"),
    (t.Num(Fraction(1, 500000), "2e-6") ** 2, "(2 × 10⁻⁶)²", r"(2 \times 10^{-6})^2"),
    (f.log(x) * y, "log(x) y", r"\log(x) \, y"),
    (f.log(x) ** 2, "(log x)²", r"(\log x)^2"),
    (f.log(x * y), "log(x y)", r"\log(x y)"),
    (f.factorial(n - 1), "(n − 1)!", "(n - 1)!"),
    (f.exp(-x) ** 2, "(e^(−x))²", "(e^{-x})^2"),
    (f.polygamma(1, x), "ψ′(x)", r"\psi'(x)"),
    (total + 1, "∑_{k=1}^K αₖ + 1", r"\sum_{k=1}^K \alpha_k + 1"),
    (total * x, "(∑_{k=1}^K αₖ) x", r"\left(\sum_{k=1}^K \alpha_k\right) x"),
    (t.Prod(alpha[k], k, t.ONE, K, (j,)), "∏_{k ≠ j} αₖ", r"\prod_{k \neq j} \alpha_k"),
    (t.Integral(x + 1, x, t.ZERO, t.ONE), "∫₀¹ (x + 1) dx", r"\int_0^1 (x + 1) \, dx"),
    (t.Sym("thetahat")[j], "θ̂ⱼ", r"\hat{\theta}_j"),
    (t.Sym("alpha_0")[k], "α_{0,k}", r"\alpha_{0,k}"),
    (t.Sym("xprime") ** 2, "x′²", "{x'}^2"),
    (t.Sym("rate_max"), "rateₘₐₓ", r"\mathit{rate}_{\mathrm{max}}"),
    (family.GAMMA(3, 1), "Gamma(3, 1)", r"\mathrm{Gamma}(3, 1)"),
    (
        family.DIRICHLET(vector(alpha, K)),
        "Dir(α₁, …, α_K)",
        r"\mathrm{Dir}(\alpha_1, \dots, \alpha_K)",
    ),
    (f.vector_beta(t.Seq(alpha[k] + N[k], k, K, brief=True)), "B(α + N)", r"B(\alpha + N)"),
    (Density(family.BETA(a, b), x), "Beta(x | a, b)", r"\mathrm{Beta}(x \mid a, b)"),
    (q.mean(theta, y), "E[θ | y]", r"\mathbb{E}[\theta \mid y]"),
    (q.Chance((a < x, x <= b)), "P(a < x ≤ b)", r"P(a < x \leq b)"),
    (q.stat("mode", theta)[j], "mode(θ)ⱼ", r"\mathrm{mode}(\theta)_j"),
]


@pytest.mark.parametrize(("term", "unicode", "tex"), CASES, ids=[case[2] for case in CASES])
def test_spelling(term, unicode, tex):
    assert (text(term), latex(term)) == (unicode, tex)


def test_inline_fractions_have_a_slash():
    assert latex((a - 1) / (2 * b), inline=True) == "(a - 1)/(2 b)"


def test_an_integer_of_any_length():
    assert text(t.term(10**5000)) == "1" + "0" * 5000


def test_bounds_are_merged():
    conditions = [x > 0, a > 1, x < 1, t.Whole(j), j >= 1, j <= K]
    assert list(map(text, merged(conditions))) == ["0 < x < 1", "a > 1", "j = 1, …, K"]


def test_a_model_displays(katex):
    model = Model((Variable(theta, family.BETA(a, b)), Variable(y, family.BERNOULLI(theta), n)))
    assert repr(model).count("yᵢ | θ ~ Bernoulli(θ) for i = 1, …, n") == 1
    assert katex(model._repr_latex_()) == 1


def _every_kind_of_term():
    shapes = vector(alpha, K)
    special = {"indicator": (x > 0,), "vector_beta": (shapes,), "multinomial": (n, shapes)}
    yield from (case[0] for case in CASES)
    for name, arity in f.ARITY.items():
        for first in (x, a / (b + 1)):
            yield t.Call(name, special.get(name, (first, a, b)[:arity])) ** 2
    for name, arity in q.STATISTICS.items():
        yield q.stat(name, *(x, y)[:arity], given=(n,))
    for one in family.FAMILIES:
        yield from (one.density, one.support, *one.domain)
    yield t.Bracket(x * a, x, t.ZERO, t.INF)
    yield t.Limit(1 / n, n, t.INF)
    yield t.Deriv(x**a, x, 2)
    yield t.SimplexIntegral(theta[j], theta, K, (j,))
    yield t.CountsSum(N[j], N, K, n)
    yield t.Sym(r"a%b&\input{c}#$")


def test_pdflatex_accepts_every_kind_of_term(pdflatex):
    body = "\n".join(rf"\[{latex(term)}\]" for term in _every_kind_of_term())
    head = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    assert pdflatex(head + body + r"\end{document}").pdf.exists()


def test_katex_accepts_every_kind_of_term(katex):
    terms = list(_every_kind_of_term())
    assert katex("\n".join(f"$${latex(term)}$$" for term in terms)) == len(terms)
