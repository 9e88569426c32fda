"""Settle what the letters of a rule stand for, from its text alone.

Which densities are of one distribution, which symbols are values of which variables, and which are
random. Each function takes the whole claim, with its facts, as one term. Its first `claims`
parts are what is claimed.
"""

import re
from collections.abc import Iterator

from symbayes.model import general as g
from symbayes.model import terms as t
from symbayes.model.parts import swapped, unique
from symbayes.model.quantities import At, Prob, Stat
from symbayes.model.terms import Sym, Term
from symbayes.printing import text
from symbayes.reader.general.events import SIZE, is_lower
from symbayes.reader.general.quantities import USUAL
from symbayes.reader.general.state import State
from symbayes.reader.spans import ReadError, Span
from symbayes.reader.written import mentions, other_case

_USUAL_CONSTANTS = re.compile(r"(?:[abcdkmnt]|alpha|beta|mu)(?:_\w+)?")
_WEIGHTS = re.compile(r"(?:w|lambda|sigma|rho|gamma|omega|[NKC])(?:_\w+)?")
_ERRORS = ("e", "u", "epsilon", "varepsilon")
_MARK = re.compile(r"(?:prime|star)+$")


def name_of(symbol: Term) -> str:
    return str(getattr(g.root_of(symbol), "name", ""))


def _with_root(symbol: Term, name: str) -> Term:
    root = g.root_of(symbol)
    if isinstance(symbol, Sym):
        return Sym(name)
    first = symbol.children()[0]
    return symbol.map(lambda x: _with_root(x, name) if x is first and g.root_of(x) == root else x)


def with_values(m: State, whole: Term) -> Term:
    """The x of p(x) is a value of X, θ′ one of θ, and each Bᵢ of ∑ᵢ P(Bᵢ) one of B."""
    names = {name_of(symbol) for symbol in g.symbols_of(whole)} | {x.name for x in m.stated.random}
    together = [
        {name_of(x.variable) for x in g.places_of(part)}
        for part in whole.walk()
        if isinstance(part, Prob)
    ]
    listed = m.listed | m.stated.partitions

    def owner(symbol: Term) -> Term:
        name = name_of(symbol)
        for other in (
            _MARK.sub("", name),
            other_case(_MARK.sub("", name)) if is_lower(symbol) else name,
        ):
            if other in names and not any({name, other} <= one for one in together):
                name = other
        return _with_root(symbol, name)

    def visit(term: Term) -> Term:
        if isinstance(term, At) and isinstance(term.variable, g.SYMBOLS):
            variable = term.variable
            if isinstance(variable, t.Idx) and variable.root in listed and variable == term.value:
                return At(owner(variable.root), visit(variable))
            return At(owner(variable) if variable == term.value else variable, visit(term.value))
        if isinstance(term, t.Idx) and term.root in listed:
            return Sym(f"{name_of(term)}_{text(term.index).replace(' ', '')}")
        return term.map(visit)

    for root in sorted(listed - m.stated.partitions, key=name_of):
        if not is_lower(root):
            m.provisos.append(f"the {text(root[Sym('i')])} form a partition")
        others = [x for x in whole.walk() if isinstance(x, t.Sum | t.Prod | g.Entries)]
        if any(root in map(g.root_of, g.symbols_of(one)) for one in others):
            raise ReadError(f"{text(root)} stands for both values and variables", Span(0, 0))
    whole = _with_runs(m, visit(whole))
    m.guesses += _unclear_values(whole)
    summed = {x.place.variable for x in whole.find(g.Total)}
    numbered = {x.variable for x in g.places_of(whole) if isinstance(x.value, t.Num)}
    if m.provisos and summed & numbered:
        m.guesses.append("a sum with limits may leave out some values")
    return whole


def _unclear_values(whole: Term) -> list[str]:
    places, free = g.places_of(whole), set(map(name_of, g.unaveraged(whole)))
    doubts = [
        f"{text(x.value)} may be the same value as {text(x.variable)}"
        for x in places
        if name_of(x.variable) == other_case(name_of(x.value) or "?") != name_of(x.value)
        and name_of(x.variable) in free
    ]
    for density in whole.find(Prob):
        if len(set(density.of)) < len(density.of):
            doubts.append(f"{text(density)} names a variable twice")
    doubts += [f"{text(x)} may be left out of the first term" for x in _earlier_entries(whole)]
    variables = {x.variable for x in places}
    words = [x for x in variables if re.fullmatch("[A-Za-z ]{2,}", text(x))]
    if len(words) > 1 and len(variables) > 2:
        doubts.append("events that are named in words may imply or exclude each other")
    return doubts


def _earlier_entries(whole: Term) -> Iterator[Term]:
    """Entries such as xᵢ₋₁ in a sum or a product from 1, where the run of all x is named too."""
    runs = {x.root for x in whole.find(g.Entries)}
    for series in (x for x in whole.walk() if isinstance(x, t.Sum | t.Prod) and x.low == t.ONE):
        entries = [x for x in g.symbols_of(series) if isinstance(x, t.Idx) and x.root in runs]
        yield from (x for x in entries if series.var in x.index.free and x.index.has(t.Neg))


def _with_runs(m: State, whole: Term) -> Term:
    """Beside yᵢ, a plain y is all the entries."""
    parts = [x.given if isinstance(x, g.IndependentEntries) else (x,) for x in whole.children()]
    symbols = [x for part in parts for x in g.symbols_of(t.Vec(part))]
    runs: dict[Term, Term] = {}
    for root in dict.fromkeys(x for x in symbols if isinstance(x, Sym)):
        entries = [x for x in symbols if x != root and g.root_of(x) == root]
        if not entries:
            continue
        ends = _ranges_over(root, whole)
        ends |= {(x.low, x.high) for x in entries if isinstance(x, g.Entries) and x.skip}
        if len(ends) != 1 or any(isinstance(x, t.Idx) and x.indices[1:] for x in entries):
            m.guesses.append(f"it is not clear how {text(root)} is related to {text(entries[0])}")
        if any(x.free - {root} for x in entries):
            runs[root] = g.Entries(root, *(ends.pop() if len(ends) == 1 else (t.ONE, SIZE)))
        else:
            runs[root] = Sym(f"{root.name}_all")

    def visit(term: Term) -> Term:
        if isinstance(term, g.IndependentEntries):
            return term
        return runs.get(term, term) if isinstance(term, g.SYMBOLS) else term.map(visit)

    return visit(whole)


def _ranges_over(root: Sym, whole: Term) -> set[tuple[Term, Term]]:
    """The limits of the sums and products over the entries of a vector, if no index bounds them."""
    series = [x for x in whole.walk() if isinstance(x, t.Sum | t.Prod)]
    own = [x for x in series if root[x.var] in g.symbols_of(x.body)]
    return {(x.low, x.high) for x in own if not x.high.free & _indices(whole)}


def _indices(whole: Term) -> set[Sym]:
    return {x.var for x in whole.walk() if isinstance(x, t.Sum | t.Prod)}


def counters(whole: Term) -> set[Sym]:
    """The indices, and the sizes that they run up to."""
    found = _indices(whole)
    for part in whole.walk():
        if isinstance(part, t.Idx):
            found |= part.index.free
        elif isinstance(part, t.Sum | t.Prod | g.Entries):
            found |= t.Vec((part.low, part.high, *part.skip)).free
    return found


def with_one_size(whole: Term, is_written: bool) -> Term:
    """A range with no upper end has the one that the other ranges have."""
    ranges = [x for x in whole.walk() if isinstance(x, t.Sum | t.Prod | g.Entries)]
    sizes = {x.high for x in ranges if not x.high.free & _indices(whole)} - {SIZE}
    if is_written or not sizes or all(x.high != SIZE for x in ranges):
        return whole
    if len(sizes) > 1:
        raise ReadError("a sum or a product needs its upper limit", Span(0, 0))
    (size,) = sizes

    return swapped(whole, {SIZE: size})


def with_measures(m: State, whole: Term) -> Term:
    """f(x | θ), π(θ) and m(x) are of one distribution, but q is of another, and so is any letter
    that has the same arguments as an earlier one."""
    uses: dict[str, set[tuple[frozenset[Term], ...]]] = {}
    for part in whole.find(g.Under):
        halves = (part.density.of, part.density.given)
        signature = tuple([frozenset(x.variable for x in half) for half in halves])
        uses.setdefault(part.name, set()).add(signature)
    main: set[str] = set()
    for name in sorted(uses, key=lambda name: name != USUAL):
        labels = {one.partition("_")[2] for one in (*main, name)} - {""}
        is_stated = name in m.stated.densities or name in m.separate
        if name[0] == "q" or (main and name in m.stated.densities and USUAL in main):
            continue
        if len(labels) < 2 and not any(uses[name] & uses[other] for other in main):
            main.add(name)
        elif not is_stated:
            m.guesses.append(f"{text(Sym(name))} was taken for a distribution of its own")
    for name in uses.keys() - main:
        if len({of for of, _ in uses[name]}) < len(uses[name]):
            m.guesses.append(f"{text(Sym(name))} was taken to depend on what it is given")

    return swapped(whole, {x: x.density for x in whole.find(g.Under) if x.name in main})


def with_fixed_values(m: State, whole: Term, claims: int) -> Term:
    """In P(A) = E[P(A | X)], the mean is not over A. Its value gets a name that prints the same."""
    outside = {x for claim in whole.children()[:claims] for x in g.unaveraged(claim)}
    for stat in whole.find(Stat):
        given = {place.value for place in stat.given}
        for density in (x for arg in stat.args for x in arg.find(Prob)):
            subjects = {x.value for x in g.places_of(t.Vec(density.of)) if x.value == x.variable}
            m.fixed |= subjects & outside - given
            is_logged = any(isinstance(x, t.Call) and density in x.walk() for x in stat.walk())
            if not is_logged and subjects - outside - given:
                m.guesses.append(
                    f"a mean was taken to be over all the variables of {text(density)}"
                )

    def visit(term: Term) -> Term:
        if isinstance(term, At) and isinstance(term.variable, g.SYMBOLS):
            return At(term.variable, visit(term.value))
        if isinstance(term, g.Independent | g.IndependentEntries | g.Flat):
            return term
        if isinstance(term, g.SYMBOLS):
            return _with_root(term, f"{name_of(term)}_") if term in m.fixed else term
        return term.map(visit)

    for symbol in m.fixed:
        if any(symbol in x.args for x in whole.find(Stat)):
            raise ReadError(f"it is not clear which means are over {text(symbol)}", Span(0, 0))
    return visit(whole)


def note_random(m: State, givens: Term) -> None:
    """A letter is random if a given states a moment of it alone."""
    for arg in (arg for stat in givens.find(Stat) for arg in stat.args):
        roots = {g.root_of(x) for x in g.unaveraged(arg)}
        if len(roots) == 1 and not arg.has(Prob, Stat):
            m.stated.random |= {x for x in roots if isinstance(x, Sym)} - m.stated.constant


def random_symbols(m: State, whole: Term, claims: int) -> frozenset[Sym]:
    """What has a density or is given is random, and so is a capital or a lone symbol in a moment.

    The usual letters for constants, and those that also stand outside every moment, are constant.
    Any other letter in a moment is ambiguous.
    """
    places = g.places_of(whole)
    random = {g.root_of(x.variable) for x in places} | set(m.stated.random)
    shaping = [x for x in whole.children() if isinstance(x, g.Independent | g.Flat)]
    random |= {g.root_of(x) for fact in shaping for x in g.symbols_of(fact)}
    values = {g.root_of(x.value) for x in places} - random
    for part in whole.find(t.Relation):
        if part.op == "<" and _is_event(part, whole):
            sides = [g.root_of(x) for x in part.children() if not isinstance(x, t.Num)]
            random |= {x for x in sides if not is_lower(x)} or set(sides[:1])
    if clash := random & m.stated.constant:
        m.guesses.append(f"{text(min(clash, key=name_of))} is a constant, but has a distribution")
    stats = whole.find(Stat)
    alone = {g.root_of(arg) for stat in stats for arg in stat.args}
    outside = {g.root_of(x) for claim in whole.children()[:claims] for x in g.unaveraged(claim)}
    bounded = {g.root_of(x) for x in g.unaveraged(whole) if _WEIGHTS.fullmatch(name_of(x))}
    outside |= bounded - alone
    for root in unique(map(g.root_of, g.symbols_of(t.Vec(tuple(stats))))):
        is_settled = root in random | values | m.stated.constant | counters(whole)
        if not is_settled and _is_random(m, root, root in alone, root in outside):
            random.add(root)
    return frozenset(x for x in random if isinstance(x, Sym))


def _is_random(m: State, root: Term, is_alone: bool, is_outside: bool) -> bool:
    """Whether a letter in a moment is random. It may be all of one, or also stand outside them."""
    name = name_of(root)
    is_usual = bool(_USUAL_CONSTANTS.fullmatch(name) or _WEIGHTS.fullmatch(name))
    is_capital = not is_lower(root) and not is_usual
    if is_outside:
        usual, is_open = is_capital, is_capital and not is_alone and name[0] in "ABCD"
        usual |= name in _ERRORS and any(mentions(x, name) for x in m.stated.definitions.values())
        if is_alone and not is_usual:
            m.guesses.append(f"{text(root)} stands both in a moment and outside it")
    elif is_alone:
        usual, is_open = name not in tuple("abckC"), name in ("a", "b")
    else:
        usual, is_open = not is_usual, not is_capital and not _USUAL_CONSTANTS.fullmatch(name)
    other = f"{text(root)} is {'a constant' if usual else 'random'}"
    return usual != (is_open and m.prefers(root, other))


def _is_event(relation: Term, whole: Term) -> bool:
    return any(relation in x.walk() for x in whole.find(At))
