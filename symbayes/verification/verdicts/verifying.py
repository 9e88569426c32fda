"""`verify`: read a claim, judge it, and look for a repair."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from symbayes import bridge, budget, stack
from symbayes.errors import ModelError, OutOfTime, SymbayesError, TooLarge
from symbayes.model.terms import Relation, Term
from symbayes.printing import text
from symbayes.reader import (
    Context,
    Conventions,
    Link,
    ReadError,
    Reading,
    Side,
    Span,
    read_claim,
    read_givens,
)
from symbayes.reader.glosses import apart, in_plain_words, may_be_idle
from symbayes.verification.verdicts.general import verify_general
from symbayes.verification.verdicts.matrix_route import with_matrices
from symbayes.verification.verdicts.readings import Bench, doubted
from symbayes.verification.verdicts.verdict import Verdict


def verify(
    claim: Any,
    given: Any = (),
    seconds: float = 5,
    *,
    repair: bool = True,
    conventions: Conventions = None,
) -> Verdict:
    """Whether `claim` holds under the assumptions in `given`, within a budget of `seconds`.

    The claim is text, a term or a SymPy relation. `given` is a sequence of givens, or a context
    that the reader made of them. Givens that cannot be read or that contradict each other raise a
    `SymbayesError`, whereas a claim that cannot be read is `undecided`. `conventions` say what the
    name of a family means, as in {"gamma": "scale"}.
    """
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not seconds > 0:
        raise SymbayesError(f"the time budget is a positive number of seconds, not {seconds!r}")
    statement = None if isinstance(claim, str) else _statement(claim)
    written = claim if statement is None else text(statement)

    def judged(givens: Any) -> Verdict:
        scalar = partial(_of_numbers, written, statement, givens, repair, conventions)
        return with_matrices(statement or claim, givens, repair, scalar, conventions)

    try:
        with budget.limit(seconds), stack.room():
            return _past_sentences(judged, given)
    except (OutOfTime, TooLarge) as error:
        if isinstance(error, ReadError):
            raise
        return Verdict(written, "undecided", str(error))


def _past_sentences(judged: Callable[[Any], Verdict], given: Any) -> Verdict:
    """The verdict. If a sentence among the givens cannot be read, it is one that names that."""
    try:
        return judged(given)
    except ReadError as error:
        listed = given if isinstance(given, list | tuple) else ()
        given = [x for one in listed for x in (apart(one) if isinstance(one, str) else [one])]
        sentences = [*filter(may_be_idle, given)]
        unread = [one for one in sentences if one == error.text] or sentences[-1:]
        if not unread or isinstance(error, TooLarge):
            raise
    found = _past_sentences(judged, [one for one in given if one != unread[0]])
    shown = f'"{in_plain_words(unread[0])}"'
    if not found.holds:
        doubt = f"but the given {shown} could not be read"
        noted = replace(found, notes=(*found.notes, doubt.removeprefix("but ")))
        return doubted(found, doubt) if found.status == "refuted" else noted
    start = f"{found.reason}, and" if found.status == "conditional" else "it holds"
    reason = f"{start} if {shown}, which could not be read, changes nothing in the model"
    return replace(found, status="conditional", reason=reason)


def _of_numbers(
    written: str, statement: Relation | None, given: Any, repair: bool, conventions: Conventions
) -> Verdict:
    if (verdict := _as_rule(statement or written, given, repair)) is not None:
        return verdict
    context = read_givens(given, conventions=conventions)
    if carried := bridge.implied(statement):
        context = context.extended(*carried)
    if statement is None:
        return _of_text(written, context, Bench(), repair)
    return _of_term(written, statement, context, repair)


def _as_rule(claim: Any, given: Any, repair: bool) -> Verdict | None:
    """The verdict on a rule of probability, if the claim is one and the givens hold no model."""
    givens = (
        given.givens if isinstance(given, Context) else [given] if isinstance(given, str) else given
    )
    if isinstance(givens, list | tuple) and all(isinstance(x, str) for x in (claim, *givens)):
        return verify_general(claim, givens, repair=repair)
    return None


def _of_text(claim: str, context: Context, bench: Bench, repair: bool) -> Verdict:
    try:
        readings = read_claim(claim, context)
    except ReadError as error:
        return Verdict(claim, "undecided", error.reason, span=error.span, model=context.model)
    except TooLarge as error:
        return Verdict(claim, "undecided", str(error), model=context.model)
    verdict = bench.verdict(claim, readings)
    if not repair or verdict.status != "refuted":
        return verdict
    from symbayes.verification.verdicts.repairs import repaired

    return repaired(verdict, context, bench)


def _of_term(written: str, statement: Relation, context: Context, repair: bool) -> Verdict:
    """A term is judged as it was built, and repaired as it prints."""
    bench = Bench()
    verdict = replace(bench.verdict(written, _as_built(statement, context)), span=None)
    if repair and verdict.status == "refuted":
        found = _of_text(written, context, bench, repair).repair
        return replace(verdict, repair=found, span=found.span if found else None)
    return verdict


def _statement(claim: Any) -> Relation:
    statement = bridge.from_sympy(claim) if bridge.is_sympy(claim) else claim
    if isinstance(statement, Relation):
        return statement
    if isinstance(statement, Term):
        raise ModelError(f"{text(statement)} is not a claim: it has no relation, such as =")
    raise ModelError(
        f"a claim is text, a term or a SymPy relation such as Eq(left, right), not {claim!r}"
    )


def _as_built(statement: Relation, context: Context) -> Iterator[Reading]:
    """A term has one reading under each convention that the givens leave open."""
    nowhere = Span(0, 0)
    link = Link(statement, Side(nowhere, statement.left), Side(nowhere, statement.right), nowhere)
    yield Reading((link,), context.model)
    for other in context.alternatives():
        yield Reading((link,), other.model, notes=other.notes, advice=other.advice)
