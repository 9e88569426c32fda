"""An inequality between sides with the same symbols, which is wrong if it points the other way."""

from dataclasses import replace

from symbayes.lint.algebra.atoms import Total, Unknown
from symbayes.lint.algebra.chances import chance_meanings
from symbayes.lint.algebra.comparing import Step, compare
from symbayes.lint.algebra.explaining import shown
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.weighing import Evidence
from symbayes.model import terms as t
from symbayes.model.terms import Idx, Term

_ORDERS = {"<": -1, "≤": -1, ">": 1, "≥": 1}


def by_order(link: Link) -> Judgement | None:
    """The failure, or None. Sample points can show an inequality to be wrong, but not right."""
    left, right = link.terms or (None, None)
    if link.sign not in _ORDERS or not left or not right or link.left.patchy or link.right.patchy:
        return None
    step = Step(left, right)
    step = replace(step, meanings=next(chance_meanings((left, right)), ()))
    comparison = compare(step)
    strays = [name for names in comparison.strays for name in names if ":" not in name]
    if strays or any(_may_be_constrained(side, step) for side in (left, right)):
        return None
    if comparison.orders() != {-_ORDERS[link.sign]}:
        return None
    reading = (f"{shown(left)} {link.sign} {shown(right)}",)
    failure = Judgement(
        "undecided", "the inequality points the wrong way", link.right.span, reading
    )
    is_put = link.is_first and (link.site.passage.assumed or not link.asked)
    return None if is_put else failure.weighed(Evidence(mended=True, excused=link.site.is_excused))


def _may_be_constrained(side: Term, step: Step) -> bool:
    """Whether it has weights, which may add up to 1, or functions, which may be convex."""
    known = {meaning.head for meaning in step.meanings}
    is_unknown = any(one not in known for one in side.find(Unknown))
    return is_unknown or (not known and side.has(Idx, Total, t.Sum, t.Prod, t.Integral))
