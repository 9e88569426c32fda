"""Each lemma against numbers inside its conditions, and against a counterexample outside them."""

from itertools import islice
from pathlib import Path

import pytest

from symbayes import numeric
from symbayes.derivation.checking import failing_step, prove
from symbayes.errors import DoesNotExist
from symbayes.kernel import library, rules
from symbayes.kernel.argument import Chain, Step
from symbayes.model import functions as f
from symbayes.model.model import Model
from symbayes.model.supports import POSITIVE, UNIT
from symbayes.model.terms import INF, ONE, ZERO, Bracket, Integral, symbols
from symbayes.reader import read_claim, read_givens

DIRICHLET = r"\theta \sim Dir(\alpha_1, \dots, \alpha_K)"


def read(claim, given):
    reading = next(iter(read_claim(claim, read_givens(given.split("; ") if given else []))))
    return reading.links[0].relation, reading.model


@pytest.mark.parametrize(
    ("lemma", "claim", "given", "conditions"),
    [
        ("definition", "Var(X) = E[(X - E[X])^2]", "X ~ Gamma(a, b)", ""),
        (
            "gamma-integral",
            r"\int_0^\infty x^{p-1} e^{-r x} dx = \Gamma(p)/r^p",
            "",
            "p > 0, r > 0",
        ),
        ("beta-integral", r"\int_0^1 x^{p-1} (1-x)^{q-1} dx = B(p, q)", "", "p > 0, q > 0"),
        (
            "beta-integral",
            r"\int_0^\infty x^{p-1} (1+x)^{-q} dx = B(p, q-p)",
            "",
            "p > 0, q > p",
        ),
        (
            "dirichlet-integral",
            r"E[1/\theta_j] = (\sum_k \alpha_k - 1)/(\alpha_j - 1)",
            DIRICHLET,
            "αⱼ > 1",
        ),
        (
            "gaussian-integral",
            r"\int_{-\infty}^\infty e^{-a x^2} dx = \sqrt{\pi/a}",
            "",
            "a > 0",
        ),
        ("power-rule", r"\int_1^\infty x^{-p} dx = 1/(p-1)", "", "p > 1"),
        (
            "differentiation-under-the-integral",
            r"\int_0^1 x^{p-1} \log x \, dx = -1/p^2",
            "",
            "p > 0",
        ),
        ("change-of-variable", r"\int_c^\infty e^{-x} dx = e^{-c}", "", ""),
        (
            "fubini",
            r"E[\sum_k \theta_k \log\theta_k] = \sum_k E[\theta_k \log\theta_k]",
            DIRICHLET,
            "",
        ),
        ("binomial-theorem", r"\sum_{k=0}^n \binom{n}{k} z^k = (1+z)^n", "z > 0", ""),
        ("binomial-theorem", r"\sum_{k=0}^\infty z^k = 1/(1-z)", "z > 0", "z < 1"),
        ("exponential-series", r"\sum_{k=0}^\infty k z^k/k! = z e^z", "z > 0", ""),
        (
            "hypergeometric-sum",
            r"\sum_{k=0}^n \binom{n}{k} B(a+k, b+n-k) = B(a, b)",
            "a > 0; b > 0",
            "",
        ),
        (
            "hypergeometric-sum",
            r"\sum_{k=0}^\infty B(a+k, b) = B(a, b-1)",
            "a > 0; b > 0",
            "b > 1",
        ),
        ("limit", r"\lim_{n \to \infty} (a + n)/(b + 2n) = 1/2", "a > 0; b > 0", ""),
        ("stationary-point", "mode(X) = (a-1)/b", "X ~ Gamma(a, b)", "a > 1"),
        ("least-value", r"\arg\min_d E[(X - d)^2/X] = (a-1)/b", "X ~ Gamma(a, b)", "a > 1"),
        (
            "lagrange",
            r"mode(\theta)_j = (\alpha_j - 1)/(\sum_k \alpha_k - K)",
            DIRICHLET,
            "αₖ > 1 for k = 1, …, K",
        ),
    ],
)
def test_a_lemma_states_its_conditions_and_holds_under_them(lemma, claim, given, conditions):
    relation, model = read(claim, given)
    proof = prove(relation, model)
    assert lemma in proof.lemmas
    assert ", ".join(map(str, proof.conditions)) == conditions
    model = model.assuming(*proof.conditions)
    for point in islice(numeric.points([relation], model), 2):
        assert numeric.compare(relation, model, point, 30).holds


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        # Zero denominators and poles of Γ.
        ("(a - 1)/(a + b - 2) = 0", "a = 1; b = 1"),
        ("0/0 = 1", ""),
        (r"\Gamma(0)/\Gamma(0) = 1", ""),
        (r"\Gamma(x+1) = x \Gamma(x)", "x = 0"),
        # Negative bases.
        (r"\sqrt{x^2} = x", ""),
        (r"(x^2)^{1/2} = x", "x < 0"),
        (r"\log(x^2) = 2 \log(x)", "x < 0"),
        (r"\log(x y) = \log(x) + \log(y)", "x < 0; y < 0"),
        (r"(x y)^a = x^a y^a", "x < 0; y < 0"),
        (r"(x^2)^a = x^{2a}", ""),
        (r"\sqrt{(1-x)^2} = 1 - x", "x > 0"),
        # Divergent integrals and series.
        (r"\int_0^1 x^{-2} dx = -1", ""),
        (r"\int_{-1}^1 x^{-2} dx = -2", ""),
        (r"\int_0^\infty x^{-3/2} e^{-x} dx = \Gamma(-1/2)", ""),
        (r"\int_0^\infty e^{x} dx = -1", ""),
        (r"\int_0^2 (1-x)^{-2} dx = -2", ""),
        (r"\int_{-\infty}^\infty x/(1+x^2) dx = 0", ""),
        (r"\sum_{k=0}^\infty 2^k = -1", ""),
        (r"\sum_{k=0}^\infty (-1)^k = 1/2", ""),
        ("E[1/X] = (a+b-1)/(a-1)", "X ~ Beta(a, b); a < 1"),
        # An inner mean of 0 that hides a divergent outer one.
        ("E[X/Y] = 0", "X ~ N(0, 1); Y ~ N(0, 1)"),
        ("E[X/Y] = 0", "X ~ N(0, 1); Y ~ Exponential(1)"),
        ("E[X] = m", "t ~ Gamma(1/2, 1/2); X | t ~ N(m, 1/t)"),
        ("E[X] = 0", "Y ~ InverseGamma(1, 1); X | Y ~ Uniform(-Y, Y)"),
        ("E[y - r] = 0", "r ~ InverseGamma(1/4, 1); y | r ~ Poisson(r)"),
        # A stationary point that is a minimum, or outside the support.
        ("mode(X) = 1/2", "X ~ Beta(1/2, 1/2)"),
        ("mode(X) = (a-1)/(a+b-2)", "X ~ Beta(a, b); a < 1; b > 1"),
        # i = j, K = 2, n = 0 and empty sums.
        (
            r"E[\theta_i \theta_j] = E[\theta_i]^2 \alpha_0/(\alpha_0+1)",
            DIRICHLET + r"; i = j; \alpha_0 = \sum_k \alpha_k",
        ),
        (r"\theta_1 + \theta_2 < 1", DIRICHLET),
        (r"\sum_{k=3}^K \alpha_k > 0", DIRICHLET),
        (r"\sum_{k=1}^n x_k > 0", r"x_k > 0; n \in \mathbb{Z}; n \geq 0"),
        ("E[X] > 0", "X ~ Binomial(n, p)"),
        (r"\sum_{k=1}^n 1 = n", "n = -2"),
        (r"\sum_{k=0}^n z^k = (1 - z^{n+1})/(1-z)", "z = 1"),
    ],
)
def test_nothing_is_proved_outside_the_conditions(claim, given):
    relation, model = read(claim, given)
    try:
        proof = prove(relation, model)
    except DoesNotExist:
        proof = None
    assert proof is None


x, t, s = symbols("x t s")


@pytest.mark.parametrize(
    ("start", "end", "rule", "details"),
    [
        # 1/t has a pole inside the range.
        (
            Integral(-(t**-2), t, -ONE, ONE),
            Bracket(1 / t, t, -ONE, ONE),
            rules.BY_PARTS,
            (ONE, 1 / t),
        ),
        # t = s² is not monotone there.
        (
            UNIT.total(t, t),
            Integral(2 * s**3, s, -ONE, ONE),
            rules.PUT,
            (t, s**2, s, -ONE, ONE),
        ),
        # t = 2s does not end at 1.
        (UNIT.total(t, t), UNIT.total(4 * s, s), rules.PUT, (t, 2 * s, s, ZERO, ONE)),
        # The integrand changes sign, and the two orders give 1/2 and −1/2.
        (
            UNIT.total(UNIT.total((s - t) / (s + t) ** 3, t), s),
            UNIT.total(UNIT.total((s - t) / (s + t) ** 3, s), t),
            rules.EXCHANGE,
            (),
        ),
        (Bracket(f.exp(t), t, ZERO, INF), -ONE, rules.AT_THE_ENDS, ()),
        (POSITIVE.total(f.exp(-t), t), ONE, rules.INDUCTION, (POSITIVE.total(f.exp(-t), t),)),
    ],
)
def test_a_guided_lemma_checks_its_details(start, end, rule, details):
    step = Step("=", end, rule(*details).words, by=rule(*details))
    assert failing_step(Chain(start, (step,), Model())) == step


def test_the_manual_lists_every_lemma():
    manual = (Path(__file__).parents[2] / "docs" / "lemmas.md").read_text(encoding="utf-8")
    assert [lemma for lemma in sorted(library.LEMMAS) if f"`{lemma}`" not in manual] == []
