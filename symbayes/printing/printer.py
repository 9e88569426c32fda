"""What LaTeX and Unicode share: how each kind of term is put together."""

from __future__ import annotations

from dataclasses import dataclass

from symbayes.model import quantities as q
from symbayes.model import supports as s
from symbayes.model import terms as t
from symbayes.model.arrays import Ordered, Others, split_entry
from symbayes.model.constrained import Constrained
from symbayes.model.family import Density, Dist
from symbayes.model.matrices import MatrixTerm
from symbayes.model.terms import Term
from symbayes.printing import calls, constrained, matrices, operators, probability
from symbayes.printing.levels import (
    Level,
    as_shown,
    entries,
    is_negative,
    unsigned,
)
from symbayes.printing.phrases import Range, Run
from symbayes.printing.typesetter import Typesetter

_PLACE = t.Sym("#place")


@dataclass(frozen=True)
class Printer(Typesetter):
    def __call__(self, term: Term) -> str:
        if is_negative(term):
            return self.sign("−") + self.subtracted(unsigned(term))
        match term := as_shown(term):
            case t.Num():
                return self.number(term)
            case t.Const(name):
                return self.sign({"pi": "π", "e": "e", "inf": "∞"}[name])
            case t.Sym() | q.Random():
                return self.symbol(term)
            case t.Idx() | Others() | Ordered():
                return self._entry(term)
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
            case t.Call("sqrt", (t.Sym(name),)) if name.endswith("^2"):
                return self(t.Sym(name.removesuffix("^2")))  # σ, where the symbol is σ²
            case t.Call():
                return self.special(term) or calls.function(self, term)
        return self._rarer(term)

    def _entry(self, term: t.Idx | Others | Ordered) -> str:
        match term:
            case t.Idx(root=t.Sym() | q.Random() as root):
                return self.symbol(root, self.indices(term))
            case t.Idx(base, index):
                return self.scripts(self.at_least(Level.ATOM, base), self.index(index))
            case Others(t.Sym() | q.Random() as root, indices):
                return self.symbol(root, self.sign("−") + self.indices(root[indices]))
            case Ordered(t.Sym() | q.Random() as root, rank):
                return self.symbol(root, f"({self.index(rank)})")
        return self(term.base)

    def _rarer(self, term: Term) -> str:
        """A statement, an operator, a distribution, a matrix or a quantity."""
        match term:
            case t.Relation() | t.Whole() | t.Each() | Run() | Range():
                return self.statement(term)
            case t.Bracket(body, _, low, high):
                inside = self.sign("⟦") + self(body) + self.sign("⟧")
                return self.scripts(inside, operators.start(self, term, low), self.script(high))
            case t.Deriv(body, _, _) if isinstance(body, t.Sym):
                return operators.differential(self, term, self(body))
            case Constrained():
                return constrained.optimum(self, term)
            case q.Largest(body, var, size):
                return self.applied(self.word("max"), entries(t.Seq(body, var, size)))
            case t.Deriv() | t.Binder():
                before, after = operators.operator(self, term)
                return before + self.at_least(Level.OPERATOR, term.body) + after
            case Dist() | Density():
                return probability.distribution(self, term)
            case MatrixTerm():
                return matrices.matrix_term(self, term)
            case s.Support():
                return probability.support(self, term)
        return probability.quantity(self, term)

    def closed(self, call: t.Call) -> str:
        return calls.function(self, call, closed=True)

    def indices(self, picked: Term) -> str:
        """The indices in their author's order: run together if all are letters, as in yᵢⱼ."""
        root, indices = split_entry(picked)
        order = getattr(root, "index_order", None)
        if order and len(order) == len(indices):
            indices = tuple([indices[place] for place in order])
        shown = [self.index(index) for index in indices]
        return ("" if all(len(one) == 1 and one.isalpha() for one in shown) else ",").join(shown)

    def statement(self, term: t.Relation | t.Whole | t.Each | Run | Range) -> str:
        match term:
            case Run(links):
                rest = [f" {self.sign(link.op)} {self(link.right)}" for link in links]
                return self(links[0].left) + "".join(rest)
            case Range(index, low, high):
                places = entries(t.Seq(_PLACE, _PLACE, high)) if low == t.ONE else [low, None, high]
                return f"{self(index)} = {self.listed(places)}"
            case t.Whole(arg):
                return f"{self(arg)} {self.sign('∈')} {self.sign('ℤ')}"
            case t.Each(body, var, size):
                joint = " and " if isinstance(body, t.Each) else " for "
                return self(body) + self.prose(joint) + self(Range(var, t.ONE, size))
        return f"{self(term.left)} {self.sign(term.op)} {self(term.right)}"
