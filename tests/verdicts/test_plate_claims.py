"""Claims about hierarchies as textbooks write them, model-labelled."""

import pytest

import symbayes

GROUPS = [
    r"y_{ij} \mid \theta_j \sim N(\theta_j, \sigma^2), i = 1, \ldots, n_j, j = 1, \ldots, J",
    r"\theta_j \mid \mu \sim N(\mu, \tau^2), j = 1, \ldots, J",
    r"p(\mu) \propto 1",
]
MIXTURE = [
    r"z_n \sim \mathrm{Cat}(\pi_1, \ldots, \pi_K), n = 1, \ldots, N",
    r"x_n \mid z_n \sim \mathcal{N}(\mu_{z_n}, \sigma_{z_n}^2), n = 1, \ldots, N",
]
URN = [
    r"\pi \sim Dir(\alpha/K, ..., \alpha/K)",
    r"z_i | \pi \sim Cat(\pi), i = 1, ..., n",
    r"N_{k,-i} = \sum_{j \neq i} I(z_j = k)",
]
TOPICS = [
    r"\theta_d \sim Dir(\alpha_1, ..., \alpha_K), d = 1, ..., D",
    r"\phi_k \sim Dir(\beta_1, ..., \beta_W), k = 1, ..., K",
    r"z_{d,i} \mid \theta_d \sim Cat(\theta_d), i = 1, ..., N_d, d = 1, ..., D",
    r"w_{d,i} \mid z_{d,i}, \phi \sim Cat(\phi_{z_{d,i}}), i = 1, ..., N_d, d = 1, ..., D",
    r"n_{d,k} = \sum_{i: z_{d,i} = k} 1",
]
TWO_GROUPS = [
    "y_{i,1} ~ N(mu, 1), i = 1, ..., n",
    "y_{i,2} ~ N(-mu, 1), i = 1, ..., m",
    "p(mu) ∝ 1",
]
COIN = ["z ~ Bernoulli(q)", "x | z ~ N(mu_z, 1)"]
UNIFORM = ["X_i ~ Uniform(0, 1), i = 1, ..., n"]
STICKS = [
    r"\beta_k \sim Beta(1, a), k = 1, 2, \ldots",
    r"\pi_k = \beta_k \prod_{l<k} (1 - \beta_l)",
]
SHARES = ["theta ~ Dir(alpha_1, ..., alpha_K)", "K > 2"]


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"E[\theta_j | \ldots] = \frac{n_j \bar{y}_{\cdot j} \tau^2 + \mu \sigma^2}"
         r"{n_j \tau^2 + \sigma^2}", GROUPS),
        (r"Cov(y_{1j}, y_{2j} | \mu) = \tau^2", [*GROUPS, "n_j > 1"]),
        (r"p(\theta_j | \theta_{\neg j}, \mu, y) \propto p(\theta_j | \mu) "
         r"\prod_i p(y_{ij} | \theta_j)", GROUPS),
        (r"p(z_n = k | \cdot) \propto \pi_k N(x_n | \mu_k, \sigma_k^2)", MIXTURE),
        (r"p(x) = \prod_{n=1}^N \sum_{k=1}^K \pi_k N(x_n | \mu_k, \sigma_k^2)", MIXTURE),
        (r"P(z_i = k | z_{-i}) = \frac{N_{k,-i} + \alpha/K}{n - 1 + \alpha}", URN),
        (r"P(z_i = k | z_1, ..., z_{i-1}, z_{i+1}, ..., z_n) \propto N_{k,-i} + \alpha/K", URN),
        (r"\theta_d | z \sim Dir(\alpha + n_d)", TOPICS),
        (r"p(z) = \prod_d B(n_{d,.} + \alpha)/B(\alpha)", TOPICS),
        (r"P(w_{d,i} = v | \theta, \phi) = \sum_k \theta_{dk} \phi_{kv}", TOPICS),
        ("Var(mu | y_1, y_2) = 1/(n + m)", TWO_GROUPS),
        ("E[x] = q mu_1 + (1 - q) mu_0", COIN),
        ("E[X_{(n)} - X_{(1)}] = (n - 1)/(n + 1)", UNIFORM),
        ("min(X_1, ..., X_n) ~ Beta(1, n)", UNIFORM),
        (r"E[\pi_k] = a^{k-1}/(1 + a)^k", STICKS),
        ("theta_2/(theta_1 + theta_2) ~ Beta(alpha_2, alpha_1)", SHARES),
    ],
)  # fmt: skip
def test_a_true_claim_is_proved(claim, given):
    assert symbayes.verify(claim, given=given).status == "proved"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"P(z_i = k | z_{-i}) = \frac{N_{k,-i} + \alpha/K}{n + \alpha}", URN),
        ("X_{(k)} ~ Beta(k, n - k)", UNIFORM),
    ],
)
def test_a_near_miss_is_refuted(claim, given):
    assert symbayes.verify(claim, given=given).status == "refuted"


def test_merged_entries_are_read_and_shown_as_they_are_listed():
    merged = (
        "(theta_1 + theta_2, theta_3, ..., theta_K) ~ Dir(alpha_1 + alpha_2, alpha_3, ..., alpha_K)"
    )
    verdict = symbayes.verify(merged, given=SHARES)
    assert verdict.holds
    assert "(θ₁ + θ₂, θ₃, …, θ_K) ~ Dir(α₁ + α₂, α₃, …, α_K)" in str(verdict)
