"""Whole derivations and documents."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import click

from symbayes.proof.argument import Argument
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


def _body(argument: Argument, example: Sequence[Block], form: Format, style: Style) -> list[Piece]:
    whole, notation = in_notation(
        replace(argument, blocks=(*argument.blocks, *example)), style.notation
    )  # type: ignore[arg-type]
    blocks = [*outline(replace(whole, blocks=argument.blocks), style.detail), *example]
    return pieces(blocks, form, replace(style, notation=notation))


def fragment(argument: Argument, form: Format, style: Style, example: Sequence[Block] = ()) -> str:
    """A derivation under its title. The `example` follows it whole, whatever the detail."""
    title, body = escaped(argument.title, form), joined(_body(argument, example, form, style), form)
    if form == "latex":
        return f"\\paragraph{{{title}.}}\n{body}\n"
    if form == "markdown":
        return f"### {title}\n\n{body}\n"
    return f"{click.style(title, bold=True) if style.colour else title}\n\n{body}\n"


def preamble(layout: Layout) -> str:
    """All that comes before \\begin{document}, for a page of the width that the layout assumes."""
    if layout.endswith("slide"):
        options = "11pt,aspectratio=169" if layout == "wide-slide" else "11pt"
        return f"\\documentclass[{options}]{{beamer}}\n{_PACKAGES}{_SLIDE}"
    margins = "\\usepackage[margin=2.5cm]{geometry}\n" if layout == "page" else ""
    return f"\\documentclass[11pt,a4paper]{{article}}\n{margins}{_PACKAGES}{_PAGE}"


def document(derivations: Iterable[tuple[Argument, Sequence[Block], Style]], layout: Layout) -> str:
    """A file for pdflatex, of arguments with their examples: an article, or beamer slides."""
    bodies = []
    for argument, example, own in derivations:
        style = replace(own, layout=layout)
        if not layout.endswith("slide"):
            bodies.append(fragment(argument, "latex", style, example))
            continue
        title = escaped(argument.title, "latex")
        for frame in frames(_body(argument, example, "latex", style)):
            bodies.append(
                f"\\begin{{frame}}{{{title}}}\n{joined(frame, 'latex')}\n\\end{{frame}}\n"
            )
    return f"{preamble(layout)}\n\\begin{{document}}\n\n{chr(10).join(bodies)}\n\\end{{document}}\n"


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
