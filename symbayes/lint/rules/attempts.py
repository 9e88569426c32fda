"""The forms in which algebra tries a step: with ever more definitions, and up to a constant."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from symbayes import budget
from symbayes.errors import OutOfTime
from symbayes.lint.algebra.atoms import CONSTANT, Optimum, Unknown, atoms_in, names_in, size
from symbayes.lint.algebra.comparing import Comparison, Outcome, Repair, Step, compare
from symbayes.lint.algebra.definitions import Expander, Meaning, general_key, key_of
from symbayes.lint.algebra.reading import Terms
from symbayes.lint.algebra.slips import Slip, rarer_slips_at, slips_at
from symbayes.lint.context import symbols
from symbayes.lint.context.table import Binding, Table
from symbayes.lint.rules.customs import customary
from symbayes.lint.rules.links import Link
from symbayes.model import terms as t
from symbayes.model.terms import Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.shapes import LIKELIHOODS, call_of
from symbayes.reader.written import written

WORK = 0.4
"""The work for one search for slips, in the nominal seconds of `budget.counted`."""

_MOST_DEFINITIONS = 8
_MOST_SHARED = 3
_LONGEST = 300
_LARGEST = 1000
_LETTERS_OF_CONSTANTS = {Sym("C"), Sym("Z"), Sym("c")}
_DATA = ("x", "y", "z", "d", "k", "n")


@dataclass(frozen=True)
class Attempt:
    """A step with the meanings of these `bindings` put in."""

    step: Step
    bindings: tuple[Binding, ...] = ()


@lru_cache(maxsize=2048)
def outcome_of(step: Step) -> Outcome:
    return compare(step).outcome


@lru_cache(maxsize=256)
def repairs_of(step: Step, terms: Terms) -> tuple[Repair, ...]:
    """The slips that mend a step. They point into `terms`, which is why that is in the key."""
    found: list[Repair] = []
    comparison = compare(step)
    try:
        for finder in (slips_at, rarer_slips_at):
            for side in (1, 0):
                with budget.counted(WORK):
                    found += comparison.repairs(side, finder)
            if any(
                one.slip.kind not in ("omission", "factor") for one in found
            ) or not _may_lack_letter(comparison):
                break
    except OutOfTime:
        budget.tick(0)
    return tuple(found)


def _may_lack_letter(comparison: Comparison) -> bool:
    """Whether the sides have the same symbols, apart from one or those that may be left out."""
    before, after = comparison.strays
    is_loose = comparison.step.up_to or comparison.sides[0].has(Optimum)
    return not after and (len(before) < 2 or bool(is_loose))


def slips_in(step: Step, meaning: Meaning) -> list[Slip]:
    """The slips in one of its meanings that mend a step."""
    comparison = compare(step)
    for finder in (slips_at, rarer_slips_at):
        with budget.counted(WORK):
            found = comparison.repairs_in(meaning, finder)
        budget.tick(0)
        if found or not (step.up_to and _may_lack_letter(comparison)):
            break
    return found


def attempts(link: Link, left: Term, right: Term) -> Iterator[Attempt]:
    """The step with no definition, then with one more at a time, in each sense that it may have."""
    senses = list(_senses(link, left, right))
    for exact in islice(with_definitions(left, right, link.site.table), _MOST_DEFINITIONS):
        for up_to, variables in senses:
            step = replace(exact.step, up_to=up_to, variables=variables)
            yield Attempt(replace(step, approximate=link.sign == "≈"), exact.bindings)


def with_definitions(left: Term, right: Term, table: Table) -> Iterator[Attempt]:
    """That the sides are equal: with no definition, and then with one more at a time."""
    names = names_in(left) | names_in(right)
    for pairs in _definitions(left, right, table):
        meanings = tuple(meaning for _, meaning in pairs)
        names = names.union(*(names_in(meaning.value) for meaning in meanings))
        random = frozenset(name for name in names if table.law(name.rstrip("_")))
        step = Step(left, right, meanings, shapes=table.shapes.within(names), random=random)
        yield Attempt(step, tuple(dict.fromkeys(binding for binding, _ in pairs if binding)))


def is_loose(link: Link) -> bool:
    """Whether the author has said that the step holds only up to a constant."""
    has_constant = any(CONSTANT in term.free for term in link.terms if term)
    return link.sign == "∝" or link.follows_proportion or has_constant or link.site.omits_constants


def _senses(link: Link, left: Term, right: Term) -> Iterator[tuple[str, frozenset[str]]]:
    """What may have been left out of a side, and the symbols that it is free of."""
    if link.sign != "∝" and CONSTANT not in left.free | right.free:
        yield "", frozenset()
    if left.has(Optimum) or right.has(Optimum):
        return
    has_letter = _LETTERS_OF_CONSTANTS & (left.free | right.free)
    if not (is_loose(link) or has_letter or _is_of_density(link)):
        return
    head = link.site.terms.sides[0]
    is_log = any(_is_logarithm(side) for side in (head, left, right) if side)
    shared = names_in(left) & names_in(right)
    # An author who writes + const puts into it all that is free of the variable.
    kept = frozenset(x for x in shared if CONSTANT in right.free and _is_in_each_term(x, right))
    for variables in _varying(link, kept or shared):
        entries = {f"{name}_" for name in variables}
        cases = {name.lower() for name in variables}
        for kind in ("term", "factor") if is_log else ("factor",):
            yield kind, frozenset({*variables, *entries, *cases})


def _is_in_each_term(name: str, side: Term) -> bool:
    """Whether each term but the constant has the name, once the side is multiplied out."""
    if isinstance(side, t.Add | t.Mul | t.Neg | t.Div):
        found = (_is_in_each_term(name, part) for part in side.children() if part != CONSTANT)
        return all(found) if isinstance(side, t.Add) else any(found)
    return name in names_in(side)


def _is_of_density(link: Link) -> bool:
    """Whether it is a later step towards a density or its logarithm, where = may be meant for ∝."""
    head = link.site.terms.sides[0]
    return not link.is_first and _subject(link) is not None and not (head and head.has(t.Deriv))


def _subject(link: Link) -> symbols.Subject | None:
    """The variables of the density or likelihood that heads the chain, perhaps in a logarithm."""
    head = link.site.chain.sides[0].node
    call = call_of(head)
    name = written(call[0]) if call else None
    if call and name and name.stem in (*LIKELIHOODS, "ell", "l"):
        return symbols.law_of(call[1])
    return link.site.density or symbols.density_of(s.row(s.factors(head)[-2:]))


def _is_logarithm(side: Term) -> bool:
    if isinstance(side, Unknown):
        return side.name.startswith(("ell", "l", "LL"))
    return isinstance(side, t.Add) or (isinstance(side, t.Call) and side.name == "log")


def _varying(link: Link, shared: frozenset[str]) -> Iterator[tuple[str, ...]]:
    """The variables of a ∝: a density's own, a likelihood's parameters, or else any one symbol."""
    about = _subject(link)
    if about is None:
        yield from ((name.rstrip("_"),) for name in sorted(shared)[:6])
        return
    is_likelihood = about.given and all(symbols.letter(name) in _DATA for name in about.of)
    yield from [about.given] if is_likelihood else []
    yield about.of
    yield from ((name,) for name in about.given if is_likelihood and about.given[1:])


def _definitions(
    left: Term, right: Term, table: Table
) -> Iterator[tuple[tuple[Binding | None, Meaning], ...]]:
    """Ever more definitions: first of what only one side has, the one that leaves the least."""
    chosen: tuple[tuple[Binding | None, Meaning], ...] = ()
    sides, spare = [left, right], _MOST_SHARED
    while sum(map(size, sides)) < _LARGEST:
        yield chosen
        atoms = [{general_key(atom): atom for atom in atoms_in(side)} for side in sides]
        taken = {key_of(meaning.head) for _, meaning in chosen}
        options: list[tuple[tuple[int, ...], int, tuple[Binding | None, Meaning]]] = []
        for key, atom in (atoms[0] | atoms[1]).items():
            is_shared = key in atoms[0] and key in atoms[1]
            for binding, meaning in (*table.formulas_for(atom), *customary(atom, sides, table)):
                is_value = binding is not None and binding.kind == "value"
                is_new = key_of(meaning.head) not in taken and size(meaning.value) < _LONGEST
                if is_new and not (is_value and is_shared):
                    new = list(map(Expander([meaning]), sides))
                    rank = (
                        is_shared,
                        is_value,
                        idle_slopes(new),
                        _strangeness(new),
                        -binding.sentence if binding else 1,
                    )
                    options.append((rank, len(options), (binding, meaning)))
        spare -= bool(options) and min(options)[0][0]
        if not options or spare < 0:
            return
        chosen += (min(options)[2],)
        sides = list(map(Expander(meaning for _, meaning in chosen), (left, right)))


def _strangeness(sides: Sequence[Term]) -> int:
    left, right = ({general_key(atom) for atom in atoms_in(side)} for side in sides)
    return len(left ^ right)


def idle_slopes(sides: Sequence[Term]) -> int:
    """How many derivatives are of what does not show their variable."""
    slopes = (one for side in sides for one in side.find(t.Deriv))
    return sum(not names_in(one.var) <= names_in(one.body) for one in slopes)
