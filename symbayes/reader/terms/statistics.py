"""Means, modes, divergences and the other summaries of a distribution."""

import re
from collections.abc import Sequence
from fractions import Fraction

from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.quantities import STATISTICS, Chance, Prob, Stat, at, randoms
from symbayes.model.terms import Sym, Term
from symbayes.printing import text
from symbayes.reader import algebra
from symbayes.reader import syntax as s
from symbayes.reader.shapes import DENSITY_LETTERS, call_of, density_head, split_bar
from symbayes.reader.spans import ReadError
from symbayes.reader.terms import conventional_symbols
from symbayes.reader.terms.approximations import mean_under, only_factor
from symbayes.reader.terms.conditioning import conditions, listed_values, places, subject
from symbayes.reader.terms.constants import without_constant
from symbayes.reader.terms.decisions import best_value
from symbayes.reader.terms.distributions import distribution
from symbayes.reader.terms.estimates import most_likely, observations
from symbayes.reader.terms.events import given_data, inequalities, is_apart, split_events
from symbayes.reader.terms.meaning import Meaning, VectorFound
from symbayes.reader.terms.quantities import is_parameter, law, subscript
from symbayes.reader.vocabulary import USUAL_VARIABLES, key
from symbayes.reader.written import Written, label, lone, names_in, written

_OF_ENTRIES = ("mean", "var", "sd", "mode", "median", "skewness", "kurtosis", "excess_kurtosis")
_SUBSCRIPTED = (*_OF_ENTRIES, "entropy", "precision", "mgf", "cov", "corr")
_LEVEL = re.compile(r"[pqu]|tau|probs?|level|mass|conf\w*|cred\w*|hdi_prob")
_OVER_DATA = "arg max read as over the data"
WITHOUT_ARGUMENT = (*_OF_ENTRIES, "entropy", "precision", "map")


def statistic(m: Meaning, name: str, head: Written, body: s.Node) -> Term:
    found = _statistic(m, name, head, body)
    has_unit = m.log_base and name in ("entropy", "kl")
    if has_unit and not m.choose("unit", None, f"{head.letter} read in nats"):
        m.notes.append(f"{head.letter} is in the unit of the logarithm to base {m.log_base}")
        return found / f.log(m.log_base)
    return found


def _statistic(m: Meaning, name: str, head: Written, body: s.Node) -> Term:
    if found := mean_under(m, head.parts, body, name):
        return found
    of, given = split_bar(body)
    is_data = name not in ("mean", "var") or is_apart(m, split_events(given)[1], of)
    is_data &= name != "mean" or s.signs_of(body)[:1] != (";",)
    given, events = (given, []) if is_data else split_events(given)
    is_plain = name not in _SUBSCRIPTED or events or (name == "entropy" and len(of) == 2)
    if is_plain and head.low.upper() not in ("", name.upper()):
        raise ReadError(f"this subscript on {head.letter} cannot be read", head.parts[0].span)
    is_partial = events and name == "mean" and not given and s.signs_of(body)[0] == ";"
    if is_partial and not m.choose("partial mean", None, "the semicolon read as a bar"):
        tests = map(f.indicator, inequalities(m, events))
        return Stat(name, (t.mul(subject(m, of[0]), *tests),))
    if events:
        return _given_event(m, name, of, given, events)
    return _irregular(m, name, head, body) or _of_arguments(m, name, head, body)


def _irregular(m: Meaning, name: str, head: Written, body: s.Node) -> Term | None:
    """A statistic that is another one in disguise, or whose brackets do not hold its variable."""
    of, given = split_bar(body)
    match name, len(of):
        case "kl", _:
            return _divergence(m, body)
        case "precision", _:
            return 1 / statistic(m, "var", head, body)
        case "entropy", 2:
            return _entropy_of_two(m, of, given, body)
        case "entropy", _ if not head.parts and (dist := _named_law(m, body)):
            return Stat(name, (dist,))
        case "map", 1:
            seen = m.scope.seen()
            return _summary(m, "mode", (subject(m, of[0]),), conditions(m, given) or seen, body)
        case "mgf", 1:
            shown, known = subscript(m, head)
            variable, *others = shown or [only_variable(m, body)]
            if others:
                raise ReadError("a joint generating function cannot be read", body.span)
            return Stat(name, (variable, m.scalar(of[0])), conditions(m, given) + at(*known))
    return None


def composite(m: Meaning, head: Written, body: s.Node) -> Term | None:
    """CV(X), the mutual information I(X; Y), and the bias and mean squared error of an estimate."""
    word, (of, given) = key(head.name), split_bar(body)
    if head.name in ("I", "MI") and s.signs_of(body) == (";",):
        one, other = (subject(m, node) for node in s.listed(body))
        if not all(map(m.scope.is_random, (one, other))):
            return None
        left = Stat("mean", (Stat("entropy", (one,), at(other)),))
        return (Stat("entropy", (one,)) - left) / (f.log(m.log_base) if m.log_base else t.ONE)
    if word == "cv" and len(of) == 1:
        return statistic(m, "sd", head, body) / statistic(m, "mean", head, body)
    shown = written(body)
    if word not in ("mse", "bias") or not shown or not shown.is_marked or given:
        return None
    estimate, target = subject(m, body), m.term(s.Name(body.span, shown.letter))
    if shown.power or not m.scope.is_random(estimate) or not m.scope.knows(shown.letter):
        return None
    fixed = at(target) if m.scope.is_random(target) else ()
    error = estimate - target
    return Stat("mean", (error if word == "bias" else error**2,), fixed)


def _of_arguments(m: Meaning, name: str, head: Written, body: s.Node) -> Term:
    arity = STATISTICS.get(name, 1)
    of, given = _arguments(m, name, body)
    if name in ("interval", "hdi") and len(of) == 1:
        mass: Term = t.Num(Fraction(19, 20), "0.95")
        return Stat(name, (subject(m, of[0]), mass), conditions(m, given))
    if name == "mode" and len(of) > 1:
        return _joint_mode(m, Prob(places(m, of), given_data(m, given)), body)
    if len(of) != arity:
        count = ("one argument", "two arguments")[arity - 1]
        raise ReadError(f"{head.letter} takes {count}", body.span)
    if head.parts and (drawn := _draw_under(m, head, of[0])):
        args = (subject(m, of[0]), *map(m.whole, of[1:]))
        return _summary(m, name, args, conditions(m, given), drawn)
    values = given_data(m, given) + (at(*_under(m, head, of)) if head.parts else ())
    if name in ("entropy", "mode", "median") and call_of(of[0]):
        inner = law(m, of[0])
        return _summary(m, name, (inner.of,), inner.given + values, body)
    args = (subject(m, of[0]),)
    is_listed = isinstance(args[0], Sym) and isinstance(m.scope.observed.get(args[0]), t.Vec)
    is_listed |= getattr(m.scope.variables.get(lone(of[0])), "count", None) is not None
    if is_listed and not values and head.letter in ("mean", "sd", "var", "median"):
        reason = f"{head.letter} may be of the listed values or of their distribution"
        raise ReadError(f"{reason}; write a sum, or E[…]", body.span)
    if name == "entropy" and _is_averaged(m, of[0], given):
        return Stat("mean", (_summary(m, name, args, values, body),))
    if arity == 2:
        last = s.right_of(of[1])
        if last is not of[1] and not _LEVEL.fullmatch(label(s.left_of(of[1]))):
            raise ReadError("this keyword cannot be read; give the level alone", of[1].span)
        args += (subject(m, last) if name in ("cov", "corr") else m.scalar(last),)
    return _summary(m, name, args, values, body)


def _is_averaged(m: Meaning, of: s.Node, given: Sequence[s.Node]) -> bool:
    """Whether an entropy is H(Y | X), the mean over X, and not H(θ | y) at one value."""
    names = [lone(node) for node in given]
    if not names or not m.scope.random.issuperset(names) or not lone(of):
        return False
    is_usual = lone(of)[0].isupper() and all(x[0].isupper() or len(x) > 1 for x in names)
    other = "at one value of" if is_usual else "as the mean over"
    return is_usual != bool(m.choose("equivocation", None, f"H read {other} its condition"))


def _arguments(m: Meaning, name: str, body: s.Node) -> tuple[list[s.Node], list[s.Node]]:
    """The two halves about the bar, also for Cov(XY) and for quantile(θ | y, p)."""
    of, given = split_bar(body)
    if len(of) == 1 and STATISTICS.get(name) == 2:
        if name == "cov" and len(pair := s.factors(of[0])) == 2 and all(map(lone, pair)):
            return list(pair), given
        if len(given) > 1 and _is_level(m, given[-1]):
            return [*of, given[-1]], given[:-1]
    return of, given


def _is_level(m: Meaning, node: s.Node) -> bool:
    """Whether the last item of quantile(θ | y, p) is a number that conditions nothing."""
    scope, names = m.scope, names_in(node)
    parameters = {symbol.name for symbol in scope.parameters()}
    is_value = any(name in scope.random or scope.twin(name) for name in names)
    return not is_value and names.isdisjoint({*parameters, "D", "Dcal", "data"})


def _given_event(
    m: Meaning, name: str, of: list[s.Node], given: list[s.Node], events: list[s.Node]
) -> Term:
    """E[g | A] is E[g · 1(A)]/P(A)."""
    if len(of) != 1:
        raise ReadError("a mean or a variance takes one argument", events[0].span)
    value, event, known = subject(m, of[0]), inequalities(m, events), conditions(m, given)

    def mean(body: Term) -> Term:
        return Stat("mean", (t.mul(body, *map(f.indicator, event)),), known) / Chance(event, known)

    return mean(value) if name == "mean" else mean(value**2) - mean(value) ** 2


def _entropy_of_two(m: Meaning, of: list[s.Node], given: list[s.Node], body: s.Node) -> Term:
    """The cross-entropy of two distributions, or the joint entropy of two variables."""
    if (first := _named_law(m, of[0])) and not given:
        return Stat("entropy", (first,)) + _divergence(m, body)
    known = conditions(m, given)
    return -Stat("mean", (f.log(Prob(places(m, of), known)),), known)


def _draw_under(m: Meaning, head: Written, inside: s.Node) -> s.Node | None:
    """The subscript, if it is a named distribution. The x of E_{p(x)}[x] becomes a variable."""
    part, point = head.parts[0], None
    if s.relates(part, "~"):
        point, part = part.items
    call = call_of(part)
    if dist := m.scope.laws.get(lone(call[0] if call else part)):
        point = point or (call[1] if call else None)
    elif (call and s.is_barred(call[1])) or not (dist := distribution(m, part)):
        return None
    shown = names_in(inside) - {symbol.name for symbol in dist.free} - m.scope.laws.keys()
    usual = [name for name in ("X", "Y", *USUAL_VARIABLES) if name in shown]
    name = lone(point) if point else usual[0] if len(usual) == 1 else ""
    is_other = name in m.scope.variables and m.scope.variables[name].dist != dist
    if not name or is_other or head.parts[1:]:
        raise ReadError("it is not clear which variable this averages over", inside.span)
    conventional_symbols.introduce(m.scope, dist, name)
    return part


def _under(m: Meaning, head: Written, inside: Sequence[s.Node]) -> tuple[Term, ...]:
    """What the subscript of E holds fixed. The rest of it names what is averaged over."""
    scope, part = m.scope, head.parts[0]
    part = part.items[-1] if s.relates(part, "~") else part
    is_alone, shown = len(head.parts) == 1, m.quote(*head.parts)
    if is_alone and lone(part) in ("p", "f", "pi") and not scope.knows(lone(part)):
        m.guesses.append(f"{shown} was taken for the model's own distribution")
        return ()
    if is_alone and label(part).lower() in ("post", "posterior"):
        return scope.seen()
    if is_alone and label(part).lower() == "prior":
        return ()
    of, given = (density_head(part) or split_bar(part)) if is_alone else (list(head.parts), [])
    if not given and all(is_parameter(m, one) for one in of):
        return ()
    if not all(scope.is_random(m.whole(one)) or scope.twin(lone(one) or "?") for one in of):
        raise ReadError("this subscript names no random variable of the model", part.span)
    averaged = [one.variable for one in places(m, of)]
    return conditions(m, given) if given else _not_averaged(m, averaged, shown, part, inside)


def _not_averaged(
    m: Meaning, averaged: list[Term], shown: str, part: s.Node, inside: Sequence[s.Node]
) -> tuple[Term, ...]:
    """The variables that stay fixed in a mean whose subscript names the others."""
    scope = m.scope
    if scope.data():
        return _beside_data(m, averaged, shown, part, inside)
    names = {name for node in inside for name in names_in(node)} & scope.variables.keys()
    return at(
        *(Sym(n) for n in sorted(names) if not any(Sym(n) in scope.reach(v) for v in averaged))
    )


def _beside_data(
    m: Meaning, averaged: list[Term], shown: str, part: s.Node, inside: Sequence[s.Node]
) -> tuple[Term, ...]:
    """What a mean with a subscript is given, where the model has data. The likeliest is first."""
    scope, roots = m.scope, [one.variable for one in m.scope.unknown()]
    m.guesses.append(f"the subscript {shown} was taken to name what is averaged over")
    fixed = at(*[one for one in roots if one not in averaged])
    varying = {Sym(x.name) for x in randoms(scope.model().as_random(subject(m, inside[0])))}
    options = {"the parameters": fixed or at(*roots), "nothing": (), "the data": scope.seen()}
    is_data = {*at(*averaged)} == {*scope.seen()}
    if not fixed:
        order = ["nothing", "the parameters", "the data"]
    elif not varying.isdisjoint(roots):  # E_y[θ] has no y to average over.
        order = ["the data" if is_data and varying.isdisjoint(averaged) else "the parameters"]
    else:  # In E_y[E[θ | y]], the y has its marginal distribution.
        is_nested = any(map(s.is_barred, inside[0].walk()))
        order = ["the parameters", "nothing"][:: -1 if is_nested else 1]
    notes = [f"the mean with the subscript {shown} read as given {one}" for one in order[1:]]
    return options[order[m.choose("subscript", part.span, *notes)]]


def _summary(
    m: Meaning, name: str, args: tuple[Term, ...], given: tuple[Term, ...], node: s.Node
) -> Term:
    first, known = args[0], at(*given)
    is_random = any(map(m.scope.is_random, args if name in ("cov", "corr") else args[:1]))
    is_constant = name == "mean" and bool(m.scope.random) and not isinstance(first, Sym)
    is_constant &= all(m.scope.knows(x.name) or x.name in m.bound for x in first.free)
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
    if name == "entropy" and (picked := listed_values(m.scope, first)):
        args = (picked[1],)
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
    return Stat("kl", tuple([_named_law(m, node) or _own_law(m, node) for node in nodes]))


def _named_law(m: Meaning, node: s.Node) -> Term | None:
    """A distribution by its family, or by the name that a given has for it."""
    call = call_of(node)
    shown = m.scope.laws.get(lone(call[0])) if call else None
    return shown or only_factor(m, node) or distribution(m, node)


def _own_law(m: Meaning, node: s.Node) -> Term:
    """The distribution of a variable. Only the letter of a density stands for the model's own."""
    name = lone(node)
    is_density = name in DENSITY_LETTERS and not m.scope.knows(name)
    if name and not (is_density or m.scope.is_random(Sym(name)) or m.scope.twin(name)):
        raise ReadError(f"no distribution is given for {m.quote(node)}", node.span)
    return law(m, node)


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
    below = s.scripts(operator)[0]
    if _has_other_scripts(operator):
        raise ReadError("arg max takes only its variable as a script", operator.span)
    several = s.listed(s.bare(below)) if below else ()
    if several[1:] and isinstance(body, Prob) and {*(listed := places(m, several))} == {*body.of}:
        return _joint_mode(m, Prob(listed, body.given), operator)
    over = below and _maximised_over(m, below)
    if isinstance(body, Prob) and len(body.of) == 1:
        place = body.of[0]
        roots = m.scope.unknown()
        is_likelihood = len(roots) == 1 and body.given == roots and place in m.scope.seen()
        if over is None and is_likelihood and not m.choose("over", None, _OVER_DATA):
            over = roots[0].variable
        if over in (None, place.variable, place.value):
            return _summary(m, "mode", (place.variable,), body.given, operator)
    if isinstance(over, Sym) and over.name in m.scope.variables:
        found, data = most_likely(m.scope, over.name), observations(m.scope, [over])
        if found and body == Prob(at(*[one.symbol for one in data]), at(over)):
            return found if m.entry is None or over.name not in m.scope.vectors else found[m.entry]
    return best_value(m, operator, rest, greatest=True)


def minimiser(m: Meaning, operator: s.Node, rest: Sequence[s.Node]) -> Term:
    """arg min of a mean loss. For the 0–1 loss, that is the mode."""
    best = best_value(m, operator, rest, greatest=False)
    loss, d = best.body, best.var
    below = s.scripts(operator)[0]
    if not (isinstance(loss, Stat) and loss.name == "mean" and below and lone(below)):
        return best
    for x in map(Sym, m.scope.variables):
        pairs = ((x, d), (d, x))
        misses = [f.indicator(t.Relation("≠", *pair)) for pair in pairs]
        if loss.args[0] in (*misses, *[1 - f.indicator(t.equals(*pair)) for pair in pairs]):
            m.notes.append("the best value under the 0–1 loss is read as the mode")
            return _summary(m, "mode", (x,), loss.given, operator)
    return best


def _has_other_scripts(operator: s.Node) -> bool:
    return isinstance(operator, s.Script) and bool(
        operator.above or operator.primes or isinstance(operator.base, s.Script | s.Fence)
    )


def _joint_mode(m: Meaning, density: Prob, node: s.Node) -> Term:
    mode = Stat("mode", (t.Vec(tuple([place.variable for place in density.of])),), density.given)
    if m.entry is None and m.vectors != "whole":
        raise VectorFound("this is a vector, and a number is needed here", node.span)
    return mode if m.entry is None else t.Idx(mode, m.entry)


def _maximised_over(m: Meaning, below: s.Node) -> Term:
    """The variable under arg max. A range beside it has to hold all its values."""
    if not isinstance(below, s.Related):
        return m.whole(below)
    over = m.whole(below.items[len(below.items) == 3])
    if below.signs != ("∈",) or not written(below.items[1]):
        model = m.scope.model()
        if not all(algebra.holds(bound, model) for bound in inequalities(m, [below])):
            raise ReadError("a maximum over a part of the support cannot be read", below.span)
    return over
