"""From a question to an argument: choose the method, and state the setting and the results."""

from contextlib import suppress
from dataclasses import dataclass, replace

from symbayes.derivation.closed_forms import close
from symbayes.derivation.methods import (
    cases,
    comparing,
    curvature,
    decisions,
    densities,
    expectation,
    gibbs,
    hierarchies,
    instances,
    lagrange,
    matching,
    modes,
    posterior,
    ranks,
    several,
    shrinkage,
)
from symbayes.derivation.methods.integration import conclude, recognise_integral
from symbayes.derivation.methods.memory import one_piece_of_work
from symbayes.derivation.methods.totals import normalised
from symbayes.derivation.methods.unfolding import by_definition
from symbayes.derivation.methods.working import Working, prose
from symbayes.derivation.presentation.wording import defining, setting
from symbayes.errors import CannotDerive, DoesNotExist, InternalError, ModelError
from symbayes.kernel import rules
from symbayes.kernel.algebra import check_model
from symbayes.kernel.argument import Argument, Chain, Text
from symbayes.model.constrained import Constrained
from symbayes.model.family import Dist, same_distribution
from symbayes.model.functions import sum_of
from symbayes.model.model import Model, is_multivariate
from symbayes.model.quantities import (
    QUANTITIES,
    ArgMin,
    At,
    Chance,
    Law,
    Named,
    Prob,
    Stat,
    at,
    prob,
)
from symbayes.model.substitution import entry, fresh
from symbayes.model.supports import Simplex
from symbayes.model.terms import (
    ONE,
    Add,
    Div,
    Idx,
    Integral,
    Limit,
    Relation,
    Seq,
    SimplexIntegral,
    Sum,
    Sym,
    Term,
    Vec,
    Whole,
    equals,
    term,
)
from symbayes.model.variables import Variable
from symbayes.printing import text
from symbayes.printing.phrases import listed, stated


@dataclass(frozen=True)
class Special:
    """A quantity in a special case of the model, as `intro` says. Its steps are not shown."""

    intro: Text
    model: Model
    quantity: Term


@dataclass(frozen=True)
class Question:
    """The `quantities` to derive in `model`, after those in `first`, which are not results."""

    model: Model
    quantities: tuple[Term, ...]
    first: tuple[Term, ...] = ()
    specials: tuple[Special, ...] = ()
    note: Text = ()


def derive(quantity: Term, model: Model) -> Argument:
    """Derive any quantity in checked steps. Of a random variable, that is its distribution."""
    if is_multivariate(model, model.expand(quantity)):
        return answer(Question(model, (quantity,)))
    if gibbs.is_asked(quantity, model):
        return gibbs.sampler(normalised(model))
    quantity, model = _as_meant(quantity, model)
    general, held = instances.generalised(model, quantity)
    if held and not model.equations:
        check_model(model)
        with suppress(CannotDerive, DoesNotExist, ModelError):
            argument = answer(Question(general, (quantity,)))
            if found := instances.instance(argument, held):
                return replace(found, setting=setting(found.model, (quantity,)))
    return answer(Question(model, (quantity,)))


def _as_meant(quantity: Term, model: Model) -> tuple[Term, Model]:
    """Y asks for the distribution of Y, and p(Y) with Y = g(X) for a formula in Y, not in X."""
    if isinstance(quantity, Constrained):
        name = fresh(model.symbols | quantity.free, f"{quantity.var.name}hat", "xhat")
        quantity, model = name, model.defining({name: quantity})
    if isinstance(whole := model.expand(quantity), Constrained) and whole.size.free:
        return quantity[fresh(model.symbols | whole.free, "j", "i")], model
    random = {variable.symbol for variable in model.variables}
    if isinstance(quantity, Chance) and (event := cases.as_comparison(quantity, model)):
        return replace(quantity, event=(event,)), model
    if not model.expand(quantity).has(*QUANTITIES) and model.resolve(quantity).free & random:
        return Law(quantity), model
    for definition in model.definitions if isinstance(quantity, Prob) else ():
        y, others = definition.symbol, tuple(d for d in model.definitions if d != definition)
        rest = replace(model, definitions=others)
        if quantity == prob(y) and definition.value.free & random and y not in rest.symbols:
            return Prob((At(definition.value, y),)), rest
    return quantity, model


def answer(question: Question, title: str = "", lead: str = "") -> Argument:
    model = question.model
    stated = [part for variable in model.variables for part in (variable.dist, variable.symbol)]
    with one_piece_of_work(*model.conditions, *stated, *question.quantities):
        return _argument(question, title, lead)


def _argument(question: Question, title: str, lead: str) -> Argument:
    if is_multivariate(question.model, *map(question.model.expand, question.quantities)):
        from symbayes.derivation.multivariate import answering

        return answering.answer(question.model, question.quantities, title, lead, question.note)
    model, asked = _with_names(normalised(question.model), question.quantities), question.quantities
    if _asks_for_parameters(model, asked[0]):
        model = matching.as_equations(model)
    check_model(model)
    solved: tuple[Relation, ...] = ()
    if model.equations:
        working, solution = matching.match(model, asked)
        solved = tuple(equals(symbol, value) for symbol, value in solution.values.items())
        needed = solution.conditions
    else:
        working, needed = Working(model, asked), ()
    for quantity in question.first:
        _result(working, quantity)
    results = [result for quantity in asked for result in _result(working, quantity)]
    if solved and isinstance(asked[0], Law):
        results += solved
    for special in question.specials:
        _special(working, special)
    results += _definitions(working, results)
    final = replace(working.model, conditions=(model if not solved else solution.model).conditions)
    summaries = working.abbreviations.summaries.definitions
    own = working.needed(*results)
    stated_model = _without_unused(
        model.defining(summaries), question.model, working, [*results, *own]
    )
    return Argument(
        title,
        final.defining(
            {d.symbol: d.value for d in stated_model.definitions if d.symbol in summaries}
            | working.names
        ),
        (*setting(stated_model, asked), *question.note),
        (*needed, *own),
        prose(lead or "then"),
        tuple(results),
        tuple(working.blocks),
    )


def _special(working: Working, special: Special) -> None:
    inner = Working(special.model, [special.quantity])
    inner.blocks = working.blocks
    relation = "~" if isinstance(special.quantity, Law) else "="
    calc = inner.calc(special.quantity, *special.intro)
    calc.step(inner.closed(special.quantity), rules.UNEXPLAINED, relation=relation)
    calc.done(*(("provided that ", *stated(inner.needed()), ".") if inner.needed() else ()))


def _without_unused(model: Model, posed: Model, working: Working, results: list[Term]) -> Model:
    """The model less the names, such as α₀, that were added to the one `posed` and never shown."""
    if model is posed:
        return model
    shown = [
        *results,
        *(step.expression for c in working.blocks if isinstance(c, Chain) for step in c.steps),
    ]
    shown += working.names.values()
    shown += [d.value for d in model.definitions if any(d.symbol in line.free for line in shown)]
    unused = (model.symbols - posed.symbols).difference(*[line.free for line in shown])
    return replace(model, definitions=tuple(d for d in model.definitions if d.symbol not in unused))


def _definitions(working: Working, results: list[Relation]) -> list[Relation]:
    """The abbreviations that the results use. The others are explained where they arise."""
    used = {symbol for result in results for symbol in result.free}
    for name, value in reversed(working.names.items()):
        used |= value.free if name in used else set()
    others = {name: value for name, value in working.names.items() if name not in used}
    for place, block in enumerate(working.blocks if others else ()):
        if isinstance(block, Chain) and any(s.expression.free & others.keys() for s in block.steps):
            said = listed([(defining(name, value),) for name, value in others.items()])
            working.blocks[place] = (
                replace(block, outro=("Here ", *said, ". "[: 1 + bool(block.outro)], *block.outro))
                if not block.inline
                else block
            )
            working.blocks[place + 1 : place + 1] = [("Here ", *said, ".")] * block.inline
            break
    return [defining(name, value) for name, value in working.names.items() if name in used]


def _with_names(model: Model, asked: tuple[Term, ...]) -> Model:
    """Name α₀ = Σ αₖ for each Dirichlet in the model or the question, unless it has a name."""
    dists = [v.dist for v in model.variables]
    dists += [part for quantity in asked for part in quantity.walk() if isinstance(part, Dist)]
    taken = model.symbols.union(*[quantity.free for quantity in asked])
    for dist in dists:
        shapes = dist.args[-1] if dist.args and isinstance(dist.support, Simplex) else None
        if (
            isinstance(shapes, Seq)
            and isinstance(shapes.body, Idx)
            and isinstance(base := shapes.body.base, Sym)
        ):
            name = Sym(f"{base.name}_0")
            defined = any(base == d.symbol or base in d.value.free for d in model.definitions)
            if name not in taken and "_" not in base.name and not defined:
                model, taken = model.defining({name: sum_of(shapes)}), taken | {name}
    return model


def _asks_for_parameters(model: Model, quantity: Term) -> bool:
    items = quantity.items if isinstance(quantity, Vec) else (quantity,)
    parameters = frozenset[Sym]().union(*[v.dist.free for v in model.random.values()])
    return all(item in parameters for item in items)


def _result(working: Working, asked: Term) -> list[Relation]:
    """Derive one quantity, and give the statements that were shown."""
    quantity = working.model.expand(asked) if isinstance(asked, Sym | Idx) else asked
    if chances := _listed_cases(working, quantity):
        return [result for chance in chances for result in _result(working, chance)]
    if found := hierarchies.results(working, quantity) or ranks.results(working, quantity):
        return found
    if isinstance(quantity, Law):
        return _laws(working, quantity)
    if isinstance(quantity, Named) and quantity.head == "Jeffreys":
        return curvature.jeffreys(working, quantity)
    left = asked
    if asked.has(Limit) and not asked.has(
        Named
    ):  # The quantity is a function of the limit's variable only once derived.
        left = _with_values(working, asked).map(lambda part: _with_limits(working, part))
    value = _value(working, left, quantity if left is asked else left)
    value = working.names.get(value, value) if isinstance(value, Sym) else value
    proved = _proved(working, left, value)
    working.shown(asked)
    means = [
        k
        for k, v in working.values.items()
        if isinstance(k, Stat) and k.name == "mean" and v == value
    ]
    average = shrinkage.weighted_average(working, asked, means[-1], value) if means else None
    others = [equals(left, average)] if average and value.free else []
    return [*proved, *others, *densities.named_predictive(working, quantity)]


def _laws(working: Working, law: Law) -> list[Relation]:
    """A distribution. A joint one is its density, with the distributions that that is made of."""
    if comparing.is_about_rivals(working, law):
        found: list[Relation] = []

        def under_one(inner: Working, _: Term) -> Term:
            found.extend(_laws(inner, law))
            return ONE

        comparing.derived(working, law, under_one)
        return found
    if not isinstance(law.of, Vec) or not all(x in _variables(working) for x in law.of.items):
        return [_law(working, law)]
    whole = Prob(at(*law.of.items), law.given)
    try:
        laws = densities.joint_laws(working, law.of.items, law.given)
    except CannotDerive:
        with suppress(CannotDerive):
            return [equals(whole, densities.density(working, whole))]
        first, *others = law.of.items
        conditional = text(Law(first, (*at(*others), *law.given)))
        raise CannotDerive(
            f"{text(law)} has no closed form, but a full conditional such as {conditional} may"
        ) from None
    return [*_proved(working, whole, several.joint_density(working, laws)), *laws[::-1]]


def _variables(working: Working) -> set[Term]:
    """The symbols that can be part of a joint distribution: all but the entries of a vector."""
    model = working.model
    return {x for x in model.symbols if not isinstance(model.expand(x), Idx)}


def _listed_cases(working: Working, law: Term) -> list[Prob]:
    """The chance of each value, if the posterior is of a variable whose few values are listed."""
    if not isinstance(law, Law) or not law.given:
        return []
    match working.model.expand(law.of):
        case Idx(Vec(), Sym() as case) | (Sym() as case) if case in working.model.categories:
            own = working.model.random[case.name]
            chances = own.dist.args[-1]
            count = len(chances.items) if isinstance(chances, Vec) and not own.count else 0
            return [Prob((At(case, term(n + 1)),), law.given) for n in range(count * (count < 7))]
    return []


def _proved(working: Working, left: Term, value: Term) -> list[Relation]:
    theorem = working.prove(equals(left, value))
    if theorem is None:
        raise InternalError(f"the checker refused {text(equals(left, value))}")
    working.require(*theorem.conditions)
    return [equals(left, value)]


def _with_limits(working: Working, term: Term) -> Term:
    """The term with the limits inside it taken."""
    if not isinstance(term, Limit):
        return term.map(lambda child: _with_limits(working, child))
    return working.aside().closed(term)


def _law(working: Working, law: Law) -> Relation:
    declared = {v.symbol: v.dist for v in working.model.variables if not v.count}
    if isinstance(law.of, Sym) and law.of in declared and not law.given:
        dist = declared[law.of]
        if dist.family.name and not working.model.parents(law.of.name):
            return Relation("~", law, dist)
    if merged := _merged(working, law):
        return merged
    try:
        return Relation("~", law, densities.distribution(working, law))
    except CannotDerive as error:
        plain = isinstance(law.of, Idx) or law.of in declared
        point = law.of if plain else working.name("u", "t", "v")
        formula = Prob((At(law.of, point),), law.given)
        try:
            working.closed(formula)
        except CannotDerive:
            raise error from None
        return equals(formula, _of_quantity(working, formula))


def _merged(working: Working, law: Law) -> Relation | None:
    """Totals of a Dirichlet's entries, with the parameters listed as the totals are."""
    if not isinstance(law.of, Vec | Seq) or not law.of.has(Add, Sum) or law.of.has(Div):
        return None
    with suppress(CannotDerive):
        dist = close(working.checker, law).term
        calc = working.calc(law, "Integrate over each group of entries, with its total held:")
        return Relation("~", law, calc.step(dist, rules.UNEXPLAINED, relation="~").done())
    return None


def _value(working: Working, asked: Term, quantity: Term) -> Term:
    head = quantity.base if isinstance(quantity, Idx) else quantity
    if comparing.is_about_rivals(working, quantity):
        return comparing.derived(working, quantity, _of_quantity)
    if found := comparing.odds(working, asked, quantity, _of_quantity):
        return found
    if asked == quantity and (found := cases.derived(working, quantity, _of_quantity)):
        return found
    if isinstance(head, Named | ArgMin):
        return _defined(working, asked, head)
    if isinstance(head, Stat) and head.name == "mode":
        return modes.mode(working, asked, head)
    if isinstance(head, Constrained):
        return lagrange.optimum(working, asked, head)
    if isinstance(head, Stat) and isinstance(quantity, Idx) and len(head.args) == 1:
        quantity = replace(head, args=(head.args[0][quantity.index],))
    if isinstance(quantity, Stat) and isinstance(value := working.closed(quantity), Seq | Vec):
        return _entry_by_entry(working, asked, quantity, value)
    if isinstance(quantity, Stat):
        return expectation.statistic(_with_subject(working, quantity), quantity)
    if isinstance(quantity, Prob):
        return densities.density(working, quantity)
    value = working.closed(asked)
    if isinstance(quantity, Chance):
        for variable in posterior.sources(
            working.model, Vec(tuple(p for e in quantity.event for p in e.children()))
        ):
            with suppress(CannotDerive):
                posterior.law(working, variable, quantity.given)
        return by_definition(working, asked, value)
    if not working.blocks or quantity.has(*QUANTITIES) or isinstance(asked, Limit | Add):
        filled = _with_values(working, quantity)
        calc = working.calc(asked, working.so() if working.blocks else "")
        calc.propose(quantity, rules.DEFINITION)
        calc.propose(filled, rules.SUBSTITUTE)
        if isinstance(filled, Integral | SimplexIntegral):
            recognise_integral(calc, filled)
        return conclude(calc, value)
    return value


def _of_quantity(working: Working, quantity: Term) -> Term:
    return _value(working, quantity, quantity)


def _defined(working: Working, asked: Term, quantity: Named | ArgMin) -> Term:
    """A quantity that is defined through others."""
    meaning = quantity.meaning if isinstance(quantity, Named) else quantity
    if isinstance(meaning, ArgMin):
        return decisions.best_value(working, asked, meaning, _of_quantity)
    assert isinstance(quantity, Named)
    if isinstance(meaning, Dist):
        return curvature.normal_approximation(working, quantity)
    if quantity.head[0] == "I":
        return curvature.information(working, quantity)
    for matrix in quantity.args:
        _with_values(working, matrix)
    return _value(working, asked, meaning)


def _entry_by_entry(working: Working, asked: Term, quantity: Stat, value: Seq | Vec) -> Term:
    """A statistic of a vector, of which one entry is derived."""
    j = working.name("j", "i") if isinstance(value, Seq) else term(1)
    inner = working.aside(*((Whole(j), j >= 1, j <= value.size) if isinstance(value, Seq) else ()))
    expectation.statistic(inner, replace(quantity, args=(entry(quantity.args[0], j),)))
    for place in range(2, len(value.items) + 1) if isinstance(value, Vec) else ():
        other = replace(quantity, args=(entry(quantity.args[0], term(place)),))
        working.closed(other)
        working.shown(other)
    return (
        working.calc(asked, "The other entries follow in the same way:")
        .step(value, rules.ENTRY_BY_ENTRY)
        .done()
    )


def _with_subject(working: Working, quantity: Stat) -> Working:
    """For the entropy or divergence of a bare distribution, bring in a variable that has it."""
    first = quantity.args[0]
    if not isinstance(first, Dist) or any(
        same_distribution(first, v.dist) for v in working.model.random.values()
    ):
        return working
    x = working.name("x", "t", "u")
    inner = Working(
        replace(working.model, variables=(*working.model.variables, Variable(x, first))),
        working.terms,
    )
    inner.blocks, inner.conditions = working.blocks, working.conditions
    inner.say("Let ", Relation("~", Law(x), first), ".")
    return inner


def _with_values(working: Working, expression: Term) -> Term:
    return working.with_values(expression, _of_quantity)
