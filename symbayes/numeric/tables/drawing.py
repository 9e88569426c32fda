"""Draw a table that meets the stated facts. The first seeds give the plainest numbers."""

from collections.abc import Sequence
from itertools import combinations, product
from math import prod
from random import Random

from gmpy2 import mpq

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate, TooLarge
from symbayes.model import general as g
from symbayes.model import terms as t
from symbayes.model.parts import unique
from symbayes.model.quantities import Prob, Stat, at
from symbayes.model.terms import Term
from symbayes.numeric.tables.fitting import fitted
from symbayes.numeric.tables.table import MAIN, Masses, Number, Table, Values, is_close

_MOST_CELLS = 512
PLAIN_SEEDS = 2


def draw(claim: Term, facts: Sequence[Term], random: set[Term], seed: int) -> Table:
    """A table for a claim and facts with no indices. It raises `CannotEvaluate` if it finds none.

    Only the seeds 3, 6, 9 and so on give negative numbers.
    """
    whole = t.Vec((claim, *facts))
    table = _empty(whole, random, seed)
    if prod(map(len, table.values.values())) > _MOST_CELLS:
        raise TooLarge("there are too many variables for a table")
    relations = [fact for fact in facts if isinstance(fact, t.Relation)]
    for fact in relations:
        if fact.op in (">", "≥") and fact.left in table.point.keys() - table.values.keys():
            table.point[fact.left] = abs(table.point[fact.left])
    shaping = [_as_independence(fact, table) for fact in facts]
    table.masses[MAIN] = _masses(table, shaping, seed)
    for name in dict.fromkeys(part.name for part in whole.walk() if isinstance(part, g.Under)):
        table.masses[name] = _masses(table, [x for x in facts if x == g.AllIndependent()], seed)
    table = fitted(table, facts)
    for fact in relations:
        if isinstance(fact.right, t.Sym) and fact.right not in table.values:
            table.point[fact.right] = table.value(fact.left)
    if not all(_meets(table, fact) for fact in facts):
        raise CannotEvaluate("no table was found that meets the givens")
    return table


def _empty(whole: Term, random: set[Term], seed: int) -> Table:
    """The values of the variables and of the other symbols, with no masses yet."""
    rng = Random(seed)
    symbols = list(dict.fromkeys(g.symbols_of(whole)))
    variables = [symbol for symbol in symbols if symbol in random]
    places = list(dict.fromkeys(g.places_of(whole)))
    summed = {total.place.value for total in whole.find(g.Total)}
    size = 3 if seed >= PLAIN_SEEDS and seed % 2 and len(variables) <= 4 else 2
    pool = [0, 1, *range(2, 12)] if seed < PLAIN_SEEDS else rng.sample(range(1, 13), 12)
    if seed >= PLAIN_SEEDS and seed % 3 == 0:
        pool[0] = -pool[0]
    table = Table({}, {}, rng)
    for variable in variables:
        named = [x.value for x in places if x.variable == variable]
        _add_variable(table, variable, named, summed - {variable}, size, pool)
    for place, symbol in enumerate(symbols):
        plain = 2 + sum(one not in random for one in symbols[:place])
        is_negative = seed % 3 == 0 and (seed == 3 or (plain + seed) % 2 == 0)
        drawn = rng.randint(2, 19) * (-1 if is_negative else 1)
        table.point.setdefault(symbol, mpq(plain if seed < PLAIN_SEEDS else drawn))
    return table


def _add_variable(
    table: Table, variable: Term, named: list[Term], summed: set[Term], size: int, pool: list[int]
) -> None:
    """Give it at least `size` values, and another one to each symbol that is `named` as a value."""
    fixed = [mpq(x.value) for x in named if isinstance(x, t.Num)]
    free = [x for x in named if not isinstance(x, t.Num) and x not in summed]
    count = max(size, len(fixed) + len(set(free) - {variable}) + 1)
    values = sorted(unique([*fixed, *map(mpq, pool)])[:count])
    table.values[variable] = tuple(values)
    spare = [x for x in reversed(values) if x not in fixed]
    for place, symbol in enumerate(unique([*free, *named, variable])):
        if not isinstance(symbol, t.Num):
            table.point.setdefault(symbol, spare[place % len(spare)])


def _as_independence(fact: Term, table: Table) -> Term:
    """Cov(X, Y) = 0 may hold if the variables are independent, and p(x) = c if X is uniform."""
    if not isinstance(fact, t.Relation) or fact.op != "=" or not fact.has(Prob, Stat):
        return fact
    if isinstance(fact.left, Prob) and isinstance(fact.right, t.Sym):
        return g.Flat(tuple([x.variable for x in g.places_of(t.Vec(fact.left.of))]))
    variables = [x for x in dict.fromkeys(g.symbols_of(fact)) if x in table.values]
    if len(variables) < 2 or _is_chance(fact):
        return fact
    return g.Independent(tuple([t.Vec((x,)) for x in variables]))


def _is_chance(fact: Term) -> bool:
    return g.is_numerical(fact) and isinstance(fact.left, Prob)


def _masses(table: Table, facts: Sequence[Term], seed: int) -> Masses:
    variables = list(table.values)
    outcomes = list(product(*table.values.values()))
    most = 4 if seed < PLAIN_SEEDS else 97
    if any(isinstance(fact, g.Independent | g.AllIndependent | g.Flat) for fact in facts):
        weights = _by_network(table, facts, seed, most)
    else:
        weights = [mpq(table.random.randint(1, most)) for _ in outcomes]
    excluded = g.AnyOf(tuple([fact.event for fact in facts if isinstance(fact, g.Impossible)]))
    bounds = [x for x in facts if isinstance(x, t.Relation) and not x.has(Prob, Stat, g.Total)]
    for place, outcome in enumerate(outcomes if excluded.events or bounds else ()):
        named = dict(zip(variables, outcome, strict=True))
        is_within = all(_holds(table, bound, named) for bound in bounds)
        if not is_within or table.happens(excluded, named, table.point):
            weights[place] = mpq(0)
    if not (total := sum(weights)):
        raise CannotEvaluate("the givens leave no outcome")
    return {outcome: weight / total for outcome, weight in zip(outcomes, weights, strict=True)}


def _by_network(table: Table, facts: Sequence[Term], seed: int, most: int) -> list[Number]:
    """Each variable given those before it, less the ones that it is independent of.

    For one independence, every distribution that meets it has this form.
    """
    stated = [fact for fact in facts if isinstance(fact, g.Independent)]
    flat = [x for fact in facts if isinstance(fact, g.Flat) for x in fact.variables]
    turn = seed % max(len(stated), 1)
    first = [
        x
        for fact in stated[turn:] + stated[:turn]
        for x in (*fact.given, *[item for group in fact.groups for item in group.items])
    ]
    order = list(dict.fromkeys([*flat, *first, *table.values]))
    apart = _apart(table, facts, order, seed)
    alike = {x.items[0]: fact for fact in stated if fact.identical for x in fact.groups}
    parents = {
        x: alike[x].given
        if x in alike
        else [y for y in order[:n] if frozenset((x, y)) not in apart]
        for n, x in enumerate(order)
    }
    rows: dict[tuple[Term, tuple[Number, ...]], list[int]] = {}

    def chance(x: Term, outcome: dict[Term, Number]) -> Number:
        key = alike.get(x, x), tuple([outcome[y] for y in parents[x]])
        if key not in rows:
            rows[key] = [1 if x in flat else table.random.randint(1, most) for _ in range(16)]
        values = table.values[x]
        return mpq(rows[key][values.index(outcome[x])], sum(rows[key][: len(values)]))

    tick()
    named = [dict(zip(table.values, x, strict=True)) for x in product(*table.values.values())]
    return [prod([chance(x, outcome) for x in order], start=mpq(1)) for outcome in named]


def _apart(
    table: Table, facts: Sequence[Term], order: list[Term], seed: int
) -> set[frozenset[Term]]:
    """The pairs of variables with no arrow between them."""
    stated = [fact for fact in facts if isinstance(fact, g.Independent)]
    groups = [pair for fact in stated for pair in combinations(fact.groups, 2)]
    apart = {frozenset(pair) for one, other in groups for pair in product(one.items, other.items)}
    if len(stated) > 1 and seed % 2:
        apart |= {frozenset(x) for x in combinations(order, 2) if table.random.random() < 0.4}
    if g.AllIndependent() in facts:
        apart |= set(map(frozenset, combinations(order, 2)))
    return apart


def _holds(table: Table, fact: t.Relation, values: Values) -> bool:
    point = {**table.point, **values}
    return compares(fact.op, table.value(fact.left, point), table.value(fact.right, point))


def _holds_throughout(table: Table, fact: t.Relation) -> bool:
    """Whether it holds at the table's point, and at all values of the variables left free in it."""
    owners = {x: x for x in table.values} | {x.value: x.variable for x in g.places_of(fact)}
    free = [x for x in unique(g.unaveraged(fact)) if x in owners and not _is_chance(fact)]
    variables = [owners[x] for x in free]
    cells = [cell for cell, mass in table.margin(MAIN, variables).items() if mass]
    cells = list(product(*[table.values[x] for x in variables])) if fact.has(Prob) else cells
    points = [dict(zip(free, cell, strict=True)) for cell in cells]
    return all(_holds(table, fact, point) for point in ({}, *points))


def _meets(table: Table, fact: Term) -> bool:
    if isinstance(fact, t.Relation):
        return _holds_throughout(table, fact)
    if not isinstance(fact, g.Independent):
        return True
    laws = [table.margin(MAIN, (*x.items, *fact.given)) for x in fact.groups if fact.identical]
    if any(law != laws[0] for law in laws):
        return False
    given, groups = at(*fact.given), [at(*group.items) for group in fact.groups]
    apart = t.Mul(tuple([Prob(group + given) for group in groups]))
    together = Prob(sum(groups, given)) * Prob(given) ** max(len(groups) - 1, 0)
    variables = list(dict.fromkeys(g.symbols_of(fact)))
    return len(groups) < 2 or all(
        table.value(apart - together, dict(zip(variables, cell, strict=True))) == 0
        for cell in product(*[table.values[x] for x in variables])
    )


def compares(op: str, left: Number, right: Number) -> bool:
    if is_close(left, right):
        return op in ("=", "≤", "≥")
    return op == "≠" or op in (("<", "≤") if left < right else (">", "≥"))
