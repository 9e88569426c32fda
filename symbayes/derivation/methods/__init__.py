"""The methods that propose steps, and the named catalogue."""

from symbayes.derivation.methods.derivation import derive
from symbayes.derivation.methods.equations import solve

__all__ = ["derive", "solve"]
