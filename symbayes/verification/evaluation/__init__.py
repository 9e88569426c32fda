"""Numbers for users: the value of a quantity, and the numeric check of a derivation."""

from typing import TYPE_CHECKING

from symbayes.exports import on_first_use
from symbayes.verification.evaluation.digits import decimal
from symbayes.verification.evaluation.quantities import evaluate, evaluate_term, prepared

if TYPE_CHECKING:
    from symbayes.verification.evaluation.derivations import CrossCheck, Unchecked, crosscheck
else:
    __getattr__ = on_first_use(__name__, {"derivations": "CrossCheck Unchecked crosscheck"})

__all__ = [
    "CrossCheck",
    "Unchecked",
    "crosscheck",
    "decimal",
    "evaluate",
    "evaluate_term",
    "prepared",
]
