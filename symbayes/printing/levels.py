"""How tightly each kind of term holds together, which decides where brackets go."""

from decimal import MAX_EMAX, MIN_EMIN, ROUND_DOWN, Context
from enum import IntEnum

from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.arrays import added_up, entries_in, listed_entries
from symbayes.model.functions import FUNCTIONS
from symbayes.model.general import Total
from symbayes.model.parts import is_call
from symbayes.model.quantities import Random
from symbayes.model.substitution import entry
from symbayes.model.terms import Term

_LONGEST_FRACTION = 10**36
PREFIX_FUNCTIONS = frozenset(name for name, function in FUNCTIONS.items() if function.prefix)


class Level(IntEnum):
    STATEMENT = 0
    SUM = 1
    OPERATOR = 2  # reaches as far right as it can, as Σ does
    FRACTION = 3
    PRODUCT = 4
    POWER = 5
    ATOM = 6


def as_shown(term: Term) -> Term:
    """The term, or its first digits if it is a fraction that is too long for a page."""
    match term:
        case t.Div(t.Num(top, None), t.Num(bottom, None)) if top * bottom > _LONGEST_FRACTION:
            value = top / bottom
            context = Context(prec=6, rounding=ROUND_DOWN, Emin=MIN_EMIN, Emax=MAX_EMAX)
            cut = context.divide(value.numerator, value.denominator)
            mantissa, mark, exponent = f"{cut:g}".partition("e")
            return t.Num(value, mantissa + "…" * (cut != value) + mark + exponent)
    return term


def is_ratio(term: Term) -> bool:
    """Whether a term prints as a fraction."""
    if isinstance(term, t.Num):
        return term.text is None and term.value.denominator != 1
    return isinstance(term, t.Div) and as_shown(term) is term


def is_negative(term: Term) -> bool:
    """Whether a term prints with a leading minus sign."""
    if isinstance(term, t.Mul | m.MatMul):
        return is_negative(term.factors[0])
    return isinstance(term, t.Neg) or (isinstance(term, t.Num) and term.value < 0)


def unsigned(term: Term) -> Term:
    """A negative term without its leading minus sign."""
    match term:
        case t.Mul((first, *rest)):
            inner = unsigned(first)
            return t.mul(*rest) if inner == t.ONE else t.Mul((inner, *rest))
        case m.MatMul((first, *rest)):
            inner = unsigned(first)
            return m.matmul(*rest) if inner == t.ONE else m.MatMul((inner, *rest))
        case t.Num(value, typed):
            return t.Num(-value, typed and typed.lstrip("-−"))
    return term.children()[0]


def is_letter(term: Term) -> bool:
    """Whether a term is a symbol, an entry or a natural number."""
    if isinstance(term, t.Num):
        return term.value >= 0 and term.value.denominator == 1 and term.text is None
    return isinstance(term, t.Sym | t.Idx | t.Const)


def is_tall(term: Term) -> bool:
    """Whether a term holds a fraction or a large operator."""
    return any(
        is_ratio(part)
        or isinstance(part, t.Deriv | m.Block)
        or (isinstance(part, t.Binder) and not isinstance(part, t.Seq | t.Each))
        or (is_call(part, "binomial", "multinomial"))
        for part in term.walk()
    )


def level(term: Term) -> Level:
    if is_negative(term):
        return Level.SUM
    if is_ratio(term):
        return Level.FRACTION
    match term := as_shown(term):
        case t.Relation() | t.Whole() | t.Each() | m.Is():
            return Level.STATEMENT
        case t.Add() | m.Kronecker() | m.Hadamard():
            return Level.SUM
        case t.Seq():
            return level(brief(term)) if term.brief else Level.ATOM
        case t.Bracket():
            return Level.POWER
        case t.Deriv():
            return Level.FRACTION if isinstance(term.body, t.Sym) else Level.OPERATOR
        case t.Binder() | m.Gradient() | Total():
            return Level.OPERATOR
        case t.Mul() | m.MatMul():
            return Level.OPERATOR if level(term.factors[-1]) == Level.OPERATOR else Level.PRODUCT
        case t.Num(_, typed) if typed and "e" in typed.lower():
            return Level.PRODUCT
        case t.Call(name, _) if name in PREFIX_FUNCTIONS:
            return Level.PRODUCT
        case t.Sym(name) | t.Idx(root=t.Sym(name)) | Random(name) if "^" in name:
            return Level.POWER
        case t.Pow() | t.Call("exp" | "factorial" | "rising" | "sqrt", _):
            return Level.POWER
        case m.Transpose() | m.Inverse() | m.MatPow() | m.Repeated():
            return Level.POWER
    return Level.ATOM


def brief(vector: t.Seq) -> Term:
    """The body of a vector without its index: α + N for the entries αₖ + Nₖ."""

    def strip(part: Term) -> Term:
        return (
            part.base if isinstance(part, t.Idx) and part.index == vector.var else part.map(strip)
        )

    whole = strip(vector.body)
    if vector.var in whole.free or whole == vector.body:
        return t.Seq(vector.body, vector.var, vector.size)
    return whole


def entries(vector: Term) -> list[Term | None]:
    """What to list for a vector, with None for the dots."""
    if isinstance(vector, t.Vec):
        return list(vector.items)
    if not isinstance(vector, t.Seq):
        return [vector]
    if vector.brief and not isinstance(short := brief(vector), t.Seq):
        return [short]
    if listed := listed_entries(vector):
        return [*listed[:-1], None, listed[-1]]
    size = t.whole_value(vector.size)
    if size is not None and size <= 4:
        return [entry(vector, t.term(place + 1)) for place in range(size)]
    first, last = entry(vector, t.ONE), entry(vector, vector.size)
    is_shifted = any(isinstance(x, t.Add) for e in entries_in(vector.body) for x in e.indices)
    return [added_up(first), None, added_up(last)] if is_shifted else [first, None, last]
