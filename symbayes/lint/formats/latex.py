r"""LaTeX, with its comments, macros, conditionals, `\input` and beamer's frames.

No tree is built, because in a tree one unclosed `$` swallows the rest of the file.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from symbayes.lint.formats import delimiters
from symbayes.lint.formats.commands import Commands, branch_end, open_display
from symbayes.lint.formats.definitions import Arguments, Braces, Definition, definition_at
from symbayes.lint.formats.project import Project, real
from symbayes.lint.formats.tables import cell_end, maths_columns
from symbayes.lint.pieces import Directive, Formula, Heading, Piece, Words, directives
from symbayes.lint.source import Source, blank

_LEVELS = {
    "title": 0, "part": 1, "chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4,
    "frametitle": 5, "paragraph": 6,
}  # fmt: skip
_PACKAGES = {
    "usepackage": ".sty", "RequirePackage": ".sty", "documentclass": ".cls", "LoadClass": ".cls",
}  # fmt: skip
_NOT_WORDS = frozenset((
    "url", "href", "label", "ref", "eqref", "cref", "Cref", "autoref", "cite", "citep", "citet",
    "index", "includegraphics", "Sexpr", "sout", "st", "xout", "deleted", "phantom", "hphantom",
    "vphantom", "vspace", "hspace", "color", "textcolor", "mintinline",
))  # fmt: skip
_COMMENT = re.compile(r"\\(?:url|href)\{[^{}\n]*\}|\\verb\*?([^\w\s]).{0,200}?\1|\\.|%.*")
_TOKEN = re.compile(
    r"(?P<chunk>^[ \t]*<<.*>>=)|%(?P<comment>.*)\n?|(?P<maths>\$\$?|\\[\[(])"
    r"|\\(?P<side>begin|end)\s*+\{(?P<environment>[^{}\n]{0,100})\}|\\(?P<name>[a-zA-Z]+|[\s\S])",
    re.MULTILINE,
)
_MODIFIERS = re.compile(r"\*?(?:\s*+<[^<>\n]{0,100}>)?")
_NO_SLIDE = re.compile(r"\s*+<(?:\w+:)?0>")
_RULES = re.compile(
    r"(?:\s|\[[\d.]+\w\w\]|\\(?:hline|toprule|midrule|bottomrule)|\\c(?:line|midrule)\{[\d-]+\})*+"
)
_MULTICOLUMN = re.compile(r"\\multicolumn\s*\{(\d\d?)\}")
_TITLE = re.compile(r"\[([^\[\]$\n]{0,200})\]")
_FILE_NAME = re.compile(r"[ \t]*+([^\s{}\\]+)")
_SIZE = re.compile(r"(\\[a-zA-Z]+)\s*+(\*|\[\\[bB]igg?\])")
_CONDITIONAL = re.compile(r"\\(if[a-zA-Z]+)")
_INPUT_OF_ARGUMENT = re.compile(r"\\(?:input|include)\s*\{([^{}]*#\d[^{}]*)\}")
_WRAPPING = re.compile(r"\\(?:begin|end|label)\s*\{[^{}]*\}|\\(?:displaystyle|boxed)|[\s{}.,]")

Pieces = Iterable[Piece]


@dataclass
class Document:
    r"""What the files of one document share. `\input` looks in each of `homes`, the last first.

    `entering` is called with the path of each included file before it is read.
    """

    project: Project
    homes: list[Path]
    commands: Commands = field(default_factory=Commands)
    entering: Callable[[Path], object] = lambda path: None
    macros: list[Piece] = field(default_factory=list)
    roles: dict[str, list[str]] = field(default_factory=dict)


def read_latex(source: Source, project: Project) -> list[Piece]:
    return list(File(source, Document(project, [Path(source.path).parent])).pieces())


class File:
    """Reads one file. As a `trial`, it reads the body of a command, and changes nothing."""

    def __init__(self, source: Source, document: Document, *, trial: bool = False) -> None:
        self.source, self.document, self.trial = source, document, trial
        self.commands = document.commands
        self.text = source.text
        # A comment becomes white space that does not make its line an empty one.
        self.bare = _COMMENT.sub(lambda m: m[0] if m[0][0] == "\\" else "\v" * len(m[0]), self.text)
        self.cursor = Arguments(Braces(self.bare), 0)
        self.stop = len(self.text)
        self.branches: list[bool | None] = []
        """The value of each open conditional, or None if both of its branches are read."""

    def pieces(self) -> Iterator[Piece]:
        cursor = self.cursor
        while cursor.position < self.stop:
            token = _TOKEN.search(self.text, cursor.position, self.stop)
            if words := self.text[cursor.position : token.start() if token else self.stop]:
                yield Words(re.sub("[{}]", "", words))
            cursor.position = token.end() if token else self.stop
            if token:
                yield from self._token(token)

    def _within(self, span: tuple[int, int] | None) -> Iterator[Piece]:
        """The pieces of an argument that has been passed."""
        if span:
            resume, stop = self.cursor.position, self.stop
            self.cursor.position, self.stop = span
            yield from self.pieces()
            self.cursor.position, self.stop = resume, stop

    def _token(self, token: re.Match[str]) -> Pieces:
        start = token.start()
        if token["chunk"]:  # of R, in Sweave
            return self._skip_past(r"\n@")
        if token["comment"] is not None:
            return directives(token["comment"], self.source, start + 1)
        if token["maths"]:
            return self._maths(start, token["maths"])
        if token["side"] == "begin":
            return self._environment(start, token["environment"])
        if token["side"]:
            if token["environment"] == "document":
                self.stop = self.cursor.position
            return [Words("\n\n")]
        return self._command(start, token["name"])

    def _maths(self, start: int, opener: str) -> Pieces:
        first = self.cursor.position
        if opener == "$":
            last = delimiters.inline_end(self.bare, first, self.stop, strict=True)
            closer = None if last is None else (last, last + 1)
        else:
            closer = delimiters.display_end(self.bare, first, self.stop, opener)
        if closer is None:
            return delimiters.unclosed(self.source, self.text, start, first)
        self.cursor.position = closer[1]
        span = (start, closer[1]) if opener.startswith(r"\begin") else (first, closer[0])
        return self._formula(span, (start, closer[1]), display=opener not in ("$", r"\("))

    def _formula(self, span: tuple[int, int], outer: tuple[int, int], *, display: bool) -> Pieces:
        body = _SIZE.sub(self._without_size, self._shown(*span))
        pieces = delimiters.formula(self.source, body, span[0], outer, display=display, tex=True)
        return list(pieces)

    def _without_size(self, found: re.Match[str]) -> str:
        definition = self.commands.definitions.get(found[1])
        paired = definition and "PairedDelimiter" in definition.definer
        return found[1] + blank(found[0][len(found[1]) :]) if paired else found[0]

    def _shown(self, start: int, stop: int) -> str:
        """The text of a formula, with only the branches that are taken."""
        parts = []
        search = start
        while found := _CONDITIONAL.search(self.bare, search, stop):
            search = found.end()
            if (value := self.commands.value_of(self.bare, found.start(), found[1])) is not None:
                middle, second, has_else = branch_end(self.bare, search, stop)
                last, end, _ = branch_end(self.bare, second, stop) if has_else else (second,) * 3
                first, last = (search, middle) if value else (second, last)
                parts += [self.text[start : found.start()], blank(self.text[found.start() : first])]
                parts += [self.text[first:last], blank(self.text[last:end])]
                start = search = end
        return "".join(parts) + self.text[start:stop]

    def _environment(self, start: int, name: str) -> Pieces:
        kind, end = self.commands.kind_of(name), rf"\\end\s*\{{{re.escape(name)}\}}"
        if re.fullmatch(delimiters.ENVIRONMENT, name):
            return self._maths(start, rf"\begin{{{name}}}")
        if kind == "hidden" or self.cursor.match(_NO_SLIDE):
            return self._skip_past(end)
        if name == "empheq":
            self.cursor.optional()
            self.cursor.span()
        if kind == "maths" or name == "empheq":
            return self._display_until(start, end)
        if name == "frame":
            return self._heading(start, "frametitle")
        if name in ("tabular", "tabular*", "tabularx", "longtable"):
            return self._table(has_width=name[-1] in "*x")
        title = self.cursor.match(_TITLE)
        return [Words(f"\n\n{name} {title[1] if title else ''}.\n\n")]

    def _table(self, *, has_width: bool) -> Iterator[Piece]:
        """Read the cells here if some are mathematics. Any other table is left to be prose."""
        if has_width:
            self._argument()
        columns = maths_columns(self._name(), self.commands.column_types)
        yield Words("\n\n")
        column, mark = 0, "" if any(columns) else r"\end"
        while mark != r"\end":
            self.cursor.match(_RULES)
            first = self.cursor.position
            last, mark = cell_end(self.bare, first, self.stop)
            self.cursor.position = last + len(mark) * (mark != r"\end")
            spanned = _MULTICOLUMN.match(self.bare, first)
            if columns[column:][:1] == [True] and not spanned:
                yield from self._formula((first, last), (first, last), display=False)
            else:
                yield from self._within((first, last))
            yield Words(" & " if mark == "&" else "\n\n")
            column = column + (int(spanned[1]) if spanned else 1) if mark == "&" else 0

    def _column_type(self, start: int, name: str) -> Pieces:
        letter, types = self.cursor.take(), self.commands.column_types
        types[letter] = any(maths_columns(self._name(), types))
        return ()

    def _display_until(self, start: int, closer: str) -> Pieces:
        first = self.cursor.position
        opener = re.match(r"\\begin[^}]*\}|\\[a-zA-Z]+", self.bare[start:first])
        again = re.escape(opener[0]) + "(?![a-zA-Z])" * opener[0][-1].isalpha() if opener else "$"
        either = re.compile(f"({closer})|{again}")
        end = either.search(self.bare, first, min(self.stop, first + delimiters.REACH))
        if not end or end[1] is None:
            return delimiters.unclosed(self.source, self.text, start, first)
        self.cursor.position = end.end()
        return self._formula((first, end.start()), (start, end.end()), display=True)

    def _command(self, start: int, name: str) -> Pieces:
        if defined := definition_at(self.cursor.braces, start):
            definition, self.cursor.position = defined
            if not self.trial:
                self.commands.define(definition)
                self.document.roles.clear()
                self.document.macros += definition.macros()
            return definition.macros()
        if handler := _HANDLERS.get(name):
            return handler(self, start, name)
        if name[2:] in self.commands.switches and name.startswith("if"):
            return self._conditional(start, name)
        if definition_ := self.commands.definitions.get("\\" + name):
            return self._call(start, definition_)
        return self._other(start, name)

    def _other(self, start: int, name: str) -> Pieces:
        switch = re.fullmatch(r"(.+)(true|false)", name)
        if switch and switch[1] in self.commands.switches:
            self._set(switch[1], switch[2] == "true")
        elif name.startswith("if") and not self.bare.startswith("{", self.cursor.position):
            return self._conditional(start, name)
        elif name in _NOT_WORDS:
            self._argument()
        elif name in ("only", "uncover", "visible", "onslide") and self.cursor.match(_NO_SLIDE):
            self.cursor.span(braced=True)
        elif name.isalpha():
            self.cursor.match(_MODIFIERS)
        return [Words("\n\n" if name in ("item", "par", "\\") else name if name in "%&" else " ")]

    def _argument(self) -> tuple[int, int] | None:
        """The group that follows any star, overlay and options."""
        self.cursor.match(_MODIFIERS)
        while self.cursor.optional() is not None:
            pass
        return self.cursor.span(braced=True)

    def _name(self) -> str:
        span = self._argument()
        return self.bare[span[0] : span[1]].strip() if span else ""

    def _skip_past(self, closer: str) -> Pieces:
        end = re.compile(closer).search(self.text, self.cursor.position, self.stop)
        self.cursor.position = end.end() if end else self.stop
        return ()

    # Commands that the author defined

    def _call(self, start: int, definition: Definition) -> Iterator[Piece]:
        body = definition.body or ""
        if not definition.arity and (opener := open_display(body)):
            short = (rf"{re.escape(name)}(?![a-zA-Z])" for name in self.commands.closers)
            closer = "|".join([*short, delimiters.closer_of(opener)])
            yield from self._display_until(start, closer)
            return
        yield Words(" ")
        self.commands.forget_switches(body)
        if body.strip() == r"\iffalse":
            self._conditional(start, "iffalse")
        if definition.body is None or not definition.arity:
            return
        optional = definition.default is not None
        if optional:
            self.cursor.optional()
        spans = [self.cursor.span(braced=True) for _ in range(definition.arity - optional)]
        for name in _INPUT_OF_ARGUMENT.findall(body):
            for number, span in enumerate(spans, 1 + optional):
                name = name.replace(f"#{number}", self.bare[slice(*span or (0, 0))])
            yield from self._file(start, name)
        for span, role in zip(spans, self._roles(definition)[optional:], strict=False):
            if span and role in ("inline", "display"):
                outer = start, self.cursor.position
                yield from self._formula(span, outer, display=role == "display")
            elif role == "prose":
                yield from self._within(span)

    def _roles(self, definition: Definition) -> list[str]:
        """How a command shows each argument: as prose, inline, as a display, or hidden."""
        known = self.document.roles
        if definition.name not in known:
            known[definition.name] = ["prose"] * definition.arity  # should it call itself
            shown = list(
                File(Source("", definition.body or ""), self.document, trial=True).pieces()
            )
            known[definition.name] = [_role(f"#{n + 1}", shown) for n in range(definition.arity)]
        return known[definition.name]

    def _new_environment(self, start: int, definer: str) -> Pieces:
        name = self._name()
        if definer.endswith("comment"):
            self.commands.environments[name] = "hidden" if definer[0] == "e" else "prose"
            return ()
        takes_body = definer.endswith("Environ")
        signature = self.cursor.take() if "Document" in definer else ""
        opening = self._name()
        if not takes_body:
            self._argument()
        if "b" in re.sub(r"\{[^{}]*\}", "", signature):  # the content is the last argument
            opening, takes_body = re.sub(r"#\d", r"\\BODY", opening), True
        self.commands.define_environment(name, opening, takes_body=takes_body)
        return ()

    # Conditionals

    def _set(self, switch: str, value: bool) -> None:
        if self.trial:
            return
        self.document.roles.clear()
        if None in self.branches:  # it may or may not be set, so both branches are read
            self.commands.switches.pop(switch, None)
        else:
            self.commands.switches[switch] = value

    def _switch(self, start: int, name: str) -> Pieces:
        switch = self.cursor.take().strip().removeprefix(r"\if")
        value = self.cursor.take().strip() if name.startswith("set") else name
        self._set(switch, value.endswith("true"))
        return ()

    def _conditional(self, start: int, name: str) -> Pieces:
        value = self.commands.value_of(self.bare, start, name)
        if value is False:
            _, self.cursor.position, has_else = branch_end(
                self.bare, self.cursor.position, self.stop
            )
            self.branches += [False] * has_else
        else:
            self.branches.append(value)
        return ()

    def _branch_end(self, start: int, name: str) -> Pieces:
        if self.branches and (name == "fi" or self.branches[-1]):
            self.branches.pop()
            if name == "else":
                self.cursor.position = branch_end(self.bare, self.cursor.position, self.stop)[1]
        return ()

    def _choice(self, start: int, name: str) -> Pieces:
        """A conditional whose branches are its arguments."""
        switch = re.fullmatch(r"(?:\\boolean\s*\{)?([^{}]*)\}?", self._name())
        value = self.commands.switches.get(switch[1]) if switch else None
        if value is None:
            return ()
        first, second = self.cursor.span(), self.cursor.span()
        return self._within(first if value else second)

    # Other files

    def _input(self, start: int, name: str) -> Pieces:
        bare = self.cursor.match(_FILE_NAME) if name == "input" else None
        return self._file(start, bare[1] if bare else self._name())

    def _import(self, start: int, name: str) -> Iterator[Piece]:
        folder, homes = self._name(), self.document.homes
        homes.append(homes[-1 if name.startswith("sub") else 0] / folder)
        yield from self._file(start, self._name())
        homes.pop()

    def _packages(self, start: int, name: str) -> Iterator[Piece]:
        for package in self._name().split(","):
            yield from self._file(start, package.strip(), _PACKAGES[name])

    def _file(self, start: int, name: str, suffix: str = ".tex") -> Pieces:
        if self.trial or not (name := name.strip('"')):
            return ()
        if "\\" in name:
            name = re.sub(r"(\\[a-zA-Z]+)(?:\{\}| *)", self._expanded, name)
        homes = [*reversed(self.document.homes), Path(self.source.path).parent]
        names = [name + suffix] if suffix != ".tex" else [name + suffix, name]
        if Path(name).suffix and suffix == ".tex":
            names.reverse()
        package = suffix != ".tex"
        return self.document.project.include(
            self.source,
            start,
            [home / one for home in homes for one in names],
            self._included,
            macros_only=package,
            optional=package and "/" not in name,
        )

    def _expanded(self, command: re.Match[str]) -> str:
        definition = self.commands.definitions.get(command[1])
        return (definition and definition.body) or command[0]

    def _included(self, source: Source) -> Pieces:
        self.document.entering(real(source.path))
        return File(source, self.document).pieces()

    def _end_input(self, start: int, name: str) -> Pieces:
        if None not in self.branches and not self.trial:  # TeX still reads the rest of the line
            line_end = self.text.find("\n", start, self.stop)
            self.stop = self.stop if line_end < 0 else line_end
        return ()

    # Text

    def _heading(self, start: int, kind: str) -> Iterator[Piece]:
        span = self._argument()
        title = self.text[span[0] : min(span[1], span[0] + 1000)] if span else ""
        yield Heading(_LEVELS[kind], title)
        yield from self._within(span)
        yield Words("\n\n")

    def _ensured(self, start: int, name: str) -> Pieces:
        span = self.cursor.span(braced=True)
        return self._formula(span, (start, self.cursor.position), display=False) if span else ()

    def _verbatim(self, start: int, name: str) -> Pieces:
        self.cursor.match(_VERBATIM)
        return ()


def _role(parameter: str, shown: list[Piece]) -> str:
    using = [p for p in shown if not isinstance(p, Directive) and parameter in p.text]
    for piece in using:
        if isinstance(piece, Formula) and _WRAPPING.sub("", piece.text) == parameter:
            return "display" if piece.display else "inline"
    return "prose" if using else "hidden"


_VERBATIM = re.compile(r"\*?(?:\[[^\]\n]{0,200}\])?(?:\{[^}]{0,500}\}|(\S).{0,500}?\1)")
_HANDLERS: dict[str, Callable[[File, int, str], Pieces]] = {
    name: handler
    for handler, names in {
        File._heading: " ".join(_LEVELS),
        File._packages: " ".join(_PACKAGES),
        File._input: "input include subfile subfileinclude InputIfFileExists SweaveInput",
        File._import: "import inputfrom includefrom subimport subinputfrom subincludefrom",
        File._end_input: "endinput",
        File._new_environment: "newenvironment renewenvironment NewEnviron RenewEnviron "
        "NewDocumentEnvironment RenewDocumentEnvironment excludecomment includecomment",
        File._switch: "newif newtoggle toggletrue togglefalse settoggle newbool booltrue boolfalse "
        "setbool newboolean setboolean",
        File._choice: "iftoggle ifbool ifthenelse",
        File._branch_end: "else fi",
        File._column_type: "newcolumntype",
        File._ensured: "ensuremath",
        File._verbatim: "verb lstinline",
    }.items()
    for name in names.split()
}
