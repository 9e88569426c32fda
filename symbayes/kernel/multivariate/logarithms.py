"""The logarithm of a density as a sum, and the way back from such a sum to a product."""

from __future__ import annotations

from symbayes.kernel.algebra import forms
from symbayes.kernel.multivariate import combinations as c
from symbayes.kernel.multivariate.combinations import Combination, Product
from symbayes.kernel.multivariate.words import Words
from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.matrices import SCALAR
from symbayes.model.parts import is_call
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.terms import ONE, Sym, Term


def occur_in(term: Term) -> bool:
    return term.has(t.Call) and any(is_call(part, "log", "exp") for part in term.walk())


def log_of(algebra: Words, term: Term, opened: frozenset[Sym]) -> Combination:
    """The logarithm of a positive number. A product is split only where its signs are known."""
    parts = _split(algebra, term, opened)
    if parts is not None:
        return algebra.expand(parts, opened)
    found = algebra.bracketed(algebra.expand(term), SCALAR)
    plain = c.sum_term(algebra.scope, found, SCALAR)
    parts = _split(algebra, plain, opened) if plain != term else None
    return c.of_number(f.log(plain)) if parts is None else algebra.expand(parts, opened)


def _split(algebra: Words, term: Term, opened: frozenset[Sym]) -> Term | None:
    def are_positive(factors: tuple[Term, ...]) -> bool:
        return all(map(is_scalar, factors)) and sum(not algebra.is_positive(x) for x in factors) < 2

    match term:
        case t.Num(1):
            return t.ZERO
        case t.Const("e"):
            return ONE
        case t.Call("exp", (exponent,)):
            return exponent
        case t.Call("sqrt", (square,)):
            return f.log(square) / 2
        case t.Mul(factors) | m.MatMul(factors) if are_positive(factors):
            return t.add(*map(f.log, factors))
        case t.Div(top, bottom) if are_positive((top, bottom)):
            return f.log(top) - f.log(bottom)
        case t.Pow(base, exponent) if exponent.has(t.Div) or algebra.is_positive(base):
            return t.Mul((exponent, f.log(base)))
        case t.Prod(body) if algebra.is_positive(body):
            return t.Sum(f.log(body), *term.fields()[1:])
        case m.Det(matrix):
            return f.log(matrix) if is_scalar(matrix) else _of_determinant(algebra, matrix, opened)
    return None


def _of_determinant(algebra: Words, matrix: Term, opened: frozenset[Sym]) -> Term | None:
    size, combination = shape(matrix), algebra.expand(matrix)
    if (update := _by_rank_one(algebra, combination, size, opened)) is not None:
        return update
    if not combination:
        return None
    (((numbers, word), coefficient),) = algebra.bracketed(combination, size).items()
    number = c.product_term(algebra.scope, Product(numbers), coefficient, SCALAR)
    if number != ONE and algebra.is_positive(number):
        rest = c.word_term(word, size)
        return t.Mul((size.rows, f.log(number))) + f.log(m.Det(rest))
    match word if number == ONE else None:
        case ():
            return t.ZERO
        case (m.Inverse(inner),):
            return -f.log(m.Det(inner))
        case (m.Transpose(inner),):
            return f.log(m.Det(inner))
    return None


def _by_rank_one(
    algebra: Words, combination: Combination, size: m.Shape, opened: frozenset[Sym]
) -> Term | None:
    """|A + u vᵀ| = |A| (1 + vᵀA⁻¹u), if only u vᵀ has the opened symbols in it."""
    varying = [item for item in combination.items() if c.mentions(*item, opened)]
    if len(varying) != 1 or len(combination) < 2:
        return None
    ((product, coefficient),) = varying
    cut = next((k for k, letter in enumerate(product.word, 1) if shape(letter).columns == ONE), 0)
    rest = algebra.write({x: value for x, value in combination.items() if x != product}, size)
    if not cut or not algebra.is_semidefinite(rest):
        return None
    weight = c.product_term(algebra.scope, Product(product.numbers), coefficient, SCALAR)
    inner = m.MatMul((weight, *product.word[cut:], m.Inverse(rest), *product.word[:cut]))
    return f.log(m.Det(rest)) + f.log(1 + inner)


def exp_of(algebra: Words, logarithm: Term) -> Term:
    """The exponential, as a constant times powers times the exponential of what is left."""
    above: list[Term] = []
    below: list[Term] = []
    last: list[Term] = []
    rest: Combination = {}
    for product, coefficient in c.with_two_pi(algebra.expand(logarithm)).items():
        match product.numbers:
            case (t.Call("log", (base,)),) if abs(coefficient.number or 0) == 1:
                (above if coefficient == forms.ONE else below).append(base)
            case (t.Call("log", (base,)),):
                last.append(base ** algebra.scope.write(coefficient))
            case _:
                rest[product] = coefficient
    front = [t.mul(*above) / t.mul(*below)] if below else above
    last.sort(key=lambda power: bool(power.children()[0].free))
    return t.mul(*front, *last, *([exponential(algebra, rest)] if rest else []))


def exponential(algebra: Words, exponent: Combination) -> Term:
    """A factor is taken out of the exponent only along with its minus sign, as in exp(−½ (…))."""
    is_decay = all(isinstance(algebra.scope.write(value), t.Neg) for value in exponent.values())
    return f.exp(
        algebra.write(exponent) if is_decay else c.sum_term(algebra.scope, exponent, SCALAR)
    )
