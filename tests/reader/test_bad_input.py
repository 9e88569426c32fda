"""What cannot be read is refused, with the place and the cause."""

import pytest

from symbayes.errors import ModelError, TooLarge
from symbayes.reader import ReadError, read_claim, read_givens, read_quantity

BETA = read_givens("X ~ Beta(a, b)")


@pytest.mark.parametrize(
    ("formula", "place", "cause"),
    [
        (r"\frac{a}{a + b", "{", "never closed"),
        (r"a + b}", "}", "closes nothing"),
        (r"(a + b", "(", "never closed"),
        (r"a + b)", ")", "closes nothing"),
        (r"(a + b]", "(a + b]", "do not match"),
        (r"\frac{a}", r"\frac", "argument is missing"),
        (r"a + \foo", r"\foo", "unknown command"),
        (r"a + ☃", "☃", "unknown character"),
        (r"a^{2}^{3}", "^", "double superscript"),
        (r"\sum_a_b c", "_", "two subscripts"),
        (r"g(a) + 1", "g(a)", "function g is not defined"),
        (r"foo(a + 1)", "foo(a + 1)", "not defined"),
        (r"a \text{ for large values of } b", None, "relation|words"),
        (r"E[Y]", "Y", "no distribution is given"),
        (r"quantile(e, X)", "e, X", "no distribution is given"),
        (r"E[X \mid y]", "y", "no distribution is given"),
        (r"\int a^u \, du", r"\int", "limits"),
        (r"\int_0^1 u", r"\int_0^1", "no differential"),
        (r"\sum_k k^2", r"\sum_k", "range of k"),
        (r"1 + 3 + \dots + n", None, "dots"),
        (r"a_1 - \dots + a_n", r"\dots", "signs"),
        (r"a + \dots", None, "dots"),
        (r"2 3", "2 3", "side by side"),
        (r"n!!", "!", "double factorial"),
        (r"\begin{bmatrix} a \end{bmatrix}", r"\begin{bmatrix}", "unknown command"),
        (r"E[X] = a", "=", "no relation"),
        ("", "", "no formula"),
    ],
)
def test_a_quantity_is_refused(formula, place, cause):
    with pytest.raises(ReadError, match=cause) as caught:
        read_quantity(formula, BETA)
    assert place in (None, caught.value.span.of(formula))


def test_the_caret():
    with pytest.raises(ReadError) as caught:
        read_claim("E[X]\n  = \\frak{a}{b}", BETA)
    assert str(caught.value) == "unknown command \\frak\n      = \\frak{a}{b}\n        ^^^^^"


def test_a_long_line_is_cut_and_control_characters_are_not_shown():
    with pytest.raises(ReadError) as caught:
        read_quantity("a + " * 100 + "\x1b" + " + b" * 100, BETA)
    line, carets = caught.value.caret().split("\n")
    assert len(line) < 80 and line[0] == line[-1] == "…" and carets.strip() == "^"
    assert "\x1b" not in str(caught.value)


@pytest.mark.parametrize(
    ("givens", "kind", "cause"),
    [
        (["X ~ Betta(a, b)"], ReadError, "no family of distributions is called Betta"),
        (["X ~ Beta(a)"], ReadError, "takes the parameters"),
        (["X ~ Beta(mu=0.5, sigma=0.1)"], ReadError, "own parameters"),
        (["a + b"], ReadError, "needs a relation"),
        (["a ≈ 1"], ReadError, "stated with"),
        (["p(t) = t + 1"], ReadError, "which values t takes"),
        (["y_i ~ Poisson(a), i = 0, ..., n"], ReadError, "counted from 1"),
        (["X ~ Beta(a, b)", "X ~ Gamma(a, b)"], ModelError, "two distributions"),
        (["X ~ Beta(Y, 1)", "Y ~ Beta(X, 1)"], ModelError, "itself"),
        (["a = (1, 2)", "a = (1, 3)"], ModelError, "two different values"),
        ([3.5], ModelError, "not float"),
    ],
)
def test_givens_are_refused(givens, kind, cause):
    with pytest.raises(kind, match=cause):
        read_givens(givens)


LARGE = {
    "long": "a + " * 5001,
    "brackets": "(" * 101 + "a" + ")" * 101,
    "braces": "{" * 5000 + "a" + "}" * 5000,
    "fractions": r"\frac{1}{" * 101 + "a" + "}" * 101,
    "powers": "a**" * 200 + "a",
    "factorials": "a" + "!^2" * 500,
    "slashes": "a/" * 200 + "a",
    "logarithms": r"\log " * 3000 + "a",
    "integrals": r"\int_0^1 " * 300 + "x" + " dx" * 300,
    "recursive": r"\newcommand{\x}{\x} \x",
    "doubling": r"\newcommand{\x}[1]{\x{#1#1}} \x{a}",
    "digits": "9" * 3000,
    "exponent": "1e999999999999999999999",
}


@pytest.mark.parametrize("name", LARGE)
def test_limits(name):
    with pytest.raises(TooLarge):
        read_quantity(LARGE[name], BETA)


@pytest.mark.parametrize(
    "formula",
    [
        "(" * 100 + "a" + ")" * 100,
        r"\frac{1}{1 + " * 99 + "a" + "}" * 99,
        "E[" * 90 + "X" + "]" * 90,
        "a + " * 4999 + "a",
        "10^{10^{10}} + a",
    ],
    ids=["brackets", "fractions", "means", "long", "tower"],
)
def test_input_within_the_limits_is_read(formula):
    assert read_quantity(formula, BETA).free


def test_a_list_of_numbers_may_be_longer():
    model = read_givens("p ~ Dir(" + "2.5, " * 9999 + "1)").model
    assert len(model.variables[0].dist.args[0].items) == 10_000
    with pytest.raises(TooLarge):
        read_givens("p ~ Dir(" + "2.5, " * 99_999 + "1)")


@pytest.mark.parametrize(
    "family",
    ["Bernoulli(logits=l)", "uniform(loc=2, scale=3)", "gamma(2, loc=3)", r"Uniform\{1, 6\}"],
)
def test_another_parametrisation_is_not_ignored(family):
    with pytest.raises(ReadError, match=r"own parameters|discrete"):
        read_givens(rf"X \sim {family}")


@pytest.mark.parametrize(
    "side", [r"\phi(a + b)", r"g^{-1}(0.9)", r"\zeta(2)", r"O(\ln a)", "e^{i a}", "P(X = Y)"]
)
def test_unknown_notation_is_not_given_a_value(side):
    with pytest.raises(ReadError):
        read_claim(f"E[X] = {side}", BETA.extended("Y ~ Beta(1, 1)"))


@pytest.mark.parametrize("last", ["_K", "{X}^{3}_K"])
def test_a_list_whose_last_entry_is_of_another_kind_is_refused(last):
    with pytest.raises(ReadError, match="entries of one vector"):
        read_givens([rf"(X_1, \ldots, {last}) \sim \mathrm{{Dir}}(\alpha_1, \ldots, \alpha_K)"])
