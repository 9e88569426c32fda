r"""LaTeX, with its comments, macros, `\input` and beamer's frames.

pylatexenc reads the tokens. Its tree is not used, because there one unclosed `$` swallows the
rest of the file.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pylatexenc.latexwalker import LatexWalker, LatexWalkerError

from symbayes.lint.formats import delimiters
from symbayes.lint.pieces import Heading, Macro, Piece, Words, directives
from symbayes.lint.source import DocumentError, Source, blank, load

MAX_INPUT_DEPTH = 30

_LEVELS = {
    "title": 0, "part": 1, "chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4,
    "frametitle": 5, "paragraph": 6,
}  # fmt: skip
_INPUTS = ("input", "include", "subfile", "usepackage", "RequirePackage")
_NOT_WORDS = ("url", "href", "label", "ref", "eqref", "cite", "includegraphics", "Sexpr", "sout")
_VERBATIM = re.compile(
    r"(?i).*(verbatim|lstlisting|minted|code|comment|alltt|tikzpicture|filecontents|sinput"
    r"|soutput|knitrout|algorithmic).*"
)
_COMMENT = r"\\(?:url|href)\{[^{}\n]*\}|\\verb([^\w\s]).{0,200}?\1|\\.|%.*"
_SPECIAL = re.compile(r"[\\%$]|^[ \t]*<<.*>>=", re.MULTILINE)
_ARGUMENT = re.compile(r"\*?\s*(?:<[^<>\n]*>)?\s*(?:\[[^\]]*\])?\s*(?=\{)")
_TITLE = re.compile(r"\[([^\[\]$\n]{0,200})\]")
_CONDITIONAL = re.compile(r"\\(?:if(?!f\b|thenelse)[a-zA-Z]*|fi\b|else\b)")
_OPENER = re.compile(rf"\\begin\{{({delimiters.ENVIRONMENT})\}}|\\\[|\$\$")


@dataclass
class _Document:
    """What the files of one document share."""

    folder: Path | None
    home: Path
    seen: set[Path]
    shorthands: dict[str, str] = field(default_factory=dict)
    r"""Macros such as `\be` for `\begin{equation}`, by name."""


def read_latex(source: Source, folder: Path | None) -> list[Piece]:
    path = Path(source.path)
    document = _Document(folder and folder.resolve(), path.parent, {path.resolve()})
    return list(_File(source, document, 0).pieces())


class _File:
    def __init__(self, source: Source, document: _Document, depth: int) -> None:
        self.source, self.document, self.depth = source, document, depth
        self.text = source.text
        # Delimiters are looked for in a copy without comments.
        self.bare = re.sub(
            _COMMENT, lambda m: m[0] if m[0][0] == "\\" else "~" * len(m[0]), self.text
        )
        self.walker = LatexWalker(self.text, tolerant_parsing=True)
        self.position = 0

    def pieces(self) -> Iterator[Piece]:
        while special := _SPECIAL.search(self.text, self.position):
            yield Words(re.sub("[{}]", "", self.text[self.position : special.start()]))
            self.position = special.end()
            if special[0].endswith("="):  # a chunk of R, in Sweave
                self._skip_past("\n@")
            else:
                yield from self._token(special.start())
        yield Words(self.text[self.position :])

    def _token(self, start: int) -> Iterator[Piece]:
        try:
            token = self.walker.get_token(start)
        except (LatexWalkerError, IndexError):
            return
        self.position = max(start + token.len - len(token.post_space or ""), start + 1)
        if token.tok == "comment":
            self._skip_past("\n")
            self.position = min(self.position, start + len(token.arg) + 2)
            yield from directives(token.arg, self.source, start + 1)
        elif token.tok.startswith("mathmode") and token.arg not in (r"\)", r"\]"):
            yield from self._maths(start, token.arg, token.arg.translate({40: ")", 91: "]"}))
        elif token.tok == "begin_environment":
            yield from self._environment(start, token.arg)
        elif token.tok == "end_environment":
            if token.arg == "document":
                self.position = len(self.text)
            yield Words("\n\n")
        elif token.tok == "macro":
            yield from self._macro(start, token.arg)

    def _maths(self, start: int, opener: str, closer: str) -> Iterator[Piece]:
        first, stop = self.position, len(self.bare)
        if opener == "$":
            last = delimiters.inline_end(self.bare, first, stop, strict=True)
        else:
            last = delimiters.display_end(self.bare, first, stop, opener, closer)
        if last is None:
            yield from delimiters.unclosed(self.source, self.text, start, first)
            return
        self.position = end = last + len(closer)
        if opener.startswith(r"\begin"):
            first, last = start, end
        display = opener not in ("$", r"\(")
        body = self.text[first:last]
        yield from delimiters.formula(
            self.source, body, first, (start, end), display=display, tex=True
        )

    def _environment(self, start: int, name: str) -> Iterator[Piece]:
        if re.fullmatch(delimiters.ENVIRONMENT, name):
            yield from self._maths(start, rf"\begin{{{name}}}", rf"\end{{{name}}}")
        elif _VERBATIM.fullmatch(name):
            self._skip_past(rf"\end{{{name}}}")
        elif name == "frame":
            yield from self._heading("frametitle")
        else:
            title = _TITLE.match(self.text, self.position)
            self.position = title.end() if title else self.position
            yield Words(f"\n\n{name} {title[1] if title else ''}.\n\n")

    def _heading(self, kind: str) -> Iterator[Piece]:
        """A title is read again as prose only if it holds mathematics."""
        title = self._argument(consume=False)
        yield Heading(_LEVELS[kind], title)
        if "$" not in title:
            yield Words(f"{self._argument()}\n\n")

    def _macro(self, start: int, name: str) -> Iterator[Piece]:
        shorthands = self.document.shorthands
        if defined := delimiters.definition_at(self.bare, start):
            macro, body, self.position = defined
            if _OPENER.fullmatch(body.strip()) or re.fullmatch(r"\s*\\(end\{.*\}|\])\s*", body):
                shorthands[macro] = body.strip()
            else:
                typed = self.text[start : self.position]
                yield Macro(re.sub(r"(?<!\\)%.*", lambda found: blank(found[0]), typed))
        elif opener := _OPENER.fullmatch(shorthands.get("\\" + name, "")):
            closer = rf"\end{{{opener[1]}}}" if opener[1] else opener[0].replace("[", "]")
            short = next((key for key, body in shorthands.items() if body == closer), closer)
            yield from self._shorthand(start, short, closer)
        elif name in _LEVELS:
            yield from self._heading(name)
        elif name in _INPUTS:
            for target in self._argument().split(","):
                yield from self._input(target.strip(), ".sty" if "ackage" in name else ".tex")
        elif name in _NOT_WORDS:
            self._argument()
        elif name in ("verb", "lstinline"):
            self.position += self.text.startswith("*", self.position) + 1
            mark = self.text[self.position - 1 : self.position]
            self._skip_past("}" if mark == "{" else mark, reach=500)
        elif name == "iffalse":
            self._skip_conditional()
        else:
            yield Words("\n\n" if name in ("item", "par", "\\") else name if name in "%&" else " ")

    def _shorthand(self, start: int, short: str, closer: str) -> Iterator[Piece]:
        first = self.position
        ending = re.compile(rf"{re.escape(short)}(?![a-zA-Z])|{re.escape(closer)}")
        if end := ending.search(self.bare, first, first + delimiters.REACH):
            self.position, body = end.end(), self.text[first : end.start()]
            yield from delimiters.formula(
                self.source, body, first, (start, end.end()), display=True, tex=True
            )

    def _argument(self, *, consume: bool = True) -> str:
        head = _ARGUMENT.match(self.text, self.position)
        end = head and delimiters.group_end(self.bare, head.end())
        if not head or not end:
            return ""
        if consume:
            self.position = end
        return self.text[head.end() + 1 : end - 1]

    def _skip_past(self, closer: str, reach: int | None = None) -> None:
        end = self.text.find(closer, self.position, reach and self.position + reach)
        if end >= 0:
            self.position = end + len(closer)
        elif reach is None:
            self.position = len(self.text)

    def _skip_conditional(self) -> None:
        depth = 1
        for found in _CONDITIONAL.finditer(self.bare, self.position):
            depth += {r"\fi": -1, r"\else": 0}.get(found[0], 1)
            if depth == 0 or (depth == 1 and found[0] == r"\else"):
                self.position = found.end()
                return
        self.position = len(self.text)

    def _input(self, name: str, suffix: str) -> Iterator[Piece]:
        """The pieces of another file, if it lies in the folder and has not been read yet."""
        document = self.document
        if document.folder is None or self.depth >= MAX_INPUT_DEPTH or not name.isprintable():
            return
        homes = (document.home, Path(self.source.path).parent)
        for path in (home / (name + end) for home in homes for end in (suffix, "")):
            real = Path(os.path.realpath(path))
            if real.is_relative_to(document.folder) and os.path.isfile(real):
                if real not in document.seen:
                    document.seen.add(real)
                    yield from self._included(path, macros_only=suffix == ".sty")
                return

    def _included(self, path: Path, *, macros_only: bool) -> Iterator[Piece]:
        try:
            source = Source(os.path.normpath(path), load(path))
        except DocumentError as error:
            raise DocumentError(f"it includes {path.name}: {error}") from None
        pieces = _File(source, self.document, self.depth + 1).pieces()
        yield from (piece for piece in pieces if isinstance(piece, Macro) or not macros_only)
