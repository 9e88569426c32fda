"""The Dirichlet distribution, for any number of categories."""

from symbayes import Notes, plot

notes = Notes("The Dirichlet distribution", chapter=5)
notes.assume("theta ~ Dir(alpha_1, ..., alpha_K)")

notes.section("The density")
notes.text("""
    A trial with `K` possible outcomes has `K` chances, which are positive and sum to 1. The set of
    such vectors is the simplex: a line segment for two outcomes, and a triangle for three. The
    Dirichlet distribution extends the Beta distribution to it, with one positive parameter for each
    outcome. We write `theta ~ Dir(alpha_1, ..., alpha_K)` if, on the simplex,
""")
notes.equation(r"p(\theta) = \frac{1}{B(\alpha)} \prod_{k=1}^{K} \theta_k^{\alpha_k - 1}.")
notes.text("""
    This is a density in any `K - 1` of the entries, since they fix the last. [@triangles] shows
    its forms, which are those of the Beta density: flat, heaped at the edges, or a bell.
""")
notes.figure(
    plot("Dir(1, 1, 1)", "Dir(0.5, 0.5, 0.5)", "Dir(5, 5, 5)", "Dir(2, 4, 8)"),
    "Dirichlet densities for three outcomes. At a corner, one outcome is certain. With parameters "
    "below 1, the density is unbounded along the edges.",
    name="triangles",
)
notes.derive("dirichlet.normaliser", title="The normaliser")

notes.section("Moments and mode")
notes.derive("dirichlet.mean", title="The mean")
notes.example("dirichlet.mean", alpha=[2, 4, 8])
notes.derive("dirichlet.variance", title="The variance")
notes.derive("dirichlet.covariance", title="The covariance")
notes.text("Every covariance is negative, as one entry can only grow at the expense of the others.")
notes.derive("dirichlet.mode", title="The mode")
notes.example("dirichlet.mode", alpha=[2, 4, 8])

notes.section("Relatives of the Dirichlet")
notes.derive("dirichlet.marginal", title="One entry alone")
notes.derive("dirichlet.aggregation", title="Two entries together")
notes.derive("dirichlet.from-gammas", title="Shares of Gamma variables")
notes.text("This is the usual way to draw from a Dirichlet distribution on a computer.")

if __name__ == "__main__":
    print(notes)
