"""Numbers for users: the value of a quantity, and the numeric check of a derivation."""

from symbayes.verification.evaluation.derivations import CrossCheck, Unchecked, crosscheck
from symbayes.verification.evaluation.digits import decimal
from symbayes.verification.evaluation.quantities import evaluate, evaluate_term, prepared

__all__ = [
    "CrossCheck",
    "Unchecked",
    "crosscheck",
    "decimal",
    "evaluate",
    "evaluate_term",
    "prepared",
]
