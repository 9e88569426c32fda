"""An author's formulas: read, verified, and kept as they were written."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from symbayes import bridge, reader
from symbayes.errors import ModelError, SymbayesError
from symbayes.model.model import Model
from symbayes.model.terms import Relation, Term
from symbayes.printing import latex
from symbayes.printing.names import GREEK
from symbayes.printing.phrases import stated
from symbayes.proof.argument import Chain, Step, Text
from symbayes.reader import Context
from symbayes.render import Written
from symbayes.verdicts import Outcome, Verdict, verify

SECONDS = 20

_PORTABLE = {
    *GREEK,
    *"""varepsilon vartheta varphi varrho frac dfrac tfrac binom dbinom tbinom sqrt left right big Big
    bigl bigr Bigl Bigr bigg biggl biggr sum prod int lim limits to infty partial cdot times dots
    ldots cdots log ln exp max min mid vert le leq ge geq ne neq sim hat widehat bar overline tilde
    mathrm mathbb mathcal mathbf mathit mathsf boldsymbol text operatorname quad qquad Pr""".split(),  # noqa: SIM905
}
"""The commands that both LaTeX with amsmath and KaTeX know."""
_WORDS = re.compile(r"\\(?:text|operatorname|math[a-z]+) *\{[A-Za-z -]*\}|\\[A-Za-z]+")
_PLAIN_STYLE = re.compile(
    r"[A-Za-z]{3}|[*%&#$\"`]|[\^_] *(?:[(-]|\d\d)|\\[\\()\[\]]|[<>!]=|\de|[^ -~]"
)


class Unverified(SymbayesError):
    """An author's statement is refuted or undecided, as the `verdict` says."""

    def __init__(self, verdict: Verdict, help_: str = "") -> None:
        self.verdict = verdict
        self.notes = [f"in {' '.join(verdict.claim.split())}"]
        if verdict.counterexample:
            self.notes.append(str(verdict.counterexample))
        if verdict.repair:
            self.notes.append(f"help: {verdict.repair.message}")
        elif help_:
            self.notes.append(f"help: {help_}")
        lines = [f"{verdict.status}: {verdict.reason}", *(f"  = {note}" for note in self.notes)]
        super().__init__("\n".join(lines))


def listed(given: Any) -> tuple[Any, ...]:
    """Givens as a tuple. One may stand alone."""
    alone = isinstance(given, str | Term | Model) or not isinstance(given, Iterable)
    return (given,) if alone else tuple(given)


def source_of(formula: Any) -> tuple[str, tuple[Term, ...]]:
    """A formula as text, and the assumptions that its SymPy symbols carry."""
    if isinstance(formula, str):
        return formula.strip(), ()
    if bridge.is_sympy(formula):
        return latex(bridge.from_sympy(formula)), bridge.implied(formula)
    if isinstance(formula, Term):
        return latex(formula), ()
    if isinstance(formula, int | float) and not isinstance(formula, bool):
        return repr(formula), ()
    raise ModelError(f"a formula is text or a SymPy expression, not {type(formula).__name__}")


def verified(claim: str | Relation, context: Context) -> Verdict:
    verdict = verify(claim, context, SECONDS)
    if not verdict.holds or not verdict.links:
        advice = "if you vouch for it, pass check=False" * (verdict.status == "undecided")
        raise Unverified(verdict, advice)
    return verdict


def written(term: Term, source: str) -> Term:
    """LaTeX prints as it is, if it means the same anywhere. Plain text is typeset in its order."""
    source = " ".join(source.split())
    commands = set(re.findall(r"\\([A-Za-z]+)", source))
    if not commands or not commands <= _PORTABLE or _PLAIN_STYLE.search(_WORDS.sub(" ", source)):
        return term
    paired = source.count("{") == source.count("}") and (
        len(re.findall(r"\\left\b", source)) == len(re.findall(r"\\right\b", source))
    )
    return Written(term, source) if paired else term


def proviso(requires: tuple[Term, ...]) -> Text:
    """The words that make a conditional statement true."""
    return ("if ", *stated(requires)) if requires else ()


def chains_of(claim: str, context: Context, check: bool) -> tuple[Chain, ...]:
    """A displayed statement, as one chain for each part of it that a comma sets apart."""
    if check:
        links = verified(claim, context).links
    else:
        reading = next(iter(reader.read_claim(claim, context)))
        if reading.unread:
            raise reading.unread[0]
        links = tuple(
            Outcome(link.relation, "undecided", "", left=link.left.span, right=link.right.span)
            for link in reading.links
        )
    chains: list[Chain] = []
    reached = 0
    for link in links:
        assert link.left and link.right
        (start, middle), (after, end) = link.left, link.right
        if start >= reached:
            _nothing_in(claim[reached:start])
            if chains:
                chains[-1] = replace(chains[-1], outro=(",",))
            chains.append(
                Chain(written(link.relation.left, claim[start:middle]), (), context.model)
            )
        relation = link.relation.op
        if relation == "∝" and claim[middle:after].strip(" &\\\n") == "=":
            # The reader lets = stand for ∝ later in a chain, but here it has to be meant.
            relation = "="
            if check:
                verified(f"{claim[start:middle]} = {claim[after:end]}", context)
        step = Step(
            relation, written(link.relation.right, claim[after:end]), proviso(link.requires)
        )
        chains[-1] = replace(chains[-1], steps=(*chains[-1].steps, step))
        reached = end
    _nothing_in(rest := claim[reached:].strip())
    if rest[-1:] in (".", ","):
        chains[-1] = replace(chains[-1], outro=(rest[-1],))
    return tuple(chains)


def _nothing_in(gap: str) -> None:
    if re.sub(r"\\q?quad|\\[\\,;]|[\s,.;&]", "", gap):
        raise ModelError(
            f"{gap.strip(' ,')!r} is not part of an equation; "
            "say it in the text around it, and pass a condition or a definition as given"
        )
