"""A moment generating function determines its distribution, and so does a conditional one.

So x is Normal if E[exp(tᵀx)] is that of a Normal density for every t. Condition: the matrix of the
part that is quadratic in t is positive definite. A positive number or a symmetric matrix X is
likewise determined by E[exp(−tr(TX))] for positive definite T. It is applied in
`kernel.multivariate`.
"""

from symbayes.kernel.lemma import Lemma

LEMMA = Lemma("generating-function", "the generating function determines the distribution")
