"""What shows only in the page as a whole: posteriors, repeats, premises and units."""

import pytest

from tests.lint.slips import alarms, assert_found, findings

GROUPS = (
    r"Let $z_{ij} \sim N(w_j, s^2)$, $w_j \sim N(c, r^2)$, $c \sim N(c_0, g^2)$ and "
    r"$s^2 \sim IG(u, v)$." + "\n\n"
)
REGRESSION = (
    r"Let $y = Xb + \epsilon$ with $\epsilon \sim N(0, S)$, and $b \sim N(m, W)$." + "\n\n"
    r"Then $b \mid y \sim N(m_n, W_n)$. The parameters are" + "\n\n"
)
SPREADS = (
    r"Let $z_i \sim N(\mu, \sigma^2)$, $\mu \sim N(\mu_0, \tau^2)$ and "
    r"$\tilde z \sim N(\mu, \sigma^2)$. Put $u = (z_i - \mu)^2 + \sigma^2$, "
    r"$v = \sigma^2 + \tau^2$ and $w = \exp(-(z_i - \mu)^2/\sigma^2)$." + "\n\n"
)


@pytest.mark.parametrize(
    "text",
    [
        GROUPS + r"$$w_j | z, c, s^2 \sim N\left(\frac{n_j \bar z_j/s^2 + @c@1@/r^2}"
        r"{n_j/s^2 + 1/r^2}, (n_j/s^2 + 1/r^2)^{-1}\right)$$",
        GROUPS + r"$$s^2 | \text{rest} \sim IG\left(u + \frac12 \sum_{j=1}^m n_j, v + \frac12 "
        r"\sum_{j=1}^m \sum_{i=1}^{n_j} (z_{ij} - w@_j@@)^2\right)$$",
        GROUPS + r"$$\log p(c | w) = -\frac{(c - c_0)^2}{2g^2} @-@+@ \sum_{j=1}^m "
        r"\frac{(w_j - c)^2}{2r^2} + \text{const}$$",
        REGRESSION + r"$$W_n = (X^T S^{-1} X + W@^{-1}@@)^{-1}$$" + "\n\n"
        r"$$m_n = W_n (X^T S^{-1} y + W^{-1} m)$$",
        REGRESSION + r"$$W_n = (X^T S^{-1} X + W^{-1})^{-1}$$" + "\n\n"
        r"$$m_n = W_n (X^T S^{-1} y @+@-@ W^{-1} m)$$",
        # With no model, the kernel that was just worked out will do.
        r"$$p(t | \text{rest}) \propto t^{k + c - 1} e^{-(r + h) t}$$" + "\n\n"
        r"So $t | \text{rest} \sim \mathrm{Gamma}(k + c@@ - 1@, r + h)$.",
    ],
)
def test_a_posterior_must_be_proportional_to_the_joint_density(text):
    assert_found(text)


def test_a_right_full_conditional_is_confirmed():
    claim = r"$$c | w \sim N((m \bar w/r^2 + c_0/g^2)/(m/r^2 + 1/g^2), 1/(m/r^2 + 1/g^2))$$"
    assert findings(GROUPS + claim)[-1].status in ("confirmed", "proved")


def test_a_marginal_posterior_is_not_held_to_the_full_conditional():
    page = r"""Let $z_i \sim N(\mu, \sigma^2)$ and $p(\mu, \sigma^2) \propto 1/\sigma^2$.
    Then $\sigma^2 | z \sim IG(\frac{n - 1}{2}, \frac12 \sum_{i=1}^n (z_i - \bar z)^2)$."""
    assert alarms(page) == []


def test_a_statement_is_held_to_what_its_proof_derives():
    assert_found(
        r"We show that $$G = \frac{u^2 @+@-@ 2uv}{(u + v)^2} + \log(u v)$$" + "\n\nIndeed\n"
        r"$$G = 1 - \frac{v^2}{(u + v)^2} + \log u + \log v"
        r" = \frac{u^2 + 2uv}{(u + v)^2} + \log(u v)$$"
    )


def test_two_cases_in_sections_of_their_own_are_no_repeats():
    page = "# Hinge\n\n$$L = \\max(0, 1 - y g)$$\n\n# Squared hinge\n\n$$L = \\max(0, 1 - y g)^2$$"
    assert alarms(page) == []


def test_a_definition_is_blamed_where_only_a_slip_in_it_mends_a_step():
    assert_found(
        r"Let $$R = u^2 @+@-@ v w$$" + "\n\nThen\n"
        r"$$T = R^2 + \log R = u^4 + 2 u^2 v w + v^2 w^2 + \log(u^2 + v w)$$"
    )


def test_units_show_a_lost_square_in_a_definition():
    assert_found(SPREADS + r"Also $q = \frac{n}{\sigma@^2@@} + \frac{1}{\tau^2}$.", "suspect")


def test_a_count_may_equal_its_variance():
    assert alarms(r"$E[N] = \lambda$, $Var(N) = \lambda$, $E[N^2] = \lambda^2 + \lambda$.") == []


COIN = r"Let $k \mid p \sim \mathrm{Bin}(m, p)$ and $p \sim \mathrm{Beta}(u, v)$. "


@pytest.mark.parametrize(
    "text",
    [
        r"Let $p \sim \mathrm{Beta}(u, v)$ and $k \mid p \sim \mathrm{Bernoulli}(p)$. A win gives "
        r"$p \mid k \sim \mathrm{Beta}(u + 1, v)$, and a loss "
        r"$p \mid k \sim \mathrm{Beta}(u, v + 1)$.",
        COIN + r"Then $p \mid k \sim \mathrm{Beta}(u + k, v + m - k)$. If one more trial is won, "
        r"$p \mid k \sim \mathrm{Beta}(u + k + 1, v + m - k)$.",
        r"In the plane, $p(z) = \frac{1}{2\pi s^2} \exp\left(-\frac{z^2}{2 s^2}\right)$.",
        r"$$p(z | m) = (2\pi)^{-n/2} \exp\left(-\frac12 (z^T z - 2 n m \bar z + n m^2)\right)$$",
        r"The density is $p(k) = (1 - e^{-c}) \exp(-c k)$.",
        r"The density is $p(r) = \frac{2^{1 - 2c}}{B(c, c)} (1 - r)^{c - 1} (1 + r)^{c - 1}$.",
        r"For $u \in \{-1, 1\}$, $$p(u) = \frac{e^{cu}}{e^c + e^{-c}} = \frac{1}{1 + e^{-2cu}}.$$",
    ],
)
def test_a_right_formula_for_another_case_is_not_refuted(text):
    assert "refuted" not in [one.status for one in findings(text)]


@pytest.mark.parametrize(
    "text",
    [
        r"Let $z < 0$. Then $$\sqrt{z^2 / n} = z / \sqrt{n}.$$",
        r"$$\sum_{j=0}^\infty q^j = \frac{1}{1 - q}$$ for all $q > 1$.",
        r"$$E[(w - c)^2 \mid y] = w^2 - 2 c w + c^2$$",
    ],
)
def test_sample_points_confirm_nothing_beyond_their_reach(text):
    assert not {"proved", "confirmed"} & {one.status for one in findings(text)}


def test_a_value_ends_with_its_section():
    text = "# One\n\nTake $w = 60$.\n\n# Two\n\n" + r"$$(w + c)^2 = 3600 + 120 c + c^2$$"
    assert findings(text)[-1].status not in ("proved", "confirmed")
    assert findings(text.replace("# Two", ""))[-1].status in ("proved", "confirmed")


def test_an_equation_may_be_solved_twice():
    text = r"$$\frac{k}{p} - \frac{m - k}{1 - p} = 0$$ $$p = \frac{k}{m}$$ $$m p = k$$"
    assert [one.status for one in findings(text)] == ["given", "given", "proved"]


def test_symmetry_does_not_excuse_a_transpose_on_the_wrong_side():
    page = r"Let $U \sim \mathcal{W}(G, m)$. $$B U B^T \sim \mathcal{W}(@B G B^T@B^T G B@, m)$$"
    assert_found(page, "suspect")


def test_words_may_put_other_parameters_into_a_distribution():
    text = r"Let $w \sim \mathrm{Gamma}(c, r)$. With $c + 2$ in place of $c$, $E[w] = (c + 2)/r$."
    assert alarms(text) == []
    assert alarms(text.replace("With $c + 2$ in place of $c$,", "Then")) != []
