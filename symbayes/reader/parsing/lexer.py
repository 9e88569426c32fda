"""From pieces to tokens: drop what is only layout, and brace every argument."""

import re
from collections.abc import Iterable

from symbayes.reader import vocabulary as v
from symbayes.reader.macros import Macro, Stream
from symbayes.reader.parsing.braces import dissolve_braces
from symbayes.reader.parsing.prose import upright
from symbayes.reader.parsing.scanner import Piece, scan
from symbayes.reader.spans import MAX_DEPTH, ReadError, Span, too_deep
from symbayes.reader.tokens import Token, divide, is_letter

_COMMAND = re.compile(r"\\[A-Za-z]")
_WIDE = 5
"""Spaces that add up to this many thin ones part two statements, as a quad does."""
_LEFT = v.words(r"\left \bigl \Bigl \biggl \Biggl \mleft")
_RIGHT = v.words(r"\right \bigr \Bigr \biggr \Biggr \mright")
_STACKS = v.words(r"\overset \stackrel \underset")
_LABELLED = v.words(r"\underbrace \overbrace \underbracket \overbracket")
_SUBSCRIPT_WORDS = v.words("MAP MLE ML KL post prior new obs")
# Commands that authors define so often, and so alike, that a formula copied alone still reads.
_CUSTOMARY = {
    r"\E": r"\mathbb{E}", r"\R": r"\mathbb{R}", r"\N": r"\mathbb{N}", r"\given": r"\mid",
    r"\top": r"\mathrm{T}", r"\intercal": r"\mathrm{T}", r"\Re": r"\mathrm{Re}",
    r"\dd": r"\mathrm{d}", r"\iid": r"\sim", r"\simiid": r"\sim", r"\iidsim": r"\sim",
}  # fmt: skip


def is_latex(text: str) -> bool:
    """Whether a script takes one character, as in TeX, and not a whole number or word."""
    braced = "^{" in text or "_{" in text
    return bool(_COMMAND.search(text)) or (braced and text.isascii() and "*" not in text)


def tokenize(
    text: str,
    macros: Iterable[Macro] = (),
    latex: bool | None = None,
    names: frozenset[str] = frozenset(),
) -> list[Token]:
    """The tokens of a formula. `names` are words to keep whole; `latex` overrides `is_latex`."""
    try:
        lexer = _Lexer(text, macros, is_latex(text) if latex is None else latex, names)
        lexer.run("")
        return dissolve_braces(lexer.tokens)
    except ReadError as error:
        raise error.within(text) from None


class _Lexer:
    def __init__(self, text: str, macros: Iterable[Macro], latex: bool, names: frozenset[str]):
        self.stream = Stream(scan(text), macros)
        self.latex, self.names = latex, names
        self.plain = not _COMMAND.search(text)
        self.tokens: list[Token] = []
        self.depth = 0
        self.in_cases = False
        self.lefts: list[str] = []

    def emit(self, kind: str, text: str, span: Span, font: str = "") -> None:
        self.tokens.append(Token(kind, text, span, font))

    def run(self, font: str) -> None:
        width = 0
        while piece := self.stream.take():
            kind, text, span = piece
            if kind == "space":
                continue
            if text in v.SPACES or text[1:].isspace():
                width += {r"\,": 1, r"\!": 0}.get(text, 2)
                continue
            if width >= _WIDE:
                self.emit("sign", "gap", Span(span.start, span.start))
            width = 0
            if kind == "letters":
                self.letters(piece, font)
            elif kind == "greek":
                self.emit("name", text, span, font)
            elif kind == "number":
                self.number(piece, font)
            elif text in ("^", "_"):
                self.script(piece)
            elif text == "{":
                self.stream.push([piece])
                self.braced(span, font, "")
            elif text == "[" and self.is_subscript():
                self.stream.push([piece])
                self.emit("sign", "_", span)
                self.group(self.stream.optional() or [], span, "")
            elif text == "*" and self.is_star(span):
                self.emit("sign", "^", span)
                self.group([piece], span, "")
            elif text == "}":
                raise ReadError("this } closes nothing", span)
            elif text == "~":
                self.emit("sign", "~", span, "tie" if self.latex else "")
            elif text in v.SIGNS:
                self.emit("sign", v.SIGNS[text], span)
            elif text in v.FONT_SWITCHES:
                font = v.FONTS[text]
            elif text not in v.INVISIBLE:
                self.command(piece, font)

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

    def script(self, sign: Piece) -> None:
        stream = self.stream
        if self.tokens and self.tokens[-1].sign == "∝":
            stream.argument(sign.span)  # The variable of ∝ follows from its sides.
            return
        piece = stream.take()
        while piece and piece.kind == "space":
            piece = stream.take()
        if piece and (piece.text == "(" or (piece.text in ("-", "−") and sign.text == "^")):
            stream.push([piece])
            self.emit("sign", "**" if sign.text == "^" else "_", sign.span)
            return
        self.emit("sign", sign.text, sign.span)
        if piece and piece.kind in ("letters", "number") and self.is_whole(piece, sign.text):
            word = piece.kind == "letters" and sign.text == "_" and len(piece.text) > 2
            self.group([piece], piece.span, "rm" if word else "")
        else:
            stream.push([piece] if piece else [])
            self.braced(sign.span, "")

    def is_star(self, span: Span) -> bool:
        """Whether a * marks the letter before it, as in a* = a + y, and multiplies nothing."""
        last, ahead = self.tokens[-1] if self.tokens else None, self.stream.ahead
        if last is None or last.kind != "name" or last.span.end != span.start:
            return False
        is_spaced = bool(ahead) and ahead[-1].kind == "space"
        following = v.SIGNS.get(self.stream.peek(), self.stream.peek())
        if (is_spaced and following == "-") or f"{last.text}star" in self.names:
            return True
        return following in {"", *v.CLOSERS, *v.RELATIONS, *"+,/·*^_!|∣"}

    def is_subscript(self) -> bool:
        """Whether a [ opens an index, as in the y[i] of a program."""
        inner = [piece.text for piece in self.stream.ahead[-2:]]
        if self.latex or not self.tokens or self.tokens[-1].kind != "name" or len(inner) < 2:
            return False
        name = self.tokens[-1].text
        is_symbol = is_letter(name) and name not in "EVHPI"
        return is_symbol and inner[0] == "]" and (inner[1].isdigit() or inner[1] in "ijkln")

    def is_whole(self, piece: Piece, sign: str) -> bool:
        if self.latex:
            return piece.text in _SUBSCRIPT_WORDS or (self.plain and piece.text in v.GREEK)
        if piece.kind == "number" or piece.text in v.GREEK or piece.text in ("inf", "oo"):
            return True
        return sign == "_" and (self.stream.peek() != "_" or len(piece.text) > 2)

    def number(self, piece: Piece, font: str) -> None:
        last = self.tokens[-1] if self.tokens else None
        attached = last and last.kind == "name" and last.span.end == piece.span.start
        if attached and not self.latex and piece.text.isdigit() and last and is_letter(last.text):
            self.emit("sign", "_", piece.span)
            self.emit("sign", "{", piece.span, "argument")
            self.emit("number", piece.text, piece.span)
            self.emit("sign", "}", piece.span, "argument")
        elif piece.text == "1" and (font in ("bb", "bf") or self.stream.peek() == "_"):
            self.emit("name", "indicator", piece.span, "rm")
        else:
            self.emit("number", piece.text.replace("{,}", "").replace("\\,", ""), piece.span)

    def letters(self, piece: Piece, font: str) -> None:
        piece = self.joined(piece)
        _, run, (start, end) = piece
        is_family = font == "cal" and v.key(run) in v.FAMILY_NAMES
        if is_family or (font == "rm" and not (len(run) == 2 and run[0] == "d")):
            parts = [run]
        else:
            parts = list(divide(run, self.stream.peek(), self.plain, self.names))
        exact = end - start == len(run)
        for part in parts:
            span = Span(start, start + len(part)) if exact else piece.span
            start += len(part)
            if part.lower() in v.JOINTS and (part.islower() or len(part) > 2):
                self.emit("joint", v.JOINTS[part.lower()], span)
            elif part == "in":
                self.emit("sign", "∈", span)
            else:
                self.emit("name", part, span, font)

    def joined(self, piece: Piece) -> Piece:
        """A known name that runs on over digits, a hyphen or a space, such as Inv-Gamma."""
        ahead = self.stream.ahead
        if len(piece.text) < 2 or len(ahead) < 2 or ahead[-1].text in ("(", "["):
            return piece
        for count in (4, 3, 2, 1):
            rest = ahead[: -count - 1 : -1]
            text = piece.text + "".join(part.text for part in rest)
            if not text[-1].isalnum() or not re.fullmatch(r"\w+(?:[- ]\w+)*", text, re.ASCII):
                continue
            called = len(ahead) > count and ahead[-count - 1].text == "("
            known = v.key(text) in v.KNOWN_WORDS and (called or " " in text or "_" in text)
            known = known and not (" " in text and v.key(text) in v.FUNCTIONS)
            if text in self.names or (known and len(text) > 4):
                del ahead[-count:]
                return Piece("letters", text, piece.span.to(rest[-1].span))
        return piece

    def command(self, piece: Piece, font: str) -> None:
        stream, (_, text, span) = self.stream, piece
        name = text[1:]
        if (letter := name if name in v.GREEK else re.sub("^var|^up", "", name)) in v.GREEK:
            self.emit("name", letter, span, font)
        elif text in v.FONTS:
            self.styled(piece)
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
        elif name in ("[", "]"):
            self.emit("sign", name, span, "display")
        elif name == "not" and stream.peek() == "=":
            self.emit("sign", "≠", span.to(stream.argument(span)[0].span))
        elif text in _CUSTOMARY:
            stream.push(part._replace(span=span) for part in scan(_CUSTOMARY[text]))
        elif piece.kind == "command" and name.isalpha() and v.key(name) in v.KNOWN_WORDS:
            self.emit("name", name, span, "rm")
        else:
            self.emit("unknown", text, span)

    def styled(self, command: Piece) -> None:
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
            self.inside(pieces, "rm" if font == "text" else font)
            ends = ((first, command.span), (-1, self.stream.last))
            for place, edge in ends if len(self.tokens) > first else ():
                token = self.tokens[place]
                self.tokens[place] = token._replace(span=token.span.to(edge))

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
        """A label over a relation is a remark, unless it says "by definition"."""
        label = self.stream.argument(command.span)
        first = len(self.tokens)
        self.inside(self.stream.argument(command.span), font)
        whole = command.span.to(self.stream.last)
        if len(self.tokens) == first + 1 and self.tokens[-1].sign in v.RELATIONS:
            defines = any(piece.text in ("def", r"\Delta", r"\triangle") for piece in label)
            sign = ":=" if defines and self.tokens[-1].text == "=" else self.tokens[-1].text
            self.tokens[-1] = self.tokens[-1]._replace(text=sign, span=whole)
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
