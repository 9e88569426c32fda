"""A claim becomes links, with its side conditions and its other readings."""

import pytest

from symbayes.printing import text
from symbayes.printing.models import model_text
from symbayes.reader import parse, read_claim, read_givens

BETA = ("X ~ Beta(a, b)",)
COIN = ("θ ~ Beta(a, b)", "y | θ ~ Bin(n, θ)")
DIE = (r"\theta \sim Dir(\alpha_1, \dots, \alpha_K)",)


def readings(claim, givens=()):
    return list(read_claim(claim, read_givens(givens)))


def links(reading):
    return "; ".join(text(link.relation) for link in reading.links)


LAYOUTS = [
    r"E[X] = a + b = c",
    r"$$E[X] = a + b = c.$$",
    r"\[ E[X] = a + b = c \tag{1} \label{eq:mean} \]",
    r"\begin{align*} E[X] &= a + b && \text{by symmetry} \\ &= c \nonumber \\ \end{align*}",
    r"\begin{eqnarray} E[X] &=& a + b = \\ &=& c \end{eqnarray}",
    r"\begin{array}{rl} E[X] &= a \\ &\quad + b && \text{substitute} \\[2pt] &= c \end{array}",
    r"E[X] &= a + b \\ &\qquad \text{(by definition)} \\ &= c \qquad (2.15)",
    r"E[X] \overset{\eqref{x}}{=} \underbrace{a + b}_{=\,\text{total}} {\,=\,} \boxed{c}",
    r"\text{Mean}: E[X] &amp;= \color{red}{a} + b \equiv c % a remark",
    r"E[X] = a + b = c, \quad \text{where } B \text{ is the beta function}",
    r"\mathbb{E}_{\phantom{x}X}[X] = a + b \quad = c",
]


@pytest.mark.parametrize("claim", LAYOUTS)
def test_layout_changes_nothing(claim):
    (reading,) = readings(claim, BETA)
    assert links(reading) == "E[X] = a + b; a + b = c"
    assert not reading.unread


@pytest.mark.parametrize(
    "between", [r",", r"\quad", r"\quad\text{and}\quad", r";", r"\\", r"\;\;\;\;", r"\text{ und }"]
)
def test_two_statements(between):
    (reading,) = readings(f"E[X] = a {between} Var(X) = b", BETA)
    assert links(reading) == "E[X] = a; Var(X) = b"
    assert [link.chain for link in reading.links] == [0, 1]


@pytest.mark.parametrize(
    ("claim", "added"),
    [
        (r"E[X] = a \text{ for } a, b > 1", "a > 1; b > 1"),
        (r"E[X] = a \quad (a > 1; \quad b \ge 2)", "a > 1; b ≥ 2"),
        (r"E[X] = a \text{ if $a \in \mathbb{N}$}", "a ∈ ℤ; a ≥ 1"),
        (r"E[X] = a/s, \quad s = a + b", "s = a + b"),
        (r"E[X] = a/s \text{ where } s = a + b", "s = a + b"),
        (r"E[X] = 1/2, \quad a = b", "a = b"),
        (r"a = b = 1 \Rightarrow E[X] = 1/2", "a = 1; b = 1"),
        (r"m := E[X] = a", "m = E[X]"),
    ],
)
def test_premises(claim, added):
    (reading,) = readings(claim, BETA)
    assert len(reading.links) == 1
    assert model_text(reading.model) == f"X ~ Beta(a, b); {added}"


@pytest.mark.parametrize(
    ("claim", "givens", "found"),
    [
        ("x = a/bc", (), ["x = a/(b c)", "x = a/b · c"]),
        ("x = 1/a b", (), ["x = 1/a · b", "x = 1/(a b)"]),
        ("x = a/b*c", (), ["x = a/b · c"]),
        (r"x = \log a b", (), ["x = log(a) b", "x = log(a b)"]),
        (r"x = \log(a)^2", (), ["x = (log a)²", "x = log(a²)"]),
        (r"x = a^{(k)}", (), ["x = rising(a, k)", "x = a^k", "x = rising(a − k + 1, k)"]),
        (r"mode(\theta_j) = c", DIE, ["mode(θⱼ) = c", "mode(θ)ⱼ = c"]),
        (r"c = \prod_k \theta_k z", DIE, ["c = ∏_{k=1}^K θₖ z", "c = (∏_{k=1}^K θₖ) z"]),
        (r"c = \prod_k \theta_k \cdot z", DIE, ["c = (∏_{k=1}^K θₖ) z", "c = ∏_{k=1}^K θₖ z"]),
        ("p(θ) = Beta(a, b)", COIN, ["p(θ) = Beta(θ | a, b)", "p(θ) = B(a, b)"]),
        ("Kurt(X) = c", BETA, ["Kurt(X) = c", "ExKurt(X) = c"]),
        (r"H(X) = \log_2 c", BETA, ["H(X)/(log 2) = (log c)/(log 2)", "H(X) = (log c)/(log 2)"]),
    ],
)
def test_both_readings(claim, givens, found):
    every = readings(claim, givens)
    assert [links(reading) for reading in every] == found
    assert all(reading.notes for reading in every[1:])


def test_other_conventions_are_readings_too():
    usual, other = readings("E[X] = a b", ["X ~ Gamma(a, b)"])
    assert other.model.variables[0].dist.family.convention == "scale"
    assert (usual.notes, other.notes) == ((), ("Gamma read in its scale form",))


def test_readings_are_bounded():
    assert len(readings("x = " + " + ".join(f"a/b{letter}" for letter in "cfghijklmn"))) <= 24


@pytest.mark.parametrize(
    ("claim", "found", "variables"),
    [
        (r"p(\theta|y) \propto \theta^a = \theta^b", "p(θ | y) ∝ θ^a; θ^a ∝ θ^b", "theta"),
        (r"p(y|\theta) \propto \theta^y", "p(y | θ) ∝ θ^y", "theta"),
        (r"p(y) \propto y!", "p(y) ∝ y!", "y"),
        (r"p(\theta) = C \theta^a", "p(θ) ∝ θ^a", "theta"),
        (r"p(\theta) = \frac{\theta^a}{Z(a, b)}", "p(θ) ∝ θ^a/1", "theta"),
        (r"\log p(\theta) = a + \text{const}", "p(θ) ∝ e^a", "theta"),
        (r"L(\theta) = \theta^y", "p(y | θ) ∝ θ^y", "theta"),
        (
            r"p(\theta) \propto \theta \sim Beta(2, 1)",
            "p(θ) ∝ θ; θ ∝ Beta(θ | 2, 1)",
            "theta",
        ),
    ],
)
def test_proportionality(claim, found, variables):
    reading = readings(claim, COIN)[0]
    assert links(reading) == found
    assert {one.name for link in reading.links for one in link.relation.variables} == {variables}


@pytest.mark.parametrize(
    "left",
    [r"\theta \mid y", r"(\theta | Y = y)", r"\{\theta | y\}", r"\theta \mid (Y = y)", "p(θ|y)"],
)
def test_a_distribution_is_claimed(left):
    assert links(readings(rf"{left} \sim \mathrm{{Beta}}(c, d)", COIN)[0]) == "θ | y ~ Beta(c, d)"


def test_vectors_are_compared_entry_by_entry():
    assert links(readings(r"E[\theta] = \alpha/\alpha_0", DIE)[0]) == "E[θⱼ] = αⱼ/α₀"
    reading = readings("E[p] = (0.2, 0.8)", ["p ~ Dir(1, 4)"])[0]
    assert links(reading) == "E[p₁] = 0.2; E[p₂] = 0.8"


def test_the_claim_gives_a_length_that_the_givens_leave_open():
    reading = readings(r"E[\theta_j] = \alpha_j / \sum_{i=1}^k \alpha_i", ["θ ~ Dir(α)"])[0]
    assert text(reading.model.variables[0].size) == "k"


def test_an_unreadable_side_costs_only_itself():
    claim = r"E[X] = \dots = a = \foo b = c"
    (reading,) = readings(claim, BETA)
    assert links(reading) == "E[X] = a; a = c"
    assert [error.span.of(claim) for error in reading.unread] == [r"\dots", r"\foo"]


def test_a_guess_is_flagged():
    assert readings(r"E[(X - \mu)^2] = c", BETA)[0].guesses == ("μ was taken for E[X]",)
    assert not readings(r"E[(X - E[X])^2] = c", BETA)[0].guessed


def test_spans_point_into_the_authors_text():
    claim = r"{\sum }_{k=1}^2 k = \mc{B}(a + b, \frac{c}{2}) \int_0^1 x \mathop{dx}"
    (reading,) = readings(claim, [r"\newcommand{\mc}[1]{\mathrm{#1}}"])
    (link,) = reading.links
    assert f"{link.left.span.of(claim)} {link.sign.of(claim)} {link.right.span.of(claim)}" == claim
    shown = {text(term): span.of(claim) for term, span in reading.spans}
    assert (shown["a + b"], shown["c/2"]) == ("a + b", r"\frac{c}{2}")


def test_statements_and_remarks():
    source = r"a = b & \text{by (2)} \\ = c, \quad i = 1, \dots, n \text{ where } x, y > 0"
    formula = parse(source)
    found = [(one.joint, one.signs, one.sides[-1].span.of(source)) for one in formula.statements]
    assert found == [("", ("=", "="), "c"), (",", ("=",), r"1, \dots, n"), ("where", (">",), "0")]
    assert [span.of(source) for span in formula.remarks] == [r"\text{by (2)}"]


def test_a_convention_that_the_givens_show_binds_the_claim():
    givens = [r"\theta \sim N(m, \tau^2)", r"y \mid \theta \sim N(\theta, v)"]
    assert len(readings(r"\theta \mid y \sim N(c, d)", givens)) == 1


@pytest.mark.parametrize(
    "right", [r"\theta^a k", r"k \theta^k", r"frac{1}{2} \theta", r"C \theta^z", r"q \theta^a"]
)
def test_a_stray_letter_is_not_taken_for_a_constant(right):
    assert readings(rf"p(\theta) = {right}", COIN)[0].links[0].relation.op == "="


def test_a_chance_is_not_read_as_odds():
    found = readings("E[X] = c", ["X ~ NB(r, p)"])
    assert {text(one.model.variables[0].dist) for one in found} == {"NegBin(r, p)"}


def test_a_minus_repeated_across_a_line_break_counts_once():
    assert links(readings(r"x &= a - \\ & - b")[0]) == "x = a − b"


def test_a_claim_after_a_condition_is_still_checked():
    claim = r"Var(X) = c \text{ for } a > 1 \text{ and } E[X] = b"
    assert links(readings(claim, BETA)[0]) == "Var(X) = c; E[X] = b"
