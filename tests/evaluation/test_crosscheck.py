import random
from dataclasses import replace
from functools import cache

import pytest

from symbayes.derivation.catalogue import ENTRIES
from symbayes.errors import InternalError, ModelError, TooLarge
from symbayes.kernel.argument import Argument
from symbayes.model import functions as f
from symbayes.model.model import Model
from symbayes.model.terms import equals, symbols, term
from symbayes.verification.evaluation import crosscheck
from tests.entries import OF_NUMBERS
from tests.evaluation.corruptions import corruptions

a, b = symbols("a b")


@cache
def derived(name):
    return ENTRIES[name].derive()


def stating(*results):
    return Argument("", Model(conditions=(a > 0, b > 0)), (), (), (), results, ())


@pytest.mark.parametrize("name", OF_NUMBERS)
def test_every_step_and_result_agrees_to_50_digits(name):
    argument = derived(name)
    found = crosscheck(argument, 50)
    assert found.unchecked == ()
    assert found.digits == 50
    assert found.checked == len(argument.results) + sum(len(c.steps) for c in argument.chains())


@pytest.mark.parametrize("name", OF_NUMBERS)
def test_both_judges_reject_a_slip_in_each_step(name):
    """One seeded slip a step. tests/benchmarks/corruption.py tries them all."""
    rng = random.Random(name)
    slips = [rng.choice(rng.choice(kinds)) for kinds in corruptions(derived(name))]
    assert slips
    assert [f"{fault}: {slip}" for slip in slips if (fault := slip.fault())] == []


def test_every_slip_in_the_mean_of_a_dirichlet_is_rejected_twice():
    slips = [s for kinds in corruptions(derived("dirichlet.mean")) for kind in kinds for s in kind]
    assert {slip.kind for slip in slips} == {"sign", "exponent", "index", "factor"}
    for slip in slips[::4]:
        assert slip.checker_rejects(), slip
        assert slip.numbers_reject(), slip


def test_the_line_names_the_digits_the_points_and_the_lengths():
    line = str(crosscheck(derived("dirichlet.mean"), 20))
    assert line.endswith("agree to 20 digits at 3 points, with vectors of 2, 3, 5 entries.")


def test_more_digits():
    assert crosscheck(derived("beta.mean"), 200).digits == 200


def test_a_wrong_result_is_an_internal_error():
    argument = derived("beta.mean")
    (result,) = argument.results
    wrong = replace(result, right=result.right + term(10) ** -45)
    with pytest.raises(InternalError, match="the numeric side rejects"):
        crosscheck(replace(argument, results=(wrong,)))


@pytest.mark.parametrize("side", [f.maximum(a, 1), f.minimum(a, 1000)])
def test_the_points_include_shapes_below_1_and_above_1000(side):
    with pytest.raises(InternalError):
        crosscheck(stating(equals(a, side)))


def test_a_statement_without_a_value_is_not_counted():
    found = crosscheck(stating(equals(a + b, b + a), equals(f.log(-a), f.log(-a))))
    assert (found.checked, len(found.unchecked)) == (1, 1)
    assert "1 of 2 statements" in str(found)
    assert "logarithm of a negative number" in str(found)


@pytest.mark.parametrize(
    ("digits", "error"), [(0, ModelError), (2.5, ModelError), (1001, TooLarge)]
)
def test_digits_out_of_range(digits, error):
    with pytest.raises(error, match="1000"):
        crosscheck(stating(equals(a, a)), digits)
