"""A joint density as factors on plates, from which variables are integrated out one by one.

All rests on two facts. Entries that share no factor are integrated apart, so ∫ ∏ⱼ f(θⱼ) dθ is
∏ⱼ ∫ f(θⱼ) dθⱼ. And f(θ[z]) is ∏ₖ f(θₖ) to the power δ(z, k), for a positive f.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from symbayes.errors import CannotDerive
from symbayes.kernel.shapes.entries import total_with_held
from symbayes.model import functions as f
from symbayes.model.arrays import entry_at
from symbayes.model.substitution import replaced, substitute
from symbayes.model.supports import Support
from symbayes.model.terms import ONE, Binder, Idx, Prod, Relation, Sym, Term, lazy, mul
from symbayes.model.variables import Plate
from symbayes.printing import text

Indices = tuple[Term, ...]
Require = Callable[[Term], None]


@dataclass(frozen=True)
class Factor:
    """The product over `plates` of `body` to the product of the `powers`, or its `inverse`.

    It is the normalised density `of` a variable, if that is named.
    """

    body: Term
    plates: tuple[Plate, ...] = ()
    powers: tuple[Term, ...] = ()
    inverse: bool = False
    of: str = ""

    @lazy
    def written(self) -> Term:
        """The product, leaving `inverse` aside."""
        found = self.body ** mul(*self.powers) if self.powers else self.body
        for plate in reversed(self.plates):
            found = Prod(found, plate.index, ONE, plate.count)
        return found

    def changed(self, change: Callable[[Term], Term]) -> Factor:
        plates = tuple([Plate(plate.index, change(plate.count)) for plate in self.plates])
        powers = tuple(map(change, self.powers))
        return replace(self, body=change(self.body), plates=plates, powers=powers)

    def at(self, index: Sym, value: Term) -> Factor:
        """The factor for one value of an index, whose plate is then gone."""
        plates = tuple([plate for plate in self.plates if plate.index != index])
        return replace(self, plates=plates).changed(lambda x: substitute(x, {index: value}))

    def uses(self, array: Sym) -> list[Term]:
        """The first indices at which the factor has the array."""
        found: list[Term] = []
        for part in (self.body, *self.powers):
            _find_uses(part, array, found, frozenset())
        return list(dict.fromkeys(found))

    def runs(self, index: Term) -> bool:
        """Whether an index varies over the plates."""
        return any(plate.index in index.free for plate in self.plates)

    def where(self, index: Term, value: Term, size: Term) -> Factor:
        """The part of the product in which a running index has this value."""
        own = next((plate for plate in self.plates if plate.index == index), None)
        if own is not None and own.count == size and not self.runs(size):
            return self.at(own.index, value)
        if not index.has(Idx):
            raise CannotDerive(f"the index {text(index)} does not run over a whole plate")
        body = replaced(self.body, {index: value})
        return Factor(body, self.plates, (*self.powers, f.delta(index, value)), self.inverse)

    def renaming(self, old: Term, new: Term) -> Factor:
        return self.changed(lambda part: replaced(part, {old: new}))


def _find_uses(part: Term, array: Sym, found: list[Term], bound: frozenset[Sym]) -> None:
    if array not in part.free:
        return
    if isinstance(part, Idx) and part.base == array and bound.isdisjoint(part.index.free):
        found.append(part.index)
        _find_uses(part.index, array, found, bound)
    elif part == array:
        raise tangled(array)
    else:
        for child in part.children():
            is_body = isinstance(part, Binder) and child is part.body
            _find_uses(child, array, found, bound | {part.var} if is_body else bound)  # type: ignore[attr-defined]


def tangled(array: Sym) -> CannotDerive:
    reason = f"one density has several entries of {text(array)} at once, which is not supported"
    return CannotDerive(reason)


def product_of(factors: Sequence[Factor]) -> Term:
    above = mul(*[one.written for one in factors if not one.inverse and one.body != ONE])
    below = [one.written for one in factors if one.inverse]
    return above / mul(*below) if below else above


def reduced(factors: Sequence[Factor]) -> list[Factor]:
    """The factors, less each pair of one and its inverse."""
    kept: list[Factor] = []
    for one in factors:
        opposite = replace(one, inverse=not one.inverse)
        if opposite in kept:
            kept.remove(opposite)
        else:
            kept.append(one)
    return kept


@dataclass(frozen=True)
class Unknown:
    """An array of draws called `symbol`, of which only the entries in `fixed` have values."""

    name: str
    symbol: Sym
    plates: tuple[Plate, ...]
    support: Support
    fixed: Mapping[Indices, Term]

    def row(self, index: Term, mark: str) -> Unknown:
        """The entries that have this first index, under a name of their own."""
        own = {self.plates[0].index: index}
        plates = tuple([Plate(p.index, substitute(p.count, own)) for p in self.plates[1:]])
        fixed = {path[1:]: value for path, value in self.fixed.items() if path[0] == index}
        support = substitute(self.support, own)
        assert isinstance(support, Support)
        return Unknown(self.name, Sym(self.symbol.name + mark), plates, support, fixed)


def integrated(factors: Sequence[Factor], unknown: Unknown, require: Require) -> list[Factor]:
    """The factors of the total over all the entries that have no value."""
    symbol = unknown.symbol
    if () in unknown.fixed:
        values = {symbol: unknown.fixed[()]}
        kept = [replace(one, of="") if one.of == unknown.name else one for one in factors]
        return [one.changed(lambda part: substitute(part, values)) for one in kept]
    own = [one for one in factors if symbol in one.written.free or one.of == unknown.name]
    others = [one for one in factors if symbol not in one.written.free and one.of != unknown.name]
    if [one.of for one in own] == [unknown.name] and not unknown.fixed:
        return others
    if unknown.plates:
        return [*others, *_by_rows(own, unknown, require)]
    held = {path[0]: value for path, value in unknown.fixed.items()}
    return [*others, Factor(total_with_held(unknown.support, product_of(own), symbol, held))]


def _by_rows(factors: Sequence[Factor], unknown: Unknown, require: Require) -> list[Factor]:
    """Integrate every row alike. For a row that is singled out, put its own total in its place."""
    array, plate = unknown.symbol, unknown.plates[0]
    general, rest = unknown.row(plate.index, "'"), []
    every: list[Factor] = []
    for one in factors:
        is_own = one.of == unknown.name and one.plates
        uses = one.uses(array) or ([one.plates[0].index] if is_own else [])
        if not any(map(one.runs, uses)):
            rest.append(one)
        elif len(uses) > 1:
            raise tangled(array)
        else:
            row = one.renaming(array[uses[0]], general.symbol)
            every.append(row.where(uses[0], plate.index, plate.count))
    alike = integrated(every, general, require)
    singled = [path[0] for path in unknown.fixed] + [i for one in rest for i in one.uses(array)]
    singled = list(dict.fromkeys(singled))
    for number, index in enumerate(singled):
        for other in singled[:number]:
            require(Relation("≠", other, index))
        require(index >= 1)
        require(index <= plate.count)
        own = unknown.row(index, f"'{number}:{text(index)}")
        mine = [one.at(plate.index, index).renaming(general.symbol, own.symbol) for one in every]
        rest = [one.renaming(array[index], own.symbol) for one in rest]
        rest = integrated([*mine, *rest], own, require)
        rest += [replace(one.at(plate.index, index), inverse=not one.inverse) for one in alike]
    return [*(replace(one, plates=(plate, *one.plates)) for one in alike), *rest]


@dataclass(frozen=True)
class Gap:
    """An array that has the value `known`, except at `indices`, where it is `single`.

    The array `weight` is 0 at those indices and 1 elsewhere.
    """

    symbol: Sym
    plates: tuple[Plate, ...]
    known: Term
    indices: Indices
    single: Term
    weight: Sym


def around(factors: Sequence[Factor], gap: Gap, require: Require) -> list[Factor]:
    """Each factor as the part that has the entry which is left out, and the part that has not."""
    found = []
    for one in factors:
        if gap.symbol not in one.written.free:
            found.append(one)
            continue
        path = _path(one, gap)
        if path != gap.indices:
            found.append(_without_entry(one, gap, path, require))
        single = _with_entry(one, gap, path)
        if single and entry_at(gap.weight, gap.indices) not in single.powers:
            found.append(single)
    return found


def _path(factor: Factor, gap: Gap) -> Indices:
    """The indices at which a factor has the array."""
    path: list[Term] = []
    for _ in gap.indices:
        uses = factor.uses(gap.symbol)
        if len(uses) != 1:
            raise tangled(gap.symbol)
        path.append(uses[0])
        factor = factor.renaming(gap.symbol[uses[0]], gap.symbol)
    return tuple(path)


def _without_entry(factor: Factor, gap: Gap, path: Indices, require: Require) -> Factor:
    known = replace(factor, of="").changed(lambda x: substitute(x, {gap.symbol: gap.known}))
    if not any(map(factor.runs, path)):
        pairs = [pair for pair in zip(path, gap.indices, strict=True) if pair[0] != pair[1]]
        require(Relation("≠", *pairs[0]))
        return known
    weight = entry_at(gap.weight, path)
    return known if weight in known.powers else replace(known, powers=(*known.powers, weight))


def _with_entry(factor: Factor, gap: Gap, path: Indices) -> Factor | None:
    if path != gap.indices and not any(map(factor.runs, path)):
        return None
    single = factor.renaming(entry_at(gap.symbol, path), gap.single)
    outer: dict[Sym, Term] = {}
    moved: dict[Sym, Term] = {}
    for plate, index, value in zip(gap.plates, path, gap.indices, strict=False):
        index = substitute(index, moved)
        if single.runs(index):
            single = single.where(index, value, substitute(plate.count, outer))
            moved |= {index: value} if isinstance(index, Sym) else {}
        elif index != value:
            single = replace(single, powers=(*single.powers, f.delta(index, value)), of="")
        outer[plate.index] = value
    return single
