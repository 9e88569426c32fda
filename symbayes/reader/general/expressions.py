"""From a syntax tree to a term, where every letter is a variable, a value or a constant."""

import re
from dataclasses import replace
from fractions import Fraction

from symbayes import budget
from symbayes.model import functions as f
from symbayes.model import general as g
from symbayes.model import terms as t
from symbayes.model.parts import factors_of
from symbayes.model.terms import Term
from symbayes.reader import syntax as s
from symbayes.reader.general import operators, quantities
from symbayes.reader.general.events import symbol
from symbayes.reader.general.state import Items, State, bracket_of
from symbayes.reader.shapes import with_densities
from symbayes.reader.spans import MAX_DEPTH, ReadError, too_deep
from symbayes.reader.tokens import is_letter
from symbayes.reader.vocabulary import FUNCTIONS, key
from symbayes.reader.written import Written, label, written

_LONGEST_NUMERAL = 12


class Expressions(State):
    def term(self, node: s.Node) -> Term:
        budget.tick()
        if self.depth > MAX_DEPTH:
            raise too_deep(node.span)
        with self.setting(depth=self.depth + 1, integrals=0):
            if isinstance(node, s.Terms):
                found = self._sum(node)
            else:
                items = with_densities(s.factors(node))
                found = self.product(items, 0, len(items))[0]
        self.spans.append((found, node.span))
        return found

    def _sum(self, node: s.Terms) -> Term:
        parts = [None if s.is_sign(item, "…") else self.term(item) for item in node.items]
        if None in parts and "-" not in node.signs:
            return operators.with_dots(t.Sum, parts, node)
        if None in parts:
            raise ReadError("it is not clear what these dots stand for", node.span)
        pairs = zip(node.signs, filter(None, parts), strict=True)
        terms = tuple([t.Neg(x) if sign == "-" else x for sign, x in pairs])
        return t.Add(terms) if len(terms) > 1 else terms[0]

    def _ends(self, items: Items, place: int, stop: int) -> bool:
        return place >= stop or (self.integrals > 0 and operators.is_differential(items, place))

    def product(self, items: Items, place: int, stop: int) -> tuple[Term, int]:
        factors: list[Term] = []
        while not self._ends(items, place, stop):
            if s.is_sign(items[place], "·", "*"):
                place += 1
            elif s.is_sign(items[place], "…"):
                last, end = self.product(items, place + 1, stop)
                parts = [*factors, None, *factors_of(last)]
                return operators.with_dots(t.Prod, parts, items[place]), end
            elif s.is_sign(items[place], "/") and factors:
                divisor, place = self._reaching(items, place + 1, stop, "divisor")
                factors = [t.Div(t.mul(*factors), divisor)]
            else:
                found, place = self._factor(items, place, stop)
                factors.append(found)
        if not factors:
            raise ReadError("something is missing here", items[min(place, stop) - 1].span)
        return t.mul(*factors), place

    def _reaching(self, items: Items, place: int, stop: int, what: str) -> tuple[Term, int]:
        """A divisor or an argument with no brackets: one factor, or else all that follow."""
        if self._ends(items, place, stop):
            raise ReadError(f"the {what} is missing", items[place - 1].span)
        found, end = self._factor(items, place, stop)
        if self._ends(items, end, stop) or s.is_sign(items[end], "·", "*"):
            return found, end
        following = written(items[end])
        if following and (following.letter in ("log", "ln", "E") and what == "argument"):
            return found, end
        if self.prefers(items[place].span, f"the {what} takes in the factors after it"):
            return self.product(items, place, stop)
        return found, end

    def _factor(self, items: Items, place: int, stop: int) -> tuple[Term, int]:
        if self.depth > MAX_DEPTH:
            raise too_deep(items[place].span)
        with self.setting(depth=self.depth + 1):
            found, end = self._defined(items, place, stop) or self._undefined(items, place, stop)
        self.spans.append((found, items[place].span.to(items[end - 1].span)))
        return found, end

    def _defined(self, items: Items, place: int, stop: int) -> tuple[Term, int] | None:
        """What a given defines, such as Y, σ² or L(q)."""
        definitions, item = self.stated.definitions, items[place]
        for end in (place + 2, place + 1):
            if end <= stop and (name := s.part_of(items, place, end)) in definitions:
                return self._meaning(name), end
        after = items[place + 1] if place + 1 < stop else None
        is_raised = isinstance(after, s.Script) and not after.below and not after.primes
        if after and is_raised and (name := s.row([item, s.core(after)])) in definitions:
            return self._raised(self._meaning(name), s.scripts(after)[1]), place + 2
        if isinstance(item, s.Script) and item.above and not item.primes:
            base = s.Script(item.span, item.base, item.below) if item.below else item.base
            if base in definitions:
                return self._raised(self._meaning(base), item.above), place + 1
        script = item if isinstance(item, s.Script) else s.Script(item.span, item)
        square = replace(script, above=s.Number(item.span, "2"))
        if square in definitions and s.is_name(script.base, "sigma", "tau", "s"):
            return self._raised(f.sqrt(self._meaning(square)), script.above), place + 1
        return None

    def _meaning(self, name: s.Node) -> Term:
        self.used.add(name)
        with self.setting(spans=[]):
            return self.term(self.stated.definitions[name])

    def _undefined(self, items: Items, place: int, stop: int) -> tuple[Term, int]:
        item = items[place]
        if s.is_series(item):
            return operators.series(self, items, place, stop)
        if s.is_sign(s.core(item), "∫", "∬"):
            return operators.integral(self, items, place, stop)
        if s.is_sign(item, "√"):
            inner, end = self._reaching(items, place + 1, stop, "argument")
            return f.sqrt(inner), end
        if head := written(item):
            return self._named(head, items, place, stop)
        return self._atom(item), place + 1

    def _atom(self, node: s.Node) -> Term:
        match node:
            case s.Number(text=text) if _is_short(text):
                return t.Num(Fraction(text), text if "." in text else None)
            case s.Fence(opener="|(", body=body):
                return f.absolute(self.term(body))
            case s.Fence(opener="(" | "[" | "\\{" | "{", body=body):
                return self.term(body)
            case s.Fence(opener="⟨", body=body):
                return quantities.statistic(self, "mean", Written("E", "E"), body)
            case s.Script(base=s.Fence(opener="⟨", body=body), below=s.Node() as low, primes=0):
                mean = quantities.statistic(self, "mean", Written("E", "E", parts=(low,)), body)
                return self._raised(mean, node.above)
            case s.Script(base=base, below=None, above=s.Node() as above, primes=0):
                return self._raised(self._atom(base), above)
            case s.Command(name="frac", args=(top, bottom)):
                return t.Div(self.term(top), self.term(bottom))
            case s.Command(name="%", args=(s.Number(text=text),)) if _is_short(text):
                return t.Div(t.Num(Fraction(text), text), t.term(100))
            case s.Command(name="sqrt", args=(body,)):
                return f.sqrt(self.term(body))
            case s.Terms():
                return self.term(node)
            case s.Unread():
                raise node.error
        raise ReadError("this cannot be read in a rule of probability", node.span)

    def _raised(self, base: Term, power: s.Node | None) -> Term:
        if power is None:
            return base
        if isinstance(power, s.Fence) or label(power) in ("T", "t", "c", "C"):
            raise ReadError("this superscript may not be a power", power.span)
        return t.Pow(base, self.term(power))

    def _named(self, head: Written, items: Items, place: int, stop: int) -> tuple[Term, int]:
        following = items[place + 1] if place + 1 < stop else None
        fence = bracket_of(following)
        if (function := FUNCTIONS.get(key(head.letter))) in ("log", "exp", "sqrt", "abs"):
            return self._function(str(function), head, items, place, stop)
        if not fence and re.fullmatch("(?:I|indicator)_[A-H]", head.name):
            self.indicated[event := t.Sym(head.name[-1])] = None
            return self._raised(event, head.power), place + 1
        if head.name == "logit" and not head.power:
            chance, end = self._reaching(items, place + 1, stop, "argument")
            return f.log(chance / (1 - chance)), end
        if function in ("min", "max") and fence is following and fence and not head.parts:
            args = tuple(map(self.term, s.listed(fence.body)))
            if len(args) == 2:
                return t.Call(str(function), args), place + 2
        if fence and following and (found := self._call(head, fence, following)):
            is_name = head.name == "D" and head.is_squared  # D²(X) is the variance itself.
            return self._raised(found, None if is_name else head.power), place + 2
        return self._without_call(head, items, place, stop)

    def _without_call(self, head: Written, items: Items, place: int, stop: int) -> tuple[Term, int]:
        """E X with no brackets, a power of e, or a symbol."""
        following = items[place + 1] if place + 1 < stop else None
        name = quantities.statistic_named(self, head, None)
        if name in ("mean", "var") and following and not isinstance(following, s.Sign):
            return self._prefixed(name, head, items, place, stop)
        if head.name == "e" and head.power:
            return f.exp(self.term(head.power)), place + 1
        if not is_letter(head.letter) or name or head.font == "bf":
            raise ReadError(f"nothing says what {head.letter} is", items[place].span)
        return self._raised(symbol(head), head.power), place + 1

    def _call(self, head: Written, fence: s.Fence, whole: s.Node) -> Term | None:
        power = None
        if isinstance(whole, s.Script):
            if whole.below or whole.primes or isinstance(whole.base, s.Script):
                raise ReadError("the marks on this bracket cannot be read", whole.span)
            power = whole.above
        if power and head.letter == "E" and isinstance(fence.body, s.Terms):
            # E(X − μ)² is the mean of a square, and E[X + Y]² the square of a mean.
            other = "the power is on the other side of the mean"
            is_centred = any(s.is_name(node, "E", "mu") for node in fence.body.items[-1].walk())
            is_round = fence.opener == "("
            if (is_centred and is_round) or is_round != self.prefers(whole.span, other):
                return quantities.called(self, head, whole)
        found = quantities.called(self, head, fence.body)
        if isinstance(found, g.Under) and head.letter in ("g", "h") and not found.density.given:
            self.guesses.append(f"{head.letter} was taken for a density")
        return found and self._raised(found, power)

    def _prefixed(
        self, name: str, head: Written, items: Items, place: int, stop: int
    ) -> tuple[Term, int]:
        """E X², E XY and Var X, which reach over the plain symbols that follow."""
        end = place + 1
        inner = written(items[end]) if end + 1 < stop and bracket_of(items[end + 1]) else None
        if inner and quantities.statistic_named(self, inner, None) and not head.power:
            body = s.part_of(items, end, end + 2)  # E Var(X | Y)
            return quantities.statistic(self, name, head, body), end + 2
        while end < stop and (one := written(items[end])) and is_letter(one.letter):
            is_call = end + 1 < stop and bracket_of(items[end + 1])
            if quantities.statistic_named(self, one, None) or is_call:
                break
            end += 1
        if end == place + 1 or (end < stop and bracket_of(items[end])):
            raise ReadError(f"{head.letter} needs brackets here", items[place].span)
        found = quantities.statistic(self, name, head, s.part_of(items, place + 1, end))
        return self._raised(found, head.power), end

    def _function(
        self, name: str, head: Written, items: Items, place: int, stop: int
    ) -> tuple[Term, int]:
        if head.power or (head.parts and name != "log"):
            raise ReadError("the marks on this function cannot be read", items[place].span)
        base = "".join(map(label, head.parts)) if head.letter == "log" else "e"
        if name == "log" and place + 1 < stop and isinstance(s.bare(items[place + 1]), s.Number):
            self.guesses.append("the unit of the logarithms is not known")
        self.bases.update([base] * (name in ("log", "exp") and bool(base)))
        if place + 1 < stop and isinstance(fence := items[place + 1], s.Fence):
            return t.Call(name, (self._atom(fence),)), place + 2
        if place + 1 < stop and bracket_of(items[place + 1]):
            raise ReadError("it is not clear what this power is of", items[place + 1].span)
        argument, end = self._reaching(items, place + 1, stop, "argument")
        return t.Call(name, (argument,)), end


def _is_short(numeral: str) -> bool:
    return len(numeral) <= _LONGEST_NUMERAL and "e" not in numeral.lower()
