"""A density that is written out must have a total mass of 1, whatever the model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from symbayes.lint.algebra.atoms import (
    CONSTANT,
    Moment,
    OfMatrix,
    Total,
    Unknown,
    name_of,
    names_in,
)
from symbayes.lint.algebra.comparing import Step, compare
from symbayes.lint.algebra.definitions import Expander, Meaning
from symbayes.lint.algebra.explaining import shown
from symbayes.lint.context import wording
from symbayes.lint.context.symbols import letter
from symbayes.lint.rules.attempts import is_loose, outcome_of, repairs_of
from symbayes.lint.rules.factors import symbol_of
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.mending import mended
from symbayes.lint.rules.weighing import Evidence
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.parts import is_call, signed_factors, swapped
from symbayes.model.supports import Integers
from symbayes.model.terms import INF, NEG_INF, ONE, ZERO, Sym, Term
from symbayes.reader import syntax as s

_NOT_ON_A_LINE = wording.any_of(
    r"""plane, dimension\w*, [23]d, [bt]r?ivariate, complex, polar, isotropic, slab, spike,
    likelihood (?:of|for) the"""
)
_OF_OTHERS = ("d", "e", "epsilon", "varepsilon")
"""Letters for the data as a whole and for errors, whose densities are written in other letters."""
_POINT = Sym("ξ")
_NORMALISERS = ("gamma", "beta", "binomial", "factorial", "exp")


def total_mass(link: Link) -> Judgement | None:
    """The judgement on p(x) = formula, or None if it is not a closed formula in one variable.

    A density of a vector or a matrix is taken in one dimension.
    """
    body, variable = link.terms[1], _variable(link)
    about = link.site.density or getattr(link.terms[0], "about", None)
    if about and len(about.of) == 2 and body and link.sign == "=":
        return _of_pair(link, body)
    is_single = len(about.of) == 1 if about else isinstance(link.terms[0], Density)
    if not is_single or body is None or link.sign != "=" or not variable:
        return None
    x = variable.base if isinstance(variable, t.Pow) else variable
    entry = (Meaning(x, _POINT),) if isinstance(x, t.Idx) else ()
    x, plain = _POINT if entry else x, Expander(entry)(body)
    if not isinstance(x, Sym) or not _is_closed(plain) or _is_spectral(plain, x):
        return None
    has_own_mean = any("bar" in one.name and letter(one.name) == x.name for one in plain.free)
    if _has_fixed_dimension(link, plain) or (has_own_mean and plain.has(OfMatrix)):
        return None
    if x not in plain.free:
        return _of_other_variable(link, body, x)
    totals = [one.over(body) for one in islice(_totals(plain, x), 4)]
    if isinstance(variable, t.Pow):
        totals = [t.Integral(t.Mul((body, t.TWO, x)), x, ZERO, INF)]
    has_normaliser = any(is_call(part, *_NORMALISERS) for part in body.walk())
    return _of_totals(link, totals, entry, shown(variable)) if has_normaliser else None


def _of_pair(link: Link, body: Term) -> Judgement | None:
    """The judgement on p(μ, τ) = formula, if that has a Γ and is Gaussian in one of the two."""
    variables = getattr(getattr(link.terms[0], "about", None), "of", ())
    means = [x for x in variables if isinstance(x, Sym) and _is_location(x, body)]
    spreads = [x for x in variables if x not in means and isinstance(symbol_of(x), Sym)]
    has_gamma = any(is_call(part, "gamma") for part in body.walk())
    if len(means) != 1 or not spreads or not has_gamma or not _is_closed(body):
        return None
    (spread,), x = spreads, Sym(name_of(symbol_of(spreads[0])))
    if body.has(OfMatrix, t.Idx) or x not in body.free or spread not in (x, x**2):
        return None
    inner = t.Integral(body, means[0], NEG_INF, INF)
    total = t.Integral(inner if spread == x else t.Mul((inner, t.TWO, x)), x, ZERO, INF)
    return _of_totals(link, [total], (), " and ".join(map(shown, variables)))


def _is_location(x: Sym, body: Term) -> bool:
    """Whether it stands only in the square of a difference, in an exponential."""
    exponents = (one.args[0] for one in body.find(t.Call) if one.name == "exp")
    powers = (power for one in exponents for power in one.find(t.Pow))
    squares = (one for one in powers if one.exponent == t.TWO and isinstance(one.base, t.Add))
    return x in body.free and x not in swapped(body, dict.fromkeys(squares, ONE)).free


def _is_closed(body: Term) -> bool:
    """A product over the entries of a vector is no density of one number, unlike that in Γₚ."""
    is_open = body.has(Unknown, Moment, Total, Density, t.Integral, t.Deriv, t.Sum)
    is_of_entries = any(one.has(t.Idx) for one in body.find(t.Prod))
    return not is_open and not is_of_entries and CONSTANT not in body.free


def _is_spectral(body: Term, x: Sym) -> bool:
    """Whether it has e^{ix}, as the spectral density of a series does."""
    waves = (one.args[0].free for one in body.find(t.Call) if one.name == "exp")
    return any({x, Sym("i")} <= free for free in waves)


def _has_fixed_dimension(link: Link, body: Term) -> bool:
    """Whether it may be written for two or three dimensions, or be only a part of a density."""
    if body.has(OfMatrix):
        return not any(one.exponent.free for one in body.find(t.Pow))
    return bool(_NOT_ON_A_LINE.search(link.site.passage.around))


def _of_totals(
    link: Link, totals: Sequence[t.Binder], entry: tuple[Meaning, ...], name: str
) -> Judgement | None:
    """The density is right if one of its totals is 1, with the page's definitions or without."""
    x, body = totals[0].var, totals[0].body
    defined = _meanings(link, body, x)
    steps = [
        Step(total, ONE, (*entry, *meanings), may_diverge=True, in_numbers=True)
        for meanings in dict.fromkeys([(), defined])
        for total in totals
    ]
    outcomes = {step: outcome_of(step) for step in steps}
    if {"agree", "rounded", "near"} & set(outcomes.values()):
        return Judgement("given", f"a density of {name}, whose total mass is 1", agrees=True)
    beside = [one.sides[0].name for one in link.site.passage.chains if one is not link.site.chain]
    is_sure = all(outcomes[step] == "differ" for step in steps[: len(totals)])
    if not is_sure or (names_in(body).intersection(beside) and not defined):
        return None
    message = f"it is not a density of {name}: its total mass is not 1"
    return _failure(link, [step for step in steps if outcomes[step] == "differ"], x, message)


def _of_other_variable(link: Link, body: Term, own: Sym) -> Judgement | None:
    """The density of θ, with a formula in x that was copied from somewhere else."""
    table, letters = link.site.table, {letter(name) for name in link.left.symbols}
    others = [x for x in body.free_in_order() if x.name.lower() in ("x", "y")]
    is_linked = letter(own.name) in (*_OF_OTHERS, *(letter(x.name) for x in body.free))
    if len(others) != 1 or is_linked or letter(others[0].name) in letters:
        return None
    alone = (one.sides[0] for one in link.site.passage.beside() if not one.signs)
    is_spoken_of = any(s.is_name(side.node, others[0].name) for side in alone)
    if is_spoken_of or any(table.definition(one.name) for one in (own, *others)):
        return None
    totals = [x for x in islice(_totals(body, others[0]), 2) if isinstance(x, t.Integral)]
    if not any(outcome_of(Step(x, ONE, in_numbers=True)) == "agree" for x in totals):
        return None
    message = f"it is a density of {shown(others[0])}, and not of {shown(own)}"
    evidence = Evidence(mended=True, excused=link.site.is_excused)
    return Judgement("undecided", message, link.right.span).weighed(evidence)


def _variable(link: Link) -> Term | None:
    """What stands for the value of the density's variable: x, yᵢ or σ²."""
    if isinstance(link.terms[0], Density):
        return link.terms[0].at
    about = getattr(link.terms[0], "about", None)
    if about and len(about.of) == 1:
        return about.of[0] if getattr(about.of[0], "exponent", t.TWO) == t.TWO else None
    return next(iter(getattr(link.terms[0], "args", ())), None)


def _meanings(link: Link, body: Term, x: Sym) -> tuple[Meaning, ...]:
    symbols = (symbol for symbol in body.free_in_order() if symbol != x)
    found = (next(link.site.table.formulas_for(symbol), None) for symbol in symbols)
    return tuple(pair[1] for pair in found if pair and pair[0].kind == "definition")


def _totals(body: Term, x: Sym) -> Iterator[t.Binder]:
    """The total over each support that the form of the formula allows, likeliest first."""
    parts = [part for part in body.walk() if x in part.free]
    if counted := [part for part in parts if is_call(part, "binomial", "factorial", "gamma")]:
        yield from (t.Sum(body, x, low, high) for low, high in _counts(counted, x))
    elif t.Add((ONE, t.Neg(x))) in parts:
        yield t.Integral(body, x, t.Neg(ONE) if t.Add((ONE, x)) in parts else ZERO, ONE)
    else:
        powers = [p for p in parts if isinstance(p, t.Pow) and p.base == x and p.exponent.free]
        roots = (part.args[0] for part in parts if is_call(part, "log", "sqrt"))
        odd = (one for one in (body, *roots) if {x, x**3} & {*dict(signed_factors(one))})
        is_positive = powers or any(odd)
        yield from (t.Integral(body, x, low, INF) for low in (NEG_INF, ZERO)[bool(is_positive) :])
        if x.name in ("n", "k") and t.PI not in body.walk():
            yield from (t.Sum(body, x, low, INF) for low in (ZERO, ONE))


def _counts(calls: Sequence[t.Call], x: Sym) -> list[tuple[Term, Term]]:
    """The ranges of a count that has these factorials and binomial coefficients."""
    binomials = [one.args for one in calls if one.name == "binomial"]
    tops = [top for top, _ in binomials if x not in top.free]
    rests = [one.args[0] for one in calls if isinstance(one.args[0], t.Add)]
    tops += [rest.terms[0] for rest in rests if t.Neg(x) in rest.terms]
    lows = [bottom + 1 for top, bottom in binomials if x in top.free]
    return [(ZERO, top) for top in dict.fromkeys(tops)] or [(low, INF) for low in (ZERO, *lows)]


def _failure(link: Link, steps: list[Step], x: Sym, message: str) -> Judgement:
    site = link.site
    found = Judgement("undecided", message, link.right.span)
    for step in steps[:2]:
        limits = step.left.children()[2:]
        repairs = [
            replace(one, side=1)
            for one in repairs_of(step, site.terms)
            if one.side == 0 and one.slip.kind != "omission"
            if not any(one.slip.old is part for part in (step.left, *limits))
        ]
        if repairs and _is_meant_as_density(link, step, x):
            evidence = Evidence(mended=True, excused=site.is_excused, doubted=_is_cut(link))
            return mended(found.weighed(evidence), link, step, repairs)
    is_meant = _is_named(link, steps[0].left) or _has_normaliser(steps[-1], x)
    evidence = Evidence(
        complete=is_meant, stated=not _is_cut(link) and not is_loose(link), excused=site.is_excused
    )
    return found.weighed(evidence)


def _integrand_factors(total: Term) -> Iterator[Term]:
    for factor, _ in signed_factors(total.children()[0]):
        yield from _integrand_factors(factor) if isinstance(factor, t.Integral) else [factor]


def _is_meant_as_density(link: Link, step: Step, x: Sym) -> bool:
    """Whether it is more than a function that happens to be called f."""
    has_constant = any(x not in one.free and one != ONE for one in _integrand_factors(step.left))
    return has_constant or bool(wording.DENSITY.search(link.site.passage.around))


def _has_normaliser(step: Step, x: Sym) -> bool:
    """Whether it has a constant in Γ or π that is meant to normalise it on the whole support.

    That is so if the constant is in just the symbols of the rest, or if no constant could do it.
    """
    comparison = compare(step)
    factors = list(_integrand_factors(comparison.sides[0]))
    fixed = [one for one in factors if x not in one.free]
    parts = [part for one in fixed for part in one.walk()]
    if not any(part == t.PI or getattr(part, "name", "") in ("gamma", "beta") for part in parts):
        return False
    inside, outside = (set[str]().union(*map(names_in, group)) for group in (factors, fixed))
    kernel = set[str]().union(*(names_in(one) for one in factors if x in one.free))
    is_same = outside == kernel - {x.name} if t.PI not in parts else inside == kernel
    return is_same or (comparison.outcome == "differ" and comparison.witness()[1][0] > 1e100)


def _is_cut(link: Link) -> bool:
    """Whether the variable may be held to a range other than its usual one."""
    words, own = link.site.passage.around, set(link.site.density.of if link.site.density else ())
    ranges = [one for one in link.site.table.local if one.kind == "condition" and own & one.names]
    return any(one.names - own for one in ranges) or bool(wording.CUT.search(words))


def _is_named(link: Link, total: Term) -> bool:
    """Whether it is put as the density of a family that was just named, with as many parameters."""
    passage = link.site.passage
    near = [one for one in passage.topics if one.in_title or one.sentence is passage.sentence]
    if not near or not near[0].families:
        return False
    family, is_sum = near[0].families[0], isinstance(total, t.Sum)
    is_alike = isinstance(family.support, Integers) == is_sum and not family.size
    # A sum has a binomial coefficient or a factorial, which a mere likelihood would leave out.
    is_put = is_sum or bool(wording.DENSITY.search(passage.before))
    return is_alike and is_put and len(names_in(total)) == len(family.parameters)
