"""Terms as LaTeX and as readable Unicode, in the order and with the brackets of their author."""

from symbayes.model.terms import Term
from symbayes.printing.notation import Notation
from symbayes.printing.tex import TexPrinter
from symbayes.printing.unicode import UnicodePrinter

__all__ = ["Notation", "latex", "text"]


def text(term: Term, notation: Notation | None = None) -> str:
    """The term as one line of Unicode."""
    return UnicodePrinter(notation or Notation())(term)


def latex(term: Term, notation: Notation | None = None, *, inline: bool = False) -> str:
    """The term for math mode, with no delimiters. `inline` sets fractions with a slash."""
    return TexPrinter(notation or Notation(), small=inline)(term)
