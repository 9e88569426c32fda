"""The Normal model with both parameters unknown, and comparing and deciding."""

from dataclasses import replace

from symbayes.derivation.catalogue.entry import entry
from symbayes.model import families as family
from symbayes.model.model import Definition, Hypothesis, Model
from symbayes.model.quantities import ArgMin, Label, Law, at, event, mean, prob
from symbayes.model.supports import REAL
from symbayes.model.terms import ONE, Sym, Vec, symbols
from symbayes.model.variables import Variable

alpha, beta, theta, rate, mu, y, z, n, m, k, c, d = symbols(
    "alpha beta theta lambda mu y z n m k c d"
)
mu_0, kappa_0, a_0, b_0, w = symbols("mu_0 kappa_0 a_0 b_0 w_0")
variance = Sym("sigma^2", r"\sigma^2")
NULL, OTHER = Label("H_0"), Label("H_1")

NORMAL = Model(
    (
        Variable(variance, family.INVERSE_GAMMA(a_0, b_0)),
        Variable(mu, family.NORMAL(mu_0, variance / kappa_0)),
        Variable(y, family.NORMAL(mu, variance), n),
    )
)
_CHANCE = Variable(theta, family.BETA(alpha, beta))
COIN = Model((_CHANCE, Variable(y, family.BINOMIAL(n, theta))))
FAIR_OR_NOT = replace(
    COIN,
    hypotheses=(
        Hypothesis(NULL, w, values=(Definition(theta, ONE / 2),)),
        Hypothesis(OTHER, 1 - w, variables=(_CHANCE,)),
    ),
)
_WAIT = family.EXPONENTIAL(rate)
CENSORED = Model(
    (
        Variable(rate, family.GAMMA(alpha, beta)),
        Variable(y, _WAIT, n),
        Variable(z, _WAIT),
    ),
    conditions=(c > 0,),
)
RANGE = Model((Variable(theta, family.PARETO(m, k)), Variable(y, family.UNIFORM(0, theta), n)))

ENTRIES = (
    entry(
        "normal-inverse-gamma.posterior",
        "Joint posterior of a Normal mean and variance",
        "the posterior is",
        NORMAL,
        Law(Vec((mu, variance)), at(y)),
    ),
    entry(
        "normal-inverse-gamma.marginal",
        "Posterior of a Normal mean with unknown variance",
        "the mean has the posterior",
        NORMAL,
        Law(mu, at(y)),
    ),
    entry(
        "normal-inverse-gamma.evidence",
        "Evidence in the Normal model with two unknowns",
        "the marginal likelihood is",
        NORMAL,
        prob(y),
    ),
    entry(
        "pareto-uniform.posterior",
        "Posterior of the end of a Uniform range",
        "the posterior is",
        RANGE,
        Law(theta, at(y)),
    ),
    entry(
        "gamma-exponential.censored",
        "Posterior of a rate, with a censored time",
        "the posterior is",
        CENSORED,
        Law(rate, (*at(y), event(z > c))),
    ),
    entry(
        "beta-binomial.fair-coin",
        "Bayes factor against a fair coin",
        "the Bayes factor is",
        FAIR_OR_NOT,
        prob(y, OTHER) / prob(y, NULL),
    ),
    entry(
        "beta-binomial.squared-loss",
        "Bayes estimator under squared loss",
        "the best estimate is",
        COIN,
        ArgMin(mean((theta - d) ** 2, y), d, REAL),
    ),
)
