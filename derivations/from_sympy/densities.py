"""The Beta and the Dirichlet, derived from densities that are written in SymPy."""

import sympy

from symbayes import Family, Notes, Variable, derive, supports

a, b = sympy.symbols("a b", positive=True)
K, k = sympy.symbols("K k", integer=True, positive=True)
x, p = sympy.symbols("x p")
alpha, theta = sympy.IndexedBase("alpha", positive=True), sympy.IndexedBase("theta")

beta_density = x ** (a - 1) * (1 - x) ** (b - 1) / sympy.beta(a, b)
Beta = Family("Beta", (a, b), x, beta_density, sympy.Interval(0, 1))

dirichlet_density = (
    sympy.gamma(sympy.Sum(alpha[k], (k, 1, K)))
    / sympy.Product(sympy.gamma(alpha[k]), (k, 1, K))
    * sympy.Product(theta[k] ** (alpha[k] - 1), (k, 1, K))
)
Dirichlet = Family("Dir", (alpha,), theta, dirichlet_density, supports.Simplex(K))

# Givens may mix model objects and text.
coin = [Variable(p, Beta(a, b)), "y | p ~ Binomial(n, p)", "z | p ~ Bernoulli(p)"]
die = [Variable(theta, Dirichlet(alpha)), "N | theta ~ Mult(n, theta)", "z | theta ~ Cat(theta)"]

beta = {
    "Conjugacy": derive("p | y", coin),
    "Mean": derive("E[p]", coin),
    "Variance": derive("Var(p)", coin),
    "Mode": derive("mode(p)", coin),
    "Predictive": derive("P(z = 1 | y)", coin),
}
dirichlet = {
    "Conjugacy": derive("theta | N", die),
    "Mean": derive("E[theta_j]", die),
    "Variance": derive("Var(theta_j)", die),
    "Mode": derive("mode(theta)_j", die),
    "Predictive": derive("P(z = j | N)", die),
}

notes = Notes("From densities in SymPy")
for name, derivations in (("The Beta", beta), ("The Dirichlet", dirichlet)):
    notes.section(f"{name} distribution")
    for title, derivation in derivations.items():
        notes.derive(derivation, title=title)

if __name__ == "__main__":
    for title, derivation in (*beta.items(), *dirichlet.items()):
        print(f"{title}: {derivation.result}")
    print("Posterior density:", beta["Conjugacy"].result.density(p))
    print("Variances:", dirichlet["Variance"].function()(alpha=[2, 3, 5], j=[1, 2, 3]))
