"""A lecture on A/B tests. The same script gives the handout and the slides."""

from symbayes import Notes, plot

MODEL = [
    "theta_A ~ Beta(alpha, beta)",
    "theta_B ~ Beta(alpha, beta)",
    "y_A | theta_A ~ Bin(n_A, theta_A)",
    "y_B | theta_B ~ Bin(n_B, theta_B)",
]
DATA = {"alpha": 1, "beta": 1, "n_A": 200, "y_A": 18, "n_B": 200, "y_B": 31}
SEEN = [*MODEL, *(f"{name} = {value}" for name, value in DATA.items())]

notes = Notes("A Bayesian A/B test")
notes.assume(*MODEL)

notes.section("Two versions of a page")
notes.text("""
    A shop shows version A of a page to `n_A` visitors, and version B to `n_B` others. Of these,
    `y_A` and `y_B` buy. We want to know which version has the higher rate, and by how much. Both
    rates get the same prior, and the two groups tell us nothing about each other.
""")
notes.items(
    "The priors are `theta_A ~ Beta(alpha, beta)` and `theta_B ~ Beta(alpha, beta)`.",
    "The sales are `y_A | theta_A ~ Bin(n_A, theta_A)` and `y_B | theta_B ~ Bin(n_B, theta_B)`.",
)
notes.derive("theta_A | y_A")
notes.text("The same holds for B. Say that A makes 18 sales in 200 visits, and B makes 31.")
notes.example("theta_A | y_A", DATA)
notes.figure(
    plot("theta_A | y_A", "theta_B | y_B", given=SEEN, labels=["version A", "version B"]),
    "The posteriors of the two rates. They overlap, but B lies well to the right.",
)

notes.section("Estimating a rate")
notes.derive("E[theta_A | y_A]")
notes.example("E[theta_A | y_A]", DATA)
notes.text("A credible interval leaves out the same probability at each end. It has no formula.")
notes.example("interval(theta_A | y_A, 0.95)", DATA)

notes.section("Comparing the rates")
notes.derive("E[theta_B - theta_A | y_A, y_B]", title="The expected gain")
notes.example("E[theta_B - theta_A | y_A, y_B]", DATA)
notes.text("So B sells to about six more visitors in a hundred. How sure are we that it is ahead?")
notes.example("P(theta_B > theta_A | y_A, y_B)", DATA)
notes.figure(
    plot("theta_B - theta_A | y_A, y_B", given=SEEN),
    "The posterior of the gain. The area to the right of 0 is the probability that B is better.",
)

notes.section("Deciding")
notes.text("""
    If we keep B and A is in fact better, each visit loses `theta_A - theta_B` sales on average.
    Otherwise nothing is lost. A common rule ends the test once the expected loss is too small to
    matter.
""")
notes.example("E[max(theta_A - theta_B, 0) | y_A, y_B]", DATA)
notes.text("That is three sales in ten thousand visits, against a gain of over six hundred.")

if __name__ == "__main__":
    print(notes)
