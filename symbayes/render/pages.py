"""Whole derivations and documents."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import click

from symbayes import stack
from symbayes.kernel.argument import Argument, Chain, Text
from symbayes.printing import Notation
from symbayes.render.marks import Block, Labels
from symbayes.render.outline import in_notation, outline
from symbayes.render.prose import prose
from symbayes.render.rows import passages
from symbayes.render.slides import frames
from symbayes.render.style import Format, Layout, Style
from symbayes.render.titles import title as title_of
from symbayes.render.writers import Piece, writer

_PACKAGES = r"""\usepackage[T1]{fontenc}
\usepackage{lmodern}
\usepackage{amsmath,amssymb}
"""
_PAGE = r"""\allowdisplaybreaks[1]
\relpenalty=2000
\binoppenalty=3000
\sloppy
"""
_SLIDE = r"""\usefonttheme[onlymath]{serif}
\setbeamertemplate{navigation symbols}{}
"""


def pieces(
    blocks: Iterable[Block], form: Format, style: Style, labels: Labels | None = None
) -> list[Piece]:
    return list(writer(form, style).pieces(passages(blocks, labels or {})))


def joined(parts: Sequence[Piece], form: Format) -> str:
    """In LaTeX only a new paragraph gets a blank line, which before a display leaves a gap."""
    spaced = [("\n" if part.opens or form != "latex" else "") + part.source for part in parts]
    return "\n".join(spaced).lstrip("\n")


@dataclass(frozen=True)
class Section:
    """An argument with its style. The `example` follows it whole, whatever the detail."""

    argument: Argument
    style: Style = field(default_factory=Style)
    example: tuple[Text | Chain, ...] = ()

    def fitted(self) -> tuple[Argument, Notation]:
        blocks = self.argument.blocks
        whole = replace(self.argument, blocks=(*blocks, *self.example))
        argument, notation = in_notation(whole, self.style.notation)
        return replace(argument, blocks=blocks), notation

    def title(self, form: Format) -> str:
        argument, notation = self.fitted()
        return prose(title_of(argument), form, notation)

    @stack.room()
    def pieces(self, form: Format) -> list[Piece]:
        argument, notation = self.fitted()
        blocks = [*outline(argument, self.style.detail), *self.example]
        return pieces(blocks, form, replace(self.style, notation=notation))


def fragment(section: Section, form: Format) -> str:
    """A derivation under its title. In LaTeX for slides it is a run of frames."""
    title, parts = section.title(form), section.pieces(form)
    body = joined(parts, form)
    if form == "markdown":
        return f"### {title}\n\n{body}\n"
    if form == "text":
        return f"{click.style(title, bold=True) if section.style.colour else title}\n\n{body}\n"
    if section.style.layout.endswith("slide"):
        return "\n".join(
            f"\\begin{{frame}}{{{title}}}\n{joined(frame, form)}\n\\end{{frame}}\n"
            for frame in frames(parts)
        )
    # TeX cannot hyphenate a formula, and would sooner overfill a line than stretch its spaces.
    return f"\\paragraph{{{title}.}}\n\\begin{{sloppypar}}\n{body}\n\\end{{sloppypar}}\n"


def preamble(layout: Layout) -> str:
    """All that comes before \\begin{document}, for a page of the width that the layout assumes."""
    if layout.endswith("slide"):
        options = "11pt,aspectratio=169" if layout == "wide-slide" else "11pt"
        return f"\\documentclass[{options}]{{beamer}}\n{_PACKAGES}{_SLIDE}"
    margins = "\\usepackage[margin=2.5cm]{geometry}\n" if layout == "page" else ""
    return f"\\documentclass[11pt,a4paper]{{article}}\n{margins}{_PACKAGES}{_PAGE}"


def document(sections: Sequence[Section]) -> str:
    """A file for pdflatex: an article or beamer slides, as the sections' layout says."""
    layout = sections[0].style.layout
    body = "\n".join(
        fragment(section, "latex") if layout.endswith("slide") else _under_heading(section)
        for section in sections
    )
    return f"{preamble(layout)}\n\\begin{{document}}\n\n{body}\n\\end{{document}}\n"


def _under_heading(section: Section) -> str:
    title = section.title("latex")
    return f"\\subsection*{{{title}}}\n{joined(section.pieces('latex'), 'latex')}\n"
