"""Densities, probabilities and statistics of the model's variables."""

from collections.abc import Sequence
from fractions import Fraction

from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.quantities import STATISTICS, Chance, Law, Prob, Stat, at
from symbayes.model.terms import Sym, Term
from symbayes.printing import text
from symbayes.reader import customs
from symbayes.reader import syntax as s
from symbayes.reader.distributions import distribution
from symbayes.reader.meaning import Meaning, VectorFound
from symbayes.reader.places import as_value, conditions, inequalities, places, subject
from symbayes.reader.shapes import call_of, split_bar
from symbayes.reader.spans import ReadError
from symbayes.reader.vocabulary import INEQUALITIES
from symbayes.reader.written import Written, label, lone, written

_OF_ENTRIES = ("mean", "var", "sd", "mode", "median", "skewness", "kurtosis", "excess_kurtosis")
WITHOUT_ARGUMENT = (*_OF_ENTRIES, "entropy", "precision", "map")


def law(m: Meaning, node: s.Node) -> Law:
    """θ | y, or p(θ | y) where a distribution is expected."""
    node = s.inside(node) if isinstance(node, s.Fence) and node.opener != "|(" else node
    call = call_of(node)
    if call and (head := written(call[0])) and head.letter in ("p", "P", "f", "pi", "q", "Pr"):
        if not m.scope.knows(head.name) or isinstance(call[1], s.Listing) or lone(call[1]):
            node = call[1]
    of, given = split_bar(node)
    found = places(m, of)
    if len(found) != 1:
        raise ReadError("a distribution is read for one variable at a time", node.span)
    return Law(found[0].variable, conditions(m, given))


def probability(m: Meaning, head: Written, body: s.Node) -> Term:
    """p(θ | y), f_X(x), P(X = x), P(a < X < b) and pdf(X, x)."""
    of, given = split_bar(body)
    if any(isinstance(item, s.Chain) and INEQUALITIES & set(item.signs) for item in of) or any(
        isinstance(item, s.Chain) and item.signs == ("∈",) for item in of
    ):
        return Chance(inequalities(m, of), conditions(m, given))
    named, known = _subscript(m, head)
    if head.letter.lower() in ("pdf", "pmf", "density", "logpdf", "logpmf") and len(of) == 2:
        named, of = [m.whole(of[0])], of[1:]
    of, dist = _with_own_parameters(m, body, of, given)
    found = places(m, of, named)
    if dist and len(found) == 1:
        return Density(dist, found[0].value)
    return Prob(found, conditions(m, given, known))


def _with_own_parameters(
    m: Meaning, body: s.Node, of: list[s.Node], given: list[s.Node]
) -> tuple[list[s.Node], Dist | None]:
    """In f(x; b, a) or f(x, 2, 3), the value, and the distribution if it is not the model's."""
    variables = list(m.scope.variables.values())
    if len(variables) != 1 or variables[0].size or not variables[0].dist.family.name:
        return of, None
    dist, parameters = variables[0].dist, given or of[1:]
    if len(parameters) != len(dist.args) or len(of) != (1 if given else 1 + len(dist.args)):
        return of, None
    if any(isinstance(item, s.Chain) for item in (*of, *given)):
        return of, None
    args = tuple([m.scalar(item) for item in parameters])
    is_listed = "∣" in getattr(body, "signs", ()) and set(args) <= dist.free
    if args == dist.args or is_listed or set(args) == dist.free:
        swapped = args != dist.args and set(args) == set(dist.args) and not is_listed
        return of[:1], Dist(dist.family, args) if swapped else None
    return of[:1], Dist(dist.family, args)


def _subscript(m: Meaning, head: Written) -> tuple[list[Term], list[Term]]:
    """The variables that f_{X|Y} names. A subscript that names none, as in p₀, cannot be read."""
    if not head.parts:
        return [], []
    halves = split_bar(head.parts[0]) if len(head.parts) == 1 else (list(head.parts), [])
    named, known = ([m.whole(item) for item in half] for half in halves)
    if not all(map(m.scope.is_random, (*named, *known))):
        span = head.parts[0].span
        raise ReadError("this subscript names no random variable of the model", span)
    return named, known


def cumulative(m: Meaning, head: Written, body: s.Node, op: str = "≤") -> Term:
    """F(x), F_X(x) and cdf(X, x)."""
    of, given = split_bar(body)
    named, known = _subscript(m, head)
    if len(of) == 2:
        named, of = [m.whole(of[0])], of[1:]
    of, dist = _with_own_parameters(m, body, of, given)
    place, *others = places(m, of, named)
    if others:
        raise ReadError("a joint distribution function cannot be read", body.span)
    value = as_value(m, place.value)
    if dist:
        return Chance((t.Relation(op, customs.introduce(m.scope, dist), value),))
    return Chance((t.Relation(op, place.variable, value),), conditions(m, given, known))


def likelihood(m: Meaning, body: s.Node) -> Term:
    """L(θ) and L(θ | y), as p(y | θ). Authors scale them as they like."""
    of, given = split_bar(body)
    data = m.scope.seen()
    first, second = places(m, of), conditions(m, given)
    if not data:
        raise ReadError("a likelihood needs data with a distribution", body.span)
    if any(place.variable == data[0].variable for place in first):
        first, second = second, first
    return Prob(second or data, first)


def statistic(m: Meaning, name: str, head: Written, body: s.Node) -> Term:
    if name == "kl":
        return _divergence(m, body)
    of, given = split_bar(body)
    if name == "precision":
        return 1 / statistic(m, "var", head, body)
    if name == "map":
        seen = m.scope.seen()
        return _summary(m, "mode", (subject(m, of[0]),), conditions(m, given) or seen, body)
    if name == "entropy" and (dist := distribution(m, body)):
        return Stat(name, (dist,))
    if name == "mgf" and len(of) == 1:
        variable = (_subscript(m, head)[0] or [only_variable(m, body)])[0]
        return Stat(name, (variable, m.scalar(of[0])), conditions(m, given))
    arity = STATISTICS[name]
    if arity == 2 and len(of) == 1 and len(given) > 1 and isinstance(given[-1], s.Number):
        of, given = [*of, given[-1]], given[:-1]
    if name in ("interval", "hdi") and len(of) == 1:
        mass: Term = t.Num(Fraction(19, 20), "0.95")
        return Stat(name, (subject(m, of[0]), mass), conditions(m, given))
    if len(of) != arity:
        raise ReadError(
            f"{head.letter} takes {('one argument', 'two arguments')[arity - 1]}", body.span
        )
    known = conditions(m, given)
    if head.parts and (under := _under(m, head, of[0])) is not None:
        if isinstance(under, Stat):
            return under
        known += under
    if name in ("entropy", "mode", "median") and call_of(of[0]):
        inner = law(m, of[0])
        return _summary(m, name, (inner.of,), inner.given + known, body)
    args = [subject(m, of[0])]
    if arity == 2:
        last = of[1].items[1] if isinstance(of[1], s.Chain) else of[1]
        args.append(subject(m, last) if name in ("cov", "corr") else m.scalar(last))
    return _summary(m, name, tuple(args), known, body)


def _under(m: Meaning, head: Written, inside: s.Node) -> tuple[Term, ...] | Stat | None:
    """What the subscript of E says. It is passed over if it only names the variable."""
    (part, *_) = head.parts
    if isinstance(part, s.Chain) and part.signs == ("~",):
        part = part.items[1]
    call = call_of(part)
    name = lone(call[0] if call else part)
    if name in m.scope.laws:
        return _mean_under(m, m.scope.laws[name], call[1] if call else None, inside)
    of, given = split_bar(call[1] if call else part)
    if given:
        return conditions(m, given)
    if label(part).lower() in ("post", "posterior"):
        return m.scope.seen()
    averaged = [one.variable for one in places(m, of)] if call or name != "p" else []
    roots = [one.variable for one in m.scope.unknown()]
    if averaged and m.scope.data():
        m.guesses.append(f"the subscript {m.quote(part)} was taken to name what is averaged over")
        fixed = [one for one in roots if one not in averaged]
        note = f"the subscript {m.quote(part)} read as the value at which the mean is taken"
        return at(*(fixed or roots * m.choose("subscript", part.span, note)))
    return None


def _mean_under(m: Meaning, dist: Dist, point: s.Node | None, inside: s.Node) -> Stat:
    """E_{p(x)}[log x], where p is a named distribution: x becomes a variable of the model."""
    name = lone(point) if point else ""
    if not name or (name in m.scope.variables and m.scope.variables[name].dist != dist):
        raise ReadError("it is not clear which variable this averages over", inside.span)
    customs.introduce(m.scope, dist, name)
    return Stat("mean", (subject(m, inside),))


def _summary(
    m: Meaning, name: str, args: tuple[Term, ...], given: tuple[Term, ...], node: s.Node
) -> Term:
    first, known = args[0], at(*given)
    if not any(map(m.scope.is_random, args)) and (
        name != "mean" or not m.scope.random or isinstance(first, Sym)
    ):
        raise ReadError(f"no distribution is given for {m.quote(node)}", node.span)
    if isinstance(first, Sym) and first.name in m.scope.vectors and name in _OF_ENTRIES:
        if m.entry is not None and name == "mode":
            return t.Idx(Stat(name, args, known), m.entry)
        if m.entry is not None:
            return Stat(name, (first[m.entry],), known)
        if m.vectors != "whole":
            raise VectorFound("this is a vector, and a number is needed here", node.span)
    if name == "mode" and isinstance(first, t.Idx):
        note = "the mode of an entry read as that entry of the joint mode"
        if m.scope.joint_mode or m.choose("mode", None, note):
            return t.Idx(Stat(name, (first.base,), known), first.index)
    if name == "kurtosis" and m.choose("kurtosis", None, "kurtosis read as excess kurtosis"):
        name = "excess_kurtosis"
    return Stat(name, args, known)


def _divergence(m: Meaning, body: s.Node) -> Term:
    halves = s.divided(body, "‖")
    if len(halves) == 2 and isinstance(body, s.Listing):
        cut = len(halves[0])
        nodes = [s.sublist(body, 0, cut), s.sublist(body, cut, len(body.items))]
    else:
        nodes = list(s.listed(body))
    if len(nodes) != 2:
        raise ReadError("a divergence is between two distributions, as in KL(p ‖ q)", body.span)
    sides: list[Term] = []
    for node in nodes:
        call = call_of(node)
        named = m.scope.laws.get(lone(call[0])) if call else None
        sides.append(named or distribution(m, node) or law(m, node))
    return Stat("kl", tuple(sides))


def only_variable(m: Meaning, node: s.Node) -> Sym:
    """The variable that is meant where none is named."""
    scope = m.scope
    candidates = [one.symbol for one in (*scope.roots(), *scope.data())]
    if not candidates:
        raise ReadError("no distribution is given that this could be about", node.span)
    others = [f"{m.quote(node)} read as about {text(one)}" for one in candidates[1:]]
    chosen = candidates[m.choose("variable", None, *others)]
    if others:
        m.guesses.append(f"{m.quote(node)} was taken to be about {text(chosen)}")
    return chosen


def bare_statistic(m: Meaning, name: str, when: str, node: s.Node) -> Term:
    """ "Mode" or "posterior mean", with no argument."""
    seen = m.scope.seen()
    if when and m.scope.roots():
        variable = m.scope.roots()[0].symbol
    else:
        variable = only_variable(m, node)
    is_root = variable in [one.symbol for one in m.scope.roots()]
    after = when == "posterior" or name == "map"
    if seen and is_root and not when and not after:
        after = not m.choose("prior", None, f"{m.quote(node)} read as that of the prior")
    if when == "posterior" and not seen and len(m.scope.variables) > 1:
        raise ReadError("the model has no data for a posterior", node.span)
    if name == "precision":
        return 1 / _summary(m, "var", (variable,), seen if after else (), node)
    return _summary(m, "mode" if name == "map" else name, (variable,), seen if after else (), node)


def maximiser(m: Meaning, operator: s.Node, rest: Sequence[s.Node]) -> Term:
    """arg max of a density, or of its logarithm, is a mode."""
    body = m.scalar(s.row(list(rest))) if rest else None
    if isinstance(body, t.Call) and body == f.log(body.args[0]):
        body = body.args[0]
    below = operator.below if isinstance(operator, s.Script) else None
    if isinstance(body, Prob) and len(body.of) == 1:
        place = body.of[0]
        over = below.items[0] if isinstance(below, s.Chain) else below
        if over is None or m.whole(over) in (place.variable, place.value):
            return _summary(m, "mode", (place.variable,), body.given, operator)
    raise ReadError("arg max can be read only of a density, in its own variable", operator.span)
