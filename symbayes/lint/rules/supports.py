"""A named distribution that its variable cannot have, whatever the rest of the model is."""

from collections.abc import Iterator
from dataclasses import replace

from symbayes.lint.algebra.atoms import About, Unknown, name_of, names_in
from symbayes.lint.algebra.explaining import shown
from symbayes.lint.context import wording
from symbayes.lint.context.symbols import letter
from symbayes.lint.rules.factors import symbol_of
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Site
from symbayes.lint.rules.weighing import Evidence
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.supports import REAL
from symbayes.model.terms import Term
from symbayes.printing.names import GREEK, parse

_NOT_PARAMETERS = ("chi", "rho", "eta")
"""The letters whose squares are mostly statistics, with a Normal law for large samples."""


def impossible_laws(site: Site) -> Iterator[Judgement]:
    """The failure of a chain that names its variable's distribution, if that cannot be right.

    Nothing is then judged by that distribution.
    """
    about, law = getattr(site.terms.sides[0], "about", None), site.terms.sides[-1]
    law = law.body if isinstance(law, t.Prod) else law
    if not about or not site.chain.is_law or site.chain.signs[1:] or not isinstance(law, Density):
        return
    message = _as_square(about, law) or _with_itself(about, law)
    if message and not (side := site.chain.sides[-1]).patchy:
        is_cut = wording.CUT.search(site.passage.around + site.passage.formula.text) is not None
        evidence = Evidence(complete=True, stated=True, excused=site.is_excused or is_cut)
        failure = Judgement("undecided", message, side.span).weighed(evidence)
        yield from [failure] * failure.is_alarm
        for declared in site.table.all_laws()[:1]:
            if declared.passage is site.passage and declared.right.startswith(side.text):
                site.table.bind(replace(declared, known=False))


def _as_square(about: About, law: Density) -> str | None:
    """σ² ~ N(a, b). With a number for a, the author means the part of it above 0.

    A posterior, and a step from the last value, may be Normal only roughly.
    """
    if not isinstance(law.at, t.Pow) or law.at.exponent != t.TWO or not _is_parameter(law.at):
        return None
    is_step = any(_letter(x) == _letter(law.at) for x in law.dist.args[0].find(t.Pow))
    if law.dist.family.support != REAL or about.given or is_step or not _is_general(law):
        return None
    square = shown(symbol_of(law.at) ** 2)
    return f"{square} is never negative, unlike a {law.dist.family.title} variable"


def _with_itself(about: About, law: Density) -> str | None:
    """θ₂ | θ₁ ~ N(ρθ₂, 1), in which the variable stands where its sibling should."""
    parts = [part for one in law.dist.args for part in _outside_totals(one)]
    own = _letter(law.at)
    siblings = [x for x in about.given if isinstance(x, type(law.at)) and _letter(x) == own]
    if law.at not in parts or not siblings or any(one in parts for one in siblings):
        return None
    is_whole = not any(one.has(Unknown) for one in law.dist.args)
    return f"the distribution of {shown(law.at)} depends on {shown(law.at)}" if is_whole else None


def _outside_totals(term: Term) -> Iterator[Term]:
    """The parts that are no index, have no label above them, and are not summed over."""
    yield term
    is_square = isinstance(term, t.Pow) and term.exponent == t.TWO
    if is_square or isinstance(term, t.Add | t.Mul | t.Neg | t.Div):
        for part in term.children():
            yield from _outside_totals(part)


def _letter(variable: Term) -> str:
    return letter(name_of(symbol_of(variable)).rstrip("_"))


def _is_parameter(variable: Term) -> bool:
    name = parse(name_of(symbol_of(variable)))
    is_plain = name_of(symbol_of(variable)).partition("_")[0] == name.letter
    return is_plain and name.letter in GREEK and name.letter not in _NOT_PARAMETERS


def _is_general(law: Density) -> bool:
    """Whether it is centred on a symbol that is no estimate, and so is not a rough stand-in."""
    names = [names_in(one) for one in law.dist.args]
    is_fitted = any(wording.ESTIMATE.search(name) for group in names for name in group)
    return all(names[-2:]) and not is_fitted
