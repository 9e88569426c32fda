"""The methods that propose steps, and the named catalogue."""

from symbayes.methods.derivation import derive
from symbayes.methods.equations import solve

__all__ = ["derive", "solve"]
