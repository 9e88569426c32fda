"""What it means that the two sides of a step agree at sample points."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from symbayes.lint.algebra.atoms import OfMatrix
from symbayes.lint.algebra.comparing import POINTS, Outcome, Repair, Step, compare
from symbayes.lint.algebra.explaining import is_proved, read_as
from symbayes.lint.algebra.shapes import Shapes, is_spread, is_well_shaped, may_be_row
from symbayes.lint.algebra.slips import slips_of_transpose
from symbayes.lint.rules.attempts import Attempt, is_loose, outcome_of
from symbayes.lint.rules.failures import restates
from symbayes.lint.rules.judgements import Judgement, unchecked
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.mending import mended
from symbayes.lint.rules.sampled import assumed_cases, only_cases_tried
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
    if cases := assumed_cases(link, step):
        return replace(found, message=f"it holds for {cases}, but was not proved")
    notes = (f"it holds up to a constant {step.up_to}",) if step.up_to and link.sign != "∝" else ()
    if not link.site.is_weakened and is_proved(step):
        return replace(found, status="proved", message="it holds by algebra", notes=notes)
    if not is_well_shaped(compare(step).sides, step.shapes):
        return _misshapen(link, step, found)
    if cases := only_cases_tried(link, step):
        return replace(found, message=f"it holds for {cases}, but was not proved")
    message = f"the two sides agree at {POINTS} points with positive values"
    found = replace(found, status="confirmed", message=message, notes=notes)
    return of_matrices(step, found) if compare(step).space.shapes else found


def of_matrices(step: Step, found: Judgement) -> Judgement:
    """A matrix that is never transposed has had symmetric samples, which the step may need."""
    space = compare(step).tried[-1].space
    if space.narrow:
        message = "it holds for square matrices, but was not proved"
        return replace(found, status="undecided", message=message)

    def holds_if_general(names: Iterable[str]) -> bool:
        shapes = space.shapes | Shapes(transposed=frozenset(names))
        return outcome_of(replace(step, shapes=shapes)) == "agree"

    symmetric = sorted(space.shapes.matrices - space.shapes.transposed)
    if not symmetric or holds_if_general(symmetric):
        message = f"the two sides agree at {POINTS} sample vectors and matrices"
        return replace(found, message=message, provisional=True)
    needed = [name for name in symmetric if not holds_if_general([name])] or symmetric
    conditions = tuple(f"{text(Sym(name.rstrip('_')))} is symmetric" for name in needed)
    found = replace(found, message=f"it holds if {', '.join(conditions)}", provisional=True)
    # Of any other matrix, a transpose may have been lost.
    if all(is_spread(name, compare(step).sides) for name in needed):
        return replace(found, status="conditional", conditions=conditions)
    return replace(found, status="undecided")


def _on_trust(link: Link, attempt: Attempt, found: Judgement) -> Judgement | None:
    """The judgement, if the step rests on a declared density or on an unchecked result."""
    step, bindings = attempt.step, attempt.bindings
    if any(one.kind == "law" for one in bindings):
        # The model settles this where it can, since it knows the page's conventions and supports.
        is_open = any(one.families[1:] for one in bindings) and not compare(step).space.shapes
        is_hidden = link.is_first and link.sign == "=" and bool(step.up_to)
        message = "it holds with the declared density, but was not proved"
        return replace(found, message=message, agrees=not is_open and not is_hidden)
    trusted = (one for one in bindings if one.kind == "result" or restates(link, one))
    if passage := getattr(next(trusted, None), "passage", None):
        return replace(found, status="given", message=unchecked(passage))
    return None


def _misshapen(link: Link, step: Step, found: Judgement) -> Judgement:
    """A step that holds only for numbers is wrong if one more transpose makes its shapes fit, and
    suspect if one less or a moved one does."""
    for side, term in enumerate((step.left, step.right)):
        for slip in islice(slips_of_transpose(term), _MOST_FACTORS):
            new = replace(step, left=slip.undone(step.left), right=slip.undone(step.right))
            if is_well_shaped(compare(new).sides, step.shapes) and outcome_of(new) == "agree":
                failure = replace(found, message="its shapes do not fit", agrees=False)
                is_row = may_be_row(slip.old, (step.left, step.right)) or link.site.has_dot_product
                is_lost = isinstance(slip.new, OfMatrix)
                excused = link.site.is_excused or is_row
                evidence = Evidence(hinted=True, mended=is_lost, excused=excused)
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
