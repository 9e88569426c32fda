"""From pieces to tokens: drop what is only layout, and brace every argument."""

import re
from collections.abc import Iterable

from symbayes.reader import vocabulary as v
from symbayes.reader.macros import Macro, Stream
from symbayes.reader.parsing.braces import dissolve_braces
from symbayes.reader.parsing.commands import Commands
from symbayes.reader.parsing.prose import with_sets
from symbayes.reader.parsing.scanner import Piece, scan
from symbayes.reader.spans import ReadError, Span, errors_in
from symbayes.reader.tokens import Token, divide, is_letter

_COMMAND = re.compile(r"\\[A-Za-z]")
_INDICES = re.compile(r"(?:\d+|[ijklnz])\]|(?:[ijkd], ?(?:[ijkln]|\d+)|\d+, ?[ijk])\]")
_SHORT_RUN = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{1,2}(?![A-Za-z])")
_WIDE = 5
"""Spaces that add up to this many thin ones part two statements, as a quad does."""
_SUBSCRIPT_WORDS = v.words("MAP MLE ML KL post prior new obs")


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
    with errors_in(text):
        lexer = _Lexer(text, macros, is_latex(text) if latex is None else latex, names)
        lexer.run("")
        return with_sets(dissolve_braces(lexer.tokens))


class _Lexer(Commands):
    def __init__(self, text: str, macros: Iterable[Macro], latex: bool, names: frozenset[str]):
        super().__init__(Stream(scan(text), macros))
        self.latex, self.names = latex, names
        self.plain = not _COMMAND.search(text)
        self.text = text

    def is_word(self, name: str) -> bool:
        """Whether mu or nu is the Greek letter. Beside commands, with n and u in use, it is not."""
        runs = [run for run in _SHORT_RUN.findall(self.text) if run != name]
        return self.plain or len(name) > 2 or not set(name) <= set("".join(runs))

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
            elif kind == "word":
                self.word(piece)
            elif kind == "number":
                self.number(piece, font)
            elif text in v.FONT_SWITCHES:
                font = v.FONTS[text]
            else:
                self.sign(piece, font)

    def sign(self, piece: Piece, font: str) -> None:
        _, text, span = piece
        if text in ("^", "_"):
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
        elif text not in v.INVISIBLE:
            self.command(piece, font)

    def script(self, sign: Piece) -> None:
        stream = self.stream
        if self.tokens and self.tokens[-1].sign == "∝":
            named = "".join(piece.text for piece in stream.argument(sign.span))
            whole = self.tokens[-1].span.to(stream.last)
            self.tokens[-1] = self.tokens[-1]._replace(span=whole, font=f"{sign.text}{named}")
            return
        piece = stream.take()
        while piece and piece.kind == "space":
            piece = stream.take()
        if piece and (piece.text == "(" or (sign.text == "^" and self.is_long_power(piece))):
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
        inner = "".join(piece.text for piece in reversed(self.stream.ahead[-6:]))
        if self.latex or not self.tokens or self.tokens[-1].kind != "name":
            return False
        name = self.tokens[-1].text
        is_symbol = is_letter(name) and name not in "EVHPI"
        return is_symbol and bool(_INDICES.match(inner))

    def is_long_power(self, first: Piece) -> bool:
        """Whether an exponent without braces runs on, as in x^-1 and, in plain text, θ^y_1."""
        if first.text in ("-", "−"):
            return self.stream.peek() not in ("", "}", ")")
        if (
            self.latex
            or first.kind in ("sign", "number")
            or not is_letter(first.text)
            or not self.stream.ahead
        ):
            return False
        following = self.stream.ahead[-1]
        on_operator = bool(self.tokens) and self.tokens[-1].text in ("C", "∑", "∏", "∫", "]", "|")
        return following.kind == "number" or (following.text == "_" and not on_operator)

    def is_whole(self, piece: Piece, sign: str) -> bool:
        if self.latex:
            return piece.text in _SUBSCRIPT_WORDS or (
                piece.text in v.GREEK and self.is_word(piece.text)
            )
        if piece.kind == "number" or piece.text in v.GREEK or piece.text in ("inf", "oo"):
            return True
        return sign == "_" and (self.stream.peek() != "_" or len(piece.text) > 2)

    def word(self, piece: Piece) -> None:
        """A word in another script. 时 only closes the condition that 当 has opened."""
        _, text, span = piece
        if joint := v.OTHER_JOINTS.get(text):
            self.emit("joint", joint, span)
        elif text != "时":
            self.emit("name", text, span, "rm")

    def number(self, piece: Piece, font: str) -> None:
        last = self.tokens[-1] if self.tokens else None
        attached = last and last.kind == "name" and last.span.end == piece.span.start
        if attached and last and last.text + piece.text in self.names:
            self.tokens[-1] = last._replace(
                text=last.text + piece.text, span=last.span.to(piece.span)
            )
        elif attached and not self.latex and piece.text.isdigit() and last and is_letter(last.text):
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
        if run == "QED":
            return
        if run in ("So", "If") and not self.tokens and self.text[end : end + 1] in (" ", ","):
            run = run.lower()
        is_family = font == "cal" and v.key(run) in v.FAMILY_NAMES
        if is_family or (font == "rm" and not (len(run) == 2 and run[0] == "d")):
            parts = [run]
        else:
            plain = self.plain or ((run in v.GREEK or run in ("so", "if")) and self.is_word(run))
            parts = list(divide(run, self.stream.peek().replace(r"\left", "("), plain, self.names))
        exact = end - start == len(run)
        for part in parts:
            span = Span(start, start + len(part)) if exact else piece.span
            start += len(part)
            if (word := part.lower().replace(" ", "")) in v.JOINTS and (
                part.islower() or len(part) > 2
            ):
                self.emit("joint", v.JOINTS[word], span)
            elif part == "in":
                self.emit("sign", "∈", span)
            else:
                self.emit("name", part, span, font)

    def joined(self, piece: Piece) -> Piece:
        """A known name that runs on over digits, a hyphen or a space, such as Inv-Gamma."""
        ahead = self.stream.ahead
        if piece.text == "s" and [part.text for part in ahead[-3:]] == [".", "t", "."]:
            span = piece.span.to(ahead[-3].span)
            del ahead[-3:]
            return Piece("letters", "subject to", span)
        if len(piece.text) < 2 or len(ahead) < 2 or ahead[-1].text in ("(", "["):
            return piece
        for count in (4, 3, 2, 1):
            rest = ahead[: -count - 1 : -1]
            text = piece.text + "".join(part.text for part in rest)
            if not text[-1].isalnum() or not re.fullmatch(r"\w+(?:[- ]\w+)*", text, re.ASCII):
                continue
            called = len(ahead) > count and ahead[-count - 1].text == "("
            if text in self.names or _is_long_word(text, called=called):
                del ahead[-count:]
                return Piece("letters", text, piece.span.to(rest[-1].span))
        return piece


def _is_long_word(text: str, *, called: bool) -> bool:
    """Whether pieces spell a known name of five letters or more. No function has a space in it."""
    if len(text) <= 4 or (" " in text and v.key(text) in v.FUNCTIONS):
        return False
    is_known = v.key(text) in v.KNOWN_WORDS and (called or " " in text or "_" in text)
    return is_known or text.lower() == "subject to"
