"""reStructuredText, with Sphinx's directives.

docutils finds the titles, comments and literal blocks. It is shown no directive, so it runs none
and opens no file: one that holds prose is shown as prose, and any other as a comment.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser
from docutils.parsers.rst.states import Inliner

from symbayes.lint.formats import delimiters
from symbayes.lint.formats.latex import read_latex
from symbayes.lint.formats.project import Project
from symbayes.lint.formats.prose import Block, scan
from symbayes.lint.pieces import Heading, Piece, directives
from symbayes.lint.source import DocumentError, Source, blank

_DIRECTIVE = re.compile(r"^([ \t]*(?:[-*+] +|\d+\. +)?)\.\. +(?:\|.*?\| +)?([\w:.-]+?) ?::", re.M)
_NOT_PROSE = re.compile(
    r"math|raw|include|csv-table|toctree|graphviz|plot|tikz|.*(code|literal|test|python|execute).*",
    re.IGNORECASE,
)
_OPTION = re.compile(r"^[ \t]*:[\w-]+:(?!`).*$", re.MULTILINE)
_SPAN = re.compile(r"``.+?``|(:[\w:.-]{1,40}:)?`([^`]+)`(:math:|_)?", re.DOTALL | re.IGNORECASE)


def read_rst(source: Source, project: Project) -> list[Piece]:
    if not re.search(r"[`$\\]|::|symbayes", source.text):
        return []
    blocks: list[Block] = []
    position = 0
    default = re.search(r"^\.\. default-role:: +math", source.text, re.MULTILINE) is not None
    end = len(source.text)
    for block in [
        *sorted(_blocks(source, project), key=lambda block: block.start),
        Block(end, end),
    ]:
        if block.start >= position:
            blocks += [*_roles(source, position, block.start, default), block]
            position = block.end
    return list(scan(source, source.text, blocks))


def _shown(found: re.Match[str]) -> str:
    return found[1] + ("directive" if not _NOT_PROSE.fullmatch(found[2]) else ".. directive")


def _blocks(source: Source, project: Project) -> Iterator[Block]:
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5
    settings.line_length_limit = len(source.text) + 100
    tree = utils.new_document(source.path, settings)
    # Inline markup is read from the source, where it has a position. Inliner cannot be subclassed.
    inliner = Inliner()
    inliner.parse = lambda text, *_: ([nodes.Text(text)], [])
    try:
        Parser(inliner=inliner).parse(_DIRECTIVE.sub(_shown, source.text), tree)
    except (AssertionError, IndexError, KeyError, ValueError) as error:
        raise DocumentError(f"not valid reStructuredText: {error!r}") from None
    hidden = deque(sorted(_nodes(source, tree), key=lambda block: block.start))
    yield from hidden
    end = 0
    for found in _DIRECTIVE.finditer(source.text):
        while hidden and hidden[0].end <= found.start():
            hidden.popleft()
        if found.start() >= end and _NOT_PROSE.fullmatch(found[2]):
            end = _indented_end(source, source.locate(found.start())[0], len(found[1]))
            quoted = hidden and hidden[0].start < found.start()
            pieces = () if quoted else tuple(_content(source, project, found, end))
            yield Block(found.end(1), end, pieces, fenced=True)


def _content(source: Source, project: Project, head: re.Match[str], end: int) -> Iterable[Piece]:
    """The pieces of a directive that does not hold prose."""
    name, start = head[2].lower(), head.end()
    typed = source.text[start:end]
    body = _OPTION.sub(lambda option: blank(option[0]), typed)
    argument = body.partition("\n")[0]
    if name == "math":
        return delimiters.rows(source, body, start)
    if name == "raw" and "latex" in argument:
        body = blank(argument) + body[len(argument) :]
        return delimiters.embedded(partial(read_latex, project=project), source, body, start)
    if name == "include" and not re.search(r":(?:literal|code):|^\s*<", typed):
        path = Path(source.path).parent / argument.strip()
        return project.include(source, start, [path], partial(read_rst, project=project))
    return ()


def _nodes(source: Source, tree: nodes.Node) -> Iterator[Block]:
    """The titles, and the blocks that are not read."""
    for node in tree.findall(nodes.Element):
        if node.line is None or isinstance(node.parent, nodes.system_message):
            continue
        if isinstance(node, nodes.title):
            start = source.starts[max(node.line - 2, 0)]
            yield Block(start, start, (Heading(_depth(node), node.astext()),))
        elif isinstance(node, nodes.literal_block | nodes.doctest_block | nodes.comment):
            yield from _verbatim(source, node.line, node.astext())


def _verbatim(source: Source, line: int, text: str) -> Iterator[Block]:
    """The block of this text. docutils gives some nodes their first line and some their last."""
    lines = text.split("\n")
    for first in (line, line + 1, line - len(lines) + 1, line - len(lines)):
        last = first + len(lines) - 1
        if first >= 1 and last < len(source.starts):
            written = source.line(first)
            if lines[0].split() and written.split()[-len(lines[0].split()) :] == lines[0].split():
                start, end = source.starts[first - 1], source.starts[last] - 1
                comment = re.sub(r"^\s*\.\. ", lambda m: blank(m[0]), source.text[start:end])
                said = (
                    directives(comment, source, start) if comment != source.text[start:end] else []
                )
                yield Block(start, end, tuple(said), fenced=True)
                return


def _indented_end(source: Source, line: int, indent: int) -> int:
    """The end of the lines after `line` that are indented further than it."""
    last = line
    for number in range(line + 1, len(source.starts)):
        text = source.line(number).expandtabs()
        if text[: indent + 1].strip():
            break
        if text.strip():
            last = number
    return source.starts[last] - 1


def _depth(node: nodes.Node) -> int:
    return (
        0 if node.parent is None else _depth(node.parent) + isinstance(node.parent, nodes.section)
    )


def _roles(source: Source, start: int, end: int, default: bool) -> Iterator[Block]:
    """The spans in backquotes, of which those with the role `math` hold a formula."""
    for paragraph in re.compile(r"\S.*(?:\n[ \t]*\S.*)*").finditer(source.text, start, end):
        for found in _SPAN.finditer(source.text, *paragraph.span()):
            role = (found[1] or found[3] or (":math:" if default else "")).lower()
            pieces: tuple[Piece, ...] = ()
            if found[2] and role == ":math:":
                maths = delimiters.formula(
                    source, found[2], found.start(2), found.span(), display=False
                )
                pieces = tuple(maths)
            yield Block(*found.span(), pieces, fenced=True)
