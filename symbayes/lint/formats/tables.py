"""The columns of a LaTeX table that are set as mathematics, as by `>{$}c<{$}`, and its cells."""

import re

from symbayes.lint.formats.definitions import Arguments, Braces

_MOST_COLUMNS = 100
_MATHS = re.compile(r"\$|\\\(|\\begin\{math\}")
_CELL_MARK = re.compile(r"\\(?:begin|end)\b|\\\\|\\.|[{}&]")


def maths_columns(specification: str, types: dict[str, bool]) -> list[bool]:
    """Whether each column is mathematics. `types` says so of the author's own column types."""
    cursor = Arguments(Braces(specification), 0)
    columns: list[bool] = []
    maths = False
    while len(columns) < _MOST_COLUMNS and (span := cursor.span()):
        token = specification[span[0] : span[1]]
        if token == "*":
            count, repeated = cursor.take().strip(), maths_columns(cursor.take(), types)
            columns += repeated * (int(count) if re.fullmatch("[0-9]{1,2}", count) else 1)
        elif token in ("@", "!", "<", ">"):
            maths |= _MATHS.search(cursor.take()) is not None and token == ">"
        elif len(token) == 1 and token.isalpha():
            columns.append(maths or types.get(token, False))
            maths = False
            cursor.optional()
            cursor.span(braced=True)
    return columns


def cell_end(text: str, start: int, stop: int) -> tuple[int, str]:
    r"""The offset and the text of the `&`, `\\` or `\end` that ends the cell at `start`."""
    depth = 0
    for found in _CELL_MARK.finditer(text, start, stop):
        if depth <= 0 and found[0] in ("&", r"\\", r"\end"):
            return found.start(), found[0]
        depth += {"{": 1, r"\begin": 1, "}": -1, r"\end": -1}.get(found[0], 0)
    return stop, r"\end"
