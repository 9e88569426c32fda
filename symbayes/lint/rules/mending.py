"""From a slip in a term to an edit of the text, which is read again before it is offered."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from symbayes.errors import SymbayesError
from symbayes.lint.algebra.comparing import Repair, Step, compare
from symbayes.lint.algebra.explaining import is_proved, shown
from symbayes.lint.algebra.slips import Pen, Slip
from symbayes.lint.context.statements import chains
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link, Site
from symbayes.model.parts import swapped
from symbayes.model.terms import Term
from symbayes.reader import Span
from symbayes.verification.verdicts.patches import Edits, applied, described


def mended(failure: Judgement, link: Link, step: Step, repairs: Sequence[Repair]) -> Judgement:
    """The failure with the likeliest repair that can be written out.

    The `step` has the sides of the link, or has them inside its own, as an integrand for instance.
    """
    if failure.status == "undecided" or not link.written:
        return failure
    site, side = link.site, repairs[0].side
    pen = Pen(site.chain.formula, site.terms.spans)
    rivals = [repair for repair in repairs if repair.side == side]
    for repair in rivals[:3]:
        with suppress(KeyError, ValueError, SymbayesError):
            edits = repair.slip.write(pen)
            if (new := _reread(site, edits, link, step)) and compare(new).outcome != "differ":
                status = "proved" if is_proved(new) else "confirmed"
                parts = [span for spans in pen.spans.values() for span in spans]
                span, phrase = described(pen.text, edits, parts)
                is_safe = status == "proved" and len(rivals) == 1 and _is_to_blame(failure, link)
                help = f"{phrase} makes it true ({status})"
                return replace(failure, span=Span(*span), edits=edits, help=help, safe=is_safe)
    slip = rivals[0].slip
    help = f"{shown(slip.new)} in place of {shown(slip.old)} makes it true"
    return replace(failure, span=(link.left, link.right)[side].span, help=help)


def rewritten(failure: Judgement, site: Site, slip: Slip, effect: str) -> Judgement:
    """The failure with a slip that has this `effect`, but is not known to make the formula true."""
    help = f"{shown(slip.new)} in place of {shown(slip.old)} {effect}"
    return replace(failure, span=site.terms.span_of(slip.old), help=help)


def _is_to_blame(failure: Judgement, link: Link) -> bool:
    """Whether the fault is surely in this formula, and not in one that was taken on trust."""
    return failure.status == "refuted" and not any(one.kind == "result" for one in failure.rests_on)


def _reread(site: Site, edits: Edits, link: Link, step: Step) -> Step | None:
    """The step as it reads after the edits."""
    chain = site.chain
    number = chains(chain.formula, chain.macros).index(chain) if chain.span else 0
    found = chains(applied(chain.formula, edits), chain.macros)[number : number + 1]
    if not found or found[0].signs != chain.signs:
        return None
    terms = Site(found[0], site.passage, site.table, site.conventions).terms.sides
    new = {old: terms[place] for place, old in link.written.items()}
    if None in new.values():
        return None

    def renewed(side: Term) -> Term:
        return swapped(side, new)  # type: ignore[arg-type]

    meanings = tuple(replace(one, value=renewed(one.value)) for one in step.meanings)
    return replace(step, left=renewed(step.left), right=renewed(step.right), meanings=meanings)
