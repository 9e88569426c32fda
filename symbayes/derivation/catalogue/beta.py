"""The Beta distribution, alone and as the prior of a Binomial."""

from dataclasses import replace

from symbayes.derivation.catalogue.entry import entry
from symbayes.derivation.closed_forms import closed_form
from symbayes.model import functions as f
from symbayes.model.families import BERNOULLI, BETA, BINOMIAL, CATEGORICAL, UNIFORM
from symbayes.model.family import Density, by_formula
from symbayes.model.model import Model
from symbayes.model.quantities import At, Chance, Law, Prob, at, mean, prob, stat
from symbayes.model.substitution import vector
from symbayes.model.supports import UNIT
from symbayes.model.terms import ONE, Deriv, Each, equals, symbols
from symbayes.model.variables import Variable

theta, alpha, beta, mu, sigma, phi = symbols("theta alpha beta mu sigma phi")
a, b, n, y, m, z, x, r, t, w, p, j, k, H, K = symbols("a b n y m z x r t w p j k H K")
n1, n2, y1, y2, theta0, mode = symbols("n_1 n_2 y_1 y_2 theta_0 thetahat")

PRIOR = Variable(theta, BETA(alpha, beta))
COUNT = Variable(y, BINOMIAL(n, theta))
TRIAL = Variable(x, BERNOULLI(theta))
ALONE = Model((PRIOR,))
COIN = Model((PRIOR, COUNT))
SUCCESS = Prob((At(x, ONE),), at(y))
INFORMATION = mean(-Deriv(f.log(Density(COUNT.dist, y)), theta, 2), theta)


def _jeffreys() -> Model:
    """A prior that is proportional to the root of the Fisher information, which is derived."""
    root = f.sqrt(closed_form(INFORMATION, COIN).term)
    prior = Variable(theta, by_formula(theta, root, UNIT, normalised=False))
    return Model((prior, COUNT), conditions=(n >= 1,))


def _mixture() -> Model:
    density = w * Density(BETA(alpha, beta), theta) + (1 - w) * Density(BETA(a, b), theta)
    prior = Variable(theta, by_formula(theta, density, UNIT))
    return Model((prior, COUNT), conditions=(w > 0, w < 1, alpha > 0, beta > 0, a > 0, b > 0))


ENTRIES = (
    entry("beta.mean", "Mean of the Beta distribution", "the mean is", ALONE, mean(theta)),
    entry(
        "beta.variance",
        "Variance of the Beta distribution",
        "the variance is",
        ALONE,
        stat("var", theta),
    ),
    entry(
        "beta.mode",
        "Mode of the Beta distribution",
        "the mode is",
        ALONE.defining({mode: stat("mode", theta)}),
        mode,
    ),
    entry(
        "beta.from-moments",
        "Beta distribution with a given mean and variance",
        "then",
        replace(
            ALONE,
            conditions=(sigma > 0,),
            equations=(equals(mean(theta), mu), equals(stat("var", theta), sigma**2)),
        ),
        Law(theta),
    ),
    entry(
        "beta.raw-moments",
        "Raw moments of the Beta distribution",
        "the moments are",
        ALONE.assuming(r > 0),
        mean(theta**r),
    ),
    entry(
        "beta.central-moments",
        "Central moments of the Beta distribution",
        "the third and fourth central moments are",
        ALONE,
        mean((theta - mean(theta)) ** 3),
        mean((theta - mean(theta)) ** 4),
    ),
    entry(
        "beta.skewness",
        "Skewness of the Beta distribution",
        "the skewness is",
        ALONE,
        stat("skewness", theta),
    ),
    entry(
        "beta.kurtosis",
        "Kurtosis of the Beta distribution",
        "the excess kurtosis is",
        ALONE,
        stat("excess_kurtosis", theta),
    ),
    entry(
        "beta.log-moments",
        "Log moments of the Beta distribution",
        "the mean and variance of the logarithm are",
        ALONE,
        mean(f.log(theta)),
        stat("var", f.log(theta)),
    ),
    entry(
        "beta.entropy",
        "Entropy of the Beta distribution",
        "the entropy is",
        ALONE,
        stat("entropy", theta),
    ),
    entry(
        "beta.kl",
        "Kullback–Leibler divergence between Beta distributions",
        "the divergence is",
        ALONE.assuming(a > 0, b > 0),
        stat("kl", BETA(alpha, beta), BETA(a, b)),
    ),
    entry(
        "beta.mgf",
        "Moment generating function of the Beta distribution",
        "the moment generating function is",
        ALONE,
        mean(f.exp(t * theta)),
    ),
    entry(
        "beta.cdf",
        "Distribution function of the Beta distribution",
        "the distribution function is the regularised incomplete Beta function",
        ALONE.assuming(x > 0, x < 1),
        Chance((theta <= x,)),
    ),
    entry(
        "beta.reflection",
        "Reflection of the Beta distribution",
        "the two shapes change places:",
        ALONE,
        Law(1 - theta),
    ),
    entry(
        "beta.mean-precision",
        "Beta distribution by its mean and precision",
        "the mean and variance are",
        Model(
            (Variable(theta, BETA(mu * phi, (1 - mu) * phi)),), conditions=(mu > 0, mu < 1, phi > 0)
        ),
        mean(theta),
        stat("var", theta),
    ),
    entry(
        "beta-binomial.posterior",
        "Posterior for a Binomial likelihood and a Beta prior",
        "the posterior is",
        COIN,
        Law(theta, at(y)),
    ),
    entry(
        "beta-binomial.evidence",
        "Evidence in the Beta-binomial model",
        "the probability of the data is",
        COIN,
        prob(y),
    ),
    entry(
        "beta-binomial.predictive",
        "Prediction in the Beta-binomial model",
        "the predictive probabilities for one more trial, and for several, are",
        Model((PRIOR, COUNT, TRIAL, Variable(z, BINOMIAL(m, theta)))),
        SUCCESS,
        prob(z, y),
    ),
    entry(
        "beta-binomial.pseudo-counts",
        "The Beta prior as pseudo-counts",
        "the posterior mean is",
        COIN.assuming(n >= 1),
        mean(theta, y),
    ),
    entry(
        "beta-binomial.moments",
        "Mean and variance of the Beta-binomial distribution",
        "before any data are seen, the count has the moments",
        COIN,
        mean(y),
        stat("var", y),
    ),
    entry(
        "beta-binomial.sequential",
        "Sequential updating equals batch updating",
        "two batches in turn give the same posterior as their total does:",
        Model(
            (
                PRIOR,
                Variable(y1, BINOMIAL(n1, theta)),
                Variable(y2, BINOMIAL(n2, theta)),
                Variable(y, BINOMIAL(n1 + n2, theta)),
            )
        ),
        Law(theta, at(y1, y2)),
        Law(theta, (At(y, y1 + y2),)),
        first=(Law(theta, at(y1)),),
    ),
    entry(
        "beta-binomial.laplace",
        "Laplace's rule of succession",
        "the next trial succeeds with probability",
        Model((Variable(theta, UNIFORM(0, 1)), COUNT, TRIAL)),
        SUCCESS,
    ),
    entry(
        "beta-binomial.jeffreys",
        "Jeffreys' prior for a Binomial likelihood",
        "the prior, the posterior and the information are",
        _jeffreys,
        Law(theta),
        Law(theta, at(y)),
        INFORMATION,
        first=(INFORMATION,),
        note=(" Jeffreys' prior is proportional to the square root of the Fisher information.",),
    ),
    entry(
        "beta-binomial.bayes-factor",
        "Bayes factor against a point hypothesis",
        "the Bayes factor for the Beta prior against a fixed value is",
        COIN.assuming(theta0 > 0, theta0 < 1),
        prob(y) / prob(y, At(theta, theta0)),
    ),
    entry(
        "beta-binomial.mixture",
        "Posterior for a mixture of Beta priors",
        "the posterior is again a mixture:",
        _mixture,
        prob(theta, y),
    ),
    entry(
        "discrete-prior.posterior",
        "Bayes' rule for a discrete set of hypotheses",
        "each hypothesis has the posterior probability",
        Model(
            (Variable(H, CATEGORICAL(vector(w, K))), Variable(y, BINOMIAL(n, p[H]))),
            conditions=(Each(p[k] > 0, k, K), Each(p[k] < 1, k, K)),
        ),
        Prob((At(H, j),), at(y)),
    ),
)
