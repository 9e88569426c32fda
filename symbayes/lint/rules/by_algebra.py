"""A step judged by algebra alone, with as few of the page's definitions as it needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from symbayes import budget
from symbayes.errors import OutOfTime
from symbayes.lint.algebra.atoms import (
    CONSTANT,
    Moment,
    Total,
    Unknown,
    atoms_in,
    decimals,
    name_of,
    names_in,
    size,
)
from symbayes.lint.algebra.comparing import POINTS, Comparison, Outcome, Repair, Step
from symbayes.lint.algebra.definitions import Expander, Meaning, general_key, key_of
from symbayes.lint.algebra.explaining import is_proved, read_as, witness
from symbayes.lint.algebra.reading import Terms
from symbayes.lint.context import symbols, wording
from symbayes.lint.context.table import Binding, Table
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.mending import mended
from symbayes.lint.rules.weighing import Evidence
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.terms import Idx, Sym, Term
from symbayes.reader.shapes import LIKELIHOODS, call_of
from symbayes.reader.written import written

WORK = 0.6
"""The work for one search for slips, in the nominal seconds of `budget.counted`."""

_MOST_DEFINITIONS = 8
_MOST_SHARED = 3
_LARGEST = 3000
_TELLING_SIZE = 9
_DATA = ("x", "y", "z", "d", "k", "n")
_SPECIAL = ("gamma", "beta", "vector_beta", "binomial", "factorial", "digamma", "polygamma")


@dataclass(frozen=True)
class Attempt:
    """A step with the meanings of these `bindings` put in."""

    step: Step
    bindings: tuple[Binding, ...] = ()


@lru_cache(maxsize=2048)
def outcome_of(step: Step) -> Outcome:
    try:
        with budget.counted(WORK / 3):
            return Comparison(step).outcome
    except OutOfTime:
        budget.tick(0)
        return "unknown"


@lru_cache(maxsize=256)
def repairs_of(step: Step, terms: Terms) -> tuple[Repair, ...]:
    """The slips that mend a step. They point into `terms`, which is why that is in the key."""
    found: list[Repair] = []
    comparison = Comparison(step)
    try:
        for side in (1, 0):
            with budget.counted(WORK):
                found += comparison.repairs([side])
    except OutOfTime:
        budget.tick(0)
    return tuple(found)


def by_algebra(link: Link) -> Judgement | None:
    """The judgement, or None if a side has no term or the relation is not one of equality."""
    left, right = link.terms
    if left is None or right is None or link.sign not in ("=", "≈", "∝"):
        return None
    failed: list[Attempt] = []
    for attempt in attempts(link, left, right):
        outcome = outcome_of(attempt.step)
        if outcome == "differ":
            failed.append(attempt)
        elif outcome != "unknown":
            return _agreement(link, attempt, outcome)
    if not failed:
        return Judgement("undecided", "no values were found at which to compare the sides")
    return _in_another_reading(link, failed) or _failure(link, failed)


def attempts(link: Link, left: Term, right: Term) -> Iterator[Attempt]:
    """The step with no definition, then with one more at a time, in each sense that it may have."""
    table = link.site.table
    names = names_in(left) | names_in(right)
    senses = list(_senses(link, left, right))
    for pairs in islice(_definitions(left, right, table), _MOST_DEFINITIONS):
        meanings = tuple(meaning for _, meaning in pairs)
        names = names.union(*(names_in(meaning.value) for meaning in meanings))
        random = frozenset(name for name in names if table.law(name.rstrip("_")))
        step = Step(left, right, meanings, shapes=table.shapes.within(names), random=random)
        bindings = tuple(dict.fromkeys(binding for binding, _ in pairs if binding))
        for up_to, variables in senses:
            loose = replace(step, up_to=up_to, variables=variables, approximate=link.sign == "≈")
            yield Attempt(loose, bindings)


def _senses(link: Link, left: Term, right: Term) -> Iterator[tuple[str, frozenset[str]]]:
    """What may have been left out of a side, and the symbols that it is free of."""
    has_constant = CONSTANT in left.free | right.free
    if link.sign != "∝" and not has_constant:
        yield "", frozenset()
    said = wording.UP_TO_CONSTANT.search(link.site.passage.around)
    if not (link.sign == "∝" or link.follows_proportion or has_constant or said):
        return
    head = link.site.terms.sides[0]
    is_log = any(_is_logarithm(side) for side in (head, left, right) if side)
    for variables in _varying(link, names_in(left) & names_in(right)):
        entries = {f"{name}_" for name in variables}
        cases = {name.lower() for name in variables}
        for kind in ("term", "factor") if is_log else ("factor",):
            yield kind, frozenset({*variables, *entries, *cases})


def _is_logarithm(side: Term) -> bool:
    if isinstance(side, Unknown):
        return side.name.startswith(("ell", "l", "LL"))
    return isinstance(side, t.Add) or (isinstance(side, t.Call) and side.name == "log")


def _varying(link: Link, shared: frozenset[str]) -> Iterator[tuple[str, ...]]:
    """The variables of a ∝: a density's own, a likelihood's parameters, or else any one symbol."""
    head = link.site.chain.sides[0].node
    inner = getattr(head, "items", ())[1:]
    about = link.site.density or symbols.density_of(
        replace(head, items=inner) if inner[1:] else head
    )  # type: ignore[call-arg]
    call = call_of(head)
    name = written(call[0]) if call else None
    if call and name and name.stem in (*LIKELIHOODS, "ell", "l"):
        about = symbols.law_of(call[1])
    if about is None:
        yield from ((name.rstrip("_"),) for name in sorted(shared)[:6])
        return
    is_likelihood = about.given and all(symbols.letter(name) in _DATA for name in about.of)
    yield from [about.given] if is_likelihood else []
    yield about.of
    yield from ((name,) for name in about.given if is_likelihood and about.given[1:])


def _definitions(
    left: Term, right: Term, table: Table
) -> Iterator[tuple[tuple[Binding | None, Meaning], ...]]:
    """Ever more definitions: first of what only one side has, the one that leaves the least."""
    chosen: tuple[tuple[Binding | None, Meaning], ...] = ()
    sides, spare = [left, right], _MOST_SHARED
    while sum(map(size, sides)) < _LARGEST:
        yield chosen
        atoms = [{general_key(atom): atom for atom in atoms_in(side)} for side in sides]
        taken = {key_of(meaning.head) for _, meaning in chosen}
        options = []
        for key, atom in (atoms[0] | atoms[1]).items():
            is_shared = key in atoms[0] and key in atoms[1]
            for binding, meaning in (*table.formulas_for(atom), *_customary(atom, sides)):
                is_value = binding is not None and binding.kind == "value"
                if key_of(meaning.head) not in taken and not (is_value and is_shared):
                    new = list(map(Expander([meaning]), sides))
                    rank = is_shared, is_value, _strangeness(new), -_recency(binding)
                    options.append((rank, len(options), (binding, meaning)))
        spare -= bool(options) and min(options)[0][0]
        if not options or spare < 0:
            return
        chosen += (min(options)[2],)
        sides = list(map(Expander(meaning for _, meaning in chosen), (left, right)))


def _strangeness(sides: Sequence[Term]) -> int:
    left, right = ({general_key(atom) for atom in atoms_in(side)} for side in sides)
    return len(left ^ right)


def _recency(binding: Binding | None) -> int:
    return binding.passage.sentence.number if binding and binding.passage else -1


def _customary(atom: Term, sides: Sequence[Term]) -> Iterator[tuple[None, Meaning]]:
    """That x̄ is the mean of the xᵢ, where a side adds those up."""
    if not isinstance(atom, Sym) or not atom.name.partition("_")[0].endswith("bar"):
        return
    entries = Sym(atom.name.partition("_")[0].removesuffix("bar"))
    for part in (part for side in sides for part in side.walk()):
        if isinstance(part, t.Sum) and part.low == t.ONE and part.high != t.INF:
            entry = Idx(entries, part.var)
            if entry in part.body.walk():
                yield None, Meaning(atom, t.Sum(entry, part.var, t.ONE, part.high) / part.high)
                return


def _agreement(link: Link, attempt: Attempt, outcome: Outcome) -> Judgement:
    step, bindings = attempt.step, attempt.bindings
    found = Judgement("undecided", "", None, (read_as(step),), bindings, agrees=True)
    trusted = [one for one in bindings if one.kind == "result" or _is_restated(link, one)]
    if outcome == "near":
        return replace(found, message="the sides differ by no more than rounding can explain")
    if trusted and trusted[0].passage:
        message = f"it follows from line {trusted[0].passage.line}, which was not checked"
        return replace(found, status="given", message=message)
    if doubt := _doubt(link, step):
        return replace(found, message=doubt)
    if outcome == "rounded":
        return replace(found, status="confirmed", message="it is right to the digits shown")
    notes = (f"it holds up to a constant {step.up_to}",) if step.up_to and link.sign != "∝" else ()
    if is_proved(step):
        return replace(found, status="proved", message="it holds by algebra", notes=notes)
    if Comparison(step).space.shapes:
        return replace(found, message="it holds for square matrices, but was not proved")
    if any(_is_piecewise(part) for side in (step.left, step.right) for part in side.walk()):
        return replace(found, message="it holds for positive values, but was not proved")
    message = f"the two sides agree at {POINTS} points with positive values"
    return replace(found, status="confirmed", message=message, notes=notes)


def _is_restated(link: Link, binding: Binding) -> bool:
    """Whether the step only says again what its first side was defined to be."""
    return link.is_first and any(one.head == link.terms[0] for one in binding.meanings)


def _doubt(link: Link, step: Step) -> str | None:
    """Why sides that agree may still not mean the same."""
    if link.left.patchy or link.right.patchy:
        return "its algebra holds, but a part of it could not be read"
    has_head = link.site.density or call_of(link.site.chain.sides[0].node)
    is_loose = link.sign != "∝" and not link.follows_proportion
    if step.up_to and (
        not has_head or (is_loose and CONSTANT not in step.left.free | step.right.free)
    ):
        return f"it holds up to a {step.up_to} that is free of {min(step.variables)}"
    return None


def _is_piecewise(part: Term) -> bool:
    return isinstance(part, t.Call) and part.name in ("abs", "min", "max")


def _in_another_reading(link: Link, failed: Sequence[Attempt]) -> Judgement | None:
    for terms in link.site.others:
        left, right = (terms.sides[place] for place in link.places or ())
        if left is None or right is None or (left, right) == link.terms:
            continue
        for attempt in failed[:6]:
            if outcome_of(replace(attempt.step, left=left, right=right)) in ("agree", "rounded"):
                message = f"it fails as read, but holds with {' and '.join(terms.notes)}"
                return Judgement("undecided", message, link.right.span, agrees=True)
    return None


def _failure(link: Link, failed: Sequence[Attempt]) -> Judgement:
    """The failure that says the most, among those in which the sides have most in common."""
    loose = [one for one in failed if one.step.up_to]
    # After a ∝, the sides need only be proportional, and in the likeliest variables.
    failed = [one for one in loose if one.step.variables == loose[0].step.variables] or failed
    comparisons = {attempt: Comparison(attempt.step) for attempt in failed}
    ranked = sorted(failed, key=lambda one: sum(map(len, comparisons[one].strays)))
    found = []
    for attempt in ranked[:3]:
        comparison = comparisons[attempt]
        before, after = map(len, comparison.strays)
        is_mendable = min(before, after) == 0 or max(before, after) == 1 or attempt.step.up_to
        repairs = repairs_of(attempt.step, link.site.terms) if is_mendable else ()
        found.append(_weighed(link, attempt, comparison, repairs))
        if found[-1].status == "refuted":
            return found[-1]
    return next((one for one in found if one.is_alarm), found[0])


def _weighed(
    link: Link, attempt: Attempt, comparison: Comparison, repairs: Sequence[Repair]
) -> Judgement:
    step, site = attempt.step, link.site
    is_patchy = link.left.patchy or link.right.patchy
    possible = [one for one in repairs if _is_possible(one, comparison, is_patchy)]
    telling = [one for one in possible if _is_telling(one, comparison)]
    is_arithmetic = not any(map(names_in, comparison.sides))
    is_identity = link.is_first and _is_identity(comparison)
    is_small = size(step.left) + size(step.right) < _TELLING_SIZE and not is_identity
    is_exact = is_identity or (is_arithmetic and not _is_loose_arithmetic(comparison))
    has_values = any(one.kind == "value" for one in attempt.bindings)
    has_values &= is_arithmetic or any(map(decimals, comparison.sides)) or link.is_first
    is_relative = site.is_unusual and any(side.has(Density) for side in comparison.sides)
    evidence = Evidence(
        complete=not any(comparison.strays) and comparison.is_evaluated and not is_patchy,
        stated=is_exact and not step.meanings,
        mended=bool(telling) and not is_small and not is_arithmetic,
        hinted=bool(possible) and not is_arithmetic and not is_small,
        doubted=has_values or _may_be_equation(link, attempt, possible, is_exact),
        excused=site.is_excused
        or is_relative
        or _is_equation(link, comparison)
        or (link.sign == "≈" and not is_arithmetic),
    )
    message = "the two sides are not proportional" if step.up_to else "the two sides differ"
    found = Judgement("undecided", message, link.right.span, (read_as(step),), attempt.bindings)
    found = replace(found, counterexample=witness(comparison)).weighed(evidence)
    return mended(found, link, step, telling or possible) if possible else found


def _is_identity(comparison: Comparison) -> bool:
    """Whether both sides are special functions or integrals of plain symbols."""
    is_open = any(side.has(Unknown, Moment, Idx, Total) for side in comparison.sides)
    is_special = all(any(map(_is_special, side.walk())) for side in comparison.sides)
    return is_special and not is_open and not comparison.step.up_to


def _is_special(part: Term) -> bool:
    is_function = isinstance(part, t.Call) and part.name in _SPECIAL
    return is_function or isinstance(part, t.Integral)


def _is_loose_arithmetic(comparison: Comparison) -> bool:
    """Whether the numbers are close, differ as a share does from a percentage, or keep a running
    total, as in 2 + 3 = 5 · 2 = 10."""
    left, right = comparison.witness()[1]
    ratio = abs(left / right) if right else 0
    first = next((part for part in comparison.sides[1].walk() if isinstance(part, t.Num)), None)
    is_running = (
        first is not comparison.sides[1] and abs(float(first.value) - left) < 1e-9
        if first
        else False
    )
    return is_running or any(abs(ratio / factor - 1) < 0.02 for factor in (1, 100, 0.01))


def _is_possible(repair: Repair, comparison: Comparison, is_patchy: bool) -> bool:
    """Whether the slip is not just a value put for a symbol, or a constant left out."""
    slip, (before, after) = repair.slip, comparison.strays
    if slip.kind == "omission":
        return False
    squares = [one for one in (slip.old, slip.new) if getattr(one, "exponent", None) == t.TWO]
    if slip.kind == "power" and squares and names_in(slip.old) & comparison.space.shapes.matrices:
        return False  # The matrix may be idempotent.
    if slip.kind == "symbol":
        is_whole = slip.old in (comparison.step.left, comparison.step.right)
        before = frozenset() if comparison.step.left.has(t.Deriv) else before
        return not (is_whole or is_patchy or before) and (repair.side == 1 or not after)
    pieces = [sum(map(_is_piecewise, side.walk())) for side in comparison.sides]
    return pieces[0] == pieces[1] or slip.kind not in ("sign", "order")


def _is_telling(repair: Repair, comparison: Comparison) -> bool:
    """One symbol may stand for another by a fact that is not on the page, as Var(X) for Var(Y)."""
    slip, step = repair.slip, comparison.step
    if slip.kind != "symbol" or name_of(slip.old) in comparison.strays[1]:
        return True
    is_plain = not step.meanings and not any(side.has(Moment, Unknown) for side in comparison.sides)
    return is_plain and (repair.side == 1 or name_of(slip.old) == name_of(slip.new))


def _is_equation(link: Link, comparison: Comparison) -> bool:
    """Whether the step sets a formula equal to a number, as one does in order to solve it."""
    is_constant = [not names_in(side) for side in (comparison.step.left, comparison.step.right)]
    is_total = any(side.has(t.Integral, t.Sum) for side in comparison.sides)
    return (link.is_first or is_constant[0]) and is_constant[0] != is_constant[1] and not is_total


def _may_be_equation(
    link: Link, attempt: Attempt, repairs: Sequence[Repair], is_exact: bool
) -> bool:
    """Whether a first link may hold only at special values, or may give a symbol a new meaning."""
    if not link.is_first:
        return False
    sides = attempt.step.left, attempt.step.right
    is_copy = any(one.slip.undone(sides[one.side]) == sides[1 - one.side] for one in repairs)
    if is_copy or any(_is_restated(link, one) for one in attempt.bindings):
        return True
    return not is_exact and (link.site.passage.assumed or t.ZERO in sides)
