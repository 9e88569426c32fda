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


SAMPLE = r"Let $z_i \sim N(w, s^2)$, $i = 1, \dots, n$, and $p(w, s^2) \propto 1/s^2$." + "\n\n"
KERNEL = (
    r"$$p(w, s^2 | z) \propto s^{-n-2} \exp\left(-\frac{R + n (w - \bar z)^2}{2 s^2}\right)"
    r" = (s^2)^{-n/2 - 1} e^{-R/(2 s^2)} e^{-n (w - \bar z)^2/(2 s^2)}$$" + "\n\n"
)


@pytest.mark.parametrize(
    "text",
    [
        SAMPLE + r"$$p(s^2 | z) \propto (s^2)^{-(n + @1@2@)/2} "
        r"\exp\left(-\frac{1}{2 s^2} \sum_{i=1}^n (z_i - \bar z)^2\right)$$",
        KERNEL + r"$$p(w | z) \propto (R + n (w - \bar z)^2)^{-@n/2@n@}$$",
        KERNEL + r"$$p(s^2 | z) \propto \int_{-\infty}^\infty s^{-n-2} "
        r"\exp\left(-\frac{R@@^2@ + n (w - \bar z)^2}{2 s^2}\right) dw$$",
        # The prior of the top level is left open, and each row has its own unknown.
        r"Let $k_j \sim \mathrm{Poisson}(r_j)$ and $r_j \sim \mathrm{Gamma}(u, v)$ for "
        r"$j = 1, \dots, J$. Then" + "\n\n"
        r"$$p(u, v | k) \propto p(u, v) \prod_{j=1}^J \frac{v^u \Gamma(u + k_j)}"
        r"{\Gamma(u) (v + 1)^{u @+@-@ k_j}}$$",
    ],
)
def test_a_marginal_posterior_is_the_joint_one_with_the_rest_integrated_out(text):
    assert_found(text)


def test_a_right_marginal_posterior_holds():
    claim = r"$$p(w | z) \propto \left(\sum_{i=1}^n (z_i - w)^2\right)^{-n/2}$$"
    assert findings(SAMPLE + claim)[-1].status in ("confirmed", "proved", "conditional")


def test_a_change_of_variable_needs_its_jacobian():
    assert_found(
        KERNEL + r"Put $h = 1/s^2$. Then" + "\n\n"
        r"$$p(w, h | z) \propto h^{n/2 @-@+@ 1} \exp\left(-\frac h2 (R + n (w - \bar z)^2)\right)$$"
    )


def test_a_definition_of_the_variable_does_not_hide_how_two_kernels_differ_in_it():
    page = r"""Put $h = 1/s^2$. Then $p(w, h | z) \propto h^{n} e^{-h w^2}$.
    Also $p(w, h | z) \propto h^{3 n + 5} e^{-h w^2}$."""
    assert findings(page)[-1].status == "undecided"


def test_a_variational_factor_is_held_to_its_kernel():
    assert_found(
        r"$$\log q(w) = -\frac{E[h]}{2} \sum_{i=1}^n (z_i - w)^2 - \frac{w^2}{2} + \text{const}$$"
        "\n\n" + r"So $q(w) = N(m, 1/P)$ with $P = 1 + n E[h]$ and" + "\n\n"
        r"$$m = \frac{@@2@ E[h] \sum_{i=1}^n z_i}{P}$$"
    )


def test_a_conditional_is_refuted_with_no_repair_if_the_others_bear_out_the_model():
    page = r"""Let $z_i \sim N(a + b x_i, 1)$, $i = 1, \dots, n$, $a \sim N(a_0, 1/k)$ and
    $b \sim N(b_0, 1/h)$. Then
    $$a | b, z \sim N\left(\frac{k a_0 + \sum_i (z_i - b x_i)}{k + n}, \frac{1}{k + n}\right)$$
    $$b | a, z \sim N\left(\frac{@h b_0@k a_0@ + \sum_i x_i (z_i - a)}{h + \sum_i x_i^2},
    \frac{1}{h + \sum_i x_i^2}\right)$$"""
    assert_found(page.replace("\n    ", "\n"))


def test_a_slip_that_is_copied_from_one_parameter_into_another_is_found_in_both():
    page = REGRESSION + (
        r"$$W_n = (X^T S^{-1} X + W)^{-1}$$" + "\n\n"
        r"$$m_n = (X^T S^{-1} X + W)^{-1} (X^T S^{-1} y + W^{-1} m)$$"
    )
    assert [(one.line, one.status) for one in alarms(page)] == [(5, "refuted"), (7, "refuted")]


def test_the_laws_under_the_name_of_a_compound_family_are_the_usual_ones():
    assert_found(
        "# The Normal-gamma prior\n\n"
        r"Let $z_i \sim N(w, 1/h)$, $w | h \sim N(w_0, 1/(k h))$ and $h \sim Gamma(u, v)$. Then"
        "\n\n"
        + r"$$w | h, z \sim N\left(\frac{k w_0 + n \bar z}{k + n}, \frac{1}{(k @+@-@ n) h}\right)$$"
    )


@pytest.mark.parametrize(
    "text",
    [
        r"$$\mu@@^2@ \sim N(m, v)$$",
        r"$$\tau_1^2, \dots, \tau_m^2 \sim \mathrm{@IG@N@}(a/2, b/2)$$",
        r"$$u_2 | u_1 \sim N(r u_@1@2@, 1 - r^2)$$",
    ],
)
def test_a_law_that_its_variable_cannot_have_is_refuted(text):
    assert_found(text)


@pytest.mark.parametrize(
    "text",
    [
        r"$$p(\tilde y | y) = \int p(\tilde y | t) @p(t | y)@p(y | t) p(t)@ dt$$",
        r"$$p(a, b | y) @\propto@=@ p(a) p(b) \prod_{i=1}^n p(y_i | a, b)$$",
        r"$$p(t, h | y) \propto p(y | t) p(t | h) p(@h@t@)$$",
    ],
)
def test_a_product_of_densities_has_each_variable_once(text):
    assert_found(text)


@pytest.mark.parametrize(
    "text",
    [
        r"$$p(w, h) = \frac{v^u \sqrt{k}}{\Gamma(u) \sqrt{2 \pi}} h^{u - @1/2@1@} e^{-v h} "
        r"e^{-k h (w - m)^2/2}$$",
        r"$$p(w, s^2) = \frac{1}{s \sqrt{2 \pi}} \frac{v^u}{\Gamma(u)} (s^2)^{-u-1} "
        r"\exp\left(-\frac{@2@@ v + (w - m)^2}{2 s^2}\right)$$",
    ],
)
def test_a_joint_density_of_a_mean_and_a_spread_has_a_total_mass_of_one(text):
    assert_found(text)


def test_the_value_that_explains_an_indicator_is_not_assumed():
    page = r"""Let $z_i = 1$ if unit $i$ is active.

Then $z_i \sim Bernoulli(p)$, $x_i | z_i, m \sim Poisson(m z_i)$ and $m \sim Gamma(a, b)$.

$$m | z, x \sim Gamma(a + \sum_i x_i, b + n)$$"""
    assert findings(page)[-1].status in ("refuted", "suspect", "undecided")


def test_words_may_name_the_family_of_a_variational_factor():
    assert_found(
        r"$$\ln q^*(h) = (u - 1) \ln h - v h + \frac{n + 1}{2} \ln h - h R + \text{const}$$"
        + "\n\n"
        r"This is $\mathrm{Gamma}(u_n, v_n)$ with $v_n = v + R$ and" + "\n\n"
        r"$$u_n = u + \frac{n@ + 1@@}{2}$$"
    )


def test_a_prediction_that_averages_over_the_prior_is_suspect():
    assert_found(r"$$p(\tilde y | y) = \int p(\tilde y | t) p(t@ | y@@) dt$$", "suspect")


@pytest.mark.parametrize(
    "text",
    [
        r"Let $z \sim N(w, 1)$ and $p(w) \propto 1$ for $w > 0$. Then $w | z \sim N(z, 1)$.",
        r"Let $z \sim N(w, 1)$, $w \sim N(c, 1)$ and $c \sim N(0, 1)$. The marginal posterior is "
        r"$w | z \sim N((z + c)/2, 1/2)$.",
        r"Let $Z$ be a matrix. Then $Z^T W Z = W Z^T Z$.",
        r"$(y - Z b)^T (y - Z b) = (y - Z b) (y - Z b)^T$",
        r"With $Z'Z$ invertible, $E[e e'] = E[e' e]$.",
    ],
)
def test_a_formula_does_not_hold_by_a_bound_an_unknown_or_a_shape_that_is_dropped(text):
    assert findings(text)[-1].status in ("undecided", "suspect", "refuted")
