"""Taking terms apart and rewriting them, for the many places that need the same few walks."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from typing import TypeGuard, TypeVar

from symbayes.model.terms import (
    NO_SYMBOLS,
    Add,
    Binder,
    Call,
    Div,
    Idx,
    Mul,
    Relation,
    Sym,
    Term,
    per_term,
)

_Item = TypeVar("_Item", bound=Hashable)

DENIALS = {"<": "≥", ">": "≤", "≤": ">", "≥": "<", "=": "≠", "≠": "="}


def root_of(term: Term) -> Term:
    """The array that an entry belongs to, or any other term itself."""
    return term.root if isinstance(term, Idx) else term


def free_in(terms: Iterable[Term]) -> frozenset[Sym]:
    return NO_SYMBOLS.union(*[term.free for term in terms])


def free_indices(term: Term) -> frozenset[Sym]:
    """The symbols in its subscripts that nothing in the term binds."""
    return free_in(x.index for x in term.find(Idx)) & term.free


@per_term
def bound_in(term: Term) -> frozenset[Sym]:
    """The variables of all the sums, integrals and other binders within a term."""
    own = term.var.free if isinstance(term, Binder) else NO_SYMBOLS
    return own.union(*map(bound_in, term.children()))


def is_call(term: object, *names: str) -> TypeGuard[Call]:
    return isinstance(term, Call) and term.name in names


def denied(relation: Relation) -> Relation:
    """The relation that holds just where this one fails."""
    return Relation(DENIALS[relation.op], relation.left, relation.right)


def summands(term: Term) -> tuple[Term, ...]:
    return term.terms if isinstance(term, Add) else (term,)


def factors_of(term: Term) -> tuple[Term, ...]:
    return term.factors if isinstance(term, Mul) else (term,)


def signed_factors(term: Term, side: int = 1) -> Iterator[tuple[Term, int]]:
    """Each factor of a product of fractions, with 1 if it is above the line and −1 if below."""
    if isinstance(term, Div):
        yield from signed_factors(term.top, side)
        yield from signed_factors(term.bottom, -side)
    elif isinstance(term, Mul):
        for factor in term.factors:
            yield from signed_factors(factor, side)
    else:
        yield term, side


def outermost(term: Term, *kinds: type[Term]) -> Iterator[Term]:
    """The parts of these types that lie in no other such part, in reading order."""
    if isinstance(term, kinds):
        yield term
    else:
        for child in term.children():
            yield from outermost(child, *kinds)


def rewritten(term: Term, rule: Callable[[Term], Term | None]) -> Term:
    """The term with each outermost part replaced for which the rule gives something."""
    found = rule(term)
    return term.map(lambda child: rewritten(child, rule)) if found is None else found


def swapped(term: Term, values: Mapping[Term, Term]) -> Term:
    """The term with whole parts exchanged, bound or not. `substitution.replaced` avoids capture."""
    return rewritten(term, values.get)


def unique(items: Iterable[_Item]) -> tuple[_Item, ...]:
    """The items in their order, without repeats."""
    return tuple(dict.fromkeys(items))


def reachable(start: Iterable[_Item], after: Callable[[_Item], Iterable[_Item]]) -> set[_Item]:
    """These items, and all that `after` leads to from them in any number of steps."""
    found = set(start)
    waiting = list(found)
    while waiting:
        for item in after(waiting.pop()):
            if item not in found:
                found.add(item)
                waiting.append(item)
    return found


def joined_to(start: Iterable[_Item], groups: Iterable[Set[_Item]]) -> set[_Item]:
    """These items, and the members of each group that a chain of overlaps leads to from them."""
    found, others = set(start), list(groups)
    while near := [group for group in others if not group.isdisjoint(found)]:
        others = [group for group in others if group.isdisjoint(found)]
        found.update(*near)
    return found


def clusters(keys: Iterable[Set[_Item]]) -> list[list[int]]:
    """The places of some sets, in groups such that no two groups have a member in common."""
    found: list[tuple[set[_Item], list[int]]] = []
    for place, own in enumerate(keys):
        joined = [group for group in found if not group[0].isdisjoint(own)]
        places = sorted([place, *(n for _, old in joined for n in old)])
        found = [group for group in found if group not in joined]
        found.append((set(own).union(*[members for members, _ in joined]), places))
    return sorted(places for _, places in found)
