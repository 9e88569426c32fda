"""Derivations as LaTeX, Markdown, terminal text and JSON.

argument → `outline` → blocks → `pieces`, fitted to a width → `joined` → source
"""

from symbayes.render.marks import Block, Cite, Labels, Raw, Results, Written
from symbayes.render.outline import in_notation, outline
from symbayes.render.pages import Section, document, fragment, joined, pieces, preamble
from symbayes.render.prose import prose
from symbayes.render.slides import frames
from symbayes.render.style import Detail, Format, Layout, Style
from symbayes.render.titles import title
from symbayes.render.writers import Piece

__all__ = [
    "Block",
    "Cite",
    "Detail",
    "Format",
    "Labels",
    "Layout",
    "Piece",
    "Raw",
    "Results",
    "Section",
    "Style",
    "Written",
    "document",
    "fragment",
    "frames",
    "in_notation",
    "joined",
    "outline",
    "pieces",
    "preamble",
    "prose",
    "title",
]
