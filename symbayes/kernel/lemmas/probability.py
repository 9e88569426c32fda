"""The rules of probability: p(x | y) = p(x, y)/p(y), Σₓ p(x, y) = p(y), inclusion and exclusion,
and E[g(X) | y] = Σₓ g(x) p(x | y), for sums and integrals alike. A stated independence factors a
density. Variances, divergences and mutual informations are not negative, and the inequalities of
Cauchy and Schwarz and of Jensen hold.

Conditions: the densities are positive, and the sums and means converge absolutely. The normal form
is in `kernel.probability`. It needs no model, so the checker applies it only in `prove_rule`.
"""

from symbayes.kernel.lemma import Lemma

LEMMA = Lemma("probability", "the rules of probability")
