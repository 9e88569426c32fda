"""The readings of a claim as a rule of probability."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import combinations

from symbayes.model import functions as f
from symbayes.model import general as g
from symbayes.model import terms as t
from symbayes.model.parts import is_call, swapped, unique
from symbayes.model.quantities import At, Prob, Stat
from symbayes.model.terms import Relation, Sym, Term
from symbayes.printing import text
from symbayes.reader import syntax as s
from symbayes.reader.general import letters, scope
from symbayes.reader.general.events import is_lower
from symbayes.reader.general.expressions import Expressions
from symbayes.reader.general.givens import moment_named, read_stated
from symbayes.reader.general.quantities import is_density
from symbayes.reader.general.signs import parse_rule
from symbayes.reader.general.state import Stated
from symbayes.reader.macros import Macros
from symbayes.reader.readings import Link, Side
from symbayes.reader.shapes import proportional_in
from symbayes.reader.spans import PastLimit, ReadError, Span
from symbayes.reader.vocabulary import GREEK, key
from symbayes.reader.written import label, lone

_MOST_AMBIGUITIES, _DEEPEST = 3, 6
_OF_ESTIMATOR = re.compile(r"(MSE|[Bb]ias)\W*(?:left\W*)?hat\W*?(\\?[a-z]+)")
_RELATIONS = {"=": "=", "≡": "=", ":=": "=", "∝": "∝", "≤": "≤", "≥": "≥"}


@dataclass(frozen=True)
class Rule:
    """One reading: it holds if all its `links` hold for every distribution of the `space`.

    `notes` say how it differs from the usual reading, `guesses` what it assumes with no support in
    the text, and `provisos` what the notation takes for granted. `spans` place its subterms.
    `constants` equate letters with what they name, as they would if they were constant. A
    counterexample has to meet them too. `unclear` says why the givens allow no verdict.
    """

    links: tuple[Link, ...]
    space: g.Space
    discrete: bool
    unread: tuple[ReadError, ...]
    notes: tuple[str, ...]
    guesses: tuple[str, ...]
    provisos: tuple[str, ...]
    spans: tuple[tuple[Term, Span], ...]
    constants: tuple[Relation, ...]
    unclear: str


def read_rule(claim: str, givens: Sequence[str] = (), macros: Macros = ()) -> Iterator[Rule]:
    """The usual reading and then the others. It raises `ReadError` for a text of another kind."""
    statements = parse_rule(claim, macros)
    premises = _premises(statements)
    claims = [one for one in statements if one not in premises]
    is_other = [x.joint in ("or", "⇔", "as", "otherwise") or "~" in x.signs for x in statements]
    if not claims or any(is_other):
        raise ReadError("this is no rule of probability", Span(0, len(claim)))
    givens = [*givens, *[one.span.balanced(claim).of(claim) for one in premises]]
    stated = read_stated(givens, macros)
    for definition in _customary(claims, stated, " ".join([claim, *givens])):
        for name, meaning in read_stated([definition], ()).definitions.items():
            stated.definitions.setdefault(name, meaning)
    first = Expressions(claim, stated, claims)
    yield _reading(first, claims)
    if len(first.met) > _MOST_AMBIGUITIES:
        raise ReadError("this can be read in too many ways", Span(0, len(claim)))
    for count in range(1, len(first.met) + 1):
        for picks in combinations(first.met, count):
            chosen: frozenset[Hashable] = frozenset(picks)
            yield _reading(Expressions(claim, stated, claims, chosen), claims)


def _premises(statements: Sequence[s.Statement]) -> list[s.Statement]:
    """The conditions, and all that stands before a ⇒."""
    arrow = max((n for n, one in enumerate(statements) if one.joint == "⇒"), default=0)
    return [
        one
        for n, one in enumerate(statements)
        if n < arrow
        or one.joint in ("if", "where")
        or one.signs == ("⊥",)
        or (n and _is_bound(one))
    ]


def _is_bound(statement: s.Statement) -> bool:
    """Whether it is a condition such as X > 0."""
    is_letter = bool(lone(statement.sides[0]))
    return is_letter and statement.signs in ((">",), ("≥",)) and label(statement.sides[1]) == "0"


def _customary(claims: Sequence[s.Statement], stated: Stated, texts: str) -> Iterator[str]:
    """What X̄ means beside Xᵢ, and what σ_X, ρ_XY and MSE(θ̂) mean, if no given says."""
    whole = (*claims, *stated.definitions.values(), *stated.equations)
    nodes = [node for one in whole for node in one.walk()]
    size = "N" if re.search(r"\bN\b", texts) and not re.search(r"\bn\b", texts) else "n"
    for node in nodes:
        if isinstance(node, s.Command) and node.name == "bar" and (x := lone(node.args[0])):
            if x in tuple("XYZxyz") and re.search(rf"{x}_\{{?[1ij]", texts):
                yield rf"\bar{{{x}}} = \frac{{1}}{{{size}}} \sum_{{i=1}}^{size} {x}_i"
        elif definition := moment_named(node):
            yield definition
    for name, x in set(_OF_ESTIMATOR.findall(texts)):
        error = rf"\hat{{{x}}} - {x}"
        meaning = f"E[({error})^2]" if name == "MSE" else rf"E[\hat{{{x}}}] - {x}"
        yield rf"\mathrm{{{name}}}(\hat{{{x}}}) = {meaning}"


def _reading(m: Expressions, claims: Sequence[s.Statement]) -> Rule:
    unread: list[ReadError] = []
    links = [x for n, one in enumerate(claims) for x in _links(m, one, n, unread)]
    if not links:
        raise unread[0] if unread else ReadError("a claim needs a relation", claims[0].span)
    if len(m.bases) > 1:
        raise ReadError("the logarithms have different bases", claims[0].span)
    with m.setting(spans=[]):
        facts = [*m.stated.facts, *_equations(m, m.stated)]
        meanings = scope.meanings(m)
    letters.note_random(m, t.Vec((*facts, *meanings.values())))
    constants = scope.possible_constants(m, meanings)
    facts += [g.Impossible(g.Not(g.AnyOf((At(x, t.ZERO), At(x, t.ONE))))) for x in m.indicated]
    whole: Term = t.Vec((*[link.relation for link in links], *facts, *constants))
    claimed = t.Vec(tuple([link.relation for link in links]))
    scope.check_ranges(m, claimed, whole)
    if _nesting(whole) > _DEEPEST:
        reason = f"sums, integrals and moments are nested more than {_DEEPEST} deep"
        raise PastLimit(reason, claims[0].span)
    whole = swapped(whole, {At(x, x): At(x, t.ONE) for x in m.indicated})
    is_written = any(s.is_name(node, "n") for node in m.nodes)
    m.guesses += [*scope.unused(m, whole, facts), *scope.unrelated(m, claimed, facts, meanings)]
    whole = letters.with_values(m, letters.with_one_size(whole, is_written))
    whole = letters.with_fixed_values(m, letters.with_measures(m, whole), len(links))
    random = letters.random_symbols(m, whole, len(links))
    parts, end = whole.children(), len(links) + len(facts)
    relations, facts = parts[: len(links)], parts[len(links) : end]
    space = g.Space(random, tuple([x for one in facts for x in _as_meant_facts(one)]))
    if not random.isdisjoint(letters.counters(whole)):
        raise ReadError("an index or a size is also a random variable", claims[0].span)
    _check_means(m, space, t.Vec(tuple(relations)))
    heads: dict[int, Term] = {}
    for place, (link, relation) in enumerate(zip(links, relations, strict=True)):
        assert isinstance(relation, Relation)
        head = heads.setdefault(link.chain, relation.left)
        if relation.op == "∝":
            relation = replace(
                relation, variables=_varying(m, head, link, proportional_in(claims[link.chain]))
            )
        links[place] = replace(link, relation=relation)
    notes = tuple([m.met[pick] for pick in m.met if pick in m.picks])
    guesses, provisos = (unique(x) for x in (m.stated.guesses + m.guesses, m.provisos))
    discrete = m.stated.discrete or _is_of_chances(m, whole)
    spans = tuple(m.spans)
    varying = tuple([x for x in parts[end:] if isinstance(x, Relation) and scope.varies(x, space)])
    return Rule(
        tuple(links),
        space,
        discrete,
        tuple(unread),
        notes,
        guesses,
        provisos,
        spans,
        varying,
        m.stated.unclear,
    )


def _nesting(term: Term) -> int:
    """The work of a table grows exponentially with this."""
    inner = max(map(_nesting, term.children()), default=0)
    return inner + isinstance(term, Stat | g.Total | t.Sum | t.Prod)


def _is_of_chances(m: Expressions, whole: Term) -> bool:
    """Whether all that is written is a probability, and nothing may be a continuous density."""
    letters_ = {head.letter for head, _ in m.calls if is_density(m, head)}
    of_events = all(x.variable == x.value and not is_lower(x.value) for x in g.places_of(whole))
    is_capital = all(letter.startswith("P") for letter in letters_)
    return (is_capital or (of_events and letters_ == {"p"})) and not whole.has(Stat, g.Total)


def _as_meant_facts(fact: Term) -> list[Term]:
    """An equation between probabilities as the independences or the partition that it states."""
    match fact:
        case Relation("=", Prob(of, ()), t.Mul(factors)) if len(of) == len(factors) > 2:
            parents = {x.of[0]: x.given for x in factors if isinstance(x, Prob) and not x.of[1:]}
            is_plain = all(x.variable == x.value and isinstance(x.value, Sym) for x in of)
            if (
                is_plain
                and parents.keys() == {*of}
                and all({*x} <= {*of} for x in parents.values())
            ):
                with suppress(CycleError):
                    return [*_markov_facts(parents)]
        case Relation("=", Prob((one,), ()), t.Add((t.ONE, t.Neg(Prob((other,), ()))))) | Relation(
            "=", t.Add((Prob((one,), ()), Prob((other,), ()))), t.ONE
        ) if all(letters.name_of(x.variable)[0] in "HM" for x in (one, other)):
            both = (one, other)  # Of two hypotheses whose chances add up to 1, just one holds.
            return [g.Impossible(g.AllOf(both)), g.Impossible(g.Not(g.AnyOf(both)))]
    return [_as_independence(fact)]


def _markov_facts(parents: Mapping[At, tuple[At, ...]]) -> Iterator[Term]:
    """In a network, each variable is independent of all before it, given its parents."""
    order = [*TopologicalSorter(parents).static_order()]
    for place, one in enumerate(order):
        if others := tuple([x.variable for x in order[:place] if x not in parents[one]]):
            given = tuple([x.variable for x in parents[one]])
            yield g.Independent((t.Vec((one.variable,)), t.Vec(others)), given)


def _as_independence(fact: Term) -> Term:
    """p(x, y) = p(x) p(y) and p(x | y) = p(x) as what they say, conditional forms too."""
    match fact:
        case Relation("=", Prob(of, given), t.Mul((Prob(one, a), Prob(other, b)))):
            fits = set(of) == {*one, *other} and set(given) == set(a) == set(b)
        case Relation("=", Prob(one, both), Prob(same, given)):
            other = tuple([x for x in both if x not in given])
            fits = one == same and set(given) < set(both)
        case _:
            return fact
    places = (*one, *other, *given)
    names = [
        (letters.name_of(x.variable).lower(), letters.name_of(x.value).lower()) for x in places
    ]
    if not fits or len(set(names)) < len(places) or any(not x or x != y for x, y in names):
        return fact
    first, second, known = (tuple([x.variable for x in part]) for part in (one, other, given))
    return g.Independent((t.Vec(first), t.Vec(second)), known)


def _equations(m: Expressions, stated: Stated) -> Iterator[Term]:
    for one in stated.equations:
        for left in s.listed(one.sides[0]):
            relation = Relation(one.signs[0].lstrip(":"), m.term(left), m.term(one.sides[1]))
            if relation.op == "=" or not isinstance(relation.left, Prob | g.Under):
                yield _without_roots(relation)


def _without_roots(fact: Relation) -> Relation:
    """A stated standard deviation as a variance, and a correlation's sign as a covariance's."""
    match fact:
        case Relation("=", Stat("sd") as spread, t.Num(value)):
            return t.equals(replace(spread, name="var"), t.Num(value**2))
        case Relation("=", t.Pow(Stat("sd") as spread, t.Num(2)), right):
            return t.equals(replace(spread, name="var"), right)
        case Relation(_, Stat("corr") as share, t.ZERO):
            return replace(fact, left=replace(share, name="cov"))
    return fact


def _links(
    m: Expressions, statement: s.Statement, chain: int, unread: list[ReadError]
) -> Iterator[Link]:
    """Neighbouring sides that can be read. After a ∝, an = holds up to a constant too."""
    sides = [_side(m, node) for node in statement.sides]
    unread += [side.error for side, _ in sides if side.error]
    if not statement.relations:
        unread.append(ReadError("a claim needs a relation", statement.span))
    for place, sign in enumerate(statement.relations):
        (left, before), (right, after) = sides[place : place + 2]
        op = "=" if sign.text == "≈" and _is_decimal(right.term) else _RELATIONS.get(sign.text)
        if op is None or (op != "=" and (before or after)):
            unread.append(ReadError("this relation is not checked with no model", sign.span))
        elif left.term is not None and right.term is not None:
            head, signs = sides[0][0].term, statement.signs[: place + 1]
            relation = _as_meant(Relation(op, left.term, right.term), head, signs, before or after)
            if head is None and relation.op == "∝":
                continue
            if sign.text in (":=", "≡"):
                m.guesses.append("it may be a definition")
            yield Link(relation, left, right, sign.span, chain)


def _as_meant(
    relation: Relation, head: Term | None, signs: Sequence[str], has_constant: bool
) -> Relation:
    """A link of the chain that starts with `head` and has these signs so far."""
    # Authors write ∝ between logarithms for "equal up to an added constant".
    if has_constant or (is_call(head, "log") and "∝" in signs and relation.op in ("=", "∝")):
        return Relation("∝", f.exp(relation.left), f.exp(relation.right))
    return replace(relation, op="∝") if relation.op == "=" and "∝" in signs[:-1] else relation


def _side(m: Expressions, node: s.Node) -> tuple[Side, bool]:
    """A side, and whether it ends in a constant with no value."""
    node, has_constant = _without_constant(node)
    try:
        return Side(node.span.balanced(m.text), m.term(node)), has_constant
    except PastLimit:
        raise
    except ReadError as error:
        return Side(node.span, None, error), False


def _is_decimal(side: Term | None) -> bool:
    number = side.top if isinstance(side, t.Div) else side
    return isinstance(number, t.Num) and bool(number.text)


def _without_constant(node: s.Node) -> tuple[s.Node, bool]:
    is_sum = isinstance(node, s.Terms) and len(node.items) > 1
    if is_sum and isinstance(node, s.Terms) and key(label(node.items[-1])) in ("const", "constant"):
        span = Span(node.span.start, node.items[-2].span.end)
        return s.Terms(span, node.items[:-1], node.signs[:-1]), True
    return node, False


def _varying(m: Expressions, head: Term, link: Link, named: list[str]) -> tuple[Sym, ...]:
    """What a ∝ is in: the `named` variables, or those of the density that heads its chain."""
    while isinstance(head, t.Call | g.Under):
        head = head.children()[0]
    if not isinstance(head, Prob):
        raise ReadError("a ∝ needs a density on its left", link.sign)
    of, given = ([x.value for x in g.places_of(t.Vec(half))] for half in (head.of, head.given))
    is_parameter = [letters.name_of(x) in GREEK for x in (*of, *given)]
    is_likelihood = any(is_parameter[len(of) :]) and not any(is_parameter[: len(of)])
    if named:
        of = [x for x in (*of, *given) if letters.name_of(x) in named]
        if len(of) != len(named):
            raise ReadError("the script of ∝ names no variable of its density", link.sign)
    elif is_likelihood and m.prefers("likelihood", "the ∝ is in the parameters"):
        of = given
    if len(of) > 1 and not given:
        m.guesses.append("the constant may be one for only some of the variables")
    if not all(isinstance(x, g.SYMBOLS) for x in of):
        raise ReadError("it is not clear what varies in this ∝", link.sign)
    return tuple(of)  # type: ignore[arg-type]


def _check_means(m: Expressions, space: g.Space, whole: Term) -> None:
    """A mean is over all that is random in it. Refuse a subscript that names less."""
    for stat, named in m.averaged:
        assert isinstance(stat, Stat)
        allowed = _letters([*named, *g.symbols_of(t.Vec(stat.given)), *m.fixed])
        inside = _letters(filter(space.is_random, g.unaveraged(t.Vec(stat.args))))
        if not _letters(named) <= inside <= allowed:
            raise ReadError("it is not clear what this mean is over", Span(0, len(m.text)))
    for stat in whole.find(Stat):
        if whole.has(g.Under) and any(arg.has(Prob) for arg in stat.args):
            m.guesses.append("a mean was taken to be under p")
    for side in (side for relation in whole.children() for side in relation.children()[:2]):
        for loose in _loose_names(side):
            m.guesses.append(f"a sum over {text(loose)} was taken to end at a + or −")
    others = whole.find(g.Under)
    if others and len(others) == sum(isinstance(x, Prob | Stat) for x in whole.walk()):
        m.guesses.append(f"it may state a property of {text(Sym(others[0].name))}")


def _letters(symbols: Iterable[Term]) -> set[str]:
    return {letters.name_of(x).lower() for x in symbols}


def _loose_names(side: Term) -> Iterator[Term]:
    """The names that one term sums over, and that a later term with no sum of its own mentions."""
    for total in side.find(t.Add):
        bound: set[Term] = set()
        for term in total.terms:
            own: set[Term] = {x.var for x in term.find(t.Sum)}
            own |= {x.place.value for x in term.find(g.Total) if not x.integral}
            if not own:
                yield from sorted(bound & {*term.free, *g.unaveraged(term)}, key=text)
            bound |= own
