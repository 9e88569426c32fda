"""What a side looks like before it has a meaning: a symbol, a density or a distribution.

Symbols are compared by key: `alpha_n`, `ybar`, `kstar`. A running index is no part of a key, so
that αⱼ and αₖ are both `alpha`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from symbayes.model.families import FAMILIES
from symbayes.model.family import Family
from symbayes.printing.names import parse
from symbayes.reader import syntax as s
from symbayes.reader.shapes import call_of, density_head, head_of, is_bracketed_density, split_bar
from symbayes.reader.terms.distributions import named
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.tokens import is_letter
from symbayes.reader.vocabulary import STATISTICS, key
from symbayes.reader.written import INDEX_LETTERS, Written, label, symbols_in, written

_SUMMARIES = ("E", "V", "H", "h", "F", "M", "D", "L", "I", "P", "p", "f", "pi", "xi", "q")
_OPERATORS = ("Gamma", "B", "E", "P", "psi", "Phi")
_DATA = ("x", "y", "z", "d")
_VARIABLES = ("X", "Y", "Z", "theta", "xi", "eta")
_ESTIMATES = ("map", "mle", "ml")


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
    pairs = (pair for part in node.walk() for pair in pairwise(s.factors(part)))
    heads = {id(head) for head, after in pairs if _is_applied(head, after)}
    found, stack = [], [node]
    while stack:
        if id(part := stack.pop()) in heads:
            continue
        if symbol := written(part):
            found += [_key(symbol)] if is_letter(symbol.letter) else []
            stack += [symbol.power] if symbol.power else []
        else:
            stack += part.children()[::-1]
    return tuple(dict.fromkeys(found))


def _is_applied(head: s.Node, after: s.Node) -> bool:
    if not isinstance(after, s.Fence) or after.opener == "{":
        return False
    is_density = s.is_name(s.core(head), "p", "f", "pi") and named_by(after.body)
    is_operator = s.is_name(s.core(head), *_OPERATORS) or getattr(s.core(head), "font", "") in (
        "bb",
        "cal",
    )
    return is_operator or bool((isinstance(after.body, s.Listing) or is_density) and written(head))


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


def families_of(node: s.Node) -> tuple[Family, ...]:
    """The conventions of the family whose member or density a side names."""
    call = call_of(s.bare(node))
    head = written(call[0]) if call else None
    if not call or not head or head.power is not None:
        return ()
    is_function = head.letter in ("Gamma", "gamma", "exp", "beta") and len(s.listed(call[1])) == 1
    is_plain_letter = len(head.letter) == 1 and head.font != "cal" and head.letter not in "NU"
    return () if is_function or is_plain_letter else named(Namespace(FAMILIES), head)


def asked(node: s.Node) -> tuple[str, ...]:
    """The symbols of which a side takes a mean, a density or another quantity."""
    names = (name for part in _arguments(node) for name in symbols(part) or _events(part))
    return tuple(dict.fromkeys(names))


def _events(node: s.Node) -> tuple[str, ...]:
    """The words in P(sick | positive)."""
    return tuple(one.text for one in node.walk() if isinstance(one, s.Name) and one.font == "rm")


def _is_bare_moment(node: s.Node) -> bool:
    """Whether the node is EX, EX² or DX, the mean or variance of X without brackets."""
    first, *rest = s.factors(node)
    return len(rest) == 1 and s.is_name(first, "E", "D") and s.is_name(s.core(rest[0]), *_VARIABLES)


def _arguments(node: s.Node) -> Iterator[s.Node]:
    for part in node.walk():
        if isinstance(part, s.Fence) and part.opener == "⟨":
            yield part.body
        symbol = written(part) if isinstance(part, s.Script) else None
        if symbol and any(key(label(low)) in _ESTIMATES for low in symbol.parts):
            yield s.Name(part.span, symbol.letter)
        for head, after in pairwise(s.factors(part)):
            name = s.core(head)
            is_named = isinstance(name, s.Name) and (
                key(name.text) in STATISTICS or (name.text == "E" and name.font)
            )
            is_bracket = isinstance(s.core(after), s.Fence)
            is_factor = s.is_name(name, "p", "q", "pi") and isinstance(
                s.inside(s.core(after)), s.Terms
            )
            is_value = not any(one.letter[0].isupper() for one in symbols_in(after))
            is_factor |= (
                s.is_name(name, "h", "H", "D", "I")
                and is_value
                and not s.is_barred(s.inside(after))
            )
            if (
                is_named
                or _is_bare_moment(part)
                or (is_bracket and s.is_name(name, *_SUMMARIES) and not is_factor)
            ):
                yield after
                yield from [head.below] if isinstance(head, s.Script) and head.below else []


@dataclass(frozen=True)
class Subject:
    """What a density or a distribution is `of`, and what it is `given`, by key."""

    of: tuple[str, ...]
    given: tuple[str, ...]
    is_other: bool = False
    """Whether its letter or a mark sets it apart from the model's own, as in q(z | x) and p*."""


def law_of(node: s.Node) -> Subject | None:
    """The variables in "θ | y", "y₁, …, yₙ", "X = k" or "x; a, b"."""
    body = s.inside(node)
    is_labelled = isinstance(body, s.Listing) and ":" in body.signs
    return None if is_labelled else _subject(*split_bar(body))


def density_of(node: s.Node) -> Subject | None:
    """The variables of a side such as p(θ | y), f_X(x) or P(X = k)."""
    if is_bracketed_density(node):
        return law_of(node)
    halves = density_head(node)
    if halves is None or any(
        isinstance(one, s.Related) and one.signs != ("=",) for one in halves[0]
    ):
        return None
    found, head = _subject(*halves), head_of(node)
    if found is None or head is None:
        return None
    low = {letter(name) for part in head.parts for name in symbols(part) or [label(part)]}
    is_labelled = not low <= {*map(letter, (*found.of, *found.given)), "n"}
    return replace(found, is_other=head.letter in "qgh" or head.is_marked or is_labelled)


def law_in(node: s.Node) -> Subject | None:
    """The variables of a density, or those on the left of a ~."""
    return density_of(node) or law_of(node)


def is_on_data(about: Subject) -> bool:
    """Whether the letters show a parameter or a new draw that is given the data."""
    is_observed = letter(about.of[0]) in _DATA and "tilde" not in about.of[0]
    return not is_observed and any(letter(name) in _DATA for name in about.given)


def _subject(first: list[s.Node], rest: list[s.Node]) -> Subject | None:
    heads = [item.items[0] if isinstance(item, s.Related) else item for item in first]
    keys = [named_by(_uninverted(head)) for head in heads if not s.is_sign(head, "…")]
    if not keys or None in keys:
        return None
    of = tuple(name for name in keys if name)
    if len(heads) > len(keys):
        of = (of[0].partition("_")[0],)
    return Subject(of, _given(rest))


def given_in(node: s.Node) -> tuple[str, ...]:
    """The symbols after the bar."""
    return _given(split_bar(node)[1])


def _given(items: list[s.Node]) -> tuple[str, ...]:
    items = [item for item in items if not s.is_sign(item, "…")] or items
    return tuple(dict.fromkeys(name for item in items for name in symbols(item) or _words(item)))


def _uninverted(node: s.Node) -> s.Node:
    """The σ² of 1/σ², or any other node itself."""
    is_fraction = isinstance(node, s.Command) and node.name == "frac"
    parts = (
        node.children() if is_fraction else [x for x in s.factors(node) if not s.is_sign(x, "/")]
    )
    is_inverse = len(parts) == 2 and label(parts[0]) == "1"
    return parts[1] if is_inverse and getattr(written(parts[1]), "is_squared", False) else node


def _words(node: s.Node) -> tuple[str, ...]:
    is_rest = isinstance(node, s.Sign) or label(node).lower() in ("rest", "others")
    return ("D",) if is_rest or "data" in label(node).lower() else ()
