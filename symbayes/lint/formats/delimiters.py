"""Where a formula ends, and what in it is not mathematics. All the formats share these rules."""

import re
from collections.abc import Iterator
from functools import lru_cache

from symbayes.lint.pieces import Formula, Macro, Piece, directives
from symbayes.lint.source import Source, blank

REACH = 20_000
"""How far a closing delimiter is looked for, which keeps unclosed ones from costing n²."""

ENVIRONMENT = (
    r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|math|dmath"
    r"|IEEEeqnarray|aligned|split|gathered)\*?"
)
DEFINER = (
    r"\\(?:(?:re)?newcommand|providecommand|DeclareMathOperator|DeclareRobustCommand|[gex]?def)"
    r"(?![a-zA-Z])\*?"
)

_DEFINITION = re.compile(
    DEFINER + r"\s*(?:\{\s*(\\[a-zA-Z@]+)\s*\}|(\\[a-zA-Z@]+))(?:\s*\[[^\]]*\]|\s*#\d)*\s*(?=\{)"
)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_COMMENT = re.compile(r"\\.|(?<![\d.])%[^\n]*|(?<=[\d.])%(?=[ \t]*(?:\n|symbayes:))[^\n]*")
_TEX_COMMENT = re.compile(r"\\.|%[^\n]*")
_OVERLAY = re.compile(
    r"\(\\#eq:[^()\n]*\)|\\displaybreak\[\d\]|\\pause\b|\\(?:onslide|uncover|visible|only|alert)<[^<>\n]*>"
)
_NOT_PROSE = re.compile(r"\\(?:text\w*|mbox|intertext|label|tag)\s*\{[^{}]*\}|\\[a-zA-Z]+")
_PROSE = re.compile(r"[^\W\d_]{2,},? +[^\W\d_]{2,} +[^\W\d_]{2,}|[\u3040-\u9fff]{2}")
_WORD = re.compile(r"(?:^|\s)[^\W\d_]{2,}[,.:;]?\s")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_DOLLAR = re.compile(r"\\.|[{}$]|\n[ \t]*\n", re.DOTALL)


def group_end(text: str, start: int) -> int | None:
    """The offset just past the brace that matches the one at `start`."""
    return _group_ends(text).get(start)


@lru_cache(maxsize=4)
def _group_ends(text: str) -> dict[int, int]:
    ends, opened = {}, []
    for found in _BRACE.finditer(text):
        if found[0] == "{":
            opened.append(found.start())
        elif found[0] == "}" and opened and found.end() - (start := opened.pop()) < REACH:
            ends[start] = found.end()
    return ends


def definition_at(text: str, start: int) -> tuple[str, str, int] | None:
    """The name, body and end of the macro definition that starts here."""
    head = _DEFINITION.match(text, start)
    if head is None or (end := group_end(text, head.end())) is None:
        return None
    return head[1] or head[2], text[head.end() + 1 : end - 1], end


def inline_end(text: str, start: int, stop: int, *, strict: bool) -> int | None:
    """The offset of the `$` that closes the formula whose text begins at `start`.

    Where a `$` may be a price, `strict` is false, and the two signs must look like a pair.
    """
    depth = 0
    for found in _DOLLAR.finditer(text, start, min(stop, start + REACH)):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if found[0][0] == "\n":
            return None
        if found[0] == "$" and (depth <= 0 or "\\" not in text[start : found.start()]):
            body, after = text[start : found.start()], text[found.end() : found.end() + 1]
            return found.start() if _is_pair(body, after, strict) else None
    return None


def _is_pair(body: str, after: str, strict: bool) -> bool:
    if not body.strip() or (after.isdigit() and not strict and "\\" not in body):
        return False
    if not strict and body[0].isdigit() and re.search(r" (US|[ACR])$", body):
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


def display_end(text: str, start: int, stop: int, opener: str, closer: str) -> int | None:
    """The offset of `closer`, unless the formula has run on into the next one."""
    stop = min(stop, start + REACH)
    end = text.find(closer, start, stop)
    while closer == r"\]" and end > 0 and text[end - 1] == "\\" != text[end - 2]:
        end = text.find(closer, end + 1, stop)
    if end < 0:
        return None
    body = text[start:end]
    if opener != closer:
        return None if re.search(rf"(?<!\\){re.escape(opener)}", body) else end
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
) -> Iterator[Piece]:
    """A formula with its comments and macro definitions taken out and put before it.

    Outside `tex`, authors write 5% for five per cent, and that is kept.
    """
    for found in (_TEX_COMMENT if tex else _COMMENT).finditer(text):
        if found[0][0] == "%":
            yield from directives(found[0], source, start + found.start())
            text = _blanked(text, *found.span())
    for found in re.finditer(DEFINER, text):
        if defined := definition_at(text, found.start()):
            yield Macro(text[found.start() : defined[2]])
            text = _blanked(text, found.start(), defined[2])
    text = _OVERLAY.sub(lambda found: blank(found[0]), text)
    if text.strip():
        yield Formula(text, source, start, outer, display)


def unclosed(source: Source, text: str, opener: int, start: int) -> Iterator[Piece]:
    """What a delimiter without a partner opens, if that looks like an equation and not a price."""
    rest = re.match(r"\s?[^\n$]*", text[start : start + 400])
    if rest and re.match(r"\s*[^\d\s].*(=|\\sim|\\propto)", rest[0]):
        yield Formula(rest[0], source, start, (opener, start + rest.end()), closed=False)


def _blanked(text: str, start: int, end: int) -> str:
    return text[:start] + blank(text[start:end]) + text[end:]
