"""The grammar of one side of a statement, by precedence from loosest to tightest:

listing = chain {(, ; : ∣ ‖) chain}
chain   = terms {relation terms}
terms   = [+ -] row {(+ -) row}
row     = factor {[· * /] factor}
factor  = atom {^ argument | _ argument | ** power | ' | ! | %}
atom    = number | name | operator | bracket listing bracket | command arguments | cases
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile

from symbayes.reader import syntax as s
from symbayes.reader.spans import MAX_DEPTH, ReadError, Span, too_deep
from symbayes.reader.tokens import Token
from symbayes.reader.vocabulary import ACCENTS, CLOSERS, OPENERS, RELATIONS

_PAIRS = {
    "(": (")", "]", "["), "[": ("]", ")", "["), "\\{": ("\\}",), "{": ("}",), "⟨": ("⟩",),
    "⌊": ("⌋",), "⌈": ("⌉",), "|(": (")|", "|"), "|": ("|", ")|"), "‖": ("‖",),
}  # fmt: skip
_OPERATORS = frozenset("∑∏∫∬∂∞…√¬")
_ARITY = {"frac": 2, "binom": 2, "sqrt": 1} | dict.fromkeys(ACCENTS.values(), 1)
_STARTS = _OPERATORS | OPENERS | _ARITY.keys() | {"#"}
_SEPARATORS = {",": ",", ";": ";", ":": ":", "∣": "∣", "|": "∣", "‖": "‖", "row": "row"}
# Only the reader of events makes signs of these, and of ¬.
_SEPARATORS |= {sign: sign for sign in "∩∪∖△"}
_TIMES = {"·": "·", ".": "·", "*": "*", "/": "/"}


def _count(start: Span, members: s.Node) -> s.Node:
    """The size of the set {i : zᵢ = k}, as the sum of 1 over it."""
    span = start.to(members.span)
    total = s.Script(span, s.Sign(start, "∑"), s.inside(members))
    return s.Fence(span, "{", s.Row(span, (total, s.Number(span, "1"))), "}")


class Parser:
    def __init__(self, tokens: list[Token], cases: Callable[[list[Token], Span], s.Node]) -> None:
        end = tokens[-1].span.end
        self.tokens = [*tokens, Token("end", "", Span(end, end + 1))]
        self.signs = [token.sign for token in self.tokens]
        self.place = self.depth = 0
        self.cases = cases
        self.in_bars = False

    def whole(self) -> s.Node:
        node = self.listing()
        if self.tokens[self.place].kind != "end":
            raise self.unexpected()
        return node

    def take(self) -> Token:
        self.place += 1
        return self.tokens[self.place - 1]

    def unexpected(self) -> ReadError:
        token = self.tokens[self.place]
        if token.kind == "unknown":
            what = "command" if token.text.startswith("\\") else "character"
            shown = token.text if token.text.isprintable() else ascii(token.text)
            return ReadError(f"unknown {what} {shown}", token.span)
        if token.kind in ("prose", "joint"):
            return ReadError("words cannot be read as mathematics", token.span)
        if token.kind == "end" or (self.depth and token.sign in CLOSERS):
            return ReadError("something is missing here", token.span)
        if token.sign in CLOSERS:
            return ReadError("this bracket closes nothing", token.span)
        return ReadError("this sign is not expected here", token.span)

    def listing(self) -> s.Node:
        items, signs = [self.chain()], []
        while True:
            sign = self.signs[self.place]
            if self.tokens[self.place].kind == "joint" and self.tokens[self.place].text == "and":
                sign = ","
            elif items[-1] == s.Sign(Span(0, 0), "…") and self.starts_factor():
                self.place, sign = self.place - 1, ","
            if sign not in _SEPARATORS or (sign in ("|", "‖") and self.in_bars):
                break
            self.place += 1
            if sign in ("|", "∣") and self.signs[self.place] == sign:
                self.place, sign = self.place + 1, "‖"
            signs.append(_SEPARATORS[sign])
            dots = sign == "," and self.signs[self.place] == "…"
            if sign in ("|", "∣") and self.signs[self.place] in ("…", "·", "-", "."):
                # Alone after a bar, each of these stands for all the other variables.
                is_last = self.tokens[self.place + 1].kind == "end"
                dots = is_last or self.signs[self.place + 1] in (")", "]", "~")
            items.append(s.Sign(self.take().span, "…") if dots else self.chain())
        if not signs:
            return items[0]
        return s.Listing(items[0].span.to(items[-1].span), tuple(items), tuple(signs))

    def chain(self) -> s.Node:
        items, signs = [self.terms()], []
        while self.signs[self.place] in RELATIONS:
            signs.append(self.take().text)
            items.append(self.terms())
        if not signs:
            return items[0]
        return s.Related(items[0].span.to(items[-1].span), tuple(items), tuple(signs))

    def terms(self) -> s.Node:
        start = self.tokens[self.place].span
        items: list[s.Node] = []
        signs: list[str] = []
        while not items or self.signs[self.place] in ("+", "-"):
            sign = ""
            while self.signs[self.place] in ("+", "-"):
                sign = "-" if (self.take().text == "-") != (sign == "-") else "+"
            signs.append(sign)
            items.append(self.row())
        if signs == [""]:
            return items[0]
        return s.Terms(start.to(items[-1].span), tuple(items), tuple(signs))

    def row(self) -> s.Node:
        items = [self.factor()]
        while True:
            token = self.tokens[self.place]
            if token.sign in _TIMES:
                self.place += 1
                items += [s.Sign(token.span, _TIMES[token.text]), self.signed()]
            elif token.sign == "|" and not self.in_bars and self.signs[self.place + 1] == "_":
                items.append(self.scripts(s.Sign(self.take().span, "|")))
            elif self.starts_factor():
                items.append(self.factor())
            else:
                return s.row(items)

    def signed(self) -> s.Node:
        """A factor after an operator, where it may have a sign of its own: a · -b, x**-1."""
        if self.signs[self.place] not in ("+", "-"):
            return self.factor()
        sign = self.take()
        item = self.factor()
        return s.Terms(sign.span.to(item.span), (item,), (sign.text,))

    def starts_factor(self) -> bool:
        sign = self.signs[self.place]
        if sign == "|":
            return not self.in_bars and self.opens_bars()
        if sign == "[" and self.tokens[self.place + 1].kind == "end":
            return False
        return sign in _STARTS or self.tokens[self.place].kind in ("name", "number")

    def opens_bars(self) -> bool:
        """Whether a | after a factor opens an absolute value, and is not a conditioning bar."""
        count = depth = 0
        for place in range(self.place, len(self.signs)):
            sign = self.signs[place]
            depth += (sign in OPENERS) - (sign in CLOSERS)
            if depth < 0 or (not depth and (sign in RELATIONS or sign == ",")) or count == 8:
                break
            count += sign == "|" and not depth
        return count % 2 == 0 and self.signs[self.place + 1] != "|"

    def factor(self) -> s.Node:
        self.depth += 1
        if self.depth > MAX_DEPTH + 1:
            raise too_deep(self.tokens[self.place].span)
        node = self.scripts(self.atom())
        self.depth -= 1
        return node

    def scripts(self, node: s.Node) -> s.Node:
        for _ in range(MAX_DEPTH - self.depth + 2):
            sign = self.signs[self.place]
            if sign not in ("^", "_", "**", "'", "!", "%"):
                return node
            token = self.take()
            if sign in ("!", "%"):
                if sign == "!" and self.signs[self.place] == "!":
                    raise ReadError("a double factorial cannot be read", token.span)
                node = s.Command(node.span.to(token.span), sign, (node,))
                continue
            script = node if isinstance(node, s.Script) else s.Script(node.span, node)
            if sign == "'":
                node = replace(script, span=node.span.to(token.span), primes=script.primes + 1)
                continue
            value = self.script(sign)
            span = node.span.to(self.tokens[self.place - 1].span)
            if sign == "_":
                if script.below is not None and isinstance(script.base, s.Sign):
                    raise ReadError("this operator has two subscripts", token.span)
                script = script if script.below is None else s.Script(span, node)
                node = replace(script, span=span, below=value)
            elif script.above is None:
                node = replace(script, span=span, above=value)
            elif sign == "^" and not isinstance(script.above, s.Sign | s.Fence):
                raise ReadError("a double superscript needs brackets", token.span)
            else:
                node = s.Script(span, node, above=value)
        raise too_deep(self.tokens[self.place].span)

    def script(self, sign: str) -> s.Node:
        if sign == "**":
            power = self.signed()
            return power.body if isinstance(power, s.Fence) and power.opener == "(" else power
        if self.signs[self.place] != "{":
            # The brackets of x_(n+1) only hold it together. Those of x_(k) are meant to show.
            atom = self.atom()
            return atom if isinstance(s.bare(atom), s.Name | s.Number) else s.bare(atom)
        if sign == "_" and (special := self.dotted() or self.earlier()):
            return special
        marks: list[s.Node] = []
        place = self.place + 1
        while self.signs[place] in ("*", "'") or (
            self.signs[place] in ("+", "-", "·", ".") and self.signs[place + 1] == "}"
        ):
            marks.append(s.Sign(self.tokens[place].span, self.signs[place]))
            place += 1
        if not marks:
            return self.argument()
        self.place = place
        if self.signs[place] != "}":
            marks += s.factors(self.row())
        if self.signs[self.place] != "}":
            raise self.unexpected()
        self.place += 1
        return s.row(marks)

    def dotted(self) -> s.Node | None:
        """Subscripts of which some are a dot, as in n_{d,.} and y_{·j}."""
        inside = list(takewhile(lambda sign: sign != "}", self.signs[self.place + 1 :][:8]))
        dots = [sign in ("·", ".") for sign in inside]
        is_plain = all(sign in ("·", ".", ",", "", "-") for sign in inside) and len(inside) > 1
        if not is_plain or not (dots[0] or dots[-1] or ("," in inside and any(dots))):
            return None
        start, items = self.take().span, list[s.Node]()
        while self.signs[self.place] != "}":
            if (sign := self.signs[self.place]) in ("·", "."):
                items.append(s.Sign(self.take().span, "·"))
            elif sign == ",":
                self.take()
            else:
                items.append(self.signed())
        return s.Listing(start.to(self.take().span), tuple(items), (",",) * (len(items) - 1))

    def earlier(self) -> s.Node | None:
        """The subscript of x_{<t} or x_{≤t}, as the range 1:t − 1 or 1:t."""
        if self.signs[self.place + 1 : self.place + 4] not in (["<", "", "}"], ["≤", "", "}"]):
            return None
        start, sign, last = self.take().span, self.take(), self.atom()
        one = s.Number(sign.span, "1")
        high = s.Terms(last.span, (last, one), ("", "-")) if sign.text == "<" else last
        return s.Listing(start.to(self.take().span), (one, high), (":",))

    def argument(self) -> s.Node:
        if self.signs[self.place] != "{":
            raise self.unexpected()
        fence = self.fence()
        return fence.body if isinstance(fence, s.Fence) else fence

    def atom(self) -> s.Node:
        token = self.tokens[self.place]
        sign = token.sign
        if token.kind == "number":
            return s.Number(self.take().span, token.text)
        if token.kind == "name":
            return s.Name(self.take().span, token.text, token.font)
        if sign in _OPERATORS:
            return s.Sign(self.take().span, sign)
        if sign == "{" and self.signs[self.place + 1] == "}":
            return s.Sign(self.take().span.to(self.take().span), "")
        if sign == "_" and self.signs[self.place + 1] == "{":
            return s.Sign(token.span, "")
        if self.signs[self.place : self.place + 3] in (["(", "·", ")"], ["(", ".", ")"]):
            self.place += 3
            span = token.span.to(self.tokens[self.place - 1].span)
            return s.Fence(span, "(", s.Sign(span, "·"), ")")
        if sign == "#" and self.signs[self.place + 1] in ("\\{", "(", "{", "["):
            return _count(self.take().span, self.fence())
        if sign in _PAIRS:
            found = self.fence()
            is_set = getattr(inner := found.children()[0], "opener", "") == "\\{"
            return _count(found.span, inner) if is_set and sign in ("|", "|(") else found
        if sign in _ARITY:
            self.place += 1
            index = [self.argument()] if self.tokens[self.place].font == "index" else []
            args = [self.argument() for _ in range(_ARITY[sign])]
            return s.Command(token.span.to(self.tokens[self.place - 1].span), sign, (*args, *index))
        if sign == "cases" and "endcases" in self.signs[self.place :]:
            start, end = self.place, self.signs.index("endcases", self.place)
            self.place = end + 1
            return self.cases(self.tokens[start + 1 : end], token.span.to(self.tokens[end].span))
        raise self.unexpected()

    def fence(self) -> s.Node:
        opener = self.take()
        outer, self.in_bars = self.in_bars, opener.text in ("|", "|(", "‖")
        body = self.listing()
        infix = self.take().text if self.signs[self.place] in ("over", "choose") else ""
        bottom = self.listing() if infix else body
        self.in_bars = outer
        closer = self.tokens[self.place]
        if closer.sign not in _PAIRS[opener.text]:
            if closer.kind == "end" or closer.sign in CLOSERS:
                raise ReadError("this bracket is never closed", opener.span)
            raise self.unexpected()
        span = opener.span.to(self.take().span)
        if isinstance(body, s.Listing) and body.signs == ("row",) and opener.text == "(":
            return s.Command(span, "binom", body.items)
        if infix:
            inner = span if opener.text == "{" else body.span.to(bottom.span)
            body = s.Command(inner, "frac" if infix == "over" else "binom", (body, bottom))
        return s.Fence(span, "|(" if opener.text == "|" else opener.text, body, closer.text)
