"""From a syntax tree to a term: sums, and the factors that do not start with a name."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from symbayes import budget
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.substitution import entry
from symbayes.model.terms import Sym, Term
from symbayes.reader import algebra
from symbayes.reader import syntax as s
from symbayes.reader.spans import MAX_DEPTH, PastLimit, ReadError, too_deep
from symbayes.reader.terms import (
    applications,
    arrays,
    constrained,
    derivatives,
    functions,
    integrals,
    operators,
    rows,
)
from symbayes.reader.terms.conventional_symbols import is_concentration, summed
from symbayes.reader.terms.curvature import determinant
from symbayes.reader.terms.ellipses import run_at, vector_of
from symbayes.reader.terms.meaning import Meaning, VectorFound
from symbayes.reader.terms.numerals import with_decimal_comma, without_commas
from symbayes.reader.terms.statistics import statistic
from symbayes.reader.terms.symbols import numeral, raised, vector_named
from symbayes.reader.vocabulary import ACCENTS
from symbayes.reader.written import (
    INDEX_LETTERS,
    Written,
    label,
    lone,
    mentions,
    symbols_in,
    written,
)

Items = Sequence[s.Node]
# Some forms are read twice, so nesting them multiplies the work.
_MAX_STEPS = 60_000
_BRACKETS = {"|(": f.absolute, "⌊": f.floor, "⌈": f.ceiling}


class Expressions(Meaning):
    depth = steps = 0

    def term(self, node: s.Node) -> Term:
        budget.tick()
        if isinstance(node, s.Terms):
            found = self._sum(node)
        elif isinstance(node, s.Row):
            found = rows.product(self, node.items)
        else:
            return self.factor((node,), 0)[0]
        self.spans.append((found, node.span))
        return found

    def _sum(self, node: s.Terms) -> Term:
        items, signs = _with_loose_bodies(self, list(node.items), list(node.signs))
        for place, item in enumerate(items[:-1]):
            if s.is_sign(item, "…") and place and signs[place] != signs[place + 1]:
                raise ReadError("the signs on the two sides of these dots differ", item.span)
        parts: list[Term | None] = []
        for sign, item in zip(signs, items, strict=True):
            value = None if s.is_sign(item, "…") else self.term(item)
            parts.append(t.Neg(value) if sign == "-" and value is not None else value)
        while None in parts:
            run = run_at(self, parts, parts.index(None), node.span)
            body = run.body.arg if isinstance(run.body, t.Neg) else run.body
            whole = t.Sum(body, run.var, run.low, run.high)
            parts[run.start : run.stop] = [whole if body is run.body else t.Neg(whole)]
        terms = tuple(filter(None, parts))
        return t.Add(terms) if len(terms) > 1 else terms[0]

    def factor(self, items: Items, place: int) -> tuple[Term, int]:
        if self.depth > MAX_DEPTH:
            raise too_deep(items[place].span)
        self.steps += not isinstance(items[place], s.Number)
        if self.steps > _MAX_STEPS:
            raise PastLimit("this formula is too intricate to read", items[place].span)
        self.depth += 1
        try:
            found, stop = self._factor(items, place)
            found = arrays.with_rest(self.scope, found)
        finally:
            self.depth -= 1
        self.spans.append((found, items[place].span.to(items[stop - 1].span)))
        return found, stop

    def _factor(self, items: Items, place: int) -> tuple[Term, int]:
        item = items[place]
        if isinstance(item, s.Script) and item.primes and not written(item):
            raise ReadError("a prime is read only on a symbol or a function", item.span)
        if isinstance(item, s.Problem):
            return constrained.optimum(self, item), place + 1
        if s.is_name(item, "Sigma", "Pi") and self._is_before_vector(items, place):
            item = s.Sign(item.span, "∑" if label(item) == "Sigma" else "∏")
            items = [*items[:place], item, *items[place + 1 :]]
        if operators.is_series(item):
            return operators.series(self, items, place)
        if operators.is_integral(item):
            return integrals.integral(self, items, place)
        if found := derivatives.derivative(self, items, place):
            return found
        if product := operators.inner_product(self, items, place):
            return product, place + 2
        if head := written(item):
            return applications.named(self, head, items, place)
        return applications.prescripted(self, items, place) or (self._atom(item), place + 1)

    def _is_before_vector(self, items: Items, place: int) -> bool:
        """Whether this is the Σ of Σy, which is no symbol of the model."""
        shown = [one.name for item in items[place + 1 : place + 2] for one in symbols_in(item)]
        is_vector = any(vector_named(self.scope, name) for name in shown)
        return is_vector and not self.scope.knows(label(items[place]))

    def _atom(self, node: s.Node) -> Term:
        match node:
            case s.Number():
                return numeral(with_decimal_comma(self, node))
            case s.Sign(text="∞"):
                return t.INF

            case s.Script(base=s.Fence(opener="‖")):
                return self._norm(node)
            case s.Script(base=s.Fence(opener="⟨", body=body), below=s.Node() as low):
                mean = statistic(self, "mean", Written("E", "E", parts=(low,)), body)
                return raised(self, mean, node.above) if node.above else mean
            case s.Fence():
                return self._bracketed(node)
            case s.Script(base=s.Fence(opener="[", body=body), below=s.Node() as low) if (
                node.above or isinstance(low, s.Related)
            ):
                return integrals.evaluated(self, body, node)
            case s.Script() | s.Command(name="!" | "%"):
                return self._scripted(node)
            case s.Command(name="frac", args=(top, bottom)):
                above = self.term(top)
                with self.setting(point=None):
                    return t.Div(above, self.term(_as_total_of(top, bottom)))
            case s.Command(name="binom", args=(top, bottom)):
                return functions.binomial(self, top, [bottom])
            case s.Command(name="sqrt", args=args):
                return (self._root if args[1:] else f.sqrt)(*map(self.term, args))
            case s.Command(name="bar", args=(body,)):
                return self._average(body)
            case s.Terms() | s.Row():
                return self.term(node)
            case s.Listing() if number := without_commas(self, node):
                return self.term(number)
            case s.Unread():
                raise node.error
        raise ReadError(_complaint(node), node.span)

    def _root(self, body: Term, index: Term) -> Term:
        """An odd root of a negative number is negative."""
        if (t.whole_value(index) or 0) % 2 == 0:
            return t.Pow(body, 1 / index)
        model = self.scope.model()
        if algebra.holds(body >= 0, model):
            return t.Pow(body, 1 / index)
        if algebra.holds(body < 0, model):
            return -t.Pow(body.arg if isinstance(body, t.Neg) else -body, 1 / index)
        return body / f.absolute(body) ** (1 - 1 / index)

    def _average(self, body: s.Node) -> Term:
        """A bar over x² or xy is the mean of that over the draws."""
        if not any(vector_named(self.scope, one.name) for one in symbols_in(body)):
            raise ReadError("a bar over a formula is read only as a mean of draws", body.span)
        entries = self.entrywise(body)
        return t.Sum(entries.body, entries.var, t.ONE, entries.size) / entries.size

    def _scripted(self, node: s.Node) -> Term:
        base = node.children()[0]
        with self.setting(**({"vectors": "whole"} if isinstance(s.bare(base), s.Listing) else {})):
            return applications.decorated_once(self, node, self.term(base))

    def _bracketed(self, fence: s.Fence) -> Term:
        body = fence.body
        if fence.opener == "‖":
            return self._norm(s.Script(fence.span, fence))
        if (name := _in_doubled_bars(fence)) and vector_named(self.scope, name):
            return self._norm(s.Script(fence.span, body))
        if fence.opener == "|(" and (vector := vector_named(self.scope, lone(body) or "?")):
            others = "|…| read as a total", "|…| read as a norm"
            pick = is_concentration(self.scope, Sym(vector)) or self.choose("length", 0, *others)
            if pick:
                return (
                    summed(self.scope, vector)
                    if pick == 1
                    else self._norm(s.Script(fence.span, fence))
                )
        if fence.opener == "⟨":
            return statistic(self, "mean", Written("E", "E"), body)
        if isinstance(body, s.Related) and (fence.opener == "[" or s.relates(body, "=")):
            return functions.indicator(self, body)
        if fence.opener + fence.closer in ("(]", "[)", "[[", "(["):
            raise ReadError("these brackets do not match", fence.span)
        if isinstance(body, s.Listing) and set(body.signs) == {","}:
            if self.entry is not None:
                return entry(vector_of(self, [fence]), self.entry)
            if self.vectors == "whole":
                return vector_of(self, [fence])
            raise VectorFound("this is a vector, and a number is needed here", fence.span)
        inner = self.term(body)
        is_idle = written(body) or fence.span == self.side
        if fence.opener == "[" and is_idle and self.choose("floor", None, "[x] read as ⌊x⌋"):
            return f.floor(inner)
        if fence.opener == "|(" and (found := determinant(inner)):
            return found
        return _BRACKETS[fence.opener](inner) if fence.opener in _BRACKETS else inner

    def _norm(self, node: s.Script) -> Term:
        """‖α‖₁, ‖y‖₂ and ‖y‖²."""
        entries = self.entrywise(node.base.children()[0])
        order = label(node.below) if node.below else "2"
        if order not in ("1", "2") or node.primes:
            raise ReadError("this norm cannot be read", node.span)
        each = f.absolute(entries.body) if order == "1" else entries.body**2
        total = t.Sum(each, entries.var, t.ONE, entries.size)
        if order == "2" and node.above and label(node.above) == "2":
            return total
        norm = total if order == "1" else f.sqrt(total)
        return raised(self, norm, node.above) if node.above else norm


def _in_doubled_bars(fence: s.Fence) -> str:
    """The y of ||y||, a norm that is typed with four bars."""
    inner = fence.body
    is_doubled = isinstance(inner, s.Fence) and fence.opener[:1] == inner.opener[:1] == "|"
    return lone(inner.children()[0]) if is_doubled else ""


def _complaint(node: s.Node) -> str:
    if s.is_sign(node, "…"):
        return "dots can only be read between a first and a last item"
    if isinstance(node, s.Listing):
        return "one value is needed here, and not a list"
    if isinstance(node, s.Related):
        return "one value is needed here, and not a statement"
    if isinstance(node, s.Command) and node.name in ACCENTS.values():
        return f"a {node.name} is read only over one symbol"
    if isinstance(node, s.Cases):
        return "cases can be read only as a whole side"
    return "this cannot be read as a value"


def _as_total_of(top: s.Node, bottom: s.Node) -> s.Node:
    """Under aₖ + bₖ, the divisor ∑ₖ aₖ + bₖ is the sum of that numerator."""
    if not isinstance(top, s.Terms) or not isinstance(bottom, s.Terms):
        return bottom
    operator, *first = s.factors(bottom.items[0])
    if not first or not s.is_sign(s.core(operator), "∑"):
        return bottom
    body = replace(bottom, items=(s.row(first), *bottom.items[1:]))
    index = operators.index_of([operator, body], 0, ())
    is_total = body == top and all(mentions(item, index) for item in body.items)
    return s.row([operator, s.Fence(body.span, "{", body, "}")]) if is_total else bottom


def _with_loose_bodies(
    m: Meaning, items: list[s.Node], signs: list[str]
) -> tuple[list[s.Node], list[str]]:
    """Put in the brackets that ∫ a + b dx, ∑ₖ aₖ + bₖ and arg max a + b leave out."""
    place = 0
    while place < len(items) - 1:
        row = s.factors(items[place])
        loose = _loose_integrand(row, items, place) or _loose_summand(m, row, items, place)
        loose = loose or _loose_objective(m, row, items, place)
        if loose and loose[0] + 1 < len(row):
            start, stop, closing = loose
            inner = [s.part_of(row, start + 1), *items[place + 1 : stop]]
            if closing:
                inner[-1] = s.row(s.factors(inner[-1])[: -len(closing)])
            span = inner[0].span.to(inner[-1].span)
            body = s.Terms(span, tuple(inner), ("", *signs[place + 1 : stop]))
            items[place:stop] = [
                s.row([*row[: start + 1], s.Fence(span, "{", body, "}"), *closing])
            ]
            del signs[place + 1 : stop]
        place += 1
    return items, signs


def _loose_integrand(row: Items, items: Items, place: int) -> tuple[int, int, Items] | None:
    """Where the ∫ is in its row, where its summands stop, and its differential."""
    if (start := integrals.lacks_differential(row)) is None:
        return None
    for later in range(place + 1, len(items)):
        last = s.factors(items[later])
        if any(map(operators.is_integral, last)):
            break
        if len(last) > 2 and integrals.differential_at(last, len(last) - 2):
            return start, later + 1, last[-2:]
    return None


def _binds(node: s.Node) -> str:
    """The θ below arg max, max or lim."""
    below = s.scripts(node)[0]
    if not below or not s.is_name(s.core(node), "max", "min", "argmax", "argmin", "lim"):
        return ""
    return lone(below.children()[1] if len(s.signs_of(below)) == 2 else s.left_of(below))


def _loose_objective(
    m: Meaning, row: Items, items: Items, place: int
) -> tuple[int, int, Items] | None:
    start = next(
        (n for n, item in enumerate(row) if _binds(item) not in ("", *INDEX_LETTERS)), None
    )
    if start is None:
        return None
    later = [*takewhile(lambda item: not any(map(_binds, item.walk())), items[place + 1 :])]
    count = max((n for n, x in enumerate(later, 1) if mentions(x, _binds(row[start]))), default=0)
    # In F(x) = lim g(x) + h(x), the later x is that of the left side.
    is_free = s.is_name(s.core(row[start]), "lim")
    is_free &= f"({_binds(row[start])})" in m.text[: m.text.find("lim")].replace("\\", "")
    count = m.choose_end(
        "objective", row[start].span, 0 if is_free else count, [0, count, len(later)],
        lambda n: f"{m.quote(row[start], [row[-1], *later][n])} read as one value",
    )  # fmt: skip
    return (start, place + 1 + count, ()) if count else None


def _loose_summand(
    m: Meaning, row: Items, items: Items, place: int
) -> tuple[int, int, Items] | None:
    sums = [n for n, item in enumerate(row) if s.is_sign(s.core(item), "∑")]
    if not sums or not (name := operators.index_of(row, sums[-1], m.bound)) or name in m.bound:
        return None
    stop = place + 1
    while stop < len(items) and mentions(items[stop], name):
        if any(map(operators.is_series, items[stop].walk())):
            break
        stop += 1
    if stop == place + 1:
        return None
    inside = name not in m.used
    where = "outside" if inside else "inside"
    note = f"{m.quote(*items[place + 1 : stop])} read as {where} the sum"
    is_inside = inside != bool(m.choose("sum", row[sums[-1]].span, note))
    return (sums[-1], stop, ()) if is_inside else None
