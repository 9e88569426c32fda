"""Steps about random vectors are judged with all that the page says of their symbols."""

import pytest

from tests.lint.slips import assert_found, findings

REGRESSION = (
    r"Consider $y = X\beta + \epsilon$ with $\epsilon \sim N(0, \sigma^2 I)$. "
    r"Put $\hat\beta = (X^TX)^{-1}X^Ty$, $H = X(X^TX)^{-1}X^T$ and $r = (I - H) y$. Then "
)
MOMENTS = r"Put $\mu = E[X]$ and $\Sigma = \mathrm{Cov}(X)$. Then "
PRIOR = r"Let $w \sim N(0, S)$ and $t \mid w \sim N(\Phi w, \sigma^2 I)$. Then "


def last_status(text: str) -> str:
    return findings(text)[-1].status


@pytest.mark.parametrize(
    ("page", "step", "right", "wrong"),
    [
        (REGRESSION, r"\hat\beta \sim N(\beta, \sigma^2 @)", "(X^TX)^{-1}", "X^TX"),
        (REGRESSION, r"\mathrm{Cov}(r) = \sigma^2 (I @ H)", "-", "+"),
        (
            REGRESSION + r"$E[\hat\beta] = \beta$, and ",
            r"\mathrm{Cov}(\hat\beta) = \sigma^2 @",
            "(X^TX)^{-1}",
            "(XX^T)^{-1}",
        ),
        (MOMENTS, r"E[X X^\top] = \Sigma @ \mu \mu^\top", "+", "-"),
        (r"Let $W \sim \mathcal{W}(V, n)$. Then ", r"E(W) = n @", "V", "V^{-1}"),
        (
            PRIOR,
            r"p(w \mid t) \propto \exp(-\frac{1}{2\sigma^2} \|t - \Phi w\|^2 - \frac12 w^\top @ w)",
            "S^{-1}",
            "S",
        ),
    ],
)
def test_only_the_right_formula_holds(page: str, step: str, right: str, wrong: str) -> None:
    assert last_status(f"{page}$${step.replace('@', right)}$$") == "proved"
    failed = last_status(f"{page}$${step.replace('@', wrong)}$$")
    assert failed not in ("proved", "confirmed", "conditional")


@pytest.mark.parametrize(
    ("formula", "status"),
    [
        (r"V^{-1} = S^{-1} + \Phi^\top \Phi / \sigma^2", "proved"),
        (r"V = S^{-1} + \Phi^\top \Phi / \sigma^2", "refuted"),
        (r"m = (\sigma^2 S^{-1} + \Phi^\top \Phi)^{-1} \Phi^\top t", "proved"),
    ],
)
def test_the_parameters_of_a_posterior_are_claims(formula: str, status: str) -> None:
    assert last_status(PRIOR + rf"$$w \mid t \sim N(m, V)$$ where $${formula}$$") == status


def test_a_matrix_that_the_page_transposes_is_not_taken_to_be_symmetric() -> None:
    page = r"We have $(A B)^\top = B^\top A^\top$. For random vectors, "
    step = r"$$E[x^\top A y] = \mathrm{tr}(A [\mathrm{Cov}(x, y) + E(x) E(y)^\top])$$"
    assert last_status(page + step) not in ("proved", "confirmed", "conditional")
    assert last_status(page + step.replace("(A [", r"(A^\top [")) == "proved"


@pytest.mark.parametrize(
    "text",
    [
        r"With $b = (X^T W X)^{-1} X^T W y$, the residual is" + "\n\n"
        r"$$r = y - X b = (I - X (X^T W X)^{-1} X^T @W@@) y$$",
        r"Let $y = Xb + \epsilon$ with $\epsilon \sim N(0, I)$ and $b \sim N(0, W)$. Then "
        r"$b | y \sim N(m, V)$ with $V = (X'X + W^{-1})^{-1}$ and"
        + "\n\n"
        + r"$$m = V@@^{-1}@ X'y$$",
        r"$$t(x; m, S, v) = \frac{\Gamma((v + p)/2)}{\Gamma(v/2) \sqrt{(v \pi)^p |S|}} "
        r"\left(1 + \frac1v (x - m)^T S^{-1} (x - m)\right)@^{-(v + p)/2}@@$$",
    ],
)
def test_a_matrix_or_a_power_that_is_lost_is_found(text):
    assert_found(text)
