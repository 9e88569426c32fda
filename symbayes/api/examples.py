"""Worked examples: the formula, the numbers put in, the exact value and its decimal."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import prod

from symbayes import budget, numeric
from symbayes.api.numerals import DIGITS, decimal_step, is_readable, rounded
from symbayes.api.unrolling import written_out
from symbayes.api.values import LONGEST_VECTOR, is_short, stating, with_values
from symbayes.derivation.presentation.tidying import tidy
from symbayes.errors import CannotDerive, OutOfTime, TooLarge
from symbayes.kernel.algebra import Scope, holds
from symbayes.kernel.argument import Argument, Chain, Step, Text
from symbayes.model import terms as t
from symbayes.model.family import Dist
from symbayes.model.indices import index_ranges
from symbayes.model.model import Model
from symbayes.model.parts import free_in
from symbayes.model.quantities import QUANTITIES, Stat
from symbayes.model.substitution import substitute
from symbayes.model.terms import Relation, Sym, Term
from symbayes.printing import text
from symbayes.printing.levels import as_shown
from symbayes.printing.phrases import listed
from symbayes.printing.typesetter import digits

_MOST_TERMS = 12
_MOST_ROWS = 24
_SECONDS_TO_SIMPLIFY = 1


@dataclass(frozen=True)
class Example:
    """`answer` is the value of the first result: a vector, if that has a free index."""

    blocks: tuple[Text | Chain, ...]
    results: tuple[Relation, ...]
    answer: Term
    conditions: tuple[Term, ...]


def worked_example(argument: Argument, values: Mapping[Sym, Term]) -> Example:
    model, known = with_values(argument, values)
    sheet = _Sheet(model.assuming(*argument.conditions), dict(known))
    for formula in argument.results:
        sheet.name_parts(formula.right)
    found: dict[Term, list[Relation]] = {}
    for formula in argument.results:
        cases = _cases(argument, formula, sheet)
        # A second form of a result is worth working out once, but not for each entry.
        if formula.left not in found or len(cases) == 1:
            aside = any(formula.left == named.symbol for named in argument.model.definitions)
            shown = not found or not (aside or sheet.known.keys().isdisjoint(formula.right.free))
            if len(cases) > _MOST_ROWS and len(cases[0]) == 1:
                worked = [sheet.tabulate(formula, cases)]
            else:
                worked = [sheet.work(substitute(formula, case), shown=shown) for case in cases]
            found.setdefault(formula.left, worked)
    results = [result for group in found.values() for result in group]
    first = tuple(result.right for result in found[argument.results[0].left])
    left = [substitute(c, sheet.known) for c in argument.conditions if holds(c, model) is None]
    left = [c for c in left if not c.free <= sheet.listed_indices]
    blocks: tuple[Text | Chain, ...] = (introduction(argument, values, known, left), *sheet.chains)
    return Example(
        blocks, tuple(results), first[0] if len(first) == 1 else t.Vec(first), tuple(left)
    )


def in_decimals(argument: Argument) -> Example | None:
    """The decimal of a result that is already a number, unless it is a short whole one."""
    result = argument.results[0]
    value = argument.model.resolve(result.right)
    if value.free or result.op != "=" or isinstance(value, t.Seq) or value.has(*QUANTITIES):
        return None
    steps = decimal_step(value, value)
    if not steps or as_shown(result.right) is not result.right:
        return None
    chain = Chain(result.left, tuple(steps), argument.model, ("As a decimal,",))
    return Example((chain,), argument.results, value, argument.conditions)


def introduction(
    argument: Argument, values: Mapping[Sym, Term], known: Mapping[Sym, Term], left: list[Term]
) -> Text:
    """The values that bear on the results, those that they imply, and the conditions `left`."""
    model = argument.model
    used = frozenset[Sym]().union(*[r.free | model.expand(r).free for r in argument.results])
    needed = model.ancestry(symbol.name for symbol in used)
    others = [v for v in model.random.values() if v not in needed]
    idle = free_in(v.dist for v in others) - used
    idle = idle.difference(*[v.dist.free for v in needed])

    def shown(symbol: Sym) -> Text:
        value = known[symbol]
        if is_short(value):
            return (stating(symbol, value),)
        return (f"the {len(value.children())} given entries of ", symbol)

    implied = listed([shown(symbol) for symbol in known if symbol not in values])
    provided = listed([(condition,) for condition in left])
    return (
        "With ",
        *listed([shown(symbol) for symbol in [s for s in values if s not in idle] or values]),
        *((", so that ", *implied) if implied else ()),
        *((", and provided that ", *provided) if provided else ()),
        ":",
    )


def _cases(argument: Argument, formula: Relation, sheet: "_Sheet") -> list[dict[Sym, Term]]:
    """A value for each free index of a formula: the one given, or else each that is allowed."""
    general = argument.model
    choices = _choices(general, formula, sheet.known)
    count = prod(map(len, choices.values()))
    if count > _MOST_ROWS and (formula.op != "=" or formula.right.free - {*sheet.known, *choices}):
        return [{index: places[0] for index, places in choices.items() if len(places) == 1}]
    if len(choices) > 1 and count > 2 * _MOST_ROWS:
        raise TooLarge(f"there are {count:,} pairs; choose one with values for {_names(choices)}")
    sheet.listed_indices |= choices.keys()
    needs = [c for c in (*general.conditions, *argument.conditions) if c.free & choices.keys()]
    cases = [dict(zip(choices, places, strict=True)) for places in product(*choices.values())]
    if isinstance(formula.left, Stat) and formula.left.name in ("cov", "corr"):
        pairs = [frozenset(case.values()) for case in cases]
        cases = [cases[pairs.index(pair)] for pair in dict.fromkeys(pairs)]
    return [case for case in cases if all(_allows(need, sheet.known | case) for need in needs)]


def _choices(model: Model, formula: Relation, known: Mapping[Sym, Term]) -> dict[Sym, list[Term]]:
    choices: dict[Sym, list[Term]] = {}
    for fact in index_ranges(model, [model.resolve(formula), formula]):
        match fact:
            case Relation("≤", Sym() as index, size) if index in formula.free:
                if index in known:
                    choices[index] = [known[index]]
                elif count := t.whole_value(substitute(size, known)):
                    choices[index] = [t.term(place + 1) for place in range(count)]
    return choices


def _names(symbols: Iterable[Sym]) -> str:
    return " and ".join(map(text, symbols))


def _allows(condition: Term, values: Mapping[Sym, Term]) -> bool:
    filled = substitute(condition, values)
    return bool(filled.free) or numeric.holds(filled, Model())


class _Sheet:
    """The lines of an example, and the values that they have found."""

    def __init__(self, model: Model, known: dict[Sym, Term]) -> None:
        self.model, self.known = model, known
        self.decimals = any(
            isinstance(part, t.Num) and part.text for v in known.values() for part in v.walk()
        )
        self.chains: list[Chain] = []
        self.listed_indices: set[Sym] = set()
        self._named: set[Sym] = set()

    def name_parts(self, formula: Term) -> None:
        """Work out the abbreviations that a formula uses, such as α₀, if they become numbers."""
        for definition in self.model.definitions:
            symbol = definition.symbol
            if symbol in formula.free and symbol not in self.known:
                self.name_parts(definition.value)
                if not self.model.resolve(definition.value).free:
                    self.known[symbol] = self.work(t.equals(symbol, definition.value)).right
                    self._named.add(symbol)

    def work(self, formula: Term, *, shown: bool = True) -> Relation:
        assert isinstance(formula, Relation)
        if isinstance(formula.left, Sym) and formula.left in self._named:
            return t.equals(formula.left, self.known[formula.left])
        filled = written_out(_unrooted(substitute(formula.right, self.known)), {}, _MOST_TERMS)
        value = self._exact(filled)
        lines = [
            formula.right,
            *[filled] * (is_readable(filled) and all(map(is_short, filled.walk()))),
            *[value] * is_readable(value),
        ]
        distinct = list({text(line): line for line in lines}.values())
        steps = [Step(formula.op if not n else "=", line, ()) for n, line in enumerate(distinct)]
        steps += decimal_step(value, distinct[-1])
        self.chains += [Chain(formula.left, tuple(steps), self.model)] * shown
        return Relation(formula.op, formula.left, value)

    def tabulate(self, formula: Relation, cases: list[dict[Sym, Term]]) -> Relation:
        """All the entries as one vector."""
        (index,) = cases[0]
        left = t.Seq(formula.left, index, t.term(len(cases)))
        values = t.Vec(tuple(self._exact(substitute(formula.right, self.known | c)) for c in cases))
        shown = values if is_readable(values) else values.map(rounded)
        self.chains.append(
            Chain(left, (Step("=" if shown is values else "≈", shown, ()),), self.model)
        )
        return t.equals(left, values)

    def _exact(self, term: Term) -> Term:
        if isinstance(term, Dist | t.Vec):
            return term.map(self._exact)
        if isinstance(term, t.Seq):
            spelled = written_out(term, {}, LONGEST_VECTOR)
            return term if isinstance(spelled, t.Seq) else self._exact(spelled)
        folded = self._folded(term)
        if isinstance(folded, t.Num) or not all(map(is_short, folded.walk())):
            return folded
        with suppress(CannotDerive, OutOfTime, TooLarge), budget.limit(_SECONDS_TO_SIMPLIFY):
            simpler = tidy(Scope.of(Model(conditions=self.model.assumptions), [folded]), folded)
            if is_readable(simpler) and len(text(simpler)) < len(text(folded)):
                return simpler
        budget.tick()
        return folded

    def _folded(self, term: Term, *, whole: bool = True) -> Term:
        """With each rational part worked out. A long numeral is of use only as the whole."""
        if isinstance(term, t.Num):
            return term
        rational = None if term.free else numeric.exact(term)
        if isinstance(rational, Fraction) and (whole or is_readable(t.term(rational))):
            return self._numeral(rational)
        return term.map(lambda part: self._folded(part, whole=False))

    def _numeral(self, value: Fraction) -> Term:
        """A short decimal stays one, if the values were given as decimals."""
        if self.decimals and value.denominator > 1 and 10**DIGITS % value.denominator == 0:
            whole, part = divmod(abs(value), 1)
            places = f"{int(part * 10**DIGITS):0{DIGITS}d}".rstrip("0")
            return t.Num(value, f"{'-' * (value < 0)}{digits(whole)}.{places}")
        return t.term(value)


def _unrooted(term: Term) -> Term:
    match term:
        case t.Pow(t.Call("sqrt", (square,)), t.TWO):
            return square
    return term.map(_unrooted)
