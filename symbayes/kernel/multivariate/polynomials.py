"""Polynomials in a vector or a matrix: their coefficients, and their means by pairs.

Each product is taken as traces of words, its cycles. A product that is a matrix has a mark in one
of its cycles, at which that cycle is cut open again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import prod
from typing import NamedTuple, TypeAlias

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import forms
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.multivariate import combinations as c
from symbayes.kernel.multivariate.combinations import Product, Word
from symbayes.kernel.multivariate.simplifier import Simplifier
from symbayes.model import matrices as m
from symbayes.model.matrices import SCALAR, MatMul, Shape, Transpose
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.substitution import fresh, substitute
from symbayes.model.terms import ONE, Sum, Sym, Term, add

MAX_DEGREE = 8
_MARK = Sym("#mark")

Change: TypeAlias = Callable[[Product, Form], Term | None]


class NotOfThatForm(CannotDerive):
    """An integrand is not of the form that a lemma asks for."""

    def __init__(self, part: Term, var: Sym) -> None:
        super().__init__(f"no integral over {var} is known with {part} in it")


def linearly(algebra: Simplifier, term: Term, var: Sym, change: Change, size: Shape) -> Term:
    """Apply a linear map to each product of a term multiplied out in `var`, within sums too."""
    parts = []
    for product, coefficient in algebra.expand(term, frozenset((var,))).items():
        groups = [algebra.cycles.get(x, (x,)) for x in product.numbers] + [product.word]
        places = [
            (g, k) for g, group in enumerate(groups) for k, x in enumerate(group) if _sums(x, var)
        ]
        if not places:
            parts.append(change(product, coefficient))
            continue
        g, k = places[0]
        series = groups[g][k]
        inner = series.arg if isinstance(series, Transpose) else series
        assert isinstance(inner, Sum)
        i = fresh(product.free | coefficient.free, inner.var.name, "j", "k", "l")
        body = substitute(inner.body, {inner.var: i})
        groups[g] = (
            *groups[g][:k],
            body if inner is series else Transpose(body),
            *groups[g][k + 1 :],
        )
        numbers = [m.Trace(MatMul(group)) for group in groups[:-1]]
        letters = [algebra.scope.write(coefficient), *numbers, c.word_term(groups[-1], shape(term))]
        parts.append(inner.over(linearly(algebra, MatMul(tuple(letters)), var, change, size), i))
    present = [part for part in parts if part is not None]
    return add(*present) if present else c.zero(size)


def _sums(letter: Term, var: Sym) -> bool:
    inner = letter.arg if isinstance(letter, Transpose) else letter
    return isinstance(inner, Sum) and var in inner.free and not inner.skip


class Traces(NamedTuple):
    """A product as `factors` that are free of the variable, times the traces of `cycles`."""

    factors: tuple[Term, ...]
    cycles: tuple[Word, ...]


def as_traces(
    algebra: Simplifier, product: Product, coefficient: Form, var: Sym, letters: tuple[Term, ...]
) -> Traces:
    """It is refused unless `var` occurs only as these letters."""
    factors, cycles = [algebra.scope.write(coefficient)], []
    for number in product.numbers:
        if var not in number.free:
            factors.append(number)
        elif number in algebra.cycles:
            cycles.append(algebra.cycles[number])
        else:
            raise NotOfThatForm(number, var)
    cycles += [(*product.word, _MARK)] * bool(product.word)
    for letter in (*factors, *(letter for cycle in cycles for letter in cycle)):
        if var in letter.free and letter not in letters:
            raise NotOfThatForm(letter, var)
    return Traces(tuple(factors), tuple(cycles))


def _turned(word: Word) -> Word:
    return tuple([x.arg if isinstance(x, Transpose) else Transpose(x) for x in reversed(word)])


def after(cycle: Word, letter: Term) -> Word | None:
    """The word A for which the cycle is tr(letter A), if the letter or its transpose is in it."""
    for turn in (cycle, _turned(cycle)):
        if letter in turn:
            place = turn.index(letter)
            return turn[place + 1 :] + turn[:place]
    return None


def closed(traces: Traces, size: Shape) -> Term:
    """The product as a term again."""
    numbers, word = list(traces.factors), c.word_term((), size)
    for cycle in traces.cycles:
        if (opened := after(cycle, _MARK)) is not None:
            word = MatMul(opened)
        else:
            numbers.append(m.Trace(MatMul(cycle)))
    return MatMul((*numbers, word))


def pairings(
    cycles: tuple[Word, ...], z: Term, rows: Term, columns: Term
) -> Iterator[tuple[Word, ...]]:
    """Each way to replace pairs of entries z_ij z_kl by rows_ik columns_jl, until no z is left."""
    for place, cycle in enumerate(cycles):
        if (rest := after(cycle, z)) is not None:
            others = cycles[:place] + cycles[place + 1 :]
            for paired in _partners(rest, others, z, rows, columns):
                yield from pairings(paired, z, rows, columns)
            return
    yield cycles


def _partners(
    rest: Word, others: tuple[Word, ...], z: Term, rows: Term, columns: Term
) -> Iterator[tuple[Word, ...]]:
    """Pair the z of tr(z rest) with each other z in turn."""
    for place, letter in enumerate(rest):
        between, beyond = rest[:place], rest[place + 1 :]
        if letter == Transpose(z):
            yield (*others, (*between, columns), (*beyond, rows))
        elif letter == z:
            yield (*others, (rows, *_turned(between), columns, *beyond))
    for place, cycle in enumerate(others):
        for turn in (cycle, _turned(cycle)):
            for cut in (cut for cut, letter in enumerate(turn) if letter == z):
                joined = (*_turned(rest), columns, *turn[cut + 1 :], *turn[:cut], rows)
                yield (*others[:place], *others[place + 1 :], joined)


def degree(traces: Traces, var: Sym) -> int:
    return sum(var in letter.free for cycle in traces.cycles for letter in cycle)


def by_pairs(
    algebra: Simplifier, term: Term, z: Sym, rows: Term, columns: Term, most: int = MAX_DEGREE
) -> Term:
    """The mean of a polynomial in z of degree up to `most`, as the sum over its pairings."""
    size = shape(term)

    def of_matrix(product: Product, coefficient: Form) -> Term | None:
        traces = as_traces(algebra, product, coefficient, z, (z, Transpose(z)))
        if degree(traces, z) > most:
            raise NotOfThatForm(term, z)
        found = pairings(traces.cycles, z, rows, columns)
        parts = [closed(Traces(traces.factors, cycles), size) for cycles in found]
        return add(*parts) if parts else None

    def of_number(product: Product, coefficient: Form) -> Term:
        line = powers_of(product, coefficient, z, term)
        if len(line) > most + 1:
            raise NotOfThatForm(term, z)
        parts = [
            MatMul(
                (
                    c.product_term(
                        algebra.scope, product, value.scaled(prod(range(1, n, 2))), size
                    ),
                    *[rows] * (n // 2),
                )
            )
            for n, value in enumerate(line)
            if value and n % 2 == 0
        ]
        return add(*parts) if parts else c.zero(size)

    return linearly(algebra, term, z, of_number if is_scalar(z) else of_matrix, size)


def powers_of(product: Product, coefficient: Form, var: Sym, whole: Term) -> list[Form]:
    """The coefficients of the powers of a number, constant first."""
    line = forms.coefficients(coefficient, var)
    if line is None or var in product.free:
        raise NotOfThatForm(whole, var)
    return line


class Quadratic(NamedTuple):
    """A constant, plus tr(xᵀ linear) − ½ tr(xᵀ rows x columns). Of a vector, `columns` is 1."""

    linear: Term
    rows: Term
    columns: Term


def quadratic(algebra: Simplifier, term: Term, x: Sym) -> Quadratic:
    size, rights = shape(x), set[Word]()
    square = Shape(size.rows, size.rows)

    def coefficient_of(power: int) -> Change:
        def of_number(product: Product, coefficient: Form) -> Term | None:
            line = [*powers_of(product, coefficient, x, term), forms.ZERO, forms.ZERO]
            if any(line[3:]):
                raise NotOfThatForm(term, x)
            value = line[power].scaled(1 if power == 1 else -2)
            return c.product_term(algebra.scope, product, value, SCALAR)

        def of_matrix(product: Product, coefficient: Form) -> Term | None:
            traces = as_traces(algebra, product, coefficient, x, (x, Transpose(x)))
            if degree(traces, x) > 2:
                raise NotOfThatForm(closed(traces, SCALAR), x)
            if degree(traces, x) != power:
                return None
            first, *others = (after(cycle, Transpose(x)) or () for cycle in traces.cycles)
            if power == 1:
                return MatMul((*traces.factors, c.word_term(first, size)))
            if others and size.columns == ONE:
                first = (*first, *_turned(others[0]), x)
            if x not in first:
                raise NotOfThatForm(closed(traces, SCALAR), x)
            rights.add(first[first.index(x) + 1 :])
            middle = MatMul((*traces.factors, c.word_term(first[: first.index(x)], square)))
            return -middle - Transpose(middle)

        return of_number if size == SCALAR else of_matrix

    rows = algebra.tidy(linearly(algebra, term, x, coefficient_of(2), square))
    linear = algebra.tidy(linearly(algebra, term, x, coefficient_of(1), size))
    right = Shape(size.columns, size.columns)
    columns = {algebra.tidy(c.word_term(word, right)) for word in rights or [()]}
    if len(columns) > 1 or not all(map(algebra.is_symmetric, columns)):
        raise NotOfThatForm(term, x)
    return Quadratic(linear, rows, columns.pop())
