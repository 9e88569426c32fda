"""Hierarchical models and mixtures, and more that follows from Beta and Dirichlet."""

from symbayes.derivation.catalogue.entry import Entry, entry
from symbayes.derivation.methods.gibbs import sampler
from symbayes.model import families as family
from symbayes.model.arrays import Ordered, Others
from symbayes.model.family import by_formula
from symbayes.model.model import Model
from symbayes.model.quantities import At, Law, Prob, at, mean
from symbayes.model.substitution import vector
from symbayes.model.supports import REAL
from symbayes.model.terms import ONE, Each, Prod, Sym, symbols
from symbayes.model.variables import Variable

alpha, beta, theta, rate, mu, tau, sigma = symbols("alpha beta theta lambda mu tau sigma")
pi = Sym("pi")
a, b, t, v, w, x, y, z, X = symbols("a b t v w x y z X")
i, j, k, n, J, K = symbols("i j k n J K")

PUMPS = Model(
    (
        Variable(beta, family.GAMMA(a, b)),
        Variable(rate, family.GAMMA(alpha, beta), n, i),
        Variable(y, family.POISSON(rate[i] * t[i]), n, i),
    )
)
SCHOOLS = Model(
    (
        Variable(mu, by_formula(mu, ONE, REAL, normalised=False)),
        Variable(theta, family.NORMAL(mu, tau**2), J, j),
        Variable(y, family.NORMAL(theta[j], sigma[j] ** 2), J, j),
    ),
    conditions=(tau > 0, Each(sigma[j] > 0, j, J)),
)
MIXTURE = Model(
    (
        Variable(z, family.CATEGORICAL(vector(w, K))),
        Variable(x, family.NORMAL(mu[z], sigma**2)),
    ),
    conditions=(sigma > 0,),
)
SHARES = Variable(theta, family.DIRICHLET(vector(alpha, K)))
URN = Model(
    (
        Variable(pi, family.DIRICHLET(vector(alpha, K))),
        Variable(z, family.CATEGORICAL(vector(pi, K, brief=True)), n, i),
    )
)

ENTRIES = (
    entry(
        "beta.order-statistic",
        "An order statistic of uniform draws",
        "the draw of that rank has the distribution",
        Model((Variable(X, family.UNIFORM(0, 1), n, i),)),
        Law(Ordered(X, k)),
    ),
    entry(
        "dirichlet.share",
        "One entry's share of two",
        "the share has the distribution",
        Model((SHARES,), conditions=(K > 2,)),
        Law(theta[1] / (theta[1] + theta[2])),
    ),
    entry(
        "dirichlet-process.stick-weight",
        "The mean of a stick-breaking weight",
        "a weight has the mean",
        Model((Variable(v, family.BETA(1, alpha), K, j),)),
        mean(v[k] * Prod(1 - v[j], j, ONE, k - 1)),
    ),
    entry(
        "hierarchical.group",
        "One group in the hierarchical Normal model",
        "a group's effect has the distribution",
        SCHOOLS,
        Law(theta[j], at(mu, y)),
    ),
    entry(
        "hierarchical.mean",
        "The overall mean, with the groups integrated out",
        "the overall mean has the posterior",
        SCHOOLS,
        Law(mu, at(y)),
    ),
    Entry("hierarchical.gibbs", "A Gibbs sampler for failure rates", lambda: sampler(PUMPS)),
    entry(
        "mixture.responsibility",
        "The responsibility of a component",
        "the posterior probability of a component is",
        MIXTURE,
        Prob((At(z, k),), at(x)),
    ),
    entry(
        "mixture.urn",
        "One label given the others",
        "a label follows the Pólya urn rule",
        URN,
        Prob((At(z[i], k),), at(Others(z, (i,)))),
    ),
)
