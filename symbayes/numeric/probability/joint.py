"""The joint density of a model, and totals over the variables that are not given."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from symbayes.errors import CannotEvaluate, DoesNotExist, ModelError
from symbayes.model.quantities import At, Random, randoms
from symbayes.model.supports import Unstated
from symbayes.model.terms import Relation, Sym, Term
from symbayes.model.variables import Variable
from symbayes.numeric.arithmetic.balls import UNIT, Q, sign
from symbayes.numeric.arithmetic.work import Diverges, Undefined
from symbayes.numeric.formulas.forms import Form, Value, Var, flat, variables
from symbayes.numeric.formulas.operations import add, div, expand, mul, sub, summands
from symbayes.numeric.integration import constraints
from symbayes.numeric.integration.regions import Region
from symbayes.numeric.interpreter import Valuation, count, entrywise, evaluate
from symbayes.numeric.probability.densities import Member
from symbayes.numeric.probability.ranks import density_of_rank, ranks_in
from symbayes.numeric.probability.stated import Path, by_draw, unconnected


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


def conditions(places: Iterable[At], scope: Valuation) -> list[tuple[Term, Value]]:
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
        scope: Valuation,
        about: Iterable[Term],
        given: Sequence[tuple[Term, Value]],
        fixed: Sequence[tuple[Term, Value]] = (),
    ) -> None:
        model, stated = scope.model, [*given, *fixed]
        plain, others = by_draw(stated, scope)
        known = {variable.name for variable, _ in given if isinstance(variable, Random)}
        names = [r.name for term in (*about, *(v for v, _ in stated)) for r in randoms(term)]
        # A given variable with given parents has the same factor above and below the bar.
        idle = {name for name in known if known.issuperset(model.parents(name))}
        apart: set[str] = set()
        if model.is_hierarchical:
            asked = [*about, *(variable for variable, _ in (*fixed, *others))]
            apart = unconnected(model, names, asked, known)
            idle |= apart & known
        values, drawn = dict(scope.parameters), {}
        ranks = ranks_in((*about, *(v for v, _ in stated)), scope)
        self.draws: list[_Draw] = []
        for one in model.ancestry(names):
            name = one.symbol.name
            if name in apart and name not in known:
                continue
            if name in ranks:
                drawn[name] = self._ranked(one, replace(scope, values=values), ranks[name], plain)
            elif name in idle:
                drawn[name] = plain[name][()]
            else:
                drawn[name] = self._draw(one, replace(scope, values=values), plain.get(name, {}))
            values = {**values, one.symbol: drawn[name]}
        self.scope = replace(scope, drawn=drawn)
        self.conditioned = bool(given)
        self.owner = {e: d for d in self.draws if d.region for e in d.region.entries}
        self._take_conditions(others)

    def _take_conditions(self, others: Sequence[tuple[Term, Value]]) -> None:
        """Events become a factor, and the values of functions become forms that have to be 0."""
        self.holding = mul(*[self.read(x) for x, _ in others if isinstance(x, Relation)])
        valued = [pair for pair in others if not isinstance(pair[0], Relation)]
        self.zeros = flat(tuple([entrywise(sub, self.read(x), value) for x, value in valued]))

    def _draw(
        self, variable: Variable, scope: Valuation, seen: dict[Path, Value], depth: int = 0
    ) -> Value:
        """The draws on the plates from this depth on. Those that are `seen` have values."""
        if depth == len(variable.plates):
            return self._single(Member(variable.dist, scope), seen)
        plate, name = variable.plates[depth], variable.symbol.name
        size = count(plate.count, scope)
        rows: dict[int, dict[Path, Value]] = {k: {} for k in range(1, size + 1)}
        for path, value in seen.items():
            if not path and (type(value) is not tuple or len(value) != size):
                raise ModelError(
                    f"{name} stands for {size} observations, so it needs as many values"
                )
            if path and path[0] not in rows:
                raise Undefined(f"a vector of {size} entries has no entry {path[0]}")
            for k, row in [(path[0], value)] if path else enumerate(value, 1):
                rows[k][path[1:]] = row
        if depth + 1 == len(variable.plates) and plate.index not in variable.dist.free:
            member = Member(variable.dist, scope)
            return tuple([self._single(member, own) for own in rows.values()])
        return tuple(
            self._draw(variable, scope.counting(plate.index, Q(k)), own, depth + 1)
            for k, own in rows.items()
        )

    def _ranked(
        self, variable: Variable, scope: Valuation, rank: int, plain: Container[str]
    ) -> Value:
        """Draws of which only the one with this rank is asked about, and so has a variable."""
        (plate,), name = variable.plates, variable.symbol.name
        size = count(plate.count, scope)
        members = [
            Member(variable.dist, scope.counting(plate.index, Q(k + 1))) for k in range(size)
        ]
        region = members[0].stated_region()
        is_alone = name not in plain and not scope.model.children[name]
        if not is_alone or region.whole or plate.index in variable.dist.support.free:
            raise CannotEvaluate(f"this order statistic of {name} cannot be evaluated")
        if not 1 <= rank <= size:
            raise Undefined(f"none of {size} draws has the rank {rank}")
        self.draws.append(draw := _Draw(members[0], region.value, region, False))
        draw.density = density_of_rank(members, rank, region.value)
        return (region.value,) * size

    def _single(self, member: Member, seen: dict[Path, Value]) -> Value:
        if seen:
            self.draws.append(_Draw(member, seen[()], None, True))
        else:
            region = member.region()
            # Data with no stated support has no variable, and can only be left out.
            counted = bool(region and not member.family.normalised)
            self.draws.append(_Draw(member, region and region.value, region, counted))
        return self.draws[-1].value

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
