"""Whether a claim holds: proofs, counterexamples and repairs."""

from typing import TYPE_CHECKING

from symbayes.exports import on_first_use

if TYPE_CHECKING:
    from symbayes.verification.verdicts.verdict import (
        HOLDING,
        Counterexample,
        Edit,
        Outcome,
        Repair,
        Verdict,
    )
    from symbayes.verification.verdicts.verifying import verify
else:
    __getattr__ = on_first_use(
        __name__,
        {"verdict": "HOLDING Counterexample Edit Outcome Repair Verdict", "verifying": "verify"},
    )

__all__ = ["HOLDING", "Counterexample", "Edit", "Outcome", "Repair", "Verdict", "verify"]
