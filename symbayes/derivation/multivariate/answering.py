"""From a question about vectors or matrices to an argument."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from symbayes.derivation.methods.working import Working, prose
from symbayes.derivation.multivariate.means import Means
from symbayes.derivation.presentation.wording import SIZES, setting
from symbayes.kernel.algebra.conditions import fewest
from symbayes.kernel.argument import Argument, Chain, Text
from symbayes.kernel.multivariate.kernels import like
from symbayes.kernel.multivariate.steps import engine_for
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.network import Network
from symbayes.model.parts import free_in, reachable
from symbayes.model.quantities import QUANTITIES, At, Law, Stat
from symbayes.model.shapes import shape
from symbayes.model.substitution import fresh
from symbayes.model.terms import Relation, Term, equals
from symbayes.model.variables import Variable
from symbayes.printing.phrases import listed


def answer(
    model: Model, asked: tuple[Term, ...], title: str = "", lead: str = "", note: Text = ()
) -> Argument:
    """The steps are about the model with symbols in place of its data."""
    data = tuple([x for x in model.definitions if x.value.has(m.Table)])
    general = replace(
        model, observed=(), definitions=tuple([x for x in model.definitions if x not in data])
    )
    general = _with_subjects(general, asked)
    network, working = Network(general), Working(general, asked)
    meant = [_as_meant(network, general.expand(quantity)) for quantity in asked]
    facts = tuple(map(network.plain, general.assumptions))
    teller = cast(Means, engine_for(network, facts, *meant, kind=Means))
    teller.working, teller.names, teller.restated = working, {}, {}
    results: list[Relation] = []
    needs: list[Term] = []
    for shown, quantity in zip(asked, meant, strict=True):
        places = quantity.find(At)
        teller.fixed = network.among(*places)
        laws = _in_turn(teller, quantity) if isinstance(quantity, Law) else []
        found = working.checker.evaluate(t.Vec(tuple(laws or [quantity]))).conditions
        needs += [fact for fact in found if fact not in needs]
        working.require(*found)
        results += [_law(teller, law) for law in laws] or [equals(shown, teller.value(quantity))]
    names = _used(teller, results)
    final = replace(general, definitions=model.definitions, observed=model.observed)
    return Argument(
        title,
        final.defining(teller.names),
        (*setting(_as_stated(general), asked), *_sizes(general, meant), *note),
        _fewest(needs, general, asked),
        prose(lead or "then"),
        (*results, *names),
        tuple(working.blocks),
    )


def _fewest(needs: list[Term], model: Model, asked: tuple[Term, ...]) -> tuple[Term, ...]:
    """The conditions, less those on numbers that the others imply."""
    plain = [fact for fact in needs if not m.has_matrices(fact)]
    if len(plain) < 2:
        return tuple(needs)
    return (*fewest(Working(model, asked).scope(), plain), *[x for x in needs if x not in plain])


def _as_stated(model: Model) -> Model:
    """Without saying of a positive definite matrix that it is symmetric too."""
    stated = [x for x in model.conditions if isinstance(x, m.Is) and "definite" in x.quality]
    implied = {m.Is(x.matrix, "symmetric") for x in stated}
    return replace(model, conditions=tuple([x for x in model.conditions if x not in implied]))


def _sizes(model: Model, asked: list[Term]) -> Text:
    """A sentence that gives each size by the first letter that has it."""
    stated = [part for v in model.variables for part in (v.symbol, v.dist)]
    letters = [
        x for part in (*stated, *asked) for x in part.free_in_order() if isinstance(x, m.Mat)
    ]
    said: list[Text] = []
    seen = set[t.Sym]()
    for x in sorted(dict.fromkeys(letters), key=lambda x: len({*x.shape} - {t.ONE}), reverse=True):
        rows, columns = x.shape
        if (rows.free | columns.free) - seen and not x.name.endswith("_"):
            said.append(
                (x, " has ", rows, " entries")
                if columns == t.ONE
                else (x, " is ", rows, " by ", columns)
            )
            seen |= rows.free | columns.free
    return (SIZES, *listed(said), ".") if said else ()


def _as_meant(network: Network, quantity: Term) -> Term:
    """A function of random variables asks for its distribution."""
    is_bare = not quantity.has(*QUANTITIES, Dist) and network.among(quantity)
    return Law(quantity) if is_bare else quantity


def _with_subjects(model: Model, asked: tuple[Term, ...]) -> Model:
    """For the entropy or divergence of a bare distribution, bring in a variable that has it."""
    for part in (part for quantity in asked for part in model.expand(quantity).walk()):
        dist = part.args[0] if isinstance(part, Stat) else None
        if isinstance(dist, Dist) and all(v.dist != dist for v in model.random.values()):
            taken = {t.Sym(x.name) for x in model.symbols | part.free}
            letters = ("x", "z") if shape(dist).columns == t.ONE else ("X", "Z")
            x = like(fresh(taken, *letters).name, shape(dist))
            model = replace(model, variables=(*model.variables, Variable(x, dist)))
    return model


def _in_turn(teller: Means, law: Law) -> list[Law]:
    """A joint distribution as that of each variable given the scales and the variables before."""
    if not isinstance(law.of, t.Vec):
        return [law]
    order = teller.network.in_order(teller.network.among(law.of))
    return [Law(x, (*map(At, order[:k], order[:k]), *law.given)) for k, x in enumerate(order)][::-1]


def _law(teller: Means, law: Law) -> Relation:
    before = len(teller.working.blocks)
    dist = teller.closed(law)
    result = teller.establish(Relation("~", law, dist))
    if len(teller.working.blocks) == before == 0:
        teller.working.calc(law).step(dist, relation="~").done()
    return result


def _used(teller: Means, results: list[Relation]) -> list[Relation]:
    """The names that the results use. The others are explained where they arise."""
    working, names, restated = teller.working, teller.names, teller.restated

    def needed(*terms: Term) -> set[t.Sym]:
        return reachable(names.keys() & free_in(terms), lambda x: names.keys() & names[x].free)

    stated = needed(*results, *restated.values())
    explained, blocks = stated - restated.keys(), []
    for block in working.blocks:
        blocks.append(block)
        if isinstance(block, Chain):
            new = needed(*[step.expression for step in block.steps]) - explained
            explained |= new
            if new:
                blocks[-1] = replace(
                    block,
                    outro=(
                        "where ",
                        *listed([(equals(x, names[x]),) for x in names if x in new]),
                        ". ",
                        *block.outro,
                    ),
                )
    working.blocks[:] = blocks
    plain = [equals(x, value) for x, value in names.items() if x in stated and x not in restated]
    return [*plain, *map(equals, restated, restated.values())]
