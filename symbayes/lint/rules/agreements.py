"""What it means that the two sides of a step agree at sample points."""

from dataclasses import replace
from itertools import islice

from symbayes.lint.algebra.comparing import POINTS, Comparison, Outcome, Repair, Step
from symbayes.lint.algebra.explaining import is_proved, read_as
from symbayes.lint.algebra.shapes import is_well_shaped
from symbayes.lint.algebra.slips import slips_of_transpose
from symbayes.lint.rules.attempts import Attempt, is_loose, outcome_of
from symbayes.lint.rules.failures import is_piecewise, restates
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.mending import mended
from symbayes.lint.rules.weighing import Evidence
from symbayes.model.terms import Sym
from symbayes.printing import text
from symbayes.reader.shapes import call_of

_MOST_FACTORS = 24


def agreement(link: Link, attempt: Attempt, outcome: Outcome) -> Judgement:
    step = attempt.step
    found = Judgement("undecided", "", None, (read_as(step),), attempt.bindings, agrees=True)
    if outcome == "near":
        return replace(found, message="the sides differ by no more than rounding can explain")
    if resting := _on_trust(link, attempt, found):
        return resting
    if doubt := _doubt(link, step):
        return replace(found, message=doubt)
    if outcome == "rounded":
        return replace(found, status="confirmed", message="it is right to the digits shown")
    notes = (f"it holds up to a constant {step.up_to}",) if step.up_to and link.sign != "∝" else ()
    if not link.site.is_weakened and is_proved(step):
        return replace(found, status="proved", message="it holds by algebra", notes=notes)
    if not is_well_shaped(Comparison(step).sides, step.shapes):
        return _misshapen(link, step, found)
    if Comparison(step).space.shapes:
        return replace(found, message="it holds for square matrices, but was not proved")
    if any(is_piecewise(part) for side in (step.left, step.right) for part in side.walk()):
        return replace(found, message="it holds for positive values, but was not proved")
    message = f"the two sides agree at {POINTS} points with positive values"
    return replace(found, status="confirmed", message=message, notes=notes)


def _on_trust(link: Link, attempt: Attempt, found: Judgement) -> Judgement | None:
    """The judgement, if the step rests on a declared density or on an unchecked result."""
    step, bindings = attempt.step, attempt.bindings
    if any(one.kind == "law" for one in bindings):
        # The model settles this where it can, since it knows the page's conventions and supports.
        is_open = any(one.families[1:] for one in bindings) and not Comparison(step).space.shapes
        is_hidden = link.is_first and link.sign == "=" and bool(step.up_to)
        message = "it holds with the declared density, but was not proved"
        return replace(found, message=message, agrees=not is_open and not is_hidden)
    trusted = (one for one in bindings if one.kind == "result" or restates(link, one))
    if passage := getattr(next(trusted, None), "passage", None):
        message = f"it follows from line {passage.line}, which was not checked"
        return replace(found, status="given", message=message)
    return None


def _misshapen(link: Link, step: Step, found: Judgement) -> Judgement:
    """A step that holds only for numbers is wrong if one more transpose makes its shapes fit."""
    for side, term in enumerate((step.left, step.right)):
        for slip in islice(slips_of_transpose(term), _MOST_FACTORS):
            new = replace(step, left=slip.undone(step.left), right=slip.undone(step.right))
            if is_well_shaped(Comparison(new).sides, step.shapes) and outcome_of(new) == "agree":
                failure = replace(found, message="its shapes do not fit", agrees=False)
                evidence = Evidence(mended=True, excused=link.site.is_excused)
                return mended(failure.weighed(evidence), link, step, [Repair(side, slip)])
    return replace(found, message="it holds for numbers, but its shapes do not fit")


def _doubt(link: Link, step: Step) -> str | None:
    """Why sides that agree may still not mean the same."""
    if link.left.patchy or link.right.patchy:
        return "its algebra holds, but a part of it could not be read"
    has_head = link.site.density or call_of(link.site.chain.sides[0].node)
    if step.up_to and not (has_head and is_loose(link)):
        return f"it holds up to a {step.up_to} that is free of {text(Sym(min(step.variables)))}"
    return None
