"""A product of densities is a density of each variable once, whatever is independent of what.

So p(θ | y) can have neither two factors for θ, nor a factor for y that nothing divides by.
"""

import re
from collections.abc import Iterator

from symbayes.lint.algebra.atoms import About, Total, Unknown, name_of
from symbayes.lint.algebra.explaining import shown
from symbayes.lint.context.symbols import letter
from symbayes.lint.rules.factors import ALL_DATA, symbol_of
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Site
from symbayes.lint.rules.notations import is_foreign
from symbayes.lint.rules.weighing import Evidence
from symbayes.model import terms as t
from symbayes.model.parts import signed_factors
from symbayes.model.terms import Term

_DENSITY = re.compile(r"(?:[pfP]|pi|xi|Pr)(?=\()")
"""Starts the name of a density that has no label."""


def unbalanced_densities(site: Site) -> Iterator[Judgement]:
    """The failure of the first side that does not have the variables of the chain's head."""
    head, signs = site.terms.sides[0], site.chain.signs
    if not isinstance(head, Unknown) or not _is_density(head):
        return
    for place, side in enumerate(site.terms.sides):
        if not {*signs[:place]} <= {"=", "∝"}:
            return
        if not place or side is None or not site.passage.owns(site.chain.sides[place]):
            continue
        factors = list(_factors(side))
        is_exact = "∝" not in signs[:place] and not site.omits_constants and len(factors) > 1
        sure = _twice(head.about, factors) or (is_exact and _undivided(head.about, factors))
        is_defined = any(any(site.table.formulas_for(one)) for one in _densities(factors))
        if message := sure or (not is_defined and _by_prior(head.about, side, factors)):
            is_excused = site.is_excused or is_foreign(site.link(0, place))
            evidence = Evidence(mended=bool(sure), hinted=True, excused=is_excused)
            failure = Judgement("undecided", message, site.chain.sides[place].span)
            yield from [failure.weighed(evidence)] * (not is_excused)
            return


def _is_density(term: Term) -> bool:
    return isinstance(term, Unknown) and bool(term.about and _DENSITY.match(term.name))


def _factors(term: Term, power: int = 1) -> Iterator[tuple[Term, int]]:
    """The factors, with those under an integral or a total, each with the power 1 or −1."""
    for factor, side in signed_factors(term, power):
        is_total = isinstance(factor, Total) and factor.kind != "product"
        if is_total or isinstance(factor, t.Integral | t.Sum):
            yield from _factors(factor.children()[0], side)
        elif factor != t.ONE:
            yield factor, side


def _densities(factors: list[tuple[Term, int]]) -> list[Unknown]:
    """Those above the line."""
    return [x for x, power in factors if isinstance(x, Unknown) and _is_density(x) and power > 0]


def _twice(about: About, factors: list[tuple[Term, int]]) -> str | None:
    """Two densities under one letter count, unless each is given its own data."""
    densities = _densities(factors)
    for variable in about.of if about.given else ():  # P(E) = P(E) P(E) is an equation.
        own = [one for one in densities for x in one.about.of if x == variable]
        is_divided = any(power < 0 and variable.free & x.free for x, power in factors)
        is_alike = len({one.name.partition("(")[0] for one in own}) == 1
        is_prior = not all(one.about.given for one in own) or len({*own}) < len(own)
        if (
            len(own) > about.of.count(variable)
            and is_alike
            and is_prior
            and not is_divided
            and variable not in about.given
        ):
            return f"this side is a density of {shown(variable)} twice over"
    return None


def _undivided(about: About, factors: list[tuple[Term, int]]) -> str | None:
    """A side with nothing but densities above the line, one of them of what is given."""
    variables: list[Term] = []
    for factor, power in factors:
        is_product = isinstance(factor, t.Prod)
        for part, side in _factors(factor.children()[0] if is_product else factor, power):
            if side < 0 or not isinstance(part, Unknown) or not _is_density(part):
                return None
            variables += [symbol_of(x) if is_product else _whole(x) for x in part.about.of]
    own = {symbol_of(one) for one in about.of}
    given = (x for x in about.given if _whole(x) in variables and symbol_of(x) not in own)
    return next(
        (f"{shown(_whole(x))} is given, but this side is a density of it" for x in given), None
    )


def _by_prior(about: About, side: Term, factors: list[tuple[Term, int]]) -> str | None:
    """A prediction from data that averages over the prior, in which the data play no part."""
    abouts = [one.about for one in _densities(factors)]
    if not isinstance(side, Total | t.Integral) or len(abouts) != len(factors):
        return None
    own, drawn = letter(name_of(symbol_of(about.of[0]))), {x for one in abouts for x in one.of}
    data = [
        x
        for x in map(symbol_of, about.given)
        if name_of(x) in ALL_DATA or (letter(name_of(x)) == own and x not in side.free)
    ]
    is_prior = any(one.of == (side.var,) and not one.given for one in abouts)
    if not data or not is_prior or data[0] in drawn:
        return None
    return f"it averages over the prior of {shown(side.var)}, although {shown(data[0])} is given"


def _whole(variable: Term) -> Term:
    """The y of y₁, …, yₙ, or any other variable itself."""
    return symbol_of(variable) if isinstance(variable, t.Seq) else variable
