"""Whether a claim holds: proofs, counterexamples and repairs."""

from symbayes.verification.verdicts.verdict import (
    HOLDING,
    Counterexample,
    Edit,
    Outcome,
    Repair,
    Verdict,
)
from symbayes.verification.verdicts.verifying import verify

__all__ = ["HOLDING", "Counterexample", "Edit", "Outcome", "Repair", "Verdict", "verify"]
