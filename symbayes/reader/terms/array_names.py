"""The names that take several indices: arrays, and abbreviations such as the counts n_dk."""

from dataclasses import dataclass

from symbayes.model.substitution import substitute
from symbayes.model.terms import Sym, Term
from symbayes.model.variables import Plate


@dataclass(frozen=True)
class Array:
    """An array whose indices are written with these `letters`, outermost first.

    `order` gives the depth of each index as it is written. The first `draws` indices are plates.
    `shape` has the range of each, once that is known.
    """

    symbol: Sym
    letters: tuple[str, ...]
    order: tuple[int, ...]
    draws: int = 0
    shape: tuple[Plate, ...] = ()

    def length(self, indices: tuple[Term, ...]) -> Term | None:
        """The number of entries of the row with these indices."""
        if len(indices) >= len(self.shape):
            return None
        outer = {plate.index: index for plate, index in zip(self.shape, indices, strict=False)}
        return substitute(self.shape[len(indices)].count, outer)


@dataclass(frozen=True)
class Abbreviation:
    """A formula with a name. Each of its `slots` is a parameter, or a label that has to recur.

    `left_out` are the indices after a minus sign, and `sizes` the ranges of the parameters.
    """

    slots: tuple[Sym | str, ...]
    raised: int
    left_out: tuple[str, ...]
    value: Term
    sizes: tuple[Term | None, ...]
