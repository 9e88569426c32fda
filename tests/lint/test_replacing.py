"""A new declaration replaces what another section said of its symbol."""

from symbayes import check


def last_status(tmp_path, text):
    page = tmp_path / "page.md"
    page.write_text(text, encoding="utf-8")
    return check([page])[-1].status


def test_a_new_likelihood_replaces_one_that_shares_a_parameter(tmp_path):
    page = r"""
## A slope
Let $w \sim N(0, 1)$ and $y \mid w \sim N(w x, \sigma^2)$.

## A mean
Let $\sigma^2 \sim \mathrm{InvGamma}(a, b)$, $\mu \mid \sigma^2 \sim N(0, \sigma^2)$ and
$y \mid \sigma^2, \mu \sim N(\mu, \sigma^2)$. Then
$$\mu \mid \sigma^2, y \sim N(y/2, \sigma^2/2).$$
"""
    assert last_status(tmp_path, page) == "proved"


def test_a_declared_vector_forgets_a_substitution_for_its_entries(tmp_path):
    page = r"""
## A substitution
Put $\theta_k = (1 - t) \phi_k$.

## The mean
Let $\theta \sim \mathrm{Dir}(\alpha_1, \dots, \alpha_K)$. Then
$$E[\theta_j] = \frac{1}{B(\alpha)}
\int \theta_j \prod_{k=1}^K \theta_k^{\alpha_k - 1} \, d\theta.$$
"""
    assert last_status(tmp_path, page) in ("proved", "confirmed")
