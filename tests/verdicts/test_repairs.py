"""A refuted claim gets the smallest edit that verifies, in its author's spelling."""

import pytest

from symbayes.reader import read_givens, read_quantity
from symbayes.verification.verdicts import verify
from symbayes.verification.verdicts.clutter import clutter
from symbayes.verification.verdicts.patches import applied

BETA = [r"X \sim \mathrm{Beta}(\alpha, \beta)"]
COIN = [r"\theta \sim Beta(a, b)", r"y \mid \theta \sim Bin(n, \theta)"]

SMALL = [
    ([], r"B(a,b)=\Gamma (a)\Gamma (b)/\Gamma («+b|a+b»)"),
    (BETA, r"E[X] = \frac{«\beta|\alpha»}{\alpha+\beta}"),
    (BETA, r"E[X] = \frac{\alpha}{\alpha«-|+»\beta}"),
    (BETA, r"E[X] = \frac{«a|\alpha»}{«a|\alpha»+\beta}"),
    (BETA, r"E[X] = \frac{\alpha}{\alpha+\beta«+1|»}"),
    (BETA, r"E[X] = «|\»frac{\alpha}{\alpha+\beta}"),
    (BETA, r"Var(X) = \frac{\alpha\beta}{(\alpha+\beta)«|^2»(\alpha+\beta+1)}"),
    (BETA, r"mode(X) = \frac{\alpha-1}{\alpha+\beta-«1|2»}"),
    (BETA, r"1 - X \sim \mathrm{Beta}(«\alpha, \beta|\beta, \alpha»)"),
    (BETA, r"p(x) \propto x^«\alpha-1|{\alpha-1}» (1-x)^{\beta-1}"),
    (BETA, r"p(x) \propto x^{\alpha«|-1»} (1-x)^{\beta«|-1»}"),
    (COIN, r"\theta \mid y \sim Beta(a + y, b + n«| - y»)"),
    (["X ~ Poisson(r)"], r"P(X = k) = e^{«|-»r} r^k / k!"),
    (["X ~ Beta(α, β)"], "E[X] = α/(α + «α|β»)"),
    (["X ~ Beta(a, b)"], "Var(X) = a*b/((a+b)**«3|2»*(a+b+1))"),
    (["X ~ Beta(5, 3)"], "Var(X) = «0.027|0.026»"),
    (["X ~ Beta(5, 3)"], r"Var(X) = «2.7|2.6»\%"),
    (["X ~ Beta(5, 3)"], "1000 E[X] ≈ «700|600»"),
    ([], r"\sqrt«{2}{8}|{\frac{2}{8}}» = 0.5"),
    ([], r"\frac{B(a+1,b)}{B(a«+|,»b)} = \frac{a}{a+b}"),
    (["X ~ Beta(a, b)"], "E[X] «>|<» 1"),
    (["X ~ Beta(a, b)"], "E[X] = B(a+1,b)/B(a,«a|b») = a/(a+b«+1|»)"),
]


def versions(marked):
    wrong = right = ""
    for place, part in enumerate(marked.replace("»", "«").split("«")):
        old, new = part.split("|") if place % 2 else (part, part)
        wrong, right = wrong + old, right + new
    return wrong, right


@pytest.mark.parametrize(("given", "marked"), SMALL, ids=[marked for _, marked in SMALL])
def test_a_slip_is_undone(given, marked):
    wrong, right = versions(marked)
    repair = verify(wrong, given, 60).repair
    assert repair.text == right
    assert applied(wrong, repair.edits) == right
    assert not repair.derived


def test_the_diagnostic_marks_the_place():
    assert str(verify(r"B(a,b)=\Gamma (a)\Gamma (b)/\Gamma (+b)", [], 60)).splitlines() == [
        "refuted: the two sides differ",
        "  |",
        r"1 | B(a,b)=\Gamma (a)\Gamma (b)/\Gamma (+b)",
        "  |                             ^^^^^^^^^^^",
        "  = read as: B(a, b) = Γ(a) Γ(b)/Γ(b)",
        "  = at a = 2, b = 3: left 1/12, right 1",
        r"  = help: \Gamma (a+b) makes it true (proved)",
    ]


def test_a_missing_normaliser_is_put_in():
    verdict = verify(r"p(x) = x^{\alpha-1}(1-x)^{\beta-1}", BETA, 60)
    assert verdict.suggestion.endswith(r"x^{\alpha-1}(1-x)^{\beta-1}")
    assert verify(verdict.suggestion, BETA, 60).status == "proved"
    assert r"\propto" not in verdict.suggestion


def test_without_a_small_edit_the_value_is_derived():
    repair = verify(r"E[X^2] = \sqrt{17}", BETA, 60).repair
    assert repair.derived
    assert repair.text.startswith(r"E[X^2] = \frac")
    assert verify(repair.text, BETA, 60).status == "proved"


def test_a_symbol_from_nowhere_is_pointed_out():
    verdict = verify(r"E[\theta \mid y] = (a+k)/(a+b+n)", COIN, 60)
    assert verdict.strays == ("k",)
    assert "k appears" in str(verdict)


def test_no_repair_is_sought_unless_it_is_wanted():
    assert verify("1 + 1 = 3", repair=False).suggestion is None


@pytest.mark.parametrize(
    ("claim", "suggestion"),
    [
        (r"B(a,b) = \frac{\Gamma(a)+\Gamma(b)}{\Gamma(a+b)}", r"\Gamma(a) \Gamma(b)"),
        (
            r"p(x) = \frac{\Gamma(a+b)}{\Gamma(a) + \Gamma(b)} x^{a-1} (1-x)^{b-1}",
            r"{\Gamma(a) \Gamma(b)} x",
        ),
        (r"E[X] = \frac{a}{a b}", r"\frac{a}{a+b}"),
        (r"E[X] = \frac{a}{a + b} + x - 1", r"E[X] = \frac{a}{a + b}"),
    ],
)
def test_a_repair_is_one_that_an_author_would_make(claim, suggestion):
    found = verify(claim, ["X ~ Beta(a, b)"], 60).suggestion
    assert suggestion in found
    assert "1 - 1" not in found and "x - x" not in found


@pytest.mark.parametrize(
    ("formula", "count"),
    [
        ("a + x - x", 1),
        ("(a + b) * a/(a + b)", 1),
        ("x^0 + 1 * x", 2),
        ("(a + 1) - 1", 0),
        ("1/a", 0),
    ],
)
def test_clutter_is_counted(formula, count):
    assert clutter(read_quantity(formula, read_givens())) == count
