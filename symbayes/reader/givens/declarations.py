"""Which variable a given is about, and which of several givens about it comes first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from symbayes.model import families
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.parts import reachable
from symbayes.model.supports import Counts, Simplex
from symbayes.model.terms import Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.shapes import (
    LIKELIHOODS,
    call_of,
    density_head,
    index_range,
    names_with_script,
    split_bar,
)
from symbayes.reader.spans import ReadError
from symbayes.reader.terms import unsupported
from symbayes.reader.terms.arrays import declared_array
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.terms.symbols import square, vector_named
from symbayes.reader.written import INDEX_LETTERS, label, lone, other_case, symbols_in, written

INVERSES: dict[str, Callable[[Term], Term]] = {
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
        value = s.bare(self.value)
        return self.statement.signs[:1] == ("~",) and bool(
            call_of(value) or names_with_script(value)
        )

    @property
    def value(self) -> s.Node:
        return self.statement.sides[-1]


def declarations(
    scope: Namespace, statement: s.Statement, group: tuple[s.Statement, ...], source: str
) -> list[Declaration]:
    """What a statement declares, which it finds from the syntax alone."""
    first, is_formula = statement.sides[0], statement.signs != ("~",)
    halves = density_head(first) or (_two_halves(first) if is_formula else split_bar(s.bare(first)))
    if not halves:
        return []
    of, given = halves
    named = _in_subscript(scope, first, of) if is_formula else ""
    of_data = Declaration("Dcal", "Dcal", tuple(given), statement, group, source)
    if is_formula and label(s.factors(first)[0]) in LIKELIHOODS:
        return [replace(of_data, given=tuple(of))]
    of = _variables(scope, of)
    if len(of) > 1 and _is_of_a_vector(scope, statement.sides[-1]):
        name = _by_components(scope, of, first)
        return [replace(of_data, name=name, letter=name)]
    if len(of) > 1 and is_formula:
        if given and not any(lone(item) in scope.random for item in of):
            return [of_data]
        reason = "a joint density is read as a given only of scalars, and with no bar"
        raise ReadError(reason, first.span)
    return [_of_variable(scope, of_data, item, named) for item in of]


def _in_subscript(scope: Namespace, density: s.Node, of: list[s.Node]) -> str:
    """The X of f_X(x)."""
    head = written(s.factors(density)[0])
    named = lone(split_bar(head.parts[0])[0][0]) if head and head.parts else ""
    if named == "J" and not any(lone(x) in ("j", "J") for x in of):  # Jeffreys' prior p_J
        scope.density_labels.add(named)
    return "" if named in scope.density_labels else named


def _variables(scope: Namespace, of: list[s.Node]) -> list[s.Node]:
    """The items of a list of variables, with only the first where they are a vector's entries."""
    if len(of) == 1 and isinstance(inner := s.inside(of[0]), s.Listing):
        of = list(inner.items)
    if s.has_dots(of):
        _check_same_vector(of)
    return of[:1] if s.has_dots(of) or _vector_with(scope, of[0]) else of


def _of_variable(scope: Namespace, like: Declaration, item: s.Node, named: str) -> Declaration:
    """The declaration of one item, such as X = x or log σ. `named` is the density's subscript."""
    transform, variable = _transform(s.left_of(item))
    if not declared_array(scope, variable):
        _refuse_second_index(variable, like.group, like.text)
    name, index = subject(scope, variable)
    letter = subject(scope, item.items[1])[0] if isinstance(item, s.Related) else name
    own = named if (named and named.lower() == name.lower()) or named.isupper() else name
    return replace(like, name=own, letter=letter, index=index, transform=transform)


def _refuse_second_index(variable: s.Node, group: tuple[s.Statement, ...], source: str) -> None:
    if symbol := written(variable):
        ranged = {*INDEX_LETTERS, *(found.name for one in group if (found := index_range(one)))}
        scripts = (*symbol.parts, *filter(None, [symbol.power]))
        if sum(label(s.bare(script)) in ranged for script in scripts) > 1:
            raise unsupported.two_indices(variable.span.of(source), variable)


def is_of_scalars(scope: Namespace, of: Sequence[s.Node], value: s.Node) -> bool:
    """Whether a density's variables are separate scalars, and not the entries of one vector."""
    if any(s.is_sign(item, "…") or isinstance(item, s.Related) for item in of):
        return False
    is_entry = _vector_with(scope, of[0]) or any(lone(item) in scope.vectors for item in of)
    return not is_entry and not _is_of_a_vector(scope, value)


def _check_same_vector(items: list[s.Node]) -> None:
    """The items of X₁, …, Xₙ differ only in their index."""
    listed = [item for item in items if not s.is_sign(item, "…")]
    shown = [written(s.left_of(item)) for item in listed]
    if shown[0] and len(shown[0].parts) == 1 and shown[0].low.isdigit() and shown[0].low != "1":
        raise ReadError("draws are counted from 1 to a last one, as in y₁, …, yₙ", listed[0].span)
    if len({one and (one.stem, len(one.parts), one.power is None) for one in shown}) > 1:
        raise ReadError(
            "a list with dots is read only as the entries of one vector", items[-1].span
        )


def _is_of_a_vector(scope: Namespace, value: s.Node) -> bool:
    found = families.named(label(s.factors(value)[0]), scope.families)
    return bool(found) and isinstance(found[0].support, Simplex | Counts)


def _by_components(scope: Namespace, of: list[s.Node], node: s.Node) -> str:
    """(p, q, r) ~ Dir(a, b, c): the letters are the entries of one vector, which gets a name."""
    if not all(map(lone, of)):
        raise ReadError("one random variable is needed here", node.span)
    name = f"{lone(of[0])}bm"
    scope.vectors[name] = t.term(len(of))
    for place, item in enumerate(of):
        scope.define(Sym(lone(item)), Sym(name)[place + 1])
    return name


def _two_halves(node: s.Node) -> tuple[list[s.Node], list[s.Node]] | None:
    return split_bar(call[1]) if (call := call_of(node)) else None


def _transform(node: s.Node) -> tuple[str, s.Node]:
    items = s.factors(node)
    if len(items) == 3 and label(items[0]) + label(items[1]) == "1/":
        return "1/", items[2]
    if isinstance(node, s.Command) and node.name == "frac" and label(node.args[0]) == "1":
        return "1/", node.args[1]
    if len(items) == 2 and label(items[0]) in INVERSES:
        return label(items[0]), s.bare(items[1])
    if isinstance(node, s.Script) and node.above and label(node.above) == "-2":
        return "1/", replace(node, above=s.Number(node.span, "2"))
    return "", node


def _vector_with(scope: Namespace, node: s.Node) -> tuple[str, str] | None:
    """The vector of which the node is an entry, and the index."""
    symbol = written(node)
    if symbol and isinstance(symbol.power, s.Fence) and symbol.name in scope.vectors:
        return symbol.name, label(symbol.power.body)
    if not symbol or not symbol.parts or symbol.power or symbol.name in scope.vectors:
        return None
    name, last = symbol.vector_name, symbol.parts[-1]
    is_entry = isinstance(last, s.Listing) or label(last) == "1" or len(label(last)) == 1
    return (name, label(last)) if name in scope.vectors and is_entry else None


def subject(scope: Namespace, node: s.Node) -> tuple[str, str]:
    node = s.inside(node)
    if array := declared_array(scope, node):
        return array.symbol.name, ""
    vector = _vector_with(scope, node)
    if vector and not (vector[1].isdigit() and vector[1] != "1"):
        return vector[0], vector[1] if vector[1].isalpha() else ""
    symbol = written(node)
    if symbol and symbol.power and symbol.parts and symbol.vector_name in scope.vectors:
        raise ReadError("draws of a power need a letter of their own", node.span)
    if symbol and symbol.is_squared:
        scope.squares.add(symbol.name)
        return square(symbol.name).name, ""
    if symbol is None or symbol.power is not None:
        raise ReadError("one random variable is needed here", node.span)
    return symbol.name, ""


def symbol_of(name: str) -> Sym:
    return square(name.removesuffix("^2")) if name.endswith("^2") else Sym(name)


def depends_on(scope: Namespace, one: Declaration) -> set[str]:
    """The other random variables that a declaration mentions."""
    names = set()
    for symbol in (found for node in (*one.given, one.value) for found in symbols_in(node)):
        base = symbol.vector_name if symbol.parts else symbol.name
        names |= {symbol.name, f"{symbol.name}^2", vector_named(scope, base) or ""}
        names |= {symbol.stem, f"{symbol.stem}^2"} & scope.arrays.keys() if symbol.parts else set()
        names |= {one.stem for part in symbol.parts for one in symbols_in(part) if one.parts}
    names |= {other_case(lone(node)) for node in one.given if lone(node)}
    return names & scope.random - {one.name}


def primary(
    scope: Namespace, declared: list[Declaration]
) -> tuple[list[Declaration], list[Declaration]]:
    """Each variable's declaration with the most parents that makes no cycle, and the rest."""
    needs = {id(one): depends_on(scope, one) for one in declared}
    chosen: dict[str, Declaration] = {}

    def parents(name: str) -> set[str]:
        return needs[id(chosen[name])] if name in chosen else set()

    for one in sorted(declared, key=lambda one: (len(needs[id(one)]), not one.by_name)):
        if one.name not in scope.variables:
            chosen.setdefault(one.name, one)
    for one in declared:
        has_more = needs[id(one)] > needs[id(chosen.get(one.name, one))]
        if has_more and one.name not in reachable(needs[id(one)], parents):
            chosen[one.name] = one
    first = [one for one in declared if chosen.get(one.name) is one]
    return first, [one for one in declared if chosen.get(one.name) is not one]
