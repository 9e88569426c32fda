"""The sum and product rules on plates: nested ones, random indices, and all entries but one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Condition, Ledger
from symbayes.kernel.shapes.factors import (
    Factor,
    Gap,
    Indices,
    Unknown,
    around,
    integrated,
    product_of,
    reduced,
)
from symbayes.model import functions as f
from symbayes.model.arrays import Others, entries_in, entry_at, split_entry
from symbayes.model.family import Density, Dist
from symbayes.model.parts import free_in
from symbayes.model.plates import over_plates
from symbayes.model.quantities import At, Random, Stat, randoms, realise
from symbayes.model.substitution import INDEX_NAMES, fresh, rebound, substitute
from symbayes.model.supports import Integers
from symbayes.model.terms import (
    INF,
    ONE,
    Add,
    Binder,
    Div,
    Each,
    Mul,
    Neg,
    Prod,
    Seq,
    Sum,
    Sym,
    Term,
    mul,
)
from symbayes.model.variables import Plate, Variable
from symbayes.printing import text

_NEXT_LETTERS = {"i": "jl", "j": "li", "d": "el"}


@dataclass
class _Known:
    """What has a value of one variable: all of it but the entry at `gap`, and some `entries`."""

    whole: Term | None = None
    gap: Indices | None = None
    entries: dict[Indices, Term] = field(default_factory=dict)


def _known(places: Iterable[At]) -> dict[str, _Known]:
    found: dict[str, _Known] = {}
    for place in places:
        variable, value = place.variable, place.value
        name = randoms(variable)[0].name
        own, path = found.setdefault(name, _Known()), split_entry(variable)[1]
        if any(path[: len(old)] == old[: len(path)] for old in own.entries if path):
            raise CannotDerive(f"{text(variable)} is given a value twice")
        if path:
            own.entries[path] = value
        elif own.whole is not None:
            raise CannotDerive(f"{name} is given a value twice")
        elif isinstance(variable, Others) and isinstance(value, Others):
            own.whole, own.gap = value.base, variable.indices
        else:
            own.whole = value
    for name, own in found.items():
        gap = own.gap
        if own.whole and any(gap is None or path[: len(gap)] != gap for path in own.entries):
            raise CannotDerive(f"an entry of {name} is given a value twice")
    return found


def conditional(
    ledger: Ledger, scope: Scope, body: Term, of: tuple[At, ...], given: tuple[At, ...]
) -> Term:
    """The mean of `body` times the density at `of`, given the other values. All must be plain."""
    if not of and (means := _by_linearity(body, given)) is not None:
        return means
    known, fixed = _known(given), _known((*given, *of))
    network = _Network(ledger, scope, [*fixed, *(found.name for found in randoms(body))])
    for place in (*given, *of):
        network.require_possible(place, fixed)
    above, below = network.total(fixed, body), network.total(known, ONE)
    ratio = reduced([*above, *(replace(one, inverse=not one.inverse) for one in below)])
    taken = network.names_taken(body, *of, *given)
    return _readable(network.without_weights(product_of(ratio)), taken)


def factors_with(
    ledger: Ledger, scope: Scope, of: tuple[At, ...], given: tuple[At, ...]
) -> tuple[list[Term], dict[Sym, Indices]]:
    """The factors of a density that have the values asked about, in named densities, for display.

    They may have weights, which are 0 at the indices that come with them and otherwise 1.
    """
    fixed = _known((*given, *of))
    network = _Network(ledger, scope, [*fixed], named=True)
    asked = free_in(place.value for place in of)
    taken = network.names_taken(*of, *given)
    own = [one for one in network.total(fixed, ONE) if not asked.isdisjoint(one.written.free)]
    own.sort(key=lambda one: (one.inverse, len(one.plates)))
    gaps = {weight: path for path, (weight, _) in network.weights.items()}
    return [_readable(product_of([one]), taken) for one in own], gaps


def _by_linearity(body: Term, given: tuple[At, ...]) -> Term | None:
    """The mean of a sum over a plate as a sum of means, each of which is about few entries."""

    def mean(part: Term) -> Term:
        return Stat("mean", (part,), given) if randoms(part) else part

    if not any(isinstance(part, Sum) and randoms(part) for part in body.walk()):
        return None
    if isinstance(body, Sum) and body.high != INF and not randoms(body.over(ONE)):
        k = fresh(body.free.union(*[place.free for place in given]), body.var.name, *INDEX_NAMES)
        return body.over(mean(substitute(body.body, {body.var: k})), k)
    is_scaled = isinstance(body, Mul) and sum(bool(randoms(x)) for x in body.factors) == 1
    is_shared = isinstance(body, Div) and not randoms(body.bottom)
    return body.map(mean) if is_scaled or is_shared or isinstance(body, Add | Neg) else None


class _Network:
    """The variables that a quantity is about, with their ancestors.

    Each has a stand-in, and so have the indices of its plates, so that no name is ever captured.
    """

    def __init__(
        self, ledger: Ledger, scope: Scope, names: Sequence[str], *, named: bool = False
    ) -> None:
        self.named = named
        self.ledger, self.scope, self.model = ledger, scope, ledger.model
        self.variables = [_with_own_indices(v) for v in self.model.ancestry(names)]
        self.weights: dict[Indices, tuple[Sym, tuple[Plate, ...]]] = {}
        random = {variable.symbol for variable in self.variables}
        for v in self.variables:
            if not (v.dist.free - random).isdisjoint(scope.bound):
                raise CannotDerive(
                    "a parameter of the model is also a variable of summation or integration"
                )
            if any(symbol.name in self.model.random for p in v.plates for symbol in p.count.free):
                raise CannotDerive(f"the number of draws of {text(v.symbol)} is random")

    def names_taken(self, *used: Term) -> frozenset[Sym]:
        """The names that cannot be bound. A variable on no plate may be integrated by its own."""
        own = {v.symbol for v in self.variables if not v.plates}
        return self.scope.bound.union(self.model.symbols - own, *[part.free for part in used])

    def require(self, statement: Term) -> None:
        """An index that is summed over is in its range, but may be equal to any other."""
        if not any("@" in symbol.name for symbol in statement.free):
            self.scope = self.ledger.require(self.scope, statement)
        elif getattr(statement, "op", "") == "≠":
            raise CannotDerive("an entry at an unknown index may be one of the others asked about")

    def require_possible(self, place: At, fixed: dict[str, _Known]) -> None:
        """That a value is in its support. The model says so of the variable's own symbol."""
        is_partial = isinstance(place.variable, Others) and isinstance(place.value, Others)
        array, path = split_entry(place.variable.children()[0] if is_partial else place.variable)
        value = place.value.children()[0] if is_partial else place.value
        variable = self.model.random[cast(Random, array).name]
        own = entry_at(self.model.resolve(variable.symbol), path)
        if value == own or len(path) > len(variable.plates):
            return
        indices = {plate.index: index for plate, index in zip(variable.plates, path, strict=False)}
        inner = [Plate(p.index, substitute(p.count, indices)) for p in variable.plates[len(path) :]]
        support = self.model.resolve(substitute(variable.dist.support, indices))
        draw = entry_at(value, tuple([plate.index for plate in inner]))
        for statement in support.contains(draw):  # type: ignore[attr-defined]
            each = over_plates(Each, statement, inner)
            self.scope = self.ledger.require(self.scope, each, implicit=isinstance(value, Sym))

    def total(self, known: dict[str, _Known], body: Term) -> list[Factor]:
        """The factors of the density of what is known, times the mean of `body` given that."""
        values: dict[Sym, Term] = {v.symbol: _stand_in(v) for v in self.variables}
        values |= {Sym(name): x.whole for name, x in known.items() if x.whole and x.gap is None}
        factors = [self._density(v, values, known) for v in self.variables]
        if body != ONE:
            factors.append(Factor(realise(body, {Random(s.name): x for s, x in values.items()})))
        unknowns, gaps = self._parts(known, values)
        # What descends from an array with a gap is integrated out while its plates are whole.
        gapped = {name for name, own in known.items() if own.gap is not None}
        early = [u for u in unknowns if u.name not in gapped and self._descends(u.name, gapped)]
        factors = self._integrate(factors, early)
        for gap in gaps:
            factors = around(factors, gap, self.require)
        return self._integrate(factors, [u for u in unknowns if u not in early])

    def _descends(self, name: str, ancestors: set[str]) -> bool:
        return bool(ancestors) and any(
            v.symbol.name in ancestors for v in self.model.ancestry([name])
        )

    def _density(self, v: Variable, values: dict[Sym, Term], known: dict[str, _Known]) -> Factor:
        name, family = v.symbol.name, v.dist.family
        for symbol in v.dist.support.free & values.keys():
            own = known.get(name, _Known())
            is_plain = own.whole == self.model.resolve(v.symbol) or not (own.whole or own.entries)
            if values[symbol] != self.model.resolve(symbol) or not is_plain:
                raise CannotDerive(f"the range of {name} depends on another random variable")
        hidden = [p for p in self.model.parents(name) if values[Sym(p)] == Sym(f"{p}@all")]
        if not family.normalised and not v.jointly and hidden:
            raise CannotDerive("a density known only up to a factor cannot have unknown parents")
        draw = entry_at(values[v.symbol], tuple([plate.index for plate in v.plates]))
        dist = cast(Dist, substitute(v.dist, values))
        body = Density(dist, draw) if self.named and family.name else dist.density(draw)
        return Factor(body, v.plates, of=name if family.normalised else "")

    def _parts(
        self, known: dict[str, _Known], values: dict[Sym, Term]
    ) -> tuple[list[Unknown], list[Gap]]:
        """What is integrated over, parents first, and the arrays that are known but for a gap."""
        unknowns, gaps = [], []
        for v in self.variables:
            own = known.get(v.symbol.name, _Known())
            support = cast(Dist, substitute(v.dist, values)).support
            unknown = Unknown(v.symbol.name, _stand_in(v), v.plates, support, own.entries)
            if own.whole is None:
                unknowns.append(unknown)
            elif own.gap is not None:
                if len(own.gap) > len(v.plates):
                    raise CannotDerive(f"the other entries of {text(v.symbol)} fix the last one")
                for index in own.gap:
                    self.require(index >= 1)
                    self.require(index <= unknown.plates[0].count)
                    unknown = unknown.row(index, "'")
                new = Sym(f"w@{len(self.weights)}"), v.plates[: len(own.gap)]
                weight = self.weights.setdefault(own.gap, new)[0]
                gaps.append(Gap(_stand_in(v), v.plates, own.whole, own.gap, unknown.symbol, weight))
                unknowns.append(unknown)
        return unknowns, gaps

    def _integrate(self, factors: list[Factor], unknowns: list[Unknown]) -> list[Factor]:
        """Children first, except that a single index is summed over after what it picks from."""
        late = []
        for unknown in reversed(unknowns):
            if _is_index(unknown, factors):
                late.append(unknown)
            else:
                factors = reduced(integrated(factors, unknown, self.require))
        for unknown in late:
            factors = [replace(one, of="") for one in factors]
            factors = reduced(integrated(factors, unknown, self.require))
        return factors

    def without_weights(self, ratio: Term) -> Term:
        """Evaluate while the weights are only known not to be negative, and then put them in."""
        used = {path: x for path, x in self.weights.items() if x[0] in ratio.free}
        if not used:
            return ratio
        facts, values = [], {}
        for path, (weight, plates) in used.items():
            indices = tuple([plate.index for plate in plates])
            facts.append(over_plates(Each, entry_at(weight, indices) >= 0, plates))
            values[weight] = over_plates(Seq, 1 - mul(*map(f.delta, indices, path)), plates)
        page = self.ledger.page()
        found = page.evaluate(self.scope.assuming(*facts), ratio)
        needed = [Condition(substitute(x, values), implicit) for x, implicit in page.conditions]
        self.ledger.enter(replace(page, conditions=dict.fromkeys(needed)))
        return substitute(found, values)


def _stand_in(variable: Variable) -> Sym:
    return Sym(f"{variable.symbol.name}@all")


def _with_own_indices(variable: Variable) -> Variable:
    names: dict[Sym, Term] = {
        plate.index: Sym(f"{plate.index.name}@{variable.symbol.name}") for plate in variable.plates
    }
    plates = [Plate(cast(Sym, names[p.index]), substitute(p.count, names)) for p in variable.plates]
    renamed = Variable.on(variable.symbol, cast(Dist, substitute(variable.dist, names)), *plates)
    return replace(renamed, jointly=variable.jointly)


def _is_index(unknown: Unknown, factors: Sequence[Factor]) -> bool:
    """Whether it is one count without a value, which picks an entry and does not just sum to 1."""
    if unknown.plates or unknown.fixed or not isinstance(unknown.support, Integers):
        return False
    using = [one for one in factors if unknown.symbol in one.written.free]
    return [one.of for one in using] != [unknown.name] and any(
        unknown.symbol in picked.indices for one in using for picked in entries_in(one.written)
    )


def _readable(found: Term, taken: frozenset[Sym], plates: tuple[Sym, ...] = ()) -> Term:
    """The term with a plain name for each stand-in that it binds, within these products."""
    if not isinstance(found, Binder):
        return found.map(lambda x: _readable(x, taken, plates)) if found.children() else found
    if "@" in found.var.name and found.var not in found.free:
        inside = found.body.free | {x.var for x in found.body.walk() if isinstance(x, Sum | Prod)}
        found = rebound(found, fresh(taken | inside, *_names_for(found, plates)))
    plates += (found.var,) if isinstance(found, Prod) else ()
    return found.map(lambda child: _readable(child, taken | {found.var}, plates))


def _names_for(binder: Binder, plates: tuple[Sym, ...]) -> tuple[str, ...]:
    """An index keeps its letter, and the draw θ[j] is integrated over as a symbol called θⱼ."""
    own, _, marks = binder.var.name.partition("@")
    if not marks.startswith("all"):
        return (own, *_NEXT_LETTERS.get(own, ""), *INDEX_NAMES)
    if isinstance(binder, Sum):
        return INDEX_NAMES
    rows = [mark.partition(":")[2] for mark in marks.split("'")[1:]]
    running = iter(plates[len(plates) - rows.count("") :])
    low = "".join(row or next(running, Sym("?")).name for row in rows)
    stem, power, _ = own.partition("^2")
    draw = f"{stem}_{low}{power}" if rows else own
    return (*[draw] * (not rows or (low.isascii() and low.isalnum())), "t", "u", "v")
