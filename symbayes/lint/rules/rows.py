"""Each row of a rearranged equation is a claim: that it follows from the row before."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from symbayes.lint.algebra.atoms import (
    Moment,
    Root,
    Total,
    Unknown,
    atoms_in,
    name_of,
    names_in,
    size,
)
from symbayes.lint.algebra.comparing import Comparison, Repair, Step
from symbayes.lint.algebra.definitions import Expander, Meaning
from symbayes.lint.algebra.explaining import shown
from symbayes.lint.algebra.slips import Slip, cancels_more
from symbayes.lint.context import wording
from symbayes.lint.context.table import Equation
from symbayes.lint.rules.attempts import Attempt, outcome_of, repairs_of, slips_in, with_definitions
from symbayes.lint.rules.bindings import solved
from symbayes.lint.rules.by_algebra import judged
from symbayes.lint.rules.failures import Failure
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.mending import mended
from symbayes.lint.rules.weighing import Evidence
from symbayes.model import terms as t
from symbayes.model.parts import root_of
from symbayes.model.substitution import replaced
from symbayes.model.terms import Idx, Sym, Term

_UNKNOWN = Sym("#unknown")
_MOST_UNKNOWNS = 3
_NEAR = 4
"""How many sentences after an equation its solution may come."""
_TELLING_SIZE = 7
_MARKS = re.compile(r"(?i)hat|star|_(?:mle?|map|ols|ls|ridge)$")


def by_last_row(link: Link) -> Judgement | None:
    """The judgement, or None if the link is not an equation in the symbols of the one before."""
    equations, (left, right) = link.site.table.equations, link.terms
    if not equations or left is None or right is None:
        return None
    if found := _as_solution(link, equations):
        return found
    before = equations[0]
    if not _follows(link, before) or (before.unknown and not _is_zero(link)):
        return None
    earlier = before.left - before.right
    if found := _as_rearranged(link, before):
        return found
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
    reading = _reading(link, before)
    message = "it does not follow from the equation before it"
    return replace(found, message=message, reading=(reading,), counterexample=None, step=None)


def _as_rearranged(link: Link, before: Equation) -> Judgement | None:
    """Whether the row only moves terms across, or would with one slip undone."""
    left, right = link.terms
    assert left and right
    gap = before.left - before.right
    same = (Step(left, right + gap), Step(left, right - gap))
    steps = [replace(x, shapes=link.site.table.shapes.within(names_in(gap))) for x in same]
    if names_in(left - right) != names_in(gap) or size(gap) < 2 * _TELLING_SIZE:
        return None
    if any(outcome_of(step) == "agree" for step in steps):
        return Judgement("given", "it follows from the equation before it", agrees=True)
    own = {id(part) for side in (left, right) for part in side.walk()}
    for step in (one for one in steps if outcome_of(one) == "differ"):
        found = [x for x in repairs_of(step, link.site.terms) if id(x.slip.old) in own]
        repairs = [
            x
            for x in found
            if x.slip.kind in ("sign", "power", "one") and x.slip.old not in (left, right)
        ]
        is_parallel = any(
            {x.slip.undone(left), x.slip.undone(right)} == {before.left, before.right}
            for x in repairs
        )
        if repairs and not is_parallel:
            message = "it does not follow from the equation before it"
            failure = Judgement("undecided", message, link.right.span, (_reading(link, before),))
            evidence = Evidence(mended=True, excused=link.site.is_excused)
            return mended(failure.weighed(evidence), link, step, repairs)
    return None


def _reading(link: Link, before: Equation) -> str:
    row = " = ".join(shown(side) for side in link.terms if side)
    return f"{row}, given {shown(before.left)} = {shown(before.right)}"


def _is_zero(link: Link) -> bool:
    """Whether the derivative before the link has been set to 0, by a sign or in words."""
    return link.site.chain.joint == "⇒" or bool(
        wording.SET_TO_ZERO.search(link.site.passage.around)
    )


def _as_solution(link: Link, equations: Sequence[Equation]) -> Judgement | None:
    """Whether θ̂ = … solves an equation in θ that the page has just arrived at."""
    meaning = solved(link.terms[0], link.terms[1]) if link.terms[1] else None
    failures = []
    for equation in equations if meaning and isinstance(meaning.head, Sym | Idx) else ():
        assert meaning
        attempt = _with_solution(equation, meaning, link)
        outcome = attempt and outcome_of(attempt.step)
        if outcome in ("agree", "near"):
            return Judgement("given", "it solves the equation before it", agrees=True)
        failures += [(attempt, equation)] if attempt and outcome == "differ" else []
    for attempt, equation in failures[:1]:
        step = attempt.step
        slips = [x for x in slips_in(step, step.meanings[0]) if _is_slip(x, link)]
        message = f"it does not solve the equation on line {equation.passage.line}"
        reading = _reading(link, equation)
        found = Judgement("undecided", message, link.right.span, (reading,), attempt.bindings)
        # An estimate may be corrected for its bias, and need not be a root at all.
        is_root = bool(wording.SET_TO_ZERO.search(link.site.passage.around)) or _follows(
            link, equation
        )
        is_biased = all(one.kind == "one" for one in slips)
        evidence = Evidence(
            hinted=is_root, mended=is_root and not is_biased, excused=link.site.is_excused
        )
        if slips and size(step.left) + size(step.right) >= _TELLING_SIZE:
            return mended(found.weighed(evidence), link, step, [Repair(1, one) for one in slips])
    return None


def _with_solution(equation: Equation, meaning: Meaning, link: Link) -> Attempt | None:
    """The equation with the solution put in, if that leaves no symbol on one side alone."""
    sides = equation.left, equation.right
    atoms = {one for side in sides for one in atoms_in(side) if isinstance(one, Sym | Idx)}
    unknowns = (
        [meaning.head]
        if meaning.head in atoms
        else [x for x in atoms if _is_estimate(meaning.head, x)]
    )
    is_near = link.site.passage.sentence.number - equation.passage.sentence.number <= _NEAR
    if (
        len(unknowns) != 1
        or not is_near
        or any(
            side.has(Moment, Total, t.Deriv, t.Integral, Unknown)
            for side in (*sides, meaning.value)
        )
    ):
        return None
    is_own = equation.unknown and _is_estimate(meaning.head, equation.unknown, or_same=True)
    if (not is_own and (equation.unknown or not _follows(link, equation))) or solved(
        sides[0], t.ONE
    ):
        return None
    whole = t.Vec(sides)
    for attempt in islice(with_definitions(whole, meaning.value, link.site.table), 4):
        meanings = [x for x in attempt.step.meanings if x.head not in (*unknowns, meaning.head)]
        expand = Expander(meanings)
        if names_in(expand(meaning.value)) <= names_in(expand(whole)) - names_in(unknowns[0]):
            put = (Meaning(unknowns[0], meaning.value), *meanings)
            return replace(
                attempt, step=replace(attempt.step, left=sides[0], right=sides[1], meanings=put)
            )
    return None


def _is_estimate(head: Term, unknown: Term, *, or_same: bool = False) -> bool:
    """Whether one is the other with a hat, a star or a label such as ML."""
    mine, theirs = (name_of(root_of(one)) for one in (head, unknown))
    is_alike = getattr(head, "indices", ()) == getattr(unknown, "indices", ())
    return (
        is_alike and _MARKS.sub("", mine) == _MARKS.sub("", theirs) and (or_same or mine != theirs)
    )


def _is_slip(slip: Slip, link: Link) -> bool:
    side = link.terms[1]
    assert side
    return slip.kind not in ("omission", "factor") and not cancels_more(slip.undone(side), side)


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
