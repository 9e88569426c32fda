"""Read a claim, or a quantity, in the light of its givens."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING

from symbayes.errors import ModelError
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.parts import unique
from symbayes.model.quantities import QUANTITIES
from symbayes.model.terms import Term, Vec
from symbayes.reader import syntax as s
from symbayes.reader.conventions import advice_for
from symbayes.reader.givens.building import surveyed
from symbayes.reader.givens.context import Context, checked
from symbayes.reader.givens.facts import is_condition
from symbayes.reader.givens.plates import ORDERED
from symbayes.reader.givens.sorting import Group
from symbayes.reader.givens.survey import CUSTOMARY
from symbayes.reader.parsing.stack import deep_stack
from symbayes.reader.shapes import SOMETIMES_DENSITIES, call_of, log_base
from symbayes.reader.spans import PastLimit, ReadError, Span, errors_in
from symbayes.reader.terms import quantities
from symbayes.reader.terms.distributions import distribution
from symbayes.reader.terms.expressions import Expressions
from symbayes.reader.terms.meaning import Choice, Picks, VectorFound, other_picks
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.vocabulary import GREEK
from symbayes.reader.written import lone, names_in

# A question does not wait for what only a claim needs.
if TYPE_CHECKING:
    from symbayes.reader.claims.roles import Part
    from symbayes.reader.readings import Link, Reading

MAX_READINGS = 24
_POSTERIOR = re.compile(r"(?i)posterior|updated")
_WORD = re.compile(r"(?<![\w\\])(?<!_\{)[a-z]{2,}\b(?![(}])|(?<=\\text\{)[a-z ]{2,}")


def read_claim(text: str, context: Context) -> Iterator[Reading]:
    """The reading of a claim, and then its other common readings, each made when it is asked for.

    Only the first can make the claim hold. The others can show that a failure is an ambiguity.
    It raises `ReadError` if no link can be read, and `ModelError` if a side condition of the claim
    contradicts the givens in form.
    """
    from symbayes.reader.claims.cases import by_cases
    from symbayes.reader.claims.roles import Part, asserted, directions, roles

    statements = context.parse(text).statements
    if not statements:
        raise ReadError("there is no formula", Span(0, len(text)), text)
    claims, premises = roles(statements, context.scope)
    assuming = Part(tuple(claims), tuple(premises))
    whole = asserted(statements, assuming, context.scope, text)
    parts = directions(statements) or by_cases(whole, text)
    first, met = _whole_reading(context, text, parts, {})
    others = _other_readings(context, text, parts, met, first)
    if whole != assuming:
        others = chain(others, _as_implication(context, text, assuming))
    if not first.links and not first.defined:
        usable = next((reading for reading in others if reading.links), None)
        if usable is None:
            raise first.unread[0]
        first = usable
    _check_label(context, text, first)
    return chain([first], others)


def _check_label(context: Context, text: str, reading: Reading) -> None:
    """A quantity of an unknown with no bar is the prior's, whatever a remark calls it."""
    labels = [x for x in context.parse(text).remarks if _POSTERIOR.search(x.of(text))]
    for link in reading.links[:1] if labels else ():
        head, data = link.relation.left, {one.symbol for one in context.scope.data()}
        if isinstance(head, QUANTITIES) and not head.given and data and data.isdisjoint(head.free):
            raise ReadError("a posterior needs its data after a bar", labels[0], text)


def _as_implication(context: Context, text: str, part: Part) -> Iterator[Reading]:
    """The reading of "A, so B" or "B with A" in which A is only supposed."""
    try:
        reading = _reading(context, text, part, {})[0]
    except (ReadError, ModelError):
        return
    notes = (*reading.notes, "the other statement read as an assumption")
    yield replace(reading, notes=notes, advice=("write ⇒ or if",))


def _other_readings(
    context: Context, text: str, parts: Sequence[Part], met: dict[Choice, int], first: Reading
) -> Iterator[Reading]:
    seen = [first]
    for picks in islice(other_picks(met), MAX_READINGS - 1):
        try:
            reading = _whole_reading(context, text, parts, picks)[0]
        except (ReadError, ModelError):
            continue
        is_new = all((reading.links, reading.model) != (one.links, one.model) for one in seen)
        if is_new and len(reading.unread) <= len(first.unread):
            seen.append(reading)
            yield replace(reading, advice=advice_for(picks))


def _with_premises(
    context: Context, text: str, claims: Sequence[s.Statement], premises: Sequence[s.Statement]
) -> tuple[Context, list[ReadError]]:
    """The context with what the text adds to it, and the errors in the premises that it lacks."""
    unread = [
        x.error.within(text) for one in premises for x in one.sides if isinstance(x, s.Unread)
    ]
    readable = [one for one in premises if s.Unread not in map(type, one.sides)]
    survey = surveyed(context.scope, [Group(text, (), (*claims, *readable))])
    scope = context.scope
    is_news = any(
        name not in scope.vectors or (name in scope.unsized and weight > CUSTOMARY)
        for name, (weight, _) in survey.sizes.items()
    )
    is_news |= not scope.vectors.keys() >= set(ORDERED.findall(text))
    if not readable and not is_news:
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


def _whole_reading(
    context: Context, text: str, parts: Sequence[Part], picks: Picks
) -> tuple[Reading, dict[Choice, int]]:
    """The reading with these picks, and the choices that it met. Each part keeps its own model."""
    from symbayes.reader.readings import Reading

    read = [_reading(context, text, part, picks) for part in parts]
    if len(read) == 1:
        return read[0]
    readings = [one for one, _ in read]
    links = [
        replace(link, model=link.model or one.model, case=link.case or part.case)
        for part, one in zip(parts, readings, strict=True)
        for link in one.links
    ]
    errors = unique(error for one in readings for error in one.unread)
    notes = unique(note for one in readings for note in one.notes)
    guesses = unique(guess for one in readings for guess in one.guesses)
    doubts = unique(doubt for one in readings for doubt in one.doubts)
    whole = Reading(tuple(links), context.model, errors, notes, guesses, doubts=doubts)
    return whole, {choice: count for _, met in read for choice, count in met.items()}


def _reading(
    context: Context, text: str, part: Part, picks: Picks
) -> tuple[Reading, dict[Choice, int]]:
    from symbayes.reader.claims.links import Linker
    from symbayes.reader.claims.ranges import over_ranges, stated_symbols
    from symbayes.reader.claims.sides import Sides
    from symbayes.reader.readings import Reading

    claims = part.claims
    worded = [*_in_words(text, part, context.scope.names())]
    context, unread = _with_premises(context, text, claims, part.premises)
    if own := tuple([pair for pair in picks.items() if pair[0] in context.meaning.met]):
        context = checked(replace(context, picks=own))
    m = _meaning(context, text, picks, is_claim=True)
    links: list[Link] = []
    defined: list[Span] = []
    errors = [*unread, *worded]
    for number, statement in enumerate(claims):
        if error := _uncheckable(statement):
            errors.append(error.within(text))
            continue
        m.log_base = log_base(statement) if "log" in text else 0
        m.beside_zero = s.Number(statement.span, "0") in statement.sides
        sides = Sides(m, statement)
        linker = Linker(m, sides, number)
        try:
            with deep_stack():
                sides.read()
                links += linker.links()
        except PastLimit as error:
            raise error.within(text) from None
        except ReadError as error:
            errors.append(error.within(text))
        errors += linker.errors
        defined += [statement.sides[0].span.to(statement.sides[1].span)] * sides.names
    errors += _partly_fixed(m, context)
    m.scope.match_values(m.used)
    if unread:
        m.guesses.append("a condition of the claim could not be read")
    model = _model(m, context)
    if not unread:
        links, model = over_ranges(m, links, part.premises, model)
    if part.premises:
        links = [replace(link, stated=stated_symbols(part.premises)) for link in links]
    reading = Reading(
        tuple(links),
        model,
        tuple(errors),
        unique((*context.notes, *m.notes)),
        unique((*context.meaning.guesses, *m.guesses)),
        unique(m.spans),
        tuple(defined),
        doubts=(*m.doubts, *_idle_priors(m.scope, text, links)),
    )
    m.met |= context.meaning.met
    return reading, m.open_choices()


def _partly_fixed(m: Expressions, context: Context) -> list[ReadError]:
    """A value after a bar holds throughout, so P(A | λ = 2) cannot stand beside P(A)."""
    partly = {x for one in m.fixed for x in one if any(x not in other for other in m.fixed)}
    reason = "a parameter has a value after only some of the bars; state it as a given"
    return [ReadError(reason, Span(0, len(m.text)), m.text)] * bool(
        partly - context.scope.definitions.keys()
    )


def _idle_priors(scope: Namespace, text: str, links: Sequence[Link]) -> Iterator[str]:
    """A g(θ) or a named distribution that the claim lacks may be meant as the prior of θ."""
    if not scope.functions and not scope.laws:
        return
    unsaid = scope.parameters() - scope.reach(Vec(tuple([x.relation for x in links])))
    unsaid = {x for x in unsaid - scope.definitions.keys() if x.name not in scope.random}
    names = [name for (name, _), own in scope.functions.items() if {*own.parameters} <= unsaid]
    for name in (*names, *scope.laws) if unsaid else ():
        if name in ("prior", *SOMETIMES_DENSITIES) and not re.search(rf"\b{name}\b", text):
            yield f"the given {name} may be meant as a prior; if so, write ~"


def _in_words(text: str, part: Part, known: set[str]) -> Iterator[ReadError]:
    """A bound on a word that nothing else has, as in "which is > 0.2", is no assumption."""
    for one in filter(is_condition, part.premises):
        side, others = one.sides[0], [x for x in (*part.claims, *part.premises) if x is not one]
        words = {*_WORD.findall(shown := side.span.of(text))} - GREEK
        if words and names_in(side).isdisjoint(known.union(*map(names_in, others))):
            yield ReadError(f'"{shown}" has no meaning in this model', side.span, text)


def _uncheckable(statement: s.Statement) -> ReadError | None:
    if statement.joint in ("or", "⇔", "otherwise", "as"):
        return ReadError('only statements joined by "and" can be checked', statement.span)
    if isinstance(side := statement.sides[0], s.Unread) and not statement.signs:
        return side.error
    reason = "a claim needs a relation, such as =, ∝ or ~"
    return None if statement.signs else ReadError(reason, statement.span)


def read_question(text: str, context: Context) -> tuple[Term, Model]:
    """A quantity, and the model with what its text adds: "E[X^r], r > 0", or an undefined ȳ."""
    statements = context.parse(text).statements
    if not statements:
        raise ReadError("there is no formula", Span(0, len(text)), text)
    if statements[0].relations and s.is_barred(statements[0].sides[0]):
        # In θ | y > c, the event is part of the left side, as it is before a ~.
        whole = context.parse(f"{text} ~ 0").statements[0]
        statements = (replace(whole, sides=whole.sides[:-1], relations=whole.relations[:-1]),)
    first, *premises = statements
    if first.relations:
        raise ReadError("a quantity has no relation in it", first.relations[0].span, text)
    context, unread = _with_premises(context, text, [first], premises)
    if unread:
        raise unread[0]
    m = _meaning(context, text, dict(context.picks), is_claim=False)
    with errors_in(text), deep_stack():
        found = _quantity(m, first.sides[0])
        if errors := _partly_fixed(m, context):
            raise errors[0]
        return found, _model(m, context)


def _quantity(m: Expressions, node: s.Node) -> Term:
    inner = s.bare(node)
    if found := quantities.approximation(m, node):
        return found
    if isinstance(inner, s.Listing) and "∣" in inner.signs:
        return quantities.law(m, node)
    if isinstance(node, s.Listing):
        node = s.Fence(node.span, "(", node, ")")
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
    m = _meaning(context, text, dict(context.picks), is_claim=False)
    with errors_in(text):
        return distribution(m, statements[0].sides[0])


def read_quantity(text: str, context: Context) -> Term:
    """The quantity alone. Use `read_question` unless the text is known to add nothing."""
    return read_question(text, context)[0]
