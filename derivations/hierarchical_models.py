"""Hierarchical models: groups that share a prior, and Gibbs samplers derived from the model."""

from symbayes import Notes

notes = Notes("Hierarchical models and Gibbs sampling", chapter=12)

notes.section("Groups that share a prior")
notes.assume(
    "p(mu) ∝ 1",
    "theta_j | mu ~ N(mu, tau^2), j = 1, ..., J",
    "y_j | theta_j ~ N(theta_j, sigma_j^2), j = 1, ..., J",
)
notes.text("""
    Each of `J` schools tries the same coaching programme. School `j` estimates its effect
    `theta_j` by `y_j`, with a known standard error `sigma_j`. The effects are not the same, but
    neither are they unrelated: we take them to be drawn from one population, with the mean `mu`
    and the spread `tau`.
""")
notes.derive("hierarchical.group", title="One group")
notes.text("""
    Precisions add, and the mean is an average of the school's own estimate and the population's
    mean, each weighted by its precision. A noisy estimate is thus shrunk far towards `mu`, and a
    precise one hardly at all. The other schools' data do not appear. They act only through `mu`,
    which we learn next.
""")
notes.derive("hierarchical.mean", title="The mean of the population")
notes.text("""
    With its effect integrated out, each school is one measurement of `mu`, whose variance is
    `tau^2 + sigma_j^2`. As `tau` shrinks, the schools are pooled into one; as it grows, they all
    get the same weight.
""")

notes.section("A prior that is learnt from the data")
notes.assume(
    "p(a, b) ∝ (a + b)^(-5/2), a > 0, b > 0",
    "theta_j | a, b ~ Beta(a, b), j = 1, ..., J",
    "y_j | theta_j ~ Bin(n_j, theta_j), j = 1, ..., J",
)
notes.text("""
    In experiment `j`, tumours are found in `y_j` of `n_j` rats. The tumour rates vary between
    experiments, as a Beta distribution whose shapes `a` and `b` are unknown too.
""")
notes.derive("theta_j | a, b, y", title="One experiment")
notes.derive("p(a, b | y)", title="The shapes")
notes.text("""
    This is of no named family, but it has only two arguments, however many experiments there are.
    So it can be computed on a grid. To simulate the whole posterior, draw the shapes from that
    grid, and then each rate from its Beta distribution.
""")

notes.section("Gibbs sampling")
notes.text("""
    With more unknowns, no grid will do. A Gibbs sampler draws each unknown in turn from its
    distribution given all the others, its full conditional. The joint posterior is a stationary
    distribution of this Markov chain. Full conditionals are often of a named family even when the
    joint posterior is not.
""")
notes.assume(
    "beta ~ Gamma(a, b)",
    "lambda_i | beta ~ Gamma(alpha, beta), i = 1, ..., n",
    "y_i | lambda_i ~ Poisson(lambda_i t_i), i = 1, ..., n",
)
notes.subsection("Pump failures")
notes.text("""
    Pump `i` of a power plant fails `y_i` times while it runs for the time `t_i`, at its own rate
    `lambda_i`.
""")
notes.derive("hierarchical.gibbs", title="")
notes.text("""
    The rate `beta` sees the data only through the pumps' rates, and each pump sees the others only
    through `beta`. So all the `lambda_i` can be drawn at once.
""")

notes.assume(
    "theta_j | mu, tau^2 ~ N(mu, tau^2), j = 1, ..., J",
    "y_{ij} | theta_j, sigma^2 ~ N(theta_j, sigma^2), i = 1, ..., n_j, j = 1, ..., J",
    "mu ~ N(m, s^2)",
    "tau^2 ~ InvGamma(a, b)",
    "sigma^2 ~ InvGamma(c, d)",
)
notes.subsection("The hierarchical Normal model")
notes.text("""
    We return to the schools, now with the score `y_{ij}` of each of the `n_j` pupils of school
    `j`, and with both variances unknown.
""")
notes.derive("rest", title="")
notes.text("""
    Each line is the update of a model with one unknown. For `mu` and `tau^2`, the effects play the
    part of the data. For `sigma^2`, the squares of all the schools are pooled.
""")

if __name__ == "__main__":
    print(notes)
