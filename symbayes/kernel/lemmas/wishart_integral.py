"""The Wishart integral: over positive definite d × d matrices X,

    ∫ |X|^(a − (d + 1)/2) exp(−tr(BX)) dX = Γ_d(a) |B|^−a.

With X⁻¹ for X, the integral of |X|^(−a − (d + 1)/2) exp(−tr(BX⁻¹)) is the same. Its derivatives in
B and in a bring in factors X and log |X|. By parts, a factor X⁻¹ brings in B/(a − (d + 1)/2).

Conditions: B is positive definite and a > (d − 1)/2; for a factor X⁻¹, a > (d + 1)/2. It is
applied in `kernel.multivariate.kernels`.
"""

from symbayes.kernel.lemma import Lemma

LEMMA = Lemma("wishart-integral", "Wishart integral")
