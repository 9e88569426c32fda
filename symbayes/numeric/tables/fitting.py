"""Change a table so that stated probabilities, means and variances have their values."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from math import isqrt, prod
from typing import NamedTuple

from flint import fmpq, fmpq_mat
from gmpy2 import mpq

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate
from symbayes.model import general as g
from symbayes.model import terms as t
from symbayes.model.quantities import At, Prob, Stat
from symbayes.model.terms import Term
from symbayes.numeric.tables.table import MAIN, Number, Table

_ROUNDS, _GRID = 60, 10**6


class _Share(NamedTuple):
    """The outcomes `inside` have this part of the mass of themselves and those `outside`."""

    inside: list[int]
    outside: list[int]
    part: Number

    def impose(self, masses: list[Number]) -> None:
        groups = self.inside, self.outside
        totals = [sum([masses[place] for place in group]) for group in groups]
        for group, total, part in zip(groups, totals, (self.part, 1 - self.part), strict=True):
            for place in group if total else ():
                masses[place] *= part * sum(totals) / total

    def row(self, count: int) -> list[Number]:
        weights = dict.fromkeys(self.inside, 1 - self.part) | dict.fromkeys(
            self.outside, -self.part
        )
        return [weights.get(place, mpq(0)) for place in range(count)]


def fitted(table: Table, facts: Sequence[Term]) -> Table:
    """The table after an attempt to meet each fact that equates a quantity with a number."""
    stated = [(x.left, mpq(table.value(x.right))) for x in facts if g.is_numerical(x)]
    chances = [(x, value) for x, value in stated if isinstance(x, Prob)]
    for quantity, value in stated:
        match quantity:
            case Stat("var" | "sd", (x,), ()) if len(table.values.get(x, ())) == 2 and value > 0:
                spread = value if quantity.name == "var" else value**2
                low = -mpq(isqrt(spread.numerator), isqrt(spread.denominator))
                table = _moved(table, x, (low, -spread / low))
                chances.append((Prob((_lowest(table, x),)), spread / (low**2 + spread)))
    chances += _of_covariances(table, stated, dict(chances))
    if chances:
        table = _with_chances(table, sorted(chances, key=lambda pair: len(pair[0].given)))
    for quantity, value in stated:
        match quantity:
            case Stat("mean", (x,)) if x in table.values:
                shift = value - table.value(quantity)
                table = _moved(table, x, [one + shift for one in table.values[x]])
    return table


def _of_covariances(
    table: Table, stated: Sequence[tuple[Term, Number]], known: dict[Prob, Number]
) -> Iterator[tuple[Prob, Number]]:
    """For two variables with two values each, a covariance fixes the chance of the lowest pair."""
    for quantity, value in stated:
        pair = quantity.args if isinstance(quantity, Stat) and quantity.name == "cov" else ()
        cell = tuple([_lowest(table, x) for x in pair if x in table.values])
        if len(cell) == 2 and all(Prob((x,)) in known for x in cell):
            area = prod(table.values[x][1] - table.values[x][0] for x in pair)
            yield Prob(cell), prod(known[Prob((x,))] for x in cell) + value / area


def _lowest(table: Table, variable: Term) -> At:
    return At(variable, t.Num(Fraction(str(table.values[variable][0]))))


def _moved(table: Table, variable: Term, values: Sequence[Number]) -> Table:
    """With other values for one variable, each as likely as the one that it replaces."""
    new = dict(zip(table.values[variable], values, strict=True))
    at = list(table.values).index(variable)
    masses = {
        name: {(*o[:at], new[o[at]], *o[at + 1 :]): mass for o, mass in cells.items()}
        for name, cells in table.masses.items()
    }
    point = table.point | {variable: new[table.point[variable]]}
    return Table(table.values | {variable: tuple(values)}, point, table.random, masses)


def _with_chances(table: Table, chances: Sequence[tuple[Prob, Number]]) -> Table:
    """One round of proportional fitting is exact for a prior and likelihoods."""
    if not all(0 <= part <= 1 for _, part in chances):
        raise CannotEvaluate("no table was found that meets the givens")
    cells = table.masses[MAIN]
    outcomes = [dict(zip(table.values, cell, strict=True)) for cell in cells]

    def where(*events: Term) -> list[int]:
        whole = g.AllOf(events)
        return [n for n, one in enumerate(outcomes) if table.happens(whole, one, table.point)]

    shares = [
        _Share(where(*x.of, *x.given), where(g.Not(g.AllOf(x.of)), *x.given), part)
        for x, part in chances
    ]
    masses = list(cells.values())
    for share in shares:
        share.impose(masses)
    rows = [share.row(len(masses)) for share in shares]
    if any(sum(x * mass for x, mass in zip(row, masses, strict=True)) for row in rows):
        rough = [float(mass) for mass in masses]
        for share in shares * _ROUNDS:
            tick()
            share._replace(part=float(share.part)).impose(rough)
        masses = _solution(rows, [mpq(round(mass * _GRID), _GRID) for mass in rough])
    if min(masses) < 0:
        raise CannotEvaluate("no table was found that meets the givens")
    changed = table.masses | {MAIN: dict(zip(cells, masses, strict=True))}
    return replace(table, masses=changed, _margins={})


def _solution(rows: Sequence[Sequence[Number]], near: Sequence[Number]) -> list[Number]:
    """Masses that add to 1 and meet the equations exactly. Only the largest are changed."""
    order = sorted(range(len(near)), key=lambda place: -near[place])
    system = [*[[*[row[n] for n in order], 0] for row in rows], [1] * (len(near) + 1)]
    reduced, rank = fmpq_mat([[fmpq(str(x)) for x in row] for row in system]).rref()
    found = list(near)
    for line in reduced.tolist()[:rank]:
        *weights, total = (mpq(str(x)) for x in line)
        used = [(place, x) for place, x in zip(order, weights, strict=True) if x]
        if not used:
            raise CannotEvaluate("the givens contradict each other")
        found[used[0][0]] = total - sum(x * near[place] for place, x in used[1:])
    return found
