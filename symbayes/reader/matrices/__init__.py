"""Reading formulas with vectors and matrices, on the parser that all formulas share.

`drafting` and `operators` turn syntax into drafts, in which no letter has a shape. `kinds` guesses
what each letter is, `fitting` turns drafts into terms under such a guess, and `inference` searches
for guesses that fit. `givens`, `sentences` and `models` read what is assumed.
"""

from symbayes.reader.matrices.inference import DoesNotFit
from symbayes.reader.matrices.reading import (
    MatrixReading,
    MatrixText,
    Side,
    Step,
    read_matrix_question,
)

__all__ = [
    "DoesNotFit",
    "MatrixReading",
    "MatrixText",
    "Side",
    "Step",
    "read_matrix_question",
]
