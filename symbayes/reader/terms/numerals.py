"""Numerals as they are typed outside formulas: 3½, 2 x 3 and 184,756."""

import re
from collections.abc import Sequence
from dataclasses import replace

from symbayes.reader import syntax as s
from symbayes.reader.spans import ReadError, Span
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.written import names_in

_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_RAISED_POINT = re.compile(r"(\d+)·(\d+)")
_COUNT = re.compile(r"(\d+|[nNm])([CP])(\d+|[krxyj])")
_ONE_COMMA = re.compile(r"(\d+)(?:,|\{,\})(\d{3})")


def arithmetic(m: Meaning, items: Sequence[s.Node]) -> list[s.Node]:
    """The items of a row, with a sign for the x of 2 x 3 and one item for a mixed number."""
    dot = _RAISED_POINT.fullmatch(m.quote(*items)) if len(items) == 3 else None
    if dot and (dot[1] == "0" or m.choose("comma", "·", "the · read as a decimal point")):
        return [s.Number(items[0].span.to(items[2].span), ".".join(dot.groups()))]
    found: list[s.Node] = []
    items = _with_counts(m, items)
    for place, item in enumerate(items):
        last = found[-1] if found else None
        following = items[place + 1] if place + 1 < len(items) else None
        if last and _is_numeric(last) and (times := _times(m, item, following)):
            found += times
        elif isinstance(last, s.Number) and _is_mixed(m, last, item, alone=len(items) == 2):
            span = last.span.to(item.span)
            found[-1] = s.Fence(span, "(", s.Terms(span, (last, item), ("", "+")), ")")
        elif isinstance(last, s.Number) and _is_raised_glyph(m, item):
            raise ReadError("a mixed number needs brackets here", last.span.to(item.span))
        else:
            found.append(item)
    return found


def _with_counts(m: Meaning, items: Sequence[s.Node]) -> Sequence[s.Node]:
    """The items with one for 5C2, nCk or 5P2, where that capital is no symbol."""
    for place, item in enumerate(items[1:], 1):
        if not s.is_name(s.core(item), "C", "P") or any(map(m.scope.knows, names_in(item))):
            continue
        below, top = s.scripts(item)[0], items[place - 1]
        stop = place + (1 if below else 2)
        if found := _COUNT.fullmatch(m.quote(*items[place - 1 : stop])):
            span, low = top.span.to(items[stop - 1].span), below or items[stop - 1]
            orders = [s.Command(span, "!", (low,))] * (found[2] == "P")
            whole = s.Fence(span, "{", s.row([s.Command(span, "binom", (top, low)), *orders]), "}")
            return _with_counts(m, [*items[: place - 1], whole, *items[stop:]])
    return items


def _is_numeric(node: s.Node) -> bool:
    if isinstance(node, s.Name):
        return False
    return isinstance(node, s.Number) or (
        any(isinstance(part, s.Number) for part in node.walk())
        and not any(isinstance(part, s.Name) for part in node.walk())
        and not isinstance(s.core(node), s.Sign)
    )


def _times(m: Meaning, item: s.Node, following: s.Node | None) -> list[s.Node]:
    """What replaces an x between numerals. In plain text, the x3 of 2x3 has come as x₃."""
    if not s.is_name(s.core(item), "x"):
        return []
    sign: s.Node = s.Sign(s.core(item).span, "·")
    if isinstance(item, s.Script):
        low = item.below
        if not isinstance(low, s.Number) or not m.quote(item).startswith(f"x{low.text}"):
            return []
        name = f"x_{low.text}"
        found = [sign, s.Script(item.span, low, above=item.above) if item.above else low]
    elif following and (isinstance(s.innermost(following), s.Number) or _is_fraction(following)):
        name, found = "x", [sign]
    else:
        return []
    return found if _is_times(m, name, following if name == "x" else item.children()[-1]) else []


def _is_times(m: Meaning, name: str, after: s.Node | None) -> bool:
    """Whether an x between numerals multiplies them, and is not the symbol of this name."""
    scope, is_plain = m.scope, isinstance(after, s.Number)
    is_symbol = name in m.bound or scope.knows(name) or bool(scope.twin(name))
    if not m.is_claim:
        return not is_symbol and name == "x" and is_plain
    is_symbol |= "x" in scope.vectors or "X" in scope.vectors
    if is_symbol and not is_plain:
        return False
    note = f"x between numerals read as a {'sign of multiplication' if is_symbol else 'symbol'}"
    return is_symbol == bool(m.choose("times", is_symbol, note))


def _is_fraction(node: s.Node) -> bool:
    is_frac = isinstance(node, s.Command) and node.name == "frac"
    return is_frac and all(isinstance(p, s.Number) and p.text.isdigit() for p in node.children())


def _is_raised_glyph(m: Meaning, node: s.Node) -> bool:
    """Whether the node is ½ or the like, under a power or a factorial sign."""
    inner = s.innermost(node)
    return inner is not node and _is_fraction(inner) and len(m.quote(inner)) == 1


def _is_mixed(m: Meaning, whole: s.Number, part: s.Node, *, alone: bool) -> bool:
    """3½ is 3 + 1/2. With \\frac it may be the product, and among other factors it usually is."""
    if not whole.text.isdigit() or not _is_fraction(part):
        return False
    top, bottom = (p.text.lstrip("0") for p in part.children() if isinstance(p, s.Number))
    if (len(top), top) >= (len(bottom), bottom):
        return False
    if len(m.quote(part)) == 1:
        return True
    note = f"{m.quote(whole, part)} read as a {'product' if alone else 'mixed number'}"
    return alone != bool(m.choose("mixed number", part.span, note))


def without_commas(m: Meaning, listing: s.Listing) -> s.Node | None:
    """The one value that a list is where no list can stand, if its commas are within numerals."""
    if set(listing.signs) != {","} or len(listing.items) > 50:
        return None
    found = listing.items[0]
    for item in listing.items[1:]:
        if (joined := _joined(found, item)) is None:
            return None
        found = joined
    return _resolved(m, found)


def _joined(left: s.Node, right: s.Node) -> s.Node | None:
    """The two as one, where the last numeral of one runs on into the first of the other."""
    span = left.span.to(right.span)
    if isinstance(left, s.Terms) or isinstance(right, s.Terms):
        one, other = (
            x if isinstance(x, s.Terms) else s.Terms(x.span, (x,), ("",)) for x in (left, right)
        )
        middle = None if other.signs[0] else _joined(one.items[-1], other.items[0])
        signs = (*one.signs, *other.signs[1:])
        return middle and s.Terms(span, (*one.items[:-1], middle, *other.items[1:]), signs)
    (*before, end), (start, *after) = s.factors(left), s.factors(right)
    if not isinstance(end, s.Number) or not isinstance(start, s.Number):
        return None
    if start.span.start != end.span.end + 1:
        return None
    number = s.Number(Span(end.span.start, start.span.end), f"{end.text},{start.text}")
    return s.row([*before, number, *after])


def _resolved(m: Meaning, node: s.Node) -> s.Node | None:
    """The node with whole numerals, if all their commas part thousands."""
    if isinstance(node, s.Terms | s.Row):
        items = [found for item in node.items if (found := _resolved(m, item))]
        return replace(node, items=tuple(items)) if len(items) == len(node.items) else None
    if not isinstance(node, s.Number) or "," not in node.text:
        return node
    if not _THOUSANDS.fullmatch(node.text):
        return None
    return replace(node, text=node.text.replace(",", ""))


def with_decimal_comma(m: Meaning, node: s.Number) -> s.Number:
    """The one comma of 1,500 parts thousands, or else is a decimal comma."""
    found = _ONE_COMMA.fullmatch(node.span.of(m.text))
    if found and m.choose("comma", None, "the comma read as a decimal point"):
        return replace(node, text=".".join(found.groups()))
    return node
