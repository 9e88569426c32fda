"""From syntax to terms with no model: whatever has no meaning of its own becomes an atom."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise

from symbayes.errors import ModelError
from symbayes.lint.algebra.atoms import CONSTANT, Moment, OfMatrix, Total, Unknown
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Density, Family
from symbayes.model.terms import Idx, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.parsing.stack import deep_stack
from symbayes.reader.shapes import limits_of, split_bar
from symbayes.reader.spans import PastLimit, ReadError, Span
from symbayes.reader.terms import applications, distributions, functions, integrals, operators
from symbayes.reader.terms.expressions import Expressions
from symbayes.reader.terms.meaning import Picks, other_picks
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.terms.rows import argument_end
from symbayes.reader.tokens import is_letter
from symbayes.reader.vocabulary import FUNCTIONS, STATISTICS, key, words
from symbayes.reader.written import INDEX_LETTERS, Written, label, lone, symbols_in, written

Items = Sequence[s.Node]

_DENSITIES = words("p P pi q xi Pr")
_FUNCTION_LETTERS = words("f g h F G H L ell phi varphi Phi psi Psi O o")
_SPECIAL = words("Gamma B Beta psi Psi Phi C binom")
_TRANSPOSES = words(r"T top \top \intercal \prime \trans \transpose \T tr")
_OF_MATRIX = {"tr": "trace", "trace": "trace", "det": "det"}
_REACHING = words(r"lim argmax argmin arg max min sup inf \nabla \sup \inf \argmin \limsup")
_CONSTANTS = words("const constant constante cst cte konst 常数")
_PI_AS_VARIABLE = re.compile(
    r"1-\\pi|[(\[|]\\pi(?:[)\]|,<>=]|\\(?:mid|right))|[d|]\\pi|\\partial\\pi"
)
_MOST_READINGS = 6


@dataclass(frozen=True)
class Notation:
    """What the page has shown of its notation: its own `functions`, and its `conventions`."""

    functions: frozenset[str] = frozenset()
    conventions: tuple[Family, ...] = ()


@dataclass(frozen=True, eq=False)
class Terms:
    """The sides of a chain in one reading. A side with no term at all is None.

    `spans` has the places of each subterm by its identity, without its brackets and then with them.
    `notes` say how the reading differs from the usual one.
    """

    sides: tuple[Term | None, ...]
    spans: dict[int, list[Span]]
    notes: tuple[str, ...]
    kept: object = field(default=None, repr=False)


def readings(
    text: str, sides: Items, notation: Notation, point: str = "", within: Span | None = None
) -> Iterator[Terms]:
    """The usual reading of these sides, and then those that differ from it `within` a span.

    A distribution that stands for its density is taken at the symbol `point`.
    """
    first = _Reader.of(text, sides, notation, {})
    yield first.read(sides, point)
    start, end = within or (0, len(text))
    choices = {
        (kind, which): count
        for (kind, which), count in first.open_choices().items()
        if not isinstance(which, Span) or start <= which.start < end
    }
    for picks in islice(other_picks(choices), _MOST_READINGS):
        yield _Reader.of(text, sides, notation, picks).read(sides, point)


def spelling(node: s.Node) -> str:
    """All that a node prints, but for the fonts and the shapes of its brackets."""
    match node:
        case s.Name():
            return node.text + "cal" * (node.font == "cal")
        case s.Script():
            scripts = [("_", node.below), ("^", node.above)]
            marks = "".join(f"{sign}{{{spelling(part)}}}" for sign, part in scripts if part)
            return spelling(node.base) + "'" * node.primes + marks
        case s.Fence(opener="{"):
            return spelling(node.body)
        case s.Fence():
            opener = "(" if node.opener in ("[", "\\{") else node.opener
            return f"{opener}{spelling(node.body)})"
        case s.Terms() | s.Listing() | s.Chain():
            signs = node.signs if isinstance(node, s.Terms) else ("", *node.signs)
            return "".join(a + spelling(b) for a, b in zip(signs, node.items, strict=True))
        case s.Number() | s.Sign():
            return node.text
    inner = " ".join(map(spelling, node.children()))
    return inner if isinstance(node, s.Row) else f"{getattr(node, 'name', node.span)}({inner})"


class _Reader(Expressions):
    """The reader of sums, rows and brackets, with symbols and calls that need no givens.

    `indexed` are the letters whose subscripts count, `bare` the symbols that stand somewhere with
    no bracket after them, and `ranges` the upper limit that each index is given somewhere. If
    `primes_turn`, a prime is a transpose.
    """

    notation: Notation
    indexed: set[str]
    bare: set[str]
    ranges: dict[str, s.Node]
    primes_turn: bool

    @staticmethod
    def of(text: str, sides: Items, notation: Notation, picks: Picks) -> "_Reader":
        scope = Namespace(conventions={family.name: family for family in notation.conventions})
        reader = _Reader(scope, text, picks)
        reader.notation = notation
        reader.survey([node for side in sides for node in side.walk()])
        return reader

    def survey(self, nodes: Items) -> None:
        limits = [limits_of(node) for node in nodes if operators.is_series(node)]
        self.ranges = {one.name: one.high for one in limits if one.name and one.high}
        running = {*INDEX_LETTERS, *(one.name for one in limits)}
        dotted = any(s.is_sign(node, "…") for node in nodes)
        symbols = [one for node in nodes if (one := written(node))]
        self.indexed = {
            one.stem
            for one in symbols
            for part in map(label, one.parts)
            if part in running or (dotted and part == "1")
        }
        rows = [node.items for node in nodes if isinstance(node, s.Row)]
        called = {
            id(part)
            for row in rows
            for head, after in pairwise(row)
            if _bracket(after)
            for part in head.walk()
        }
        self.primes_turn = any(map(_has_primed_matrix, rows))
        self.bare = {one.name for n in nodes if id(n) not in called and (one := written(n))}

    def read(self, sides: Items, point: str) -> Terms:
        terms: list[Term | None] = []
        self.point = Sym(point) if point else None
        for side in sides:
            try:
                with deep_stack():
                    terms.append(None if isinstance(side, s.Unread) else self.term(side))
            except (ReadError, ModelError):
                terms.append(None)
        spans: dict[int, list[Span]] = {}
        for term, span in self.spans:
            spans.setdefault(id(term), []).append(span)
        return Terms(tuple(terms), spans, tuple(dict.fromkeys(self.notes)), self.spans)

    def term(self, node: s.Node) -> Term:
        try:
            return super().term(node)
        except PastLimit:
            raise
        except (ReadError, ModelError):
            return self._opaque(node)

    def _sum(self, node: s.Terms) -> Term:
        """A sum, in which the sign in ∑ −2x belongs to the body."""
        items, signs = list(node.items), list(node.signs)
        for place in reversed(range(len(items) - 1)):
            last, body = s.factors(items[place])[-1], items[place + 1]
            if operators.is_series(last) or operators.is_integral(last):
                first, *rest = s.factors(body)
                minus = [s.Terms(first.span, (s.Number(first.span, "1"),), ("-",))]
                negated = [s.Fence(first.span, "(", minus[0], ")")] * (signs[place + 1] == "-")
                items[place : place + 2] = [
                    s.row([*s.factors(items[place]), *negated, first, *rest])
                ]
                del signs[place + 1]
        return super()._sum(replace(node, items=tuple(items), signs=tuple(signs)))

    def _factor(self, items: Items, place: int) -> tuple[Term, int]:
        item = items[place]
        if operators.is_series(item) or _is_sigma_for_sum(item):
            return self._series(items, place)
        if operators.is_integral(item):
            return self._integral(items, place)
        if found := self._derivative(items, place):
            return found
        if _is_accented_power(item):
            return self._opaque(item), place + 1
        if head := written(item):
            return self._named(head, items, place)
        if isinstance(item, s.Number):
            # A copy, since spans go by identity and small numbers are shared.
            return replace(self._atom(item)), place + 1  # type: ignore[type-var]
        if isinstance(item, s.Script) and _is_decorated_bracket(item):
            return self._decorated(item, self.term(item.base)), place + 1
        if isinstance(mean := s.core(item), s.Fence) and mean.opener == "⟨":
            return self._angled(item, mean), place + 1
        if _is_unreadable(item):
            return self._opaque(item), place + 1
        try:
            return self._atom(item), place + 1
        except PastLimit:
            raise
        except (ReadError, ModelError):
            return self._opaque(item), place + 1

    def _opaque(self, node: s.Node) -> Term:
        """An atom that depends on the symbols in the node."""
        symbols = [one for one in symbols_in(node) if is_letter(one.letter)]
        args = [self._symbol(replace(one, power=None)) for one in symbols]
        scripts = [p.text for p in node.walk() if isinstance(p, s.Name) and p.text in self.bound]
        return Unknown(spelling(node), tuple(dict.fromkeys([*args, *map(Sym, scripts)])), True)

    def _angled(self, item: s.Node, fence: s.Fence) -> Term:
        if isinstance(fence.body, s.Listing) and not s.is_barred(fence.body):
            return self._opaque(item)
        script = item if isinstance(item, s.Script) else s.Script(item.span, item)
        mean = self._moment("mean", [script.below] if script.below else [], fence.body)
        return self._raised(mean, script.above) if script.above else mean

    def _decorated(self, node: s.Node, value: Term) -> Term:
        """The value of a bracket, under the scripts and factorial signs of the node."""
        if not isinstance(node, s.Script | s.Command):
            return value
        value = self._decorated(node.children()[0], value)
        if isinstance(node, s.Command):
            return functions.percent(value) if node.name == "%" else f.factorial(value)
        self.spans.append((value, node.base.span))
        if node.below is not None:
            return self._opaque(node)
        value = OfMatrix("transpose", value) if node.primes else value
        return self._raised(value, node.above) if node.above else value

    def _raised(self, base: Term, power: s.Node) -> Term:
        if any(getattr(part, "font", "") == "bf" for part in power.walk()) and label(power) != "T":
            return Unknown(f"^{spelling(power)}", (base, self.term(power)))
        if label(power) in _TRANSPOSES and label(power) not in self._sizes():
            return OfMatrix("transpose", base)
        return f.exp(self.term(power)) if base == t.E else t.Pow(base, self.term(power))

    def _sizes(self) -> set[str]:
        return set(map(label, self.ranges.values()))

    def _named(self, head: Written, items: Items, place: int) -> tuple[Term, int]:
        item, rest = items[place], items[place + 1 :]
        word = "" if is_letter(head.letter) else key(head.letter)
        fence = _bracket(rest[0]) if rest else None
        is_pair = fence is not None and isinstance(fence.body, s.Listing) and not head.parts
        if rest and {word, head.letter} & _REACHING and not (word in ("min", "max") and is_pair):
            return self._reaching(items, place), len(items)
        if word in ("log", "ln") and rest[1:] and self._log_takes_all(item, rest):
            product = s.part_of(rest, 0)
            whole = s.Fence(product.span, "{", product, "}")
            return applications.named(self, head, [item, whole], 0)[0], len(items)
        if (
            head.stem == "C"
            and len(head.parts) == 1
            and head.power
            and not self._runs(head.parts[0])
        ):
            with suppress(ReadError):
                return applications.named(self, head, [item], 0)[0], place + 1
        if rest and word in FUNCTIONS and word != "indicator" and not (word == "exp" and is_pair):
            return applications.named(self, head, items, place)
        if s.is_name(item, "d") and rest and is_letter(lone(rest[0]).partition("_")[0] or "no"):
            return Unknown("d", (self.term(rest[0]),)), place + 2
        name = _OF_MATRIX.get(word) or self._moment_named(head, fence)
        if name and rest and not s.is_sign(rest[0], "·", "*", "/"):
            return self._operator(name, head, items, place)
        if fence and self._is_applied(head, fence):
            value = self._call(head, item, fence)
            self.spans.append((value, item.span.to(fence.span)))
            return self._decorated(rest[0], value), place + 2
        return self._powered(head, item), place + 1

    def _log_takes_all(self, log: s.Node, rest: Items) -> bool:
        """Whether a logarithm with no brackets is of the whole product, as in log c exp(x)."""
        if _bracket(rest[0]) or s.is_sign(rest[0], "·", "*", "/"):
            return False
        after = rest[argument_end(self, rest, 0) :]
        if not after or any(s.is_name(s.core(one), "log", "ln") for one in after):
            return False
        is_fraction = isinstance(rest[0], s.Command) and rest[0].name == "frac"
        is_usual = is_fraction and any(s.is_name(s.core(one), "exp", "e") for one in after)
        note = f"the logarithm read as {'not ' * is_usual}of all of {self.quote(*rest)}"
        return is_usual != bool(self.choose("reach", log.span, note))

    def _reaching(self, items: Items, place: int) -> Term:
        """A limit, or an operator such as arg max that takes in the rest of its row."""
        if s.is_name(s.core(items[place]), "lim"):
            with suppress(ReadError):
                return integrals.limit(self, items, place)[0]
        return self._opaque(s.part_of(items, place))

    def _moment_named(self, head: Written, fence: s.Fence | None) -> str | None:
        if not is_letter(head.letter):
            name = "mean" if head.letter == r"\E" else STATISTICS.get(key(head.letter))
            return name if name in ("mean", "var", "cov") and (fence or name != "mean") else None
        is_operator = head.font in ("bb", "rm") or (fence is not None and fence.opener == "[")
        is_called = fence is not None and head.name not in self.bare
        if head.letter == "E" and (is_operator or is_called):
            return "mean"
        is_of_capital = fence and any(one.letter in "XYZ" for one in symbols_in(fence.body))
        is_variance = is_operator or (is_called and is_of_capital and not head.parts)
        return "var" if fence and head.stem in ("V", "D") and is_variance else None

    def _operator(self, name: str, head: Written, items: Items, place: int) -> tuple[Term, int]:
        """A moment, trace or determinant, with or without brackets."""
        whole, fence = items[place + 1], _bracket(items[place + 1])
        stop = place + 2 if fence else argument_end(self, items, place + 1)
        if fence and isinstance(whole, s.Script) and name == "mean" and fence.opener == "(":
            is_inside = isinstance(fence.body, s.Terms)
            note = f"the power in {self.quote(items[place], whole)} read the other way"
            fence = None if is_inside != bool(self.choose("mean", whole.span, note)) else fence
        body = fence.body if fence else s.part_of(items, place + 1, stop)
        is_squared = head.power is not None and isinstance(head.power, s.Number)
        if name in _OF_MATRIX.values():
            value: Term = OfMatrix(name, self.term(body))
        else:
            marks = [*head.parts, *([head.power] if head.power and not is_squared else [])]
            value = self._moment(name, marks, body)
        self.spans.append((value, items[place].span.to((fence or body).span)))
        value = t.Pow(value, self.term(head.power)) if head.power and is_squared else value
        return self._decorated(whole, value) if fence else value, stop

    def _moment(self, name: str, marks: Items, body: s.Node) -> Term:
        of, given = split_bar(body)
        if len(of) != 1 + (name == "cov"):
            raise ReadError("this has the wrong number of arguments", body.span)
        measure = " ".join(map(spelling, marks)) + "|" + ",".join(map(spelling, given))
        held = {name for one in given for x in symbols_in(one) for name in (x.name, x.stem)}
        return Moment(name, tuple(map(self.term, of)), measure.rstrip("|"), frozenset(held))

    def _is_applied(self, head: Written, fence: s.Fence) -> bool:
        """Whether the bracket holds arguments, and is not a factor."""
        body, is_command = fence.body, head.letter.startswith("\\")
        if fence.opener == "{":
            return is_command or head.letter == "Gamma"
        if isinstance(body, s.Listing | s.Chain) or head.letter == "Gamma":
            return True
        is_simple = written(body) is not None or isinstance(body, s.Number)
        is_density = head.stem in _DENSITIES and is_simple and lone(body) != head.name
        if head.name in self.bare or head.name in self.bound or head.letter == "e":
            return is_density and fence.opener == "("
        if not is_letter(head.letter) or head.font in ("rm", "bb", "cal"):
            return True
        if fence.opener != "(":
            return head.stem == "P"
        is_function = head.letter in _FUNCTION_LETTERS or head.name in self.notation.functions
        return is_simple or is_function or head.letter in ("B", "P")

    def _call(self, head: Written, item: s.Node, fence: s.Fence) -> Term:
        whole, body = s.row([item, fence]), fence.body
        is_inverse = head.power is not None and not isinstance(head.power, s.Number)
        if head.name not in self.notation.functions and not is_inverse:
            with suppress(ReadError, ModelError):
                if known := self._known(head, body, whole):
                    return t.Pow(known, self.term(head.power)) if head.power else known
        unprimed = head.name.replace("prime", "")
        if unprimed in self.notation.functions - {head.name} and lone(body) and not head.power:
            at = self.term(body)
            return t.Deriv(Unknown(unprimed, (at,)), at, head.name.count("prime"))
        is_plain = isinstance(body, s.Listing) and set(body.signs) <= {",", ";"}
        is_plain |= not isinstance(body, s.Listing | s.Chain)
        is_indexed = any(self._runs(part) for part in head.parts)
        if not is_plain or is_indexed or head.stem in _DENSITIES:
            return self._opaque(whole)
        with self.setting(point=None):
            return Unknown(spelling(item), tuple(map(self.term, s.listed(body))))

    def _known(self, head: Written, body: s.Node, whole: s.Node) -> Term | None:
        """A named density, or a special function."""
        nodes = s.listed(body)
        is_named = len(head.letter) > 1 or head.font == "cal" or head.letter == "N"
        if is_named and head.letter not in ("beta", "gamma") and len(nodes) > 1:
            plain = replace(head, power=None)
            if density := distributions.density(self, plain, body, whole):
                return density
        is_function = head.letter in _SPECIAL and (head.letter != "Gamma" or len(nodes) == 1)
        if is_function and (head.letter != "Beta" or self.point is None):
            is_vector = head.letter in ("B", "Beta") and not isinstance(body, s.Listing | s.Terms)
            return None if is_vector else functions.by_letter(self, head, body)
        if is_named and self.point is not None and not s.is_barred(body):
            dist = distributions.member(self, head, nodes, whole)
            return dist and Density(dist, self.point)
        return None

    def _powered(self, head: Written, item: s.Node) -> Term:
        """A symbol with its power. A superscript in brackets is a label, as in x⁽ⁱ⁾."""
        power = head.power
        if isinstance(power, s.Fence) and power.opener == "(" and self._is_label(head, power):
            head, power = replace(head, parts=(*head.parts, power.body), tight=False), None
            head = replace(head, stem=f"{head.stem}^()")
        if self.primes_turn and head.stem.endswith("prime"):
            plain = replace(head, stem=head.stem.removesuffix("prime"))
            base: Term = OfMatrix("transpose", self._symbol(plain))
        else:
            base = self._symbol(head)
        if power is None:
            return base
        caret = self.text.rfind("^", item.span.start, power.span.start)
        if caret > 0 and power.span.end >= item.span.end - 2:
            self.spans.append((base, Span(item.span.start, caret)))
        return self._raised(base, power)

    def _is_label(self, head: Written, power: s.Fence) -> bool:
        body = power.body
        is_step = isinstance(body, s.Terms) and label(body.items[0]) in ("t", "s", "i", "k", "m")
        return head.letter != "e" and (is_step or isinstance(body, s.Name | s.Number))

    def _runs(self, part: s.Node) -> bool:
        names = {one.name for one in symbols_in(part)}
        return not names.isdisjoint((*INDEX_LETTERS, *self.bound))

    def _symbol(self, head: Written) -> Term:
        if head.name in self.bound:
            return Sym(head.name)
        if head.name in ("pi", "e") and head.font != "bf":
            return t.Const(head.name) if not self._is_chance(head) else Sym(head.name)
        if key(head.letter) in _CONSTANTS:
            return CONSTANT
        counts = [self._is_index(head, part) for part in head.parts]
        labels = tuple(part for part, index in zip(head.parts, counts, strict=True) if not index)
        found: Term = Sym(replace(head, parts=labels).name)
        for part, index in zip(head.parts, counts, strict=True):
            found = Idx(found, self.term(part)) if index else found
        self.used.add(head.name)
        return found

    def _is_chance(self, head: Written) -> bool:
        """Whether π is a variable, as 1 − π and E[π] show."""
        return head.name == "pi" and bool(_PI_AS_VARIABLE.search("".join(self.text.split())))

    def _is_index(self, head: Written, part: s.Node) -> bool:
        if isinstance(part, s.Terms):
            return part.signs[0] != "-" and (self._runs(part) or head.stem in self.indexed)
        if isinstance(part, s.Number):
            return head.stem in self.indexed and part.text != "0" and len(head.parts) == 1
        if (symbol := written(part)) is None or not is_letter(symbol.letter):
            return False
        is_last = head.stem in self.indexed and len(head.parts) == 1 and symbol.is_plain
        return self._runs(part) or is_last

    def _series(self, items: Items, place: int) -> tuple[Term, int]:
        operator = items[place]
        is_sum = label(s.core(operator)) not in ("∏", "prod", "Product", "Pi")
        limits = limits_of(operator)
        name = operators.index_of(items, place, self.bound)
        below = getattr(operator, "below", None)
        if not limits.understood and isinstance(below, s.Chain) and below.signs == ("∈",):
            name = lone(below.items[0])
        elif not limits.understood or not name:
            return self._opaque(s.part_of(items, place)), len(items)
        stop = operators._reach(self, items, place, name, is_sum)
        var = Sym(name)
        body = self.under(var, operators.operand(items, place, stop))
        indexes = any(isinstance(p, Idx) and var in p.index.free for p in body.walk())
        high = limits.high or (self.ranges.get(name) if limits.understood else None)
        if high is None and not (indexes and limits.understood):
            where = spelling(below) if below and limits.skip else ""
            return Total(body, var, "sum" if is_sum else "product", where), stop
        low = self.term(limits.low) if limits.low else t.ONE
        last = self.term(high) if high else self._usual_size(name)
        skip = tuple(map(self.term, limits.skip))
        return (t.Sum if is_sum else t.Prod)(body, var, low, last, skip), stop

    def _usual_size(self, index: str) -> Sym:
        usual = ("n", "N") if index == "i" else ("K", "J") if index in ("j", "k") else ()
        shown = [name for name in usual if name in self.bare]
        return Sym((*shown, *usual, f"size of {index}")[0])

    def _integral(self, items: Items, place: int) -> tuple[Term, int]:
        operator, at = items[place], integrals._differential(items, place)
        if at is None:
            items = integrals._with_differential(self, items, place)
            return self._integral(items, place)[0], len(items) - 2
        stop, inside = at + 2, items[place + 1 : at]
        if not inside and stop < len(items):
            inside, stop = items[stop:], len(items)
        inside = [*inside[: -1 if inside and s.is_sign(inside[-1], "·", "*") else None]]
        var = Sym(lone(items[at + 1]))
        body = self.under(var, s.row(inside)) if inside else t.ONE
        self.integrated = var
        ends = [getattr(operator, name, None) for name in ("below", "above")]
        ends = [end.items[-1] if isinstance(end, s.Chain) else end for end in ends]
        if ends[0] is None or ends[1] is None:
            below = getattr(operator, "below", None)
            is_region = isinstance(below, s.Chain | s.Fence | s.Row) and "∈" not in spelling(below)
            return Total(
                body, var, "integral", spelling(below) if below and is_region else ""
            ), stop
        return t.Integral(body, var, self.term(ends[0]), self.term(ends[1])), stop

    def _derivative(self, items: Items, place: int) -> tuple[Term, int] | None:
        item = items[place]
        if not isinstance(item, s.Command) or item.name != "frac":
            return None
        top, bottom = s.factors(item.args[0]), s.factors(item.args[1])
        signs = [top[0], *bottom[::2]]
        if len(bottom) % 2 or not all(s.core(x) in _differentials(x) for x in signs):
            return None
        stop = place + 1 if top[1:] else len(items)
        body = self.term(s.row(top[1:]) if top[1:] else operators.operand(items, place))
        for node in reversed(bottom[1::2]):
            var, order = self.term(node), 1
            if isinstance(var, t.Pow) and isinstance(top[0], s.Script):
                order, var = t.whole_value(var.exponent) or 0, var.base
            if isinstance(var, t.Pow) and isinstance(var.base, Sym | Idx):
                body = t.Deriv(body, var.base) / t.Deriv(var, var.base)
            elif isinstance(var, Sym | Idx) and order in (1, 2):
                body = t.Deriv(body, var, order)
            else:
                return self._opaque(s.part_of(items, place, stop)), stop
        return body, stop


def _differentials(node: s.Node) -> tuple[s.Node, ...]:
    return s.Name(node.span, "d"), s.Name(node.span, "d", "rm"), s.Sign(node.span, "∂")


def _bracket(node: s.Node) -> s.Fence | None:
    inner = s.innermost(node)
    return inner if isinstance(inner, s.Fence) and inner.opener in ("(", "[", "\\{", "{") else None


def _is_sigma_for_sum(node: s.Node) -> bool:
    """Whether a Greek capital has the limits of a sum or a product."""
    is_limited = isinstance(node, s.Script) and isinstance(node.below, s.Chain)
    return is_limited and s.is_name(s.core(node), "Sigma", "Pi")


def _is_decorated_bracket(node: s.Script) -> bool:
    """Whether a bracket has scripts that are not the limits of an antiderivative."""
    inner = s.innermost(node)
    has_limits = node.below is not None and (node.above or isinstance(node.below, s.Chain))
    is_plain = isinstance(inner, s.Fence) and inner.opener not in ("⟨", "‖")
    return is_plain and not has_limits and inner is node.base


def _is_unreadable(node: s.Node) -> bool:
    """Whether it is a list, a norm or a statement, which a model's reader would guess at."""
    inner = s.core(node)
    return isinstance(inner, s.Fence) and (
        inner.opener == "‖" or isinstance(inner.body, s.Listing | s.Chain)
    )


def _is_accented_power(node: s.Node) -> bool:
    """Whether a bar stands over a whole power, as in the mean of x², and not over its letter."""
    inner = s.core(node)
    is_bar = isinstance(inner, s.Command) and inner.name == "bar"
    return is_bar and getattr(written(inner), "power", None) is not None


def _has_primed_matrix(row: Items) -> bool:
    """Whether a row shows that primes are transposes, as X′X and (y − Xβ)′(y − Xβ) do."""
    symbols = [one for item in row if (one := written(item))]
    plain = {one.stem for one in symbols}
    primed = [one for one in symbols if one.stem.removesuffix("prime") in plain - {one.stem}]
    is_bracket = any(getattr(item, "primes", 0) and _bracket(item) for item in row[:-1])
    return is_bracket or any(one.letter[0].isupper() or one.font == "bf" for one in primed)
