"""Markdown: GitHub's, Quarto, R Markdown and MyST.

markdown-it finds the blocks, and so what is code. The mathematics is then read from the source
itself, since a formula's lines often look like lists or headings and its position must be true.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt

from symbayes.lint.formats import delimiters
from symbayes.lint.pieces import Heading, Macro, Piece, Words, directives
from symbayes.lint.source import Source, blank

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=[\w#\"'-]+.*:|\s*\n).*?\n(?:---|\.\.\.)[ \t]*$", re.S | re.M
)
_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)
_MATHS_FENCE = re.compile(r"math\b|\{math\}|\{=(?:la)?tex\}")
_PROSE_FENCE = re.compile(
    r"\{(?:prf:\w+|admonition|note|tip|hint|important|warning|caution|attention|seealso|margin"
    r"|sidebar|dropdown|toggle|card|tab-set|tab-item|topic|exercise|solution|theorem|lemma"
    r"|corollary|proposition|definition|example|remark|proof|list-table|table|block2?)\b"
)
_QUOTE_MARKS = re.compile(r"[ \t]*(?:>[ \t]?)+")
_OPTION = re.compile(r"^[ \t]*:[\w-]+:.*$", re.MULTILINE)
_ESCAPES = re.compile(r"\\\\|\\([_*])|&(lt|gt|amp);")
_ENTITIES = {"lt": "<", "gt": ">", "amp": "&"}
_MARK = re.compile(
    rf"""(?P<comment><!--) | (?P<hidden><(?:script|style|pre|code|del|s|strike)\b[^<>]*>|~~(?=\S))
    | (?P<remark>^[ ]{{0,3}}(?:%|\[(?://|comment)\]:[ ]*(?:\#|<>)[ ]*\()[^\n]*)
    | (?P<role>(?:\{{math\}}|\$)`) | (?P<ticks>`+) | (?P<link>\]\([^()\s]*\))
    | (?P<definer>{delimiters.DEFINER})
    | (?P<display>\$\$ | \\?\\[\[(] | \\begin\{{(?P<name>{delimiters.ENVIRONMENT})\}})
    | \b(?:US|AU|NZ|HK|[ACR])\$(?=[ ]?\d) | (?P<dollar>\$) | \\.""",
    re.VERBOSE | re.MULTILINE,
)


@dataclass(frozen=True)
class Block:
    """A stretch that is not running prose. Display mathematics cannot cross a `fenced` one."""

    start: int
    end: int
    pieces: tuple[Piece, ...] = ()
    fenced: bool = False


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).disable(["inline", "reference"])


def read_markdown(source: Source) -> list[Piece]:
    lines = source.text.split("\n")
    blocks: list[Block] = []
    first = 0
    if front := _FRONT_MATTER.match(source.text, 0, delimiters.REACH):
        first = front[0].count("\n") + 1
        titles = [Heading(0, title.strip(" \"'")) for title in _TITLE.findall(front[0])]
        blocks.append(Block(0, front.end(), tuple(titles), fenced=True))
    blocks += _blocks(source, lines, first, len(lines))
    return list(scan(source, "\n".join(lines), blocks))


def _blocks(source: Source, lines: list[str], first: int, last: int) -> Iterator[Block]:
    """The blocks among these lines. Quotation marks are blanked in `lines` on the way."""
    tokens = _parser().parse("\n".join(lines[first:last]))
    for place, token in enumerate(tokens):
        if token.map is None:
            continue
        top, bottom = first + token.map[0], first + token.map[1]
        start, end = source.starts[top], source.starts[bottom] - 1
        if token.type == "blockquote_open":
            for row in range(top, bottom):
                if marks := _QUOTE_MARKS.match(lines[row]):
                    lines[row] = blank(marks[0]) + lines[row][marks.end() :]
        elif token.type == "heading_open":
            heading = Heading(int(token.tag[1]), tokens[place + 1].content)
            # Above a lone "=", the lines of a displayed formula pass for a heading.
            if token.markup[0] == "#" or not re.search(r"[$\\]", heading.text):
                yield Block(start, start, (heading,))
        elif token.type == "code_block" and not _is_admonition(lines, top):
            yield Block(start, end)
        elif token.type == "fence":
            inner = range(top + 1, top + 1 + token.content.count("\n"))
            yield from _fence(source, lines, token.info.strip(), inner, Block(start, end))


def _is_admonition(lines: list[str], top: int) -> bool:
    """Whether indented lines are the body of MkDocs' "!!! note", and so are not code."""
    above = (lines[row] for row in range(top - 1, max(top - 200, -1), -1))
    return next((line for line in above if line[:1].strip()), "").startswith(("!!!", "???"))


def _fence(
    source: Source, lines: list[str], info: str, inner: range, whole: Block
) -> Iterator[Block]:
    start = min(source.starts[inner.start], whole.end)
    if _PROSE_FENCE.match(info):
        yield Block(whole.start, start, (Words(f"\n\n{info}\n\n"),), fenced=True)
        yield from _blocks(source, lines, inner.start, inner.stop)
        yield Block(min(source.starts[inner.stop], whole.end), whole.end, fenced=True)
        return
    pieces: tuple[Piece, ...] = ()
    if _MATHS_FENCE.match(info):
        body = _OPTION.sub(
            lambda found: blank(found[0]), "\n".join(lines[inner.start : inner.stop])
        )
        pieces = tuple(rows(source, body.replace("$$", "  "), start))
    yield Block(whole.start, whole.end, pieces, fenced=True)


def rows(source: Source, body: str, start: int) -> Iterator[Piece]:
    """The formulas of a maths directive, which blank lines separate."""
    for part in re.finditer(r"\S.*(?:\n[ \t]*\S.*|\s*\n[ \t]*[&=].*)*", body):
        span = start + part.start(), start + part.end()
        yield from delimiters.formula(source, part[0], span[0], span, display=True)


def scan(source: Source, text: str, blocks: list[Block]) -> Iterator[Piece]:
    """Read `text`, which is as long as the source's, around its blocks."""
    fences = [len(text), *(block.start for block in reversed(blocks) if block.fenced)]
    position = 0
    for block in [*blocks, Block(len(text), len(text))]:
        while position < block.start:
            while fences[-1] < position:
                fences.pop()
            mark = _MARK.search(text, position, block.start)
            yield Words(text[position : mark.start() if mark else block.start])
            if mark is None:
                position = block.start
            else:
                pieces, position = _marked(source, text, mark, fences[-1])
                yield from pieces
        if position == block.start:
            yield from block.pieces
            position = block.end


def _marked(source: Source, text: str, mark: re.Match[str], stop: int) -> tuple[list[Piece], int]:
    """What a mark opens, and where that ends."""
    start, after = mark.span()

    def maths(first: int, last: int, end: int, display: bool) -> tuple[list[Piece], int]:
        body = _ESCAPES.sub(_unescaped, text[first:last])
        return list(delimiters.formula(source, body, first, (start, end), display=display)), end

    def past(closer: str, reach: int) -> int:
        end = text.find(closer, after, after + reach)
        return after if end < 0 else end + len(closer)

    if mark["comment"]:
        end = past("-->", len(text)) if text.rfind("-->") >= after else after
        return list(directives(text[after : end - 3], source, after)), end
    if mark["remark"]:
        return list(directives(re.sub(r"^.*?\]:.*?\((.*)\)", r"\1", mark[0]), source, start)), after
    if mark["hidden"]:
        tag = re.match(r"<(\w+)", mark[0])
        return [], past(f"</{tag[1]}>", 10 * delimiters.REACH) if tag else past("~~", 1000)
    if mark["ticks"]:
        reach = min(stop, after + delimiters.REACH)
        span = re.compile(rf"(?<!`){mark[0]}(?!`)|\n[ \t]*\n").search(text, after, reach)
        return [], span.end() if span and span[0][0] == "`" else after
    if mark["definer"] and (defined := delimiters.definition_at(text, start)):
        return [Macro(text[start : defined[2]])], defined[2]
    if mark["role"] and (end := past("`", delimiters.REACH)) > after:
        return maths(after, end - 1, end + text.startswith("$", end), False)
    if mark["dollar"]:
        if (last := delimiters.inline_end(text, after, stop, strict=False)) is not None:
            return maths(after, last, last + 1, False)
    elif opener := mark["display"]:
        closer = opener.translate(str.maketrans("[(", "])")).replace("\\begin", "\\end")
        if (last := delimiters.display_end(text, after, stop, opener, closer)) is not None:
            end = last + len(closer)
            if mark["name"]:
                return maths(start, end, end, True)
            return maths(after, last, end, not opener.endswith("("))
    else:
        return [Words("" if mark["link"] else mark[0])], after
    return list(delimiters.unclosed(source, text, start, after)), after


def _unescaped(found: re.Match[str]) -> str:
    """A character that was escaped to hide it from Markdown, padded to its old length."""
    return (found[1] or _ENTITIES.get(found[2], found[0])).rjust(len(found[0]))
