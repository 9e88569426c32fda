"""B(a, b) = Γ(a) Γ(b) / Γ(a + b), wherever both sides are defined.

The normal form applies it, except in the chain that proves it.
"""

from symbayes.kernel.algebra import special
from symbayes.kernel.lemma import Lemma

LEMMA = Lemma(special.BETA_IN_GAMMAS, "write B with Γ")
