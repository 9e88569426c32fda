"""Errors that show without computing: a lost backslash or term, and a copied slip."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbayes.lint.algebra.atoms import size
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link, Site
from symbayes.lint.rules.weighing import Evidence
from symbayes.reader import Span
from symbayes.verification.verdicts import Edit

_BARE_COMMAND = re.compile(r"(?<![\\a-zA-Z])(?:[dt]?frac|binom)(?=\s*\{.*\}\s*\{)")
_LOOSE_END = re.compile(r"(?<![\^_])[-+]$")
_TELLING_SIZE = 12


def misprint(link: Link) -> Judgement | None:
    """A fraction or binomial coefficient without its backslash, of which TeX prints the letters."""
    span = link.right.span
    found = span and _BARE_COMMAND.search(link.site.chain.formula, span.start, span.end + 1)
    if not found:
        return None
    edits = (Edit(found.span(), f"\\{found[0]}"),)
    help = f"\\{found[0]} is the command"
    failure = Judgement("undecided", f"it prints the letters {found[0]}", Span(*found.span()))
    return replace(failure, edits=edits, help=help).weighed(Evidence(mended=True))


def dangling(site: Site) -> Iterator[Judgement]:
    """A side that ends in + or −, with a relation after it."""
    for side in site.chain.sides[1:]:
        if side.span and side is not site.chain.sides[-1] and _LOOSE_END.search(side.text):
            evidence = Evidence(mended=True, excused=site.is_excused)
            place = Span(side.span.end - 1, side.span.end)
            yield Judgement("undecided", "a term is missing after this sign", place).weighed(
                evidence
            )


def repeated(site: Site, found: Sequence[Judgement]) -> Iterator[Judgement]:
    """Remember each side in which a slip was found, and find the copies of earlier ones."""
    slipped = site.table.slipped
    for side, term in zip(site.chain.sides, site.terms.sides, strict=True):
        if term is None or side.span is None or size(term) < _TELLING_SIZE:
            continue
        start, end = side.span
        edits = [edit for one in found if one.status == "refuted" for edit in one.edits]
        subject, line = slipped.get(term, (None, 0))
        # The side may be right for another quantity.
        is_alike = subject == site.terms.sides[0] or site.chain.sides[0].name
        if line and is_alike and not any(one.holds or one.is_alarm for one in found):
            message = f"it repeats the slip on line {line}"
            evidence = Evidence(mended=True, excused=site.is_excused)
            yield Judgement("undecided", message, side.span).weighed(evidence)
        elif len(edits) == 1 and start <= edits[0].span[0] <= end and len(edits[0].text) < 12:
            slipped.setdefault(term, (site.terms.sides[0], site.passage.line))
