"""Which claims go to the reader of matrices, and which to that of numbers."""

from collections.abc import Callable
from typing import Any

from symbayes import bridge
from symbayes.errors import ModelError
from symbayes.model.matrices import has_matrices
from symbayes.model.model import Model
from symbayes.model.terms import Relation, Term
from symbayes.reader import Context, Conventions, families_of
from symbayes.reader.matrix_signs import Given, by_either_reader
from symbayes.verification.verdicts.verdict import Verdict


def with_matrices(
    claim: str | Relation,
    given: Any,
    repair: bool,
    scalar: Callable[[], Verdict],
    conventions: Conventions = None,
) -> Verdict:
    """The verdict of the reader that the signs call for, or of the other if that cannot read it."""
    given = given.givens if isinstance(given, Context) else given
    if isinstance(claim, Relation):
        return _of_term(claim, given) if has_matrices(claim) else scalar()

    def matrices(texts: tuple[Given, ...]) -> Verdict:
        from symbayes.verification.matrices import verify_matrices

        tried.append(verify_matrices(claim, (*texts, *families_of(conventions)), repair=repair))
        return tried[-1]

    tried: list[Verdict] = []
    found = by_either_reader(claim, given, scalar, matrices, lambda x: x.status != "undecided")
    # Of two that are undecided, the one that has read the claim says more.
    is_unread = found.status == "undecided" and not found.links
    return next((one for one in tried if one.links and is_unread), found)


def _of_term(claim: Relation, given: Any) -> Verdict:
    from symbayes.verification.matrices import verify_relation

    items = given if isinstance(given, list | tuple) else [given]
    model = next((item for item in items if isinstance(item, Model)), Model())
    facts = [bridge.from_sympy(x) if bridge.is_sympy(x) else x for x in items if x is not model]
    if not all(isinstance(fact, Term) for fact in facts):
        raise ModelError("the givens of a matrix expression are terms or SymPy relations, not text")
    return verify_relation(str(claim), claim, model.assuming(*bridge.implied(claim), *facts))
