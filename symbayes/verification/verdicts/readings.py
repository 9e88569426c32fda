"""From links to a claim. Its first reading decides; another can only cast doubt on a failure."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from symbayes import budget, numeric
from symbayes.derivation.methods import solve
from symbayes.errors import CannotDerive, CannotEvaluate, DoesNotExist, ModelError, OutOfTime
from symbayes.kernel.algebra import check_model, holds
from symbayes.model.family import Density, Dist
from symbayes.model.model import Model
from symbayes.model.parts import unique
from symbayes.model.quantities import QUANTITIES, Chance, Stat
from symbayes.model.terms import ONE, Idx, Relation, Sym, equals
from symbayes.numeric import points
from symbayes.printing import text
from symbayes.reader import Link, Reading, refuse_unheeded
from symbayes.reader.doubts import doubt
from symbayes.verification.verdicts.judging import judge, listed
from symbayes.verification.verdicts.trial import Trial
from symbayes.verification.verdicts.verdict import Outcome, Span, Status, Verdict, strength

_STRICT_OPPOSITES = {"<": ">", "≤": ">", ">": "<", "≥": "<"}
_UNUSABLE = (CannotDerive, CannotEvaluate, DoesNotExist, OutOfTime)


@dataclass
class Bench:
    """Judges the readings of a claim, and its repairs, with no model or link done twice."""

    models: dict[Model, Model] = field(default_factory=dict)
    outcomes: dict[tuple[Relation, Model], Outcome] = field(default_factory=dict)

    def verdict(self, claim: str, readings: Iterable[Reading]) -> Verdict:
        """The verdict in the first reading. It is refuted only if the others are too."""
        others = iter(readings)
        first = self.of_reading(claim, reading := next(others))
        if first.status != "refuted":
            return first
        failing = reading.links[len(first.links) - 1]
        is_open = bool(first.counterexample and first.counterexample.point)
        if reason := doubt(claim, reading, failing, is_open=is_open) or self._tie(failing, reading):
            return doubted(first, f"but {reason}")
        tried, open_ = 1, None
        for reading in others:
            try:
                other = self.of_reading(claim, reading)
            except ModelError:
                continue
            if other.holds:
                return _ambiguous(first, other, reading)
            tried += 1
            if other.status == "undecided":
                open_ = open_ or _ambiguous(first, other, reading)
                if budget.remaining() <= 0:
                    break
        return open_ or replace(first, tried=tried)

    def _tie(self, link: Link, reading: Reading) -> str:
        """Where half of the mass lies on each side of a gap, any value in that is a median."""
        match link.relation:
            case Relation("=", Stat("median", (x,), given), value) if not link.relation.free - {x}:
                model = self.prepared(reading.model)
                for below in (x <= value, x < value):
                    half = equals(Chance((below,), given), ONE / 2)
                    if self.of_link(replace(link, relation=half), model).holds:
                        return f"{text(value)} halves the distribution too"
        return ""

    def prepared(self, model: Model) -> Model:
        """The model with its equations solved. It raises `ModelError` if it contradicts itself."""
        if model not in self.models:
            check_model(replace(model, equations=()))
            solved = solve(model)
            _find_witness(solved)
            self.models[model] = solved
        return self.models[model]

    def of_reading(self, claim: str, reading: Reading) -> Verdict:
        """The links are judged in order, up to the first that is refuted."""
        read = Verdict(claim, "undecided", "", notes=reading.notes, guesses=reading.guesses)
        try:
            model = self.prepared(reading.model)
        except _UNUSABLE as error:
            return replace(read, reason=f"the givens cannot be used: {error}", model=reading.model)
        links: list[Outcome] = []
        for link in reading.links:
            links.append(self.of_link(link, model))
            if links[-1].status == "refuted":
                break
        return _combined(replace(read, links=tuple(links), model=model), reading)

    def of_link(self, link: Link, model: Model) -> Outcome:
        """`model` is the reading's, prepared. A link may have one of its own."""
        try:
            key = (link.relation, self.prepared(link.model) if link.model else model)
        except (*_UNUSABLE, ModelError) as error:
            found = Outcome(link.relation, "undecided", str(error))
            if link.may_be_empty and isinstance(error, ModelError | CannotEvaluate):
                status: Status = "proved" if isinstance(error, ModelError) else "confirmed"
                return Outcome(link.relation, status, "it holds, and its range is the support")
        else:
            if key not in self.outcomes:
                self.outcomes[key] = _unknown_name(*key) or _unheeded(*key) or judge(*key)
            found = _within_stated(self.outcomes[key], link, key[1])
        if link.model and found.status == "confirmed" and _is_constrained(key[1]):
            reason = "no proof was found, and points may miss other solutions of the equation"
            found = Outcome(link.relation, "undecided", reason)
        reason = f"{link.case}: {found.reason}" if link.case and not found.holds else found.reason
        return replace(found, reason=reason, left=link.left.span, right=link.right.span)


def _within_stated(found: Outcome, link: Link, model: Model) -> Outcome:
    """A claim that states a range for some symbols cannot lean on a narrower one."""
    for needed in found.requires if found.status == "conditional" else ():
        names = {symbol.name for symbol in needed.free}
        is_stated = any(names <= own or (whole and names & own) for own, whole in link.stated)
        if is_stated and isinstance(needed, Relation) and needed.op in _STRICT_OPPOSITES:
            failing = replace(needed, op=_STRICT_OPPOSITES[needed.op])
            if holds(failing, model) is False:
                continue
            outside = judge(found.relation, model.assuming(failing))
            if not outside.holds and next(
                Trial.plain(found.relation, model).points((failing,), "small", 1), None
            ):
                reason = f"it needs {text(needed)}, which the stated range does not give"
                return replace(outside, reason=f"{reason}: {outside.reason}")
    return found


def _ambiguous(first: Verdict, other: Verdict, reading: Reading) -> Verdict:
    """The verdict on a claim that fails as it is read, but not in another common reading."""
    how = " and ".join(note for note in other.notes if note not in first.notes) or "another reading"
    if other.holds:
        but = f"but holds with {how}; if that is meant, {' and '.join(reading.advice)}"
    else:
        but = f"but is undecided with {how}: {other.reason}"
    return replace(doubted(first, but), otherwise=other)


def doubted(refuted: Verdict, but: str) -> Verdict:
    """The verdict as undecided, for a reason that starts with "but"."""
    found = refuted.counterexample
    reason = f"it fails as read ({found}), {but}" if found else f"it fails as read, {but}"
    open_: dict[str, Any] = {"status": "undecided", "reason": reason, "counterexample": None}
    links = (*refuted.links[:-1], *(replace(last, **open_) for last in refuted.links[-1:]))
    return replace(refuted, links=links, repair=None, **open_)


def _is_constrained(model: Model) -> bool:
    return any(isinstance(fact, Relation) and fact.op == "=" for fact in model.conditions)


def _find_witness(model: Model) -> None:
    """Conditions that nothing satisfies would prove anything, even if no contradiction shows."""
    try:
        if model.conditions:
            point = next(points(model.conditions, model, kind="small"))
            closed = (fact for fact in model.conditions if fact.has(*QUANTITIES) and not point)
            if not all(numeric.holds(fact, model, point) for fact in closed):
                raise CannotEvaluate
    except CannotEvaluate:
        raise CannotEvaluate(f"no values were found for which {listed(model.conditions)}") from None


def _unknown_name(relation: Relation, model: Model) -> Outcome | None:
    """Beside a model, a name that nothing explains is a definition or a label that is not known."""
    if not model.variables or relation.op not in "=≈~":
        return None
    named = relation.right.dist if isinstance(relation.right, Density) else relation.right
    if isinstance(named, Dist) and all(arg.free for arg in named.args):
        # In θ | y ~ N(μₙ, τₙ²), the updated parameters are only being given names.
        known = {x for v in model.variables for x in (v.symbol, *v.dist.free)} | relation.left.free
        known |= {one.symbol for one in model.definitions}
        if known.isdisjoint(named.free) and all(len(text(x)) > 1 for x in named.free):
            return _unexplained(relation, named.free_in_order()[0])
    if relation.op == "~":
        return None
    for side, other in ((relation.left, relation.right), (relation.right, relation.left)):
        name = side.base if isinstance(side, Idx) else side
        is_subject = isinstance(name, Sym) or (side is relation.left and len(name.free) == 1)
        if is_subject and not side.has(Dist, *QUANTITIES):
            for symbol in name.free - model.symbols - model.expand(other).free:
                return _unexplained(relation, symbol)
    return None


def _unheeded(relation: Relation, model: Model) -> Outcome | None:
    try:
        refuse_unheeded(relation, model)
    except ModelError as error:
        return Outcome(relation, "undecided", str(error))
    return None


def _unexplained(relation: Relation, symbol: Sym) -> Outcome:
    reason = f"nothing says what {text(symbol)} stands for; add a given that defines it"
    return Outcome(relation, "undecided", reason)


def _combined(read: Verdict, reading: Reading) -> Verdict:
    links = read.links
    worst = min(links, key=lambda link: strength(link.status), default=None)
    unread = list(reading.unread)
    if worst and worst.status == "refuted":
        # Text around the chain may be a condition, but a line within it cannot save another.
        first, last = reading.links[0].left.span.end, reading.links[-1].right.span.start
        unread = [error for error in unread if not first <= error.span.start < last]
    if unread:
        return replace(read, reason=unread[0].reason, span=unread[0].span)
    if worst is None:
        return replace(read, reason="it only gives a name to something, and claims nothing")
    if worst.holds:
        requires = unique(c for link in links for c in link.requires)
        reason = f"it holds if {listed(requires)}" if requires != worst.requires else worst.reason
        return replace(read, status=worst.status, reason=reason, requires=requires)
    assert read.model
    strays = _strays(worst, reading, read.model)
    return replace(
        read,
        status=worst.status,
        reason=worst.reason,
        counterexample=worst.counterexample,
        span=_blamed(worst),
        strays=tuple([symbol.name for symbol in strays]),
    )


def _strays(outcome: Outcome, reading: Reading, model: Model) -> list[Sym]:
    """The symbols of the side to blame that are not in the other, an earlier line or the model."""
    known = set(model.symbols)
    for link in reading.links:
        if link.relation == outcome.relation:
            break
        known |= link.relation.free
    blamed, other = outcome.relation.left, outcome.relation.right
    if _blamed(outcome) != outcome.left:
        blamed, other = other, blamed
    with suppress(ModelError):
        known |= model.expand(other).free
    return [symbol for symbol in blamed.free_in_order() if symbol not in known]


def _blamed(outcome: Outcome) -> Span | None:
    """The later side, unless it only names what the earlier one is a formula for."""
    named = [isinstance(side, (*QUANTITIES, Sym, Idx)) for side in outcome.relation.children()]
    return outcome.left if named[1] and not named[0] else outcome.right
