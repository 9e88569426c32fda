"""Bayesian linear regression, and the Wishart as a prior for a covariance matrix."""

from symbayes import Notes

notes = Notes("Regression and the Wishart", chapter=15)
notes.text("""
    Linear regression is the linear-Gaussian model with the coefficients as its state. If the noise
    variance is unknown, integrating it out turns each Normal distribution into Student's t. The
    Wishart distribution does for a covariance matrix what the Gamma does for a variance. Student's
    t is written with its degrees of freedom, its location and its scale matrix, in that order.
""")

notes.section("Regression with a known variance")
notes.derive("regression.posterior", title="Posterior", in_full=True)
notes.derive("regression.evidence", title="Evidence", in_full=True)
notes.derive("regression.predictive", title="Prediction")
notes.text("""
    The predictive variance has two parts: the noise, and the doubt about the coefficients. More
    data shrink only the second.
""")

notes.section("Two common priors")
notes.derive("regression.ridge", title="Ridge regression")
notes.text("This is the ridge estimate, whose penalty is the ratio of the two variances:")
notes.equation(
    r"\mathrm{mode}(\beta | y) = (X^T X + \frac{\sigma^2}{\tau^2} I)^{-1} X^T y",
    given=[r"\beta ~ N(0, \tau^2 I)", r"y | \beta ~ N(X \beta, \sigma^2 I)"],
)
notes.derive("regression.g-prior", title="The g-prior", in_full=True)
notes.text("""
    This prior has the shape of the likelihood, so it shrinks every coefficient of the least-squares
    estimate by the same factor.
""")

notes.section("Regression with an unknown variance")
notes.text("""
    The conjugate prior makes the covariance of the coefficients proportional to the noise variance.
    The posterior has the same form: a conditional for the coefficients, times a marginal for the
    variance.
""")
notes.derive("regression-variance.posterior", title="Posterior")
notes.text("""
    The new scale adds to the prior's the misfit of the posterior mean, both to the prior mean and
    to the data.
""")
notes.derive("regression-variance.coefficients", title="The coefficients alone")
notes.derive("regression-variance.predictive", title="Prediction")
notes.derive("regression-variance.evidence", title="Evidence")

notes.section("The Wishart distribution")
notes.text("""
    A Wishart matrix is positive definite, and each integral below runs over all such matrices. The
    Wishart integral takes the place of the Gamma integral, and the multivariate Gamma function that
    of the ordinary one.
""")
notes.derive("wishart.mean", title="Mean")
notes.derive("wishart.inverse-mean", title="Mean of the inverse")
notes.derive("wishart.log-determinant", title="Mean of the log determinant")
notes.derive("wishart.entropy", title="Entropy")

notes.section("Learning a covariance matrix")
notes.text("""
    A quadratic form is a trace, so the likelihood of Normal vectors has the form of a Wishart
    kernel in their precision matrix.
""")
notes.derive("wishart.posterior", title="A precision matrix")
notes.derive("wishart.inverse-posterior", title="A covariance matrix")
notes.text("Each observation adds one degree of freedom, and its outer product.")

notes.section("An unknown mean and covariance")
notes.derive("normal-inverse-wishart.posterior", title="Posterior")
notes.text("""
    The new scale matrix has three parts: the prior's, the disagreement between the two centres, and
    the scatter of the data about their own mean.
""")
notes.derive("normal-inverse-wishart.mean", title="The mean alone")
notes.derive("normal-inverse-wishart.evidence", title="Evidence")

if __name__ == "__main__":
    print(notes)
