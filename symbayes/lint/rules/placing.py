"""A verdict on the text of one step, as a judgement at its place in the formula."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.lint.algebra.slips import cancels_more
from symbayes.lint.context.statements import chains
from symbayes.lint.context.table import Binding
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link, usual_terms
from symbayes.model.terms import Term
from symbayes.printing import text
from symbayes.verification.verdicts import Edit, Verdict


def judgement_of(verdict: Verdict, link: Link, bindings: Sequence[Binding] = ()) -> Judgement:
    """The verdict, with its places carried over from the link to the formula."""
    found = Judgement(
        verdict.status,
        verdict.reason,
        (verdict.span and link.placed(verdict.span)) or link.right.span,
        verdict.reading,
        tuple(bindings),
        tuple(map(text, verdict.requires)),
        str(verdict.counterexample) if verdict.counterexample else None,
        notes=(*verdict.notes, *verdict.guesses),
        agrees=verdict.otherwise is not None and verdict.otherwise.holds,
    )
    if (repair := verdict.repair) is None:
        return found
    edits = [Edit(at, edit.text) for edit in repair.edits if (at := link.placed(edit.span))]
    if len(edits) < len(repair.edits):
        return found
    is_safe = repair.status == "proved" and not repair.derived and len(edits) == 1
    return replace(found, edits=tuple(edits), help=repair.message, safe=is_safe)


def is_small(verdict: Verdict, link: Link) -> bool:
    """Whether one small edit mends the step, and does not do so by making a part of it cancel."""
    if verdict.repair is None or verdict.repair.derived:
        return False
    old, new = (terms_of(text, link) for text in (verdict.claim, verdict.repair.text))
    return not any(a and b and cancels_more(b, a) for a, b in zip(old, new, strict=False))


def terms_of(claim: str, link: Link) -> Sequence[Term | None]:
    return usual_terms(chains(claim, link.site.chain.macros)[0], link.site.notation).sides
