"""The small edits that undo the usual slips in a rule of probability, likeliest first."""

import re
from collections.abc import Iterator
from itertools import combinations, permutations, product

from symbayes.model import general as g
from symbayes.model import terms as t
from symbayes.model.quantities import Prob, Stat
from symbayes.model.terms import Term
from symbayes.reader import Link
from symbayes.reader import syntax as s
from symbayes.reader.general.rules import Rule
from symbayes.reader.general.signs import parse_rule
from symbayes.reader.macros import Macros
from symbayes.reader.written import written
from symbayes.verification.verdicts.patches import Edits, is_latex
from symbayes.verification.verdicts.verdict import Edit, Span

_OPPOSITES = {
    "+": "-", "-": "+", "−": "+", r"\cup": r"\cap", r"\cap": r"\cup", "∪": "∩", "∩": "∪",
    r"\le": r"\ge", r"\ge": r"\le", r"\leq": r"\geq", r"\geq": r"\leq", "≤": "≥", "≥": "≤",
    "<=": ">=", ">=": "<=",
}  # fmt: skip
_SIGNS = re.compile(r"[-+−∪∩]|\\c[ua]p\b")
_SQUARE = re.compile(r"(?:\^2|\^\{2\}|²)$")


class Slips:
    """The edits of one side of a link."""

    def __init__(self, claim: str, macros: Macros, rule: Rule, link: Link, side: Span) -> None:
        self.claim, self.link, self.side = claim, link, side
        self.parts: dict[Span, Term] = {x: term for term, x in rule.spans if self._within(x)}
        self.quantities = [
            span for span, term in self.parts.items() if isinstance(term, Prob | Stat | g.Under)
        ]
        nodes = [node for one in parse_rule(claim, macros) for node in one.walk()]
        self.nodes = [node for node in nodes if self._within(node.span)]
        symbols = list(dict.fromkeys(span for node in nodes for span in self._arguments(node)))
        symbols += [span for term, span in rule.spans if isinstance(term, t.Sym | t.Idx)]
        symbols = [span for span in dict.fromkeys(symbols) if "^2" not in self._at(span)]
        self.symbols = [span for span in symbols if self._within(span)]
        self.names = list(dict.fromkeys(map(self._at, symbols)))[:8]

    def _within(self, span: Span) -> bool:
        return self.side[0] <= span[0] < span[1] <= self.side[1]

    def _at(self, span: Span) -> str:
        return self.claim[span[0] : span[1]]

    def _arguments(self, node: s.Node) -> Iterator[Span]:
        """The symbols that stand alone in a bracket, under a ∑ or after a d."""
        if isinstance(node, s.Fence):
            yield from (item.span for item in s.listed(node.body) if written(item))
        elif isinstance(node, s.Script) and s.is_sign(node.base, "∑") and node.below:
            yield from (item.span for item in s.listed(node.below) if written(item))
        elif isinstance(node, s.Row):
            pairs = zip(node.items, node.items[1:], strict=False)
            yield from (x.span for d, x in pairs if s.is_name(d, "d") and written(x))

    def in_rounds(self) -> list[Iterator[Edits]]:
        return [self._changes(), self._exchanges(), self._omissions(), self._rarities()]

    def _changes(self) -> Iterator[Edits]:
        """One sign, symbol or number that is wrong."""
        for match in _SIGNS.finditer(self.claim, *self.side):
            yield (Edit(match.span(), _OPPOSITES[match[0]]),)
        if other := _OPPOSITES.get(self._at(self.link.sign)):
            yield (Edit(self.link.sign, other),)
        for span in reversed(self.symbols):
            yield from ((Edit(span, name),) for name in self.names if name != self._at(span))
        yield from self._other_numbers()

    def _other_numbers(self) -> Iterator[Edits]:
        values = [x.items[-1] for x in self.nodes if isinstance(x, s.Related)]
        for node in (x for x in values if isinstance(x, s.Number)):
            yield from ((Edit(node.span, new),) for new in "012" if new != node.text)
        for span, term in self.parts.items():
            if isinstance(term, t.Num) and self._at(span).isdigit():
                if self.claim[: span[0]].rstrip("{").endswith("^"):
                    yield from ((Edit(span, new),) for new in ("2", "3"))
                    continue
                yield (Edit((span[0], span[1] + self.claim.startswith(" ", span[1])), ""),)
                yield from ((Edit(span, new),) for new in ("1", "2", "3", "4"))
            elif isinstance(term, t.Pow) and (square := _SQUARE.search(self._at(span))):
                yield (Edit((span[0] + square.start(), span[1]), ""),)

    def _exchanges(self) -> Iterator[Edits]:
        """Two arguments, two quantities or the halves of a fraction, in each other's place."""
        pairs = [
            *combinations(sorted(self.symbols)[:10], 2),
            *combinations(sorted(self.quantities)[:6], 2),
        ]
        for node in self.nodes:
            if isinstance(node, s.Command) and node.name == "frac":
                pairs.append((node.args[0].span, node.args[1].span))
            elif isinstance(node, s.Listing | s.Terms) and len(node.items) == 2:
                pairs.append((node.items[0].span, node.items[1].span))
        for one, other in sorted(pairs, key=lambda pair: pair[1][0] - pair[0][1]):
            if one[1] <= other[0]:
                yield Edit(one, self._at(other)), Edit(other, self._at(one))

    def _omissions(self) -> Iterator[Edits]:
        """A square, a 2, a minus sign, a logarithm or a condition that was left out."""
        yield (Edit((self.side[0],) * 2, "-"),)
        for (start, end), term in sorted(self.parts.items(), key=lambda x: x[0][0] - x[0][1]):
            if isinstance(term, t.Sym | t.Idx | Stat):
                yield (Edit((end, end), "^2"),)
            if isinstance(term, t.Sym | Stat | t.Sum):
                yield (Edit((start, start), "2 "),)
            if isinstance(term, g.Under | t.Div):
                yield (Edit((start, start), r"\log " if is_latex(self.claim) else "log "),)
        bar = r" \mid " if r"\mid" in self.claim else " | "
        for node in self.nodes:
            if isinstance(node, s.Fence) and node.opener in ("(", "["):
                end, barred = node.body.span.balanced(self.claim).end, s.is_barred(node.body)
                yield from ((Edit((end, end), (", " if barred else bar) + x),) for x in self.names)

    def _missing_densities(self) -> Iterator[Edits]:
        """The prior in an integral, or the evidence under a product."""
        heads = [self._at(span).partition("(")[0] for span in self.quantities]
        head = next((one for one in heads if one in ("p", "P", "f", r"\Pr", r"\pi")), None)
        for density in (f"{head}({name})" for name in self.names if head):
            yield from ((Edit((end, end), f" {density}"),) for _, end in self.quantities)
            if isinstance(self.parts.get(self.side), t.Mul | g.Total):
                top = self._at(self.side)
                whole = (
                    rf"\frac{{{top}}}{{{density}}}"
                    if is_latex(self.claim)
                    else f"{top} / {density}"
                )
                yield (Edit(self.side, whole),)

    def _rarities(self) -> Iterator[Edits]:
        """A term or an argument too many, a density too few, or an = that should be a ∝."""
        for node in self.nodes:
            if isinstance(node, s.Terms | s.Listing):
                for before, item in zip(node.items, node.items[1:], strict=False):
                    ends = (x.span.balanced(self.claim).end for x in (before, item))
                    yield (Edit((next(ends), next(ends)), ""),)
        yield from self._missing_densities()
        letters = [name for name in self.names if len(name) == 1]
        for span, (old, new) in product(self.quantities, permutations(letters, 2)):
            # Both cases of a letter, as in f_X(x).
            twins = str.maketrans(old + old.upper(), new + new.upper())
            if "_" in self._at(span) and "\\" not in self._at(span):
                yield (Edit(span, self._at(span).translate(twins)),)
        if self._at(self.link.sign) == "=" and isinstance(self.link.relation.left, Prob):
            yield (Edit(self.link.sign, r"\propto" if is_latex(self.claim) else "∝"),)
