"""Every theorem that a proof may rest on. The manual gives each with its conditions."""

from symbayes.kernel.algebra import special

DEFINITION = "definition"
GAMMA_INTEGRAL = "gamma-integral"
BETA_INTEGRAL = "beta-integral"
DIRICHLET_INTEGRAL = "dirichlet-integral"
GAUSSIAN_INTEGRAL = "gaussian-integral"
POWER_RULE = "power-rule"
DIFFERENTIATION = "differentiation-under-the-integral"
CHANGE_OF_VARIABLE = "change-of-variable"
FUBINI = "fubini"
BINOMIAL_THEOREM = "binomial-theorem"
EXPONENTIAL_SERIES = "exponential-series"
HYPERGEOMETRIC_SUM = "hypergeometric-sum"
LIMIT = "limit"
STATIONARY_POINT = "stationary-point"
LAGRANGE = "lagrange"

# These apply wherever they fit, on both sides of a step.
EVALUATING = frozenset(
    {
        DEFINITION,
        GAMMA_INTEGRAL,
        BETA_INTEGRAL,
        DIRICHLET_INTEGRAL,
        GAUSSIAN_INTEGRAL,
        POWER_RULE,
        DIFFERENTIATION,
        CHANGE_OF_VARIABLE,
        FUBINI,
        BINOMIAL_THEOREM,
        EXPONENTIAL_SERIES,
        HYPERGEOMETRIC_SUM,
        LIMIT,
        STATIONARY_POINT,
        LAGRANGE,
    }
)

# These rewrite the left side of a step once, as its hint says.
BY_PARTS = "by-parts"
SUBSTITUTION = "substitution"
EXCHANGE = "exchange"
STICK_BREAKING = "stick-breaking"
INDUCTION = "induction"
GUIDED = frozenset({BY_PARTS, SUBSTITUTION, EXCHANGE, STICK_BREAKING, INDUCTION})

# These are part of the normal form, except in a chain that proves them.
RECURRENCE, BETA_IN_GAMMAS = special.RECURRENCE, special.BETA_IN_GAMMAS
BUILT_IN = frozenset({RECURRENCE, BETA_IN_GAMMAS})

ALL = EVALUATING | GUIDED | BUILT_IN
