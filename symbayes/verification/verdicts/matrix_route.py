"""Which claims go to the reader of matrices, and which to that of numbers."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from symbayes import bridge
from symbayes.errors import ModelError
from symbayes.model.matrices import has_matrices
from symbayes.model.model import Model
from symbayes.model.terms import Relation, Term
from symbayes.reader import Context, ReadError
from symbayes.reader.matrix_signs import is_about_matrices, may_be_about_matrices, texts_of
from symbayes.verification.verdicts.verdict import Verdict


def with_matrices(
    claim: str | Relation, given: Any, repair: bool, scalar: Callable[[], Verdict]
) -> Verdict:
    """The verdict of the reader that the signs call for, or of the other if that cannot read it."""
    given = given.givens if isinstance(given, Context) else given
    if isinstance(claim, Relation):
        return _of_term(claim, given) if has_matrices(claim) else scalar()
    texts = texts_of(given)
    if texts is None or not may_be_about_matrices(claim, texts):
        return scalar()

    def matrix() -> Verdict:
        from symbayes.verification.matrices import verify_matrices

        return verify_matrices(claim, texts, repair=repair)

    if not all(isinstance(text, str) for text in texts):
        return matrix()
    is_sure = is_about_matrices(claim, texts)
    first, second = (matrix, scalar) if is_sure else (scalar, matrix)
    try:
        verdict = first()
    except ReadError as error:
        with suppress(ReadError, ModelError):
            if (other := second()).status != "undecided" or not is_sure:
                return other
        raise error from None
    if verdict.status == "undecided" and (texts if is_sure else not verdict.links):
        with suppress(ReadError, ModelError):
            other = second()
            return verdict if is_sure and other.status == "undecided" else other
    return verdict


def _of_term(claim: Relation, given: Any) -> Verdict:
    from symbayes.verification.matrices import verify_relation

    items = given if isinstance(given, list | tuple) else [given]
    model = next((item for item in items if isinstance(item, Model)), Model())
    facts = [bridge.from_sympy(x) if bridge.is_sympy(x) else x for x in items if x is not model]
    if not all(isinstance(fact, Term) for fact in facts):
        raise ModelError("the givens of a matrix expression are terms or SymPy relations, not text")
    return verify_relation(str(claim), claim, model.assuming(*bridge.implied(claim), *facts))
