"""Givens that introduce random variables: by a family, by a formula, or by both."""

from dataclasses import dataclass, replace

from symbayes.errors import ModelError
from symbayes.model import families
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist, by_formula
from symbayes.model.model import Variable
from symbayes.model.quantities import QUANTITIES
from symbayes.model.substitution import substitute
from symbayes.model.supports import REAL, Counts, Interval, Simplex, Support, Unstated
from symbayes.model.terms import Sym, Term
from symbayes.printing import text
from symbayes.reader import formulas
from symbayes.reader import syntax as s
from symbayes.reader.distributions import distribution
from symbayes.reader.ellipses import plain_vector
from symbayes.reader.facts import chosen_case
from symbayes.reader.meaning import Meaning
from symbayes.reader.scope import Scope
from symbayes.reader.shapes import call_of, density_head, index_range, split_bar
from symbayes.reader.spans import ReadError
from symbayes.reader.symbols import square, vector_named
from symbayes.reader.written import label, lone, other_case, symbols_in, written

_INVERSES = {
    "1/": lambda u: 1 / u,
    "log": f.exp,
    "ln": f.exp,
    "logit": lambda u: 1 / (1 + f.exp(-u)),
}


@dataclass(frozen=True)
class Declaration:
    """`statement` gives the distribution of `name`, or of its `transform`, given `given`.

    `letter` stands for the value in a formula, and `index` is that of one draw among many.
    """

    name: str
    letter: str
    given: tuple[s.Node, ...]
    statement: s.Statement
    group: tuple[s.Statement, ...]
    text: str
    index: str = ""
    transform: str = ""

    @property
    def by_name(self) -> bool:
        return self.statement.signs[:1] == ("~",) and call_of(s.bare(self.value)) is not None

    @property
    def value(self) -> s.Node:
        return self.statement.sides[-1]


def declarations(
    scope: Scope, statement: s.Statement, group: tuple[s.Statement, ...], source: str
) -> list[Declaration]:
    """What a statement declares, which it finds from the syntax alone."""
    first, named = statement.sides[0], ""
    if statement.signs == ("~",):
        of, given = density_head(first) or split_bar(s.bare(first))
    elif halves := density_head(first) or _two_halves(first):
        of, given = halves
        head = written(s.factors(first)[0])
        named = lone(split_bar(head.parts[0])[0][0]) if head and head.parts else ""
    else:
        return []
    if len(of) == 1 and isinstance(inner := s.inside(of[0]), s.Listing):
        of = list(inner.items)
    of = of[:1] if any(s.is_sign(item, "…") for item in of) else of
    if len(of) > 1 and _vector_with(scope, of[0]):
        of = of[:1]
    elif len(of) > 1 and _is_of_a_vector(scope, statement.sides[-1]):
        return [_by_components(scope, of, tuple(given), statement, group, source)]
    if len(of) > 1 and statement.signs != ("~",):
        raise ReadError(
            "a joint density cannot be a given: state one variable at a time", first.span
        )
    found = []
    for item in of:
        variable, value = item.items[:2] if isinstance(item, s.Chain) else (item, item)
        transform, variable = _transform(variable)
        name, index = _subject(scope, variable)
        letter = _subject(scope, value)[0] if isinstance(item, s.Chain) else name
        own = named if (named and named.lower() == name.lower()) or named.isupper() else name
        found.append(
            Declaration(own, letter, tuple(given), statement, group, source, index, transform)
        )
    return found


def _is_of_a_vector(scope: Scope, value: s.Node) -> bool:
    found = families.named(label(s.factors(value)[0]), scope.families)
    return bool(found) and isinstance(found[0].support, Simplex | Counts)


def _by_components(
    scope: Scope,
    of: list[s.Node],
    given: tuple[s.Node, ...],
    statement: s.Statement,
    group: tuple[s.Statement, ...],
    source: str,
) -> Declaration:
    """(p, q, r) ~ Dir(a, b, c): the letters are the entries of one vector."""
    if not all(map(lone, of)):
        raise ReadError("one random variable is needed here", statement.sides[0].span)
    name = f"{lone(of[0])}bm"
    scope.vectors[name] = t.term(len(of))
    for place, item in enumerate(of):
        scope.define(Sym(lone(item)), Sym(name)[place + 1])
    return Declaration(name, name, given, statement, group, source)


def _two_halves(node: s.Node) -> tuple[list[s.Node], list[s.Node]] | None:
    return split_bar(call[1]) if (call := call_of(node)) else None


def _transform(node: s.Node) -> tuple[str, s.Node]:
    items = s.factors(node)
    if len(items) == 3 and label(items[0]) + label(items[1]) == "1/":
        return "1/", items[2]
    if isinstance(node, s.Command) and node.name == "frac" and label(node.args[0]) == "1":
        return "1/", node.args[1]
    if len(items) == 2 and label(items[0]) in _INVERSES:
        return label(items[0]), s.bare(items[1])
    if isinstance(node, s.Script) and node.above and label(node.above) == "-2":
        return "1/", replace(node, above=s.Number(node.span, "2"))
    return "", node


def _vector_with(scope: Scope, node: s.Node) -> tuple[str, str] | None:
    """The vector of which the node is an entry, and the index."""
    symbol = written(node)
    if symbol and isinstance(symbol.power, s.Fence) and symbol.name in scope.vectors:
        return symbol.name, label(symbol.power.body)
    if not symbol or not symbol.parts or symbol.name in scope.vectors:
        return None
    name, last = symbol.without(len(symbol.parts) - 1).name, symbol.parts[-1]
    is_entry = isinstance(last, s.Listing) or label(last) == "1" or len(label(last)) == 1
    return (name, label(last)) if name in scope.vectors and is_entry else None


def _subject(scope: Scope, node: s.Node) -> tuple[str, str]:
    node = s.inside(node)
    vector = _vector_with(scope, node)
    if vector and not (vector[1].isdigit() and vector[1] != "1"):
        return vector[0], vector[1] if vector[1].isalpha() else ""
    symbol = written(node)
    if symbol and symbol.is_squared:
        scope.squares.add(symbol.name)
        return square(symbol.name).name, ""
    if symbol is None or symbol.power is not None:
        raise ReadError("one random variable is needed here", node.span)
    return symbol.name, ""


def symbol_of(name: str) -> Sym:
    return square(name.removesuffix("^2")) if name.endswith("^2") else Sym(name)


def depends_on(scope: Scope, one: Declaration) -> set[str]:
    """The other random variables that a declaration mentions."""
    names = set()
    for symbol in (found for node in (*one.given, one.value) for found in symbols_in(node)):
        base = symbol.without(len(symbol.parts) - 1).name if symbol.parts else symbol.name
        names |= {symbol.name, f"{symbol.name}^2", vector_named(scope, base) or ""}
    names |= {other_case(lone(node)) for node in one.given if lone(node)}
    return names & scope.random - {one.name}


def by_family(m: Meaning, one: Declaration) -> Variable:
    dist = distribution(m, one.value, m.scope.vectors.get(one.name))
    if dist is None:
        head = s.factors(s.bare(one.value))[0]
        raise ReadError(f"no family of distributions is called {m.quote(head)}", head.span)
    return _variable(m, one, dist)


def _variable(m: Meaning, one: Declaration, dist: Dist, count: Term | None = None) -> Variable:
    scope, symbol = m.scope, symbol_of(one.name)
    values: dict[Sym, Term] = {}
    for node in one.given:
        variable, value = node.items[:2] if isinstance(node, s.Chain) else (None, node)
        name = lone(variable) if variable else scope.twin(lone(value) or "?")
        if name in scope.random and lone(value) and lone(value) not in scope.random:
            values[Sym(lone(value))] = Sym(name)
    dist = Dist(dist.family, tuple([substitute(arg, values) for arg in dist.args]))
    if one.transform == "1/" and dist.family == families.GAMMA:
        dist = families.INVERSE_GAMMA(*dist.args)
    elif one.transform:
        hidden = Sym(f"{one.name.removesuffix('^2')}_{one.transform.replace('1/', 'inv')}")
        scope.random ^= {one.name, hidden.name}
        scope.define(symbol, _INVERSES[one.transform](hidden))
        symbol = hidden
    is_vector = isinstance(dist.support, Simplex | Counts)
    if is_vector and one.index:
        raise ReadError("several draws of a vector cannot be read", one.statement.span)
    if is_vector or isinstance(dist.support, Unstated) or one.name not in scope.vectors:
        return Variable(symbol, dist)
    ranges = [found for other in one.group if (found := index_range(other))]
    stated = next((found for found in ranges if found.name == one.index), None)
    if stated and (label(stated.low) != "1" or stated.high is None):
        raise ReadError("draws are counted from 1 to a last one", stated.low.span)
    count = m.scalar(stated.high) if stated and stated.high else count
    index = Sym(one.index) if Sym(one.index) in dist.free else None
    return Variable(symbol, dist, count or scope.vectors[one.name] or Sym("n"), index)


def _formula(m: Meaning, one: Declaration) -> tuple[Term, Sym, list[Term]]:
    """The formula in one symbol for the value, with the conditions that its cases put on that."""

    x = symbol_of(one.letter)
    node, facts = chosen_case(m, one.value)
    point = x[Sym(one.index)] if one.index else x
    with m.setting(point=point, vectors="total"):
        formula = m.term(node)
    own = Sym(one.name)
    if one.index:
        formula = _replaced(_replaced(formula, own[Sym(one.index)], x), point, x)
    return formula, x, facts


def _replaced(formula: Term, old: Term, new: Term) -> Term:
    return new if formula == old else formula.map(lambda child: _replaced(child, old, new))


def restated(m: Meaning, one: Declaration, variable: Variable) -> Variable:
    """A named distribution under the convention that its stated density has."""
    formula, x, _ = _formula(m, one)
    dist, exactly = variable.dist, "∝" not in one.statement.signs
    if (
        isinstance(formula, Density)
        or formula.has(*QUANTITIES)
        or (variable.size and not one.index)
    ):
        return variable
    for family in (dist.family, *families.named(dist.family.name, m.scope.families)):
        if formulas.is_density_of(other := Dist(family, dist.args), formula, x, exactly=exactly):
            m.scope.conventions[family.name] = family
            m.met.pop(("family", family.name), None)
            return replace(variable, dist=other)
    if not exactly and m.scope.parents(variable):
        return variable
    found = formulas.recognised(formula, x, m.scope.families, dist.support, exactly=exactly)
    return replace(variable, dist=found or by_formula(x, formula, dist.support, normalised=False))


def from_formula(m: Meaning, one: Declaration, is_leaf: bool) -> Variable:
    scope = m.scope
    formula, x, facts = _formula(m, one)
    exactly = one.statement.signs[-1:] in (("=",), (":=",))
    count: Term | None = None
    if one.name in scope.vectors and not one.index:
        if found := formulas.dirichlet(formula, x):
            return Variable(x, found)
        if isinstance(formula, t.Prod) and (formula.low, formula.skip) == (t.ONE, ()):
            each = _replaced(formula.body, x[formula.var], Sym("#draw"))
            if x not in each.free and formula.var not in each.free:
                formula, count = substitute(each, {Sym("#draw"): x}), formula.high
    if isinstance(formula, Density) and x in (formula.at, plain_vector(formula.at)):
        return _variable(m, one, formula.dist, count)
    if formula.has(*QUANTITIES):
        raise ReadError(
            "a density is given by a formula with no other density in it", one.value.span
        )
    support, used = formulas.stated_support([*facts, *scope.conditions], x)
    if support is None:
        support, used = formulas.stated_support(scope.conditions, Sym(one.name))
    scope.conditions[:] = [fact for fact in scope.conditions if fact not in used]
    parents = frozenset(p for p in scope.reach(formula) if p.name in scope.random) - {x}
    is_scalar = one.name not in scope.vectors or bool(one.index or count)
    is_likelihood = is_leaf and bool(parents)
    if is_scalar and (exactly or not is_likelihood):
        if found := formulas.recognised(formula, x, scope.families, support, exactly=exactly):
            return _variable(m, one, found, count)
    if is_likelihood and (support is None or not exactly or not is_scalar):
        if count or one.index:
            i = Sym(one.index or "i")
            size = count or scope.vectors[one.name] or Sym("n")
            formula = t.Prod(substitute(formula, {x: x[i]}), i, t.ONE, size)
        scope.assume(*used, *formulas.counts_in(formula, parents))
        return _variable(m, one, by_formula(x, formula, Unstated()))
    if not is_scalar:
        raise ReadError("this density of a vector cannot be read", one.value.span)
    support = support or _inferred_support(m, one, formula, x)
    if x not in formula.free and isinstance(support, Interval):
        if not support.has(t.Const):
            return _variable(m, one, families.UNIFORM(support.low, support.high), count)
    return _variable(
        m, one, by_formula(x, formula, support, normalised=exactly and bool(parents)), count
    )


def _inferred_support(m: Meaning, one: Declaration, formula: Term, x: Sym) -> Support:
    """What the variable's uses allow, or else what its formula suggests."""
    symbol, scope = symbol_of(one.name), m.scope
    users = [v.dist for v in scope.variables.values() if symbol in v.dist.free]
    allowed = formulas.stated_support([fact for dist in users for fact in dist.domain], symbol)[0]
    shapes = [formulas.customary_support(dist.family.density, symbol) for dist in users]
    is_location = any(dist.family.name == "N" and dist.args[0] == symbol for dist in users)
    support = allowed or formulas.customary_support(formula, x) or next(filter(None, shapes), None)
    support = REAL if is_location and not allowed and x not in formula.free else support
    if support is None:
        raise ReadError(
            f"say which values {text(x)} takes, as in 0 < {text(x)} < 1", one.value.span
        )
    m.notes.append(f"{text(x)} is taken to lie in {text(support)}")
    return support


def check_same(old: Variable, new: Variable) -> None:
    if old.dist != new.dist:
        raise ModelError(
            f"{text(old.symbol)} is given two distributions, {text(old.dist)} and {text(new.dist)}"
        )
