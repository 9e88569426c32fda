"""Build a scope from givens that come in any order.

The names are settled first, from the syntax of all the givens together. Then each kind of given is
read after those that it can depend on.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import TypeVar

from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.terms import Sym
from symbayes.reader import syntax as s
from symbayes.reader.givens import (
    facts,
    joint_priors,
    listed_priors,
    piecewise,
    plates,
    remarks,
    variables,
)
from symbayes.reader.givens.declarations import Declaration, depends_on, primary
from symbayes.reader.givens.definitions import define_function, signature
from symbayes.reader.givens.sorting import Group, Stated, factor_of, has_quantity, sort
from symbayes.reader.givens.survey import CUSTOMARY, STATED, Survey
from symbayes.reader.givens.truncation import refuse_truncation
from symbayes.reader.shapes import Range, head_of, index_range, subject_of
from symbayes.reader.spans import ReadError, errors_in
from symbayes.reader.terms import arrays, conventional_symbols, quantities, unsupported
from symbayes.reader.terms.conditioning import UNDECLARED
from symbayes.reader.terms.distributions import distribution, is_family, named
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.vocabulary import EQUALITIES
from symbayes.reader.written import Written, label, lone, names_in, other_case, symbols_in, written

_Item = TypeVar("_Item")


def take_in(m: Meaning, groups: Sequence[Group]) -> None:
    scope = m.scope
    groups = listed_priors.take_in(m, [group for group in groups if not _is_aside(m, group)])
    groups = piecewise.put_together(groups)
    groups = [plates.with_labels(m, x) for x in plates.with_ranges(plates.as_draws(groups))]
    plates.find_arrays(scope, groups)
    groups, abbreviations = plates.set_apart(scope, groups)
    survey = surveyed(scope, groups)
    scope.vectors = dict.fromkeys(survey.sizes) | scope.vectors
    scope.spelt_out |= survey.spelt_out - scope.random
    groups, joint = joint_priors.set_apart(scope, groups)
    found = sort(scope, groups)
    _settle_sizes(m, survey)
    plates.shape_arrays(m, groups)
    functions, late_functions = _by_quantities(scope, found.functions)
    _each(m, functions, _define)
    named_ones, nameless = _halves(
        found.declared, lambda d: _has_only_formula(scope, d, found.declared)
    )
    first, others = primary(scope, named_ones)
    by_formula, by_name = _halves(first, lambda one: one.by_name)
    parents = {name for one in first for name in depends_on(scope, one)}
    conditions, late_conditions = _by_quantities(scope, found.conditions)
    conditions, beside_claim = _halves(conditions, _is_beside_claim)
    equalities, late_equalities = _by_quantities(scope, found.equalities, late_functions)

    _each(m, found.laws, _name_law)
    # A subscript can be seen to be a random index only once its variable is there.
    for one in sorted(by_name, key=lambda d: _is_indexed(scope, d)):
        with _reading(m, one.text):
            scope.add(variables.by_family(m, one))
    _spell_out(scope)
    plates.count_categories(scope, groups)
    plates.shape_parameters(m)
    _each(m, abbreviations, plates.abbreviate)
    conventional_symbols.define_summaries(scope, _without_formula([*conditions, *equalities]))
    _each(m, conditions, _restrict)
    # With ȳ = 2.5 and ȳ = ∑ yᵢ/n, the formula defines ȳ and the number constrains it.
    _each(m, sorted(equalities, key=lambda pair: not symbols_in(pair[0].sides[-1])), _equate)
    plates.shape_data(scope)
    # The support of a prior may follow from the variables that depend on it.
    for one in sorted(by_formula, key=lambda d: d.name in parents):
        with _reading(m, one.text):
            scope.add(variables.from_formula(m, one, is_leaf=one.name not in parents))
    for prior in joint:
        with _reading(m, prior.group.text):
            joint_priors.declare(m, prior)
    for one in nameless:
        with _reading(m, one.text):
            variables.name_family(m, one)
    note_symbols(scope)
    for one in sorted(others, key=lambda one: one.by_name):
        with _reading(m, one.text):
            _again(m, one, first)
    for one in first:
        _note_background(scope, one)
    _each(m, late_functions, _define)
    _each(m, late_equalities, _equate)
    _each(m, [*late_conditions, *beside_claim], _restrict)
    note_symbols(scope)
    for one in first:
        with _reading(m, one.text):
            _check_conditioning(m, one)
    scope.match_values(scope.names())


def _without_formula(stated: Sequence[Stated]) -> list[Written]:
    """The symbols that these givens bound or give a number, and that none of them defines."""
    alone = [one for one, _ in stated if len(symbols_in(one)) == 1]
    related = [one for one, _ in stated if one not in alone and not facts.is_condition(one)]
    defined = {lone(side) for one in related for side in one.sides}
    return [x for one in alone for x in symbols_in(one) if x.name not in defined]


def _is_aside(m: Meaning, group: Group) -> bool:
    """Take in a given that only explains a name, and say whether it was one."""
    with _reading(m, group.text):
        is_remark = not group.evidence and remarks.take_remark(m.scope, group.text)
        return is_remark or joint_priors.define_families(m, group)


@contextmanager
def _reading(m: Meaning, text: str) -> Iterator[None]:
    m.text = text
    with errors_in(text):
        yield


def _each(m: Meaning, stated: Iterable[Stated], read: Callable[[Meaning, Stated], None]) -> None:
    for one in stated:
        with _reading(m, one[1].text):
            read(m, one)


def _halves(
    items: Iterable[_Item], test: Callable[[_Item], bool]
) -> tuple[list[_Item], list[_Item]]:
    """The items that fail the test, and those that pass it."""
    halves: tuple[list[_Item], list[_Item]] = [], []
    for item in items:
        halves[test(item)].append(item)
    return halves


def _by_quantities(
    scope: Namespace, stated: list[Stated], late: Sequence[Stated] = ()
) -> tuple[list[Stated], list[Stated]]:
    """The statements that need not wait for the variables or `late` functions, and the others."""
    heads = {head.letter for one, _ in late if (head := head_of(one.sides[0]))}

    def waits(statement: s.Statement) -> bool:
        return has_quantity(scope, statement) or any(
            (head := written(item)) and head.letter in heads and isinstance(after, s.Fence)
            for part in statement.walk()
            for item, after in pairwise(s.factors(part))
        )

    return _halves(stated, lambda one: waits(one[0]))


def surveyed(scope: Namespace, groups: Sequence[Group]) -> Survey:
    survey = Survey(scope.families, frozenset(scope.vectors), frozenset(scope.names()))
    survey.is_array = partial(arrays.is_array, scope)
    for group in groups:
        survey.read(group.statements, group.evidence)
    survey.finish()
    for name in scope.arrays:  # The list σ₁², …, σₘ² is not one of entries of σ.
        survey.sizes.pop(name.removesuffix("^2"), None)
    return survey


def _settle_sizes(m: Meaning, survey: Survey) -> None:
    """Each vector gets the best attested length among those that it must equal."""
    sizes = m.scope.vectors
    weights = {name: STATED for name, size in sizes.items() if size is not None}
    for name, (weight, node) in survey.sizes.items():
        if weight == STATED and node and (length := lone(node)) and length not in m.scope.random:
            m.scope.declared.add(length)  # The W of β₁, …, β_W is no capital of a variable w.
        # The customary n is no length where it names the counts, and another length is stated.
        is_taken = weight == CUSTOMARY and node is not None and lone(node) in sizes
        alike = [x for names in survey.alike if name in names for x in names if x in survey.sizes]
        if is_taken and any(survey.sizes[x][0] > CUSTOMARY for x in alike):
            continue
        if node is not None and name not in weights:
            try:
                sizes[name], weights[name] = m.scalar(node), weight
            except ReadError:
                continue
    for names in survey.alike * 2:
        best = max(names, key=lambda name: weights.get(name, 0), default="")
        for name in names:
            if name in sizes and weights.get(name, 0) < weights.get(best, 0):
                sizes[name], weights[name] = sizes[best], weights[best]
    m.scope.unsized = {name for name in sizes if weights.get(name, 0) <= CUSTOMARY}


def _spell_out(scope: Namespace) -> None:
    """With Dir(α₁, α₂), α is the vector of the two scalars."""
    for name in sorted(scope.spelt_out - scope.named):
        if size := t.whole_value(scope.vectors.get(name) or t.ZERO):
            scope.define(Sym(name), t.Vec(tuple([Sym(f"{name}_{n + 1}") for n in range(size)])))


def _is_indexed(scope: Namespace, one: Declaration) -> bool:
    """Whether the distribution has another random variable in a subscript."""
    parts = [part for symbol in symbols_in(one.value) for part in symbol.parts]
    return any(names_in(part) & scope.random - {one.name} for part in parts)


def _has_only_formula(scope: Namespace, one: Declaration, declared: list[Declaration]) -> bool:
    """Whether this names a family that is not known, while another given has the density."""
    head = written(s.factors(s.bare(one.value))[0])
    arguments = s.listed(s.inside(s.factors(s.bare(one.value))[-1]))
    if not one.by_name or head is None or is_family(scope, head, len(arguments)):
        return False
    alike = [other for other in declared if other.name == one.name and not other.by_name]
    return any(depends_on(scope, other) == depends_on(scope, one) for other in alike)


def _note_background(scope: Namespace, one: Declaration) -> None:
    """The x of θ | x ~ N(m, v) is data that have no distribution, if nothing else mentions it."""
    own = scope.variables.get(one.name)
    if not scope.data() or (own is not None and not scope.parents(own)):
        for name in filter(UNDECLARED.__contains__, map(lone, one.given)):
            names = {name, other_case(name), f"{name}^2"}
            if not any(scope.knows(x) or x in scope.vectors for x in names):
                scope.background.add(name)


def _check_conditioning(m: Meaning, one: Declaration) -> None:
    """What follows the bar of a given is in the model or in the given, or is the data."""
    used = {label(node) for node in one.value.walk()} | names_in(one.value)
    for node in one.given:
        inner = s.inside(node)
        symbol = written(s.left_of(inner))
        if symbol is None or label(node) in used or isinstance(inner, s.Related):
            continue
        names = {
            symbol.name,
            other_case(symbol.name),
            *(symbol.without(0).name,) * _is_entry(m, symbol, one),
        }
        is_known = any(m.scope.knows(name) or name in m.scope.vectors for name in names)
        is_known = m.scope.knows(f"{symbol.name}^2") or is_known
        if (symbol.power and not symbol.is_squared) or not (is_known or symbol.name in UNDECLARED):
            raise unsupported.unknown_condition(m, node)
        own = m.scope.variables.get(one.name)
        is_prior = own is not None and not m.scope.parents(own)
        data = [m.scope.variables[name] for name in sorted(names & m.scope.variables.keys())]
        if is_prior and any(one.name in m.scope.parents(x) for x in data):
            reason = f"this is a posterior, but there is no prior; leave out {m.quote(node)}"
            raise ReadError(f"{reason} here, and give the new data another letter", node.span)


def _is_entry(m: Meaning, symbol: Written, one: Declaration) -> bool:
    """Whether it stands for its vector, as θₖ, θ_{1:K} and the θ₁ of θ₁, …, θ_K do."""
    is_whole = len(one.given) > 1 or not any(isinstance(s.bare(p), s.Number) for p in symbol.parts)
    return is_whole and len(symbol.parts) == 1 and symbol.stem in m.scope.vectors


def _again(m: Meaning, one: Declaration, first: Sequence[Declaration]) -> None:
    """A second statement about a variable: its density in full, or an equation for unknowns."""
    scope = m.scope
    variable = scope.variables.get(one.name)
    if not variable or depends_on(scope, one) != set(scope.parents(variable)):
        _solve_for_parameters(m, one)
    elif one.by_name:
        variables.check_same(variable, variables.by_family(m, one))
    elif one.index or not variable.count:
        scope.add(again := variables.restated(m, one, variable))
        if any(other.name == one.name and not other.by_name for other in first):
            variables.check_same(variable, again)


def _solve_for_parameters(m: Meaning, one: Declaration) -> None:
    """Take a statement such as λ | y ~ Gamma(aₙ, bₙ) as an equation for its parameters."""
    scope = m.scope
    law = quantities.law(m, one.statement.sides[0])
    with m.setting(point=law.of):
        value = distribution(m, one.value) if one.by_name else m.term(one.value)
    if isinstance(value, Density) and not value.at.has(t.Seq, t.Vec):
        at = value.at
        if at != law.of and not (isinstance(at, Sym) and Sym(other_case(at.name)) == law.of):
            raise ReadError("this density is taken at another value", one.value.span)
    if one.by_name or isinstance(value, Density):
        dist = value.dist if isinstance(value, Density) else value
        if dist is not None:
            scope.equations.append(t.Relation("~", law, dist))
            return
    if value is None or not all(scope.knows(symbol.name) for symbol in value.free):
        reason = "only a named distribution can be solved for its parameters"
        raise ReadError(reason, one.value.span)


def _define(m: Meaning, stated: Stated) -> None:
    statement, group = stated
    ranges = [one for one in group.statements if facts.is_condition(one)]
    define_function(m, statement.sides[0], statement.sides[-1], ranges)


def _name_law(m: Meaning, stated: Stated) -> None:
    name, *_, value = stated[0].sides
    if dist := distribution(m, value):
        m.scope.laws[lone(name) or "{}({})".format(*factor_of(stated[0]))] = dist
        m.scope.assume(*dist.domain)


def _is_beside_claim(stated: Stated) -> bool:
    """Whether a range belongs to a claim, and so is no support for a density among the givens."""
    statement, group = stated
    is_range = not index_range(statement) and not any(map(subject_of, group.statements))
    return bool(group.evidence) and is_range


def _restrict(m: Meaning, stated: Stated) -> None:
    """Assume a condition, unless it is the range of an index of its neighbours."""
    statement, group = stated
    symbols = [symbol for one in group.statements for symbol in symbols_in(one)]
    scripts = [*(part for one in symbols for part in one.parts), *(one.power for one in symbols)]
    indices = {label(s.bare(part)) for part in scripts if isinstance(part, s.Fence)}
    indices |= {label(part) for one in symbols for part in one.parts}
    if any(
        one.signs and signature(one.sides[0]) and _defines_family(m.scope, one)
        for one in group.statements
    ):
        return
    if (found := index_range(statement)) and found.name in indices:
        _check_whole_range(m, found, group)
    else:
        conditions = facts.conditions_of(m, statement)
        refuse_truncation(m, statement, group, conditions)
        m.scope.assume(*conditions)


def _check_whole_range(m: Meaning, stated: Range, group: Group) -> None:
    """What is given of αₖ is given of every entry, so its range has to be the vector's."""
    if any(map(subject_of, group.statements)):
        return
    for symbol in (one for statement in group.statements for one in symbols_in(statement)):
        if symbol.parts and label(symbol.parts[-1]) == stated.name:
            size = m.scope.vectors.get(symbol.vector_name)
            high = stated.high and m.scalar(stated.high)
            if label(stated.low) != "1" or size not in (None, high):
                raise ReadError("a range over some of the entries cannot be read", stated.low.span)


def _defines_family(scope: Namespace, statement: s.Statement) -> bool:
    """Whether this gives a family's density, whose conditions are about its own letters only."""
    head = written(s.factors(statement.sides[0])[0])
    return head is not None and statement.signs[0] in EQUALITIES and bool(named(scope, head))


def _equate(m: Meaning, stated: Stated) -> None:
    """In a = b = 1, each side equals the last."""
    *sides, last = stated[0].sides
    for side in sides:
        facts.equality(m, side, last)


def note_symbols(scope: Namespace) -> None:
    """Record the names in use."""
    drawn = scope.variables.values()
    terms = [*scope.conditions, *scope.equations, *scope.definitions.values(), *scope.laws.values()]
    terms += [part for one in drawn for part in (one.dist, *(p.count for p in one.plates))]
    scope.declared |= {symbol.name for term in terms for symbol in term.free}
    scope.declared -= {one.index.name for one in drawn if one.index}
    scope.declared -= {plate.index.name for one in drawn for plate in one.outer}
