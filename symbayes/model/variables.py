"""Random variables, and the plates over which they are repeated."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import cast

from symbayes.errors import ModelError
from symbayes.model.family import Dist
from symbayes.model.substitution import fresh, substitute, write_out
from symbayes.model.supports import Counts, Simplex
from symbayes.model.terms import Each, Sym, Term, Whole, lazy, term


@dataclass(frozen=True)
class Plate:
    """Repetition over `index` = 1, …, `count`. The count may use the indices of outer plates."""

    index: Sym
    count: Term

    def __post_init__(self) -> None:
        self.__dict__.update(index=_symbol(self.index), count=term(self.count))


@dataclass(frozen=True)
class Variable:
    """`symbol` ~ `dist`, given the variables whose symbols occur in `dist`.

    With a `count`, the symbol is a vector of that many conditionally independent draws, and
    `dist` may mention their `index`, as in yᵢ ~ Poisson(λ xᵢ). That plate may lie within `outer`
    ones, outermost first: see `Variable.on` and `plates`.

    Variables that are stated `jointly`, as by p(a, b) ∝ g(a, b), each list them all. Their `dist`s
    are then only factors, whose product is the joint density up to a constant.
    """

    symbol: Sym
    dist: Dist
    count: Term | None = None
    index: Sym | None = None
    outer: tuple[Plate, ...] = ()
    jointly: tuple[Sym, ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.dist, Dist):
            raise ModelError("a variable's distribution is a family with its parameters put in")
        self.__dict__.update(
            symbol=_symbol(self.symbol),
            count=None if self.count is None else term(self.count),
            index=None if self.index is None else _symbol(self.index),
        )
        if self.outer:
            self._check_plates()

    def _check_plates(self) -> None:
        indices = [plate.index for plate in self.plates]
        if self.count is None or len(set(indices)) < len(indices):
            raise ModelError(f"each plate of {self.symbol.name} needs a count and its own index")
        for depth, plate in enumerate(self.plates):
            if not plate.count.free.isdisjoint(indices[depth:]):
                raise ModelError(
                    f"the range of {plate.index.name} may use only the indices of outer plates"
                )

    @classmethod
    def on(cls, symbol: Sym, dist: Dist, *plates: Plate) -> Variable:
        """The variable repeated over these plates, outermost first."""
        if not plates:
            return cls(symbol, dist)
        return cls(symbol, dist, plates[-1].count, plates[-1].index, plates[:-1])

    @lazy
    def plates(self) -> tuple[Plate, ...]:
        """Every plate, outermost first, which is also the order of the symbol's indices."""
        if self.count is None:
            return ()
        taken = self.dist.free | self.count.free | {self.symbol, *(p.index for p in self.outer)}
        return (*self.outer, Plate(self.index or fresh(taken, "i"), self.count))

    @lazy
    def one_draw(self) -> Term:
        """The symbol with the index of each plate, such as y[j, i]."""
        return self.symbol[tuple([plate.index for plate in self.plates])]

    @lazy
    def size(self) -> Term | None:
        """The number of entries along the first index, or None for a scalar."""
        return self.size_at()

    def size_at(self, *indices: Term) -> Term | None:
        """The number of entries of symbol[indices], or None if that is a scalar."""
        depth = len(indices)
        if depth < len(self.plates):
            size = self.plates[depth].count
        elif depth == len(self.plates) and isinstance(self.dist.support, Simplex | Counts):
            size = self.dist.support.size
        else:
            return None
        return substitute(size, {p.index: i for p, i in zip(self.plates, indices, strict=False)})

    def draw(self, *indices: Term) -> Dist:
        """The distribution of the draw with these indices, one for each plate."""
        if self.plates and len(indices) != len(self.plates):
            raise ModelError(f"a draw of {self.symbol.name} has {len(self.plates)} indices")
        values = {plate.index: i for plate, i in zip(self.plates, indices, strict=False)}
        return cast(Dist, substitute(self.dist, values))

    def assumptions(self) -> tuple[Term, ...]:
        """That the parameters are in the domain, the value in the support, and no plate empty."""
        return self._assumptions

    @lazy
    def _assumptions(self) -> tuple[Term, ...]:
        facts = [*self.dist.domain, *self.dist.support.contains(self.one_draw)]
        for plate in reversed(self.plates):
            i, count = plate.index, plate.count
            each = [Each(fact, i, count) if i in fact.free else fact for fact in facts]
            facts = [Whole(count), count >= 1, *each]
        return tuple(facts)

    def written_out(self, meanings: Mapping[Sym, Term]) -> Variable:
        """The variable with these definitions put in, except where an index has the same name."""
        if not self.plates and self.dist.free.isdisjoint(meanings):
            return self
        indices = {self.index, *(plate.index for plate in self.outer)}
        outside = {symbol: value for symbol, value in meanings.items() if symbol not in indices}
        return replace(
            self,
            dist=cast(Dist, substitute(self.dist, outside)),
            count=self.count and write_out(self.count, outside if self.outer else meanings),
            outer=tuple([Plate(p.index, write_out(p.count, outside)) for p in self.outer]),
        )


def _symbol(value: Term) -> Sym:
    symbol = term(value) if not isinstance(value, str) else None
    if not isinstance(symbol, Sym):
        raise ModelError(f"{value!r} is not a symbol")
    return symbol
