"""Learning a proportion: the Beta prior with a Binomial likelihood."""

from symbayes import Notes, plot

COIN = ["theta ~ Beta(alpha, beta)", "y | theta ~ Bin(n, theta)"]
DATA = {"alpha": 5, "beta": 3, "n": 10, "y": 7}

notes = Notes("Learning a proportion", chapter=4)
notes.assume(*COIN)

notes.section("The posterior")
notes.text("""
    We see `y` successes and `n - y` failures in independent trials, which form a Bernoulli
    process. Updating a Beta prior takes two additions: the successes go to the first shape, and the
    failures to the second.
""")
notes.derive("beta-binomial.posterior", title="")
coin = notes.example("beta-binomial.posterior", DATA)
notes.text("[@update] shows this update. The posterior is narrower than either of its factors.")
notes.figure(
    plot(coin),
    "Seven successes in ten trials turn `Beta(5, 3)` into `Beta(12, 6)`. The likelihood is scaled "
    "to an area of 1, and the credible interval leaves out the same probability at each end.",
    name="update",
)

notes.derive("beta-binomial.pseudo-counts", title="The prior as pseudo-counts")
notes.text("""
    So in the posterior mean, `Beta(5, 3)` weighs as much as five successes and three failures seen
    beforehand. The count depends on where one starts: from the uniform prior, it takes only four
    successes and two failures to reach `Beta(5, 3)`.
""")
notes.example("beta-binomial.pseudo-counts", DATA)
notes.derive("beta-binomial.sequential", title="One batch or several")

notes.section("Prediction")
notes.derive("beta-binomial.evidence", title="The evidence")
notes.derive("beta-binomial.moments", title="Mean and variance of the count")
notes.derive("beta-binomial.predictive", title="Further trials")
notes.text("""
    For one trial, the prediction is the posterior mean. For several, it is wider than the Binomial
    distribution with that mean, because the chance itself is still uncertain ([@predictive]).
""")
notes.figure(
    plot(
        "z",
        "Bin(20, 2/3)",
        given=["theta ~ Beta(12, 6)", "z | theta ~ Bin(20, theta)"],
        labels=["predictive", "Binomial"],
    ),
    "Successes in 20 more trials, averaged over the posterior `Beta(12, 6)`, beside the Binomial "
    "distribution that takes the posterior mean of `2/3` for the truth.",
    name="predictive",
)

notes.section("Other priors")
notes.derive("beta-binomial.laplace")
notes.derive("beta-binomial.jeffreys", title="Jeffreys' prior")
notes.derive("beta-binomial.mixture", title="A mixture of two opinions")
notes.derive("beta-binomial.bayes-factor", title="Testing a single value")
notes.text("Is a coin fair that lands heads 61 times in 100? Set it against a uniform prior.")
notes.example("beta-binomial.bayes-factor", alpha=1, beta=1, theta_0=0.5, n=100, y=61)
notes.text("A factor so close to 1 favours neither side much.")

if __name__ == "__main__":
    print(notes)
