"""Which sizes of vectors and matrices must be equal, as their sums and products show."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import TypeAlias

from symbayes.lint.algebra.atoms import Moment, OfMatrix, Total, Unknown, name_of
from symbayes.lint.algebra.shapes import Shapes, is_identity
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.parts import clusters
from symbayes.model.terms import Idx, Sym, Term

Size: TypeAlias = tuple[str, str]
"""The "rows" or the "columns" of the array with a name, or the "value" of a letter such as n."""
Tie: TypeAlias = frozenset[Size]
"""Two sizes that are equal."""
_Shape: TypeAlias = tuple[Size, Size] | None
"""None is a number, or a part of whose shape nothing is known."""

_ONE: Size = ("1", "value")


def axes(name: str) -> tuple[Size, Size]:
    return (name, "rows"), (name, "columns")


@lru_cache(maxsize=512)
def ties(sides: tuple[Term, ...], shapes: Shapes) -> frozenset[Tie]:
    """What must hold if the sides are alike in shape, and each sum and product in them fits."""
    walk = _Walk(shapes)
    walk.alike(sides)
    return frozenset(walk.found)


def classes(found: Iterable[Tie]) -> dict[Size, int]:
    """A number for each size in these ties, which is the same for those that they make equal."""
    listed = sorted(found, key=sorted)
    groups = enumerate(clusters(listed))
    return {size: number for number, places in groups for n in places for size in listed[n]}


def is_square(name: str, known: dict[Size, int]) -> bool:
    rows, columns = axes(name)
    return rows in known and known[rows] == known.get(columns)


@dataclass
class _Walk:
    shapes: Shapes
    found: set[Tie] = field(default_factory=set)

    def tie(self, one: Size, other: Size) -> None:
        if _ONE not in (one, other):
            self.found.add(frozenset((one, other)))

    def alike(self, terms: Sequence[Term]) -> _Shape:
        """The shape of a sum. Authors lay out a gradient as a column or as a row."""
        known = [shape for term in terms if (shape := self.shape(term))]
        lengths = [[size for size in shape if size != _ONE] for shape in known]
        for other in lengths[1:]:
            for pair in zip(lengths[0], other, strict=False):
                self.tie(*pair)
        if known and any(term == Sym("I") for term in terms):
            self.tie(*known[0])
        return next(iter(known), None)

    def times(self, left: _Shape, right: _Shape) -> _Shape:
        if left is None or right is None:
            return left or right
        self.tie(left[1], right[0])
        return None if left[0] == right[1] == _ONE else (left[0], right[1])

    def square(self, term: Term) -> _Shape:
        if shape := self.shape(term):
            self.tie(*shape)
        return shape

    def shape(self, term: Term) -> _Shape:
        match term:
            case Sym() | Idx() | Unknown():
                return self._of_name(name_of(term))
            case t.Add(parts):
                return self.alike(parts)
            case t.Mul(parts):
                return reduce(self.times, map(self.shape, parts))
            case t.Neg(inner) | t.Sum(inner) | t.Integral(inner) | Total(inner):
                return self.shape(inner)
            case t.Div(inner, number):
                self.shape(number)
                return self.shape(inner)
            case t.Pow(inner, number):
                self.shape(number)
                return self.square(inner)
            case t.Call("sqrt", (inner,)):
                return self.square(inner)
        return self._of_operator(term)

    def _of_name(self, name: str) -> _Shape:
        if name in self.shapes.vectors:
            return axes(name)[0], _ONE
        if name in self.shapes.matrices and is_identity(name):
            letter = name.partition("_")[2]
            return ((letter, "value"), (letter, "value")) if letter else None
        return axes(name) if name in self.shapes.matrices else None

    def _of_operator(self, term: Term) -> _Shape:
        match term:
            case OfMatrix("transpose", inner):
                return _turned(self.shape(inner))
            case Moment("mean", (inner,)):
                return self.shape(inner)
            case Moment(_, args):
                return self.times(self.shape(args[0]), _turned(self.shape(args[-1])))
            case t.Deriv(body, var, 1):
                inner_shape, own = self.shape(body), self.shape(var)
                return None if inner_shape and own else inner_shape or own
            case Density(dist, at) if dist.family.name == "N":
                point, spread = self.alike((at, dist.args[0])), self.square(dist.args[1])
                self.times(spread, point)
            case OfMatrix("trace" | "det", inner) | t.Call("abs", (inner,)):
                self.square(inner)
            case _:
                for part in term.children():
                    self.shape(part)
        return None


def _turned(shape: _Shape) -> _Shape:
    return shape and (shape[1], shape[0])
