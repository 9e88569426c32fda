"""Seeded exact points that satisfy a model: each input in turn, within what the others leave it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, count, islice, tee

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate
from symbayes.model.arrays import split_entry
from symbayes.model.model import Model
from symbayes.model.parts import free_in
from symbayes.model.plates import Shape
from symbayes.model.terms import Relation, Sym, Term, Whole
from symbayes.numeric.arithmetic.balls import NIL, Number, Q, finite, order, within
from symbayes.numeric.arithmetic.work import Work, current, working
from symbayes.numeric.formulas.forms import Form, Value, Var, flat, variables
from symbayes.numeric.formulas.operations import substitute
from symbayes.numeric.inputs import Inputs, inputs
from symbayes.numeric.interpreter import Valuation, evaluate
from symbayes.numeric.interpreter import count as length_of
from symbayes.numeric.sampling.choices import Chooser, Kind
from symbayes.numeric.sampling.rules import FAILURES, Rule, allowed, rules_of
from symbayes.numeric.values import Exact, Point, as_fractions, as_rationals

_ATTEMPTS = 120
_MARGIN = 4


def points(
    terms: Iterable[Term], model: Model, seed: int = 0, kind: Kind = "generic"
) -> Iterator[Point]:
    """Distinct points, with a value for each input that the terms depend on.

    `small` values are easy to read, starting with a = 2, b = 3, and may coincide. `generic` ones
    are not integers unless they have to be, and differ from each other. `extreme` ones are below 1
    in the first point, above 1000 in the second, and mixed after that. The points go on until no
    new one is found. If there is none at all, `CannotEvaluate` is raised.
    """
    return _points(inputs(terms, model), model, seed, kind, {})


def variations(relation: Relation, model: Model, point: Point) -> Iterator[Point]:
    """The point, and then others that differ from it only in the variables of a ∝."""
    yield point
    paths = dict(map(split_entry, relation.variables))
    fixed = {symbol: x for symbol, x in point.items() if symbol not in paths}
    wanted = inputs([relation.left, relation.right], model)
    values = {symbol: as_rationals(x) for symbol, x in point.items()}

    def moved(other: Point) -> Point:
        """Of an array in which one entry varies, only that entry is taken."""
        found = {**point, **other}
        for symbol in found.keys() & {array for array, path in paths.items() if path}:
            places = [length_of(i, Valuation(model, values, values)) for i in paths[symbol]]
            found[symbol] = _with_entry(point[symbol], found[symbol], places)
        return found

    with suppress(CannotEvaluate):
        others = map(moved, islice(_points(wanted, model, 0, "small", fixed), 2))
        yield from islice((other for other in others if other != point), 1)
        others = map(moved, islice(_points(wanted, model, 1, "generic", fixed), _ATTEMPTS))
        yield from (other for other in others if other != point)


def _with_entry(old: Exact, new: Exact, places: list[int]) -> Exact:
    if not places or not isinstance(old, tuple) or not isinstance(new, tuple):
        return new
    k = places[0] - 1
    return (*old[:k], _with_entry(old[k], new[k], places[1:]), *old[k + 1 :])


def _points(wanted: Inputs, model: Model, seed: int, kind: Kind, fixed: Point) -> Iterator[Point]:
    seen: set[tuple[object, ...]] = set()
    for number in count():
        repeats = 0
        for attempt in range(_ATTEMPTS):
            tick()
            with working(Work(48, 112)):
                values = _Draft(
                    wanted, model, fixed, Chooser(kind, number, attempt, seed)
                ).complete()
            if values is not None:
                point = {symbol: as_fractions(values[symbol]) for symbol in wanted.needed}
                repeats += 1
                if tuple(point.values()) not in seen or repeats > 12:
                    break
        if not repeats and not seen:
            raise CannotEvaluate("no values were found that satisfy all the conditions")
        if not repeats or tuple(point.values()) in seen:
            return
        seen.add(tuple(point.values()))
        yield point
        if wanted.needed == ():
            return


def _margins(wanted: Inputs) -> Iterator[Term]:
    """Conditions that keep counts which bound each other, as in k ≤ n, from 0 and from each other.

    Below 3, a factorial is 1 or equals its argument, so a slip in (k − 1)! or (n − k)! is hidden.
    """
    counts = {fact.arg for fact in wanted.facts if isinstance(fact, Whole)} | wanted.lengths
    counts -= {*wanted.vectors, *[i for used in wanted.indices.values() for i in used]}
    for fact in () if wanted.shapes else wanted.facts:
        is_tie = len(fact.free) > 1 and fact.free <= counts
        if is_tie and isinstance(fact, Relation) and fact.op in "<≤>≥":
            less, more = (fact.left, fact.right) if fact.op in "<≤" else (fact.right, fact.left)
            yield more >= less + _MARGIN
            yield from (less >= _MARGIN, more >= 2 * _MARGIN) if less.free and more.free else ()


def _cells(shape: Shape, scope: Valuation) -> Value:
    """An array of this shape, with a new variable for each entry."""
    if not shape:
        return Var()
    indices = range(1, length_of(shape[0].count, scope) + 1)
    return tuple(_cells(shape[1:], scope.counting(shape[0].index, Q(k))) for k in indices)


class _Draft:
    """One attempt at a point. The lengths of vectors come first, and then their entries."""

    def __init__(self, wanted: Inputs, model: Model, fixed: Point, chooser: Chooser) -> None:
        self.wanted, self.model, self.chooser = wanted, model, chooser
        self.values: dict[Sym, Value] = {s: as_rationals(x) for s, x in fixed.items()}
        self.taken: set[Number] = set()

    def complete(self) -> dict[Sym, Value] | None:
        stages = self._stages()
        with suppress(*FAILURES):
            if all(map(self._fill, stages)):
                scope = Valuation(self.model, self.values, self.values)
                current().guessed = False
                is_met = all(evaluate(fact, scope) == 1 for fact in self.wanted.facts)
                # A number that only looks whole at this precision does not meet its condition.
                if is_met and not current().guessed:
                    return self.values
        return None

    def _stages(self) -> list[list[Sym]]:
        """The symbols that have no value yet: first the sizes and indices, and then the rest."""
        wanted = self.wanted
        open_ = [symbol for symbol in wanted.symbols if symbol not in self.values]
        indices = free_in(index for used in wanted.indices.values() for index in used)
        scalars = [symbol for symbol in open_ if symbol not in wanted.vectors]
        shaping = [s for s in scalars if s in wanted.lengths]
        rows = [s for s in open_ if s in wanted.lengths and s in wanted.shapes]
        picks = [s for s in scalars if s in indices and s not in shaping]
        rest = sorted((s for s in open_ if s not in (*shaping, *rows, *picks)), key=self._rank)
        return [shaping, rows, picks, rest] if wanted.shapes else [shaping + picks, rest]

    def _rank(self, symbol: Sym) -> int:
        """Parameters come before the values of random variables, and parents before children."""
        names = list(self.model.random)
        return names.index(symbol.name) if symbol.name in names else -1

    def _shape(self, symbol: Sym) -> Value:
        if symbol not in self.wanted.vectors:
            return Var()
        scope = Valuation(self.model, self.values, self.values)
        if symbol in self.wanted.shapes:
            return _cells(self.wanted.shapes[symbol], scope)
        if (size := self.wanted.vectors[symbol]) is not None:
            return tuple(Var() for _ in range(length_of(size, scope)))
        used = [i for i in self.wanted.indices[symbol] if i.free <= self.values.keys()]
        least = 3 if len(used) == len(self.wanted.indices[symbol]) else 12
        return tuple(Var() for _ in range(max([least, *(length_of(i, scope) for i in used)])))

    def _fill(self, symbols: list[Sym]) -> bool:
        shapes = {symbol: self._shape(symbol) for symbol in symbols}
        rules = self._rules({**self.values, **shapes})
        cells = [(s, k, cell) for s, shape in shapes.items() for k, cell in enumerate(flat(shape))]
        uses: dict[Form, list[int]] = {cell: [] for _, _, cell in cells}
        for number, rule in enumerate(rules):
            for cell in variables(rule.form):
                uses[cell].append(number)
        ranged = {x: self._ranged(symbol, x, [rules[n] for n in uses[x]]) for symbol, _, x in cells}
        places: dict[Form, int] = {var: place for place, var in enumerate(ranged.values())}
        for number, rule in enumerate(rules):
            form = substitute(rule.form, {cell: ranged[cell] for cell in variables(rule.form)})
            rules[number] = Rule(rule.op, form).shortened(places)
        chosen: dict[Form, Value] = {}
        for symbol, place, cell in cells:
            tick()
            var = ranged[cell]
            active = [n for n in uses[cell] if var in variables(rules[n].form)]
            chosen[cell] = x = self._choose(symbol, place, var, [rules[n] for n in active])
            if x is None:
                return False
            for n in active:
                rules[n] = rules[n].after(var, x)
        self.values.update({symbol: substitute(shape, chosen) for symbol, shape in shapes.items()})
        return True

    def _rules(self, values: dict[Sym, Value]) -> list[Rule]:
        """What the conditions on these symbols ask of their entries."""
        scope = Valuation(self.model, values, values)
        facts = [*self.wanted.facts, *(_margins(self.wanted) if self.chooser.is_large else ())]
        return [rule for x in facts if x.free <= values.keys() for rule in rules_of(x, scope)]

    def _ranged(self, symbol: Sym, cell: Var, rules: list[Rule]) -> Var:
        """A variable with the range that the rules about this cell alone leave it."""
        own = [rule for rule in rules if rule.parts == 1]
        is_whole = any(rule.op == "whole" and rule.form is cell for rule in own)
        return Var(*allowed(own, cell), is_whole or symbol in self.wanted.lengths)

    def _offers(
        self,
        symbol: Sym,
        place: int,
        whole: bool,
        parts: int,
        ends: tuple[Number, Number],
        chooser: Chooser,
    ) -> Iterable[Number]:
        """Values to try between the ends, for one of `parts` numbers that an equation ties."""
        wanted, (low, high) = self.wanted, ends
        if order(low, high) == 0:
            return [low] if type(low) is Q else []
        if symbol in wanted.lengths and wanted.shapes:
            rank = sorted(s.name for s in wanted.lengths).index(symbol.name)
            return chooser.extents(rank + place, low, high)
        if whole and wanted.shapes and finite(low) and order(high, low + 4) < 0:
            categories = chooser.categories(low, high, place)
            return categories[:1] if parts == 1 and not chooser.attempt else categories
        if symbol in wanted.lengths:
            return chooser.lengths(low, high)
        if whole:
            return chooser.integers(low, high, parts)
        return chooser.reals(low, high, symbol in wanted.signed, parts)

    def _choose(self, symbol: Sym, place: int, var: Var, rules: list[Rule]) -> Number:
        low, high = allowed(rules, var)
        chooser = self.chooser.of(f"{symbol.name} {place}")
        if order(low, high) > 0:
            return None
        parts = max([1, *(r.parts for r in rules if r.op == "=")])
        offers = self._offers(symbol, place, var.whole, parts, (low, high), chooser)
        ties = (chooser.kind == "small" and not chooser.first) or symbol in self.wanted.lengths
        last = [rule for rule in rules if rule.form.variables == {var}]
        if not var.whole and any(rule.op == "whole" for rule in last):
            offers = chain(chooser.integers(low, high), offers, [NIL])
        first, again = tee(offers)  # A value that is taken is offered only after all the others.
        for x in chain((x for x in first if ties or x not in self.taken), again):
            with suppress(*FAILURES):
                inside = within(x, low, high)
                if inside and all(rule.met(substitute(rule.form, {var: x})) for rule in last):
                    if symbol not in self.wanted.lengths and symbol in self.wanted.needed:
                        self.taken.add(x)
                    return x
        return None
