"""Running text in Markdown and HTML: its formulas and comments, and what it hides."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from symbayes.lint.formats import delimiters
from symbayes.lint.formats.definitions import DEFINER, Braces, definition_at
from symbayes.lint.formats.escapes import unescaped
from symbayes.lint.pieces import Heading, Macro, Piece, Words, directives
from symbayes.lint.source import Source

_BLOCK_TAGS = "p|div|li|ul|ol|tr|table|blockquote|details|summary|section|center|h[1-6]"
_TAGS = f"{_BLOCK_TAGS}|span|a|b|i|u|em|strong|font|img|br|td|th|su[bp]|meta|link|iframe"
_ATTRIBUTES = r"""(?:\s++[\w:-]++(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>$]++))?)*+\s*+/?>"""
_MARK = re.compile(
    rf"""(?P<comment><!-- | \{{/\* | \{{%-?[ ]*comment[ ]*-?%\}} | \{{::comment\}})
    | (?P<code><(?i:script|style|pre|code|del|s|strike|textarea|svg){_ATTRIBUTES})
    | (?P<highlight>\{{[%{{]<?[ ]*highlight\b)
    | (?P<tag></?(?i:{_TAGS}){_ATTRIBUTES})
    | (?P<struck>~~(?=\S) | (?<!\S)~(?=[^\s~\d]))
    | (?P<division>^[ ]{{0,3}}:::+[ ]*(?:\{{[^{{}}\n]*\.(?:content-)?hidden\b[^{{}}\n]*\}}|hidden$))
    | (?P<remark>^[ ]{{0,3}}(?:%|\[(?://|comment)\]:[ ]*(?:\#|<>)[ ]*\()[^\n]*)
    | (?P<role>\{{math\}}` | \$`(?=[^`]*+`\$)) | (?P<ticks>`+)
    | (?P<layout>\]\([^()\s]*\) | \{{\#[\w:-]+\}} | \{{\{{<[ ]*/?(?:math|katex)[ ]*>\}}\}}
        | \{{%-?[ ]*(?:end)?raw[ ]*-?%\}})
    | (?P<definition>{DEFINER})
    | (?P<display>\$\$ | \\?\\[\[(] | \\begin[ ]*\{{{delimiters.ENVIRONMENT}\}})
    | \b(?:US|AU|NZ|HK|[ACR])\$(?=[ ]?\d) | (?P<inline>\$) | \\.""",
    re.VERBOSE | re.MULTILINE,
)
_COMMENT_ENDS = {
    "<!": "-->",
    "{/": r"\*/\}",
    "{%": r"\{%-?\s*endcomment\s*-?%\}",
    "{:": r"\{:/\w*\}",
}
_STRUCK = r"(?:\$[^$]{{1,2000}}+\$|[^$~\n]|\n(?![ \t]*\n)){{1,2000}}+(?<=\S){}"
_INVISIBLE = re.compile(r"""display\s*:\s*none|\shidden[\s=>]|class=["'](?:hidden|d-none)\b""")
_COMPUTED = re.compile(r"(?<!`)`(?:r|\{\w+\}) [^`\n]*`")
_DIVISION = re.compile(r"^[ \t]*:::++[ \t]*(\S?)", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    """A stretch that is not running prose. Display mathematics cannot cross a `fenced` one."""

    start: int
    end: int
    pieces: tuple[Piece, ...] = ()
    fenced: bool = False


def scan(
    source: Source, text: str, blocks: Sequence[Block], tables: Sequence[int] = ()
) -> Iterator[Piece]:
    """Read `text`, which is as long as the source's, around its blocks.

    `tables` has the start and the end of each table in which a bar is escaped.
    """
    fences = [len(text), *(block.start for block in reversed(blocks) if block.fenced)]
    scanner = _Scanner(source, text, tables)
    for block in [*blocks, Block(len(text), len(text))]:
        while scanner.position < block.start:
            while fences[-1] < scanner.position:
                fences.pop()
            scanner.stop = fences[-1]
            yield from scanner.advance(block.start)
        if scanner.position == block.start:
            yield from scanner.shown(block.pieces, block.start)
            scanner.position = block.end


class _Scanner:
    """Has a method for each kind of mark, which gives its pieces and moves past what it opens."""

    def __init__(self, source: Source, text: str, tables: Sequence[int]) -> None:
        self.source, self.tables = source, tables
        # The `$` of R code inside a formula, as in `r fit$coef`, does not close the formula.
        self.text = _COMPUTED.sub(lambda found: found[0].replace("$", "."), text)
        self.braces = Braces(self.text)
        self.position = self.stop = self.hidden_until = 0
        self.absent: set[str] = set()
        """The closers that do not occur again, which are not looked for twice."""

    def advance(self, limit: int) -> Iterator[Piece]:
        start = self.position
        mark = _MARK.search(self.text, start, limit)
        self.position = mark.end() if mark else limit
        if words := self.text[start : mark.start() if mark else limit]:
            yield from self.shown([Words(words)], start)
        if mark:
            kind = mark.lastgroup
            pieces = getattr(self, f"_{kind}")(mark) if kind else [Words(mark[0])]
            yield from self.shown(pieces, mark.start())

    def shown(self, pieces: Iterable[Piece], start: int) -> Iterable[Piece]:
        """What a page hides still defines macros."""
        return pieces if start >= self.hidden_until else [p for p in pieces if isinstance(p, Macro)]

    def _until(self, closer: str) -> str:
        """Move past the closer, and give the text before it. Without one, stay."""
        start = self.position
        found = closer not in self.absent and re.compile(closer, re.I).search(self.text, start)
        if not found:
            self.absent.add(closer)
            return ""
        self.position = found.end()
        return self.text[start : found.start()]

    def _comment(self, mark: re.Match[str]) -> Iterable[Piece]:
        return directives(self._until(_COMMENT_ENDS[mark[0][:2]]), self.source, mark.end())

    def _remark(self, mark: re.Match[str]) -> Iterable[Piece]:
        remark = re.sub(r"^ *\[.*?\]:.*?\((.*)\)", r"\1", mark[0])
        return directives(remark, self.source, mark.start())

    def _code(self, mark: re.Match[str]) -> Iterable[Piece]:
        name = re.split(r"\W", mark[0])[1].lower()
        body = self._until(rf"</{name}\s*>")
        if name == "script" and "math/tex" in mark[0]:
            last = mark.end() + len(body)
            return self._formula(mark, mark.end(), last, "display" in mark[0], literal=True)
        if name == "script" and "acros" in body:
            from symbayes.lint.formats.metadata import mathjax_macros

            return mathjax_macros(body)
        return ()

    def _highlight(self, mark: re.Match[str]) -> Iterable[Piece]:
        self._until(r"(?:end|/ ?)highlight[ %>-]*\}+")
        return ()

    def _tag(self, mark: re.Match[str]) -> Iterable[Piece]:
        name = re.findall(r"\w+", mark[0])[0].lower()
        if name in ("div", "span", "p", "section") and _INVISIBLE.search(mark[0]):
            self._hide(re.compile(rf"<(?:/|(?=(.))){name}\b", re.IGNORECASE))
        if re.match(r"<[hH]\d", mark[0]):
            title = re.split(r"(?i)</h", self.text[mark.end() : mark.end() + 300])[0]
            return [Heading(int(name[1]), re.sub(r"<[^<>]*>", "", title).strip())]
        return [Words("\n\n" if re.fullmatch(_BLOCK_TAGS, name) else " ")]

    def _division(self, mark: re.Match[str]) -> Iterable[Piece]:
        if not re.search(r"(?:when|unless)-", mark[0]):  # else some format shows it
            self._hide(_DIVISION)
        return ()

    def _hide(self, bounds: re.Pattern[str]) -> None:
        """Hide all up to the bound that closes this element. One that opens has a first group."""
        if self.position < self.hidden_until or bounds.pattern in self.absent:
            return
        depth = 1
        for bound in bounds.finditer(self.text, self.position):
            depth += 1 if bound[1] else -1
            if not depth:
                self.hidden_until = bound.end()
                return
        self.absent.add(bounds.pattern)

    def _struck(self, mark: re.Match[str]) -> Iterable[Piece]:
        closer = "~~" if mark[0] == "~~" else r"~(?![\w~$\\])"
        if found := re.compile(_STRUCK.format(closer)).match(self.text, self.position, self.stop):
            self.position = found.end()
        return ()

    def _ticks(self, mark: re.Match[str]) -> Iterable[Piece]:
        reach = min(self.stop, self.position + delimiters.REACH)
        closer = re.compile(rf"(?<!`)`{{{len(mark[0])}}}(?!`)|\n[ \t]*\n")
        if (found := closer.search(self.text, self.position, reach)) and found[0][0] == "`":
            self.position = found.end()
        return ()

    def _layout(self, mark: re.Match[str]) -> Iterable[Piece]:
        return ()

    def _definition(self, mark: re.Match[str]) -> Iterable[Piece]:
        if not (defined := definition_at(self.braces, mark.start())):
            return ()
        self.position = defined[1]
        return defined[0].macros()

    def _role(self, mark: re.Match[str]) -> Iterable[Piece]:
        body = self._until("`")
        self.position += mark[0][0] == "$"
        return self._formula(mark, mark.end(), mark.end() + len(body), False, literal=True)

    def _inline(self, mark: re.Match[str]) -> Iterable[Piece]:
        last = delimiters.inline_end(self.text, mark.end(), self.stop, strict=False)
        if last is None:
            return delimiters.unclosed(self.source, self.text, *mark.span())
        self.position = last + 1
        return self._formula(mark, mark.end(), last, False)

    def _display(self, mark: re.Match[str]) -> Iterable[Piece]:
        closer = delimiters.display_end(self.text, mark.end(), self.stop, mark[0])
        if closer is None:
            return delimiters.unclosed(self.source, self.text, *mark.span())
        self.position = closer[1]
        if mark[0].startswith(r"\begin"):
            return self._formula(mark, mark.start(), closer[1], True)
        return self._formula(mark, mark.end(), closer[0], not mark[0].endswith("("))

    def _formula(
        self, mark: re.Match[str], first: int, last: int, display: bool, *, literal: bool = False
    ) -> Iterable[Piece]:
        """Markdown leaves the text of a `literal` formula alone, so it has no escapes."""
        in_table = bisect_right(self.tables, first) % 2 == 1
        body = self.text[first:last]
        escapes: tuple[tuple[str, str], ...] = ()
        if in_table or not literal:
            body, escapes = unescaped(body, in_table=in_table)
        outer = mark.start(), self.position
        return delimiters.formula(self.source, body, first, outer, display=display, escapes=escapes)
