"""The verdict on one relation in one model: a proof, or else what the points say."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from symbayes import numeric
from symbayes.derivation.checking import prove
from symbayes.derivation.closed_forms import closed_form
from symbayes.errors import (
    CannotDerive,
    CannotEvaluate,
    DoesNotExist,
    InternalError,
    ModelError,
    OutOfTime,
    TooLarge,
)
from symbayes.kernel import Theorem
from symbayes.kernel.algebra import forms, holds
from symbayes.kernel.reduction import Improper
from symbayes.model.family import Density, Dist
from symbayes.model.indices import index_ranges
from symbayes.model.model import Model
from symbayes.model.parts import denied, root_of
from symbayes.model.quantities import Law, Prob, Stat
from symbayes.model.supports import REAL
from symbayes.model.terms import ZERO, Call, Div, Mul, Prod, Relation, Sum, Sym, Term, Whole
from symbayes.numeric import Point, Undefined, value
from symbayes.printing import text
from symbayes.verification.verdicts import domains, rounding
from symbayes.verification.verdicts.counterexamples import counterexample, number, where
from symbayes.verification.verdicts.regions import usual_region
from symbayes.verification.verdicts.search import Search
from symbayes.verification.verdicts.trial import Trial, allowing
from symbayes.verification.verdicts.verdict import Counterexample, Failure, Outcome, fault

_CROSS_CHECK_DIGITS = 15
_ENOUGH_POINTS = 3


def judge(relation: Relation, model: Model) -> Outcome:
    """The outcome within the current time budget. The model's equations have been solved."""
    try:
        return _judge(relation, model)
    except (OutOfTime, TooLarge, CannotEvaluate, ModelError) as error:
        return Outcome(relation, "undecided", str(error))
    except RecursionError:
        return Outcome(relation, "undecided", "the formula is nested too deeply")


def _judge(relation: Relation, model: Model) -> Outcome:
    proof = None
    try:
        with allowing(0.4, 30), suppress(CannotDerive, TooLarge):
            proof = prove(relation, model)
    except DoesNotExist as error:
        return _nonexistent(relation, model, error)
    if proof is None or not _cross_check(relation, model, proof):
        return _by_points(Search.of(Trial.of(relation, model)).run())
    if needs := tuple(
        dict.fromkeys((*proof.conditions, *_unsaid_needs(relation, model, proof.conditions)))
    ):
        from symbayes.derivation.presentation.abbreviations import in_plain_words

        needs = in_plain_words(needs, model)
        reason = f"it holds if {listed(needs)}"
        return Outcome(relation, "conditional", reason, needs, lemmas=proof.lemmas)
    reason = "it holds for all allowed values" if model.resolve(relation).free else "it holds"
    return Outcome(relation, "proved", reason, lemmas=proof.lemmas)


def _unsaid_needs(relation: Relation, model: Model, known: tuple[Term, ...]) -> list[Term]:
    return [*_parameter_needs(relation, model, known), *_whole_limits(relation, model, known)]


def _whole_limits(relation: Relation, model: Model, known: tuple[Term, ...]) -> list[Term]:
    """That a computed limit of a sum, such as n/2 or np − 1, is a whole number."""
    ranges = [part for part in relation.walk() if isinstance(part, Sum | Prod)]
    limits = [end for one in ranges for end in (one.low, one.high) if end.free <= relation.free]
    assuming = model.assuming(*known)
    return [
        Whole(end)
        for end in limits
        if end.free and (end.has(Div) or (end.has(Mul) and end.free <= model.symbols))
        if not holds(Whole(end), assuming)
    ]


def _parameter_needs(relation: Relation, model: Model, known: tuple[Term, ...]) -> list[Term]:
    """What a claimed distribution needs of its parameters, where the model allows them to fail.

    Under an improper prior, θ | y ~ Beta(y, n − y) is a distribution only if 0 < y < n.
    """
    if relation.op != "~" and not relation.has(Density):
        return []
    trial = Trial.plain(relation, model)
    sides = [side.dist if isinstance(side, Density) else side for side in trial.reduced.children()]

    def can_fail(fact: Relation) -> bool:
        if holds(_at_origin(fact, model), model) is False:
            return True
        return trial.is_possible((*known, denied(fact)))

    bounds = [fact for side in sides if isinstance(side, Dist) for fact in side.domain]
    return [
        fact
        for fact in bounds
        if isinstance(fact, Relation)
        and fact.op in ("<", ">", "≤", "≥")
        and holds(fact, model.assuming(*known)) is None
        and (not fact.free <= model.symbols or can_fail(fact))
    ]


def _at_origin(part: Term, model: Model) -> Term:
    """With 0 for all data on the whole line, where ∑ yᵢ² > 0 fails though no draw would show it."""
    root = root_of(part)
    variable = model.random.get(root.name) if isinstance(root, Sym) else None
    if variable and variable.dist.support == REAL and (root is not part or not variable.size):
        return ZERO
    return part.map(lambda child: _at_origin(child, model))


def listed(conditions: tuple[Term, ...]) -> str:
    *most, last = map(text, conditions)
    return f"{', '.join(most)} and {last}" if most else last


def _cross_check(relation: Relation, model: Model, proof: Theorem) -> bool:
    """Evaluate a proved relation from the densities, at a point that has nothing special.

    The proof is of no use if the model has points, but none that meets its conditions with
    a term in every sum.
    """
    trial = replace(Trial.plain(relation, model), needed=proof.conditions)
    with allowing(0.25, 0.5):
        region = usual_region(trial)
        if not {*proof.conditions, *domains.not_degenerate(trial.reduced, model)} <= set(region):
            return not trial.is_possible(())
        for point in trial.points(region, "generic", 3):
            with suppress(CannotEvaluate, DoesNotExist, TooLarge):
                found = trial.compare(relation, region, point, _CROSS_CHECK_DIGITS)
                if found.holds or (relation.op in "<>≠" and found.digits >= _CROSS_CHECK_DIGITS):
                    break
                shown = counterexample(Failure(point, region, found, _CROSS_CHECK_DIGITS), relation)
                raise InternalError(f"{text(relation)} was proved, but fails numerically {shown}")
    return True


def _nonexistent(relation: Relation, model: Model, error: DoesNotExist) -> Outcome:
    """Refute a claim that gives a value to a quantity which has none."""
    sides = (relation.left, relation.right)
    absent = [side for side in sides if isinstance(_obstacle(side, model), DoesNotExist)]
    if len(absent) != 1 or relation.op not in "=≈~":
        return Outcome(relation, "undecided", str(error))
    if isinstance(error, Improper) and relation.op == "=" and _is_prior(absent[0]):
        return Outcome(relation, "undecided", f"{error}; write ∝ for its density")
    trial = Trial.plain(relation, model)
    point = next(trial.points(usual_region(trial), "small", 1), {})
    values = [_shown(side, model, point) for side in sides]
    if (found := values[sides.index(absent[0])]) not in ("none", text(absent[0])):
        raise InternalError(f"{error}, but its value is {found} numerically")
    values[sides.index(absent[0])] = "none"
    return Outcome(relation, "refuted", str(error), counterexample=_absence(point, values))


def _is_prior(side: Term) -> bool:
    return isinstance(side, Prob) and not side.given


def _obstacle(side: Term, model: Model) -> Exception | None:
    """Why a side has no closed form, if it has none."""
    try:
        closed_form(side, model)
    except (CannotDerive, DoesNotExist) as error:
        return error
    return None


def _by_points(search: Search) -> Outcome:
    trial, failure, region = search.trial, search.failure, search.region
    relation = trial.relation
    if failure and region:
        shown = counterexample(failure, relation)
        if region.failure == "doubt":
            reason = f"it fails {shown}, unless {listed(region.otherwise)} is meant"
            return Outcome(relation, "undecided", reason)
        refuted = Outcome(relation, "refuted", fault(relation), (), shown, failure=failure)
        return _approximately(trial, failure) or refuted
    if search.gap is not None:
        at = f" at {where(search.gap)}" if search.gap else ""
        reason = f"the sides seem to differ{at}, but by less than {search.digits} digits show"
        return Outcome(relation, "undecided", reason)
    constant = search.seen == {()}
    if not search.agreed or not (constant or _enough(search)):
        return _without_values(search, constant)
    if reason := _unconvincing(search, constant):
        return Outcome(relation, "undecided", reason)
    reason = f"the two sides agree to {search.digits} digits"
    reason += "" if constant else f" at {len(search.agreed)} points"
    if positive := domains.scales(trial.reduced, trial.model):
        reason += f", with {listed(positive)}"
    if relation.op not in "=≈∝~":
        reason = "the values of the two sides bear it out"
    return _holding(trial, reason, search)


def _unconvincing(search: Search, constant: bool) -> str:
    """Why the agreement at the points that were tested does not confirm the relation."""
    trial, held = search.trial, f"it holds at {len(search.agreed)} points"
    if trial.relation.op not in "=≈∝~" and not constant:
        return f"{held}, but points do not establish an inequality"
    if any(p.name in ("floor", "ceiling") and p.free for p in trial.reduced.find(Call)):
        return f"{held}, but a step may lie between them"
    if not constant and (symbol := search.pinned()):
        return f"it could be tested only at {where({symbol: search.agreed[0][symbol]})}"
    ranged = trial.model.assuming(*index_ranges(trial.model, [trial.model.resolve(trial.relation)]))
    for branch in search.unreached:
        if holds(branch, ranged) is not False:
            return f"no proof was found, nor any point with {text(branch)} at which to test it"
    return ""


def _enough(search: Search) -> bool:
    """Whether the relation held at several generic points, or at all the few that there are."""
    return search.generic >= _ENOUGH_POINTS - 1 or (
        len(search.agreed) == len(search.seen) or len(search.agreed) >= 2 * _ENOUGH_POINTS
    )


def _holding(trial: Trial, reason: str, search: Search | None = None) -> Outcome:
    needs = (*trial.shown, *(search.needs if search else ()))
    needs += tuple(_unsaid_needs(trial.relation, trial.model, needs))
    requires = tuple([c for c in dict.fromkeys(needs) if not holds(c, trial.model)])
    from symbayes.derivation.presentation.abbreviations import in_plain_words

    if requires := in_plain_words(requires, trial.model):
        reason = f"it holds if {listed(requires)}: {reason}"
    elif search and search.absent:
        point, error = search.absent
        reason = f"it holds where both sides exist (at {where(point)}, {error}): {reason}"
    else:
        return Outcome(trial.relation, "confirmed", reason)
    return Outcome(trial.relation, "conditional", reason, requires)


def _without_values(search: Search, constant: bool) -> Outcome:
    """The relation could be evaluated at too few points, or at none."""
    relation, model = search.trial.relation, search.trial.model
    error = search.absent[1] if search.absent else search.obstacle
    if error is None:
        return Outcome(relation, "undecided", "no values were found at which to test it")
    sides, point = (relation.left, relation.right), search.start
    modes = any(isinstance(p, Stat) and p.name == "mode" for p in search.trial.reduced.walk())
    if isinstance(error, DoesNotExist) and relation.op in "=≈~" and not modes:
        values = [_shown(side, model, point) for side in sides]
        lacking = [side for side, x in zip(sides, values, strict=True) if x == "none"]
        if len(lacking) == 1 and (constant or _is_undefined(lacking[0], model)):
            reason = f"the {'left' if values[0] == 'none' else 'right'} side has no value: {error}"
            return Outcome(relation, "refuted", reason, counterexample=_absence(point, values))
    cause = "a side has no value" if isinstance(error, Undefined) else "it cannot be evaluated"
    return Outcome(relation, "undecided", f"no proof was found, and {cause}: {error}")


def _is_undefined(side: Term, model: Model) -> bool:
    """Whether a formula divides by zero, or a parameter is not allowed, at every point."""
    if isinstance(side, Dist):
        return any(holds(condition, model) is False for condition in side.domain)
    return isinstance(_obstacle(side, model), forms.Undefined)


def _shown(side: Term, model: Model, point: Point) -> str:
    """The value of a side, or "none"."""
    try:
        if isinstance(side, Dist | Law):
            resolved = model.resolve(side)
            domain = resolved.domain if isinstance(resolved, Dist) else ()
            return text(side) if all(numeric.holds(c, model, point) for c in domain) else "none"
        with allowing(0.25, 0.5):
            return number(value(side, model, point, 30), 30)
    except DoesNotExist:
        return "none"
    except (CannotEvaluate, KeyError):
        pass
    return text(side)


def _absence(point: Point, values: list[str]) -> Counterexample:
    named: dict[str, Any] = {symbol.name: x for symbol, x in point.items()}
    return Counterexample(named, where(point), values[0], values[1])


def _approximately(trial: Trial, failure: Failure) -> Outcome | None:
    """The outcome if the sides differ only as rounding or a ≈ may explain."""
    relation = trial.relation
    written = rounding.decimals(relation) if relation.op in "=≈~" else []
    in_numbers = not failure.point and any(decimal.alone for decimal in written)
    fits = set()
    if written:
        others: list[Point] = []
        if failure.point:
            others += trial.points(failure.conditions, "generic", 4)
            others += trial.points(failure.conditions, "extreme", 2)
        for point in (failure.point, *others):
            with suppress(DoesNotExist):
                fits.add(rounding.fit(trial, failure.conditions, point))
            if "wrong" in fits:
                break
    shown = counterexample(failure, relation)
    if fits and fits <= {"exact", "rounded"}:
        values = "" if shown.finding else f" ({shown})"
        return _holding(trial, f"it is right to the digits shown{values}")
    if fits and "wrong" not in fits:
        reason = f"the sides differ by no more than rounded decimals can explain ({shown})"
        return Outcome(relation, "undecided", reason)
    if relation.op == "≈" and not in_numbers:
        return Outcome(relation, "undecided", f"≈ does not say how close the sides are ({shown})")
    return None
