"""What a step puts for a symbol that the page has no formula for, as the two sides show.

In p^y (1 − p) = (z/(1 + z))^y (1 − z/(1 + z)), the sides have the same form, and p stands where
z/(1 + z) does. Once that is put in, a slip elsewhere in the step can be found.
"""

from collections.abc import Iterator

from symbayes.lint.algebra.atoms import ATOMS, Moment, OfMatrix, name_of, names_in, size
from symbayes.lint.algebra.comparing import Step
from symbayes.lint.algebra.definitions import Meaning
from symbayes.lint.algebra.slips import Slip
from symbayes.model import terms as t
from symbayes.model.parts import factors_of, summands
from symbayes.model.terms import Term

_MOST_PARTS = 12


def substitutions(left: Term, right: Term) -> tuple[Meaning, ...]:
    """A meaning for each atom of one side alone that stands opposite a part of the other."""
    strays = names_in(left) ^ names_in(right)
    found: dict[Term, Term] = {}
    for one, other in _opposite(left, right, strays):
        for atom, value in ((one, other), (other, one)):
            if _is_stray(atom, strays) and value not in found:
                found.setdefault(atom, value)
                break
    return tuple(Meaning(atom, value) for atom, value in found.items())


def _is_stray(term: Term, strays: frozenset[str]) -> bool:
    return isinstance(term, ATOMS) and name_of(term) in strays


def _opposite(left: Term, right: Term, strays: frozenset[str]) -> Iterator[tuple[Term, Term]]:
    """The innermost parts that stand in the same place and are not the same."""
    if left == right:
        return
    if _is_stray(left, strays) or _is_stray(right, strays):
        yield left, right
    elif isinstance(left, t.Add | t.Mul) and type(left) is type(right):
        for one, other in _paired(left, right, strays):
            yield from _opposite(one, other, strays)
    elif isinstance(left, t.Neg) != isinstance(right, t.Neg):
        yield from _opposite(_unsigned(left), _unsigned(right), strays)
    elif type(left) is type(right) and len(left.children()) == len(right.children()):
        for one, other in zip(left.children(), right.children(), strict=True):
            yield from _opposite(one, other, strays)


def _paired(left: Term, right: Term, strays: frozenset[str]) -> list[tuple[Term, Term]]:
    """The summands or factors that are not in both, in their order. One atom may face several."""
    split, join = (summands, t.add) if isinstance(left, t.Add) else (factors_of, t.mul)
    lefts, rights = split(left), split(right)
    mine, theirs = (
        [x for x in own if _unsigned(x) not in map(_unsigned, other)]
        for own, other in ((lefts, rights), (rights, lefts))
    )
    if len(mine) == len(theirs) <= _MOST_PARTS:
        return list(zip(mine, theirs, strict=True))
    is_lone = any(len(own) == 1 and _is_stray(own[0], strays) for own in (mine, theirs))
    return [(join(*mine), join(*theirs))] if is_lone and mine and theirs else []


def _unsigned(term: Term) -> Term:
    return term.arg if isinstance(term, t.Neg) else term


def is_apart(slip: Slip, step: Step) -> bool:
    """Whether a slip is clear of the step's meanings, so that no other guess could make up for it.

    A meaning is sure if its atom stands in two places, and in no other meaning.
    """
    parts = [*step.left.walk(), *step.right.walk()]
    taken = [part for one in step.meanings for part in one.value.walk()]
    # A vector that stands opposite another may be some matrix times that one.
    turned = {part.arg for part in parts if isinstance(part, OfMatrix)}
    doubtful = {*taken, *turned}
    unsure = [one for one in step.meanings if parts.count(one.head) < 2 or one.head in doubtful]
    guessed = {part for one in unsure for part in (one.head, one.value, *factors_of(one.value))}
    changed = slip.old
    if isinstance(changed, t.Add):
        changed = next((part for part in changed.terms if part not in summands(slip.new)), changed)
    beside = (own for part in parts if not guessed.isdisjoint(own := list(_scaling(part))))
    is_beside = any(x is slip.old or x is changed for own in beside for x in own)
    is_within = any(part is slip.old for part in taken)
    is_rescaled = is_beside and changed is slip.old
    is_renaming = any(isinstance(one.value, ATOMS) for one in unsure) and size(changed) < 3
    return slip.kind != "symbol" and not (
        is_renaming or is_within or is_rescaled or guessed & {*changed.walk()}
    )


def _scaling(term: Term) -> Iterator[Term]:
    """The term, and the parts that scale it: its factors, and what it is a power or a total of."""
    yield term
    if isinstance(term, t.Pow) and term.exponent == -t.ONE:
        yield term.exponent
    if isinstance(term, t.Mul | t.Div | t.Neg | t.Pow | t.Binder | Moment | OfMatrix):
        for part in term.children()[: 1 if isinstance(term, t.Pow | t.Binder) else None]:
            yield from _scaling(part)
