"""A step judged by algebra alone, with as few of the page's definitions as it needs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from symbayes.errors import SymbayesError
from symbayes.lint.algebra.aligning import is_apart, substitutions
from symbayes.lint.algebra.atoms import Unknown
from symbayes.lint.algebra.chances import chance_meanings
from symbayes.lint.algebra.comparing import POINTS, Comparison, Outcome, Repair, Step
from symbayes.lint.algebra.conventions import in_each_convention
from symbayes.lint.algebra.explaining import is_proved, read_as, shown, witness
from symbayes.lint.algebra.shapes import is_well_shaped
from symbayes.lint.algebra.slips import cancels_more, slips_of_transpose
from symbayes.lint.context.statements import chains
from symbayes.lint.rules.attempts import Attempt, attempts, is_loose, outcome_of, repairs_of
from symbayes.lint.rules.failures import Failure, is_piecewise, restates
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.mending import mended
from symbayes.lint.rules.retyping import as_meant, retyped
from symbayes.lint.rules.weighing import Evidence
from symbayes.model import functions as f
from symbayes.model.terms import Call, Sym, Term
from symbayes.printing import text
from symbayes.reader.shapes import call_of
from symbayes.verification.verdicts import Edit

_MOST_FACTORS = 24
_OF_CHANCES = ("sign", "order", "operation")
"""The slips that independence cannot mimic."""


def by_algebra(link: Link) -> Judgement | None:
    """The judgement, or None if a side has no term or the relation is not one of equality."""
    left, right = link.terms
    if left is None or right is None or link.sign not in ("=", "≈", "∝"):
        return None
    failed: list[Attempt] = []
    for attempt in attempts(link, left, right):
        outcome = outcome_of(attempt.step)
        if outcome == "differ":
            failed.append(attempt)
        elif outcome != "unknown":
            # A slip may be in the very factor that would otherwise pass for a constant left out.
            is_excuse = attempt.step.up_to and failed and not is_loose(link)
            exact = _failure(link, failed) if is_excuse else None
            if exact and exact.evidence and exact.evidence.mended:
                return exact
            return _agreement(link, attempt, outcome)
    if not failed:
        return Judgement("undecided", "no values were found at which to compare the sides")
    found = _in_another_reading(link, failed) or _failure(link, failed)
    if found.evidence and not found.is_alarm:
        found = _by_chances(link, failed[0]) or found
    if found.evidence and not found.is_alarm and not link.is_first:
        found = _beside_a_substitution(link, failed[0]) or found
    return (_when_retyped(link, failed) or found) if found.status == "refuted" else found


def _by_chances(link: Link, attempt: Attempt) -> Judgement | None:
    """The step with its densities tied by the sum and product rules, if it then holds or slips."""
    sides = attempt.step.left, attempt.step.right
    steps = [replace(attempt.step, meanings=meanings) for meanings in chance_meanings(sides)]
    if any(outcome_of(step) == "agree" for step in steps):
        message = "it holds for a sample joint distribution, but was not proved"
        return Judgement("undecided", message, reading=(read_as(attempt.step),), agrees=True)
    for step in (step for step in steps if outcome_of(step) == "differ"):
        found = (one for one in repairs_of(step, link.site.terms) if one.slip.kind in _OF_CHANCES)
        if repairs := [
            x for x in found if not cancels_more(x.slip.undone(sides[x.side]), sides[x.side])
        ]:
            message = "it breaks the rules of probability"
            failure = Judgement("undecided", message, link.right.span, (read_as(step),))
            is_put = link.is_first and (
                link.site.passage.assumed or not link.terms[0] or not link.terms[0].has(Unknown)
            )
            evidence = Evidence(mended=True, doubted=is_put, excused=link.site.is_excused)
            return mended(failure.weighed(evidence), link, step, repairs)
    return None


def _beside_a_substitution(link: Link, attempt: Attempt) -> Judgement | None:
    """A slip in a step that also puts a formula for a symbol that the page has not defined."""
    step = replace(attempt.step, meanings=substitutions(attempt.step.left, attempt.step.right))
    if not step.meanings or any(Comparison(step).strays) or outcome_of(step) != "differ":
        return None
    failure = Failure(link, Attempt(step))
    if not any(is_apart(one.slip, step) for one in failure.telling[:1]):
        return None
    notes = tuple(f"taking {shown(one.head)} for {shown(one.value)}" for one in step.meanings)
    return replace(judged(failure), notes=notes, step=None)


def _when_retyped(link: Link, failed: Sequence[Attempt]) -> Judgement | None:
    for meant in retyped(link):
        with suppress(SymbayesError):
            site = replace(link.site, chain=chains(meant.text, link.site.chain.macros)[0])
            left, right = site.terms.sides[0], site.terms.sides[-1]
            if left is not None and right is not None and _holds_with(left, right, failed):
                return as_meant(link, meant)
    return None


def _holds_with(left: Term, right: Term, failed: Sequence[Attempt]) -> bool:
    """Whether one of the failed attempts succeeds with these sides."""
    steps = (replace(one.step, left=left, right=right) for one in failed[:6])
    return any(outcome_of(step) not in ("differ", "unknown") for step in steps)


def _agreement(link: Link, attempt: Attempt, outcome: Outcome) -> Judgement:
    step, bindings = attempt.step, attempt.bindings
    found = Judgement("undecided", "", None, (read_as(step),), bindings, agrees=True)
    trusted = [one for one in bindings if one.kind == "result" or restates(link, one)]
    if outcome == "near":
        return replace(found, message="the sides differ by no more than rounding can explain")
    if any(one.kind == "law" for one in bindings):
        # The model settles this where it can, since it knows the page's conventions and supports.
        is_open = any(one.families[1:] for one in bindings) and not Comparison(step).space.shapes
        is_hidden = link.is_first and link.sign == "=" and bool(step.up_to)
        message = "it holds with the declared density, but was not proved"
        return replace(found, message=message, agrees=not is_open and not is_hidden)
    if trusted and trusted[0].passage:
        message = f"it follows from line {trusted[0].passage.line}, which was not checked"
        return replace(found, status="given", message=message)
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


def _other_readings(link: Link, step: Step) -> Iterator[tuple[Term | None, Term | None, str]]:
    for terms in link.site.others(link):
        left, right = (terms.sides[place] for place in link.places or ())
        yield left, right, " and ".join(terms.notes)
    for base in (2, 10):
        left, right = (_to_base(side, base) for side in (step.left, step.right))
        yield left, right, f"logarithms to base {base}"


def _to_base(term: Term, base: int) -> Term:
    inner = term.map(lambda part: _to_base(part, base))
    return inner / f.log(base) if isinstance(term, Call) and term.name == "log" else inner


def _in_another_reading(link: Link, failed: Sequence[Attempt]) -> Judgement | None:
    for left, right, how in _other_readings(link, failed[0].step):
        if left is None or right is None or (left, right) == link.terms:
            continue
        if _holds_with(left, right, failed):
            message = f"it fails as read, but holds with {how}"
            return Judgement("undecided", message, link.right.span, agrees=True)
    declared = [one.step for one in failed if any(x.kind == "law" for x in one.bindings)]
    if any(outcome_of(x) == "agree" for step in declared[:4] for x in in_each_convention(step)):
        message = "it fails as read, but holds with a distribution in another convention"
        return Judgement("undecided", message, link.right.span, agrees=True)
    return None


def _failure(link: Link, failed: Sequence[Attempt]) -> Judgement:
    """The failure that says the most, among those in which the sides have most in common."""
    loose = [one for one in failed if bool(one.step.up_to) == is_loose(link)]
    # After a ∝, the sides need only be proportional, and in the likeliest variables.
    failed = [one for one in loose if one.step.variables == loose[0].step.variables] or failed
    ranked = sorted(
        (Failure(link, one) for one in failed), key=lambda one: (one.has_values, one.strangeness)
    )
    found = []
    closest = min(ranked, key=lambda one: one.strangeness)
    tried = [ranked[0], *([closest] if closest is not ranked[0] else ranked[1:2])]
    for failure in chain(tried, _read_otherwise(ranked[0])):
        found.append(judged(failure))
        if found[-1].status == "refuted":
            return found[-1]
    return next((one for one in found if one.is_alarm), found[0])


def _read_otherwise(failure: Failure) -> Iterator[Failure]:
    """A failure between sides with the same symbols, in the likeliest other readings."""
    link, attempt = failure.link, failure.attempt
    for terms in link.site.others(link)[:2] if not failure.strangeness else ():
        left, right = (terms.sides[place] for place in link.places or ())
        if left and right and (left, right) != link.terms:
            step = replace(attempt.step, left=left, right=right)
            if outcome_of(step) == "differ":
                yield Failure(link, replace(attempt, step=step), terms)


def judged(failure: Failure) -> Judgement:
    link, step = failure.link, failure.attempt.step
    message = "the two sides are not proportional" if step.up_to else "the two sides differ"
    found = Judgement(
        "undecided",
        message,
        link.right.span,
        (read_as(step),),
        failure.attempt.bindings,
        counterexample=witness(failure.comparison),
        step=None if failure.strangeness or failure.has_values or failure.is_no_claim else step,
    ).weighed(failure.evidence())
    if (value := failure.rounded_value) and link.right.span and not step.meanings:
        edits = (Edit(link.right.span, value),)
        return replace(found, edits=edits, help=f"{value} makes it true (confirmed)")
    repairs = failure.telling or failure.possible
    return mended(found, link, step, repairs) if repairs else found
