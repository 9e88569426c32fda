"""Find what an author may have left unsaid, under which a formula that fails would hold."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, islice, permutations

from symbayes.kernel.probability.rules import follows
from symbayes.model import general as g
from symbayes.model import terms as t
from symbayes.model.parts import outermost, unique
from symbayes.model.quantities import At, Prob, Stat, mean
from symbayes.model.substitution import replaced
from symbayes.model.terms import Relation, Sym, Term, equals
from symbayes.numeric.tables.table import is_close
from symbayes.numeric.tables.trials import Trial, trials
from symbayes.printing import text
from symbayes.printing.names import GREEK

_SEEDS, _POSITIVE_SEEDS = (2, 3, 4), (1, 2, 4, 5, 7)
_MOST_CANDIDATES, _MOST_SETS = 40, 120
_Factor = tuple[tuple[Term, ...], tuple[Term, ...]]
_APART = g.AllIndependent()
_NEUTRAL = re.compile("[xyzwuvabcXYZWUVABCEFG]")
_DATA = frozenset({"y", "D", "Dcal"})
_LABELS = re.compile("[mMHI]|Mcal|Hcal|alpha|beta|eta|lambda|phi|gamma")


@dataclass(frozen=True)
class Unsaid:
    """An assumption in words. It is `customary` if authors usually leave it out."""

    words: str
    customary: bool


def unsaid(relation: Relation, space: g.Space) -> Unsaid | None:
    """The first assumption that mends the relation. One that makes a term vanish mends nothing."""
    variables = _variables(relation, space)
    positive = [trial.holds for trial in trials(relation, space, _POSITIVE_SEEDS)]
    if relation.op == "=" and len(positive) > 2 and all(positive):
        return Unsaid("no value is negative", False)
    is_apart = _mends(relation, space, _APART, whole=False)
    if is_apart and (found := _independence(relation, space)):
        return found
    for facts, found in _others(relation, space, variables):
        # An independence that was turned down must not come back beside another assumption.
        if not (is_apart and _APART in facts) and _mends(relation, space, *facts):
            return found
    return _exact_approximation(relation, space) or _linked_moments(relation, space)


def _linked_moments(relation: Relation, space: g.Space) -> Unsaid | None:
    """Moments of X on one side and of θ on the other, as follow from E[X | θ] = θ."""
    sides = (relation.left, relation.right)
    left, right = ({x for of, _ in _factors(equals(side, 0), space) for x in of} for side in sides)
    if relation.has(Prob) or not left or not right or left == right:
        return None
    names = sorted(map(text, left | right))
    is_model = any(getattr(x, "name", "") in GREEK for x in left | right)
    return Unsaid(f"a model ties {' to '.join(names)} in that way", is_model)


def _exact_approximation(relation: Relation, space: g.Space) -> Unsaid | None:
    """That q(z) is the posterior, as in the E step, or the prior."""
    others = list(dict.fromkeys(x for x in relation.find(g.Under)))
    if len(others) != 1:
        return None
    of = others[0].density.of
    free = set(g.unaveraged(relation))
    rest = [x for x in dict.fromkeys(g.places_of(relation)) if x.value in free and x not in of]
    for density in dict.fromkeys([Prob(of, tuple(rest)), Prob(of)]):
        exact = replaced(relation, {others[0]: density})
        if isinstance(exact, Relation) and _mends(exact, space):
            return Unsaid(text(t.equals(others[0], density)), False)
    return None


def _variables(relation: Relation, space: g.Space) -> list[Term]:
    """The variables, with an array in place of entries that a letter picks."""
    variables = space.variables(relation)
    arrays = {
        g.root_of(x) for x in variables if x.free - {g.root_of(x)} or isinstance(x, g.Entries)
    }
    return list(dict.fromkeys(g.root_of(x) if g.root_of(x) in arrays else x for x in variables))


def _arrays(relation: Relation, space: g.Space) -> list[Sym]:
    plain = space.variables(relation)
    return [x for x in _variables(relation, space) if isinstance(x, Sym) and x not in plain]


def _mends(relation: Relation, space: g.Space, *facts: Term, whole: bool = True) -> bool:
    count = 0
    for trial in trials(relation, space.assuming(*facts), _SEEDS):
        if not trial.holds or (whole and _loses_term(trial)):
            return False
        count += 1
    return count > 1


def _loses_term(trial: Trial) -> bool:
    """Whether a probability or a moment that is written out is 0, other than one equated with 0."""
    sides = (trial.relation.left, trial.relation.right)
    if t.ZERO in sides:
        return False
    parts = [part for side in sides for part in outermost(side, Prob, Stat, g.Total, g.Under)]
    return any(is_close(trial.table.value(part), 0 * trial.left) for part in parts)


def _independence(relation: Relation, space: g.Space) -> Unsaid | None:
    variables, factors = _variables(relation, space), _factors(relation, space)
    offered = dict.fromkeys(_candidates(factors, variables, _arrays(relation, space)))
    summed = {x.place.variable for x in relation.find(g.Total)}
    denied = [x for x in offered if _is_denied(x, factors, summed)]
    candidates = [x for x in offered if x not in denied][:_MOST_CANDIDATES]
    for fact in candidates:
        if _mends(relation, space, fact):
            is_customary = _is_customary(relation, space, variables) and not _ignores_data(fact)
            return Unsaid(_in_words(fact), is_customary)
    is_small = len(space.variables(relation)) == len(variables) <= 3
    has_runs = relation.has(g.Entries, t.Sum, t.Prod, g.Under)
    if is_small and not has_runs and any(_mends(relation, space, x) for x in denied):
        return None
    if not _mends(relation, space, _APART):
        return None
    plain = [fact for fact in candidates if isinstance(fact, g.Independent)]
    words = f"enough of {', '.join(map(text, variables))} and their parts are independent"
    for pair in islice(combinations(plain, 2), _MOST_SETS):
        if follows(relation, space.assuming(*pair)):
            words = " and ".join(map(_in_words, pair))
            break
    return Unsaid(words, _is_customary(relation, space, variables))


def unconditional(term: Term) -> Term:
    """The term without what its quantities are given."""
    return (replace(term, given=()) if isinstance(term, Prob | Stat) else term).map(unconditional)


def _factors(relation: Relation, space: g.Space) -> list[_Factor]:
    """What each quantity is of and what it is given. Those that are given most come first."""
    variables = _variables(relation, space)

    def named(terms: tuple[Term, ...]) -> tuple[Term, ...]:
        found = space.variables(t.Vec(terms))
        return unique(x if x in variables else g.root_of(x) for x in found)

    factors = [
        (named(x.of if isinstance(x, Prob) else tuple(map(unconditional, x.args))), named(x.given))
        for x in relation.walk()
        if isinstance(x, Prob | Stat)
    ]
    return sorted(dict.fromkeys(factors), key=lambda factor: -len(factor[1]))


def _is_denied(fact: Term, factors: list[_Factor], summed: set[Term]) -> bool:
    """Whether the fact says that b does not matter to a, though the formula sums p(a | b) over b,
    or has p(a | b) and no p(a).

    A label or hyperparameter, which has no density of its own, may be kept or dropped at will.
    """
    if not isinstance(fact, g.Independent):
        return False
    subjects = {x for of, _ in factors for x in of}
    written = {(frozenset(of), frozenset(given)) for of, given in factors}
    known = frozenset(fact.given)
    return any(
        of <= set(one.items)
        and known < given
        and ((of, known) not in written or given - known <= summed)
        for of, given in written
        for one, other in permutations(fact.groups, 2)
        if given - known <= subjects & set(other.items)
    )


def _candidates(factors: list[_Factor], variables: list[Term], arrays: list[Sym]) -> Iterator[Term]:
    """That what a quantity is of depends on nothing but what it is given. Weakest come first."""
    for of_, given in factors:
        yield from (g.IndependentEntries(x, given) for x in arrays if x in of_ and x not in given)
    for size in (1, 2, 3):
        for of_, given in factors:
            rest = [x for x in variables if x not in (*of_, *given)]
            for others in combinations(rest, size) if of_ and not set(of_) & set(given) else ():
                yield g.Independent((t.Vec(of_), t.Vec(others)), given)
    subjects = unique(x for of, _ in factors for x in of)
    labels = tuple([x for x in variables if x not in subjects])
    if subjects and labels:
        yield g.Independent((t.Vec(subjects), t.Vec(labels)))
    if len(variables) > 2:
        yield g.Independent(tuple([t.Vec((x,)) for x in variables]))


def _in_words(fact: Term) -> str:
    if not isinstance(fact, g.IndependentEntries):
        return text(fact)
    given = f" given {', '.join(map(text, fact.given))}" if fact.given else ""
    return f"the {text(fact.root[Sym('i')])} are independent{given}"


def _ignores_data(fact: Term) -> bool:
    """Whether it says that the data y tell nothing of θ, which no model assumes."""
    if not isinstance(fact, g.Independent) or fact.given:
        return False
    names = [{getattr(g.root_of(x), "name", "") for x in group.items} for group in fact.groups]
    return any("theta" in one and other & _DATA for one, other in permutations(names, 2))


def _is_customary(relation: Relation, space: g.Space, variables: list[Term]) -> bool:
    """Authors leave out the independence in a model, of data, parameters and labels.

    They state it for plain events and variables, such as A and B or x, y and z.
    """
    names = [getattr(x, "name", "") for x in variables]
    is_plain = all(map(_NEUTRAL.fullmatch, names)) and variables == space.variables(relation)
    is_stated = any(isinstance(fact, g.Independent | g.IndependentEntries) for fact in space.facts)
    if is_plain:
        has_weights = not relation.has(Stat) and "w" in names
        return has_weights and len(variables) > 2 and not is_stated
    is_conditional = any(isinstance(x, Prob | Stat) and x.given for x in relation.walk())
    if len(variables) == 2 and variables == space.variables(relation) and is_conditional:
        return any(map(_LABELS.fullmatch, names))
    return True


def _others(
    relation: Relation, space: g.Space, variables: list[Term]
) -> Iterator[tuple[list[Term], Unsaid]]:
    """Like distributions, disjoint or exhaustive events, flat priors and means of 0."""
    if variables != space.variables(relation):
        words = "the entries are independent and identically distributed"
        entries: list[Term] = [g.IndependentEntries(x, (), True) for x in _arrays(relation, space)]
        yield [_APART, *entries], Unsaid(words, True)
    yield from _named_values(relation)
    yield from _partitions(relation, variables)
    priors = {x.variable for p in relation.find(Prob) if not p.given for x in p.of}
    given = {x.variable for p in relation.find(Prob) for x in p.given}
    lacking = [x for x in variables if x in given - priors and not relation.has(Stat)]
    for size in (1, 2, 3):
        for some in combinations(lacking[:5], size):
            flat = Unsaid(f"the distribution of {', '.join(map(text, some))} is flat", False)
            yield [g.Flat(some)], flat
            if len(variables) > 2:
                yield [g.Flat(some), _APART], flat
    if relation.has(Stat) and not relation.has(Prob):
        yield from _of_moments(relation, space, variables)


def _of_moments(
    relation: Relation, space: g.Space, variables: list[Term]
) -> Iterator[tuple[list[Term], Unsaid]]:
    binary = [g.Not(g.AnyOf((At(x, t.ZERO), At(x, t.ONE)))) for x in space.variables(relation)]
    if len(binary) == len(variables) and not relation.has(t.Sum, t.Prod):
        yield list(map(g.Impossible, binary)), Unsaid("the only values are 0 and 1", False)
    for some in (*[[x] for x in variables], variables):
        zero: list[Term] = [t.equals(mean(x), 0) for x in some]
        yield zero, Unsaid(" and ".join(map(text, zero)), False)


def _named_values(relation: Relation) -> Iterator[tuple[list[Term], Unsaid]]:
    """That a variable which is given several numbers, as in Z = 0 and Z = 1, takes no others."""
    named: dict[Term, list[Term]] = {}
    for place in dict.fromkeys(g.places_of(relation)):
        if isinstance(place.value, t.Num) and place.variable.free <= relation.free:
            named.setdefault(place.variable, []).append(place)
    named = {variable: places for variable, places in named.items() if len(places) > 1}
    facts: list[Term] = [g.Impossible(g.Not(g.AnyOf(tuple(x)))) for x in named.values()]
    if facts:
        words = f"no other value is taken by {' or '.join(map(text, named))}"
        yield facts, Unsaid(words, True)
        yield [*facts, _APART], Unsaid(f"{words}, and enough is independent", True)


def _partitions(relation: Relation, variables: list[Term]) -> Iterator[tuple[list[Term], Unsaid]]:
    summed = {x.place.value for x in relation.find(g.Total)}
    valued = {x.variable for x in g.places_of(relation) if x.variable != x.value}
    events: list[At] = [
        x
        for x in dict.fromkeys(g.places_of(relation))
        if x.value not in summed
        and x.variable in variables
        and (_is_event(x) or x.variable in valued)
    ][:6]
    for size in range(2, min(len(events), 4) + 1):
        for some in combinations(events, size):
            apart: list[Term] = [g.Impossible(g.AllOf(pair)) for pair in combinations(some, 2)]
            listed = f"{', '.join(map(text, some[:-1]))} and {text(some[-1])}"
            yield apart, Unsaid(f"{listed} are disjoint", False)
            whole = [*apart, g.Impossible(g.Not(g.AnyOf(some)))]
            words = f"exactly one of {listed} happens"
            yield whole, Unsaid(words, True)
            group = unique(x.variable for x in some)
            rest = [t.Vec((x,)) for x in variables if x not in group]
            if len(rest) > 1:
                both = [*whole, g.Independent(tuple(rest), group)]
                yield both, Unsaid(f"{words} and the rest are independent given which", True)


def _is_event(place: At) -> bool:
    name = getattr(g.root_of(place.variable), "name", "")
    return (
        place.variable != place.value
        or place.variable != Sym(name)
        or not (len(name) == 1 and name.islower())
    )
