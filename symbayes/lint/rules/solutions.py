"""An estimate that follows an equation is a claim: that it solves the equation."""

import re
from dataclasses import replace
from itertools import islice

from symbayes.lint.algebra.atoms import (
    Total,
    Unknown,
    atoms_in,
    name_of,
    names_in,
    size,
)
from symbayes.lint.algebra.comparing import Repair
from symbayes.lint.algebra.definitions import Expander, Meaning
from symbayes.lint.algebra.explaining import shown
from symbayes.lint.context import wording
from symbayes.lint.context.table import Equation
from symbayes.lint.rules.attempts import Attempt, outcome_of, slips_in, with_definitions
from symbayes.lint.rules.bindings import solved
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.mending import mended
from symbayes.lint.rules.weighing import Evidence
from symbayes.model import terms as t
from symbayes.model.parts import root_of
from symbayes.model.terms import Idx, Sym, Term

_NEAR = 4
"""How many sentences after an equation its solution may come."""
_TELLING_SIZE = 7
_MARKS = re.compile(r"(?i)hat|star|_(?:mle?|map|ols|ls|ridge)$")


def as_solution(link: Link) -> Judgement | None:
    """Whether θ̂ = … solves an equation in θ that the page has just arrived at."""
    left, right = link.terms
    meaning = solved(left, right) if right else None
    if meaning is None or not isinstance(meaning.head, Sym | Idx):
        return None
    tried = ((one, _with_solution(one, meaning, link)) for one in link.site.table.equations)
    outcomes = [(one, attempt, outcome_of(attempt.step)) for one, attempt in tried if attempt]
    for equation in (one for one, _, outcome in outcomes if outcome in ("agree", "near")):
        link.site.table.equations.remove(equation)
        return Judgement("given", "it solves the equation before it", agrees=True)
    failed = ((one, attempt) for one, attempt, outcome in outcomes if outcome == "differ")
    return next((_failure(link, *pair) for pair in failed), None)


def _failure(link: Link, equation: Equation, attempt: Attempt) -> Judgement | None:
    step, solution = attempt.step, attempt.step.meanings[0]
    slips = (one for one in slips_in(step, solution) if one.kind not in ("factor", "symbol"))
    repairs = [Repair(1, one) for one in slips if one.is_likely(solution.value)]
    if not repairs or size(step.left) + size(step.right) < _TELLING_SIZE:
        return None
    message = f"it does not solve the equation on line {equation.passage.line}"
    found = Judgement("undecided", message, link.right.span, (reading(link, equation),))
    # An estimate may be corrected for its bias, and need not be a root at all.
    is_root = is_set_to_zero(link) or follows(link, equation)
    is_plain = any(one.slip.kind != "one" for one in repairs)
    is_excused = link.site.is_excused or link.site.turns_to_another_case
    evidence = Evidence(hinted=is_root, mended=is_root and is_plain, excused=is_excused)
    return mended(replace(found, rests_on=attempt.bindings).weighed(evidence), link, step, repairs)


def _with_solution(equation: Equation, meaning: Meaning, link: Link) -> Attempt | None:
    """The equation with the solution put in, if that has no symbol that the equation lacks."""
    whole, unknown = t.Vec((equation.left, equation.right)), _unknown(equation, meaning.head, link)
    is_open = any(x.has(Total, t.Deriv, t.Integral, Unknown) for x in (whole, meaning.value))
    if unknown is None or is_open or solved(equation.left, t.ONE):
        return None
    for attempt in islice(with_definitions(whole, meaning.value, link.site.table), 4):
        meanings = [x for x in attempt.step.meanings if x.head not in (unknown, meaning.head)]
        expand = Expander(meanings)
        if names_in(expand(meaning.value)) <= names_in(expand(whole)) - names_in(unknown):
            put = (Meaning(unknown, meaning.value), *meanings)
            step = replace(attempt.step, left=equation.left, right=equation.right, meanings=put)
            return replace(attempt, step=step)
    return None


def _unknown(equation: Equation, estimate: Term, link: Link) -> Term | None:
    """The symbol of the equation that the estimate is of, if it may be meant to solve it."""
    if equation.unknown:
        is_near = link.site.passage.sentence.number - equation.passage.sentence.number <= _NEAR
        is_meant = is_near and _unmarked(estimate) == _unmarked(equation.unknown)
    else:
        is_meant = follows(link, equation)
    atoms = {one for one in atoms_in(equation.left - equation.right) if isinstance(one, Sym | Idx)}
    alike = [one for one in atoms if _unmarked(one) == _unmarked(estimate)]
    alike = [one for one in alike if one == estimate] or alike
    return alike[0] if is_meant and len(alike) == 1 else None


def _unmarked(symbol: Term) -> tuple[object, ...]:
    """What θ, θ̂, θ* and θ_ML have in common."""
    return _MARKS.sub("", name_of(root_of(symbol))), *getattr(symbol, "indices", ())


def follows(link: Link, before: Equation) -> bool:
    """Whether the link is the next row, or the next display with few words between."""
    passage, other = link.site.passage, before.passage
    if passage is other:
        return link.site.chain.joint in ("row", "⇒", "⇔")
    is_next = passage.sentence.number - other.sentence.number <= 1
    return is_next and passage.formula.display and not passage.assumed


def is_set_to_zero(link: Link) -> bool:
    """Whether the derivative before the link has been set to 0, by a sign or in words."""
    is_said = wording.SET_TO_ZERO.search(link.site.passage.around) is not None
    return is_said or link.site.chain.joint == "⇒"


def reading(link: Link, before: Equation) -> str:
    row = " = ".join(shown(side) for side in link.terms if side)
    return f"{row}, given {shown(before.left)} = {shown(before.right)}"
