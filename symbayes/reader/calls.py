"""Whether a name before a bracket is applied to it or multiplies it, and what it then means."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.model import families
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.quantities import Chance, Stat
from symbayes.model.terms import Sym, Term
from symbayes.reader import customs, distributions, functions, quantities
from symbayes.reader import syntax as s
from symbayes.reader.constants import CONSTANT
from symbayes.reader.meaning import Meaning
from symbayes.reader.shapes import DENSITY_LETTERS, SOMETIMES_DENSITIES, split_bar
from symbayes.reader.spans import ReadError
from symbayes.reader.tokens import is_letter, without_accent
from symbayes.reader.vocabulary import R_FAMILIES, STATISTICS, key
from symbayes.reader.written import Written, label, lone, mentions

_BY_LETTER = {"E": "mean", "V": "var", "H": "entropy", "h": "entropy", "Hcal": "entropy"}
_USUALLY_FUNCTIONS = frozenset(["f", "g", "h", "F", "G", "H", "L", "Lcal", "ell", "Q", "Z", "J"])


def function_key(head: Written) -> str:
    """The name under which the author's own function is kept. g⁻¹ is another function than g."""
    inverse = head.power is not None and label(head.power) == "-1"
    return head.name + "^-1" * inverse


def statistic_named(m: Meaning, head: Written) -> str | None:
    if is_letter(head.letter):
        low = "".join(map(label, head.parts)).upper()
        if head.letter in ("D", "d") and low == "KL":
            return "kl"
        if head.name == "sigma" and not m.scope.knows("sigma") and m.scope.random:
            return "sd"
        if head.letter == "M" and (head.parts or not m.scope.knows("M")):
            return "mgf"
        is_operator = head.font in ("bb", "rm") or not m.scope.knows(head.name)
        return _BY_LETTER.get(head.stem) if is_operator else None
    return None if m.scope.knows(head.name) else STATISTICS.get(key(head.letter))


def call(m: Meaning, head: Written, fence: s.Fence, node: s.Node) -> Term | None:
    """The value of head(…), without any power on the head. None if it is a product."""
    scope, body = m.scope, fence.body
    nodes = s.listed(body)
    primes = head.stem.count("prime")
    unprimed = replace(head, stem=head.stem.replace("prime", ""))
    if own := scope.functions.get((function_key(head), len(nodes))):
        return customs.applied(m, own, [m.whole(one) for one in nodes], body)
    if primes and (own := scope.functions.get((function_key(unprimed), len(nodes)))):
        return _derivative(
            m, customs.applied(m, own, [m.whole(one) for one in nodes], body), body, primes
        )
    listy = isinstance(body, s.Listing | s.Chain)
    is_symbol = (scope.knows(head.name) or head.name in m.bound) and head.font not in ("bb", "rm")
    if head.name in scope.laws:
        return distributions.density_at(m, scope.laws[head.name], nodes)
    if head.power is not None and is_letter(head.letter) and not listy:
        if head.letter not in ("Gamma", "psi", "E", "Psi", "sigma") or is_symbol:
            return (
                _unknown(m, head, body, node)
                if label(head.power) == "-1" and head.letter in "fgh"
                else None
            )
    if _is_density(m, unprimed, body, is_symbol):
        found = quantities.probability(m, unprimed, body)
        return _derivative(m, found, body, primes) if primes else found
    if (
        is_symbol
        and not listy
        and not (head.letter == "Gamma" or (fence.opener == "[" and head.letter in "EV"))
    ):
        return None
    if name := statistic_named(m, head):
        return _statistic(m, name, head, body)
    if (
        head.stem in ("c", "C", "Z")
        and m.point
        and not any(mentions(body, v.name) for v in m.point.free)
    ):
        if head.stem != "C" or len(nodes) != 2 or head.parts:
            return (
                functions.by_letter(m, head, body)
                if ";" in getattr(body, "signs", ())
                else CONSTANT
            )
    if head.letter in ("D", "K", "KL") and isinstance(body, s.Listing) and "‖" in body.signs:
        return quantities.statistic(m, "kl", head, body)
    if (found := _family(m, head, body, node)) is not None:
        return found
    if (found := functions.by_letter(m, head, body)) is not None:
        return found
    if unprimed.stem == "F" and scope.random:
        found = quantities.cumulative(m, unprimed, body)
        return _derivative(m, found, body, primes) if primes else found
    if head.stem in ("L", "Lcal", "ell", "l") and not head.parts and scope.data():
        if scope.is_random(m.whole(split_bar(body)[0][0])) and (listy or lone(body)):
            found = quantities.likelihood(m, body)
            return f.log(found) + CONSTANT if head.stem in ("ell", "l") else CONSTANT * found
    return _unknown(m, head, body, node)


def _is_density(m: Meaning, head: Written, body: s.Node, is_symbol: bool) -> bool:
    scope, name = m.scope, lone(body)
    barred = isinstance(body, s.Listing) and bool({"∣", ";"} & set(body.signs))
    if head.stem in SOMETIMES_DENSITIES and not is_symbol:
        about = scope.is_random(Sym(name)) and name[0].islower() if name else False
        return "∣" in getattr(body, "signs", ()) or (about and head.stem in ("g", "m"))
    if head.stem not in DENSITY_LETTERS:
        return False
    if barred or isinstance(body, s.Listing | s.Chain) or head.font in ("rm", "bb"):
        return True
    if name:
        return not is_symbol or name != head.name or head.name in scope.random
    if is_symbol or mentions(body, head.name) or head.stem in ("pi", "xi"):
        return isinstance(body, s.Script) and bool(scope.squares)
    entry = (
        bool(head.parts)
        and head.stem in scope.vectors
        and not scope.is_random(m.whole(head.parts[0]))
    )
    return (
        bool(scope.random)
        and not entry
        and (head.stem != "p" or not isinstance(body, s.Terms) or bool(head.parts))
    )


def _statistic(m: Meaning, name: str, head: Written, body: s.Node) -> Term:
    if name in ("pdf", "prob", "logpdf"):
        found = quantities.probability(m, head, body)
        return f.log(found) if name == "logpdf" else found
    if name in ("cdf", "sf"):
        return quantities.cumulative(m, head, body, "≤" if name == "cdf" else ">")
    return quantities.statistic(m, name, head, body)


def _derivative(m: Meaning, found: Term, body: s.Node, order: int) -> Term:
    var = m.whole(split_bar(body)[0][0])
    if not isinstance(var, Sym | t.Idx):
        raise ReadError("a derivative with a prime is read only at a symbol", body.span)
    return t.Deriv(found, var, order)


def _family(m: Meaning, head: Written, body: s.Node, node: s.Node) -> Term | None:
    """A named density at a point, or a distribution that stands for its density."""
    nodes, word = s.listed(body), head.letter
    if word[0] in "dpq" and word[1:] in R_FAMILIES:
        return _as_in_r(m, word, nodes, node)
    if word in ("Exp", "exp") and len(nodes) == 1 and m.point is None:
        return f.exp(m.term(body))
    if word in ("Gamma", "gamma") and len(nodes) == 1:
        return None
    is_short = is_letter(word) and word not in ("Gamma", "gamma", "beta")
    if is_short and head.font != "cal" and not isinstance(body, s.Listing):
        return None
    if (found := distributions.density(m, head, body, node)) is not None:
        return found
    if word in ("binomial", "binom"):
        if m.point is None or not m.choose(
            "function", node.span, f"{m.quote(node)} read as a mass"
        ):
            return None
    elif word in ("Beta", "beta", "Gamma", "gamma") or head.stem == "Bcal":
        note = f"{m.quote(node)} read as a function, and not as a density"
        if m.point is None or m.choose("function", node.span, note):
            return None
    dist = distributions.member(m, head, nodes, node)
    if dist is not None and m.point is None:
        raise ReadError("a distribution stands here, and a number is needed", node.span)
    return dist and m.point and as_density(m, dist, m.point)


def as_density(m: Meaning, dist: Dist, point: Term) -> Density:
    is_vector = isinstance(point, Sym) and point.name in m.scope.vectors and dist.family.size
    return Density(dist, m.scope.entries(point) if is_vector else point)  # type: ignore[arg-type]


def _as_in_r(m: Meaning, word: str, nodes: Sequence[s.Node], node: s.Node) -> Term:
    """dbeta(x, a, b), pbeta(x, a, b) and qbeta(p, a, b), with R's conventions."""

    name = R_FAMILIES[word[1:]]
    settled = {"N": families.NORMAL_SD, "Geometric": families.GEOMETRIC_FAILURES}
    usual = settled.get(name) or families.named(name)[0]
    scope = m.scope
    before, scope.conventions = scope.conventions, {name: usual}
    try:
        dist = distributions.member(
            m, Written(name, name), nodes[1:] or [s.Number(node.span, "1")], node
        )
    finally:
        scope.conventions = before
    assert dist is not None
    if word[0] == "d":
        return distributions.density_at(m, dist, nodes[:1])
    at = m.scalar(nodes[0])
    if word == "pbeta":
        return f.regularised_beta(at, *dist.args)
    hidden = customs.introduce(scope, dist)
    return Chance((hidden <= at,)) if word[0] == "p" else Stat("quantile", (hidden, at))


def _unknown(m: Meaning, head: Written, body: s.Node, node: s.Node) -> None:
    """Refuse what looks like a function that was never defined. The rest is a product."""
    scope = m.scope
    is_word = not is_letter(without_accent(head.letter)[0])
    if is_word and not head.font and all(scope.knows(letter) for letter in head.letter):
        return
    is_entry = head.stem in scope.vectors or head.name in m.used
    looks_applied = isinstance(body, s.Listing | s.Chain) or (
        not is_entry
        and not mentions(body, head.name)
        and (
            is_word
            or bool(lone(body))
            or head.stem in _USUALLY_FUNCTIONS
            or bool(head.font in ("rm", "cal", "bb"))
        )
    )
    if looks_applied:
        raise ReadError(f"the function {m.quote(s.factors(node)[0])} is not defined", node.span)
