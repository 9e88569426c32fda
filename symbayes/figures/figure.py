"""A figure as a value, and the files that it can be written to."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from symbayes.errors import SymbayesError
from symbayes.figures.panels import Bars, Curves, Panel
from symbayes.files import write
from symbayes.kernel.argument import Text
from symbayes.model.terms import Sym, Term
from symbayes.printing import Notation, latex, text

if TYPE_CHECKING:
    import matplotlib.figure

FORMATS = ("pdf", "svg", "png")


@dataclass(frozen=True, repr=False)
class Figure:
    """What `plot` returns. Without a `notation` of its own, it takes that of the notes."""

    panels: tuple[Panel, ...]
    title: str = ""
    notation: Notation | None = None

    def save(self, path: str | PathLike[str], dpi: int = 200) -> None:
        """Write a .pdf, .svg or .png file, which is the same byte for byte on each run."""
        write(Path(path), self.encode(format_of(path), dpi))

    def encode(self, format: str, dpi: int = 200) -> bytes:
        from symbayes.figures import drawing

        if format not in FORMATS:
            raise SymbayesError(f"a figure's format is pdf, svg or png, not {format!r}")
        if not 20 <= dpi <= 1200:
            raise SymbayesError(f"the resolution is from 20 to 1200 dots per inch, not {dpi}")
        return drawing.encode(self.panels, self.title, self._typesetter(), format, dpi)

    def matplotlib(self) -> matplotlib.figure.Figure:
        """A new matplotlib figure, to change as you like."""
        from symbayes.figures import drawing

        return drawing.draw(self.panels, self.title, self._typesetter())

    def _typesetter(self) -> Callable[[Term], str]:
        return partial(latex, notation=self._fitted(), inline=True)

    def _labels(self) -> list[Text]:
        labels: list[Text] = []
        for panel in self.panels:
            if isinstance(panel, Curves | Bars):
                shown = panel.curves if isinstance(panel, Curves) else panel.series
                labels += [one.label for one in shown]
            else:
                labels.append(panel.label)
        return list(dict.fromkeys(labels))

    def _fitted(self) -> Notation:
        parts = [part for label in self._labels() for part in label if isinstance(part, Term)]
        parts += [panel.variable for panel in self.panels]
        names = {node.name for part in parts for node in part.walk() if isinstance(node, Sym)}
        return (self.notation or Notation()).within(names)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.encode("png"), {"width": 580}

    def __repr__(self) -> str:
        labels = [
            "".join(p if isinstance(p, str) else text(p, self.notation) for p in label)
            for label in self._labels()
        ]
        return f"<Figure of {', '.join(labels)}>"


def format_of(path: str | PathLike[str]) -> str:
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise SymbayesError(f"the name of a figure ends in .pdf, .svg or .png, unlike {path}")
    return suffix
