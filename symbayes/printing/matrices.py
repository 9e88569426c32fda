"""Vectors and matrices: products in their order, transposes, inverses, traces and blocks."""

from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.terms import Term
from symbayes.printing.levels import Level, is_letter
from symbayes.printing.names import Name
from symbayes.printing.typesetter import Typesetter

_MOST_SHOWN = 100
_APPLIED = {m.Trace: "tr", m.Diag: "diag", m.Diagonal: "diag", m.Stacked: "vec"}


def matrix_term(show: Typesetter, term: m.MatrixTerm) -> str:
    match term:
        case m.MatMul(factors):
            return _product(show, factors)
        case m.Transpose(m.Inverse(arg)) if is_letter(arg):
            return _raised(show, arg, show.sign("−") + show.sign("ᵀ"))
        case m.Transpose(arg):
            return _raised(show, arg, show.sign("ᵀ"))
        case m.Inverse(arg):
            return _raised(show, arg, show.script(t.term(-1)))
        case m.MatPow(base, exponent) | m.Repeated(base, exponent):
            return _raised(show, base, show.script(t.term(exponent)))
        case m.Trace(arg) | m.Diag(arg) | m.Diagonal(arg) | m.Stacked(arg):
            return show.applied(show.word(_APPLIED[type(term)]), [arg])
        case m.Det(m.Block() as block):
            return f"{show.word('det')} {show(block)}"
        case m.Det(arg):
            return show.applied("", [arg], "||")
        case m.Norm(arg):
            return show.applied("", [arg], "‖‖")
        case m.Kronecker(left, right) | m.Hadamard(left, right):
            sign = show.sign("⊗" if isinstance(term, m.Kronecker) else "⊙")
            return f"{show.at_least(Level.POWER, left)} {sign} {show.at_least(Level.POWER, right)}"
        case m.Gradient(body, var):
            head = show.scripts(show.sign("∇"), show.script(var))
            return f"{head} {show.at_least(Level.OPERATOR, body)}"
        case m.Is(matrix, quality):
            return show(matrix) + show.prose(f" is {quality}")
    return _without_operands(show, term)


def _without_operands(show: Typesetter, term: m.MatrixTerm) -> str:
    match term:
        case m.Identity():
            return "I"
        case m.Filled(value):
            return show.sign("𝟏" if value else "𝟎")
        case m.Unit(index):
            return show.name(Name("e"), show.index(index))
        case m.Table(cells) if len(cells) * len(cells[0]) > _MOST_SHOWN:
            return show.prose(f"({len(cells)} by {len(cells[0])} numbers)")
        case m.Table():
            return show(term.block)
        case m.Block():
            return show.grid([[show(cell) for cell in row] for row in term.rows])
        case m.Entry(matrix, row, column):
            places = [show.index(row)] + ([] if column == t.ONE else [show.index(column)])
            if isinstance(matrix, m.Mat) and "_" not in matrix.name and "bm" not in matrix.name:
                return show.symbol(matrix, *places)
            return show.scripts(show.applied("", [matrix], "[]"), ",".join(places))
        case m.MultiGamma(size, arg, digamma):
            head = show.scripts(show.sign("ψ" if digamma else "Γ"), show.index(size))
            return show.applied(head, [arg])
    raise TypeError(f"cannot print a {type(term).__name__}")


def _raised(show: Typesetter, base: Term, high: str) -> str:
    return show.scripts(show.at_least(Level.ATOM, base), high=high)


def _product(show: Typesetter, factors: tuple[Term, ...]) -> str:
    """An inner product that scales a matrix keeps its brackets, and A A needs no dot."""
    written = show.factors(t.Mul(factors))
    parts = []
    for place, (factor, (gap, shown)) in enumerate(zip(factors, written, strict=True)):
        if place and m.has_matrices(factor) and not shown[0].isdigit():
            gap = show.gap(factors[place - 1], factor)
        parts.append(gap + (show.bracketed(factor) if isinstance(factor, m.MatMul) else shown))
    return "".join(parts)
