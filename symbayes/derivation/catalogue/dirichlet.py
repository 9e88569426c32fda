"""The Dirichlet distribution in K dimensions, alone, as a prior and as a process."""

from symbayes.derivation.catalogue.entry import entry
from symbayes.derivation.methods.derivation import Special
from symbayes.model import functions as f
from symbayes.model.families import CATEGORICAL, DIRICHLET, GAMMA, MULTINOMIAL
from symbayes.model.model import Model
from symbayes.model.quantities import At, Law, Prob, at, mean, prob, stat
from symbayes.model.substitution import vector
from symbayes.model.supports import Simplex
from symbayes.model.terms import INF, ONE, Each, Limit, Relation, Seq, Sum, equals, symbols
from symbayes.model.variables import Variable

theta, alpha, beta, mode = symbols("theta alpha beta thetahat")
N, n, x, g, i, j, k, H, K = symbols("N n x g i j k H K")

PRIOR = Variable(theta, DIRICHLET(vector(alpha, K)))
COUNTS = Variable(N, MULTINOMIAL(n, vector(theta, K, brief=True)))
DRAW = Variable(x, CATEGORICAL(vector(theta, K, brief=True)))
ALONE = Model((PRIOR,))
DIE = Model((PRIOR, COUNTS))
DIFFER = Relation("≠", i, j)
MAP = DIE.defining({mode: stat("mode", theta, given=(N,))})
NEXT = Prob((At(x, j),), at(N))
URN = Model(
    (Variable(theta, DIRICHLET(Seq(alpha / K, k, K))), COUNTS, DRAW), conditions=(alpha > 0,)
)
PARTITION = Model(
    (Variable(theta, DIRICHLET(Seq(alpha * H[k], k, K))), COUNTS),
    conditions=(alpha > 0, *Simplex(K).contains(H), n >= 1),
)

ENTRIES = (
    entry(
        "dirichlet.mean", "Mean of the Dirichlet distribution", "the mean is", ALONE, mean(theta[j])
    ),
    entry(
        "dirichlet.variance",
        "Variance of the Dirichlet distribution",
        "the variance is",
        ALONE,
        stat("var", theta[j]),
    ),
    entry(
        "dirichlet.covariance",
        "Covariance of the Dirichlet distribution",
        "the covariance is",
        ALONE,
        stat("cov", theta[i], theta[j]),
    ),
    entry(
        "dirichlet.marginal",
        "Marginals of the Dirichlet distribution",
        "each entry has a Beta distribution:",
        ALONE,
        Law(theta[j]),
        specials=(
            Special(
                (
                    "With ",
                    equals(K, 2),
                    ", the first entry fixes the second, and the Dirichlet is the Beta:",
                ),
                Model((Variable(theta, DIRICHLET(alpha[1], alpha[2])),)),
                Law(theta[1]),
            ),
        ),
    ),
    entry(
        "dirichlet.mode",
        "Mode of the Dirichlet distribution",
        "the mode is",
        ALONE.defining({mode: stat("mode", theta)}),
        mode[j],
    ),
    entry(
        "dirichlet.log-moments",
        "Log moments of the Dirichlet distribution",
        "the mean of the logarithm is",
        ALONE,
        mean(f.log(theta[j])),
    ),
    entry(
        "dirichlet.entropy",
        "Entropy of the Dirichlet distribution",
        "the entropy is",
        ALONE,
        stat("entropy", theta),
    ),
    entry(
        "dirichlet.kl",
        "Kullback–Leibler divergence between Dirichlet distributions",
        "the divergence is",
        ALONE.assuming(Each(beta[k] > 0, k, K)),
        stat("kl", DIRICHLET(vector(alpha, K, brief=True)), DIRICHLET(vector(beta, K, brief=True))),
    ),
    entry(
        "dirichlet.aggregation",
        "Aggregation in the Dirichlet distribution",
        "merging two categories adds their parameters:",
        ALONE.assuming(DIFFER, K >= 3),
        Law(theta[i] + theta[j]),
    ),
    entry(
        "dirichlet.from-gammas",
        "The Dirichlet distribution as normalised Gamma variables",
        "the shares of the total have the distribution",
        Model((Variable(g, GAMMA(alpha[k], 1), K, k),), conditions=(K >= 2,)).defining(
            {theta: Seq(g[k] / Sum(g[i], i, ONE, K), k, K)}
        ),
        Law(theta),
    ),
    entry(
        "dirichlet-multinomial.posterior",
        "Posterior for a Multinomial likelihood and a Dirichlet prior",
        "the posterior is",
        DIE,
        Law(theta, at(N)),
    ),
    entry(
        "dirichlet-multinomial.map",
        "MAP estimate in the Dirichlet-multinomial model",
        "the posterior mode is",
        MAP,
        mode[j],
        specials=(
            Special(
                (
                    "The uniform prior, with every ",
                    equals(alpha[k], 1),
                    ", gives the observed frequencies:",
                ),
                MAP.defining({alpha: Seq(ONE, k, K)}).assuming(n >= 1),
                mode[j],
            ),
        ),
    ),
    entry(
        "dirichlet-multinomial.evidence",
        "Evidence in the Dirichlet-multinomial model",
        "the probability of the counts is",
        DIE,
        prob(N),
    ),
    entry(
        "dirichlet-multinomial.predictive",
        "Prediction in the Dirichlet-multinomial model",
        "the next draw falls in a category with probability",
        Model((PRIOR, COUNTS, DRAW), conditions=(n >= 1,)),
        NEXT,
    ),
    entry(
        "dirichlet-multinomial.moments",
        "Moments of the Dirichlet-multinomial distribution",
        "before any data are seen, the counts have the moments",
        DIE.assuming(DIFFER),
        mean(N[j]),
        stat("var", N[j]),
        stat("cov", N[i], N[j]),
    ),
    entry(
        "dirichlet-process.posterior",
        "Posterior of the Dirichlet process",
        "the posterior has the same form on every partition:",
        PARTITION,
        Law(theta, at(N)),
        mean(theta[j], N),
        note=(
            " Here ",
            theta[k],
            " and ",
            H[k],
            " are the masses that a Dirichlet process with concentration ",
            alpha,
            " and its base measure give to cell ",
            k,
            " of any finite partition, and ",
            N[k],
            " draws fell in that cell.",
        ),
    ),
    entry(
        "dirichlet-process.predictive",
        "The Pólya urn rule",
        "the probability of a category, its limit, and what that leaves for a new category are",
        URN,
        NEXT,
        Limit(NEXT, K, INF),
        1 - Sum(Limit(Prob((At(x, k),), at(N)), K, INF), k, ONE, K),
        note=(
            " The Dirichlet process is the limit of this model as ",
            K,
            " grows with the counts fixed.",
        ),
    ),
)
