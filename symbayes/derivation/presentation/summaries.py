"""The summaries of Normal data: the mean ȳ and the sum of squares S, in place of ∑ yᵢ and ∑ yᵢ²."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import combinations_with_replacement

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms
from symbayes.model.matrices import Mat
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES
from symbayes.model.substitution import fresh, replaced, substitute
from symbayes.model.terms import ONE, Idx, Mul, Seq, Sum, Sym, Term, Vec, add, mul
from symbayes.model.variables import Variable
from symbayes.printing.names import parse


class Summaries:
    """`definitions` are the summaries that the model has no name for. `facts` hold of them all."""

    def __init__(self, model: Model, taken: Collection[Sym] = ()) -> None:
        self.definitions: dict[Sym, Term] = {}
        self.facts: list[Term] = []
        self._counts: dict[Term, Term] = {}
        self._means: dict[Term, Sym] = {}
        self._squares: dict[frozenset[Term], Sym] = {}
        self._own: dict[Sym, Term] = {}
        samples = [own for v in model.variables if (own := _sample(model, v))]
        for vectors, count in samples:
            self._add(vectors, count, {*model.symbols, *taken}, alone=len(samples) == 1)
        if samples:
            self._adopt(model)

    def __bool__(self) -> bool:
        return bool(self._means)

    @property
    def has_the_models_square(self) -> bool:
        """Whether the model has its own name for a sum of squares, such as s²."""
        return not self._own.keys().isdisjoint(self._squares.values())

    def _add(self, vectors: list[Sym], count: Term, taken: set[Sym], *, alone: bool) -> None:
        i = fresh(count.free | taken, "i", "j")
        taken |= self.definitions.keys()
        for y in vectors:
            name = parse(y.name)
            mean = fresh(taken, replace(name, decorations=(*name.decorations, "bar")).plain)
            self._counts[y], self._means[y] = count, mean
            self.definitions[mean] = ONE / count * Sum(y[i], i, ONE, count)
        for x, y in combinations_with_replacement(vectors, 2):
            low = "".join(parse(y.name).subscripts) or y.name
            low = x.name + y.name if len(vectors) > 1 else "" if alone else low
            square = fresh(
                taken | self.definitions.keys(), *[f"{s}_{low}".rstrip("_") for s in "SQ"]
            )
            one, other = (v[i] - self._means[v] for v in (x, y))
            self._squares[frozenset((x, y))] = square
            self.definitions[square] = Sum(one**2 if x == y else mul(one, other), i, ONE, count)
            self.facts += [square >= 0] * (x == y)

    def _adopt(self, model: Model) -> None:
        """Let the model's own names, such as s² = S/(n − 1), stand in for the summaries."""
        scope = Scope.of(Model())
        values = {d.symbol: model.resolve(d.symbol) for d in model.definitions}
        sums = {s: v for s, v in values.items() if v.has(Sum) and not v.has(*QUANTITIES, Seq, Vec)}
        allowed = {*self.definitions, *(x for count in self._counts.values() for x in count.free)}
        for symbol in sorted(sums, key=lambda symbol: sums[symbol].extent):
            with suppress(CannotDerive):
                value = scope.form(self.put_in(scope, sums[symbol]))
                if value.free <= allowed and self._solve(scope, symbol, value):
                    allowed.add(symbol)
        self.facts = [substitute(fact, self._own) for fact in self.facts]
        self.definitions = {
            symbol: substitute(value, self._own)
            for symbol, value in self.definitions.items()
            if symbol not in self._own
        }

    def _solve(self, scope: Scope, symbol: Sym, value: forms.Form) -> bool:
        means = [mean for mean in self._means.values() if scope.form(mean) == value]
        for summary in means or [*self._squares.values()][::-1]:
            if (line := forms.coefficients(value, summary)) and len(line) == 2:
                solved = scope.simplify((symbol - scope.write(line[0])) / scope.write(line[1]))
                self._own = {s: substitute(x, {summary: solved}) for s, x in self._own.items()}
                self._own[summary] = solved
                return True
        return False

    def put_in(self, scope: Scope, term: Term) -> Term:
        """The term with each sum of a quadratic in the data written through the summaries."""
        if not self._means or not term.has(Sum):
            return term
        term = term.map(lambda child: self.put_in(scope, child))
        if not isinstance(term, Sum) or term.low != ONE or term.skip:
            return term
        vectors = [y for y, n in self._counts.items() if n == term.high and y in term.body.free]
        gaps = {y: Sym(f"#gap{place}") for place, y in enumerate(vectors)}
        body = replaced(term.body, {y[term.var]: self._means[y] + gaps[y] for y in vectors})
        if not vectors or term.var in body.free:
            return term
        if (pieces := _monomials(scope.form(body), gaps)) is None:
            return term
        terms = []
        for used, coefficient in reversed(pieces):
            if len(used) != 1:  # The deviations from a mean add up to 0.
                total = self._squares.get(frozenset(used)) if used else term.high
                if total is None or len(used) > 2:
                    return term
                terms.append(scope.simplify(total * scope.write(coefficient)))
        return substitute(add(*terms), self._own)


def _monomials(
    form: forms.Form, gaps: Mapping[Term, Sym]
) -> list[tuple[list[Term], forms.Form]] | None:
    """A polynomial in the deviations of some vectors: the vectors in each term, and its factor."""
    pieces: list[tuple[list[Term], forms.Form]] = [([], form)]
    for y, gap in gaps.items():
        lines = [(used, forms.coefficients(rest, gap)) for used, rest in pieces]
        if any(line is None for _, line in lines):
            return None
        pieces = [(u + [y] * n, c) for u, line in lines for n, c in enumerate(line or ()) if c]
    return pieces


def _sample(model: Model, variable: Variable) -> tuple[list[Sym], Term] | None:
    """The covariates and the data of Normal draws with one variance, and how many there are."""
    variable = model.random[variable.symbol.name]
    if variable.dist.family.name != "N" or not variable.count or variable.outer:
        return None
    if isinstance(variable.symbol, Mat):
        return None
    mean, spread = variable.dist.args
    entries = [p.base for p in mean.find(Idx) if p.index == variable.index]
    vectors = [x for x in dict.fromkeys((*entries, variable.symbol)) if isinstance(x, Sym)]
    is_known = all(x.name not in model.random for x in vectors[:-1])
    if (
        variable.index in spread.free
        or not is_known
        or (entries and isinstance(mean, Mul))  # A line through the origin has ∑ xᵢ², uncentred.
        or model.resolve(variable.symbol) != vectors[-1]
    ):
        return None
    return vectors, variable.count
