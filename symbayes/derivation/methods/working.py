"""A derivation in progress. Methods propose steps, and those that the checker accepts stay."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from typing import cast

from symbayes.derivation.checking import new_checker
from symbayes.derivation.closed_forms import close
from symbayes.derivation.presentation.abbreviations import Abbreviations
from symbayes.derivation.presentation.named_sums import with_named_sums
from symbayes.derivation.presentation.tidying import tidy
from symbayes.errors import DoesNotExist, InternalError
from symbayes.kernel import Checker, Theorem, rules
from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.conditions import fewest
from symbayes.kernel.argument import Cases, Chain, Step, Text
from symbayes.kernel.rules import Reason
from symbayes.model.family import Dist
from symbayes.model.indices import unsaid_ranges
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES, ArgMin, Label, Law, Named, Stat
from symbayes.model.substitution import entry, fresh, substitute
from symbayes.model.terms import Each, Idx, Relation, Seq, Sum, Sym, Term, Vec, Whole
from symbayes.printing import text


def prose(*parts: str | Term) -> Text:
    return tuple(part for part in parts if part != "")


class Working:
    """The blocks written so far, what they have shown, and the conditions that they need.

    `names` abbreviate long formulas. Methods see them as plain symbols, and the checker sees what
    they stand for. `patterns` are the kinds of argument that the reader has already been shown,
    and `known` are the theorems that later steps may cite.
    """

    def __init__(self, model: Model, terms: Iterable[Term] = ()) -> None:
        self.terms = tuple(terms)
        self.checker = new_checker(model, self.terms)
        self.blocks: list[Text | Chain | Cases] = []
        self.conditions: list[Term] = []
        self.values: dict[Term, Term] = {}
        self.laws: dict[Law, Dist] = {}
        self.abbreviations = Abbreviations(model, self.terms)
        self.hypothesis: Label | None = None
        self.patterns: set[Term] = set()
        self.formulas: dict[tuple[Scope, Term], Term] = {}
        self.known: list[Theorem] = []
        self._closed: dict[Term, Theorem] = {}
        self._found: dict[tuple[Term, Checker, int], tuple[Theorem, Term]] = {}
        self._displays: dict[tuple[Scope, tuple[Term, ...]], Scope] = {}
        self._start = self.checker

    @property
    def model(self) -> Model:
        return self.checker.model

    @property
    def names(self) -> dict[Sym, Term]:
        return self.abbreviations.own

    def scope(self, *terms: Term) -> Scope:
        resolved = [self.model.resolve(term) for term in (*self.terms, *terms)]
        return self.checker.scope(*resolved).assuming(*self.abbreviations.facts)

    def name(self, *preferred: str, avoid: Iterable[Term] = ()) -> Sym:
        """A symbol that the model and the question do not use."""
        used = [t.free for t in (*self.terms, *avoid)]
        return fresh(self.model.symbols.union(self.abbreviations.definitions, *used), *preferred)

    def define(self, names: Mapping[Sym, Term], facts: Iterable[Term] = ()) -> None:
        """Introduce abbreviations, with what is known of them. They are stated with the results."""
        self.abbreviations.define(self.scope(), names, facts)

    def is_new(self, pattern: Term) -> bool:
        """Whether this is the first argument of its kind, which is then shown in full."""
        new = pattern not in self.patterns
        self.patterns.add(pattern)
        return new

    def prove(self, relation: Relation) -> Theorem | None:
        return self.checker.prove(cast(Relation, self.abbreviations.written_out(relation)))

    def require(self, *conditions: Term) -> None:
        """Add conditions to the result."""
        if conditions:
            self.conditions += conditions
            self.checker = self.checker.assuming(*conditions)
            self.abbreviations.note_conditions(self._start.scope(), conditions)

    def needed(self, *results: Term) -> tuple[Term, ...]:
        """The conditions, less the ranges of indices, which go without saying."""
        if not self.conditions:
            return ()
        stated = (*self.terms, *self.conditions, *results)
        start, resolve = self._start, self._start.model.resolve
        indices = unsaid_ranges(start.model, map(resolve, stated), sums=False)
        scope = start.scope(*map(resolve, self.terms)).assuming(*indices)
        kept = self.abbreviations.conditions(scope, fewest(scope, self.conditions))
        found = [
            c if c not in self.conditions and self.abbreviations.summaries else self.abbreviated(c)
            for c in kept
        ]
        return tuple(_plain_indices(condition, stated) for condition in found)

    def closed(self, term: Term) -> Term:
        """The closed form, whose conditions become the result's."""
        key = (term, self.checker, len(self.names))
        if key not in self._found:
            found = close(self.checker, self.abbreviations.written_out(term))
            self.require(*found.conditions)
            key = (term, self.checker, len(self.names))
            self._found[key] = found.theorem, self.abbreviated(found.term, term)
        self._closed[term], value = self._found[key]
        return value

    def shown(self, term: Term) -> None:
        """Let later steps cite the closed form of a term, now that it has been shown or stated."""
        if (theorem := self._closed.pop(term, None)) is not None:
            self.known.append(theorem)

    def check(self, relation: Relation, reason: Reason) -> Theorem | None:
        """The theorem that a step is, by its reason and the results shown so far."""
        written_out = self.abbreviations.written_out
        details = tuple([written_out(detail) for detail in reason.details])
        reason = Reason(reason.number, details, reason.lemmas, tuple(self.known))
        return self.checker.check(cast(Relation, written_out(relation)), reason)

    def abbreviated(self, term: Term, *context: Term) -> Term:
        """A term without quantities in its simplest form, using the model's names for sums."""
        resolved = self.model.resolve(term)
        if self.abbreviations.summaries:
            scope = self.scope(term, *context)
            return self.abbreviations.shortened(scope, tidy(scope, resolved))
        scope = self.display(term, *context)
        found = self.abbreviations.shortened(scope, tidy(scope, resolved))
        for definition in self.model.definitions:
            if isinstance(vector := definition.value, Seq) and isinstance(vector.body, Sum):
                found = _with_entries(
                    self.scope(term), found, definition.symbol, self.model.resolve(vector)
                )
        return found

    def in_summaries(self, term: Term) -> Term:
        """The term with the data's summaries for its sums, and otherwise as it is."""
        return self.abbreviations.summaries.put_in(self.scope(), term)

    def display(self, *terms: Term) -> Scope:
        """A scope for writing, in which a sum such as Σ αₖ has the name that the model gives it."""
        values = {d.symbol: self.model.resolve(d.value) for d in self.model.definitions}
        key = (self.scope(*terms), (*values, *values.values()))
        if key not in self._displays:
            named = {
                name: value
                for name, value in values.items()
                if value.has(Sum) and not value.has(*QUANTITIES, Seq, Vec)
            }
            self._displays[key] = with_named_sums(key[0], named)
        return self._displays[key]

    def with_values(self, term: Term, value: Callable[[Working, Term], Term]) -> Term:
        """The term with each quantity replaced by its `value`: in a sum, that for any index."""
        if not term.has(*QUANTITIES):
            return term
        if isinstance(term, (*QUANTITIES, Named, ArgMin)) or (
            isinstance(term, Idx) and isinstance(term.base, Stat)
        ):
            found = value(self, term)
            self.shown(term)
            return found
        if not isinstance(term, Sum):
            return term.map(lambda child: self.with_values(child, value))
        j = fresh(self.model.symbols | term.free, "j", "i", "l")
        inner = self.aside(Whole(j), j >= term.low, j <= term.high)
        body = inner.with_values(substitute(term.body, {term.var: j}), value)
        self.laws |= {law: dist for law, dist in inner.laws.items() if j not in law.free}
        return replace(term, body=substitute(body, {j: term.var}))

    def calc(self, start: Term, *intro: str | Term, variables: tuple[Term, ...] = ()) -> Calc:
        return Calc(self, start, prose(*intro), variables)

    def resume(self, start: Term) -> Calc:
        """Go on with the last chain, if it began at `start`."""
        last = self.blocks[-1] if self.blocks else None
        if not isinstance(last, Chain) or last.start != start or last.outro:
            return self.calc(start, "So")
        self.blocks.pop()
        return Calc(self, start, last.intro, last.variables, list(last.steps))

    def so(self) -> str:
        """A word to conclude with, other than the one just used."""
        last = self.blocks[-1] if self.blocks else None
        return "Then" if isinstance(last, Chain) and last.intro == ("Therefore",) else "Therefore"

    def say(self, *parts: str | Term) -> None:
        self.blocks.append(prose(*parts))

    def under(self, label: Label, asked: Term) -> Working:
        """Work in the model of one hypothesis, whose blocks and names go into this derivation."""
        other = Working(self.model.under(label), [asked])
        other.blocks, other.abbreviations, other.hypothesis = self.blocks, self.abbreviations, label
        return other

    def aside(self, *conditions: Term, defining: Mapping[Sym, Term] | None = None) -> Working:
        """Work under further assumptions or names, whose blocks go into this derivation."""
        other = copy(self)
        other.conditions, other.values, other.laws = [], dict(self.values), dict(self.laws)
        if defining:
            other.checker = self.checker.defining(defining)
        other.checker = other._start = other.checker.assuming(*conditions)
        return other


@dataclass
class Calc:
    """A chain in progress."""

    working: Working
    start: Term
    intro: Text
    variables: tuple[Term, ...] = ()
    steps: list[Step] = field(default_factory=list)

    @property
    def end(self) -> Term:
        return self.steps[-1].expression if self.steps else self.start

    def propose(
        self, expression: Term | None, reason: Reason, *, relation: str = "=", key: bool = False
    ) -> bool:
        """Add a step that helps the reader, if it says something new and needs no new condition."""
        if expression is None or expression == self.end:
            return False
        theorem = self._checked(relation, expression, reason)
        if theorem is None or theorem.conditions:
            return False
        self.steps.append(step_of(theorem, expression, reason, key=key))
        return True

    def step(self, expression: Term, reason: Reason | None = None, *, relation: str = "=") -> Calc:
        """Add a step that the derivation cannot do without.

        If there is no `reason`, or it is not enough, the step names the lemmas that it does need.
        """
        if expression == self.end and self.steps:
            self.steps[-1] = replace(self.steps[-1], key=True)
            return self
        theorem = self._checked(relation, expression, reason) if reason else None
        if reason is None or theorem is None:
            # A line that was only meant to help may be harder to evaluate than the one before it.
            while (theorem := self._checked(relation, expression, rules.UNEXPLAINED)) is None:
                if not self.steps or self.steps[-1].relation != "=":
                    if relation == "=":  # If it has no closed form, that is the reason to give.
                        self.working.aside().closed(self.end)
                    raise InternalError(
                        f"the checker refused {text(self.end)} {relation} {text(expression)}"
                    )
                self.steps.pop()
            reason = rules.naming(self.working.scope(), theorem)
        self.working.require(*theorem.conditions)
        self.steps.append(step_of(theorem, expression, reason))
        return self

    def attempt(self, expression: Term) -> bool:
        """Propose a step with the reason that names the lemmas that it needs."""
        theorem = self._checked("=", expression, rules.UNEXPLAINED)
        if expression == self.end or theorem is None or theorem.conditions:
            return False
        reason = rules.naming(self.working.scope(), theorem)
        self.steps.append(step_of(theorem, expression, reason, key=False))
        return True

    def _checked(self, op: str, expression: Term, reason: Reason) -> Theorem | None:
        relation = Relation(op, self.end, expression, self.variables if op == "∝" else ())
        try:
            return self.working.check(relation, reason)
        except DoesNotExist:
            return None

    def chain(self, *outro: str | Term, inline: bool = False) -> Chain:
        names, steps = self.working.abbreviations.definitions, tuple(self.steps)
        model = self.working.model.defining(names) if names else self.working.model
        return Chain(self.start, steps, model, self.intro, prose(*outro), self.variables, inline)

    def done(self, *outro: str | Term, inline: bool = False) -> Term:
        """Write the chain into the derivation, and give its last line."""
        if self.steps:
            self.working.blocks.append(self.chain(*outro, inline=inline))
        return self.end


def step_of(theorem: Theorem, expression: Term, reason: Reason, *, key: bool = True) -> Step:
    by = Reason(reason.number, reason.details, reason.lemmas, theorem.cited)
    return Step(theorem.statement.op, expression, reason.words, theorem.lemmas, key, by)


def _with_entries(scope: Scope, term: Term, name: Sym, sums: Term) -> Term:
    """The term with Nₖ for each sum that is an entry of the vector called N."""
    if (
        isinstance(term, Sum)
        and len(indices := list(term.free - sums.free)) == 1
        and scope.equal(term, entry(sums, indices[0]))
    ):
        return name[indices[0]]
    return term.map(lambda child: _with_entries(scope, child, name, sums))


def _plain_indices(condition: Term, stated: tuple[Term, ...]) -> Term:
    """i ≠ j rather than j ≠ i, and "for every k" where j is an index of the result."""
    if isinstance(condition, Each):
        k = fresh(condition.free.union(*[term.free for term in stated]))
        return replace(condition, body=substitute(condition.body, {condition.var: k}), var=k)
    match condition:
        case Relation("≠", Sym(first) as left, Sym(second) as right) if first > second:
            return Relation("≠", right, left)
    return condition
