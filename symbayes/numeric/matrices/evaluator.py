"""The value of a term with matrices, straight from what each node means."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from types import MappingProxyType
from typing import TypeAlias

from flint import arb, ctx, fmpq

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate, ModelError, TooLarge
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.quantities import ArgMin
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.terms import Term
from symbayes.numeric import Undefined
from symbayes.numeric.matrices import arithmetic as a
from symbayes.numeric.matrices.arithmetic import Value

MatrixPoint: TypeAlias = dict[Term, Value]
"""The values of symbols, and of the members of indexed ones, such as x₂."""
Indices: TypeAlias = Mapping[t.Sym, Value]

_NONE: Indices = MappingProxyType({})
MAX_TERMS = 100_000
_MOST_BITS = 40_000
_ORDERS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}
_UNARY: dict[type[Term], Callable[[Value], Value]] = {
    t.Neg: operator.neg,
    m.Transpose: a.transpose,
    m.Det: a.determinant,
    m.Trace: lambda x: reduce(a.plus, a.diagonal(x)),
    m.Diagonal: lambda x: a.from_rows([[entry] for entry in a.diagonal(x)]),
    m.Stacked: lambda x: a.from_rows([[entry] for entry in a.entries(a.transpose(x))]),
}


class Evaluator:
    """`lookup` gives the value of a symbol, or of a member such as x₂ with its index a numeral.

    It works at FLINT's current precision. A subclass gives further nodes a value in `other`.
    """

    def __init__(self, lookup: Callable[[Term], Value]) -> None:
        self.lookup = lookup
        self._values: dict[Term, Value] = {}
        self._is_nested = False

    def __call__(self, term: Term, bound: Indices = _NONE) -> Value:
        if bound and not term.free.isdisjoint(bound):
            return self._value(term, bound)
        found = self._values.get(term)
        if found is None:
            found = self._values[term] = self._value(term, {})
        return found

    def whole(self, term: Term, bound: Indices = _NONE) -> int:
        value = self(term, bound)
        if not isinstance(value, fmpq) or value.q != 1:
            raise Undefined(f"{term} is not a whole number")
        return int(value)

    def size(self, term: Term) -> int:
        if (value := self.whole(term)) < 1:
            raise Undefined(f"{term} is a size, and is not positive")
        return value

    def holds(self, fact: Term, bound: Indices = _NONE) -> bool:
        match fact:
            case m.Is(matrix, quality):
                return a.has_quality(self(matrix, bound), quality)
            case t.Whole(arg):
                return isinstance(value := self(arg, bound), fmpq) and value.q == 1
            case t.Each(body, var, size):
                places = range(1, self.whole(size, bound) + 1)
                return all(self.holds(body, {**bound, var: fmpq(place)}) for place in places)
            case t.Relation(op, left, right):
                gap = a.minus(self(left, bound), self(right, bound))
                if op in ("=", "≠"):
                    return a.may_be_zero(gap) == (op == "=")
                if op in _ORDERS:
                    return all(_ORDERS[op](entry, 0) for entry in a.entries(gap))
        raise CannotEvaluate(f"{fact} cannot be tested")

    def other(self, term: Term, bound: Indices) -> Value:
        raise CannotEvaluate(f"{term} is not evaluated in a formula with matrices")

    def _value(self, term: Term, bound: Indices) -> Value:
        tick()
        match term:
            case t.Num(value):
                return fmpq(value.numerator, value.denominator)
            case t.Const("pi" | "e" as name):
                return arb.pi() if name == "pi" else arb.const_e()
            case t.Sym():
                return bound[term] if term in bound else self.lookup(term)
            case t.Idx() if isinstance(term.root, t.Sym):
                return self.lookup(self._member(term, bound))
            case t.Add(parts):
                return reduce(a.plus, [self(part, bound) for part in parts])
            case t.Mul(factors) | m.MatMul(factors):
                return reduce(a.times, [self(factor, bound) for factor in _lightened(factors)])
            case m.Det(arg) if number := _multiple(arg):
                return self(number ** shape(arg).rows, bound)
            case t.Div(top, bottom):
                return a.times(self(top, bound), a.inverse(self(bottom, bound)))
            case t.Pow(m.Norm(arg), t.Num(2)):
                return self._squares(arg, bound)
            case t.Pow(t.Call("sqrt", (square,)), t.Num(2)) if not self(square, bound) < 0:
                return self(square, bound)
            case t.Pow(base, exponent):
                return a.power(self(base, bound), self(exponent, bound))
            case t.Call(name, args):
                return a.function(name, [self(arg, bound) for arg in args])
            case t.Sum() | t.Prod():
                return self._series(term, bound)
        return self._operation(term, bound)

    def _operation(self, term: Term, bound: Indices) -> Value:
        if unary := _UNARY.get(type(term)):
            return unary(self(term.children()[0], bound))
        match term:
            case m.Inverse(arg):
                value = self(arg, bound)
                try:
                    return a.inverse(value)
                except a.NotInvertible:
                    raise a.NotInvertible(f"{arg} is singular, so it has no inverse") from None
            case m.MatPow(base, exponent) if exponent.denominator <= 2:
                value = self(m.Inverse(base) if exponent < 0 else base, bound)
                value = a.square_root(value) if exponent.denominator == 2 else value
                return a.whole_power(value, abs(exponent.numerator))
            case m.Repeated(base, count):
                return a.whole_power(self(base, bound), self.whole(count, bound))
            case m.Norm(arg):
                return a.function("sqrt", [self._squares(arg, bound)])
            case m.Entry(matrix, row, column):
                value = self(matrix, bound)
                i, j = map(self._place, (row, column), a.size(value), (bound, bound))
                return value[i, j] if a.is_matrix(value) else value
            case m.MultiGamma():
                return self(term.definition, bound)
            case ArgMin():
                return self._optimum(term, bound)
            case m.Gradient(body, var):
                return self._gradient(body, self._member(var, bound), bound)
        return self._laid_out(term, bound)

    def _laid_out(self, term: Term, bound: Indices) -> Value:
        match term:
            case m.Table(cells):
                return a.from_rows([[fmpq(*x.as_integer_ratio()) for x in row] for row in cells])
            case m.Identity(size):
                return a.identity(self.size(size))
            case m.Filled(value, rows, columns):
                return a.built(self.size(rows), self.size(columns), lambda i, j: value)
            case m.Unit(index, size):
                place = self._place(index, self.size(size), bound)
                return a.built(self.size(size), 1, lambda i, _: int(i == place))
            case m.Diag(arg):
                xs = a.entries(self(arg, bound))
                return a.built(len(xs), len(xs), lambda i, j: xs[i] if i == j else 0)
            case m.Block():
                blocks = [[a.rows_of(self(cell, bound)) for cell in row] for row in term.rows]
                lines = [parts for row in blocks for parts in zip(*row, strict=True)]
                return a.from_rows([[x for part in parts for x in part] for parts in lines])
            case m.Hadamard(left, right):
                xs, ys = a.rows_of(self(left, bound)), a.rows_of(self(right, bound))
                return a.built(len(xs), len(xs[0]), lambda i, j: xs[i][j] * ys[i][j])
            case m.Kronecker(left, right):
                xs, ys = a.rows_of(self(left, bound)), a.rows_of(self(right, bound))
                p, q = len(ys), len(ys[0])
                return a.built(
                    len(xs) * p, len(xs[0]) * q, lambda i, j: xs[i // p][j // q] * ys[i % p][j % q]
                )
        return self.other(term, bound)

    def _member(self, term: Term, bound: Indices) -> Term:
        if not isinstance(term, t.Idx):
            return term
        return t.Idx(self._member(term.base, bound), t.term(self.whole(term.index, bound)))

    def _place(self, index: Term, size: int, bound: Indices) -> int:
        place = self.whole(index, bound)
        if not 1 <= place <= size:
            raise Undefined(f"there is no entry {place} among {size}")
        return place - 1

    def _squares(self, arg: Term, bound: Indices) -> Value:
        return reduce(a.plus, [x * x for x in a.entries(self(arg, bound))])

    def _series(self, series: t.Sum | t.Prod, bound: Indices) -> Value:
        low, high = self.whole(series.low, bound), self.whole(series.high, bound)
        if high - low > MAX_TERMS:
            raise TooLarge(f"a sum of matrices may have {MAX_TERMS:,} terms")
        skipped = {self.whole(index, bound) for index in series.skip}
        places = [place for place in range(low, high + 1) if place not in skipped]
        values = [self(series.body, {**bound, series.var: fmpq(place)}) for place in places]
        if isinstance(series, t.Prod):
            return reduce(a.times, values, fmpq(1))
        return reduce(a.plus, values) if values else self(m.Filled(0, *shape(series)))

    def _with_value(self, var: Term, value: Value) -> Evaluator:
        inner = type(self)(lambda key: value if key == var else self.lookup(key))
        inner._is_nested = True
        return inner

    def _optimum(self, optimum: ArgMin, bound: Indices) -> Value:
        """One step of Newton's method, which is exact if the body is quadratic in a vector."""
        var, (rows, columns) = optimum.var, shape(optimum.var)
        slope = m.Gradient(t.Neg(optimum.body) if optimum.greatest else optimum.body, var)
        if columns != t.ONE:
            raise CannotEvaluate("an optimum over a matrix is not evaluated")
        start = a.built(self.size(rows), 1, lambda i, _: fmpq(2 * i + 3, 7))
        first = self._with_value(var, start)
        curvature = first(m.Gradient(slope, var), bound)
        if not a.is_definite(curvature):
            raise Undefined("the optimum is not unique, or there is none")
        best = a.minus(start, a.times(a.inverse(curvature), first(slope, bound)))
        second = self._with_value(var, best)
        change = a.minus(second(m.Gradient(slope, var), bound), curvature)
        if not a.may_be_zero(change) or not a.may_be_zero(second(slope, bound)):
            raise CannotEvaluate("only the optimum of a quadratic function is evaluated")
        return best

    def _gradient(self, body: Term, var: Term, bound: Indices) -> Value:
        """Central differences, with a step so small that their error is far inside the balls."""
        if not isinstance(var, t.Sym | t.Idx):
            raise CannotEvaluate(f"a derivative is taken in a letter, and not in {var}")
        centre, step = self.lookup(var), fmpq(1, 2 ** (ctx.prec // 6))
        rows, columns = a.size(centre)

        def at(row: int, column: int, shift: Value) -> Value:
            moved = a.plus(centre, a.built(rows, columns, lambda *e: shift * (e == (row, column))))
            return self._with_value(var, moved)(body, bound)

        def slope(row: int, column: int) -> Value:
            rise = a.minus(at(row, column, step), at(row, column, -step))
            return a.times(rise, 1 / (2 * step))

        slopes = [[slope(i, j) for j in range(columns)] for i in range(rows)]
        if not a.is_matrix(centre):
            table = a.rows_of(slopes[0][0])
        else:
            table = [[x for one in row for x in a.entries(one)] for row in slopes]
        if self._is_nested:
            return a.from_rows(table)
        error = arb(0, arb(2) ** -(ctx.prec // 4))
        return a.from_rows([[x + error * (1 + abs(x)) for x in row] for row in table])


def _lightened(factors: Sequence[Term]) -> Sequence[Term]:
    """With c for each factor c I, which can be very large, if the shape stays the same."""
    light = [_multiple(factor) or factor for factor in factors]
    if all(map(operator.is_, light, factors)):
        return factors
    return light if shape(m.MatMul(tuple(light))) == shape(m.MatMul(tuple(factors))) else factors


def _multiple(term: Term) -> Term | None:
    """The number c, if the term is c I."""
    if not term.has(m.Identity):
        return None
    match term:
        case m.Identity():
            return t.ONE
        case m.Inverse(arg) if number := _multiple(arg):
            return 1 / number
        case t.Div(top, bottom) if number := _multiple(top):
            return number / bottom
        case m.MatMul(factors) if not is_scalar(term):
            numbers = [x if is_scalar(x) else _multiple(x) for x in factors]
            return None if None in numbers else t.Mul(tuple(filter(None, numbers)))
    return None


def matrix_value(
    term: Term, point: Mapping[Term, Value], digits: int, kind: type[Evaluator] = Evaluator
) -> Value:
    """The value, exact or with `digits` right digits in each entry that is not exactly zero."""

    def lookup(key: Term) -> Value:
        if key not in point:
            raise ModelError(f"no value is given for {key}")
        return point[key]

    needed = int(digits * 3.33) + 4
    bits, failure = needed + 64, "the digits cancel"
    while bits <= max(_MOST_BITS, 8 * needed):
        try:
            with ctx.workprec(bits):
                value = kind(lookup)(term)
            if all(a.is_exact(x) or x.rel_accuracy_bits() >= needed for x in a.entries(value)):
                return value
        except a.Imprecise as error:
            failure = str(error)
        bits *= 3
    raise CannotEvaluate(f"{digits} digits cannot be vouched for: {failure}")
