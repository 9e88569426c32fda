"""Other readings of a step that fails: other extents, conventions, bases and brackets."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from symbayes.errors import SymbayesError
from symbayes.lint.algebra.comparing import Step
from symbayes.lint.algebra.conventions import in_each_convention
from symbayes.lint.context.statements import chains
from symbayes.lint.rules.attempts import Attempt, outcome_of
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.retyping import as_meant, retyped
from symbayes.model import functions as f
from symbayes.model.terms import Call, Term


def in_another_reading(link: Link, failed: Sequence[Attempt]) -> Judgement | None:
    for left, right, how in _other_readings(link, failed[0].step):
        if left is None or right is None or (left, right) == link.terms:
            continue
        if _holds_with(left, right, failed):
            message = f"it fails as read, but holds with {how}"
            return Judgement("undecided", message, link.right.span, agrees=True)
    declared = [one.step for one in failed if any(x.kind == "law" for x in one.bindings)]
    if any(outcome_of(x) == "agree" for step in declared[:4] for x in in_each_convention(step)):
        message = "it fails as read, but holds with a distribution in another convention"
        return Judgement("undecided", message, link.right.span, agrees=True)
    return None


def when_retyped(link: Link, failed: Sequence[Attempt]) -> Judgement | None:
    for meant in retyped(link):
        with suppress(SymbayesError):
            site = replace(link.site, chain=chains(meant.text, link.site.chain.macros)[0])
            left, right = site.terms.sides[0], site.terms.sides[-1]
            if left is not None and right is not None and _holds_with(left, right, failed):
                return as_meant(link, meant)
    return None


def _holds_with(left: Term, right: Term, failed: Sequence[Attempt]) -> bool:
    """Whether one of the failed attempts succeeds with these sides."""
    steps = (replace(one.step, left=left, right=right) for one in failed[:6])
    return any(outcome_of(step) not in ("differ", "unknown") for step in steps)


def _other_readings(link: Link, step: Step) -> Iterator[tuple[Term | None, Term | None, str]]:
    for terms in link.site.others(link):
        left, right = (terms.sides[place] for place in link.places or ())
        yield left, right, " and ".join(terms.notes)
    for base in (2, 10):
        left, right = (_to_base(side, base) for side in (step.left, step.right))
        yield left, right, f"logarithms to base {base}"


def _to_base(term: Term, base: int) -> Term:
    inner = term.map(lambda part: _to_base(part, base))
    return inner / f.log(base) if isinstance(term, Call) and term.name == "log" else inner
