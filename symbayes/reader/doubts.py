"""Why a failure may be the reader's and not the author's, so that it is no refutation."""

import re
from collections.abc import Iterator
from itertools import chain

from symbayes.model.model import Model
from symbayes.model.parts import free_in, reachable
from symbayes.model.quantities import QUANTITIES, Chance, Prob, Stat
from symbayes.model.terms import ONE, Div, Num, Relation, Sym, Term, Vec
from symbayes.printing import text
from symbayes.reader.readings import Link, Reading
from symbayes.reader.spans import Span

_HEDGE = re.compile(
    r"\bup to\b|(?<!\\)\bapprox|\bunder\b|\bcase\b|\b(?:uniform|flat) prior|\bafter the data"
    r"|(?:(?<=\\overset)|(?<=\\stackrel)|(?<=\\underset))\{[^{}]*(?:=|H_|\\to\b)[^{}]*\}(?!\{\\(?:lim|arg|m[ai]|sum|prod|oper))"
)
_LABEL = re.compile(
    r"(?i)^(?:\\text\{ ?)?(?:prior|posterior|likelihood|variance|mean)\b(?=[ }]+(?:\\quad )?\w+\()"
    r"|(?<=[\w)}] )(?:\\text\{ ?)?(?:prior|posterior)\}?$|(?<=[\d)}] )[(\[]\d+(?:\.\d+)?[)\]]$"
)
"""A word that names the formula, or its number, where it would be read as a factor."""
_RUN = re.compile(r"(?<![\\A-Za-z])[A-Za-z](?:\.?[A-Za-z])+(?![A-Za-z{])")
"""Letters that touch. Before a brace they are a command that has lost its backslash."""
_AFTER_NUMBER = re.compile(
    r"[-−]?(?:(?:\d*\.\d+|[\d/]+(?=.*%))(?:\s|\\[,;: ])+(?P<aside>\([^()+−-]*\))"
    r"|[\d./]+(?:\s|\\[,;: ])+(?P<unit>(?:\\\w+\{ ?)?[A-Za-z][A-Za-z/^\d²³}]*))"
)


def doubt(claim: str, reading: Reading, failing: Link, *, is_open: bool) -> str:
    """The first such reason, if there is one. The failure `is_open` if it needed values."""
    reasons = chain(
        _idle_givens(failing.relation, reading, is_open=is_open),
        (f"the remark “{found.strip('{}')}” was not used" for found in _HEDGE.findall(claim)),
        reading.doubts,
        _words(claim, reading, failing),
        _plugged_in(failing.relation, reading.model),
    )
    return next(reasons, "")


def _idle_givens(failing: Relation, reading: Reading, *, is_open: bool) -> Iterator[str]:
    """A given that may not have been understood: s² = 4 where nothing has an s, or μ = 170 cm."""
    model, claim = reading.model, [link.relation for link in reading.links]
    values = {one.symbol: one.value for one in (*model.definitions, *model.observed)}
    laws = (part for one in model.variables for part in (one.dist, *(x.count for x in one.plates)))
    rivals = [x for one in model.hypotheses for x in (one.chance, *(y.value for y in one.values))]
    rivals += [x.dist for one in model.hypotheses for x in one.variables]
    written = free_in((*claim, *laws, *rivals, *model.conditions, *model.equations)) | {
        *map(Sym, model.random)
    }
    used = reachable(written, lambda symbol: values.get(symbol, ONE).free)
    for symbol, value in values.items() if model.variables else ():
        is_number = not value.free and not value.has(*QUANTITIES)
        if symbol not in used and is_number and (is_open or len(text(symbol)) > 1):
            yield f"nothing ties the given {text(symbol)} to the model"
        strays = value.free - written - values.keys()
        if symbol in used and strays and value.has(Num, Vec) and not failing.right.free:
            yield f"the value of {text(symbol)} has the unknown {text(min(strays, key=text))} in it"


def _words(claim: str, reading: Reading, failing: Link) -> Iterator[str]:
    """Letters that occur nowhere else may be a word or a unit, and no product of symbols."""
    new = failing.relation.free - reading.model.symbols
    places = [(x.name, at) for x, at in reading.spans if isinstance(x, Sym) and x in new]

    def only_in(span: Span) -> set[str]:
        outside = {name for name, at in places if not span.start <= at.start < span.end}
        return {name for name, _ in places} - outside

    for run in _RUN.finditer(claim):
        letters = only_in(Span(*run.span()))
        if sum(map(run[0].count, letters)) > 1 and not claim[: run.start()].endswith(("_", "_{")):
            yield f"“{run[0]}” may be a word, and no product of symbols"
    for side in (failing.left, failing.right):
        found = _AFTER_NUMBER.fullmatch(side.span.of(claim))
        if found and (found["aside"] or only_in(side.span)):
            yield f"“{found['aside'] or found['unit']}” may be a unit or a remark, and no factor"
    for label in _LABEL.findall(claim.strip()):
        yield f"“{label}” may be a label, and no factor"
    for name, at in places if reading.model.variables else ():
        is_applied = all(claim[x.end : x.end + 1] == "(" for one, x in places if one == name)
        if is_applied or (name == "f" and re.search(r"\bf\b", claim)):
            yield f"{at.of(claim)} may be a function, and no number"


def _plugged_in(failing: Relation, model: Model) -> Iterator[str]:
    """Data that are random in a quantity, where their value may be meant: P(θ > ȳ), p(y | ȳ)."""
    drawn, observed = {*map(Sym, model.random)}, {one.symbol for one in model.observed}
    meanings: dict[Term, Term] = {one.symbol: one.value for one in model.definitions}

    def variables(*terms: Term) -> set[Sym]:
        return reachable(free_in(terms), lambda x: meanings.get(x, ONE).free) & drawn

    for one in failing.walk():
        if isinstance(one, Prob):
            asked = {place.variable for place in one.of}
            for x in (place.variable for place in one.given):
                if isinstance(meanings.get(x, x), Div) and variables(x) & asked:
                    yield f"the {text(x)} after the bar may be a value for a parameter"
        elif isinstance(one, Stat | Chance):
            for part in one.event if isinstance(one, Chance) else one.args:
                inside = variables(part) - variables(*one.given)
                if inside & observed and inside - observed:
                    yield f"{text(min(inside & observed, key=text))} may stand for its given value"
                if (
                    isinstance(part, Relation)
                    and len({*map(model.expand, (part.left, part.right))}) < 2
                ):
                    yield f"one side of {text(part)} may be a value, and the other random"
