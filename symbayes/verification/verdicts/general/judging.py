"""The outcome of one link: a proof by the normal form, or else what the tables say."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, islice, product

from symbayes.errors import InternalError
from symbayes.kernel import prove_rule
from symbayes.model import general as g
from symbayes.model import terms as t
from symbayes.model.parts import is_call, swapped, unique
from symbayes.model.quantities import Prob, Stat
from symbayes.model.substitution import substitute
from symbayes.model.terms import Relation, Sym, Term
from symbayes.numeric.tables.drawing import PLAIN_SEEDS
from symbayes.numeric.tables.table import is_close
from symbayes.numeric.tables.trials import Trial, trials
from symbayes.printing import text
from symbayes.reader.general.rules import Rule
from symbayes.verification.verdicts.general.counterexamples import counterexample
from symbayes.verification.verdicts.general.unsaid import unconditional, unsaid
from symbayes.verification.verdicts.rounding import decimals
from symbayes.verification.verdicts.verdict import Outcome, fault

_EQUATION_SEEDS, _INEQUALITY_SEEDS, _ENOUGH = 10, 40, 4
_PIECEWISE = ("abs", "min", "max")
_ROUNDING = 0.03
_FREE_CONSTANTS = frozenset(map(Sym, "abcdk"))
_ANY_INDEX = tuple(map(Sym, "ijt"))


@dataclass(frozen=True)
class Judgement:
    """`doubts` say why a failure may be no error. `is_rule` is false for a fact about one model."""

    outcome: Outcome
    doubts: tuple[str, ...] = ()
    is_rule: bool = True


def judge(relation: Relation, rule: Rule, explain: bool = True) -> Judgement:
    space = rule.space
    places = g.places_of(t.Vec(tuple(filter(g.is_numerical, space.facts))))
    of_events = bool(places) and all(place.variable == place.value for place in places)
    if any(map(g.is_numerical, space.facts)):
        if trial := _fixing(relation, rule):
            return _by_value(relation, rule, trial)
        if not any(trials(t.equals(1, 1), space, range(_EQUATION_SEEDS))):
            reason = "no distribution was found that meets the givens"
            return Judgement(Outcome(relation, "undecided", reason), (), of_events)
    if not relation.has(Prob, Stat):
        return Judgement(Outcome(relation, "undecided", "it is no rule of probability"), (), False)
    if proved := _proved(relation, rule):
        return Judgement(proved)
    if lack := _one_sided(relation, space):
        lack = "the givens do not fix its value" if of_events else lack
        return Judgement(Outcome(relation, "undecided", lack), (), of_events)
    return _by_tables(relation, rule, explain)


def _by_tables(relation: Relation, rule: Rule, explain: bool) -> Judgement:
    """Refute or confirm the relation in random joint distributions."""
    space = rule.space
    agreed: list[Trial] = []
    seeds = range(_EQUATION_SEEDS if relation.op in ("=", "∝") else _INEQUALITY_SEEDS)
    for trial in trials(relation, space, seeds):
        if not trial.holds:
            return _failed(relation, rule, trial, explain)
        agreed += [trial] * trial.generic
    # One size alone does not tell n from 2.
    is_varied = any(not one.sizes or one.sizes != agreed[0].sizes for one in agreed)
    kinks = [x for x in relation.walk() if is_call(x, *_PIECEWISE)]
    has_kink = any(not isinstance(x.args[0], Sym) or space.variables(x) for x in kinks)
    is_identity = relation.op in ("=", "∝") and not has_kink
    if len(agreed) >= _ENOUGH and is_varied and is_identity and _tables_are_generic(space):
        reason = f"it holds in {len(agreed)} random joint tables"
        free = unique(x for x in relation.find(t.Idx) if x.index in relation.free)
        apart = [
            f"{text(x.index)} ≠ {text(y.index)}"
            for x, y in combinations(free, 2)
            if x.root == y.root
        ]
        return Judgement(_under((*rule.provisos, *apart), Outcome(relation, "confirmed", reason)))
    reason = "neither a proof nor a counterexample was found"
    return Judgement(Outcome(relation, "undecided", reason))


def _fixing(relation: Relation, rule: Rule) -> Trial | None:
    """A trial of an equation with a number on one side, if the givens fix the other side too."""
    other, number = sorted((relation.left, relation.right), key=lambda side: not side.free)
    if relation.op != "=" or number.free:
        return None
    found = list(trials(relation, rule.space, range(_EQUATION_SEEDS)))
    values = [one.left if other is relation.left else one.right for one in found]
    if not found or not all(is_close(value, values[0]) for value in values):
        return None
    facts = rule.space.facts
    is_generic = all(
        (g.is_numerical(x) and x.has(Prob)) or isinstance(x, g.Impossible) for x in facts
    )
    exact = t.equals(other, t.Num(Fraction(str(values[0]))))
    is_fixed = is_generic and len(found) >= _ENOUGH and all(x.generic for x in found[PLAIN_SEEDS:])
    space = rule.space.assuming(*_instances(relation, rule))
    if not other.free or is_fixed or prove_rule(exact, space):
        return found[0]
    return None


def _by_value(relation: Relation, rule: Rule, trial: Trial) -> Judgement:
    if trial.holds:
        agreed = Outcome(relation, "confirmed", "it holds in each table that meets the givens")
        return Judgement(_proved(relation, rule) or agreed)
    is_near = abs(trial.left - trial.right) < _ROUNDING * abs(trial.left)
    for decimal in sorted(decimals(relation), key=lambda one: not one.alone):
        is_right = decimal.numeral in relation.right.walk()
        side, value = (relation.right, trial.left) if is_right else (relation.left, trial.right)
        ends = [swapped(side, {decimal.numeral: t.Num(end)}) for end in decimal.ends]
        low, high = sorted(map(trial.table.value, ends))
        if decimal.alone and low <= value < high:
            return Judgement(Outcome(relation, "confirmed", "it holds to the digits shown"))
        if not decimal.alone and decimal.figures > 1 and is_near:
            reason = "the sides differ, but perhaps only by rounding"
            return Judgement(Outcome(relation, "undecided", reason))
    return _failed(relation, rule, trial, explain=False)


def lacks_model(relation: Relation, rule: Rule) -> bool:
    """Whether a link could only be a definition, or a fact about one distribution."""
    if any(map(g.is_numerical, rule.space.facts)) and _fixing(relation, rule):
        return False
    return not relation.has(Prob, Stat) or bool(_one_sided(relation, rule.space))


def _proved(relation: Relation, rule: Rule) -> Outcome | None:
    space = rule.space.assuming(*_instances(relation, rule))
    discrete, provisos = space.assuming(g.Discrete()), rule.provisos
    theorem = prove_rule(relation, discrete if rule.discrete else space)
    if theorem is None and not rule.discrete and relation.op in ("≤", "≥"):
        theorem = prove_rule(relation, discrete)
        provisos += ("the variables are discrete",)
    if theorem is None:
        return None
    for trial in islice(trials(relation, space, (2, 5, 4)), 1):
        if not trial.holds:
            raise InternalError(f"{text(relation)} was proved, but fails {counterexample(trial)}")
    reason = "it holds for every joint distribution"
    reason += " that meets the givens" if rule.space.facts else ""
    return _under(provisos, Outcome(relation, "proved", reason, lemmas=theorem.lemmas))


def _instances(relation: Relation, rule: Rule) -> Iterator[Term]:
    """Each given about any entry, such as Xᵢ, at the indices that the relation names."""
    named = unique(x.index for x in relation.find(t.Idx) if x.index.free <= relation.free)
    common = [x for x in rule.constants if not g.unaveraged(x.left)]
    for fact, letter in product((*rule.space.facts, *common), _ANY_INDEX):
        if letter in fact.free and {x.index.free for x in fact.find(t.Idx)} == {letter.free}:
            yield from (substitute(fact, {letter: x}) for x in (letter, *named))
    for fact in (x for x in rule.space.facts if isinstance(x, g.IndependentEntries)):
        entries = [t.Vec((fact.root[x],)) for x in named if isinstance(x, t.Num)]
        if len(entries) > 1:
            yield g.Independent(tuple(entries), fact.given)


def _under(provisos: tuple[str, ...], outcome: Outcome) -> Outcome:
    if not provisos:
        return outcome
    return replace(outcome, status="conditional", reason=f"it holds if {' and '.join(provisos)}")


def _tables_are_generic(space: g.Space) -> bool:
    """Whether the tables have no property that the facts do not imply."""
    kinds = {g.Impossible if isinstance(x, g.Impossible) else x for x in space.facts}
    signs = [x for x in kinds if isinstance(x, Relation) and x.op != "="]
    shaping = kinds - {x for x in signs if len(set(filter(space.is_random, g.unaveraged(x)))) < 2}
    return len(shaping) <= 1 and not any(isinstance(x, Relation) for x in shaping)


def _one_sided(relation: Relation, space: g.Space) -> str:
    """Why the relation is a definition or a fact about one distribution, if it is."""
    sides = (relation.left, relation.right)
    for side, other in (sides, sides[::-1]):
        if not side.has(Prob, Stat):
            is_bare = isinstance(other, Prob | Stat | g.Under) and relation.op in ("=", "∝")
            if side not in (t.ZERO, t.ONE, t.Neg(t.ONE)) or (
                is_bare and not _is_telling(other, space)
            ):
                return "it is about one distribution, which is not given"
        known = {*map(g.root_of, g.symbols_of(other)), *_names(other, space)}
        for name in sorted(_names(side, space) - known, key=text):
            return f"nothing says what {text(name)} stands for"
        if isinstance(side, g.Under) and side.name not in [
            x.name for x in other.walk() if isinstance(x, g.Under)
        ]:
            return f"it defines {text(side)}"
    left, right = ({g.root_of(x) for x in space.variables(side)} for side in sides)
    subjects = {g.root_of(x) for x in space.variables(unconditional(relation))}
    subjects -= {g.root_of(x) for x in space.variables(t.Vec(space.facts))}
    if subjects & left - right and subjects & right - left:
        return "its sides are about different variables"
    return ""


def _is_telling(quantity: Term, space: g.Space) -> bool:
    """Whether the givens, or a quantity's own form, could make it 0 or 1."""
    symbols = list(g.symbols_of(t.Vec(getattr(quantity, "args", ()))))
    return bool(space.facts) or (len(set(symbols)) < len(symbols) and not quantity.has(Prob))


def _names(side: Term, space: g.Space) -> set[Term]:
    """The constants and functions that could have a meaning. a, b and c stand for any number."""
    values = {x.value for x in g.places_of(side)}
    counters = {x.var for x in side.walk() if isinstance(x, t.Sum | t.Prod)}
    ends = [x.high.free for x in side.walk() if isinstance(x, t.Sum | t.Prod | g.Entries)]
    names = {g.root_of(x) for x in g.symbols_of(side) if x not in values and not space.is_random(x)}
    names |= {Sym(x.name) for x in side.find(g.Applied)}
    in_moments = {x for stat in side.walk() if isinstance(stat, Stat) for x in stat.free}
    return names - counters.union(*ends) - (in_moments & _FREE_CONSTANTS)


def _failed(relation: Relation, rule: Rule, trial: Trial, explain: bool) -> Judgement:
    guesses = rule.guesses
    if rule.constants and not guesses:
        strict = trials(relation, rule.space.assuming(*rule.constants), range(_EQUATION_SEEDS))
        if failure := next((x for x in strict if not x.holds), None):
            trial = failure
        else:
            same = " and ".join(text(x.left) for x in rule.constants)
            guesses = (f"the givens may mean that there is only one value of {same}",)
    if guesses:
        reason = f"it fails as it was read, but {guesses[0]}"
        return Judgement(Outcome(relation, "undecided", reason), guesses)
    refuted = Outcome(relation, "refuted", fault(relation), counterexample=counterexample(trial))
    if not explain or not (found := unsaid(relation, rule.space)):
        return Judgement(refuted)
    doubt = f"it holds if {found.words}"
    if found.customary and not (_states_independence(rule.space) and "⊥" in found.words):
        return Judgement(Outcome(relation, "undecided", f"{doubt}, which is not given"), (doubt,))
    return Judgement(refuted, (doubt,))


def _states_independence(space: g.Space) -> bool:
    """Whoever states one independence is taken to have stated all that are assumed."""
    return any(isinstance(fact, g.Independent) and fact.given for fact in space.facts)
