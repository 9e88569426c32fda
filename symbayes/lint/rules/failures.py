"""The evidence about a step whose sides differ by algebra.

Sides may differ and the step be right, by a fact that is not on the page: a value put for a symbol,
a term that is zero, two quantities that are equal. So a slip counts only if no such fact mimics it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from symbayes.lint.algebra.atoms import (
    Moment,
    Optimum,
    Root,
    Total,
    Unknown,
    atoms_in,
    decimals,
    name_of,
    names_in,
    size,
)
from symbayes.lint.algebra.comparing import Comparison, Repair, Step, compare
from symbayes.lint.algebra.definitions import key_of
from symbayes.lint.algebra.reading import Terms
from symbayes.lint.algebra.shapes import shapes_of
from symbayes.lint.algebra.slips import Slip
from symbayes.lint.algebra.values import is_computed
from symbayes.lint.context import asides, wording
from symbayes.lint.context.table import Binding
from symbayes.lint.rules import arithmetic
from symbayes.lint.rules.attempts import Attempt, idle_slopes, outcome_of, repairs_of
from symbayes.lint.rules.bindings import solved
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.usual_facts import is_true_of_bits
from symbayes.lint.rules.weighing import Evidence
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.parts import signed_factors
from symbayes.model.substitution import replaced
from symbayes.model.supports import Integers
from symbayes.model.terms import Idx, Term

_TELLING_SIZE = 9
_LONG = 20
_MOST_TRUSTED = 3
_REMAINDER = re.compile(r"[oO](?:cal)?(?:_\{\w+\})?")
_DIAGONAL = ("D", "Psi")
BINARY = Integers(t.ZERO, t.ONE)
_SPECIAL = ("gamma", "beta", "vector_beta", "binomial", "factorial", "digamma", "polygamma")


def is_piecewise(part: Term) -> bool:
    return isinstance(part, t.Call) and part.name in ("abs", "min", "max")


def _keeps_optimum(optimum: Optimum, slip: Slip) -> bool:
    """Whether the slip only bends an objective of one term, or goes into the weight λ of one."""
    is_single = not any(isinstance(x, t.Add | t.Sum) for x, _ in signed_factors(optimum.body))
    has_weight = any(name.startswith("lambda") for name in names_in(optimum.body) - {*optimum.over})
    return (slip.kind == "power" and is_single) or (slip.kind == "two" and has_weight)


def restates(link: Link, binding: Binding) -> bool:
    """Whether the step gives another formula for what the binding defined."""
    own = solved(link.terms[0], t.ONE) if link.starts_at_head else None
    return own is not None and key_of(own.head) in (key_of(one.head) for one in binding.meanings)


@dataclass
class Failure:
    link: Link
    attempt: Attempt
    terms: Terms | None = None
    """The reading that the attempt is in, if that is not the usual one."""

    @cached_property
    def comparison(self) -> Comparison:
        return compare(self.attempt.step)

    @property
    def sides(self) -> tuple[Term, Term]:
        """The sides as they are written."""
        return self.attempt.step.left, self.attempt.step.right

    @property
    def strangeness(self) -> int:
        return sum(map(len, self.comparison.strays))

    @property
    def has_values(self) -> bool:
        return any(one.kind == "value" for one in self.attempt.bindings)

    def evidence(self) -> Evidence:
        link, step = self.link, self.attempt.step
        least = _TELLING_SIZE - 2 * any(side.has(t.Sum, Moment) for side in self.sides)
        is_small = sum(map(size, self.comparison.sides)) < least and not self._is_identity
        is_weak = is_small or self.is_arithmetic
        is_exact = self._is_identity or (
            link.is_first and self._has_no_solution and not self._is_negated
        )
        is_exact |= self.is_arithmetic and not arithmetic.is_loose(link, self.comparison)
        is_complete = not self.strangeness and self.comparison.is_evaluated and not self._is_patchy
        is_derived = is_complete and not is_weak and self._is_derived
        is_derived = is_derived and bool(self.possible or not self._may_be_of_bits)
        is_slope = is_complete and not is_weak and self._is_worked_slope
        is_unsampled = self._has_sign_variable or self._differs_in_remainders
        return Evidence(
            complete=is_complete,
            stated=is_exact and not step.meanings,
            mended=bool(self.telling) and not is_weak,
            hinted=is_derived or is_slope or (bool(self.possible) and not is_weak),
            doubted=self._has_stale_values or self._may_be_equation(is_exact),
            excused=link.site.is_excused or self.is_no_claim or is_unsampled,
        )

    @property
    def _may_be_of_bits(self) -> bool:
        """Whether it would hold if its symbols could only be 0 or 1."""
        is_power = any(one.slip.kind == "power" for one in self._slips)
        return is_power or is_true_of_bits(self.attempt.step)

    @property
    def _has_sign_variable(self) -> bool:
        """Whether a symbol is said to be −1 or 1, which no sample point is."""
        names = map(asides.sign_variable, self.link.site.passage.beside())
        return not self.link.symbols.isdisjoint(names)

    @property
    def _differs_in_remainders(self) -> bool:
        """Whether the sides agree apart from terms such as o(h) and O(1/n)."""
        calls = (one for side in self.sides for one in side.find(Unknown))
        zeros: dict[Term, Term] = {one: t.ZERO for one in calls if _REMAINDER.fullmatch(one.name)}
        if not zeros:
            return False
        left, right = (replaced(side, zeros) for side in self.sides)
        return outcome_of(replace(self.attempt.step, left=left, right=right)) == "agree"

    @cached_property
    def possible(self) -> list[Repair]:
        """The slips that are not just a value put for a symbol, or a constant left out."""
        return list(filter(self._is_possible, self._slips))

    @cached_property
    def _slips(self) -> Sequence[Repair]:
        step, (before, after) = self.attempt.step, map(len, self.comparison.strays)
        is_mendable = not before or not after or before == after == 1 or step.up_to
        if not is_mendable or self.link.site.is_excused or self.is_no_claim:
            return []
        return repairs_of(step, self.terms or self.link.site.terms)

    @cached_property
    def telling(self) -> list[Repair]:
        return list(filter(self._is_telling, self.possible))

    @property
    def rounded_value(self) -> str | None:
        """The left side's value to as many places as the right one has, if that is a numeral."""
        if not self.is_arithmetic or any(one.slip.kind == "sign" for one in self.possible):
            return None
        return arithmetic.rounded_like(self.comparison, self.link.right.text)

    def _is_possible(self, repair: Repair) -> bool:
        slip, side = repair.slip, self.sides[repair.side]
        if self.is_arithmetic and slip.kind not in ("sign", "operation", "symbol"):
            return False
        is_guessed = self.attempt.step.up_to and not self._is_proportion
        if slip.kind in ("symbol", "letter") and is_guessed:
            return False  # It may only take out the variable, which we have guessed.
        if repair.side == 0 and self._is_left_confirmed:
            return False
        is_offset = slip.kind in ("one", "symbol")
        is_offset |= slip.kind == "two" and not all(map(names_in, self.sides))
        if slip.kind == "factor" or (slip.old is side and is_offset):
            return False
        return slip.is_likely(side) and not self._is_mimicked(repair)

    def _is_mimicked(self, repair: Repair) -> bool:
        """Whether a fact that was left unsaid would have the same effect as the slip."""
        slip, (before, after) = repair.slip, self.comparison.strays
        if slip.kind == "exchange":  # The two may be alike, or the step be about a symmetry.
            return self.sides[repair.side].has(Moment, Unknown, t.Integral) or self.link.is_first
        if slip.kind == "letter":  # One that cancels may have been given the value 0.
            own = names_in(slip.new) - names_in(self.sides[1 - repair.side])
            arrays = self.comparison.space.shapes.matrices
            own -= names_in(self.comparison.sides[1 - repair.side]) if own <= arrays else set()
            return bool(own) and not self.attempt.step.up_to
        if any(_keeps_optimum(one, slip) for one in self.sides[repair.side].find(Optimum)):
            return True
        if slip.kind == "symbol" and self._is_no_substitute(slip.new):
            return True
        if slip.kind == "symbol":
            is_averaged = self.sides[repair.side].has(Moment) and name_of(slip.old) not in after
            is_valued = (before and not self.sides[0].has(t.Deriv)) or (after and not repair.side)
            return bool(
                is_averaged or is_valued or self._is_patchy or isinstance(slip.old, Unknown)
            )
        if slip.kind == "power" and self._may_be_idempotent(slip.old):
            return any(getattr(one, "exponent", None) == t.TWO for one in (slip.old, slip.new))
        is_zero = t.ZERO in self.link.site.terms.sides and not self.sides[0].has(t.Deriv)
        if is_zero and self._rescales(repair):
            return True
        matrices = self.comparison.space.shapes.matrices  # Bars around one are its determinant.
        parts = (filter(is_piecewise, side.walk()) for side in self.comparison.sides)
        pieces = {sum(names_in(x).isdisjoint(matrices) for x in found) for found in parts}
        is_diagonal = slip.kind == "order" and not names_in(slip.old).isdisjoint(_DIAGONAL)
        is_diagonal &= isinstance(slip.old, t.Mul)
        return is_diagonal or (slip.kind in ("sign", "order", "power") and len(pieces) > 1)

    def _is_no_substitute(self, symbol: Term) -> bool:
        """Whether it is the very symbol that the step is for, or our name for an unstated count."""
        own = solved(self.sides[0], t.ONE)
        counts = (total.high for side in self.sides for total in side.find(t.Sum))
        is_unstated = name_of(symbol) not in self.link.symbols and symbol in counts
        return is_unstated or (own is not None and own.head == symbol)

    def _may_be_idempotent(self, term: Term) -> bool:
        """Whether the term has a matrix, or a variable that is 0 or 1."""
        laws = filter(None, (self.link.site.table.law(name.rstrip("_")) for name in names_in(term)))
        is_binary = any(one.support == BINARY for law in laws for one in law.families)
        passage = self.link.site.passage
        is_binary |= any(one.support == BINARY for at in passage.topics for one in at.families)
        is_binary |= bool(wording.BINARY.search(passage.around))
        as_written = shapes_of(self.sides, self.attempt.step.shapes)
        matrices = as_written.matrices | self.comparison.space.shapes.matrices
        return is_binary or bool(names_in(term) & matrices)

    def _rescales(self, repair: Repair) -> bool:
        """Whether the slip only multiplies a side by a number, which is fair if that side is 0."""
        side = self.sides[repair.side]
        names = frozenset(names_in(side))
        scaled = Step(repair.slip.undone(side), side, self.attempt.step.meanings, "factor", names)
        return outcome_of(scaled) == "agree"

    def _is_telling(self, repair: Repair) -> bool:
        slip, meanings = repair.slip, self.attempt.step.meanings
        if not self.link.is_first and self._only_repeats(repair):
            return False
        if slip.kind in ("two", "one", "number", "letter"):
            return len(meanings) < _MOST_TRUSTED
        if slip.kind != "symbol" or isinstance(slip.old, t.Num):
            return True
        if name_of(slip.old) in self.comparison.strays[1]:
            if not self.link.is_first:
                return len(meanings) < _MOST_TRUSTED
            return self.link.left.name is None and not meanings
        is_plain = not meanings and not any(side.has(Moment, Unknown) for side in self.sides)
        return is_plain and (repair.side == 1 or name_of(slip.old) == name_of(slip.new))

    def _only_repeats(self, repair: Repair) -> bool:
        """Whether the repaired step would have the same thing written on both sides."""
        return repair.slip.undone(self.sides[repair.side]) == self.sides[1 - repair.side]

    @cached_property
    def _is_left_confirmed(self) -> bool:
        """Whether the left side equals the one before it, so that no slip can be in it."""
        return self.link.places is not None and self.link.places[0] in self.link.site.confirmed

    @property
    def _is_proportion(self) -> bool:
        return self.link.sign == "∝" or self.link.site.density is not None

    @property
    def _is_patchy(self) -> bool:
        return self.link.left.patchy or self.link.right.patchy

    @cached_property
    def is_arithmetic(self) -> bool:
        return not any(names_in(side) or side.has(Moment, Total) for side in self.comparison.sides)

    @property
    def _is_derived(self) -> bool:
        """Whether it is a later step between closed formulas, in which little can be hidden."""
        sides = self.comparison.sides
        is_closed = all(is_computed(part) for side in sides for part in side.walk())
        # A sum that goes may have a value that the text has given, as ∑ yⱼ = n.
        sums = [side.has(t.Sum, t.Prod) for side in sides]
        is_plain = not self.attempt.step.meanings and not self.comparison.space.shapes
        table = self.link.site.table
        totals = (one for one in (*table.local, *table.conditions) if "=" in one.text)
        is_plain &= not any(
            one.kind == "condition" and one.names <= self.link.symbols for one in totals
        )
        # Other entries, as xₜ₋₂ for xₜ₋₁, may come from a recurrence.
        entries = [{x for x in atoms_in(side) if isinstance(x, Idx)} for side in sides]
        is_plain &= sums[0] or entries[0] == entries[1]
        return is_plain and is_closed and sums[0] == sums[1] and not self.link.is_first

    @property
    def _is_worked_slope(self) -> bool:
        """Whether it differentiates a closed formula nearby, and not just up to scale."""
        step, passage = self.attempt.step, self.link.site.passage
        is_closed = all(is_computed(x) for side in self.comparison.sides for x in side.walk())
        is_near = all(one.is_near(passage) for one in self.attempt.bindings)
        if not (isinstance(step.left, t.Deriv) and is_closed and is_near) or step.up_to:
            return False
        if step.right.has(t.Deriv) or idle_slopes(self.comparison.sides):
            return False
        entries = frozenset(name for name in names_in(self.comparison.sides[1]) if name[-1] == "_")
        scaled = replace(step, up_to="factor", variables=entries or names_in(step.left.var))
        return outcome_of(scaled) == "differ"

    @property
    def _is_negated(self) -> bool:
        """Whether one side is minus the other, as where a symmetry shows that both are 0."""
        return outcome_of(Step(self.sides[0], -self.sides[1])) == "agree"

    @cached_property
    def _has_no_solution(self) -> bool:
        """Whether each side is a fixed multiple of the other, so that it cannot be an equation."""
        step = self.attempt.step
        is_closed = all(is_computed(part) for side in self.sides for part in side.walk())
        if not is_closed or step.meanings or step.up_to or self.strangeness or self.is_arithmetic:
            return False
        if any(map(decimals, self.sides)) or self.comparison.space.shapes or self.link.left.name:
            return False
        scaled = replace(step, up_to="factor", variables=names_in(step.left))
        return self.link.right.name is None and outcome_of(scaled) == "agree"

    @cached_property
    def _is_identity(self) -> bool:
        """Whether both sides are special functions or integrals of plain symbols."""
        is_open = any(side.has(Unknown, Moment, Idx, Total) for side in self.sides)
        is_special = all(any(map(_is_special, side.walk())) for side in self.sides)
        return self.link.is_first and is_special and not is_open and not self.attempt.step.up_to

    @property
    def _has_stale_values(self) -> bool:
        """Whether it rests on numbers that may be from another example."""
        is_rounded = self.is_arithmetic or any(map(decimals, self.comparison.sides))
        return self.has_values and (is_rounded or self.link.is_first)

    @cached_property
    def is_no_claim(self) -> bool:
        """Whether it is approximate, is to be solved, gives a symbol a new meaning, or is about
        a family that we do not know."""
        link, written = self.link, self.comparison.sides
        is_relative = link.site.is_unusual and any(side.has(Density) for side in written)
        fixed = [not names_in(side) for side in self.sides]
        is_total = any(side.has(t.Integral, t.Sum) for side in written)
        is_set = (link.is_first or fixed[0]) and fixed[0] != fixed[1] and not is_total
        head = link.site.terms.sides[0]
        is_set |= self.sides[1] == t.ZERO and head is not None and head.has(t.Deriv)
        earlier = [one for one in self.attempt.bindings if restates(link, one)]
        is_long = size(self.sides[1]) >= (_LONG if link.is_first else _TELLING_SIZE)
        is_new = not all(is_long and one.is_near(link.site.passage) for one in earlier)
        # Two formulas for one symbol, with nothing else put in, are compared as echoes.
        is_new |= bool(earlier) and len(self.attempt.step.meanings) == 1
        # The variance at p = 1/2 may be written Var(p).
        is_new |= self.has_values and any(side.has(Moment) for side in self.sides)
        return is_relative or is_set or is_new or (link.sign == "≈" and not self.is_arithmetic)

    def _may_be_equation(self, is_exact: bool) -> bool:
        """Whether the link may hold only at special values, or give a symbol a new meaning."""
        link, (left, right), meanings = self.link, self.sides, self.attempt.step.meanings
        if any(restates(link, one) for one in self.attempt.bindings):
            return True
        is_symbol = solved(left, t.ONE) is not None and not link.left.asked
        if not link.is_first:
            return is_symbol and not self._is_left_confirmed and not meanings
        if self._has_no_solution:
            return False
        is_row = any(one.value.has(Root) for one in meanings)
        if (is_symbol and not is_row) or self._is_relation:
            return True
        is_rule = isinstance(left, Moment) and right.has(Moment) and not self.strangeness
        is_put = (link.site.passage.assumed or t.ZERO in self.sides) and not is_rule
        return is_put and not is_exact and not meanings

    @property
    def _is_relation(self) -> bool:
        """Whether its sides are one edit apart as written, or differ only by a symbol's name."""
        sides, step = self.sides, self.attempt.step
        if any(map(self._only_repeats, self.possible)):
            return True
        is_worked_out = sides[0].has(t.Deriv, t.Integral) or bool(self.link.left.asked)
        is_worked_out = is_worked_out or any(one.value.has(Root) for one in step.meanings)
        kinds = {one.slip.kind for one in self.possible}
        return kinds == {"symbol"} and not self.strangeness and not is_worked_out


def _is_special(part: Term) -> bool:
    is_function = isinstance(part, t.Call) and part.name in _SPECIAL
    return is_function or isinstance(part, t.Integral)
