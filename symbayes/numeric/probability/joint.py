"""The joint density of a model, and totals over the variables that are not given."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from symbayes.errors import CannotEvaluate, DoesNotExist, ModelError
from symbayes.model.model import Variable
from symbayes.model.quantities import At, Random, randoms
from symbayes.model.supports import Unstated
from symbayes.model.terms import Relation, Sym, Term
from symbayes.numeric.arithmetic.balls import UNIT, Q, sign
from symbayes.numeric.arithmetic.work import Diverges, Undefined
from symbayes.numeric.formulas.forms import Form, Value, Var, flat, variables
from symbayes.numeric.formulas.operations import add, div, expand, mul, sub, summands
from symbayes.numeric.integration import constraints
from symbayes.numeric.integration.regions import Region
from symbayes.numeric.interpreter import Scope, count, entrywise, evaluate
from symbayes.numeric.probability.densities import Member


class Improper(DoesNotExist):
    """A density has an infinite integral."""


@dataclass(eq=False)
class _Draw:
    """One variable, or one of n observations. Only one that is not fixed has a `region`."""

    member: Member
    value: Value
    region: Region | None
    counted: bool

    @cached_property
    def density(self) -> Value:
        return (self.member.formula if self.region else self.member.density)(self.value)


def conditions(places: Iterable[At], scope: Scope) -> list[tuple[Term, Value]]:
    """Each variable with its value. Data known only by a likelihood may have none."""
    found = []
    for place in places:
        variable = place.variable
        unstated = isinstance(variable, Random) and isinstance(
            scope.model.random[variable.name].dist.support, Unstated
        )
        nameless = unstated and isinstance(place.value, Sym) and place.value not in scope.values
        found.append((variable, None if nameless else evaluate(place.value, scope)))
    return found


class Joint:
    """The variables that `about` depends on, conditional on `given`, with `fixed` ones set too."""

    def __init__(
        self,
        scope: Scope,
        about: Iterable[Term],
        given: Sequence[tuple[Term, Value]],
        fixed: Sequence[tuple[Term, Value]] = (),
    ) -> None:
        model, stated = scope.model, [*given, *fixed]
        plain: dict[str, Value] = {}
        others = []
        for variable, value in stated:
            if isinstance(variable, Random) and variable.name not in plain:
                plain[variable.name] = value
            else:
                others.append((variable, value))
        known = {variable.name for variable, _ in given if isinstance(variable, Random)}
        names = [r.name for term in (*about, *(v for v, _ in stated)) for r in randoms(term)]
        # A given variable with given parents has the same factor above and below the bar.
        idle = {name for name in known if known.issuperset(model.parents(name))}
        values, drawn = dict(scope.parameters), {}
        self.draws: list[_Draw] = []
        for one in model.ancestry(names):
            name = one.symbol.name
            if name in idle:
                drawn[name] = plain[name]
            else:
                drawn[name] = self._draw(one, replace(scope, values=values), plain)
            values = {**values, one.symbol: drawn[name]}
        self.scope = replace(scope, drawn=drawn)
        self.conditioned = bool(given)
        self.owner = {e: d for d in self.draws if d.region for e in d.region.entries}
        events = [term for term, _ in others if isinstance(term, Relation)]
        others = [pair for pair in others if pair[0] not in events]
        self.holding = mul(*map(self.read, events))
        self.zeros = [
            zero for term, value in others for zero in flat(entrywise(sub, self.read(term), value))
        ]

    def _draw(self, variable: Variable, scope: Scope, plain: dict[str, Value]) -> Value:
        name = variable.symbol.name
        size = 1 if variable.count is None else count(variable.count, scope)
        seen: Value = plain.get(name) if variable.count else (plain.get(name),)
        if name in plain and (type(seen) is not tuple or len(seen) != size):
            raise ModelError(f"{name} stands for {size} observations, so it needs as many values")
        member = None
        for k in range(size):
            if member is None or variable.index:
                inner = scope.counting(variable.index, Q(k + 1)) if variable.index else scope
                member = Member(variable.dist, inner)
            if name in plain:
                self.draws.append(_Draw(member, seen[k], None, True))
            else:
                region = member.region()
                # Data with no stated support has no variable, and can only be left out.
                counted = bool(region and not member.family.normalised)
                self.draws.append(_Draw(member, region and region.value, region, counted))
        values = tuple(draw.value for draw in self.draws[len(self.draws) - size :])
        return values if variable.count else values[0]

    def read(self, term: Term) -> Value:
        """A function of the random variables, as a form."""
        if any(self.scope.drawn.get(random.name, 0) is None for random in randoms(term)):
            raise CannotEvaluate("data known only by a likelihood can only be conditioned on")
        return evaluate(term, self.scope)

    def own(self, value: Value) -> list[Var]:
        """The variables of this model on which the value depends."""
        used = variables(value)
        return [entry for entry in self.owner if entry in used]

    def is_iterated(self, body: Value) -> bool:
        """Whether the total of the body runs over more than one variable."""
        regions = [draw.region for draw in self.needed_by((body, *self.zeros)) if draw.region]
        return sum(len(region.entries) for region in regions) > 1

    def total(self, body: Value = UNIT, zeros: Sequence[Value] = ()) -> Value:
        """∫ body · joint density · ∏ δ(zero), without the variables that integrate to 1."""
        zeros = [*self.zeros, *zeros]
        groups: dict[frozenset[_Draw], list[Value]] = {}
        for term in summands(expand(body, self._spans_draws, 60)):
            groups.setdefault(self.needed_by((term, *zeros)), []).append(term)

        def over(needed: frozenset[_Draw], terms: Value) -> Value:
            draws = [draw for draw in self.draws if draw in needed]
            regions = [draw.region for draw in draws if draw.region]
            densities = [draw.density for draw in draws]
            return constraints.total(mul(terms, self.holding, *densities), regions, zeros)

        found, failures = [], []
        for needed, terms in groups.items():
            try:
                found.append(over(needed, add(*terms)))
            except Diverges as error:
                failures.append(error)
        if not failures:
            return add(*found)
        if len(failures) == 1:
            raise Diverges(str(failures[0]), failures[0].direction if len(groups) == 1 else 0)
        # The terms diverge in ways that may cancel, as in X − Y with X close to Y.
        try:
            return over(frozenset().union(*groups), body)
        except Diverges as error:
            raise Diverges(str(error)) from None

    def _spans_draws(self, base: Form) -> bool:
        return len({id(self.owner[v]) for v in base.variables if v in self.owner}) > 1

    def needed_by(self, values: Value) -> frozenset[_Draw]:
        used = set(variables((values, self.holding)))
        needed = []
        for draw in reversed(self.draws):
            if draw.counted or (draw.region and not used.isdisjoint(draw.region.entries)):
                needed.append(draw)
                used |= variables(tuple(draw.member.scope.values.values()))
        return frozenset(needed)

    @cached_property
    def evidence(self) -> Value:
        """The density of what is given, times the normalisers that the model leaves out."""
        try:
            found = self.total()
        except Diverges:
            kind = "posterior" if self.conditioned else "distribution"
            raise Improper(
                f"the {kind} is improper: its density has an infinite integral"
            ) from None
        if not variables(found) and not sign(found):
            raise Undefined("what is given has probability 0")
        return found

    def mean(self, body: Value) -> Value:
        if type(body) is tuple:
            return tuple(map(self.mean, body))
        evidence = self.evidence
        if not self.own(body):
            return body
        try:
            return div(self.total(body), evidence)
        except Diverges as error:
            raise Diverges(f"the mean does not exist: {error}", error.direction) from None
