"""Jupyter notebooks: the cells that are shown as text, read as one document."""

import json
import re
from dataclasses import replace
from typing import Any

from symbayes.lint.formats.latex import read_latex
from symbayes.lint.formats.markdown import book_macros, read_markdown
from symbayes.lint.formats.project import Project, only_macros
from symbayes.lint.pieces import Piece, Words
from symbayes.lint.source import DocumentError, Source, blank, plain

_MAGIC = re.compile(r"\s*+%%(latex|markdown)\b.*")


def read_notebook(source: Source, project: Project) -> list[Piece]:
    try:
        notebook = json.loads(source.text)
        sheets = notebook.get("worksheets") or [notebook]  # version 3 has worksheets
        cells = [_cell(cell) for sheet in sheets for cell in sheet["cells"]]
    except ValueError as error:
        raise DocumentError(f"not a valid notebook: {error}") from None
    except (AttributeError, KeyError, TypeError):
        raise DocumentError("not a valid notebook: its cells are missing or malformed") from None
    pieces = list(book_macros(source, project))
    for number, (kind, text, shown) in enumerate(cells, 1):
        if kind in ("markdown", "latex"):
            read = read_latex if kind == "latex" else read_markdown
            found = read(replace(source, text=text, cell=number), project)
            pieces += [*(found if shown else only_macros(found)), Words("\n\n")]
    return pieces


def _cell(cell: Any) -> tuple[str, str, bool]:
    """The format of a cell, its text, and whether a reader sees it."""
    kind = cell["cell_type"]
    text = plain("".join(cell["source"] if kind == "markdown" else cell.get("source") or ""))
    tags = (cell.get("metadata") or {}).get("tags") or ()
    if kind == "code" and (magic := _MAGIC.match(text)):
        kind, text = magic[1], blank(magic[0]) + text[magic.end() :]
    elif kind == "raw":  # Quarto's header, or LaTeX that only an export shows
        return "markdown" if text.startswith("---") else "latex", text, False
    return kind, text, "remove-cell" not in tags and "remove_cell" not in tags
