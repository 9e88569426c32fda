"""From terms to SymPy."""

from collections.abc import Callable, Iterable
from typing import Any

import sympy

from symbayes.bridge import matrices
from symbayes.errors import CannotDerive
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.quantities import Random
from symbayes.model.substitution import entry, length, substitute
from symbayes.model.terms import Term
from symbayes.printing import text

# SymPy works out Γ(10⁷) or 10^(10^10) as soon as it is built, so larger arguments are held.
_LARGEST_ARGUMENT = 2000
_MOST_BITS = 100_000
_LONGEST_VECTOR = 10_000

FUNCTIONS: dict[str, Any] = {
    "exp": sympy.exp, "log": sympy.log, "abs": sympy.Abs, "floor": sympy.floor,
    "ceiling": sympy.ceiling, "min": sympy.Min, "max": sympy.Max, "sin": sympy.sin,
    "cos": sympy.cos, "tan": sympy.tan, "asin": sympy.asin, "atan": sympy.atan,
    "delta": sympy.KroneckerDelta, "erf": sympy.erf,
}  # fmt: skip
GAMMAS: dict[str, Any] = {
    "gamma": sympy.gamma, "factorial": sympy.factorial, "rising": sympy.RisingFactorial,
    "binomial": sympy.binomial, "beta": sympy.beta, "polygamma": sympy.polygamma,
    "lower_gamma": sympy.lowergamma, "upper_gamma": sympy.uppergamma,
}  # fmt: skip
RELATIONS = {"=": "==", "≠": "!=", "<": "<", "≤": "<=", ">": ">", "≥": ">="}


def _special(name: str, *args: Any) -> Any:
    large = any(arg.is_Rational and abs(arg) > _LARGEST_ARGUMENT for arg in args)
    return GAMMAS[name](*args, evaluate=not large)


def _power(base: Any, exponent: Any) -> Any:
    factor = base.as_coeff_Mul()[0]
    if exponent.is_Rational and factor.is_Rational:
        bits = max(abs(factor.p), factor.q).bit_length() - 1
        if bits * abs(exponent) > _MOST_BITS and abs(exponent) > 1:
            return sympy.Pow(base, exponent, evaluate=False)
    return sympy.Pow(base, exponent)


_SPELLED_OUT: dict[str, Callable[..., Any]] = {
    "sqrt": sympy.sqrt,
    "digamma": lambda x: _special("polygamma", sympy.S.Zero, x),
    "indicator": lambda holds: sympy.Piecewise((1, holds), (0, True)),
    "incomplete_beta": lambda x, a, b: sympy.betainc(a, b, 0, x),
    "regularised_beta": lambda x, a, b: sympy.betainc_regularized(a, b, 0, x),
    "hyp1f1": lambda a, b, z: sympy.hyper([a], [b], z),
    "normal_cdf": lambda x: (1 + sympy.erf(x / sympy.sqrt(2))) / 2,
}


def plainly_named(term: Term) -> Term:
    """Without the underscore that tells the scalar N_ from a vector N, if that is not there too."""
    plain = {s: t.Sym(s.name.removesuffix("_")) for s in term.free if s.name.endswith("_")}
    return substitute(term, {old: new for old, new in plain.items() if new not in term.free})


class Exporter:
    def __init__(self, like: Iterable[Any]) -> None:
        atoms = [
            a for expression in like for a in expression.atoms(sympy.Symbol, sympy.IndexedBase)
        ]
        self.symbols = {atom.name: atom for atom in atoms if isinstance(atom, sympy.Symbol)}
        self.vectors = {atom.name: atom for atom in atoms if isinstance(atom, sympy.IndexedBase)}

    def __call__(self, term: Term) -> Any:
        if matrices.is_matrix_term(term):
            return matrices.exported(term, self)
        match term:
            case t.Num(value, _):
                return sympy.Rational(value.numerator, value.denominator)
            case t.Const(name):
                return {"pi": sympy.pi, "e": sympy.E, "inf": sympy.oo}[name]
            case t.Sym(name) | Random(name) if name.endswith("^2"):
                return self(t.Sym(name.removesuffix("^2"))) ** 2
            case t.Sym(name) | Random(name):
                return self.symbols.get(name, sympy.Symbol(name))
            case t.Idx(t.Sym(name) | Random(name), index):
                return self.vectors.get(name, sympy.IndexedBase(name))[self(index)]
            case t.Idx(t.Seq() as vector, index):
                return self(entry(vector, index))
            case t.Idx(t.Vec(items), index):
                place = self(index)
                cases = [(self(item), sympy.Eq(place, k)) for k, item in enumerate(items, 1)]
                return sympy.Piecewise(*cases)
            case t.Vec(items):
                return sympy.Tuple(*map(self, items))
            case t.Seq(body, var, size):
                if (listed := _written_out(term)) is not None:
                    return sympy.Tuple(*map(self, listed))
                return sympy.SeqFormula(self(body), (self(var), 1, self(size)))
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
            case t.Deriv(body, var, order):
                return sympy.Derivative(self(body), (self(var), order))
            case t.Sum() | t.Prod():
                return self.total(term)
            case t.Integral(body, var, low, high):
                return sympy.Integral(self(body), (self(var), self(low), self(high)))
            case t.Limit(body, var, to):
                return sympy.Limit(self(body), self(var), self(to), "+-")
            case t.Relation(op, left, right, _) if op in RELATIONS:
                return sympy.Rel(self(left), self(right), RELATIONS[op])
            case t.Whole(arg):
                return sympy.Contains(self(arg), sympy.S.Integers)
            case t.Each(body, _, _):
                return self(body)
            case Density(dist, at):
                return self(dist.density(at))
            case Dist(family, args) if family.name:
                flat = [a for arg in args for a in _written_out(arg) or [arg]]
                return sympy.Function(family.title.title().replace(" ", "").replace("-", ""))(
                    *map(self, flat)
                )
        raise CannotDerive(f"SymPy has no way to write {text(term)}")

    def total(self, term: t.Sum | t.Prod) -> Any:
        limits = (self(term.var), self(term.low), self(term.high))
        skipped = [self(substitute(term.body, {term.var: value})) for value in term.skip]
        if isinstance(term, t.Sum):
            return sympy.Sum(self(term.body), limits) - sympy.Add(*skipped)
        return sympy.Product(self(term.body), limits) / sympy.Mul(*skipped)

    def over(self, vector: Term, kind: Any, function: str | None = None) -> Any:
        """The sum or product of a function of the entries."""

        def each(item: Term) -> Any:
            return _special(function, self(item)) if function else self(item)

        if isinstance(vector, t.Seq) and _written_out(vector) is None:
            return kind(each(vector.body), (self(vector.var), 1, self(vector.size)))
        join = sympy.Add if kind is sympy.Sum else sympy.Mul
        return join(*map(each, _written_out(vector) or ()))

    def call(self, term: t.Call) -> Any:
        name, last = term.name, term.args[-1]
        if name == "vector_beta":
            total = _special("gamma", self.over(last, sympy.Sum))
            return self.over(last, sympy.Product, "gamma") / total
        if name == "multinomial":
            trials = _special("factorial", self(term.args[0]))
            return trials / self.over(last, sympy.Product, "factorial")
        args = [self(arg) for arg in term.args]
        return _special(name, *args) if name in GAMMAS else (FUNCTIONS | _SPELLED_OUT)[name](*args)


def _written_out(vector: Term) -> list[Term] | None:
    size = t.whole_value(length(vector)) if isinstance(vector, t.Seq | t.Vec) else None
    if size is None or (size > _LONGEST_VECTOR and isinstance(vector, t.Seq)):
        return None
    return [entry(vector, t.term(place + 1)) for place in range(size)]
