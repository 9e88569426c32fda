"""A letter as it is written, parted from the transposes, inverses and powers on it."""

from __future__ import annotations

from dataclasses import dataclass, replace

from symbayes.reader import syntax as s
from symbayes.reader.tokens import is_letter, without_accent
from symbayes.reader.vocabulary import ACCENTS, key
from symbayes.reader.written import label, subscripts

_ACCENTS = frozenset(ACCENTS.values())
_VERSIONS = ("new", "old", "post", "prior", "map", "ml", "mle", "ols", "ridge")


@dataclass(frozen=True)
class Marks:
    """What the superscripts and primes do to a value. `power` is negated if `inverted`."""

    transposed: bool = False
    inverted: bool = False
    power: s.Node | None = None

    def __bool__(self) -> bool:
        return self.transposed or self.inverted or self.power is not None


@dataclass(frozen=True)
class Letter:
    """`accents` are spelled as in a symbol's name. `parts` are subscripts, or indices set high."""

    text: str
    font: str = ""
    accents: str = ""
    parts: tuple[s.Node, ...] = ()
    marks: Marks = Marks()

    @property
    def stem(self) -> str:
        return self.text + {"bf": "bm", "cal": "cal"}.get(self.font, "") + self.accents

    @property
    def is_word(self) -> bool:
        return not is_letter(self.text)

    def name(self, parts: tuple[s.Node, ...] | None = None) -> str:
        labels = [
            label(part).replace("cal", "") for part in (self.parts if parts is None else parts)
        ]
        glue = "" if all(len(one) == 1 for one in labels) else "_"
        return f"{self.stem}_{glue.join(labels)}" if labels else self.stem


@dataclass(frozen=True)
class Spelling:
    """How an author writes a transpose: with which `letters` set high, and whether with a prime.

    `labels` are the letters that are set high to name a version, as in the forecast Pᶠ.
    """

    letters: tuple[str, ...] = ("T",)
    primes: bool = False
    labels: tuple[str, ...] = ()

    def letter(self, node: s.Node) -> Letter | None:
        """The letter that the node is, if it is one."""
        if isinstance(node, s.Name):
            text, accent = without_accent(node.text)
            return Letter(text, node.font, accent)
        if isinstance(node, s.Fence) and node.opener == "{":
            return self.letter(node.body)
        if isinstance(node, s.Command) and node.name in _ACCENTS:
            inner = self.letter(node.args[0])
            return inner and replace(inner, accents=inner.accents + node.name)
        if isinstance(node, s.Script) and (inner := self.letter(node.base)):
            return self._scripted(inner, node)
        return None

    def _scripted(self, inner: Letter, node: s.Script) -> Letter | None:
        accents, parts = inner.accents, inner.parts
        low = subscripts(node.below) if node.below else ()
        if low and isinstance(low[0], s.Name) and low[0].text in (*_ACCENTS, "star"):
            accents, low = accents + low[0].text, low[1:]
        high, primes = list(s.factors(node.above)) if node.above else [], node.primes
        while high and (
            s.is_sign(high[0], "*", "'")
            or _is_label(high[0], len(high))
            or self._is_version(high[0], inner)
        ):
            first = high.pop(0)
            primes += s.is_sign(first, "'")
            accents += "star" * s.is_sign(first, "*")
            low += () if s.is_sign(first, "*", "'") else (s.bare(first),)
        accents += "" if self.primes else "prime" * primes
        marks = self.marks(s.row(high) if high else None, primes * self.primes)
        if inner.marks.power and (marks.inverted or marks.power):
            return None
        old = inner.marks
        both = Marks(old.transposed ^ marks.transposed, old.inverted ^ marks.inverted, old.power)
        both = replace(both, power=marks.power or old.power)
        return Letter(inner.text, inner.font, accents, parts + low, both)

    def _is_version(self, high: s.Node, base: Letter) -> bool:
        """Whether a small letter is no power, as none on a bold vector is."""
        if not isinstance(high, s.Name) or not high.text.islower() or high.text in self.letters:
            return False
        is_vector = base.font == "bf" and base.text.islower() and len(high.text) == 1
        return is_vector or (high.text in self.labels and base.text != "e")

    def marks(self, above: s.Node | None, primes: int = 0) -> Marks:
        """ᵀ, ⁻¹, ⁻ᵀ and any other power."""
        turned, negative = primes % 2 == 1, False
        if above is None:
            return Marks(turned)
        rest = above
        if isinstance(above, s.Terms) and above.signs == ("-",):
            rest, negative = above.items[0], True
        items = list(s.factors(rest))
        if s.is_sign(items[-1], "'") or self._is_transpose(items[-1], items[:-1]):
            items, turned = items[:-1], not turned
        if not items or (len(items) == 1 and label(items[0]) == "1"):
            return Marks(turned, negative)
        return Marks(turned, False, above) if items == [*s.factors(rest)] else Marks(power=above)

    def _is_transpose(self, last: s.Node, before: list[s.Node]) -> bool:
        named = s.is_name(last, *self.letters, "top", "tr", "transpose")
        return named and [label(item) for item in before] in ([], ["1"])


def _is_label(high: s.Node, count: int) -> bool:
    """Whether a superscript names a version, as in x^{(i)}, P^- and μ^{new}, and is no power."""
    if isinstance(high, s.Fence) and high.opener == "(":
        inner = high.body
        is_step = isinstance(inner, s.Terms) and len(inner.items) == 2 and count == 1
        if is_step and isinstance(inner, s.Terms):
            return (
                s.is_name(inner.items[0], "t", "s", "i", "k", "n", "N")
                and label(inner.items[1]) == "1"
            )
        return isinstance(inner, s.Name | s.Number)
    if isinstance(high, s.Name) and not is_letter(high.text):
        is_transpose = high.text in ("top", "tr", "transpose")
        return not is_transpose and (high.font == "rm" or key(high.text) in _VERSIONS)
    return s.is_sign(high, "+", "-")
