"""A model: random variables with their distributions, definitions, observations and conditions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import cast

from symbayes.budget import tick
from symbayes.errors import CannotDerive, ModelError, TooLarge
from symbayes.model.family import Dist
from symbayes.model.hooks import PROVIDED
from symbayes.model.quantities import QUANTITIES, At, Law, Prob, Random, randoms
from symbayes.model.substitution import entry, fresh, substitute, write_out
from symbayes.model.supports import Counts, Simplex
from symbayes.model.terms import (
    INF,
    Binder,
    Each,
    Idx,
    Prod,
    Seq,
    Sum,
    Sym,
    Term,
    Vec,
    Whole,
    lazy,
    term,
)

# What a definition may grow to, once the definitions that it uses are written out in it.
_MOST_NODES = 5000
_MOST_DEPTH = 80
_UNCONDITIONAL = {"declared", "sizes", "_meanings", "_values", "_resolved", "_stated"}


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
    """

    symbol: Sym
    dist: Dist
    count: Term | None = None
    index: Sym | None = None
    outer: tuple[Plate, ...] = ()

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
        facts = [*self.dist.domain, *self.dist.support.contains(self.one_draw)]
        for plate in reversed(self.plates):
            i, count = plate.index, plate.count
            each = [Each(fact, i, count) if i in fact.free else fact for fact in facts]
            facts = [Whole(count), count >= 1, *each]
        return tuple(facts)

    def written_out(self, meanings: Mapping[Sym, Term]) -> Variable:
        """The variable with these definitions put in, except where an index has the same name."""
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


@dataclass(frozen=True)
class Definition:
    """`symbol` stands for `value`, which is a `Seq` or a `Vec` if the symbol is a vector."""

    symbol: Sym
    value: Term

    def __post_init__(self) -> None:
        self.__dict__.update(symbol=term(self.symbol), value=term(self.value))


@dataclass(frozen=True, repr=False)
class Model:
    """All that is assumed.

    - `variables` come parents first.
    - `definitions` are abbreviations, in any order but without cycles: α₀ = Σ αₖ, n = 10,
      μ = E[X], Y = cX. No random variable has one.
    - `observed` gives values to the symbols of random variables. It conditions nothing: with
      y = 7, E[θ | y] is taken at 7, while E[θ] and E[y] are still prior means.
    - `conditions` are `Relation`s, `Whole`s and `Each`es about parameters and values. An equality
      here is a constraint, such as Σ ρₖ = 1.
    - `equations` still have to be solved for their unknowns: E[X] = 1/2, λ | y ~ Gamma(aₙ, bₙ).
    """

    variables: tuple[Variable, ...] = ()
    definitions: tuple[Definition, ...] = ()
    observed: tuple[Definition, ...] = ()
    conditions: tuple[Term, ...] = ()
    equations: tuple[Term, ...] = ()

    def __post_init__(self) -> None:
        for name in ("conditions", "equations"):
            if not all(isinstance(statement, Term) for statement in self.__dict__[name]):
                self.__dict__[name] = PROVIDED["conjuncts"](self.__dict__[name])

    def __repr__(self) -> str:
        return f"<Model {PROVIDED['model_text'](self)}>"

    def _repr_latex_(self) -> str:
        return str(PROVIDED["model_latex"](self))

    def assuming(self, *conditions: Term) -> Model:
        model = replace(self, conditions=tuple(dict.fromkeys((*self.conditions, *conditions))))
        # What has been worked out from the variables and definitions alone still holds.
        model.__dict__.update({k: v for k, v in vars(self).items() if k in _UNCONDITIONAL})
        return model

    def defining(self, values: Mapping[Sym, Term]) -> Model:
        """The model with these values, as observations where the symbols are random."""
        new = [Definition(symbol, value) for symbol, value in values.items()]
        random = {variable.symbol for variable in self.variables}
        return replace(
            self,
            definitions=(*self.definitions, *(d for d in new if d.symbol not in random)),
            observed=(*self.observed, *(d for d in new if d.symbol in random)),
        )

    @lazy
    def declared(self) -> dict[str, Variable]:
        """The variables by name, with the definitions in their distributions written out."""
        return {v.symbol.name: v.written_out(self._meanings) for v in self.variables}

    @lazy
    def random(self) -> dict[str, Variable]:
        """`declared`, for code that knows of one plate at most. It refuses nested plates."""
        for variable in self.variables:
            if variable.outer:
                raise CannotDerive(
                    f"{variable.symbol.name} is on nested plates, which are not supported here"
                )
        return self.declared

    @lazy
    def sizes(self) -> dict[str, Term]:
        """The lengths of the random vectors, by name."""
        return {name: size for name, variable in self.declared.items() if (size := variable.size)}

    @lazy
    def lengths(self) -> dict[str, Term]:
        """The lengths of all vectors that the model mentions, by name."""
        return summed_lengths(self.assumptions) | self.sizes

    @lazy
    def symbols(self) -> frozenset[Sym]:
        """Every name in use, apart from the indices of draws."""
        found = {symbol for fact in self.assumptions for symbol in fact.free}
        for variable in self.declared.values():
            found |= variable.dist.free - {p.index for p in variable.plates} | {variable.symbol}
        return frozenset(found | self._meanings.keys())

    def parents(self, name: str) -> list[str]:
        free = self.declared[name].dist.free
        return [other for other in self.declared if Sym(other) in free]

    def ancestry(self, names: Iterable[str]) -> list[Variable]:
        """These variables and all that they depend on, parents first."""
        wanted = set(names)
        for name in reversed(self.declared):
            if name in wanted:
                wanted.update(self.parents(name))
        return [variable for name, variable in self.declared.items() if name in wanted]

    def expand(self, term: Term) -> Term:
        """Write out the definitions, and leave observed symbols alone."""
        return write_out(term, self._meanings)

    def resolve(self, term: Term) -> Term:
        """The term with its meaning made plain. Both evaluators start here.

        Definitions are written out, random variables become `Random`, observed values are put
        in, and parameters listed after a conditioning bar are dropped.
        """
        if not term.has(*QUANTITIES):
            return self._resolve(term)
        if term not in self._resolved:
            self._resolved[term] = self._resolve(term)
        return self._resolved[term]

    def _resolve(self, term: Term) -> Term:
        return substitute(self._mark(self.expand(term), frozenset()), self._values)

    @lazy
    def _resolved(self) -> dict[Term, Term]:
        return {}

    @lazy
    def _stated(self) -> list[Term]:
        return [
            self.resolve(x) for variable in self.declared.values() for x in variable.assumptions()
        ]

    @lazy
    def assumptions(self) -> tuple[Term, ...]:
        """Every statement that holds of the parameters and values, resolved."""
        return tuple(dict.fromkeys((*self._stated, *map(self.resolve, self.conditions))))

    @lazy
    def _meanings(self) -> dict[Sym, Term]:
        return _closure({d.symbol: d.value for d in self.definitions})

    @lazy
    def _values(self) -> dict[Sym, Term]:
        seen = {d.symbol: self._mark(self.expand(d.value), frozenset()) for d in self.observed}
        return _closure(seen)

    def _mark(self, term: Term, random: frozenset[str]) -> Term:
        """Turn into `Random` the symbols named in `random`, and those that quantities bind."""
        if not random and not term.has(*QUANTITIES, Seq, Vec):
            return term
        if isinstance(term, Sym):
            return Random(term.name) if term.name in random else term
        if isinstance(term, QUANTITIES):
            inner = frozenset(self.declared)

            def mark(part: Term) -> Term:
                if isinstance(part, At):
                    return At(self._mark(part.variable, inner), self._mark(part.value, random))
                # The distributions in an entropy or a divergence are given by values.
                return self._mark(part, random if isinstance(part, Law | Dist) else inner)

            marked = term.map(mark)
            if isinstance(marked, Prob) and not all(randoms(p.variable) for p in marked.of):
                raise ModelError("a density is asked of something that has no distribution")
            return replace(marked, given=tuple(filter(_conditions_something, marked.given)))
        if isinstance(term, Binder) and term.var.name in random:
            limits = term.map(lambda child: self._mark(child, random))
            return replace(
                limits, var=term.var, body=self._mark(term.body, random - {term.var.name})
            )
        term = term.map(lambda child: self._mark(child, random))
        if isinstance(term, Idx) and isinstance(term.base, Seq | Vec):
            return entry(term.base, term.index)
        return term


def summed_lengths(terms: Iterable[Term]) -> dict[str, Term]:
    """The length of each vector whose entries are run over, as it first occurs."""
    found: dict[str, Term] = {}
    ranged = (Seq, Each, Sum, Prod)
    for part in (part for whole in terms if whole.has(*ranged) for part in whole.walk()):
        if isinstance(part, ranged):
            size = part.size if isinstance(part, Seq | Each) else part.high
            for used in part.body.walk() if size != INF else ():
                if (
                    isinstance(used, Idx)
                    and used.index == part.var
                    and isinstance(used.base, Sym | Random)
                ):
                    found.setdefault(used.base.name, size)
    return found


def _conditions_something(place: At) -> bool:
    if randoms(place.variable):
        return True
    if place.variable != place.value:
        raise ModelError("only a random variable can be set to a value after a conditioning bar")
    return False


def _closure(values: dict[Sym, Term]) -> dict[Sym, Term]:
    """Each value with the others written out in it."""
    order = TopologicalSorter(
        {s: sorted(v.free & values.keys(), key=lambda s: s.name) for s, v in values.items()}
    )
    done: dict[Sym, Term] = {}
    try:
        for symbol in order.static_order():
            tick()
            value = values[symbol]
            done[symbol] = write_out(value, {s: done[s] for s in value.free if s in done})
            if done[symbol] is not value:
                _check_growth(symbol, value, done[symbol])
    except CycleError as error:
        raise ModelError(f"{error.args[1][0].name} is defined in terms of itself") from None
    return done


def _check_growth(symbol: Sym, typed: Term, written: Term) -> None:
    """Refuse a definition that has become too large to work with, as a long recurrence does."""
    nodes, depth = (new - old for new, old in zip(written.extent, typed.extent, strict=True))
    if nodes > _MOST_NODES or depth > _MOST_DEPTH:
        raise TooLarge(
            f"with the definitions that it uses written out, {symbol.name} has more than "
            f"{_MOST_NODES:,} parts or is nested more than {_MOST_DEPTH} deep"
        )
