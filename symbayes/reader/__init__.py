"""The reader: LaTeX, Unicode or plain text → tokens → syntax tree → terms of a model.

    context = read_givens(["X ~ Beta(a, b)", "a > 1"])
    context.model                       # the usual reading
    context.alternatives()              # contexts under the other conventions, with `notes`
    context.extended("b > 1")           # a new context

    read_question("E[X^r], r > 0", context)   # a term, and the model with what the text adds
    read_claim("E[X] = a/(a + b)", context)   # the reading, and then the other common ones
    parse(text, context.macros)               # statements with spans, and no meaning yet

`parsing` builds the tree of `syntax` and knows no model. `terms` gives a tree its meaning in a
scope, `givens` builds that scope, and `claims` turns chains into links. Wherever notation has
several readings, the code asks `Meaning.choose`, whose first answer is the reading. The text is
read again for each other answer only to tell a wrong claim from an ambiguous one.
"""

from typing import TYPE_CHECKING

from symbayes.exports import on_first_use
from symbayes.reader.claims.reading import (
    read_claim,
    read_distribution,
    read_quantity,
    read_question,
)
from symbayes.reader.conventions import Conventions, families_of
from symbayes.reader.givens.context import Context, Given, read_givens
from symbayes.reader.parsing.lexer import tokenize
from symbayes.reader.parsing.statements import parse
from symbayes.reader.spans import ReadError, Span
from symbayes.reader.unheeded import refuse_unheeded

if TYPE_CHECKING:
    from symbayes.reader.readings import AFTER_PROPORTIONAL, Link, Reading, Side
else:
    __getattr__ = on_first_use(__name__, {"readings": "AFTER_PROPORTIONAL Link Reading Side"})

__all__ = [
    "AFTER_PROPORTIONAL",
    "Context",
    "Conventions",
    "Given",
    "Link",
    "ReadError",
    "Reading",
    "Side",
    "Span",
    "families_of",
    "parse",
    "read_claim",
    "read_distribution",
    "read_givens",
    "read_quantity",
    "read_question",
    "refuse_unheeded",
    "tokenize",
]
