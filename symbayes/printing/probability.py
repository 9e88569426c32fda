"""Distributions, their supports and the quantities of a model."""

from symbayes.model import quantities as q
from symbayes.model import supports as s
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist, Family
from symbayes.model.shapes import is_scalar
from symbayes.model.terms import Term
from symbayes.printing.general import general
from symbayes.printing.levels import entries
from symbayes.printing.names import DATA
from symbayes.printing.phrases import Run
from symbayes.printing.typesetter import Typesetter

_STATISTICS = {
    "var": "Var", "sd": "SD", "cov": "Cov", "corr": "Corr", "skewness": "Skew",
    "kurtosis": "Kurt", "excess_kurtosis": "ExKurt", "kl": "KL", "hdi": "HDI",
}  # fmt: skip
_MOMENTS = frozenset({"mean", "var", "sd", "cov", "corr"})


def family_name(show: Typesetter, family: Family) -> str:
    return show.sign("𝒩") if family.name == "N" else show.word(family.name)


def distribution(show: Typesetter, term: Dist | Density) -> str:
    dist = term.dist if isinstance(term, Density) else term
    family = dist.family
    if not family.name:
        return show(dist.density(term.at if isinstance(term, Density) else family.variable))
    head = family_name(show, family)
    args = [shown for arg in dist.args for shown in entries(arg)]
    if isinstance(term, Dist):
        return show.applied(head, args)
    inside = f"{show.listed(entries(term.at))} {show.sign('∣')} {show.listed(args)}"
    return head + show.fence(inside, "()", [term])


def support(show: Typesetter, term: s.Support) -> str:
    match term:
        case s.Interval(low, high):
            return show.applied("", [low, high])
        case s.Integers(low, high):
            return show.applied("", [low, None] if high == t.INF else [low, None, high], "{}")
    return show.prose({s.Simplex: "the simplex", s.Counts: "counts"}.get(type(term), "any"))


def quantity(show: Typesetter, term: Term) -> str:
    match term:
        case q.At(t.Sym(name), t.Sym(same)) if name == same == show.notation.data:
            return show.name(DATA)
        case q.At(t.Relation() as inequality):
            return show(inequality)
        case q.Label(name):
            return show(t.Sym(name))
        case q.Named():
            return _named(show, term)
        case q.At(variable, value):
            left, right = show(variable), show(value)
            return left if left == right else f"{left} = {right}"
        case q.Law(t.Vec(items), given) if given:
            return show.conditioned(show.listed(items), given)
        case q.Law(of, given):
            return show.conditioned(show(of), given)
        case q.Prob(of, given):
            is_chance = all(isinstance(place.variable, q.Label) for place in of)
            return ("P" if is_chance else show.notation.density) + show.fence(
                show.conditioned(show.listed(of), given), "()", [term]
            )
        case q.Chance(event, given):
            return "P" + show.fence(show.conditioned(_event(show, event), given), "()", [term])
        case q.Stat():
            return _statistic(show, term)
    return general(show, term)


def _named(show: Typesetter, term: q.Named) -> str:
    """I(θ) or Jeffreys(θ). With no arguments, the head is the name of a symbol."""
    if not term.args:
        return show(t.Sym(term.head))
    head = show(t.Sym(term.head)) if term.head[1:2] in "_" else show.word(term.head)
    return head + show.fence(show.listed(term.args), "()", term.args)


def _event(show: Typesetter, event: tuple[t.Relation, ...]) -> str:
    """Inequalities, run together as a < X < b where they allow it."""
    rising = len(event) == 2 and {event[0].op, event[1].op} <= {"<", "≤"}
    if rising and event[0].right == event[1].left:
        return show(Run(event))
    return show.listed(event)


def _statistic(show: Typesetter, stat: q.Stat) -> str:
    name, args, style = stat.name, stat.args, show.notation.brackets
    head, inside = show.word(_STATISTICS.get(name, name)), show.listed(args)
    if name == "mean":
        head = show.expectation()
    elif name == "var" and not is_scalar(args[0]):
        head = show.word(_STATISTICS["cov"])
    elif name == "entropy":
        head = "H"
    elif name == "mgf":
        head, inside = show.scripts("M", show.script(args[0])), show(args[1])
    elif name in ("quantile", "interval", "hdi"):
        inside = f"{show.conditioned(show(args[0]), stat.given)}, {show(args[1])}"
        return head + show.fence(inside, "()", [stat])
    elif name == "kl":
        sides = [q.Prob(q.at(a.of), a.given) if isinstance(a, q.Law) else a for a in args]
        inside = f" {show.sign('‖')} ".join(map(show, sides))
    square = name in _MOMENTS and (style == "square" or (style, name) == ("mixed", "mean"))
    return head + show.fence(show.conditioned(inside, stat.given), "[]" if square else "()", [stat])
