"""Notation that the reader has to interpret: a true formula holds, and one that is off does not."""

import pytest

from symbayes import verify

BETA = ["X ~ Beta(a, b)"]
COIN = [r"\theta \sim Beta(a, b)", r"Y \mid \theta \sim Bin(n, \theta)"]
FLIPS = [r"\mu \sim Beta(a, b)", r"x_n \sim Bern(\mu), n = 1, \dots, N", r"m = \sum_n x_n"]
DIE = [r"\theta \sim Dir(\alpha)", r"N \mid \theta \sim Mult(n, \theta)"]
WAIT = [r"X \sim Exp(\lambda)", "s, t > 0"]
LAWS = ["q = Beta(a, b)", "p = Beta(c, d)"]

# The ? is 1 in the true formula and 2 in the false one.
CASES = [
    (BETA, r"E[(X - \mu)^2] = \frac{ab}{(a+b)^2 (a+b+?)}"),
    (BETA, r"F(x; a, b) = ? - F(1 - x; b, a)"),
    (BETA, r"\log f(x) = (a - ?) \log x + (b - 1) \log(1 - x) + \text{const}"),
    (BETA, r"\text{Beta}(a, b) = \frac{x^{a-?} (1-x)^{b-1}}{B(a, b)}"),
    (BETA, r"E[X] = \frac{1}{B(a, b)} \int_0^1 ? x^a (1-x)^{b-1}"),
    (BETA, r"\langle \ln x \rangle_{p(x)} = ? \psi(a) - \psi(a + b)"),
    ([*BETA, "a, b > 1"], r"x_{\text{mode}} = \frac{a - ?}{a + b - 2}"),
    (COIN, r"\hat\theta_{MLE} = ? y/n, \quad 0 < y < n"),
    (COIN, r"\arg\max_\theta L(\theta) = ? y/n, \quad 0 < y < n"),
    (COIN, r"I(\theta) = \frac{? n}{\theta (1 - \theta)}"),
    (COIN, r"p(\theta|y) = \frac{? p(y|\theta) p(\theta)}{\int_0^1 p(y|t) p(t) \, dt}"),
    (COIN, r"\text{posterior} \propto \theta^{a+y-?} (1-\theta)^{b+n-y-1}"),
    (COIN, r"p(\theta | n, k) \propto_\theta \theta^{a+k-?} (1-\theta)^{b+n-k-1}"),
    (COIN, r"Beta(a, b) \times Bin(n, \theta) \propto Beta(a + y, b + n - ? y)"),
    (COIN, r"\delta^\pi(y) = E^\pi[\theta | y] = \frac{a + ? y}{a + b + n}"),
    (COIN, r"h(y, \theta) = ? f(y | \theta) \pi(\theta)"),
    (BETA, r"f(x) = \frac{?}{B_{a,b}} x^{a-1} (1-x)^{b-1} 1_{[0,1]}(x)"),
    (BETA, r"F(x) = \frac{? B(x; a, b)}{\Beta{}(a, b)}"),
    (BETA, r"\gamma_1 = \frac{2 (b - a) \sqrt{a + b + ?}}{(a + b + 2) \sqrt{ab}}"),
    ([r"X \sim \beta'(a, b)", "b > 2"], r"E[X] = \frac{a}{b - ?}"),
    (DIE, r"cov[\theta_1 \theta_2] = -\frac{\alpha_1 \alpha_2}{\alpha_0^2 (\alpha_0 + ?)}"),
    (FLIPS, r"p(x = 1 \mid \mathcal{D}) = \frac{m + ? a}{N + a + b}"),
    (FLIPS, r"P(x_{N+1} = 1 \mid x_{1:N}) = \frac{N \bar{x} + ? a}{N + a + b}"),
    (DIE, r"p(X = j \mid N) = \frac{\alpha_j + ? N_j}{\alpha_0 + n}"),
    (
        DIE,
        r"\int \cdots \int \prod_k \theta_k^{\alpha_k - ?} d\theta_1 \cdots d\theta_K = B(\alpha)",
    ),
    (WAIT, r"P(X > s + t \mid X > s) = P(X > ? t)"),
    (WAIT, r"E[X \mid X > s] = s + ?/\lambda"),
    (LAWS, r"\mathbb{E}_q\left[\log \frac{q(x)}{p(x)}\right] = ? KL(q \| p)"),
    (LAWS, r"H(q, p) = H(q) + ? KL(q \| p)"),
    (["X ~ Bern(p)"], r"H(X) = -? p \log_2 p - (1 - p) \log_2(1 - p)"),
    (["(p, q, r) ~ Dir(a, b, c)"], "E[q] = ? b/(a + b + c)"),
    ([r"y_i \sim N(0, 1)"], r"y^T y = ? \sum_i y_i^2"),
    ([r"\log X \sim N(0, 1)"], r"E[X] = e^{?/2}"),
    ([], r"\mathbb{E}_{X \sim \mathrm{Beta}(a, b)}[X] = \frac{? a}{a + b}"),
    ([], r"\Gamma(n + 1) = n (n - 1) \cdots 2 \cdot 1 \cdot ?, \quad n \in \mathbb{N}"),
    (
        [],
        r"B(\alpha) = \frac{? \prod_k \Gamma(\alpha_k)}{\Gamma(\|\alpha\|_1)}, \quad \alpha_k > 0",
    ),
]


@pytest.mark.parametrize(("givens", "claim"), CASES)
def test_the_verdict_follows_the_meaning(givens, claim):
    true, false = (claim.replace("?", "{" + digit + "}") for digit in "12")
    assert verify(true, givens, seconds=60).status in ("proved", "confirmed", "conditional")
    assert verify(false, givens, seconds=60, repair=False).status == "refuted"
