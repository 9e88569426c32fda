"""All that a proof trusts besides `model`: normal forms, lemmas, and the checker."""

from symbayes.kernel.checker import Checker, failing_step, prove, prove_rule
from symbayes.kernel.theorem import Theorem

__all__ = ["Checker", "Theorem", "failing_step", "prove", "prove_rule"]
