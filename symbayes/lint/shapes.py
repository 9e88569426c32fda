"""What a side looks like before it has a meaning: a symbol, a density, a law or a number.

Symbols are compared by key: `alpha_n`, `ybar`, `kstar`. A running index is no part of a key, so
that αⱼ and αₖ are both `alpha`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from symbayes.printing.names import parse
from symbayes.reader import syntax as s
from symbayes.reader.shapes import call_of, density_head, split_bar
from symbayes.reader.tokens import is_letter
from symbayes.reader.vocabulary import FAMILY_NAMES, STATISTICS, key
from symbayes.reader.written import INDEX_LETTERS, Written, label, symbols_in, written

_SUMMARIES = ("E", "V", "H", "h", "F", "M", "D", "L", "P", "p", "f", "pi", "xi", "q")
_OPERATORS = ("Gamma", "B", "E", "P", "psi")


def _key(symbol: Written) -> str:
    parts = tuple(part for part in symbol.parts if label(part) not in INDEX_LETTERS)
    return replace(symbol, parts=parts).name


def named_by(node: s.Node) -> str | None:
    """The key of the symbol that a side is, where σ² counts as σ."""
    symbol = written(s.bare(node))
    if symbol and is_letter(symbol.letter) and (symbol.power is None or symbol.is_squared):
        return _key(symbol)
    return None


def letter(name: str) -> str:
    """What X, x, x̄ and x₁ have in common."""
    return parse(name).letter.lower()


def symbols(node: s.Node) -> tuple[str, ...]:
    """The symbols in a node, in order, without the letters that name functions."""
    heads = {
        id(head)
        for part in node.walk()
        for head, after in pairwise(s.factors(part))
        if _is_applied(head, after)
    }
    found, stack = [], [node]
    while stack:
        if id(part := stack.pop()) in heads:
            continue
        if symbol := written(part):
            found += [_key(symbol)] * is_letter(symbol.letter)
            stack += [symbol.power] if symbol.power else []
        else:
            stack += part.children()[::-1]
    return tuple(dict.fromkeys(found))


def _is_applied(head: s.Node, after: s.Node) -> bool:
    if not isinstance(after, s.Fence) or after.opener == "{":
        return False
    several = isinstance(after.body, s.Listing) or (
        s.is_name(head, "p", "f") and named_by(after.body)
    )
    return s.is_name(s.core(head), *_OPERATORS) or bool(several and named_by(head))


def names(node: s.Node) -> frozenset[str]:
    """Every key that a node may be about, with those of functions and of whole vectors."""
    found = [symbol for symbol in symbols_in(node) if is_letter(symbol.letter)]
    inverses = [f"{one.stem}^-1" for one in found if one.power and label(one.power) == "-1"]
    return frozenset([*inverses, *map(_key, found), *(symbol.stem for symbol in found)])


def samples(node: s.Node) -> set[str]:
    """The letters that stand for n observations, as in yᵢ, yₙ and ȳ."""
    return {
        symbol.letter.lower()
        for symbol in symbols_in(node)
        if symbol.stem == f"{symbol.letter}bar" or [*map(label, symbol.parts)] in (["i"], ["n"])
    }


def is_number(node: s.Node) -> bool:
    """Whether the node is arithmetic on numerals."""
    parts = list(node.walk())
    return any(isinstance(part, s.Number) for part in parts) and not any(
        isinstance(part, s.Name | s.Unread) or s.is_sign(part, "…") for part in parts
    )


def function_of(node: s.Node) -> str | None:
    """The name in a side such as g(x), if it could be a function of the author's own."""
    call = call_of(node)
    head = call and written(call[0])
    if not call or not head or not is_letter(head.letter) or head.letter in _OPERATORS:
        return None
    plain = all(named_by(item) for item in s.listed(call[1]))
    inverse = "^-1" * (head.power is not None and label(head.power) == "-1")
    return _key(head) + inverse if plain and not density_head(node) else None


def is_family(node: s.Node) -> bool:
    """Whether the side is a named distribution or its density, known or not."""
    name = s.core(call[0]) if (call := call_of(node)) else None
    if not isinstance(name, s.Name):
        return False
    return name.font == "cal" or key(name.text).removeprefix("d") in FAMILY_NAMES


def _arguments(node: s.Node) -> Iterator[s.Node]:
    """What the quantities in a node may be taken of."""
    for part in node.walk():
        if isinstance(part, s.Fence) and part.opener == "⟨":
            yield part.body
        for head, after in pairwise(s.factors(part)):
            name = s.core(head)
            named = isinstance(name, s.Name) and (name.text == "E" or key(name.text) in STATISTICS)
            if named or (isinstance(after, s.Fence) and s.is_name(name, *_SUMMARIES)):
                yield after
                yield from [head.below] if isinstance(head, s.Script) and head.below else []


def has_quantity(node: s.Node) -> bool:
    """Whether a node may hold something whose value depends on a model."""
    words = (part.text for part in node.walk() if isinstance(part, s.Name))
    labels = (key(word).removeprefix("posterior").removeprefix("prior") for word in words)
    return any(word in STATISTICS for word in labels) or any(_arguments(node))


def asked(node: s.Node) -> tuple[str, ...]:
    """The symbols that a side treats as random: all of them, if it is like "θ | y" or "θ̂"."""
    parts = [*_arguments(node)] or [node] * bool(law_of(node))
    return tuple(dict.fromkeys(name for part in parts for name in symbols(part)))


@dataclass(frozen=True)
class Subject:
    """What a density or a law is `of`, and what it is `given`, by key."""

    of: tuple[str, ...]
    given: tuple[str, ...]


def law_of(node: s.Node) -> Subject | None:
    """The variables in "θ | y", "y₁, …, yₙ", "X = k" or "x; a, b"."""
    body = s.bare(node)
    labelled = isinstance(body, s.Listing) and ":" in body.signs
    return None if labelled else _subject(*split_bar(body))


def density_of(node: s.Node) -> Subject | None:
    """The variables of a side such as p(θ | y), f_X(x) or P(X = k)."""
    halves = density_head(node)
    if halves is None or any(isinstance(one, s.Chain) and one.signs != ("=",) for one in halves[0]):
        return None
    return _subject(*halves)


def _subject(first: list[s.Node], rest: list[s.Node]) -> Subject | None:
    heads = [item.items[0] if isinstance(item, s.Chain) else item for item in first]
    keys = [named_by(head) for head in heads if not s.is_sign(head, "…")]
    if not keys or None in keys:
        return None
    of = tuple(name for name in keys if name)
    if len(heads) > len(keys):
        of = (of[0].partition("_")[0],)
    given = tuple(dict.fromkeys(name for item in rest for name in symbols(item)))
    return Subject(of, given)
