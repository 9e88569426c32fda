"""The route for any quantity: write out its definition, and let the lemmas evaluate that."""

from symbayes.derivation.methods.integration import conclude
from symbayes.derivation.methods.working import Calc, Working
from symbayes.derivation.presentation.rearranging import neat
from symbayes.errors import CannotDerive
from symbayes.kernel import rules
from symbayes.kernel.lemmas import change_of_variable, definition
from symbayes.kernel.shapes.entries import Draws, Held
from symbayes.model.family import Density
from symbayes.model.quantities import At, Chance, Law, Prob, Random, Stat
from symbayes.model.terms import Call, Sym, Term


def by_definition(
    working: Working, quantity: Term, value: Term, opening: str = "Start from the definition:"
) -> Term:
    calc = working.calc(quantity, opening)
    unfold(calc)
    return conclude(calc, value)


def unfold(calc: Calc, *, formulas: bool = True) -> None:
    """Add a step that defines the last line, and one that writes out its densities."""
    working = calc.working
    resolved = working.model.resolve(calc.end)
    scope, reducer = working.scope(calc.end), working.checker.reducer
    try:
        if isinstance(resolved, Stat | Prob | Chance):
            ledger = reducer.ledger()
            defined = definition.of_quantity(ledger, scope, resolved)
            changed = change_of_variable.LEMMA.name in ledger.lemmas
            shown = _shown(neat(scope, defined) if formulas else working.in_summaries(defined))
            if changed and working.abbreviations.summaries:
                shown = _abbreviated(working, defined)
            calc.propose(shown, rules.CHANGE_OF_VARIABLE if changed else rules.DEFINITION, key=True)
            named = _with_laws(working, shown) if shown and formulas else None
            is_known = calc.propose(named, rules.SUBSTITUTE_PREDICTIVES)
            resolved = working.model.resolve(calc.end) if is_known else defined
        if formulas:
            calc.propose(_shown(with_formulas(working, resolved)), rules.WRITE_DENSITIES)
    except CannotDerive:
        return


def _with_laws(working: Working, term: Term) -> Term:
    """The term with each density whose distribution has been derived, by that one's name."""
    if isinstance(term, Prob) and len(term.of) == 1:
        dist = working.laws.get(Law(term.of[0].variable, term.given))
        return Density(dist, term.of[0].value) if dist else term
    return term.map(lambda child: _with_laws(working, child))


def _abbreviated(working: Working, term: Term) -> Term:
    """A change of variable, with its point and its slope in the data's summaries."""
    if isinstance(term, At):
        return At(term.variable, working.abbreviated(term.value))
    if isinstance(term, Call) and term.name == "abs":
        return working.abbreviated(term)
    return term.map(lambda child: _abbreviated(working, child))


def with_formulas(working: Working, term: Term) -> Term:
    """The term with its quantities and densities replaced by their definitions."""
    scope, reducer = working.scope(unresolved(term)), working.checker.reducer
    return neat(scope, reducer.ledger().evaluate(scope, term, definition.LEMMA))


def unresolved(term: Term) -> Term:
    """A term as it is written: random variables as plain symbols, unnamed densities as formulas."""
    if isinstance(term, Density) and not term.dist.family.name:
        return unresolved(term.dist.density(term.at))
    return Sym(term.name) if isinstance(term, Random) else term.map(unresolved)


def _shown(term: Term) -> Term | None:
    """The term as it is written, unless it has parts that only the checker knows."""
    for part in term.walk():
        if isinstance(part, Draws | Held) or (isinstance(part, Sym) and part.name[0] == "#"):
            return None
    return unresolved(term)
