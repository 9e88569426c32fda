"""Questions about a model's assumptions alone."""

from symbayes.errors import CannotDerive, ModelError
from symbayes.kernel.algebra.forms import Undefined
from symbayes.kernel.algebra.scope import Scope
from symbayes.model.families import FAMILIES
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.substitution import substitute
from symbayes.model.terms import (
    ONE,
    ZERO,
    Each,
    Idx,
    Relation,
    Seq,
    Sym,
    Term,
    Vec,
    Whole,
    equals,
    whole_value,
)
from symbayes.model.variables import Variable
from symbayes.printing import text
from symbayes.printing.phrases import listed


def holds(statement: Term, model: Model) -> bool | None:
    """Whether the model makes a condition true, makes it false, or leaves it open."""
    resolved = model.resolve(statement)
    try:
        return Scope.of(model, [resolved]).holds(resolved)
    except CannotDerive:
        return None


def check_model(model: Model) -> None:
    """Refuse a model whose assumptions are seen to contradict each other."""
    # With p = 1 among the definitions, Bin(n, p) is a point mass and does not need p < 1.
    if _has_only_free_parameters(model):
        return
    plain = model.random
    variables = [
        plain[v.symbol.name] if plain[v.symbol.name].dist.family.general else v
        for v in model.variables
    ]
    stated: list[tuple[Term, Variable | None]] = [
        (fact, variable) for variable in variables for fact in variable.assumptions()
    ]
    stated += [(condition, None) for condition in model.conditions]
    scope = Scope(Scope.of(model).space)
    # What is assumed of the entries of a vector that nothing else restricts cannot fail.
    vectors = {variable.symbol for variable in model.variables if variable.size}
    vectors = vectors.difference(*[model.resolve(condition).free for condition in model.conditions])
    for statement, variable in stated:
        resolved = model.resolve(statement)
        if resolved.free and resolved.free <= vectors:
            continue
        failing = _failing(scope, resolved)
        if failing is not None:
            raise ModelError(_complaint(model, statement, failing, variable))
        scope.facts.add(resolved)
        scope.reset()


def _has_only_free_parameters(model: Model) -> bool:
    """Whether each assumption is a named family's about new symbols, or a bound on a new one.

    Such a model cannot contradict itself.
    """
    if model.observed or model.hypotheses:
        return False
    seen, stated = {definition.symbol for definition in model.definitions}, set[Term]()
    for variable in model.variables:
        dist = variable.dist
        new = [fact for fact in dist.domain if fact not in stated]
        if variable.count or variable.symbol in seen | dist.free or not _is_general(dist):
            return False
        if not all(fact.free.isdisjoint(seen) for fact in new):
            return False
        seen |= dist.free | {variable.symbol}
        stated.update(variable.assumptions())
    for condition in model.conditions:
        body = condition.body if isinstance(condition, Each) else condition
        is_bound = isinstance(body, Relation) and body.op == ">" and body.right == ZERO
        symbol = _symbol_of(body.children()[0]) if is_bound else None
        if condition not in stated and (symbol is None or symbol in seen):
            return False
        seen |= condition.free
    return True


def _is_general(dist: Dist) -> bool:
    """Whether its parameters are different symbols, with a vector of two or more entries."""
    if dist.family not in FAMILIES:
        return False
    symbols = []
    for arg in dist.args:
        if not isinstance(arg, Seq):
            symbols.append(arg if type(arg) is Sym else None)
        elif isinstance(arg.body, Idx) and arg.body.index == arg.var:
            symbols.append(_symbol_of(arg.body))
            if (whole_value(arg.size) or 0) < 2:
                symbols.append(arg.size if type(arg.size) is Sym else None)
        else:
            return False
    return None not in symbols and len(set(symbols)) == len(symbols)


def _symbol_of(term: Term) -> Sym | None:
    symbol = term.base if isinstance(term, Idx) else term
    return symbol if type(symbol) is Sym else None


def _failing(scope: Scope, statement: Term) -> Term | None:
    """The statement, or the case of it, that cannot hold."""
    try:
        cases = [statement]
        if isinstance(statement, Each):
            cases = scope.written_out(statement.body, statement.var, ONE, statement.size) or cases
        return next((case for case in cases if scope.holds(case) is False), None)
    except Undefined as error:
        raise ModelError(f"{text(statement)} is undefined: {error}") from None
    except CannotDerive:
        return None


def _complaint(model: Model, statement: Term, failing: Term, variable: Variable | None) -> str:
    short = _values_in(model, statement)
    if variable is None:
        return f"the condition {text(statement)} contradicts {short or 'the other assumptions'}"
    title = variable.dist.family.title or "the distribution of " + text(variable.symbol)
    if short:
        need = (
            f"{statement.arg} to be a whole number" if isinstance(statement, Whole) else statement
        )
        return f"{title} needs {need}, but {short}"
    if broken := _broken_bound(variable.dist, failing):
        return f"{title} needs {broken}"
    if isinstance(failing, Relation) and failing.op == ">" and failing.right == ZERO:
        return f"{title} needs a positive parameter where it has {text(failing.left)}"
    if isinstance(failing, Whole):
        return f"{title} needs a whole number where it has {text(failing.arg)}"
    return f"{title} needs {text(failing)}, which cannot hold"


def _values_in(model: Model, statement: Term) -> str:
    """The values that the model gives to the statement's symbols, less long vectors."""
    known = {d.symbol: d.value for d in (*model.definitions, *model.observed)}
    named = dict.fromkeys(p for p in statement.walk() if isinstance(p, Sym) and p in known)
    values = [equals(symbol, known[symbol]) for symbol in named]
    shown = [(v,) for v in values if not (isinstance(v.right, Vec) and len(v.right.items) > 12)]
    return "".join(map(str, listed(shown))) if shown else ""


def _broken_bound(dist: Dist, failing: Term) -> str:
    """Such as "p < 1, but p = 2", if a number is outside a bound other than being positive."""
    for symbol, arg in zip(dist.family.parameters, dist.args, strict=True):
        for bound in dist.family.domain if not arg.free else ():
            own = bound.free == {symbol} and isinstance(bound, Relation) and bound != (symbol > 0)
            if own and substitute(bound, {symbol: arg}) == failing:
                return f"{bound}, but {equals(symbol, arg)}"
    return ""
