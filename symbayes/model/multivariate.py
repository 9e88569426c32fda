"""The families of vectors and matrices: each a density, its support and its parameter domain.

Where a name has several conventions, the default comes first.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model.family import Family
from symbayes.model.matrices import (
    Det,
    Inverse,
    Is,
    MatrixIntegral,
    MultiGamma,
    Trace,
    matmul,
    matrix,
)
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.supports import Support
from symbayes.model.terms import ONE, PI, Div, Num, Sym, Term, equals, lazy, node, symbols
from symbayes.model.variables import Variable


@node
class Space(Support):
    """Every vector or matrix of the variable's shape."""

    def total(self, body: Term, var: Sym) -> Term:
        return MatrixIntegral(body, var)


@node
class Definite(Support):
    """The symmetric positive definite matrices."""

    def contains(self, value: Term) -> tuple[Term, ...]:
        return definite(value)

    def total(self, body: Term, var: Sym) -> Term:
        return MatrixIntegral(body, var, definite=True)


SPACE, DEFINITE = Space(), Definite()


def definite(term: Term) -> tuple[Term, ...]:
    """That a matrix is positive definite, said of its parts: of τ and Λ, if it is (τΛ)⁻¹."""
    if is_scalar(term):
        return () if isinstance(term, Num) and term.value > 0 else (term > 0,)
    match term:
        case m.Identity():
            return ()
        case Inverse(arg):
            return definite(arg)
        case Div(top, bottom):
            return (*definite(top), *definite(bottom))
        case m.MatMul(factors) if sum(not is_scalar(factor) for factor in factors) == 1:
            return tuple([fact for factor in factors for fact in definite(factor)])
        case m.Block((first, above, below, last), 2):
            mirrored = m.Transpose(above) == below or m.Transpose(below) == above or above == below
            tied = () if mirrored or above.has(m.Filled) else (equals(below, m.Transpose(above)),)
            return (*definite(first), *definite(last), *tied, Is(term, "positive definite"))
    return (Is(term, "positive definite"),)


@dataclass(frozen=True)
class MatrixFamily(Family):
    """A family whose variable or parameters are `Mat`s. A member takes its sizes from its own."""

    __hash__ = Family.__hash__

    def sizes(self, args: Sequence[Term]) -> dict[Sym, Term]:
        found: dict[Sym, Term] = {}
        for parameter, value in zip(self.parameters, args, strict=True):
            for name, size in zip(shape(parameter), shape(value), strict=True):
                if isinstance(name, Sym):
                    found.setdefault(name, size)
        return found

    def spelled_out(self, statement: Term) -> tuple[Term, ...]:
        return definite(statement.matrix) if isinstance(statement, Is) else (statement,)


@dataclass(frozen=True)
class Piece(Variable):
    """One block of the vector `whole`, which has the distribution. Each block is a variable."""

    whole: Term = ONE

    @lazy
    def one_draw(self) -> Term:
        return self.whole


def support_of(variable: Sym, density: Term) -> Support:
    """A square matrix whose determinant is in its own density is a positive definite one."""
    return DEFINITE if Det(variable) in density.walk() else SPACE


def stated_family(
    name: str, parameters: Sequence[Sym], variable: Sym, density: Term, *, normalised: bool = True
) -> MatrixFamily:
    """A user's family. A parameter that its density inverts is positive definite."""
    inverted = {part.arg for part in density.walk() if isinstance(part, Inverse | Det)}
    domain = [Is(one, "positive definite") for one in parameters if one in inverted]
    support = support_of(variable, density)
    return MatrixFamily(
        name, tuple(parameters), variable, density, support, tuple(domain), normalised=normalised
    )


d, q, nu = symbols("d q nu")
x, mu, X, S = matrix("x", d), matrix("mu", d), matrix("X", d, d), matrix("S", d, d)
Y, M, V = matrix("Y", d, q), matrix("M", d, q), matrix("V", q, q)

_S_DEFINITE = Is(S, "positive definite")
_FREEDOM = "degrees of freedom"


def _square(middle: Term) -> Term:
    return matmul(m.Transpose(x - mu), middle, x - mu)


def _normal(root: Term, precision: Term) -> Term:
    return (2 * PI) ** -(d / 2) * Det(S) ** root * f.exp(-(ONE / 2 * _square(precision)))


def _student(root: Term, precision: Term) -> Term:
    constant = f.gamma((nu + d) / 2) / (f.gamma(nu / 2) * (nu * PI) ** (d / 2))
    return constant * Det(S) ** root * (1 + ONE / nu * _square(precision)) ** -((nu + d) / 2)


def _wishart(root: Term, power: Term, *product: Term) -> Term:
    constant = Det(S) ** root / (2 ** (nu * d / 2) * MultiGamma(d, nu / 2))
    return constant * Det(X) ** power * f.exp(-(ONE / 2 * Trace(matmul(*product))))


def _variant(family: MatrixFamily, convention: str, density: Term) -> MatrixFamily:
    changes: dict[str, Any] = {"roles": (*family.roles[:-1], convention), "density": density}
    return replace(family, convention=convention, **changes)


NORMAL = MatrixFamily(
    "N", (mu, S), x, _normal(-(ONE / 2), Inverse(S)), SPACE, (_S_DEFINITE,),
    convention="covariance", roles=("mean", "covariance"),
    aliases=("Normal", "Gaussian", "Norm", "MVN", "MvNormal", "multivariate Normal", "MultiNormal"),
)  # fmt: skip
NORMAL_PRECISION = _variant(NORMAL, "precision", _normal(ONE / 2, S))

STUDENT = MatrixFamily(
    "Student", (nu, mu, S), x, _student(-(ONE / 2), Inverse(S)), SPACE, (nu > 0, _S_DEFINITE),
    convention="scale", roles=(_FREEDOM, "location", "scale"),
    aliases=("Student t", "t", "St", "MVT", "multivariate t"),
)  # fmt: skip
STUDENT_PRECISION = _variant(STUDENT, "precision", _student(ONE / 2, S))

WISHART = MatrixFamily(
    "Wishart", (nu, S), X,
    _wishart(-(nu / 2), (nu - d - 1) / 2, Inverse(S), X),
    DEFINITE, (nu > d - 1, _S_DEFINITE),
    convention="scale", roles=(_FREEDOM, "scale"), aliases=("Wishart", "W", "Wi", "Wish"),
)  # fmt: skip
WISHART_RATE = _variant(WISHART, "inverse scale", _wishart(nu / 2, (nu - d - 1) / 2, S, X))

INVERSE_WISHART = MatrixFamily(
    "InvWishart", (nu, S), X,
    _wishart(nu / 2, -((nu + d + 1) / 2), S, Inverse(X)),
    DEFINITE, (nu > d - 1, _S_DEFINITE),
    convention="scale", roles=(_FREEDOM, "scale"),
    aliases=("inverse Wishart", "IW", "IWishart", "InvWish", "inverted Wishart"),
)  # fmt: skip
INVERSE_WISHART_INVERSE = _variant(
    INVERSE_WISHART,
    "inverse scale",
    _wishart(-(nu / 2), -((nu + d + 1) / 2), Inverse(S), Inverse(X)),
)

MATRIX_NORMAL = MatrixFamily(
    "MN", (M, S, V), Y,
    (2 * PI) ** -(d * q / 2) * Det(S) ** -(q / 2) * Det(V) ** -(d / 2)
    * f.exp(-(ONE / 2 * Trace(matmul(Inverse(V), m.Transpose(Y - M), Inverse(S), Y - M)))),
    SPACE, (_S_DEFINITE, Is(V, "positive definite")),
    roles=("mean", "row covariance", "column covariance"), aliases=("matrix Normal", "MatNormal"),
)  # fmt: skip

FAMILIES = tuple(family for family in globals().values() if isinstance(family, MatrixFamily))
