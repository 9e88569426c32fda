"""Every line of LaTeX that the catalogue emits reads back and verifies."""

from dataclasses import replace

import pytest

from symbayes import render
from symbayes.derivation.catalogue import ENTRIES
from symbayes.printing import latex
from symbayes.verification.verdicts import verify
from tests.entries import OF_NUMBERS


def displays(argument):
    """Each display as it is set on a page, with its model and the number of its relations."""
    model = argument.model.assuming(*argument.conditions)
    for result in argument.results:
        yield latex(result), model, 1
    for chain in argument.chains():
        pieces = render.pieces([replace(chain, inline=False)], "latex", render.Style())
        (source,) = [piece.source for piece in pieces if piece.display]
        yield source, chain.model, len(chain.steps)


@pytest.mark.parametrize("name", OF_NUMBERS)
def test_the_latex_reads_back_and_verifies(name):
    faults = []
    for source, model, relations in displays(ENTRIES[name].derive()):
        verdict = verify(source, [model], 60, repair=False)
        if not verdict.holds or len(verdict.links) != relations:
            faults.append(f"{len(verdict.links)} of {relations} links\n{verdict}")
    assert not faults, "\n".join(faults)
