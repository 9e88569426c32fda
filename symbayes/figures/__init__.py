"""Figures of a model's own densities. matplotlib is imported only when one is drawn."""

from symbayes.figures.figure import FORMATS, Figure
from symbayes.figures.plotting import plot

__all__ = ["FORMATS", "Figure", "plot"]
