"""From terms with matrices to their normal forms, under what is stated of them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from itertools import count

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.algebra.workspace import Workspace
from symbayes.kernel.matrices import blocks, inverses, sums, words
from symbayes.kernel.matrices.definiteness import is_semidefinite
from symbayes.kernel.matrices.determinants import determinant
from symbayes.kernel.matrices.gradients import without_gradients
from symbayes.kernel.matrices.ring import INDEX_PREFIX, Ring
from symbayes.kernel.matrices.words import Poly
from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.parts import root_of
from symbayes.model.shapes import is_scalar, partition, shape, sizes_in
from symbayes.model.substitution import rebound, substitute
from symbayes.model.terms import ONE, Term

MAX_POWER = 12
MAX_WRITTEN_OUT = 6
_DEFINITE = ("positive definite", "positive semidefinite")
_SYMMETRIC = ("symmetric", "diagonal", *_DEFINITE)


class MatrixAlgebra:
    """Normal forms of `terms` and their like, under `conditions`. Definitions are written out.

    Equal forms are equal for all sizes, wherever both terms are defined.
    """

    def __init__(self, conditions: Iterable[Term], terms: Iterable[Term] = ()) -> None:
        conditions, terms = tuple(conditions), tuple(terms)
        sizes = sizes_in((*conditions, *terms))
        plain = [fact for fact in conditions if not m.has_matrices(fact)]
        plain += [fact for size in sizes for fact in (t.Whole(size), size >= 1)]
        self.ring = Ring(Scope(Workspace(), tuple(plain)))
        self._polys: dict[Term, Poly] = {}
        self._made = 0
        stated = [fact for fact in conditions if isinstance(fact, m.Is)]
        self._symmetric = {fact.matrix for fact in stated if fact.quality in _SYMMETRIC}
        self._definite = {fact.matrix for fact in stated if fact.quality in _DEFINITE}
        self._bound = {symbol for fact in conditions if _binds(fact) for symbol in fact.free}
        for fact in conditions:
            if m.has_matrices(fact):
                self._take_in(without_gradients(fact))

    def _take_in(self, fact: Term) -> None:
        match fact:
            case t.Relation(_, left, _) if is_scalar(left):
                self.ring.assume(fact.map(self.scalar))
            case t.Relation("=", left, right):
                self.ring.equate(self.poly(left), self.poly(right))
            case m.Is(matrix, quality) if not isinstance(matrix, m.Block):
                for equation in _equations(matrix, quality):
                    self._take_in(equation)
                if quality in ("invertible", "positive definite") and _is_compound(matrix):
                    self.poly(m.Inverse(matrix))

    def equal(self, left: Term, right: Term) -> bool:
        """Whether the rules so far show that two terms are equal."""
        if is_scalar(left):
            one, other = self.scalar(left), self.scalar(right)
            return self.ring.scope.equal(one, other)
        rest = self.ring.reduced(words.difference(self.poly(left), self.poly(right)))
        return all(self.ring.scope.equal(self._written(c), t.ZERO) for c in rest.values())

    def _written(self, form: Form) -> Term:
        return self.ring.scope.write(form)

    def number(self, term: Term) -> Form:
        written = self.scalar(term)
        return self.ring.scope.form(written)

    def scalar(self, term: Term) -> Term:
        """A number as a term of the scalar algebra, with atoms for its traces and their like."""
        match term:
            case m.MultiGamma():
                return self.scalar(term.definition)
            case m.Norm(arg):
                return self.scalar(f.sqrt(m.Trace(m.matmul(m.Transpose(arg), arg))))
            case t.Sum() | m.MatrixTerm() if m.has_matrices(term):
                return self._signed(term, self._written(self.ring.trace(self.poly(term), ONE)))
            case t.Prod() if m.has_matrices(term):
                if (split := _by_factors(term)) is not None:
                    return self.scalar(split)
                term = _with_own_index(term)
            case t.Binder() | t.Deriv() if m.has_matrices(term):
                raise CannotDerive("only sums and products of matrices have a normal form")
            case t.Binder():
                return term
        found = term.map(self.scalar)
        if (positive := _positive_part(found)) is not None:
            self.ring.assume(positive > 0)
        return found

    def _signed(self, term: Term, written: Term) -> Term:
        def is_positive(number: Term) -> bool:
            return bool(self.ring.scope.holds(number >= 0))

        if is_semidefinite(term, self._definite, is_positive):
            self.ring.assume(written > 0 if isinstance(term, m.Det) else written >= 0)
        return written

    def poly(self, term: Term) -> Poly:
        if self._made != self.ring.made:
            self._polys, self._made = {}, self.ring.made
        found = self._polys.get(term)
        if found is None:
            found = self._polys[term] = self._poly(term)
        return found

    def _poly(self, term: Term) -> Poly:
        ring = self.ring
        if not m.has_matrices(term):
            return words.constant(self.number(term))
        match term:
            case m.Mat() | t.Idx():
                return self._letter(term)
            case t.Add(parts):
                return words.total([self.poly(part) for part in parts])
            case t.Neg(arg):
                return words.negative(self.poly(arg))
            case t.Div(top, bottom):
                return words.scaled(self.poly(top), ring.reciprocal(self.number(bottom)))
            case m.MatMul(factors):
                return ring.product(*[self.poly(factor) for factor in factors])
            case t.Sum():
                return self._sum(term)
            case m.MatrixTerm() if not isinstance(term, m.Norm | m.MultiGamma):
                return self._operation(term)
        return words.constant(self.number(term))

    def _operation(self, term: Term) -> Poly:
        ring = self.ring
        match term:
            case m.Transpose(arg):
                return ring.transpose(self.poly(arg))
            case m.Inverse(arg):
                return inverses.inverse(ring, ring.reduced(self.poly(arg)), shape(arg).rows)
            case m.MatPow(base, exponent):
                return self._power(base, exponent)
            case m.Trace(arg):
                return words.constant(ring.trace(self.poly(arg), shape(arg).rows))
            case m.Det(arg):
                inner = ring.reduced(self.poly(arg))
                return words.constant(determinant(ring, inner, shape(arg).rows))
            case m.Block():
                cells = [[self.poly(cell) for cell in row] for row in term.rows]
                return blocks.assembled(ring, cells, *partition(term))
            case m.Table(cells) if max(len(cells), len(cells[0])) <= blocks.MAX_BLOCKS:
                return self.poly(term.block)
            case m.Entry() | m.Diag() | m.Diagonal():
                return self.poly(_by_units(term))
        return self._constant(term)

    def _constant(self, term: Term) -> Poly:
        """A matrix that is written with no letter, or one of which no rule is known."""
        ring = self.ring
        match term:
            case m.Identity() | m.Unit(_, t.Num(1)):
                return words.IDENTITY
            case m.Filled(0):
                return {}
            case m.Filled(_, rows, columns):
                left = () if rows == ONE else (sums.ones(ring, rows),)
                right = () if columns == ONE else (sums.ones(ring, columns).transpose,)
                return words.single(*left, *right)
            case m.Unit(index, size):
                return words.single(
                    ring.letter("unit", (index, size), shape(term), term.free, False)
                )
            case m.Kronecker() | m.Hadamard() | m.Stacked() if not is_scalar(term):
                parts = [(words.frozen(self.poly(part)), shape(part)) for part in term.children()]
                letter = ring.letter(
                    type(term).__name__, tuple(parts), shape(term), term.free, False
                )
                return words.single(letter)
        raise CannotDerive("this matrix has no normal form")

    def _letter(self, term: Term) -> Poly:
        root = root_of(term)
        if not isinstance(root, m.Mat):
            raise CannotDerive("only a named matrix can have an index")
        symmetric = not self._symmetric.isdisjoint((term, root))
        letter = self.ring.letter("symbol", (term,), root.shape, term.free, symmetric)
        letter.generic = letter.transpose.generic = root.shape.is_square and root not in self._bound
        return self.ring.of_word((letter,))

    def _power(self, base: Term, exponent: Fraction) -> Poly:
        ring, size = self.ring, shape(base).rows
        if abs(exponent.numerator) > MAX_POWER or exponent.denominator > 2:
            raise CannotDerive("this power of a matrix is not multiplied out")
        factor = self.poly(base)
        if exponent.denominator == 2:
            key = words.frozen(factor)
            root = words.single(ring.letter("root", (key,), shape(base), base.free, symmetric=True))
            ring.equate(ring.product(root, root), factor)
            factor = root
        if exponent < 0:
            factor = inverses.inverse(ring, factor, size)
        return ring.product(words.IDENTITY, *[factor] * abs(exponent.numerator))

    def _sum(self, total: t.Sum) -> Poly:
        def at(index: Term) -> Poly:
            return self.poly(substitute(total.body, {total.var: index}))

        if total.skip or t.INF in (total.high, total.low):
            raise CannotDerive("only a whole finite sum of matrices has a normal form")
        low, high = t.whole_value(total.low), t.whole_value(total.high)
        if low is not None and high is not None and high - low < MAX_WRITTEN_OUT:
            return words.total([at(t.term(index)) for index in range(low, high + 1)])
        index = _with_own_index(total).var
        over = sums.Range(index, total.low, total.high)
        return sums.summed(self.ring, at(index), over, is_scalar(total))


def _with_own_index(binder: t.Binder) -> t.Binder:
    """With the first index that is free to use, so that equal sums get equal letters."""
    names = (t.Sym(f"{INDEX_PREFIX}{number}") for number in count())
    index = next(name for name in names if name not in binder.free)
    return rebound(binder, index)


def _by_factors(product: t.Prod) -> Term | None:
    """A product taken factor by factor, so that exponents become sums."""
    match product.body:
        case t.Mul() | t.Div():
            return product.body.map(lambda factor: replace(product, body=factor))
        case t.Call("exp", (exponent,)):
            return f.exp(t.Sum(exponent, *product.fields()[1:]))
    return None


def _by_units(term: m.Entry | m.Diag | m.Diagonal) -> Term:
    if isinstance(term, m.Entry):
        rows, columns = shape(term.matrix)
        return m.MatMul((m.Unit(term.row, rows).T, term.matrix, m.Unit(term.column, columns)))
    i, size = t.Sym("#entry"), shape(term).rows
    unit = m.Unit(i, size)
    if isinstance(term, m.Diag):
        return t.Sum(m.matmul(m.Entry(term.arg, i), unit, unit.T), i, ONE, size)
    return t.Sum(m.matmul(m.Entry(term.arg, i, i), unit), i, ONE, size)


def _positive_part(term: Term) -> Term | None:
    """What has to be positive for a logarithm, or a power that need not be whole, to be defined."""
    match term:
        case t.Call("log", (arg,)):
            return arg
        case t.Pow(base, exponent) if exponent.has(t.Div):
            return base
    return None


def _is_compound(matrix: Term) -> bool:
    return not isinstance(matrix, m.Mat | t.Idx) and not matrix.has(m.Block)


def _binds(fact: Term) -> bool:
    """Whether a condition may confine its matrices to those that are singular."""
    if isinstance(fact, m.Is):
        is_open = fact.quality in m.OF_RANK or not _is_compound(fact.matrix)
        return fact.quality == "idempotent" or not is_open
    return not isinstance(fact, t.Relation) or fact.op not in ("<", ">", "≠")


def _equations(matrix: Term, quality: m.Property) -> list[Term]:
    rows, columns = shape(matrix)
    turned = m.Transpose(matrix)
    if quality in _SYMMETRIC:
        return [t.equals(turned, matrix)]
    if quality == "idempotent":
        return [t.equals(m.matmul(matrix, matrix), matrix)]
    if quality != "orthogonal":
        return []
    found: list[Term] = [t.equals(m.matmul(turned, matrix), m.Identity(columns))]
    if m.same_size(rows, columns):
        found.append(t.equals(m.matmul(matrix, turned), m.Identity(rows)))
    return found
