"""The multivariate Normal: its moments, its images, its blocks and its Bayesian update."""

from symbayes import Notes

notes = Notes("The multivariate Normal", chapter=14)
notes.text("""
    The density of a Normal vector is the exponential of a quadratic form. Two moves settle every
    question about it: complete the square, and apply the Gaussian integral. Vectors are columns,
    every covariance matrix is positive definite, and each result holds for every size.
""")
notes.equation(
    r"\int \exp(-\frac{1}{2} x^T P x + h^T x) dx"
    r" = (2\pi)^{d/2} |P|^{-1/2} \exp(\frac{1}{2} h^T P^{-1} h)",
    given=[r"x, h \in \mathbb{R}^d", "P is positive definite"],
    name="gaussian-integral",
)

notes.section("Moments")
notes.text("""
    A linear term in the exponent only moves the centre. That gives the moment generating function,
    and its derivatives give the moments.
""")
notes.derive("mvnormal.mgf", title="Generating function")
notes.derive("mvnormal.mean", title="Mean")
notes.derive("mvnormal.covariance", title="Covariance")
notes.derive("mvnormal.quadratic-form", title="A quadratic form")
notes.text("This uses only the mean and the covariance, so it holds for any distribution.")

notes.section("Information")
notes.text("The log density is quadratic, so its mean is that of a quadratic form.")
notes.derive("mvnormal.entropy", title="Entropy")
notes.derive("mvnormal.kl", title="Divergence")
notes.text("""
    The distance between the means is measured by the second covariance alone, which is one reason
    why the divergence is not symmetric.
""")

notes.section("Linear maps and blocks")
notes.derive("mvnormal.linear-map", title="A linear map")
notes.text("Picking out some of the entries is a linear map too.")
notes.derive("mvnormal.marginal", title="A marginal")
notes.text("""
    For a conditional, read the joint density as a function of the first block. The block of the
    inverse that multiplies it is the inverse of a Schur complement.
""")
notes.derive("mvnormal.conditional", title="A conditional")
notes.text("""
    The conditional mean is linear in what was seen. The conditional covariance does not depend on
    it at all, and is never larger than the marginal one.
""")

notes.section("The linear-Gaussian model")
notes.text("A Normal state is seen through a linear map, with Normal noise.")
notes.derive("linear-gaussian.posterior", title="Posterior")
notes.text("""
    Precisions add, and the posterior mean weighs the prior mean and the data by their precisions.
""")
notes.derive("linear-gaussian.evidence", title="Evidence")
notes.derive("linear-gaussian.mean", title="The mean of a sample")
notes.text("The sample acts as one observation, its average, with `n` times the precision.")

notes.section("The Kalman filter")
notes.text("""
    Now the state moves before it is seen. One step of the filter predicts the new state, and then
    updates that prediction by the observation.
""")
notes.derive("linear-gaussian.kalman", title="", in_full=True)
notes.text("""
    The form with the gain inverts a matrix of the size of the observation, not of the state. The
    result is the prior for the next step.
""")

if __name__ == "__main__":
    print(notes)
