"""Whether a text is about matrices, so that it needs their reader."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TypeAlias, TypeVar

from symbayes.errors import ModelError
from symbayes.model.family import Family
from symbayes.model.terms import Term
from symbayes.reader.macros import Macros, defined_in
from symbayes.reader.spans import ReadError
from symbayes.reader.tables import table

Given: TypeAlias = str | tuple[str, Term] | Family
"""Text, a name with the numbers that it stands for, or the convention that a family is meant in."""

_Result = TypeVar("_Result")

_MOST_CHARACTERS = 20_000
_BOLD = r"\\(?:mathbf|boldsymbol|bm|pmb|bf|mat(?!h)|vec)\s*\{?\s*"
_CAPITAL = r"(?:[A-Z]|\\(?:Sigma|Lambda|Omega|Phi|Psi)\b|[ΣΛΩΦΨ])"
_T = r"(?:\\(?:top|intercal)\b|⊤|"
_T += r"\\(?:math(?:rm|sf|tt)|text(?:sf|rm)?|operatorname|rm|sf)\s*\{?\s*T\b)"
_OPERATIONS = (
    rf"\^\s*\{{*\s*-?\s*{_T}|ᵀ|\^\{{?-T|\\(?:det|[tT]r|diag|otimes|trans|T)\b|⊗|\.T\b",
    r"(?<![A-Za-z])(?:[tT]r|[tT]race|[dD]et|[dD]iag|logdet)\s*\}*\s*(?:\\[,!]\s*)?[(\[\\{A-Z]",
    r"\\(?:Gamma|psi)_\{?[pdD]\}?\s*(?:\\left)?\(",
    r"\b(?:matri(?:x|ces)|eigenvalues)\b|[(\[]\s*\\begin\{array\}\{[clr|]{2}",
)
_DECLARATIONS = (
    r"\\begin\{[bvB]matrix\}|\\begin\{p?matrix\}(?:(?!\\end).){0,200}&",
    r"\[\s*\[[-+\d\s.,/eE]+\]\s*,\s*\[|=\s*\[[-\d\s.,/]+;",
    r"(?:R\}?|ℝ|\\Re)\s*\^\s*[{(][^{}]{0,40}(?:\\times|×|\w ?x ?\w)",
    r"\b(?:(?:semi-?)?definite|pos\.? def|invertible|non-?singular|idempotent)\b",
    r"\\succ(?:eq)?\b|[≻⪰]|bb\{S\}\^",
    r"\bfull[- ](?:\w+[- ])?rank\b|\b(?:is|are) (?:symmetric|orthogonal|diagonal)\s*$",
    r"Wish|\bMVN|MvNormal|\\mathcal\{(?:W|MN|IW)\}|\b(?:IW|Wi)\}?[(_]",
    r"\bW_\w\(|\bN_[dpk]\(|covariance\s*=",
    r"N\}?(?:_\w)?\s*(?:\\left)?\([^~]{0,80}(?<![.…])(?<!dots),"
    r"[^,()]{0,20}(?:\\Sigma|Σ|\bSigma|(?<![A-Za-z])I(?![A-Za-z]))",
)
_DECLARED = "(?s)" + "|".join(_DECLARATIONS)  # It is compiled only if it is needed.
_SURE = re.compile("|".join(_OPERATIONS + _DECLARATIONS), re.DOTALL)
_INFORMATION = re.compile(r"\s*(?:\\\w+\{)?[IJ]\}?(?:_\w)?(?:\\left)?\([^=]*,[^=]*\)\s*&?=")
_LAW = re.compile(r"~|∼|\\sim\b|∝|\\propto")
_RAISED_T = re.compile(r"\^\s*(?:T|\{\s*(?:\*|\(\w\))?\s*T\s*\})")
_SERIES = re.compile(r"(?:\\sum|\\prod|[∑∏])(?:\\limits)?(?:_(?:\{[^{}]*\}|\w))?\s*\^\s*\{?T")
_LOW = r"\}?(?:_(?:\w|\{[^{}]*\}))?"
_PRIME = r"(?:['′]|\^\{?\\prime\}?)"
_PRIMED = re.compile(
    rf"{_CAPITAL}{_LOW}{_PRIME}\s*(?:{_BOLD})?{_CAPITAL}"
    rf"|({_CAPITAL}){_LOW}\s*(?:{_BOLD})?{_CAPITAL}{_LOW}\s*(?:{_BOLD})?\1{_LOW}{_PRIME}"
    rf"|(\\?[a-z]+){_LOW}{_PRIME}\s*(?:{_BOLD})?{_CAPITAL}{_LOW}(?:\^\{{-1\}})?\s*(?:{_BOLD})?\2"
    rf"|\)['′]\s*(?:\(|\\left\(|{_BOLD}|{_CAPITAL})"
)
_DIFFERENTIAL = re.compile(rf"\((?:d|\\partial|\\\w+\{{d\}})\s*(?:{_BOLD})?{_CAPITAL}\}}?\)")
_BOLD_MATRIX = re.compile(
    rf"{_BOLD}{_CAPITAL}\s*{_LOW}\s*(?:\^\{{-1\}}|{_BOLD})"
    r"|[𝐀-𝐙𝑨-𝒁]\s*(?:\^\{?-1|⁻¹|[𝐀-𝐳𝑨-𝒛])"
)
_VECTOR_SPACE = re.compile(
    _BOLD + _CAPITAL + r"|N\}?(?:\\left)?\([^~]{0,80},[^~]{0,30}(?:Lambda|Λ|Omega|Ω)"
    r"|(?:\\mathbb\s*\{?R\}?|ℝ|\\R|in R)\s*\^\s*[{(]?[A-Za-z1-9]"
)
_VECTORS = re.compile(rf"{_BOLD}|\bvectors?\b")


def is_about_matrices(text: str, givens: Sequence[Given] = (), macros: Macros = ()) -> bool:
    """Whether the text or a given has a sign that only vectors and matrices have."""
    return any(map(_is_sure, _formulas(text, givens, macros)))


def may_be_about_matrices(text: str, givens: Sequence[Given] = (), macros: Macros = ()) -> bool:
    """Whether it has at least a sign that other formulas share, such as x^T or ℝⁿ."""
    return any(
        _is_sure(one) or _RAISED_T.search(_SERIES.sub("", one)) or _VECTOR_SPACE.search(one)
        for one in _formulas(text, givens, macros)
    )


def by_either_reader(
    text: str,
    given: object,
    numbers: Callable[[], _Result],
    matrices: Callable[[tuple[Given, ...]], _Result],
    is_settled: Callable[[_Result], bool] = lambda result: True,
) -> _Result:
    """The result of the reader that the signs call for, or of the other if that has none.

    A model of numbers may have a yᵀy in it, so it goes to the reader of numbers first.
    """
    texts = texts_of(given)
    if texts is None:
        return numbers()
    formulas = _formulas(text, texts, ())
    if not may_be_about_matrices(text, texts):
        try:
            return numbers()
        except ReadError:
            with suppress(ReadError, ModelError):
                if any(map(_VECTORS.search, formulas)) and is_settled(found := matrices(texts)):
                    return found
            raise
    is_sure, has_laws = any(map(_is_sure, formulas)), any(map(_LAW.search, formulas[1:]))
    # The reader of numbers would take X′ for another letter than X.
    is_declared = any(re.search(_DECLARED, one) or _PRIMED.search(one) for one in formulas)
    if (is_declared and not _INFORMATION.match(text)) or (is_sure and not has_laws):
        try:
            return matrices(texts)
        except ReadError:
            with suppress(ReadError, ModelError):
                if is_settled(found := numbers()):
                    return found
            raise
    try:
        first = numbers()
    except (ReadError, ModelError) as error:
        with suppress(*() if is_sure and isinstance(error, ReadError) else (ReadError, ModelError)):
            if is_settled(found := matrices(texts)) or isinstance(error, ReadError):
                return found
        raise
    with suppress(ReadError, ModelError):
        if not is_settled(first) and (is_settled(found := matrices(texts)) or is_sure):
            return found
    return first


def texts_of(given: object) -> tuple[Given, ...] | None:
    """The givens, if each is text, a convention or a mapping from names to numbers and arrays."""
    found: list[Given] = []
    for item in given if isinstance(given, list | tuple) else (given,):
        if isinstance(item, str) or (isinstance(item, Family) and item.convention):
            found.append(item)
        elif isinstance(item, Mapping):
            found += [(str(name), table(value, str(name))) for name, value in item.items()]
        else:
            return None
    return tuple(found)


def _is_sure(text: str) -> bool:
    return any(signs.search(text) for signs in (_SURE, _PRIMED, _BOLD_MATRIX, _DIFFERENTIAL))


def _formulas(text: str, givens: Sequence[Given], macros: Macros) -> list[str]:
    """The texts that do not define a macro, with the macros in them written out."""
    formulas = [text]
    for given in givens:
        if isinstance(given, tuple):
            return ["[[0], [0]]"]
        if isinstance(given, str):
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
