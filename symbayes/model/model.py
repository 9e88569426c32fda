"""A model: random variables with their distributions, definitions, observations and conditions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import cast

from symbayes.errors import ModelError
from symbayes.model.family import Dist
from symbayes.model.quantities import QUANTITIES, At, Law, Prob, Random, randoms
from symbayes.model.substitution import entry, fresh, substitute, write_out
from symbayes.model.supports import Counts, Simplex
from symbayes.model.terms import INF, Binder, Each, Idx, Prod, Seq, Sum, Sym, Term, Vec, Whole, lazy


@dataclass(frozen=True)
class Variable:
    """`symbol` ~ `dist`, given the variables whose symbols occur in `dist`.

    With a `count`, the symbol is a vector of that many conditionally independent draws, and
    `dist` may mention their `index`, as in yᵢ ~ Poisson(λ xᵢ).
    """

    symbol: Sym
    dist: Dist
    count: Term | None = None
    index: Sym | None = None

    @lazy
    def size(self) -> Term | None:
        """The number of entries, or None for a scalar."""
        support = self.dist.support
        return self.count or (support.size if isinstance(support, Simplex | Counts) else None)

    def draw(self, index: Term) -> Dist:
        """The distribution of one of the draws."""
        return cast(Dist, substitute(self.dist, {self.index: index} if self.index else {}))

    def assumptions(self) -> tuple[Term, ...]:
        """That the parameters are in the domain, and that the value is in the support."""
        if self.count is None:
            return (*self.dist.domain, *self.dist.support.contains(self.symbol))
        i = self.index or fresh(self.dist.free | {self.symbol}, "i")
        each = (*self.dist.domain, *self.dist.support.contains(self.symbol[i]))
        stated = [Each(fact, i, self.count) if i in fact.free else fact for fact in each]
        return (Whole(self.count), self.count >= 1, *stated)


@dataclass(frozen=True)
class Definition:
    """`symbol` stands for `value`, which is a `Seq` or a `Vec` if the symbol is a vector."""

    symbol: Sym
    value: Term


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

    def __repr__(self) -> str:
        from symbayes.printing.models import model_text

        return f"<Model {model_text(self)}>"

    def _repr_latex_(self) -> str:
        from symbayes.printing.models import model_latex

        return model_latex(self)

    def assuming(self, *conditions: Term) -> Model:
        return replace(self, conditions=tuple(dict.fromkeys((*self.conditions, *conditions))))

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
    def random(self) -> dict[str, Variable]:
        """The variables by name, with the definitions in their distributions written out."""
        return {
            v.symbol.name: replace(
                v,
                dist=cast(Dist, substitute(v.dist, self._meanings_without(v.index))),
                count=v.count and self.expand(v.count),
            )
            for v in self.variables
        }

    @lazy
    def sizes(self) -> dict[str, Term]:
        """The lengths of the random vectors, by name."""
        return {name: size for name, variable in self.random.items() if (size := variable.size)}

    @lazy
    def lengths(self) -> dict[str, Term]:
        """The lengths of all vectors that the model mentions, by name."""
        return summed_lengths(self.assumptions) | self.sizes

    @lazy
    def symbols(self) -> frozenset[Sym]:
        """Every name in use, apart from the indices of draws."""
        found = {symbol for fact in self.assumptions for symbol in fact.free}
        for variable in self.random.values():
            found |= variable.dist.free - {variable.index} | {variable.symbol}
        return frozenset(found | self._meanings.keys())

    def parents(self, name: str) -> list[str]:
        free = self.random[name].dist.free
        return [other for other in self.random if Sym(other) in free]

    def ancestry(self, names: Iterable[str]) -> list[Variable]:
        """These variables and all that they depend on, parents first."""
        wanted = set(names)
        for name in reversed(self.random):
            if name in wanted:
                wanted.update(self.parents(name))
        return [variable for name, variable in self.random.items() if name in wanted]

    def expand(self, term: Term) -> Term:
        """Write out the definitions, and leave observed symbols alone."""
        return write_out(term, self._meanings)

    def resolve(self, term: Term) -> Term:
        """The term with its meaning made plain. Both evaluators start here.

        Definitions are written out, random variables become `Random`, observed values are put
        in, and parameters listed after a conditioning bar are dropped.
        """
        return substitute(self._mark(self.expand(term), frozenset()), self._values)

    @lazy
    def assumptions(self) -> tuple[Term, ...]:
        """Every statement that holds of the parameters and values, resolved."""
        stated = [fact for variable in self.random.values() for fact in variable.assumptions()]
        return tuple(dict.fromkeys(self.resolve(fact) for fact in (*stated, *self.conditions)))

    @lazy
    def _meanings(self) -> dict[Sym, Term]:
        return _closure({d.symbol: d.value for d in self.definitions})

    def _meanings_without(self, bound: Sym | None) -> dict[Sym, Term]:
        return {symbol: value for symbol, value in self._meanings.items() if symbol != bound}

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
            inner = frozenset(self.random)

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
            done[symbol] = write_out(values[symbol], done)
    except CycleError as error:
        raise ModelError(f"{error.args[1][0].name} is defined in terms of itself") from None
    return done
