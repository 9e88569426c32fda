"""The left-hand side that a label supplies, as "Mean:" does for the formula after it."""

import re
from collections.abc import Iterator

from symbayes.errors import SymbayesError
from symbayes.lint import shapes
from symbayes.lint.claims import Side, side_of
from symbayes.lint.labels import label, statistics
from symbayes.lint.passages import Passage
from symbayes.model.terms import Sym
from symbayes.printing import latex
from symbayes.reader import syntax as s
from symbayes.reader.written import written

_MOMENT = re.compile(r"(?:mu|m)(?:prime)?_([1-4])")


def labelled(side: Side, name: Side | None, passage: Passage) -> Iterator[tuple[Side, bool]]:
    """What `side` may be the value of, and whether the words say so outright.

    `name` is the symbol that the author sets equal to it, if there is one.
    """
    if isinstance(side.node, s.Unread | s.Listing) or side.has_quantity:
        return
    try:
        for text, stated in _heads(side, name, passage):
            yield side_of(text, passage.preamble), stated
    except SymbayesError:
        return


def _heads(side: Side, name: Side | None, passage: Passage) -> Iterator[tuple[str, bool]]:
    key = (name and shapes.named_by(name.node)) or ""
    if (order := _MOMENT.fullmatch(key)) and "raw moment" in passage.before:
        yield rf"\mathrm{{E}}[X^{order[1]}]", True
    said = label(passage.before)
    if said is None:
        spoken = dict.fromkeys(statistics(passage.before) if key else [])
        yield from ((rf"\text{{{word}}}", False) for word in list(spoken)[-2:])
        return
    if not said.has_verb or (shapes.named_by(side.node) and not passage.sentence.item):
        return
    stated = said.stated and (len(passage.chains) == 1 or name is None)
    symbol = name and written(name.node)
    if symbol and said.statistic == "mode" and symbol.stem.endswith("hat") and symbol.parts:
        yield latex(Sym(f"{symbol.name}_MAP")), stated
    elif said.of_formula and passage.number:
        subject = passage.sentence.formulas[passage.number - 1].text.partition(r"\sim")[0]
        yield rf"\mathrm{{{said.statistic}}}({subject})", stated and not said.posterior
    else:
        yield rf"\text{{{'posterior ' * said.posterior}{said.statistic}}}", stated
