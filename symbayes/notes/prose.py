"""An author's words. They stay words, but for `formulas` in backticks and [@references]."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from symbayes.errors import SymbayesError
from symbayes.kernel.argument import Text
from symbayes.model.terms import Term
from symbayes.notes import statements
from symbayes.notes.contents import Mention
from symbayes.reader import Context, ReadError
from symbayes.render import Raw

NAME = r"[A-Za-z0-9](?:[A-Za-z0-9_.-]*[A-Za-z0-9])?"
_MENTION = re.compile(rf"\[@({NAME})\]")
_MARKED = re.compile(rf"``|`([^`]+)`|\[@({NAME})\]|`")
_HERE = str(Path(__file__).parent)


@dataclass(frozen=True)
class Latex:
    """Words of which some parts are LaTeX. It joins with strings by +."""

    parts: tuple[str | Raw, ...]

    def __add__(self, other: Words) -> Latex:
        return Latex(self.parts + _parts(other))

    def __radd__(self, other: Words) -> Latex:
        return Latex(_parts(other) + self.parts)

    def __format__(self, spec: str) -> str:
        raise SymbayesError("an f-string would lose the mark of latex(); join the parts with +")


Words: TypeAlias = str | Latex


def latex(source: str) -> Latex:
    """Mark a title, a paragraph or a part of one as LaTeX. It is neither escaped nor verified."""
    if not isinstance(source, str):
        raise SymbayesError(f"latex() marks text, not {type(source).__name__}")
    return Latex((Raw(inspect.cleandoc(source) if "\n" in source else source),))


def _parts(words: Words) -> tuple[str | Raw, ...]:
    if not isinstance(words, str | Latex):
        raise SymbayesError(f"words are a string or latex(...), not {type(words).__name__}")
    return words.parts if isinstance(words, Latex) else (words,)


def paragraphs(words: Words, context: Context) -> list[Text]:
    """A blank line starts a paragraph."""
    found: list[list[str | Raw]] = [[]]
    for part in _parts(words):
        first, *rest = re.split(r"\n\s*\n", part) if isinstance(part, str) else [part]
        found[-1].append(first)
        found += [[more] for more in rest]
    return [text for parts in found if (text := sentence(Latex(tuple(parts)), context))]


def sentence(words: Words, context: Context) -> Text:
    found: list[str | Term] = []
    for part in _parts(words):
        if isinstance(part, str):
            found += _marked(re.sub(r"[^\S\xa0]+", " ", part), context)
        else:
            pieces = enumerate(_MENTION.split(part.latex))
            found += [Mention(p, _place()) if k % 2 else Raw(p) for k, p in pieces if p]
    if found and isinstance(found[0], str):
        found[0] = found[0].lstrip(" ")
    if found and isinstance(found[-1], str):
        found[-1] = found[-1].rstrip(" ")
    return tuple(part for part in found if part != "")


def _marked(words: str, context: Context) -> Iterator[str | Term]:
    reached = 0
    for found in _MARKED.finditer(words):
        yield words[reached : found.start()]
        reached = found.end()
        if found[1]:
            try:
                yield from statements.inline(found[1].strip(), context)
            except ReadError as error:
                advice = 'to print it unread, write "…" + latex(r"$…$") + "…"'
                raise SymbayesError(f"{error}\n  help: {advice}") from None
        elif found[2]:
            yield Mention(found[2], _place())
        elif found[0] == "``":
            yield "`"
        else:
            raise SymbayesError(
                f"a formula has no closing backtick: {words[found.start() :][:40]}; "
                "write `` for a backtick itself"
            )
    yield words[reached:]


def _place() -> str:
    """The line of the author's script that is running."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_filename.startswith(_HERE):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}" if frame else ""
