"""The reader: LaTeX, Unicode or plain text → tokens → syntax tree → terms of a model.

context = read_givens(["X ~ Beta(a, b)", "a > 1"], families=())   # a Context
context.model                      # the default reading
context.alternatives()             # Contexts under the other conventions, each with `.notes`
context.extended("b > 1")          # a new Context; a ReadError or ModelError if it is bad

read_quantity("E[1/X]", context)   # a Term
read_question("P(X < c), c = 1/2", context)   # (Term, Model), with what the text adds
read_claim("E[X] = a/(a+b)", context)         # an iterator of Readings, likeliest first

parse(text, context.macros)        # a syntax.Formula: statements with spans
tokenize(text, context.macros)     # Tokens with spans
"""

from symbayes.reader.claims.reading import (
    read_claim,
    read_distribution,
    read_quantity,
    read_question,
)
from symbayes.reader.givens.context import Context, Given, read_givens
from symbayes.reader.parsing.lexer import tokenize
from symbayes.reader.parsing.statements import parse
from symbayes.reader.readings import Link, Reading, Side
from symbayes.reader.spans import ReadError, Span

__all__ = [
    "Context",
    "Given",
    "Link",
    "ReadError",
    "Reading",
    "Side",
    "Span",
    "parse",
    "read_claim",
    "read_distribution",
    "read_givens",
    "read_quantity",
    "read_question",
    "tokenize",
]
