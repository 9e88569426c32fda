"""Optima under a linear constraint, by the same method as the mode of the Dirichlet."""

from symbayes.derivation.catalogue.entry import entry
from symbayes.model import functions as f
from symbayes.model.constrained import Constrained, Problem
from symbayes.model.model import Model
from symbayes.model.terms import ONE, Each, Sum, Term, equals, symbols

p, w, v, j, k, K, flattest, safest = symbols("p w v j k K phat what")


def _total(body: Term) -> Term:
    return Sum(body, k, ONE, K)


ENTROPY = Problem(-_total(p[k] * f.log(p[k])), equals(_total(p[k]), 1), positive=True)
VARIANCE = Problem(_total(v[k] * w[k] ** 2), equals(_total(w[k]), 1), least=True)

ENTRIES = (
    entry(
        "lagrange.maximum-entropy",
        "The distribution of maximum entropy",
        "the entropy is greatest for the uniform distribution:",
        Model().defining({flattest: Constrained(ENTROPY, p, K)}),
        flattest[j],
    ),
    entry(
        "lagrange.minimum-variance",
        "The weights of minimum variance",
        "each weight is in proportion to its precision:",
        Model(conditions=(Each(v[k] > 0, k, K),)).defining({safest: Constrained(VARIANCE, w, K)}),
        safest[j],
    ),
)
