"""Which symbols of a step are matrices or vectors, as their letters and their use show.

Each symbol has a likeliest kind. Kinds are chosen in turn, the surest first, so that every sum and
product fits.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from itertools import pairwise
from operator import and_

from symbayes import budget
from symbayes.lint.algebra.atoms import (
    Grid,
    Moment,
    OfMatrix,
    Optimum,
    Total,
    Unknown,
    name_of,
    names_in,
)
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.terms import Idx, Sym, Term

Kinds = frozenset[str]
NUMBER, COLUMN, ROW, MATRIX = "n", "c", "r", "m"
_ANY, _NUMBER, _NONE = frozenset("ncrm"), frozenset("n"), frozenset[str]()
_PRODUCTS = {"rc": NUMBER, "cr": MATRIX, "mm": MATRIX, "mc": COLUMN, "rm": ROW}
_TURNED = {COLUMN: ROW, ROW: COLUMN}
_NAMED = (Sym, Idx, Unknown)
_COVARIANCES = ("Sigma", "Lambda", "Omega", "Psi")
_MOST_TRIES = 150


@dataclass(frozen=True)
class Shapes:
    """The names of the `vectors` and `matrices`. A matrix that is never `transposed` may be
    symmetric, so its samples are."""

    vectors: frozenset[str] = frozenset()
    matrices: frozenset[str] = frozenset()
    transposed: frozenset[str] = frozenset()

    def __or__(self, other: Shapes) -> Shapes:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Shapes(*(a | b for a, b in pairs))

    def __bool__(self) -> bool:
        return bool(self.vectors or self.matrices)

    def within(self, names: frozenset[str]) -> Shapes:
        return Shapes(*(known & names for known in vars(self).values()))

    def without(self, names: Iterable[str]) -> Shapes:
        return Shapes(*(known.difference(names) for known in vars(self).values()))


def is_capital(name: str) -> bool:
    is_word = name[1:2].isupper() or "(" in name or name.startswith("\\")
    return name[:1].isupper() and not is_word and name.split("_")[0] != "N"


def is_identity(name: str) -> bool:
    return name.split("_")[0] == "I"


def is_ones(name: str) -> bool:
    """Whether a vector is written 1 or 1ₙ, which the reader also takes for an indicator."""
    return name.split("_")[0] == "indicator"


def is_spread(name: str, sides: Iterable[Term]) -> bool:
    """Whether a matrix has the letter of a covariance or a precision, or is inverted."""
    inverted = (x.base for side in sides for x in side.find(t.Pow) if x.exponent == -t.ONE)
    return name.startswith(_COVARIANCES) or name in map(name_of, inverted)


def shapes_of(sides: Iterable[Term], known: Shapes) -> Shapes:
    """The likeliest shapes in these equal sides, given those that are `known` of their symbols."""
    return typings(tuple(sides), known)[0]


@lru_cache(maxsize=512)
def typings(sides: tuple[Term, ...], known: Shapes) -> tuple[Shapes, ...]:
    """The likeliest shapes, and then those in which capitals are vectors wherever they can be."""
    parts = [part for side in sides for part in side.walk()]
    roots = Counter(part.base for part in parts if isinstance(part, Idx))
    named: Counter[Term] = Counter(part for part in parts if isinstance(part, _NAMED))
    names = dict.fromkeys(map(name_of, named - roots))
    known = known.within(frozenset([*names, *map(name_of, roots)]))
    names |= dict.fromkeys(sorted(known.vectors | known.matrices))
    if not known and not any(map(shows_matrices, parts)):
        return (Shapes(),)
    turned = (part.arg for part in parts if isinstance(part, OfMatrix) and part.name == "transpose")
    transposed = known.transposed | {name_of(one) for one in turned}
    likeliest = _likeliest(names, parts, known, transposed)
    as_vectors = {
        name: kinds.replace("mc", "cm") if not name.startswith(_COVARIANCES) else kinds
        for name, kinds in likeliest.items()
    }
    found: list[Shapes] = []
    for choices in (likeliest, as_vectors):
        kinds = _fitted(sides, choices)
        if found and NUMBER in map(kinds.get, transposed):
            break
        vectors, matrices = (frozenset(x for x in kinds if kinds[x] == one) for one in "cm")
        found.append(Shapes(vectors, matrices, transposed & matrices))
    return tuple(dict.fromkeys(found))


def is_well_shaped(sides: tuple[Term, ...], known: Shapes) -> bool:
    """Whether all that is transposed can be an array. If not, a transpose may be missing."""
    shapes = shapes_of(sides, known)
    turned = (part.arg for side in sides for part in side.find(OfMatrix) if part.name != "norm")
    return all(names_in(one) & (shapes.vectors | shapes.matrices) for one in turned)


def may_be_row(term: Term, sides: Sequence[Term]) -> bool:
    """Whether a symbol stands before a matrix, as in xA, and never where only a column can."""
    parts = [part for side in sides for part in side.walk()]
    pairs = (pair for part in parts if isinstance(part, t.Mul) for pair in pairwise(part.factors))
    is_before = any(one == term != other and _has_matrix(other) for one, other in pairs)
    return is_before and all(name_of(term) not in _hinted(part) for part in parts)


def shows_matrices(part: Term) -> bool:
    match part:
        case OfMatrix() | Grid():
            return True
        case t.Pow(base, t.Neg(t.ONE)):
            return any(is_capital(name_of(a)) for a in base.walk() if isinstance(a, Sym | Idx))
        case t.Add((Sym("I"), second, *_)):
            return any(is_capital(name_of(atom)) for atom in second.walk())
        case t.Call("abs", (Sym(name),)):
            return name.startswith(_COVARIANCES)
        case Density(dist):
            return any(symbol.name.startswith(_COVARIANCES) for symbol in dist.args[-1].free)
    return isinstance(part, Sym) and part.name in ("I_n", "I_p", "I_d", "I_N", "I_k")


def _likeliest(
    names: Iterable[str], parts: Sequence[Term], known: Shapes, transposed: frozenset[str]
) -> dict[str, str]:
    """The kinds that each name may have, likeliest first, with the surest names first."""
    numbers = {name for part in parts for one in _numbers(part) for name in names_in(one)}
    hinted = known.vectors | {name for part in parts for name in _hinted(part)}
    functions = {name_of(part) for part in parts if isinstance(part, Unknown)}
    # A capital that is only ever added or differentiated takes its kind from the rest.
    acting = (part for part in parts if isinstance(part, t.Mul | t.Pow | OfMatrix | t.Call | Dist))
    operands = {name_of(child) for part in acting for child in part.children()}

    def ranked(name: str) -> tuple[int, str]:
        if name in numbers or name in ("n", "N"):
            return 0, "n"
        if name in known.matrices or (is_capital(name) and name not in known.vectors):
            is_value = name in functions and name not in {*transposed, *known.matrices}
            is_used = name in known.matrices or name in operands
            kinds = "mn" if is_identity(name) else "mcn"
            return (4, "nmc") if is_value else (3 if is_used else 5, kinds)
        if name in transposed:
            return 1, "cn"
        return (2, "cn") if name in hinted and name not in functions else (4, "nc")

    return {name: ranked(name)[1] for name in sorted(names, key=lambda name: ranked(name)[0])}


def _numbers(part: Term) -> Iterator[Term]:
    """The parts of a node that can only be numbers. A block of a grid is taken to be one."""
    match part:
        case t.Pow(base, exponent):
            is_small = isinstance(base, Sym | Idx) and not is_capital(name_of(base))
            yield from [base] if is_small else []
            yield from [exponent] if isinstance(exponent, Sym | Idx) else []
        case t.Div(top, bottom):
            yield from [bottom] if isinstance(bottom, Sym | Idx) else []
            yield from [top] if isinstance(top, Sym | Idx) and isinstance(bottom, t.Num) else []
        case t.Sum() | t.Prod():
            yield from (part.var, part.high)
        case Idx(_, index):
            yield index
        case Grid(cells):
            yield from cells


def _hinted(part: Term) -> Iterator[str]:
    """The names that stand where a vector would: transposed, or last after a matrix."""
    match part:
        case OfMatrix("transpose" | "norm", arg):
            yield from _last_factors(arg)
        case t.Mul((*_, before, last)) if _has_matrix(before):
            yield from _last_factors(last)
        case Density(dist, at) if _has_matrix(dist.args[-1]):
            yield from _last_factors(at)


def _has_matrix(term: Term) -> bool:
    if isinstance(term, t.Pow | t.Neg | t.Add | t.Mul):
        return any(map(_has_matrix, term.children()))
    is_turned = isinstance(term, OfMatrix) and term.name == "transpose"
    return is_turned or (isinstance(term, Sym | Idx) and is_capital(name_of(term)))


def _last_factors(term: Term) -> Iterator[str]:
    match term:
        case t.Add(parts):
            for part in parts:
                yield from _last_factors(part)
        case t.Mul((*_, inner)) | t.Neg(inner) | t.Sum(inner) | Moment("mean", (inner,)):
            yield from _last_factors(inner)
        case Sym() | Idx() if not is_capital(name_of(term)):
            yield name_of(term)


def _fitted(sides: Sequence[Term], choices: Mapping[str, str]) -> dict[str, str]:
    """The first kinds, in the order of the choices, with which the sides are alike in shape."""
    domains = {name: frozenset(kinds) for name, kinds in choices.items()}
    names, tries = [name for name in choices if len(choices[name]) > 1], iter(range(_MOST_TRIES))

    def fits_from(place: int) -> bool:
        budget.tick(10)
        if next(tries, None) is None or not reduce(and_, (_kinds(x, domains) for x in sides)):
            return False
        if place == len(names):
            return True
        for kind in choices[name := names[place]]:
            domains[name] = frozenset(kind)
            if fits_from(place + 1):
                return True
        domains[name] = frozenset(choices[name])
        return False

    return {name: min(kinds) for name, kinds in domains.items()} if sides and fits_from(0) else {}


def _kinds(term: Term, domains: Mapping[str, Kinds]) -> Kinds:
    """The kinds that a term can have, if each name has one of those in its domain."""
    if isinstance(term, _NAMED):
        return domains[name_of(term)]
    inner = [_kinds(part, domains) for part in _shaped_parts(term)]
    if not all(inner):
        return _NONE
    match term:
        case Optimum():
            return _ANY if NUMBER in inner[0] else _NONE
        case t.ZERO | Sym():
            return _ANY
        case t.Add():
            return reduce(and_, inner)
        case t.Mul():
            return reduce(_times, inner)
        case t.Neg() | t.Sum() | t.Integral() | Total() | Moment("mean"):
            return inner[0]
        case t.Div():
            return inner[0] if NUMBER in inner[1] else _NONE
        case t.Pow() | t.Call("sqrt"):
            return inner[0] & {NUMBER, MATRIX} if NUMBER in inner[-1] or not inner[1:] else _NONE
    return _of_operator(term, inner)


def _shaped_parts(term: Term) -> Sequence[Term]:
    if isinstance(term, Density):
        return term.at, *term.dist.args
    return [term.body] if isinstance(term, t.Binder) else term.children()


def _of_operator(term: Term, inner: Sequence[Kinds]) -> Kinds:
    match term:
        case OfMatrix("transpose"):
            return frozenset(_TURNED.get(kind, kind) for kind in inner[0])
        case OfMatrix("trace" | "det"):
            return _NUMBER if inner[0] & {NUMBER, MATRIX} else _NONE
        case OfMatrix() | t.Call("abs"):
            return _NUMBER
        case Grid(cells, width):
            return frozenset(COLUMN if width == 1 else ROW if width == len(cells) else MATRIX)
        case Moment():
            return frozenset(MATRIX if kind == COLUMN else kind for kind in reduce(and_, inner))
        case t.Deriv():
            return frozenset(_slopes(inner[0], inner[1], term.order))
        case Density(dist) if dist.family.name == "N":
            at, mean, spread = inner
            needed = {MATRIX if kind == COLUMN else kind for kind in at & mean - {MATRIX}}
            return _NUMBER if needed & spread else _NONE
        case Density():
            return _NUMBER
    return _NUMBER if all(NUMBER in one for one in inner) else _NONE


@cache
def _times(left: Kinds, right: Kinds) -> Kinds:
    scaled = (right if NUMBER in left else _NONE) | (left if NUMBER in right else _NONE)
    return scaled | {kind for a in left for b in right if (kind := _PRODUCTS.get(a + b))}


def _slopes(body: Kinds, var: Kinds, order: int) -> Iterator[str]:
    """Authors lay out a gradient as a column or as a row."""
    yield from body if NUMBER in var else ()
    if NUMBER in body and COLUMN in var:
        yield from (COLUMN, ROW) if order == 1 else (MATRIX,)
    if (NUMBER in body and MATRIX in var) or (COLUMN in var and body & {COLUMN, ROW}):
        yield MATRIX
