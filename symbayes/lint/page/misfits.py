"""A formula whose shapes do not fit those of the formulas around it, as XXᵀβ beside y = Xβ.

Each formula shows which symbols are vectors or matrices, and which of their sizes are equal. A slip
shows as a formula that alone needs a vector to be a number, or an oblong matrix to be square, and
that fits once a transpose is put in, left out or moved.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from symbayes.lint.algebra.atoms import Grid, OfMatrix, name_of, names_in
from symbayes.lint.algebra.explaining import shown
from symbayes.lint.algebra.shapes import Shapes, is_capital, is_identity, shapes_of, shows_matrices
from symbayes.lint.algebra.sizes import Size, Tie, axes, classes, is_square, ties
from symbayes.lint.algebra.slips import Slip, slips_of_transpose
from symbayes.lint.context.statements import EQUALITIES
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Site
from symbayes.lint.rules.mending import rewritten
from symbayes.lint.rules.weighing import Evidence
from symbayes.model.terms import Deriv, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.written import label

_REACH = 15
"""How many chains on each side a formula is compared with."""
_MOST_SLIPS = 40
_TELLING = 2
"""How many formulas that use a symbol in a shape count for as much as one that states it."""


@dataclass(frozen=True)
class _Usage:
    """What one chain shows on its own: its `shapes`, and the sizes that it `ties`.

    One that states a shape, as X ∈ ℝⁿˣᵖ does, has no `sides`.
    """

    sides: tuple[Term, ...]
    shapes: Shapes
    ties: frozenset[Tie]


@dataclass
class _Custom:
    """How many formulas use each name as a vector or as a matrix, and leave it `oblong`:
    they transpose it, or state its sizes."""

    vectors: Counter[str]
    matrices: Counter[str]
    oblong: Counter[str]
    sizes: dict[Size, int]

    @cached_property
    def shapes(self) -> Shapes:
        """The names on whose kind all the formulas agree. One alone makes no capital a vector."""
        vectors, matrices = frozenset(self.vectors), frozenset(self.matrices)
        unsure = {name for name in vectors if is_capital(name) and self.vectors[name] < _TELLING}
        return Shapes(vectors - matrices - unsure, matrices - vectors)

    def misfits(self, sides: tuple[Term, ...]) -> set[str]:
        """The names that these sides need in another shape."""
        own, known = shapes_of(sides, self.shapes), self.shapes.within(_names(sides))
        # A capital may be a matrix in one formula and a vector in another.
        lost = (known.vectors | known.matrices) - own.vectors - own.matrices
        sizes = classes(ties(sides, own))
        oblong = filter(self.is_oblong, known.matrices)
        # A capital that is never transposed or given a shape may be a number.
        lost = frozenset(x for x in lost if self.oblong[x] or not is_capital(x))
        return {x for x in lost if not is_identity(x)} or {x for x in oblong if is_square(x, sizes)}

    def is_oblong(self, name: str) -> bool:
        """Whether a transpose changes its shape."""
        is_matrix = bool(self.oblong[name]) and not is_square(name, self.sizes)
        return is_matrix or name in self.shapes.vectors

    def support(self, name: str) -> int:
        return max(self.vectors[name], self.matrices[name])


@dataclass
class Misfits:
    sites: Sequence[Site]

    @cached_property
    def _usages(self) -> list[_Usage | None]:
        return list(map(_usage, self.sites))

    def review(self, place: int) -> None:
        site, own = self.sites[place], self._usages[place]
        is_settled = any(x.status == "refuted" or x.holds for x in site.found)
        if own is None or not own.sides or is_settled or site.has_dot_product:
            return
        near = [*self._usages[max(place - _REACH, 0) : place], *self._usages[place + 1 :][:_REACH]]
        others = [one for one in near if one and one.shapes and one.sides != own.sides]
        custom = _custom(others)
        names = custom.misfits(own.sides)
        slips = list(islice(_mending(own.sides, custom), 1)) if names else []
        if not slips:
            return
        name = max(sorted(names), key=custom.support)
        # Shapes are guessed, and vectors may be rows, so they alone refute nothing.
        evidence = Evidence(hinted=True, mended=any(one.is_alarm for one in site.found))
        message = f"its shapes do not fit those that {shown(Sym(name.rstrip('_')))} has elsewhere"
        reading = (" = ".join(map(shown, own.sides)),)
        failure = Judgement("undecided", message, None, reading).weighed(evidence)
        site.found.append(rewritten(failure, site, slips[0], "makes them fit"))


def _usage(site: Site) -> _Usage | None:
    """None if the chain has nothing to show, or has blocks or a gradient, whose layout varies."""
    if site.chain.signs == ("∈",):
        return _stated(site)
    pairs = zip(site.chain.sides, site.terms.sides, strict=True)
    sides = tuple(term for side, term in pairs if term and not side.patchy)
    is_alike = set(site.chain.signs) <= {*EQUALITIES, "∝", "~"}
    head = site.chain.sides[0].node
    is_gradient = any(s.is_name(x, "nabla") or s.is_sign(x, "∂") for x in head.walk())
    if not is_alike or is_gradient or any(side.has(Grid, Deriv) for side in sides):
        return None
    if not any(shows_matrices(part) for side in sides for part in side.walk()):
        return None
    shapes = shapes_of(sides, Shapes())
    return _Usage(sides, shapes, ties(sides, shapes))


def _stated(site: Site) -> _Usage | None:
    """From X ∈ ℝⁿˣᵖ or y ∈ ℝⁿ."""
    space, head = site.chain.sides[1].node, site.terms.sides[0]
    above = s.scripts(space)[1] if s.is_name(s.core(space), "R", "Re") else None
    if above is None or head is None or not (name := name_of(head)):
        return None
    sizes = [label(one) for one in s.factors(above) if not isinstance(one, s.Sign)]
    if len(sizes) not in (1, 2) or sizes[0] == "1":
        return None
    found = frozenset(frozenset((x, (n, "value"))) for x, n in zip(axes(name), sizes, strict=False))
    names, is_matrix = frozenset([name]), len(sizes) == 2 and sizes[1] != "1"
    return _Usage((), Shapes(matrices=names) if is_matrix else Shapes(names), found)


def _custom(usages: Sequence[_Usage]) -> _Custom:
    found = _Custom(
        Counter(), Counter(), Counter(), classes(tie for one in usages for tie in one.ties)
    )
    for usage in usages:
        shapes = usage.shapes.within(_names(usage.sides)) if usage.sides else usage.shapes
        parts = (part for side in usage.sides for part in side.find(OfMatrix))
        turned = {name_of(part.arg) for part in parts if part.name == "transpose"}
        weight = 1 if usage.sides else _TELLING
        found.vectors.update(dict.fromkeys(shapes.vectors, weight))
        found.matrices.update(dict.fromkeys(shapes.matrices, weight))
        found.oblong.update(turned if usage.sides else shapes.matrices)
    return found


def _mending(sides: tuple[Term, ...], custom: _Custom) -> Iterator[Slip]:
    """The slips without which the sides fit, and are not just the same."""
    slips = (slip for side in sides for slip in slips_of_transpose(side))
    for slip in islice(slips, _MOST_SLIPS):
        new = tuple(map(slip.undone, sides))
        is_known = any(map(custom.is_oblong, names_in(slip.old)))
        if is_known and len({*new}) == len({*sides}) and not custom.misfits(new):
            yield slip


def _names(sides: Sequence[Term]) -> frozenset[str]:
    return frozenset[str]().union(*map(names_in, sides))
