"""`derive`: from a name or a quantity to a checked derivation."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from symbayes import budget
from symbayes.api.derivation import Derivation, Step
from symbayes.bridge import is_sympy, symbols_in
from symbayes.derivation import methods
from symbayes.derivation.catalogue import ENTRIES, lookup
from symbayes.errors import ModelError, SymbayesError
from symbayes.model.family import Family
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES, Law
from symbayes.model.terms import Relation, Term
from symbayes.printing.notation import NotationLike
from symbayes.render import Detail

__all__ = ["Derivation", "Step", "catalogue", "derive", "is_name"]

SECONDS = 30
_NAME = re.compile(r"[A-Za-z][\w-]*\.[A-Za-z*][\w.*-]*")
_TOPIC = re.compile(r"[A-Za-z][A-Za-z -]{3,}\.?|")


def catalogue() -> dict[str, str]:
    """The title of each named derivation, by name."""
    return {name: entry.title for name, entry in ENTRIES.items()}


def derive(
    quantity: Any,
    given: Any = (),
    *,
    families: Iterable[Family] = (),
    conventions: Mapping[str, str] | None = None,
    notation: NotationLike = None,
    detail: Detail | None = None,
    seconds: float = SECONDS,
) -> Derivation:
    """Derive a named result, such as "beta.mean", or a quantity, such as "Var(1/X)".

    `given` holds what is assumed: distributions, definitions, values and conditions. Each, like
    the quantity, may be text, a model object or a SymPy expression. `families` are the caller's
    own, which text may then name. `conventions` say what a name means, as in {"gamma": "scale"}.
    """
    alone = isinstance(given, str | Term | Model) or not isinstance(given, Iterable)
    givens = (() if given is None else (given,)) if alone else tuple(given)
    with budget.limit(seconds):
        if isinstance(quantity, str) and (
            is_name(quantity) or (not givens and _TOPIC.fullmatch(quantity.strip()))
        ):
            entry = lookup(quantity)
            if givens:
                raise SymbayesError(
                    f"{entry.name} has its own model; put numbers into it with --at or .at(), "
                    "or ask for a quantity such as 'E[X]'"
                )
            if conventions:
                raise SymbayesError(f"{entry.name} has its own model, and takes no conventions")
            argument = entry.derive()
        else:
            from symbayes.reader.parsing.stack import deep_stack

            with deep_stack():
                argument = methods.derive(*question(quantity, givens, tuple(families), conventions))
        worked = None
        if not argument.model.resolve(argument.results[0].right).free:
            from symbayes.api.examples import in_decimals

            worked = in_decimals(argument)
    like = symbols_in((quantity, *givens))
    return Derivation(argument, like=like, worked=worked).styled(notation=notation, detail=detail)


def is_name(text: str) -> bool:
    """Whether text has the form of a name in the catalogue, such as "beta.mean"."""
    return bool(_NAME.fullmatch(text.strip()))


def question(
    quantity: Any,
    givens: tuple[Any, ...],
    families: tuple[Family, ...],
    conventions: Mapping[str, str] | None = None,
) -> tuple[Term, Model]:
    """What a caller asks for, and the model in which to answer."""
    from symbayes.bridge import from_sympy, implied
    from symbayes.reader import families_of, read_givens, read_question, refuse_unheeded
    from symbayes.reader.matrix_signs import by_either_reader

    def of_numbers() -> tuple[Term, Model]:
        return read_question(quantity, read_givens(givens, families, conventions=conventions))

    def of_matrices(texts: Sequence[Any]) -> tuple[Term, Model]:
        from symbayes.reader.matrices import read_matrix_question

        return read_matrix_question(quantity, (*texts, *families, *families_of(conventions)))

    if isinstance(quantity, str):
        term, model = by_either_reader(quantity, givens, of_numbers, of_matrices)
    elif isinstance(quantity, Term) or is_sympy(quantity):
        term = quantity if isinstance(quantity, Term) else from_sympy(quantity)
        model = read_givens((*givens, *implied(quantity)), families, conventions=conventions).model
    else:
        raise ModelError(f"a quantity is text or an expression, not {type(quantity).__name__}")
    if isinstance(term, Relation):
        raise ModelError("this is a statement; derive its left side, or use verify")
    if not any(isinstance(part, QUANTITIES) for part in model.expand(term).walk()):
        is_random = any(symbol.name in model.random for symbol in model.resolve(term).free)
        term = Law(term) if is_random else term
    refuse_unheeded(term, model)
    return term, model
