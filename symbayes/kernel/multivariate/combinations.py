"""Sums of products of matrices, and how they are written as terms.

Unlike the normal form in `kernel.matrices`, these keep the brackets and the order of a formula, so
that a result can be read. They are not unique, and so decide no equation.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import groupby
from math import gcd
from typing import NamedTuple, TypeAlias

from gmpy2 import mpq

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms, powers, signs
from symbayes.kernel.algebra.forms import Form, Part
from symbayes.kernel.algebra.writing import plus_first
from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model.matrices import SCALAR, Shape
from symbayes.model.parts import factors_of
from symbayes.model.substitution import replaced
from symbayes.model.terms import ONE, PI, ZERO, Add, Div, Mul, Neg, Num, Sym, Term

MAX_PRODUCTS = 600

Word: TypeAlias = tuple[Term, ...]
"""Matrices in their order. Each is a letter: a name, a transpose, an inverse or a bracketed sum."""


class Product(NamedTuple):
    """`numbers` are the factors that commute but are no part of a coefficient, such as xᵀAx."""

    numbers: tuple[Term, ...] = ()
    word: Word = ()

    @property
    def free(self) -> frozenset[Sym]:
        return frozenset[Sym]().union(*[letter.free for letter in (*self.numbers, *self.word)])


Combination: TypeAlias = dict[Product, Form]
"""Products with their coefficients, none of which is zero. It is never changed once it is made."""

UNIT = Product()
"""The number 1, or an identity matrix."""
LOG_TWO, _LOG_PI = Product((f.log(2),)), Product((f.log(PI),))


def constant(value: Form) -> Combination:
    return {UNIT: value} if value else {}


def of_word(*letters: Term) -> Combination:
    return {Product((), letters): forms.ONE}


def of_number(number: Term) -> Combination:
    return {Product((number,)): forms.ONE}


def scaled(combination: Combination, by: Form) -> Combination:
    if by == forms.ONE or not by:
        return combination if by else {}
    return {product: coefficient * by for product, coefficient in combination.items()}


def negative(combination: Combination) -> Combination:
    return {product: -coefficient for product, coefficient in combination.items()}


def total(combinations: Iterable[Combination]) -> Combination:
    gathered: dict[Product, list[Form]] = {}
    for combination in combinations:
        for product, coefficient in combination.items():
            gathered.setdefault(product, []).append(coefficient)
    if len(gathered) > MAX_PRODUCTS:
        raise CannotDerive("a matrix product has too many terms to multiply out")
    sums = (
        (key, each[0] if len(each) == 1 else forms.total(each)) for key, each in gathered.items()
    )
    return {product: coefficient for product, coefficient in sums if coefficient}


def mentions(product: Product, coefficient: Form, symbols: frozenset[Sym] | set[Sym]) -> bool:
    return not (product.free.isdisjoint(symbols) and coefficient.free.isdisjoint(symbols))


def quotient(scope: Scope, top: Form, bottom: Form) -> Form:
    return powers.divide(scope, top, bottom)


def without_content(scope: Scope, combination: Combination) -> tuple[Form, Combination]:
    """The positive factor that all the coefficients share, and what it multiplies."""
    parts = [coefficient.part for coefficient in combination.values()]
    single = [part for part in parts if part is not None]
    if not single or len(single) < len(parts):
        return forms.ONE, combination
    shared = dict(single[0].factors)
    for part in single[1:]:
        own = dict(part.factors)
        shared = {p: min(n, own[p], key=abs) for p, n in shared.items() if n * own.get(p, 0) > 0}
    number = mpq(
        gcd(*[int(part.coeff.numerator) for part in single]),
        gcd(*[int(part.coeff.denominator) for part in single]),
    )
    kernel = reduce(frozenset.intersection, [part.kernel for part in single])
    content = Part(kernel, number, frozenset(shared.items())).form
    if signs.within(scope.sign(content), signs.NOT_POSITIVE):
        content = -content
    return content, scaled(combination, quotient(scope, forms.ONE, content))


def with_two_pi(combination: Combination) -> Combination:
    """The combination with c log 2π in place of c log 2 + c log π."""
    if _LOG_PI not in combination or combination.get(LOG_TWO) != combination[_LOG_PI]:
        return combination
    joined = Product((f.log(2 * PI),))
    return {
        joined if key == _LOG_PI else key: c for key, c in combination.items() if key != LOG_TWO
    }


def word_term(word: Sequence[Term], shape: Shape) -> Term:
    if not word:
        return ONE if shape == SCALAR else m.Identity(shape.rows)
    return m.MatMul(tuple(word)) if len(word) > 1 else word[0]


def zero(shape: Shape) -> Term:
    return ZERO if shape == SCALAR else m.Filled(0, *shape)


def _without_needless_sign(scope: Scope, written: Term) -> Term:
    """1/(ν − d) for −1/(d − ν), if that is known to be positive."""
    if isinstance(written, Neg) and isinstance(written.arg, Div):
        for side in written.arg.children():
            for factor in factors_of(side):
                if isinstance(factor, Add) and scope.holds(factor < 0):
                    return replaced(written.arg, {factor: scope.write(-scope.form(factor))})
    return written


def product_term(scope: Scope, product: Product, coefficient: Form, shape: Shape) -> Term:
    written = _without_needless_sign(scope, scope.write(coefficient))
    size = written.arg if isinstance(written, Neg) else written
    factors = [] if size == ONE else [size]
    for number, copies in groupby(product.numbers):
        count = len(list(copies))
        factors.append(number**count if count > 1 else number)
    match factors:
        case [*first, before, Div(Num(1), bottom)] if len(product.numbers) > 1:
            factors = [*first, Div(before, bottom)]
    if shape == SCALAR:
        found = Mul(tuple(factors)) if len(factors) > 1 else factors[0] if factors else ONE
    else:
        found = word_term([*factors, *(product.word or [m.Identity(shape.rows)])], shape)
    return Neg(found) if isinstance(written, Neg) else found


def sum_term(scope: Scope, combination: Combination, shape: Shape) -> Term:
    """The products one after the other, each with its own coefficient."""
    parts: list[Term] = []
    for product, coefficient in with_two_pi(combination).items():
        written = product_term(scope, product, coefficient, shape)
        parts += written.terms if product == UNIT and isinstance(written, Add) else [written]
    return plus_first(parts) if parts else zero(shape)


def written(scope: Scope, combination: Combination, shape: Shape) -> Term:
    """The term, with a factor that all its products share in front."""
    content, rest = without_content(scope, combination)
    if len(with_two_pi(combination)) < 2 or content == forms.ONE:
        return sum_term(scope, combination, shape)
    if all(isinstance(scope.write(coefficient), Neg) for coefficient in rest.values()):
        content, rest = -content, negative(rest)
    inner = (sum_term(scope, rest, shape),)
    return product_term(
        scope, Product(inner) if shape == SCALAR else Product((), inner), content, shape
    )
