"""Learning the chances of several categories: the Dirichlet prior with a Multinomial likelihood."""

from symbayes import Notes, plot

DATA = {"alpha": [1, 1, 1], "N": [3, 0, 5]}

notes = Notes("Learning several proportions", chapter=6)
notes.assume("theta ~ Dir(alpha_1, ..., alpha_K)", "N | theta ~ Mult(n, theta)")

notes.section("The posterior")
notes.text("""
    Each of `n` independent draws falls in category `k` with chance `theta_k`, and `N_k` of them do.
    One particular sequence of draws has the probability `prod_{k=1}^K theta_k^(N_k)`. The
    Multinomial probability of the counts is that times the number of such sequences, a factor that
    does not depend on the chances. Either way, the likelihood has the form of the Dirichlet kernel.
""")
notes.derive("dirichlet-multinomial.posterior", title="")
die = notes.example("dirichlet-multinomial.posterior", DATA)
notes.figure(
    plot(die),
    "The posterior after counts of 3, 0 and 5, from a uniform prior. It is highest on the edge "
    "where the second category is impossible, yet all its mass lies inside the triangle.",
    name="die",
)

notes.section("The most probable chances")
notes.text("""
    The mode of the posterior is the maximum a posteriori, or MAP, estimate. It maximises the
    density under the constraint that the chances sum to 1, which calls for a Lagrange multiplier.
""")
notes.derive("dirichlet-multinomial.map", title="")
notes.example("dirichlet-multinomial.map", alpha=[2, 2, 2], N=[3, 0, 5])

notes.section("Prediction")
notes.derive("dirichlet-multinomial.predictive", title="The next draw")
notes.text("""
    This is Bayesian smoothing. The observed frequencies would call a category impossible merely
    because it has not come up yet, as the peak in [@die] does. The prediction averages over the
    whole posterior, and leaves every category some probability. The uniform prior adds one to each
    count.
""")
notes.example("dirichlet-multinomial.predictive", DATA)
notes.derive("dirichlet-multinomial.evidence", title="The evidence")
notes.derive("dirichlet-multinomial.moments", title="Moments of the counts")

if __name__ == "__main__":
    print(notes)
