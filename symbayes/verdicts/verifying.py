"""Judge a claim in each of its readings."""

from typing import Any

from symbayes.model.terms import Term
from symbayes.verdicts.verdict import Verdict


def verify(
    claim: str | Term, given: Any = (), seconds: float = 5, *, repair: bool = True
) -> Verdict:
    """Whether `claim` holds under the assumptions in `given`, a sequence of givens or a Context."""
    raise NotImplementedError
