"""Markdown: GitHub's, Pandoc's, Quarto, R Markdown and MyST.

markdown-it finds the blocks, and so what is code. The mathematics is then read from the source
itself, since a formula's lines often look like lists or headings and its position must be true.
"""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from symbayes.lint.formats import delimiters
from symbayes.lint.formats.metadata import header_macros, project_macros
from symbayes.lint.formats.project import Project
from symbayes.lint.formats.prose import Block, scan
from symbayes.lint.pieces import Heading, Piece, Words
from symbayes.lint.source import DocumentError, Source, blank

_MAX_NESTING = 20
_FRONT_MATTER = re.compile(
    r"\s*+---[ \t]*\n(?=[\w#\"'-][^\n]*:|\s*\n)(.*?)\n(?:---|\.\.\.)[ \t]*$", re.S | re.M
)
_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)
_MATHS_FENCE = re.compile(r"\s*(?:math\b|\{math\})")
_PROSE_FENCE = re.compile(
    r"\{(?:prf:\w+|admonition|note|tip|hint|important|warning|caution|attention|danger|error"
    r"|seealso|margin|sidebar|aside|dropdown|toggle|card|grid|tab|tabbed|panels|topic|figure|div"
    r"|container|epigraph|only|exercise|solution|theorem|lemma|corollary|proposition|conjecture"
    r"|definition|hypothesis|example|remark|proof|list-table|table|block2?|asis|=html|=markdown)\b"
    r"(?!.*\b(?:echo|include|eval) *= *F)"
)
# Any other colon fence holds prose, and Pandoc nests those in a way that the plugin does not.
_OPAQUE_COLON_FENCE = re.compile(
    r"\s*\{(?:math|eval-rst|raw|include|literalinclude|mermaid|code[\w-]*|sourcecode)\}"
)
_OPTIONS = re.compile(r"\A\s*+---[ \t]*\n.*?\n[ \t]*---[ \t]*$|^[ \t]*:[\w-]+:[^\n]*", re.S | re.M)
_QUOTE_MARKS = re.compile(r"(?:[ \t]*(?:[-*+]|\d+[.)]) )?((?:[ \t]*>)+)")
_PANDOC_ITEM = re.compile(
    r"^([ \t]*+)(\(?(?:[a-zA-Z#]|[ivx]+|[IVX]+|@[\w-]{0,6})\)|\(\d+\)|(?:[a-z#]|[ivx]+)\."
    r"|(?:[A-Z]|[IVX]+)\.(?=  ))(?=[ \t])",
    re.MULTILINE,
)
_MKDOCS_TAB = re.compile(r'^([ \t]*+)===(?= ")', re.MULTILINE)
_SHORTCODE = re.compile(r"\{\{< *include +[\"']?([^\s\"'>]+)[\"']? *>\}\}")
_CHILD = re.compile(r"(?:\{r\b.*\bchild *= *|#\| *child: *)(?:c\()?([^)}\n]*)")


@cache
def _parser() -> MarkdownIt:
    return (
        MarkdownIt("commonmark", {"html": False})
        .use(admon_plugin)
        .use(deflist_plugin)
        .use(footnote_plugin, move_to_end=False)
        .use(container_plugin, "fence", validate=lambda info, _: _OPAQUE_COLON_FENCE.match(info))
        .enable("table")
        .disable(["inline", "reference"])
    )


def read_page(source: Source, project: Project) -> list[Piece]:
    """A page, after the macros of its book."""
    return [*book_macros(source, project), *read_markdown(source, project)]


def book_macros(source: Source, project: Project) -> Iterator[Piece]:
    yield from project_macros(source, project)
    folder = Path(source.path).parent
    if os.path.isfile(folder / "_bookdown.yml"):  # whose chapters follow index.Rmd as one text
        read = partial(read_markdown, project=project)
        paths = [folder / "index.Rmd"]
        yield from project.include(source, 0, paths, read, macros_only=True, optional=True)


def read_markdown(source: Source, project: Project) -> list[Piece]:
    page = _Page(source, project)
    blocks: list[Block] = []
    first = 0
    if front := _FRONT_MATTER.match(source.text):
        first = front[0].count("\n") + 1
        titles = [Heading(0, title.strip(" \"'")) for title in _TITLE.findall(front[1])]
        macros = header_macros(source, front[1], project)
        blocks.append(Block(0, front.end(), (*titles, *macros), fenced=True))
    blocks += page.blocks("\n".join(page.lines[first:]), first, 0)
    # Pandoc keeps a formula in a table whole, so there `\|` is a double bar as anywhere else.
    tables = [] if source.path.lower().endswith((".qmd", ".rmd")) else page.tables
    return list(scan(source, "\n".join(page.lines), blocks, tables))


class _Page:
    """Finds the blocks. On the way, quotation marks are blanked in `lines` and tables are noted."""

    def __init__(self, source: Source, project: Project) -> None:
        self.source, self.project = source, project
        self.lines = source.text.split("\n")
        self.tables: list[int] = []

    def blocks(self, text: str, first: int, depth: int) -> Iterator[Block]:
        """The blocks in `text`, which has the lines from `first` on without their indentation."""
        if depth > _MAX_NESTING:
            raise DocumentError(f"its fences are nested over {_MAX_NESTING} deep")
        # Pandoc's list markers and MkDocs' tabs are shown as forms that indent in the same way.
        text = _PANDOC_ITEM.sub(lambda item: item[1] + "1.".zfill(min(len(item[2]), 9)), text)
        tokens = _parser().parse(_MKDOCS_TAB.sub(r"\1!!! tab", text))
        passed = 0
        for place, token in enumerate(tokens):
            if token.map is None or first + token.map[0] < passed:
                continue
            rows = range(first + token.map[0], min(first + token.map[1], len(self.lines)))
            if token.type == "fence":
                inner = range(rows.start + 1, rows.start + 1 + _count_lines(token.content))
                yield from self._fence(token, rows, inner[: len(rows) - 1], depth)
            elif token.type == "container_fence_open":
                passed = min(rows.stop + 1, len(self.lines))
                yield from self._fence(token, range(rows.start, passed), rows[1:], depth)
            elif token.type == "heading_open":
                yield from self._heading(token, tokens[place + 1].content, rows)
            else:
                yield from self._other(token, rows)

    def _span(self, rows: range) -> tuple[int, int]:
        return self.source.starts[rows.start], self.source.starts[rows.stop] - 1

    def _heading(self, token: Token, title: str, rows: range) -> Iterator[Block]:
        # Above a lone "=", the lines of a displayed formula pass for a heading.
        if token.markup[0] == "#" or not re.search(r"[$\\]", title):
            start = self._span(rows)[0]
            yield Block(start, start, (Heading(int(token.tag[1]), title),))

    def _other(self, token: Token, rows: range) -> Iterator[Block]:
        if token.type == "blockquote_open":
            for row in rows:
                if marks := _QUOTE_MARKS.match(line := self.lines[row]):
                    self.lines[row] = line[: marks.start(1)] + blank(marks[1]) + line[marks.end() :]
        elif token.type == "code_block":
            yield Block(*self._span(rows))
        elif token.type == "table_open":
            self.tables += self._span(rows)
        elif token.type == "paragraph_open" and "{{<" in self.lines[rows.start]:
            for row in rows:
                if found := _SHORTCODE.fullmatch(self.lines[row].strip()):
                    start, end = self._span(range(row, row + 1))
                    yield Block(start, end, tuple(self._include(start, found[1])), fenced=True)

    def _fence(self, token: Token, rows: range, inner: range, depth: int) -> Iterator[Block]:
        (start, end), info = self._span(rows), token.info.strip()
        if _PROSE_FENCE.match(info):
            starts = self.source.starts
            yield Block(start, min(starts[inner.start], end), (Words(f"\n\n{info}\n\n"),), True)
            yield from self.blocks(token.content, inner.start, depth + 1)
            yield Block(min(starts[inner.stop], end), end, fenced=True)
            return
        # The content starts after the directive's name, since it may begin on that line.
        line = self.lines[rows.start]
        name = re.search(r"[`~:]{3,}\s*(\{[^{}]*\}|\S*)", line)
        column = name.end() if name else len(line)
        body = "\n".join([line[column:], *self.lines[inner.start : inner.stop]])
        yield Block(start, end, tuple(self._content(info, body, start + column)), fenced=True)

    def _content(self, info: str, body: str, start: int) -> Iterable[Piece]:
        """The pieces of a fence that does not hold Markdown."""
        source, argument = self.source, body.partition("\n")[0]
        if _MATHS_FENCE.match(info):
            body = _OPTIONS.sub(lambda found: blank(found[0]), body)
            return delimiters.rows(source, body.replace("$$", "  "), start)
        if re.match(r"\{=(?:la)?tex\}|\{raw\} +latex", info):
            from symbayes.lint.formats.latex import read_latex

            body = blank(argument) + body[len(argument) :]
            return delimiters.embedded(lambda s: read_latex(s, self.project), source, body, start)
        if info.startswith("{eval-rst}"):
            from symbayes.lint.formats.rst import read_rst

            return delimiters.embedded(lambda s: read_rst(s, self.project), source, body, start)
        if info.startswith("{include}"):
            return self._include(start, argument.strip())
        child = _CHILD.match(info) or (info.startswith("{r") and _CHILD.match(body.lstrip()))
        names = re.findall(r"[^\s\"',]+\.[RrQq]?md\b", child[1]) if child else []
        return [piece for name in names for piece in self._include(start, name)]

    def _include(self, offset: int, name: str) -> Iterable[Piece]:
        """A name that starts with a slash counts from the root of the project."""
        from symbayes.lint.formats.latex import read_latex

        folder = self.project.root if name.startswith("/") else None
        path = (folder or Path(self.source.path).parent) / name.lstrip("/")
        read = partial(read_latex if name.endswith(".tex") else read_markdown, project=self.project)
        return self.project.include(self.source, offset, [path], read)


def _count_lines(text: str) -> int:
    return text.count("\n") + (text[-1:] not in ("", "\n"))
