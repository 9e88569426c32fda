"""The outcome of one step with matrices: a counterexample, a proof, or agreement at points."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import cast

from symbayes.derivation.checking import prove
from symbayes.errors import CannotDerive, DoesNotExist, TooLarge
from symbayes.kernel import Theorem
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.model import Model
from symbayes.model.parts import root_of
from symbayes.model.shapes import shape, sizes_in
from symbayes.model.terms import Idx, Relation, Sym, Term, equals
from symbayes.numeric.matrices import NotInvertible
from symbayes.printing import text
from symbayes.printing.names import parse
from symbayes.reader.matrices import MatrixReading
from symbayes.verification.matrices import distributions, usual
from symbayes.verification.matrices.trials import DIGITS, Findings, Trial, is_equation
from symbayes.verification.verdicts.rounding import decimals
from symbayes.verification.verdicts.trial import allowing
from symbayes.verification.verdicts.verdict import Outcome

_OTHER_READINGS = 8
_SIGN_ATTEMPTS = 12
_ENOUGH_POINTS = 3
_QUICK_ATTEMPTS = 10
_NUMERALS = (t.Num, t.Neg, m.Block, m.Transpose, m.Filled)
_FAULTS = {
    "=": "the two sides differ",
    "∝": "the two sides are not proportional",
    "~": "the two densities differ",
}


def listed(facts: tuple[Term, ...]) -> str:
    return " and ".join(map(str, facts))


@dataclass(frozen=True)
class Case:
    """A relation in one reading. `variables` and `given` are the letters before and after the bar
    of a density that heads a ∝.

    An edit of the right side need not derive again what was derived for its `original`.
    """

    reading: MatrixReading
    variables: frozenset[str] = frozenset()
    given: frozenset[str] = frozenset()
    original: Case | None = None

    @property
    def model(self) -> Model:
        return self.reading.model

    @cached_property
    def parameters(self) -> frozenset[str]:
        """The letters after the bar, if the head is a density of data that depend on them."""
        parents = {_letter(x) for variable in self.model.variables for x in variable.dist.free}
        return self.given & parents if parents.isdisjoint(self.variables) else frozenset()

    def _of_likelihood(self, formula: Term, data: list[Sym]) -> list[Sym]:
        """A likelihood is a function of what is given, if it shows no data or one unknown."""
        written = [x for x in formula.free_in_order() if _letter(x) in self.parameters]
        unknowns = [x for x in written if x.name in self.model.random]
        if formula.free.isdisjoint(data):
            return unknowns or written
        return unknowns if len(unknowns) == 1 else []

    @cached_property
    def relation(self) -> Relation:
        relation = cast(Relation, self.reading.term)
        if relation.op != "∝":
            return relation
        expanded = self.model.expand(relation)
        free = [x for x in expanded.free_in_order() if x not in sizes_in([expanded])]
        named = [x for x in free if _letter(x) in self.variables]
        named = self._of_likelihood(relation.right, named) or named
        right = self.model.expand(relation.right).free
        points = [x.at for x in relation.right.find(Density) if isinstance(x.at, Sym)]
        named = named or [x for x in free if x in points]
        return replace(relation, variables=tuple(named or [x for x in free if x in right]))

    @cached_property
    def _trials(self) -> tuple[Trial, Trial | None]:
        if self.has_distributions:
            old, right = self.original, self.model.resolve(self.relation.right)
            is_plain = self.relation.op == "=" and not right.has(*distributions.FROM_DENSITIES)
            if old and is_plain and old.relation.left == self.relation.left:
                return replace(old.trial, relation=replace(old.trial.relation, right=right)), None
            return distributions.in_closed_form(self.relation, self.model)
        relation = cast(Relation, self.model.resolve(self.relation))
        return Trial(relation, self.model.assumptions), None

    @property
    def trial(self) -> Trial:
        return self._trials[0]

    @property
    def has_distributions(self) -> bool:
        return self.model.expand(self.relation).has(*distributions.FROM_DENSITIES)

    def is_borne_out(self) -> bool:
        """Whether the closed forms in the trial, if any, could be held against the densities."""
        return self._trials[1] is None or distributions.agrees_with_densities(self._trials[1])

    def strays(self) -> list[Sym]:
        """The letters that are on one side only, once definitions are written out."""
        relation = self.trial.relation
        shaped = [p for p in relation.walk() if isinstance(p, m.Mat | m.Identity)]
        indices = {x for p in relation.walk() if isinstance(p, Idx) for x in p.index.free}
        one_sided = (relation.left.free ^ relation.right.free).difference(sizes_in(shaped), indices)
        return [x for x in relation.free_in_order() if x in one_sided]

    def mild_condition(self, lenient: bool) -> tuple[Term, ...]:
        """What goes without saying and makes the relation hold, or nothing if there is none."""
        usually = usual.mild(self.trial, self.reading, lenient)
        found = next((facts for facts in usually if _holds(self.trial, facts, 5)), ())
        return tuple([usual.in_words(fact, self.trial) for fact in found])

    def may_hold(self, lenient: bool) -> bool:
        """A quick test at one point, which assumes what goes without saying."""
        usually = list(usual.mild(self.trial, self.reading, lenient))
        usually += [] if usually and isinstance(usually[0][0], m.Is) else [()]
        return any(self.trial.assuming(facts).run(1, _QUICK_ATTEMPTS).holds for facts in usually)


def judge(case: Case, others: Iterator[Case], lenient: bool) -> Outcome:
    """`others` are the less likely readings. They can only keep a failure from refuting."""
    if case.reading.refusal:
        return Outcome(cast(Relation, case.reading.term), "undecided", case.reading.refusal)
    relation, trial = case.relation, case.trial
    if doubt := _hidden_dependence(case, partial(_may_vary, case.model)) or _taken_for_number(case):
        return Outcome(relation, "undecided", doubt)
    found = trial.run()
    if not (found.agreed or found.counterexample) and (
        flat := distributions.as_degenerate(relation, case.model)
    ):
        flat_case = Case(replace(case.reading, term=flat))
        return replace(judge(flat_case, others, lenient), relation=relation)
    if not found.counterexample:
        case.is_borne_out()
        return _holding(case, found)
    if lenient and len(strays := usual.other_than_sizes(case.strays())) > 1:
        reason = f"only one side has {listed(tuple(strays))}"
        return Outcome(relation, "undecided", reason, counterexample=found.counterexample)
    if rounded := _by_rounding(case):
        return rounded
    if facts := case.mild_condition(lenient):
        case.is_borne_out()
        return Outcome(relation, "conditional", f"it holds if {listed(facts)}", facts)
    if excuse := _excuse(case, lenient) or _other_reading(others):
        return Outcome(relation, "undecided", f"it fails as read, but {excuse}")
    if not case.is_borne_out():
        reason = "it differs from the derived formula, but the densities could not be integrated"
        return Outcome(relation, "undecided", reason)
    reason = _FAULTS.get(relation.op, "the inequality fails")
    return Outcome(relation, "refuted", reason, counterexample=found.counterexample)


def _by_rounding(case: Case) -> Outcome | None:
    """The outcome, if the decimals on the right may have been rounded."""
    relation = case.relation
    written = [x for x in decimals(replace(relation, left=t.ZERO)) if x.figures > 1]
    if not written or relation.op == "∝":
        return None
    finest, coarsest = (pick(one.unit for one in written) for pick in (min, max))
    is_bare = all(isinstance(x, _NUMERALS) for x in relation.right.walk())
    if is_bare and _holds(replace(case.trial, slack=finest / 2)):
        return Outcome(relation, "confirmed", "it holds to the digits shown")
    if _holds(replace(case.trial, slack=coarsest * (1 if is_bare else 2))):
        return Outcome(relation, "undecided", "the sides differ, but perhaps only by rounding")
    return None


def _may_vary(model: Model, unknown: Sym, variable: Term) -> bool:
    """Whether an unknown part shows no arguments, or the variable or a defined letter as one."""
    shown = re.findall("[A-Za-z]+", unknown.name.partition("(")[2])
    letters = [*variable.free, *[one.symbol for one in model.definitions]]
    return not shown or any(parse(x.name).letter in shown for x in letters)


def _taken_for_number(case: Case) -> str:
    """Why a claim such as log(AB) = log A + log B says nothing: it fits only numbers."""
    capitals = {x for x in case.relation.free if type(x) is Sym and x.name[0].isupper()}
    for fact in case.model.conditions:
        if isinstance(fact, m.Is) and fact.matrix in capitals:
            return f"{fact.matrix} is called {fact.quality}, but can be read only as a number here"
    return ""


def _is_features(unknown: Sym) -> bool:
    """Whether it is φ(x), which may be any vector."""
    return isinstance(unknown, m.Mat) and unknown.name.startswith(("phi(", "𝛗(", "varphi("))


def _hidden_dependence(case: Case, is_open: Callable[[Sym, Term], bool]) -> str:
    """Why a derivative cannot be taken: its operand may depend on the variable unseen."""
    for part in case.trial.relation.walk():
        if isinstance(part, m.Gradient):
            root = root_of(part.var)
            unknown = [x for x in part.body.free & case.reading.unknown if is_open(x, root)]
            if unknown or root not in part.body.free:
                what = min(unknown, key=str, default=part.body)
                return f"it is not known how {what} depends on {part.var}"
    return ""


def _holds(trial: Trial, facts: tuple[Term, ...] = (), points: int = _ENOUGH_POINTS) -> bool:
    found = trial.assuming(facts).run(points)
    return found.holds and trial.relation.op in ("=", "∝")


def _excuse(case: Case, lenient: bool) -> str:
    """Why a failure may be no fault of the claim."""
    reading, trial = case.reading, case.trial
    varied = {slope.var for slope in trial.relation.find(m.Gradient)}
    strays = [x for x in case.strays() if x in reading.undeclared - varied]
    unknown = [x for x in trial.relation.free_in_order() if x in reading.unknown - reading.shaped]
    unknown = [x for x in unknown if not _is_features(x)]
    if hidden := _hidden_dependence(case, is_open=lambda x, _: not _is_features(x)):
        return hidden
    if not lenient and (unknown or strays):
        return f"nothing is known of {(unknown or strays)[0]}"
    if doubts := [*_special_letters(case), *reading.doubts]:
        return doubts[0]
    if (other := _other_meaning(trial)) and not trial.run(in_one_dimension=True).counterexample:
        return other
    if trial.relation.op == "∝" and (variable := _proportional_in(trial, _other_variables(case))):
        return f"it holds as a function of {variable}"
    for facts in usual.bold(trial, reading) if lenient else ():
        if _holds(trial, facts):
            return f"it holds if {listed(facts)}"
    return ""


def _other_meaning(trial: Trial) -> str:
    """What authors define in several ways, all of which agree in one dimension."""
    if _has_convention(trial):
        return "a derivative in a symmetric matrix has other conventions"
    roots = [x.base for x in trial.relation.find(m.MatPow) if x.exponent.denominator == 2]
    return f"the square root of {roots[0]} may be a Cholesky factor" if roots else ""


def _special_letters(case: Case) -> Iterator[str]:
    """What a letter that no given mentions may be, other than a number or a matrix."""
    for x in sorted(case.reading.undeclared.difference(sizes_in([case.trial.relation])), key=str):
        if x.name == "d" and x not in case.strays():
            yield "d may be a differential"
        elif _letter(x) in ("E", "Ical") and shape(x).is_square:
            yield f"{x} may be the identity"


def _proportional_in(trial: Trial, variables: list[Sym]) -> Sym | None:
    """The first variable in which alone the two sides of a ∝ are proportional."""
    for variable in variables:
        if _holds(replace(trial, relation=replace(trial.relation, variables=(variable,)))):
            return variable
    return None


def _other_variables(case: Case) -> list[Sym]:
    """What else a ∝ may be in: any letter if no density heads it, and any of a likelihood's."""
    relation = case.trial.relation
    if not case.variables:
        return [x for x in relation.left.free_in_order() if x in relation.variables]
    letters = [
        x for x in relation.right.free_in_order() if _letter(x) in case.variables | case.given
    ]
    return letters if case.parameters else []


def _has_convention(trial: Trial) -> bool:
    """Whether a derivative is taken in a matrix whose entries are tied to each other."""
    tied = usual.constrained(trial)
    roots = (p.var for p in trial.relation.find(m.Gradient))
    return any(root_of(var) in tied for var in roots)


def _other_reading(others: Iterator[Case]) -> str:
    for other in islice(others, _OTHER_READINGS):
        if other.reading.notes and not other.reading.refusal and _holds(other.trial):
            return f"it holds if {' and '.join(other.reading.notes)}"
    return ""


def _holding(case: Case, found: Findings) -> Outcome:
    relation, trial = case.relation, case.trial
    if not found.agreed and found.obstacle:
        always = " at every point tried" * isinstance(found.obstacle, NotInvertible)
        return Outcome(relation, "undecided", f"it cannot be evaluated: {found.obstacle}{always}")
    is_identity = trial.relation.op in ("=", "∝")
    theorem = _proof(case, 2 if found.agreed else 1) if is_identity else None
    if not found.agreed and not (theorem and is_equation(found.unmet)):
        return Outcome(relation, "undecided", f"no matrices were found with {found.unmet}")
    # Points that meet an equation by chance are special ones, such as x = 0 for A x = 0.
    is_few = len(found.agreed) < _ENOUGH_POINTS or is_equation(found.unmet)
    if not theorem and (not is_identity or is_few):
        reason = f"it holds at {len(found.agreed)} points, which do not establish it"
        return Outcome(relation, "undecided", reason)
    lemmas = theorem.lemmas if theorem else ()
    needs = theorem.conditions if theorem else distributions.needs(trial, case.model)
    if case.has_distributions and needs:
        return Outcome(
            relation, "conditional", f"it holds if {listed(needs)}", needs, lemmas=lemmas
        )
    if requires := _equal_sizes(trial, found):
        reason = f"both sides are defined only if {listed(requires)}, and then it holds"
        return Outcome(relation, "conditional", reason, requires, lemmas=lemmas)
    if theorem:
        where = ", wherever the inverses exist" * trial.relation.has(m.Inverse)
        reason = f"it holds for all sizes{where}" if trial.relation.free else "it holds"
        return Outcome(relation, "proved", reason, lemmas=lemmas)
    if roots := _roots_of_products(trial):
        reason = f"it holds where {roots[0]} is symmetric, and elsewhere its root is not defined"
        return Outcome(relation, "undecided", reason)
    if number := _needs_positive(trial):
        reason = f"it fails for a negative {text(number)}, unless {text(number > 0)} is meant"
        return Outcome(relation, "undecided", reason)
    at = f" at {len(found.agreed)} points, of several sizes" * bool(trial.relation.free)
    return Outcome(relation, "confirmed", f"the two sides agree to {DIGITS} digits{at}")


def _roots_of_products(trial: Trial) -> list[Term]:
    """The products under a root that are not always symmetric, as AB is only if it equals BA."""
    roots = (x.base for x in trial.relation.find(m.MatPow) if x.exponent.denominator == 2)
    return [
        x for x in roots if replace(trial, relation=equals(x, m.Transpose(x))).run().counterexample
    ]


def _needs_positive(trial: Trial) -> Sym | None:
    """A number that the points took to be positive, and without which the relation fails."""
    relation = trial.relation
    sizes = sizes_in([part for part in relation.walk() if isinstance(part, m.Mat | m.Identity)])
    bounded = {symbol for fact in trial.conditions for symbol in fact.free}
    numbers = (
        x for x in relation.free_in_order() if type(x) is Sym and x not in {*sizes, *bounded}
    )
    return next(
        (x for x in numbers if trial.assuming((x < 0,)).run(1, _SIGN_ATTEMPTS).counterexample), None
    )


def _proof(case: Case, seconds: float) -> Theorem | None:
    """The kernel's proof, unless it has a condition on the argument of a transform."""
    with allowing(0.5, seconds), suppress(CannotDerive, DoesNotExist, TooLarge):
        theorem, known = prove(case.relation, case.model), case.model.symbols | case.relation.free
        if theorem and all(fact.free <= known for fact in theorem.conditions):
            return theorem
    return None


def _equal_sizes(trial: Trial, found: Findings) -> tuple[Term, ...]:
    """The sizes that were equal at each point, if the relation was defined at no other."""
    if not found.only_square or not isinstance(found.obstacle, NotInvertible):
        return ()
    shapes = dict.fromkeys(x.shape for x in trial.relation.free_in_order() if isinstance(x, m.Mat))
    return tuple(
        equals(rows, columns)
        for rows, columns in shapes
        if rows != columns
        and all(rows in at and at[rows] == at.get(columns) for at in found.agreed)
    )


def _letter(symbol: Sym) -> str:
    """The name without bold face, the marks of indices or the square of a σ²."""
    return symbol.name.replace("bm", "").replace("^2", "").rstrip("_")
