"""Where a formula ends, and what in it is not mathematics. All the formats share these rules."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from symbayes.lint.formats.definitions import DEFINER, Braces, definition_at
from symbayes.lint.pieces import Directive, Formula, Piece, directives
from symbayes.lint.source import Source, blank

REACH = 20_000
"""How far a closing delimiter is looked for, which keeps unclosed ones from costing n²."""

ENVIRONMENT = (
    r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|math|dmath"
    r"|IEEEeqnarray|aligned|alignedat|split|gathered|multlined)\*?"
)

_MOST_NESTED = 40
_DEFINER = re.compile(DEFINER)
_COMMENT = re.compile(r"\\.|(?<![\d.])%[^\n]*|(?<=[\d.])%(?=[ \t]*(?:\n|symbayes:))[^\n]*")
_TEX_COMMENT = re.compile(r"\\.|%[^\n]*")
_OVERLAY = re.compile(
    r"\(\\#eq:[^()\n]*\)|\\displaybreak\[\d\]|\\pause\b"
    r"|\\(?:onslide|uncover|visible|alert|action)<[^<>\n]*>"
)
_ONLY = re.compile(r"\\only<[^<>\n]*>")
_NOT_PROSE = re.compile(r"\\(?:text\w*|mbox|intertext|label|tag)\s*\{[^{}]*\}|\\[a-zA-Z]+")
_PROSE = re.compile(r"[^\W\d_]{2},? ++[^\W\d_]{2,}+ ++[^\W\d_]{2}|[\u3040-\u9fff]{2}")
_WORD = re.compile(r"(?:^|\s)[^\W\d_]{2,}[,.:;]?\s")
_GAP = re.compile(r"-?[\d.]+ ?(?:pt|e[mx]|[cm]m)\]")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_DOLLAR = re.compile(r"\\.|[{}$]|\n[ \t]*\n", re.DOTALL)


def inline_end(text: str, start: int, stop: int, *, strict: bool) -> int | None:
    """The offset of the `$` that closes the formula whose text begins at `start`.

    Where a `$` may be a price, `strict` is false, and the two signs must look like a pair.
    """
    depth = nested = 0
    for found in _DOLLAR.finditer(text, start, min(stop, start + REACH)):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        nested += found[0] == "$"
        if found[0][0] == "\n" or nested > _MOST_NESTED:
            return None
        if found[0] == "$" and (depth <= 0 or "\\" not in text[start : found.start()]):
            body, after = text[start : found.start()], text[found.end() : found.end() + 1]
            return found.start() if _is_pair(body, after, strict) else None
    return None


def _is_pair(body: str, after: str, strict: bool) -> bool:
    if strict and body.strip():
        return body == body.strip() or not _reads_as_prose(body)
    if not body.strip() or (after.isdigit() and "\\" not in body):
        return False
    if body[0].isdigit() and re.search(r" (US|[ACR])$", body):
        return False
    if not body[-1].isspace() and body[-1] != "(":
        return not (body[0].isspace() and _reads_as_prose(body))
    # A sign with a space before it and none after it is more likely to open the next formula.
    opens = after.isalnum() or after == "\\"
    if opens and not body[0].isspace():
        return False
    return not _reads_as_prose(body) and not (opens and _WORD.search(_NOT_PROSE.sub("", body)))


def _reads_as_prose(text: str) -> bool:
    return _PROSE.search(_NOT_PROSE.sub("#", text)) is not None


def closer_of(opener: str) -> str:
    """The pattern of the delimiter that closes `opener`."""
    return _pattern(opener.translate(str.maketrans("[(", "])")).replace(r"\begin", r"\end"))


def _pattern(delimiter: str) -> str:
    return re.escape("".join(delimiter.split())).replace(r"\{", r"\s*\{")


def display_end(text: str, start: int, stop: int, opener: str) -> tuple[int, int] | None:
    """The span of the closing delimiter, unless the formula has run on into the next one."""
    either = re.compile(rf"({closer_of(opener)})|({_pattern(opener)})|\\\\")
    marks = either.finditer(text, start, min(stop, start + REACH))
    # The brackets of `\\[2pt]` are no delimiters, even where the backslashes are doubled.
    found = next((m for m in marks if m[1] or (m[2] and not _GAP.match(text, m.end()))), None)
    if found is None or not found[1]:
        return None
    body, end = text[start : found.start()], found.span()
    if opener != "$$":
        return end
    later = _BLANK_LINE.split(body.strip(), maxsplit=1)[1:]
    ends_paragraph = _BLANK_LINE.search(body, len(body.rstrip())) is not None
    if later and (_reads_as_prose(later[0]) or ends_paragraph or "$" in later[0]):
        return None
    return None if _reads_as_prose(body) and body.rstrip().endswith(":") else end


def formula(
    source: Source,
    text: str,
    start: int,
    outer: tuple[int, int],
    *,
    display: bool,
    tex: bool = False,
    escapes: tuple[tuple[str, str], ...] = (),
) -> Iterator[Piece]:
    """A formula with its comments and macro definitions taken out and put before it.

    Outside `tex`, authors write 5% for five per cent, and that is kept.
    """
    comments = _TEX_COMMENT if tex else _COMMENT
    if "%" in text:
        for found in comments.finditer(text):
            yield from directives(found[0], source, start + found.start())
        text = comments.sub(lambda found: blank(found[0]) if found[0][0] == "%" else found[0], text)
    braces, parts, position = Braces(text), [], 0
    for found in _DEFINER.finditer(text):
        if found.start() >= position and (defined := definition_at(braces, found.start())):
            yield from defined[0].macros()
            parts += [text[position : found.start()], blank(text[found.start() : defined[1]])]
            position = defined[1]
    text = _OVERLAY.sub(lambda found: blank(found[0]), "".join(parts) + text[position:])
    # Parts that take turns on a slide are never seen side by side, so those are left unread.
    if len(_ONLY.findall(text)) == 1:
        text = _ONLY.sub(lambda found: blank(found[0]), text)
    if text.strip():
        yield Formula(text, source, start, outer, display, escapes=escapes)


def rows(source: Source, body: str, start: int) -> Iterator[Piece]:
    """The formulas of a maths directive, which blank lines separate outside environments."""
    row = r"\S.*(?:\n[ \t]*+\S.*|\s*+(?<=\s)[&=].*)*+"
    for part in re.finditer(r"(?s)\S.*" if body.lstrip().startswith(r"\begin") else row, body):
        text = part[0].rstrip()
        span = start + part.start(), start + part.start() + len(text)
        yield from formula(source, text, span[0], span, display=True)


def embedded(
    read: Callable[[Source], Iterable[Piece]], source: Source, text: str, start: int
) -> Iterator[Piece]:
    """The pieces of `text`, which stands at `start` in `source` and is in another format."""
    part = replace(source, text=text, first_line=source.locate(start)[0] + source.first_line - 1)
    for piece in read(part):
        if isinstance(piece, Formula) and piece.source is part:
            outer = start + piece.outer[0], start + piece.outer[1]
            yield replace(piece, source=source, start=start + piece.start, outer=outer)
        elif isinstance(piece, Directive) and piece.source is part:
            yield replace(piece, source=source, start=start + piece.start)
        else:
            yield piece


def unclosed(source: Source, text: str, opener: int, start: int) -> Iterator[Piece]:
    """What a delimiter without a partner opens, if that looks like an equation and not a price."""
    rest = re.match(r"\s?[^\n$]*", text[start : start + 400])
    if rest and re.match(r"\s*[^\d\s].*(=|\\sim|\\propto)", rest[0]):
        yield Formula(rest[0], source, start, (opener, start + rest.end()), closed=False)
