"""What a text says that its model would leave out of a quantity, so that no answer may be given."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import product

from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.model import Model
from symbayes.model.multivariate import DEFINITE
from symbayes.model.parts import free_in, reachable
from symbayes.model.quantities import QUANTITIES, ArgMin, Random
from symbayes.model.shapes import shape
from symbayes.model.supports import POSITIVE
from symbayes.model.terms import Sym, Term
from symbayes.printing.names import parse
from symbayes.reader.matrices import drafts as d
from symbayes.reader.unheeded import is_sibling, values_in

_OF_SCALES = ("symmetric", "positive definite", "positive semidefinite", "invertible")
_DATA = {"y", "D", "Dcal", "data"}
_ESTIMATES = {"hat", "tilde", "ols", "gls", "ls", "ml", "mle", "map", "ridge"}


class Omissions:
    """Of one term, with its quantities' letters sorted by the part that they play.

    - `inside` are those in the subject of a quantity, and `given` those after a bar.
    - `shown` are those that have a value in the term: after a bar, or outside every quantity.
    - `used` are the variables on which a subject depends, and `behind` all the letters that do.
    - `unnamed` are the sizes that the text does not name.
    """

    def __init__(self, term: Term, model: Model, unnamed: Collection[Sym]) -> None:
        self.term, self.model, self.unnamed = model.expand(term), model, unnamed
        quantities = [x for x in self.term.walk() if isinstance(x, QUANTITIES)]
        places = [place for one in quantities for place in one.given]
        self.inside = free_in(replace(one, given=()) for one in quantities)
        self.given = free_in(place.variable for place in places)
        self.shown = values_in(self.term)
        self.drawn = {v.symbol for v in model.variables}
        self.parameters = free_in(v.dist for v in model.random.values())
        self.used = model.ancestry(x.name for x in (self.inside | self.given) & self.drawn)
        self.behind = self.inside | free_in(x for v in self.used for x in (v.symbol, v.dist))

    def all(
        self, called_random: Collection[str], barred: Collection[str], runs: Sequence[d.Draws]
    ) -> Iterator[str]:
        """`barred` are the names that stand after the bar of a stated distribution."""
        yield from self._conditions()
        yield from self._formulas()
        yield from self._constants(called_random)
        yield from self._data(barred, runs)

    def _conditions(self) -> Iterator[str]:
        """A condition restricts no distribution and no optimum, and gives no moment."""
        model = self.model
        valued = {x.name for x in (*self.shown, *[one.symbol for one in model.observed])}
        held = {x.name for x in self.given}
        subjects = {x.name for x in self.inside & self.drawn}
        averaged = reachable(subjects - held, lambda name: set(model.parents(name)) - held) - valued
        averaged |= {x.var.name for x in self.term.find(ArgMin)}
        for fact in model.conditions:
            whole = model.expand(fact)
            names = {_letter(x) for x in whole.free - self.parameters - self.drawn if _number(x)}
            names |= {x.name for x in whole.free}
            if whole.has(*QUANTITIES) and model.resolve(fact).has(Random):
                yield f"the given {fact} cannot be built into the distributions"
            elif names & averaged and not self._is_of_scale(whole):
                yield f"the given {fact} would restrict a distribution or an optimum"

    def _is_of_scale(self, fact: Term) -> bool:
        """Whether it only says that a variance or a covariance matrix is positive."""
        match fact:
            case m.Is(subject, quality) if quality in _OF_SCALES:
                pass
            case t.Relation(">" | "≥" | "≠", subject, t.Num(0)) if not subject.has(t.Add, t.Neg):
                pass
            case _:
                return False
        supports = [self.model.random[x.name].dist.support for x in subject.free & self.drawn]
        return bool(supports) and all(one in (POSITIVE, DEFINITE) for one in supports)

    def _formulas(self) -> Iterator[str]:
        """Beside a distribution for x, the formula x = μ + Lz would not tie it to z."""
        for one in self.model.observed:
            own = self.model.ancestry([one.symbol.name])
            others = self.model.expand(one.value).free - free_in(v.dist for v in own)
            if one.symbol in self.behind and others & (self.behind | self.given):
                yield f"{one.symbol} has both a distribution and a formula"

    def _constants(self, called_random: Collection[str]) -> Iterator[str]:
        """A letter with no distribution is a constant, which β̂, ỹ and wₜ₋₁ seldom are."""
        random = [v.symbol for v in self.used]
        random += [x.symbol for x in self.model.definitions if self._varies(x.symbol)]
        is_claim = isinstance(self.term, t.Relation)
        for x in sorted(self.behind - self.given - self.drawn, key=str):
            is_lagged = (is_claim or x in self.inside) and any(_is_lagged(x, y) for y in random)
            is_open = x not in self.parameters and _may_be_drawn(x, random)
            if x.name in called_random:
                yield f"{x} is random, but has no distribution"
            elif random and x not in self.shown and (is_lagged or is_open):
                yield f"{x} may be random; define it, or put it after the bar"

    def _varies(self, symbol: Sym) -> bool:
        return not self.drawn.isdisjoint(values_in(self.model.expand(symbol)))

    def _data(self, barred: Collection[str], runs: Sequence[d.Draws]) -> Iterator[str]:
        """After a bar, y₁, …, yₖ is taken for all the draws, and ỹ or y₁ would say nothing of y."""
        for x in sorted(self.given - self.parameters - self.behind - self.drawn, key=str):
            if x.name not in barred and any(_letter(x) == _letter(y) for y in self.drawn):
                yield f"nothing gives the distribution of {x}"
        for one in self.model.definitions:
            draws = Sym(f"{one.symbol.name}_")
            if not one.value.free and one.symbol not in self.parameters and draws in self.given:
                yield f"the column {one.symbol} is not read as the values of the draws"
        known = {d.plain(x.name) for x in self.given | self.drawn}
        for name in sorted(_DATA.intersection(map(d.plain, barred)) - known):
            if self.used and not self.given and isinstance(self.term, t.Relation):
                yield f"a distribution is stated only given {Sym(name)}"
        for run, variable in product(runs, self.model.random.values()):
            stem, _, low = d.plain(variable.symbol.name).partition("_")
            if low and not variable.count:
                is_right = run.label in (low, f"{low}-1")
            else:
                data = [x.value for x in self.model.definitions if x.symbol.name == stem]
                counts = [variable.count or shape(variable.symbol).rows]
                counts += [shape(x).rows for x in data if isinstance(x, m.Table)]
                last, *counts = map(self.model.expand, (run.last, *counts))
                is_size = isinstance(last, Sym) and counts[0] in self.unnamed
                is_right = run.is_whole and (last in counts or is_size)
            if self.inside and stem.lower() == run.stem.lower() and not is_right:
                yield f"only all the draws can be given, and not {run.text}"


def _letter(symbol: Sym) -> str:
    return parse(symbol.name.rstrip("_")).letter


def _number(symbol: Sym) -> int:
    """The 2 of x₂, and 0 for a letter with no such subscript."""
    low = "".join(parse(symbol.name).subscripts)
    return int(low) if low.isdecimal() else 0


def _is_lagged(symbol: Sym, variable: Sym) -> bool:
    is_numbered = bool(_number(symbol) and _number(variable))
    return is_sibling(symbol, variable) or (is_numbered and _letter(symbol) == _letter(variable))


def _may_be_drawn(symbol: Sym, random: Sequence[Sym]) -> bool:
    """Whether it is an estimate, or has the letter of a variable. The x₀ beside x is a point."""
    name = parse(symbol.name.rstrip("_"))
    alike = [x for x in random if _letter(x) == name.letter]
    if name.subscripts == ("0",):
        alike = [x for x in alike if "_" in x.name]
    is_noise = isinstance(symbol, m.Mat) and name.letter in ("epsilon", "varepsilon")
    return is_noise or bool(
        alike or {*name.decorations, "".join(name.subscripts).lower()} & _ESTIMATES
    )
