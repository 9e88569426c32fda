"""An author's statements, as the chains that print them."""

from __future__ import annotations

import re
from dataclasses import replace

from symbayes import reader
from symbayes.errors import ModelError
from symbayes.kernel.argument import Chain, Step, Text
from symbayes.model.family import Density, Dist
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES, Law, at
from symbayes.model.terms import Call, Idx, Integral, Relation, Sym, Vec, equals
from symbayes.notes import claims
from symbayes.printing.phrases import Run
from symbayes.reader import Context
from symbayes.reader.syntax import Statement
from symbayes.verification.verdicts import Outcome


def is_definition(source: str, context: Context) -> bool:
    return [s.signs[:1] for s in reader.parse(source, context.macros).statements] == [(":=",)]


def displayed(source: str, context: Context, check: bool) -> tuple[Chain, ...]:
    """One chain for each part that a comma sets apart. Conditions at the end are printed too."""
    if is_definition(source, context):
        return (_definition(source, context),)
    if check:
        verdict = claims.verified(source, context)
        links, model = verdict.links, verdict.model or context.model
    else:
        links, model = _unchecked(source, context)
    chains: list[Chain] = []
    reached = 0
    for link in links:
        assert link.left and link.right
        (start, middle), (after, end) = link.left, link.right
        if start >= reached:
            _expect_nothing(source[reached:start])
            chains[-1:] = [replace(chain, outro=(",",)) for chain in chains[-1:]]
            left = claims.side(link.relation.left, source[start:middle], context)
            chains.append(Chain(left, (), model))
        relation = link.relation.op
        if relation == "∝" and "=" in source[middle:after]:
            # Readers let = stand for ∝ later in a chain, but notes print only what is true.
            if all(step.relation != "∝" for step in chains[-1].steps):
                raise claims.up_to_a_constant(source)
            if check:
                claims.equality(source[start:middle], source[after:end], context)
            relation = "="
        right = claims.side(link.relation.right, source[after:end], context)
        step = Step(relation, right, claims.proviso(link.requires))
        chains[-1] = replace(chains[-1], steps=(*chains[-1].steps, step))
        reached = end
    chains[-1] = _ended(chains[-1], source[reached:].strip(), context.model)
    return tuple(chains)


def inline(source: str, context: Context) -> Text:
    """An expression, a condition or a declaration as it stands, or a claim once it is verified."""
    statements = reader.parse(source, context.macros).statements
    if len(statements) > 1:
        raise ModelError(f"`{source}` holds several formulas; give each its own backticks")
    if not statements or not statements[0].relations:
        term = reader.read_quantity(source, context)
        if isinstance(term, Call) and len(term.args) == 2:
            # Standing alone in a sentence, Beta(5, 3) is the distribution and not the function.
            term = reader.read_distribution(source, context) or term
        return (claims.written(term, source),)
    if statements[0].signs == ("~",) and (declared := _declaration(source, statements[0], context)):
        return (claims.written(declared, source),)
    if statements[0].signs == ("=",) and (value := _observation(source, statements[0], context)):
        return (claims.written(value, source),)
    (chain,) = displayed(source, context, check=False)
    if any(_is_claim(link.map(claims.meaning), context.model) for link, _ in chain.links()):
        (chain,) = displayed(source, context, check=True)
    provisos = [part for step in chain.steps for part in step.reason]
    run = Run(tuple(link for link, _ in chain.links()))
    return (run, *((" (", *provisos, ")") if provisos else ()), *chain.outro)


def _declaration(source: str, statement: Statement, context: Context) -> Relation | None:
    """A ~ declares a variable that the model lacks, or one with nothing given."""
    left, right = _sides(source, statement)
    name, *given = re.split(r"\||\\mid\b|∣", left, maxsplit=1)
    of = reader.read_quantity(name, context)
    base = of.base if isinstance(of, Idx) else of
    if not isinstance(base, Sym) or (base.name in context.model.random and (given or of != base)):
        return None
    seen = [reader.read_quantity(part, context) for part in "".join(given).split(",") if part]
    dist = reader.read_distribution(right, context)
    return Relation("~", Law(of, at(*seen)), dist) if dist else None


def _observation(source: str, statement: Statement, context: Context) -> Relation | None:
    """A list of numbers under a name, as in y = (3, 0, 5), gives data and claims nothing."""
    if source[statement.span.end :].strip():
        return None
    try:
        name, value = (reader.read_quantity(side, context) for side in _sides(source, statement))
    except reader.ReadError:
        return None
    is_name = isinstance(name, Sym) and context.model.expand(name) == name
    return equals(name, value) if is_name and isinstance(value, Vec) and not value.free else None


def _sides(source: str, statement: Statement) -> list[str]:
    return [source[side.span.start : side.span.end] for side in statement.sides]


def _is_claim(link: Relation, model: Model) -> bool:
    """Otherwise it gives a name or a value, or sets a condition."""
    if isinstance(link.left, Sym | Idx) and link.left.free.isdisjoint(model.symbols):
        return False
    if not link.free or link.has(*QUANTITIES, Density, Dist):
        return True
    plain = any(isinstance(side, Sym | Idx) or not side.free for side in (link.left, link.right))
    return link.op in ("=", "∝", "≈") and (not plain or link.has(Call, Integral))


def _unchecked(source: str, context: Context) -> tuple[tuple[Outcome, ...], Model]:
    reading = next(iter(reader.read_claim(source, context)))
    if reading.unread:
        raise reading.unread[0].within(source)
    if not reading.links:
        raise ModelError(f"{source} states nothing; a definition is written with :=")
    links = [
        Outcome(link.relation, "undecided", "", left=link.left.span, right=link.right.span)
        for link in reading.links
    ]
    return tuple(links), reading.model


def _definition(source: str, context: Context) -> Chain:
    (statement,) = reader.parse(source, context.macros).statements
    if len(statement.sides) != 2:
        raise ModelError("a definition has one := and no other relation")
    defined = context.extended(source)
    parts = _sides(source, statement)
    name, value = (claims.written(reader.read_quantity(part, defined), part) for part in parts)
    chain = Chain(name, (Step("=", value, ()),), defined.model)
    return _ended(chain, source[statement.span.end :].strip(), defined.model)


def _ended(chain: Chain, rest: str, before: Model) -> Chain:
    """The chain with what follows its last side: conditions, and a comma or a full stop."""
    added = tuple(c for c in chain.model.conditions if c not in before.conditions)
    if added and _words_in(rest) and chain.model.definitions == before.definitions:
        *steps, last = chain.steps
        reason = (*claims.proviso(added), *(", and ",) * bool(last.reason), *last.reason)
        chain = replace(chain, steps=(*steps, replace(last, reason=reason)))
    else:
        _expect_nothing(rest)
    return replace(chain, outro=(rest[-1],)) if rest[-1:] in (".", ",") else chain


def _words_in(gap: str) -> bool:
    return bool(re.sub(r"\\q?quad|\\[\\,;]|[\s,.;&]", "", gap))


def _expect_nothing(gap: str) -> None:
    if _words_in(gap):
        raise ModelError(
            f"{gap.strip(' ,')!r} is not part of an equation; "
            "say it in the text around it, and pass a definition or a distribution as given"
        )
