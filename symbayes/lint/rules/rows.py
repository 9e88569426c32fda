"""Each row of a rearranged equation is a claim: that it follows from the row before."""

from collections.abc import Iterator
from dataclasses import replace

from symbayes.lint.algebra.atoms import Moment, Root, Total, atoms_in, names_in
from symbayes.lint.algebra.comparing import Comparison, Step
from symbayes.lint.algebra.definitions import Meaning
from symbayes.lint.algebra.explaining import shown
from symbayes.lint.context.table import Equation
from symbayes.lint.rules.attempts import Attempt, outcome_of
from symbayes.lint.rules.by_algebra import judged
from symbayes.lint.rules.failures import Failure
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link
from symbayes.model import terms as t
from symbayes.model.substitution import replaced
from symbayes.model.terms import Idx, Sym, Term

_UNKNOWN = Sym("#unknown")
_MOST_UNKNOWNS = 3


def by_last_row(link: Link) -> Judgement | None:
    """The judgement, or None if the link is not an equation in the symbols of the one before."""
    before, (left, right) = link.site.table.equation, link.terms
    if before is None or left is None or right is None or not _follows(link, before):
        return None
    earlier = before.left - before.right
    is_open = any(side.has(Moment, Total, t.Deriv, t.Integral) for side in (earlier, left, right))
    if (
        is_open
        or not names_in(left - right)
        or Comparison(Step(earlier, left - right)).space.shapes
    ):
        return None
    forwards = list(_solved(earlier, left, right))
    backwards = _solved(left - right, before.left, before.right)
    if any(outcome_of(step) == "agree" for step in (*forwards, *backwards)):
        return Judgement("given", "it follows from the equation before it", agrees=True)
    failed = [step for step in forwards if outcome_of(step) == "differ"]
    # A row that is said to follow may have one symbol mistyped.
    strays = names_in(left - right) - names_in(earlier)
    if not failed or len(strays) > (link.site.chain.joint == "⇒"):
        return None
    failure = Failure(link, Attempt(failed[0]))
    if _is_parallel(failure, before):
        return None
    found = judged(failure)
    reading = f"{shown(left)} = {shown(right)}, given {shown(before.left)} = {shown(before.right)}"
    message = "it does not follow from the equation before it"
    return replace(found, message=message, reading=(reading,), counterexample=None)


def _follows(link: Link, before: Equation) -> bool:
    """Whether the link is the next row, or the next display with few words between."""
    passage, other = link.site.passage, before.passage
    if passage is other:
        return link.site.chain.joint in ("row", "⇒", "⇔")
    is_next = passage.sentence.number - other.sentence.number <= 1
    return is_next and passage.formula.display and not passage.assumed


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


def _is_parallel(failure: Failure, before: Equation) -> bool:
    """Whether the rows differ by just one edit, as two equations of a system may."""
    sides = failure.sides
    return any(
        {one.slip.undone(sides[one.side]), sides[1 - one.side]} == {before.left, before.right}
        for one in failure.possible
    )
