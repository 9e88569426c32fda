"""The files of a set of notes. All are made before any is written."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from symbayes import files
from symbayes.errors import SymbayesError
from symbayes.kernel.argument import Text
from symbayes.notes import typesetting
from symbayes.notes.contents import Chapter, Derived, Own, Solution
from symbayes.notes.documents import Document
from symbayes.notes.numbering import Captioned
from symbayes.render import Layout

Output = Literal["pdf", "tex", "latex", "markdown"]
SUFFIXES: dict[Output, str] = {"pdf": ".pdf", "tex": ".tex", "latex": ".tex", "markdown": ".md"}


@dataclass(frozen=True)
class Built:
    """The files that were written, the document first, and what TeX warned of."""

    paths: tuple[Path, ...]
    warnings: tuple[str, ...] = ()


def document(chapters: Sequence[Chapter], title: Text = ()) -> Document:
    """One chapter lends its title to the document."""
    layouts = sorted({chapter.layout for chapter in chapters})
    if len(layouts) > 1:
        raise SymbayesError(f"one document cannot mix the layouts {' and '.join(layouts)}")
    title = title or (chapters[0].title if len(chapters) == 1 else ())
    author = next((chapter.author for chapter in chapters if chapter.author), ())
    return Document(tuple(chapters), title, author, layouts[0])


def versions(notes: Document, path: Path) -> dict[Path, Document]:
    """The document to hand out, and beside it one with the solutions if it has any."""
    chapters = tuple(chapter.without_solutions() for chapter in notes.chapters)
    if not any(isinstance(item, Solution) for c in notes.chapters for item in c.items):
        return {path: notes}
    title = notes.title and (*notes.title, ", with solutions")
    return {
        path: replace(notes, chapters=chapters),
        path.with_stem(f"{path.stem}-solutions"): replace(notes, title=title),
    }


def build(
    documents: Mapping[Path, Document],
    output: Output,
    fragments: bool = False,
    advance: Callable[[], None] = lambda: None,
) -> Built:
    """Write each document, with its figures in a folder beside it that is named after it.

    `advance` is called as each is made. `fragments` are those of the first.
    """
    lacks_tex = output == "pdf" and not typesetting.installed()
    sources: dict[Path, str | bytes] = {}
    others: dict[Path, str | bytes] = {}
    warnings: list[str] = []
    for path, notes in documents.items():
        source, figures = _source(notes, _figure_folder(path.stem), output)
        if output == "pdf" and not lacks_tex:
            typeset = typesetting.typeset(source, figures)
            sources[path] = typeset.pdf
            warnings += typeset.warnings
        else:
            sources[path.with_suffix(".tex") if lacks_tex else path] = source
            others |= {path.parent / name: figure for name, figure in figures.items()}
        advance()
    path, notes = next(iter(documents.items()))
    for chapter in notes.chapters if fragments else ():
        others |= {path.parent / f"fragments/{n}.tex": fragment(chapter, n) for n in names(chapter)}
    if lacks_tex:
        _expect_no_loss(sources | others)
    # The documents go last, so that they never refer to a figure that is not there.
    for path, content in (others | sources).items():
        files.write(path, content)
    if lacks_tex:
        raise typesetting.TeXError(
            f"pdflatex was not found, so {next(iter(sources))} is written in place of the PDF; "
            + typesetting.INSTALL
        )
    return Built((*sources, *others), tuple(warnings))


def _source(notes: Document, folder: str, output: Output) -> tuple[str, dict[str, bytes]]:
    """The text of a document, and the figures that it links to."""
    figures: dict[str, bytes] = {}

    def link(figure: Captioned) -> str:
        kind = "svg" if output == "markdown" else "pdf"
        name = f"{folder}/{figure.name}.{kind}"
        figures[name] = figure.figure.encode(kind)
        return name

    write = {"markdown": notes.markdown, "latex": notes.latex}.get(output, notes.tex)
    return write(link), figures


def _figure_folder(stem: str) -> str:
    """A name that TeX and Markdown can link to, and that no other document's figures have."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "-", stem)
    if plain != stem:
        plain = f"{plain.strip('-')}-{zlib.crc32(os.fsencode(stem)):08x}".lstrip("-")
    return f"{plain}-figures"


def _expect_no_loss(made: Mapping[Path, str | bytes]) -> None:
    """Files that stand in for a PDF were not asked for, so they replace nothing."""
    for target, content in made.items():
        data = content.encode() if isinstance(content, str) else content
        if target.is_file() and target.read_bytes() != data:
            raise typesetting.TeXError(
                f"pdflatex was not found, and {target} is left as it is; ask for a .tex file to "
                f"replace it, or {typesetting.INSTALL}"
            )


def names(chapter: Chapter) -> dict[str, Derived | Own]:
    """The derivations and displays that have names."""
    named = [item for item in chapter.walk() if isinstance(item, Derived | Own) and item.name]
    found: dict[str, Derived | Own] = {}
    # An example has the name of its result, which is the one that is meant.
    for item in sorted(named, key=lambda item: isinstance(item, Derived) and not item.steps):
        found.setdefault(item.name, item)
    return found


def fragment(chapter: Chapter, name: str, layout: Layout | None = None) -> str:
    """One result alone, with no heading, and with nothing cited that it could derive."""
    item = names(chapter).get(name)
    if item is None:
        known = ", ".join(names(chapter)) or "none"
        raise SymbayesError(f"no result in the notes is called {name!r}; their names are {known}")
    alone = replace(
        chapter, items=(replace(item, title=()) if isinstance(item, Derived) else item,)
    )
    return Document((alone,), (), (), layout or chapter.layout, excerpt=True).fragment()


def output_of(path: str | os.PathLike[str]) -> Output:
    for output, suffix in SUFFIXES.items():
        if Path(path).suffix.lower() == suffix:
            return output
    raise SymbayesError(f"the name of a file of notes ends in .pdf, .tex or .md, unlike {path}")
