"""Forms that can be told from the syntax alone: calls, ranges, limits and subjects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from symbayes.reader import syntax as s
from symbayes.reader.parsing.statements import parse
from symbayes.reader.spans import ReadError
from symbayes.reader.vocabulary import STATISTICS, key
from symbayes.reader.written import Written, label, lone, symbols_in, written

DENSITY_LETTERS = ("p", "P", "f", "pi", "xi")
LIKELIHOODS = ("L", "Lcal")
SOMETIMES_DENSITIES = ("g", "h", "q", "m")


@dataclass(frozen=True)
class Limits:
    """`name` runs from `low` to `high`, less the values in `skip`. Any of them may be missing."""

    name: str = ""
    low: s.Node | None = None
    high: s.Node | None = None
    skip: tuple[s.Node, ...] = ()
    understood: bool = True


@dataclass(frozen=True)
class Range:
    """`name` takes the whole values from `low` to `high`, or without end."""

    name: str
    subject: s.Node
    low: s.Node
    high: s.Node | None


def call_of(node: s.Node) -> tuple[s.Node, s.Node] | None:
    """The head and the inside of the brackets, if the node has the form f(…)."""
    if isinstance(node, s.Row) and len(node.items) == 2 and written(node.items[0]):
        head, fence = node.items
        if isinstance(fence, s.Fence) and fence.opener in ("(", "[", "\\{"):
            return head, fence.body
    return None


def head_of(node: s.Node) -> Written | None:
    """The f, if the node has the form f(…)."""
    return written(call[0]) if (call := call_of(node)) else None


def names_with_script(node: s.Node) -> bool:
    """Whether the node is χ²ₖ or tₖ, which have their parameter in a subscript."""
    symbol = written(node)
    return symbol is not None and symbol.stem in ("chi", "t") and bool(symbol.parts)


def split_bar(body: s.Node) -> tuple[list[s.Node], list[s.Node]]:
    """What stands before the first bar or semicolon, and what stands after it."""
    first, *rest = s.divided(body, "∣", ";")
    return first, [item for group in rest for item in group]


def density_head(node: s.Node) -> tuple[list[s.Node], list[s.Node]] | None:
    """The two halves of p(θ | y), if the node is written like a density."""
    if not (call := call_of(node)) or not (head := written(call[0])) or head.power is not None:
        return None
    of, given = split_bar(call[1])
    usual = head.stem in DENSITY_LETTERS or STATISTICS.get(key(head.stem)) in ("pdf", "prob")
    barred = isinstance(call[1], s.Listing) and "∣" in call[1].signs
    return (of, given) if usual or (head.stem in SOMETIMES_DENSITIES and barred) else None


def is_bracketed_density(node: s.Node) -> bool:
    """Whether the node is [θ | y], which some write for p(θ | y)."""
    return isinstance(node, s.Fence) and node.opener == "[" and "∣" in s.signs_of(node.body)


def subject_of(statement: s.Statement) -> list[s.Node]:
    """What a statement gives the distribution of, if it has that form."""
    if statement.signs[:1] == ("~",):
        return split_bar(s.bare(statement.sides[0]))[0]
    is_formula = statement.signs[:1] in (("=",), ("∝",), (":=",))
    halves = density_head(statement.sides[0]) if is_formula else None
    return list(map(s.left_of, halves[0])) if halves else []


def proportional_in(statement: s.Statement) -> list[str]:
    """The θ of ∝_θ, which the lexer keeps in the sign's font."""
    marked = [x for x in statement.relations if x.text == "∝" and x.font[:1] in ("_", "^")]
    if not marked:
        return []
    stated = parse(marked[0].font[1:]).statements
    names = [lone(item) for one in stated for side in one.sides for item in s.listed(side)]
    if not names or not all(names) or len({sign.font for sign in marked}) > 1:
        raise ReadError("the script of ∝ is read only as its variables", marked[-1].span)
    return names


def run_of(items: tuple[s.Node, ...]) -> tuple[s.Node, s.Node | None] | None:
    """The ends of a list that counts in ones: 1, …, n or 0, 1, 2, … or 0, 1."""
    dots = [place for place, item in enumerate(items) if s.is_sign(item, "…")]
    shown = [label(item) for item in items[: dots[0] if dots else None]]
    if not shown or len(items) < 2 or len(dots) > 1:
        return None
    if shown[0].isdigit() and len(shown[0]) < 10:
        counted = [str(int(shown[0]) + step) for step in range(len(shown))]
    else:
        counted = [shown[0] + (f"+{step}" if step else "") for step in range(len(shown))]
    if shown != counted or (dots and not _ends_in_ones(items[dots[0] + 1 :])):
        return None
    return items[0], None if s.is_sign(items[-1], "…", "∞") else items[-1]


def _ends_in_ones(last: tuple[s.Node, ...]) -> bool:
    """Whether the items after the dots count up to the last: n − 1, n or 9, 10."""
    *before, end = [label(item) for item in last] or [""]
    steps = range(len(before), 0, -1)
    is_number = end.isdigit() and len(end) < 10
    return before == [str(int(end) - step) if is_number else f"{end}-{step}" for step in steps]


def index_range(statement: s.Statement | s.Related) -> Range | None:
    """i = 1, …, n or x ∈ {0, 1, 2, …} or i = 1:n or 1 ≤ i ≤ n."""
    sides = statement.sides if isinstance(statement, s.Statement) else statement.items
    if statement.signs == ("≤", "≤") and lone(sides[1]) in ("i", "j", "k", "l"):
        return (
            Range(lone(sides[1]), sides[1], sides[0], sides[2]) if label(sides[0]) == "1" else None
        )
    if statement.signs not in (("=",), ("∈",)) or not (name := lone(sides[0])):
        return None
    values = sides[1]
    if statement.signs == ("∈",) and isinstance(values, s.Fence):
        values = values.body if values.opener in ("\\{", "{") else values
    if isinstance(values, s.Row) and len(values.items) == 3 and s.is_sign(values.items[1], "…"):
        return Range(name, sides[0], values.items[0], values.items[2])
    if not isinstance(values, s.Listing):
        return None
    if values.signs == (":",):
        return Range(name, sides[0], *values.items)
    ends = run_of(values.items)
    open_list = statement.signs == ("∈",) or s.has_dots(values.items)
    pair = name in ("x", "k", "i") and label(values) in ("0,1", "1,2")
    return Range(name, sides[0], *ends) if ends and (open_list or pair) else None


def log_base(node: s.Node) -> int:
    """2 or 10 if a logarithm to that base occurs, and otherwise 0."""
    logs = (one.name.replace("_", "") for one in symbols_in(node))
    return next((int(name[3:]) for name in logs if name in ("log2", "log10")), 0)


def limits_of(operator: s.Node) -> Limits:
    """The range under and over a ∑ or ∏."""
    below, high = s.scripts(operator)
    if below is None or isinstance(below, s.Number):
        return Limits(low=below, high=high)
    items = s.listed(below)
    if len(items) > 2 and isinstance(first := items[0], s.Related) and s.is_sign(items[-2], "…"):
        ends = run_of((first.items[-1], *items[1:]))
        if ends is None or first.signs != ("=",) or high is not None:
            return Limits(understood=False)
        return Limits(lone(first.items[0]), ends[0], items[-1])
    found = Limits(high=high)
    for item in items:
        if (narrowed := _narrowed(found, item)) is None:
            return Limits(understood=False)
        found = narrowed
    return found


def _narrowed(known: Limits, item: s.Node) -> Limits | None:
    """The limits with one more item of the list under an operator, if that can be read."""
    if not isinstance(item, s.Related):
        if known.skip:
            return replace(known, skip=(*known.skip, item))
        return replace(known, name=lone(item)) if lone(item) and not known.name else None
    endless = s.Sign(item.span, "∞")
    if found := index_range(item):
        return Limits(found.name, found.low, found.high or endless, known.skip)
    name, value = lone(item.items[0]), item.items[1]
    if len(item.signs) > 1 or not name or known.name not in ("", name):
        return None
    before = s.Terms(value.span, (value, s.Number(value.span, "1")), ("", "-"))
    return {
        "=": Limits(name, value, known.high, known.skip),
        "≥": Limits(name, value, known.high or endless, known.skip),
        ">": Limits(name, replace(before, signs=("", "+")), known.high, known.skip),
        "≤": Limits(name, known.low, value, known.skip),
        "<": Limits(name, known.low, before, known.skip),
        "≠": Limits(name, known.low, known.high, (*known.skip, value)),
    }.get(item.signs[0])


def with_densities(items: Sequence[s.Node]) -> Sequence[s.Node]:
    """The factors of an integral, with p(θ) dθ for the dP(θ) or dF(θ) that ends it."""
    if len(items) < 4 or not any(s.is_sign(s.core(item), "∫") for item in items):
        return items
    *before, d, measure, fence = items
    if not s.is_name(d, "d") or lone(measure) not in ("P", "F", "Pi") or not s.brackets(fence):
        return items
    of = split_bar(fence.children()[0])[0]
    is_single = len(of) == 1 and written(of[0])
    return [*before, s.Name(measure.span, "p"), fence, d, of[0]] if is_single else items
