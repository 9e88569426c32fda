"""Distributions, densities and probabilities of the model's variables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.parts import unique
from symbayes.model.quantities import Chance, Law, Prob, Stat, at
from symbayes.model.terms import Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.shapes import call_of, density_head, split_bar
from symbayes.reader.spans import ReadError
from symbayes.reader.terms import arrays, conventional_symbols
from symbayes.reader.terms.components import in_component
from symbayes.reader.terms.conditioning import conditions, is_own_letter, moved, new_draws, places
from symbayes.reader.terms.curvature import normal_approximation
from symbayes.reader.terms.distributions import named
from symbayes.reader.terms.events import (
    alternatives,
    as_value,
    given_data,
    inequalities,
    is_apart,
    other_events,
    split_events,
)
from symbayes.reader.terms.joint_families import applied_name
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.points import at_point
from symbayes.reader.written import Written, label, lone, other_case, written


def law(m: Meaning, node: s.Node) -> Law:
    """θ | y, or p(θ | y) where a distribution is expected."""
    node = s.inside(node) if isinstance(node, s.Fence) and node.opener != "|(" else node
    (shown, known), node = _without_density(m, node)
    of, given = split_bar(node)
    if shares := arrays.vector_of_shares(m, of):
        return Law(shares, given_data(m, given, known))
    if len(of) == 1 and all(map(written, items := s.listed(s.inside(of[0])))):
        of = list(items)
    taken = places(m, of, shown)
    for value in (place.value for place in taken if isinstance(place.value, Sym)):
        if m.scope.twin(value.name) and not is_own_letter(m.scope, value):
            raise ReadError(f"no distribution is given for {m.quote(*of)}", node.span)
    values = given_data(m, given, known)
    found = [place.variable for place in new_draws(m, taken, values)]
    if len(found) != 1 and not all(isinstance(one, Sym) for one in found):
        raise ReadError("a joint distribution is read only of whole variables", node.span)
    asked = found[0] if len(found) == 1 else t.Vec(tuple(found))
    return cast(Law, arrays.with_rest(m.scope, Law(asked, values)))


def _without_density(m: Meaning, node: s.Node) -> tuple[tuple[list[Term], list[Term]], s.Node]:
    """What the subscript of p(θ | y) names, and the inside of its brackets."""
    call = call_of(node)
    if call and density_head(node) and (isinstance(call[1], s.Listing) or lone(call[1])):
        return subscript(m, written(call[0]) or Written("p", "p")), call[1]
    return ([], []), node


def probability(m: Meaning, head: Written, body: s.Node) -> Term:
    """p(θ | y), f_X(x), P(X = x), P(a < X < b) and pdf(X, x)."""
    if "‖" in s.signs_of(body):
        raise ReadError("‖ may be a bar or “or” here; write | or a sum of chances", body.span)
    if ":" in s.signs_of(body) and split_events(s.listed(body))[1]:
        raise ReadError("a colon may be a bar or “and” here; write | or a comma", body.span)
    of, given = split_bar(body)
    if rival := next((x for x in m.scope.labels if x.partition("_")[2] == head.low != ""), None):
        head, given = replace(head, parts=()), [*given, s.Name(body.span, rival)]  # m₁(y)
    elif given and any(Sym(head.low) == one.count for one in m.scope.stated()):
        head = replace(head, parts=())  # The n of fₙ(x | θ) only counts the draws.
    shown, known = subscript(m, head)
    if len(of) == 1 and (same := _are_equal(m, of[0])):
        return Stat("mean", (same,), given_data(m, given))
    if split_events(of)[1]:
        m.doubts += other_events(m, body)
        return _of_events(m, of, given, [*shown, *known])
    if _is_parameter_of(m, shown, of):
        return at_point(m, head, of, Prob(places(m, of), conditions(m, given) + at(*shown)))
    if head.letter.lower() in ("pdf", "pmf", "density", "logpdf", "logpmf") and len(of) == 2:
        shown, of = [m.whole(of[0])], of[1:]
    _adopt_dummy(m, [*of, *given])
    of, dist = _with_own_parameters(m, body, of, given)
    found = places(m, of, shown)
    if dist and len(found) == 1:
        return Density(dist, found[0].value)
    if len(found) == len(of) and not shown:
        found = tuple([moved(m, *pair) for pair in zip(of, found, strict=True)])
    values = given_data(m, given, known)
    if any(x.variable == y.variable and x.value != y.value for x in found for y in values):
        raise ReadError("one variable has two values here, before and after the bar", body.span)
    density = Prob(new_draws(m, found, values), values)
    return at_point(m, head, of, in_component(m, density, given) if found else density)


def _of_events(
    m: Meaning, of: Sequence[s.Node], given: Sequence[s.Node], below: Sequence[Term]
) -> Term:
    """The chance of inequalities. `below` are the symbols in the subscript of the P."""
    events = split_events(given)[1]
    given, events = (given, []) if is_apart(m, events, of) else split_events(given)
    cases, sure = alternatives(m, of), inequalities(m, events)
    fixed = [one for one in below if not any(one.free <= e.free for e in cases[0])]
    values = unique((*given_data(m, given), *at(*fixed)))
    whole = t.add(*[Chance((*event, *sure), values) for event in cases])
    return whole / Chance(sure, values) if sure else whole


def _are_equal(m: Meaning, node: s.Node) -> Term | None:
    """The indicator of z₁ = z₂, for two draws of a category."""
    ends = [written(side) for side in node.items] if s.relates(node, "=") else [None]
    if not all(one and one.parts and m.scope.categories(Sym(one.stem)) for one in ends):
        return None
    return f.indicator(t.equals(*map(m.scalar, node.children())))


def _is_parameter_of(m: Meaning, shown: list[Term], of: Sequence[s.Node]) -> bool:
    """Whether the subscript of p_θ(y) is a parent of the variable in the brackets."""
    name = lone(of[0].items[0] if isinstance(of[0], s.Related) else of[0])
    variable = m.scope.variables.get(name) or m.scope.variables.get(name and other_case(name))
    return bool(variable and shown and m.scope.reach(variable.dist).issuperset(shown))


def _adopt_dummy(m: Meaning, nodes: Sequence[s.Node]) -> None:
    """In ∫ p(y | t) p(t) dt, the t is a value of the only unknown."""
    scope, names = m.scope, [lone(node) for node in nodes]
    if not m.bound or (dummy := m.bound[-1]) not in names or len(roots := scope.roots()) != 1:
        return
    unknown = roots[0].symbol.name
    is_new = dummy not in scope.random and not scope.twin(dummy)
    if is_new and unknown not in names and not roots[0].size:
        scope.letters[dummy] = unknown


def _with_own_parameters(
    m: Meaning, body: s.Node, of: list[s.Node], given: list[s.Node]
) -> tuple[list[s.Node], Dist | None]:
    """In f(x; b, a) or f(x, 2, 3), the value, and the distribution if it is not the model's."""
    variables = m.scope.stated()
    if len(variables) != 1 or variables[0].size or not variables[0].dist.family.name:
        return of, None
    dist, parameters = variables[0].dist, given or of[1:]
    if len(parameters) != len(dist.args) or len(of) != (1 if given else 1 + len(dist.args)):
        return of, None
    if any(isinstance(item, s.Related) or lone(item) in m.scope.labels for item in (*of, *given)):
        return of, None
    args = tuple([m.scalar(item) for item in parameters])
    after_bar = "∣" in s.signs_of(body)
    if after_bar and any(isinstance(arg, Sym) and arg not in dist.free for arg in args):
        m.guesses.append(f"{m.quote(*parameters)} were taken for the parameters")
    # After a bar, the model's own parameters may be listed in any order.
    is_same = args == dist.args or (after_bar and set(args) <= dist.free)
    is_same |= set(args) == dist.free != set(dist.args)
    return of[:1], None if is_same else Dist(dist.family, args)


def subscript(m: Meaning, head: Written) -> tuple[list[Term], list[Term]]:
    """The variables that f_{X|Y} names. A subscript that names none, as in p₀, cannot be read."""
    if not head.parts:
        return [], []
    if all(_is_remark(m, part) or label(part) in m.scope.density_labels for part in head.parts):
        return [], []
    if head.stem in ("P", "Pr") and all(is_parameter(m, part) for part in head.parts):
        return [], []
    halves = split_bar(head.parts[0]) if len(head.parts) == 1 else (list(head.parts), [])
    shown, known = ([m.whole(item) for item in half] for half in halves)
    shown, known = ([_variable(m, one) for one in half] for half in (shown, known))
    if not all(map(m.scope.is_random, (*shown, *known))):
        span = head.parts[0].span
        raise ReadError("this subscript names no random variable of the model", span)
    return shown, known


def is_parameter(m: Meaning, node: s.Node) -> bool:
    """Whether a subscript only recalls a parameter with no prior, as in E_θ[X] and P_θ(X > 0)."""
    shown = written(node)
    if shown is None or not (shown.power is None or shown.is_squared):
        return False
    return Sym(shown.name) in m.scope.parameters() and not m.scope.is_random(Sym(shown.name))


def _variable(m: Meaning, shown: Term) -> Term:
    """X, for the x in a subscript."""
    if isinstance(shown, Sym) and other_case(shown.name) in m.scope.random:
        return Sym(m.scope.twin(shown.name) or shown.name)
    return shown


def _is_remark(m: Meaning, part: s.Node) -> bool:
    """Whether a subscript only repeats the family or a parameter of the only variable."""
    symbol, variables = written(part), m.scope.stated()
    if symbol is None or len(variables) != 1:
        return False
    dist = variables[0].dist
    return Sym(symbol.name) in dist.free or dist.family in named(m.scope, symbol)


def cumulative(m: Meaning, head: Written, body: s.Node, op: str = "≤") -> Term:
    """F(x), F_X(x) and cdf(X, x)."""
    of, given = split_bar(body)
    shown, known = subscript(m, head)
    if len(of) == 2:
        shown, of = [m.whole(of[0])], of[1:]
    of, dist = _with_own_parameters(m, body, of, given)
    if not shown and len(stated := m.scope.stated()) == 1 and is_parameter(m, of[0]):
        shown = [stated[0].symbol]  # F(μ) is at a parameter, where p(μ) would be its prior.
    place, *others = places(m, of, shown)
    if others:
        raise ReadError("a joint distribution function cannot be read", body.span)
    if lone(of[0])[:1].isupper() and m.scope.is_random(place.value):
        raise ReadError("a distribution function at a random point cannot be read", body.span)
    value = as_value(m, place.value)
    if dist:
        return Chance((t.Relation(op, conventional_symbols.introduce(m.scope, dist), value),))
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


def approximation(m: Meaning, node: s.Node) -> Term | None:
    """NormalApprox(θ | y), if the node is that."""
    name, body = applied_name(node) or ("", node)
    if name not in ("normalapprox", "normalapproximation", "laplaceapprox", "laplaceapproximation"):
        return None
    return normal_approximation(m, law(m, body), node)
