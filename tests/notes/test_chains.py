"""The author's own steps: each is verified, and printed as written."""

import pytest
import sympy

from symbayes import ModelError, Notes, calc, families
from symbayes.notes import Unverified

COIN = ["theta ~ Beta(a, b)", "y | theta ~ Bin(n, theta)"]
KERNEL = "theta^(a+y-1) (1-theta)^(b+n-y-1)"


def test_a_chain_keeps_the_authors_order_and_latex():
    chain = (
        calc("E[theta]", COIN)
        .equals(r"\dfrac{\mathrm{B}(1+a,b)}{\mathrm{B}(a,b)}", "100% by `B(a, b)`")
        .equals("((a + 1) - 1)/(b + a)")
    )
    assert r"&= \dfrac{\mathrm{B}(1+a,b)}{\mathrm{B}(a,b)}" in chain.latex()
    assert r"\text{100\% by $B(a, b)$}" in chain.latex()
    assert r"\frac{(a + 1) - 1}{b + a}" in chain.latex()
    assert [verdict.status for verdict in chain.verdicts] == ["proved", "proved"]
    assert repr(chain) == "<Calc E[θ] = ((a + 1) − 1)/(b + a); 2 of 2 steps verified>"


def test_a_rename_reaches_the_authors_latex():
    chain = calc(r"\mathbb{E}[\theta]", COIN).equals(r"\dfrac{a}{a+b}")
    assert r"\mathbb{E}[\rho] = \frac{c}{c + b}" in chain.latex(notation={"theta": "rho", "a": "c"})


@pytest.mark.parametrize("line", [r"\frac{alpha}{2}", r"\alpha * 0.5", r"\frac{α}{2}"])
def test_plain_text_mixed_with_latex_is_typeset(line):
    written = calc("alpha/2").equals(line).latex()
    assert line not in written
    assert written.count(r"\alpha") == 2


def test_steps_may_be_sympy():
    a, b = sympy.symbols("a b", positive=True)
    chain = calc(sympy.beta(a + 1, b) / sympy.beta(a, b)).equals(a / (a + b))
    assert chain.verdicts[0].status == "proved"
    with pytest.raises(Unverified):
        chain.equals(b / (a + b))


def test_a_wrong_step_gives_a_counterexample_and_a_repair_and_is_not_added():
    chain = calc("E[theta]", COIN).equals("B(a+1, b)/B(a, b)")
    with pytest.raises(Unverified) as raised:
        chain.equals("a/(a-b)")
    point = raised.value.verdict.counterexample.point
    assert point["a"] / (point["a"] + point["b"]) != point["a"] / (point["a"] - point["b"])
    assert "= a/(a+b) is proved" in str(raised.value)
    assert len(chain.chain.steps) == 1


def test_proportional_steps_take_their_variable_from_the_start():
    chain = calc("p(theta | y)", COIN).proportional(KERNEL)
    assert chain.proportional("Beta(theta | a+y, b+n-y)").verdicts[-1].holds
    with pytest.raises(Unverified, match="not proportional"):
        chain.proportional(f"theta {KERNEL}")


def test_an_equals_sign_after_a_proportional_step_is_meant():
    with pytest.raises(Unverified):
        calc("p(theta | y)", COIN).proportional(KERNEL).equals("Beta(theta | a+y, b+n-y)")
    with pytest.raises(Unverified):
        Notes("T").equation(f"p(theta | y) ∝ {KERNEL} = Beta(theta | a+y, b+n-y)", given=COIN)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("p(theta | y)", f"C * {KERNEL}"),
        ("log p(theta)", "(a-1) log theta + (b-1) log(1-theta) + const"),
    ],
)
@pytest.mark.parametrize("check", [True, False])
def test_a_constant_with_no_value_is_never_dropped_from_an_equality(left, right, check):
    with pytest.raises(ModelError, match="constant with no value"):
        Notes("T").equation(f"{left} = {right}", given=COIN, check=check)
    with pytest.raises(ModelError, match="constant with no value"):
        calc(left, COIN).equals(right)


def test_the_variable_can_be_named():
    assert calc("3 c x^2", variable="x").proportional("x^2").verdicts[0].holds
    with pytest.raises(Unverified):
        calc("3 c x^2", variable="c").proportional("x^2")
    with pytest.raises(ModelError, match="q is not a symbol in"):
        calc("3 c x^2", variable="q")


def test_a_step_that_needs_a_condition_prints_it():
    assert "if a > 1" in str(calc("E[1/theta]", COIN).equals("(a+b-1)/(a-1)"))


def test_a_line_cannot_change_its_meaning_between_steps():
    with pytest.raises(Unverified, match="fails as read"):
        calc("a/(b c)").equals("a/bc").equals("a c/b")


def test_a_family_keeps_one_convention():
    with pytest.raises(Unverified, match="scale"):
        calc("E[X]", "X ~ Gamma(a, b)").equals("a b")
    for notes in (
        Notes("T", families=[families.GAMMA_SCALE]),
        Notes("T", conventions={"gamma": "scale"}),
    ):
        assert notes.calc("E[X]", given="X ~ Gamma(a, b)").equals("a b").verdicts[0].holds
        with pytest.raises(Unverified):
            notes.calc("E[X]", given="X ~ Gamma(a, b)").equals("a/b")


def test_a_false_line_is_not_rewritten_into_a_true_one():
    with pytest.raises(Unverified):
        Notes("T").equation("E(X^2) = E(X)^2", given="X ~ Beta(a, b)")


def test_an_undecided_step_fails_unless_the_author_vouches_for_it():
    with pytest.raises(Unverified, match="check=False") as raised:
        calc("E[theta]", COIN).equals("m")
    assert raised.value.verdict.status == "undecided"
    assert "0 of 1 steps" in repr(calc("E[theta]", COIN).equals("m", check=False))


@pytest.mark.parametrize("line", ["", "= a", "a = a"])
def test_a_line_is_one_expression(line):
    with pytest.raises(ModelError):
        calc("a").equals(line)
