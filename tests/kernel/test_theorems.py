"""Only the checker makes theorems, and a step holds by its own reason or not at all."""

import copy
import dataclasses
import pickle
import re
from dataclasses import replace
from pathlib import Path

import pytest

import symbayes
from symbayes.derivation.catalogue import ENTRIES
from symbayes.kernel import Checker, Theorem, failing_step, prove, rules
from symbayes.kernel.argument import Chain, Step
from symbayes.kernel.rules import Reason
from symbayes.model import functions as f
from symbayes.model.families import BETA, BINOMIAL, GAMMA
from symbayes.model.model import Model
from symbayes.model.quantities import Law, at, mean, prob, stat
from symbayes.model.supports import UNIT
from symbayes.model.terms import Relation, Whole, equals, symbols, term
from symbayes.model.variables import Variable

x, y, a, b, n, r = symbols("x y a b n r")
MODEL = Model((Variable(x, BETA(a, b)),))
COIN = Model((*MODEL.variables, Variable(y, BINOMIAL(n, x))))
MEAN = equals(mean(x), a / (a + b))
EULER = equals(UNIT.total(x ** (a - 1) * (1 - x) ** (b - 1), x), f.beta(a, b))


def accepts(statement, by, model=MODEL, words=None):
    step = Step(statement.op, statement.right, words or by.words, by=by)
    return failing_step(Chain(statement.left, (step,), model)) is None


def citing(reason, *theorems):
    return replace(reason, known=theorems)


def test_a_theorem_holds_its_model_statement_and_conditions():
    statement = equals(mean(1 / x), (a + b - 1) / (a - 1))
    theorem = prove(statement, MODEL)
    assert (theorem.model, theorem.statement, theorem.conditions) == (MODEL, statement, (a > 1,))


def test_no_theorem_can_be_made_or_changed_outside_the_checker():
    theorem = prove(MEAN, MODEL)
    for forge in (
        lambda: Theorem(MODEL, equals(0, 1), ()),
        lambda: type("Forged", (Theorem,), {}),
        lambda: dataclasses.replace(theorem, conditions=()),
        lambda: copy.copy(theorem),
        lambda: pickle.loads(pickle.dumps(theorem)),
        lambda: setattr(theorem, "statement", equals(0, 1)),
    ):
        with pytest.raises((TypeError, AttributeError)):
            forge()


@pytest.mark.parametrize(
    ("private", "files"),
    [(r"\b_certify\b", {"checker.py", "theorem.py"}), (r"rules\._|rules import .*\b_", set())],
)
def test_no_other_code_reaches_for_the_kernels_private_names(private, files):
    sources = Path(symbayes.__file__).parent.rglob("*.py")
    assert {p.name for p in sources if re.search(private, p.read_text("utf-8"))} == files


def test_a_true_step_with_the_wrong_reason_is_rejected():
    assert accepts(MEAN, rules.BETA_INTEGRAL)
    assert not accepts(MEAN, rules.BETA_INTEGRAL, words=("by Pythagoras",))
    for by in (rules.SIMPLIFY, rules.DEFINITION, rules.LINEARITY, rules.SUBSTITUTE, rules.BAYES):
        assert not accepts(MEAN, by)
    assert not accepts(MEAN, Reason(None, lemmas=("definition", "gamma-integral")))
    assert failing_step(Chain(MEAN.left, (Step("=", MEAN.right, ("clearly",)),), MODEL))


def test_a_reason_must_have_a_part_in_its_step():
    plain = equals(a + a, 2 * a)
    assert accepts(plain, rules.SIMPLIFY)
    for by in (rules.BETA_INTEGRAL, rules.DIFFERENTIATE, rules.RECURRENCE, rules.TOTAL_EXPECTATION):
        assert not accepts(plain, by)


def test_a_normaliser_must_be_that_of_the_family_named():
    assert accepts(EULER, rules.NORMALISER(BETA(a, b)))
    assert not accepts(EULER, rules.NORMALISER(GAMMA(a, b)))


@pytest.mark.parametrize("name", ["beta.variance", "beta-binomial.posterior", "dirichlet.entropy"])
def test_a_step_that_uses_a_lemma_fails_as_mere_algebra(name):
    for chain in ENTRIES[name].derive().chains():
        for statement, step in chain.links():
            theorem = Checker(chain.model, [statement]).check(statement, rules.SIMPLIFY)
            assert (theorem is None) == bool(step.lemmas), str(statement)


def test_linearity_rearranges_means_without_evaluating_them():
    spread = mean((x - mean(x)) ** 2)
    assert accepts(equals(spread, mean(x**2) - mean(x) ** 2), rules.LINEARITY)
    assert not accepts(equals(mean(x**2), mean(x) ** 2), rules.LINEARITY)
    # What is assumed of the value x says nothing of the variable.
    large = MODEL.assuming(2 * x > 1)
    assert not accepts(equals(mean(f.absolute(2 * x - 1)), 2 * mean(x) - 1), rules.LINEARITY, large)


def test_total_expectation_needs_the_parents_and_no_data_below():
    assert accepts(equals(mean(y), mean(mean(y, x))), rules.TOTAL_EXPECTATION, COIN)
    assert not accepts(equals(mean(y, y), mean(mean(y, x), y)), rules.TOTAL_EXPECTATION, COIN)


def test_an_earlier_theorem_is_used_only_where_it_holds():
    counted = MODEL.assuming(Whole(r), r >= 1)
    moment = Checker(counted).evaluate(mean(x**r))
    by = citing(rules.SUBSTITUTE, moment)
    assert accepts(equals(mean(x**2), a * (a + 1) / ((a + b) * (a + b + 1))), by)
    assert not accepts(equals(mean(x ** term(-1)), (a + b - 1) / (a - 1)), by)
    other = Model((Variable(x, BETA(b, a)),))
    assert not accepts(MEAN, citing(rules.SUBSTITUTE, prove(MEAN, MODEL)), other)
    # A parameter is no placeholder: E[xᵃ] says nothing of E[xᵇ].
    own = citing(rules.SUBSTITUTE, Checker(MODEL).evaluate(mean(x**a)))
    assert not accepts(equals(mean(x**b), f.beta(2 * b, b) / f.beta(b, b)), own)


def test_a_known_posterior_is_used_only_for_the_same_data():
    dist = BETA(a + y, b + n - y)
    by = citing(rules.DEFINITION, prove(Relation("~", Law(x, at(y)), dist), COIN))
    assert accepts(equals(prob(x, y), dist.density(x)), by, COIN)
    assert not accepts(equals(prob(x, y), dist.density(x)), rules.DEFINITION, COIN)
    assert not accepts(equals(prob(x), dist.density(x)), by, COIN)
    assert not accepts(equals(stat("mode", x, given=(y,)), y / n), by, COIN)
