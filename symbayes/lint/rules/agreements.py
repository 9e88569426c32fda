"""What it means that the two sides of a step agree at sample points."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from symbayes.lint.algebra.atoms import Moment, OfMatrix, names_in
from symbayes.lint.algebra.comparing import POINTS, Outcome, Repair, Step, compare
from symbayes.lint.algebra.explaining import is_proved, read_as
from symbayes.lint.algebra.shapes import Shapes, is_spread, is_well_shaped, may_be_row
from symbayes.lint.algebra.slips import slips_of_transpose
from symbayes.lint.context.symbols import letter
from symbayes.lint.rules.attempts import Attempt, is_loose, outcome_of
from symbayes.lint.rules.failures import is_piecewise, restates
from symbayes.lint.rules.judgements import Judgement, unchecked
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.mending import mended
from symbayes.lint.rules.weighing import Evidence
from symbayes.model import terms as t
from symbayes.model.parts import is_call, signed_factors
from symbayes.model.terms import Sym, Term
from symbayes.printing import text
from symbayes.reader.shapes import call_of

_MOST_FACTORS = 24
_SIGNED = ("x", "y", "z", "mu", "rho", "c")
"""Letters that are commonly used for numbers of either sign."""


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
    if not is_well_shaped(compare(step).sides, step.shapes):
        return _misshapen(link, step, found)
    if cases := _only_cases_tried(link, step):
        return replace(found, message=f"it holds for {cases}, but was not proved")
    message = f"the two sides agree at {POINTS} points with positive values"
    found = replace(found, status="confirmed", message=message, notes=notes)
    return _of_matrices(step, found) if compare(step).space.shapes else found


def _of_matrices(step: Step, found: Judgement) -> Judgement:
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


def _only_cases_tried(link: Link, step: Step) -> str | None:
    """The cases that sample points cover, if the step says more than they can show."""
    parts = [*step.left.walk(), *step.right.walk()]
    matrices = compare(step).space.shapes.matrices
    of_numbers = [part for part in parts if not names_in(part) & matrices]
    if any(is_piecewise(part) or _loses_a_sign(part) for part in of_numbers):
        return "positive values"
    is_improper = any(t.INF in part.children() for part in parts if isinstance(part, t.Binder))
    if is_improper and _has_stated_range(link, names_in(step.left)):
        return "the values at which it converges"
    free = _outside_moments(step.left) | _outside_moments(step.right)
    moments = (one for one in parts if isinstance(one, Moment))
    is_idle = any(names_in(one) and names_in(one) <= free - one.held for one in moments)
    return "constants" if is_idle else None


def _loses_a_sign(part: Term) -> bool:
    """Whether it is the root or the logarithm of a square of what may be negative."""
    if not is_call(part, "sqrt", "log"):
        return False
    squares = (one for one, _ in signed_factors(part.children()[0]) if isinstance(one, t.Pow))
    bases = (one.base for one in squares if one.exponent == t.TWO)
    return any(not isinstance(x, Sym) or letter(x.name) in _SIGNED for x in bases)


def _has_stated_range(link: Link, names: frozenset[str]) -> bool:
    """Whether the sentence bounds one of the symbols by anything but 0, which samples ignore."""
    table, sentence = link.site.table, link.site.passage.sentence.number
    near = (x for x in (*table.local, *table.conditions) if x.sentence == sentence)
    return any(x.kind == "condition" and x.names & names and x.right.strip() != "0" for x in near)


def _outside_moments(term: Term) -> frozenset[str]:
    if isinstance(term, Moment):
        return frozenset()
    inner = term.children()
    return frozenset[str]().union(*map(_outside_moments, inner)) if inner else names_in(term)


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
