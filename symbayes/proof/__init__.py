"""Steps, lemmas and the checker: the only source of "proved"."""

from symbayes.proof.checker import Checker, Proof, failing_step, prove
from symbayes.proof.closed import Closed, closed_form

__all__ = ["Checker", "Closed", "Proof", "closed_form", "failing_step", "prove"]
