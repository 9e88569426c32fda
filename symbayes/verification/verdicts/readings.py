"""From links to a claim: it holds if one reading does, and is refuted only if all of them are."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from symbayes import budget
from symbayes.derivation.methods import solve
from symbayes.errors import CannotDerive, CannotEvaluate, DoesNotExist, ModelError, OutOfTime
from symbayes.kernel.algebra import check_model
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES
from symbayes.model.terms import Idx, Relation, Sym
from symbayes.numeric import points
from symbayes.printing import text
from symbayes.reader import Link, Reading
from symbayes.verification.verdicts.judging import judge, listed
from symbayes.verification.verdicts.verdict import Outcome, Span, Status, Verdict

_WEAKEST_FIRST: tuple[Status, ...] = ("refuted", "undecided", "conditional", "confirmed", "proved")


@dataclass
class Bench:
    """Judges the readings of a claim, and its repairs, with no model or link done twice."""

    models: dict[Model, Model] = field(default_factory=dict)
    outcomes: dict[tuple[Relation, Model], Outcome] = field(default_factory=dict)

    def verdict(self, claim: str, readings: Iterable[Reading]) -> Verdict:
        verdicts: list[Verdict] = []
        contradictions: list[ModelError] = []
        for reading in readings:
            try:
                verdicts.append(self.of_reading(claim, reading))
            except ModelError as error:
                contradictions.append(error)
            else:
                if verdicts[-1].holds:
                    return verdicts[-1]
            if verdicts and verdicts[-1].status == "undecided" and budget.remaining() <= 0:
                break
        if not verdicts:
            raise contradictions[0]
        # The reading that gets furthest down a chain is the one that the author has in mind.
        best = max(verdicts, key=lambda verdict: sum(link.holds for link in verdict.links))
        doubt = next((verdict for verdict in verdicts if verdict.status == "undecided"), None)
        if best.status == "refuted" and doubt is not None:
            other = "; ".join(doubt.notes) or "in its plain reading"
            reason = f"it fails {best.counterexample}, but is undecided {other}: {doubt.reason}"
            return replace(doubt, reason=reason)
        return replace(best, tried=len(verdicts))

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
        except (CannotDerive, CannotEvaluate, DoesNotExist, OutOfTime) as error:
            return replace(read, reason=f"the givens cannot be used: {error}", model=reading.model)
        links: list[Outcome] = []
        for link in reading.links:
            links.append(self.of_link(link, model))
            if links[-1].status == "refuted":
                break
        return _combined(replace(read, links=tuple(links), model=model), reading)

    def of_link(self, link: Link, model: Model) -> Outcome:
        key = (link.relation, model)
        if key not in self.outcomes:
            self.outcomes[key] = _unknown_name(*key) or judge(*key)
        return replace(self.outcomes[key], left=link.left.span, right=link.right.span)


def _find_witness(model: Model) -> None:
    """Conditions that nothing satisfies would prove anything, even if no contradiction shows."""
    try:
        if model.conditions:
            next(points(model.conditions, model, kind="small"))
    except CannotEvaluate:
        raise CannotEvaluate(f"no values were found for which {listed(model.conditions)}") from None


def _unknown_name(relation: Relation, model: Model) -> Outcome | None:
    """Beside a model, a name that nothing explains is a definition or a label that is not known."""
    if not model.variables or relation.op not in "=≈":
        return None
    for side, other in ((relation.left, relation.right), (relation.right, relation.left)):
        name = side.base if isinstance(side, Idx) else side
        is_subject = isinstance(name, Sym) or (side is relation.left and len(name.free) == 1)
        if is_subject and not side.has(Dist, *QUANTITIES):
            for symbol in name.free - model.symbols - model.expand(other).free:
                reason = f"nothing says what {text(symbol)} stands for; add a given that defines it"
                return Outcome(relation, "undecided", reason)
    return None


def _combined(read: Verdict, reading: Reading) -> Verdict:
    links = read.links
    worst = min(links, key=lambda link: _WEAKEST_FIRST.index(link.status), default=None)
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
        requires = tuple(dict.fromkeys(c for link in links for c in link.requires))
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
    blamed, other = outcome.relation.children()[:2][
        :: 1 if _blamed(outcome) == outcome.left else -1
    ]
    with suppress(ModelError):
        known |= model.expand(other).free
    return [symbol for symbol in blamed.free_in_order() if symbol not in known]


def _blamed(outcome: Outcome) -> Span | None:
    """The later side, unless it only names what the earlier one is a formula for."""
    named = [isinstance(side, (*QUANTITIES, Sym, Idx)) for side in outcome.relation.children()]
    return outcome.left if named[1] and not named[0] else outcome.right
