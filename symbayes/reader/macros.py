r"""The author's `\newcommand`s, and a stream of pieces that expands them as TeX does."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from symbayes.reader.parsing.scanner import Piece, scan
from symbayes.reader.spans import PastLimit, ReadError, Span, errors_in

_MAX_PIECES = 60_000
_MAX_EXPANSIONS = 10_000
_DEFINERS = {r"\newcommand", r"\renewcommand", r"\providecommand", r"\def", r"\let"}
_OPERATOR = r"\DeclareMathOperator"


@dataclass(frozen=True)
class Macro:
    """`default` is the value of the first argument if that is optional."""

    name: str
    arity: int
    body: tuple[Piece, ...]
    default: tuple[Piece, ...] | None = None


Macros = tuple[Macro, ...]


class Stream:
    """Pieces in reading order. Definitions are taken in as they pass, and calls are expanded."""

    def __init__(self, pieces: list[Piece], macros: Iterable[Macro]) -> None:
        self.ahead = pieces[::-1]
        self.macros = {macro.name: macro for macro in macros}
        self.last = Span(0, 0)
        self._expansions = self._produced = 0

    def push(self, pieces: Iterable[Piece]) -> None:
        self.ahead += reversed(list(pieces))

    def take(self) -> Piece | None:
        """The next piece that is neither a definition nor a macro."""
        while self.ahead:
            piece = self.ahead.pop()
            self.last = piece.span
            if piece.kind != "command":
                return piece
            if piece.text in self.macros:
                self._expand(self.macros[piece.text], piece.span)
            elif piece.text.rstrip("*") in _DEFINERS or piece.text.startswith(_OPERATOR):
                self._define(piece)
            else:
                return piece
        return None

    def peek(self) -> str:
        """The text of the next piece that is not a space."""
        return next((piece.text for piece in reversed(self.ahead) if piece.kind != "space"), "")

    def argument(self, after: Span) -> list[Piece]:
        """One piece or the inside of one group, unexpanded. A run gives up one character."""
        self._skip_spaces()
        if not self.ahead or self.ahead[-1].text == "}":
            raise ReadError("an argument is missing after this", after)
        if self.ahead[-1].text == "{":
            return self._until("}")
        kind, text, span = self.ahead.pop()
        if kind in ("letters", "number") and len(text) > 1:
            cut = span.start + 1 if span.end - span.start == len(text) else None
            rest = Span(cut, span.end) if cut else span
            self.push(piece._replace(span=rest) for piece in scan(text[1:]))
            text, span = text[0], Span(span.start, cut) if cut else span
        self.last = span
        return [Piece("sign" if text == "." else kind, text, span)]

    def optional(self) -> list[Piece] | None:
        if self.peek() != "[":
            return None
        self._skip_spaces()
        return self._until("]")

    def _skip_spaces(self) -> None:
        while self.ahead and self.ahead[-1].kind == "space":
            self.ahead.pop()

    def _until(self, closer: str) -> list[Piece]:
        opener, depth = self.ahead.pop(), 0
        inside: list[Piece] = []
        while self.ahead:
            piece = self.ahead.pop()
            if piece.text == closer and not depth:
                self.last = piece.span
                return inside
            depth += (piece.text == "{") - (piece.text == "}")
            inside.append(piece)
        raise ReadError(f"this {opener.text} is never closed", opener.span)

    def _define(self, definer: Piece) -> None:
        name = [piece for piece in self.argument(definer.span) if piece.kind != "space"]
        if len(name) != 1 or name[0].kind != "command":
            raise ReadError(r"the name of a command, such as \given, is needed here", self.last)
        arity, default = 0, None
        if definer.text == r"\let" and self.peek() == "=":
            self.argument(definer.span)
        while definer.text == r"\def" and self.peek() == "#":
            self.argument(definer.span)
            self.argument(definer.span)
            arity += 1
        if (count := self.optional()) is not None:
            digits = "".join(piece.text for piece in count).strip()
            if len(digits) != 1 or digits not in "0123456789":
                raise ReadError("a command takes from 0 to 9 arguments", self.last)
            arity, default = int(digits), self.optional()
        body = self.argument(definer.span)
        if definer.text.startswith(_OPERATOR):
            body = [*scan(r"\operatorname{"), *body, *scan("}")]
        placeless = tuple(piece._replace(span=Span(0, 0)) for piece in body)
        optional = None if default is None else tuple(default)
        self.macros[name[0].text] = Macro(name[0].text, arity, placeless, optional)

    def _expand(self, macro: Macro, span: Span) -> None:
        arguments: list[list[Piece]] = []
        if macro.default is not None and macro.arity:
            stated = self.optional()
            default = [piece._replace(span=span) for piece in macro.default]
            arguments.append(default if stated is None else stated)
        while len(arguments) < macro.arity:
            arguments.append(self.argument(span))
        call = span.to(self.last)
        result: list[Piece] = []
        body = iter(macro.body)
        for piece in body:
            if piece.text != "#":
                result.append(piece._replace(span=call))
                continue
            number = next(body, piece).text
            if number[0] not in "123456789"[: macro.arity]:
                raise ReadError(f"{macro.name} uses an argument that it does not have", call)
            result += arguments[int(number[0]) - 1]
            result += [rest._replace(span=call) for rest in scan(number[1:])]
            if len(result) > _MAX_PIECES:
                break
        self._expansions += 1
        self._produced += len(result)
        if self._expansions > _MAX_EXPANSIONS or self._produced > _MAX_PIECES:
            raise PastLimit(f"{macro.name} is recursive, or expands to too much text", span)
        self.push(result)


def defined_in(text: str, known: Macros = ()) -> Macros:
    """The known macros, and those that `text` defines."""
    if not any(definer in text for definer in (*_DEFINERS, _OPERATOR)):
        return known
    stream = Stream(scan(text), known)
    with errors_in(text):
        while stream.take():
            pass
    return tuple(stream.macros.values())
