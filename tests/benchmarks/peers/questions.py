"""The tasks for symbayes. Each builds its model anew, and derives the answer with checked steps."""

from symbayes.derivation.catalogue import ENTRIES
from symbayes.derivation.methods import derive
from symbayes.model import families as family
from symbayes.model import functions as fn
from symbayes.model.model import Model
from symbayes.model.quantities import At, Chance, Law, Prob, at, mean, prob, stat
from symbayes.model.substitution import vector
from symbayes.model.terms import ONE, Each, Idx, Prod, SimplexIntegral, equals, symbols, term
from symbayes.model.variables import Variable

a, b, c, d, r, t, z, m, v, s, y, f, u, w = symbols("a b c d r t z m v s y f u w")
x, new, alpha, gamma, theta, N, n, k, K = symbols("x e alpha gamma theta N n k K")


def _beta(quantity, *more, **parts):
    return derive(quantity, Model((Variable(x, family.BETA(a, b)), *more), **parts))


def _coin(quantity, *more):
    return _beta(quantity, Variable(y, family.BINOMIAL(n, x)), *more)


BETA = {
    "normaliser": lambda: ENTRIES["beta.normaliser"].derive(),
    "mean": lambda: _beta(mean(x)),
    "variance": lambda: _beta(stat("var", x)),
    "moment": lambda: _beta(mean(x**r), conditions=(r > 0,)),
    "skewness": lambda: _beta(stat("skewness", x)),
    "kurtosis": lambda: _beta(stat("kurtosis", x)),
    "mode": lambda: _beta(stat("mode", x)),
    "log mean": lambda: _beta(mean(fn.log(x))),
    "entropy": lambda: _beta(stat("entropy", x)),
    "KL": lambda: _beta(
        stat("kl", family.BETA(a, b), family.BETA(c, d)), conditions=(c > 0, d > 0)
    ),
    "MGF": lambda: _beta(mean(fn.exp(t * x))),
    "CDF": lambda: _beta(Chance((x <= z,)), conditions=(z > 0, z < 1)),
    "matching": lambda: _beta(a, equations=(equals(mean(x), m), equals(stat("var", x), v))),
    "posterior": lambda: _coin(Law(x, at(y))),
    "evidence": lambda: _coin(prob(y)),
    "predictive": lambda: _coin(Prob((At(new, ONE),), at(y)), Variable(new, family.BERNOULLI(x))),
}


def dirichlet(known):
    """The tasks with a known number of categories, or with K if that is None."""
    size = term(known) if known else K

    def prior(shapes=alpha):
        return family.DIRICHLET(vector(shapes, size))

    def alone(quantity, *more, **parts):
        return derive(quantity, Model((Variable(theta, prior()), *more), **parts))

    def counted(quantity, *more):
        return alone(quantity, Variable(N, family.MULTINOMIAL(n, vector(theta, size))), *more)

    def normaliser():
        if not known:
            return ENTRIES["dirichlet.normaliser"].derive()
        integral = SimplexIntegral(Prod(theta[k] ** (alpha[k] - 1), k, ONE, size), theta, size)
        return derive(integral, Model(conditions=(Each(alpha[k] > 0, k, size),)))

    return {
        "normaliser": normaliser,
        "mean": lambda: alone(mean(theta[1])),
        "variance": lambda: alone(stat("var", theta[1])),
        "covariance": lambda: alone(stat("cov", theta[1], theta[2])),
        "mode": lambda: alone(Idx(stat("mode", theta), ONE)),
        "posterior": lambda: counted(Law(theta, at(N))),
        "predictive": lambda: counted(
            Prob((At(new, ONE),), at(N)), Variable(new, family.CATEGORICAL(vector(theta, size)))
        ),
        "marginal": lambda: alone(Law(theta[1])),
        "entropy": lambda: alone(stat("entropy", theta)),
        "KL": lambda: alone(
            stat("kl", prior(), prior(gamma)), conditions=(Each(gamma[k] > 0, k, size),)
        ),
    }


def _pair(prior, each, seen, future, *conditions):
    def model(*data):
        observed = [Variable(symbol, each()) for symbol in data]
        return Model((Variable(x, prior()), *observed), conditions=conditions)

    return {
        "posterior": lambda: derive(Law(x, at(seen)), model(seen)),
        "predictive": lambda: derive(Law(future, at(seen)), model(seen, future)),
    }


GAMMA_POISSON = _pair(lambda: family.GAMMA(a, b), lambda: family.POISSON(x), y, f)
NORMAL_NORMAL = _pair(lambda: family.NORMAL(m, v), lambda: family.NORMAL(x, s), u, w)
