"""A variable with a few values, given by the chance of each: P(θ = 0.2) = 1/4, P(θ = 0.5) = 3/4."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.errors import ModelError
from symbayes.model.families import BERNOULLI, CATEGORICAL
from symbayes.model.terms import ONE, ZERO, Idx, Sym, Term, Vec, add, equals, term
from symbayes.model.variables import Variable
from symbayes.printing import text
from symbayes.reader import syntax as s
from symbayes.reader.givens.sorting import Group
from symbayes.reader.shapes import density_head, subject_of
from symbayes.reader.spans import errors_in
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.written import label, lone, symbols_in


def take_in(m: Meaning, groups: Sequence[Group]) -> list[Group]:
    """Declare each variable that has only such a table, and give the groups without the tables."""
    stated = [(one, group) for group in groups if not group.evidence for one in group.statements]
    others = {label(x) for one, _ in stated if not _cells(one) for x in subject_of(one)}
    used: list[s.Statement] = []
    for name in dict.fromkeys(lone(cell.items[0]) for one, _ in stated for cell in _cells(one)):
        rows = [(x, g) for x, g in stated if {lone(c.items[0]) for c in _cells(x)} == {name}]
        if name in others or m.scope.knows(name) or sum(len(_cells(x)) for x, _ in rows) < 2:
            continue
        table: list[tuple[Term, Term]] = []
        for row, group in rows:
            with m.setting(text=group.text), errors_in(group.text):
                table += [(m.scalar(x.items[1]), m.scalar(row.sides[-1])) for x in _cells(row)]
        _declare(m, Sym(name), table)
        values = {label(cell.items[1]) for row, _ in rows for cell in _cells(row)}
        used += [row for row, _ in rows] + [x for x, _ in stated if _lists(x, name) == values]
    kept = [[one for one in group.statements if one not in used] for group in groups]
    return [replace(x, statements=tuple(own)) for x, own in zip(groups, kept, strict=True)]


def _cells(statement: s.Statement) -> list[s.Related]:
    """Each θ = v of P(θ = v) = … = p, where v is a number."""
    if set(statement.signs) != {"="} or density_head(statement.sides[-1]):
        return []
    halves = [density_head(side) or ([], []) for side in statement.sides[:-1]]
    found = [of[0] for of, given in halves if len(of) == 1 and not given]
    cells = [x for x in found if s.relates(x, "=") and not symbols_in(x.items[1])]
    return cells if len(cells) == len(halves) and all(lone(x.items[0]) for x in cells) else []


def _lists(statement: s.Statement, name: str) -> set[str]:
    """The values in θ ∈ {0.2, 0.5}."""
    if statement.signs != ("∈",) or lone(statement.sides[0]) != name:
        return set()
    return set(map(label, s.listed(s.inside(statement.sides[1]))))


def _declare(m: Meaning, symbol: Sym, table: list[tuple[Term, Term]]) -> None:
    """Values other than 0 and 1, or 1 to K, are picked by a category that is made up for them."""
    chances = {getattr(value, "value", value): chance for value, chance in table}
    if len(chances) < len(table):
        raise ModelError(f"a value of {text(symbol)} is given two probabilities")
    if [value for value, _ in table] in ([ZERO, ONE], [ONE, ZERO]):
        m.scope.assume(equals(add(*chances.values()), ONE))
        m.scope.add(Variable(symbol, BERNOULLI(chances[1])))
        return
    dist = CATEGORICAL(Vec(tuple(chances.values())))
    if [value for value, _ in table] == [term(n + 1) for n in range(len(table))]:
        m.scope.add(Variable(symbol, dist))
        return
    case = Sym(f"{symbol.name}_case")
    m.scope.add(Variable(case, dist))
    m.scope.define(symbol, Idx(Vec(tuple([value for value, _ in table])), case))
    m.notes.append(f"{text(case)} numbers the values of {text(symbol)} in the order given")
