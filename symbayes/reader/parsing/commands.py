"""The tokens that TeX's commands and environments print."""

import re
from abc import ABC, abstractmethod

from symbayes.reader import vocabulary as v
from symbayes.reader.macros import Stream
from symbayes.reader.parsing.prose import upright
from symbayes.reader.parsing.scanner import Piece, scan
from symbayes.reader.spans import MAX_DEPTH, ReadError, Span, too_deep
from symbayes.reader.tokens import Token

_LEFT = v.words(r"\left \bigl \Bigl \biggl \Biggl \mleft")
_RIGHT = v.words(r"\right \bigr \Bigr \biggr \Biggr \mright")
_STACKS = v.words(r"\overset \stackrel \underset")
_OTHER_RELATIONS = {
    **{("=", label): "equality in distribution" for label in ("d", "D", "L", "law", "dist")},
    **{("=", label): "an equation that is to be solved" for label in ("!", "set")},
    **{("=", label): "equality up to a constant" for label in ("+", "c", "+c", "+C")},
    **{("~", label): "an approximate distribution" for label in ("a", "approx", ".", r"\cdot")},
}
_LEAVING_OUT = ("neg", "lnot", "setminus", "backslash")
_LABELLED = v.words(r"\underbrace \overbrace \underbracket \overbracket")
_WORD = re.compile(r"(?![a-z][A-Z]$)[A-Za-z]+")
"""The name of a command that may be a word. One such as bI is a letter in some font."""
_LETTER = rf"(?:[A-Za-z]|\\?(?:var)?(?:{'|'.join(sorted(v.GREEK))}))(?:_\w)?"
_VARIABLES = re.compile(rf"{_LETTER}(?:,{_LETTER})*")
# Commands that authors define so often, and so alike, that a formula copied alone still reads.
_CUSTOMARY = {
    r"\E": r"\mathbb{E}", r"\R": r"\mathbb{R}", r"\N": r"\mathbb{N}", r"\given": r"\mid",
    r"\top": r"\mathrm{T}", r"\intercal": r"\mathrm{T}", r"\Re": r"\mathrm{Re}",
    r"\dd": r"\mathrm{d}", r"\iid": r"\sim", r"\simiid": r"\sim", r"\iidsim": r"\sim",
}  # fmt: skip


class Commands(ABC):
    """`lefts` are the sized brackets that are open, and `in_cases` says that an array is cases."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.tokens: list[Token] = []
        self.depth = 0
        self.in_cases = False
        self.lefts: list[str] = []

    @abstractmethod
    def run(self, font: str) -> None:
        """Emit the tokens of all that is left in the stream."""

    def emit(self, kind: str, text: str, span: Span, font: str = "") -> None:
        self.tokens.append(Token(kind, text, span, font))

    def inside(self, pieces: list[Piece], font: str) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise too_deep(self.stream.last)
        outer, last, self.stream.ahead = self.stream.ahead, self.stream.last, pieces[::-1]
        self.run(font)
        self.stream.ahead, self.stream.last = outer, last
        self.depth -= 1

    def braced(self, after: Span, font: str, role: str = "argument") -> None:
        """Emit the next argument in braces, whose font tells whether they were needed."""
        opener = next((p for p in reversed(self.stream.ahead) if p.kind != "space"), None)
        pieces = self.stream.argument(after)
        first = pieces[0].text if opener and opener.text != "{" else ""
        if first in v.FONTS or first in v.ACCENTS or first in v.TWO_ARGUMENTS or first == r"\sqrt":
            for _ in range(1 + (first in v.TWO_ARGUMENTS)):
                inner = self.stream.argument(after)
                ends = self.stream.last
                pieces += [Piece("sign", "{", ends), *inner, Piece("sign", "}", ends)]
        self.group(pieces, opener.span if opener else after, font, role)

    def group(self, pieces: list[Piece], start: Span, font: str, role: str = "argument") -> None:
        end = self.stream.last
        self.emit("sign", "{", Span(start.start, min(start.end, end.end)), role)
        self.inside(pieces, font)
        self.emit("sign", "}", end, role)

    def command(self, piece: Piece, font: str) -> None:
        stream, (_, text, span) = self.stream, piece
        name = text[1:]
        if (letter := name if name in v.GREEK else re.sub("^var|^up", "", name)) in v.GREEK:
            self.emit("name", letter, span, font)
        elif name == "underline" and [x.sign for x in self.tokens[-2:]] == ["^", "{"]:
            self.emit("unknown", text, span)  # A falling power, and no bold face.
        elif text in v.FONTS:
            self.styled(piece, font)
        elif text in v.TWO_ARGUMENTS:
            self.emit("sign", v.TWO_ARGUMENTS[text], span)
            self.braced(span, font)
            self.braced(span, font)
        elif text in v.ACCENTS or name == "sqrt":
            self.emit("sign", v.ACCENTS.get(text, name), span)
            if name == "sqrt" and (index := stream.optional()) is not None:
                self.group(index, span, font, "index")
            self.braced(span, font)
        elif text in _LEFT or text in _RIGHT:
            self.delimiter(piece)
        elif text in v.HIDES_ARGUMENT:
            stream.argument(span)
            if name.startswith("hspace"):
                self.emit("sign", "gap", span)
        elif text in _STACKS:
            self.stack(piece, font)
        elif text in _LABELLED:
            self.braced(span, font, "labelled")
            if stream.peek() in ("_", "^"):
                stream.argument(span)
                stream.argument(span)
            self.tokens[-1] = self.tokens[-1]._replace(span=stream.last)
        elif name in ("begin", "end"):
            self.environment(piece)
        else:
            self.plain_command(piece)

    def plain_command(self, piece: Piece) -> None:
        """One that takes no argument."""
        stream, (_, text, span) = self.stream, piece
        name = text[1:]
        if name in ("[", "]"):
            self.emit("sign", name, span, "display")
        elif name in _LEAVING_OUT and self.is_in_script():
            self.emit("sign", "-", span)
        elif name == "not" and stream.peek() == "=":
            self.emit("sign", "≠", span.to(stream.argument(span)[0].span))
        elif text in _CUSTOMARY:
            stream.push(part._replace(span=span) for part in scan(_CUSTOMARY[text]))
        elif piece.kind == "command" and _WORD.fullmatch(name) and v.key(name) in v.KNOWN_WORDS:
            self.emit("name", name, span, "rm")
        else:
            self.emit("unknown", text, span)

    def styled(self, command: Piece, outer: str) -> None:
        font, first = v.FONTS[command.text], len(self.tokens)
        pieces = self.stream.argument(command.span)
        whole = command.span.to(self.stream.last)
        after_gap = bool(self.tokens) and self.tokens[-1].sign == "gap"
        parts = upright(pieces, font, whole, after_gap) if font in ("rm", "text") else None
        for part in parts or ():
            if isinstance(part, Token):
                self.tokens.append(part)
            else:
                self.inside(part, "")
        if parts is None:
            upright_font = "bf" if outer == "bf" else "rm"
            self.inside(pieces, upright_font if font in ("rm", "text") else font)
            ends = ((first, command.span), (-1, self.stream.last))
            for place, edge in ends if len(self.tokens) > first else ():
                token = self.tokens[place]
                self.tokens[place] = token._replace(span=token.span.to(edge))

    def is_in_script(self) -> bool:
        """Whether the next token starts an item of a script, as in z_{¬i} and n_{k,¬i}."""
        signs = [token.sign for token in self.tokens[-12:]]
        opening = len(signs) - signs[::-1].index("{") - 1 if "{" in signs else 0
        is_open = opening > 0 and signs[opening - 1] in ("_", "^") and "}" not in signs[opening:]
        return is_open and signs[-1] in ("{", "(", ",")

    def delimiter(self, command: Piece) -> None:
        (piece, *_) = self.stream.argument(command.span) or [command]
        if piece.text in self.stream.macros:
            self.stream.push([piece])
            piece = self.stream.take() or piece
        sign, span = v.SIGNS.get(piece.text, piece.text.lstrip("\\")), command.span.to(piece.span)
        if command.text in _LEFT:
            self.lefts.append(sign)
            sign = {"|": "|(", "<": "⟨"}.get(sign, sign)
        else:
            left = self.lefts.pop() if self.lefts else ""
            bar = ")|" if left in ("|", "|(") else "|"
            sign = {"|": bar, ")|": bar, ">": "⟩"}.get(sign, sign)
        if sign != ".":
            self.emit("sign", sign, span, "sized")

    def stack(self, command: Piece, font: str) -> None:
        """A label over a relation is a remark, unless it changes what the relation says."""
        label = self.stream.argument(command.span)
        first = len(self.tokens)
        self.inside(self.stream.argument(command.span), font)
        whole = command.span.to(self.stream.last)
        if len(self.tokens) == first + 1 and self.tokens[-1].sign in v.RELATIONS:
            defines = any(piece.text in ("def", r"\Delta", r"\triangle") for piece in label)
            sign = ":=" if defines and self.tokens[-1].text == "=" else self.tokens[-1].text
            self.tokens[-1] = self.tokens[-1]._replace(text=sign, span=whole)
            said = "".join(p.text for p in label if p.text not in v.FONTS and p.text not in "{} ")
            if meaning := _OTHER_RELATIONS.get((sign, said.rstrip(".") or said)):
                raise ReadError(f"{meaning} cannot be read", whole)
            if sign == "∝" and _VARIABLES.fullmatch(said):
                self.tokens[-1] = self.tokens[-1]._replace(font=f"_{said}")
        else:
            self.emit("sign", "_" if command.text == r"\underset" else "^", whole)
            self.group(label, whole, font)

    def environment(self, command: Piece) -> None:
        name = "".join(piece.text for piece in self.stream.argument(command.span)).rstrip("*")
        span, begins = command.span.to(self.stream.last), command.text == r"\begin"
        last = self.tokens[-1].sign if self.tokens else ""
        if begins and name in ("array", "alignat", "alignedat"):
            self.stream.optional()
            self.stream.argument(span)
        if name in ("cases", "dcases"):
            self.emit("sign", "cases" if begins else "endcases", span)
        elif name == "pmatrix":
            self.emit("sign", "(" if begins else ")", span, "matrix")
        elif name not in v.LAYOUTS and not (name == "matrix" and (last == "(" or not begins)):
            self.emit("unknown", f"{command.text}{{{name}}}", span)
        elif begins and last == "(":
            self.tokens[-1] = self.tokens[-1]._replace(font="matrix")
        elif begins and last == "\\{":
            self.tokens[-1], self.in_cases = self.tokens[-1]._replace(text="cases"), True
        elif not begins and self.in_cases:
            self.emit("sign", "endcases", span)
            self.in_cases = False
