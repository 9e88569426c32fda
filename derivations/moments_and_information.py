"""Further summaries of the Beta and Dirichlet distributions."""

from symbayes import Notes

notes = Notes("Higher moments and information", chapter=8)

notes.section("Moments of the Beta distribution")
notes.text("""
    A power of the variable merges with the kernel, so every moment is a ratio of Beta functions.
    The skewness and the kurtosis follow by algebra alone.
""")
notes.derive("beta.raw-moments", title="Raw moments")
notes.derive("beta.central-moments", title="Central moments")
notes.derive("beta.skewness", title="Skewness")
notes.text("""
    The sign is that of `beta - alpha`. A density that leans towards 1 has its long tail on the
    left, and so a negative skewness.
""")
notes.derive("beta.kurtosis", title="Kurtosis")

notes.section("Two special functions")
notes.text("For general shapes, these two integrals have no elementary form.")
notes.derive("beta.mgf", title="The moment generating function")
notes.derive("beta.cdf", title="The distribution function")
notes.example("beta.cdf", alpha=12, beta=6, x=0.5)

notes.section("Logarithms, entropy and divergence")
notes.text("""
    Differentiating the kernel in a shape brings down a logarithm. So the means of logarithms are
    derivatives of the log normaliser, and involve the digamma function `digamma(x)`, which is the
    derivative of `log(Gamma(x))`. The entropy and the Kullback–Leibler divergence are sums of such
    means. Both are in nats.
""")
notes.derive("beta.log-moments")
notes.derive("beta.entropy")
notes.derive("beta.kl")
notes.derive("dirichlet.log-moments")
notes.derive("dirichlet.entropy")
notes.derive("dirichlet.kl")

notes.section("Optima under a constraint")
notes.text("""
    A Lagrange multiplier found the mode of the Dirichlet distribution, and the same steps settle
    other problems. Which distribution on `K` outcomes is the most uncertain?
""")
notes.derive("lagrange.maximum-entropy", title="Maximum entropy")
notes.text("""
    Next, take `K` independent and unbiased estimates of one quantity. Their average is unbiased
    if its weights add up to 1, and its variance is the sum of their variances times the squared
    weights. Which weights are best?
""")
notes.derive("lagrange.minimum-variance", title="Minimum variance")
notes.example("lagrange.minimum-variance", v=[1, 2, 4])

if __name__ == "__main__":
    print(notes)
