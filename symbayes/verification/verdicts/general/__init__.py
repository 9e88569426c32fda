"""Verdicts on the rules of probability, which need no model."""

from symbayes.verification.verdicts.general.verifying import verify_general

__all__ = ["verify_general"]
