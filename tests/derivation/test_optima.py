"""Optima under a linear constraint, typed as users type them."""

import pytest

import symbayes
from symbayes import CannotDerive, SymbayesError
from symbayes.derivation.checking import failing_step
from symbayes.kernel import Checker
from symbayes.model.constrained import Constrained, Problem
from symbayes.model.model import Model
from symbayes.model.terms import ONE, Seq, Sum, equals, symbols, term

WEIGHTS = r"\arg\min_w \sum_k v_k w_k^2 \text{ subject to } \sum_k w_k = 1"


@pytest.mark.parametrize(
    ("problem", "given", "answer", "conditions"),
    [
        (WEIGHTS, [], "1/(vⱼ ∑_{k=1}^K 1/vₖ)", "vₖ > 0 for k = 1, …, K"),
        (WEIGHTS, ["v = (1, 2, 4)"], "(4/7, 2/7, 1/7)", ""),
        (r"argmax_p -\sum_k p_k \log p_k s.t. \sum_k p_k = 1, p_k > 0", [], "1/K", ""),
        (
            r"\arg\max_{p : \sum_{i=1}^n p_i = 1} \sum_{i=1}^n p_i (x_i - \log p_i)",
            [],
            "e^(xⱼ)/(∑_{i=1}^n e^(xᵢ))",
            "",
        ),
        (
            r"\arg\min_{\sum_k p_k = 1} \sum_k p_k \log(p_k/q_k)",
            ["q_k > 0"],
            "qⱼ/(∑_{k=1}^K qₖ)",
            "",
        ),
        (
            "argmin_w sum_k v_k w_k^2 subject to sum_k x_k w_k = 1",
            ["v_k > 0", "x_k > 0"],
            "xⱼ/(vⱼ ∑_{k=1}^K xₖ²/vₖ)",
            "",
        ),
        (
            r"\arg\min_n \sum_k s_k^2/n_k subject to \sum_k n_k = N, n_k > 0",
            ["s_k > 0", "N > 0"],
            "sⱼ N/(∑_{k=1}^K sₖ)",
            "",
        ),
        (
            r"\arg\min_w a w_1^2 + b w_2^2 subject to w_1 + w_2 = 1",
            [],
            "(b/(a + b), a/(a + b))",
            "a > 0, b > 0",
        ),
    ],
)
def test_a_problem_is_solved_in_checked_steps(problem, given, answer, conditions):
    derivation = symbayes.derive(problem, given)
    argument = derivation.general
    assert str(argument.results[0].right) == answer
    assert ", ".join(map(str, argument.conditions)) == conditions
    assert not any(map(failing_step, argument.chains()))
    assert not derivation.crosscheck(digits=15).unchecked


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        (r"\arg\max_w \sum_k w_k^2 s.t. \sum_k w_k = 1", "strictly concave"),
        (r"\arg\min_w \sum_k w_k^3 s.t. \sum_k w_k = 1", "strictly convex"),
        (r"\arg\min_w \sum_k 1/w_k^2 s.t. \sum_k w_k = 1", "smooth"),
        (r"\arg\max_w \sum_k w_k s.t. \sum_k w_k^2 = 1", "not linear"),
        (r"\arg\min_w (\sum_k x_k w_k)^2 s.t. \sum_k w_k = 1", "one entry each"),
        (r"\arg\min_w \sum_k w_k^2 s.t. \sum_k w_k = 1, \sum_k x_k w_k = m", "only one equation"),
        (r"\arg\min_w \sum_k w_k^2 s.t. \sum_k w_k = 1, w_k < 1/2", "only bound"),
    ],
)
def test_a_problem_outside_the_lemma_is_refused(problem, cause):
    with pytest.raises(SymbayesError, match=cause):
        symbayes.derive(problem)


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        (r"\hat w_j = \frac{1/v_j}{\sum_k 1/v_k}", "proved"),
        (r"\sum_k v_k \hat w_k^2 = 1/\sum_k 1/v_k", "proved"),
        (r"\hat w_j = \frac{v_j}{\sum_k v_k}", "refuted"),
    ],
)
def test_a_claim_about_the_solution(claim, status):
    given = [rf"\hat w = {WEIGHTS}", "v_k > 0"]
    assert symbayes.verify(claim, given, repair=False).status == status


w, k, K = symbols("w k K")
SQUARES = Problem(Sum(w[k] ** 2, k, ONE, K), equals(Sum(w[k], k, ONE, K), 1), least=True)


@pytest.mark.parametrize(
    ("entry", "multiplier", "fault"),
    [
        (1 / K, 2 / K, None),
        (1 / K, ONE, "stationary"),
        (ONE, term(2), "meet the constraint"),
        (2 * k / (K * (K + 1)), 4 * k / (K * (K + 1)), "no point"),
    ],
)
def test_the_lemma_trusts_no_solver(entry, multiplier, fault):
    problem = Constrained(SQUARES, w, K)
    checker = Checker(Model(), [problem], solver=lambda *_: (Seq(entry, k, K), multiplier))
    if fault is None:
        assert checker.evaluate(problem).resolved.right.body == 1 / K
    else:
        with pytest.raises(CannotDerive, match=fault):
            checker.evaluate(problem)
