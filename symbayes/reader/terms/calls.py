"""Whether a name before a bracket is applied to it or multiplies it, and what it then means."""

import re
from collections.abc import Sequence
from dataclasses import replace

from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.families import NORMAL
from symbayes.model.family import Density, Dist
from symbayes.model.quantities import QUANTITIES, At, Chance, Prob, Stat
from symbayes.model.terms import ZERO, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.shapes import DENSITY_LETTERS, LIKELIHOODS, SOMETIMES_DENSITIES, split_bar
from symbayes.reader.spans import ReadError
from symbayes.reader.terms import (
    conventional_symbols,
    curvature,
    distributions,
    estimates,
    functions,
    quantities,
    statistics,
)
from symbayes.reader.terms.conditioning import valued
from symbayes.reader.terms.constants import CONSTANT
from symbayes.reader.terms.derivatives import derivative_at
from symbayes.reader.terms.ellipses import vector_of
from symbayes.reader.terms.meaning import Meaning, NotDefined
from symbayes.reader.terms.namespace import Function, Namespace
from symbayes.reader.tokens import is_letter, without_accent
from symbayes.reader.vocabulary import R_FAMILIES, STATISTICS, key, words
from symbayes.reader.written import (
    INDEX_LETTERS,
    Written,
    label,
    lone,
    mentions,
    names_in,
    other_case,
    symbols_in,
    written,
)

_BY_LETTER = {"E": "mean", "V": "var", "H": "entropy", "h": "entropy", "Hcal": "entropy"}
_USUALLY_FUNCTIONS = words("f g h F G H I L Lcal ell Q Z J O o Phi phi varphi zeta delta")
OF_VALUES = ("pdf", "prob", "logpdf", "cdf", "sf")
_INCOMPLETE = "Beta(x; a, b) read as the incomplete Beta function"
_DIFFERENTIATED = words("f g h F M Gamma")
_WITH_POWERS = words("Gamma psi Psi E sigma")


def function_key(head: Written) -> str:
    """The name under which the author's own function is kept. g⁻¹ is another function than g."""
    power = "" if head.power is None else label(head.power)
    is_own = power == "-1" or (power == "pi" and head.letter in ("delta", "theta", "d"))
    return f"{head.name}^{power}" if is_own else head.name


def bracketed_order(head: Written) -> int | None:
    """The 2 of f⁽²⁾(x) or M⁽²⁾(0), which counts derivatives."""
    if head.letter in _DIFFERENTIATED and isinstance(power := head.power, s.Fence):
        shown = label(power.body)
        if power.opener == "(" and shown.isdigit() and len(shown) == 1:
            return int(shown)
        if power.opener == "(":
            raise ReadError("the order of this derivative has to be a digit", power.span)
    return None


def statistic_named(scope: Namespace, head: Written) -> str | None:
    if head.is_marked:
        return None
    if is_letter(head.letter):
        if head.letter in ("D", "d") and head.low.upper() == "KL":
            return "kl"
        if head.name == "sigma" and not scope.knows("sigma") and scope.random:
            return "sd"
        if head.letter == "M" and (head.parts or not scope.knows("M")):
            return "mgf"
        is_vector = head.stem in scope.vectors  # Then Eᵢ or Vⱼ is a number.
        is_free = not head.parts if is_vector else not scope.knows(head.name)
        is_operator = head.font in ("bb", "rm") or is_free
        return _BY_LETTER.get(head.stem) if is_operator else None
    return None if scope.knows(head.name) else STATISTICS.get(key(head.letter))


def call(m: Meaning, head: Written, fence: s.Fence, node: s.Node) -> Term | None:
    """The value of head(…), without any power on the head. None if it is a product."""
    scope, body = m.scope, fence.body
    if (order := bracketed_order(head)) is not None:
        primed = replace(head, stem=head.stem + "prime" * order, power=None)
        if (derived := call(m, primed, fence, node)) is None:
            raise NotDefined(f"the function {head.letter} is not defined", node.span)
        return derived
    unprimed = replace(head, stem=head.stem.replace("prime", ""))
    if found := _defined(m, head, unprimed, body):
        return found
    body = _with_bar(m, head, body)
    is_list = isinstance(body, s.Listing | s.Related)
    is_symbol = (scope.knows(head.name) or head.name in m.bound) and head.font not in ("bb", "rm")
    if found := _by_label(m, head, body):
        return found
    if name := _moment_letter(m, head, body):
        return statistics.statistic(m, name, replace(head, power=None), body)
    if not is_list and _is_power(m, head, body, node, is_symbol):
        return None
    if head.stem in ("pstar", "pistar", "fstar") and s.is_barred(body) and not is_symbol:
        found = quantities.probability(m, replace(head, stem=head.letter), body)
        note = f"{m.quote(node)} read as a density that is not normalised"
        return CONSTANT * found if m.choose("starred density", None, note) else found
    if _is_density(m, unprimed, body, is_symbol):
        return _primed(m, quantities.probability(m, unprimed, body), body, head.primes)
    is_operator = head.letter == "Gamma" or (fence.opener == "[" and head.letter in ("E", "V"))
    if is_symbol and not is_list and not is_operator:
        return None
    if head.name in ("pi", "xi") and not is_list and scope.data() and _may_be_point(m, node, body):
        m.doubts.append(f"{m.quote(node)} may be a density, and no product")
    return _known_function(m, head, unprimed, body, node)


def _may_be_point(m: Meaning, node: s.Node, body: s.Node) -> bool:
    """Whether it is like π(1/2) or π(1 − θ), and unlike π(1 + x²) or 2π(a + b)."""
    names, has_power = names_in(body), any(s.scripts(part)[1] for part in body.walk())
    is_scaled = m.text[: node.span.start].rstrip()[-1:].isdigit()
    return not (has_power or is_scaled or (names and names.isdisjoint(m.scope.random)))


def _with_bar(m: Meaning, head: Written, body: s.Node) -> s.Node:
    """The inside of p(θ/y), whose slash is a bar. In E[θ/y] that is only the other reading."""
    items, scope = s.factors(body), m.scope
    names = [lone(item) for item in items[::2]]
    if len(items) != 3 or not s.is_sign(items[1], "/") or not all(names):
        return body
    pair = [scope.variables.get(scope.twin(name) or name) for name in names]
    if not any(x and y and x.symbol in y.dist.free for x, y in (pair, pair[::-1])):
        return body
    is_density = head.stem in DENSITY_LETTERS
    if not is_density and not statistic_named(scope, head):
        return body
    note = f"the slash read as {'a division' if is_density else 'a bar'}"
    is_bar = is_density != bool(m.choose("bar", is_density, note))
    return s.Listing(body.span, (items[0], items[2]), ("∣",)) if is_bar else body


def _by_label(m: Meaning, head: Written, body: s.Node) -> Term | None:
    """For a label z: the entry π[z] of a vector, and δₖ(z) or Iₖ(z), which are 1 where z = k."""
    nodes = [written(node) for node in (body, *head.parts)]
    if head.power or not any(x and m.scope.categories(Sym(x.stem)) for x in nodes):
        return None
    if head.stem in ("delta", "I", "indicator") and len(nodes) == 2 and all(nodes):
        return f.delta(m.scalar(head.parts[0]), m.scalar(body))
    is_entry = head.is_plain and head.name in m.scope.vectors and head.name not in m.scope.arrays
    return Sym(head.name)[m.scalar(body)] if is_entry else None


def is_variance_letter(head: Written) -> bool:
    return head.name == "D" and head.is_squared


def _moment_letter(m: Meaning, head: Written, body: s.Node) -> str | None:
    """The M[X] and D²(X) that some countries write for the mean and the variance."""
    is_mean = head.is_plain and head.name == "M"
    if not is_mean and not is_variance_letter(head):
        return None
    name = "mean" if is_mean else "var"
    first = split_bar(body)[0][0]
    is_random = any(m.scope.is_random(Sym(one)) for one in names_in(first))
    return name if is_random and not m.scope.knows(head.name) else None


def _primed(m: Meaning, density: Term, body: s.Node, primes: int) -> Term:
    """p′(θ) is a derivative. In some books f′ is the prior, and f″ or p′ the posterior."""
    if primes and isinstance(density, Prob) and not density.given and (seen := m.scope.seen()):
        marked = "a primed density read as"
        if pick := m.choose("prime", primes, f"{marked} the posterior", f"{marked} the prior"):
            return replace(density, given=seen) if pick == 1 else density
    return _derivative(m, density, body, primes)


def _defined(m: Meaning, head: Written, unprimed: Written, body: s.Node) -> Term | None:
    """A function or a distribution that the givens define, or that their model does."""
    nodes = s.listed(body)
    for name, order in ((function_key(head), 0), (function_key(unprimed), head.primes)):
        if own := m.scope.functions.get((name, len(nodes))):
            return _own_function(m, own, body, order)
    if found := _defined_quantity(m, head, body):
        return found
    if head.name in m.scope.laws:
        return distributions.density_at(m, m.scope.laws[head.name], nodes)
    return _inverse(m, head, body)


def _is_power(m: Meaning, head: Written, body: s.Node, node: s.Node, is_symbol: bool) -> bool:
    """Whether the head is a power that multiplies the bracket, as in x²(1 − x) but not Γ²(x)."""
    if head.power is None or not is_letter(head.letter):
        return False
    power = label(head.power)
    is_inverse = power == "-1" and head.letter in _USUALLY_FUNCTIONS
    is_decorated = power == "pi" and lone(body) and head.letter != "e"
    is_applied = isinstance(body, s.Number) and head.letter not in _WITH_POWERS
    is_applied |= head.letter in ("f", "F", "M") and bool(lone(body) and m.scope.random)
    if (is_inverse or is_decorated or is_applied) and not is_symbol:
        _refuse_unknown(m, head, body, node)
    return is_symbol or m.scope.knows(f"{head.name}^{power}") or head.letter not in _WITH_POWERS


def _known_function(
    m: Meaning, head: Written, unprimed: Written, body: s.Node, node: s.Node
) -> Term | None:
    if head.name == "Phibar" and (below := functions.by_letter(m, Written("Phi", "Phi"), body)):
        return 1 - below
    if head.stem == "Fbar" and m.scope.random:
        return quantities.cumulative(m, replace(head, stem="F"), body, ">")
    if unprimed.stem == "F" and m.scope.random:
        return _derivative(m, quantities.cumulative(m, unprimed, body), body, head.primes)
    if head.primes and statistic_named(m.scope, unprimed) == "mgf":
        return _mgf_derivative(statistics.statistic(m, "mgf", unprimed, body), head.primes)
    if statistic := statistic_named(m.scope, head):
        return _statistic(m, statistic, head, body)
    if _is_normaliser(m, head, body):
        return CONSTANT
    found = _family(m, head, body, node) or functions.by_letter(m, head, body)
    if (found := found or _by_custom(m, head, body)) is None:
        _refuse_unknown(m, head, body, node)
    return found


def is_quantile(scope: Namespace, head: Written) -> bool:
    """Whether the head is Φ⁻¹ or F⁻¹, and the author has given those letters no meaning."""
    own = {name for name, _ in scope.functions}
    is_free = not scope.knows(head.name) and head.name not in own
    is_cdf = head.name == "Phi" or (head.stem == "F" and bool(scope.random))
    return is_free and is_cdf and function_key(head) != head.name


def _inverse(m: Meaning, head: Written, body: s.Node) -> Term | None:
    if not is_quantile(m.scope, head) or isinstance(body, s.Listing | s.Related):
        return None
    if head.name == "Phi":
        return Stat("quantile", (conventional_symbols.standard_normal(m.scope), m.term(body)))
    named = [m.whole(part) for part in head.parts] or [one.symbol for one in m.scope.stated()]
    if len(named) != 1 or not m.scope.is_random(named[0]):
        raise ReadError("name the variable of this quantile function, as in F_X^{-1}", body.span)
    return Stat("quantile", (named[0], m.term(body)))


def _arguments(m: Meaning, function: Function, nodes: Sequence[s.Node]) -> list[Term]:
    """Each a number, or a vector where the function indexes that parameter."""
    indexed = {part.base for part in function.body.find(t.Idx)}
    return [
        vector_of(m, [node]) if parameter in indexed and not lone(node) else m.whole(node)
        for parameter, node in zip(function.parameters, nodes, strict=True)
    ]


def _defined_quantity(m: Meaning, head: Written, body: s.Node) -> Term | None:
    """I(θ), Jeffreys(θ) and BF(H₁, H₀)."""
    nodes = s.listed(body)
    if m.scope.knows(head.name) or s.is_barred(body) or not all(map(written, nodes)):
        return None
    if key(head.name) == "jeffreys":
        return curvature.jeffreys(m, nodes)
    if head.stem in ("I", "J", "Ical") and head.low in ("", "1", "n"):
        return curvature.information(m, head, nodes)
    if head.parts:  # The brackets of B₀₁(y) hold the data.
        is_data = m.scope.labels and all(m.scope.is_random(m.whole(x)) for x in nodes)
        return estimates.bayes_factor(m, head, ()) if is_data else None
    return estimates.bayes_factor(m, head, [*map(lone, nodes)])


def _by_custom(m: Meaning, head: Written, body: s.Node) -> Term | None:
    """D(p ‖ q), the variance D(X), the likelihood L(θ), and the φ(x) that goes with Φ."""
    first = split_bar(body)[0][0]
    if head.name == "delta" and not isinstance(body, s.Listing | s.Related):
        stems = [x.stem for x in symbols_in(body)]
        is_whole = all(x in INDEX_LETTERS or m.scope.categories(Sym(x)) for x in stems)
        return f.delta(m.term(body), ZERO) if is_whole else None
    if head.name == "phi" and (normal := _normal_density(m, body)):
        return normal
    if composite := statistics.composite(m, head, body):
        return composite
    if head.stem in ("D", "K", "Dcal") and "‖" in s.signs_of(body):
        return statistics.statistic(m, "kl", head, body)
    if head.name not in ("D", "ell", "l", *LIKELIHOODS) or not written(first):
        return None
    if m.scope.is_random(m.whole(first)):
        if head.name == "D":
            return statistics.statistic(m, "var", head, body)
        found: Term | None = quantities.likelihood(m, body)
    else:
        found = None if head.name == "D" else estimates.likelihood_of(m, split_bar(body)[0])
    if found is None:
        return None
    is_log = head.name not in LIKELIHOODS
    note = f"{head.letter} read as the {'likelihood' if is_log else 'log likelihood'}"
    is_log = is_log != bool(m.choose("likelihood", head.name, note))
    return f.log(found) + CONSTANT if is_log else CONSTANT * found


def _normal_density(m: Meaning, body: s.Node) -> Term | None:
    """φ(z) and φ(x; μ, σ²), beside a Φ or a Normal variable."""
    is_about = any(one.dist.family.name == "N" for one in m.scope.stated())
    if not is_about and not re.search("Phi|Φ", m.text):
        return None
    if isinstance(body, s.Listing):
        return distributions.density(m, Written("N", "N"), body, body)
    return None if is_about and not m.is_claim else Density(NORMAL(0, 1), m.term(body))


def _is_normaliser(m: Meaning, head: Written, body: s.Node) -> bool:
    """Whether this is the c(a, b) or Z(α) of a density, which is free of its variable."""
    if head.stem not in ("c", "C", "Z", "Delta") or m.about is None:
        return False
    is_binomial = head.name == "C" and (len(s.listed(body)) == 2 or s.is_barred(body))
    return not is_binomial and names_in(body).isdisjoint(one.name for one in m.about.free)


def _is_density(m: Meaning, head: Written, body: s.Node, is_symbol: bool) -> bool:
    scope, name = m.scope, lone(body)
    if head.stem in SOMETIMES_DENSITIES and not is_symbol:
        is_shifted = head.name in ("g", "m") and not scope.random.isdisjoint(names_in(body))
        return _is_other_density(scope, head, body) or (
            is_shifted and _is_never_alone(m, head.name)
        )
    if head.stem not in DENSITY_LETTERS:
        return False
    if isinstance(body, s.Listing | s.Related) or head.font in ("rm", "bb"):
        return True
    if name:
        return not is_symbol or name != head.name or head.name in scope.random
    if (inner := written(body)) and inner.is_squared and inner.name in scope.squares:
        return True
    if is_symbol or mentions(body, head.name) or head.stem in ("pi", "xi") or not scope.random:
        return False
    if head.parts:
        return head.stem not in scope.vectors or scope.is_random(m.whole(head.parts[0]))
    return head.stem != "p" or not isinstance(body, s.Terms) or _is_never_alone(m, "p")


def _is_never_alone(m: Meaning, p: str) -> bool:
    """Whether each p of a claim has a bracket, and one is a density, as in p(k + 1)/p(k)."""
    is_alone = re.search(rf"(?<![A-Za-z\\]){p}(?![A-Za-z(]|\\left)", m.text)
    is_first = p == "p" and m.text.lstrip().startswith("p(") and p not in m.scope.named
    has_density = is_first or re.search(rf"(?<![A-Za-z]){p}\(\w\)", m.text)
    return m.is_claim and not is_alone and bool(has_density)


def _is_other_density(scope: Namespace, head: Written, body: s.Node) -> bool:
    """Whether g, h, q or m is a density here: it has a bar, or is of the values of variables."""
    name = lone(body)
    is_about = name[:1].islower() and head.stem in ("g", "m") and scope.is_random(Sym(name))
    values = [lone(one)[:1].islower() for one in s.listed(body)]
    is_joint = head.stem == "h" and len(values) > 1 and all(values)
    return is_about or is_joint or "∣" in s.signs_of(body)


def _statistic(m: Meaning, name: str, head: Written, body: s.Node) -> Term:
    if name in ("pdf", "prob", "logpdf"):
        found = quantities.probability(m, head, body)
        return f.log(found) if name == "logpdf" else found
    if name in ("cdf", "sf"):
        return quantities.cumulative(m, head, body, "≤" if name == "cdf" else ">")
    return statistics.statistic(m, name, head, body)


def _own_function(m: Meaning, function: Function, body: s.Node, order: int) -> Term:
    """The author's function, or its derivative in the first argument."""
    is_as_defined = tuple([Sym(lone(x)) for x in s.listed(body)]) == function.parameters
    if is_as_defined and not order and function.body.has(*QUANTITIES):
        return function.body
    at, *rest = _arguments(m, function, s.listed(body))

    def value(point: Term) -> Term:
        return conventional_symbols.applied(m, function, [point, *rest], body)

    return derivative_at(m, value, at, order) if order else value(at)


def _derivative(m: Meaning, found: Term, body: s.Node, order: int) -> Term:
    """The derivative of a density or a distribution function in its value."""
    if not order:
        return found
    match found:
        case Prob((At(variable, at),), given):
            return derivative_at(m, lambda x: Prob((At(variable, x),), given), at, order)
        case Density(dist, at):
            return derivative_at(m, lambda x: Density(dist, x), at, order)
        case Chance((t.Relation(op, variable, at),), given):
            return derivative_at(
                m, lambda x: Chance((t.Relation(op, variable, x),), given), at, order
            )
    raise ReadError("a prime is read only on a function of one value", body.span)


def _mgf_derivative(found: Term, order: int) -> Term:
    """M′(t) is E[X exp(tX)]."""
    assert isinstance(found, Stat)
    variable, at = found.args
    power = variable**order if order > 1 else variable
    return Stat("mean", (power if at == t.ZERO else power * f.exp(at * variable),), found.given)


def _family(m: Meaning, head: Written, body: s.Node, node: s.Node) -> Term | None:
    """A named density at a point, or a distribution that stands for its density."""
    nodes, word = s.listed(body), head.letter
    if word[0] in "dpq" and word[1:] in R_FAMILIES:
        return _as_in_r(m, word, nodes, node)
    if len(nodes) == 1:
        if word in ("Exp", "exp") and m.point is None:
            return f.exp(m.term(body))
        if len(word) == 1 and head.font != "cal":
            return None
        if word in ("Gamma", "gamma") and not head.parts:
            return None
        if len(word) > 1 and not head.parts and (own := _only_member(m.scope, head)):
            return distributions.density_at(m, own, nodes)
    is_open = word in ("Beta", "beta") and s.signs_of(body) == (";", ",")
    if is_open and m.choose("incomplete", None, _INCOMPLETE):
        return functions.by_letter(m, replace(head, letter="B", stem="B"), body)
    return distributions.density(m, head, body, node) or _at_implied_point(m, head, nodes, node)


def _only_member(scope: Namespace, head: Written) -> Dist | None:
    """The model's one distribution of this name, if Beta(x) cannot be naming its parameters."""
    meant = distributions.named(scope, head)
    alike = [one.dist for one in scope.stated() if one.dist.family in meant and one.dist.args[1:]]
    return alike[0] if len(alike) == 1 else None


def _at_implied_point(
    m: Meaning, head: Written, nodes: Sequence[s.Node], node: s.Node
) -> Term | None:
    """The density that Beta(a, b) stands for in a chain about one, unless it is the function."""
    is_coefficient = head.letter in ("binomial", "binom")
    if is_coefficient or head.letter in ("Beta", "beta", "Gamma", "gamma") or head.stem == "Bcal":
        note = f"{m.quote(node)} read as a {'density' if is_coefficient else 'function'}"
        if m.point is None or is_coefficient != bool(m.choose("function", node.span, note)):
            return None
    if (dist := distributions.member(m, head, nodes, node)) is None:
        return None
    if m.point is None:
        raise ReadError("a distribution stands here, and a number is needed", node.span)
    if data := [one.symbol for one in m.scope.data() if one.dist == dist and not one.count]:
        value = Sym(other_case(data[0].name)) if data[0].name.isupper() else data[0]
        return as_density(m, dist, valued(m, data[0], value).value)
    return as_density(m, dist, m.point)


def as_density(m: Meaning, dist: Dist, point: Term) -> Density:
    if isinstance(point, Sym) and point.name in m.scope.vectors and dist.family.size:
        point = m.scope.entries(point)
    if m.is_claim and isinstance(point, Sym | t.Seq) and not m.scope.is_random(point):
        distributions.possible(m, point, dist.usual_support.contains(point))
    return Density(dist, point)


def _as_in_r(m: Meaning, word: str, nodes: Sequence[s.Node], node: s.Node) -> Term:
    """dbeta(x, a, b), pbeta(x, a, b) and qbeta(p, a, b), with R's conventions."""
    usual = R_FAMILIES[word[1:]]
    name, scope = usual.name, m.scope
    with scope.setting(conventions={name: usual}):
        args = nodes[1:] or [s.Number(node.span, "1")]
        dist = distributions.member(m, Written(name, name), args, node)
    assert dist is not None
    if word[0] == "d":
        return distributions.density_at(m, dist, nodes[:1])
    at = m.scalar(nodes[0])
    if word == "pbeta":
        return f.regularised_beta(at, *dist.args)
    hidden = conventional_symbols.introduce(scope, dist)
    return Chance((hidden <= at,)) if word[0] == "p" else Stat("quantile", (hidden, at))


def _refuse_unknown(m: Meaning, head: Written, body: s.Node, node: s.Node) -> None:
    """Refuse what looks like a function that was never defined. The rest is a product."""
    is_word = not is_letter(without_accent(head.letter)[0])
    if is_word and not head.font and all(m.scope.knows(letter) for letter in head.letter):
        return
    is_symbol = head.stem in m.scope.vectors or head.name in m.used or mentions(body, head.name)
    is_styled = head.font in ("rm", "cal", "bb")
    is_lone = lone(body) or isinstance(body, s.Number)
    looks_applied = is_word or is_styled or is_lone or head.stem in _USUALLY_FUNCTIONS
    if isinstance(body, s.Listing | s.Related) or (looks_applied and not is_symbol):
        raise NotDefined(f"the function {m.quote(s.factors(node)[0])} is not defined", node.span)
