"""What `verify` promises for each status, and for bad input."""

import json
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from types import SimpleNamespace

import pytest
import sympy
from mpmath import mp

from symbayes.errors import InternalError, ModelError, SymbayesError
from symbayes.model.quantities import mean
from symbayes.model.terms import equals, symbols
from symbayes.reader import read_givens
from symbayes.verification.verdicts import judging, verify
from symbayes.verification.verdicts.trial import Trial

BETA = ["X ~ Beta(a, b)"]
COIN = [r"\theta \sim Beta(a, b)", r"y \mid \theta \sim Bin(n, \theta)"]
DIRICHLET = [r"\theta \sim Dir(\alpha_1, \dots, \alpha_K)", r"\alpha_0 = \sum_{k=1}^K \alpha_k"]


def judged(claim, given=BETA):
    return verify(claim, given, 60, repair=False)


def test_a_proof_shows_how_the_claim_was_read():
    verdict = judged(r"\mathbb{E}X = \frac a{a+b}")
    assert verdict.status == "proved"
    assert verdict.reading == ("E[X] = a/(a + b)",)
    assert "read as: E[X] = a/(a + b)" in str(verdict)
    assert repr(verdict).startswith("<Verdict proved")
    assert r"\frac{a}{a + b}" in verdict._repr_markdown_()


def test_an_identity_without_a_proof_is_only_confirmed():
    assert judged(r"\sin(3a) = 3\sin(a) - 4\sin(a)^3").status == "confirmed"


def test_conditions_are_those_that_the_quantity_needs():
    verdict = judged("mode(X) = (a-1)/(a+b-2)")
    assert verdict.status == "conditional"
    assert sorted(map(str, verdict.conditions)) == ["a > 1", "b > 1"]
    assert judged("mode(X) = (a-1)/(a+b-2)", [*BETA, "a > 1", "b > 1"]).status == "proved"
    assert judged("E[X] = 1/2").status == "refuted"


def test_a_counterexample_is_small_and_exact():
    found = judged("E[X] = b/(a+b)").counterexample
    assert dict(found.point) == {"a": 2, "b": 3}
    assert (found.left, found.right) == ("2/5", "3/5")


def test_a_counterexample_satisfies_the_givens():
    point = judged("E[X] = b/(a+b)", [*BETA, "a > 3b", "b > 10"]).counterexample.point
    assert point["a"] > 3 * point["b"] > 30


def test_a_density_is_refuted_within_its_support():
    point = judged("Beta(x | a, b) = x^a (1-x)^b / B(a, b)", []).counterexample.point
    assert 0 < point["x"] < 1


@pytest.mark.parametrize("power", [20, 80, 400])
def test_a_tiny_difference_is_found_and_shown(power):
    found = judged(f"E[X] = a/(a+b) + 10^{{-{power}}}").counterexample
    assert found.left == "2/5"
    assert found.right in (f"2/5 + 1e-{power}", "0.40000000000000000001")


@pytest.mark.parametrize(
    "claim",
    [
        r"\sum_k \alpha_k = \alpha_0 + (K-2)(K-3)(K-4)(K-5)(K-6)",
        r"\lfloor \alpha_0 \rfloor = \alpha_0",
        r"\min(\alpha_0, 10^7) = \alpha_0",
        r"\max(\alpha_1, 10^{-7}) = \alpha_1",
    ],
)
def test_a_formula_that_is_true_only_in_part_is_refuted(claim):
    assert judged(claim, DIRICHLET).status == "refuted"


def test_proportionality_is_refuted_by_two_ratios():
    verdict = judged(r"p(\theta \mid y) \propto \theta^{a+y} (1-\theta)^{b+n-y-1}", COIN)
    assert "the ratio of the sides is" in str(verdict.counterexample)
    assert verdict.counterexample.left != verdict.counterexample.right


def test_a_chain_points_at_the_first_link_that_fails():
    claim = "E[X] = B(a+1,b)/B(a,b) = a/(a+b+1) = 7"
    verdict = judged(claim)
    assert [link.status for link in verdict.links] == ["proved", "refuted"]
    assert claim[slice(*verdict.span)] == "a/(a+b+1)"


def test_a_claim_that_holds_only_in_another_convention_is_undecided():
    verdict = judged("E[X] = a*b", ["X ~ Gamma(a, b)"])
    assert (verdict.status, verdict.otherwise.status) == ("undecided", "proved")
    assert "left 2/3, right 6" in verdict.reason
    assert "--convention gamma=scale" in verdict.reason
    assert judged("E[X] = a*b = Var(X)*b", ["X ~ Gamma(a, b)"]).status == "refuted"


@pytest.mark.parametrize(
    ("number", "status"),
    [
        ("0.625", "proved"),
        ("0.63", "confirmed"),
        ("0.62", "confirmed"),
        ("0.6", "confirmed"),
        ("0.624", "refuted"),
        ("0.626", "refuted"),
        ("0.620", "refuted"),
        ("0.7", "refuted"),
        ("1", "refuted"),
        ("6.3e-1", "confirmed"),
        (r"6.3 \times 10^{-1}", "confirmed"),
    ],
)
def test_a_decimal_may_be_rounded_or_cut(number, status):
    assert judged(f"E[X] = {number}", ["X ~ Beta(5, 3)"]).status == status


def test_a_whole_number_is_rounded_only_after_an_approximate_sign():
    given = ["X ~ Beta(5, 3)"]
    assert judged("P(X > 0.01) ≈ 1", given).status == "confirmed"
    assert judged("P(X > 0.01) = 1", given).status == "refuted"
    assert judged("1000 E[X] ≈ 600", given).status == "confirmed"
    assert judged("1000 E[X] ≈ 700", given).status == "refuted"


def test_data_that_enter_only_through_their_sum_are_left_out_of_a_counterexample():
    given = ["t ~ Gamma(2, 1)", "y_i | t ~ Poisson(t), i = 1, ..., 20", "sum_{i=1}^{20} y_i = 31"]
    verdict = verify("E[t | y] ≈ 1.58", given, 60)
    assert (verdict.counterexample.where, verdict.suggestion) == ("", "E[t | y] ≈ 1.57")


def test_points_do_not_confirm_a_step_function():
    assert not judged(r"median(X) = \lfloor m + 1/3 \rfloor", ["X ~ Poisson(m)"]).holds


def test_a_verdict_is_true_only_if_the_claim_holds():
    assert [bool(judged(claim)) for claim in ("1 = 1", "1 = 2", "1 = {")] == [True, False, False]


def test_a_difference_too_small_to_evaluate_is_not_confirmed():
    assert not judged("E[X] = a/(a+b) + 10^{-5000}").holds


def test_a_decimal_that_is_asked_about_is_exact():
    assert judged("P(X < 0.25) = 0.251", ["X ~ Beta(1, 1)"]).status == "refuted"


@pytest.mark.parametrize(
    ("claim", "why"),
    [
        (r"median(X) \approx (a - 1/3)/(a + b - 2/3)", "how close"),
        (r"0.33 \cdot 0.67 = 2/9", "rounded decimals"),
        (r"\sqrt{c^2} = c", "c > 0"),
        (r"(a - 17)^2 + \sin(b) > -0.9999", "inequality"),
        ("m = a/(a+b)", "what m stands for"),
        (r"E[X] = \frac{a}{a+b", "{"),
        (r"E[X] = \foo{a}", "foo"),
        ("a/(a+b)", "relation"),
        ("", ""),
    ],
)
def test_an_undecided_claim_says_why(claim, why):
    verdict = judged(claim)
    assert verdict.status == "undecided"
    assert why in verdict.reason


@pytest.mark.parametrize(
    ("claim", "given"),
    [("E[1/X] = 3", "X ~ Beta(1, 3)"), ("mode(X) = 1/2", "X ~ Beta(1/2, 1/2)")],
)
def test_a_value_for_what_does_not_exist_is_refuted(claim, given):
    verdict = judged(claim, [given])
    assert verdict.status == "refuted"
    assert "does not exist" in verdict.reason


@pytest.mark.parametrize("claim", ["E[X] = a/(b - b)", "X ~ Beta(a, -b)"])
def test_a_formula_that_has_no_value_anywhere_is_refuted(claim):
    assert "no value" in judged(claim).reason
    assert judged(claim).status == "refuted"


def test_the_end_where_a_density_is_unbounded_is_not_refuted_as_its_mode():
    assert judged("mode(X) = 0", ["X ~ Beta(1/2, 3)"]).status != "refuted"


@pytest.mark.parametrize("more", [["a < 0"], ["a > 2", "a < 1"], ["a = 0"], ["E[X] = 2"]])
def test_contradictory_givens_are_an_error(more):
    with pytest.raises(ModelError):
        judged("1 = 2", [*BETA, *more])


def test_givens_that_nothing_satisfies_prove_nothing():
    assert not judged("a = a", [*BETA, r"\sin(a) > 2"]).holds


def test_a_proof_that_the_numbers_contradict_is_an_internal_error(monkeypatch):
    monkeypatch.setattr(
        judging, "prove", lambda relation, model: SimpleNamespace(conditions=(), lemmas=())
    )
    with pytest.raises(InternalError, match="fails numerically"):
        judged("E[X] = b/(a+b)")


def test_a_closed_form_that_the_densities_contradict_is_an_internal_error(monkeypatch):
    def wrongly_reduced(relation, model):
        return Trial(relation, model, equals(symbols("a")[0], relation.right))

    monkeypatch.setattr(judging, "prove", lambda relation, model: None)
    monkeypatch.setattr(Trial, "of", wrongly_reduced)
    with pytest.raises(InternalError, match="holds numerically"):
        judged("E[X] = a/(a+b)")


def test_a_spent_budget_is_undecided_in_a_thread_too():
    with ThreadPoolExecutor(1) as pool:
        verdict = pool.submit(verify, "Var(X) = a*b/((a+b)**2*(a+b+1))", BETA, 1e-6).result()
    assert verdict.status == "undecided"
    assert "time budget" in verdict.reason


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), "5", None])
def test_a_bad_budget_is_refused(seconds):
    with pytest.raises(SymbayesError, match="positive number"):
        verify("1 = 1", [], seconds)


@pytest.mark.parametrize(
    "claim",
    [
        "10^{10^{10}} = 1",
        r"\Gamma(10^9) = 1",
        "(" * 500 + "1" + ")" * 500 + " = 2",
        "1+" * 20000 + "1 = 2",
    ],
    ids=["tower", "gamma", "deep", "long"],
)
def test_a_huge_false_claim_is_refuted_or_refused(claim):
    assert verify(claim).status in ("refuted", "undecided")


def test_terms_and_a_context_are_taken():
    x, a, b = symbols("X a b")
    context = read_givens(BETA)
    assert verify(equals(mean(x), a / (a + b)), context).status == "proved"
    assert verify(equals(mean(x), b / (a + b)), context).suggestion == "E[X] = a/(a + b)"


def test_sympy_relations_are_taken_with_their_assumptions():
    a, c = sympy.Symbol("a"), sympy.Symbol("c", positive=True)
    assert verify(sympy.Eq(sympy.gamma(a + 1), a * sympy.gamma(a))).status == "proved"
    assert verify(sympy.Eq(sympy.gamma(a + 1), sympy.gamma(a))).status == "refuted"
    assert verify(sympy.Gt(c + a**2, a**2, evaluate=False)).status == "proved"
    with pytest.raises(SymbayesError, match="not a claim"):
        verify(a + c)


def test_the_callers_precision_is_neither_used_nor_changed():
    with mp.workdps(3):
        found = judged(r"E[X] = a/(a+b) + 10^{-9}").counterexample
        assert mp.dps == 3
    assert Fraction(found.right) == Fraction(2, 5) + Fraction(1, 10**9)


def test_the_command_exits_by_status(cli):
    claims = {"E[X] = a/(a+b)": 0, "E[1/X] = (a+b-1)/(a-1)": 0, "E[X] = a": 1, "E[X] = {": 3}
    for claim, status in claims.items():
        assert cli("verify", claim, "--given", *BETA).exit_code == status
    assert cli("verify", "1 = 1", "--given", "X ~ Beta(0, 1)").exit_code == 2


def test_the_command_takes_a_leading_minus_and_standard_input(cli):
    assert cli("verify", "-log(2) = log(1/2)").exit_code == 0
    assert cli("verify", "-", input="\ufeff2 + 2 = 4\r\n").exit_code == 0


def test_the_command_explains_and_writes_json(cli):
    run = cli("verify", "E[X] = b/(a+b)", "--given", *BETA, "--explain", "--format", "json")
    found = json.loads(run.stdout)
    assert found["counterexample"]["point"] == {"a": "2", "b": "3"}
    assert found["suggestion"] == "E[X] = a/(a+b)"
    assert "B(a + 1, b)" in found["explanation"]


def test_a_claim_cannot_act_on_the_terminal():
    assert "\x1b" not in str(verify("1 = 2 \x1b]0;title\x07"))


@pytest.mark.parametrize(
    ("claim", "plate"),
    [("E[x | z] = m", ""), ("m | z, x ~ Gamma(a + sum_i x_i, b + n)", "_i")],
)
def test_a_switch_that_a_rate_keeps_on_confirms_nothing(claim, plate):
    """Both fail at z = 0, where the rate is on the edge of its domain and no point is drawn."""
    given = [f"z{plate} ~ Bernoulli(p)", f"x{plate} | z{plate}, m ~ Poisson(m z{plate})"]
    verdict = verify(claim, given=[*given, "m ~ Gamma(a, b)"][: 3 if plate else 2])
    assert verdict.status == "undecided"
    assert "could be tested only at z" in verdict.reason
