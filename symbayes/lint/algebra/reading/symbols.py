"""Symbols that need no givens: which subscripts count, and what a superscript or a prime is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from symbayes.errors import ModelError
from symbayes.lint.algebra.atoms import CONSTANT, About, OfMatrix, Unknown, name_of
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Family
from symbayes.model.terms import Idx, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.shapes import limits_of
from symbayes.reader.spans import PastLimit, ReadError, Span
from symbayes.reader.terms.expressions import Expressions
from symbayes.reader.tokens import is_letter
from symbayes.reader.vocabulary import key, words
from symbayes.reader.written import INDEX_LETTERS, Written, label, names_in, symbols_in, written

Items = Sequence[s.Node]

_TRANSPOSES = words(r"T top \top \intercal \prime \trans \transpose \T tr")
_OPERANDS = words("x w beta theta A Sigma")
_OF_MATRICES = words("tr det diag")
_CONSTANTS = words("const constant constante cst cte konst 常数")
_AS_VARIABLE = {
    "pi": re.compile(
        r"1-\\pi|[(\[|]\\pi(?:[)\]|,<>=]|\\(?:mid|right))|[d|]\\pi|\\partial\\pi|(?:^|[&,])\\pi="
    ),
    "e": re.compile(r"(?<![\\a-z])e(?:'|\^\{?(?:T\}?e|\\top))|(?:^|[&,])e="),
}
"""What shows that π or e is not the constant."""
_INDEX = re.compile(r"(?<![A-Za-z\\])[ijkl](?![A-Za-z])")
_STEP = re.compile(r"[a-z](?:[-+][12])?|0")
_SHOWS_MATRICES = re.compile(r"\^\s*\{?\s*(?:-\s*1|T|\\(?:top|math|text|inter|prime))|'|\\tr|\\det")


@dataclass(frozen=True)
class Notation:
    """What the page has shown of its notation: its own `functions` with their variables, its
    `matrices` and `conventions`, the letters that are `indices` on it, their usual `sizes`, and
    the letters that are transposed when they are `primed`."""

    functions: tuple[tuple[str, tuple[Term, ...]], ...] = ()
    conventions: tuple[Family, ...] = ()
    indices: tuple[str, ...] = INDEX_LETTERS
    sizes: tuple[tuple[str, str], ...] = ()
    matrices: frozenset[str] = frozenset()
    primed: frozenset[str] = frozenset()

    def is_function(self, name: str) -> bool:
        return name in dict(self.functions)

    def function(self, name: str) -> str | None:
        """The spelling of the page's function with this name, as M_{X} is of M_X."""
        return next((one for one, _ in self.functions if re.sub("[{}]", "", one) == name), None)


class SymbolReader(Expressions):
    """The reader of sums, rows and brackets, for which anything unreadable is an atom.

    `indexed` are the letters whose subscripts count, `bare` the symbols that stand somewhere with
    no bracket after them, `applied` those with a lone symbol in brackets after them,
    and `ranges` the upper limit that each index is given somewhere. If
    `primes_turn`, a prime is a transpose, and if `t_turns`, so is a raised t. `words` are the runs
    of letters that are one name, and `calls` what stands in the brackets after each p and q. The
    superscripts of the letter that is `stepped` count the steps of an iteration.
    """

    notation: Notation
    indexed: set[str]
    bare: set[str]
    applied: set[str]
    ranges: dict[str, s.Node]
    primes_turn: bool
    t_turns: bool
    shows_matrices: bool
    words: dict[int, int]
    calls: dict[str, list[s.Node]]
    stepped: str

    def survey(self, nodes: Items, notation: Notation) -> None:
        """Look over all the nodes of a chain before any is read."""
        self.notation = notation
        limits = [limits_of(node) for node in nodes if s.is_series(node)]
        counted = {one.name for one in limits}
        self.ranges = {
            one.name: one.high
            for one in limits
            if one.name and one.high and counted.isdisjoint(names_in(one.high))
        }
        running = {*notation.indices, *counted}
        symbols = [one for node in nodes if (one := written(node))]
        self.indexed = {one.stem for one in symbols if running.intersection(map(label, one.parts))}
        self.indexed |= {stem for node in nodes for stem in _beside_dots(node)}
        rows = [node.items for node in nodes if isinstance(node, s.Row)]
        heads = (head for row in rows for head, after in pairwise(row) if bracket_of(after))
        called = {id(part) for head in heads for part in head.walk()}
        self.calls = {"p": [], "q": []}
        for head, after in (pair for row in rows for pair in pairwise(row)):
            if s.is_name(head, *self.calls) and isinstance(after, s.Fence):
                self.calls[label(head)].append(after.body)
        pairs = (pair for row in rows for pair in pairwise(row) if isinstance(pair[1], s.Fence))
        self.applied = {label(head) for head, after in pairs if written(s.bare(after))}
        self.stepped = _stepped(nodes)
        is_turned = any(f"{x}prime" == one.stem for one in symbols for x in notation.primed)
        is_turned = is_turned or any(_has_primed_array(x, bool(notation.primed)) for x in rows)
        self.primes_turn = is_turned and "''" not in self.text
        self.t_turns = _has_t_for_transpose(rows, nodes)
        self.shows_matrices = self.t_turns or bool(_SHOWS_MATRICES.search(self.text))
        self.words = _functions(rows, nodes) | ({} if self.shows_matrices else _words(rows, nodes))
        called |= {id(above) for n in nodes if s.is_name(above := s.scripts(n)[1], "T")}
        self.bare = {one.name for n in nodes if id(n) not in called and (one := written(n))}

    def term(self, node: s.Node) -> Term:
        try:
            return super().term(node)
        except PastLimit:
            raise
        except (ReadError, ModelError):
            return self.opaque(node)

    def opaque(self, node: s.Node, typed: str = "", about: About | None = None) -> Unknown:
        """An atom that depends on the symbols in the node. Its indices are no part of its name."""
        symbols = [one for one in symbols_in(node) if is_letter(one.letter)]
        args = {self.symbol(replace(one, power=None)) for one in symbols}
        names = (part.text for part in node.walk() if isinstance(part, s.Name))
        running = [Sym(name) for name in names if name in (*self.bound, *self.notation.indices)]
        fixed = sorted(args.difference(running), key=lambda one: (name_of(one), repr(one)))
        typed = typed or spelling(node)
        return Unknown(_INDEX.sub("#", typed), (*fixed, *running), True, typed=typed, about=about)

    def raised(self, base: Term, power: s.Node) -> Term:
        """The base under a superscript, which may be a transpose, or an inverse and a transpose."""
        if self._is_transpose(power):
            return OfMatrix("transpose", base)
        if any(getattr(part, "font", "") == "bf" for part in power.walk()):
            return Unknown(f"^{spelling(power)}", (base, self.term(power)))
        if s.signs_of(power) == ("-",) and self._is_transpose(power.children()[0]):
            is_matrix = isinstance(base, Sym) and base.name[0].isupper()
            return OfMatrix("transpose", base**-t.ONE) if is_matrix else base ** self.term(power)
        return f.exp(self.term(power)) if base == t.E else t.Pow(base, self.term(power))

    def _is_transpose(self, power: s.Node) -> bool:
        is_marked = label(power) in _TRANSPOSES or (self.t_turns and s.is_name(power, "t"))
        is_limit = label(power) in map(label, self.ranges.values())
        return (is_marked or s.is_sign(power, "'")) and not is_limit

    def powered(self, head: Written, item: s.Node) -> Term:
        """A symbol with its power. A superscript in brackets is a label, as in x⁽ⁱ⁾."""
        power = head.power
        first, *rest = s.factors(power) if power else [None]
        if isinstance(first, s.Fence) and _is_label(head, first) and len(rest) < 2:
            stem = head.stem if self.runs(first.body) else f"{head.stem}^()"
            head = replace(head, stem=stem, parts=(*head.parts, first.body), tight=False)
            power = rest[0] if rest else None
        elif power and head.stem == self.stepped:
            return Idx(self.symbol(replace(head, power=None)), self.term(power))
        if self.primes_turn and head.stem.endswith("prime"):
            plain = replace(head, stem=head.stem.removesuffix("prime"))
            base: Term = OfMatrix("transpose", self.symbol(plain))
        else:
            base = self.symbol(head)
        if power is None:
            return base
        caret = self.text.rfind("^", item.span.start, power.span.start)
        if caret > 0 and power.span.end >= item.span.end - 2:
            self.spans.append((base, Span(item.span.start, caret)))
        return self.raised(base, power)

    def runs(self, part: s.Node) -> bool:
        """Whether a subscript has an index in it."""
        names = {one.name for one in symbols_in(part)}
        return not names.isdisjoint((*self.notation.indices, *self.bound))

    def symbol(self, head: Written) -> Term:
        if head.name in self.bound:
            return Sym(head.name)
        if head.name in ("pi", "e") and head.font != "bf":
            is_own = _AS_VARIABLE[head.name].search("".join(self.text.split()))
            return Sym(head.name) if is_own else t.Const(head.name)
        if key(head.letter) in _CONSTANTS:
            return CONSTANT
        counts = [self._is_index(head, part) for part in head.parts]
        labels = tuple(part for part, index in zip(head.parts, counts, strict=True) if not index)
        found: Term = Sym(replace(head, parts=labels).name)
        for part, index in zip(head.parts, counts, strict=True):
            found = Idx(found, self.term(part)) if index else found
        self.used.add(head.name)
        return found

    def _is_index(self, head: Written, part: s.Node) -> bool:
        is_indexed = head.stem in self.indexed
        if isinstance(part, s.Terms):
            return part.signs[0] != "-" and (self.runs(part) or is_indexed)
        if isinstance(part, s.Number):
            return is_indexed and part.text != "0" and len(head.parts) == 1
        if (symbol := written(part)) is None or not is_letter(symbol.letter):
            return False
        return self.runs(part) or (is_indexed and len(head.parts) == 1 and symbol.is_plain)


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
        case s.Terms() | s.Listing() | s.Related():
            signs = node.signs if isinstance(node, s.Terms) else ("", *node.signs)
            return "".join(a + spelling(b) for a, b in zip(signs, node.items, strict=True))
        case s.Number() | s.Sign():
            return node.text
    inner = " ".join(map(spelling, node.children()))
    return inner if isinstance(node, s.Row) else f"{getattr(node, 'name', node.span)}({inner})"


def bracket_of(node: s.Node) -> s.Fence | None:
    """The brackets that a node is, under its scripts."""
    inner = s.innermost(node)
    return inner if isinstance(inner, s.Fence) and inner.opener in ("(", "[", "\\{", "{") else None


def _beside_dots(node: s.Node) -> set[str]:
    """The letters whose entries a sum, a product or a list with dots runs through."""
    items = node.children()
    dots = next((place for place, item in enumerate(items) if s.is_sign(item, "…")), 0)
    if not dots:
        return set()
    before, after = (
        [x for one in half for x in symbols_in(one)] for half in (items[:dots], items[dots:])
    )
    firsts = {one.stem for one in before if "1" in map(label, one.parts)}
    return firsts & {one.stem for one in after} or firsts


def _stepped(nodes: Items) -> str:
    """The letter of an iteration such as wᵏ⁺¹ = A wᵏ, which never stands without its step."""
    head = written(nodes[0]) if nodes else None
    if head is None or head.power is None or head.stem == "e":
        return ""
    bases = {id(node.base) for node in nodes if isinstance(node, s.Script)}
    shown = [one for node in nodes if id(node) not in bases and (one := written(node))]
    steps = {spelling(x.power) if x.power else "" for x in shown if x.stem == head.stem}
    is_counted = all(_STEP.fullmatch(step) for step in steps) and len(steps - {"0"}) > 1
    return head.stem if is_counted else ""


def _is_label(head: Written, power: s.Fence) -> bool:
    body = power.body
    is_step = isinstance(body, s.Terms) and label(body.items[0]) in ("t", "s", "i", "k", "m")
    is_short = is_step or isinstance(body, s.Name | s.Number)
    return power.opener == "(" and head.letter != "e" and is_short


def _has_primed_array(row: Items, is_usual: bool) -> bool:
    """Whether a row shows that primes are transposes, as X′X and (y − Xβ)′(y − Xβ) do, and as y′y
    does where that `is_usual`."""
    symbols = [one for item in row if (one := written(item))]
    plain = {one.stem for one in symbols}
    primed = [one for one in symbols if one.stem.removesuffix("prime") in plain - {one.stem}]
    is_bracket = any(getattr(item, "primes", 0) and bracket_of(item) for item in row[:-1])
    return is_bracket or any(is_usual or x.letter[0].isupper() or x.font == "bf" for x in primed)


def _has_t_for_transpose(rows: Sequence[Items], nodes: Items) -> bool:
    """Whether t only ever stands above, and once as it does in XᵗX, (I − H)ᵗ or xᵢᵗβ."""
    raised = [node for node in nodes if s.is_name(s.scripts(node)[1], "t")]
    if not raised or len(raised) != sum(s.is_name(node, "t") for node in nodes):
        return False
    brackets = (s.core(node) for node in raised if bracket_of(node))
    if any(s.is_name(part, "I", "X") for one in brackets for part in one.walk()):
        return True
    pairs = (pair for row in rows for pair in pairwise(row) if pair[0] in raised)
    return any(
        s.is_name(s.core(one), "X", "Z", "W")
        or (s.is_name(s.core(one), "x", "w") and s.is_name(s.core(after), *_OPERANDS))
        for one, after in pairs
    )


def _words(rows: Sequence[Items], nodes: Items) -> dict[int, int]:
    """The length of each run of touching capitals, such as SSE, by the identity of its first.

    A run is a product if each of its letters also stands alone, or one of its two that is not E.
    """
    return {
        id(run[0]): len(run)
        for run, new, _ in _runs(rows, nodes, "[A-Z]")
        if new and (run[2:] or new >= {label(s.core(one)) for one in run} - {"E"})
    }


def _functions(rows: Sequence[Items], nodes: Items) -> dict[int, int]:
    """As `_words`, for the small letters before a bracket, such as tr(A) and count(w)."""
    return {
        id(run[0]): len(run)
        for run, new, after in _runs(rows, nodes, "[a-zT]")
        if after and bracket_of(after)
        if len(new) > 2 or "".join(map(label, run)).lower() in _OF_MATRICES
    }


def _runs(
    rows: Sequence[Items], nodes: Items, letters: str
) -> Iterator[tuple[list[s.Node], set[str], s.Node | None]]:
    """Each run of touching letters, with those that never stand alone, and the node after it."""

    def is_one(node: s.Node) -> bool:
        return isinstance(node, s.Name) and not node.font and bool(re.fullmatch(letters, node.text))

    runs: list[tuple[list[s.Node], Items]] = []
    for row in rows:
        for before, item in pairwise(row):
            if before.span.end == item.span.start and is_one(before) and is_one(s.core(item)):
                runs += [] if runs and runs[-1][0][-1] is before else [([before], row)]
                runs[-1][0].append(item)
    inside = {id(s.core(item)) for run, _ in runs for item in run}
    alone = {label(node) for node in nodes if is_one(node) and id(node) not in inside}
    for run, row in runs:
        after = next((b for a, b in pairwise(row) if a is run[-1]), None)
        yield run, {label(s.core(one)) for one in run} - alone, after
