"""Derivations with matrices agree with the densities, and no slip in them gets past a judge."""

import random
from dataclasses import replace
from functools import cache

import pytest

from symbayes import Notes, derive
from symbayes.derivation.checking import failing_step, new_checker
from symbayes.errors import CannotDerive, InternalError
from symbayes.kernel import rules
from symbayes.model.matrices import Det, Gradient, Transpose, matmul, matrix
from symbayes.model.model import Model
from symbayes.model.multivariate import NORMAL
from symbayes.model.quantities import mean, stat
from symbayes.model.terms import Sym, equals
from symbayes.model.variables import Variable
from symbayes.notes.claims import Unverified
from symbayes.verification.matrices.crosscheck import crosscheck
from tests.entries import OF_MATRICES

derived = cache(derive)


@pytest.mark.parametrize("name", OF_MATRICES)
def test_every_step_agrees_with_the_densities(name):
    found = derived(name).crosscheck(20)
    assert (found.unchecked, found.digits, found.points) == ((), 20, 2)


@pytest.mark.parametrize("name", OF_MATRICES)
def test_both_judges_reject_a_slip(name):
    argument, rng = derived(name).general, random.Random(name)
    chain = rng.choice(list(argument.chains()))
    place = rng.randrange(len(chain.steps))
    step = chain.steps[place]
    line = step.expression
    wrong = matmul(line, line) if step.relation == "∝" else matmul(2, line)
    chain = replace(chain, steps=(*chain.steps[:place], replace(step, expression=wrong)))
    assert failing_step(chain) == chain.steps[-1]
    with pytest.raises(InternalError, match="the numeric side rejects"):
        crosscheck(replace(argument, blocks=(chain,), results=()), 15)


def test_a_step_may_use_only_what_its_reason_says():
    d = Sym("d")
    x, mu, t, spread = matrix("x", d), matrix("mu", d), matrix("t", d), matrix("S", d, d)
    checker = new_checker(Model((Variable(x, NORMAL(mu, spread)),)))
    for reason in (rules.SIMPLIFY, rules.DEFINITION, rules.LINEARITY, rules.TOTAL_EXPECTATION):
        assert checker.check(equals(mean(x), mu), reason) is None
    assert checker.prove(equals(mean(x), mu)).lemmas[-1] == "differentiation-under-the-integral"
    assert checker.check(equals(mean(spread @ x), spread @ mean(x)), rules.LINEARITY)
    assert not checker.check(
        equals(mean(x.T @ x), matmul(Transpose(mean(x)), mean(x))), rules.LINEARITY
    )
    # A quantity that is not evaluated is no constant.
    assert not checker.check(equals(Gradient(stat("mgf", x, t), t), t - t), rules.GRADIENT)
    assert not checker.prove(equals(mean(Det(x @ x.T + spread)), Det(mu @ mu.T + spread)))


def test_a_condition_is_stated():
    found = derive("E[S]", ["S ~ InvWishart(df = nu, scale = P)", r"P \in \mathbb{R}^{d \times d}"])
    assert repr(found).startswith("<Derivation E[S] = 1/(ν − d − 1) P if ν > d + 1")


def test_a_prior_that_is_not_conjugate_is_refused():
    givens = ["tau ~ Gamma(a, b)", "w ~ N(0, I)", "y | w, tau ~ N(X w, I/tau)"]
    assert "Gamma" in repr(derive("tau | w, y", givens))
    with pytest.raises(CannotDerive):
        derive("w | y", givens)


def test_notes_verify_equations_and_chains():
    notes = Notes("Vectors")
    notes.assume(r"x \sim N(\mu, \Sigma)", r"A \in \mathbb{R}^{k \times d}")
    notes.equation(r"E[A x] = A \mu")
    chain = notes.calc("Cov(A x)").equals("A Cov(x) A^T", "linearity").equals(r"A \Sigma A^T")
    assert [verdict.status for verdict in chain.verdicts] == ["proved", "proved"]
    assert "A Σ Aᵀ" in str(notes)
    with pytest.raises(Unverified):
        chain.equals(r"2 A \Sigma A^T")
    with pytest.raises(Unverified):
        notes.equation(r"E[x x^T] = \Sigma")


@pytest.mark.parametrize("others", ["rest", r"\ldots"])
def test_a_full_conditional_is_given_all_the_others(others):
    model = [
        r"X \in R^{n \times p}",
        "tau ~ Gamma(a, b)",
        "beta ~ N(0, I)",
        "y | beta, tau ~ N(X beta, I/tau)",
    ]
    assert derive(f"beta | {others}", model).result == derive("beta | y, tau", model).result


@pytest.mark.parametrize(
    ("query", "model"),
    [
        ("x_2", [r"[x_1; x_2] ~ N([m_1; m_2], [A, B; B^T, C])"]),
        ("mode(L)", [r"W \in R^{d \times d}", "L ~ Wishart(df = nu, scale = W)"]),
        ("KL(x || z)", [r"S, T \in R^{d \times d}", "x ~ N(a, S)", "z ~ N(b, T)"]),
    ],
)
def test_a_result_is_not_reached_in_one_leap(query, model):
    derivation = derive(query, model)
    assert len(derivation.steps) > 1
    assert not derivation.crosscheck(15).unchecked
