"""The small edits that undo common slips, likeliest first, in the author's own spelling."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.terms import Add, Call, Div, Idx, Mul, Neg, Num, Pow, Sym, Term
from symbayes.printing import latex, text
from symbayes.verdicts.verdict import Edit, Span

Edits = tuple[Edit, ...]

_COMMANDS = "frac|sqrt|binom|sum|prod|int|exp|log|ln|cdot|times|Gamma|psi|alpha|beta|theta|lambda"
_BARE_COMMAND = re.compile(rf"(?<![\\a-zA-Z])(?:{_COMMANDS})(?![a-zA-Z])")
_BARE_SCRIPT = re.compile(r"(?<=[\^_])(?![{(])[-+]?(?:\\[a-zA-Z]+|\w)")
_MORE_SCRIPT = re.compile(r"\s*[-+]?\s*(?:\\[a-zA-Z]+|\w)")
_LONE_SIGN = re.compile(r"(?<=[({\[,])\s*(?=[-+−])|(?<=[-+−])\s*(?=[)}\],])")
_SIGN = re.compile(r"[-+−]")
_OPENING = re.compile(r"(?:[({\[,;]|^)\s*$")
_CLOSING = re.compile(r"\s*(?:[)}\],;]|\\right|\\[bB]igg?r|$)")
_MOST_SYMBOLS = 14


def applied(claim: str, edits: Edits) -> str:
    """The text after edits that do not overlap, with no command run into the letter after it."""
    for edit in sorted(edits, reverse=True):
        before, after = claim[: edit.span[0]], claim[edit.span[1] :]
        claim = _joined(before, _joined(edit.text, after))
    return claim


def _joined(first: str, second: str) -> str:
    touching = second[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", first[-24:])
    return f"{first} {second}" if touching else first + second


def spelt(term: Term, claim: str) -> str:
    """A term in the style of the claim: LaTeX, Unicode, or a plain name."""
    if "\\" in claim or "{" in claim:
        return latex(term)
    return term.name if isinstance(term, Sym) and claim.isascii() else text(term)


@dataclass(frozen=True)
class Draft:
    """One `side` of a `claim`, with the `spans` of all its subterms, as something to edit."""

    claim: str
    side: Span
    spans: tuple[tuple[Term, Span], ...]
    model: Model
    strays: tuple[str, ...]

    def slips(self) -> Iterator[Edits]:
        """Slips of typing: a backslash, braces or an operand left out, or a stray symbol."""
        if "\\" in self.claim:
            yield from (_put(m.start(), "\\") for m in self._found(_BARE_COMMAND))
        for match in self._found(_BARE_SCRIPT):
            end = match.end()
            for _ in range(5):
                if not (more := _MORE_SCRIPT.match(self.claim, end, self.side[1])):
                    break
                end = more.end()
                yield self._around((match.start(), end), "{", "}")
        for match in self._found(_LONE_SIGN):
            yield from (_put(match.end(), name) for name in self._operands)
        for stray in self.strays:
            places = [span for term, span in self._leaves if term == Sym(stray)]
            for name in self._names if places else ():
                yield tuple([Edit(span, name) for span in places])
        for term, (start, end) in self._parts:
            if isinstance(term, Mul) and self.claim.startswith("\\sqrt{", start):
                yield self._around((start + len("\\sqrt"), end), "{\\frac", "}")

    def changes(self) -> Iterator[Edits]:
        """One sign, number or symbol that is wrong or is too many, or two things exchanged."""
        for match in self._found(_SIGN):
            yield (Edit(match.span(), "-" if match[0] == "+" else "+"),)
        for term, span in self._parts:
            if isinstance(term, Num) and term.value.denominator == 1 and self._at(span).isdigit():
                whole = int(term.value)
                for near in (whole + 1, whole - 1, 2 * whole) if whole > 1 else (whole + 1,):
                    yield self._replaced(span, str(near))
        yield from self._deletions()
        for term, span in self._parts:
            if isinstance(term, Sym | Idx):
                yield from (self._replaced(span, n) for n in self._names if n != self._at(span))
        yield from self._exchanges()

    def additions(self) -> Iterator[Edits]:
        """A sign, term, factor or exponent that was left out."""
        yield _put(self.side[0], "-")
        sites = [span for term, span in self._parts if self._delimited(span) or self._script(span)]
        plus, minus = (" + ", " - ") if re.search(r" [-+] ", self._at(self.side)) else "+-"
        for name in self._operands:
            yield from (
                self._extended(span, sign + name) for sign in (plus, minus) for span in sites
            )
        square = "**2" if "**" in self.claim else "²" if "²" in self.claim else "^2"
        for term, span in self._parts:
            if isinstance(term, Sym | Idx) or self._at(span).endswith(")"):
                yield _put(span[1], square)
            elif self.claim.startswith(")", span[1]):
                yield _put(span[1] + 1, square)
        times = "*" if "*" in self.claim and "\\" not in self.claim else " "
        for name in ("2", *self._names):
            for term, span in self._parts:
                if span in sites and not isinstance(term, Add | Neg) and not self._script(span):
                    yield (
                        self._replaced(span, name)
                        if self._at(span) == "1"
                        else _put(span[0], name + times)
                    )
        for term, span in self._parts:
            if isinstance(term, Num):
                yield from (self._replaced(span, name) for name in self._names)
            elif isinstance(term, Sym | Idx):
                yield self._replaced(span, "1")
                if span not in sites:
                    yield from (self._around(span, "(", f"{sign}1)") for sign in (plus, minus))
        yield self._around(self.side, *(("\\sqrt{", "}") if "\\" in self.claim else ("sqrt(", ")")))

    def _deletions(self) -> Iterator[Edits]:
        for term, span in self._parts:
            inner = self._children(span)
            if isinstance(term, Add | Mul):
                for before, after in pairwise(inner):
                    if _balanced(self.claim[before[1] : after[1]]):
                        yield (Edit((before[1], after[1]), ""),)
                if len(inner) > 1 and _balanced(self.claim[inner[0][0] : inner[1][0]]):
                    yield (Edit((inner[0][0], inner[1][0]), ""),)
            elif isinstance(term, Pow):
                if mark := re.search(r"(\^|\*\*)(\w|\{[^{}]*\})$|[²³]$", self._at(span)):
                    yield (Edit((span[0] + mark.start(), span[1]), ""),)
            elif isinstance(term, Neg) and _SIGN.match(self._at(span)):
                yield (Edit((span[0], span[0] + 1), ""),)
            elif isinstance(term, Call | Div) and inner:
                yield (Edit(span, self._at(inner[0])),)

    def _exchanges(self) -> Iterator[Edits]:
        pairs = []
        for term, span in self._parts:
            if isinstance(term, Call | Div | Dist | Pow) or not isinstance(term, Add | Mul | Idx):
                pairs += list(combinations(self._children(span)[-3:], 2))
        wholes = [span for term, span in self._parts if isinstance(term, Add) or self._script(span)]
        pairs += [(s, t) for s, t in combinations(sorted(wholes), 2) if s[1] <= t[0]][:40]
        for one, other in pairs:
            yield Edit(one, self._at(other)), Edit(other, self._at(one))
        leaves = [(self._at(span), span) for term, span in self._parts if isinstance(term, Sym)]
        names = list(dict.fromkeys(name for name, _ in leaves))[:8]
        for first, second in combinations(names, 2):
            swap = {first: second, second: first}
            yield tuple([Edit(span, swap[name]) for name, span in leaves if name in swap])
        for old in names:
            places = [span for name, span in leaves if name == old]
            for new in self._names if len(places) > 1 else ():
                yield tuple([Edit(span, new) for span in places])

    @cached_property
    def _parts(self) -> list[tuple[Term, Span]]:
        """The subterms of this side, with the outermost reading of each span."""
        start, end = self.side
        inside = {span: term for term, span in self.spans if start <= span[0] < span[1] <= end}
        return [(term, span) for span, term in inside.items()]

    @cached_property
    def _leaves(self) -> list[tuple[Term, Span]]:
        return [(t, span) for t, span in dict.fromkeys(self.spans) if isinstance(t, Sym | Idx)]

    @cached_property
    def _names(self) -> list[str]:
        """The symbols that may be meant: those of the claim, and then those of the model."""
        named = {term: self._at(span) for term, span in reversed(self._leaves)}
        own = [
            named[term] for term, _ in self._leaves if getattr(term, "name", "") not in self.strays
        ]
        others = sorted(self.model.symbols - named.keys(), key=lambda symbol: symbol.name)
        found = dict.fromkeys([*own, *(spelt(symbol, self.claim) for symbol in others)])
        return list(found)[:_MOST_SYMBOLS]

    @property
    def _operands(self) -> list[str]:
        return ["1", *self._names]

    def _children(self, span: Span) -> list[Span]:
        """The largest subterms within a span, from left to right."""
        inner = [s for _, s in self._parts if span[0] <= s[0] and s[1] <= span[1] and s != span]
        found: list[Span] = []
        for one in sorted(inner, key=lambda s: (s[0], -s[1])):
            if not found or found[-1][1] <= one[0]:
                found.append(one)
        return found

    def _at(self, span: Span) -> str:
        return self.claim[span[0] : span[1]]

    def _found(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        return pattern.finditer(self.claim, *self.side)

    def _delimited(self, span: Span) -> bool:
        """Whether the span is a whole argument, bracket or side, so that a term may be added."""
        before, after = self.claim[self.side[0] : span[0]], self.claim[span[1] : self.side[1]]
        return bool(_OPENING.search(before[-8:]) and _CLOSING.match(after))

    def _script(self, span: Span) -> bool:
        return self.claim[: span[0]].endswith(("^", "**"))

    def _extended(self, span: Span, more: str) -> Edits:
        if not self._script(span):
            return _put(span[1], more)
        if self._at(span)[0] in "{(":
            return _put(span[1] - 1, more)
        opening, closing = "{}" if "\\" in self.claim or "{" in self.claim else "()"
        return self._around(span, opening, more + closing)

    def _replaced(self, span: Span, new: str) -> Edits:
        braced = self.claim[: span[0]].endswith(("^", "_")) and len(new) > 1
        return (Edit(span, f"{{{new}}}" if braced else new),)

    def _around(self, span: Span, opening: str, closing: str) -> Edits:
        return (Edit(span, opening + self._at(span) + closing),)


def _put(place: int, new: str) -> Edits:
    return (Edit((place, place), new),)


def _balanced(part: str) -> bool:
    return all(part.count(one) == part.count(other) for one, other in ("()", "{}", "[]"))
