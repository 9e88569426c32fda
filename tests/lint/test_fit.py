"""Formulas whose shapes, limits, variables or direction do not fit."""

import pytest

from tests.lint.slips import alarms, assert_found, findings

DESIGN = (
    r"Let $X \in \mathbb{R}^{n \times p}$, $y \in \mathbb{R}^n$ and $b \in \mathbb{R}^p$." + "\n\n"
)
SUMS = "".join(
    rf"$${name} = \sum_{{n=1}}^N \sum_{{k=1}}^K r_{{nk}} {term}$$" + "\n\n"
    for name, term in zip("ABCD", ("x_n", "x_n^2", r"\log w_k", "w_k x_n"), strict=True)
)


@pytest.mark.parametrize(
    "text",
    [
        SUMS + r"$$m_k = \sum_{n=1}^@N@K@ r_{nk} x_n$$",
        r"By Jensen's inequality, $\log E[X] @\ge@\le@ E[\log X]$.",
        r"$$\hat t = \arg\max_t t^h (1-t)^m = \arg\max_t h \log t @+@-@ m \log(1-t)$$",
        r"$$f = \frac{a}{b} (x + y)^2 = \frac{a x^2}{b} + \frac{2 @a@@ x y}{b} + \frac{a y^2}{b}$$",
        r"$$u = \log(a^2 b^3 c) = 2\log a + 3\log b @+@-@ \log c$$",
        r"$$\phi = \frac{a}{a - it} = \frac{a (a + it)}{a^2 @+@-@ t^2}$$",
        r"$$g = \int_{-\infty}^\infty \frac{e^{itx - x^2/2}}{\sqrt{2\pi}} dx = e^{@-@@t^2/2}$$",
        r"So $3.1 \pm 0.4 = (2.7, @3.5@3.9@)$.",
        r"Let $X \sim Bin(n, p)$. Then $DX = np(1 @-@+@ p)$.",
    ],
)
def test_a_misfit_is_refuted(text):
    assert_found(text)


@pytest.mark.parametrize(
    "text", [r"$$\hat b = (@X^T X@X X^T@)^{-1} X^T y$$", r"$$g = X^T X b - X@^T@@ y$$"]
)
def test_a_shape_that_does_not_fit_the_page_is_suspect(text):
    assert_found(DESIGN + text, "suspect")


@pytest.mark.parametrize(
    "text",
    [
        r"Suppose that $a + b < a - b$.",
        r"$$f(w x + (1 - w) y) \le w f(x) + (1 - w) f(y)$$",
        r"$$\sum_i w_i x_i^2 \ge (\sum_i w_i x_i)^2$$",
        DESIGN + r"$$H = X (X^T X)^{-1} X^T$$" + "\n\n" + r"$$K = X X^T + I$$",
        SUMS + r"$$m = \sum_{n=1}^M u_n$$",
    ],
)
def test_what_fits_raises_no_alarm(text):
    assert alarms(text) == []


def test_sample_points_never_confirm_an_inequality():
    assert findings(r"$$u = x^2 + 1 \ge x + 1 - x^{-1}$$")[0].status in ("undecided", "given")


def test_a_row_that_starts_with_a_minus_before_its_sign_is_a_new_equation():
    rows = r"q &= 1 - e^{-rx} \\ e^{-rx} &= 1 - q \\ -rx &= \log(1 - q)"
    assert alarms(rf"\begin{{align}} {rows} \end{{align}}") == []
