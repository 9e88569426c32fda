"""Which variable takes which value: the insides of p(…), P(…) and what follows a bar."""

import re
from collections.abc import Sequence
from typing import cast

from symbayes.model import terms as t
from symbayes.model.arrays import Ordered, split_entry
from symbayes.model.parts import root_of, swapped, unique
from symbayes.model.quantities import QUANTITIES, At, Label, Largest, at
from symbayes.model.substitution import length, substitute
from symbayes.model.supports import POSITIVE, Interval, Unstated
from symbayes.model.terms import Sym, Term
from symbayes.printing import text
from symbayes.reader import algebra
from symbayes.reader import syntax as s
from symbayes.reader.shapes import call_of
from symbayes.reader.spans import ReadError
from symbayes.reader.terms import arrays, conventional_symbols, unsupported
from symbayes.reader.terms.distributions import distribution, named, possible
from symbayes.reader.terms.ellipses import plain_vector, vector_of
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.tokens import is_letter
from symbayes.reader.unheeded import is_sibling
from symbayes.reader.written import label, lone, mentions, names_in, other_case, symbols_in, written

_ONLY_ALL = "only all the entries of a vector can be listed here"
_DATA = ("D", "Dcal", "data", "Data")
_USUALLY_DATA = ("x", "y", "X", "Y", "z", "Xcal", "Ycal")
_BACKGROUND = ("m", "M", "Mcal", "H", "Hcal", "I", "Ical")
UNDECLARED = (*_DATA, *_USUALLY_DATA, *_BACKGROUND)
"""What authors condition on without saying what it is."""


def subject(m: Meaning, node: s.Node) -> Term:
    """The random quantity in E[…]. There, x stands for X."""
    if _names_family(m, node) and (dist := distribution(m, node)):
        return conventional_symbols.introduce(m.scope, dist)
    if lone(s.bare(node)):
        found = m.whole(s.bare(node))
    else:
        with m.setting(point=None):
            found = m.term(node)
    scope, shown = m.scope, names_in(node)
    for one in found.free_in_order():
        if one.name not in m.bound and not scope.knows(one.name):
            conventional_symbols.future_draw(m, one.name)
    values = [one for one in found.free if not scope.knows(one.name) and one.name not in m.bound]
    twins = {one: scope.twin(one.name) for one in values if is_own_letter(scope, one)}
    if scope.is_random(found):
        twins = {one: twin for one, twin in twins.items() if twin == other_case(one.name)}
        has_capital = any(name[0].isupper() for name in shown & scope.random)
        if (
            twins
            and has_capital
            and not m.choose("letter", "value", "a small letter read as its variable")
        ):
            twins = {}
    return substitute(found, {one: Sym(v) for one, v in twins.items() if v and v not in shown})


def is_own_letter(scope: Namespace, value: Sym) -> bool:
    """Whether a value can stand for its variable, as x can for X. θ′ and θ₀ are mere values."""
    return value.name in scope.letters or scope.twin(value.name) == other_case(value.name)


def _names_family(m: Meaning, node: s.Node) -> bool:
    """Whether the node is Beta(a, b) with nothing random in it, which stands for a draw."""
    if not call_of(node) or is_letter(label(s.factors(node)[0])):
        return False
    head, *_ = symbols = symbols_in(node)
    is_random = any(m.scope.is_random(Sym(one.name)) for one in symbols)
    return head.letter[0].isupper() and bool(named(m.scope, head)) and not is_random


def _items(m: Meaning, nodes: Sequence[s.Node]) -> list[tuple[s.Node, Term | None]]:
    """The items of a list, where y₁, …, yₙ is one item and has its vector beside it."""
    found: list[tuple[s.Node, Term | None]] = []
    place = 0
    while place < len(nodes):
        node = nodes[place]
        if together := arrays.item(m, nodes, place):
            named, place = together
            found += [(node, one) for one in (named.items if type(named) is t.Vec else [named])]
            continue
        if isinstance(inner := s.inside(node), s.Related):
            node = inner
        ahead = range(place + 1, min(place + 4, len(nodes) - 1))
        dots = next((n for n in ahead if s.is_sign(nodes[n], "…")), None)
        stem = lone(s.left_of(node)).rpartition("_")[0]
        if dots and stem and lone(s.left_of(nodes[dots + 1])).startswith(stem):
            run = [s.left_of(one) for one in nodes[place : dots + 2]]
            found.append((node, _all_of(m, run, [*nodes[place : dots + 2]])))
            place = dots + 2
            continue
        is_open = stem and lone(node)[-1:].isdigit() and s.is_sign(nodes[-1], "…")
        if is_open or s.has_dots(s.factors(node)[1:-1]):
            raise ReadError("list the draws up to the last one, as in y₁, …, yₙ", node.span)
        fence = s.core(node)
        if isinstance(fence, s.Fence) and (fence.opener == "\\{" or type(fence.body) is s.Listing):
            entries = vector_of(m, [node])
            if (whole := plain_vector(entries)) and isinstance(node, s.Script):
                _require_all(m, whole, length(entries), node)
            found.append((node, whole))
        else:
            found.append((node, None))
        place += 1
    return found


def _all_of(m: Meaning, run: list[s.Node], stated: list[s.Node]) -> Sym:
    entries = vector_of(m, run)
    name = plain_vector(entries)
    values = list(map(s.right_of, stated))
    if name and isinstance(entries, t.Seq) and plain_vector(vector_of(m, values)) == name:
        _require_all(m, name, entries.size, *run)
        return name
    raise ReadError(_ONLY_ALL, run[0].span.to(run[-1].span))


def _require_all(m: Meaning, name: Sym, count: Term, *nodes: s.Node) -> None:
    """Refuse a list of entries that does not determine their vector."""
    size = m.scope.vectors.get(name.name)
    variable = m.scope.variables.get(name.name)
    on_simplex = variable is not None and variable.count is None and size is not None
    if size not in (None, count) and not (on_simplex and size and count == size - 1):
        raise ReadError(_ONLY_ALL, nodes[0].span.to(nodes[-1].span))


def places(m: Meaning, nodes: Sequence[s.Node], named: Sequence[Term] = ()) -> tuple[At, ...]:
    """The variables of a density with their values. `named` are those that a subscript gives."""
    if len(nodes) == 2 and (whole := _split_vector(m, nodes)):
        return at(whole)
    items = _items(m, nodes)
    if len(named) == 1 and len(items) > 1 and getattr(named[0], "name", "") in m.scope.vectors:
        return (At(named[0], vector_of(m, nodes)),)
    found: list[At] = []
    for number, (node, vector) in enumerate(items):
        if vector is not None and not m.scope.is_random(vector):
            raise ReadError(f"no distribution is given for {m.quote(node)}", node.span)
        if vector is not None:
            found.append(At(vector, vector))
        elif len(named) == len(items) and not isinstance(node, s.Related):
            if isinstance(named[number], Ordered | Largest) and lone(node) not in m.scope.vectors:
                m.scope.declared.add(lone(node))  # Here x is one value, and not all the draws X.
            found.append(valued(m, named[number], _value(m, node)))
        else:
            found += (
                _place(m, node) or _summarised(m.scope, lone(node)) or _unnamed(m, node, len(items))
            )
    if not {one.variable for one in found}.issuperset(named):
        raise ReadError("the subscript names other variables than these", nodes[0].span)
    return _gathered(m, list(dict.fromkeys(found)))


def _split_vector(m: Meaning, nodes: Sequence[s.Node]) -> Sym | None:
    """θ, for the pair θⱼ, θ₋ⱼ."""
    if not all(map(lone, nodes)):
        return None
    rest, entry = sorted(map(lone, nodes), key=lambda name: "_-" not in name)
    name = rest.partition("_-")[0]
    is_split = "_-" in rest and rest.replace("_-", "_") == entry
    return Sym(name) if is_split and name in m.scope.vectors and name in m.scope.random else None


def _gathered(m: Meaning, found: list[At]) -> tuple[At, ...]:
    """θ₁, θ₂, θ₃ is θ, if those are all its entries."""
    name = plain_vector(t.Vec(tuple([one.variable for one in found]))) if found else None
    is_whole = name is not None and m.scope.vectors.get(name.name) == t.term(len(found))
    if name and is_whole and all(one.variable == one.value for one in found):
        return at(name)
    return tuple(found)


def _value(m: Meaning, node: s.Node) -> Term:
    if isinstance(node, s.Fence) and isinstance(node.body, s.Listing):
        return vector_of(m, [node])
    return m.whole(node) if lone(node) else m.scalar(node)


def _place(m: Meaning, node: s.Node) -> list[At]:
    """X = x, or θ, or the x of X, or 𝒟. Nothing if the node is about no random variable."""
    scope = m.scope
    if isinstance(node, s.Related):
        return _with_value(m, node)
    name = lone(node)
    if name in scope.labels:
        return list(at(Label(name)))
    if name in _DATA and not any(map(scope.knows, _DATA)) and scope.data():
        return list(scope.seen())
    if members := [x for x in _members(scope, node) if x.name in scope.random]:
        return list(at(*members))
    return _holder(m, _value(m, node), name)


def _holder(m: Meaning, value: Term, name: str = "") -> list[At]:
    """The variable that has this value: itself if it is random, or the X of x."""
    scope = m.scope
    if scope.is_random(value) and not (name and value in scope.definitions and scope.twin(name)):
        return [At(value, value)]
    if isinstance(value, Sym) and (twin := scope.twin(value.name)):
        return [valued(m, Sym(twin), value)]
    return []


def _with_value(m: Meaning, node: s.Related) -> list[At]:
    scope = m.scope
    if node.signs != ("=",):
        raise ReadError("only values can be given here, and not events", node.span)
    variable = subject(m, node.items[0])
    root, letter = root_of(variable), lone(node.items[1])
    if root != variable and isinstance(root, Sym) and letter == root.name.lower() != root.name:
        scope.declared.add(letter)  # In Xᵢ = x, the x is one value and not all the draws.
    value = _value(m, node.items[1])
    if root != variable and value == root and scope.categories(root):  # the second c of cᵢ = c
        scope.indices.add(letter)
        value = scope.index_named(letter)
    elif value != variable and _names_variable(scope, node.items[1], value):
        raise ReadError("the chance that two variables are equal cannot be read", node.span)
    if (picked := listed_values(scope, variable)) and value in picked[0]:
        variable, value = picked[1], t.term(picked[0].index(value) + 1)
    match variable:
        case t.Call("indicator", (t.Relation("=", drawn, category),)) if value == t.ONE:
            variable, value = drawn, category
    if isinstance(variable, Sym):
        variable = _one_more(m, variable, value) or variable
    return [valued(m, variable, value)] if scope.is_random(variable) else []


def listed_values(scope: Namespace, variable: Term) -> tuple[tuple[Term, ...], Sym] | None:
    """The different numerals that a variable takes, and the variable that picks one of them."""
    match scope.definitions.get(variable, variable):  # type: ignore[call-overload]
        case t.Idx(t.Vec(listed), Sym() as case):
            if len({x.value for x in listed if isinstance(x, t.Num)}) == len(listed):
                return listed, case
    return None


def _members(scope: Namespace, node: s.Node) -> list[Sym]:
    """μ₀ and μ₁, for a μ that has no meaning of its own."""
    shown = written(node)
    if shown is None or shown.parts or not (shown.power is None or shown.is_squared):
        return []
    power = "^2" * shown.is_squared
    if scope.knows(shown.name + power) or shown.name in scope.vectors or scope.twin(shown.name):
        return []
    own = re.compile(rf"{re.escape(shown.name)}_[0-9A-Z]{re.escape(power)}")
    found = [v.symbol for v in scope.stated() if own.fullmatch(v.symbol.name)]
    found = found or [Sym(name) for name in sorted(scope.declared) if own.fullmatch(name)]
    return found if found[1:] else []


def _names_variable(scope: Namespace, node: s.Node, value: Term) -> bool:
    """Whether what stands for a value is itself random, as Y, X₂ and 1 − Y are."""
    if isinstance(value, Sym) and value.name in scope.random:
        return True
    shown = [name for name in names_in(node) if scope.is_random(Sym(name))]
    return any(lone(node) or name[0].isupper() for name in shown) and scope.is_random(value)


def _one_more(m: Meaning, variable: Sym, value: Term) -> Sym | None:
    """In p(x = 1 | 𝒟), with x₁, …, xₙ the data, x is a new draw."""
    if not m.scope.is_random(variable):
        return conventional_symbols.next_category(m, variable.name)
    own = m.scope.variables.get(variable.name)
    if own is None or not own.count or isinstance(value, t.Vec | t.Seq):
        return None
    is_vector = any(v.name in m.scope.vectors for v in value.free)
    return None if is_vector else conventional_symbols.another(m, own, f"{variable.name}_new")


def new_draws(m: Meaning, asked: tuple[At, ...], given: tuple[At, ...]) -> tuple[At, ...]:
    """In p(x | 𝒟), where 𝒟 has all of x₁, …, xₙ, the x is one more draw."""
    new = one_draw(m, asked[0].variable, is_meant=asked[0] in given) if len(asked) == 1 else None
    return at(new) if new else asked


def one_draw(m: Meaning, variable: Term, *, is_meant: bool = False) -> Sym | None:
    """One more draw, for the letter of y₁, …, yₙ: if that `is_meant`, or in the other reading."""
    own = m.scope.variables.get(getattr(variable, "name", ""))
    if own is None or len(own.plates) != 1:
        return None
    name = own.symbol.name
    if not is_meant and not m.choose("one draw", name, f"{text(own.symbol)} read as one draw"):
        return None
    m.scope.totals.add(name)
    return conventional_symbols.another(m, own, f"{name}_")


def _unnamed(m: Meaning, node: s.Node, count: int) -> list[At]:
    """f(t), p(1/2) or f(1 − x): a value, of a variable that has to be inferred."""
    scope = m.scope
    if not isinstance(node, s.Related) and count == 1:
        value = _value(m, node)
        twins = [twin for one in sorted(value.free, key=str) if (twin := scope.twin(one.name))]
        names = twins or [one.symbol.name for one in scope.stated()]
        is_parameter = (
            isinstance(value, Sym) and scope.knows(value.name) and value.name not in scope.named
        )
        if len(names) == 1 and not is_parameter:
            if not twins and value.free:
                m.guesses.append(f"{m.quote(node)} was taken for a value of {text(Sym(names[0]))}")
            return [valued(m, Sym(names[0]), value)]
    raise ReadError(f"no distribution is given for {m.quote(s.left_of(node))}", node.span)


def valued(m: Meaning, variable: Term, value: Term) -> At:
    """That the variable takes the value, which is then one that it can take."""
    scope = m.scope
    if not isinstance(value, Sym) or value == variable:
        return At(variable, value)
    if value.name in m.bound or scope.is_random(value):
        return At(variable, value)
    root, indices = split_entry(variable)
    own = scope.variables.get(root.name) if isinstance(root, Sym) else None
    if own is None:
        if isinstance(variable, Sym) and m.is_claim and value.name not in scope.named:
            _in_image(m, variable, value)
    elif len(own.plates) == len(indices) and own.size_at(*indices) is None:
        if not indices and value.name == other_case(own.symbol.name):
            seen = scope.observed.setdefault(cast(Sym, variable), value)
            if seen != value and not scope.knows(value.name):
                scope.define(value, seen)
        else:
            possible(m, value, own.draw(*indices).usual_support.contains(value))
    return At(variable, value)


def _in_image(m: Meaning, variable: Sym, value: Sym) -> None:
    """Keep y among the values of Y = g(X), where those are plain, and else call it a guess."""
    definition = m.scope.definitions.get(variable)
    sources = [v for v in m.scope.variables.values() if definition and v.symbol in definition.free]
    if definition is not None and len(sources) == 1:
        source, support = sources[0].symbol, sources[0].dist.support
        scaled = all(isinstance(p, Sym | t.Num | t.Mul | t.Div | t.Pow) for p in definition.walk())
        if scaled and support == POSITIVE:
            m.scope.assume(
                value > 0, *(one > 0 for one in sorted(definition.free - {source}, key=str))
            )
            return
        if definition == 1 - source and support == Interval(t.ZERO, t.ONE):
            m.scope.assume(*support.contains(value))
            return
        if definition == t.Call("log", (source,)) and support == POSITIVE:
            return
    if not any(value in one.free for one in m.scope.conditions):
        m.guesses.append(f"{text(value)} was allowed any value")


def conditions(m: Meaning, nodes: Sequence[s.Node], named: Sequence[Term] = ()) -> tuple[At, ...]:
    """What follows a bar. Parameters may be listed there, and condition nothing."""
    if named and len(named) == len(nodes):
        return places(m, nodes, named)
    if named and not nodes:
        return tuple([_at_own_letter(m, one) for one in named])
    found: list[At] = []
    fixed: set[Sym] = set()
    for node, vector in _items(m, nodes):
        if vector is None:
            found += _condition(m, node, nodes, fixed)
        elif m.scope.is_random(vector):
            found += at(vector)
        else:
            found += _stray(m, node, getattr(vector, "name", ""))
    m.fixed.append(fixed)
    return _gathered(m, list(unique(found)))


def _at_own_letter(m: Meaning, variable: Term) -> At:
    """The X of f_{Y|X}(y) has the value x, if the text has that letter."""
    letter = other_case(getattr(variable, "name", "?"))
    is_shown = re.search(rf"(?<![A-Za-z]){re.escape(letter)}(?![a-z])", m.text)
    return valued(m, variable, Sym(letter) if is_shown and not m.scope.knows(letter) else variable)


def _condition(m: Meaning, node: s.Node, beside: Sequence[s.Node], fixed: set[Sym]) -> Sequence[At]:
    """What one item after a bar says. A parameter that it gives a value is added to `fixed`."""
    scope, name = m.scope, lone(node)
    if rest := arrays.rest_in(scope, node, beside):
        return rest
    if name in scope.background:
        fixed.add(Sym(name))
        return ()
    if name not in scope.labels and not scope.knows(name):
        if name in _BACKGROUND and not scope.twin(name):
            return ()
        if name in _DATA and not scope.data():
            return _stray(m, node, name)
    if not name and not isinstance(node, s.Related):
        return _by_formula(m, node)
    if place := _place(m, node):
        return _as_all_draws(m, node, place[0].variable) or [moved(m, node, x) for x in place]
    if isinstance(node, s.Related):
        fixed.add(_set_parameter(m, node))
        return ()
    if any(is_sibling(Sym(name), x) for x in (*map(Sym, scope.random), *scope.definitions)):
        return at(Sym(name))  # It conditions nothing, but shows that Xₜ₋₁ is meant as a value.
    return _data_value(m, node, beside) or _stray(m, node, name)


def _by_formula(m: Meaning, node: s.Node) -> Sequence[At]:
    """What a formula after a bar says. E[θ] is a value for a parameter, and y₁ⁿ a run of draws."""
    scope, shown = m.scope, written(node)
    if members := [x for x in _members(scope, node) if x.name in scope.random]:
        return at(*members)
    size = scope.vectors.get(shown.stem) if shown and shown.parts else None
    is_run = shown and shown.power and isinstance(size, Sym) and mentions(shown.power, size.name)
    if not is_run and not (value := _value(m, node)).has(*QUANTITIES):
        place = [moved(m, node, x) for x in _holder(m, value)]
        if place or _is_stated_parameter(scope, value):
            return place
    raise ReadError("it is not clear which variable has this value", node.span)


def _is_stated_parameter(scope: Namespace, value: Term) -> bool:
    """Whether a formula only recalls a parameter, as σ²/n may. The n + 1 of p(y | n + 1) is new."""
    if not value.free or not all(scope.knows(one.name) for one in value.free):
        return False
    is_power = isinstance(value, t.Pow) and isinstance(value.base, Sym)
    laws = [one.dist for one in scope.variables.values()]
    parts = (part for one in (*laws, *scope.definitions.values()) for part in one.walk())
    return is_power or isinstance(value, t.Idx | t.Vec | t.Seq) or value in parts


def moved(m: Meaning, node: s.Node, place: At) -> At:
    """In p(y + 1) and p(y | 1 − θ), the formula is a value of its letter, and no new variable."""
    formula, scope = place.value, m.scope
    letters = [one for one in formula.free if scope.is_random(one)]
    if formula != place.variable or len(letters) != 1 or lone(node):
        return place
    own = scope.variables.get(letters[0].name)
    if own is None or own.symbol.name[0].isupper():
        return place
    draws = {x for x in formula.find(t.Idx) if x.base == own.symbol and x.free <= formula.free}
    x = draws.pop() if len(draws) == len(own.plates) == 1 else own.symbol
    if x == own.symbol and (own.plates or own.size):
        return place
    if not isinstance(formula, t.Add | t.Neg | t.Mul | t.Div) or formula.has(*QUANTITIES):
        return place
    if _is_stated_parameter(scope, formula):  # as tλ is in Poisson(tλ)
        return place
    at_0, at_1 = (swapped(formula, {x: end}) for end in (t.ZERO, t.ONE))
    if own.symbol in at_0.free or not algebra.equal(formula, at_0 + (at_1 - at_0) * x):
        return place
    note = f"{m.quote(node)} read as a variable of its own"
    return place if m.choose("moved", None, note) else At(x, formula)


def _as_all_draws(m: Meaning, node: s.Node, variable: Term) -> tuple[At, ...]:
    """All the data, in the other reading of θ | xₙ or θ | xᵢ."""
    root, indices = split_entry(variable)
    own = m.scope.variables.get(root.name) if isinstance(root, Sym) and lone(node) else None
    if (
        own is None
        or indices not in ((own.count,), (own.index or Sym("i"),))
        or own not in m.scope.data()
    ):
        return ()
    return at(root) if m.choose("all draws", None, f"{m.quote(node)} read as all the draws") else ()


def _data_value(m: Meaning, node: s.Node, beside: Sequence[s.Node]) -> tuple[At, ...]:
    """The k of p(θ | k), where the only data have another letter and are not listed."""
    name, data = lone(node), m.scope.data()
    if len(data) != 1 or data[0].size or isinstance(data[0].dist.support, Unstated):
        return ()
    own, own_dist = data[0].symbol, data[0].dist
    if (
        own.name.startswith(f"{name}_") and Sym(name) not in own_dist.free
    ):  # All the y are just yⱼ, where no other is declared.
        return at(own)
    listed = {lone(s.left_of(one)).lower() for one in beside}
    if len(name) > 1 or not name.islower() or m.scope.knows(name) or own.name.lower() in listed:
        return ()
    m.guesses.append(f"{m.quote(node)} was taken for the value of {text(own)}")
    return (valued(m, own, Sym(name)),)


def _summarised(scope: Namespace, name: str) -> tuple[At, ...]:
    """The data that a count stands for, as N₁ does where p(𝒟 | θ) = θ^N₁ (1 − θ)^N₀."""
    if any(Sym(name) in one.dist.free for one in scope.roots()):
        return ()
    unstated = [one for one in scope.data() if isinstance(one.dist.support, Unstated)]
    return at(*(one.symbol for one in unstated if Sym(name) in one.dist.free))


def _stray(m: Meaning, node: s.Node, name: str) -> tuple[At, ...]:
    """A name after a bar that is no random variable."""
    scope = m.scope
    if found := _summarised(scope, name):
        return found
    symbol = written(node)
    is_entry = symbol and symbol.stem in scope.vectors and scope.knows(symbol.stem)
    if scope.knows(name) or name in m.bound or is_entry or _members(scope, node):
        return ()
    if name in (*_USUALLY_DATA, *_DATA) and scope.data():
        m.guesses.append(f"{m.quote(node)} was taken for the data")
        return scope.seen()
    if name in (*_USUALLY_DATA, *_DATA):
        raise ReadError(f"no distribution is given for {m.quote(node)}", node.span)
    raise unsupported.unknown_condition(m, node)


def _set_parameter(m: Meaning, node: s.Related) -> Sym:
    """n = 10 after a bar, which is understood only if it holds throughout."""
    symbol, value = m.whole(node.items[0]), m.scalar(node.items[1])
    if not isinstance(symbol, Sym) or not (m.scope.knows(symbol.name) or symbol.name in "nN"):
        raise ReadError(f"no distribution is given for {m.quote(node.items[0])}", node.span)
    if symbol in value.free or m.scope.definitions.setdefault(symbol, value) != value:
        raise ReadError(f"{text(symbol)} already has another value", node.span)
    return symbol
