"""A derivation in progress. Methods propose steps here, and only those that the checker accepts stay."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace

from symbayes.algebra import Scope
from symbayes.algebra.conditions import fewest
from symbayes.errors import DoesNotExist, InternalError
from symbayes.methods.tidying import tidy
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES, Law, Stat
from symbayes.model.substitution import fresh, substitute
from symbayes.model.terms import Idx, Relation, Sum, Sym, Term, Whole, equals
from symbayes.printing import text
from symbayes.proof import Checker, Proof, lemmas
from symbayes.proof.argument import Cases, Chain, Step, Text
from symbayes.proof.closed import close


def prose(*parts: str | Term) -> Text:
    return tuple(part for part in parts if part != "")


class Working:
    """The blocks written so far, what they have shown, and the conditions that they need."""

    def __init__(self, model: Model, terms: Iterable[Term] = ()) -> None:
        self.terms = tuple(terms)
        self.checker = Checker(model, self.terms)
        self.blocks: list[Text | Chain | Cases] = []
        self.conditions: list[Term] = []
        self.values: dict[Term, Term] = {}
        self.laws: dict[Law, Dist] = {}
        self._start = self.checker

    @property
    def model(self) -> Model:
        return self.checker.model

    def scope(self, *terms: Term) -> Scope:
        return self.checker.scope(*[self.model.resolve(term) for term in (*self.terms, *terms)])

    def name(self, *preferred: str, avoid: Iterable[Term] = ()) -> Sym:
        """A symbol that the model and the question do not use."""
        return fresh(self.model.symbols.union(*[t.free for t in (*self.terms, *avoid)]), *preferred)

    def require(self, *conditions: Term) -> None:
        """Add conditions to the result."""
        if conditions:
            self.conditions += conditions
            self.checker = self.checker.assuming(*conditions)

    def needed(self) -> tuple[Term, ...]:
        resolved = [self._start.model.resolve(term) for term in (*self.terms, *self.conditions)]
        found = fewest(self._start.scope(*resolved), self.conditions) if self.conditions else ()
        return tuple(self.abbreviated(condition) for condition in found)

    def closed(self, term: Term) -> Term:
        """The closed form, whose conditions become the result's."""
        found = close(self.checker, term)
        self.require(*found.conditions)
        return self.abbreviated(found.term, term)

    def abbreviated(self, term: Term, *context: Term) -> Term:
        """A term without quantities in its simplest form, using the model's names for sums."""
        return tidy(self.display(term, *context), self.model.resolve(term))

    def display(self, *terms: Term) -> Scope:
        """A scope for writing, in which a sum such as Σ αₖ has the name that the model gives it."""
        named = []
        for definition in self.model.definitions:
            value = self.model.resolve(definition.value)
            parts = list(value.walk())
            if any(isinstance(p, Sum) for p in parts) and not any(
                isinstance(p, QUANTITIES) for p in parts
            ):
                named.append(equals(definition.symbol, value))
        return self.scope(*terms).assuming(*named)

    def with_values(self, term: Term, value: Callable[[Working, Term], Term]) -> Term:
        """The term with each quantity replaced by its `value`. In a sum that is found for one index."""
        if isinstance(term, QUANTITIES) or (isinstance(term, Idx) and isinstance(term.base, Stat)):
            return value(self, term)
        if not isinstance(term, Sum) or not any(isinstance(p, QUANTITIES) for p in term.walk()):
            return term.map(lambda child: self.with_values(child, value))
        j = fresh(self.model.symbols | term.free, "j", "i", "l")
        inner = self.aside(Whole(j), j >= term.low, j <= term.high)
        body = inner.with_values(substitute(term.body, {term.var: j}), value)
        self.laws |= {law: dist for law, dist in inner.laws.items() if j not in law.free}
        return replace(term, body=substitute(body, {j: term.var}))

    def calc(self, start: Term, *intro: str | Term, variables: tuple[Sym, ...] = ()) -> Calc:
        return Calc(self, start, prose(*intro), variables)

    def say(self, *parts: str | Term) -> None:
        self.blocks.append(prose(*parts))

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
    variables: tuple[Sym, ...] = ()
    steps: list[Step] = field(default_factory=list)

    @property
    def end(self) -> Term:
        return self.steps[-1].expression if self.steps else self.start

    def propose(
        self, expression: Term | None, *reason: str | Term, relation: str = "=", key: bool = False
    ) -> bool:
        """Add a step that helps the reader, if it says something new and needs no new condition."""
        if expression is None or expression == self.end:
            return False
        proof = self._proof(relation, expression)
        if proof is None or proof.conditions:
            return False
        self.steps.append(Step(relation, expression, prose(*reason), proof.lemmas, key=key))
        return True

    def step(self, expression: Term, *reason: str | Term, relation: str = "=") -> Calc:
        """Add a step that the derivation cannot do without."""
        if expression == self.end and self.steps:
            self.steps[-1] = replace(self.steps[-1], key=True)
            return self
        proof = self._proof(relation, expression)
        if proof is None:
            raise InternalError(
                f"the checker refused {text(self.end)} {relation} {text(expression)}"
            )
        self.working.require(*proof.conditions)
        self.steps.append(
            Step(relation, expression, prose(*reason) or reason_for(proof), proof.lemmas)
        )
        return self

    def _proof(self, op: str, expression: Term) -> Proof | None:
        relation = Relation(op, self.end, expression, self.variables if op == "∝" else ())
        try:
            return self.working.checker.prove(relation)
        except DoesNotExist:
            return None

    def chain(self, *outro: str | Term, inline: bool = False) -> Chain:
        model, steps = self.working.model, tuple(self.steps)
        return Chain(self.start, steps, model, self.intro, prose(*outro), self.variables, inline)

    def done(self, *outro: str | Term, inline: bool = False) -> Term:
        """Write the chain into the derivation, and give its last line."""
        if self.steps:
            self.working.blocks.append(self.chain(*outro, inline=inline))
        return self.end


_REASONS = {
    lemmas.DIFFERENTIATION: "differentiate the normaliser",
    lemmas.HYPERGEOMETRIC_SUM: "hypergeometric sum",
    lemmas.DIRICHLET_INTEGRAL: "Dirichlet's integral",
    lemmas.BETA_INTEGRAL: "Euler's Beta integral",
    lemmas.GAUSSIAN_INTEGRAL: "Gaussian integral",
    lemmas.GAMMA_INTEGRAL: "Gamma integral",
    lemmas.BINOMIAL_THEOREM: "binomial theorem",
    lemmas.EXPONENTIAL_SERIES: "exponential series",
    lemmas.POWER_RULE: "power rule",
    lemmas.LIMIT: "take the limit",
    lemmas.STATIONARY_POINT: "the only stationary point",
    lemmas.LAGRANGE: "Lagrange's condition",
    lemmas.DEFINITION: "by definition",
}


def reason_for(proof: Proof) -> Text:
    return (
        next((reason for lemma, reason in _REASONS.items() if lemma in proof.lemmas), "simplify"),
    )
