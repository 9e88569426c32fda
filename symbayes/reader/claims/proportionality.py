"""The symbols that the constant of a ∝, or of a "+ const", may not depend on.

The head of the chain gives them: a density's own variable, or a likelihood's parameters. With no
such head, the constant has to be free of every symbol on the right.
"""

from itertools import pairwise

from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.parts import outermost
from symbayes.model.quantities import QUANTITIES, Chance, Named, Prob, Stat
from symbayes.model.supports import Counts, Integers
from symbayes.model.terms import Sym, Term
from symbayes.printing import text
from symbayes.reader import syntax as s
from symbayes.reader.shapes import LIKELIHOODS, density_head, proportional_in, split_bar
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.vocabulary import USUAL_VARIABLES
from symbayes.reader.written import lone, symbols_in

_COUNTING = ("factorial", "binomial", "multinomial", "gamma")


def varying(m: Meaning, statement: s.Statement, head: Term, right: Term) -> tuple[Term, ...]:
    """`head` is the first side of the chain, and `right` the first that is only proportional."""
    named = [Sym(m.scope.aliases.get(name, name)) for name in proportional_in(statement)]
    found = [named] if named else _of_information(head)
    found = found or _of_densities(m, statement, head, right)
    found = found or _of_formula(m.scope, head, right)
    options = [one for one in dict.fromkeys(map(tuple, found)) if one]
    if not options:
        raise ReadError("nothing varies in this proportionality", statement.span)
    notes = [f"∝ read as in {', '.join(map(text, one))}" for one in options[1:]]
    chosen = options[m.choose("proportional", statement.span, *notes)]
    symbols = [one for symbol in chosen for one in _underlying(m.scope, symbol, statement)]
    if not symbols:
        reason = f"{text(chosen[0])} has a value, so nothing varies in this proportionality"
        raise ReadError(reason, statement.span)
    return tuple([_draw_of(m.scope, head, symbol) for symbol in dict.fromkeys(symbols)])


def _draw_of(scope: Namespace, head: Term, symbol: Sym) -> Term:
    """The one draw that a density is of, as θⱼ is, or else the whole symbol."""
    own = scope.variables.get(symbol.name)
    places = [p.value for p in head.of if symbol in p.value.free] if type(head) is Prob else []
    if own is None or not own.plates or len(places) != 1 or not isinstance(places[0], t.Idx):
        return symbol
    return symbol[places[0].indices[: len(own.plates)]] if places[0].root == symbol else symbol


def _of_information(head: Term) -> list[list[Sym]]:
    """Fisher's information and Jeffreys' prior vary in their parameters."""
    found = next((part for part in head.find(Named) if part.head[0] in "IJ"), None)
    return [[one for arg in found.args for one in _symbols(arg)]] if found else []


def _densities(term: Term) -> list[Prob | Density]:
    """The densities in a formula, apart from those that a mean is taken of."""
    parts = outermost(term, Prob, Density, Stat, Chance)
    return [part for part in parts if isinstance(part, Prob | Density)]


def _of_densities(m: Meaning, statement: s.Statement, head: Term, right: Term) -> list[list[Sym]]:
    scope = m.scope
    parts = [*_densities(head), *_densities(right)]
    if not parts:
        return []
    present = scope.reach(head) | scope.reach(right)
    roots = [one.symbol for one in scope.roots() if one.symbol in present]
    if len(parts) > 1 and not isinstance(head, Prob | Density) and roots:
        return [roots]
    if isinstance(first := parts[0], Density):
        return [_symbols(first.at), roots]
    own = [one for place in first.of for one in _symbols(place.value)]
    data = {one.symbol for one in scope.data()}
    if any(place.variable.free & data for place in first.of):
        unknown = [place.value for place in first.given if place.variable.free & set(roots)]
        given = [one for value in unknown for one in _symbols(value)]
        joint = roots if len(first.of) > 1 else _listed(scope, statement.sides[0], right)
        return [given, own, joint] if scope.reach(right) & {*given} else [own, given, joint]
    return _without_prior(scope, statement.sides[0], first, own, right)


def _without_prior(
    scope: Namespace, side: s.Node, first: Prob, own: list[Sym], right: Term
) -> list[list[Sym]]:
    """With no prior for θ, p(y | θ) may still be a likelihood."""
    if parameters := _of_likelihood(side):
        return [parameters]
    listed = _listed(scope, side, right)
    return [listed, own] if _is_likelihood(scope, first, right) else [own, listed]


def _listed(scope: Namespace, side: s.Node, right: Term) -> list[Sym]:
    """The parameters after the bar that have no prior, and that the formula has."""
    names = [Sym(name) for item in (density_head(side) or ([], []))[1] if (name := lone(item))]
    return [one for one in names if one in right.free and not scope.is_random(one)]


def _of_likelihood(side: s.Node) -> list[Sym]:
    """The λ of L(λ), ℓ(λ) or log L(λ)."""
    for node in side.walk():
        for head, fence in pairwise(s.factors(node)):
            if lone(head) in ("ell", "l", *LIKELIHOODS) and isinstance(fence, s.Fence):
                return [Sym(one.name) for x in split_bar(fence.body)[0] for one in symbols_in(x)]
    return []


def _is_likelihood(scope: Namespace, density: Prob, formula: Term) -> bool:
    """Whether this is of draws or of a count, and has lost the factorials that a mass keeps."""
    variable = scope.variables.get(getattr(density.of[0].variable, "name", ""))
    if variable is None or any(getattr(part, "name", "") in _COUNTING for part in formula.walk()):
        return False
    return bool(variable.count) or isinstance(variable.dist.support, Integers | Counts)


def _of_formula(scope: Namespace, head: Term, right: Term) -> list[list[Sym]]:
    """Every symbol on the right. Between two kernels, the author may mean only their variable."""
    every = [one for one in right.free_in_order() if one not in _indices(right)]
    if t.Vec((head, *[scope.definitions.get(one, one) for one in head.free])).has(*QUANTITIES):
        # E[θₖ] ∝ αₖ compares the entries with each other.
        entries = [x for x in head.free_in_order() if x in _indices(head) & _indices(right)]
        return [entries, every]
    values = [one for one in every if one.name in scope.random or scope.twin(one.name)]
    roots = [one.symbol for one in scope.roots() if one.symbol in values]
    if values:
        return [roots or values, values]
    usual = [Sym(name) for name in USUAL_VARIABLES if Sym(name) in every]
    return [every, *[[one] for one in usual or every][:3]]


def _indices(formula: Term) -> set[Term]:
    return {part.index for part in formula.find(t.Idx)}


def _symbols(value: Term) -> list[Sym]:
    """The symbols that vary with a value. The index of an entry and a vector's length do not."""
    if isinstance(value, t.Idx):
        return _symbols(value.base)
    if isinstance(value, t.Seq):
        return [one for one in _symbols(value.body) if one != value.var]
    if isinstance(value, Sym):
        return [value]
    return [one for child in value.children() for one in _symbols(child)]


def _underlying(scope: Namespace, symbol: Sym, statement: s.Statement) -> list[Sym]:
    """What varies when the symbol does: itself, or the random symbols that it is defined by."""
    if symbol in scope.observed and not scope.reach(scope.observed[symbol]):
        return []
    if symbol not in scope.definitions:
        return [symbol]
    reached = sorted(scope.reach(symbol) - scope.definitions.keys(), key=lambda one: one.name)
    if random := [one for one in reached if one.name in scope.random]:
        return random
    if len(reached) > 1:
        reason = f"it is not clear what stays fixed as {text(symbol)} varies"
        raise ReadError(reason, statement.span)
    return reached
