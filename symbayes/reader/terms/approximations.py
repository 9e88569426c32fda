"""The q of variational inference: a second distribution for a variable, and means under it.

A given such as q(μ) = N(μ | m, s²) is kept among the named distributions, as "q(mu)".
"""

from collections.abc import Sequence

from symbayes.model.family import Density, Dist
from symbayes.model.substitution import vector
from symbayes.model.terms import Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.shapes import call_of, split_bar
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.written import label, lone, names_in, written


def factor_name(node: s.Node) -> tuple[str, str] | None:
    """The q and the z of q(z) or q(z | x)."""
    call = call_of(node)
    head = written(call[0]) if call else None
    if not call or not head or head.letter != "q" or head.power:
        return None
    of = split_bar(call[1])[0]
    return (head.name, label(of[0])) if len(of) == 1 and written(of[0]) else None


def factors(scope: Namespace, node: s.Node) -> dict[Sym, Dist]:
    """The variables that q(z), or a q alone, is about, each with its distribution."""
    name, variable = factor_name(node) or (label(node), "")
    found = {}
    for key, dist in scope.laws.items():
        head, _, own = key.removesuffix(")").partition("(")
        if own and name in (head, "q") and variable in ("", own):
            found[scope.variables[own].symbol if own in scope.variables else Sym(own)] = dist
    return found


def only_factor(m: Meaning, node: s.Node) -> Dist | None:
    """The one distribution that the node names, as the q of KL(q ‖ p) does."""
    found = list(factors(m.scope, node).values())
    if found[1:]:
        raise ReadError(f"{m.quote(node)} has several factors; name one, as in q(z)", node.span)
    return found[0] if found else None


def mean_under(m: Meaning, below: Sequence[s.Node], inside: s.Node, name: str) -> Term | None:
    """The mean or the variance of a formula, if the subscript names factors of q."""
    if not m.scope.laws or name not in ("mean", "var") or s.is_barred(inside):
        return None
    nodes = [node for part in below for node in _calls(part)]
    named = [factors(m.scope, node) for node in nodes]
    if not (named and all(named)) and not (named := _unsaid(m, below, inside)):
        return None
    with m.setting(point=None):
        body = m.term(inside)
    body = m.scope.model().expand(body)

    def mean(value: Term) -> Term:
        for x, dist in (pair for one in named for pair in one.items() if pair[0] in body.free):
            size = getattr(dist.support, "size", None)
            point = vector(x, size, brief=True) if size else x
            value = dist.support.total(Density(dist, point) * value, x)
        return value

    return mean(body) if name == "mean" else mean(body**2) - mean(body) ** 2


def _unsaid(m: Meaning, below: Sequence[s.Node], inside: s.Node) -> list[dict[Sym, Dist]]:
    """The factors of q in the usual reading of E_μ[…], and in the other reading of E[μ]."""
    names = (set(map(lone, below)) or names_in(inside)) & m.scope.variables.keys()
    every = factors(m.scope, s.Name(inside.span, "q"))
    own = {x: dist for x, dist in every.items() if x.name in names}
    rivals = [x for x, dist in own.items() if m.scope.variables[x.name].dist != dist]
    if not m.is_claim or not rivals or len(own) < len(below):
        return []
    note = f"the mean read as under {'the model' if below else 'q'}"
    return [own] if bool(below) != bool(m.choose("under q", bool(below), note)) else []


def _calls(node: s.Node) -> list[s.Node]:
    """The factors of q(μ) q(τ), or the q(z) of z ~ q(z)."""
    items = s.factors(s.right_of(node))
    return [s.part_of(items, place, place + 2) for place in range(0, len(items), 2)]
