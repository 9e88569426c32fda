"""Each row of a rearranged equation is a claim: that it follows from the row before."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbayes.lint.algebra.atoms import (
    Moment,
    Root,
    Total,
    atoms_in,
    names_in,
    size,
)
from symbayes.lint.algebra.comparing import Repair, Step, compare
from symbayes.lint.algebra.definitions import Meaning
from symbayes.lint.context.table import Equation
from symbayes.lint.rules.attempts import Attempt, outcome_of, repairs_of
from symbayes.lint.rules.by_algebra import judged
from symbayes.lint.rules.failures import Failure
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.mending import mended
from symbayes.lint.rules.solutions import as_solution, follows, is_set_to_zero, reading
from symbayes.lint.rules.usual_facts import saving_fact
from symbayes.lint.rules.weighing import Evidence
from symbayes.model import terms as t
from symbayes.model.substitution import replaced
from symbayes.model.terms import Idx, Sym, Term

_UNKNOWN = Sym("#unknown")
_MOST_UNKNOWNS = 3
_TELLING_SIZE = 14
_OF_ROWS = ("sign", "power", "one")
_FOLLOWS = Judgement("given", "it follows from the equation before it", agrees=True)


def by_last_row(link: Link) -> Judgement | None:
    """The judgement, or None if the link is not an equation in the symbols of the one before."""
    equations, (left, right) = link.site.table.equations, link.terms
    if not equations or left is None or right is None:
        return None
    before = equations[0]
    found = as_solution(link)
    if found or not follows(link, before) or (before.unknown and not is_set_to_zero(link)):
        return found
    if before.passage is not link.site.passage and link.site.turns_to_another_case:
        return None
    found = _rearranged(link, left, right, before) or _at_a_root(link, left, right, before)
    if found is None or found.agrees:
        return found
    message = "it does not follow from the equation before it"
    return replace(found, message=message, reading=(reading(link, before),), step=None)


def _rearranged(link: Link, left: Term, right: Term, before: Equation) -> Judgement | None:
    """Whether the row only moves terms across, or would with one slip undone in its display."""
    gap = before.left - before.right
    if names_in(left - right) != names_in(gap) or size(gap) < _TELLING_SIZE:
        return None
    shapes = link.site.table.shapes.within(names_in(gap))
    steps = [Step(left, other, shapes=shapes) for other in (right + gap, right - gap)]
    if any(outcome_of(step) == "agree" for step in steps):
        return _FOLLOWS
    rows = (left, right, *((before.left, before.right) * (before.passage is link.site.passage)))
    inside = {id(part) for side in rows for part in side.walk() if part is not side}
    inside |= {id(side) for side in rows if isinstance(side, t.Add)}
    for step in (one for one in steps if outcome_of(one) == "differ"):
        found = [x for x in repairs_of(step, link.site.terms) if x.slip.kind in _OF_ROWS]
        repairs = [one for one in found if id(one.slip.old) in inside]
        if repairs and not _is_parallel((left, right), repairs, before):
            evidence = Evidence(mended=True, excused=link.site.is_excused)
            failure = Judgement("undecided", "", link.right.span).weighed(evidence)
            return mended(failure, link, step, repairs)
    return None


def _at_a_root(link: Link, left: Term, right: Term, before: Equation) -> Judgement | None:
    """Whether the row holds where the one before it does, or the other way round."""
    earlier, later = before.left - before.right, left - right
    is_open = any(side.has(Moment, Total, t.Deriv, t.Integral) for side in (earlier, later))
    if is_open or not names_in(later) or compare(Step(earlier, later)).space.shapes:
        return None
    forwards = list(_solved(earlier, left, right))
    backwards = _solved(later, before.left, before.right)
    if any(outcome_of(step) == "agree" for step in (*forwards, *backwards)):
        return _FOLLOWS
    failed = [step for step in forwards if outcome_of(step) == "differ"]
    # A row that is said to follow may have one symbol mistyped.
    if not failed or len(names_in(later) - names_in(earlier)) > (link.site.chain.joint == "⇒"):
        return None
    if saving_fact(failed[0]):
        return None
    failure = Failure(link, Attempt(failed[0]))
    is_parallel = _is_parallel((left, right), failure.possible, before)
    return None if is_parallel else replace(judged(failure), counterexample=None)


def _solved(equation: Term, left: Term, right: Term) -> Iterator[Step]:
    """The step from left to right, for each of a few symbols put so that the equation is 0."""
    shared = names_in(equation)
    atoms = [one for side in (left, right) for one in atoms_in(side) if isinstance(one, Sym | Idx)]
    limits = [part for part in equation.walk() if isinstance(part, t.Sum | t.Prod)]
    fixed = {symbol for part in limits for symbol in (part.var, *part.high.free)}
    unknowns = [
        one for one in dict.fromkeys(atoms) if names_in(one) <= shared and not one.free & fixed
    ]
    for unknown in unknowns[:_MOST_UNKNOWNS]:
        root = Root(replaced(equation, {unknown: _UNKNOWN}), _UNKNOWN)
        yield Step(left, right, (Meaning(unknown, root),))


def _is_parallel(sides: Sequence[Term], repairs: Sequence[Repair], before: Equation) -> bool:
    """Whether the rows differ by just one edit, as two equations of a system may."""
    return any({*map(one.slip.undone, sides)} == {before.left, before.right} for one in repairs)
