"""Bayes' rule, from a few hypotheses to a continuous parameter, and why conjugate priors help."""

from symbayes import Notes

notes = Notes("Bayes' rule and conjugate priors", chapter=1)

notes.section("A few hypotheses")
notes.text("""
    Bayesian inference starts from a prior, which says how plausible each hypothesis is before the
    data arrive, and a likelihood, which says how probable the data are under each hypothesis.
    Bayes' rule multiplies the two and divides by the total, so that the products again sum to 1.
    The result is the posterior. The total is called the evidence: it is the probability of the
    data, averaged over all the hypotheses.

    Our running example is a count of `y` successes in `n` independent trials. Suppose first that
    there are only `K` candidates for the chance of a success.
""")
notes.derive("discrete-prior.posterior", title="")
notes.text("""
    For instance, a coin is either fair or lands heads four times in five. We think the second
    unlikely, with a prior probability of one in ten, and then see five heads in five tosses.
""")
notes.example("discrete-prior.posterior", w=["9/10", "1/10"], p=["1/2", "4/5"], n=5, y=5)

notes.section("A continuous parameter")
notes.assume("theta ~ Beta(alpha, beta)", "y | theta ~ Bin(n, theta)")
notes.text("""
    More often every chance `theta` between 0 and 1 is a hypothesis. The prior is then a density,
    and the sum becomes an integral. Let `y | theta ~ Bin(n, theta)`. To be definite, let
    `theta ~ Beta(alpha, beta)`, a family that we meet below, though the rule holds for any prior:
""")
notes.equation("p(theta | y) = p(y | theta) p(theta) / p(y),", name="bayes")
notes.text("where the evidence is")
notes.equation(r"p(y) = \int_0^1 p(y \mid \theta) \, p(\theta) \, d\theta.", name="evidence")
notes.text("""
    The evidence does not depend on `theta`, so the posterior is proportional to the likelihood
    times the prior. This is exact, and no approximation:
""")
notes.equation("p(theta | y) ∝ p(y | theta) p(theta).")

notes.section("Conjugate priors")
notes.text("""
    Two tasks stand between a model and its posterior. The first is to evaluate the likelihood and
    multiply it by the prior. The second, and usually the harder, is the integral [@evidence].

    Both are easy if the posterior stays in the same family as the prior. Such a family is called
    conjugate to the likelihood. To find one, look at the likelihood as a function of `theta`:
""")
(
    notes.calc("p(y | theta)", variable="theta")
    .equals(r"\binom{n}{y} \theta^y (1 - \theta)^{n - y}", "the Binomial probability")
    .proportional(r"\theta^y (1 - \theta)^{n - y}", "drop what is free of `theta`")
)
notes.text("""
    A prior of the same form, a power of `theta` times a power of `1 - theta`, keeps that form when
    it is multiplied by the likelihood, because the exponents simply add:
""")
(
    notes.calc("p(theta | y)")
    .proportional("theta^y (1 - theta)^(n - y) theta^(alpha - 1) (1 - theta)^(beta - 1)")
    .equals("theta^(alpha + y - 1) (1 - theta)^(beta + n - y - 1)")
)
notes.text("""
    These priors are the Beta distributions. Once we know the integral of one of them, we know that
    of every posterior, and [@bayes] needs no further calculus.
""")

if __name__ == "__main__":
    print(notes)
