"""The Beta distribution: its shapes, mean, variance and mode, and how to choose one."""

from symbayes import Notes, plot

notes = Notes("The Beta distribution", chapter=3)
notes.assume("theta ~ Beta(alpha, beta)")

notes.section("The density and its shapes")
notes.text("""
    The Beta distribution describes a belief about a probability, a rate or a proportion: any
    quantity between 0 and 1. It has two positive parameters, called its shapes. We write
    `theta ~ Beta(alpha, beta)` if, for `0 < theta < 1`,
""")
notes.equation("p(theta) = 1 / B(alpha, beta) * theta^(alpha - 1) (1 - theta)^(beta - 1).")
notes.text("""
    The two powers are the kernel, which gives the curve its form. The Beta function only scales
    the area to 1. The first shape governs the density near 0 and the second governs it near 1: at
    its end, the density vanishes if the shape is above 1, and is unbounded if it is below 1.
""")
notes.items(
    "`Beta(1, 1)` is uniform: intervals of equal length are equally probable.",
    "With both shapes above 1 the curve is a bell, and with both below 1 it is a U.",
    "With equal shapes, as in `Beta(5, 5)`, it is symmetric about `1/2` ([@symmetric]).",
    """Otherwise it leans towards 1 if the first shape is the larger, and towards 0 if the second
    is ([@one-shape] and [@fixed-mean]). The long tail lies on the other side.""",
)
notes.text("""
    A U suits a belief that is polarised, but it does not rule out the middle. Even
    `Beta(1/2, 1/2)` gives a third of its probability to the values between `1/4` and `3/4`.
""")
shapes = [0.5, 1, 2, 3, 4, 5, 6]
notes.figure(
    plot("Beta(1, b)", vary={"b": [*shapes, 7]}),
    "With the first shape at 1, a larger second shape pushes the mass towards 0. "
    "An arrowhead marks where a density is unbounded.",
    name="one-shape",
)
notes.figure(
    plot("Beta(a, a)", vary={"a": shapes}),
    "Equal shapes give a U, then the uniform density, then ever narrower bells.",
    name="symmetric",
)
notes.figure(
    plot("Beta(a, 2a)", vary={"a": shapes}),
    "With the second shape twice the first, the mean stays at `1/3` as the curves close in on it.",
    name="fixed-mean",
)
notes.derive("beta.reflection", title="Successes and failures change places")

notes.section("Mean, variance and mode")
notes.derive("beta.mean", title="The mean")
notes.text("This is the chance of a success that we expect, before any trial.")
notes.derive("beta.variance", title="The variance")
notes.text("""
    Larger shapes are often said to mean a smaller variance, and so more confidence. That is true
    when the mean is held fixed, as in [@fixed-mean]. Regroup the factors to see why:
""")
(
    notes.calc("Var(theta)", name="variance-by-mean")
    .equals(
        "alpha / (alpha + beta) * beta / (alpha + beta) * 1 / (alpha + beta + 1)",
        "by [@beta.variance]",
    )
    .equals("E[theta] (1 - E[theta]) / (alpha + beta + 1)", "by [@beta.mean]")
)
notes.text("If the mean moves towards `1/2`, the variance can rise although a shape grows.")
notes.example("beta.variance", alpha=1, beta=9)
notes.example("beta.variance", alpha=5, beta=9)
notes.derive("beta.mode", title="The mode")
notes.example("beta.mode", alpha=5, beta=3)

notes.section("Choosing the shapes")
notes.text("""
    It is easier to judge a mean and a spread than two shapes, so we solve for the shapes. Not
    every pair will do: by [@variance-by-mean], the mean sets a limit on the variance.
""")
notes.derive("beta.from-moments", title="From a mean and a variance")
notes.example("beta.from-moments", mu=0.5, sigma=0.1)
notes.derive("beta.mean-precision", title="From a mean and a precision")

if __name__ == "__main__":
    print(notes)
