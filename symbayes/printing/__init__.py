"""Terms as LaTeX and as readable Unicode, in the order and with the brackets of their author."""

from collections.abc import Callable

from symbayes import stack
from symbayes.model.terms import Term
from symbayes.printing.notation import Notation

__all__ = ["Notation", "latex", "text"]


def text(term: Term, notation: Notation | None = None) -> str:
    """The term as one line of Unicode."""
    from symbayes.printing.unicode import UnicodePrinter

    return _printed(UnicodePrinter(notation or Notation()), term)


def latex(term: Term, notation: Notation | None = None, *, inline: bool = False) -> str:
    """The term for math mode, with no delimiters. `inline` sets fractions with a slash."""
    from symbayes.printing.tex import TexPrinter

    return _printed(TexPrinter(notation or Notation(), small=inline), term)


def _printed(printer: Callable[[Term], str], term: Term) -> str:
    """Few terms need more stack than Python gives, so the others do not pay for asking."""
    try:
        return printer(term)
    except RecursionError:
        with stack.room():
            return printer(term)
