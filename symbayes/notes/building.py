"""The files of a set of notes. All are made before any is written."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from symbayes import files
from symbayes.errors import SymbayesError
from symbayes.kernel.argument import Text
from symbayes.notes import typesetting
from symbayes.notes.contents import Chapter, Derived, Own
from symbayes.notes.documents import Document
from symbayes.notes.numbering import Plate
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


def build(notes: Document, path: Path, output: Output, fragments: bool = False) -> Built:
    """Write the document, with its figures in a folder beside it that is named after it."""
    folder = _figure_folder(path.stem)
    figures: dict[str, bytes] = {}

    def link(plate: Plate) -> str:
        kind = "svg" if output == "markdown" else "pdf"
        name = f"{folder}/{plate.name}.{kind}"
        figures[name] = plate.figure.encode(kind)
        return name

    write = {"markdown": notes.markdown, "latex": notes.latex}.get(output, notes.tex)
    source = write(link)
    made: dict[str, str | bytes] = {path.name: source, **figures}
    warnings: tuple[str, ...] = ()
    lacks_tex = output == "pdf" and not typesetting.installed()
    if lacks_tex:
        made = {path.with_suffix(".tex").name: source, **figures}
    elif output == "pdf":
        typeset = typesetting.typeset(source, figures)
        made, warnings = {path.name: typeset.pdf}, typeset.warnings
    if fragments:
        for chapter in notes.chapters:
            made |= {f"fragments/{name}.tex": fragment(chapter, name) for name in names(chapter)}
    if lacks_tex:
        _expect_no_loss(path.parent, made)
    # The document goes last, so that it never refers to a figure that is not there.
    paths = [files.write(path.parent / name, content) for name, content in reversed(made.items())]
    if lacks_tex:
        raise typesetting.TeXError(
            f"pdflatex was not found, so {paths[-1]} is written in place of the PDF; "
            + typesetting.INSTALL
        )
    return Built(tuple(reversed(paths)), warnings)


def _figure_folder(stem: str) -> str:
    """A name that TeX and Markdown can link to, and that no other document's figures have."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "-", stem)
    if plain != stem:
        plain = f"{plain.strip('-')}-{zlib.crc32(os.fsencode(stem)):08x}".lstrip("-")
    return f"{plain}-figures"


def _expect_no_loss(folder: Path, made: dict[str, str | bytes]) -> None:
    """Files that stand in for a PDF were not asked for, so they replace nothing."""
    for name, content in made.items():
        data = content.encode() if isinstance(content, str) else content
        if (target := folder / name).is_file() and target.read_bytes() != data:
            raise typesetting.TeXError(
                f"pdflatex was not found, and {target} is left as it is; ask for a .tex file to "
                f"replace it, or {typesetting.INSTALL}"
            )


def names(chapter: Chapter) -> dict[str, Derived | Own]:
    """The derivations and displays that have names."""
    named = [item for item in chapter.items if isinstance(item, Derived | Own) and item.name]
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
