"""The recurrence Γ(x + 1) = x Γ(x), with Γ(1) = 1, wherever both sides are defined.

The normal form applies it, except in the chains that prove it.
"""

from symbayes.kernel.algebra import special
from symbayes.kernel.lemma import Lemma

LEMMA = Lemma(special.RECURRENCE, "the recurrence")
