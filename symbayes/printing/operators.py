"""Sums, products, integrals, limits and derivatives."""

from symbayes.model import terms as t
from symbayes.model.matrices import MatrixIntegral
from symbayes.model.quantities import QUANTITIES, ArgMin
from symbayes.model.terms import Term
from symbayes.printing.typesetter import Typesetter


def start(show: Typesetter, binder: t.Binder, low: Term) -> str:
    """A lower limit, which names the variable unless that is the only symbol there is."""
    named = not isinstance(binder, t.Bracket) or binder.body.free != {binder.var}
    return f"{show.script(binder.var)}={show.index(low)}" if named else show.script(low)


def differential(show: Typesetter, derivative: t.Deriv, of: str = "") -> str:
    body, var = derivative.body, derivative.var
    # A quantity depends on the parameters of its model, though it does not show them.
    partial = body.free - {var} or body.has(*QUANTITIES)
    d = show.sign("∂") if partial or isinstance(var, t.Idx) else "d"
    order = str(derivative.order) if derivative.order > 1 else ""
    space = " " if len(d) > 1 else ""
    top = show.scripts(d, high=order) + (space + of if of else "")
    return show.derivative(top, d + space + show.scripts(show(derivative.var), high=order))


def operator(show: Typesetter, term: t.Binder | t.Deriv) -> tuple[str, str]:
    """What stands before and after the body of a sum, an integral or their like."""
    small, var = show.script, show(term.var)
    match term:
        case t.Sum(_, _, low, high, skip) | t.Prod(_, _, low, high, skip):
            sign = show.sign("∑" if isinstance(term, t.Sum) else "∏")
            if not skip:
                return show.scripts(sign, start(show, term, low), show.index(high)) + " ", ""
            others = f"{var} {show.sign('≠')} {small.listed(skip)}"
            if low == t.ONE:
                return show.scripts(sign, others) + " ", ""
            return show.scripts(sign, f"{start(show, term, low)}, {others}", small(high)) + " ", ""
        case t.Integral(_, _, low, high):
            before = show.scripts(show.sign("∫"), small(low), small(high))
            return before + " ", f"{show.sign(' ')}d{var}"
        case t.SimplexIntegral(_, vector, _, skip):
            if skip:
                var = show.symbol(vector, show.sign("−") + ",".join(map(show.index, skip)))
            return show.sign("∫") + " ", f"{show.sign(' ')}d{var}"
        case MatrixIntegral():
            return show.sign("∫") + " ", f"{show.sign(' ')}d{var}"
        case t.CountsSum(_, vector, size, total):
            parts = f"{show(vector[1])} + {show.sign('⋯')} + {show(vector[size])}"
            return show.scripts(show.sign("∑"), f"{parts} = {small(total)}") + " ", ""
        case t.Limit(_, _, to):
            return show.scripts(show.word("lim"), f"{var} {show.sign('→')} {small(to)}") + " ", ""
        case ArgMin(greatest=greatest):
            which = show.scripts(show.word("max" if greatest else "min"), var)
            return f"{show.word('arg')} {which} ", ""
        case t.Deriv():
            return differential(show, term) + " ", ""
    # The checker's own binders, such as a mean over n draws, appear only in messages.
    return show.sign("⋯") + " ", ""
