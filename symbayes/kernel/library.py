"""The list of every lemma. The manual gives each with its conditions."""

from symbayes.kernel.lemma import Lemma
from symbayes.kernel.lemmas import (
    beta_integral,
    beta_normaliser,
    binomial_theorem,
    by_parts,
    change_of_variable,
    definition,
    differentiation,
    dirichlet_integral,
    exchange,
    exponential_series,
    fubini,
    gamma_integral,
    gamma_recurrence,
    gaussian_integral,
    generating_function,
    hypergeometric_sum,
    independence,
    induction,
    known_distribution,
    known_value,
    lagrange,
    least_value,
    limit,
    linearity,
    matrix_algebra,
    order_statistic,
    power_rule,
    probability,
    stationary_point,
    stick_breaking,
    substitution,
    total_expectation,
    wishart_integral,
)

INTEGRALS = (
    gaussian_integral.LEMMA,
    beta_integral.LEMMA,
    gamma_integral.LEMMA,
    power_rule.LEMMA,
)
SUMS = (binomial_theorem.LEMMA, exponential_series.LEMMA, hypergeometric_sum.LEMMA)

# These apply wherever they fit, on both sides of a statement.
_EVALUATING = (
    definition.LEMMA,
    *INTEGRALS,
    dirichlet_integral.LEMMA,
    wishart_integral.LEMMA,
    generating_function.LEMMA,
    *SUMS,
    differentiation.LEMMA,
    change_of_variable.LEMMA,
    order_statistic.LEMMA,
    fubini.LEMMA,
    limit.LEMMA,
    stationary_point.LEMMA,
    least_value.LEMMA,
    lagrange.LEMMA,
)

# These settle a whole statement by a normal form of their own, with `Lemma.decide`.
DECIDING: tuple[Lemma, ...] = (matrix_algebra.LEMMA,)

# These apply only in a step whose rule names them.
_CITED = (
    known_value.LEMMA,
    known_distribution.LEMMA,
    linearity.LEMMA,
    independence.LEMMA,
    total_expectation.LEMMA,
    by_parts.LEMMA,
    substitution.LEMMA,
    exchange.LEMMA,
    stick_breaking.LEMMA,
    induction.LEMMA,
)

# These are part of the normal form, except in a chain that proves them.
_BUILT_IN = (gamma_recurrence.LEMMA, beta_normaliser.LEMMA)

# This applies only to a statement with no model.
_MODEL_FREE = (probability.LEMMA,)

LEMMAS = {
    lemma.name: lemma for lemma in (*_EVALUATING, *DECIDING, *_CITED, *_BUILT_IN, *_MODEL_FREE)
}
EVALUATING = frozenset(lemma.name for lemma in _EVALUATING)
UNGUIDED = EVALUATING | {lemma.name for lemma in DECIDING}
