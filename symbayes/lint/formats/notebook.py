"""Jupyter notebooks: their Markdown cells, read as one document."""

import json

from symbayes.lint.formats.markdown import read_markdown
from symbayes.lint.pieces import Piece, Words
from symbayes.lint.source import DocumentError, Source, plain


def read_notebook(source: Source) -> list[Piece]:
    try:
        notebook = json.loads(source.text)
        sheets = notebook.get("worksheets") or [notebook]  # version 3 has worksheets
        cells = [cell for sheet in sheets for cell in sheet["cells"]]
        texts = {
            number: "".join(cell["source"])
            for number, cell in enumerate(cells, 1)
            if cell["cell_type"] == "markdown"
        }
    except ValueError as error:
        raise DocumentError(f"not a valid notebook: {error}") from None
    except (AttributeError, KeyError, TypeError):
        raise DocumentError("not a valid notebook: its cells are missing or malformed") from None
    pieces: list[Piece] = []
    for number, text in texts.items():
        pieces += [*read_markdown(Source(source.path, plain(text), number)), Words("\n\n")]
    return pieces
