"""Terms for the rules of probability, which hold for every joint distribution.

They are used with `Prob`, `Stat` and `At`, and under the same convention: a random symbol is the
variable in `At.variable`, is averaged over by the nearest `Stat` that is not given it, and is a
value elsewhere. An event A is `At(A, A)`, and a compound event e stands in a `Prob` as `At(e, e)`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeGuard

from symbayes.model.quantities import At, Prob, Stat
from symbayes.model.terms import Idx, Relation, Sym, Term, Vec, node


@node
class Not(Term):
    event: Term


@node
class AnyOf(Term):
    """A union. Here and in `AllOf`, a `Sum` among the events stands for each of its terms."""

    events: tuple[Term, ...]


@node
class AllOf(Term):
    events: tuple[Term, ...]


@node
class Under(Term):
    """A density of another joint distribution of the same variables, such as q(z)."""

    name: str
    density: Prob


@node
class Total(Term):
    """The sum or integral of `body` as `place.value` runs over all values of `place.variable`."""

    body: Term
    place: At
    integral: bool = False


@node
class Applied(Term):
    """A function of which nothing is known, such as g(X)."""

    name: str
    args: tuple[Term, ...]


@node
class Entries(Term):
    """The entries of `root` from `low` to `high`, less those in `skip`, as one variable."""

    root: Sym
    low: Term
    high: Term
    skip: tuple[Term, ...] = ()


@node
class Independent(Term):
    """That the groups of variables are mutually independent, given some others."""

    groups: tuple[Vec, ...]
    given: tuple[Term, ...] = ()
    identical: bool = False


@node
class IndependentEntries(Term):
    """That all entries of `root` are mutually independent, given some other variables."""

    root: Sym
    given: tuple[Term, ...] = ()
    identical: bool = False


@node
class AllIndependent(Term):
    """That every variable and entry is independent of the rest, under each distribution."""


@node
class Impossible(Term):
    """That an event has probability 0."""

    event: Term


@node
class Flat(Term):
    """That the variables are jointly uniform."""

    variables: tuple[Term, ...]


@node
class Discrete(Term):
    """That the variables are discrete, so that densities are probabilities."""


@dataclass(frozen=True)
class Space:
    """The symbols that are random, and all that is known: the statements above, and relations."""

    random: frozenset[Sym]
    facts: tuple[Term, ...] = ()

    def assuming(self, *facts: Term) -> "Space":
        return replace(self, facts=(*self.facts, *facts))

    def is_random(self, symbol: Term) -> bool:
        return root_of(symbol) in self.random

    def variables(self, term: Term) -> list[Term]:
        """The random variables that a term mentions, as they are first written."""
        return list(dict.fromkeys(filter(self.is_random, symbols_of(term))))


SYMBOLS = (Sym, Idx, Entries)
COMPOUND_EVENTS = (Not, AnyOf, AllOf, Relation)


def root_of(symbol: Term) -> Term:
    return symbol.root if isinstance(symbol, Idx | Entries) else symbol


def symbols_of(term: Term) -> Iterator[Term]:
    """The symbols, entries and runs of entries in a term, without their indices."""
    if isinstance(term, SYMBOLS):
        yield term
    else:
        for child in term.children():
            yield from symbols_of(child)


def is_numerical(fact: Term) -> TypeGuard[Relation]:
    """Whether a fact gives a probability or a moment a number for its value."""
    is_equation = isinstance(fact, Relation) and fact.op == "="
    left, right, *_ = fact.children() if is_equation else (fact, fact)
    return is_equation and isinstance(left, Prob | Stat) and not right.free


def places_of(term: Term) -> list[At]:
    """Each statement in a term that a variable takes a value."""
    if isinstance(term, At):
        return places_of(term.variable) if isinstance(term.variable, COMPOUND_EVENTS) else [term]
    return [place for child in term.children() for place in places_of(child)]


def unaveraged(term: Term) -> list[Term]:
    """The symbols on whose values a term depends. Of those in a `Stat`, only what it is given."""
    match term:
        case Sym() | Idx() | Entries():
            return [term]
        case At(_, value):
            return unaveraged(value)
        case Independent() | IndependentEntries() | Flat():
            return []
        case Stat(given=given):
            return [symbol for place in given for symbol in unaveraged(place)]
        case Total(body, place):
            return [symbol for symbol in unaveraged(body) if symbol != place.value]
    return [symbol for child in term.children() for symbol in unaveraged(child)]
