"""Bayes factors, Jeffreys' prior, estimates under a loss, and data of other kinds."""

from symbayes import Notes

COUNT = "y | theta ~ Bin(n, theta)"
COIN = ["theta ~ Beta(alpha, beta)", COUNT]
RIVALS = [COUNT, "H_0: theta = 1/2", "H_1: theta ~ Beta(alpha, beta)"]

notes = Notes("Testing and deciding", chapter=11)
notes.text("""
    A posterior is the whole answer to what the data say, but people ask for less: which of two
    hypotheses to believe, or one number to report. Both follow from the same rules.
""")

notes.section("Comparing hypotheses")
notes.text("""
    Is a coin fair? Each hypothesis gives the data a probability, its evidence. The ratio of the
    two is the Bayes factor, which turns prior odds into posterior odds.
""")
notes.derive("beta-binomial.fair-coin", title="")
notes.text("Sixty heads in a hundred tosses hardly tell a fair coin from an unknown one.")
notes.example("beta-binomial.fair-coin", alpha=1, beta=1, n=100, y=60)
notes.derive("P(H_1 | y)", given=RIVALS, title="The probability of a hypothesis")
notes.subsection("A Normal mean")
notes.text("The same steps test whether one measurement has mean 0.")
notes.derive(
    "p(x | H_0)/p(x | H_1)",
    given=["x | mu ~ N(mu, sigma^2)", "H_0: mu = 0", "H_1: mu ~ N(0, tau^2)"],
    title="",
)
notes.text("""
    For any data, this grows without bound with `tau`. A vague alternative spreads its predictions
    thinly, and so a test, unlike an estimate, depends strongly on the width of the prior.
""")

notes.section("Information and Jeffreys' prior")
notes.text("""
    Fisher's information is the mean curvature of the log likelihood. A prior that is proportional
    to its square root gives the same posterior on every scale of the parameter.
""")
notes.derive("Jeffreys(theta)", given=COUNT, title="A chance")
notes.derive(
    "Jeffreys(lambda)", given="y_i | lambda ~ Poisson(lambda), i = 1, ..., n", title="A rate"
)

notes.section("Estimates")
notes.assume(*COIN)
notes.text("""
    A loss says what it costs to report `d` when the truth is `theta`. The Bayes estimator makes
    the posterior mean of that loss least.
""")
notes.derive("beta-binomial.squared-loss", title="Squared loss")
notes.text("That is the posterior mean. Other losses pick other summaries of the posterior.")
notes.derive(r"\arg\min_d E[|\theta - d| \mid y]", title="Absolute loss")
notes.derive(
    r"\arg\min_d E[3 \max(\theta - d, 0) + \max(d - \theta, 0) \mid y]",
    title="Too low costs three times as much as too high",
)
notes.subsection("The Normal approximation")
notes.text("With many data, a posterior is close to the Normal with its mode and its curvature.")
notes.derive("NormalApprox(theta | y)", title="")

notes.section("Other kinds of data")
notes.subsection("Censored times")
notes.text("""
    A trial stops at time `c`. By then `n` parts have failed, at known times, and of one more we
    know only that it lasts longer.
""")
notes.derive("gamma-exponential.censored", title="")
notes.text("A survivor adds its time on test to the rate parameter, but no failure to the shape.")
notes.subsection("The end of a range")
notes.text("Here the data rule values out: the range cannot end below the largest of them.")
notes.derive("pareto-uniform.posterior", title="")

if __name__ == "__main__":
    print(notes)
