"""Ranges and sizes that do not fit give no value, and no error from a library."""

import pytest

from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.balls import Q
from symbayes.numeric.matrices import arithmetic
from symbayes.numeric.sampling.choices import Chooser


def test_a_range_between_two_whole_numbers_offers_none():
    assert list(Chooser("generic", 0, 0, 0).integers(Q(1, 3), Q(2, 3))) == []


@pytest.mark.parametrize("operation", [arithmetic.plus, arithmetic.times])
def test_matrices_of_other_sizes_are_not_combined(operation):
    with pytest.raises(CannotEvaluate, match="sizes"):
        operation(arithmetic.identity(2), arithmetic.identity(3))
