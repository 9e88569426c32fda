"""Errors that show without computing: a lost backslash, index or term, and a copied slip."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbayes.lint.algebra.atoms import Unknown, atoms_in, name_of, size
from symbayes.lint.algebra.explaining import shown
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link, Site
from symbayes.lint.rules.weighing import Evidence
from symbayes.model.substitution import replaced
from symbayes.model.terms import ZERO, Binder, Idx, Prod, Sum, Sym, Term
from symbayes.reader import Span
from symbayes.verification.verdicts import Edit

_BARE_COMMAND = re.compile(r"(?<![\\a-zA-Z])(?:[dt]?frac|binom)(?=\s*\{.*\}\s*\{)")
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


def unused_indices(site: Site) -> Iterator[Judgement]:
    """A sum over i of xₙ, or over n of xᵢ, whose terms do not depend on its index."""
    sides = zip(site.chain.sides, site.terms.sides, strict=True)
    for side, term in sides:
        for total, entry in (
            _mismatched(term, site) if term and side.span and not side.patchy else ()
        ):
            message = f"the terms are in {shown(entry)}, but the index is {shown(total.var)}"
            spans = site.terms.spans.get(id(entry)) or [side.node.span]
            evidence = Evidence(mended=True, excused=site.is_excused)
            yield Judgement("undecided", message, spans[0]).weighed(evidence)
            return


def _mismatched(
    term: Term, site: Site, bound: frozenset[Sym] = frozenset()
) -> Iterator[tuple[Sum | Prod, Term]]:
    if isinstance(term, Sum | Prod) and term.var not in term.body.free:
        entries = (one for one in atoms_in(term.body) if _is_misindexed(one, term, site, bound))
        yield from ((term, one) for one in entries if not term.body.has(Unknown))
    inner = bound | {term.var} if isinstance(term, Binder) else bound
    for part in term.children():
        yield from _mismatched(part, site, inner)


def _is_misindexed(atom: Term, total: Sum | Prod, site: Site, bound: frozenset[Sym]) -> bool:
    """Whether the atom is an observation at the last index, or at one that nothing ranges over."""
    if isinstance(atom, Sym):
        return isinstance(total.high, Sym) and atom.name.lower() in (
            f"{x}_{total.high.name}".lower() for x in "xy"
        )
    if not isinstance(atom, Idx) or not isinstance(atom.index, Sym) or atom.index in bound:
        return False
    outside = (replaced(one, {total: ZERO}) for one in site.terms.sides if one)
    is_alone = all(atom.index not in one.free for one in outside)
    return is_alone and name_of(atom).lower() in ("x_", "y_") and len(site.chain.sides) > 1


def dangling(site: Site) -> Iterator[Judgement]:
    """A side that ends in + or −, with a relation after it."""
    for side in site.chain.sides[1:]:
        if side.span and side is not site.chain.sides[-1] and side.text.endswith(("+", "-")):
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
