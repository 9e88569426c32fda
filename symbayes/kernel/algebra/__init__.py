"""Normal forms, and what follows from assumptions: the part of a proof that needs no lemma."""

from symbayes.kernel.algebra.consistency import check_model, holds
from symbayes.kernel.algebra.scope import Scope

__all__ = ["Scope", "check_model", "holds"]
