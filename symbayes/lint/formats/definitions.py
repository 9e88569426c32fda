r"""The many ways to define a TeX command, each read into the form of a `\newcommand`."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from symbayes.lint.pieces import Macro

DEFINER = (
    r"\\(?:(?:re)?newcommand|providecommand|(?:re)?newrobustcmd|DeclareRobustCommand|[gex]?def|let"
    r"|DeclareMathOperator|DeclarePairedDelimiter(?:X|XPP)?"
    r"|(?:New|Renew|Provide|Declare)(?:Expandable)?DocumentCommand)(?![a-zA-Z@])\*?"
)

_DEFINER = re.compile(DEFINER)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_TOKEN = re.compile(r"\s*+(\\[a-zA-Z@]+|\\?[^}])")
_OPTIONAL = re.compile(r"\s*+\[((?:[^\[\]{}]|\{[^{}]{0,200}+\}){0,500}+)\]")
_PARAMETERS = re.compile(r"[^{}\n]{0,200}+\s*+(?=\{)")
_SIGNATURE = re.compile(r"(?:O\{([^{}]*)\})?(m*)")
_EQUALS = re.compile(r"\s*+=?")
_NAME = re.compile(r"\\[a-zA-Z@]+")


class Braces:
    """A text with its braces paired, once."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def ends(self) -> dict[int, int]:
        """For the offset of each opening brace, the one just past its partner."""
        ends, opened = {}, []
        for found in _BRACE.finditer(self.text):
            if found[0] == "{":
                opened.append(found.start())
            elif found[0] == "}" and opened:
                ends[opened.pop()] = found.end()
        return ends


@dataclass
class Arguments:
    """Reads the arguments that follow `position`, and moves past each."""

    braces: Braces
    position: int

    def span(self, *, braced: bool = False) -> tuple[int, int] | None:
        """The inside of the next group or, unless it has to be `braced`, the next token."""
        token = _TOKEN.match(self.braces.text, self.position)
        if token and token[1] == "{" and (end := self.braces.ends.get(token.start(1))):
            self.position = end
            return token.end(), end - 1
        if not token or token[1] == "{" or braced:
            return None
        self.position = token.end()
        return token.span(1)

    def take(self, *, braced: bool = False) -> str:
        span = self.span(braced=braced)
        return self.braces.text[span[0] : span[1]] if span else ""

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.braces.text, self.position):
            self.position = found.end()
        return found

    def optional(self) -> str | None:
        found = self.match(_OPTIONAL)
        return found[1] if found else None

    def arity(self) -> int:
        count = (self.optional() or "").strip()
        return int(count) if re.fullmatch("[0-9]", count) else 0


@dataclass(frozen=True)
class Definition:
    """A command, whose first argument is optional if it has a `default`.

    `definer` is the command that made it. A `body` of None takes its arguments in a way that
    symbayes does not follow.
    """

    definer: str
    name: str
    body: str | None
    arity: int = 0
    default: str | None = None

    def macros(self) -> list[Macro]:
        """The definition in a form that the reader of formulas knows, if there is one."""
        if self.body is None or "@" in self.name:
            return []
        if self.definer == "let":
            return [Macro(rf"\let{self.name}={self.body}")]
        definer = "provide" if self.definer.lower().startswith("provide") else "new"
        arity = f"[{self.arity}]" if self.arity else ""
        default = "" if self.default is None else f"[{self.default}]"
        body = " ".join(self.body.split())
        return [Macro(rf"\{definer}command{{{self.name}}}{arity}{default}{{{body}}}")]


def definition_at(braces: Braces, start: int) -> tuple[Definition, int] | None:
    """The definition that starts here, and its end."""
    if not (head := _DEFINER.match(braces.text, start)):
        return None
    arguments, definer = Arguments(braces, head.end()), head[0].strip("\\*")
    span = arguments.span()
    if not span or span[1] - span[0] > 200:
        return None
    if not _NAME.fullmatch(name := braces.text[span[0] : span[1]].strip()):
        return None
    read = next((form for part, form in _FORMS.items() if part in definer), _command)
    return Definition(definer, name, *read(arguments, definer)), arguments.position


_Parts = tuple[str | None, int, str | None]


def _command(arguments: Arguments, definer: str) -> _Parts:
    arity, default = arguments.arity(), arguments.optional()
    return arguments.take(), arity, default


def _operator(arguments: Arguments, definer: str) -> _Parts:
    return rf"\operatorname{{{arguments.take()}}}", 0, None


def _alias(arguments: Arguments, definer: str) -> _Parts:
    arguments.match(_EQUALS)
    body = arguments.take()
    return None if body in (r"\relax", r"\undefined", "") else body, 0, None


def _primitive(arguments: Arguments, definer: str) -> _Parts:
    found = arguments.match(_PARAMETERS)
    parameters, body = "".join(found[0].split()) if found else "", arguments.take(braced=True)
    followed = found and re.fullmatch(r"(#\d)*", parameters)
    return body if followed else None, parameters.count("#"), None


def _document_command(arguments: Arguments, definer: str) -> _Parts:
    signature, body = _SIGNATURE.fullmatch(re.sub(r"[\s+]", "", arguments.take())), arguments.take()
    if signature is None:
        return None, 0, None
    return body, len(signature[2]) + (signature[1] is not None), signature[1]


def _paired_delimiter(arguments: Arguments, definer: str) -> _Parts:
    has_body, has_affixes = "X" in definer, definer.endswith("PP")
    arity = arguments.arity() if has_body else 1
    prefix = arguments.take() if has_affixes else ""
    left, right = arguments.take(), arguments.take()
    suffix = arguments.take() if has_affixes else ""
    body = arguments.take().replace(r"\delimsize", "") if has_body else "#1"
    return rf"{prefix}\left{left} {body} \right{right} {suffix}", arity, None


_FORMS: dict[str, Callable[[Arguments, str], _Parts]] = {
    "PairedDelimiter": _paired_delimiter,
    "DocumentCommand": _document_command,
    "Operator": _operator,
    "def": _primitive,
    "let": _alias,
}
