"""Steps with matrices on a page, where shapes and properties are left unsaid."""

import pytest

from symbayes import check

PAGES = {
    "proved": r"""
$$ (y - X\beta)^\top (y - X\beta) = y^\top y - 2 \beta^\top X^\top y + \beta^\top X^\top X \beta $$
""",
    "conditional": r"""
$$ (x - \mu)^\top P (x - \mu) = x^\top P x - 2 \mu^\top P x + \mu^\top P \mu $$
""",
    "refuted": r"""
$$\begin{aligned}
g &= \frac{\partial}{\partial \beta} (y - X\beta)^\top V^{-1} (y - X\beta) \\
  &= -2 X^\top V^{-1} y - 2 X^\top V^{-1} X \beta
\end{aligned}$$
""",
}
GUESSED_SIZE = r"""The density is
$$ p(x \mid \mu, \Sigma) = (2\pi)^{-d/2} |\Sigma|^{1/2}
   \exp\left(-\frac{1}{2} (x - \mu)^\top \Sigma^{-1} (x - \mu)\right). $$"""
SLIPS = [
    r"""Let $x \sim \mathcal{N}(\mu, \Sigma)$ and $y = A x$ for a matrix $A$. Then
$$ \mathbb{E}[x^\top A x] = \mu^\top A \mu - \mathrm{tr}(A \Sigma). $$""",
    r"""We have
$$\begin{aligned}
d &= \det \begin{pmatrix} a & b \\ b & c \end{pmatrix} \\
  &= a c + b^2
\end{aligned}$$""",
    r"""$$\begin{aligned}
z &\sim \mathcal{N}(0, (I - K) S (I - K)^\top) \\
  &\sim \mathcal{N}(0, S - K S + S K^\top + K S K^\top)
\end{aligned}$$""",
]


def statuses(tmp_path, text):
    page = tmp_path / "page.md"
    page.write_text(text, encoding="utf-8")
    return [finding.status for finding in check([page])]


@pytest.mark.parametrize("status", PAGES)
def test_status_of_a_step(tmp_path, status):
    assert statuses(tmp_path, PAGES[status]) == [status]


def test_a_total_that_is_wrong_even_in_one_dimension_is_refuted(tmp_path):
    assert statuses(tmp_path, GUESSED_SIZE) == ["refuted"]
    assert "refuted" not in statuses(tmp_path, GUESSED_SIZE.replace("|^{1/2}", "|^{-1/2}"))


@pytest.mark.parametrize("page", SLIPS)
def test_slips_are_refuted(tmp_path, page):
    assert "refuted" in statuses(tmp_path, page)


@pytest.mark.parametrize(
    "step",
    [
        r"U D U^\top U D U^\top = U D D U^\top",
        r"y^\top (I - H)^\top (I - H) y = y^\top (I - H) y",
        r"X^\top A Y = Y^\top A^\top X",
    ],
)
def test_a_usual_property_excuses_a_step(tmp_path, step):
    assert "refuted" not in statuses(tmp_path, f"We get\n$$ q = {step} $$")
