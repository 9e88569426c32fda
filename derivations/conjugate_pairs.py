"""The same three steps, posterior, evidence and prediction, for other conjugate pairs."""

from symbayes import Notes, plot

notes = Notes("Other conjugate pairs", chapter=9)
notes.text("""
    Every conjugate pair works as the Beta and the Binomial do. Multiply the likelihood by the prior
    and recognise the kernel, which gives the posterior. The integral of that kernel gives the
    evidence, and averaging a new observation over the posterior gives the prediction.
""")


def pair(name, title, introduction):
    notes.section(title)
    notes.text(introduction)
    notes.derive(f"{name}.posterior", title="Posterior")
    notes.derive(f"{name}.evidence", title="Evidence")
    notes.derive(f"{name}.predictive", title="Prediction")


pair(
    "gamma-poisson",
    "A rate, from counts",
    """Events occur at an unknown rate, and each count covers a known exposure, such as a length of
    time. The Gamma prior has a shape and a rate, which act as earlier events and earlier exposure.
    [@rate] shows an update.""",
)
notes.figure(
    plot("lambda | y", given=["lambda ~ Gamma(2, 1)", "y | lambda ~ Poisson(4 lambda)", "y = 14"]),
    "A Gamma prior with shape 2 and rate 1, updated by 14 events in an exposure of 4.",
    name="rate",
)
pair(
    "gamma-exponential",
    "A rate, from waiting times",
    "Now the number of events is fixed, and the time that they take is observed.",
)
pair(
    "beta-geometric",
    "A chance, from the trials to a first success",
    """Each observation counts the trials up to and including a success. Only the totals of
    successes and failures reach the posterior, as if the number of trials had been fixed.""",
)
pair(
    "beta-negative-binomial",
    "A chance, from the failures before several successes",
    "Each observation counts the failures before success number `r`.",
)
pair(
    "normal-normal",
    "A Normal mean",
    """The second parameter of a Normal distribution is its variance. Precisions, the reciprocals of
    variances, add up, and the posterior mean weighs the prior and the data by their precisions.""",
)
pair(
    "inverse-gamma-normal",
    "A Normal variance",
    "With the mean known, the data enter through the sum of their squared distances from it.",
)
pair(
    "linear-regression",
    "Bayesian linear regression",
    """The slope of a line through the origin is learnt as a Normal mean is. A prior that is centred
    on 0 shrinks the least-squares estimate towards 0, as ridge regression does.""",
)

if __name__ == "__main__":
    print(notes)
