"""The small edits that undo common slips, likeliest first, in the author's own spelling."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise, product

from symbayes.model.model import Model
from symbayes.model.terms import Add, Call, Div, Idx, Mul, Neg, Num, Pow, Sym, Term, whole_value
from symbayes.verification.verdicts.patches import Edits, is_latex, spelt
from symbayes.verification.verdicts.verdict import Edit, Span

_COMMANDS = "frac|sqrt|binom|sum|prod|int|exp|log|ln|cdot|times|Gamma|psi|alpha|beta|theta|lambda"
_BARE_COMMAND = re.compile(rf"(?<![\\a-zA-Z])(?:{_COMMANDS})(?![a-zA-Z])")
_BARE_SCRIPT = re.compile(r"(?<=\^)[-+]?(?:\\[a-zA-Z]+|\w)|(?<=_)\w(?=\w|[-+]\d)")
_MORE_SCRIPT = re.compile(r"\s*[-+]?\s*(?:\\[a-zA-Z]+|\w)")
_LONE_SIGN = re.compile(r"(?<=[({\[,])\s*(?=[-+−])|(?<=[-+−])\s*(?=[)}\],])")
_SIGN = re.compile(r"[-+−]")
_OPENING = re.compile(r"(?:[({\[,;]|^)\s*$")
_CLOSING = re.compile(r"\s*(?:[)}\],;]|\\right|\\[bB]igg?r|$)")
_EXPONENT = re.compile(r"(\^|\*\*)(\w|\{[^{}]*\})$|[²³]$")
_OFF_BY_ONE = re.compile(r"\s*[-+−]\s*[12](?=\s*[)},]|\s*$)")
_MOST_SYMBOLS, _MOST_PAIRS = 14, 40


@dataclass(frozen=True)
class Draft:
    """One `side` of a `claim`, with the `spans` of all the claim's subterms, as a text to edit."""

    claim: str
    side: Span
    spans: tuple[tuple[Term, Span], ...]
    model: Model
    strays: tuple[str, ...]

    def in_rounds(self) -> list[Iterator[Edits]]:
        """The kinds of edit, from the smallest and likeliest."""
        small = [self.slips(), self.changes(), self.additions()]
        return [*small, self.repetitions(), self.omissions(), self.rarities()]

    def slips(self) -> Iterator[Edits]:
        """A backslash, braces, a comma or an operand left out, or a symbol from nowhere."""
        if is_latex(self.claim):
            yield from ((Edit(m.span(), "\\" + m[0]),) for m in self._found(_BARE_COMMAND))
        for match in self._found(_BARE_SCRIPT):
            end = match.end()
            for _ in range(5):
                if not (more := _MORE_SCRIPT.match(self.claim, end, self.side[1])):
                    break
                end = more.end()
                yield self._around((match.start(), end), *self._script_brackets)
        for match in self._found(_LONE_SIGN):
            yield from (_put(match.end(), name) for name in ("1", *self._names))
        for start, end in self._of(Call):
            if getattr(self._parts[start, end], "name", "") == "vector_beta":
                yield from ((Edit(m.span(), ","),) for m in _SIGN.finditer(self.claim, start, end))
        for stray in self.strays:
            places = [span for span, term in self._everywhere.items() if term == Sym(stray)]
            yield from (self._each_replaced(places, name) for name in self._names if places)
        for start, end in self._of(Call):
            if self.claim.startswith("\\sqrt{", start) and self.claim.startswith("{", end):
                yield self._around((start + len("\\sqrt"), self.side[1]), "{\\frac", "}")

    def changes(self) -> Iterator[Edits]:
        """One sign, number or symbol that is wrong or is too many, or two things exchanged."""
        for match in self._found(_SIGN):
            yield (Edit(match.span(), "-" if match[0] == "+" else "+"),)
        yield from self._products()
        yield from self._deletions()
        for span in self._of(Num):
            if self._at(span).isascii() and self._at(span).isdigit():
                whole = int(self._at(span))
                near = (whole + 1, whole - 1, 2 * whole) if whole > 1 else (whole + 1,)
                yield from (self._replaced(span, str(n)) for n in (*near, *self._numerals))
        for span in reversed(self._of(Sym, Idx)):
            yield from (self._replaced(span, n) for n in self._names if n != self._at(span))
        yield from self._exchanges()

    def additions(self) -> Iterator[Edits]:
        """A sign, a square or a 1 that was left out."""
        yield _put(self.side[0], "-")
        for span in filter(self._is_whole, self._of(Sym, Idx, Mul, Div, Pow)):
            yield _put(span[0], "-")
        square = "**2" if "**" in self.claim else "²" if "²" in self.claim else "^2"
        for span, term in self._parts.items():
            if isinstance(term, Sym | Idx) or self._at(span).endswith(")"):
                yield _put(span[1], square)
        for sign in self._signs:
            yield from (self._extended(span, sign + "1") for span in self._sites)

    def omissions(self) -> Iterator[Edits]:
        """A symbol that was left out, as a factor or as a term."""
        times = "*" if "*" in self.claim and not is_latex(self.claim) else " "
        for name in ("2", *self._names):
            for span in (*self._sites, *self._of(Num), *self._terms):
                if self._at(span) == "1":
                    yield self._replaced(span, name)
                elif not isinstance(self._parts[span], Add | Neg) and not self._is_script(span):
                    numeral = isinstance(self._parts[span], Num)
                    yield _put(span[1], times + name) if numeral else _put(span[0], name + times)
        for name in self._names:
            yield from (self._extended(s, sign + name) for sign in self._signs for s in self._sites)

    def rarities(self) -> Iterator[Edits]:
        """A symbol for a number or the reverse, a bracket, a half or a root."""
        for span in self._of(Num):
            yield from (self._replaced(span, name) for name in self._names)
        for span in self._of(Sym, Idx):
            yield self._replaced(span, "1")
            yield from (self._around(span, "(", f"{sign}1)") for sign in self._signs)
        for span in (*self._sites, *self._terms):
            yield self._extended(span, "/2")
        yield self._around(
            self.side, *(("\\sqrt{", "}") if is_latex(self.claim) else ("sqrt(", ")"))
        )

    def repetitions(self) -> Iterator[Edits]:
        """The same slip in two places, such as both exponents of a Beta kernel."""
        ones = [match.span() for match in self._found(_OFF_BY_ONE)]
        for one, other in list(combinations(ones, 2))[:_MOST_PAIRS]:
            yield Edit(one, ""), Edit(other, "")
        raised = [s for s in self._sites if self.claim.endswith(("^", "^{", "**", "**("), 0, s[0])]
        arguments = self._children(self.side) if self.side not in self._parts else []
        pairs = [*combinations(sorted(raised)[:6], 2), *pairwise(arguments)]
        for (one, other), sign in product(pairs, self._signs):
            yield self._extended(one, sign + "1") + self._extended(other, sign + "1")
        for top, bottom in (
            pair for span in self._of(Div) for pair in pairwise(self._children(span))
        ):
            for sign in self._signs:
                yield self._extended(top, sign + "1") + self._extended(bottom, sign + "2")

    def _products(self) -> Iterator[Edits]:
        """A product for a sum of two factors, as in Γ(a) + Γ(b), and the reverse."""
        times = "*" if "*" in self.claim and not is_latex(self.claim) else " "
        for span in self._of(Add, Mul):
            for before, after in pairwise(self._children(span)):
                gap = (before[1], after[0])
                if isinstance(self._parts[span], Mul) and self._is_whole(span):
                    yield from [(Edit(gap, self._signs[0]),)] * _balanced(self._at(gap))
                elif self._at(gap).strip() == "+" and not isinstance(self._parts[after], Num):
                    yield (Edit(gap, times),)

    def _deletions(self) -> Iterator[Edits]:
        for span, term in self._parts.items():
            inner = self._children(span)
            if isinstance(term, Add | Mul) and len(inner) > 1:
                cuts = [(before[1], after[1]) for before, after in pairwise(inner)]
                cuts.append((inner[0][0], inner[1][0]))
                yield from ((Edit(cut, ""),) for cut in cuts if _balanced(self._at(cut)))
            elif isinstance(term, Pow) and (exponent := _EXPONENT.search(self._at(span))):
                yield (Edit((span[0] + exponent.start(), span[1]), ""),)
            elif isinstance(term, Neg) and _SIGN.match(self._at(span)):
                yield (Edit((span[0], span[0] + 1), ""),)
            elif isinstance(term, Call | Div) and inner:
                yield (Edit(span, self._at(inner[0])),)

    def _exchanges(self) -> Iterator[Edits]:
        pairs: list[tuple[Span, Span]] = []
        for span in dict.fromkeys([*self._parts, self.side]):
            if not isinstance(self._parts.get(span), Mul | Idx):
                pairs += combinations(self._children(span)[-3:], 2)
        sites = sorted(self._sites)
        pairs += [(s, t) for s, t in combinations(sites, 2) if s[1] <= t[0]][:_MOST_PAIRS]
        for one, other in pairs:
            yield Edit(one, self._at(other)), Edit(other, self._at(one))
        leaves = self._of(Sym)
        names = list(dict.fromkeys(map(self._at, leaves)))[:8]
        places = {name: [span for span in leaves if self._at(span) == name] for name in names}
        for first, second in combinations(names, 2):
            yield self._each_replaced(places[first], second) + self._each_replaced(
                places[second], first
            )
        for spans in places.values():
            yield from (self._each_replaced(spans, new) for new in self._names if len(spans) > 1)

    @cached_property
    def _everywhere(self) -> dict[Span, Term]:
        """The outermost subterm at each place in the claim."""
        found = {}
        for term, (start, end) in self.spans:
            raised = self.claim.find("^", start, end) if isinstance(term, Sym | Idx) else -1
            found[start, end if raised < 0 else raised] = term
        return found

    @cached_property
    def _parts(self) -> dict[Span, Term]:
        start, end = self.side
        return {s: term for s, term in self._everywhere.items() if start <= s[0] < s[1] <= end}

    @cached_property
    def _sites(self) -> list[Span]:
        """The whole arguments, exponents and brackets, to which a term may be added."""
        return [span for span in self._parts if self._is_script(span) or self._is_whole(span)]

    @cached_property
    def _terms(self) -> list[Span]:
        return [term for span in self._of(Add) for term in self._children(span)]

    @cached_property
    def _names(self) -> list[str]:
        """The symbols that may be meant: those of the claim, and then those of the model."""
        named: dict[Term, str] = {}
        for span, term in self._everywhere.items():
            if isinstance(term, Idx) or (isinstance(term, Sym) and term.name not in self.strays):
                named.setdefault(term, self._at(span))
        others = sorted(self.model.symbols - named.keys(), key=lambda symbol: symbol.name)
        found = dict.fromkeys([*named.values(), *(spelt(symbol, self.claim) for symbol in others)])
        return list(found)[:_MOST_SYMBOLS]

    @cached_property
    def _numerals(self) -> list[int]:
        """The whole numbers that the givens mention, from 3 up."""
        stated = [d.value for d in (*self.model.definitions, *self.model.observed)]
        for variable in self.model.variables:
            stated += [
                variable.dist,
                *([] if variable.dist.family.name else [variable.dist.family.density]),
            ]
        numbers = [whole_value(part) or 0 for whole in stated for part in whole.walk()]
        return list(dict.fromkeys(n for n in numbers if n > 2))[:_MOST_SYMBOLS]

    @cached_property
    def _signs(self) -> tuple[str, str]:
        return (" + ", " - ") if re.search(r" [-+] ", self._at(self.side)) else ("+", "-")

    @property
    def _script_brackets(self) -> str:
        return "{}" if is_latex(self.claim) else "()"

    def _of(self, *kinds: type[Term]) -> list[Span]:
        return [span for span, term in self._parts.items() if isinstance(term, kinds)]

    def _children(self, span: Span) -> list[Span]:
        """The largest subterms within a span, from left to right."""
        inner = [s for s in self._parts if span[0] <= s[0] and s[1] <= span[1] and s != span]
        found: list[Span] = []
        for one in sorted(inner, key=lambda s: (s[0], -s[1])):
            if not found or found[-1][1] <= one[0]:
                found.append(one)
        return found

    def _at(self, span: Span) -> str:
        return self.claim[span[0] : span[1]]

    def _found(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        return pattern.finditer(self.claim, *self.side)

    def _is_whole(self, span: Span) -> bool:
        before, after = self.claim[self.side[0] : span[0]], self.claim[span[1] : self.side[1]]
        return bool(_OPENING.search(before[-8:]) and _CLOSING.match(after))

    def _is_script(self, span: Span) -> bool:
        """Whether the span is an exponent with no brackets round it."""
        return self.claim.endswith(("^", "**"), 0, span[0]) and self._at(span)[0] not in "({"

    def _extended(self, span: Span, more: str) -> Edits:
        if self._is_script(span):
            return self._around(span, self._script_brackets[0], more + self._script_brackets[1])
        return _put(span[1], more)

    def _replaced(self, span: Span, new: str) -> Edits:
        braced = self.claim.endswith(("^", "_"), 0, span[0]) and len(new) > 1
        return (Edit(span, new.join(self._script_brackets) if braced else new),)

    def _each_replaced(self, spans: list[Span], new: str) -> Edits:
        return tuple([edit for span in spans for edit in self._replaced(span, new)])

    def _around(self, span: Span, opening: str, closing: str) -> Edits:
        return (Edit(span, opening + self._at(span) + closing),)


def _put(place: int, new: str) -> Edits:
    return (Edit((place, place), new),)


def _balanced(part: str) -> bool:
    return all(part.count(one) == part.count(other) for one, other in ("()", "{}", "[]"))
