"""The limits that data put on the variables which are integrated over.

An event such as y > c shortens the range of y. A value y of Uniform(0, θ) shortens that of θ.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Ledger
from symbayes.model import functions as f
from symbayes.model.family import Density, Dist
from symbayes.model.quantities import Random, largest, randoms, realise
from symbayes.model.substitution import entry, fresh
from symbayes.model.supports import Integers, Interval, Support
from symbayes.model.terms import INF, NEG_INF, ONE, Each, Prod, Relation, Seq, Sym, Term, Whole, mul
from symbayes.model.variables import Variable
from symbayes.printing import text

_FLIPPED = {"<": ">", "≤": "≥", ">": "<", "≥": "≤"}


class Limits:
    """What the `events`, and the supports of the variables with `fixed` values, say of the others.

    - `bounds` are each variable's, as a relation and what it is compared with.
    - `indicators` are the events that bound no single variable.
    - `censored` are the vectors of draws that are known only to lie within bounds.
    - `inside` are the data whose values are within their support wherever the bounds hold.
    """

    def __init__(
        self,
        ledger: Ledger,
        scope: Scope,
        variables: Sequence[Variable],
        fixed: Mapping[str, Term],
        events: Sequence[Relation] = (),
    ) -> None:
        self.ledger, self.scope, self.fixed = ledger, scope, fixed
        self.bounds: dict[str, list[tuple[str, Term]]] = {}
        self.indicators: list[Term] = []
        self.censored: set[str] = set()
        self.inside: set[str] = set()
        values = {Random(name): value for name, value in fixed.items()}
        for event in events:
            self._take_event(cast(Relation, realise(event, values)))
        for variable in variables:
            if variable.symbol.name in fixed and isinstance(variable.dist.support, Interval):
                self._take_support(variable, variable.dist.support)

    def _take_event(self, event: Relation) -> None:
        if event.op not in _FLIPPED:
            raise CannotDerive(f"conditioning on {text(event)} is not supported")
        if not randoms(event):
            self.scope = self.ledger.require(self.scope, event)
            return
        op, subject, bound = event.op, event.left, event.right
        if not randoms(subject):
            op, subject, bound = _FLIPPED[op], bound, subject
        if isinstance(subject, Random) and not randoms(bound):
            self.bounds.setdefault(subject.name, []).append((op, bound))
            if self.ledger.model.random[subject.name].count:
                self.censored.add(subject.name)
        elif any(self.ledger.model.random[x.name].size for x in randoms(event)):
            raise CannotDerive(f"conditioning on {text(event)} is not supported")
        else:
            self.indicators.append(f.indicator(event))

    def _take_support(self, data: Variable, support: Interval) -> None:
        """Bound the unknown at the upper end of the data's support, as θ is in Uniform(0, θ)."""
        end, value, model = support.high, self.fixed[data.symbol.name], self.ledger.model
        if not isinstance(end, Sym) or end.name not in model.random or data.outer:
            return
        if any(symbol.name in model.random for symbol in support.low.free):
            return
        i, top = fresh(value.free | support.free | model.symbols, "i"), value
        above = () if support.low == NEG_INF else (support.low,)
        needed: list[Term] = [value > low for low in above]
        if data.count:
            top = largest(value, data.count)
            needed = [Each(entry(value, i) > low, i, data.count) for low in above]
        if end.name in self.fixed:
            limit = self.fixed[end.name]
            if not data.count or self.scope.holds(Each(entry(value, i) < limit, i, data.count)):
                return
            needed.append(limit > top)
        elif data.dist.domain != tuple([end > low for low in above]):
            return
        else:
            self.bounds.setdefault(end.name, []).append((">", top))
        self.scope = self.ledger.require(self.scope, *needed)
        self.inside.add(data.symbol.name)

    def narrowed(self, name: str, support: Support, index: Term | None = None) -> Support:
        """The part of a support that is within the variable's bounds."""
        for op, bound in self.bounds.get(name, ()):
            if not isinstance(support, Interval | Integers):
                raise CannotDerive(f"{name} has no range that an inequality could shorten")
            if isinstance(bound, Sym) and bound.name in self.ledger.model.lengths and index:
                bound = entry(bound, index)
            if isinstance(support, Integers):
                self.scope = self.ledger.require(self.scope, Whole(bound))
                bound = self.scope.simplify(bound + {"<": -1, ">": 1}.get(op, 0))
            if op in "<≤":
                support = replace(support, high=self._tighter(support.high, bound, upper=True))
            else:
                support = replace(support, low=self._tighter(support.low, bound, upper=False))
        return support

    def _tighter(self, end: Term, bound: Term, *, upper: bool) -> Term:
        """Of a support's end and a bound, the inner one. A bound is meant to be past a numeral."""
        if end in (INF, NEG_INF):
            return bound
        inner = bound <= end if upper else bound >= end
        decided = self.scope.holds(inner)
        if decided is None and not end.free and not self.inside:
            self.scope = self.ledger.require(self.scope, inner)
            return bound
        if decided is None:
            return (f.minimum if upper else f.maximum)(end, bound)
        return bound if decided else end

    def all_within(self, body: Term, draws: Variable, laws: Seq, value: Term) -> Term:
        """The body, times the probability that every one of the draws is within its bounds."""
        if value in body.free:
            raise CannotDerive(f"a quantity of the censored {text(draws.symbol)} is not supported")
        dist = cast(Dist, laws.body)
        t = fresh(dist.free | self.ledger.model.symbols | self.scope.bound | {laws.var}, "t", "u")
        outer, self.scope = self.scope, self.scope.inside(laws)
        ledger, self.ledger = self.ledger, self.ledger.page()
        within = self.narrowed(draws.symbol.name, dist.support, laws.var)
        needed, self.ledger, self.scope = self.ledger.conditions, ledger, outer
        for statement, _ in needed:
            each = Each(statement, laws.var, laws.size)
            self.scope = ledger.require(
                self.scope, each if laws.var in statement.free else statement
            )
        return mul(body, Prod(within.total(Density(dist, t), t), laws.var, ONE, laws.size))
