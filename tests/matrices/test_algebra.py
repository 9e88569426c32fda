"""The matrix algebra alone, with no test at points before it."""

from contextlib import suppress

import pytest

from symbayes import budget
from symbayes.errors import CannotDerive, DoesNotExist, OutOfTime
from symbayes.kernel import prove
from symbayes.model import matrices as m
from symbayes.model.model import Model
from symbayes.model.terms import equals, symbols
from symbayes.reader.matrices import DoesNotFit, MatrixText
from tests.matrices.mutants import GIVENS, mutants
from tests.matrices.test_claims import cases

n, p = symbols("n p")
X, A = m.matrix("X", n, p), m.matrix("A", n, n)


def is_proved(claim, givens, work=0.05):
    """Whether the kernel proves every link of the claim within this much work."""
    text = MatrixText(claim, givens)
    with suppress(CannotDerive, DoesNotExist, DoesNotFit, OutOfTime), budget.counted(work):
        readings = [next(text.readings(step)) for step in text.steps()]
        return all(prove(reading.term, reading.model) for reading in readings)
    return False


def test_no_false_claim_is_proved():
    false = [case.values[1:] for case in cases() if case.values[0] in "-!"]
    false += [(claim, GIVENS) for claim, truth in mutants(60, seed=2) if not truth]
    assert len(false) > 60
    assert [claim for claim, givens in false if is_proved(claim, givens)] == []
    assert is_proved(r"(A B)^{-1} = B^{-1} A^{-1}", GIVENS)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (X @ m.Inverse(X.T @ X) @ X.T, m.Identity(n)),
        (m.Det(X @ X.T), m.Det(X.T @ X)),
        (m.Trace(m.Identity(n)), p),
        (A.T, A),
    ],
)
def test_what_holds_only_for_square_or_symmetric_matrices(left, right):
    assert prove(equals(left, right), Model()) is None


def test_a_stated_property_is_used():
    theorem = prove(equals(A.T, A), Model(conditions=(m.Is(A, "symmetric"),)))
    assert theorem.lemmas == ("matrix-algebra",)
