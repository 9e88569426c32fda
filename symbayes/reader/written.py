"""A symbol as it is written: a letter with accents, marks, subscripts and perhaps a power."""

from __future__ import annotations

from dataclasses import dataclass, replace

from symbayes.reader import syntax as s
from symbayes.reader.tokens import is_letter
from symbayes.reader.vocabulary import ACCENTS, FUNCTIONS, key

INDEX_LETTERS = ("i", "j", "k", "l", "ell", "iprime", "jprime", "kprime")
_ACCENTS = frozenset(ACCENTS.values())
_MARKS = {"*": "star", "'": "prime"}


@dataclass(frozen=True)
class Written:
    """`stem` is the letter with its accents and marks, such as "thetahat" or "kstar".

    `parts` are the subscripts: α₀ⱼ has two. `tight` says that no comma parts them.
    """

    letter: str
    stem: str
    font: str = ""
    parts: tuple[s.Node, ...] = ()
    tight: bool = True
    power: s.Node | None = None

    @property
    def name(self) -> str:
        """The name of the scalar that this would be."""
        labels = [label(part) for part in self.parts]
        glue = "" if self.tight and all(len(one) == 1 for one in labels) else "_"
        return f"{self.stem}_{glue.join(labels)}" if labels else self.stem

    def without(self, place: int) -> Written:
        return replace(self, parts=self.parts[:place] + self.parts[place + 1 :])

    @property
    def vector_name(self) -> str:
        """The name without the last subscript: that of the vector, if this is an entry."""
        return self.without(len(self.parts) - 1).name

    @property
    def low(self) -> str:
        """All the subscripts as one text."""
        return "".join(map(label, self.parts))

    @property
    def is_squared(self) -> bool:
        return isinstance(self.power, s.Number) and self.power.text == "2"

    @property
    def is_marked(self) -> bool:
        """Whether the letter has an accent, a star or a prime."""
        return self.stem not in (self.letter, f"{self.letter}cal")

    @property
    def primes(self) -> int:
        return self.stem.removeprefix(self.letter).count("prime")

    @property
    def is_plain(self) -> bool:
        return self.stem == self.letter and not self.parts and self.power is None


def written(node: s.Node) -> Written | None:
    """The symbol that the node is, if it is one."""
    if isinstance(node, s.Name):
        letter = node.text.removesuffix("bar") if len(node.text) == 4 else node.text  # xbar
        return Written(letter, node.text + "cal" * (node.font == "cal"), node.font)
    if isinstance(node, s.Fence) and node.opener == "{":
        return written(node.body)
    if isinstance(node, s.Command) and node.name in _ACCENTS:
        inner = written(node.args[0])
        if inner and inner.power is not None and not _is_one_symbol(node.name, inner):
            return None
        return inner and replace(inner, stem=inner.stem + node.name)
    if not isinstance(node, s.Script) or not (inner := written(node.base)):
        return None
    return _with_scripts(inner, node) if inner.power is None or node.above is None else None


def _with_scripts(inner: Written, node: s.Script) -> Written:
    stem, parts, tight = inner.stem + "prime" * node.primes, inner.parts, inner.tight
    if node.below is not None:
        low = subscripts(node.below)
        if isinstance(low[0], s.Name) and low[0].text in (*_ACCENTS, "star", "prime"):
            stem, low = stem + low[0].text, low[1:]
        parts, tight = parts + low, not parts and not isinstance(node.below, s.Listing)
    high = list(s.factors(node.above)) if node.above else []
    while high and isinstance(mark := high[0], s.Sign) and mark.text in _MARKS:
        stem, high = stem + _MARKS[mark.text], high[1:]
    initials = [x.text for x in high if isinstance(x, s.Name) and x.text.isupper()]
    if stem.endswith("hat") and len(initials) == len(high) > 1:  # the EB or JS of an estimate
        high = [s.Name(high[0].span.to(high[-1].span), "".join(initials), "rm")]
    if len(high) == 1 and _is_label(high[0]):
        parts, tight, high = (s.bare(high[0]), *parts), False, []
    whole = node.above is not None and len(high) == len(s.factors(node.above))
    power = node.above if whole else s.row(high) if high else inner.power
    return Written(inner.letter, stem, inner.font, parts, tight, power)


def _is_one_symbol(accent: str, inner: Written) -> bool:
    """Whether an accent over a power is the power of the accented letter, as a hat on σ² is."""
    return accent != "bar" and inner.is_squared and inner.letter in ("sigma", "tau", "s", "S")


def _is_label(high: s.Node) -> bool:
    """Whether a superscript names a version, as in α^{post} and α^{(0)}, and is no power."""
    inner = s.bare(high)
    if isinstance(inner, s.Name) and not is_letter(inner.text):
        return inner.font == "rm" or key(inner.text) in ("new", "old", "post", "prior", "map")
    return s.is_sign(high, "+", "-") or (inner is not high and label(inner) == "0")


def subscripts(below: s.Node) -> tuple[s.Node, ...]:
    if isinstance(below, s.Listing) and set(below.signs) == {","}:
        return below.items
    if isinstance(below, s.Row) and all(
        isinstance(s.core(item), s.Name | s.Number) and label(item) not in FUNCTIONS
        for item in below.items
    ):
        return below.items
    return (below,)


def label(node: s.Node) -> str:
    """A subscript as part of a name."""
    if isinstance(node, s.Number | s.Sign):
        return node.text
    if (symbol := written(node)) and symbol.power is None:
        return symbol.name
    if isinstance(node, s.Terms):
        return "".join(
            sign + label(item) for sign, item in zip(node.signs, node.items, strict=True)
        )
    if isinstance(node, s.Listing | s.Related):
        pairs = zip(("", *node.signs), node.items, strict=True)
        return "".join(sign.replace("∣", "|") + label(item) for sign, item in pairs)
    if isinstance(node, s.Fence):
        return f"({label(node.body)})"
    if isinstance(node, s.Script):
        scripts = [("_", node.below), ("^", node.above)]
        base = label(node.base) + "'" * node.primes
        return base + "".join(sign + label(part) for sign, part in scripts if part)
    inner = [label(child) for child in node.children()]
    return f"{node.name}({','.join(inner)})" if isinstance(node, s.Command) else "".join(inner)


def symbols_in(node: s.Node) -> list[Written]:
    """The symbols under a node, with those in their powers but not those in their subscripts."""
    found, stack = [], [node]
    while stack:
        part = stack.pop()
        if symbol := written(part):
            found.append(symbol)
            stack += [symbol.power] if symbol.power else []
        else:
            stack += part.children()[::-1]
    return found


def names_in(node: s.Node) -> set[str]:
    """The names of the symbols under a node, both with and without their subscripts."""
    return {name for symbol in symbols_in(node) for name in (symbol.name, symbol.stem)}


def lone(node: s.Node) -> str:
    """The name of the symbol that the node is, or nothing if it is not one or has a power."""
    symbol = written(node)
    return symbol.name if symbol and symbol.power is None else ""


def mentions(node: s.Node, name: str) -> bool:
    """Whether the name occurs in the node, other than as the index of a sum inside it."""
    if symbol := written(node):
        scripts = (*symbol.parts, *filter(None, [symbol.power]))
        return symbol.name == name or any(mentions(script, name) for script in scripts)
    for child in node.children():
        match child:
            case s.Script(base=s.Sign(text="∑" | "∏"), below=s.Node() as low):
                if lone(s.left_of(low)) == name:
                    return False
        if mentions(child, name):
            return True
    return False


def other_case(name: str) -> str:
    """X for x and Θ for θ, or the reverse: a variable and its value."""
    return name[0].swapcase() + name[1:]
