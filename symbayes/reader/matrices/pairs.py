"""Families of a mean and its spread together, such as the Normal-inverse-Wishart."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.terms import Term
from symbayes.reader import syntax as s
from symbayes.reader.matrices import drafts as d
from symbayes.reader.matrices.drafting import Vocabulary
from symbayes.reader.matrices.kinds import letter_of
from symbayes.reader.vocabulary import key

_SPELLINGS = {
    "Gamma": "ng normalgamma gaussiangamma",
    "InvGamma": "nig normalinversegamma normalinvgamma",
    "Wishart": "nw nwi normalwishart gaussianwishart",
    "InvWishart": "niw normalinversewishart normalinvwishart",
}
SPREADS = {name: family for family, names in _SPELLINGS.items() for name in names.split()}
"""The family of the spread, by the name of the pair."""


def pair_density(name: str, point: Sequence[Term], args: Sequence[Term]) -> Term:
    """The Normal density of the first variable given the second, times that of the second."""
    family, (mean, spread), (centre, weight, *rest) = SPREADS[name], point, args
    if family == "InvGamma":
        is_precision = letter_of(weight).startswith(("Lambda", "Omega", "P", "Q"))
        covariance: Term = t.Mul((spread, t.Pow(weight, t.Neg(t.ONE)) if is_precision else weight))
    elif family == "InvWishart":
        covariance = t.Div(spread, weight)
    else:
        factors = (spread, weight) if family == "Gamma" else (weight, spread)
        covariance = t.Pow(t.Mul(factors), t.Neg(t.ONE))
    laws = (
        d.Named("n", (centre, covariance), " covariance", "N"),
        d.Named(key(family), tuple(rest), " ", family),
    )
    return t.Mul(tuple(map(Density, laws, (mean, spread))))  # type: ignore[arg-type]


def between_densities(statement: s.Statement, vocabulary: Vocabulary) -> s.Statement:
    """x, y | z ~ F(a, b) as p(x, y | z) = F(x, y | a, b), if F is a family of two variables."""
    if statement.signs not in (("~",), ("=",)):
        return statement
    left, (*heads, last) = s.factors(statement.sides[0]), s.factors(statement.sides[1])
    head = vocabulary.spelling.letter(heads[0]) if len(heads) == 1 else None
    if not head or not isinstance(last, s.Fence) or s.is_barred(last.body):
        return statement
    body, args = s.inside(left[-1]), s.listed(last.body)
    point, *rest = s.divided(body, "∣")
    point = [x for one in point for x in s.listed(s.inside(one))]
    is_pair = (head.name(), len(args) + 2) in vocabulary.functions or key(head.text) in SPREADS
    if not is_pair or len(point) != 2:
        return statement

    def applied(name: s.Node, after: Sequence[s.Node], whole: s.Node) -> s.Node:
        signs = (",", "∣", *"," * len(after))[: len(after) + 1]
        inner = s.Listing(whole.span, (*point, *after), signs)
        return s.Row(whole.span, (name, s.Fence(whole.span, "(", inner, ")")))

    sides = (
        applied(s.Name(body.span, "p"), [x for one in rest for x in one], statement.sides[0]),
        applied(heads[0], args, statement.sides[1]),
    )
    return replace(statement, sides=sides, relations=(statement.relations[0]._replace(text="="),))
