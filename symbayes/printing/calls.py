"""Functions applied to their arguments."""

from symbayes.model import quantities as q
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.functions import FUNCTIONS
from symbayes.model.matrices import Det, MultiGamma
from symbayes.model.terms import Term
from symbayes.printing.levels import Level, entries, is_letter, is_negative, is_tall, unsigned
from symbayes.printing.typesetter import Typesetter


def function(show: Typesetter, call: t.Call, *, closed: bool = False) -> str:
    """The call as the table of functions describes it. A `closed` one keeps its brackets."""
    if (irregular := _irregular(show, call)) is not None:
        return irregular
    known, args = FUNCTIONS[call.name], call.args
    if known.sign:
        head = show.sign(known.sign)
    else:
        head = show.word(known.word or known.name) if known.brackets == "()" else ""
    if known.prefix and not closed and _needs_no_brackets(args[0]):
        return f"{head} {show(args[0])}"
    if known.subscripted:
        head, args = show.scripts(head, show.script(args[0])), args[1:]
    first = [show(arg) for arg in args[: known.semicolons]]
    inside = "; ".join([*first, show.listed(args[known.semicolons :])])
    return head + show.fence(inside, known.brackets, args)


def _irregular(show: Typesetter, call: t.Call) -> str | None:
    """The forms that are not a head followed by its arguments."""
    args = call.args
    match call.name:
        case "exp" if _fits_above(show, args[0]):
            return show.scripts("e", high=show.script(args[0]))
        case "max" if isinstance(last := args[-1], q.Largest):
            listed = entries(t.Seq(last.body, last.var, last.size))
            return show.applied(show.word("max"), [args[0], *listed])
        case "factorial":
            return show.at_least(Level.ATOM, args[0]) + "!"
        case "delta":
            joint = " " if all(isinstance(arg, t.Sym) for arg in args) else ","
            return show.scripts(show.sign("δ"), joint.join(map(show.index, args)))
        case "vector_beta":
            return show.applied("B", entries(args[0]))
        case "polygamma" if args[0] == t.ONE:
            return show.applied(show.sign("ψ") + show.sign("′"), args[1:])
        case "polygamma":
            head = show.scripts(show.sign("ψ"), high=show.script.bracketed(args[0]))
            return show.applied(head, args[1:])
    return None


def _fits_above(show: Typesetter, exponent: Term) -> bool:
    """Whether e with a raised exponent is both legible and unmistakable."""
    size = unsigned(exponent) if is_negative(exponent) else exponent
    simple = isinstance(size, t.Div) and is_letter(size.top) and is_letter(size.bottom)
    taken = t.Sym("e") in exponent.free or "e" in show.notation.rename.values()
    return (simple or not is_tall(exponent)) and not taken


def _needs_no_brackets(argument: Term) -> bool:
    """Whether log x, log |A|, log B(a, b) or log p(θ) will do."""
    if isinstance(argument, Det | MultiGamma):
        return True
    if isinstance(argument, t.Call):
        return argument.name in ("gamma", "beta", "vector_beta", "binomial")
    return is_letter(argument) or isinstance(argument, q.Prob | q.Random | Density)
