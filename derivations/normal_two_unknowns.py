"""The Normal model with an unknown mean and an unknown variance."""

from symbayes import Notes

DATA = "y_i | mu, sigma^2 ~ N(mu, sigma^2), i = 1, ..., n"
CONJUGATE = ["sigma^2 ~ InvGamma(a_0, b_0)", "mu | sigma^2 ~ N(mu_0, sigma^2/kappa_0)", DATA]
NEW = r"\tilde{y} | mu, sigma^2 ~ N(mu, sigma^2)"
REFERENCE = [
    "p(mu, sigma^2) ∝ 1/sigma^2",
    DATA,
    r"\bar{y} = \frac{1}{n} \sum_{i=1}^n y_i",
    r"s^2 = \frac{1}{n - 1} \sum_{i=1}^n (y_i - \bar{y})^2",
    "n > 1",
]

notes = Notes("The Normal with two unknowns", chapter=10)
notes.text("""
    Measurements seldom come with a known variance. With two unknowns, Bayes' rule gives a joint
    posterior, and a question about one of them is answered by integrating the other out. The
    price of not knowing the variance is that Normal distributions turn into Student's t.
""")

notes.section("A conjugate prior")
notes.text("""
    The prior is a marginal for the variance times a conditional for the mean. It treats `mu_0` as
    the average of `kappa_0` earlier observations with the same variance as the data. The posterior
    has the same form.
""")
notes.derive("normal-inverse-gamma.posterior", title="")
notes.text("""
    The new centre is an average of the prior's and the data's, weighted by their numbers of
    observations. The new scale has three parts: the prior's, the scatter of the data about their
    own mean, and the disagreement between the two centres.
""")
notes.derive("normal-inverse-gamma.marginal", title="The mean alone")
notes.text("""
    Take four measurements, and a weak prior that is centred on 15.
""")
notes.example("normal-inverse-gamma.marginal", y=[7, 9, 11, 13], mu_0=15, kappa_0=1, a_0=1, b_0=10)
notes.derive(r"\tilde{y} | y", given=[*CONJUGATE, NEW], title="Prediction")
notes.text("""
    The predictive is the posterior of the mean, made wider. More data shrink the doubt about the
    mean, but not the scatter of one observation about it.
""")
notes.derive("normal-inverse-gamma.evidence", title="Evidence")

notes.section("The reference prior")
notes.assume(*REFERENCE)
notes.text("""
    A prior that is flat in the mean and in the logarithm of the variance has no finite integral.
    The posterior is proper all the same, once two of the observations differ.
""")
notes.derive("mu, sigma^2 | y", title="")
notes.derive("mu | y", title="The mean alone")
notes.derive(r"\frac{\mu - \bar{y}}{\sqrt{s^2/n}} | y", title="The standardised mean")
notes.text("""
    The same ratio has the same distribution over repeated samples. So under this prior, a credible
    interval for the mean is also the classical confidence interval.
""")
notes.derive("E[sigma^2 | y]", title="The posterior mean of the variance")

if __name__ == "__main__":
    print(notes)
