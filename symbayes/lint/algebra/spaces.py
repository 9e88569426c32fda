"""Where the symbols of a step may lie, as their use in it shows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from symbayes.lint.algebra.atoms import Grid, Moment, OfMatrix, Optimum, Total, name_of, names_in
from symbayes.lint.algebra.shapes import Shapes, is_identity, is_ones, typings
from symbayes.lint.algebra.sizes import axes, classes, is_square, ties
from symbayes.lint.algebra.values import Space
from symbayes.model import terms as t
from symbayes.model.family import Density, Family
from symbayes.model.parts import is_call
from symbayes.model.terms import Idx, Sym, Term

_DIMENSIONS = ("n", "p", "d", "D", "k", "N", "m", "M", "K", "q", "v", "r")
_MOST_DIMENSIONS = 3


@lru_cache(maxsize=64)
def spaces_of(sides: tuple[Term, Term], known: Shapes, random: frozenset[str]) -> list[Space]:
    """The spaces in which to compare two sides, likeliest first. They agree if they do in one.

    `known` and `random` are what the page says of its symbols.
    """
    parts = [part for side in sides for part in side.walk()]
    space = _plain(sides, parts, random)
    rows = (
        max(part.width, len(part.cells) // part.width) for part in parts if isinstance(part, Grid)
    )
    order = max(rows, default=0)
    found = [
        one
        for shapes in typings(sides, known)
        for one in _sized(replace(space, shapes=shapes, order=order), sides, parts)
    ]
    found += [replace(one, in_logs=False) for one in found if sides[0].has(Optimum)]
    found += [replace(found[0], imaginary=x) for x in _imaginary(sides, space)]
    is_unending = all(any(map(_is_unending, side.walk())) for side in sides)
    return [replace(one, formal=True) for one in found if is_unending] + found


def _sized(space: Space, sides: tuple[Term, Term], parts: Sequence[Term]) -> Iterator[Space]:
    """The space with matrices that are square only where they must be, and then with all square."""
    shapes, choices = space.shapes, _dimensions(parts, space.shapes)
    layout = classes(ties(sides, shapes)) if shapes.matrices else {}
    oblong = [x for x in shapes.matrices if not is_identity(x) and not is_square(x, layout)]
    is_laid_out = bool(oblong) and not space.order and not any(map(is_ones, shapes.vectors))
    if is_laid_out:
        for size in sorted(size for name in oblong for size in axes(name)):
            layout.setdefault(size, len(layout))
        yield replace(space, layout=layout)
    for dimensions in choices:
        spare = is_laid_out and not choices[1:]
        yield replace(space, dimensions=dimensions, narrow=bool(oblong), spare=spare)


def _imaginary(sides: tuple[Term, Term], space: Space) -> list[str]:
    """An i or a j that counts nothing may be the root of −1."""
    free = {symbol.name for side in sides for symbol in side.free} - space.indices - space.sizes
    return [letter for letter in "ij" if letter in free][:1]


def _is_unending(part: Term) -> bool:
    is_series = isinstance(part, t.Sum) and part.high == t.INF
    return is_series or isinstance(part, t.Integral | Total)


def _dimensions(parts: Sequence[Term], shapes: Shapes) -> list[frozenset[str]]:
    """The sets of letters that may be the number of rows, if anything depends on that."""
    arrays = shapes.vectors | shapes.matrices

    def counts_rows(part: Term) -> bool:
        is_entry = isinstance(part, Idx) and name_of(part.root) in arrays
        is_total = isinstance(part, OfMatrix) and part.name in ("trace", "det")
        is_total |= isinstance(part, t.Pow) and t.PI in part.base.walk()
        return is_entry or is_total or isinstance(part, Density) or is_call(part, "abs")

    if not shapes or not (any(map(counts_rows, parts)) or any(map(is_ones, shapes.vectors))):
        return [frozenset()]
    shown = {part.name for part in parts if isinstance(part, Sym)} - arrays
    letters = [name for name in _DIMENSIONS if name in shown][:_MOST_DIMENSIONS]
    return list(
        dict.fromkeys([frozenset(letters), *(frozenset([x]) for x in letters), frozenset()])
    )


def _plain(sides: Sequence[Term], parts: Sequence[Term], random: frozenset[str]) -> Space:
    has_sum = any(side.has(t.Sum) for side in sides)
    uses = [use for part in parts for use in _uses(part, has_sum=has_sum)]
    sizes, indices, chances = (
        frozenset[str]().union(*(names for use, names in uses if use == kind))
        for kind in ("size", "index", "chance")
    )
    bound = {part.var.name for part in parts if isinstance(part, t.Binder)}
    fixed = {name for side in sides for name in _outside_means(side)} | bound | sizes | indices
    varying = {name for side in sides for name in names_in(side) if name not in fixed}
    varying |= {name for name in fixed - bound if name in random or name[0] in "XYZ"}
    inside = {name_of(p) for part in parts if isinstance(part, Moment) for p in part.walk()}
    limitless = any(isinstance(part, Total) and part.kind == "integral" for part in parts)
    varying = (varying | (inside - fixed)) - sizes
    return Space(sizes, indices, chances, frozenset(varying), limitless=limitless)


def _uses(part: Term, *, has_sum: bool) -> Iterator[tuple[str, frozenset[str]]]:
    """The names that one node uses as a "size", an "index" or a "chance"."""
    match part:
        case t.Sum() | t.Prod():
            yield "size", names_in(part.high)
            yield from (("index", names_in(one)) for one in (part.low, *part.skip))
        case t.Call("binomial", (top, bottom)) if has_sum:
            yield "size", names_in(top) - names_in(bottom)
            yield "index", names_in(bottom)
        case t.Call("sin" | "cos" | "tan" | "asin", (angle,)):
            yield "chance", names_in(angle)
        case t.Seq():
            yield "size", names_in(part.size)
        case Idx(_, index) | t.Pow(t.Neg(), index):
            yield "index", names_in(index)
        case t.Add((t.ONE, t.Neg(rest), *_)):
            yield "chance", _below_one(rest)
        case Density(dist, at) if type(dist.family) is Family:
            inside = (*dist.domain, *(() if dist.family.size else dist.support.contains(at)))
            facts = (fact for fact in inside if isinstance(fact, t.Relation))
            bounded = (one.left for one in facts if (one.op, one.right) == ("<", t.ONE))
            yield "chance", frozenset(map(name_of, bounded))


def _outside_means(term: Term) -> Iterator[str]:
    if not isinstance(term, Moment):
        yield from [name_of(term)] if isinstance(term, Sym | Idx) else []
        for child in term.children()[isinstance(term, Idx) :]:
            yield from _outside_means(child)


def _below_one(term: Term) -> frozenset[str]:
    """The symbols that should be below 1 if 1 − term is to be positive."""
    if isinstance(term, t.Pow | t.Div):
        return _below_one(term.children()[0])
    if isinstance(term, t.Mul):
        return frozenset[str]().union(*map(_below_one, term.factors))
    return frozenset([name_of(term)] if isinstance(term, Sym | Idx) else [])
