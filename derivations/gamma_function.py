"""The Gamma and Beta functions, which normalise every density of the course."""

from symbayes import Notes

notes = Notes("The Gamma and Beta functions", chapter=2)

notes.section("The Gamma function")
notes.text("""
    The factorial is defined only for whole numbers. The Gamma function fills in the gaps, and its
    recurrence does most of the work in this course: nearly every mean and variance comes down to a
    ratio of Gamma functions whose arguments differ by a whole number.
""")
notes.derive("gamma-function.recurrence", title="")
notes.text("""
    Mind the shift by one: `Gamma(5) = 24` is the factorial of 4. Between the whole numbers, the
    best known value is `Gamma(1/2) = sqrt(pi)`.
""")

notes.section("The Beta function")
notes.text("""
    The Beta function is the area under a power of `x` times a power of `1 - x`. It can be written
    with three Gamma functions.
""")
notes.derive("beta.normaliser", title="")
notes.example("beta.normaliser", alpha=5, beta=3)
notes.text("The two results together say what happens when one argument grows by one:")
(
    notes.calc("B(alpha + 1, beta)", given=["alpha > 0", "beta > 0"])
    .equals("Gamma(alpha + 1) Gamma(beta) / Gamma(alpha + beta + 1)", "by [@beta.normaliser]")
    .equals(
        "(alpha Gamma(alpha) Gamma(beta)) / ((alpha + beta) Gamma(alpha + beta))",
        "by [@gamma-function.recurrence], twice",
    )
    .equals("alpha / (alpha + beta) * B(alpha, beta)", "by [@beta.normaliser] again")
)

if __name__ == "__main__":
    print(notes)
