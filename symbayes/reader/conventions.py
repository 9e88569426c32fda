"""Conventions that a caller states, and what to type where notation has two common readings."""

from collections.abc import Hashable, Mapping
from typing import TypeAlias

from symbayes.errors import SymbayesError
from symbayes.model.families import named
from symbayes.model.family import Family
from symbayes.model.parts import unique

Conventions: TypeAlias = Mapping[str, str] | None
"""The convention for each family that is named, as in {"gamma": "scale"}."""

_SHORT = {"sd": "standard deviation"}
# By the kind of the choice. Each makes the reading that is not the usual one explicit.
_ADVICE = {
    "joint family": "give the variance's prior, and the mean's given the variance",
    "additive": "write = with a constant factor",
    "bar": "write a bar, or a fraction",
    "beta or binomial": "write Beta or Bin",
    "all draws": "write the data without an index",
    "binomial": "write C(n, k)",
    "bracketed power": "leave the brackets out of the exponent",
    "comma": "write a decimal point",
    "constant": "write ∝",
    "density": "write an interval, as in P(x ≤ X ≤ x)",
    "dnorm": "name the parameter, as in N(μ, precision=τ) or N(μ, sd=σ)",
    "draw": "give the distribution of the new draw",
    "entry": "list the entries",
    "equivocation": "write E[H(Y | X)] for the mean, or H(Y | X = x) for one value",
    "estimate": "write mode(…) or E[…]",
    "falling": "write the factors out",
    "floor": "write ⌊x⌋",
    "function": "write B(a, b) or C(n, k) for a function, and Beta(x | a, b) for a density",
    "identity": "write δ",
    "incomplete": "write B(x; a, b)",
    "information": "give the distribution of one observation",
    "kurtosis": "write ExKurt",
    "length": "write ‖y‖, or a sum",
    "letter": "write the variable in the letter of its given",
    "likelihood": "write p(y | θ) or log p(y | θ)",
    "most likely": "add the subscript MLE",
    "mixed number": "write the + or the ·",
    "mode": "write mode(θ)_j",
    "odds": "write the chance b/(b + 1) for the odds b",
    "one draw": "give it an index",
    "partial mean": "write a bar",
    "point": "write a small p",
    "power of a mean": "write E[X^2] or E[X]^2",
    "prime": "write p(θ | y) or p(θ)",
    "prior": "name the quantity, as in E[θ]",
    "proportional": "name the variable, as in ∝_θ",
    "reciprocal": "write the scale",
    "subscript": "write the condition after a bar",
    "t": "write the spread as a square",
    "t order": "write t_ν(μ, σ²)",
    "tail": "write the level of the lower tail",
    "times": "write * between the factors",
    "total": "write the sum out",
    "under q": "write E_q, or E_p",
    "unit": "divide by log 2 or log 10 yourself",
    "unsaid": "write them after the bar",
    "variable": "name the variable",
}


def families_of(conventions: Conventions) -> tuple[Family, ...]:
    """The families that the conventions choose. As givens, they settle what their names mean."""
    if conventions is None:
        return ()
    if not isinstance(conventions, Mapping):
        raise SymbayesError('conventions is a mapping, such as {"gamma": "scale"}')
    chosen: dict[str, Family] = {}
    for name, convention in conventions.items():
        choices = {one.convention: one for one in named(str(name)) if one.convention}
        if not choices:
            raise SymbayesError(f"{name!r} is not a family that has conventions")
        family = choices.get(_SHORT.get(str(convention), str(convention)))
        if family is None:
            raise SymbayesError(f"the convention for {name} is one of: {', '.join(choices)}")
        if chosen.setdefault(family.name, family) != family:
            raise SymbayesError(f"{family.title} is given two conventions")
    return tuple(chosen.values())


def advice_for(picks: Mapping[tuple[str, Hashable], int]) -> tuple[str, ...]:
    """What to type so that these departures from the usual reading become the reading."""
    return unique(_advice(*choice, pick) for choice, pick in picks.items())


def _advice(kind: str, which: Hashable, pick: int) -> str:
    if kind != "family":
        return _ADVICE.get(kind, "add brackets")
    family = named(str(which))[pick]
    name = "".join(filter(str.isalpha, family.title)).lower()
    value = next((s for s, full in _SHORT.items() if full == family.convention), family.convention)
    return f'pass --convention {name}={value}, or conventions={{"{name}": "{value}"}}'
