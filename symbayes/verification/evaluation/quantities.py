"""The value of a quantity: from a proved closed form if that is quicker, or else the densities."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from symbayes import budget, numeric
from symbayes.bridge import from_sympy, implied
from symbayes.errors import (
    CannotDerive,
    CannotEvaluate,
    DoesNotExist,
    ModelError,
    OutOfTime,
    SymbayesError,
    TooLarge,
)
from symbayes.model.family import Dist
from symbayes.model.matrices import has_matrices
from symbayes.model.model import Model
from symbayes.model.parts import is_call, swapped
from symbayes.model.quantities import QUANTITIES, Chance, Law, Random, Stat
from symbayes.model.terms import ONE, PI, TWO, ZERO, Const, Div, Idx, Mul, Neg, Num, Relation, Term
from symbayes.printing import text
from symbayes.verification.evaluation.abstraction import abstract
from symbayes.verification.evaluation.digits import check_digits

if TYPE_CHECKING:
    from symbayes.reader import Conventions, Given

SECONDS = 60
"""The time allowed for up to 100 digits. It grows in proportion beyond that."""
_SECONDS_TO_DERIVE = 3
_GUARD_DIGITS = 4
_DIGITS_NEAR_ZERO, _SECONDS_NEAR_ZERO = 700, 5
_AT_RIGHT_ANGLES = {
    "sin": (ZERO, ONE, ZERO, -ONE),
    "cos": (ONE, ZERO, -ONE, ZERO),
    "tan": (ZERO, ONE / ZERO) * 2,
}
_BY_SEARCH = ("mode", "median", "quantile", "interval", "hdi")


def evaluate(
    quantity: str | Term,
    given: Sequence[Given] = (),
    digits: int = 50,
    *,
    conventions: Conventions = None,
) -> Any:
    """An mpf, or a tuple of them, with every one of its `digits` right."""
    from symbayes.reader import families_of, read_givens, read_question, refuse_unheeded
    from symbayes.reader.matrix_signs import by_either_reader, texts_of

    def of_numbers() -> Any:
        context = read_givens(given, conventions=conventions)
        return of_term(*read_question(str(quantity), context))

    def of_term(term: Term, model: Model) -> Any:
        refuse_unheeded(term, model)
        return evaluate_term(term, model, digits)

    def of_matrices(texts: Sequence[Any], formula: str | Term = quantity) -> Any:
        from symbayes.verification.evaluation.matrices import evaluate_matrices

        return evaluate_matrices(formula, (*texts, *families_of(conventions)), digits)

    check_digits(digits)
    with budget.limit(SECONDS * max(1, digits / 100)):
        if isinstance(quantity, str):
            return by_either_reader(quantity, given, of_numbers, of_matrices)
        term = quantity if isinstance(quantity, Term) else from_sympy(quantity)
        if has_matrices(term):
            return of_matrices(texts_of(given) or (), term)
        context = read_givens(given, conventions=conventions)
        return of_term(term, context.extended(*implied(term)).model)


def prepared(model: Model) -> Model:
    """The model with its equations solved. Numbers that break it, such as y > n, are refused."""
    formulas = [v.dist.family for v in model.variables if not v.dist.family.name]
    if model.equations or any(family.normalised for family in formulas):
        from symbayes.derivation.methods import solve

        model = solve(model)
    _check_assumptions(model)
    return model


def evaluate_term(term: Term, model: Model, digits: int) -> Any:
    model = prepared(model)
    resolved = model.resolve(term)
    if isinstance(resolved, Law | Dist | Relation):
        kind = "a statement" if isinstance(resolved, Relation) else "a distribution"
        verb = "verify" if isinstance(resolved, Relation) else "derive"
        raise ModelError(f"this is {kind}, not a number; use {verb} for it")
    if missing := [text(symbol) for symbol in numeric.dependencies(resolved, model)]:
        if (summarised := _by_summaries(term, model)) is not None:
            return evaluate_term(summarised, Model(), digits)
        raise ModelError(
            f"no value is given for {', '.join(missing)}; give one, as in '{missing[0]} = 2'"
        )
    digits += _GUARD_DIGITS
    general = abstract(term, model)
    routes: list[Callable[[], Any]] = [lambda: numeric.value(term, model, {}, digits, strict=True)]
    if asked := [part for part in resolved.walk() if isinstance(part, QUANTITIES)]:
        long = any(isinstance(x, tuple) for x in general[2].values())
        first = all(_is_smooth(part, plain=not long and digits <= 100) for part in asked)
        routes.insert(not first, lambda: _by_closed_form(*general, digits))
    failures: list[SymbayesError] = []
    for route in routes:
        try:
            return route()
        except (CannotEvaluate, _NoClosedForm) as error:
            failures.append(error)
    if any(isinstance(failure, numeric.NearZero) for failure in failures):
        with suppress(CannotEvaluate):
            return _near_zero(term, model, digits)
    certain = [f.__cause__ for f in failures if isinstance(f.__cause__, DoesNotExist)]
    raise (*certain, *(f for f in failures if isinstance(f, CannotEvaluate)))[0] from None


def _by_summaries(term: Term, model: Model) -> Term | None:
    """The closed form, if a given such as ȳ = 10 leaves nothing of the data in it."""
    if not any(isinstance(fact, Relation) and fact.op == "=" for fact in model.conditions):
        return None
    from symbayes.derivation.closed_forms import closed_form

    with suppress(CannotDerive):
        closed = closed_form(term, model)
        return None if closed.term.free or closed.conditions else closed.term
    return None


def _near_zero(term: Term, model: Model, digits: int) -> Any:
    """A value too small to see so far: proved to be 0, or else found with many more digits."""
    term = _without_right_angles(model.expand(term))
    with suppress(_NoClosedForm):
        return _by_closed_form(term, model, {}, digits)
    try:
        with budget.limit(_SECONDS_NEAR_ZERO):
            return numeric.value(term, model, {}, max(digits, _DIGITS_NEAR_ZERO), strict=True)
    except OutOfTime:
        budget.tick()
        raise CannotEvaluate from None


def _without_right_angles(term: Term) -> Term:
    """With each sine, cosine and tangent of a multiple of π/2 as its exact value."""

    term = term.map(_without_right_angles)
    if not (is_call(term, *_AT_RIGHT_ANGLES)):
        return term
    angle = term.args[0]
    if angle.kinds <= {Const, Num, Mul, Div, Neg}:
        # A product is a power of π, which two values tell.
        once, quarters = (numeric.exact(swapped(angle, {PI: number})) for number in (ONE, TWO))
        if isinstance(once, Fraction) and quarters == 2 * once and (2 * once).denominator == 1:
            return _AT_RIGHT_ANGLES[term.name][int(2 * once) % 4]
    return term


def _is_smooth(quantity: Term, plain: bool) -> bool:
    """Whether a closed form is likely to be quicker. A `plain` job is short on the densities.

    A closed form does not know the edges of a support, and a search seldom has one.
    """
    if not isinstance(quantity, Stat):
        return isinstance(quantity, Chance) and not plain
    bare = all(isinstance(arg, Random | Idx | Law | Dist) for arg in quantity.args)
    return quantity.name not in _BY_SEARCH and (bare or not plain)


class _NoClosedForm(CannotDerive):
    """The symbolic side gives no value here, so the densities have to decide."""


def _by_closed_form(term: Term, model: Model, point: numeric.Point, digits: int) -> Any:
    from symbayes.derivation.closed_forms import closed_form

    try:
        with budget.limit(_SECONDS_TO_DERIVE):
            closed = closed_form(term, model)
        if all(numeric.holds(model.resolve(c), model, point) for c in closed.conditions):
            return numeric.value(closed.term, model, point, digits, strict=True)
    except numeric.Undefined:
        pass
    except (CannotDerive, CannotEvaluate, DoesNotExist, ModelError, OutOfTime, TooLarge) as error:
        budget.tick()
        raise _NoClosedForm from error
    raise _NoClosedForm


def _check_assumptions(model: Model) -> None:
    for fact in model.assumptions:
        try:
            if numeric.dependencies(fact, model) or numeric.holds(fact, model):
                continue
        except CannotEvaluate:
            continue
        except DoesNotExist as error:
            raise ModelError(f"the model is not defined: {error}") from None
        from symbayes.kernel.algebra import check_model

        check_model(model)
        raise ModelError(f"the model needs {text(fact)}, which does not hold")
