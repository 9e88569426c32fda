"""Context is gathered as a reader gathers it, and only a certain mistake is refuted."""

from pathlib import Path

import pytest

from symbayes import check

PAGES = Path(__file__).parent / "pages"
BETA = r"Let $X \sim \mathrm{Beta}(a, b)$. "
COIN = r"Let $\theta \sim \mathrm{Beta}(a, b)$ and $y \mid \theta \sim \mathrm{Bin}(n, \theta)$. "
VARIANCE = r"\frac{ab}{(a+b)^2 (a+b+1)}"
WRONG_VARIANCE = r"\frac{ab}{(a+b)^2 (a+b-1)}"


@pytest.fixture
def findings(tmp_path):
    def of(text, name="notes.md"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return check([tmp_path / name], seconds=30)

    return of


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (BETA + r"Then $\mathrm{Var}(X) = @$.", VARIANCE, WRONG_VARIANCE),
        (r"The prior is $p(\theta) = Beta(\theta | a, b)$, so $Var(\theta) = @$.", VARIANCE,
         WRONG_VARIANCE),
        ("# The Beta distribution\n\n- Variance: $@$", VARIANCE, WRONG_VARIANCE),
        ("# Beta distribution\n\n| Name | Value |\n|--|--|\n| Variance | $@$ |", VARIANCE,
         WRONG_VARIANCE),
        ("# Betaverteilung\n\n$$f(x) = \\frac{1}{B(p, q)} x^{p-1} (1-x)^{@}$$", "q-1", "q+1"),
        (r"$Z$ has a Gamma distribution with shape $u$ and rate $v$. So $Var(Z) = @$.",
         "u/v^2", "u^2/v^2"),
        (COIN + r"Then $\hat\theta_{MAP} = \frac{a+y-1}{a+b+n-@}$ if $a > 1$ and $b > 1$.",
         "2", "1"),
        (COIN + r"Then $\theta \mid y \sim \mathrm{Beta}(a+y, @)$.", "b+n-y", "b+n+y"),
        (COIN + r"So $\theta | y \sim Beta(a_n, b_n)$ with $a_n = a + y$ and $b_n = @$.",
         "b + n - y", "b + n + y"),
        (r"If $\lambda \sim Gamma(a, b)$ and $Y \sim Poisson(\lambda)$ then "
         r"$E[\lambda | y_1, \dots, y_n] = \frac{a + \sum_i y_i}{b @ n}$.", "+", "-"),
        (r"We use $B(a,b) = \Gamma(a)\Gamma(b)/\Gamma(@b)$ for $a, b > 0$.", "a+", "+"),
        (r"$$(u+v)^2 - (u-v)^2 = u^2 + 2uv + v^2 - u^2 @ 2uv - v^2 = 4uv$$", "+", "-"),
        (BETA + "It should be noted.\n\nWith the mean known, $Var(X) = @$, which is small.",
         VARIANCE, WRONG_VARIANCE),
        (r"Recall that $\Gamma(z @ 1) = z \Gamma(z)$.", "+", "-"),
        (r"If $X \sim Gamma(a, b)$, $E[\ln X] = \psi(a) + \ln(1/b) = \psi(a) @ \ln b$.", "-", "+"),
        (r"If $X \sim Beta(5, 3)$ then $E[X] = @$.", "0.625", "0.375"),
    ],
)  # fmt: skip
def test_the_right_formula_holds_and_the_wrong_one_is_refuted(findings, text, right, wrong):
    good = [finding.status for finding in findings(text.replace("@", right))]
    assert set(good) <= {"proved", "given", "conditional"}
    assert set(good) != {"given"}
    bad = [f for f in findings(text.replace("@", wrong)) if f.status == "refuted"]
    assert len(bad) == 1
    assert wrong in bad[0].formula


@pytest.mark.parametrize(
    "text",
    [
        BETA + rf"It is a common mistake to write $\mathrm{{Var}}(X) = {WRONG_VARIANCE}$.",
        BETA + r"In the symmetric case, $\mathrm{Var}(X) = \frac{1}{4(2a+1)}$.",
        BETA + r"An expert says that $E[X] = 0.3$, so we solve $\frac{a}{a+b} = 0.3$.",
        BETA + "\n\n# The Beta prime distribution\n\nHere $E[X] = \\frac{a}{b-1}$.",
        r"If $X \sim Bin(n, p)$, then $Var(X) = npq$.",
        COIN + r"Then $E[\theta | Y = 0] = \frac{a}{a+b+n} + \frac{y}{a+b+n} = \frac{a}{a+b+n}$.",
        COIN + r"The likelihood is $p(y | \theta) = \theta^y (1-\theta)^{n-y}$.",
        r"$$M = (I - H)(I - H) = I - 2H + H^2 = I - H$$",
        r"$$\ell = -\frac{n}{2} \log(2\pi v) - \frac{(x-m)^2}{2v} = -\frac{(x-m)^2}{2v}$$",
        r"$$s = \frac{x(1-x)}{n} = \frac{x(1-x)}{N}$$",
        r"The total is $2 + 3 = 5 \times 2 = 10$, and the share $12/48 = 25$ per cent.",
        r"Let $X \sim N(m, v)$. For the difference of two draws, the variance is $2v$.",
        r"Let $X \sim Bin(n, p)$. Counting tails instead, $E[X] = n(1-p)$.",
        r"Let $X \sim N(m, v)$. Then $E[e^{itX}] = e^{imt - v t^2/2}$, and $2\frac12 = 2.5$.",
        BETA + f"\n\nProve or disprove each statement.\n\n1. $Var(X) = {WRONG_VARIANCE}$",
        BETA + r"After one head, $E[X] = \frac{a+1}{a+b+1}$.",
        BETA + r"The variance of the estimator is $\frac{ab}{(a+b)^2 (a+b+2)}$.",
        "# The discrete uniform distribution\n\n$X \\sim U(a, b)$ has $H(X) = \\ln(b-a+1)$.",
        r"If $v \sim N(0, F)$, then $B v \sim N(0, B F B')$.",
        r"$$t = \frac{\sqrt n (a-b)}{n - 1 + c n} = \frac{\sqrt n (a-b)}{n + c n}$$ as $n \to 0$.",
    ],
)
def test_what_may_be_meant_differently_is_not_refuted(findings, text):
    found = findings(text)
    assert found
    assert [f.formula for f in found if f.status == "refuted"] == []


@pytest.mark.parametrize("page", sorted(PAGES.iterdir()), ids=lambda page: page.name)
def test_a_correct_page_raises_no_alarm(page):
    found = check([page], seconds=10)
    assert [finding.formula for finding in found if finding.status == "refuted"] == []
    assert sum(finding.status in ("proved", "confirmed") for finding in found) >= 2


def statuses(found):
    return [finding.status for finding in found]


def test_definitions_and_conditions_are_given(findings):
    found = findings(r"Put $m = a + b$, with $a + b = n$, $a > 1$ and $\frac{y}{t} - n = 0$.")
    assert statuses(found) == ["given"] * 4


def test_a_later_where_defines_a_symbol(findings):
    found = findings(BETA + "Then $$E[X] = a/s$$\n\nwhere $s = a + b$.")
    assert statuses(found) == ["given", "proved", "given"]


def test_a_condition_is_a_note_unless_the_text_states_it(findings):
    claim = r"Then $E[1/X] = \frac{a+b-1}{a-1}$"
    note = findings(BETA + claim + ".")[1]
    assert (note.status, note.conditions) == ("conditional", ("a > 1",))
    assert findings(BETA + claim + ". This needs $a > 1$.")[1].status == "proved"


def test_each_section_has_its_own_model(findings):
    text = f"# One\n\n{BETA} $E[X] = a/(a+b)$\n\n# Two\n\nLet $X \\sim Gamma(a, b)$. $E[X] = a/b$"
    assert statuses(findings(text)) == ["given", "proved", "given", "proved"]


def test_the_numbers_of_an_example_do_not_leak(findings):
    example = "Take $a = 2$ and $b = 2$. Then $E[X] = 1/2$.\n\n"
    found = findings(BETA + example + r"In general $E[X] = \frac{b}{a+b}$.")
    assert statuses(found)[-2:] == ["proved", "refuted"]


def test_one_mistake_is_reported_once(findings):
    text = BETA + (
        r"Its density is $f(x) = \frac{1}{B(a,b)} x^{a} (1-x)^{b-1}$. "
        rf"Hence $E[X] = \frac{{a}}{{a+b}}$ and $Var(X) = {VARIANCE}$."
    )
    assert statuses(findings(text)) == ["given", "refuted", "proved", "proved"]


def test_a_refutation_points_at_its_line_and_repairs_it(findings):
    rows = [r"Var(X) &= E[X^2] - E[X]^2 \\", rf"&= {WRONG_VARIANCE}"]
    found = findings("\n".join([BETA, r"\begin{align}", *rows, r"\end{align}"]), "notes.tex")[1]
    assert (found.line, found.end_line, found.mark.line) == (2, 5, 4)
    assert VARIANCE in found.suggestion
    assert found.counterexample.startswith("at a = ")


def test_comments_give_and_ignore(findings):
    claim = r"$Var(T) = \frac{uv}{(u+v)^2 (u+v-1)}$"
    given = "<!-- symbayes: given T ~ Beta(u, v) -->\n"
    assert statuses(findings(claim)) == ["undecided"]
    assert statuses(findings(given + claim)) == ["refuted"]
    assert statuses(findings(f"{given}<!-- symbayes: ignore -->\n{claim} {claim}")) == ["refuted"]
    assert findings(f"{given}<!-- symbayes: off -->\n{claim} {claim}") == []
    assert statuses(findings(f"{given}<!-- symbayes: reset -->\n{claim}")) == ["undecided"]


def test_an_unclosed_or_unreadable_formula_costs_only_itself(findings):
    found = findings(BETA + "$E[X] = a/(a+b)\n\n$\\foo{x} + 1 = {y$\n\n$E[X] = a/(a+b)$")
    assert statuses(found)[1] == "undecided"
    assert statuses(found)[-1] == "proved"
