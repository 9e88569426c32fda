"""Steps, lemmas and the checker: the only source of "proved"."""

from symbayes.kernel.checker import Checker, Proof, failing_step, prove
from symbayes.kernel.closed import Closed, closed_form

__all__ = ["Checker", "Closed", "Proof", "closed_form", "failing_step", "prove"]
