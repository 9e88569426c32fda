"""Long vectors: derive for general entries, and put the given ones in at the end.

With the entries written out, each line would be as long as the vector, and there would be a line
for each entry.
"""

from collections.abc import Mapping
from dataclasses import replace

from symbayes.derivation.methods.working import Working
from symbayes.derivation.presentation.tidying import tidy
from symbayes.kernel import rules
from symbayes.kernel.algebra import holds
from symbayes.kernel.argument import Argument
from symbayes.model.family import Dist
from symbayes.model.indices import has_open_index
from symbayes.model.model import Definition, Model
from symbayes.model.substitution import fresh, vector
from symbayes.model.terms import Seq, Sym, Term, Vec, term

LONGEST_WRITTEN_OUT = 6


def generalised(model: Model, quantity: Term) -> tuple[Model, dict[Sym, Term]]:
    """The model with a symbol for each long vector, and what those symbols stand for."""
    held: dict[Sym, Term] = {}
    values = [d.value for d in (*model.definitions, *model.observed)]
    if not any(part.has(Vec) for part in (*values, *[v.dist for v in model.variables])):
        return model, held
    longest = 0 if has_open_index(quantity) else LONGEST_WRITTEN_OUT

    def is_long(part: Term) -> bool:
        return isinstance(part, Vec) and len(part.items) > longest

    def general(arg: Term) -> Term:
        if isinstance(arg, Seq) and isinstance(whole := model.expand(arg), Vec) and is_long(whole):
            return replace(arg, size=term(len(whole.items)))
        if not is_long(arg):
            return arg
        name = fresh(model.symbols | quantity.free | held.keys(), "alpha", "a", "c")
        held[name] = arg
        return vector(name, term(len(arg.children())))

    def kept(definitions: tuple[Definition, ...]) -> tuple[Definition, ...]:
        held.update({d.symbol: d.value for d in definitions if is_long(d.value)})
        return tuple(d for d in definitions if not is_long(d.value))

    variables = tuple(replace(v, dist=v.dist.map(general)) for v in model.variables)
    found = replace(
        model,
        variables=variables,
        definitions=kept(model.definitions),
        observed=kept(model.observed),
    )
    return found, held


def instance(argument: Argument, held: Mapping[Sym, Term]) -> Argument | None:
    """The argument with the vectors put in, unless they break one of its conditions."""
    decided = [holds(c, argument.model.defining(held)) for c in argument.conditions]
    if False in decided:
        return None
    conditions = tuple(
        c for c, known in zip(argument.conditions, decided, strict=True) if not known
    )
    general = argument.results[0]
    working = Working(argument.model.defining(held).assuming(*conditions), [general.right])
    value = tidy(working.scope(), _written_out(working, working.model.resolve(general.right)))
    working.calc(general.right, "Put in the given entries:").step(value, rules.PUT_IN).done()
    return replace(
        argument,
        model=argument.model.defining(held),
        conditions=conditions,
        results=(replace(general, right=value),),
        blocks=(*argument.blocks, *working.blocks),
    )


def _written_out(working: Working, part: Term) -> Term:
    if not isinstance(part, Seq):
        return part.map(lambda arg: _written_out(working, arg)) if isinstance(part, Dist) else part
    items = working.scope().written_out(part.body, part.var, term(1), part.size)
    return part if items is None else Vec(tuple(items))
