"""A table in which a rule fails, written for a reader."""

from fractions import Fraction
from math import lcm
from typing import Any

from gmpy2 import mpq

from symbayes.model import general as g
from symbayes.model.quantities import Stat
from symbayes.model.terms import Sym, Term
from symbayes.numeric.tables.table import MAIN, Number, Table, Values
from symbayes.numeric.tables.trials import Trial
from symbayes.printing import text
from symbayes.verification.verdicts.verdict import Counterexample

_MOST_NAMED_CELLS = 8


def _is_event(variable: Term) -> bool:
    """Whether the name is a capital, as that of an event is."""
    return not getattr(g.root_of(variable), "name", "")[:1].islower()


def counterexample(trial: Trial) -> Counterexample:
    table, relation = trial.table, trial.relation
    of_events = not relation.has(Stat, g.Total) and all(
        _is_event(place.variable) and place.variable == place.value
        for place in g.places_of(relation)
    )
    point = {text(size): mpq(n) for size, n in trial.sizes.items()}
    parts = [_listed(point)]
    for name in table.masses:
        head = text(Sym(name)) if name != MAIN else "P" if of_events else "p"
        cells = _cells(table, name, head, of_events)
        is_short = len(cells) <= _MOST_NAMED_CELLS
        parts.append(_listed(cells) if is_short else _in_one_row(table, name, head))
        point |= cells
    others = {} if of_events and len(cells) <= _MOST_NAMED_CELLS else _other_values(trial)
    left, right, finding = _shown(trial.left), _shown(trial.right), ""
    if trial.moved:
        first, second = _at({x: table.point[x] for x in trial.moved}), _at(trial.moved)
        finding = f"the ratio of the sides is {left} at {first}, but {right} at {second}"
    exact: dict[str, Any] = {name: Fraction(str(x)) for name, x in (point | others).items()}
    where = ", ".join(filter(None, [*parts, _listed(others)]))
    return Counterexample(exact, where, left, right, finding)


def _cells(table: Table, measure: str, head: str, of_events: bool) -> dict[str, Number]:
    def shown(variable: Term, x: Number) -> str:
        if of_events:
            return text(variable) if x == table.point[variable] else f"¬{text(variable)}"
        return f"{text(variable)}={x}"

    return {
        f"{head}({', '.join(map(shown, table.values, outcome))})": mass
        for outcome, mass in table.masses[measure].items()
    }


def _in_one_row(table: Table, measure: str, head: str) -> str:
    masses = table.masses[measure].values()
    whole = lcm(*[int(mass.denominator) for mass in masses])
    sets = [f"{{{', '.join(map(str, values))}}}" for values in table.values.values()]
    cells = " × ".join(sets) if len(set(sets)) > 1 else f"{sets[0]} each"
    row = " ".join(str(mass * whole) for mass in masses)
    names = ", ".join(map(text, table.values))
    return f"{head}({names}) = ({row})/{whole} on {cells} (the last varies fastest)"


def _other_values(trial: Trial) -> dict[str, Number]:
    """The free values, the constants, and the values of unknown functions."""
    table, relation = trial.table, trial.relation
    summed = {x.place.value for x in relation.find(g.Total)}
    constants = [x for x in g.symbols_of(relation) if x not in table.values and x not in summed]
    symbols = [x for x in (*g.unaveraged(relation), *constants) if x not in (trial.moved or ())]
    return {text(symbol): table.point[symbol] for symbol in symbols} | {
        f"{text(Sym(name))}({', '.join(map(_shown, args))})": x
        for (name, args), x in table.functions.items()
    }


def _listed(values: dict[str, Number]) -> str:
    return ", ".join(f"{name} = {x}" for name, x in values.items())


def _at(point: Values) -> str:
    return _listed({text(symbol): x for symbol, x in point.items()})


def _shown(x: Number) -> str:
    return str(x) if isinstance(x, mpq) and x.denominator < 10**6 else f"{float(x):.6g}"
