"""The formats, each read into the same stream of pieces."""

from pathlib import Path, PurePath

from symbayes.lint.formats.project import Project, real
from symbayes.lint.pieces import Piece
from symbayes.lint.source import DocumentError, Source

SUFFIXES = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".myst", ".qmd", ".rmd", ".txt"), "markdown"),
    **dict.fromkeys((".tex", ".ltx", ".latex", ".rnw"), "latex"),
    **dict.fromkeys((".rst", ".rest"), "rst"),
    **dict.fromkeys((".html", ".htm"), "html"),
    ".ipynb": "notebook",
}


def format_of(path: str) -> str | None:
    name = PurePath(path.lower())
    # Sphinx publishes its sources as page.rst.txt.
    inner = SUFFIXES.get(PurePath(name.stem).suffix) if name.suffix == ".txt" else None
    return inner or SUFFIXES.get(name.suffix)


def extract(source: Source, project: Project | Path | None = None) -> list[Piece]:
    """The pieces of a document, and of the files that it includes from its project or folder.

    A name with no known suffix is read as Markdown. Each parser is imported when it is needed.
    """
    project = project if isinstance(project, Project) else Project(project)
    project.seen.add(real(source.path))
    try:
        match format_of(source.path):
            case "latex":
                from symbayes.lint.formats.chapters import read_chapter

                return read_chapter(source, project)
            case "rst":
                from symbayes.lint.formats.rst import read_rst

                return read_rst(source, project)
            case "notebook":
                from symbayes.lint.formats.notebook import read_notebook

                return read_notebook(source, project)
            case "html":
                from symbayes.lint.formats.prose import scan

                return list(scan(source, source.text, []))
            case _:
                from symbayes.lint.formats.markdown import read_page

                return read_page(source, project)
    except RecursionError:
        raise DocumentError("nested too deeply") from None
