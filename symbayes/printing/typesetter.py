"""The pieces that a formula is set from: signs, brackets, scripts, lists, sums and products."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import ClassVar, Self

from symbayes.model import quantities as q
from symbayes.model import terms as t
from symbayes.model.terms import Term
from symbayes.printing.levels import PREFIX_FUNCTIONS, Level, is_negative, is_ratio, level, unsigned
from symbayes.printing.names import Name
from symbayes.printing.notation import Notation


def digits(number: int) -> str:
    """An integer of any length, which `str` refuses past 4,300 digits."""
    return format(Decimal(number), "f")


def _base(factor: Term) -> Term:
    return factor.base if isinstance(factor, t.Pow) else factor


@dataclass(frozen=True)
class Typesetter(ABC):
    """A `small` one sets an exponent, a limit or a formula within a sentence."""

    notation: Notation
    small: bool = False

    SIGNS: ClassVar[dict[str, str]]
    """The spelling of each sign that is not its own Unicode character."""

    @abstractmethod
    def name(self, name: Name, *indices: str) -> str: ...
    @abstractmethod
    def word(self, word: str) -> str:
        """The upright name of an operator or a family."""

    @abstractmethod
    def prose(self, words: str) -> str: ...
    @abstractmethod
    def fence(self, content: str, brackets: str, parts: Iterable[Term]) -> str:
        """Content in brackets that are high enough for its parts."""

    @abstractmethod
    def scripts(self, base: str, low: str = "", high: str = "") -> str: ...
    @abstractmethod
    def fraction(self, top: Term, bottom: Term) -> str: ...
    @abstractmethod
    def derivative(self, top: str, bottom: str) -> str: ...
    @abstractmethod
    def gap(self, left: Term, right: Term) -> str:
        """What stands between two factors that need no dot."""

    @abstractmethod
    def special(self, call: t.Call) -> str | None:
        """A function that has a sign of its own."""

    @abstractmethod
    def expectation(self) -> str: ...

    @abstractmethod
    def apart(self, content: str) -> tuple[str, str]:
        """Round brackets for this content that may stand on different lines."""

    @abstractmethod
    def grid(self, rows: list[list[str]]) -> str:
        """A matrix with its cells written out."""

    @abstractmethod
    def __call__(self, term: Term) -> str: ...
    @abstractmethod
    def closed(self, call: t.Call) -> str:
        """A function such as log with its brackets, so that another factor can follow."""

    def sign(self, sign: str) -> str:
        return self.SIGNS.get(sign, sign)

    @property
    def script(self) -> Self:
        return self if self.small else replace(self, small=True)

    def bracketed(self, term: Term) -> str:
        return self.fence(self(term), "()", [term])

    def at_least(self, least: Level, term: Term) -> str:
        return self(term) if level(term) >= least else self.bracketed(term)

    def listed(self, items: Iterable[Term | None]) -> str:
        return ", ".join(self.sign("…") if item is None else self(item) for item in items)

    def conditioned(self, of: str, given: Sequence[Term]) -> str:
        return f"{of} {self.sign('∣')} {self.listed(given)}" if given else of

    def applied(self, head: str, items: Sequence[Term | None], brackets: str = "()") -> str:
        return head + self.fence(self.listed(items), brackets, filter(None, items))

    def number(self, number: t.Num) -> str:
        if is_ratio(number):
            return self.fraction(t.term(number.value.numerator), t.term(number.value.denominator))
        mantissa, _, exponent = (
            (number.text or digits(number.value.numerator)).lower().partition("e")
        )
        mantissa = mantissa.replace("…", self.sign("…"))
        if not exponent:
            return mantissa
        power = self(t.term(10) ** int(exponent))
        return power if mantissa == "1" else f"{mantissa} {self.sign('×')} {power}"

    def symbol(self, symbol: t.Sym | q.Random, *indices: str) -> str:
        called = self.notation.name if indices else self.notation.whole
        return self.name(called(symbol.name), *indices)

    def index(self, index: Term) -> str:
        return self.script(index)

    def subtracted(self, term: Term) -> str:
        return self.at_least(Level.OPERATOR, term)

    def summands(self, total: t.Add) -> list[str]:
        """The terms of a sum, each after the first with its sign."""
        first, *rest = total.terms
        return [self(first) if is_negative(first) else self.subtracted(first)] + [
            f"{self.sign('−')} {self.subtracted(unsigned(part))}"
            if is_negative(part)
            else f"+ {self.subtracted(part)}"
            for part in rest
        ]

    def factors(self, product: t.Mul) -> list[tuple[str, str]]:
        """The factors of a product, each with what joins it to the one before."""
        parts, written = product.factors, []
        for place, part in enumerate(parts):
            last = place == len(parts) - 1
            if is_ratio(part) and self.is_loose(part):
                factor = self.bracketed(part)
            elif isinstance(part, t.Call) and part.name in PREFIX_FUNCTIONS and not last:
                factor = self.closed(part)
            else:
                factor = self.at_least(Level.OPERATOR if last else Level.FRACTION, part)
            if not place:
                gap = ""
            elif self._needs_dot(parts[place - 1], part, factor):
                gap = f" {self.sign('·')} "
            else:
                gap = self.gap(parts[place - 1], part)
            written.append((gap, factor))
        return written

    @property
    def slashes(self) -> bool:
        """Whether fractions are set on one line."""
        return self.small

    def is_loose(self, ratio: Term) -> bool:
        """Whether a fraction needs brackets to be a factor."""
        return self.small

    def _needs_dot(self, left: Term, right: Term, written: str) -> bool:
        if written[0].isdigit() or isinstance(left, t.Mul) or isinstance(right, t.Mul):
            return True
        if self.slashes and not self.small and (is_ratio(left) or is_ratio(right)):
            return True
        if is_ratio(right) and not self.slashes:
            return is_ratio(left) or isinstance(left, t.Num)
        return _base(left) == _base(right)

    def slashed(self, top: Term, bottom: Term) -> str:
        closed = isinstance(top, t.Call) and top.name in PREFIX_FUNCTIONS
        closed |= isinstance(top, t.Mul) and is_ratio(top.factors[-1])
        above = self.bracketed(top) if closed else self.at_least(Level.PRODUCT, top)
        return f"{above}/{self.at_least(Level.POWER, bottom)}"
