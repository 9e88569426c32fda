"""The verdict on one relation in one model: a proof, or else what the points say."""

from contextlib import suppress
from dataclasses import replace

from symbayes.algebra import holds
from symbayes.errors import (
    CannotDerive,
    CannotEvaluate,
    DoesNotExist,
    InternalError,
    ModelError,
    OutOfTime,
    TooLarge,
)
from symbayes.model.model import Model
from symbayes.model.quantities import Stat
from symbayes.model.terms import Relation, Term
from symbayes.numeric import Undefined, value
from symbayes.printing import text
from symbayes.proof import Proof, closed_form, prove
from symbayes.verdicts import rounding
from symbayes.verdicts.counterexamples import counterexample, number, where
from symbayes.verdicts.search import Search, digits_for, usual_region
from symbayes.verdicts.trial import Trial, allowing
from symbayes.verdicts.verdict import Counterexample, Failure, Outcome

_CROSS_CHECK_DIGITS = 15
_ENOUGH_POINTS = 3
_FAULTS = {
    "=": "the two sides differ",
    "≈": "the two sides differ",
    "∝": "the two sides are not proportional",
    "~": "the two distributions differ",
    "≠": "the two sides can be equal",
}


def judge(relation: Relation, model: Model, *, cross_check: bool = True) -> Outcome:
    """The outcome within the current time budget. The model's equations have been solved."""
    try:
        return _judge(relation, model, cross_check)
    except (OutOfTime, TooLarge, CannotEvaluate, ModelError) as error:
        return Outcome(relation, "undecided", str(error))
    except RecursionError:
        return Outcome(relation, "undecided", "the formula is nested too deeply")


def _judge(relation: Relation, model: Model, cross_check: bool) -> Outcome:
    proof = None
    try:
        with allowing(0.4, 30), suppress(CannotDerive, TooLarge):
            proof = prove(relation, model)
    except DoesNotExist as error:
        return _nonexistent(relation, model, error)
    if proof is None:
        trial = Trial.of(relation, model)
        return _by_points(Search(trial, digits_for(trial)).run())
    if cross_check:
        with allowing(0.25, 0.5):
            _cross_check(relation, model, proof)
    if proof.conditions:
        reason = f"it holds if {listed(proof.conditions)}"
        return Outcome(relation, "conditional", reason, proof.conditions, lemmas=proof.lemmas)
    reason = "it holds for all allowed values" if model.resolve(relation).free else "it holds"
    return Outcome(relation, "proved", reason, lemmas=proof.lemmas)


def listed(conditions: tuple[Term, ...]) -> str:
    *most, last = map(text, conditions)
    return f"{', '.join(most)} and {last}" if most else last


def _cross_check(relation: Relation, model: Model, proof: Proof) -> None:
    """Evaluate a proved relation from the densities, at a point that has nothing special."""
    trial = replace(Trial.plain(relation, model), needed=proof.conditions)
    region = usual_region(trial)
    if not set(proof.conditions) <= set(region):
        return
    for point in trial.points(region, "generic", 3):
        with suppress(CannotEvaluate, DoesNotExist, TooLarge):
            found = trial.compare(relation, region, point, _CROSS_CHECK_DIGITS)
            if found.holds or (relation.op in "<>≠" and found.digits == _CROSS_CHECK_DIGITS):
                return
            shown = counterexample(Failure(point, region, found, _CROSS_CHECK_DIGITS), relation)
            raise InternalError(f"{text(relation)} was proved, but fails numerically {shown}")


def _nonexistent(relation: Relation, model: Model, error: DoesNotExist) -> Outcome:
    """Refute a claim that gives a value to a quantity which has none."""
    sides = (relation.left, relation.right)
    absent = [side for side in sides if _lacks_value(side, model)]
    if len(absent) != 1 or relation.op not in "=≈~":
        return Outcome(relation, "undecided", str(error))
    trial = Trial.plain(relation, model)
    point = next(trial.points(usual_region(trial), "small", 1), {})
    values = ["unknown", "unknown"]
    for place, side in enumerate(sides):
        with allowing(0.25, 0.5), suppress(CannotEvaluate, KeyError):
            try:
                values[place] = number(value(side, model, point, 30), 30)
            except DoesNotExist:
                values[place] = "none"
            else:
                if side in absent:
                    raise InternalError(f"{error}, but its value is {values[place]} numerically")
    values[sides.index(absent[0])] = "none"
    named = {symbol.name: x for symbol, x in point.items()}
    shown = Counterexample(named, where(point), *values)  # type: ignore[arg-type]
    return Outcome(relation, "refuted", str(error), counterexample=shown)


def _lacks_value(side: Term, model: Model) -> bool:
    try:
        closed_form(side, model)
    except (CannotDerive, DoesNotExist) as error:
        return isinstance(error, DoesNotExist)
    return False


def _by_points(search: Search) -> Outcome:
    trial, failure, region = search.trial, search.failure, search.region
    relation = trial.relation
    if failure and region:
        shown = counterexample(failure, relation)
        if region.failure == "doubt":
            reason = f"it fails {shown}, unless {listed(region.otherwise)} is meant"
            return Outcome(relation, "undecided", reason)
        return _approximately(trial, failure) or Outcome(
            relation,
            "refuted",
            _FAULTS.get(relation.op, "the inequality fails"),
            counterexample=shown,
            failure=failure,
        )
    if search.gap:
        gap, point = search.gap
        at = f" at {where(point)}" if point else ""
        reason = f"the sides seem to differ by {text(gap)}{at}, which is too little to evaluate"
        return Outcome(relation, "undecided", reason)
    constant = search.seen == {()}
    if not search.agreed or not (constant or _enough(search)):
        return _without_values(search, constant)
    if relation.op not in "=≈∝~" and not constant:
        reason = f"it holds at {search.agreed} points, but points do not establish an inequality"
        return Outcome(relation, "undecided", reason)
    reason = f"the two sides agree to {search.digits} digits"
    reason += "" if constant else f" at {search.agreed} points"
    if relation.op not in "=≈∝~":
        reason = "the values of the two sides bear it out"
    return _holding(trial, reason, search)


def _enough(search: Search) -> bool:
    """Whether the relation held at several generic points, or at all the few that there are."""
    return search.generic >= _ENOUGH_POINTS - 1 or (
        search.agreed == len(search.seen) or search.agreed >= 2 * _ENOUGH_POINTS
    )


def _holding(trial: Trial, reason: str, search: Search | None = None) -> Outcome:
    needs = (*trial.shown, *(search.needs if search else ()))
    requires = tuple([c for c in dict.fromkeys(needs) if not holds(c, trial.model)])
    if requires:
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
    modes = any(isinstance(p, Stat) and p.name == "mode" for p in search.trial.reduced.walk())
    if constant and isinstance(error, DoesNotExist) and relation.op in "=≈" and not modes:
        values = [_value_or_none(side, model) for side in (relation.left, relation.right)]
        if values.count("none") == 1:
            reason = f"the {'left' if values[0] == 'none' else 'right'} side has no value: {error}"
            shown = Counterexample({}, "", *values)
            return Outcome(relation, "refuted", reason, counterexample=shown)
    cause = "a side has no value" if isinstance(error, Undefined) else "it cannot be evaluated"
    return Outcome(relation, "undecided", f"no proof was found, and {cause}: {error}")


def _value_or_none(side: Term, model: Model) -> str:
    try:
        return number(value(side, model, {}, 30), 30)
    except DoesNotExist:
        return "none"


def _approximately(trial: Trial, failure: Failure) -> Outcome | None:
    """The outcome if the sides differ only as rounding or a ≈ may explain."""
    relation = trial.relation
    written = rounding.decimals(relation) if relation.op in "=≈~" else []
    numeric = not failure.point and any(decimal.alone for decimal in written)
    fits = set()
    if written:
        others = [*trial.points(failure.conditions, "generic", 4)] if failure.point else []
        others += [*trial.points(failure.conditions, "extreme", 2)] if failure.point else []
        for point in (failure.point, *others):
            with suppress(DoesNotExist):
                fits.add(rounding.fit(trial, failure.conditions, point))
            if "wrong" in fits:
                break
    shown = counterexample(failure, relation)
    if fits and fits <= {"exact", "rounded"}:
        return _holding(trial, f"it is right to the digits shown ({shown})")
    if fits and "wrong" not in fits:
        reason = f"the sides differ by no more than rounded decimals can explain ({shown})"
        return Outcome(relation, "undecided", reason)
    if relation.op == "≈" and not numeric:
        return Outcome(relation, "undecided", f"≈ does not say how close the sides are ({shown})")
    return None
