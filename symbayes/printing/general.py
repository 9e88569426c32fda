"""Events, sums over a variable and the other terms of the rules of probability."""

from symbayes.model import general as g
from symbayes.model import terms as t
from symbayes.model.quantities import At
from symbayes.model.terms import Term
from symbayes.printing.levels import Level
from symbayes.printing.typesetter import Typesetter

_COMMANDS = {"∪": r"\cup", "∩": r"\cap", "¬": r"\neg ", "⊥": r"\perp", "∅": r"\emptyset"}
_COMMANDS |= {"⋃": r"\bigcup", "⋂": r"\bigcap"}


def _sign(show: Typesetter, sign: str) -> str:
    return sign if show.sign("∑") == "∑" else _COMMANDS[sign]


def _event(show: Typesetter, event: Term) -> str:
    """An event as an operand, in brackets unless it is a name or a complement."""
    is_name = isinstance(event, At) and event.variable == event.value
    return show(event) if is_name or isinstance(event, g.Not) else show.bracketed(event)


def general(show: Typesetter, term: Term) -> str:
    match term:
        case g.AnyOf(()):
            return _sign(show, "∅")
        case g.Not(event):
            return _sign(show, "¬") + _event(show, event)
        case g.AnyOf((t.Sum() as run,)) | g.AllOf((t.Sum() as run,)):
            sign = _sign(show, "⋃" if isinstance(term, g.AnyOf) else "⋂")
            ends = show.script(t.equals(run.var, run.low)), show.script(run.high)
            return f"{show.scripts(sign, *ends)} {_event(show, run.body)}"
        case g.AnyOf(events) | g.AllOf(events):
            sign = _sign(show, "∪" if isinstance(term, g.AnyOf) else "∩")
            return f" {sign} ".join(_event(show, one) for one in events)
        case g.Under(name, density):
            inside = show.conditioned(show.listed(density.of), density.given)
            return show(t.Sym(name)) + show.fence(inside, "()", [])
        case g.Total(body, place, True):
            inside = show.at_least(Level.OPERATOR, body)
            return f"{show.sign('∫')} {inside}{show.sign(' ')}d{show(place.value)}"
        case g.Total(body, place):
            sign = show.scripts(show.sign("∑"), show.script(place.value))
            return f"{sign} {show.at_least(Level.OPERATOR, body)}"
        case g.Applied(name, args):
            return show.applied(show(t.Sym(name)), args)
        case g.Entries(root, low, high, ()):
            return show.listed([root[low], None, root[high]])
        case g.Entries(root, _, _, skip):
            return show.symbol(root, show.sign("−") + ",".join(map(show.index, skip)))
        case g.Independent(groups, given):
            sides = [
                show.listed(x.items) if not x.items[1:] else show.applied("", x.items)
                for x in groups
            ]
            return show.conditioned(f" {_sign(show, '⊥')} ".join(sides), given)
    raise TypeError(f"cannot print a {type(term).__name__}")
