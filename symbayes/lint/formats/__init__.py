"""The formats, each read into the same stream of pieces."""

from pathlib import Path, PurePath

from symbayes.lint.pieces import Piece
from symbayes.lint.source import DocumentError, Source

SUFFIXES = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".myst", ".qmd", ".rmd", ".txt"), "markdown"),
    **dict.fromkeys((".tex", ".ltx", ".latex", ".rnw"), "latex"),
    **dict.fromkeys((".rst", ".rest"), "rst"),
    ".ipynb": "notebook",
}


def format_of(path: str) -> str | None:
    name = PurePath(path.lower())
    # Sphinx publishes its sources as page.rst.txt.
    inner = SUFFIXES.get(PurePath(name.stem).suffix) if name.suffix == ".txt" else None
    return inner or SUFFIXES.get(name.suffix)


def extract(source: Source, folder: Path | None = None) -> list[Piece]:
    r"""The pieces of a document. `\input` may reach only the files in `folder`.

    A name with no known suffix is read as Markdown. Each parser is imported when it is needed.
    """
    try:
        match format_of(source.path):
            case "latex":
                from symbayes.lint.formats.latex import read_latex

                return read_latex(source, folder)
            case "rst":
                from symbayes.lint.formats.rst import read_rst

                return read_rst(source)
            case "notebook":
                from symbayes.lint.formats.notebook import read_notebook

                return read_notebook(source)
            case _:
                from symbayes.lint.formats.markdown import read_markdown

                return read_markdown(source)
    except RecursionError:
        raise DocumentError("nested too deeply") from None
