"""Each step is judged on as little as it needs, and a failure is weighed by its evidence."""

import pytest

from symbayes import budget
from symbayes.lint.rules import attempts, verdicts
from symbayes.lint.rules.weighing import Evidence, weigh
from tests.lint.slips import alarms, assert_found, findings

BETA = r"Let $X \sim \mathrm{Beta}(a, b)$. "


@pytest.mark.parametrize(
    "text",
    [
        # By algebra, with unknown and unread parts as atoms.
        r"$$R = \mathrm{cost}(w) (u - v)^2 = \mathrm{cost}(w) (u^2 @-@+@ 2uv + v^2)$$",
        r"$$\foo = P(\text{rain today}) (1 - t)^2 = P(\text{rain today}) (1 - 2t + t@^2@@)$$",
        r"$$S = \sum_i (w_i - c)^2 = \sum_i w_i^2 - @2@@c \sum_i w_i + n c^2$$",
        r"$$V = E[(Z - m)^2] = E[Z^2] @-@+@ 2m E[Z] + m^2$$",
        r"$$J = \int g(t) (t + s)^2 dt = \int g(t) t^2 dt + @2@@s \int g(t) t dt"
        r"+ s^2 \int g(t) dt$$",
        r"$$K = \int_0^1 t^{c} (1 - t) dt = \frac{1}{c + 1} - \frac{1}{c + @2@3@}$$",
        r"$$Q = (z - Wb)^T (z - Wb) = z^T z @-@+@ 2 b^T W^T z + b^T W^T W b$$",
        r"$$p(t | z) \propto t^{z} e^{-t} t^{c - 1} e^{-rt}"
        r"\propto t^{z + c - 1} e^{-(r @+@-@ 1)t}$$",
        r"$$q = \frac{0.12}{0.12 + 0.36} = @0.25@0.35@$$",
        r"$$L = \|z - Wb\|^2 = z^T z - @2@@b^T W^T z + b^T W^T W b$$",
        r"$$L = (z - Wb)@^T@@ (z - Wb) = z^T z - 2 b^T W^T z + b^T W^T W b$$",
        r"$$R = \sum_{i=1}^n \epsilon_i@^2@@ = \epsilon^T \epsilon$$",
        r"$$g = \nabla_b (z - Wb)^T (z - Wb) = 2 W^T W b @-@+@ 2 W^T z$$",
        r"$$A = \begin{pmatrix} u & v \\ w & z \end{pmatrix}^{-1}"
        r" = \frac{1}{uz - vw} \begin{pmatrix} z & @-@@v \\ -w & u \end{pmatrix}$$",
        r"$$l = lnL(t) + (m - k)ln(1 - t) = lnL(t) + mln(1 - t) @-@+@ kln(1 - t)$$",
        r"$$L = z^T z - z^T W b - b^T W^T z = z^T z - @2@@b^T W^T z$$",
        r"$$G = (a + b)^2 = a^2 @+@-@ 2ab + b^2 \quad \text{（展开）}$$",
        r"$$G = (a + b)^2 = a^2 @+@-@ 2ab + b^2 \quad \leftarrow \text{expand}$$",
        r"$$P(下雨 | 多云) = \frac{P(多云 | 下雨) P(下雨)}{P(@多云@下雨@)}$$",
        r"$$P(\text{rain} | \text{cloud}) = \frac{P(\text{cloud} | \text{rain})"
        r" P(\text{@rain@cloud@})}{P(\text{cloud})}$$",
        r"$$V = s^2 - \frac{r^2 s^2 u^2}{u^2} = s^2 @(1 - r^2)@(1 - r)^2@$$",
        r"$$V = (\bW^T \bW)^{-1} \bW^T \bW (\bW^T \bW)^{-1} = (\bW^T \bW)@^{-1}@@$$",
        r"With the sigmoid, $$G = \log \frac{\sigma(a + b)}{1 - \sigma(a + b)} = a @+@-@ b$$",
        # Beside a formula that is put for an undefined symbol.
        r"$$S = \sum_i (h_i - c)^2 = \sum_i (u + v w_i @-@+@ c)^2$$",
        # With the page's definitions.
        r"Let $h(t) = t^3 - ct$. Then $h'(t) = 3t^2 @-@+@ c$.",
        r"Put $r = u + v$. $$G = r^2 - 2uv = u^2 + v@^2@@$$",
        r"Let $g(u) = u^T u$ and $z = X^t u$. $$G = z^T z = u^T @X X^t@X^t X@ u$$",
        r"Let $k(l) = e^{-r^2/(2l^2)}$."
        r" $$\frac{\partial k}{\partial l} = k(l) \frac{r^2}{l^@3@2@}$$",
        r"With $\log m = z = a + bx$, $$G = z^2 = a^2 @+@-@ 2abx + b^2 x^2$$",
        r"$$C = \frac{1}{4} - \frac{1}{3} = @-@@\frac{1}{12}$$",
        r"$$\begin{pmatrix} 1 & 2 \\ 0 & 1 \end{pmatrix}^2"
        r" = \begin{pmatrix} 1 & @4@7@ \\ 0 & 1 \end{pmatrix}$$",
        r"$$Q = a(b - x)^2 + c(b - m)^2 = b^2 (a + c) - 2b(ax @+@-@ cm) + const$$",
        r"$$KL(\mathrm{Exp}(a) \| \mathrm{Exp}(b)) = \log\frac{a}{b} + \frac{b}{a} @-@+@ 1$$",
        r"Let $p \sim Dir(a)$ and $a_0 = \sum_{j=1}^J a_j$."
        r" $$Var(p_j) = \frac{a_j (a_0 - a_j)}{a_0@^2@@ (a_0 + 1)}$$",
        r"Let $\theta \sim Gamma(a, b)$. $$D\theta = \frac{a}{b@^2@@}$$",
        # Across displays, and from row to row.
        "$$M = (s + t)^3 - s^3$$\n\n$$= 3s^2 t + 3 s t^2 @+@-@ t^3$$",
        r"$$\begin{aligned} k (1 - t) &= (m - k) t + c \\ k @-@+@ c &= m t \end{aligned}$$",
        r"$$\frac{\partial L}{\partial b} = 2 W^T W b - 2 W^T z$$ Setting it to zero gives "
        r"$$\hat b = (W^T W)@^{-1}@@ W^T z$$",
        r"$$\frac{dl}{d s^2} = -\frac{n}{2 s^2} + \frac{1}{2 s^4} \sum_i (z_i - m)^2 = 0"
        r" \Rightarrow \hat s^2 = \frac1n \sum_i (z_i - m)@^2@@$$",
        # A density, with no model.
        r"$$p(z_i | m) = \frac{1}{\sqrt{2 \pi s@^2@@}} e^{-(z_i - m)^2/(2s^2)}$$",
        r"$$p(s^2) = \frac{v^u}{\Gamma(u)} (s^2)^{-u @-@+@ 1} e^{-v/s^2}$$",
        r"$$p(z) = (2\pi)^{-d/2} |S|^{-1/2} \exp(-\frac12 (z - m)^T S@^{-1}@@ (z - m))$$",
        r"$$p(t) = \frac{1}{\pi (1 + @t@x@^2)}$$",
        r"$$\mathcal{W}(S; V, n) = \frac{|S|^{(n - p @-@+@ 1)/2} \exp(-\mathrm{tr}(V^{-1} S)/2)}"
        r"{2^{np/2} |V|^{n/2} \Gamma_p(n/2)}$$",
        r"Its density is $g(t | c, r) = \frac{r^c}{\Gamma(c)} t^{c - 1} e^{@-@@rt}$.",
        r"$$p(z) = \frac{1}{\sqrt{2 \pi s^2}} e^{-(z - m)^2/(@2@@s^2)}$$",
        # By the rules of probability.
        r"$$p(u | v) = \frac{p(v | u) p(u)}{p(@v@u@)}$$",
        r"$$\log p(u | m) = \log p(u | v, m) @-@+@ \log \frac{p(v | u, m)}{p(v | m)}$$",
        r"$$L = \int q(z) \log \frac{p(x, z)}{q(z)} dz"
        r" = E_{q(z)}[\log p(x | z)] @-@+@ KL(q(z) \| p(z))$$",
        # Misprints.
        r"$$r_k = \frac{w_k g(x | m_k)}{\sum_j w_@j@k@ g(x | m_j)}$$",
        r"$$M = \prod_{k=0}^{r-1} \frac{u + @k@r@}{u + v + @k@r@}$$",
        r"$$I = \sum_x \sum_y p(x, y) \log p(x, y) - \sum_@y@x@ p(y) \log p(y)$$",
        r"$$T = \sum_{i=1}^n x_@i@n@$$",
        r"$$c = u \cdot \frac{1}{v} = @\@@frac{u}{v}$$",
        # Models in words.
        r"We model $z$ as $N(m, v)$. Then $E[z^2] = m^2 @+@-@ v$.",
        r"With a Beta(1, 1) prior on $t$ and $k$ successes in $m$ trials, the posterior mean is "
        r"$\frac{k + 1}{m + @2@3@}$.",
        r"If $U$ is uniform on $[c, d]$, then $E[U] = \frac{c @+@-@ d}{2}$.",
        r"Let $T \sim \mathrm{Gamma}(c, s)$, where $s$ is the scale. Then $E[T] = @c s@c/s@$.",
        "| Family | Mean |\n|--|--|\n| Poisson | $@@2@\\lambda$ |\n| Binomial | $np$ |",
    ],
)
def test_a_slip_is_refuted_and_the_right_text_is_not(text):
    assert_found(text)


@pytest.mark.parametrize(
    "text",
    [
        BETA + r"Then $E[X] = b/(a+b)$. As an example, take $a = b$.",
        BETA + r"Now let $X \sim \mathrm{Gamma}(a, b)$. Then $E[X] = a/(a+b)$.",
        BETA + r"After some algebra, we can see that $E[X] = \frac{a}{a+b+1}$.",
    ],
)
def test_no_other_context_and_no_turn_of_phrase_saves_a_formula(text):
    assert [one.status for one in alarms(text)] == ["refuted"]


@pytest.mark.parametrize(
    "text",
    [
        BETA + r"Then $E[X] = a/a+b$.",
        r"$$H = \frac{1}{1/u + 1/v} = uv/u+v$$",
        r"$3^12 = 531441$",
        r"$1/4 / 1/8 = 2$",
    ],
)
def test_brackets_that_were_left_out_are_suspect(text):
    assert [one.status for one in alarms(text)] == ["suspect"]


@pytest.mark.parametrize(
    "text",
    [
        BETA + "$E[X^2] = \\frac{a(a+1)}{(a+b)(a+b+1)}$\n\nMean $= \\frac{a}{a+b}$",
        BETA + r"Unnormalised, $p(x) = x^{a-1} (1-x)^{b-1}$.",
        r"If we omit the evidence, then $P(A|B) = P(B|A) P(A)$.",
        r"$\int e^{-t^2/2} dt = \sqrt{2\pi}$",
        r"That makes $400 \times 20 = 8$ thousand.",
        r"Integer division gives $9/4 = 2$.",
        r"Does $\log(u + v) = \log u + \log v$? Try it.",
        r"A skew matrix has $S^T = -S$.",
        r"The chance is $\pi = 0.3$.",
        r"$$RR = \frac{OR}{1 - u + u \times OR}$$",
        r"The score $\psi$ is odd: $\psi(-x) = -\psi(x)$.",
        r"$\mathbf{a} \times \mathbf{b} = -\mathbf{b} \times \mathbf{a}$",
        r"$$P_t = (I - K C) P_t^- = P_t^- - K C P_t^-$$",
        r"$$D = \sum \sum_{i<j} x_i x_j$$",
        r"$$V = \frac{c}{n^2} Var(S) = \frac{c n}{n^2} Var(Z_1)$$",
        r"Its density is $p(z) = \frac{1}{2s} e^{-|z|/s}$.",
    ],
)
def test_loose_writing_is_not_refuted(text):
    assert "refuted" not in [one.status for one in findings(text)]


@pytest.mark.parametrize(
    "text",
    [
        BETA + r"Then $E[X] = b/a+b$.",
        BETA + r"Its kernel gives $p(x) = \frac{1}{B(a, a)} x^{a-1} (1-x)^{b-1}$.",
        r"That makes $400 \times 20 = 9$ thousand.",
        r"We have $M = (s + t)^2 - s^2$, which is $= 2st - t^2$.",
    ],
)
def test_loose_writing_hides_no_slip(text):
    assert [one.status for one in alarms(text)] == ["refuted"]


def test_most_formulas_settle_the_convention():
    text = r"Let $T \sim \mathrm{Gamma}(k, s)$. $E[T] = ks$, $Var(T) = ks^2$, $E[2T] = 2k/s$."
    assert [one.status for one in findings(text)] == ["given", "proved", "proved", "refuted"]


def test_a_definition_is_never_said_to_hold():
    (found,) = findings(r"$$c_n = \frac{c + k}{m} = \frac{c}{m} + \frac{k}{m}$$")
    assert (found.status, found.notes) == ("given", ("note: 1 of its 2 steps hold",))


def test_matrices_do_not_commute():
    (found,) = findings(r"For matrices $A$ and $B$, $$(A + B)^2 = A^2 + 2AB + B^2$$")
    assert found.status not in ("proved", "confirmed")


def test_a_slip_under_a_condition_in_words_is_suspect():
    text = BETA + r"In this special case, $Var(X) = \frac{ab}{(a+b)^2 (a+b-1)}$."
    assert [one.status for one in alarms(text)] == ["suspect"]


def test_a_finding_says_how_it_was_read_and_what_it_rests_on():
    found = findings("Put $r = u + v$.\n\n$$G = r^2 - 2uv = u^2 - v^2$$")[-1]
    assert found.reading == ("r² − 2u v = u² − v²",)
    assert found.rests_on == ("r = u + v (line 1)",)
    assert found.suggestion == "G = r^2 - 2uv = u^2 + v^2"
    assert found.safe


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (r"s = \sum_i w_i x_i + c = \frac{1}{n} \sum_i \frac{w_i}{n} x_i + c", r"= n \sum_i"),
        (r"u = (p + q) v + g h = \frac{p+q}{v} + h g", "= (p+q) v + h g"),
    ],
)
def test_a_denominator_that_should_be_a_factor_is_written_as_one(wrong, right):
    (found,) = findings(f"$${wrong}$$")
    assert right in found.suggestion


@pytest.mark.parametrize(
    ("signs", "status"),
    [
        ("", "undecided"),
        ("complete", "undecided"),
        ("hinted", "suspect"),
        ("mended", "refuted"),
        ("complete stated", "refuted"),
        ("hinted resumes", "refuted"),
        ("mended doubted", "suspect"),
        ("complete stated doubted", "undecided"),
        ("mended excused", "undecided"),
    ],
)
def test_weighing(signs, status):
    assert weigh(Evidence(**dict.fromkeys(signs.split(), True))) == status


def test_no_clock_is_read(monkeypatch):
    monkeypatch.setattr(budget, "time", None)
    text = BETA + r"So $Var(X) = \frac{ab}{(a+b)^2 (a+b+3)}$, and $\Gamma(t + 2) = t \Gamma(t)$."
    assert [one.status for one in findings(text)] == ["given", "refuted", "refuted"]


def test_a_recheck_judges_only_the_steps_that_changed():
    text = BETA + r"So $E[X^2] = \frac{a(a+1)}{(a+b)(a+b+1)}$. $$(t + 7)^2 = t^2 + 14t + 49$$"
    findings(text)
    caches = (verdicts.verdict_of, attempts.outcome_of)
    before = [cache.cache_info().misses for cache in caches]
    findings(f"A new first line.\n\n{text}")
    assert [cache.cache_info().misses for cache in caches] == before


def test_a_stated_total_is_a_condition_of_the_model():
    model = r"Let $w \sim \mathrm{Dir}(c h_1, \dots, c h_K)$, where $\sum_{k=1}^K h_k = 1$. "
    assert findings(model + "Then $E[2 w_j] = 2 h_j$.")[-1].status == "proved"


def test_a_size_that_the_sentence_fixes_is_used():
    model = r"Let $w \sim \mathrm{Dir}(c_1, \dots, c_K)$. "
    assert alarms(model + r"With $K = 2$, we get $w_1 \sim \mathrm{Beta}(c_1, c_2)$.") == []


def test_a_function_of_huge_order_does_not_hang():
    page = r"""$$\begin{aligned} \psi^{(m)}(x) + \Gamma(x) &= 10^{13} m \\
    \psi^{(m)}(x) &= m - \Gamma(x) \end{aligned}$$"""
    assert len(findings(page)) == 1


def test_a_derivative_of_a_closed_formula_is_suspect_even_with_no_small_repair():
    assert_found(
        r"Let $l(a) = \sum_i (a \log t_i - t_i^a)$."
        r" $$\frac{\partial l}{\partial a} = \sum_i \log t_i - \sum_i t_i^a @\log t_i@@$$",
        "suspect",
    )


def test_a_formula_that_does_not_show_its_argument_is_not_used_for_another():
    text = r"Let $G(X) = \sum_x p(x)^2$. Then $$2 G(X) = G(X) + G(Y)$$"
    assert findings(text)[-1].status == "undecided"


def test_a_step_that_needs_a_usual_fact_names_it():
    (found,) = findings(r"$$G = \sum_k p_k (1 - p_k) = 1 - \sum_k p_k^2$$")
    assert (found.status, found.message) == (
        "undecided",
        "it holds only if the entries of p sum to 1",
    )


@pytest.mark.parametrize(
    "text",
    [
        r"$$\begin{pmatrix} A & B \end{pmatrix} \begin{pmatrix} F \\ G \end{pmatrix} = FA + BG$$",
        r"$$\begin{pmatrix} I & B \end{pmatrix} \begin{pmatrix} I \\ G \end{pmatrix} = I + GB$$",
        r"$$\operatorname{tr}(I_n) = m$$",
        r"$$\mathbf{A} \mathbf{B} = \mathbf{B} \mathbf{A}$$",
        r"$$G = (\Sigma + \Lambda)(\Sigma - \Lambda) = \Sigma^2 - \Lambda^2$$",
        r"$$\int_A f(x) dx = \int_B f(x) dx$$",
        r"$$\sum_{x \in A} f(x) = \sum_{x \in B} f(x)$$",
        r"$$\lim_{x \to a} f(x) + 1 = f(a) + 1$$",
        r"$$(x^2)^{1/2} + 1 = x + 1$$",
        r"$$\arcsin(\sin x) + 1 = x + 1$$",
        r"$$\|cx\| = c \|x\|$$",
        r"$$1_n^T 1_n + 1_m^T 1_m = 2n$$",
        r"$$(AB)^T = A^T B^T$$",
        r"$$\int_A f(x) dx + \int_{A^c} f(x) dx = 2 \int_A f(x) dx$$",
        r"$$\sum_{i \in A} x_i - \sum_{i \in B} x_i + c = c$$",
        r"$$\arg\max_{t \in A} L(t) = \arg\max_{t \in B} L(t)$$",
        r"$$\hat{E}[X] + 1 = E[X] + 1$$",
        r"For matrices, $$e^{A+B} = e^A e^B$$",
        r"For any two matrices, $$(A+B)(A-B) = A^2 - B^2$$",
        r"$$\arg\max_x c f(x) = \arg\max_x f(x)$$",
        r"$$\sum_i \sum_{j<i} a_{ij} = \sum_i \sum_j a_{ij}$$",
        r"Let $\sigma$ be the ReLU. Then $\sigma(z) + \sigma(-z) = 1$.",
    ],
)
def test_what_is_true_only_of_the_samples_does_not_hold(text):
    found = findings(text)[-1]
    assert found.status in ("undecided", "suspect", "refuted")
    assert "a fault in" not in found.message


@pytest.mark.parametrize(("command", "shown"), [("bmu", "μ"), ("mbeta", "β"), ("bmx", "x")])
def test_an_undefined_bold_command_is_its_whole_letter(command, shown):
    (found,) = findings(rf"$$2 (\{command} + c) = 2 \{command} + 2c$$")
    assert found.reading[0].startswith(f"2({shown} + c)")


def test_a_verdict_that_needs_independence_depends_on_its_being_stated():
    laws = r"Let $X \sim N(0, 1)$ and $Y \sim N(0, 2)$"
    assert findings(laws + r". Then $Var(X + Y) = 3$.")[-1].conditions == (
        "X and Y are independent",
    )
    assert findings(laws + r". Then $E[X + Y] = 0$.")[-1].status == "proved"
    assert findings(laws + r" be independent. Then $Var(X + Y) = 3$.")[-1].status == "proved"
    assert findings(laws + r" be independent. Then $Var(X - Y) = 1$.")[-1].status == "refuted"


def test_a_comment_in_a_declaration_settles_its_convention():
    law = r"Let $$X \sim \mathrm{Gamma}(a, b) \quad \text{(shape, scale)}.$$ Then "
    assert findings(law + "$E[X] = ab$.")[-1].status == "proved"
    assert findings(law + "$E[X] = a/b$.")[-1].status == "refuted"


def test_a_bound_in_a_declaration_is_not_dropped():
    law = r"Let $X \sim \mathrm{Exp}(1), x > 2$. Then "
    assert {findings(f"{law}$E[X] = {x}$.")[-1].status for x in (1, 3)} == {"undecided"}


@pytest.mark.parametrize(
    "text",
    [
        r"Let $M_X(t) = c/(c - t)$. Then" + "\n\n" + r"$$M_X'(t) = @@-@ c (c - t)^{-2}$$",
        r"Let $M_X(t) = c/(c - t)$. Then" + "\n\n" + r"$$M_X''(0) = @2@1@/c^2$$",
    ],
)
def test_a_prime_on_a_function_with_a_subscript_is_its_derivative(text):
    assert_found(text)
