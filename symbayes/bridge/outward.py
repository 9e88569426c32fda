"""From terms to SymPy.

What SymPy has no class for, such as E[θ | y] or an integral over the simplex, becomes an undefined
function of its parts.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, ClassVar

import sympy

from symbayes.bridge.assumptions import is_random, origins
from symbayes.bridge.matrices import exported, is_matrix_term
from symbayes.bridge.names import RELATIONS, symbol_name, sympy_call
from symbayes.errors import ModelError
from symbayes.model import functions as f
from symbayes.model import quantities as q
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist, Family
from symbayes.model.substitution import entry, fresh, length, substitute
from symbayes.model.supports import Integers, Interval
from symbayes.model.terms import Term

# SymPy works out Γ(10⁷) or 10^(10^10) as soon as it is built, so larger arguments are held.
_LARGEST_ARGUMENT = 2000
_CHEAP = ("exp", "log", "sqrt", "abs", "floor", "ceiling", "min", "max", "delta")
_MOST_BITS = 100_000
_LONGEST_VECTOR = 10_000
_OTHER_RELATIONS = {"~": "Distributed", "∝": "Proportional", "≈": "Approximately"}


def to_sympy(term: Term, like: Iterable[Any] = ()) -> Any:
    """The term in SymPy. It takes the symbols in `like`, or else those that it was made from."""
    marked = [s for s in term.free if s.name.endswith("_") and type(s) is t.Sym]
    plain = {s: t.Sym(s.name.removesuffix("_")) for s in marked}
    # The underscore tells the scalar N_ from a vector N, so it stays if that is there too.
    term = substitute(term, {old: new for old, new in plain.items() if new not in term.free})
    return Exporter([*origins([term]), *like])(term)


class Distribution(sympy.Function):  # type: ignore[misc]
    """A member of a family, such as Beta(12, 6). Its parameters are its `args`."""

    family: ClassVar[Family]

    def density(self, at: Any) -> Any:
        """The formula of the density or mass, which holds for `at` in the `support`."""
        if isinstance(at, str):
            raise ModelError("a density is taken at a number, a SymPy expression or a vector")
        point = t.Vec(tuple(map(t.term, at))) if isinstance(at, list | tuple) else t.term(at)
        return to_sympy(self.family(*self.args).density(point))

    @property
    def support(self) -> Any:
        return to_sympy(self.family(*self.args).support)

    def _eval_evalf(self, prec: int) -> None:
        """It has no value, even if mpmath has a function of the same name."""

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return _member, (self.family, self.args)


@lru_cache(maxsize=256)
def _class_of(family: Family) -> Any:
    name = "".join(word[:1].upper() + word[1:] for word in family.title.replace("-", " ").split())
    return type(name, (Distribution,), {"family": family, "is_number": False})


def _member(family: Family, args: Iterable[Any]) -> Any:
    return _class_of(family.general or family)(*args)


def _power(base: Any, exponent: Any) -> Any:
    factor = base.as_coeff_Mul()[0]
    if exponent.is_Rational and factor.is_Rational:
        bits = max(abs(factor.p), factor.q).bit_length() - 1
        if bits * abs(exponent) > _MOST_BITS and abs(exponent) > 1:
            return sympy.Pow(base, exponent, evaluate=False)
    return sympy.Pow(base, exponent)


class Exporter:
    """Converts terms, using the symbols of the expressions in `like` where the names agree."""

    def __init__(self, like: Iterable[Any]) -> None:
        given = [one for one in like if not is_random(one)]
        vectors = [atom for one in given for atom in one.atoms(sympy.IndexedBase)]
        symbols = [atom for one in given for atom in one.atoms(sympy.Symbol)]
        self.symbols = {symbol_name(symbol): symbol for symbol in symbols}
        self.vectors = {symbol_name(vector): vector for vector in vectors}

    def __call__(self, term: Term) -> Any:
        if is_matrix_term(term):
            return exported(term, self)
        kinds = (self.leaf, self.vector, self.arithmetic, self.operator, self.statement)
        for kind in (*kinds, self.distribution):
            if (found := kind(term)) is not None:
                return found
        return self.opaque(term)

    def leaf(self, term: Term) -> Any:
        match term:
            case t.Num(value, _):
                return sympy.Rational(value.numerator, value.denominator)
            case t.Const(name):
                return {"pi": sympy.pi, "e": sympy.E, "inf": sympy.oo}[name]
            case t.Sym(name) | q.Random(name) if name in self.symbols:
                return self.symbols[name]
            case t.Sym(name) | q.Random(name) if name.endswith("^2"):
                return self(t.Sym(name.removesuffix("^2"))) ** 2
            case t.Sym(name) | q.Random(name):
                return sympy.Symbol(name)
        return None

    def vector(self, term: Term) -> Any:
        match term:
            case t.Idx(root=t.Sym(name) | q.Random(name)):
                base = self.vectors.get(name, sympy.IndexedBase(name))
                return base[tuple(map(self, term.indices))]
            case t.Idx(t.Seq() as vector, index):
                return self(entry(vector, index))
            case t.Idx(t.Vec(items), index):
                place = self(index)
                cases = [(self(item), sympy.Eq(place, k)) for k, item in enumerate(items, 1)]
                return sympy.Piecewise(*cases)
            case t.Vec() | t.Seq() if (listed := _written_out(term)) is not None:
                return sympy.Tuple(*map(self, listed))
            case t.Seq(body, var, size):
                return sympy.SeqFormula(self(body), (self(var), 1, self(size)))
        return None

    def arithmetic(self, term: Term) -> Any:
        match term:
            case t.Add(terms):
                return sympy.Add(*map(self, terms))
            case t.Neg(arg):
                return -self(arg)
            case t.Mul(factors):
                return sympy.Mul(*map(self, factors))
            case t.Div(top, bottom):
                return self(top) * _power(self(bottom), sympy.S.NegativeOne)
            case t.Pow(base, exponent):
                return _power(self(base), self(exponent))
            case t.Call():
                return self.call(term)
        return None

    def call(self, term: t.Call) -> Any:
        function = f.FUNCTIONS[term.name]
        if function is f.indicator and getattr(term.args[0], "op", "") == "=":
            # SymPy would move a Piecewise out of a sum over its index.
            return sympy.KroneckerDelta(*map(self, term.args[0].children()))
        if function is f.indicator:
            return sympy.Piecewise((1, self(term.args[0])), (0, True))
        if function is f.normal_cdf:
            return (1 + sympy.erf(self(term.args[0]) / sympy.sqrt(2))) / 2
        if not function.sympy:
            listed = _written_out(term.args[-1])
            last = term.args[-1] if listed is None else t.Vec(tuple(listed))
            assert function.spelling
            return self(function.spelling(*term.args[:-1], last))
        args = [self(arg) for arg in term.args]
        theirs, their_args = sympy_call(function, args)
        is_large = any(arg.is_Rational and abs(arg) > _LARGEST_ARGUMENT for arg in args)
        if is_large and term.name not in _CHEAP:
            with sympy.evaluate(False):
                return theirs(*their_args)
        return theirs(*their_args)

    def operator(self, term: Term) -> Any:
        match term:
            case t.Deriv(body, var, order):
                return sympy.Derivative(self(body), (self(var), order))
            case t.Sum(body, var, low, high, skip) | t.Prod(body, var, low, high, skip):
                if listed := _over_listed_entries(term):
                    return self(listed)
                limits = (self(var), self(low), self(high))
                skipped = [self(substitute(body, {var: value})) for value in skip]
                if isinstance(term, t.Sum):
                    return sympy.Sum(self(body), limits) - sympy.Add(*skipped)
                return sympy.Product(self(body), limits) / sympy.Mul(*skipped)
            case t.Integral(body, var, low, high):
                if var.name.endswith("^2"):  # which would become a power, and no variable
                    plain = fresh(body.free, "v")
                    body, var = substitute(body, {var: plain}), plain
                return sympy.Integral(self(body), (self(var), self(low), self(high)))
            case t.Limit(body, var, to):
                return sympy.Limit(self(body), self(var), self(to), "+-")
            case t.Bracket(body, var, low, high):
                inside, x = self(body), self(var)
                upper = sympy.Limit(inside, x, self(high), "-")
                return upper - sympy.Limit(inside, x, self(low), "+")
        return None

    def statement(self, term: Term) -> Any:
        match term:
            case t.Relation("=", left, right, _):
                return sympy.Eq(self(left), self(right), evaluate=False)
            case t.Relation(op, left, right, _) if op in RELATIONS:
                return sympy.Rel(self(left), self(right), RELATIONS[op])
            case t.Whole(arg):
                return sympy.Contains(self(arg), sympy.S.Integers)
            case t.Each(body, _, _):
                return self(body)
        return None

    def distribution(self, term: Term) -> Any:
        match term:
            case Density(dist, at):
                return self(dist.density(at))
            case Dist(family, args) if family.name:
                flat = [a for arg in args for a in _written_out(arg) or [arg]]
                return _member(family, map(self, flat))
            case Dist(family, _):
                x = family.variable
                return sympy.Function("WithDensity")(self(term.density(x)), self(x))
            case Interval(low, high):
                return sympy.Interval.open(self(low), self(high))
            case Integers(low, high):
                return sympy.Range(self(low), self(high) + 1)
        return None

    def opaque(self, term: Term) -> Any:
        """An undefined function of the term's parts. What is conditioned on is in `Given`."""
        name, parts = type(term).__name__, term.children()
        match term:
            case q.At(variable, value) if variable == value:
                return self(value)
            case q.Stat():
                name = "E" if term.name == "mean" else term.name
            case t.Relation(op):
                name = _OTHER_RELATIONS.get(op, op)
            case t.Idx():
                name = "Entry"
        given = getattr(term, "given", ())
        args = [self(part) for part in parts[: len(parts) - len(given)]]
        args += [sympy.Function("Given")(*map(self, given))] if given else []
        return sympy.Function(name)(*args)


def _over_listed_entries(total: t.Sum | t.Prod) -> Term | None:
    """A sum or product over the entries of a written-out vector, term by term."""
    picks = (p for p in total.body.find(t.Idx) if p.index == total.var)
    if total.skip or total.low != t.ONE or not any(isinstance(p.base, t.Vec) for p in picks):
        return None
    parts = _written_out(t.Seq(total.body, total.var, total.high))
    return None if parts is None else (t.add if isinstance(total, t.Sum) else t.mul)(*parts)


def _written_out(vector: Term) -> list[Term] | None:
    size = t.whole_value(length(vector)) if isinstance(vector, t.Seq | t.Vec) else None
    if size is None or (size > _LONGEST_VECTOR and isinstance(vector, t.Seq)):
        return None
    return [entry(vector, t.term(place + 1)) for place in range(size)]
