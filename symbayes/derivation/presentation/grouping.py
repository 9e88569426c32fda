"""Giving a multiplied-out formula its structure back, and using the names that its parts have."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from symbayes.derivation.presentation.rearranging import size
from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms
from symbayes.kernel.algebra.assumptions import per_scope
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.algebra.fractions import kept_apart
from symbayes.kernel.algebra.writing import plus_first
from symbayes.model.parts import free_in, summands
from symbayes.model.substitution import substitute
from symbayes.model.terms import (
    Add,
    Div,
    Idx,
    Mul,
    Neg,
    Num,
    Pow,
    Sum,
    Sym,
    Term,
    per_term,
    whole_value,
)

_MOST_TERMS = 60


@per_term
def is_multiplied_out(term: Term) -> bool:
    """Whether some sum in the term has three or more terms, of which two or more are products."""
    return any(
        3 <= len(part.terms) <= _MOST_TERMS and sum(_degree(one) > 1 for one in part.terms) > 1
        for part in term.find(Add)
    )


def _degree(term: Term) -> int:
    if isinstance(term, Pow):
        return _degree(term.base) * (whole_value(term.exponent) or 1)
    if isinstance(term, Mul | Neg):
        return sum(map(_degree, term.children()))
    return _degree(term.top) if isinstance(term, Div) else int(bool(term.free))


def _is_rational(term: Term) -> bool:
    if isinstance(term, Pow):
        return whole_value(term.exponent) is not None and _is_rational(term.base)
    if isinstance(term, Add | Mul | Div | Neg):
        return all(map(_is_rational, term.children()))
    return isinstance(term, Sym | Idx | Num | Sum)


@per_scope
def grouped(scope: Scope, term: Term) -> Term:
    """b + S/2 + κn(ȳ − μ)²/(2(κ + n)), for the one fraction of seven terms that it comes to."""
    if not is_multiplied_out(term):
        return term
    inside = term.map(lambda child: grouped(scope, child))
    with suppress(CannotDerive):
        if _is_rational(term) and not kept_apart(scope.form, term):
            form = scope.form(term)
            below = [forms.of_poly(p, -n) for part in form for p, n in part.factors if n < 0]
            over = [_in_pieces(scope, form * x) / scope.write(x) for x in below if len(below) > 1]
            return min(inside, _in_pieces(scope, form), *over, key=size)
    return inside


@per_scope
def _in_pieces(scope: Scope, form: Form) -> Term:
    """Split off what is linear in one symbol, or complete a square, for as long as that helps."""
    whole = scope.write(form)
    if not is_multiplied_out(whole):
        return whole
    splits = list(_splits(form, whole))
    best = min(splits, key=lambda pair: sum(size(scope.write(x)) for x in pair), default=())
    terms = [
        _in_pieces(scope, piece) if place == 1 else _tidied(scope, piece)
        for place, piece in enumerate(best)
    ]
    flat = [part for one in terms for part in summands(one)]
    return min(whole, plus_first(sorted(flat, key=size)), key=size) if flat else whole


def _tidied(scope: Scope, form: Form) -> Term:
    return scope.write(form).map(lambda child: grouped(scope, child))


def _splits(form: Form, written: Term) -> Iterator[tuple[Form, Form]]:
    """Ways to write the form as a product that has some symbol in it, and a rest that has not."""
    for symbol in written.free_in_order():
        line = forms.coefficients(form, symbol) or []
        if len(line) == 2:
            rest = line[0]
        elif len(line) == 3 and line[2].part:
            rest = line[0] - line[1] * line[1] * line[2].scaled(4) ** -1
        else:
            continue
        if rest:
            yield form - rest, rest


class Names:
    """Symbols that stand for formulas, as κₙ does for κ₀ + n, to be put where they shorten one."""

    def __init__(self) -> None:
        self._values: dict[Sym, Term] = {}
        self._solved: dict[Sym, Term] = {}

    def __bool__(self) -> bool:
        return bool(self._values)

    def add(self, scope: Scope, values: Mapping[Sym, Term]) -> None:
        """Each value, which uses no name, is solved for a symbol that the earlier ones lack."""
        for name, value in values.items():
            used = free_in(self._values.values())
            self._values[name] = value
            with suppress(CannotDerive):
                self._solve(scope, name, value, used)

    def _solve(self, scope: Scope, name: Sym, value: Term, used: frozenset[Sym]) -> None:
        stem = name.name.partition("_")[0]
        unused = [symbol for symbol in value.free_in_order() if symbol not in used]
        for symbol in sorted(unused, key=lambda one: one.name.partition("_")[0] != stem):
            if (line := forms.coefficients(scope.form(value), symbol)) and len(line) == 2:
                self._solved[symbol] = (name - scope.write(line[0])) / scope.write(line[1])
                return

    def put_in(self, scope: Scope, term: Term) -> Term:
        if not term.has(Add) or not self._values:
            return term
        inside = term.map(lambda child: self.put_in(scope, child))
        with suppress(CannotDerive):
            if _is_rational(term) and not kept_apart(scope.form, term):
                return min(inside, self._shortest(scope, term), key=size)
        return inside

    def _shortest(self, scope: Scope, term: Term) -> Term:
        form = scope.form(term)
        for name, value in self._values.items():
            if value.free == term.free and scope.form(value) == form:
                return name
        for symbol, solved in reversed(self._solved.items()):
            if symbol in term.free:
                term = min(term, scope.simplify(substitute(term, {symbol: solved})), key=size)
        return term
