"""A Gibbs sampler from the model alone: the full conditional of each unknown."""

from __future__ import annotations

from dataclasses import replace
from itertools import starmap

from symbayes.derivation.methods.hierarchies import any_draw, full_conditional
from symbayes.derivation.methods.working import Working
from symbayes.derivation.presentation.counting import Counts
from symbayes.derivation.presentation.wording import defining, setting
from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import check_model
from symbayes.kernel.argument import Argument, Cases, Chain, Text
from symbayes.model.arrays import Others, entries_in
from symbayes.model.model import Model
from symbayes.model.plates import neighbourhood
from symbayes.model.quantities import at
from symbayes.model.terms import Relation, Sym, Term
from symbayes.model.variables import Variable
from symbayes.printing.phrases import listed

REST = Sym("rest")

_METHOD = (
    "A full conditional is proportional to the joint density. Only the variable's own factor and"
    " those of its children vary with it, so it depends on its neighbours alone."
)


def is_asked(quantity: Term, model: Model) -> bool:
    return quantity == REST and REST not in model.symbols


def unknowns(model: Model) -> list[Variable]:
    """The variables to sample. The data are those with values, and those on which none depend."""
    seen = {definition.symbol for definition in model.observed}
    is_leaf = {name: not children for name, children in model.children.items()}
    return [v for name, v in model.random.items() if v.symbol not in seen and not is_leaf[name]]


def sampler(model: Model, title: str = "") -> Argument:
    """Each conditional is derived in its variable's neighbourhood, so the time is linear."""
    if not (wanted := unknowns(model)):
        raise CannotDerive(
            "there is nothing to sample: no variable of the model depends on another"
        )
    counts = Counts(model)
    results: list[Relation] = []
    conditions: list[Term] = []
    blocks: list[Text | Chain | Cases] = [(_METHOD,)]
    for variable in wanted:
        near = neighbourhood(model, variable.symbol.name)
        check_model(near)
        working = Working(near)
        inner, draw = any_draw(working, variable)
        given = [Others(variable.symbol, draw.indices)] * _needs_others(near, variable)
        given += [v.symbol for v in near.variables if v.symbol != variable.symbol]  # type: ignore[misc]
        results.append(full_conditional(inner, counts, draw, at(*given), "For ", draw.term, ","))
        conditions += working.needed(results[-1])
        blocks += working.blocks
    data = [(v.symbol,) for v in model.variables if not model.children[v.symbol.name]]
    lead = ("given ", *listed(data), ", a Gibbs sampler draws in turn from the full conditionals")
    return Argument(
        title or "Gibbs sampler",
        replace(model, equations=()).defining(counts.values),
        setting(model, ()),
        tuple(dict.fromkeys(conditions)),
        lead,
        (*results, *starmap(defining, counts.values.items())),
        tuple(blocks),
    )


def _needs_others(model: Model, variable: Variable) -> bool:
    """Whether some child depends on several draws of the variable at once, as through their sum."""
    for child in model.children[variable.symbol.name] if variable.plates else ():
        own = model.random[child]
        picked = {
            e.indices[: len(variable.plates)]
            for e in entries_in(own.dist)
            if e.root == variable.symbol
        }
        if len(picked) != 1 or not all(index.free <= own.dist.free for index in picked.pop()):
            return True
    return False
