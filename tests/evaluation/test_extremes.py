"""A seeded slice of the extreme values. tests/benchmarks/evaluate.py runs many more."""

import random

import pytest
from mpmath import mp

from symbayes.errors import DoesNotExist
from symbayes.model.model import Model
from symbayes.model.variables import Variable
from symbayes.verification.evaluation import evaluate_term
from tests.evaluation.extremes import FAMILIES, SPARE_DIGITS, X, questions

DIGITS = 12


@pytest.mark.parametrize("family", FAMILIES)
def test_every_digit_is_right(family):
    rng = random.Random(family.__name__)
    with mp.workdps(DIGITS + SPARE_DIGITS):
        law = family(rng)
        model = Model((Variable(X, law.dist),))
        for quantity, is_right in questions(rng, law):
            if is_right:
                assert is_right(evaluate_term(quantity, model, DIGITS)), quantity
            else:
                with pytest.raises(DoesNotExist):
                    evaluate_term(quantity, model, DIGITS)
