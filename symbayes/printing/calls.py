"""Functions applied to their arguments."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symbayes.model import quantities as q
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.terms import Term
from symbayes.printing.levels import (
    PREFIX_FUNCTIONS,
    Level,
    entries,
    is_letter,
    is_negative,
    is_tall,
    unsigned,
)

if TYPE_CHECKING:
    from symbayes.printing.printer import Printer


def function(show: Printer, call: t.Call, *, closed: bool = False) -> str:
    name, args = call.name, call.args
    match name:
        case "exp" if _fits_above(show, args[0]):
            return show.scripts("e", high=show.script(args[0]))
        case "abs" | "floor" | "ceiling":
            return show.applied("", args, {"abs": "||", "floor": "⌊⌋", "ceiling": "⌈⌉"}[name])
        case "factorial":
            return show.at_least(Level.ATOM, args[0]) + "!"
        case "delta" if all(isinstance(arg, t.Sym) for arg in args):
            return show.scripts(show.sign("δ"), " ".join(map(show.index, args)))
        case "delta":
            return show.scripts(show.sign("δ"), ",".join(map(show.index, args)))
        case "indicator":
            return show.applied(show.sign("𝟙"), args, "[]")
        case "vector_beta":
            return show.applied("B", entries(args[0]))
        case "polygamma" if args[0] == t.ONE:
            return show.applied(show.sign("ψ") + show.sign("′"), args[1:])
        case "polygamma":
            head = show.scripts(show.sign("ψ"), high=show.script.bracketed(args[0]))
            return show.applied(head, args[1:])
        case "regularised_beta":
            return show.applied(show.scripts("I", show.script(args[0])), args[1:])
        case "incomplete_beta":
            return "B" + show.fence(f"{show(args[0])}; {show.listed(args[1:])}", "()", args)
        case "hyp1f1":
            return show.sign("₁F₁") + show.fence("; ".join(map(show, args)), "()", args)
    signs = {"gamma": "Γ", "upper_gamma": "Γ", "lower_gamma": "γ", "digamma": "ψ"}
    signs |= {"beta": "B", "normal_cdf": "Φ"}
    if name in signs:
        return show.applied(show.sign(signs[name]), args)
    head = show.word({"asin": "arcsin", "atan": "arctan"}.get(name, name))
    if name in PREFIX_FUNCTIONS and not closed and _needs_no_brackets(show, args[0]):
        return f"{head} {show(args[0])}"
    return show.applied(head, args)


def _fits_above(show: Printer, exponent: Term) -> bool:
    """Whether e with a raised exponent is both legible and unmistakable."""
    size = unsigned(exponent) if is_negative(exponent) else exponent
    simple = isinstance(size, t.Div) and is_letter(size.top) and is_letter(size.bottom)
    taken = t.Sym("e") in exponent.free or "e" in show.notation.rename.values()
    return (simple or not is_tall(exponent)) and not taken


def _needs_no_brackets(show: Printer, argument: Term) -> bool:
    """Whether log x, log B(a, b) or log p(θ) will do."""
    if isinstance(argument, t.Call):
        return argument.name in ("gamma", "beta", "vector_beta")
    return is_letter(argument) or isinstance(argument, q.Prob | q.Random | Density)
