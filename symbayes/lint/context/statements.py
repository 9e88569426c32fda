"""A formula parsed once into chains of sides, in which words and unknown commands are names."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from symbayes.lint.context import symbols
from symbayes.reader import ReadError, Span, parse, tokenize
from symbayes.reader import syntax as s
from symbayes.reader.macros import Macros, defined_in
from symbayes.reader.parsing import matrices
from symbayes.reader.parsing.parser import Parser
from symbayes.reader.parsing.stack import deep_stack
from symbayes.reader.spans import PastLimit
from symbayes.reader.tokens import Token, is_letter
from symbayes.reader.vocabulary import CLOSERS, OPENERS, words

EQUALITIES = ("=", ":=", "=:", "≡")
_ASSERTING = (*EQUALITIES, "≈", "∝", "~")
_SPACED_CONDITION = re.compile(
    r"(?<!\\)((?:~~|\\[; :]|\\,\\,)(?:\\[,; :]|[~ ]){0,20})"
    r"(?=(\\?[A-Za-z]+|\d+)\s*(?:[<>]|\\(?:[lg]eq?|in|neq?)\b))"
)
_SUM_AS_LETTER = re.compile(r"\\sum(?=\s*(?:(?:_\s*\{?\w\}?\s*)?\^\s*\{\s*-\s*1|[|)]))")
_OF_MATRICES = re.compile(
    r"\\begin\s*\{(?:[pbvB]?matrix|array)|\\\||\|\||‖|Vert|\\(?:nabla|[tT]r|inv|det|norm)|∇"
    rf"|\\mathcal\s*\{{[MI][NW]\}}|{_SUM_AS_LETTER.pattern}|(?<![e)])\^-(?![\d(])"
    r"|(?:\\Sigma|Σ)_.{0,80}\^\s*\{?\s*(?:-\s*1|T|\\top|\\math)"
)
"""Shows what only the tokens for matrices can read: a grid, a norm, P^-, or Σ as a letter."""
_PLUS_MINUS = re.compile(r"\\pm(?![a-zA-Z])|±")
_END = r"(?:\s|\\[,; ]|~)*(-?\d+(?:\.\d+)?)\s*"
_PAIR = re.compile(rf"(?:\\left)?[(\[]{_END},{_END}(?:\\right)?[)\]]")
_BOLD_PREFIXES = words(r"\b \v \m \bf \bm \bs \mb \vec \mat")
_LAYOUT = ("&", "gap", "row")


@dataclass(frozen=True, eq=False)
class Side:
    """`text` stands at `span` in its formula, or nowhere if the prose supplied it.

    A `patchy` side has words or commands that mean nothing to the reader of formulas.
    """

    text: str
    node: s.Node
    span: Span | None = None
    patchy: bool = False

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        return symbols.symbols(self.node)

    @cached_property
    def asked(self) -> tuple[str, ...]:
        return symbols.asked(self.node)

    @property
    def name(self) -> str | None:
        """The key of the symbol that the side is."""
        return symbols.named_by(self.node)

    @property
    def is_missing(self) -> bool:
        """Whether a relation has nothing on this side."""
        return self.text.strip() in ("=", r"\propto", "∝", r"\approx")

    def part(self, node: s.Node) -> str:
        """The text of a node within the side."""
        offset = self.span.start if self.span else 0
        return self.text[node.span.start - offset : node.span.end - offset]


@dataclass(frozen=True, eq=False)
class Chain:
    """Sides with `signs` between them, at `span` in the text of a `formula`.

    `joint` ties it to the chain before, as in `Statement`. `macros` define the commands in it.
    """

    formula: str
    span: Span
    sides: tuple[Side, ...]
    signs: tuple[str, ...]
    joint: str = ""
    macros: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return self.span.of(self.formula)

    @cached_property
    def symbols(self) -> frozenset[str]:
        return frozenset(name for side in self.sides for name in side.symbols)

    @cached_property
    def samples(self) -> set[str]:
        return {name for side in self.sides for name in symbols.samples(side.node)}

    @property
    def is_law(self) -> bool:
        return self.signs[:1] == ("~",)

    @property
    def is_range(self) -> bool:
        """Whether it is like "i = 1, …, n"."""
        last = s.inside(self.sides[-1].node)
        is_list = isinstance(last, s.Listing) and last.signs[0] in (",", ":")
        is_counted = is_list and symbols.is_number(s.listed(last)[0])
        is_open = any(s.is_sign(item, "…") for item in s.listed(last)) or self.joint == "if"
        return self.signs in (("=",), ("∈",)) and is_counted and is_open

    @property
    def is_condition(self) -> bool:
        """Whether it has relations, but none that asserts a value."""
        return self.is_range or bool(self.signs and not set(self.signs) & set(_ASSERTING))


@lru_cache(maxsize=1024)
def chains(text: str, macros: tuple[str, ...] = ()) -> tuple[Chain, ...]:
    """The statements of a formula, with or without a relation. It may raise a `ReadError`."""
    found = _chains(text, macros)
    return tuple(end for chain in found for end in _at_each_end(chain) or [chain])


def _at_each_end(chain: Chain) -> list[Chain]:
    """a ± b = (c, d) as a − b = c and a + b = d, with blanks so that places stay the same."""
    last = chain.sides[-1]
    if (
        not _PLUS_MINUS.search(chain.text)
        or not (pair := _PAIR.fullmatch(last.text))
        or not last.span
    ):
        return []
    found: list[Chain] = []
    for sign, end in (("-", 1), ("+", 2)):
        text = chain.formula[chain.span.start : last.span.start].replace(r"\pm", f"{sign}  ")
        text = " " * chain.span.start + text.replace("±", sign) + " " * pair.start(end) + pair[end]
        found += _chains(text, chain.macros)[:1]
    return found


def _chains(text: str, macros: tuple[str, ...]) -> tuple[Chain, ...]:
    defined = _defined(macros)
    parted = _SPACED_CONDITION.sub(_part_off, text)
    return tuple(
        Chain(
            text,
            statement.span,
            tuple(_side(node, text, defined) for node in statement.sides),
            statement.signs,
            statement.joint,
            macros,
        )
        for statement in parse(parted, defined, latex=True).statements
    )


def _part_off(found: re.Match[str]) -> str:
    """A semicolon for the space before a trailing condition on a symbol of the same line."""
    line = found.string[max(found.start() - 400, 0) : found.start()].rpartition("\\\\")[2]
    is_trailing = "=" in line and (found[2] in line or found[2].isdigit())
    is_open = line.count("(") > line.count(")") or line.count("{") > line.count("}")
    is_ended = line.rstrip()[-1:].isalnum() or line.rstrip().endswith((")", "}", "]"))
    is_joined = re.search(r"\\text\w*\s*\{[^{}]*\}\s*$", line)
    is_parted = is_trailing and is_ended and not is_open and not is_joined
    return ";".ljust(len(found[1])) if is_parted else found[1]


def supplied(text: str, macros: tuple[str, ...] = ()) -> Side:
    """A side that is not in the document as a formula."""
    return replace(chains(text, macros)[0].sides[0], span=None)


@lru_cache(maxsize=256)
def _defined(macros: tuple[str, ...]) -> Macros:
    return defined_in("\n".join(macros))


def _side(node: s.Node, text: str, macros: Macros) -> Side:
    span = node.span
    is_read = not isinstance(node, s.Unread)
    has_matrices = _OF_MATRICES.search(text, *span) and not isinstance(node, s.Cases)
    if is_read and not has_matrices:
        return Side(span.of(text), node, span)
    for parser in (Parser, _Tolerant)[not has_matrices :]:
        try:
            with deep_stack():
                if tokens := _tokens(text, span, macros, has_matrices=bool(has_matrices)):
                    found = parser(tokens, _no_cases).whole()
                    return Side(span.of(text), found, span, patchy=parser is _Tolerant)
        except PastLimit:
            raise
        except ReadError:
            continue
    if is_read and "\\begin" in span.of(text):
        node = s.Unread(span, "this matrix cannot be read", span)
    return Side(span.of(text), node, span, patchy=isinstance(node, s.Unread))


def _tokens(text: str, span: Span, macros: Macros, *, has_matrices: bool) -> list[Token]:
    """The tokens of one side, with their places in the whole text."""
    typed = span.of(text)
    if has_matrices:
        own = {macro.name for macro in macros}
        macros = (*(one for one in matrices.MACROS if one.name not in own), *macros)
        typed = _SUM_AS_LETTER.sub("Σ   ", typed)
    tokens = tokenize(typed, macros, latex=True)
    return [
        token._replace(span=Span(token.span.start + span.start, token.span.end + span.start))
        for token in (matrices.for_matrices(tokens, typed) if has_matrices else tokens)
        if token.sign not in _LAYOUT
    ]


def _no_cases(tokens: list[Token], span: Span) -> s.Node:
    raise ReadError("these cases cannot be read", span)


def _bold_letter(command: str) -> str | None:
    """The letter after the shortest prefix that leaves one: \\bmu is μ, and not u."""
    rests = (command.removeprefix(one) for one in _BOLD_PREFIXES if command.startswith(one))
    return max(filter(is_letter, rests), key=len, default=None)


class _Tolerant(Parser):
    """Takes words, an unknown command, or brackets with nothing readable in them, for a name.

    A command such as \\bX or \\vmu is taken for its letter in bold.
    """

    def starts_factor(self) -> bool:
        return self.tokens[self.place].kind in ("unknown", "prose") or super().starts_factor()

    def atom(self) -> s.Node:
        token = self.tokens[self.place]
        if token.kind == "unknown" and (letter := _bold_letter(token.text)):
            return s.Name(self.take().span, letter, "bf")
        if token.kind in ("unknown", "prose") and not token.text.startswith((r"\begin", r"\end")):
            return s.Name(self.take().span, token.text, "rm" if token.kind == "prose" else "")
        return super().atom()

    def fence(self) -> s.Node:
        start, state = self.place, (self.depth, self.in_bars)
        try:
            return super().fence()
        except PastLimit:
            raise
        except ReadError:
            end = self._closer(start)
            if end is None or end == start + 1:
                raise
        (self.depth, self.in_bars), self.place = state, end + 1
        opener, *inside, closer = self.tokens[start : end + 1]
        name = s.Name(inside[0].span.to(inside[-1].span), " ".join(t.text for t in inside), "rm")
        return s.Fence(opener.span.to(closer.span), opener.text, name, closer.text)

    def _closer(self, start: int) -> int | None:
        depth = 0
        for place in range(start, len(self.signs)) if self.signs[start] in OPENERS else ():
            depth += (self.signs[place] in OPENERS) - (self.signs[place] in CLOSERS)
            if not depth:
                return place
        return None
