"""Means, modes, divergences and the other summaries of a distribution."""

from collections.abc import Sequence
from fractions import Fraction

from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Dist
from symbayes.model.quantities import STATISTICS, Chance, Prob, Stat, at
from symbayes.model.terms import Sym, Term
from symbayes.printing import text
from symbayes.reader import syntax as s
from symbayes.reader.shapes import call_of, split_bar
from symbayes.reader.spans import ReadError
from symbayes.reader.terms import conventional_symbols
from symbayes.reader.terms.conditioning import conditions, places, subject
from symbayes.reader.terms.constants import without_constant
from symbayes.reader.terms.distributions import distribution
from symbayes.reader.terms.estimates import most_likely
from symbayes.reader.terms.events import inequalities, split_events
from symbayes.reader.terms.meaning import Meaning, VectorFound
from symbayes.reader.terms.quantities import law, subscript
from symbayes.reader.vocabulary import USUAL_VARIABLES
from symbayes.reader.written import Written, label, lone, names_in

_OF_ENTRIES = ("mean", "var", "sd", "mode", "median", "skewness", "kurtosis", "excess_kurtosis")
WITHOUT_ARGUMENT = (*_OF_ENTRIES, "entropy", "precision", "map")


def statistic(m: Meaning, name: str, head: Written, body: s.Node) -> Term:
    found = _statistic(m, name, head, body)
    if (
        m.log_base
        and name in ("entropy", "kl")
        and not m.choose("unit", None, f"{head.letter} read in nats")
    ):
        m.notes.append(f"{head.letter} is in the unit of the logarithm to base {m.log_base}")
        return found / f.log(m.log_base)
    return found


def _statistic(m: Meaning, name: str, head: Written, body: s.Node) -> Term:
    if name == "kl":
        return _divergence(m, body)
    of, given = split_bar(body)
    given, events = split_events(given)
    if events:
        return _given_event(m, name, of, given, events)
    if name == "entropy" and len(of) == 2:
        return _entropy_of_two(m, of, given, body)
    if name == "precision":
        return 1 / statistic(m, "var", head, body)
    if name == "map":
        seen = m.scope.seen()
        return _summary(m, "mode", (subject(m, of[0]),), conditions(m, given) or seen, body)
    if name == "entropy" and (dist := distribution(m, body)):
        return Stat(name, (dist,))
    if name == "mgf" and len(of) == 1:
        variable = (subscript(m, head)[0] or [only_variable(m, body)])[0]
        return Stat(name, (variable, m.scalar(of[0])), conditions(m, given))
    arity = STATISTICS[name]
    if (
        name == "cov"
        and len(of) == 1
        and len(pair := s.factors(of[0])) == 2
        and all(map(lone, pair))
    ):
        of = list(pair)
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
        known += at(*under)
    if name in ("entropy", "mode", "median") and call_of(of[0]):
        inner = law(m, of[0])
        return _summary(m, name, (inner.of,), inner.given + known, body)
    args = [subject(m, of[0])]
    if arity == 2:
        last = of[1].items[1] if isinstance(of[1], s.Chain) else of[1]
        args.append(subject(m, last) if name in ("cov", "corr") else m.scalar(last))
    return _summary(m, name, tuple(args), known, body)


def _given_event(
    m: Meaning, name: str, of: list[s.Node], given: list[s.Node], events: list[s.Node]
) -> Term:
    """E[g | A] is E[g · 1(A)]/P(A)."""
    if name not in ("mean", "var") or len(of) != 1:
        raise ReadError("only a mean or a variance can be taken given an event", events[0].span)
    value, event, known = subject(m, of[0]), inequalities(m, events), conditions(m, given)

    def mean(body: Term) -> Term:
        return Stat("mean", (t.mul(body, *map(f.indicator, event)),), known) / Chance(event, known)

    return mean(value) if name == "mean" else mean(value**2) - mean(value) ** 2


def _entropy_of_two(m: Meaning, of: list[s.Node], given: list[s.Node], body: s.Node) -> Term:
    """The cross-entropy of two distributions, or the joint entropy of two variables."""
    if (first := distribution(m, of[0])) and not given:
        return Stat("entropy", (first,)) + _divergence(m, body)
    known = conditions(m, given)
    return -Stat("mean", (f.log(Prob(places(m, of), known)),), known)


def _under(m: Meaning, head: Written, inside: s.Node) -> tuple[Term, ...] | Stat | None:
    """What the subscript of E says. It is passed over if it only names the variable."""
    (part, *_) = head.parts
    point: s.Node | None = None
    if isinstance(part, s.Chain) and part.signs == ("~",):
        point, part = part.items
    call = call_of(part)
    name = lone(call[0] if call else part)
    if dist := m.scope.laws.get(name):
        return _mean_under(m, dist, point or (call[1] if call else None), inside)
    if not (call and s.is_barred(call[1])) and (dist := distribution(m, part)):
        return _mean_under(m, dist, point, inside)
    if name in ("p", "q", "f", "pi") and not call and not m.scope.knows(name):
        m.guesses.append(f"{m.quote(part)} was taken for the model's own distribution")
        return None
    of, given = split_bar(call[1] if call else part)
    if given:
        return conditions(m, given)
    if label(part).lower() in ("post", "posterior"):
        return m.scope.seen()
    averaged = [one.variable for one in places(m, of)]
    roots = [one.variable for one in m.scope.unknown()]
    if averaged and m.scope.data():
        m.guesses.append(f"the subscript {m.quote(part)} was taken to name what is averaged over")
        fixed = [one for one in roots if one not in averaged]
        note = f"the subscript {m.quote(part)} read as the value at which the mean is taken"
        return at(*(fixed or roots * m.choose("subscript", part.span, note)))
    return None


def _mean_under(m: Meaning, dist: Dist, point: s.Node | None, inside: s.Node) -> Stat:
    """E_{p(x)}[log x], where p is a named distribution: x becomes a variable of the model."""
    shown = names_in(inside) - {symbol.name for symbol in dist.free} - m.scope.laws.keys()
    usual = [name for name in ("X", "Y", *USUAL_VARIABLES) if name in shown]
    name = lone(point) if point else usual[0] if len(usual) == 1 else ""
    if not name or (name in m.scope.variables and m.scope.variables[name].dist != dist):
        raise ReadError("it is not clear which variable this averages over", inside.span)
    conventional_symbols.introduce(m.scope, dist, name)
    return Stat("mean", (subject(m, inside),))


def _summary(
    m: Meaning, name: str, args: tuple[Term, ...], given: tuple[Term, ...], node: s.Node
) -> Term:
    first, known = args[0], at(*given)
    is_random = any(map(m.scope.is_random, args if name in ("cov", "corr") else args[:1]))
    is_constant = name == "mean" and bool(m.scope.random) and not isinstance(first, Sym)
    if not is_random and not is_constant:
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
        shown = m.scope.laws.get(lone(call[0])) if call else None
        sides.append(shown or distribution(m, node) or law(m, node))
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
    """A word such as "Mode" or "posterior mean", with no argument."""
    seen = m.scope.seen()
    variable = m.scope.roots()[0].symbol if when and m.scope.roots() else only_variable(m, node)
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
    """arg max of a density or its logarithm is a mode, and that of a likelihood is the estimate."""
    body = without_constant(m.scalar(s.row(list(rest)))) if rest else None
    if isinstance(body, t.Call) and body == f.log(body.args[0]):
        body = without_constant(body.args[0])
    below = operator.below if isinstance(operator, s.Script) else None
    over = below and m.whole(below.items[0] if isinstance(below, s.Chain) else below)
    if isinstance(body, Prob) and len(body.of) == 1:
        place = body.of[0]
        if over in (None, place.variable, place.value):
            return _summary(m, "mode", (place.variable,), body.given, operator)
    if isinstance(over, Sym) and over.name in m.scope.variables:
        is_likelihood = body == Prob(m.scope.seen(), at(over))
        if is_likelihood and (found := most_likely(m.scope, over.name)):
            return _summary(m, "mode", found.args, found.given, operator)
    raise ReadError("arg max can be read only of a density or a likelihood", operator.span)
