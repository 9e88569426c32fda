"""Repairs that are worked out, and not searched for: a number, a factor or a whole side."""

from collections.abc import Iterator
from contextlib import suppress

from symbayes.derivation.closed_forms import closed_form
from symbayes.derivation.methods import derive
from symbayes.derivation.presentation.rearranging import size
from symbayes.errors import SymbayesError
from symbayes.kernel.reduction import is_open
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.quantities import Law, Prob
from symbayes.model.terms import Add, Div, Neg, Num, Pow, Prod, Sum, Sym, Term, Vec
from symbayes.numeric import value
from symbayes.reader import Link, Reading, Side
from symbayes.verification.verdicts import rounding
from symbayes.verification.verdicts.counterexamples import number
from symbayes.verification.verdicts.patches import Edits, is_latex, spelt, with_braces
from symbayes.verification.verdicts.trial import Trial, allowing
from symbayes.verification.verdicts.verdict import Edit

_LARGEST_ANSWER = 400


def rounded(claim: str, reading: Reading, link: Link, model: Model) -> Edits:
    """Each decimal that is a whole side or a parameter, rounded from the true value."""
    edits: list[Edit] = []
    with suppress(SymbayesError, KeyError):
        for decimal, units in rounding.corrections(Trial.of(link.relation, model)):
            edits += [
                Edit(span, rounding.respelt(span.of(claim), units))
                for term, span in reading.spans
                if isinstance(term, Num)
                and term.value == decimal.numeral.value
                and link.left.span.start <= span.start < link.right.span.end
                and claim[span.start] in "0123456789."
            ][-1:]
    return tuple(edits)


def derived(claim: str, reading: Reading, link: Link, wrong: Side, model: Model) -> Iterator[Edits]:
    """A missing factor, ∝ for =, or the value of the other side in place of the `wrong` one."""
    good, op = (link.left if wrong is link.right else link.right).term, link.relation.op
    assert wrong.term and good
    if op not in "=≈∝~":
        return
    closed = factor = None
    with allowing(0.4, 2), suppress(SymbayesError):
        closed = closed_form(good, model).term
        if op == "=" and not isinstance(closed, Dist | Vec):
            factor = closed_form(good / wrong.term, model).term
    if factor and closed and _is_a_factor(factor, good, max(size(closed), size(wrong.term))):
        yield _times(claim, factor, wrong)
    if isinstance(good, Prob) and op == "=":
        yield (Edit(link.sign, "\\propto" if is_latex(claim) else "∝"),)
    # The lines after a wrong one usually carry its fault, so they may have to go with it.
    last = [other for other in reading.links if other.chain == link.chain][-1]
    spans = [wrong.span, *([wrong.span.to(last.right.span)] if wrong is link.right else [])]
    for answer in _answers(claim, good, closed, model):
        yield from ((Edit(with_braces(claim, span), answer),) for span in spans)


def _answers(claim: str, asked: Term, closed: Term | None, model: Model) -> Iterator[str]:
    """The result of a derivation comes first, as it keeps the author's abbreviations."""
    if closed is None:
        if not model.resolve(asked).free:
            with suppress(SymbayesError, KeyError):
                yield number(value(asked, model, {}, 30), 30)
        return
    meaning = model.expand(asked)
    evaluated = meaning != asked or is_open(meaning) or meaning.has(Sum, Prod, Law)
    if size(closed) > (_LARGEST_ANSWER if evaluated else size(asked) - 2):
        return
    result = None
    with allowing(0.4, 1), suppress(SymbayesError):
        result = derive(asked, model).results[0].right
    if result is not None and result.free <= model.symbols | asked.free:
        yield spelt(result, claim)
    yield spelt(closed, claim)


def _times(claim: str, factor: Term, side: Side) -> Edits:
    start, end = with_braces(claim, side.span)
    new, old = spelt(factor, claim), claim[start:end]
    new = f"({new})" if isinstance(factor, Add) else new
    old = f"({old})" if isinstance(side.term, Add | Neg) else old
    return (Edit((start, end), new + (" \\cdot " if is_latex(claim) else " * ") + old),)


def _is_a_factor(factor: Term, quantity: Term, whole: int) -> bool:
    """Whether it is a normaliser or the like, and not a long number or a part of a kernel."""
    if isinstance(quantity, Prob) and isinstance(point := quantity.of[0].value, Sym):
        powers = [part for part in factor.walk() if isinstance(part, Pow | Div)]
        if any(point in power.children() for power in powers):
            return False
    numbers = [part.value for part in factor.find(Num)]
    return 2 * size(factor) <= whole and all(abs(x) < 100 for x in numbers)
