"""An author's words. They stay words, but for `formulas` in backticks and [@references]."""

from __future__ import annotations

import inspect
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from symbayes import reader
from symbayes.errors import SymbayesError
from symbayes.figures.subjects import as_distribution
from symbayes.model.family import Density, Dist
from symbayes.model.quantities import QUANTITIES, Law
from symbayes.model.terms import Binder, Call, Idx, Relation, Sym, Term
from symbayes.notes import claims
from symbayes.notes.contents import Mention
from symbayes.printing.phrases import Run
from symbayes.proof.argument import Text
from symbayes.reader import Context
from symbayes.render import Raw

NAME = r"[A-Za-z0-9](?:[A-Za-z0-9_.-]*[A-Za-z0-9])?"
_MENTION = re.compile(rf"\[@({NAME})\]")
_MARKED = re.compile(rf"``|`([^`]+)`|\[@({NAME})\]|`")
_HERE = str(Path(__file__).parent)


@dataclass(frozen=True)
class Latex:
    source: str


Words: TypeAlias = str | Latex


def latex(source: str) -> Latex:
    """Mark a title, a paragraph or a reason as LaTeX. It is neither escaped nor verified."""
    if not isinstance(source, str):
        raise SymbayesError(f"latex() marks text, not {type(source).__name__}")
    return Latex(source)


def paragraphs(words: Words, context: Context) -> list[Text]:
    """A blank line starts a paragraph."""
    if not isinstance(words, str):
        return [sentence(words, context)]
    return [sentence(part, context) for part in re.split(r"\n\s*\n", words) if part.strip()]


def sentence(words: Words, context: Context) -> Text:
    if isinstance(words, Latex):
        pieces = _MENTION.split(inspect.cleandoc(words.source))
        return tuple(Mention(p, _place()) if k % 2 else Raw(p) for k, p in enumerate(pieces) if p)
    if not isinstance(words, str):
        raise SymbayesError(f"words are a string or latex(...), not {type(words).__name__}")
    words = re.sub(r"[^\S\xa0]+", " ", words).strip()
    parts: list[str | Term] = []
    reached = 0
    for found in _MARKED.finditer(words):
        parts.append(words[reached : found.start()])
        reached = found.end()
        if found[1]:
            parts += _formula(found[1], context)
        elif found[2]:
            parts.append(Mention(found[2], _place()))
        elif found[0] == "``":
            parts.append("`")
        else:
            raise SymbayesError(
                f"a formula has no closing backtick: {words[found.start() :][:40]}; "
                "write `` for a backtick itself"
            )
    return tuple(part for part in (*parts, words[reached:]) if part != "")


def _place() -> str:
    """The line of the author's script that is running."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_filename.startswith(_HERE):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}" if frame else ""


def _formula(source: str, context: Context) -> Text:
    """An expression, a condition or a declaration as it stands, or a claim once it is verified."""
    statements = reader.parse(source, context.macros).statements
    if len(statements) == 1 and not statements[0].relations:
        term = as_distribution(reader.read_quantity(source, context), source, context)
        return (claims.written(term, source),)
    if len(statements) > 1:
        raise SymbayesError(f"`{source}` holds several formulas; give each its own backticks")
    (chain,) = claims.chains_of(source, context, check=False)
    if any(_is_claim(_meaning(link), context) for link, _ in chain.links()):
        (chain,) = claims.chains_of(source, context, check=True)
    provisos = [part for step in chain.steps for part in step.reason]
    line = Run(tuple(link for link, _ in chain.links()))
    return (line, *((" (", *provisos, ")") if provisos else ()))


def _meaning(link: Relation) -> Relation:
    return link.map(lambda side: getattr(side, "term", side))


def _is_claim(link: Relation, context: Context) -> bool:
    """Otherwise it gives a name or a value, declares a distribution, or sets a condition."""
    if link.op == "~":
        law = link.left
        assert isinstance(law, Law)
        known = all(s.name in context.model.random for s in law.free)
        return known and bool(law.given or not isinstance(law.of, Sym))
    if isinstance(link.left, Sym | Idx) and link.left.free.isdisjoint(context.model.symbols):
        return False
    if not link.free or link.has(*QUANTITIES, Density, Dist):
        return True
    sides = (link.left, link.right)
    plain = any(isinstance(side, Sym | Idx) or not side.free for side in sides)
    return link.op in ("=", "∝", "≈") and not plain or (link.has(Call) and not link.has(Binder))
