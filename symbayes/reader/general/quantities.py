"""Densities, moments, entropies and divergences, as the head of a bracket names them.

Each density is read as `Under` its own letter. Which letters are one distribution comes later.
"""

from dataclasses import replace

from symbayes.model import functions as f
from symbayes.model import general as g
from symbayes.model import terms as t
from symbayes.model.parts import swapped, unique
from symbayes.model.quantities import At, Prob, Stat
from symbayes.model.substitution import replaced
from symbayes.model.terms import Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.general.events import (
    event,
    halves,
    is_lower,
    is_named_event,
    places,
    plain_symbol,
    split,
)
from symbayes.reader.general.state import State
from symbayes.reader.shapes import call_of
from symbayes.reader.spans import ReadError, Span
from symbayes.reader.vocabulary import GREEK, STATISTICS, key
from symbayes.reader.written import Written, label, lone, other_case, written

_MOMENTS = ("mean", "var", "sd", "cov", "corr")
_LETTERS = {
    "E": "mean",
    "V": "var",
    "H": "entropy",
    "I": "information",
    "MI": "information",
    "rho": "corr",
}
_FUNCTION_LETTERS = ("f", "g", "h", "phi", "psi", "varphi", "u", "T", "L", "ell", "delta")
_LATENT = ("z", "Z", "theta", "w")
USUAL = "p"


def _letter(head: Written) -> str:
    """The letter of a density, with p for each spelling of a probability."""
    is_usual = head.letter in ("p", "P") or STATISTICS.get(key(head.letter)) == "prob"
    return USUAL if is_usual else "q" if head.letter == "Q" else head.letter


def statistic_named(m: State, head: Written, body: s.Node | None) -> str:
    if head.stem.removesuffix("cal") != head.letter:
        return ""
    divided = isinstance(body, s.Listing) and "‖" in body.signs
    if key(head.name) in ("kl", "dkl", "kld") or (divided and head.letter in ("D", "K")):
        return "kl"
    letters = {other.name for other, _ in m.calls}
    if head.name == "D" and (head.is_squared or letters & {"E", "M", "Cov", "cov"}):
        return "var"  # for "dispersion"
    if head.name == "M" and "D" in letters:
        return "mean"
    name = STATISTICS.get(key(head.letter), "") if len(head.letter) > 1 else ""
    name = name or _LETTERS.get(head.letter, "")
    if head.letter == "rho" and not isinstance(body, s.Listing):
        return ""
    if name == "information":
        return name if isinstance(body, s.Listing) and {";", ",", ":"} & set(body.signs) else ""
    if head.name == "h" and body and _is_differential_entropy(m):
        return "entropy"
    return name if name in (*_MOMENTS, "entropy") else ""


def _is_differential_entropy(m: State) -> bool:
    """h is an entropy where it is only of capitals, and is conditional, joint or beside a log."""
    bodies = [body for head, body in m.calls if head.name == "h"]
    of_capitals = all(lone(x)[:1].isupper() for body in bodies for x in s.listed(body))
    has_log = any(s.is_name(node, "log", "ln") for node in m.nodes)
    has_mean = any(head.letter == "E" for head, _ in m.calls)
    is_joint = any(isinstance(body, s.Listing) for body in bodies)
    return of_capitals and (has_log or (is_joint and not has_mean))


def is_density(m: State, head: Written) -> bool:
    letter = _letter(head)
    if head.stem != head.letter and head.stem != "Pcal":
        return False  # p̃ and p* are seldom normalised.
    if letter in (USUAL, "q", "pi", "xi") or head.name in m.stated.densities:
        return head.letter != "Q" or not any(other.letter == "E" for other, _ in m.calls)
    if letter not in ("f", "g", "h", "m", "r", "k"):
        return False
    barred = {_letter(other) for other, body in m.calls if halves(body)[1]}
    if letter in barred or (letter == "f" and head.parts and label(head.parts[0])[:1].isupper()):
        return True
    if letter != "f":
        return letter in "ghm" and bool(barred & {"f", "pi", "xi"}) and not _has_moments(m)
    return _is_f_a_density(m)


def _is_f_a_density(m: State) -> bool:
    """A plain f is one if no other letter is, and it is of values beside a moment or a marginal."""
    if any(_letter(other) in (USUAL, "q", "pi") for other, _ in m.calls):
        return False
    own = [body for other, body in m.calls if other.letter == "f"]
    of_values = all(lone(x)[:1].islower() for body in own for x in s.listed(body))
    is_entropy = any(other.letter in ("H", "h") for other, _ in m.calls)
    joint_and_marginal = len({len(s.listed(body)) for body in own}) > 1
    return of_values and (joint_and_marginal or is_entropy or _has_moments(m))


def _has_moments(m: State) -> bool:
    return any(statistic_named(m, head, None) in _MOMENTS for head, _ in m.calls)


def called(m: State, head: Written, body: s.Node) -> Term | None:
    """The value of head(body), or None if the two are a product."""
    if name := statistic_named(m, head, body):
        return statistic(m, name, head, body)
    if key(head.name) in ("o", "odds") and head.name != "o" and not isinstance(body, s.Terms):
        chance = density(Written("P", "P"), body)
        return chance / (1 - chance)
    if head.stem == "M" and head.parts and any(x.isupper() for x in head.name[1:]):
        return Stat("mean", (f.exp(m.term(body) * m.term(s.row(list(head.parts)))),))
    if is_density(m, head):
        return density(head, body)
    if head.letter in _FUNCTION_LETTERS and not isinstance(body, s.Terms):
        if s.is_barred(body):
            raise ReadError(f"nothing says what {head.letter} is", body.span)
        return g.Applied(head.name, tuple([m.term(item) for item in s.listed(body)]))
    if not isinstance(body, s.Terms) and not call_of(body) and head.letter not in tuple("abcn"):
        raise ReadError(f"nothing says what {head.letter} is", body.span)
    return None


def density(head: Written, body: s.Node) -> g.Under:
    items = s.factors(body)
    if len(slashes := [n for n, x in enumerate(items) if s.is_sign(x, "/")]) == 1:  # P(A/B)
        sides = s.part_of(items, 0, slashes[0]), s.part_of(items, slashes[0] + 1)
        body = s.Listing(body.span, sides, ("∣",))
    of, given = map(places, halves(body))
    letter = _letter(head)
    if not head.parts:
        return g.Under(letter, Prob(of, given))
    named = [x for part in head.parts for x in s.listed(part)]
    if letter == USUAL and all(map(is_named_event, of)) and all(map(_is_event_letter, named)):
        known = [place for x in named for place in places(x)]  # P_B(A) is P(A | B).
        return g.Under(letter, Prob(of, (*given, *known)))
    both = (*of, *given)
    is_same = [
        lone(x).lower() == str(getattr(y.value, "name", "")).lower()
        for x, y in zip(named, both, strict=False)
    ]
    if not all(lone(x)[:1].isupper() for x in named) and not all(is_same):
        return g.Under(letter + head.name.removeprefix(head.stem), Prob(of, given))
    if len(named) > len(both) or len(named) < len(of) or any(x.variable != x.value for x in both):
        raise ReadError("this subscript does not match the arguments", head.parts[0].span)
    shown = [At(plain_symbol(x), y.value) for x, y in zip(named, both, strict=False)]
    shown += both[len(shown) :]
    return g.Under(letter, Prob(tuple(shown[: len(of)]), tuple(shown[len(of) :])))


def _is_event_letter(node: s.Node) -> bool:
    return bool(lone(node)) and is_named_event(event(node))


def statistic(m: State, name: str, head: Written, body: s.Node) -> Term:
    if name == "kl":
        first, second = _two_densities(m, body, "‖" if "‖" in s.signs_of(body) else ",")
        return _against(first, f.log(first / second))
    if name in ("entropy", "information"):
        if head.parts:
            raise ReadError("this subscript cannot be read", head.parts[0].span)
        return _entropy(m, body) if name == "entropy" else _information(m, body)
    of, given = halves(body)
    args = tuple([m.term(item) for item in split(of, ",")])
    if len(args) != (2 if name in ("cov", "corr") else 1):
        raise ReadError(f"{head.letter} has the wrong number of arguments", body.span)
    found = Stat(name, args, places(given))
    return _subscripted(m, found, head) if head.parts else found


def _subscripted(m: State, stat: Stat, head: Written) -> Term:
    """E_q, E_{q(z)} and E_{z ∼ q} are sums against a density. E_{X|Y} names its variables."""
    part, point = head.parts[0], None
    if len(head.parts) > 1:
        part = s.Listing(part.span, head.parts, (",",) * (len(head.parts) - 1))
    if isinstance(part, s.Listing) and isinstance(first := part.items[0], s.Related):
        raise ReadError("this subscript cannot be read", first.span)
    if s.relates(part, "~"):
        point, part = part.items
    if (weight := _density_named(m, part, point)) is not None:
        if stat.name != "mean" or stat.given:
            raise ReadError("only a plain mean is read under a named density", part.span)
        return _against(weight, stat.args[0])
    of, given = map(places, halves(part))
    names = [x.value.name for x in of if isinstance(x.value, Sym) and not is_lower(x.value)]
    twins: dict[Term, Term] = {Sym(other_case(name)): Sym(name) for name in names}
    args = tuple([swapped(arg, twins) for arg in stat.args])
    stat = replace(stat, args=args, given=unique(stat.given + given))
    m.averaged.append((stat, tuple([place.variable for place in of])))
    return stat


def _density_named(m: State, node: s.Node, point: s.Node | None = None) -> g.Under | None:
    """q(z), or a bare q with the arguments that it has elsewhere."""
    call = call_of(node)
    head = written(call[0] if call else node)
    if head is None or head.power or not (is_density(m, head) or (not call and head.name in "fg")):
        return None
    if call:
        return density(head, call[1])
    own = {
        body
        for other, body in m.calls
        if (_letter(other), other.parts) == (_letter(head), head.parts)
    }
    own = own or set(filter(None, [m.stated.densities.get(head.name)]))
    if point and len(own) != 1:
        own = {point}
    own = own or _likely_arguments(m, head, node)
    if len({label(body).lower() for body in own}) != 1:
        raise ReadError(f"it is not clear what {head.letter} is a density of", node.span)
    m.separate.add(_letter(head))
    return density(head, min(own, key=label))


def _likely_arguments(m: State, head: Written, node: s.Node) -> set[s.Node]:
    """What a density with no arguments anywhere may be of, to judge by the other densities."""
    bodies = {body for other, body in m.calls if is_density(m, other)}
    beside = {halves(body)[0] for other, body in m.calls if _letter(other) == "q"}
    latent = {x for body in bodies for x in s.listed(body) if lone(x) in _LATENT}
    beside = beside or (latent if _letter(head) == "q" and len(bodies) > 1 else set())
    return beside or bodies or ({s.Name(node.span, "x")} if not _has_moments(m) else set())


def _against(weight: g.Under, body: Term) -> Term:
    """The mean of the body under a density. X in it is the x of the density."""
    of = weight.density.of
    if any(not isinstance(place.value, g.SYMBOLS) for place in of):
        raise ReadError("a mean is taken over variables", Span(0, 0))
    twins: dict[Term, Term] = {
        Sym(other_case(x.value.name)): x.value for x in of if isinstance(x.value, Sym)
    }
    total = weight * replaced(body, twins)
    for place in reversed(of):
        total = g.Total(total, place)
    return total


def _two_densities(m: State, body: s.Node, sign: str) -> tuple[g.Under, Term]:
    parts = split(body, sign)
    if len(parts) == 2 and len(s.factors(parts[1])) > 2 and (own := _density_named(m, parts[0])):
        return own, m.term(parts[1])  # a product, as in KL(p(x, y) ‖ p(x) p(y))
    found = [_density_named(m, part) for part in parts]
    first, second = found[0], found[-1]
    if len(found) != 2 or first is None or second is None:
        raise ReadError("a divergence is between two densities, as in KL(q ‖ p)", body.span)
    if {x.value for x in first.density.of} != {x.value for x in second.density.of}:
        m.guesses.append("the two densities of a divergence are of different variables")
    return first, second


def _conditions(m: State, of: tuple[At, ...], node: s.Node | None) -> tuple[tuple[At, ...], ...]:
    """What an entropy is given, and the part of that which it is not averaged over."""
    given = places(node)
    lower = all(is_lower(place.variable) for place in of)
    fixed = [x for x in given if x.variable != x.value or (is_lower(x.variable) and not lower)]
    greek = any(getattr(g.root_of(place.variable), "name", "") in GREEK for place in of)
    if lower and greek and len(fixed) < len(given):
        m.guesses.append("a conditional entropy was taken to be averaged over its condition")
    return given, tuple(fixed)


def _variables(node: s.Node) -> tuple[At, ...]:
    found = places(node)
    if any(x.variable != x.value or not isinstance(x.value, g.SYMBOLS) for x in found):
        raise ReadError("variables are needed here", node.span)
    return found


def _entropy(m: State, body: s.Node) -> Term:
    parts = split(body, ",")
    if (own := _density_named(m, parts[0])) is not None:
        first, second = _two_densities(m, body, ",") if parts[1:] else (own, own)
        return -_against(first, f.log(second))
    of, condition = halves(body)
    given, fixed = _conditions(m, variables := _variables(of), condition)
    return -Stat("mean", (f.log(Prob(variables, given)),), fixed)


def _information(m: State, body: s.Node) -> Term:
    of, *condition = split(body, "∣")
    sides = split(of, ";", ":") if {";", ":"} & set(s.signs_of(of)) else split(of, ",")
    if len(sides) != 2 or len(condition) > 1:
        raise ReadError("a mutual information is written I(X; Y)", body.span)
    x, y = map(_variables, sides)
    given, fixed = _conditions(m, x, condition[0] if condition else None)
    ratio = t.Div(Prob(x + y, given), Prob(x, given) * Prob(y, given))
    return Stat("mean", (f.log(ratio),), fixed)
