"""What a symbol with several indices stands for, and the arrays that follow a bar."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.model import terms as t
from symbayes.model.arrays import Ordered, Others, entry_at, split_entry
from symbayes.model.parts import root_of
from symbayes.model.quantities import At, Chance, Law, Prob, Stat, at, largest
from symbayes.model.substitution import entry, fresh, substitute
from symbayes.model.supports import Simplex
from symbayes.model.terms import ONE, Sym, Term
from symbayes.printing import text
from symbayes.reader import algebra
from symbayes.reader import syntax as s
from symbayes.reader.spans import ReadError, Span
from symbayes.reader.subscripts import Scripts, is_dot, scripts_of
from symbayes.reader.terms.array_names import Abbreviation, Array
from symbayes.reader.terms.ellipses import vector_of
from symbayes.reader.terms.meaning import Meaning, NotDefined, VectorFound
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.tokens import is_letter
from symbayes.reader.vocabulary import THE_REST, key
from symbayes.reader.written import Written, label, lone, other_case, written

_REST = Sym("#rest")


def array_named(scope: Namespace, name: str) -> Array | None:
    """The array that a name refers to. The entries xᵢⱼ are the values of the variables Xᵢⱼ."""
    name = scope.aliases.get(name, name)
    is_value = other_case(name) in scope.random and not scope.knows(name)
    return scope.arrays.get(name) or (scope.arrays.get(other_case(name)) if is_value else None)


def symbol(m: Meaning, node: s.Node, given: Written) -> tuple[Term, s.Node | None] | None:
    """What the symbol stands for and the power that is on it, if it is one of these names."""
    scope = m.scope
    if not (scope.arrays or scope.abbreviations or scope.indices) or given.name in m.bound:
        return None
    scripts = scripts_of(given)
    for own in dict.fromkeys((scripts, scripts.lifted())):
        if found := _abbreviated(m, node, given, own):
            return _shaped(m, node, found), own.power
    if scripts.without:
        is_vector = not scope.knows(given.name) if scripts.slots else given.stem in scope.vectors
        is_count = given.stem in ("n", "N", "m", "c") and given.stem not in scope.random
        if is_vector and is_count and scope.indices.issuperset(scripts.left_out):
            raise NotDefined(f"the count {m.quote(node)} is not defined", node.span)
        return None
    is_own = given.parts and given.name in scope.named | scope.random
    return None if is_own else _of_array(m, node, given, scripts)


def _of_array(
    m: Meaning, node: s.Node, given: Written, scripts: Scripts
) -> tuple[Term, s.Node | None] | None:
    if (array := array_named(m.scope, f"{given.stem}^2")) and (given.parts or given.is_squared):
        if square := _entry(m, node, array, scripts.slots):
            is_whole = isinstance(square, Sym) and m.vectors == "total"
            value = square if is_whole else _shaped(m, node, square)
            return (value, None) if given.is_squared else (value ** (ONE / 2), scripts.power)
    elif array := array_named(m.scope, given.stem):
        if found := _entry(m, node, array, scripts.slots):
            return _shaped(m, node, found), scripts.power
    elif found := _average(m, node, given, scripts):
        return found, scripts.power
    return None


def _shaped(m: Meaning, node: s.Node, value: Term) -> Term:
    """The value, or its entry if it is a vector in a formula that is read entry by entry."""
    if not isinstance(value, t.Seq) and not m.scope.is_row(value):
        return value
    if m.entry is not None:
        return entry(value, m.entry)
    if m.vectors == "whole":
        return value
    raise VectorFound(f"{m.quote(node)} is a vector, and a number is needed here", node.span)


def _entry(m: Meaning, node: s.Node, array: Array, slots: Sequence[s.Node]) -> Term | None:
    """An entry or a row. A dot is a sum over that index, or else the vector along it."""
    depth = len(array.order)
    if len(slots) == 1 and isinstance(slots[0], s.Number) and len(slots[0].text) == depth > 1:
        slots = [s.Number(node.span, digit) for digit in slots[0].text]
    if slots and len(slots) <= depth and s.signs_of(last := slots[-1])[-1:] == (":",):
        # β with the subscript 1:K is all of β, and z with d, 1:N is the row of d.
        *outer, low, high = s.listed(last)
        row = _entry(m, node, array, [*slots[:-1], *outer])
        is_all = row is not None and (label(low), m.scalar(high)) == ("1", m.scope.length(row))
        return row if is_all else None
    if len(slots) > depth or not all(_is_index(m, slot) for slot in slots):
        return None
    m.used.add(array.symbol.name)
    if len(slots) < depth and any(label(x) in array.letters[len(slots) :] for x in slots):
        inner = f"only a row of {text(array.symbol)} for one {array.letters[0]} can be read"
        raise ReadError(f"{m.quote(node)} leaves out an outer index; {inner}", node.span)
    return _picked(m, node, array, slots)


def _picked(m: Meaning, node: s.Node, array: Array, slots: Sequence[s.Node]) -> Term | None:
    order = array.order if len(slots) == len(array.order) else range(len(slots))
    found: Term = array.symbol
    dots: list[tuple[Sym, Term]] = []
    for _, slot in sorted(zip(order, slots, strict=True), key=lambda pair: pair[0]):
        size = m.scope.length(found)
        if is_dot(slot) and size is not None:
            taken = {*map(Sym, m.bound), *found.free, *(Sym(label(one)) for one in slots)}
            index: Term = fresh(taken, array.letters[len(split_entry(found)[1])] or "k", "l", "r")
            dots.append((index, size))  # type: ignore[arg-type]
        else:
            index = within(m, m.scalar(slot), size, node)
        found = found[index]
    return _over_dots(m, found, dots)


def _is_index(m: Meaning, slot: s.Node) -> bool:
    """Whether a subscript can be an index. A 0 and a word such as "new" only make a name."""
    inner = written(slot)
    return label(slot) != "0" if inner is None else is_letter(inner.letter) or inner.name in m.bound


def _over_dots(m: Meaning, body: Term, dots: Sequence[tuple[Sym, Term]]) -> Term:
    if len(dots) == 1 and (m.entry is not None or m.vectors == "whole"):
        ((index, size),) = dots
        is_row = isinstance(body, t.Idx) and body.index == index and m.scope.is_row(body.base)
        return body.children()[0] if is_row else t.Seq(body, index, size, brief=True)
    for index, size in reversed(dots):
        body = t.Sum(body, index, ONE, size)
    return body


def within(m: Meaning, index: Term, size: Term | None, node: s.Node) -> Term:
    """The index, unless it is surely out of its plate."""
    size = substitute(size, m.scope.definitions) if size else None
    if isinstance(index, t.Add | t.Num) and size and algebra.follows(index > size):
        reason = f"{m.quote(node)} is out of its plate, whose index runs from 1 to {text(size)}"
        raise ReadError(reason, node.span)
    return index


def _average(m: Meaning, node: s.Node, given: Written, scripts: Scripts) -> Term | None:
    """ȳⱼ and ȳ·ⱼ, the mean of a row, and ȳ··, that of all the entries."""
    array = array_named(m.scope, given.letter)
    if not array or given.stem != f"{given.letter}bar" or m.scope.knows(given.stem):
        return None
    slots = list(scripts.slots)
    if len(slots) < len(array.order):
        dot = s.Sign(node.span, "·")
        slots = [slots[depth] if depth < len(slots) else dot for depth in array.order]
    with m.setting(entry=None, vectors="total"):
        total = _entry(m, node, array, slots)
    if not isinstance(total, t.Sum):
        return None
    count = total.over(total.body.high) if isinstance(total.body, t.Sum) else total.high
    m.notes.append(f"{m.quote(node)} is {text(total / count)}")
    return total / count


def _abbreviated(m: Meaning, node: s.Node, given: Written, scripts: Scripts) -> Term | None:
    """The abbreviation that fits best: by its labels, and then by the letters and their ranges."""
    named = m.scope.abbreviations.get(given.stem, ())
    fitting = [one for one in named if _fits(one, scripts)]
    is_free = given.stem not in m.scope.vectors and not m.scope.knows(given.name)
    if not fitting and (is_free or scripts.without):
        # With n_dk defined, n_d is its row, or the sum of that.
        rows = [(one, row) for one in named if (row := _with_dot(one, scripts, node))]
        fitting, scripts = [one for one, _ in rows[:1]], rows[0][1] if rows else scripts
    if not fitting or (given.name in m.scope.named and not scripts.without and not scripts.raised):
        return None
    args = [None if is_dot(slot) else m.scalar(slot) for slot in scripts.slots]
    scores = [_likeness(m.scope, one, args) for one in fitting]
    if scores.count(max(scores)) > 1:
        raise ReadError(f"{m.quote(node)} fits several of the definitions", node.span)
    return _at_indices(m, node, fitting[scores.index(max(scores))], args)


def _at_indices(m: Meaning, node: s.Node, own: Abbreviation, args: Sequence[Term | None]) -> Term:
    """An abbreviation with its indices put in. One that is None is a dot."""
    values, dots = {}, []
    for slot, arg, size in zip(own.slots, args, own.sizes, strict=True):
        if isinstance(slot, Sym) and arg is None:
            if size is None:
                raise ReadError(f"the range of {text(slot)} is not known here", node.span)
            arg = fresh(own.value.free.union(*[x.free for x in args if x]), "l", "r", "s")
            dots.append((arg, size))
        if isinstance(slot, Sym) and arg is not None:
            values[slot] = arg
    return _over_dots(m, substitute(own.value, values), dots)


def _with_dot(one: Abbreviation, scripts: Scripts, node: s.Node) -> Scripts | None:
    """The scripts with a dot for the last index, if they have just the others' own letters."""
    full = replace(scripts, slots=(*scripts.slots, s.Sign(node.span, "·")))
    is_own = [Sym(label(slot)) for slot in scripts.slots] == list(one.slots[:-1])
    return full if (scripts.slots or scripts.without) and is_own and _fits(one, full) else None


def _fits(one: Abbreviation, scripts: Scripts) -> bool:
    shape = len(scripts.slots), scripts.raised, scripts.left_out
    return shape == (len(one.slots), one.raised, one.left_out) and all(
        label(slot) != "0"
        if isinstance(own, Sym)
        else own == ("·" if is_dot(slot) else label(slot))
        for own, slot in zip(one.slots, scripts.slots, strict=True)
    )


def _likeness(scope: Namespace, one: Abbreviation, args: Sequence[Term | None]) -> int:
    return sum(
        2 * (isinstance(slot, str) or slot == arg)
        + (size is not None and size == _range(scope, arg))
        for slot, arg, size in zip(one.slots, args, one.sizes, strict=True)
    )


def _range(scope: Namespace, index: Term | None) -> Term | None:
    return None if index is None else scope.categories(split_entry(index)[0])


def in_order(m: Meaning, name: str, index: s.Node, node: s.Node) -> Term | None:
    """X₍ₖ₎, the kth smallest of some draws."""
    if not isinstance(index, s.Fence) or index.opener == "{":
        return None
    variable = m.scope.variables.get(name)
    if variable is None or len(variable.plates) != 1 or name in m.scope.arrays:
        raise ReadError(f"{m.quote(node)} is an order statistic, but not of draws", node.span)
    rank = within(m, m.scalar(index.body), variable.count, node)
    return largest(Sym(name), rank) if rank == variable.count else Ordered(Sym(name), rank)


def item(m: Meaning, nodes: Sequence[s.Node], place: int) -> tuple[Term, int] | None:
    """The variables that some items of a list name together, and where the next item starts.

    Those are z₋ᵢ, a list of entries with one left out, and the listed entries of an array's row.
    """
    given = written(nodes[place])
    if given is None:
        return None
    scripts = scripts_of(given)
    if scripts.without and not scripts.slots:
        with m.setting(entry=None, vectors="whole", point=None):
            whole = m.term(_unscripted(nodes[place], scripts))
        return _others(m, whole, scripts.without, nodes[place]), place + 1
    shown = [label(node) for node in nodes[place : place + 6]]
    if len(shown) < 3 or shown[1] != "…" or not given.parts:
        return None
    return _run(m, nodes[place : place + (6 if shown[4:5] == ["…"] else 3)], place)


def _unscripted(node: s.Node, scripts: Scripts) -> s.Node:
    base = node.base if isinstance(node, s.Script) else node
    return s.Script(node.span, base, above=scripts.power) if scripts.power else base


def _others(m: Meaning, whole: Term, without: Sequence[s.Node], node: s.Node) -> Term:
    if not isinstance(whole, Sym) or whole.name not in m.scope.random & m.scope.vectors.keys():
        raise ReadError(f"{m.quote(node)} leaves out an entry, but not of draws", node.span)
    indices, array = [m.scalar(index) for index in without], m.scope.arrays.get(whole.name)
    if array and len(indices) == len(array.order):
        indices = [indices[array.order.index(depth)] for depth in range(len(indices))]
    elif array and array.draws == 2 and [text(x) for x in indices] == [array.letters[1]]:
        indices.insert(0, Sym(array.letters[0]))  # z₋ᵢ beside z_di leaves out just that entry.
    if len(indices) > (array.draws if array else 1):
        raise ReadError(f"{m.quote(node)} has more indices than its draws have", node.span)
    return Others(whole, tuple(indices))


def _run(m: Meaning, nodes: Sequence[s.Node], place: int) -> tuple[Term, int] | None:
    try:
        ends = [m.whole(node) for node in nodes if not s.is_sign(node, "…")]
    except ReadError:
        return None
    first, last = ends[:2]
    if not isinstance(last, t.Idx) or not m.scope.is_random(last.base):
        return None
    row, size = last.base, m.scope.length(last.base)
    arrays = {one.symbol for one in m.scope.arrays.values()}
    if isinstance(first, Sym) and row.free & arrays:
        # In σ₀², …, σₘ², the first is a symbol of its own, and then come all the entries.
        return (t.Vec((first, row)), place + 3) if last.index == size else None
    if first != row[1] or size is None:
        return None
    if isinstance(row, Sym) and ends[3:] == [row[size]] and (gap := _gap(last, ends[2])):
        return Others(row, (gap,)), place + 6
    if _has_draws(m, row) and algebra.equal(last.index + 1, size):
        return Others(row, (size,)), place + 3
    is_whole = root_of(row) in arrays and last.index == size
    return (row, place + 3) if is_whole and vector_of(m, nodes[:3]) else None


def _has_draws(m: Meaning, row: Term) -> bool:
    own = m.scope.variables.get(getattr(row, "name", ""))
    return bool(own and own.count)


def _gap(before: t.Idx, after: Term) -> Term | None:
    """The index of the one entry that lies between these two."""
    if not isinstance(after, t.Idx) or after.base != before.base:
        return None
    gap = before.index.terms[0] if isinstance(before.index, t.Add) else before.index + 1
    is_gap = algebra.equal(before.index, gap - 1) and algebra.equal(after.index, gap + 1)
    return gap if is_gap else None


def vector_of_shares(m: Meaning, nodes: Sequence[s.Node]) -> Term | None:
    """A list of functions of variables, such as (θ₁ + θ₂, θ₃, …, θ_K) or c (θ₂, …, θ_K)."""
    *scale, last = s.factors(nodes[0]) if len(nodes) == 1 else (None,)
    items = s.listed(s.inside(last)) if last else nodes
    if len(items) < 2 or s.is_barred(s.inside(last or nodes[0])):
        return None
    if not scale and all(written(one) or s.is_sign(one, "…") for one in items):
        return None
    found = vector_of(m, items)
    sources = [m.scope.variables.get(x.name) for x in m.scope.reach(found)]
    if not any(one and (isinstance(one.dist.support, Simplex) or not scale) for one in sources):
        return None
    if not scale:
        return found
    factor = m.scalar(s.row(list(filter(None, scale))))
    return (
        found.over(factor * found.body) if isinstance(found, t.Seq) else found.map(factor.__mul__)
    )


def rest_in(scope: Namespace, node: s.Node, beside: Sequence[s.Node]) -> tuple[At, ...]:
    """A stand-in for all the other variables, if the item after a bar says "rest" or is dots."""
    is_word = key(lone(node)) in THE_REST and not scope.knows(lone(node))
    return at(_REST) if is_word or (s.is_sign(node, "…") and node is beside[-1]) else ()


def with_rest(scope: Namespace, quantity: Term) -> Term:
    """The quantity with every variable that it is not about, in place of the word "rest"."""
    if not isinstance(quantity, Prob | Law | Stat | Chance) or at(_REST)[0] not in quantity.given:
        return quantity
    given = [place for place in quantity.given if place.variable != _REST]
    about = replace(quantity, given=())
    about = replace(about, of=at(*[p.variable for p in about.of])) if type(about) is Prob else about
    asked = _variables_in(scope, substitute(about, scope.definitions))
    listed = _variables_in(scope, t.Vec(tuple([place.variable for place in given])))
    rest: list[Term] = []
    for variable in scope.stated():
        paths = asked.get(variable.symbol, set())
        if len(paths) > 1:
            raise ReadError('"rest" is read beside one entry of a variable', Span(0, 0))
        path = next(iter(paths), ())[: len(variable.plates)]
        if variable.symbol not in listed and (path or not paths):
            rest.append(Others(variable.symbol, path) if path else variable.symbol)
    rest.sort(key=lambda one: not isinstance(one, Others))
    return replace(quantity, given=(*given, *at(*rest)))


def _variables_in(scope: Namespace, value: Term) -> dict[Sym, set[tuple[Term, ...]]]:
    """The random variables in a term, each with the indices at which it occurs."""
    found: dict[Sym, set[tuple[Term, ...]]] = {}
    waiting = [value]
    while waiting:
        array, path = split_entry(part := waiting.pop())
        if isinstance(array, Sym) and array.name in scope.random:
            found.setdefault(array, set()).add(path)
        waiting += path or part.children()
    return found


def is_identity(scope: Namespace, name: Written, value: Term) -> bool:
    """Whether a definition only says that a row is its entries, as yⱼ = (y₁ⱼ, …, yₙⱼ) does."""
    array = array_named(scope, name.stem)
    if array is None or not isinstance(value, t.Seq):
        return False
    indices = tuple([Sym(label(part)) for part in name.parts if not is_dot(part)])
    row = entry_at(array.symbol, indices)
    return value.body == row[value.var] and value.size == scope.length(row)


def declared_array(scope: Namespace, node: s.Node) -> Array | None:
    """The array of which the node is one draw."""
    given = written(s.inside(node))
    if given is None:
        return None
    array = scope.arrays.get(given.stem + "^2" * given.is_squared)
    letters = {label(slot) for slot in scripts_of(given).slots}
    if array is None and len(given.parts) == 2:  # One group's draws, as in yᵢ₁.
        array, letters = scope.arrays.get(given.without(0).name), {label(given.parts[0])}
    if array is None or not array.draws:
        return None
    return array if letters == set(array.letters[: array.draws]) else None


def is_array(scope: Namespace, given: Written) -> bool:
    """Whether a symbol is read here, and so says nothing of which names are plain vectors."""
    scripts = scripts_of(given).lifted()
    if given.stem in scope.abbreviations and (scripts.without or len(scripts.slots) > 1):
        return True
    return bool(array_named(scope, given.stem) or array_named(scope, f"{given.stem}^2"))
