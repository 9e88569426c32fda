"""The shape of a term, which is also the check that its parts fit together."""

from collections.abc import Iterable, Sequence

from symbayes.errors import ModelError
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Dist
from symbayes.model.matrices import SCALAR, Shape, same_size
from symbayes.model.quantities import ArgMin, Law, Stat
from symbayes.model.substitution import substitute
from symbayes.model.terms import ONE, Term


class ShapeError(ModelError):
    """The `parts` of a term, which have these `shapes`, do not fit as the `rule` demands."""

    def __init__(self, rule: str, parts: Sequence[Term], shapes: Sequence[Shape]) -> None:
        self.rule, self.parts, self.shapes = rule, tuple(parts), tuple(shapes)

    def __str__(self) -> str:
        pairs = zip(self.parts, self.shapes, strict=True)
        return f"{self.rule}: " + " and ".join(f"{p} is {described(s)}" for p, s in pairs)


def described(found: Shape) -> str:
    if found == SCALAR:
        return "a number"
    return " × ".join(f"({size})" if isinstance(size, t.Add) else str(size) for size in found)


def shape(term: Term) -> Shape:
    """The rows and columns of a term. It raises `ShapeError` if any part of it does not fit."""
    if not m.has_matrices(term):
        return SCALAR
    found: Shape | None = term.__dict__.get("_shape")
    if found is None:
        found = term.__dict__["_shape"] = _shape(term)
    return found


def is_scalar(term: Term) -> bool:
    return shape(term) == SCALAR


def _shape(term: Term) -> Shape:
    match term:
        case t.Add(parts):
            return _common("these cannot be added", parts)
        case Stat("mean" | "mode", (body,)) | Law(body):
            return shape(body)
        case ArgMin(_, var):
            return shape(var)
        case Stat("var" | "cov", args):
            return Shape(shape(args[0]).rows, shape(args[-1]).rows)
        case Dist(family, args) if family.name and isinstance(family.variable, m.Mat):
            return Shape(*[substitute(x, family.sizes(args)) for x in family.variable.shape])
        case t.Relation(op, left, right) if op != "~":
            _common("the two sides differ in shape", (left, right))
        case t.Neg(body) | t.Sum(body) | t.Idx(body) | t.Seq(body) | t.Integral(body):
            return shape(body)
        case m.MatrixIntegral(body):
            return shape(body)
        case t.Div(top, bottom):
            _numbers("only a number can divide", [bottom])
            return shape(top)
        case t.Mul(factors):
            _numbers("a product with a matrix in it is written with @", factors)
        case t.Pow() | t.Call() | t.Prod() | t.Deriv() | m.MultiGamma():
            _numbers("a number is needed here", term.children())
        case m.MatrixTerm():
            return _of_matrix(term)
    return SCALAR


def _of_matrix(term: Term) -> Shape:
    match term:
        case m.Mat():
            return term.shape
        case m.Identity(size):
            return Shape(size, size)
        case m.Filled(_, rows, columns):
            return Shape(rows, columns)
        case m.Unit(_, size):
            return Shape(size, ONE)
        case m.MatMul(factors):
            return _of_product(factors)
        case m.Transpose(arg):
            return shape(arg).transposed
        case m.Inverse(arg) | m.MatPow(arg) | m.Repeated(arg):
            return _square("only a square matrix has an inverse or a power", arg)
        case m.Trace(arg) | m.Det(arg):
            _square("only a square matrix has a trace or a determinant", arg)
        case m.Norm(arg) | m.Entry(arg) | m.Is(arg):
            shape(arg)
        case m.Block():
            return _of_block(term)
        case m.Gradient(body, var):
            return _of_gradient(body, var)
        case _:
            return _of_rearranged(term)
    return SCALAR


def _of_rearranged(term: Term) -> Shape:
    match term:
        case m.Table(cells):
            return Shape(t.term(len(cells)), t.term(len(cells[0])))
        case m.Diag(arg):
            if shape(arg).columns != ONE:
                raise ShapeError("a vector is needed here", [arg], [shape(arg)])
            return Shape(shape(arg).rows, shape(arg).rows)
        case m.Diagonal(arg):
            return Shape(_square("only a square matrix has a diagonal", arg).rows, ONE)
        case m.Hadamard(left, right):
            return _common("these cannot be multiplied entry by entry", (left, right))
        case m.Kronecker(left, right):
            return Shape(*map(size_product, shape(left), shape(right)))
        case m.Stacked(arg):
            return Shape(size_product(*shape(arg)), ONE)
    raise TypeError(f"a {type(term).__name__} has no shape")


def size_product(one: Term, other: Term) -> Term:
    if isinstance(one, t.Num) and isinstance(other, t.Num):
        return t.term(one.value * other.value)
    return t.mul(*[size for size in (one, other) if size != ONE])


def size_sum(sizes: Sequence[Term]) -> Term:
    numbers = [size.value for size in sizes if isinstance(size, t.Num)]
    return t.term(sum(numbers)) if len(numbers) == len(sizes) else t.add(*sizes)


def _numbers(rule: str, parts: Sequence[Term]) -> None:
    for part in parts:
        if not is_scalar(part):
            raise ShapeError(rule, [part], [shape(part)])


def _square(rule: str, arg: Term) -> Shape:
    if not shape(arg).is_square:
        raise ShapeError(rule, [arg], [shape(arg)])
    return shape(arg)


def _common(rule: str, parts: Sequence[Term]) -> Shape:
    first = shape(parts[0])
    for part in parts[1:]:
        if not first.matches(shape(part)):
            raise ShapeError(rule, [parts[0], part], [first, shape(part)])
    return first


def _of_product(factors: Sequence[Term]) -> Shape:
    found = SCALAR
    for place, factor in enumerate(factors):
        own = shape(factor)
        if SCALAR in (found, own):
            found = own if found == SCALAR else found
        elif same_size(found.columns, own.rows):
            found = Shape(found.rows, own.columns)
        else:
            before = m.matmul(*factors[:place])
            raise ShapeError("these cannot be multiplied", [before, factor], [found, own])
    return found


def partition(block: m.Block) -> tuple[list[Term], list[Term]]:
    """The heights of a block matrix's rows of cells, and the widths of its columns of cells."""
    rows = block.rows
    return [shape(row[0]).rows for row in rows], [shape(cell).columns for cell in rows[0]]


def _of_block(block: m.Block) -> Shape:
    heights, widths = partition(block)
    for height, row in zip(heights, block.rows, strict=True):
        for width, top, cell in zip(widths, block.rows[0], row, strict=True):
            if not shape(cell).matches(Shape(height, width)):
                other = top if same_size(shape(cell).rows, height) else row[0]
                parts = [other, cell]
                raise ShapeError("these blocks do not line up", parts, [*map(shape, parts)])
    return Shape(size_sum(heights), size_sum(widths))


def _of_gradient(body: Term, var: Term) -> Shape:
    of, by = shape(body), shape(var)
    if SCALAR in (of, by):
        return by if of == SCALAR else of
    if of.columns != ONE or by.columns != ONE:
        raise ShapeError("this derivative is not a matrix", [body, var], [of, by])
    return Shape(by.rows, of.rows)


def sizes_in(terms: Iterable[Term]) -> list[t.Sym]:
    """The symbols that count rows, columns or the terms of a sum, as they first occur."""
    sizes: list[Term] = []
    for part in (part for whole in terms for part in whole.walk()):
        if isinstance(part, m.Mat | m.Identity | m.Filled | m.Unit):
            sizes += shape(part)
        elif isinstance(part, m.MultiGamma):
            sizes.append(part.size)
        elif isinstance(part, m.Repeated):
            sizes.append(part.count)
        elif isinstance(part, t.Sum | t.Prod):
            sizes += [size for size in (part.low, part.high) if not size.has(t.Idx)]
    return list(dict.fromkeys(s for size in dict.fromkeys(sizes) for s in size.free_in_order()))
