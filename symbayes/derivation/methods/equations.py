"""Solving a model's equations: matching moments, and reading parameters off a stated posterior."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

from symbayes.derivation.checking import new_checker, prove
from symbayes.derivation.closed_forms import close
from symbayes.derivation.methods.totals import normalised
from symbayes.derivation.presentation.rearranging import collected, factors, fraction
from symbayes.derivation.recognition import recognise
from symbayes.errors import CannotDerive, ModelError
from symbayes.kernel.algebra import Scope, check_model, forms, holds
from symbayes.kernel.algebra.conditions import fewest, unsigned_part
from symbayes.kernel.shapes.inversion import invert
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.quantities import Law
from symbayes.model.substitution import substitute
from symbayes.model.terms import ONE, ZERO, Add, Idx, Neg, Relation, Seq, Sum, Sym, Term, equals
from symbayes.printing import text


@dataclass(frozen=True)
class Elimination:
    """`equation` is the one that was left, and it gives `unknown` as `value`."""

    equation: Relation
    unknown: Sym
    value: Term


@dataclass(frozen=True)
class Solution:
    """The solved model, how it was found, and the conditions for its parameters to be allowed."""

    model: Model
    eliminations: tuple[Elimination, ...]
    values: dict[Sym, Term]
    conditions: tuple[Term, ...]


def solve(model: Model) -> Model:
    """The model with its equations turned into definitions and conditions."""
    model = normalised(model)
    return solution(model).model if model.equations else model


def solution(model: Model) -> Solution:
    stated = [e for e in model.equations if isinstance(e, Relation)]
    unknown = frozenset[Sym]().union(*[v.dist.free for v in model.random.values()]) - {
        v.symbol for v in model.variables
    }
    linked = [
        c
        for c in model.conditions
        if isinstance(c, Relation)
        and c.op == "="
        and not c.has(Sum, Idx)
        and model.expand(c).free & unknown
    ]
    stated += linked if not any(e.has(Dist) for e in stated) else []
    plain = replace(
        model, equations=(), conditions=tuple(c for c in model.conditions if c not in stated)
    )
    for statement in (e for e in stated if isinstance(e.right, Dist) or isinstance(e.left, Dist)):
        plain = _match(plain, statement)
    equations = [
        e for e in stated if not isinstance(e.right, Dist) and not isinstance(e.left, Dist)
    ]
    try:
        found = _moments(plain, equations)
        check_model(found.model)
    except (ModelError, CannotDerive) as error:
        raise _impossible(plain, equations) or error from None
    return found


def _match(model: Model, statement: Relation) -> Model:
    """Define the unknowns in "θ | y ~ Beta(aₙ, bₙ)" by deriving the distribution."""
    law, dist = statement.left, model.resolve(statement.right)
    if not isinstance(law, Law) or not isinstance(dist, Dist):
        raise CannotDerive(f"{text(statement)} cannot be solved")
    checker, x = new_checker(model, [law]), Sym("#point")
    derived = close(checker, law)
    assert isinstance(derived.term, Dist)
    scope = checker.scope().assuming(*derived.conditions)
    found = recognise(scope, derived.term.density(x), x, derived.term.support, [dist.family])
    if found is None or found.family != dist.family:
        raise ModelError(
            f"{text(statement)} contradicts the model, which gives {text(derived.term)}"
        )
    known = replace(model, conditions=()).symbols
    values: dict[Sym, Term] = {}
    for own, value in zip(dist.args, found.args, strict=True):
        unknowns = [s for s in substitute(own, values).free_in_order() if s not in known]
        if isinstance(own, Seq) and isinstance(own.body, Idx) and own.body.base in unknowns:
            values[unknowns[0]] = value
        elif len(unknowns) == 1:
            inner = scope.assuming(unknowns[0] > 0) if own != unknowns[0] else scope
            values[unknowns[0]] = scope.simplify(
                invert(inner, substitute(own, values), unknowns[0], value)[0]
            )
    solved = model.assuming(*derived.conditions).defining(values)
    if prove(statement, solved) is None:
        raise CannotDerive(
            f"{text(statement)} does not follow from the model, which gives {text(found)}"
        )
    return solved


def _moments(model: Model, equations: list[Relation]) -> Solution:
    """Eliminate one parameter with each equation."""
    checker = new_checker(model, equations)
    pending, needed = [], []
    for equation in equations:
        sides = [close(checker, side) for side in (equation.left, equation.right)]
        needed += [condition for side in sides for condition in side.conditions]
        pending.append(equals(sides[0].term, sides[1].term))
    scope = checker.scope().assuming(*needed)
    parameters = _parameters(model)
    pending = [e if set(parameters) & e.left.free else equals(e.right, e.left) for e in pending]
    ranges = [bound for equation in pending for bound in _target_range(scope, equation, parameters)]
    scope = scope.assuming(*ranges)
    targets = [s for e in pending for s in e.right.free_in_order() if s not in parameters]
    steps, values = _eliminations(scope, pending, parameters)
    if targets:
        values = {s: _grouped(scope, value, targets[-1]) for s, value in values.items()}
    values = {s: values[s] for s in dict.fromkeys(parameters) if s in values}
    conditions = _solvable(model, values, needed, ranges, targets[-1] if targets else None)
    solved = model.assuming(*ranges, *conditions, *needed).defining(values)
    return Solution(solved, tuple(steps), values, conditions)


def _solvable(
    model: Model,
    values: dict[Sym, Term],
    needed: list[Term],
    ranges: list[Relation],
    target: Sym | None,
) -> tuple[Term, ...]:
    """The conditions under which the parameters' values are in their domain."""
    random = {variable.symbol for variable in model.variables}
    domain = [
        substitute(c, values)
        for c in (*model.assumptions, *needed)
        if not c.free.isdisjoint(values) and c.free.isdisjoint(random)
    ]
    others = [c for c in model.assumptions if c.free.isdisjoint(values)]
    scope = Scope.of(Model(conditions=(*ranges, *others)))
    kept = fewest(scope, [c for c in domain if c.free])
    return tuple(_grouped_condition(scope, c, target) if target else c for c in kept)


def _parameters(model: Model) -> list[Sym]:
    random = {variable.symbol for variable in model.variables}
    return [s for v in model.random.values() for s in v.dist.free_in_order() if s not in random]


def _target_range(scope: Scope, equation: Relation, parameters: list[Sym]) -> list[Relation]:
    """A mean in (0, 1) can only be matched with a number in (0, 1)."""
    moment, target = equation.left, equation.right
    if not target.free or not target.free.isdisjoint(parameters):
        return []
    bounds = [(">", ZERO), ("<", ONE)][: 2 if isinstance(target, Sym) else 1]
    return [Relation(op, target, x) for op, x in bounds if scope.holds(Relation(op, moment, x))]


def _eliminations(
    scope: Scope, pending: list[Relation], parameters: list[Sym]
) -> tuple[list[Elimination], dict[Sym, Term]]:
    """The steps that use up the equations, and the values that they give."""
    steps: list[Elimination] = []
    values: dict[Sym, Term] = {}
    while pending:
        step = _eliminate(scope, pending, [p for p in dict.fromkeys(parameters) if p not in values])
        if step is None:
            break
        steps.append(step)
        pending.remove(step.equation)
        new = {step.unknown: step.value}
        values = {s: scope.simplify(substitute(v, new)) for s, v in values.items()} | new
        pending = [
            equals(
                scope.simplify(substitute(e.left, new)), scope.simplify(substitute(e.right, new))
            )
            for e in pending
        ]
    for equation in pending:
        if scope.holds(equation) is False:
            raise ModelError(f"the equations contradict each other: they need {text(equation)}")
        if not scope.holds(equation):
            raise CannotDerive(f"{text(equation)} cannot be solved")
    return steps, values


def _eliminate(scope: Scope, equations: list[Relation], unknowns: list[Sym]) -> Elimination | None:
    for equation in equations:
        difference = unsigned_part(scope, scope.form(equation.left - equation.right))
        part = difference.part
        varying = (
            [p for p, n in part.factors if n > 0 and not p.free.isdisjoint(unknowns)]
            if part
            else []
        )
        for unknown in unknowns if len(varying) == 1 and part and not part.kernel else ():
            line = forms.coefficients(forms.of_poly(varying[0]), unknown)
            if line and len(line) == 2:
                return Elimination(
                    equation, unknown, scope.simplify(-scope.write(line[0]) / scope.write(line[1]))
                )
    for equation, unknown in product(equations, unknowns):
        if unknown in equation.left.free - equation.right.free:
            with suppress(CannotDerive):
                value = invert(scope, equation.left, unknown, equation.right)[0]
                return Elimination(equation, unknown, scope.simplify(value))
    return None


def _grouped(scope: Scope, value: Term, symbol: Sym) -> Term:
    """μ(1 − μ) − σ² for μ − μ² − σ², in each factor."""

    def grouped(factor: Term) -> Term:
        return (
            collected(scope, scope.form(factor), symbol)
            if isinstance(factor, Add) and len(factor.terms) > 2
            else factor
        )

    above, below = factors(value)
    return fraction([grouped(x) for x in above], [grouped(x) for x in below])


def _grouped_condition(scope: Scope, condition: Term, symbol: Sym) -> Term:
    if isinstance(condition, Relation) and condition.op in "<>":
        larger, smaller = (condition.left, condition.right)[:: 1 if condition.op == ">" else -1]
        excess = collected(scope, scope.form(larger - smaller), symbol)
        if isinstance(excess, Add) and len(excess.terms) == 2 and isinstance(excess.terms[1], Neg):
            return excess.terms[1].arg < excess.terms[0]
    return condition


def _impossible(model: Model, equations: list[Relation]) -> ModelError | None:
    """Solve for any values of the moments, to find the condition that these values break."""
    pairs = [(e.right, e.left) if not e.left.free else (e.left, e.right) for e in equations]
    names = [Sym(f"#{n}") for n in range(len(pairs))]
    try:
        general = _moments(
            model, [equals(q, name) for (q, _), name in zip(pairs, names, strict=True)]
        )
    except (ModelError, CannotDerive):
        return None
    quantities = dict(zip(names, [q for q, _ in pairs], strict=True))
    numbers = dict(zip(names, [value for _, value in pairs], strict=True))
    for condition in general.model.conditions:
        if condition.free <= set(names) and holds(substitute(condition, numbers), model) is False:
            stated = " and ".join(map(text, equations))
            needed = text(substitute(condition, quantities))
            return ModelError(f"no parameters give {stated}: the distribution needs {needed}")
    return None
