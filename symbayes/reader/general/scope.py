"""How far the givens of a rule reach, and what they may say beyond their reading.

A reading that says less than its givens is safe for a proof, but not for a counterexample.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from symbayes.model import general as g
from symbayes.model import terms as t
from symbayes.model.parts import free_indices
from symbayes.model.quantities import Prob, Stat
from symbayes.model.terms import Relation, Sym, Term
from symbayes.printing import text
from symbayes.reader import syntax as s
from symbayes.reader.general.events import halves, index, symbol
from symbayes.reader.general.letters import counters, name_of
from symbayes.reader.general.state import State
from symbayes.reader.spans import ReadError
from symbayes.reader.vocabulary import GREEK
from symbayes.reader.written import label, mentions, other_case, written

_VARIABLES = re.compile("[U-Zxyz]")
_CONSTANTS = re.compile("[a-wNKC]|const(?:ant)?")
_LARGE = 1000


def meanings(m: State) -> dict[s.Node, Term]:
    """What each definition says, whether or not the claim uses it."""
    found = {}
    for name, meaning in m.stated.definitions.items():
        try:
            found[name] = m.term(meaning)
        except ReadError:
            m.guesses.append(f"the definition of {text(Sym(label(name)))} could not be read")
    return found


def possible_constants(m: State, meanings: Mapping[s.Node, Term]) -> list[Relation]:
    """The definitions that may say that something is constant, as E[Y | X] = μ and X + Y = n do."""
    subjects = {x for _, body in m.calls for x in s.listed(halves(body)[0])}
    found = []
    for name, meaning in meanings.items():
        head = written(name)
        if not head or head.is_marked or _VARIABLES.fullmatch(head.letter):
            continue
        is_last = name.span.start > m.stated.definitions[name].span.start
        is_usual = head.letter in GREEK or _CONSTANTS.fullmatch(head.letter)
        is_entry = any(x and x.free for x in map(index, head.parts))
        if is_entry and not g.unaveraged(meaning):
            continue
        if is_last or (is_usual and name not in subjects):
            found.append(t.equals(meaning, Sym(f"{head.name}_value")))
    return found


def varies(definition: Relation, space: g.Space) -> bool:
    """Whether its left side has a free index, or a free value of a variable that is no event."""
    meaning = definition.left
    values = {x.value for x in g.places_of(meaning)}
    free = [x for x in g.unaveraged(meaning) if x in values or space.is_random(x)]
    return bool(free_indices(meaning)) or any(
        _is_variable(x) or not meaning.has(Prob) for x in free
    )


def _is_variable(value: Term) -> bool:
    name = name_of(value).partition("_")[0]
    return bool(name in GREEK or re.fullmatch("[U-Za-z]", name))


def unused(m: State, whole: Term, facts: Sequence[Term]) -> Iterator[str]:
    """What the givens say that the claim and its facts, as they were read, do not."""
    symbols = {*g.symbols_of(whole), *counters(whole)}
    symbols |= {Sym(x.name) for x in whole.walk() if isinstance(x, g.Under | g.Applied)}
    for name, meaning in m.stated.definitions.items():
        head = written(name)
        twin = (
            {Sym(other_case(head.name))}
            if head and mentions(meaning, other_case(head.name))
            else set()
        )
        if head and any(_may_be(symbol(head), x) for x in symbols - twin):
            yield f"the definition of {text(symbol(head))} could not be used everywhere"
    is_ranging = whole.has(Stat, g.Total) or any(x.op == "∝" for x in whole.find(Relation))
    for fact in (x for x in facts if isinstance(x, Relation) and x.op == "="):
        sides = [x.density if isinstance(x, g.Under) else x for x in (fact.left, fact.right)]
        halves_ = [(set(x.of), set(x.given)) for x in sides if isinstance(x, Prob)]
        is_symmetry = len(halves_) == 2 and halves_[0] == halves_[1]
        is_density = halves_ and not fact.right.free and any(map(_is_variable, g.unaveraged(fact)))
        if is_symmetry or (is_density and is_ranging) or isinstance(fact.left, g.Applied):
            yield f"{text(fact)} may be meant for all values"


def unrelated(
    m: State, claim: Term, facts: Sequence[Term], meanings: Mapping[s.Node, Term]
) -> Iterator[str]:
    """The givens that may be about the claim under other names: ρ = 0, or E[Xᵣ] = 0 beside X₁."""
    idle = [t.equals(Sym(label(name)), x) for name, x in meanings.items() if name not in m.used]
    own = _averaged(claim)
    for fact in (x for x in (*facts, *idle) if isinstance(x, Relation)):
        names = [x for x in g.symbols_of(fact) if len(name_of(x)) > 1]
        if names and fact.free.isdisjoint(claim.free) and not fact.has(Prob, Stat):
            yield f"nothing says what {text(names[0])} stands for"
        for (root, _), (other, _) in product(sorted(_averaged(fact) - own), sorted(own)):
            if root.partition("_")[0].lower() == other.partition("_")[0].lower():
                yield f"{text(fact)} may be about {text(Sym(other))} too"


def _averaged(term: Term) -> set[tuple[str, int]]:
    """The name and the number of indices of each symbol in a moment."""
    symbols = [x for stat in term.find(Stat) for arg in stat.args for x in g.unaveraged(arg)]
    return {(name_of(x), len(getattr(x, "indices", ()))) for x in symbols}


def _may_be(defined: Term, other: Term) -> bool:
    """Whether a symbol may be the defined one, a value of it or a run that includes it."""
    if name_of(defined).lower() != name_of(other).lower().removesuffix("^2"):
        return False
    if isinstance(defined, t.Idx) and isinstance(other, t.Idx):
        return bool(defined.index.free or other.index.free) or defined.indices == other.indices
    return True


def check_ranges(m: State, claim: Term, whole: Term) -> None:
    """Note a claim about entries beyond the range for which the givens are stated."""
    for subject, (low, high) in m.stated.ranges.items():
        roots = {subject, *[x.root for x in whole.find(t.Idx) if subject in x.index.free]}
        ends = [x.index for x in claim.find(t.Idx) if x.root in roots and x.index != subject]
        ends = [x for x in ends if x.free <= claim.free]
        for run in claim.walk():
            if isinstance(run, t.Sum | t.Prod | g.Entries) and roots & run.free:
                ends += [x for x in (run.low, run.high) if x.free <= claim.free]
        if any(not _size(low) <= _size(x) <= _size(high) for x in ends):
            m.stated.unclear = "the claim goes beyond the range that is given"


def _size(index: Term) -> int:
    """The value of an index if each letter in it is large."""
    if isinstance(index, t.Add):
        return sum(map(_size, index.terms))
    if isinstance(index, t.Neg):
        return -_size(index.arg)
    return _LARGE if index.free else t.whole_value(index) or 0
