"""A model: random variables with their distributions, definitions, observations and conditions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import cast

from symbayes.budget import tick
from symbayes.errors import ModelError, TooLarge
from symbayes.model import hypotheses
from symbayes.model.arrays import at_every_index, entries_in
from symbayes.model.family import Dist
from symbayes.model.hooks import PROVIDED
from symbayes.model.hypotheses import Branch, Quantity
from symbayes.model.matrices import Mat, MatrixIntegral, has_matrices
from symbayes.model.quantities import (
    QUANTITIES,
    At,
    Chance,
    Label,
    Law,
    Named,
    Prob,
    Random,
    Stat,
    by_means,
    randoms,
    realise,
)
from symbayes.model.substitution import entry, substitute, write_out
from symbayes.model.supports import Counts, Integers, Simplex
from symbayes.model.terms import (
    INF,
    Add,
    Binder,
    Call,
    Div,
    Each,
    Idx,
    Mul,
    Neg,
    Pow,
    Prod,
    Relation,
    Seq,
    Sum,
    Sym,
    Term,
    Vec,
    bits_of,
    lazy,
    per_term,
    term,
)
from symbayes.model.variables import Variable

# What a definition may grow to, once the definitions that it uses are written out in it.
_MOST_NODES = 5000
_MOST_DEPTH = 80
_MARKED, _LISTED = bits_of(*QUANTITIES), bits_of(Seq, Vec)
_RESOLVED_BY_PARTS = frozenset((Relation, Add, Neg, Mul, Div, Pow, Call))
_UNCONDITIONAL = {"places", "children", "categories", "is_hierarchical", "has_matrices"} | {
    "random",
    "sizes",
    "_meanings",
    "_values",
    "_named",
    "_resolved",
    "_stated",
    "_own",
    "_parents",
}


@dataclass(frozen=True)
class Definition:
    """`symbol` stands for `value`, which is a `Seq` or a `Vec` if the symbol is a vector."""

    symbol: Sym
    value: Term

    def __post_init__(self) -> None:
        self.__dict__.update(symbol=term(self.symbol), value=term(self.value))


@dataclass(frozen=True)
class Hypothesis:
    """One of several rivals, of which exactly one holds. Its prior probability is `chance`.

    Under it, its `variables` take the place of the model's of the same names, symbols have its
    `values`, and its `events` hold.
    """

    label: Label
    chance: Term
    variables: tuple[Variable, ...] = ()
    values: tuple[Definition, ...] = ()
    events: tuple[Relation, ...] = ()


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
    - `hypotheses` each change some of this. A variable that only they declare is among `variables`
      too, as the first of them has it.
    """

    variables: tuple[Variable, ...] = ()
    definitions: tuple[Definition, ...] = ()
    observed: tuple[Definition, ...] = ()
    conditions: tuple[Term, ...] = ()
    equations: tuple[Term, ...] = ()
    hypotheses: tuple[Hypothesis, ...] = ()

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
        if not values:
            return self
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
        return self._own | self._branches[1] if self.hypotheses else self._own

    @lazy
    def _own(self) -> dict[str, Variable]:
        return {v.symbol.name: v.written_out(self._meanings) for v in self.variables}

    def under(self, label: Label) -> Model:
        """The model in which this hypothesis is sure, so that its label conditions on no more."""
        rival = next(one for one in self.hypotheses if one.label == label)
        fixed = {value.symbol for value in rival.values}
        own = {v.symbol: v for v in (*self.variables, *rival.variables) if v.symbol not in fixed}
        for symbol in own.keys() - {v.symbol for one in self.hypotheses for v in one.variables}:
            if hypotheses.is_scale_free(dist := own[symbol].dist):
                # All the hypotheses share this improper prior, so its constant cancels.
                shared = replace(dist, family=replace(dist.family, normalised=True))
                own[symbol] = replace(own[symbol], dist=shared)
        uses = {s: [p for p in own if p in self.expand(v.dist).free] for s, v in own.items()}
        return replace(
            self,
            variables=tuple([own[symbol] for symbol in TopologicalSorter(uses).static_order()]),
            definitions=(*self.definitions, *rival.values),
            hypotheses=(Hypothesis(label, term(1), events=rival.events),),
        )

    @lazy
    def _branches(self) -> tuple[list[Branch], dict[str, Variable]]:
        """Each hypothesis in resolved terms, and the copies of variables that they speak of."""
        branches, copies, random = [], {}, frozenset(self._own)
        for rival in self.hypotheses:
            inner, label = self.under(rival.label), rival.label
            values = {value.symbol: inner.expand(value.symbol) for value in rival.values}
            names: dict[Sym, Sym] = {}
            for v in inner._own.values() if rival.variables or values else ():
                names[v.symbol] = symbol = Sym(hypotheses.copy_name(v.symbol.name, label))
                dist = cast(Dist, substitute(v.dist, names))
                partners = tuple([Sym(hypotheses.copy_name(s.name, label)) for s in v.jointly])
                copies[symbol.name] = replace(v, symbol=symbol, dist=dist, jointly=partners)
            fixed = {s: self._random(value, random) for s, value in values.items()}
            moved: dict[Random, Term] = {Random(s.name): Random(n.name) for s, n in names.items()}
            moved |= {Random(s.name): realise(value, moved) for s, value in fixed.items()}
            events = cast(
                tuple[Relation, ...],
                tuple([self._random(self.expand(one), random) for one in rival.events]),
            )
            chance = Chance(events) if rival.chance.has(Chance) else self.expand(rival.chance)
            parameters = {s: value for s, value in values.items() if s.name not in random}
            branches.append(Branch(label, moved, parameters, events, chance))
        return branches, copies

    @staticmethod
    def _random(term: Term, names: frozenset[str]) -> Term:
        return substitute(term, {s: Random(s.name) for s in term.free if s.name in names})

    def as_random(self, term: Term) -> Term:
        """The term resolved as the subject of a quantity, in which variables are random."""
        return substitute(self._mark(self.expand(term), frozenset(self._own)), self._values)

    def is_disputed(self, quantity: Quantity) -> bool:
        """Whether a resolved quantity that names no hypothesis is not the same under them all."""
        changed = {v.symbol for one in self.hypotheses for v in one.variables}
        changed |= {value.symbol for one in self.hypotheses for value in one.values}
        places = (*quantity.given, *(quantity.of if isinstance(quantity, Prob) else ()))
        known = {Sym(p.variable.name) for p in quantity.given if isinstance(p.variable, Random)}
        parts = [p.variable for p in places] + [c for c in quantity.children() if c not in places]
        used = self.ancestry([found.name for part in parts for found in randoms(part)])
        return any((changed - known) & {v.symbol, *v.dist.free} for v in used)

    def _by_hypothesis(self, quantity: Quantity) -> Term:
        """A resolved quantity without its labels."""
        branches = {one.label: one for one in self._branches[0]}
        given = hypotheses.labels_in(quantity.given)
        asked = hypotheses.labels_in(quantity.of) if isinstance(quantity, Prob) else []
        if len(given) + len(asked) > 1 or not branches.keys() >= {*given, *asked}:
            raise ModelError("a quantity can be about one of the model's hypotheses at a time")
        if given:
            return hypotheses.under(quantity, branches[given[0]])
        if asked and isinstance(quantity, Prob):
            own = branches[asked[0]]
            chance = hypotheses.chance_of(own, quantity.given, [*branches.values()])
            rest = tuple([place for place in quantity.of if place != own.place])
            return chance * hypotheses.under(replace(quantity, of=rest), own) if rest else chance
        if not self.is_disputed(quantity):
            return quantity
        if isinstance(quantity, Stat) and (defined := by_means(quantity)) is not None:
            return self._each_by_hypothesis(defined)
        return hypotheses.averaged(quantity, [*branches.values()])

    def _each_by_hypothesis(self, term: Term) -> Term:
        term = term.map(self._each_by_hypothesis)
        return self._by_hypothesis(term) if isinstance(term, QUANTITIES) else term

    @lazy
    def places(self) -> dict[Sym, int]:
        """Where each variable stands, parents first."""
        return {variable.symbol: place for place, variable in enumerate(self.random.values())}

    @lazy
    def children(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {name: [] for name in self.random}
        for name in self.random:
            for parent in self.parents(name):
                found[parent].append(name)
        return found

    @lazy
    def categories(self) -> dict[Sym, Term]:
        """The variables that can be an index, each with the number of its values."""
        supports = {v.symbol: v.dist.support for v in self.random.values() if v.dist.family.size}
        return {symbol: one.high for symbol, one in supports.items() if isinstance(one, Integers)}

    @lazy
    def has_matrices(self) -> bool:
        return any(has_matrices(v.symbol) or has_matrices(v.dist) for v in self.variables)

    @lazy
    def is_hierarchical(self) -> bool:
        """Whether plates are nested, hold vectors or depend on plates, or an index is random."""
        plated = {v.symbol for v in self.random.values() if v.count}
        return any(
            bool(v.outer)
            or bool(
                v.count and (v.dist.free & plated or isinstance(v.dist.support, Simplex | Counts))
            )
            or any(x.free & self.categories.keys() for e in entries_in(v.dist) for x in e.indices)
            for v in self.random.values()
        )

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
            found |= variable.dist.free - {p.index for p in variable.plates} | {variable.symbol}
        return frozenset(found | self._meanings.keys())

    def parents(self, name: str) -> list[str]:
        return [*self._parents[name]]

    @lazy
    def _parents(self) -> dict[str, list[str]]:
        places = self.places
        return {
            name: [
                s.name
                for s in sorted(filter(places.__contains__, v.dist.free), key=places.__getitem__)
            ]
            for name, v in self.random.items()
        }

    def ancestry(self, names: Iterable[str]) -> list[Variable]:
        """These variables and all that they depend on, parents first."""
        wanted = set(names)
        for name in reversed(self.random):
            if name in wanted:
                wanted.update(self.parents(name))
        # A factor of a joint density says something of each variable in it.
        tied = {
            name
            for name, v in self.random.items()
            if v.jointly and name not in wanted
            if any(other.name in wanted for other in v.dist.free.intersection(v.jointly))
        }
        if tied:
            return self.ancestry(wanted | tied)
        return [variable for name, variable in self.random.items() if name in wanted]

    def expand(self, term: Term) -> Term:
        """Write out the definitions, and leave observed symbols alone."""
        return write_out(term, self._meanings)

    def resolve(self, term: Term) -> Term:
        """The term with its meaning made plain. Both evaluators start here.

        Definitions are written out, random variables become `Random`, observed values are put
        in, and parameters listed after a conditioning bar are dropped.
        """
        is_plain = not term.kind_bits & _MARKED and self._named.isdisjoint(term.free)
        if is_plain and not _picks_from_list(term):
            return term
        found = self._resolved.get(term)
        if found is None:
            if type(term) in _RESOLVED_BY_PARTS:
                found = term.map(self.resolve)
            else:
                found = substitute(self._mark(self.expand(term), frozenset()), self._values)
            self._resolved[term] = found
        return found

    @lazy
    def _named(self) -> frozenset[Sym]:
        return frozenset((*self._meanings, *self._values))

    @lazy
    def _resolved(self) -> dict[Term, Term]:
        return {}

    @lazy
    def _stated(self) -> list[Term]:
        facts = [
            fact if variable.symbol in fact.free else at_every_index(fact, self.categories)
            for variable in self._own.values()
            for fact in variable.assumptions()
        ]
        for variable in (v for one in self.hypotheses for v in one.variables):
            facts += [fact for fact in variable.assumptions() if variable.symbol not in fact.free]
        facts += [one.chance > 0 for one in self.hypotheses if not one.chance.has(Chance)]
        return [self.resolve(fact) for fact in facts]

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
        if not random and not term.kind_bits & _MARKED and not _picks_from_list(term):
            return term
        if isinstance(term, Sym):
            return Random(term.name) if term.name in random else term
        if isinstance(term, Named):
            return self._mark(term.meaning, random)
        if isinstance(term, QUANTITIES):
            inner = frozenset(self._own)

            def mark(part: Term) -> Term:
                if isinstance(part, At):
                    return At(self._mark(part.variable, inner), self._mark(part.value, random))
                # The distributions in an entropy or a divergence are given by values.
                return self._mark(part, random if isinstance(part, Law | Dist) else inner)

            marked = term.map(mark)
            if isinstance(marked, Prob) and not all(map(_is_uncertain, marked.of)):
                raise ModelError("a density is asked of something that has no distribution")
            if marked.given:
                marked = replace(marked, given=tuple(filter(_conditions_something, marked.given)))
            return self._by_hypothesis(marked) if self.hypotheses or marked.has(Label) else marked
        if isinstance(term, Binder) and term.var.name in random:
            limits = term.map(lambda child: self._mark(child, random))
            return replace(
                limits, var=term.var, body=self._mark(term.body, random - {term.var.name})
            )
        term = term.map(lambda child: self._mark(child, random))
        if isinstance(term, Idx) and isinstance(term.base, Seq | Vec):
            return entry(term.base, term.index)
        return term


def is_multivariate(model: Model, *terms: Term) -> bool:
    """Whether terms speak of distributions, in a model or a formula that has matrices."""
    if not model.has_matrices and not any(map(has_matrices, terms)):
        return False
    return any(term.has(*QUANTITIES, Dist, MatrixIntegral) for term in terms) or any(
        isinstance(variable.symbol, Mat) for variable in model.variables
    )


def _picks_from_list(term: Term) -> bool:
    """Whether `_mark` may have an entry of a written vector to look up, or a name to unwrap."""
    return bool(term.kind_bits & _LISTED) and _has_pick(term)


@per_term
def _has_pick(term: Term) -> bool:
    if isinstance(term, Named) or (isinstance(term, Idx) and term.base.kind_bits & _LISTED):
        return True
    return any(map(_picks_from_list, term.children()))


def summed_lengths(terms: Iterable[Term]) -> dict[str, Term]:
    """The length of each vector whose entries are run over, as it first occurs."""
    found: dict[str, Term] = {}
    for part in [part for whole in terms for part in whole.find(Seq, Each, Sum, Prod)]:
        size = part.high if isinstance(part, (Sum, Prod)) else part.children()[2]
        for used in part.body.find(Idx) if size != INF else ():
            if used.index == part.var and isinstance(used.base, (Sym, Random)):
                found.setdefault(used.base.name, size)
    return found


def _is_uncertain(place: At) -> bool:
    return isinstance(place.variable, Label) or bool(randoms(place.variable))


def _conditions_something(place: At) -> bool:
    if _is_uncertain(place):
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
