"""An exercise sheet on A/B tests. One run writes it with and without the solutions."""

from symbayes import Notes, plot

notes = Notes("Exercises on A/B tests")

notes.exercise(
    """
    A newsletter goes to `n` readers, and `y` of them open it. Take `theta ~ Beta(alpha, beta)` for
    the rate, and `y | theta ~ Bin(n, theta)`.
    """,
    title="One version",
    given=["theta ~ Beta(alpha, beta)", "y | theta ~ Bin(n, theta)"],
)
notes.part("Find the posterior distribution of `theta`.")
with notes.solution():
    notes.derive("theta | y")
notes.part("Earlier mailings suggest `Beta(4, 16)`. Update it after 9 openings in 30.")
with notes.solution():
    updated = notes.example("theta | y", alpha=4, beta=16, n=30, y=9)
    notes.figure(plot(updated), "The posterior lies between the prior and the likelihood.")
notes.part("Use a computer to find a 90% credible interval for the rate.")
with notes.solution():
    notes.example("interval(theta | y, 0.9)", alpha=4, beta=16, n=30, y=9)

notes.exercise(
    """
    After a test, the rates of two versions are independent, with `theta_A ~ Beta(a, b)` and
    `theta_B ~ Beta(c, d)`.
    """,
    title="The lift",
    given=["theta_A ~ Beta(a, b)", "theta_B ~ Beta(c, d)"],
)
notes.part("Find `E[1/theta_A]`, and say when it exists.")
with notes.solution():
    notes.derive("E[1/theta_A]")
notes.part("Hence find the mean of the lift `theta_B/theta_A`.")
with notes.solution():
    notes.derive("E[theta_B/theta_A]")
notes.part("For `Beta(19, 183)` and `Beta(32, 170)`, compare it with the ratio of the two means.")
with notes.solution():
    notes.example("E[theta_B/theta_A]", a=19, b=183, c=32, d=170)
    notes.text("The ratio of the means is `32/19 ≈ 1.68`. It is smaller, as `1/x` is convex.")

notes.exercise(
    """
    A page is tried on three days, and has `y = (3, 0, 5)` sign-ups. Take
    `lambda ~ Gamma(alpha, beta)`, by rate, for the daily mean. Given that mean, the days are
    independent with `y_i | lambda ~ Poisson(lambda)`.
    """,
    title="Counts",
    given=["lambda ~ Gamma(alpha, beta)", "y_i | lambda ~ Poisson(lambda), i = 1, ..., n"],
)
notes.part("Find the posterior of `lambda` after `n` days.")
with notes.solution():
    notes.derive("lambda | y")
notes.part("With `alpha = 2` and `beta = 1`, how likely is it that the daily mean is above 2?")
with notes.solution():
    notes.example("P(lambda > 2 | y)", alpha=2, beta=1, y=(3, 0, 5))

if __name__ == "__main__":
    print(notes)
