"""arg min and arg max of any formula in one variable, such as the mean of a loss."""

from collections.abc import Sequence

from symbayes.model import terms as t
from symbayes.model.parts import is_call, rewritten
from symbayes.model.quantities import QUANTITIES, ArgMin, At, Prob, largest
from symbayes.model.substitution import substitute
from symbayes.model.supports import POSITIVE, REAL, Interval, Support
from symbayes.model.terms import Sym, Term
from symbayes.printing import text
from symbayes.reader import syntax as s
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.ellipses import plain_vector, vector_of
from symbayes.reader.terms.estimates import range_of
from symbayes.reader.terms.events import interval
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.written import label, lone, written


def best_value(m: Meaning, operator: s.Node, rest: Sequence[s.Node], *, greatest: bool) -> ArgMin:
    below = s.scripts(operator)[0]
    if below is None or not rest:
        raise ReadError("arg min and arg max need a variable below, and a formula", operator.span)
    name = lone(below.items[len(below.items) == 3] if isinstance(below, s.Related) else below)
    if not name or name in m.scope.vectors:
        raise ReadError("arg min and arg max are read over one scalar", below.span)
    var = Sym(name)
    with m.setting(bound=(*m.bound, name)):
        body = m.scalar(s.row(list(rest)))
    is_parameter = any(var in m.scope.reach(one.dist) for one in m.scope.stated())
    if var not in m.scope.reach(body) and not (is_parameter and body.has(*QUANTITIES)):
        raise ReadError(f"this formula does not vary with {text(var)}", operator.span)
    if is_parameter and body.has(*QUANTITIES) and not body.has(Prob):
        reason = f"{text(var)} belongs to the model, so the decision needs another letter"
        raise ReadError(reason, below.span)
    stated = _stated_range(m, var, below) if isinstance(below, s.Related) else None
    usual = range_of(m.scope, var) if m.scope.knows(name) else _usual_range(m, var, body)
    return ArgMin(body, var, stated or usual, greatest)


def value_at(m: Meaning, best: ArgMin, operator: s.Node) -> Term:
    """The least or greatest value itself. A density keeps its variable, and gets a new point."""
    var = best.var
    if best.body.has(*QUANTITIES) and var in m.scope.parameters() and not m.scope.is_random(var):
        raise ReadError(f"write the density out to vary its parameter {text(var)}", operator.span)

    def moved(part: Term) -> Term | None:
        if isinstance(part, At):
            return At(part.variable, substitute(part.value, {var: best}))
        return None if part.has(At) else substitute(part, {var: best})

    return rewritten(best.body, moved)


def _stated_range(m: Meaning, var: Sym, below: s.Related) -> Interval:
    items, signs = below.items, "".join(below.signs).replace("≤", "<").replace("≥", ">")
    if signs == "∈" and label(items[1]) in ("R", "R_+", "R_>0"):
        return REAL if label(items[1]) == "R" else POSITIVE
    if signs == "∈" and not written(items[1]):
        ends = {bound.op in "<≤": bound.right for bound in interval(m, var, items[1])}
        return Interval(ends.get(False, t.NEG_INF), ends.get(True, t.INF))
    if signs == "<<":
        return Interval(m.scalar(items[0]), m.scalar(items[2]))
    if signs in ("<", ">"):
        end = m.scalar(items[1])
        return Interval(t.NEG_INF, end) if signs == "<" else Interval(end, t.INF)
    raise ReadError("this range cannot be read", below.span)


def _usual_range(m: Meaning, var: Sym, body: Term) -> Support:
    """The line, or the range of what is estimated if the loss has log d or 1/d in it."""
    inner = [p.bottom for p in body.find(t.Div)]
    inner += [p for p in body.walk() if is_call(p, "log", "sqrt")]
    if not any(var in part.free for part in inner):
        return REAL
    ranges = [one.dist.support for one in m.scope.roots() if one.symbol in body.free]
    return next((one for one in ranges if isinstance(one, Interval) and one != REAL), POSITIVE)


def largest_entry(m: Meaning, head_parts: Sequence[s.Node], nodes: Sequence[s.Node]) -> Term | None:
    """max(y₁, …, yₙ), max(y) or maxᵢ yᵢ, with any other numbers that are listed first."""
    name, first = _vector_at_end(m, head_parts, nodes)
    if (size := m.scope.vectors.get(name)) is None or name in m.scope.totals:
        return None
    m.used.add(name)
    found: Term = largest(Sym(name), size)
    for node in reversed(first):
        found = t.Call("max", (m.scalar(node), found))
    return found


def _vector_at_end(
    m: Meaning, head_parts: Sequence[s.Node], nodes: Sequence[s.Node]
) -> tuple[str, Sequence[s.Node]]:
    """The name of the vector whose entries end a list, or "", and the items before them."""
    if head_parts and len(nodes) == 1 and (each := written(nodes[0])):
        is_run = tuple(head_parts) == each.parts and each.power is None
        return each.stem if is_run else "", ()
    if len(nodes) > 2 and s.is_sign(nodes[-2], "…"):
        entries = vector_of(m, nodes[-3:])
        whole = plain_vector(entries)
        is_all = whole and getattr(entries, "size", None) == m.scope.vectors.get(whole.name)
        return whole.name if whole and is_all else "", nodes[:-3]
    last = written(nodes[-1])
    if last and last.parts and m.scope.vectors.get(last.stem) == t.term(len(nodes)):
        is_all = [*map(lone, nodes)] == [f"{last.stem}_{n + 1}" for n in range(len(nodes))]
        return last.stem if is_all else "", ()
    return "" if head_parts or m.entry else lone(nodes[-1]), nodes[:-1]
