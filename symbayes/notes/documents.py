"""Chapters as one document: LaTeX pages, beamer slides, Markdown or terminal text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from symbayes import render
from symbayes.kernel.argument import Text
from symbayes.model.terms import Term
from symbayes.notes.contents import Chapter
from symbayes.notes.numbering import Captioned, Part, Passage, Title, arrange
from symbayes.printing import Notation
from symbayes.render import Format, Layout, Piece, Raw, Style, slides

_FIGURES = r"""\usepackage{graphicx}
% With no dates and no identifier, the PDF is the same on each run.
\ifdefined\pdftrailerid \pdftrailerid{}\pdfinfoomitdate=1 \pdfsuppressptexinfo=-1 \fi
"""
_PAGES = r"""\usepackage{microtype}
\usepackage[font=small,labelfont=bf,margin=2em]{caption}
\usepackage{float}
\usepackage[hidelinks,bookmarksnumbered]{hyperref}
\setcounter{secnumdepth}{1}
\setcounter{tocdepth}{1}
\widowpenalty=10000
\clubpenalty=10000
\raggedbottom
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.55em plus 0.1em}
"""
_CHAPTERS = r"""\makeatletter
\renewcommand{\@makechapterhead}[1]{{\raggedright\LARGE\bfseries\thechapter\quad #1\par}\bigskip}
\renewcommand{\@makeschapterhead}[1]{{\raggedright\LARGE\bfseries #1\par}}
\makeatother
"""
_CONTENTS = "{\\parskip=0pt \\tableofcontents}\n"
_SLIDES = r"""\setbeamertemplate{footline}[frame number]
\setbeamertemplate{caption}[numbered]
\setlength{\parskip}{0.4em}
"""
_CHAPTER_SLIDE = r"\frame{\centering\usebeamercolor[fg]{title}\Large\insertsection\par}"
_BY_CHAPTER = r"""\numberwithin{equation}{section}
\numberwithin{figure}{section}
"""
_FEW_LINES, _FIGURE_LINES = 4, 12.5
_HEADINGS = ("chapter", "section", "subsection")


@dataclass(frozen=True)
class Document:
    """`title` and `author` are those of the whole. All chapters share one `layout`."""

    chapters: tuple[Chapter, ...]
    title: Text
    author: Text
    layout: Layout
    excerpt: bool = False
    """Whether it may refer to equations that are outside it."""

    @property
    def on_slides(self) -> bool:
        return self.layout.endswith("slide")

    def tex(self, link: Callable[[Captioned], str]) -> str:
        """A whole file for pdflatex. `link` gives the path of a figure."""
        several = len(self.chapters) > 1
        head = render.preamble(self.layout) + _FIGURES
        if self.on_slides:
            head += _SLIDES + _BY_CHAPTER * several
            opening = "\\frame{\\titlepage}\n" * bool(self.title)
        else:
            head = head.replace("{article}", "{report}", several) + _PAGES + _CHAPTERS * several
            opening = "\\maketitle\n" * bool(self.title) + _CONTENTS * several
        own = dict.fromkeys(chapter.preamble.strip() + "\n" for chapter in self.chapters)
        notation = self.chapters[0].notation
        title, author = (_heading(text, notation) for text in (self.title, self.author))
        return (
            f"{head}{''.join(own).lstrip()}\n"
            f"\\title{{{title}}}\n\\author{{{author}}}\n\\date{{}}\n\n"
            f"\\begin{{document}}\n{opening}\n"
            f"{self.latex(link)}\n\\end{{document}}\n"
        )

    def latex(self, link: Callable[[Captioned], str]) -> str:
        """The body alone."""
        runs = self._runs("latex")
        written = self._frames(runs, link) if self.on_slides else self._pages(runs, link)
        return "\n\n".join(written) + "\n"

    def fragment(self) -> str:
        """Words and displays alone, with no frame around them."""
        runs = [run for run in self._runs("latex") if isinstance(run, list)]
        return "".join(render.joined(run, "latex") + "\n" for run in runs)

    def markdown(self, link: Callable[[Captioned], str]) -> str:
        notation = self.chapters[0].notation
        title, author = (render.prose(t, "markdown", notation) for t in (self.title, self.author))
        written = [title and f"# {title}", author]
        for run in self._runs("markdown"):
            if isinstance(run, Title):
                marks = "#" * (run.level + 1 + (len(self.chapters) > 1))
                written.append(f"{marks} {render.prose(run.text, 'markdown', run.notation)}")
            elif isinstance(run, Captioned):
                caption = render.prose(run.caption, "markdown", run.notation)
                written.append(f"![Figure {run.number}]({link(run)})")
                written.append(f"**Figure {run.number}.** {caption}".rstrip())
            else:
                written.append(render.joined(run, "markdown"))
        return "\n\n".join(filter(None, written)) + "\n"

    def text(self) -> str:
        notation = self.chapters[0].notation
        written = [_underlined(render.prose(self.title, "text", notation), "═")]
        for run in self._runs("text"):
            if isinstance(run, Title):
                title = render.prose(run.text, "text", run.notation)
                written.append(_underlined(title, ("═", "─", "")[run.level]))
            elif isinstance(run, Captioned):
                words = (f"[Figure {run.number}] ", *run.caption)
                written.append(render.pieces([words], "text", Style(run.notation))[0].source)
            else:
                written.append(render.joined(run, "text"))
        return "\n\n".join(filter(None, written)) + "\n"

    def _runs(self, form: Format) -> Iterator[Title | Captioned | list[Piece]]:
        """Titles, figures, and the pieces between them."""
        parts: Sequence[Part] = arrange(self.chapters, form, self.excerpt)
        for _, run in groupby(parts, lambda part: isinstance(part, Passage)):
            pieces: list[Piece] = []
            for part in run:
                if not isinstance(part, Passage):
                    yield part
                    continue
                style = Style(part.notation, layout=self.layout)
                own = render.pieces(part.blocks, form, style, part.cites)
                if pieces and own and pieces[-1].display and own[0].source[:1].islower():
                    own[0] = replace(own[0], opens=False, continues=True)
                pieces += own
            if pieces:
                yield pieces

    def _pages(
        self, runs: Iterator[Title | Captioned | list[Piece]], link: Callable[[Captioned], str]
    ) -> Iterator[str]:
        for run in runs:
            if isinstance(run, Title):
                yield f"\\{_HEADINGS[run.level]}{{{_heading(run.text, run.notation)}}}"
            elif isinstance(run, Captioned):
                size = r"width=0.92\linewidth,height=0.8\textheight,keepaspectratio"
                yield _figure(run, link(run), "[H]", size)
            else:
                yield render.joined(run, "latex")

    def _frames(
        self, runs: Iterator[Title | Captioned | list[Piece]], link: Callable[[Captioned], str]
    ) -> Iterator[str]:
        title = _heading(self.title, self.chapters[0].notation)
        top = 0 if len(self.chapters) > 1 else 1
        waiting: list[Piece] = []

        def dealt() -> Iterator[str]:
            for frame in render.frames(waiting):
                body = render.joined(frame, "latex").strip()
                yield f"\\begin{{frame}}\n\\frametitle{{{title}}}\n{body}\n\\end{{frame}}"
            waiting.clear()

        introduces = True
        for run in runs:
            if isinstance(run, Title):
                # A sentence or two under a section's title go with its first derivation.
                if not (run.level == 2 and introduces and slides.height(waiting) <= _FEW_LINES):
                    yield from dealt()
                title, introduces = _heading(run.text, run.notation), run.level < 2
                if run.level < 2:
                    yield f"\\{_HEADINGS[1 + run.level - top]}{{{title}}}"
                if run.level == 0:
                    yield _CHAPTER_SLIDE
            elif isinstance(run, Captioned):
                size = r"width=\linewidth,height=0.55\textheight,keepaspectratio"
                waiting.append(Piece(_figure(run, link(run), "", size), _FIGURE_LINES, opens=True))
            else:
                waiting += [replace(part, height=part.height + 0.35 * part.opens) for part in run]
        yield from dealt()


def _heading(text: Text, notation: Notation) -> str:
    """With a plain form of any formula in it, for the PDF's bookmarks."""

    def written(part: str | Term) -> str:
        typeset = render.prose((part,), "latex", notation)
        if isinstance(part, str | Raw):
            return typeset
        plain = re.sub(r"[^\w ()+,=/-]", "", render.prose((part,), "text", notation))
        return rf"\texorpdfstring{{{typeset}}}{{{render.prose((plain,), 'latex')}}}"

    return "".join(map(written, text))


def _figure(shown: Captioned, path: str, placement: str, size: str) -> str:
    caption = render.prose(shown.caption, "latex", shown.notation)
    return (
        f"\\begin{{figure}}{placement}\n  \\centering\n  \\includegraphics[{size}]{{{path}}}\n"
        f"  \\caption[]{{{caption}}}\\label{{fig:{shown.name}}}\n\\end{{figure}}"
    )


def _underlined(title: str, rule: str) -> str:
    return f"{title}\n{rule * len(title)}".rstrip()
