"""Whole derivations and documents."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import click

from symbayes.printing import Notation
from symbayes.proof.argument import Argument, Chain, Text
from symbayes.render.marks import Block, Labels
from symbayes.render.outline import in_notation, outline
from symbayes.render.prose import escaped
from symbayes.render.rows import passages
from symbayes.render.style import Format, Layout, Style
from symbayes.render.writers import Piece, writer

_LINES_ON_A_SLIDE = 14.5
_PACKAGES = r"""\usepackage[T1]{fontenc}
\usepackage{lmodern}
\usepackage{amsmath,amssymb}
"""
_PAGE = r"""\allowdisplaybreaks
\setlength{\emergencystretch}{3em}
"""
_SLIDE = r"""\usefonttheme[onlymath]{serif}
\setbeamertemplate{navigation symbols}{}
"""


def pieces(
    blocks: Iterable[Block], form: Format, style: Style, labels: Labels | None = None
) -> list[Piece]:
    return list(writer(form, style).pieces(passages(blocks, labels or {})))


def joined(parts: Sequence[Piece], form: Format) -> str:
    """In LaTeX a derivation is one paragraph, since a blank line before a display leaves a gap."""
    if form != "latex":
        return "\n\n".join(part.source for part in parts)
    return "\n".join(part.source for part in parts)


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

    def pieces(self, form: Format) -> list[Piece]:
        argument, notation = self.fitted()
        blocks = [*outline(argument, self.style.detail), *self.example]
        return pieces(blocks, form, replace(self.style, notation=notation))


def fragment(section: Section, form: Format) -> str:
    """A derivation under its title."""
    title, body = escaped(section.argument.title, form), joined(section.pieces(form), form)
    if form == "latex":
        return f"\\paragraph{{{title}.}}\n{body}\n"
    if form == "markdown":
        return f"### {title}\n\n{body}\n"
    return f"{click.style(title, bold=True) if section.style.colour else title}\n\n{body}\n"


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
    write = _slides if layout.endswith("slide") else lambda section: fragment(section, "latex")
    body = "\n".join(map(write, sections))
    return f"{preamble(layout)}\n\\begin{{document}}\n\n{body}\n\\end{{document}}\n"


def _slides(section: Section) -> str:
    title = escaped(section.argument.title, "latex")
    return "\n".join(
        f"\\begin{{frame}}{{{title}}}\n{joined(frame, 'latex')}\n\\end{{frame}}\n"
        for frame in frames(section.pieces("latex"))
    )


def frames(parts: Sequence[Piece], room: float = _LINES_ON_A_SLIDE) -> list[list[Piece]]:
    """Pieces dealt out to slides. A display stays with the words around it."""
    groups: list[list[Piece]] = []
    for before, part in zip((None, *parts), parts, strict=False):
        if before and (part.continues or (part.display and not before.display)):
            groups[-1].append(part)
        else:
            groups.append([part])
    filled: list[list[Piece]] = []
    for group in groups:
        if filled and sum(part.height for part in (*filled[-1], *group)) <= room:
            filled[-1] += group
        else:
            filled.append(group)
    return filled
