"""The derivation of the true value of what a claim is about."""

from collections.abc import Iterator

from symbayes import budget
from symbayes.derivation.methods import derive
from symbayes.errors import InternalError, SymbayesError
from symbayes.model.quantities import QUANTITIES
from symbayes.model.terms import Integral, Limit, SimplexIntegral, Sum, Term
from symbayes.render import Section, fragment
from symbayes.verification.verdicts.verdict import Verdict


def explanation(verdict: Verdict, seconds: float = 5) -> str:
    """The steps as terminal text, or a line that says why there are none."""
    reason = "the claim was not read" if not verdict.links else "the claim names no quantity"
    if verdict.links and verdict.model is None:
        reason = "a rule of probability has no model to derive from"
    with budget.limit(seconds):
        for subject in _subjects(verdict):
            assert verdict.model
            try:
                return fragment(Section(derive(subject, verdict.model)), "text").rstrip()
            except InternalError:
                raise
            except SymbayesError as error:
                reason = str(error)
    return f"There is no derivation to show: {reason}."


def _subjects(verdict: Verdict) -> Iterator[Term]:
    """The sides that are quantities, and then those that hold one or an integral."""
    model = verdict.model
    sides = [side for link in verdict.links for side in link.relation.children()[:2]]
    meanings = {side: model.expand(side) for side in sides if model}
    yield from (side for side, meaning in meanings.items() if isinstance(meaning, QUANTITIES))
    operators = (*QUANTITIES, Integral, SimplexIntegral, Sum, Limit)
    yield from (side for side, meaning in meanings.items() if meaning.has(*operators))
