"""From the readings of a rule to its verdict, and a repair."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice

from symbayes.errors import OutOfTime, TooLarge
from symbayes.model import general as g
from symbayes.model.quantities import At, Prob, Stat
from symbayes.model.terms import ONE, Relation, Term
from symbayes.reader.general.rules import Rule, read_rule
from symbayes.reader.general.signs import parse_rule
from symbayes.reader.macros import Macros
from symbayes.reader.spans import ReadError
from symbayes.verification.verdicts.patches import Edits, applied, described
from symbayes.verification.verdicts.verdict import Outcome, Repair, Span, Verdict, strength

_MOST_EDITS, _LONGEST = 400, 4000
_MOST_REREAD = 80_000
"""Each edit is read afresh, so a long claim gets fewer."""
_HEAD = re.compile(
    r"[pPqfEVHhID𝔼ℙ𝕍π]|M_|⟨|langle|(?:sigma|σ|rho|ρ)_\{?[U-Z]|KL|[Vv]ar|[Cc]o[vr]|SD|sd"
)


def verify_general(
    claim: str, givens: Sequence[str] = (), macros: Macros = (), repair: bool = True
) -> Verdict | None:
    """The verdict on a claim that holds or fails for every distribution that meets the givens.

    It is None for any other text: a definition, a fact about one distribution, or a model among the
    givens. The `guesses` of a verdict that does not hold say what could excuse the failure.
    """
    if len(claim) > _LONGEST or (not _HEAD.search(claim) and not macros):
        return None
    case = _Case(claim, givens, macros)
    try:
        if (whole := case.of_argument()) is not None:
            return whole
        rules = list(read_rule(claim, givens, macros))
        verdict = case.verdict(rules)
    except (ReadError, TooLarge):
        return None
    if verdict is None or verdict.status != "refuted":
        return verdict
    from symbayes.verification.verdicts.general.judging import lacks_model

    is_mixed = bool(rules[0].unread) or any(
        lacks_model(x.relation, rules[0]) for x in rules[0].links
    )
    with suppress(OutOfTime):
        if (repair or is_mixed) and (found := case.repair(rules[0], verdict)):
            return replace(verdict, repair=found, span=found.span) if repair else verdict
    relation, space = verdict.links[-1].relation, rules[0].space
    if not is_mixed and len(variables := space.variables(relation)) == 1 and not verdict.guesses:
        return replace(verdict, guesses=(f"it may hold for some distributions of {variables[0]}",))
    if not is_mixed or _is_of_densities(relation, space):
        return verdict
    # As in E[X] = Var(X) = λ. A repair shows that a rule was meant all the same.
    doubt = "the rest of the claim may be about one distribution"
    reason = f"it does not hold in general, but {doubt}"
    links = (*verdict.links[:-1], Outcome(relation, "undecided", reason))
    return Verdict(claim, "undecided", reason, links=links, guesses=(doubt,))


@dataclass(frozen=True)
class _Case:
    claim: str
    givens: Sequence[str]
    macros: Macros

    def of_argument(self) -> Verdict | None:
        """The verdict on A ⇔ B, or on A ∴ B where A, which is claimed too, does not hold."""
        statements = parse_rule(self.claim, self.macros)
        if len(statements) != 2:
            return None
        first, second = (one.span.balanced(self.claim).of(self.claim) for one in statements)

        def of(claim: str, *more: str) -> Verdict | None:
            return verify_general(claim, [*self.givens, *more], self.macros, repair=False)

        if statements[1].conclusion and getattr(of(first), "status", "") == "refuted":
            reason = "what precedes the conclusion does not hold; to assume it, write ⇒"
            return Verdict(self.claim, "undecided", reason, span=statements[0].span)
        if statements[1].joint != "⇔":
            return None
        there, back = of(second, first), of(first, second)
        if there is None or back is None:
            return None
        worst = min(there, back, key=lambda x: strength(x.status))
        return replace(worst, claim=self.claim, span=None, links=())

    def verdict(self, rules: Sequence[Rule], explain: bool = True) -> Verdict | None:
        """The verdict of the usual reading, unless another reading has a different outcome."""
        first = self._of_reading(rules[0], explain)
        if first is None or first.status == "undecided":
            return first
        for rule in rules[1:]:
            other = self._of_reading(rule, explain)
            if other is not None and (other.holds, other.status == "undecided") != (
                first.holds,
                False,
            ):
                note = " and ".join(rule.notes)
                reason = f"it is {first.status} as it was read, but {other.status} if {note}"
                reason += "; add brackets, or a given that settles it"
                return Verdict(self.claim, "undecided", reason, links=first.links, guesses=(note,))
        return first

    def _of_reading(self, rule: Rule, explain: bool) -> Verdict | None:
        # Most claims turn out to be no rule when they are read, and do not wait for the judge.
        from symbayes.verification.verdicts.general.judging import Judgement, judge

        judged: list[Judgement] = []
        for link in rule.links:
            one = judge(link.relation, rule, explain)
            outcome = replace(one.outcome, left=link.left.span, right=link.right.span)
            judged.append(replace(one, outcome=outcome))
            if outcome.status == "refuted" and not one.doubts:
                break
        if not any(one.is_rule for one in judged):
            return None
        if rule.unclear:
            return Verdict(self.claim, "undecided", rule.unclear)
        worst = min(judged, key=lambda x: (strength(x.outcome.status), bool(x.doubts)))
        outcome = worst.outcome
        if outcome.status == "refuted":
            judged = judged[: judged.index(worst) + 1]
        links = tuple([one.outcome for one in judged])
        verdict = Verdict(
            self.claim,
            outcome.status,
            outcome.reason,
            links=links,
            notes=rule.notes,
            guesses=worst.doubts,
        )
        if rule.unread and (outcome.holds or not _is_within_chain(rule)):
            return replace(
                verdict, status="undecided", reason=rule.unread[0].reason, span=rule.unread[0].span
            )
        span = None if outcome.holds else outcome.right
        return replace(verdict, counterexample=outcome.counterexample, span=span)

    def repair(self, rule: Rule, verdict: Verdict) -> Repair | None:
        """The first small edit after which the link holds, and no link beside it fails."""
        place = len(verdict.links) - 1
        most = min(_MOST_EDITS, _MOST_REREAD // len(self.claim))
        for edits in islice(self._edits(rule, place), most):
            text = applied(self.claim, edits)
            with suppress(ReadError, TooLarge):
                if found := _Case(text, self.givens, self.macros)._mended(rule, place):
                    parts: list[Span] = [span for _, span in rule.spans]
                    span, phrase = described(self.claim, edits, parts)
                    what = f"it true ({found.status})" if found.holds else "this step true"
                    message = f"{phrase} makes {what}"
                    return Repair(edits, text, found.status, message, span)
        return None

    def _edits(self, rule: Rule, place: int) -> Iterator[Edits]:
        from symbayes.verification.verdicts.general.repairs import Slips

        link = rule.links[place]
        follows = place and rule.links[place - 1].chain == link.chain
        sides = [link.right] if follows else [link.right, link.left]
        rounds = [Slips(self.claim, self.macros, rule, link, x.span).in_rounds() for x in sides]
        return chain.from_iterable(chain.from_iterable(zip(*rounds, strict=True)))

    def _mended(self, before: Rule, place: int) -> Verdict | None:
        from symbayes.numeric.tables.trials import trials
        from symbayes.verification.verdicts.general.judging import judge

        readings = read_rule(self.claim, self.givens, self.macros)
        rule = next(readings)
        if len(rule.links) != len(before.links) or _is_trivial(
            relation := rule.links[place].relation
        ):
            return None
        if not all(trial.holds for trial in trials(relation, rule.space, [2])):
            return None
        rules = [rule, *readings]
        alone = [replace(one, links=one.links[place : place + 1], unread=()) for one in rules]
        verdict = self.verdict(alone, explain=False)
        if verdict is None or not verdict.holds:
            return None
        others = [x.relation for x in rule.links if x is not rule.links[place]]
        changed = [x for x in others if x not in [link.relation for link in before.links]]
        if any(judge(x, rule, explain=False).outcome.status == "refuted" for x in changed):
            return None
        return self.verdict(rules, explain=False)


def _is_of_densities(relation: Relation, space: g.Space) -> bool:
    """Whether it only relates densities of several variables, as few single models would."""
    bare = _without_densities(relation)
    return len(space.variables(relation)) > 1 and not any(True for _ in g.symbols_of(bare))


def _without_densities(term: Term) -> Term:
    return ONE if isinstance(term, Prob | At) else term.map(_without_densities)


def _is_within_chain(rule: Rule) -> bool:
    """Text round a chain may be a condition, but one of its sides cannot excuse another."""
    return all(error.reason != "a claim needs a relation" for error in rule.unread)


def _is_trivial(relation: Relation) -> bool:
    """Whether an edit has made one side a copy of the other, or has repeated a variable."""
    densities = relation.find(Prob)
    repeated = any(len(set(places := g.places_of(x))) < len(places) for x in densities)
    given_itself = any(
        isinstance(x, Stat) and any(place.value in x.args for place in x.given)
        for x in relation.walk()
    )
    quantities = {x for x in relation.right.walk() if isinstance(x, Prob | Stat)}
    is_copy = relation.left in quantities or relation.left == relation.right
    return repeated or given_itself or is_copy
