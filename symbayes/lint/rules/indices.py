"""Indices that do not pair up: a sum over one index of terms in another, and a share of a total."""

from collections.abc import Iterator

from symbayes.lint.algebra.atoms import Moment, Total, Unknown, atoms_in, name_of, size
from symbayes.lint.algebra.comparing import Step
from symbayes.lint.algebra.explaining import shown
from symbayes.lint.algebra.slips import Slip
from symbayes.lint.rules.attempts import outcome_of, repairs_of
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Site
from symbayes.lint.rules.weighing import Evidence
from symbayes.model.parts import factors_of, swapped
from symbayes.model.terms import ZERO, Add, Binder, Div, Idx, Prod, Sum, Sym, Term
from symbayes.reader.tokens import is_letter

_TELLING_SIZE = 5
_WEIGHTS = ("pi_", "w_", "p_", "alpha_", "omega_", "phi_", "theta_")


def stray_indices(site: Site) -> Iterator[Judgement]:
    """The first sum or product whose index is not that of its terms."""
    for side, term in _sides(site):
        is_meant = side + 1 in site.confirmed  # The next side treats the terms as constant too.
        for total, bound in () if is_meant else _totals(term):
            if problem := _problem(total, bound, site):
                message, part, is_sure = problem
                span = site.terms.span_of(part) or site.chain.sides[side].span
                evidence = Evidence(mended=is_sure, hinted=True, excused=site.is_excused)
                yield Judgement("undecided", message, span).weighed(evidence)
                return


def _sides(site: Site) -> Iterator[tuple[int, Term]]:
    for place, (side, term) in enumerate(zip(site.chain.sides, site.terms.sides, strict=True)):
        if term and not side.patchy and site.passage.owns(side):
            yield place, term


def _totals(
    term: Term, bound: frozenset[Sym] = frozenset()
) -> Iterator[tuple[Binder, frozenset[Sym]]]:
    """Each sum and product, with the indices that are bound around it."""
    if isinstance(term, Sum | Prod) or (isinstance(term, Total) and term.kind != "integral"):
        yield term, bound
    inner = bound | {term.var} if isinstance(term, Binder) else bound
    for part in term.children() if not getattr(term, "spelt", False) else ():
        yield from _totals(part, inner)


def _problem(total: Binder, bound: frozenset[Sym], site: Site) -> tuple[str, Term, bool] | None:
    """What is wrong with the index, the part at fault, and whether that is sure."""
    var, body, head = total.var, total.body, site.terms.sides[0]
    inner = {part.var for part in body.walk() if isinstance(part, Binder)}
    is_unused = var not in body.free and var not in inner
    is_taken = head is not None and var in _indices(head) and total not in head.walk()
    if not (is_unused or is_taken) or not (is_letter(var.name) and var.name.isascii()):
        return None
    high = getattr(total, "high", ZERO)
    for atom in atoms_in(body):
        is_last = isinstance(high, Sym) and isinstance(atom, Sym) and is_unused
        is_last = is_last and atom.name.lower() in (f"{x}_{high}".lower() for x in "xy")  # type: ignore[attr-defined]
        if (is_last or _loose(atom, total, bound | inner, site)) and not _is_typical(atom, body):
            return f"the terms are in {shown(atom)}, but the index is {shown(var)}", atom, is_unused
    is_shifted = any(x in part.terms for part in body.find(Add) for x in high.free)
    if is_unused and isinstance(total, Prod) and is_shifted and size(body) >= _TELLING_SIZE:
        return f"no factor has the index {shown(var)}", body, getattr(total, "low", None) == ZERO
    return None


def _is_typical(atom: Term, body: Term) -> bool:
    """Whether the atom stands for any one of its kind: it is a mean, or a mean is taken of it."""
    return "bar" in name_of(atom) or any(atom in one.walk() for one in body.find(Moment))


def _indices(term: Term) -> set[Sym]:
    return {symbol for entry in term.find(Idx) for symbol in entry.index.free} & term.free


def _loose(atom: Term, total: Binder, bound: frozenset[Sym], site: Site) -> set[Sym]:
    """The atom's indices that nothing binds, and that stand nowhere but in this total."""
    sides = [side for side in site.terms.sides if side]
    ranging = {part.var for side in sides for part in side.walk() if isinstance(part, Binder)}
    candidates = (_indices(atom) | (atom.free & ranging)) - bound - {total.var}
    outside = {symbol for side in sides for symbol in swapped(side, {total: ZERO}).free}
    said = {name for one in site.passage.chains if one is not site.chain for name in one.symbols}
    return {one for one in candidates - outside if one.name not in said} if sides[1:] else set()


def unequal_shares(site: Site) -> Iterator[Judgement]:
    """A fraction aₖ / ∑ⱼ aⱼ in which the terms of the sum are not quite like the numerator."""
    for _, term in _sides(site):
        for share in term.find(Div):
            top, total = share.top, share.bottom
            is_share = isinstance(total, Sum | Total) and not top.has(Sum, Total)
            if is_share and size(top) > 1 and (found := _of_share(top, total, site)):  # type: ignore[arg-type]
                yield found
                return


def _of_share(top: Term, total: Binder, site: Site) -> Judgement | None:
    var, body = total.var, total.body
    indices = [var] if var in top.free else sorted(_indices(top), key=repr)
    steps = {index: Step(swapped(body, {var: index}), top) for index in indices}
    for index in (index for index, step in steps.items() if outcome_of(step) == "agree"):
        # Any other entry may be rightly fixed, as the row of a matrix is.
        weights = (x for x in factors_of(body) if isinstance(x, Idx) and name_of(x) in _WEIGHTS)
        priors = (x for x in factors_of(body) if getattr(x, "about", None) and not x.about.given)  # type: ignore[attr-defined]
        stuck = (x for x in (*weights, *priors) if index != var and _own_indices(x) == {index})
        if entry := next(stuck, None):
            message = f"the total has {shown(entry)}, but its index is {shown(var)}"
            evidence = Evidence(mended=True, excused=site.is_excused)
            return Judgement("undecided", message, site.terms.span_of(entry)).weighed(evidence)
        return None
    failed = (step for step in steps.values() if size(top) > 2 and outcome_of(step) == "differ")
    slips = (one.slip for step in failed for one in repairs_of(step, site.terms) if one.side)
    slip = next((one for one in slips if one.old is not top and _is_plain(one)), None)
    if slip is None:
        return None
    message = "the numerator is not one of the terms of the total below it"
    help = f"{shown(slip.new)} in place of {shown(slip.old)} makes it one"
    failure = Judgement("undecided", message, site.terms.span_of(top), help=help)
    return failure.weighed(Evidence(hinted=True, excused=site.is_excused))


def _own_indices(atom: Term) -> set[Term]:
    return {index for entry in atom.find(Idx) for index in entry.indices}


def _is_plain(slip: Slip) -> bool:
    is_entry = isinstance(slip.old, Idx) and isinstance(slip.new, Idx)
    is_alike = is_entry and len(slip.old.indices) == len(slip.new.indices)  # type: ignore[attr-defined]
    return slip.kind == "sign" or (slip.kind == "symbol" and is_alike)


def lost_variables(site: Site) -> Iterator[Judgement]:
    """A density that is integrated over its own variable, or an entry that has another's index."""
    head, own = site.terms.sides[0], site.density.of if site.density else ()
    for place, side in _sides(site) if head and site.chain.signs[0] in ("=", "∝") else ():
        if isinstance(side, Total) and side.kind != "product" and side.var.name in own:
            message = f"it is a density of {shown(side.var)}, which this side takes the total over"
            is_sure = not side.where and any(one.about for one in side.find(Unknown))
        elif place == 1 and (pair := _renamed_index(head, side, site)):
            message = "the left side has the index {}, and the right side has {}".format(*pair)
            is_sure = False
        else:
            continue
        evidence = Evidence(mended=is_sure, hinted=is_sure or place == 1, excused=site.is_excused)
        failure = Judgement("undecided", message, site.chain.sides[place].span).weighed(evidence)
        yield from [failure] if failure.is_alarm else []
        return


def _renamed_index(head: Term | None, side: Term, site: Site) -> tuple[str, str] | None:
    """The index of an entry that its formula lacks, and the one that only the formula has."""
    if not isinstance(head, Idx) or size(side) < _TELLING_SIZE or side.has(Moment, Total):
        return None
    mine, theirs = _indices(head) - side.free, _indices(side) - head.free
    if len(mine) != 1 or len(theirs) != 1:
        return None
    names = shown(mine.pop()), shown(theirs.pop())
    is_tied = any(names[1] in one.symbols for one in site.passage.beside() if one is not site.chain)
    return None if is_tied else names
