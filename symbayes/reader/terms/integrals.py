"""Integrals, limits, and differences between two limits."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.model import terms as t
from symbayes.model.parts import is_call
from symbayes.model.substitution import fresh, substitute
from symbayes.model.supports import Integers, Simplex
from symbayes.model.terms import ONE, Sym, Term
from symbayes.printing import text
from symbayes.reader import syntax as s
from symbayes.reader.spans import ReadError
from symbayes.reader.terms import marginals
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.operators import Items, is_integral, operand, support_of
from symbayes.reader.terms.symbols import square, vector_named
from symbayes.reader.vocabulary import USUAL_VARIABLES
from symbayes.reader.written import label, lone, other_case, symbols_in, written

_JUMPS = ("abs", "indicator", "floor", "ceiling")

_SPREADS = ("sigma", "tau", "s")


def one_at_a_time(items: Items) -> Items:
    """The row with ∫ ∫ for ∬."""
    pairs = [[s.Sign(x.span, "∫")] * 2 if s.is_sign(x, "∬") else [x] for x in items]
    return [item for pair in pairs for item in pair]


def differential_at(items: Items, place: int) -> bool:
    if not s.is_name(items[place], "d") or place + 1 == len(items):
        return False
    symbol = written(items[place + 1])
    return symbol is not None and (
        symbol.power is None or (symbol.is_squared and symbol.letter in _SPREADS)
    )


def _differential(items: Items, place: int) -> int | None:
    """Where the differential of the integral at `place` stands."""
    inner = 0
    for later in range(place + 1, len(items)):
        inner += is_integral(items[later])
        if differential_at(items, later):
            if not inner:
                return later
            inner -= 1
    return None


def lacks_differential(items: Items) -> int | None:
    """The first integral in a row that is not closed there."""
    places = (place for place, item in enumerate(items) if is_integral(item))
    return next((place for place in places if _differential(items, place) is None), None)


def integral(m: Meaning, items: Items, place: int) -> tuple[Term, int]:
    if whole := _over_all_entries(m, items, place):
        return whole, len(items)
    operator, found = items[place], _differential(items, place)
    one = s.Number(operator.span, "1")
    if found is None:
        return integral(m, _with_differential(m, items, place), place)[0], len(items)
    stop = found + 2
    if found == place + 1 and stop < len(items):
        inside, stop = operand(items, found + 1), len(items)
    elif found == place + 1:
        inside = one
    else:
        inside = operand(items, place, found - s.is_sign(items[found - 1], "·", "*"))
    return _integrated(m, operator, items[found + 1], inside), stop


def _with_differential(m: Meaning, items: Items, place: int) -> Items:
    """The row with dx at its end, where that stands in a numerator or was left out."""
    last, operator = items[-1], items[place]
    if not any(map(is_integral, items[place + 1 :])):
        if isinstance(last, s.Command) and last.name == "frac":
            top = s.factors(last.args[0])
            if len(top) > 1 and differential_at(top, len(top) - 2):
                rest = s.row(top[:-2] or [s.Number(last.span, "1")])
                return [*items[:-1], replace(last, args=(rest, last.args[1])), *top[-2:]]
        shown = {one.name for item in items[place + 1 :] for one in symbols_in(item)}
        values = [name for name in sorted(shown) if name in m.scope.random or m.scope.twin(name)]
        roots = [one.symbol.name for one in m.scope.roots() if one.symbol.name in values]
        if len(names := roots or values) == 1 and "d" not in shown:
            m.guesses.append(f"the integral was taken to be in {text(Sym(names[0]))}")
            return [*items, s.Name(last.span, "d"), s.Name(last.span, names[0])]
    raise ReadError("this integral has no differential, such as dx", operator.span)


def _over_all_entries(m: Meaning, items: Items, place: int) -> Term | None:
    """∫ ⋯ ∫ … dθ₁ ⋯ dθ_K, with no limits, is over the simplex."""
    if len(items) < place + 7 or not s.is_sign(items[-3], "…") or not s.is_name(items[-2], "d"):
        return None
    signs = (n for n in range(place, len(items)) if not s.is_sign(s.core(items[n]), "∫", "…"))
    start = next(signs)
    stop = next(n for n in range(start, len(items)) if s.is_name(items[n], "d"))
    last = written(items[-1])
    if not last or not (name := vector_named(m.scope, last.stem)) or stop == start:
        return None
    if any(isinstance(sign, s.Script) and sign.above for sign in items[place:start]):
        raise ReadError("the limits of these integrals cannot be read", items[place].span)
    return _over_simplex(m, Sym(name), (), s.part_of(items, start, stop), items[-1])


def _integrated(m: Meaning, operator: s.Node, variable: s.Node, inside: s.Node) -> Term:
    shown = written(variable)
    assert shown is not None
    if not s.scripts(operator)[1] and isinstance(all_ := marginals.draws_named(m, variable), Sym):
        return marginals.over_all_draws(m, all_, m.term(inside), variable)
    if vector := vector_named(m.scope, shown.stem if shown.parts else shown.name):
        if not shown.parts or label(shown.parts[0]).startswith("-"):
            low, high = s.scripts(operator)
            is_unit = [label(end) for end in (low, high) if end] == ["0", "1"]
            if low and not is_unit and (high or not _is_simplex(low, Sym(vector))):
                raise ReadError("only the whole simplex can be integrated over", operator.span)
            return _over_simplex(m, Sym(vector), shown.parts, inside, variable)
        if vector not in m.scope.spelt_out:
            return _over_entry(m, operator, variable, inside)
    var = Sym(m.scope.aliases.get(shown.name, shown.name))
    if shown.is_squared and shown.name not in m.scope.squares:
        if var.name in m.scope.variables and not any(s.scripts(operator)):
            own = square(var.name)  # The model's σ is the root of this.
            body = marginals.renamed(m.term(inside), var, own ** (ONE / 2), variable)
            return t.Integral(body, own, t.ZERO, t.INF)
        raise ReadError(f"the model has no variable {m.quote(variable)}", variable.span)
    var = square(shown.name) if shown.is_squared else var
    body, m.integrated = m.under(var, inside), var
    return _between_limits(m, operator, variable, var, body)


def _between_limits(m: Meaning, operator: s.Node, variable: s.Node, var: Sym, body: Term) -> Term:
    """The integral in one number, over the range on its sign or else over its support."""
    name = symbols_in(variable)[0].name
    low, high = (_end(end, name) for end in s.scripts(operator))
    if isinstance(low, s.Fence) and high is None and len(ends := s.listed(low.body)) == 2:
        low, high = ends
    if low is not None and high is not None:
        return t.Integral(body, var, m.scalar(low), m.scalar(high))
    if isinstance(low, s.Name) and (low.text, low.font) == ("R", "bb"):
        return t.Integral(body, var, t.NEG_INF, t.INF)
    support = support_of(m, var, body)
    if low and written(low) and not _is_everywhere(low, var):
        raise ReadError(f"nothing says which set {m.quote(low)} is", low.span)
    if support is None or high is not None or (low and not written(low)):
        raise ReadError("the limits of this integral are not stated", operator.span)
    if isinstance(support, Integers):
        m.notes.append(f"the integral over {m.quote(variable)} is a sum")
    return support.total(body, var)


def _end(limit: s.Node | None, name: str) -> s.Node | None:
    """The 0 of the limit x = 0."""
    is_named = s.relates(limit, "=") and lone(limit.items[0]) == name
    return limit.children()[1] if limit and is_named else limit


def _is_everywhere(region: s.Node, var: Sym) -> bool:
    """Whether the name under an integral is the customary one for all values, as Θ is."""
    name = lone(region).removesuffix("cal")
    return name in (var.name, other_case(var.name), "Theta", "Omega", "X", "supp")


def _is_simplex(region: s.Node, var: Sym) -> bool:
    """Whether it is Δ, S_K or Θ, or says that the entries add up to 1."""
    if isinstance(region, s.Related):
        last = region.items[-1]
        return _is_simplex(last, var) if region.signs == ("∈",) else label(last) == "1"
    head = written(region)
    return bool(head and (head.letter in ("Delta", "S", "T") or _is_everywhere(region, var)))


def _over_simplex(
    m: Meaning, var: Sym, parts: Sequence[s.Node], inside: s.Node, node: s.Node
) -> Term:
    body = m.under(var, inside)
    support = support_of(m, var, body)
    if not isinstance(support, Simplex) and var.name in m.scope.random:
        raise ReadError("only a vector on the simplex can be integrated over", node.span)
    held = [part.items[0] if isinstance(part, s.Terms) else part for part in parts]
    stated = (p.high for p in body.find(t.Prod) if var in p.body.free)
    size = support.size if isinstance(support, Simplex) else next(stated, m.scope.entries(var).size)
    return t.SimplexIntegral(body, var, size, tuple([m.scalar(part) for part in held]))


def _over_entry(m: Meaning, operator: s.Node, variable: s.Node, inside: s.Node) -> Term:
    """An integral in θⱼ, which gets a name of its own."""
    chosen, var = m.whole(variable), Sym(lone(variable))
    body, (low, high) = (
        marginals.renamed(m.term(inside), chosen, var, variable),
        s.scripts(operator),
    )
    support = marginals.support_of_draw(m, chosen)
    if low and high and not isinstance(support, Simplex):
        return t.Integral(body, var, m.scalar(low), m.scalar(high))
    if support and not high and (not low or _is_simplex(low, var)):
        return support.total(body, var)
    base = chosen.base if isinstance(chosen, t.Idx) else None
    if isinstance(base, Sym) and isinstance(support_of(m, base, ONE), Simplex):
        return t.Integral(body, var, t.ZERO, ONE)
    raise ReadError("the limits of this integral are not stated", operator.span)


def limit(m: Meaning, items: Items, place: int) -> tuple[Term, int]:
    operator = items[place]
    below, above = s.scripts(operator)
    is_plain = not above and isinstance(getattr(operator, "base", None), s.Name)
    if not is_plain or not s.relates(below, "→") or not lone(below.items[0]):
        raise ReadError("a limit needs its variable, as in lim_{n → ∞}", operator.span)
    var, to = Sym(lone(below.items[0])), below.items[1]
    body = m.under(var, operand(items, place))
    if not isinstance(to, s.Script) or not s.is_sign(to.above, "+", "-"):
        return t.Limit(body, var, m.scalar(to)), len(items)
    end = m.scalar(to.base if to.below is None else replace(to, above=None))
    jumps = any(is_call(part, *_JUMPS) for part in body.walk())
    if s.is_sign(to.above, "+") and not jumps:
        return t.Limit(body, var, end), len(items)
    # A limit from one side is a limit at infinity.
    u = fresh(body.free | end.free, "u", "v")
    near = end + 1 / u if s.is_sign(to.above, "+") else end - 1 / u
    return t.Limit(substitute(body, {var: near}), u, t.INF), len(items)


def evaluated(m: Meaning, inside: s.Node, limits: s.Script) -> Term:
    """[body] from one limit to another, or at one value."""
    low, high = limits.below, limits.above
    assert low is not None
    if s.relates(low, "=") and lone(low.items[0]):
        var, low = Sym(lone(low.items[0])), low.items[1]
    else:
        ends = {one.name for end in (low, high) if end for one in symbols_in(end)}
        names = [p.name for p in m.term(inside).walk() if isinstance(p, Sym) and p.name not in ends]
        usual = [name for name in names if name in m.scope.random or name in USUAL_VARIABLES]
        usual = [m.integrated.name] if m.integrated and m.integrated.name in names else usual
        if len(set(names)) != 1 and len(set(usual)) != 1:
            raise ReadError("name the variable in the lower limit, as in x=0", limits.span)
        var = Sym((usual or names)[0])
    body = m.under(var, inside)
    if high is None:
        return t.Limit(body, var, m.scalar(low))
    return t.Bracket(body, var, m.scalar(low), m.scalar(_end(high, var.name) or high))
