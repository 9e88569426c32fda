"""`verify` on one step, as a pure function with a cache, in a fixed amount of work."""

from dataclasses import dataclass, replace
from functools import lru_cache

from symbayes import budget
from symbayes.errors import InternalError, SymbayesError
from symbayes.model.family import Family
from symbayes.reader import read_givens
from symbayes.verification.verdicts import Verdict, verify

WORK = 0.3
"""The work for one verdict, in the nominal seconds of `budget.counted`."""


@dataclass(frozen=True)
class Case:
    """A claim and all that it may use. `conventions` are the families that names are to mean."""

    claim: str
    givens: tuple[str, ...] = ()
    conventions: tuple[Family, ...] = ()

    def under(self, family: Family) -> "Case":
        others = (one for one in self.conventions if one.name != family.name)
        return replace(self, conventions=(family, *others))


@lru_cache(maxsize=2048)
def verdict_of(case: Case, repair: bool = False) -> Verdict | None:
    """The verdict, or None if the givens cannot be used together."""
    verdict = None
    try:
        with budget.counted(WORK):
            context = read_givens(case.givens, case.conventions, latex=True)
            verdict = verify(case.claim, context, WORK, repair=repair)
    except InternalError:
        raise
    except SymbayesError:
        pass
    # If the user's own time is up, this raises, so that no such verdict is kept.
    budget.tick(0)
    return verdict
