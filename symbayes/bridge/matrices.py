"""Matrix terms to and from SymPy's matrix expressions.

SymPy tells a 1 × 1 matrix from a number, so an inner product leaves as the trace of one.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy
from sympy.matrices.expressions.diagonal import DiagMatrix, DiagonalOf
from sympy.matrices.expressions.matexpr import MatrixElement

from symbayes.errors import CannotDerive, ModelError
from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.quantities import Stat
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.terms import Term
from symbayes.printing import text

_UNARY: dict[type[Term], Any] = {
    m.Transpose: sympy.Transpose, m.Inverse: sympy.Inverse, m.Trace: sympy.Trace,
    m.Det: sympy.Determinant, m.Diag: DiagMatrix, m.Diagonal: DiagonalOf,
}  # fmt: skip
_BINARY: dict[type[Term], Any] = {
    m.Kronecker: sympy.KroneckerProduct,
    m.Hadamard: sympy.HadamardProduct,
}
_NODES: dict[Any, Any] = {theirs: ours for ours, theirs in (_UNARY | _BINARY).items()}


def is_matrix_term(term: Term) -> bool:
    """Whether `exported` has to write the term, and not the scalar exporter."""
    is_shared = isinstance(term, t.Add | t.Neg | t.Div | t.Idx | t.Sum | Stat)
    if isinstance(term, t.Sum) and any(not is_scalar(x) for x in term.find(t.Idx)):
        return True
    return isinstance(term, m.MatrixTerm) or (is_shared and not is_scalar(term))


def exported(term: Term, export: Callable[[Term], Any]) -> Any:
    match term:
        case m.Mat(name):
            return sympy.MatrixSymbol(name, *map(export, term.shape))
        case t.Idx(m.Mat(name), t.Num() as index):
            return sympy.MatrixSymbol(
                f"{name.rstrip('_')}_{export(index)}", *map(export, shape(term))
            )
        case m.Identity(size):
            return sympy.Identity(export(size))
        case m.Filled(value, rows, columns):
            return (sympy.OneMatrix if value else sympy.ZeroMatrix)(export(rows), export(columns))
        case m.Table():
            return export(term.block)
        case m.Block() if all(map(is_scalar, term.cells)):
            return sympy.ImmutableMatrix([[export(cell) for cell in row] for row in term.rows])
        case m.Block():
            return sympy.BlockMatrix([[_as_matrix(export(c)) for c in row] for row in term.rows])
        case m.Entry(matrix, row, column):
            return MatrixElement(export(matrix), export(row) - 1, export(column) - 1)
        case m.MultiGamma():
            return export(term.definition)
    return _exported_operation(term, export)


def _exported_operation(term: Term, export: Callable[[Term], Any]) -> Any:
    match term:
        case t.Add(parts):
            return sympy.MatAdd(*map(export, parts))
        case t.Sum() | t.Idx() | Stat() | m.Gradient():
            # SymPy has no matrix of these kinds, so it gets a name, which is its text.
            return _as_number(sympy.MatrixSymbol(text(term), *map(export, shape(term))))
        case t.Neg(arg):
            return -export(arg)
        case t.Div(top, bottom):
            return export(top) / export(bottom)
        case m.MatMul(factors):
            product = sympy.S.One
            for factor in factors:
                product = _as_number(product * export(factor))
            return product
        case m.MatPow(base, exponent) | m.Repeated(base, exponent):
            return sympy.MatPow(export(base), export(t.term(exponent)))
        case m.Norm(arg):
            return sympy.sqrt(sympy.Trace(_as_matrix(export(arg)).T * export(arg)))
    if kind := (_UNARY | _BINARY).get(type(term)):
        return _as_number(kind(*[_as_matrix(export(part)) for part in term.children()]))
    raise CannotDerive(f"SymPy has no way to write {text(term)}")


def _as_matrix(e: Any) -> Any:
    return e if is_matrix(e) else sympy.ImmutableMatrix([[e]])


def _as_number(e: Any) -> Any:
    return sympy.Trace(e) if is_matrix(e) and e.shape == (1, 1) else e


def is_matrix(e: Any) -> bool:
    return isinstance(e, sympy.MatrixExpr | sympy.MatrixBase)


def is_matrix_expression(e: Any) -> bool:
    """Whether `imported` has to read the expression."""
    return is_matrix(e) or isinstance(e, sympy.Trace | sympy.Determinant | MatrixElement)


def imported(e: Any, convert: Callable[[Any], Term]) -> Term:
    match e:
        case sympy.MatrixSymbol():
            size = m.Shape(*map(convert, e.shape))
            return t.Sym(e.name) if size == m.SCALAR else m.Mat(e.name, None, size)
        case sympy.Identity():
            return m.Identity(convert(e.rows))
        case sympy.ZeroMatrix() | sympy.OneMatrix():
            return m.Filled(int(isinstance(e, sympy.OneMatrix)), *map(convert, e.shape))
        case sympy.MatrixBase():
            return m.Block(tuple(map(convert, e)), e.cols)
        case sympy.BlockMatrix():
            return m.Block(tuple(map(convert, e.blocks)), e.blocks.cols)
        case MatrixElement():
            return m.Entry(convert(e.parent), convert(e.i + 1), convert(e.j + 1))
        case sympy.MatAdd():
            return t.add(*map(convert, e.args))
        case sympy.MatMul() if e.args[0] == -1:
            return t.Neg(m.matmul(*map(convert, e.args[1:])))
        case sympy.MatMul():
            return m.matmul(*map(convert, e.args))
    return _imported_operation(e, convert)


def _imported_operation(e: Any, convert: Callable[[Any], Term]) -> Term:
    kind = _NODES.get(type(e))
    if kind in _UNARY:
        arg = convert(e.args[0])
        return arg if kind is m.Trace and is_scalar(arg) else kind(arg)
    if kind:
        found, *rest = map(convert, e.args)
        for part in rest:
            found = kind(found, part)
        return found
    if isinstance(e, sympy.MatPow) and e.exp.is_Rational and e.exp.q <= 2:
        base, exponent = convert(e.base), Fraction(int(e.exp.p), int(e.exp.q))
        if is_scalar(base):
            return f.sqrt(base) if exponent == Fraction(1, 2) else base**exponent
        return m.Inverse(base) if exponent == -1 else m.MatPow(base, exponent)
    raise ModelError(f"symbayes does not know SymPy's {type(e).__name__}, in {str(e)[:80]}")
