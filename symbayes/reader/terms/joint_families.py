"""Families of two or more scalars, such as the Normal-gamma, by name or by the author's formula."""

from collections.abc import Sequence

from symbayes.model import families
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.substitution import substitute
from symbayes.model.terms import Term
from symbayes.printing import text
from symbayes.reader import syntax as s
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import JointFamily, Namespace
from symbayes.reader.vocabulary import key, words
from symbayes.reader.written import label

_GAMMA = words("ng normalgamma gaussiangamma ngamma")
_INVERSE_GAMMA = words("nig normalinversegamma normalinvgamma ninvgamma normalig")
_CHI_SQUARED = words("nix nichi2 ninvchi2 normalinvchi2 normalinversechi2")


def applied_name(node: s.Node) -> tuple[str, s.Node] | None:
    """All that stands before a last bracket as one word, and the inside of that bracket."""
    *head, last = s.factors(s.bare(node))
    if not head or not isinstance(last, s.Fence) or last.opener not in "([":
        return None
    return key("".join(map(label, head))), last.body


def is_joint_family(scope: Namespace, node: s.Node) -> bool:
    name, body = applied_name(node) or ("", node)
    is_known = name in (*_GAMMA, *_INVERSE_GAMMA, *_CHI_SQUARED) and len(s.listed(body)) >= 4
    return is_known or name in scope.joint_families


def halves(m: Meaning, node: s.Node, point: Sequence[Term]) -> tuple[Dist, Dist] | None:
    """The law of a mean given its spread, and that of the spread, if the name is a usual one."""
    name, body = applied_name(node) or ("", node)
    if name in m.scope.joint_families:
        return None
    nodes = s.listed(body)
    if len(nodes) not in (4, 6) or len(point) != 2:
        raise ReadError("this family is of two variables, and has four parameters", node.span)
    centre, weight, shape, scale = map(m.scalar, nodes[-4:])
    spread = point[1]
    if name in _GAMMA:
        return families.NORMAL(centre, 1 / (weight * spread)), families.GAMMA(shape, scale)
    if name in _CHI_SQUARED:
        is_scale = ";" in s.signs_of(body)[-2:-1]  # N-Inv-χ²(μ, σ²/κ; ν, σ²)
        normal = families.NORMAL(centre, spread * weight / scale if is_scale else spread / weight)
        return normal, families.INVERSE_GAMMA(shape / 2, shape * scale / 2)
    is_usually_factor = text(weight).startswith("V")
    other = "a divisor" if is_usually_factor else "a factor"
    note = f"the second parameter of the Normal-inverse-gamma read as {other} of the variance"
    is_factor = is_usually_factor != bool(m.choose("joint family", name, note))
    normal = families.NORMAL(centre, spread * weight if is_factor else spread / weight)
    return normal, families.INVERSE_GAMMA(shape, scale)


def formula(m: Meaning, node: s.Node, point: Sequence[Term]) -> tuple[Term, JointFamily | None]:
    """The density at the point, and the family if it is the author's own."""
    if (dists := halves(m, node, point)) is not None:
        return t.mul(*map(Density, dists, point)), None
    name, body = applied_name(node) or ("", node)
    own, nodes = m.scope.joint_families[name], s.listed(body)
    if len(point) != len(own.variables) or len(nodes) - len(own.parameters) not in (0, len(point)):
        sizes = f"{len(own.variables)} variables, and has {len(own.parameters)} parameters"
        raise ReadError(f"this family is of {sizes}", node.span)
    values = (*point, *map(m.scalar, nodes[-len(own.parameters) :]))
    names = (*own.variables, *own.parameters)
    return substitute(own.density, dict(zip(names, values, strict=True))), own


def density(m: Meaning, node: s.Node) -> Term | None:
    """NG(μ, τ | m, κ, a, b), which names its point."""
    if not is_joint_family(m.scope, node):
        return None
    point, *rest = s.divided((applied_name(node) or ("", node))[1], "∣", ";")
    if not rest:
        raise ReadError("a distribution stands here, and a number is needed", node.span)
    found, own = formula(m, node, [m.scalar(one) for one in point])
    if own and not own.normalised:
        raise ReadError("this density is known only up to a factor", node.span)
    return found
