"""Short formulas that say how the claims in their sentence are meant, such as h → 0."""

from symbayes.lint.context.statements import Chain
from symbayes.reader import syntax as s
from symbayes.reader.written import label

_SIGNS = ({"-1", "1"}, {"-1", "+1"})


def takes_limit(chain: Chain) -> bool:
    """Whether it says that something tends to 0 or ∞."""
    last = s.inside(chain.sides[-1].node)
    is_tending = (s.signs_of(last) if isinstance(last, s.Related) else chain.signs)[-1:] == ("→",)
    return is_tending and label(s.right_of(last)).lstrip("+-") in ("0", "∞")


def names_finite_ring(chain: Chain) -> bool:
    """Whether it starts with ℤ₂, 𝔽ₚ or ℤ/nℤ."""
    first, *rest = s.factors(chain.sides[0].node)
    letter, below = s.core(first), s.scripts(first)[0]
    is_ring = s.is_name(letter, "Z", "F") and getattr(letter, "font", "") == "bb"
    is_finite = below is not None and label(below)[:1] in tuple("23456789pq")
    return is_ring and (is_finite or s.is_sign(next(iter(rest), None), "/"))


def sign_variable(chain: Chain) -> str | None:
    """The y of y ∈ {−1, 1}."""
    if chain.signs != ("∈",) or getattr(chain.sides[1].node, "opener", "") != "\\{":
        return None
    values = s.inside(chain.sides[1].node)
    is_paired = s.is_name(s.factors(values)[0], r"\pm") and label(s.factors(values)[-1]) == "1"
    return chain.sides[0].name if is_paired or {*map(label, s.listed(values))} in _SIGNS else None
