"""Sums over plates as a person writes them: constants in front, and counts by name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from symbayes.derivation.presentation.rearranging import factors, fraction, times
from symbayes.kernel.algebra import Scope, forms, signs
from symbayes.kernel.algebra.forms import Form
from symbayes.model import functions as f
from symbayes.model.arrays import split_entry
from symbayes.model.model import Model
from symbayes.model.parts import is_call
from symbayes.model.plates import over_plates
from symbayes.model.substitution import substitute
from symbayes.model.terms import (
    ONE,
    Add,
    Binder,
    Call,
    Idx,
    Neg,
    Num,
    Pow,
    Prod,
    Seq,
    Sum,
    Sym,
    Term,
    equals,
)
from symbayes.model.variables import Plate
from symbayes.printing import text

Gaps = Mapping[Sym, tuple[Term, ...]]


def as_tests(term: Term) -> Term:
    """The term with 1[zᵢ = k] for each δ(k, zᵢ)."""
    if is_call(term, "delta"):
        return f.indicator(equals(*sorted(term.args, key=lambda side: not side.has(Idx))))
    return term.map(as_tests) if term.has(Call) else term


@dataclass(frozen=True)
class Repeated:
    """The product of `body` over some `ranges`, where the `tests` hold, less the term at `less`."""

    body: Term
    ranges: tuple[Prod, ...] = ()
    tests: tuple[Term, ...] = ()
    less: Mapping[Sym, Term] = field(default_factory=dict)
    gap: tuple[Term, ...] = ()

    @staticmethod
    def of(factor: Term, gaps: Gaps) -> Repeated:
        """A factor from the kernel taken apart. A weight becomes a term that is left out."""
        ranges = []
        while isinstance(factor, Prod):
            ranges.append(factor.over(ONE))
            factor = factor.body
        powers = factors(factor.exponent)[0] if isinstance(factor, Pow) else []
        if not powers or not all(split_entry(x)[0] in gaps or x.has(Call) for x in powers):
            return Repeated(factor, tuple(ranges))
        tests = tuple([as_tests(x) for x in powers if isinstance(x, Call)])
        found = Repeated(factor.children()[0], tuple(ranges), tests)
        for weight in (x for x in powers if isinstance(x, Idx)):
            found = found._without(weight.indices, gaps[weight.root])  # type: ignore[index]
        return found

    def _without(self, path: Sequence[Term], gap: tuple[Term, ...]) -> Repeated:
        less = {i: j for i, j in zip(path, gap, strict=True) if i != j and isinstance(i, Sym)}
        if len(less) > 1:
            return replace(self, less=less, gap=gap)
        ranges = [replace(x, skip=(less[x.var],)) if x.var in less else x for x in self.ranges]
        return replace(self, ranges=tuple(ranges), gap=gap)

    def scope(self, outer: Scope) -> Scope:
        for ranged in self.ranges:
            outer = outer.inside(replace(ranged, skip=()))
        return outer

    def product(self, body: Term) -> Term:
        if body == ONE:
            return ONE
        whole = each = body ** times(*self.tests) if self.tests else body
        for ranged in reversed(self.ranges):
            whole = ranged.over(whole)
        return whole / substitute(each, self.less) if self.less else whole

    def total(self, body: Term) -> Term:
        whole = each = times(*self.tests, body)
        for ranged in reversed(self.ranges):
            count = ranged.high - len(ranged.skip) if ranged.skip else ranged.high
            is_constant = ranged.var not in whole.free
            whole = times(count, whole) if is_constant else Sum(whole, *ranged.fields()[1:])
        return whole - substitute(each, self.less) if self.less else whole

    def constant_and_rest(self, scope: Scope, value: Form) -> tuple[Term, Term]:
        """A value for each index as the part that is the same for all, and the part that is not."""
        if value.part is None:
            return ONE, as_tests(scope.write(value))
        constant = value
        for ranged in self.ranges:
            constant = forms.separate(constant.part, ranged.var)[0] if constant.part else constant
        rest = value * constant**-1
        sign = scope.sign(rest)
        is_minus = not signs.definite(sign) and constant.part and constant.part.coeff < 0
        if rest.number is None and (is_minus or not sign & signs.POSITIVE):
            constant, rest = -constant, -rest
        squares = (x for x in self.body.find(Pow) if isinstance(x.base, Add))
        as_typed = next((x for x in squares if scope.form(x) == rest), None)
        return scope.write(constant), as_typed or as_tests(scope.write(rest))


def scaled(constant: Term, total: Term) -> Term:
    """The product as one fraction, with its sign in front."""
    if isinstance(constant, Neg):
        return Neg(scaled(constant.arg, total))
    if isinstance(constant, Num):
        if constant.value < 0:
            return Neg(scaled(Num(-constant.value), total))
        return constant if total == ONE else times(constant, total)
    above, below = factors(constant)
    if total.has(Sum) and below:
        return times(fraction(above, below), total)
    return fraction([total, *above], below)


@dataclass
class Counts:
    """Names for counts, such as nₖ and n_dk^(−di), with the `values` that they stand for."""

    model: Model
    values: dict[Sym, Term] = field(default_factory=dict)

    def name(self, total: Term, indices: Sequence[Plate], gap: tuple[Term, ...]) -> Term:
        """The name of a count that depends on some of these indices."""
        own = [plate for plate in indices if plate.index in total.free]
        value = over_plates(Seq, total, own)
        alike = (name for name, old in self.values.items() if _outline(old) == _outline(value))
        name = next(alike, None) or self._new_name(gap)
        self.values.setdefault(name, value)
        return name[tuple([plate.index for plate in own])]

    def _new_name(self, gap: tuple[Term, ...]) -> Sym:
        taken = {*(s.name for s in self.model.symbols), *(s.name[0] for s in self.values)}
        taken |= {plate.index.name for v in self.model.variables for plate in v.plates}
        spare = (f"n_{number}" for number in range(1, len(self.values) + 2))
        letter = next(x for x in (*"nNmMc", *spare) if x not in taken)
        return Sym(f"{letter}^-{''.join(map(text, gap))}" if gap else letter)


def _outline(value: Term) -> list[object]:
    """What tells one count from another, whatever it calls its indices."""
    bound: list[Term] = [part.var for part in value.walk() if isinstance(part, Binder)]
    leaves = [part for part in value.walk() if not part.children()]
    return [bound.index(leaf) if leaf in bound else leaf for leaf in leaves]
