"""Every line of LaTeX that the entries with matrices emit reads back and verifies."""

import pytest

from symbayes import verify
from symbayes.derivation.catalogue import ENTRIES
from symbayes.model.matrices import Is, Mat
from symbayes.model.terms import ONE, Relation, Sym, equals
from symbayes.printing import latex
from tests.entries import OF_MATRICES
from tests.verdicts.test_catalogue import displays


def as_givens(model):
    """The model as an author would type it."""
    for symbol in model.symbols:
        if isinstance(symbol, Mat):
            sizes = r" \times ".join(latex(size) for size in symbol.shape if size != ONE)
            is_drawn = any(x.symbol == symbol and x.count for x in model.variables)
            yield rf"{latex(symbol[Sym('i')] if is_drawn else symbol)} \in \mathbb{{R}}^{{{sizes}}}"
    for one in model.variables:
        plate = f", i = 1, ..., {latex(one.count)}" if one.count else ""
        yield latex(Relation("~", one.one_draw, one.dist)) + plate
    yield from (latex(equals(one.symbol, one.value)) for one in model.definitions)
    for fact in model.conditions:
        yield f"{latex(fact.matrix)} is {fact.quality}" if isinstance(fact, Is) else latex(fact)


@pytest.mark.parametrize("name", OF_MATRICES)
def test_the_latex_reads_back_and_verifies(name):
    faults = []
    for source, model, relations in displays(ENTRIES[name].derive()):
        verdict = verify(source, sorted(set(as_givens(model))), 60, repair=False)
        if not verdict.holds or len(verdict.links) != relations:
            faults.append(f"{len(verdict.links)} of {relations} links\n{verdict}")
    assert not faults, "\n".join(faults)
