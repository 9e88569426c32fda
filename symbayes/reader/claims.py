"""Read a claim, or a quantity, in the light of its givens."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from symbayes.errors import ModelError
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.terms import Term
from symbayes.reader import facts, quantities
from symbayes.reader import syntax as s
from symbayes.reader.chains import Chain
from symbayes.reader.context import Context, checked
from symbayes.reader.distributions import distribution
from symbayes.reader.expressions import Expressions
from symbayes.reader.givens import Group, has_quantity, surveyed
from symbayes.reader.meaning import Choice, Picks, VectorFound, other_picks
from symbayes.reader.readings import Link, Reading
from symbayes.reader.shapes import call_of
from symbayes.reader.spans import PastLimit, ReadError, Span
from symbayes.reader.stack import deep_stack
from symbayes.reader.written import lone, symbols_in, written

MAX_READINGS = 24


def read_claim(text: str, context: Context) -> Iterator[Reading]:
    """The readings of a claim, likeliest first. Each after the first is made when it is asked for.

    It raises `ReadError` if no link can be read, and `ModelError` if a side condition of the claim
    contradicts the givens in form.
    """
    statements = context.parse(text).statements
    if not statements:
        raise ReadError("there is no formula", Span(0, len(text)), text)
    claims, premises = _roles(statements, context)
    context, unread = _with_premises(context, text, claims, premises)
    first, met = _reading(context, text, claims, unread, {})
    others = _other_readings(context, text, claims, unread, met, first)
    if not first.links and not first.defined:
        usable = next((reading for reading in others if reading.links), None)
        if usable is None:
            raise first.unread[0]
        first = usable
    return _from(first, others)


def _from(first: Reading, others: Iterator[Reading]) -> Iterator[Reading]:
    yield first
    yield from others


def _other_readings(
    context: Context,
    text: str,
    claims: Sequence[s.Statement],
    unread: Sequence[ReadError],
    met: dict[Choice, int],
    first: Reading,
) -> Iterator[Reading]:
    seen = [first]
    for picks in islice(other_picks(met), MAX_READINGS - 1):
        own = tuple([pair for pair in picks.items() if pair[0] in context.meaning.met])
        try:
            chosen = checked(replace(context, picks=own)) if own else context
            reading = _reading(chosen, text, claims, unread, picks)[0]
        except (ReadError, ModelError):
            continue
        is_new = all((reading.links, reading.model) != (one.links, one.model) for one in seen)
        if is_new and len(reading.unread) <= len(first.unread):
            seen.append(reading)
            yield reading


def _roles(
    statements: Sequence[s.Statement], context: Context
) -> tuple[list[s.Statement], list[s.Statement]]:
    """The statements that are claimed, and those that are assumed."""
    arrow = max((n for n, one in enumerate(statements) if one.joint == "⇒"), default=0)
    main = next(
        (one for one in statements[arrow:] if one.joint not in ("if", "where")), statements[-1]
    )
    if all(one.joint in ("if", "where") for one in statements):
        main = statements[-1]
    claims, premises = [], []
    for place, one in enumerate(statements):
        is_premise = place < arrow or one.joint in ("if", "where") or _is_aside(one, main, context)
        (premises if is_premise and one is not main else claims).append(one)
    return claims, premises


def _is_aside(one: s.Statement, main: s.Statement, context: Context) -> bool:
    """Whether a statement beside the main one restricts or defines a symbol of it."""
    if facts.is_condition(one):
        return not has_quantity(context.meaning, one)
    scope, left = context.scope, written(one.sides[0])
    if one.signs == ("~",):
        return left is not None and not scope.knows(left.name) and not scope.knows(f"{left.name}^2")
    if left is None or set(one.signs) - {"=", ":="}:
        return False
    is_value = not symbols_in(one.sides[-1]) and not lone(main.sides[0])
    used = any(
        symbol.stem == left.stem
        and symbol.parts[:-1] == left.parts[:-1]
        and len(symbol.parts) == len(left.parts)
        for symbol in symbols_in(main)
    )
    return (is_value and left.name not in scope.named) or (used and not scope.knows(left.name))


def _with_premises(
    context: Context, text: str, claims: Sequence[s.Statement], premises: Sequence[s.Statement]
) -> tuple[Context, list[ReadError]]:
    """The context with what the text adds to it, and the errors in the premises that it lacks."""
    unread = [
        side.error.within(text)
        for one in premises
        for side in one.sides
        if isinstance(side, s.Unread)
    ]
    readable = [
        one for one in premises if not any(isinstance(side, s.Unread) for side in one.sides)
    ]
    survey = surveyed(context.scope, [Group(text, (), (*claims, *readable))])
    sized = all(context.scope.vectors.get(name) is not None for name in survey.sizes)
    if not readable and sized:
        return context, unread
    try:
        return checked(
            replace(context, extra=(Group(text, tuple(readable), tuple(claims)),))
        ), unread
    except PastLimit:
        raise
    except ReadError as error:
        if not readable or error.text != text:
            raise
        return _with_premises(context, text, claims, ())[0], [*unread, error]


def _meaning(context: Context, text: str, picks: Picks, is_claim: bool) -> Expressions:
    return Expressions(context.scope.copy(), text, picks, is_claim)


def _model(m: Expressions, context: Context) -> Model:
    """The context's own model if nothing was added, since that keeps what it has computed."""
    model = m.scope.model()
    return context.model if model == context.model else model


def _reading(
    context: Context,
    text: str,
    claims: Sequence[s.Statement],
    unread: Sequence[ReadError],
    picks: Picks,
) -> tuple[Reading, dict[Choice, int]]:
    m = _meaning(context, text, picks, is_claim=True)
    links: list[Link] = []
    defined: list[Span] = []
    errors = list(unread)
    for number, statement in enumerate(claims):
        if not statement.signs or statement.joint in ("or", "⇔", "otherwise", "as"):
            side = statement.sides[0]
            reason = (
                "only statements joined by commas can be checked"
                if statement.signs
                else "a claim needs a relation, such as =, ∝ or ~"
            )
            errors.append(
                (
                    side.error if isinstance(side, s.Unread) else ReadError(reason, statement.span)
                ).within(text)
            )
            m.guesses += ["a statement beside the claim was passed over"] * (len(claims) > 1)
            continue
        chain = Chain(m, statement, number)
        try:
            with deep_stack():
                links += chain.read()
        except PastLimit as error:
            raise error.within(text) from None
        except ReadError as error:
            errors.append(error.within(text))
        errors += [side.error for side in chain.sides if side.error]
        defined += chain.defined
    if unread:
        m.guesses.append("a condition of the claim could not be read")
    reading = Reading(
        tuple(links),
        _model(m, context),
        tuple(errors),
        tuple(dict.fromkeys((*context.notes, *m.notes))),
        tuple(dict.fromkeys((*context.meaning.guesses, *m.guesses))),
        tuple(dict.fromkeys(m.spans)),
        tuple(defined),
    )
    return reading, {**m.met, **context.meaning.met}


def read_question(text: str, context: Context) -> tuple[Term, Model]:
    """A quantity, and the model with what its text adds: "E[X^r], r > 0", or an undefined ȳ."""
    statements = context.parse(text).statements
    if not statements:
        raise ReadError("there is no formula", Span(0, len(text)), text)
    first, *premises = statements
    if first.relations:
        raise ReadError("a quantity has no relation in it", first.relations[0].span, text)
    context, unread = _with_premises(context, text, [first], premises)
    if unread:
        raise unread[0]
    m = _meaning(context, text, dict(context.picks), is_claim=False)
    try:
        with deep_stack():
            return _quantity(m, first.sides[0]), _model(m, context)
    except ReadError as error:
        raise error.within(text) from None


def _quantity(m: Expressions, node: s.Node) -> Term:
    inner = s.bare(node)
    if isinstance(inner, s.Listing) and "∣" in inner.signs:
        return quantities.law(m, node)
    try:
        return m.term(node)
    except VectorFound:
        if lone(node) or call_of(node) or isinstance(s.inside(node), s.Listing):
            return m.whole(node)
        return m.entrywise(node)
    except ReadError:
        if dist := distribution(m, node):
            return dist
        raise


def read_distribution(text: str, context: Context) -> Dist | None:
    """The distribution that a text such as "Beta(5, 3)" names, or None if it is anything else."""
    statements = context.parse(text).statements
    if len(statements) != 1 or statements[0].relations:
        return None
    context, _ = _with_premises(context, text, statements, ())
    try:
        return distribution(
            _meaning(context, text, dict(context.picks), False), statements[0].sides[0]
        )
    except ReadError as error:
        raise error.within(text) from None


def read_quantity(text: str, context: Context) -> Term:
    """The quantity alone. Use `read_question` unless the text is known to add nothing."""
    return read_question(text, context)[0]
