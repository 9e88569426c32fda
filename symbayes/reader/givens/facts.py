"""Statements that restrict or define symbols: inequalities, ranges, sets and equalities."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from symbayes.errors import ModelError
from symbayes.model import families
from symbayes.model import terms as t
from symbayes.model.constrained import Constrained
from symbayes.model.family import Dist
from symbayes.model.parts import bound_in, root_of, swapped, unique
from symbayes.model.quantities import QUANTITIES, Stat
from symbayes.model.substitution import fresh, length, substitute
from symbayes.model.supports import Counts, Simplex
from symbayes.model.terms import Relation, Sym, Term
from symbayes.printing import text
from symbayes.reader import algebra
from symbayes.reader import syntax as s
from symbayes.reader.shapes import index_range
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.ellipses import plain_vector, vector_of
from symbayes.reader.terms.events import interval
from symbayes.reader.terms.meaning import Meaning, VectorFound
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.terms.symbols import total, vector_named
from symbayes.reader.vocabulary import INEQUALITIES
from symbayes.reader.written import label, lone, other_case, symbols_in, written

_EVERY = Sym("#every")
_DATA = ("D", "Dcal", "data")


def is_condition(statement: s.Statement) -> bool:
    signs = set(statement.signs)
    return bool(signs & (INEQUALITIES | {"∈"})) or index_range(statement) is not None


def conditions_of(m: Meaning, statement: s.Statement) -> list[Term]:
    """The conditions in "a, b > 0", "0 < x < 1", "n ∈ ℕ" or "x = 0, 1, …"."""
    if found := index_range(statement):
        if (
            s.signs_of(statement.sides[1]) == (":",)
            and vector_named(m.scope, found.name) in m.scope.random
        ):
            raise ReadError("list the values of the draws, as in y = (1, 2, 3)", statement.span)
        value = m.scalar(found.subject)
        above = [value <= m.scalar(found.high)] if found.high else []
        return [for_each(m, x) for x in (t.Whole(value), value >= m.scalar(found.low), *above)]
    facts: list[Term] = []
    if statement.signs == ("∈",):
        if isinstance(head := s.core(statement.sides[1]), s.Name) and head.text in ("Delta", "S"):
            entries = vector_of(m, s.listed(statement.sides[0]))
            return list(Simplex(length(entries)).contains(entries))
        for value in _each_of(m, statement.sides[0]):
            facts += _member(m, value, statement.sides[1])
    else:
        sides = [_each_of(m, side) for side in statement.sides]
        for relation, (lefts, rights) in zip(statement.relations, pairwise(sides), strict=True):
            if relation.text not in {*INEQUALITIES, "="}:
                raise ReadError("this relation cannot be part of a condition", relation.span)
            facts += [Relation(relation.text, a, b) for a in lefts for b in rights]
    return [for_each(m, fact) for fact in facts if not _is_trivial(fact)]


def _is_trivial(fact: Term) -> bool:
    """Whether the fact is that something is below ∞ or above −∞."""
    if not isinstance(fact, Relation) or fact.op in ("=", "≠"):
        return False
    low, high = (fact.left, fact.right) if fact.op in "<≤" else (fact.right, fact.left)
    return low == t.NEG_INF or high == t.INF


def is_unbounded(statement: s.Statement, name: str) -> bool:
    """Whether the statement is −∞ < x < ∞, x ∈ (−∞, ∞) or x ∈ ℝ, which add no condition."""
    shown = [label(side).replace("inf", "∞").replace("+", "") for side in statement.sides]
    return shown in (["-∞", name, "∞"], [name, "(-∞,∞)"], [name, "R"])


def _each_of(m: Meaning, node: s.Node) -> list[Term]:
    """The things in a list. A vector stands for every one of its entries."""
    items = s.listed(node)
    if s.has_dots(items):
        entries = vector_of(m, items)
        assert isinstance(entries, t.Seq)
        return [t.Idx(plain_vector(entries) or entries, _EVERY)]
    with m.setting(entry=_EVERY):
        return [m.term(item) for item in items]


def _member(m: Meaning, value: Term, node: s.Node) -> list[Term]:
    head = written(node)
    if head is None or head.stem not in ("R", "N", "Z"):
        return list(interval(m, value, node))
    marks = "".join(label(part) for part in (*head.parts, *filter(None, [head.power])))
    if isinstance(head.power, s.Name | s.Number) and label(head.power) != "0":
        if not value.has(t.Idx) and label(head.power) != "1":
            raise ReadError(f"{text(value)} is not read as a vector here", node.span)
        marks = "".join(map(label, head.parts))
    if marks not in ("", "+", "++", "0", ">0", "≥0", "+0", "0+", "≥1", "1"):
        raise ReadError("this set cannot be read", node.span)
    whole: list[Term] = [] if head.stem == "R" else [t.Whole(value)]
    if marks in ("0", "≥0", "+0", "0+"):
        return [*whole, value >= 0]
    if marks or head.stem == "N":
        return [*whole, value >= 1 if whole or "1" in marks else value > 0]
    return whole


def for_each(m: Meaning, fact: Term) -> Term:
    """A fact about αₖ is about every entry, unless it also says which k is meant."""

    entries = [p for p in fact.find(t.Idx) if p.index in fact.free]
    indices = {entry.index for entry in entries}
    if len(indices) != 1 or not isinstance(index := indices.pop(), Sym):
        return fact
    size = m.size_of(fact, index)
    if index in size.free or index.name in m.scope.named:
        return fact
    var = fresh(fact.free | size.free) if index == _EVERY else index
    return t.Each(substitute(fact, {index: var}), var, size)


def equality(m: Meaning, left: s.Node, right: s.Node) -> None:
    """Take in one equality: a definition, an observation, a constraint or an equation to solve."""
    scope = m.scope
    stems = unique(vector_named(scope, one.stem) for one in symbols_in(right))
    drawn = tuple([name for name in stems if name and name in scope.random])
    if lone(left) in _DATA and drawn and len(set(stems) - {None}) > 1:
        scope.named.discard(lone(left))
        scope.data_set = drawn
        return
    if lone(left) in _DATA and isinstance(right, s.Fence) and _lists_data(m, lone(left), right):
        return
    if isinstance(s.bare(left), s.Listing) and not lone(right):
        _equal_lists(m, s.listed(s.bare(left)), s.bare(right))
        return
    name = lone(left) if lone(left) and not isinstance(m.whole(left), t.Idx) else ""
    if name and isinstance(right, s.Problem):
        equate(m, Sym(name), m.whole(right))
    elif (
        name and name not in scope.totals and (entries := _vector_value(m, right, name)) is not None
    ):
        _equal_vectors(m, name, entries)
    elif name in scope.vectors and name not in scope.spelt_out:
        scope.totals.add(name)
        equate(m, total(name), m.scalar(right))
    else:
        equate(m, m.scalar(left), m.scalar(right))


def _lists_data(m: Meaning, name: str, node: s.Fence) -> bool:
    """Take in D = {1, 0, 1} as the values of the only draws. Say whether the given was that."""
    data, items = m.scope.data(), s.listed(node.body)
    if not data or s.has_dots(items):
        return False
    if len(data) == 1 and data[0].count and not symbols_in(node):
        m.scope.named.discard(name)
        equate(m, data[0].symbol, vector_of(m, items, data[0].count))
        return True
    are_entries = all(getattr(written(one), "parts", ()) for one in items) and len(data) == 1
    is_part = are_entries and data[0].count not in (None, t.term(len(items)))
    if is_part or any(isinstance(one, s.Related) for one in items):
        raise ReadError("the data are read only as all the draws, or as their values", node.span)
    return False


def _equal_lists(m: Meaning, left: Sequence[s.Node], right: s.Node) -> None:
    """(a, b) = (2, 3), or a, b = 1, or (α₁, …, α_K) = (1, …, 1)."""
    names, values = vector_of(m, left), s.listed(right)
    if name := plain_vector(names):
        equate(m, name, vector_of(m, values, m.scope.vectors.get(name.name)))
    elif isinstance(names, t.Vec) and len(values) in (1, len(names.items)):
        for place, one in enumerate(names.items):
            equate(m, one, m.scalar(values[place % len(values)]))
    else:
        raise ReadError("these lists have different lengths", right.span)


def _equal_vectors(m: Meaning, name: str, entries: t.Seq | t.Vec) -> None:
    """x = (X₁, …, Xₙ) is another name for X, and x = (1, 0, 1) is its value."""
    scope = m.scope
    if source := plain_vector(entries):
        scope.named.discard(name)
        if source.name != name:
            scope.aliases[name] = source.name
    elif isinstance(entries, t.Vec) and other_case(name) in scope.random:
        scope.named.discard(name)
        equate(m, Sym(other_case(name)), entries)
    else:
        equate(m, Sym(vector_named(scope, name) or name), entries)


def _vector_value(m: Meaning, node: s.Node, name: str) -> t.Seq | t.Vec | None:
    if (
        isinstance(node, s.Script)
        and (node.primes or s.is_name(node.above, "T"))
        and not node.below
    ):
        node = node.base if isinstance(s.bare(node.base), s.Listing) else node  # a column
    inside = s.factors(node)[-1] if s.is_name(s.factors(node)[0], "c") else node
    if isinstance(listing := s.inside(inside), s.Listing) and set(listing.signs) == {","}:
        return vector_of(m, listing.items, m.scope.vectors.get(name))
    try:
        with m.setting(vectors="error"):
            m.term(node)
    except VectorFound:
        return m.entrywise(node)
    return None


def equate(m: Meaning, left: Term, right: Term) -> None:
    scope = m.scope
    if left == right:
        return
    if any((x.text or "").endswith("...") for x in right.find(t.Num)):
        raise ModelError(f"a given needs an exact value, and not {text(right)}")
    if _restates_trials(scope, left, right) or _restates_trials(scope, right, left):
        return
    if _is_moment_said(scope, left, right) or _is_moment_said(scope, right, left):
        return
    left, right = _for_parameter(m, left, right) or _for_parameter(m, right, left) or (left, right)
    match left, right:
        case Stat("mode"), t.Idx(Stat("mode")):
            scope.joint_mode = True
            return
        case t.Idx(Sym() as vector, Sym() as index), _ if _is_unset(scope, vector, right):
            size = m.size_of(t.Vec((left, right)), index)
            if index not in size.free:
                left, right = vector, t.Seq(right, index, size)
        case _, Sym(name) if name not in scope.random and not left.has(*QUANTITIES):
            if not _is_unset(scope, left, right) and _is_unset(scope, right, left):
                left, right = right, left
    if isinstance(left, Sym) and _is_unset(scope, left, right):
        _give_value(scope, left, right)
    elif isinstance(right, t.Seq | t.Vec):
        _check_same(scope, left, right)
    elif scope.has_quantities(t.equals(left, right)):
        scope.equations.append(t.equals(left, right))
    else:
        scope.assume(for_each(m, t.equals(left, right)))


def _restates_trials(scope: Namespace, trials: Term, total: Term) -> bool:
    """Whether this is n = ∑ xₖ beside x ~ Mult(n, θ), which says so itself."""
    return any(
        isinstance(own := one.dist.support, Counts)
        and own.trials == trials
        and one.symbol in scope.reach(total)
        and algebra.holds(t.equals(trials, total), scope.model())
        for one in scope.stated()
    )


def _is_moment_said(scope: Namespace, moment: Term, value: Term) -> bool:
    """Take in E[X] = θ beside Exp(θ), which shows the convention, and is no equation for θ."""
    if not isinstance(moment, Stat) or moment.given or not value.free:
        return False
    model = scope.model()
    sources = [
        {*model.ancestry(x.name for x in scope.reach(arg) if x.name in model.random)}
        for arg in moment.args
    ]
    if moment.name in ("cov", "corr") and sources[0].isdisjoint(sources[1]):
        raise ModelError(f"{text(moment)} is 0, as each has its own distribution; give a joint one")
    own = scope.variables.get(getattr(root_of(moment.args[0]), "name", ""))
    if own is None or not value.free <= own.dist.free or own.dist.family.name in scope.conventions:
        return False
    for family in families.named(own.dist.family.name):
        other = replace(own, dist=Dist(family, own.dist.args))
        changed = replace(
            model, variables=tuple([other if x is own else x for x in model.variables])
        )
        found = algebra.closed(moment, changed)
        if found is not None and algebra.equal(found, value, other.dist.domain):
            return scope.habits.setdefault(family.name, family) == family
    return False


def _for_parameter(m: Meaning, side: Term, value: Term) -> tuple[Term, Term] | None:
    """The parameter in logit pᵢ = β xᵢ, or in 1/σ² = τ for a random τ, and what that makes it."""
    scope, x = m.scope, Sym("#unknown")
    atoms = {*side.find(t.Idx)} or side.free
    if len(atoms) != 1 or side in atoms or bound_in(side) or side.has(*QUANTITIES):
        return None
    (atom,) = atoms
    root, own = root_of(atom), scope.variables.get(getattr(value, "name", ""))
    is_data = own is not None and (own in scope.data() or root in scope.reach(own.dist))
    is_linked = not is_data if scope.is_random(value) else side.has(t.Call)
    if not is_linked or scope.is_random(root) or not _is_unset(scope, root, value):
        return None
    if root not in scope.parameters() and own is None:
        return None
    is_positive = (atom > 0) in scope.conditions or text(atom).startswith(("σ", "τ"))
    facts = [x > 0] if is_positive else []
    found = algebra.solved(swapped(side, {atom: x}), x, value, facts)
    if found is None and scope.is_random(value):
        raise ModelError(f"{text(t.equals(side, value))} cannot be solved for {text(atom)}")
    return None if found is None else (atom, found)


def _check_same(scope: Namespace, left: Term, right: Term) -> None:

    if right not in (scope.definitions.get(left), scope.observed.get(left)):  # type: ignore[call-overload]
        raise ModelError(f"{text(left)} is given two different values")


def _is_unset(scope: Namespace, symbol: Term, value: Term) -> bool:
    if not isinstance(symbol, Sym) or symbol in scope.definitions or symbol in scope.observed:
        return False
    return symbol not in scope.reach(value) and not (
        symbol.name in scope.random and scope.is_random(value)
    )


def _give_value(scope: Namespace, symbol: Sym, value: Term) -> None:
    if symbol.name in scope.random:
        scope.observed[symbol] = value
    else:
        scope.define(symbol, value)
    if isinstance(value, Constrained):
        scope.vectors[symbol.name] = value.size
    if isinstance(value, t.Seq | t.Vec):
        size = length(value)
        stated = scope.vectors.get(symbol.name) or size
        scope.vectors[symbol.name] = stated
        if isinstance(stated, Sym) and _is_unset(scope, stated, size):
            scope.define(stated, size)
        elif stated != size:
            scope.assume(t.equals(stated, size))


def chosen_case(m: Meaning, node: s.Node) -> tuple[s.Node, list[Term]]:
    """Of a formula by cases, the one case that is not 0, with its conditions."""
    if not isinstance(node, s.Cases):
        return node, []
    cases = [
        pair for pair in zip(node.values, node.conditions, strict=True) if label(pair[0]) != "0"
    ]
    if len(cases) != 1 or not cases[0][1]:
        raise ReadError("cases can be read only if all but one of them are 0", node.span)
    return cases[0][0], [fact for one in cases[0][1] for fact in conditions_of(m, one)]
