"""From syntax to terms with no model: whatever has no meaning of its own becomes an atom.

The reader is built in layers: `symbols`, `operators`, `densities` and `calls`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from symbayes.errors import ModelError
from symbayes.lint.algebra.reading.calls import Reader
from symbayes.lint.algebra.reading.symbols import Notation
from symbayes.model.terms import Term
from symbayes.reader import syntax as s
from symbayes.reader.parsing.stack import deep_stack
from symbayes.reader.spans import ReadError, Span
from symbayes.reader.terms.meaning import Picks, other_picks
from symbayes.reader.terms.namespace import Namespace

__all__ = ["Notation", "Terms", "readings"]

_MOST_READINGS = 6


@dataclass(frozen=True, eq=False)
class Terms:
    """The sides of a chain in one reading. A side with no term at all is None.

    `spans` has the places of each subterm by its identity, without its brackets and then with them.
    `notes` say how the reading differs from the usual one.
    """

    sides: tuple[Term | None, ...]
    spans: dict[int, list[Span]]
    notes: tuple[str, ...]
    kept: object = field(default=None, repr=False)

    def span_of(self, term: Term) -> Span | None:
        return next(iter(self.spans.get(id(term), ())), None)


def readings(
    text: str,
    sides: Sequence[s.Node],
    notation: Notation,
    is_law: bool = False,
    within: Span | None = None,
) -> Iterator[Terms]:
    """The usual reading of these sides, and then those that differ from it `within` a span.

    A chain that `is_law`, as in θ | y ~ …, is read as one about the density p(θ | y).
    """

    nodes = [node for side in sides for node in side.walk()]

    def read(picks: Picks) -> tuple[Terms, Reader]:
        scope = Namespace(conventions={family.name: family for family in notation.conventions})
        reader = Reader(scope, text, picks)
        reader.survey(nodes, notation)
        return _terms(reader, sides, is_law), reader

    usual, first = read({})
    yield usual
    start, end = within or (0, len(text))
    choices = {
        (kind, which): count
        for (kind, which), count in first.open_choices().items()
        if not isinstance(which, Span) or start <= which.start < end
    }
    yield from (read(picks)[0] for picks in islice(other_picks(choices), _MOST_READINGS))


def _terms(reader: Reader, sides: Sequence[s.Node], is_law: bool) -> Terms:
    terms: list[Term | None] = []
    for side in sides:
        try:
            with deep_stack():
                read = reader.term if terms else partial(reader.head, is_law=is_law)
                terms.append(None if isinstance(side, s.Unread) else read(side))
        except (ReadError, ModelError):
            terms.append(None)
    spans: dict[int, list[Span]] = {}
    for term, span in reader.spans:
        spans.setdefault(id(term), []).append(span)
    return Terms(tuple(terms), spans, tuple(dict.fromkeys(reader.notes)), reader.spans)
