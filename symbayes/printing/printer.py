"""What LaTeX and Unicode share: the order of the parts, and the brackets between them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import ClassVar, Self

from symbayes.model import quantities as q
from symbayes.model import supports as s
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist, Family
from symbayes.model.terms import Term
from symbayes.printing.levels import (
    PREFIX_FUNCTIONS,
    Level,
    entries,
    is_letter,
    is_negative,
    is_ratio,
    is_tall,
    level,
    unsigned,
)
from symbayes.printing.names import DATA, Name
from symbayes.printing.notation import Notation
from symbayes.printing.phrases import Between, Range

_STATISTICS = {
    "var": "Var", "sd": "SD", "cov": "Cov", "corr": "Corr", "skewness": "Skew",
    "kurtosis": "Kurt", "excess_kurtosis": "ExKurt", "kl": "KL", "hdi": "HDI",
}  # fmt: skip
_MOMENTS = frozenset({"mean", "var", "sd", "cov", "corr"})


def digits(number: int) -> str:
    """An integer of any length, which `str` refuses past 4,300 digits."""
    return format(Decimal(number), "f")


def _base(factor: Term) -> Term:
    return factor.base if isinstance(factor, t.Pow) else factor


@dataclass(frozen=True)
class Printer(ABC):
    """A `small` printer sets an exponent, a limit or a formula within a sentence."""

    notation: Notation
    small: bool = False

    SIGNS: ClassVar[dict[str, str]]
    """The spelling of each sign that is not its own Unicode character."""

    @abstractmethod
    def name(self, name: Name, *indices: str) -> str: ...
    @abstractmethod
    def word(self, word: str) -> str:
        """The upright name of an operator or a family."""

    @abstractmethod
    def prose(self, words: str) -> str: ...
    @abstractmethod
    def fence(self, content: str, brackets: str, parts: Iterable[Term]) -> str:
        """Content in brackets that are high enough for its parts."""

    @abstractmethod
    def scripts(self, base: str, low: str = "", high: str = "") -> str: ...
    @abstractmethod
    def fraction(self, top: Term, bottom: Term) -> str: ...
    @abstractmethod
    def derivative(self, top: str, bottom: str) -> str: ...
    @abstractmethod
    def gap(self, left: Term, right: Term) -> str:
        """What stands between two factors that need no dot."""

    @abstractmethod
    def special(self, call: t.Call) -> str | None:
        """A function that has a sign of its own."""

    @abstractmethod
    def expectation(self) -> str: ...

    def sign(self, sign: str) -> str:
        return self.SIGNS.get(sign, sign)

    @property
    def script(self) -> Self:
        return self if self.small else replace(self, small=True)

    def __call__(self, term: Term) -> str:
        if is_negative(term):
            return self.sign("−") + self.subtracted(unsigned(term))
        match term:
            case t.Num():
                return self.number(term)
            case t.Const(name):
                return self.sign({"pi": "π", "e": "e", "inf": "∞"}[name])
            case t.Sym() | q.Random():
                return self.symbol(term)
            case t.Idx(t.Sym() | q.Random() as base, index):
                return self.symbol(base, self.index(index))
            case t.Idx(base, index):
                return self.scripts(self.at_least(Level.ATOM, base), self.index(index))
            case t.Vec() | t.Seq():
                shown = entries(term)
                short = isinstance(term, t.Seq) and term.brief and len(shown) == 1
                return self.listed(shown) if short else self.applied("", shown)
            case t.Add():
                return " ".join(self.summands(term))
            case t.Mul():
                return "".join(gap + factor for gap, factor in self.factors(term))
            case t.Div(top, bottom):
                return self.fraction(top, bottom)
            case t.Pow(base, exponent):
                return self.scripts(self.at_least(Level.ATOM, base), high=self.script(exponent))
            case t.Call():
                return self.special(term) or self.function(term)
            case t.Relation() | t.Whole() | t.Each() | Between() | Range():
                return self.statement(term)
            case t.Bracket(body, _, low, high):
                inside = self.sign("⟦") + self(body) + self.sign("⟧")
                return self.scripts(inside, self.start(term, low), self.script(high))
            case t.Deriv(body, _, _) if isinstance(body, t.Sym):
                return self.differential(term, self(body))
            case t.Deriv() | t.Binder():
                before, after = self.operator(term)
                return before + self.operand(term) + after
            case Dist() | Density():
                return self.distribution(term)
            case s.Support():
                return self.support(term)
        return self.quantity(term)

    def bracketed(self, term: Term) -> str:
        return self.fence(self(term), "()", [term])

    def at_least(self, least: Level, term: Term) -> str:
        return self(term) if level(term) >= least else self.bracketed(term)

    def listed(self, items: Iterable[Term | None]) -> str:
        return ", ".join(self.sign("…") if item is None else self(item) for item in items)

    def applied(self, head: str, items: Sequence[Term | None], brackets: str = "()") -> str:
        return head + self.fence(self.listed(items), brackets, filter(None, items))

    def number(self, number: t.Num) -> str:
        if is_ratio(number):
            return self.fraction(t.term(number.value.numerator), t.term(number.value.denominator))
        mantissa, _, exponent = (
            (number.text or digits(number.value.numerator)).lower().partition("e")
        )
        if not exponent:
            return mantissa
        return f"{mantissa} {self.sign('×')} {self(t.term(10) ** int(exponent))}"

    def symbol(self, symbol: t.Sym | q.Random, *indices: str) -> str:
        called = self.notation.name if indices else self.notation.whole
        return self.name(called(symbol.name), *indices)

    def index(self, index: Term) -> str:
        return self.script(index)

    def subtracted(self, term: Term) -> str:
        return self.at_least(Level.OPERATOR, term)

    def summands(self, total: t.Add) -> list[str]:
        """The terms of a sum, each after the first with its sign."""
        first, *rest = total.terms
        return [self(first) if is_negative(first) else self.subtracted(first)] + [
            f"{self.sign('−')} {self.subtracted(unsigned(part))}"
            if is_negative(part)
            else f"+ {self.subtracted(part)}"
            for part in rest
        ]

    def factors(self, product: t.Mul) -> list[tuple[str, str]]:
        """The factors of a product, each with what joins it to the one before."""
        parts, written = product.factors, []
        for place, part in enumerate(parts):
            last = place == len(parts) - 1
            if is_ratio(part) and self.small:
                factor = self.bracketed(part)
            elif isinstance(part, t.Call) and part.name in PREFIX_FUNCTIONS and not last:
                factor = self.function(part, closed=True)
            else:
                factor = self.at_least(Level.OPERATOR if last else Level.FRACTION, part)
            if not place:
                gap = ""
            elif self._needs_dot(parts[place - 1], part, factor):
                gap = f" {self.sign('·')} "
            else:
                gap = self.gap(parts[place - 1], part)
            written.append((gap, factor))
        return written

    @property
    def slashes(self) -> bool:
        """Whether fractions are set on one line."""
        return self.small

    def _needs_dot(self, left: Term, right: Term, written: str) -> bool:
        if written[0].isdigit() or isinstance(left, t.Mul) or isinstance(right, t.Mul):
            return True
        if self.slashes and not self.small and (is_ratio(left) or is_ratio(right)):
            return True
        if is_ratio(right) and not self.slashes:
            return is_ratio(left) or isinstance(left, t.Num)
        return _base(left) == _base(right)

    def slashed(self, top: Term, bottom: Term) -> str:
        closed = isinstance(top, t.Call) and top.name in PREFIX_FUNCTIONS
        above = self.bracketed(top) if closed else self.at_least(Level.PRODUCT, top)
        return f"{above}/{self.at_least(Level.POWER, bottom)}"

    def function(self, call: t.Call, *, closed: bool = False) -> str:
        name, args = call.name, call.args
        match name:
            case "exp" if self._fits_above(args[0]):
                return self.scripts("e", high=self.script(args[0]))
            case "abs" | "floor" | "ceiling":
                return self.applied("", args, {"abs": "||", "floor": "⌊⌋", "ceiling": "⌈⌉"}[name])
            case "factorial":
                return self.at_least(Level.ATOM, args[0]) + "!"
            case "delta" if all(isinstance(arg, t.Sym) for arg in args):
                return self.scripts(self.sign("δ"), " ".join(map(self.index, args)))
            case "delta":
                return self.scripts(self.sign("δ"), ",".join(map(self.index, args)))
            case "indicator":
                return self.applied(self.sign("𝟙"), args, "[]")
            case "vector_beta":
                return self.applied("B", entries(args[0]))
            case "polygamma" if args[0] == t.ONE:
                return self.applied(self.sign("ψ") + self.sign("′"), args[1:])
            case "polygamma":
                head = self.scripts(self.sign("ψ"), high=self.script.bracketed(args[0]))
                return self.applied(head, args[1:])
            case "regularised_beta":
                return self.applied(self.scripts("I", self.script(args[0])), args[1:])
            case "incomplete_beta":
                return "B" + self.fence(f"{self(args[0])}; {self.listed(args[1:])}", "()", args)
            case "hyp1f1":
                return self.sign("₁F₁") + self.fence("; ".join(map(self, args)), "()", args)
        signs = {"gamma": "Γ", "upper_gamma": "Γ", "lower_gamma": "γ", "digamma": "ψ"}
        signs |= {"beta": "B", "normal_cdf": "Φ"}
        if name in signs:
            return self.applied(self.sign(signs[name]), args)
        head = self.word({"asin": "arcsin", "atan": "arctan"}.get(name, name))
        if name in PREFIX_FUNCTIONS and not closed and self._needs_no_brackets(args[0]):
            return f"{head} {self(args[0])}"
        return self.applied(head, args)

    def _fits_above(self, exponent: Term) -> bool:
        """Whether e with a raised exponent is both legible and unmistakable."""
        size = unsigned(exponent) if is_negative(exponent) else exponent
        simple = isinstance(size, t.Div) and is_letter(size.top) and is_letter(size.bottom)
        taken = t.Sym("e") in exponent.free or "e" in self.notation.rename.values()
        return (simple or not is_tall(exponent)) and not taken

    def _needs_no_brackets(self, argument: Term) -> bool:
        """Whether log x, log B(a, b) or log p(θ) will do."""
        if isinstance(argument, t.Call):
            return argument.name in ("gamma", "beta", "vector_beta")
        return is_letter(argument) or isinstance(argument, q.Prob | q.Random | Density)

    def start(self, binder: t.Binder, low: Term) -> str:
        """A lower limit, which names the variable unless that is the only symbol there is."""
        named = not isinstance(binder, t.Bracket) or binder.body.free != {binder.var}
        return f"{self.script(binder.var)}={self.index(low)}" if named else self.script(low)

    def differential(self, derivative: t.Deriv, of: str = "") -> str:
        d = self.sign("∂") if isinstance(derivative.var, t.Idx) or derivative.order == 0 else "d"
        order = str(derivative.order) if derivative.order > 1 else ""
        space = " " if len(d) > 1 else ""
        top = self.scripts(d, high=order) + (space + of if of else "")
        return self.derivative(top, d + space + self.scripts(self(derivative.var), high=order))

    def operand(self, term: t.Binder | t.Deriv) -> str:
        return self.at_least(Level.OPERATOR, term.body)

    def operator(self, term: t.Binder | t.Deriv) -> tuple[str, str]:
        """What stands before and after the body of a sum, an integral or their like."""
        small, var = self.script, self(term.var)
        match term:
            case t.Sum(_, _, low, high, skip) | t.Prod(_, _, low, high, skip):
                sign = self.sign("∑" if isinstance(term, t.Sum) else "∏")
                if not skip:
                    return self.scripts(sign, self.start(term, low), self.index(high)) + " ", ""
                others = f"{var} {self.sign('≠')} {small.listed(skip)}"
                if low == t.ONE:
                    return self.scripts(sign, others) + " ", ""
                return self.scripts(
                    sign, f"{self.start(term, low)}, {others}", small(high)
                ) + " ", ""
            case t.Integral(_, _, low, high):
                before = self.scripts(self.sign("∫"), small(low), small(high))
                return before + " ", f"{self.sign(' ')}d{var}"
            case t.SimplexIntegral(_, vector, _, skip):
                if skip:
                    var = self.symbol(vector, self.sign("−") + ",".join(map(self.index, skip)))
                return self.sign("∫") + " ", f"{self.sign(' ')}d{var}"
            case t.CountsSum(_, vector, size, total):
                parts = f"{self(vector[1])} + {self.sign('⋯')} + {self(vector[size])}"
                return self.scripts(self.sign("∑"), f"{parts} = {small(total)}") + " ", ""
            case t.Limit(_, _, to):
                return self.scripts(
                    self.word("lim"), f"{var} {self.sign('→')} {small(to)}"
                ) + " ", ""
            case t.Deriv():
                return self.differential(term) + " ", ""
        raise TypeError(f"cannot print a {type(term).__name__}")

    def statement(self, term: t.Relation | t.Whole | t.Each | Between | Range) -> str:
        match term:
            case Between(lower, upper):
                return f"{self(lower)} {self.sign(upper.op)} {self(upper.right)}"
            case Range(index, low, high):
                return f"{self(index)} = {self.listed([low, None, high])}"
            case t.Whole(arg):
                return f"{self(arg)} {self.sign('∈')} {self.sign('ℤ')}"
            case t.Each(body, var, size):
                places = self.listed(entries(t.Seq(var, var, size)))
                return f"{self(body)}{self.prose(' for ')}{self(var)} = {places}"
        return f"{self(term.left)} {self.sign(term.op)} {self(term.right)}"

    def family(self, family: Family) -> str:
        return self.sign("𝒩") if family.name == "N" else self.word(family.name)

    def distribution(self, term: Dist | Density) -> str:
        dist = term.dist if isinstance(term, Density) else term
        family = dist.family
        if not family.name:
            return self(dist.density(term.at if isinstance(term, Density) else family.variable))
        head = self.family(family)
        args = [shown for arg in dist.args for shown in entries(arg)]
        if isinstance(term, Dist):
            return self.applied(head, args)
        inside = f"{self.listed(entries(term.at))} {self.sign('∣')} {self.listed(args)}"
        return head + self.fence(inside, "()", [term])

    def support(self, term: s.Support) -> str:
        match term:
            case s.Interval(low, high):
                return self.applied("", [low, high])
            case s.Integers(low, high):
                return self.applied("", [low, None] if high == t.INF else [low, None, high], "{}")
        return self.prose({s.Simplex: "the simplex", s.Counts: "counts"}.get(type(term), "any"))

    def conditioned(self, of: str, given: tuple[q.At, ...]) -> str:
        return f"{of} {self.sign('∣')} {self.listed(given)}" if given else of

    def quantity(self, term: Term) -> str:
        match term:
            case q.At(t.Sym(name), t.Sym(same)) if name == same == self.notation.data:
                return self.name(DATA)
            case q.At(variable, value):
                left, right = self(variable), self(value)
                return left if left == right else f"{left} = {right}"
            case q.Law(of, given):
                return self.conditioned(self(of), given)
            case q.Prob(of, given):
                return self.notation.density + self.fence(
                    self.conditioned(self.listed(of), given), "()", [term]
                )
            case q.Chance(event, given):
                return "P" + self.fence(self.conditioned(self.event(event), given), "()", [term])
            case q.Stat():
                return self.statistic(term)
        raise TypeError(f"cannot print a {type(term).__name__}")

    def event(self, event: tuple[t.Relation, ...]) -> str:
        """Inequalities, run together as a < X < b where they allow it."""
        if len(event) == 2 and {event[0].op, event[1].op} <= {"<", "≤"}:
            first, second = event
            if first.right == second.left:
                return f"{self(first)} {self.sign(second.op)} {self(second.right)}"
        return self.listed(event)

    def statistic(self, stat: q.Stat) -> str:
        name, args, style = stat.name, stat.args, self.notation.brackets
        head, inside = self.word(_STATISTICS.get(name, name)), self.listed(args)
        if name == "mean":
            head = self.expectation()
        elif name == "entropy":
            head = "H"
        elif name == "mgf":
            head, inside = self.scripts("M", self.script(args[0])), self(args[1])
        elif name == "kl":
            sides = [q.Prob(q.at(a.of), a.given) if isinstance(a, q.Law) else a for a in args]
            inside = f" {self.sign('‖')} ".join(map(self, sides))
        square = name in _MOMENTS and (style == "square" or (style, name) == ("mixed", "mean"))
        return head + self.fence(
            self.conditioned(inside, stat.given), "[]" if square else "()", [stat]
        )
