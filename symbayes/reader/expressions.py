"""From a syntax tree to a term: sums, rows of factors, and what a factor is."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from symbayes import budget
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.quantities import Stat
from symbayes.model.substitution import entry
from symbayes.model.terms import Term
from symbayes.reader import calls, customs, functions, operators, quantities, rows
from symbayes.reader import syntax as s
from symbayes.reader.ellipses import run_at, vector_of
from symbayes.reader.meaning import Meaning, VectorFound
from symbayes.reader.spans import ReadError
from symbayes.reader.symbols import numeral, raised, symbol
from symbayes.reader.tokens import is_letter
from symbayes.reader.vocabulary import FUNCTIONS, STATISTICS, key
from symbayes.reader.written import Written, label, mentions, names_in, written

Items = Sequence[s.Node]
_BRACKETS = {"|(": f.absolute, "⌊": f.floor, "⌈": f.ceiling}
_APPLYING = ("(", "[", "\\{", "{")


class Expressions(Meaning):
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
        parts: list[Term | None] = []
        for sign, item in zip(signs, items, strict=True):
            value = None if s.is_sign(item, "…") else self.term(item)
            parts.append(t.Neg(value) if sign == "-" and value is not None else value)
        while None in parts:
            run = run_at(self, parts, parts.index(None), node.span)
            negative = isinstance(run.body, t.Neg)
            whole = t.Sum(
                run.body.children()[0] if negative else run.body, run.var, run.low, run.high
            )
            parts[run.start : run.stop] = [t.Neg(whole) if negative else whole]
        terms = tuple(filter(None, parts))
        return t.Add(terms) if len(terms) > 1 else terms[0]

    def factor(self, items: Items, place: int) -> tuple[Term, int]:
        found, stop = self._factor(items, place)
        self.spans.append((found, items[place].span.to(items[stop - 1].span)))
        return found, stop

    def _factor(self, items: Items, place: int) -> tuple[Term, int]:
        item = items[place]
        if operators.is_series(item):
            return operators.series(self, items, place)
        if operators.is_integral(item):
            return operators.integral(self, items, place)
        if found := operators.derivative(self, items, place):
            return found
        if found := operators.inner_product(self, items, place):
            return found, place + 2
        if head := written(item):
            return self._named(head, items, place)
        if isinstance(item, s.Script) and getattr(item.base, "opener", "") == "‖":
            return self._norm(item), place + 1
        if found := self._prescripted(items, place):
            return found
        return self._atom(item), place + 1

    def _named(self, head: Written, items: Items, place: int) -> tuple[Term, int]:
        item, following = items[place], items[place + 1] if place + 1 < len(items) else None
        word = "" if is_letter(head.letter) or self.scope.knows(head.name) else key(head.letter)
        function = FUNCTIONS.get(word)
        if function == "arg" and following and s.is_name(s.core(following), "max"):
            return quantities.maximiser(self, following, items[place + 2 :]), len(items)
        if function == "argmax":
            return quantities.maximiser(self, item, items[place + 1 :]), len(items)
        if function == "lim":
            return operators.limit(self, items, place)
        if function == "indicator" and head.parts and isinstance(s.inside(head.parts[0]), s.Chain):
            return functions.indicator(self, s.inside(head.parts[0])), place + 1
        fence = s.innermost(following) if following else None
        if not isinstance(fence, s.Fence) or fence.opener not in _APPLYING:
            fence = None
        is_family = word == "exp" and (
            head.letter == "Exp" or (fence and isinstance(fence.body, s.Listing))
        )
        if function and function != "indicator" and not is_family:
            return self._function(function, head, items, place)
        if fence and following and (found := self._call(head, item, fence, following)):
            return found, place + 2
        name = calls.statistic_named(self, head)
        if name and following and not s.is_sign(following, "·", "*", "/"):
            is_mean = name == "mean" and any(
                map(self.scope.is_random, map(t.Sym, names_in(following)))
            )
            if not is_letter(head.letter) or head.font in ("bb", "rm") or is_mean:
                stop = rows.argument_end(self, items, place + 1)
                body = s.part_of(items, place + 1, stop)
                return self._powered(quantities.statistic(self, name, head, body), head), stop
        if found := self._standing_alone(head, word, item):
            return found, place + 1
        return symbol(self, item, head), place + 1

    def _call(self, head: Written, item: s.Node, fence: s.Fence, whole: s.Node) -> Term | None:
        node = s.row([item, fence])
        if isinstance(whole, s.Script) and whole.above and head.stem == "E" and fence.opener == "(":
            inside = isinstance(fence.body, s.Terms)
            note = f"the power in {self.quote(item, whole)} read as {'outside' if inside else 'inside'} the mean"
            if inside != bool(self.choose("power of a mean", whole.span, note)):
                return calls.call(self, head, replace(fence, body=whole), node)
        if head.letter in ("psi", "Psi") and isinstance(head.power, s.Fence):
            head = replace(head, parts=(head.power.body,), power=None)
        picked = isinstance(whole, s.Script) and whole.below is not None
        with self.setting(**({"vectors": "whole", "entry": None} if picked else {})):
            found = calls.call(self, head, fence, node)
        if found is None:
            return None
        self.spans.append((found, node.span))
        is_inverse = (calls.function_key(head), len(s.listed(fence.body))) in self.scope.functions
        found = (
            found
            if is_inverse and calls.function_key(head) != head.name
            else self._powered(found, head)
        )
        return self._decorated(whole, found)

    def _powered(self, found: Term, head: Written) -> Term:
        if head.power is None:
            return found
        if label(head.power) == "-1" and head.letter not in ("Gamma", "B"):
            raise ReadError("an inverse function cannot be read", head.power.span)
        return t.Pow(found, self.term(head.power))

    def _function(self, name: str, head: Written, items: Items, place: int) -> tuple[Term, int]:
        if place + 1 == len(items):
            raise ReadError(f"{head.letter} needs an argument", items[place].span)
        first, stop = items[place + 1], place + 2
        fence = s.innermost(first)
        outside = isinstance(fence, s.Fence) and fence.opener in _APPLYING
        if outside and first is not fence and name == "log":
            is_power = isinstance(first, s.Script) and label(first.above or first) == "2"
            tight = is_power and not rows.is_spaced(self, items[place], first)
            note = f"{self.quote(items[place], first)} read as a {'logarithm of a power' if tight else 'power of a logarithm'}"
            outside = isinstance(first, s.Script) and tight != bool(
                self.choose("log", first.span, note)
            )
        if outside and isinstance(fence, s.Fence):
            if name == "integral" and isinstance(fence.body, s.Listing):
                return t.Integral(*operators.stated_range(self, fence.body)), stop
            args = [self.term(node) for node in s.listed(fence.body)]
        else:
            stop = rows.argument_end(self, items, place + 1)
            args = [self.term(s.part_of(items, place + 1, stop))]
        found = functions.called(name, args, items[place])
        if head.parts and name != "log":
            raise ReadError("this subscript cannot be read", head.parts[0].span)
        if head.parts and label(head.parts[0]) != "e":
            found = found / f.log(self.scalar(s.row(list(head.parts))))
        found = self._powered(found, head)
        return (self._decorated(first, found) if outside else found), stop

    def _standing_alone(self, head: Written, word: str, node: s.Node) -> Term | None:
        """δⱼₖ, Cₙᵏ, and words such as "Mode" with no argument."""
        if head.stem == "delta" and len(head.parts) == 2 and not self.scope.knows(head.name):
            found = f.delta(*map(self.scalar, head.parts))
            return self._powered(found, head)
        if (
            head.stem == "C"
            and len(head.parts) == 1
            and head.power
            and not self.scope.knows(head.name)
        ):
            pair = [self.term(head.parts[0]), self.term(head.power)]
            if head.parts[0] != head.power and label(head.parts[0]).isalpha():
                swapped = self.choose("binomial", None, "the scripts of C read the other way round")
                return f.binomial(
                    *(pair[::-1] if bool(swapped) != (label(head.power) == "n") else pair)
                )
        when = next((one for one in ("prior", "posterior") if word.startswith(one)), "")
        name = STATISTICS.get(word.removeprefix(when))
        low = key("".join(map(label, head.parts)))
        when = when or {"post": "posterior", "posterior": "posterior", "prior": "prior"}.get(
            low, ""
        )
        if name in quantities.WITHOUT_ARGUMENT and self.scope.variables and (when or not low):
            return self._powered(quantities.bare_statistic(self, name, when, node), head)
        return None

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

    def _prescripted(self, items: Items, place: int) -> tuple[Term, int] | None:
        """₁F₁(a; b; z) and ⁿCₖ."""
        item, rest = items[place], items[place + 1 : place + 3]
        if not isinstance(item, s.Script) or not s.is_sign(item.base, "") or not rest:
            return None
        before, head = item.below or item.above, written(rest[0])
        if before and head and head.stem == "C" and len(head.parts) == 1:
            return f.binomial(self.term(before), self.term(head.parts[0])), place + 2
        if (
            before
            and head
            and label(before) + head.name == "1F_1"
            and isinstance(rest[-1], s.Fence)
        ):
            args = [self.term(node) for node in s.listed(rest[-1].body)]
            return functions.called("hyp1f1", args, item), place + 3
        return None

    def _decorated(self, node: s.Node, value: Term) -> Term:
        """The value, with the scripts and factorial signs that stand on its bracket."""
        if isinstance(node, s.Command):
            inner = self._decorated(node.args[0], value)
            return f.factorial(inner) if node.name == "!" else inner / 100
        if not isinstance(node, s.Script):
            return value
        value = self._decorated(node.base, value)
        if node.primes:
            raise ReadError("a prime on a bracket cannot be read", node.span)
        if node.below is not None:
            index = self.scalar(node.below)
            if (
                isinstance(value, Stat)
                and value.name != "mode"
                and value.args[0] in map(t.Sym, self.scope.vectors)
            ):
                value = replace(value, args=(value.args[0][index],))
            elif isinstance(value, Stat | t.Vec | t.Seq):
                value = entry(value, index)
            elif own := self.scope.functions.get(("()_", 2)):
                value = customs.applied(self, own, [value, index], node)
            elif s.bare(node.base) is not node.base and isinstance(node.base, s.Fence):
                value = f.rising(value, index)
                self.guesses.append(f"{self.quote(node)} was taken for a rising factorial")
            else:
                raise ReadError("this subscript cannot be read", node.below.span)
        return value if node.above is None else raised(self, value, node.above)

    def _atom(self, node: s.Node) -> Term:
        match node:
            case s.Number():
                return numeral(node)
            case s.Sign(text="∞"):
                return t.INF
            case s.Fence():
                return self._bracketed(node)
            case s.Script(base=s.Fence() as fence, below=s.Node() as low, above=high) if (
                fence.opener == "[" and (high or isinstance(low, s.Chain))
            ):
                return operators.evaluated(self, fence.body, node)
            case s.Script(base=base):
                inner = s.innermost(node) if isinstance(base, s.Script) else base
                return self._decorated(
                    node if inner is base else replace(node, base=s.Number(base.span, "0")),
                    self.term(base),
                )
            case s.Command(name="!" | "%", args=(arg,)):
                return f.factorial(self.term(arg)) if node.name == "!" else _percent(self.term(arg))
            case s.Command(name="frac", args=(top, bottom)):
                above = self.term(top)
                with self.setting(point=None):
                    return t.Div(above, self.term(bottom))
            case s.Command(name="binom", args=(top, bottom)):
                return functions.binomial(self, top, [bottom])
            case s.Command(name="sqrt", args=(body,)):
                return f.sqrt(self.term(body))
            case s.Command(name="sqrt", args=(body, index)):
                return t.Pow(self.term(body), 1 / self.term(index))
            case s.Terms() | s.Row():
                return self.term(node)
            case s.Unread():
                raise node.error
        raise ReadError(_complaint(node), node.span)

    def _bracketed(self, fence: s.Fence) -> Term:
        body = fence.body
        if fence.opener == "⟨":
            return quantities.statistic(self, "mean", Written("E", "E"), body)
        if fence.opener == "‖":
            return self._norm(s.Script(fence.span, fence))
        if isinstance(body, s.Chain) and fence.opener == "[":
            return functions.indicator(self, body)
        if (fence.opener, fence.closer) in (("(", "]"), ("[", ")"), ("[", "[")):
            raise ReadError("these brackets do not match", fence.span)
        if isinstance(body, s.Listing) and set(body.signs) == {","}:
            if self.entry is not None:
                return entry(vector_of(self, [fence]), self.entry)
            if self.vectors == "whole":
                return vector_of(self, [fence])
            raise VectorFound("this is a vector, and a number is needed here", fence.span)
        inner = self.term(body)
        return _BRACKETS[fence.opener](inner) if fence.opener in _BRACKETS else inner


def _percent(value: Term) -> Term:
    if isinstance(value, t.Num):
        shown = Decimal(value.text or value.value.numerator).scaleb(-2)
        return t.Num(value.value / 100, format(shown, "f"))
    return value / 100


def _complaint(node: s.Node) -> str:
    if s.is_sign(node, "…"):
        return "dots can only be read between a first and a last item"
    if isinstance(node, s.Listing | s.Chain):
        return f"one value is needed here, and not a {'list' if isinstance(node, s.Listing) else 'statement'}"
    if isinstance(node, s.Cases):
        return "cases can be read only as a whole side"
    return "this cannot be read as a value"


def _with_loose_bodies(
    m: Meaning, items: list[s.Node], signs: list[str]
) -> tuple[list[s.Node], list[str]]:
    """Put in the brackets that ∫ a + b dx and ∑ₖ aₖ + bₖ leave out."""
    place = 0
    while place < len(items) - 1:
        row = s.factors(items[place])
        start, stop, closing = _loose_body(m, row, items, place)
        if stop > place + 1 and start + 1 < len(row):
            inner = [s.part_of(row, start + 1), *items[place + 1 : stop]]
            if closing:
                inner[-1] = s.row(s.factors(inner[-1])[:-2])
            span = inner[0].span.to(inner[-1].span)
            body = s.Fence(
                span, "{", s.Terms(span, tuple(inner), ("", *signs[place + 1 : stop])), "}"
            )
            items[place:stop] = [s.row([*row[: start + 1], body, *closing])]
            del signs[place + 1 : stop]
        place += 1
    return items, signs


def _loose_body(m: Meaning, row: Items, items: Items, place: int) -> tuple[int, int, Items]:
    if (start := operators.lacks_differential(row)) is not None:
        for later in range(place + 1, len(items)):
            last = s.factors(items[later])
            if any(map(operators.is_integral, last)):
                break
            if len(last) > 2 and operators.differential_at(last, len(last) - 2):
                return start, later + 1, last[-2:]
    sums = [n for n, item in enumerate(row) if s.is_sign(s.core(item), "∑")]
    if sums and (name := operators.index_of(row, sums[-1], m.bound)) and name not in m.bound:
        stop = place + 1
        while stop < len(items) and mentions(items[stop], name):
            if any(map(operators.is_series, items[stop].walk())):
                break
            stop += 1
        if stop > place + 1:
            inside = name not in m.used
            note = f"{m.quote(*items[place + 1 : stop])} read as {'outside' if inside else 'inside'} the sum"
            if inside != bool(m.choose("sum", row[sums[-1]].span, note)):
                return sums[-1], stop, ()
    return 0, 0, ()
