"""A step judged by algebra alone, with as few of the page's definitions as it needs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from symbayes.lint.algebra.aligning import is_apart, substitutions
from symbayes.lint.algebra.atoms import Unknown
from symbayes.lint.algebra.chances import chance_meanings, is_one_joint
from symbayes.lint.algebra.comparing import Step, compare
from symbayes.lint.algebra.explaining import read_as, shown, witness
from symbayes.lint.rules.agreements import agreement
from symbayes.lint.rules.attempts import Attempt, attempts, is_loose, outcome_of, repairs_of
from symbayes.lint.rules.failures import Failure
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.mending import mended
from symbayes.lint.rules.rereading import in_another_reading, when_retyped
from symbayes.lint.rules.usual_facts import saving_fact
from symbayes.lint.rules.weighing import Evidence
from symbayes.verification.verdicts import Edit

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
            return agreement(link, attempt, outcome)
    if not failed:
        return Judgement("undecided", "no values were found at which to compare the sides")
    return in_another_reading(link, failed) or _weighed(link, failed)


def _weighed(link: Link, failed: Sequence[Attempt]) -> Judgement:
    """The failure as it stands, or else with what more a reader would take for granted."""
    found = _failure(link, failed)
    for rule in (_by_chances, _beside_a_substitution):
        if found.evidence and not found.is_alarm:
            found = rule(link, failed[0]) or found
    for attempt in (failed[0], *failed[1:][-1:]) if found.is_alarm else ():
        if fact := saving_fact(attempt.step):
            message, reading = f"it holds only if {fact}", (read_as(attempt.step),)
            return Judgement("undecided", message, None, reading, attempt.bindings, agrees=True)
    return (when_retyped(link, failed) or found) if found.status == "refuted" else found


def _by_chances(link: Link, attempt: Attempt) -> Judgement | None:
    """The step with its densities tied by the sum and product rules, if it then holds or slips."""
    sides = attempt.step.left, attempt.step.right
    steps = [replace(attempt.step, meanings=meanings) for meanings in chance_meanings(sides)]
    for step in (step for step in steps if outcome_of(step) == "agree"):
        message = "it holds for sample joint distributions"
        found = Judgement("confirmed", message, reading=(read_as(attempt.step),), agrees=True)
        is_patchy = link.left.patchy or link.right.patchy
        if step is steps[0] and is_one_joint(sides) and not is_patchy and _is_as_meant(link, step):
            return replace(found, provisional=True)
        return replace(found, status="undecided", message=f"{message}, but was not proved")
    for step in (step for step in steps if outcome_of(step) == "differ"):
        slips = (one for one in repairs_of(step, link.site.terms) if one.slip.kind in _OF_CHANCES)
        if repairs := [one for one in slips if one.slip.is_likely(sides[one.side])]:
            message = "it breaks the rules of probability"
            failure = Judgement("undecided", message, link.right.span, (read_as(step),))
            is_put = link.is_first and (link.site.passage.assumed or not sides[0].has(Unknown))
            evidence = Evidence(mended=True, doubted=is_put, excused=link.site.is_excused)
            return mended(failure.weighed(evidence), link, step, repairs)
    return None


def _is_as_meant(link: Link, step: Step) -> bool:
    """Whether the step is exact, or leaves out only what the density at its head may."""
    return not step.up_to or (
        link.site.density is not None and link.site.density.of[0] in step.variables
    )


def _beside_a_substitution(link: Link, attempt: Attempt) -> Judgement | None:
    """A slip in a step that also puts a formula for a symbol that the page has not defined."""
    step = replace(attempt.step, meanings=substitutions(attempt.step.left, attempt.step.right))
    if link.is_first or not step.meanings or any(compare(step).strays):
        return None
    if outcome_of(step) != "differ":
        return None
    failure = Failure(link, Attempt(step))
    if not any(is_apart(one.slip, step) for one in failure.telling[:1]):
        return None
    notes = tuple(f"taking {shown(one.head)} for {shown(one.value)}" for one in step.meanings)
    return replace(judged(failure), notes=notes, step=None)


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
    is_alike = not failure.strangeness and not failure.is_arithmetic
    for terms in link.site.others(link)[:2] if is_alike else ():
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
