"""Build a scope from givens that come in any order.

The names are settled first, from the syntax of all the givens together. Then each kind of given is
read after those that it can depend on.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.terms import Sym
from symbayes.reader import declarations as d
from symbayes.reader import facts, quantities
from symbayes.reader import syntax as s
from symbayes.reader.calls import statistic_named
from symbayes.reader.definitions import define_function, signature
from symbayes.reader.distributions import distribution, named
from symbayes.reader.expressions import Expressions
from symbayes.reader.scope import Scope
from symbayes.reader.shapes import call_of, density_head, index_range, split_bar
from symbayes.reader.spans import ReadError
from symbayes.reader.survey import Survey
from symbayes.reader.written import Written, label, lone, mentions, other_case, symbols_in, written

_EQUALS = {"=", ":=", "≡", "=:"}


@dataclass(frozen=True)
class Group:
    """The statements of one text. Those that are only `evidence` say which names are vectors."""

    text: str
    statements: tuple[s.Statement, ...]
    evidence: tuple[s.Statement, ...] = ()


Stated = tuple[s.Statement, Group]


@dataclass
class _Sorted:
    declared: list[d.Declaration] = field(default_factory=list)
    laws: list[Stated] = field(default_factory=list)
    functions: list[Stated] = field(default_factory=list)
    conditions: list[Stated] = field(default_factory=list)
    equalities: list[Stated] = field(default_factory=list)


@contextmanager
def _reading(m: Expressions, text: str) -> Iterator[None]:
    m.text = text
    try:
        yield
    except ReadError as error:
        raise error.within(text) from None


def take_in(m: Expressions, groups: Sequence[Group]) -> None:
    scope = m.scope
    survey = surveyed(scope, groups)
    for name in survey.sizes:
        scope.vectors.setdefault(name, None)
    scope.spelt_out |= survey.spelt_out - scope.random
    found = _Sorted()
    stated = [(one, group) for group in groups for one in _simplified(group)]
    for statement, group in sorted(stated, key=lambda pair: pair[0].signs != ("~",)):
        with _reading(m, group.text):
            _sort(m, statement, group, found, stated)
    _settle_sizes(m, survey)
    early = [pair for pair in found.functions if not has_quantity(m, pair[0])]
    _each(m, early, lambda one, _: define_function(m, one.sides[0], one.sides[-1]))
    _each(m, found.laws, lambda one, _: _name_law(m, one))
    plain = [pair for pair in found.equalities if not has_quantity(m, pair[0])]
    primary, others = _primary(scope, found.declared)
    for one in primary:
        if one.by_name:
            with _reading(m, one.text):
                scope.add(d.by_family(m, one))
    _spell_out(scope)
    simple = [pair for pair in found.conditions if not has_quantity(m, pair[0])]
    _each(m, simple, lambda one, group: _restrict(m, one, group))
    _each(
        m,
        sorted(plain, key=lambda pair: not symbols_in(pair[0].sides[-1])),
        lambda one, _: _equalities(m, one),
    )
    parents = {name for one in primary for name in d.depends_on(scope, one)}
    for one in sorted(primary, key=lambda one: one.name in parents):
        if not one.by_name:
            with _reading(m, one.text):
                scope.add(d.from_formula(m, one, one.name not in parents))
    note_symbols(scope)
    for one in sorted(others, key=lambda one: one.by_name):
        with _reading(m, one.text):
            _again(m, one)
    _each(
        m,
        [p for p in found.functions if p not in early],
        lambda one, _: define_function(m, one.sides[0], one.sides[-1]),
    )
    _each(m, [p for p in found.equalities if p not in plain], lambda one, _: _equalities(m, one))
    _each(
        m,
        [p for p in found.conditions if p not in simple],
        lambda one, group: _restrict(m, one, group),
    )
    note_symbols(scope)


def _each(m: Expressions, stated: list[Stated], read: Callable[[s.Statement, Group], None]) -> None:
    for statement, group in stated:
        with _reading(m, group.text):
            read(statement, group)


def surveyed(scope: Scope, groups: Sequence[Group]) -> Survey:
    survey = Survey(scope.families, frozenset(scope.vectors), frozenset(scope.names()))
    for group in groups:
        survey.read(group.statements, group.evidence)
    survey.finish()
    return survey


def _settle_sizes(m: Expressions, survey: Survey) -> None:
    """Each vector gets the best attested length among those that it must equal."""
    sizes = m.scope.vectors
    weights = {name: 9 for name, size in sizes.items() if size is not None}
    for name, (weight, node) in survey.sizes.items():
        if node is not None and name not in weights:
            try:
                sizes[name], weights[name] = m.scalar(node), weight
            except ReadError:
                continue
    for names in survey.alike * 2:
        best = max(names, key=lambda name: weights.get(name, 0), default="")
        for name in names:
            if name in sizes and weights.get(name, 0) < min(weights.get(best, 0), 3):
                sizes[name], weights[name] = sizes[best], weights[best]


def _spell_out(scope: Scope) -> None:
    """With Dir(α₁, α₂), α is the vector of the two scalars."""
    for name in sorted(scope.spelt_out):
        size = t.whole_value(scope.vectors.get(name) or t.ZERO) or 0
        entries = t.Vec(tuple([Sym(f"{name}_{place + 1}") for place in range(size)]))
        if size and Sym(name) not in scope.definitions and name not in scope.named:
            scope.define(Sym(name), entries)


def _simplified(group: Group) -> Iterator[s.Statement]:
    """The statements, with Y = cX ~ D as two, and a bare formula before a range as a density."""
    for place, one in enumerate(group.statements):
        for side in one.sides:
            if isinstance(side, s.Unread):
                raise side.error.within(group.text)
        if one.joint in ("or", "otherwise", "as"):
            raise ReadError(f'"{one.joint}" cannot be read in a given', one.span, group.text)
        if len(one.signs) == 2 and one.signs[0] in _EQUALS and one.signs[1] == "~":
            yield replace(one, sides=one.sides[::2], relations=one.relations[1:])
            yield replace(one, sides=one.sides[:2], relations=one.relations[:1])
        elif one.signs == ("=:",):
            yield replace(one, sides=one.sides[::-1])
        elif not one.signs and (after := group.statements[place + 1 :]) and after[0].signs:
            named_there = [
                side for side in after[0].sides if lone(side) and mentions(one, lone(side))
            ]
            if not named_there or not facts.is_condition(after[0]):
                raise ReadError("a given needs a relation, such as ~, = or >", one.span, group.text)
            x = named_there[
                len(named_there) // 2
                if len(named_there) > 2
                else -1
                if len(after[0].sides) > 2 and not lone(after[0].sides[0]) and len(named_there) == 1
                else 0
            ]
            tilde = after[0].relations[0]._replace(text="~")
            yield replace(
                one, sides=(x, s.Fence(one.span, "[", one.sides[0], "]")), relations=(tilde,)
            )
        else:
            yield one


def _sort(
    m: Expressions, statement: s.Statement, group: Group, found: _Sorted, stated: list[Stated]
) -> None:
    scope, signs, left, right = (
        m.scope,
        set(statement.signs),
        statement.sides[0],
        statement.sides[-1],
    )
    if signs == {"⊥"} or (
        not signs and label(left).lower().endswith(("independent", "independently"))
    ):
        return
    if statement.signs == ("~",) or _is_density(m, statement, stated):
        for one in d.declarations(scope, statement, group.statements, group.text):
            if (
                not one.by_name
                and one.name not in scope.random
                and other_case(one.name) in scope.random
                and one.name[0].islower()
            ):
                one = replace(one, name=other_case(one.name))
            if one.letter != one.name and one.letter not in scope.vectors:
                scope.letters[one.letter] = one.name
            scope.random.add(one.name)
            found.declared.append(one)
        _declare_arguments(scope, right)
    elif facts.is_condition(statement):
        scope.declared.update(
            filter(
                None,
                (
                    lone(i)
                    for side in statement.sides[: -1 if signs == {"∈"} else None]
                    for i in s.listed(side)
                ),
            )
        )
        found.conditions.append((statement, group))
    elif not signs or not signs <= _EQUALS:
        reason = "a given is stated with ~, =, ∈ or an inequality"
        raise ReadError(reason, statement.relations[0].span if signs else statement.span)
    elif (
        lone(left)
        and (call := call_of(right))
        and (head := written(call[0]))
        and _is_law(m, left, head)
    ):
        found.laws.append((statement, group))
        _declare_arguments(scope, right)
    elif _is_function(m, statement):
        found.functions.append((statement, group))
    else:
        for side in statement.sides[:-1]:
            _declare_defined(scope, side, right)
        found.equalities.append((statement, group))


def _is_law(m: Expressions, left: s.Node, head: Written) -> bool:
    is_function = head.letter in ("Gamma", "gamma", "beta", "exp", "binomial", "binom")
    return bool(named(m, head)) and (
        not is_function or (label(left)[0] in "PQpq" and head.font == "rm")
    )


def _is_density(m: Expressions, statement: s.Statement, stated: list[Stated]) -> bool:
    """Whether the statement gives a density by its formula, and defines no other function."""
    left, right = statement.sides[0], statement.sides[-1]
    if not statement.signs or not set(statement.signs) <= {*_EQUALS, "∝"}:
        return False
    if halves := density_head(left):
        values = [item.items[-1] if isinstance(item, s.Chain) else item for item in halves[0]]
        is_event = any(isinstance(i, s.Chain) and i.signs != ("=",) for i in halves[0])
        return (
            not is_event
            and not density_head(right)
            and all(symbols_in(v) or s.is_sign(v, "…") for v in values)
        )
    call = call_of(left)
    if not call or label(call[0]) not in ("g", "h", "q") or not (name := lone(call[1])):
        return False
    conditioned = [(density_head(one.sides[0]) or split_bar(one.sides[0]))[1] for one, _ in stated]
    is_parent = any(lone(item) == name for items in conditioned for item in items)
    return "∝" in statement.signs or (is_parent and name not in m.scope.random)


def _is_function(m: Expressions, statement: s.Statement) -> bool:
    left, right = statement.sides[0], statement.sides[-1]
    if not (found := signature(left)):
        return False
    head = written(s.factors(left)[0]) if call_of(left) else None
    if head and (name := statistic_named(m, head)):
        return name == "entropy" and (head.letter == "h" or has_quantity(m, right))
    is_multiple = head is not None and m.scope.knows(head.name) and len(found[1]) == 1
    return not is_multiple or bool(density_head(left))


def has_quantity(m: Expressions, node: s.Node) -> bool:
    for part in node.walk():
        if isinstance(part, s.Fence) and part.opener == "⟨":
            return True
        for item, after in zip(items := s.factors(part), items[1:], strict=False):
            head = written(item)
            if head and isinstance(s.core(after), s.Fence | s.Name):
                if (
                    statistic_named(m, head)
                    or density_head(s.row([item, after]))
                    or head.letter == "arg"
                ):
                    return True
    return False


def _declare_arguments(scope: Scope, value: s.Node) -> None:
    """A letter that is a whole argument is a symbol, even if it is π or e."""
    if (call := call_of(value)) and not s.is_name(call[0], "exp", "log", "sqrt"):
        scope.declared.update(filter(None, map(lone, s.listed(call[1]))))


def _declare_defined(scope: Scope, left: s.Node, right: s.Node) -> None:
    symbol = written(left)
    if symbol is None:
        return
    if (
        symbol.is_squared
        and not any(one.name == symbol.name for one in symbols_in(right))
        and symbol.name not in scope.random
        and not (symbol.parts and symbol.without(len(symbol.parts) - 1).name in scope.vectors)
    ):
        scope.squares.add(symbol.name)
        scope.named.add(f"{symbol.name}^2")
    elif (
        symbol.power is None
        and symbol.name not in scope.random
        and not (
            symbol.parts
            and symbol.without(len(symbol.parts) - 1).name in scope.vectors.keys() - scope.spelt_out
            and label(symbol.parts[-1]) in "ijkl123456789"
        )
    ):
        scope.named.add(symbol.name)
    first = s.core(s.factors(right.items[0] if isinstance(right, s.Terms) else right)[0])
    is_total = isinstance(right, s.Number) or s.is_sign(first, "∑") or s.is_name(first, "sum")
    is_total |= isinstance(right, s.Terms) and any(s.is_sign(item, "…") for item in right.items)
    if is_total and symbol.power is None and symbol.name in scope.vectors and symbol.font != "bf":
        scope.totals.add(symbol.name)


def _primary(
    scope: Scope, declared: list[d.Declaration]
) -> tuple[list[d.Declaration], list[d.Declaration]]:
    """For each variable, the declaration with the most parents that makes no cycle."""
    needs = {id(one): d.depends_on(scope, one) for one in declared}
    chosen: dict[str, d.Declaration] = {}

    def reaches(name: str, target: str, seen: frozenset[str]) -> bool:
        parents = needs[id(chosen[name])] - seen if name in chosen else set()
        return name == target or any(reaches(one, target, seen | parents) for one in parents)

    for one in sorted(declared, key=lambda one: (len(needs[id(one)]), not one.by_name)):
        old = chosen.setdefault(one.name, one) if one.name not in scope.variables else one
    for one in declared:
        old = chosen.get(one.name, one)
        if needs[id(one)] > needs[id(old)]:
            if not any(reaches(name, one.name, frozenset()) for name in needs[id(one)]):
                chosen[one.name] = one
    first = [one for one in declared if chosen.get(one.name) is one]
    return first, [one for one in declared if chosen.get(one.name) is not one]


def _again(m: Expressions, one: d.Declaration) -> None:
    """A second statement about a variable: its density in full, or an equation for unknowns."""
    scope = m.scope
    variable = scope.variables.get(one.name)
    parents = set(scope.parents(variable)) if variable else set()
    if variable and d.depends_on(scope, one) == parents and (one.index or not variable.count):
        if one.by_name:
            d.check_same(variable, d.by_family(m, one))
        else:
            scope.add(d.restated(m, one, variable))
        return
    law = quantities.law(m, one.statement.sides[0])
    known = {name for name in scope.names()}
    if one.by_name:
        dist = distribution(m, one.value, scope.vectors.get(one.name))
    else:
        with m.setting(point=law.of):
            value = m.term(one.value)
        dist = value.dist if isinstance(value, Density) else None
    if dist is not None:
        scope.equations.append(t.Relation("~", law, dist))
    elif one.by_name or any(symbol.name not in known for symbol in value.free):
        raise ReadError(
            "only a named distribution can be solved for its parameters", one.value.span
        )


def _name_law(m: Expressions, statement: s.Statement) -> None:
    if dist := distribution(m, statement.sides[-1]):
        m.scope.laws[lone(statement.sides[0])] = dist
        m.scope.assume(*dist.domain)


def _restrict(m: Expressions, statement: s.Statement, group: Group) -> None:
    found = index_range(statement)
    low = [
        label(p)
        for one in group.statements
        for w in symbols_in(one)
        for p in (*w.parts, *([w.power.body] if isinstance(w.power, s.Fence) else []))
    ]
    if not (found and found.name in low):
        m.scope.assume(*facts.conditions_of(m, statement))


def _equalities(m: Expressions, statement: s.Statement) -> None:
    """In a = b = 1, each side equals the last."""
    for side in statement.sides[:-1]:
        facts.equality(m, side, statement.sides[-1])


def note_symbols(scope: Scope) -> None:
    """Record the names in use, and give X the value of x where x has one."""
    for name, variable in scope.variables.items():
        value = Sym(other_case(name))
        if name[0].isupper() and variable.size is None and value in scope.definitions:
            if not any(value in one.dist.free for one in scope.variables.values()):
                scope.observed.setdefault(variable.symbol, value)
    terms = [*scope.conditions, *scope.equations, *scope.definitions.values(), *scope.laws.values()]
    terms += [part for one in scope.variables.values() for part in (one.dist, one.count) if part]
    scope.declared |= {symbol.name for term in terms for symbol in term.free}
    scope.declared -= {one.index.name for one in scope.variables.values() if one.index}
