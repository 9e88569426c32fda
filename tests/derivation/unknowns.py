"""Questions on several unknowns, hypotheses, information, losses and events, with their answers."""

DATA = "y_i | mu, sigma^2 ~ N(mu, sigma^2), i = 1, ..., n"
CONJUGATE = ["sigma^2 ~ InvGamma(a_0, b_0)", "mu | sigma^2 ~ N(mu_0, sigma^2/kappa_0)", DATA]
PRECISION = [
    "(mu, tau) ~ NormalGamma(mu_0, kappa_0, a_0, b_0)",
    "y_i | mu, tau ~ N(mu, 1/tau), i = 1, ..., n",
]
REFERENCE = [
    "p(mu, sigma^2) ∝ 1/sigma^2",
    DATA,
    r"s^2 = \sum_{i=1}^n (y_i - \bar{y})^2/(n - 1)",
    "n > 1",
]
COUNT = "y | theta ~ Bin(n, theta)"
COIN = ["theta ~ Beta(a, b)", COUNT]
RIVALS = [COUNT, "H_0: theta = 1/2", "H_1: theta ~ Beta(a, b)"]
ARMS = [
    "theta_A ~ Beta(a, b)",
    "theta_B ~ Beta(a, b)",
    "y_A | theta_A ~ Bin(n_A, theta_A)",
    "y_B | theta_B ~ Bin(n_B, theta_B)",
]
COUNTED = [*ARMS, "a = 1", "b = 1", "n_A = 10", "n_B = 10", "y_A = 3", "y_B = 6"]
LABELS = [
    "theta ~ Dir(alpha_1, ..., alpha_K)",
    "z_i | theta ~ Cat(theta), i = 1, ..., n",
    "z_{n+1} | theta ~ Cat(theta)",
]
WAIT = ["theta ~ Gamma(a, b)", "y | theta ~ Exp(theta)", "c > 0"]
RANGE = ["theta ~ Pareto(m, k)", "y | theta ~ Uniform(0, theta)"]

QUESTIONS = [
    ("mu, sigma^2 | y", CONJUGATE, "N(μ | μₙ, σ²/κₙ) InvGamma(σ² | aₙ, bₙ)", ""),
    ("mu | y", CONJUGATE, "Student(2aₙ, μₙ, bₙ/(κₙ aₙ))", ""),
    (r"\tilde{y} | y", CONJUGATE, "Student(2aₙ, μₙ, bₙ(κₙ + 1)/(κₙ aₙ))", ""),
    ("p(y)", CONJUGATE, "√κ₀ Γ(aₙ) b₀^(a₀)/(√κₙ Γ(a₀) (2π)^(n/2) bₙ^(aₙ))", ""),
    ("tau | y", PRECISION, "Gamma(aₙ, bₙ)", ""),
    ("mu | y", REFERENCE, "Student(n − 1, ȳ, s²/n)", "s² > 0"),
    ("E[sigma^2 | y]", REFERENCE, "s²(n − 1)/(n − 3)", "n > 3, s² > 0"),
    (r"\frac{\mu - \bar{y}}{\sqrt{s^2/n}} | y", REFERENCE, "Student(n − 1, 0, 1)", "s² > 0"),
    ("BF_{10}", RIVALS, "2^n B(a + y, b + n − y)/B(a, b)", ""),
    ("P(H_0 | y)", [*RIVALS, "P(H_0) = 1/2"], "1/(1 + 2^n B(a + y, b + n − y)/B(a, b))", ""),
    ("I(theta)", [COUNT], "n/(θ(1 − θ))", ""),
    ("det I(mu, sigma^2)", [DATA], "n²/(2σ⁶)", ""),
    ("Jeffreys(theta)", [COUNT], "θ^(−1/2) (1 − θ)^(−1/2)", ""),
    (r"\hat\theta_{MLE}", [COUNT], "y/n", "y > 0, y < n"),
    (r"\arg\min_d E[(\theta - d)^2 | y]", COIN, "(a + y)/(a + b + n)", ""),
    (r"\arg\min_d E[(\theta - d)^2/\theta | y]", COIN, "(a + y − 1)/(a + b + n − 1)", "a + y > 1"),
    (
        "E[(theta - d)^2 | y]",
        COIN,
        "(a + y)(b + n − y)/((a + b + n)² (a + b + n + 1)) + ((a + y)/(a + b + n) − d)²",
        "",
    ),
    (
        "NormalApprox(theta | y)",
        COIN,
        "N((a + y − 1)/(a + b + n − 2), (a + y − 1)(b + n − y − 1)/(a + b + n − 2)³)",
        "a + y > 1, b + n − y > 1",
    ),
    (
        "p(z | y)",
        [*COIN, "z | theta ~ Bin(m, theta)"],
        "C(m, z) · B(a + y + z, b + n − y + m − z)/B(a + y, b + n − y)",
        "",
    ),
    (
        "E[theta_B - theta_A | y_A, y_B]",
        ARMS,
        "(a + y_B)/(a + b + n_B) − (a + y_A)/(a + b + n_A)",
        "",
    ),
    (
        "E[theta_B/theta_A | y_A, y_B]",
        ARMS,
        "(a + y_B)(a + b + n_A − 1)/((a + b + n_B)(a + y_A − 1))",
        "a + y_A > 1",
    ),
    ("theta | y > c", WAIT, "Gamma(a, b + c)", ""),
    ("theta | y", RANGE, "Pareto(max(m, y), k + 1)", ""),
    ("E[X_{(2)}]", ["X_1, X_2, X_3 ~ Exp(rate=r)"], "5/(6r)", ""),
    (
        "P(x_i = 1 | x_{-i})",
        ["theta ~ Beta(a, b)", "x_i | theta ~ Bernoulli(theta), i = 1, ..., n"],
        "(a + ∑_{j ≠ i} xⱼ)/(a + ∑_{j ≠ i} xⱼ + b + ∑_{j ≠ i} (1 − xⱼ))",
        "",
    ),
    (
        "sigma^2 | mu, y",
        CONJUGATE,
        "InvGamma(a₀ + n/2 + 1/2, b₀ + 1/2 · ∑_{i=1}^n (μ − yᵢ)² + κ₀ (μ₀ − μ)²/2)",
        "",
    ),
    (
        "E[beta | y]",
        ["y_i | beta ~ N(beta x_i, 1), i = 1, ..., n", "beta ~ N(0, 1)"],
        "(∑_{i=1}^n xᵢ yᵢ)/(∑_{i=1}^n xᵢ² + 1)",
        "",
    ),
    ("P(z_{n+1} = k | z)", LABELS, "(αₖ + ∑_{i=1}^n 1[zᵢ = k])/(α₀ + n)", ""),
]
