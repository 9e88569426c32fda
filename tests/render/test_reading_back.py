"""What is printed says what was proved: each display reads back and verifies."""

from dataclasses import replace

from symbayes import render, verify
from symbayes.printing import latex


def test_every_display_verifies(scalar_derivations):
    """In a narrow layout, where many lines are broken."""
    displays = {}
    for derivation in scalar_derivations:
        for chain in derivation.general.chains():
            bare = replace(chain, intro=(), outro=(), inline=False)
            (piece,) = render.pieces([bare], "latex", render.Style(layout="article"))
            displays.setdefault(piece.source, chain)
    statuses = {source: verify(source, [chain.model]).status for source, chain in displays.items()}
    assert {source: status for source, status in statuses.items() if status != "proved"} == {}


def test_every_result_verifies(scalar_derivations):
    for derivation in scalar_derivations:
        argument = derivation.general
        for result in argument.results:
            verdict = verify(latex(result), [argument.model, *argument.conditions])
            assert verdict.status == "proved", latex(result)
