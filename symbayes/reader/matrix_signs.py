"""Whether a text is about matrices, so that it needs their reader."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from symbayes.model.terms import Term
from symbayes.reader.macros import Macros, defined_in
from symbayes.reader.tables import table

Given: TypeAlias = str | tuple[str, Term]
"""Text, or a name with the numbers that it stands for."""

_MOST_CHARACTERS = 20_000
_BOLD = r"\\(?:mathbf|boldsymbol|bm|pmb|bf|mat|vec)\s*\{?\s*"
_CAPITAL = r"(?:[A-Z]|\\(?:Sigma|Lambda|Omega|Phi|Psi)\b|[ΣΛΩΦΨ])"
_T = r"(?:\\(?:top|intercal)\b|⊤|"
_T += r"\\(?:math(?:rm|sf|tt)|text(?:sf|rm)?|operatorname|rm|sf)\s*\{?\s*T\b)"
_SURE = re.compile(
    "|".join(
        [
            rf"\^\s*\{{*\s*-?\s*{_T}|ᵀ|\^\{{?-T|\\(?:det|[tT]r|diag|otimes|succ|succeq|trans|T)\b|⊗",
            r"(?<![A-Za-z])(?:[tT]r|[tT]race|[dD]et|[dD]iag|logdet)\s*\}*\s*(?:\\[,!]\s*)?[(\[\\{A-Z]",
            r"\\begin\{[bvB]matrix\}|\\begin\{pmatrix\}(?:(?!\\end).)*&|\[\s*\[[-\d\s.,/]+\]\s*,\s*\[",
            r"=\s*\[[-\d\s.,/]+;|[(\[]\s*\\begin\{(?:array\}\{[clr|]{2}|matrix\}[^\\]*&)",
            r"(?:R\}?|ℝ|\\Re)\s*\^\s*[{(][^{}]*(?:\\times|×|\w ?x ?\w)",
            r"\b(?:matri(?:x|ces)|(?:semi-?)?definite|invertible|non-?singular|idempotent)\b",
            r"\bfull[- ](?:\w+[- ])?rank\b|\b(?:is|are) (?:symmetric|orthogonal|diagonal)\s*$",
            r"\\(?:Gamma|psi)_\{?[pdD]\}?\s*(?:\\left)?\(",
        ]
    ),
    re.DOTALL,
)
_RAISED_T = re.compile(r"\^\s*(?:T|\{\s*(?:\*|\(\w\))?\s*T\s*\})")
_SERIES = re.compile(r"(?:\\sum|\\prod|[∑∏])(?:\\limits)?(?:_(?:\{[^{}]*\}|\w))?\s*\^\s*\{?T")
_PRIMED = re.compile(
    rf"{_CAPITAL}\}}?'\s*(?:{_BOLD})?{_CAPITAL}|\)'\s*(?:\(|\\left\(|{_BOLD}|{_CAPITAL})"
)
_BOLD_MATRIX = re.compile(
    rf"{_BOLD}{_CAPITAL}\s*\}}?(?:_(?:\w|\{{\w*\}}))?\s*(?:\^\{{-1\}}|{_BOLD})"
)
_VECTOR_SPACE = re.compile(
    _BOLD + _CAPITAL + r"|(?:\\mathbb\s*\{?R\}?|ℝ|\\R|in R)\s*\^\s*[{(]?[A-Za-z1-9]"
)


def is_about_matrices(text: str, givens: Sequence[Given] = (), macros: Macros = ()) -> bool:
    """Whether the text or a given has a sign that only vectors and matrices have."""
    return any(map(_is_sure, _formulas(text, givens, macros)))


def may_be_about_matrices(text: str, givens: Sequence[Given] = (), macros: Macros = ()) -> bool:
    """Whether it has at least a sign that other formulas share, such as x^T or ℝⁿ."""
    return any(
        _is_sure(one) or _RAISED_T.search(_SERIES.sub("", one)) or _VECTOR_SPACE.search(one)
        for one in _formulas(text, givens, macros)
    )


def texts_of(given: object) -> tuple[Given, ...] | None:
    """The givens, if each is text or a mapping from names to numbers and arrays."""
    found: list[Given] = []
    for item in given if isinstance(given, list | tuple) else (given,):
        if isinstance(item, str):
            found.append(item)
        elif isinstance(item, Mapping):
            found += [(str(name), table(value, str(name))) for name, value in item.items()]
        else:
            return None
    return tuple(found)


def _is_sure(text: str) -> bool:
    return bool(_SURE.search(text) or _PRIMED.search(text) or _BOLD_MATRIX.search(text))


def _formulas(text: str, givens: Sequence[Given], macros: Macros) -> list[str]:
    """The texts that do not define a macro, with the macros in them written out."""
    formulas = [text]
    for given in givens:
        if not isinstance(given, str):
            return ["matrix"]
        known, macros = macros, defined_in(given, macros)
        formulas += [given] * (macros is known)
    return [_with_macros(one[:_MOST_CHARACTERS], macros) for one in formulas]


def _with_macros(text: str, macros: Macros) -> str:
    """The text with the body of each macro in place of its name, which is enough to see signs."""
    if not macros:
        return text
    bodies = {
        macro.name: "".join(piece.text for piece in macro.body).partition("#")[0]
        for macro in macros
    }
    for _ in range(2):
        text = re.sub(r"\\[A-Za-z]+", lambda name: bodies.get(name[0], name[0]), text)
    return re.sub(r"(\\(?:bm|mathbf|boldsymbol))\{(?:\\mathrm\{)?(?=\{|\\)", r"\1", text)
