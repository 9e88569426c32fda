"""What the scripts of an array say: its indices, a dot for all of one, or an entry left out."""

from dataclasses import dataclass

from symbayes.reader import syntax as s
from symbayes.reader.written import Written, label, subscripts, written


@dataclass(frozen=True)
class Scripts:
    """The `slots` of a symbol, where the last `raised` are in a bracketed superscript.

    `without` are the indices after a minus sign, as in z₋ᵢ and nₖ^(−i). `power` is what is left.
    """

    slots: tuple[s.Node, ...]
    without: tuple[s.Node, ...] = ()
    raised: int = 0
    power: s.Node | None = None

    @property
    def left_out(self) -> tuple[str, ...]:
        return tuple(map(label, self.without))

    def lifted(self) -> "Scripts":
        """With a plain superscript as one more index, as in the count n_d^k."""
        if self.power is None or not (written(self.power) or is_dot(self.power)):
            return self
        return Scripts((*self.slots, self.power), self.without, 1)


def is_dot(node: s.Node) -> bool:
    return s.is_sign(s.bare(node), "·", ".", "*", "+")


def _negated(node: s.Node) -> tuple[s.Node, ...]:
    inner = s.bare(node)
    if isinstance(inner, s.Terms) and inner.signs == ("-",):
        return subscripts(s.bare(inner.items[0]))
    if isinstance(inner, s.Listing) and (first := _negated(inner.items[0])):
        return (*first, *inner.items[1:])
    return ()


def scripts_of(symbol: Written) -> Scripts:
    slots, power = list(symbol.parts), symbol.power
    without: tuple[s.Node, ...] = ()
    for place, part in enumerate(slots):
        if first := _negated(part):
            slots, without = slots[:place], (*first, *slots[place + 1 :])
            break
    high = _negated(power) if power and not without else ()
    if high and not any(isinstance(index, s.Number) for index in high):
        return Scripts(tuple(slots), high)
    if isinstance(power, s.Fence) and not isinstance(power.body, s.Number | s.Terms | s.Row):
        return Scripts((*slots, *s.listed(power.body)), without, len(s.listed(power.body)))
    return Scripts(tuple(slots), without, 0, power)
