"""The multivariate Normal, linear regression and the Wishart."""

from dataclasses import replace

from symbayes.derivation.catalogue.entry import Entry, entry
from symbayes.model import families
from symbayes.model import functions as f
from symbayes.model.matrices import (
    Block,
    Det,
    Filled,
    Identity,
    Inverse,
    Is,
    Transpose,
    matmul,
    matrix,
)
from symbayes.model.model import Model
from symbayes.model.multivariate import INVERSE_WISHART, NORMAL, WISHART, Piece
from symbayes.model.quantities import Law, at, law, mean, prob, stat
from symbayes.model.terms import Sym, Term, Vec, symbols
from symbayes.model.variables import Variable

d, k, n, p, q, i, g, nu, sigma, tau = symbols("d k n p q i g nu sigma tau")
a_0, b_0, nu_0, kappa_0 = symbols("a_0 b_0 nu_0 kappa_0")


def _group(topic: str, model: Model, *rows: tuple[str, str, str, Term]) -> list[Entry]:
    """Each row has a name, a title, the words that lead to the result, and the quantity."""
    return [
        entry(f"{topic}.{name}", title, lead, model, asked) for name, title, lead, asked in rows
    ]


def _definite(*matrices: Term) -> tuple[Term, ...]:
    return tuple([Is(one, "positive definite") for one in matrices])


def _normal() -> list[Entry]:
    x, mu, t, spread = matrix("x", d), matrix("mu", d), matrix("t", d), matrix("Sigma", d, d)
    square, wide, b = matrix("A", d, d), matrix("A", k, d), matrix("b", k)
    model = Model((Variable(x, NORMAL(mu, spread)),))
    pair = [NORMAL(matrix(f"mu_{j}", d), matrix(f"Sigma_{j}", d, d)) for j in (1, 2)]
    name = "the multivariate Normal distribution"
    return [
        *_group(
            "mvnormal",
            model,
            (
                "mgf",
                "Generating function of the multivariate Normal",
                "the generating function is",
                stat("mgf", x, t),
            ),
            ("mean", f"Mean of {name}", "the mean is", mean(x)),
            ("covariance", f"Covariance of {name}", "the covariance matrix is", stat("var", x)),
            (
                "quadratic-form",
                "Mean of a quadratic form",
                "the mean is",
                mean(matmul(x.T, square, x)),
            ),
            ("entropy", f"Entropy of {name}", "the entropy is", stat("entropy", x)),
        ),
        *_group(
            "mvnormal",
            Model(conditions=_definite(*[one.args[1] for one in pair])),
            (
                "kl",
                "Divergence between two multivariate Normals",
                "the divergence is",
                stat("kl", *pair),
            ),
        ),
        *_group(
            "mvnormal",
            model.assuming(Is(wide, "of full row rank")),
            (
                "linear-map",
                "A linear map of a Normal vector",
                "the image is Normal too:",
                law(wide @ x + b),
            ),
        ),
    ]


def _blocks() -> list[Entry]:
    first, second = matrix("x_1", p), matrix("x_2", q)
    across = matrix("Sigma_12", p, q)
    spread = Block(
        (matrix("Sigma_11", p, p), across, Transpose(across), matrix("Sigma_22", q, q)), 2
    )
    dist = NORMAL(Block((matrix("mu_1", p), matrix("mu_2", q)), 1), spread)
    whole = Block((first, second), 1)
    return _group(
        "mvnormal",
        Model((Piece(first, dist, whole=whole), Piece(second, dist, whole=whole))),
        (
            "marginal",
            "A marginal of a Normal vector",
            "the first block has the distribution",
            law(first),
        ),
        (
            "conditional",
            "A conditional of a Normal vector",
            "given the second block,",
            law(first, second),
        ),
    )


def _linear_gaussian() -> list[Entry]:
    x, y, before = matrix("x", d), matrix("y", k), matrix("x_0", d)
    prior = NORMAL(matrix("m_0", d), matrix("P_0", d, d))
    seen = Variable(y, NORMAL(matrix("H", k, d) @ x, matrix("R", k, k)))
    moved = Variable(x, NORMAL(matrix("F", d, d) @ before, matrix("Q", d, d)))
    mu, draws = matrix("mu", d), matrix("y_", d)
    sample = Variable(draws, NORMAL(mu, matrix("Sigma", d, d)), n, i)
    return [
        *_group(
            "linear-gaussian",
            Model((Variable(x, prior), seen)),
            ("posterior", "The linear-Gaussian update", "the posterior is", law(x, y)),
            (
                "evidence",
                "Evidence in the linear-Gaussian model",
                "the observation has the distribution",
                law(y),
            ),
        ),
        *_group(
            "linear-gaussian",
            Model((Variable(before, prior), moved, seen)),
            ("kalman", "One step of the Kalman filter", "the filtered state is", law(x, y)),
        ),
        *_group(
            "linear-gaussian",
            Model((Variable(mu, NORMAL(matrix("m_0", d), matrix("V_0", d, d))), sample)),
            ("mean", "Posterior of the mean of Normal vectors", "the posterior is", law(mu, draws)),
        ),
    ]


def _regression() -> list[Entry]:
    beta, y, new, variance = (
        matrix("beta", p),
        matrix("y", n),
        Sym("ytilde"),
        Sym("sigma^2", r"\sigma^2"),
    )
    design, row = matrix("X", n, p), matrix("xtilde", p)
    centre, spread = matrix("m_0", p), matrix("V_0", p, p)

    def model(covariance: Term, noise: Term, *first: Variable, about: Term = centre) -> Model:
        data = Variable(y, NORMAL(design @ beta, matmul(noise, Identity(n))))
        return Model((*first, Variable(beta, NORMAL(about, covariance)), data))

    def ahead(seen: Model, noise: Term) -> Model:
        future = Variable(new, families.NORMAL(row.T @ beta, noise))
        return replace(seen, variables=(*seen.variables, future))

    known, zero = model(spread, sigma**2), Filled(0, *beta.shape)
    ridge = model(matmul(tau**2, Identity(p)), sigma**2, about=zero)
    zellner = model(matmul(g, sigma**2, Inverse(design.T @ design)), sigma**2, about=zero)
    unknown = model(
        matmul(variance, spread), variance, Variable(variance, families.INVERSE_GAMMA(a_0, b_0))
    )
    both, name = Law(Vec((beta, variance)), at(y)), "regression with unknown variance"
    return [
        *_group(
            "regression",
            known,
            ("posterior", "Posterior in linear regression", "the posterior is", law(beta, y)),
            ("evidence", "Evidence in linear regression", "the data have the distribution", law(y)),
        ),
        *_group(
            "regression",
            ahead(known, sigma**2),
            (
                "predictive",
                "Prediction in linear regression",
                "a new response has the distribution",
                law(new, y),
            ),
        ),
        *_group(
            "regression",
            ridge,
            (
                "ridge",
                "Ridge regression as a posterior mode",
                "the mode is",
                stat("mode", beta, given=(y,)),
            ),
        ),
        *_group(
            "regression",
            zellner.assuming(Is(design, "of full column rank")),
            ("g-prior", "Posterior under the g-prior", "the posterior is", law(beta, y)),
        ),
        *_group(
            "regression-variance",
            unknown,
            ("posterior", f"Posterior in {name}", "the posterior is", both),
            (
                "coefficients",
                f"The coefficients in {name}",
                "their marginal posterior is",
                law(beta, y),
            ),
            ("evidence", f"Evidence in {name}", "the marginal likelihood is", prob(y)),
        ),
        *_group(
            "regression-variance",
            ahead(unknown, variance),
            (
                "predictive",
                f"Prediction in {name}",
                "a new response has the distribution",
                law(new, y),
            ),
        ),
    ]


def _wishart() -> list[Entry]:
    precision, spread, mu = matrix("Lambda", d, d), matrix("Sigma", d, d), matrix("mu", d)
    draws, zero = matrix("y_", d), Filled(0, *mu.shape)
    alone = Model((Variable(precision, WISHART(nu, matrix("W", d, d))),))
    prior = Variable(precision, WISHART(nu_0, matrix("W_0", d, d)))
    inverse = Variable(spread, INVERSE_WISHART(nu_0, matrix("Psi_0", d, d)))
    centre = Variable(mu, NORMAL(matrix("m_0", d), spread / kappa_0))
    both = Model((inverse, centre, Variable(draws, NORMAL(mu, spread), n, i)))
    name = "the Normal-inverse-Wishart model"
    return [
        *_group(
            "wishart",
            alone,
            ("mean", "Mean of the Wishart distribution", "the mean is", mean(precision)),
            (
                "inverse-mean",
                "Mean of the inverse of a Wishart matrix",
                "the mean is",
                mean(Inverse(precision)),
            ),
            (
                "log-determinant",
                "Mean log determinant of a Wishart matrix",
                "the mean is",
                mean(f.log(Det(precision))),
            ),
            (
                "entropy",
                "Entropy of the Wishart distribution",
                "the entropy is",
                stat("entropy", precision),
            ),
        ),
        *_group(
            "wishart",
            Model((prior, Variable(draws, NORMAL(zero, Inverse(precision)), n, i))),
            (
                "posterior",
                "Posterior of a precision matrix",
                "the posterior is",
                law(precision, draws),
            ),
        ),
        *_group(
            "wishart",
            Model((inverse, Variable(draws, NORMAL(mu, spread), n, i))),
            (
                "inverse-posterior",
                "Posterior of a covariance matrix",
                "the posterior is",
                law(spread, draws),
            ),
        ),
        *_group(
            "normal-inverse-wishart",
            both,
            (
                "posterior",
                f"Posterior in {name}",
                "the posterior is",
                Law(Vec((mu, spread)), at(draws)),
            ),
            ("mean", f"The mean in {name}", "its marginal posterior is", law(mu, draws)),
            ("evidence", f"Evidence in {name}", "the marginal likelihood is", prob(draws)),
        ),
    ]


ENTRIES = (*_normal(), *_blocks(), *_linear_gaussian(), *_regression(), *_wishart())
