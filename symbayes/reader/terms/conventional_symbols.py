"""What authors mean by symbols that they never define: ȳ, α₀, μ, θ̂ with MAP, a future ỹ."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import cast

from symbayes.model import families
from symbayes.model import functions as f
from symbayes.model.family import Dist
from symbayes.model.parts import free_in, swapped
from symbayes.model.quantities import QUANTITIES, Chance, Named, Prob, Stat, at
from symbayes.model.substitution import fresh, substitute
from symbayes.model.supports import Simplex
from symbayes.model.terms import ONE, ZERO, Div, Idx, Seq, Sum, Sym, Term
from symbayes.model.variables import Variable
from symbayes.printing import text
from symbayes.reader import algebra
from symbayes.reader import syntax as s
from symbayes.reader.shapes import split_bar
from symbayes.reader.spans import ReadError
from symbayes.reader.subscripts import is_dot
from symbayes.reader.terms.constants import CONSTANT
from symbayes.reader.terms.estimates import bayes_factor, most_likely, with_mean_fitted
from symbayes.reader.terms.marginals import renamed
from symbayes.reader.terms.meaning import Meaning, NotDefined, VectorFound
from symbayes.reader.terms.namespace import Function, Namespace, is_future
from symbayes.reader.vocabulary import key
from symbayes.reader.written import INDEX_LETTERS, Written, label, other_case, written

_SHAPES = {"gamma_1": "skewness", "gamma_2": "excess_kurtosis"}
_BESIDE_EULER = re.compile(r"psi|ψ|digamma|(?:Gamma|Γ)\s*(?:['′]|\^\{?\\prime)")
_GIVES_EULER = re.compile(r"log|ln|lim|H\(|(?:Gamma|Γ).*\|")
_SUMMED = ("0", "·", "+", ".", "*", "Sigma")
_TABLES = ("z", "Z", "t", "chi", "F", "q", "u")
_ESTIMATES = {
    "MODE": "mode",
    "MEAN": "mean",
    "MAP": "mode",
    "PM": "mean",
    "MMSE": "mean",
    "BAYES": "mean",
    "B": "mean",
}


def applied(m: Meaning, function: Function, args: Sequence[Term], node: s.Node) -> Term:
    """The author's own function at these arguments."""
    changed = {p: arg for p, arg in zip(function.parameters, args, strict=True) if p != arg}
    if function.body.has(Named):
        changed = {p: x for p, x in changed.items() if x != Sym(p.name.removesuffix("^2")) ** 2}
    if len(changed) == 1 and function.body.has(Prob) and not function.body.has(Stat, Chance, Named):
        ((parameter, value),) = changed.items()
        if parameter.name in m.scope.random and parameter in function.body.free:
            return renamed(function.body, parameter, value, node)
    if function.body.has(*QUANTITIES) and any(
        p.name in m.scope.random or p not in function.body.free for p in changed
    ):
        raise ReadError("this function is defined only at its own arguments", node.span)
    return substitute(function.body, changed)


def summed(scope: Namespace, name: str, letter: str = "k") -> Sum:
    size = scope.vectors[name] or Sym("n" if letter == "i" else "K")
    index = fresh(size.free | {Sym(name)}, letter, "i", "j")
    return Sum(Sym(name)[index], index, ONE, size)


def total_of(m: Meaning, name: str, scalar: Sym) -> Term:
    """A vector's letter alone: a symbol of its own in a given, and the sum in a claim."""
    if not m.is_claim:
        m.scope.totals.add(name)
    elif scalar not in m.scope.definitions:
        m.scope.define(scalar, whole := summed(m.scope, name))
        m.guesses.append(f"{text(scalar)} was taken for {text(whole)}")
    return scalar


def count_total(m: Meaning, name: str) -> Term | None:
    """N, beside random counts n₁, …, n_K."""
    scope = m.scope
    has_counts = "n" in scope.random and scope.vectors.get("n") not in (None, Sym("N"))
    is_number = m.vectors != "whole" and m.entry is None
    if name != "N" or name in scope.random or not (has_counts and is_number):
        return None
    m.used.add("n")
    return summed(scope, "n")


def _at_zero(scope: Namespace, letter: str) -> Term | None:
    """n₀, where nₖ is defined by the draws that equal k, and those are 0 or 1."""
    counts = scope.definitions.get(Sym(letter))
    coins = {v.symbol for v in scope.stated() if v.dist.family == families.BERNOULLI}
    if not isinstance(counts, Seq) or counts.free.isdisjoint(coins):
        return None
    is_tested = all(counts.var not in part.index.free for part in counts.body.find(Idx))
    return substitute(counts.body, {counts.var: ZERO}) if is_tested else None


def undeclared(m: Meaning, node: s.Node, given: Written) -> Term | None:
    """The customary meaning of a symbol that the givens do not use."""
    scope, name = m.scope, given.name
    if summary := _summary(scope, given):
        is_weight = isinstance(summary, Div) and is_concentration(scope, Sym(given.letter))
        if is_weight and m.choose("total", name, f"{m.quote(node)} read as the sum"):
            summary = summary.children()[0]
        scope.define(Sym(name), summary)
        m.notes.append(f"{text(Sym(name))} is {text(summary)}")
        return Sym(name)
    for spelling in (name.removesuffix("cal"), f"{name}cal", name.replace("_", "")):
        if scope.knows(spelling):
            return Sym(spelling)
    if name[0].isupper() and other_case(name) in scope.random:
        return Sym(other_case(name))
    if is_future(name) and m.vectors == "whole" and scope.twin(name) is None:
        return future_draw(m, name)
    draws = scope.vectors.keys() & scope.random & {given.letter, other_case(given.letter)}
    if m.is_claim and draws and given.stem == f"{given.letter}bar":
        raise NotDefined(f"nothing says which draws {m.quote(node)} is the mean of", node.span)
    found = bayes_factor(m, given, ()) or critical_value(m, node, given) or _count(m, name)
    return found or ((_gamma(m, name) or _by_word(m, given)) if m.is_claim else None)


def future_draw(m: Meaning, name: str) -> Sym | None:
    """ỹ or y_new, as one more observation like the data y."""
    letter = re.sub(r"(tilde|star|prime|_.*)$", "", name)
    if not is_future(name) or m.scope.twin(name):
        return None
    like = [one for one in m.scope.data() if one.symbol.name in (letter, other_case(letter))]
    return another(m, like[0], name) if like else None


def _count(m: Meaning, name: str) -> Term | None:
    """N or T in a claim, beside draws whose number no given names."""
    counts = {one.count for one in m.scope.stated() if one.symbol.name in m.scope.unsized}
    if not m.is_claim or name not in ("N", "T") or counts != {Sym("n")}:
        return None
    if re.search(r"(?<![A-Za-z\\])n(?![A-Za-z])", m.text):
        return None
    m.guesses.append(f"{name} was taken for the number of draws")
    return Sym("n")


def define_summaries(scope: Namespace, symbols: Iterable[Written]) -> None:
    """Give ȳ and α₀ their usual meanings, so that ȳ = 10 says something of the draws."""
    taken = scope.random | {x.name for x in (*scope.parameters(), *scope.definitions)}
    for given in symbols:
        if given.name not in taken and (summary := _summary(scope, given)):
            scope.define(Sym(given.name), summary)


def _summary(scope: Namespace, given: Written) -> Term | None:
    """ȳ, the mean of the draws, and α₀, the sum of a Dirichlet's parameters."""
    letter = given.letter
    samples = [one for one in (letter, other_case(letter)) if one in scope.vectors]
    if given.stem == f"{letter}bar" and samples and given.low in ("", "n", "N"):
        whole = summed(scope, max(samples, key=lambda one: one in scope.random), "i")
        return whole / whole.high
    group = replace(given, stem=letter, parts=tuple([x for x in given.parts if not is_dot(x)])).name
    if given.stem == f"{letter}bar" and group != letter:
        named = [x for x in (group, other_case(group)) if x in scope.vectors.keys() & scope.random]
        return next(((whole := summed(scope, x, "i")) / whole.high for x in named), None)
    if given.stem == letter and given.low in _SUMMED and letter in scope.vectors:
        if given.low != "0" or is_concentration(scope, Sym(letter)):
            return summed(scope, letter)
        return _at_zero(scope, letter)
    return None


def is_concentration(scope: Namespace, symbol: Sym) -> bool:
    """Whether it is a parameter of a variable on the simplex, or of a named distribution."""
    shapes = [v.dist for v in scope.variables.values() if isinstance(v.dist.support, Simplex)]
    return symbol in free_in((*shapes, *scope.laws.values()))


def _gamma(m: Meaning, name: str) -> Term | None:
    """γ₁ and γ₂, the skewness and the excess kurtosis, and Euler's constant γ."""
    if name in _SHAPES and len(stated := m.scope.stated()) == 1 and not stated[0].size:
        found = Stat(_SHAPES[name], (stated[0].symbol,))
        m.guesses.append(f"{text(Sym(name))} was taken for {text(found)}")
        return found
    if name == "gamma" and (_BESIDE_EULER.search(m.text) or _is_euler(m)):
        m.guesses.append("γ was taken for Euler's constant")
        return -f.digamma(1)
    return None


def _is_euler(m: Meaning) -> bool:
    """Whether a claim has γ just once, as the value of a limit, an integral or a logarithm."""
    is_single = len(re.findall(r"\\?gamma|γ", m.text)) == 1
    return m.is_claim and is_single and bool(_GIVES_EULER.search(m.text))


def critical_value(m: Meaning, node: s.Node, given: Written) -> Term | None:
    """z with a probability below it is a quantile of N(0, 1). Other tables' values are refused."""
    labels = [label(part) for part in given.parts]
    is_decimal = any(re.search(r"(?<![1-9])\.\d|%", one) for one in labels)
    is_level = given.letter in _TABLES and any("alpha" in one for one in labels)
    if not is_decimal and not is_level:
        return None
    if given.stem in ("z", "Z") and len(given.parts) == 1:
        level = m.scalar(given.parts[0])
        if not level.free and algebra.follows(level > 0) and algebra.follows(level < 1):
            upper = m.choose("tail", None, "the subscript of z read as the upper tail")
            m.notes.append(f"{m.quote(node)} is a quantile of the standard Normal")
            return Stat("quantile", (standard_normal(m.scope), 1 - level if upper else level))
    if m.is_claim:
        raise NotDefined(f"the quantile {m.quote(node)} is not defined", node.span)
    return None


def standard_normal(scope: Namespace) -> Sym:
    dist = families.NORMAL(0, 1)
    made = (name for name in sorted(scope.hidden) if scope.variables[name].dist == dist)
    return Sym(name) if (name := next(made, "")) else introduce(scope, dist)


def _by_word(m: Meaning, given: Written) -> Term | None:
    """The words of "posterior ∝ likelihood × prior + const"."""
    word = key(given.name)
    if given.is_marked:
        return None
    if word in ("const", "constant", "constants", "cst"):
        return CONSTANT
    unknown, seen = m.scope.unknown(), m.scope.seen()
    parts = {"prior": (unknown, ()), "posterior": (unknown, seen), "likelihood": (seen, unknown)}
    parts |= dict.fromkeys(("evidence", "marginallikelihood"), (seen, ()))
    return Prob(*parts[word]) if word in parts and seen else None


def moment(m: Meaning, given: Written) -> Term | None:
    """μ, σ and σ², of the variable in their subscript or of the only one, without their power."""
    scope = m.scope
    if given.stem not in ("mu", "sigma") or not m.is_claim or scope.knows(given.name):
        return None
    if given.name in (*scope.squares, *m.bound) or given.stem in scope.vectors:
        return None
    if found := _of_subscript(m, given):
        return found
    low = given.low
    names = [name for name in scope.variables if low in ("", name, other_case(name))]
    names = [name for name in names if name not in scope.hidden]
    if len(names) != 1 or names[0] in scope.vectors:
        return None
    name = "mean" if given.stem == "mu" else "var" if given.is_squared else "sd"
    found = Stat(name, (Sym(names[0]),))
    if not low:
        shown = text(Sym(given.name)) + "²" * (name == "var")
        m.guesses.append(f"{shown} was taken for {text(found)}")
    return found


def _of_subscript(m: Meaning, given: Written) -> Term | None:
    """The μ or σ of a posterior or of the draws' mean, as in μ_{θ|y} and σ_ȳ."""
    if len(given.parts) != 1:
        return None
    (first, *more), after = split_bar(given.parts[0])
    shown = written(first)
    if more or not shown or not (after or shown.stem == f"{shown.letter}bar"):
        return None
    subject, *known = map(m.whole, (first, *after))
    name = "mean" if given.stem == "mu" else "var" if given.is_squared else "sd"
    is_random = all(map(m.scope.is_random, (subject, *known)))
    return Stat(name, (subject,), at(*known)) if is_random else None


def estimate(m: Meaning, node: s.Node, given: Written, *, squared: bool = False) -> Term | None:
    """θ̂ with MAP is the posterior mode. θ̂ or θ̄ alone may be that or the posterior mean.

    If `squared`, the unknown is σ² and not σ.
    """
    scope, letter = m.scope, given.letter + "^2" * squared
    variable = Sym(other_case(letter) if other_case(letter) in scope.random - {letter} else letter)
    variable = scope.variables[letter].symbol if letter in scope.variables else variable
    is_vector = variable.name in scope.vectors
    places, own = _without_places(m, given) if is_vector else ([], given)
    word = "".join(map(label, own.parts)).upper()
    if scope.knows(own.name) or scope.knows(given.name) or len(places) > 1:
        return None
    if (accent := given.stem.removeprefix(given.letter)) not in ("", "hat", "bar", "tilde", "star"):
        return None
    is_bare = not word and accent == "hat" and m.is_claim and variable.name in scope.random
    note = f"{m.quote(node)} read as the most likely value"
    is_best = word in ("ML", "MLE") or (is_bare and m.choose("most likely", own.name, note))
    best = most_likely(scope, variable.name) if is_best else None
    best = best and with_mean_fitted(m, best, node)
    if not best and variable not in [place.variable for place in scope.unknown()]:
        return None
    name = "mode" if best else _ESTIMATES.get(word)
    if not name and (word or not (name := _by_accent(m, node, own.name, accent))):
        return None
    summary = Stat(name, (variable,), scope.seen())
    found = (Named(own.name, (), best) if best.has(Prob) else best) if best else summary
    return _entry_of(m, node, found, summary, places) if is_vector else found


def _without_places(m: Meaning, given: Written) -> tuple[list[s.Node], Written]:
    """The subscripts that pick an entry, and the name without them."""
    places = [part for part in given.parts if _is_place(m, part)]
    return places, replace(given, parts=tuple([x for x in given.parts if x not in places]))


def _by_accent(m: Meaning, node: s.Node, name: str, accent: str) -> str | None:
    """The summary of the posterior that a hat or a bar stands for in a claim."""
    if accent not in ("hat", "bar") or not m.is_claim or not m.scope.seen():
        return None
    usual, other = ("mode", "mean") if accent == "hat" else ("mean", "mode")
    note = f"{m.quote(node)} read as the posterior {other}"
    chosen = (usual, other)[m.choose("estimate", name, note)]
    m.guesses.append(f"{m.quote(node)} was taken for the posterior {chosen}")
    return chosen


def _entry_of(m: Meaning, node: s.Node, found: Term, summary: Stat, places: list[s.Node]) -> Term:
    """The entry of a vector's estimate that is meant, or else the whole of it."""
    index = m.scalar(places[0]) if places else m.entry
    if index is None and m.vectors == "whole":
        return found
    if index is None:
        raise VectorFound("this is a vector, and a number is needed here", node.span)
    is_joint = summary.name == "mode"
    return Idx(found, index) if is_joint else replace(summary, args=(summary.args[0][index],))


def _is_place(m: Meaning, part: s.Node) -> bool:
    return isinstance(part, s.Number) or label(part) in (*INDEX_LETTERS, *m.bound)


def next_draw(m: Meaning, name: str, index: Term, shown: str) -> Term | None:
    """yₙ₊₁, one more draw beside y₁, …, yₙ."""
    variable = m.scope.variables.get(name)
    if variable is None or variable.count is None or index != variable.count + 1:
        return None
    return another(m, variable, name + shown[len(name) :])


def another(m: Meaning, variable: Variable, name: str) -> Sym | None:
    """A new observation like the data."""
    dist = variable.dist
    if name in m.scope.variables:
        return Sym(name)
    for own in (x for x in dist.find(Idx) if x.index == variable.index):
        # A new group has its own new parameter, as y_{J+1} has θ_{J+1}.
        parent = m.scope.variables.get(getattr(own.base, "name", ""))
        if parent and len(parent.plates) == 1 and parent.count == variable.count:
            mark = name.removeprefix(variable.symbol.name)
            new = another(m, parent, parent.symbol.name + mark)
            dist = cast(Dist, swapped(dist, {own: new or own}))
    if variable.index in dist.free:
        return None
    if variable.count is None:
        shown = text(Sym(name))
        m.guesses.append(f"{shown} was taken for a new draw like {text(variable.symbol)}")
        single = {families.BINOMIAL: families.BERNOULLI}.get(dist.family)
        if single and m.choose("draw", name, f"{shown} read as the outcome of one trial"):
            dist = single(dist.args[1])
    return introduce(m.scope, dist, name)


def next_category(m: Meaning, name: str) -> Sym | None:
    """The X of p(X = j | 𝒟): the category of one more draw from the only vector of chances."""
    chances = [v for v in m.scope.variables.values() if isinstance(v.dist.support, Simplex)]
    if len(chances) != 1 or m.scope.knows(name) or name[0] not in "xXyYzZ":
        return None
    m.guesses.append(f"{text(Sym(name))} was taken for the category of a new draw")
    return introduce(m.scope, families.CATEGORICAL(m.scope.entries(chances[0].symbol)), name)


def introduce(scope: Namespace, dist: Dist, name: str = "") -> Sym:
    """Add a variable that the text speaks of without declaring it."""
    symbol = Sym(name) if name else fresh(set(map(Sym, scope.names())), "Z", "W", "U")
    scope.add(Variable(symbol, dist))
    scope.hidden.update([] if name else [symbol.name])
    return symbol
