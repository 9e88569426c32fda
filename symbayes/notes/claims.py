"""An author's formulas: read, verified, and kept as they were written."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from symbayes import bridge, reader
from symbayes.errors import ModelError, SymbayesError
from symbayes.kernel.argument import Text
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.quantities import Law
from symbayes.model.terms import Relation, Term
from symbayes.printing import latex
from symbayes.printing.names import GREEK
from symbayes.printing.phrases import stated
from symbayes.reader import Context
from symbayes.reader.matrix_signs import is_about_matrices, texts_of
from symbayes.render import Written
from symbayes.verification.verdicts import Verdict, verify

SECONDS = 20

_COMMANDS = """
    varepsilon vartheta varphi varrho frac dfrac tfrac binom dbinom tbinom sqrt left right big Big
    bigl bigr Bigl Bigr bigg biggl biggr sum prod int lim limits to infty partial cdot times dots
    ldots cdots log ln exp max min mid vert le leq ge geq ne neq sim hat widehat bar overline tilde
    mathrm mathbb mathcal mathbf mathit mathsf boldsymbol text operatorname quad qquad Pr
"""
_PORTABLE = {*GREEK, *_COMMANDS.split()}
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
        if repair := verdict.repair:
            self.notes.append(f"help: {' '.join(repair.text.split())} is {repair.status}")
        elif help_:
            self.notes.append(f"help: {help_}")
        lines = [f"{verdict.status}: {verdict.reason}", *(f"  = {note}" for note in self.notes)]
        super().__init__("\n".join(lines))


def listed(given: Any) -> tuple[Any, ...]:
    """Givens as a tuple. One may stand alone."""
    alone = isinstance(given, str | Term | Model) or not isinstance(given, Iterable)
    return (given,) if alone else tuple(given)


def has_matrices(formula: Any, givens: tuple[Any, ...]) -> bool:
    """Whether a formula or a given is text with a sign that only vectors and matrices have."""
    texts = texts_of(givens)
    return isinstance(formula, str) and texts is not None and is_about_matrices(formula, texts)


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


def verified(claim: str | Relation, context: Context | tuple[Any, ...]) -> Verdict:
    """The verdict on a claim, which has to hold."""
    verdict = verify(claim, context, SECONDS)
    if not verdict.holds or not verdict.links:
        advice = "if you vouch for it, pass check=False" * (verdict.status == "undecided")
        raise Unverified(verdict, advice)
    return verdict


def equality(left: str, right: str, context: Context) -> Verdict:
    """The verdict that two sides are equal, and not merely so up to a constant."""
    verdict = verified(f"{left} = {right}", context)
    if verdict.links[-1].relation.op == "∝":
        raise up_to_a_constant(right)
    return verdict


def up_to_a_constant(source: str) -> ModelError:
    return ModelError(
        f"{source} has a constant with no value; leave it out, and write ∝ or .proportional()"
    )


def side(term: Term, source: str, context: Context) -> Term:
    """One side of a claim, which is as written only if that is what the text means by itself."""
    found = written(term, source)
    if isinstance(found, Written) and not isinstance(term, Dist | Law):
        try:
            return found if reader.read_quantity(source, context) == term else term
        except SymbayesError:
            return term
    return found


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


def proviso(requires: tuple[Term, ...], reason: Text = ()) -> Text:
    """The words that make a conditional statement true, after any reason for it."""
    return (*reason, *(", ",) * bool(reason), "if ", *stated(requires)) if requires else reason


def meaning(line: Term) -> Term:
    return line.term if isinstance(line, Written) else line
