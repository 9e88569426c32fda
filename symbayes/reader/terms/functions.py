"""Special functions, under the names and signs that authors give them."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import reduce

from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.terms import Term
from symbayes.reader import syntax as s
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.derivatives import derivative_at
from symbayes.reader.terms.ellipses import vector_of
from symbayes.reader.terms.events import interval
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.vocabulary import INEQUALITIES
from symbayes.reader.written import Written, label, names_in


def _polygamma(order: Term, x: Term) -> Term:
    return f.digamma(x) if order == t.ZERO else f.polygamma(order, x)


def called(name: str, args: Sequence[Term], node: s.Node) -> Term:
    """A function that has a word for its name."""
    if name in ("min", "max") and 1 < len(args) < 50:
        return reduce(lambda a, b: t.Call(name, (a, b)), args)
    if (function := f.FUNCTIONS.get(name) or f.SHORTHANDS.get(name)) is None:
        raise ReadError("this operator cannot be read here", node.span)
    if len(args) != (arity := function.arity):
        raise ReadError(f"{name} takes {arity} argument{'s' * (arity > 1)}", node.span)
    return _polygamma(*args) if function is f.polygamma else function(*args)


def percent(value: Term) -> Term:
    """12.5% is the decimal 0.125, and is right to as many digits."""
    if not isinstance(value, t.Num):
        return value / 100
    sign, digits, exponent = Decimal(value.text or value.value.numerator).as_tuple()
    return t.Num(value.value / 100, str(Decimal((sign, digits, int(exponent) - 2))).lower())


def binomial(m: Meaning, top: s.Node, bottom: Sequence[s.Node]) -> Term:
    only = s.bare(bottom[0])
    if len(bottom) == 1 and isinstance(only, s.Listing):
        bottom = only.items
    elif len(bottom) == 1 and s.has_dots(s.factors(only)):
        bottom = s.factors(only)
    if len(bottom) > 1:
        return f.multinomial(m.scalar(top), vector_of(m, bottom))
    if label(only) in m.scope.vectors and label(only) not in m.scope.totals and m.entry is None:
        return f.multinomial(m.scalar(top), vector_of(m, bottom))
    return f.binomial(m.term(top), m.term(bottom[0]))


def indicator(m: Meaning, node: s.Node) -> Term:
    """1 where the statement holds, and 0 elsewhere."""
    found: list[t.Relation] = []
    for item in s.listed(s.bare(node)):
        if s.relates(item, "∈"):
            found += interval(m, m.term(item.items[0]), item.items[1])
        elif isinstance(item, s.Related) and set(item.signs) <= {*INEQUALITIES, "="}:
            sides = [m.term(side) for side in item.items]
            found += [t.Relation(op, sides[n], sides[n + 1]) for n, op in enumerate(item.signs)]
        else:
            raise ReadError("an indicator takes a statement, such as x > 0", item.span)
    return t.mul(*map(f.indicator, found))


def by_letter(m: Meaning, head: Written, body: s.Node) -> Term | None:
    """Γ, B, ψ, I and their like, if the head and the number of arguments fit one of them."""
    nodes, letter, low = s.listed(body), head.letter, head.parts
    if head.stem.replace("prime", "").removesuffix("cal") != letter:
        return None
    if head.primes and letter not in ("Gamma", "psi", "Psi", "Phi"):
        return None
    if letter in ("B", "Beta", "beta") and _is_vector(body):
        return _vector_beta(m, head, body)
    if letter == "C" and len(nodes) > 1 and not low:
        is_binomial = len(nodes) == 2 or s.signs_of(body)[0] == ";"
        return binomial(m, nodes[0], nodes[1:]) if is_binomial else None
    if letter in ("I", "indicator"):
        if not low and all(type(x) is s.Related for x in nodes):
            return indicator(m, body)
        if len(low) == len(nodes) == 1 and isinstance(low[0], s.Fence):
            return t.mul(*map(f.indicator, interval(m, m.term(body), low[0])))
    return _by_shape(m, head, body)


def _is_vector(body: s.Node) -> bool:
    nodes = s.listed(body)
    return len(nodes) == 1 or s.has_dots(nodes) or (len(nodes) > 2 and {*s.signs_of(body)} == {","})


def _vector_beta(m: Meaning, head: Written, body: s.Node) -> Term | None:
    nodes = s.listed(body)
    if len(nodes) == 1 and not head.parts and not names_in(body) & m.scope.vectors.keys():
        # B(a + b) is a slip for B(a, b). Taken at its word it is Γ(a + b)/Γ(a + b).
        return f.vector_beta(t.Vec((m.term(body),))) if head.letter == "B" else None
    is_brief = len(nodes) == 1 or s.has_dots(nodes)
    is_beta = head.letter != "beta" and not head.parts if is_brief else head.letter == "B"
    return f.vector_beta(vector_of(m, nodes)) if is_beta else None


def _by_shape(m: Meaning, head: Written, body: s.Node) -> Term | None:
    nodes, primes = s.listed(body), head.primes
    shape = (head.letter.replace("Psi", "psi"), len(head.parts), len(nodes))
    if shape not in _BY_SHAPE or "∣" in s.signs_of(body):
        return None
    args = [m.term(node) for node in (*head.parts, *nodes)]
    if not primes:
        return _BY_SHAPE[shape](*args)
    if shape == ("psi", 0, 1):
        return f.polygamma(primes, *args)
    if shape == ("Gamma", 0, 1) and primes == 1 and not isinstance(args[0], t.Sym):
        return f.gamma(*args) * f.digamma(*args)
    if len(nodes) > 1:
        raise ReadError("a prime is read only on a function of one value", body.span)
    return derivative_at(m, lambda x: _BY_SHAPE[shape](*args[:-1], x), args[-1], primes)


_BY_SHAPE: dict[tuple[str, int, int], Callable[..., Term]] = {
    ("Gamma", 0, 1): f.gamma,
    ("gamma", 0, 1): f.gamma,
    ("Gamma", 0, 2): f.upper_gamma,
    ("gamma", 0, 2): f.lower_gamma,
    ("B", 0, 2): f.beta,
    ("Beta", 0, 2): f.beta,
    ("beta", 0, 2): f.beta,
    ("B", 0, 3): f.incomplete_beta,
    ("B", 1, 2): f.incomplete_beta,
    ("I", 0, 3): f.regularised_beta,
    ("I", 1, 2): f.regularised_beta,
    ("psi", 0, 1): f.digamma,
    ("psi", 1, 1): _polygamma,
    ("Phi", 0, 1): f.normal_cdf,
    ("delta", 0, 2): f.delta,
    ("binomial", 0, 2): f.binomial,
    ("binom", 0, 2): f.binomial,
}
