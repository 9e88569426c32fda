"""From an argument to the blocks that are printed: the statement first, then the chosen steps."""

from collections.abc import Iterator
from dataclasses import replace

from symbayes.kernel.argument import Argument, Cases, Chain, Step, Text
from symbayes.model.indices import sizes
from symbayes.model.substitution import vector
from symbayes.model.terms import PI, Each, Idx, Relation, Sym, Term, equals
from symbayes.printing import Notation
from symbayes.printing.names import DATA
from symbayes.printing.phrases import Range, listed, merged
from symbayes.render.marks import Block, Results
from symbayes.render.style import Detail
from symbayes.render.titles import lead as lead_to


def outline(argument: Argument, detail: Detail = "all") -> list[Block]:
    """Everything but the title."""
    news = tuple(result for result in argument.results if result not in argument.setting)
    blocks: list[Block] = [statement(argument), Results(news or argument.results)]
    if detail == "result":
        return blocks
    return blocks + [
        key_steps(block) if detail == "key" and isinstance(block, Chain) else block
        for block in argument.blocks
    ]


def statement(argument: Argument) -> Text:
    """The setting, and the sentence that leads to the results."""
    conditions, lead = merged(argument.conditions), argument.lead
    if lead == ("then",) and not argument.setting:
        lead = lead_to(argument)
    space = (" ",) if argument.setting else ()
    if not conditions:
        if lead and isinstance(lead[0], str):
            lead = (lead[0][:1].upper() + lead[0][1:], *lead[1:])
        return (*argument.setting, *space, *lead)
    opening = "For " if all(isinstance(c, Range) for c in conditions) else "If "
    if opening == "For " and lead == ("then",):
        lead = ("we have",)
    return (*argument.setting, *space, opening, *listed([*map(worded, conditions)]), ", ", *lead)


def worded(condition: Term) -> Text:
    match condition:
        case Each(Relation(_, left, right) as body, var, _) if var in left.free - right.free:
            return ("every ", body)
    return (condition,)


def key_steps(chain: Chain) -> Chain:
    """The chain without its minor steps. A step that follows one takes over its relation."""
    kept: list[Step] = []
    pending = "="
    for place, step in enumerate(chain.steps, start=1):
        following = {later.relation for later in chain.steps[place:]}
        relation = step.relation if pending == "=" else pending
        if step.key or not following or len({relation, *following} - {"="}) > 1:
            kept.append(replace(step, relation=relation))
            relation = "="
        pending = relation
    return replace(chain, steps=tuple(kept))


def terms_of(block: Block) -> Iterator[Term]:
    """The formulas in a block."""
    match block:
        case Term():
            yield block
        case Results(relations):
            yield from relations
        case Chain():
            yield block.start
            for step in block.steps:
                yield from terms_of((step.expression, *step.reason))
            yield from terms_of((*block.intro, *block.outro))
        case Cases(intro, rows):
            yield from terms_of(intro)
            for row in rows:
                yield from terms_of((*row.conditions, *row.text))
                for chain in row.evidence:
                    yield from terms_of(chain)
        case _:
            yield from (part for part in block if isinstance(part, Term))


def in_notation(argument: Argument, notation: Notation) -> tuple[Argument, Notation]:
    """The notation fitted to an argument's symbols, and the argument with what that must explain.

    It refuses a notation in which two of the symbols would look the same.
    """
    if not (notation.rename or notation.preset or notation.bold):
        return argument, notation
    parts = {part for block in outline(argument) for top in terms_of(block) for part in top.walk()}
    symbols = {part.name for part in parts if isinstance(part, Sym)}
    symbols |= {"pi"} if PI in parts else set()
    lengths = sizes(argument.model)
    vectors = {p.base.name for p in parts if isinstance(p, Idx) and isinstance(p.base, Sym)}
    fitted = notation.within(symbols, vectors | lengths.keys())
    if fitted.data in lengths:
        counts = equals(Sym(DATA.plain), vector(Sym(fitted.data), lengths[fitted.data]))
        argument = replace(argument, setting=(*argument.setting, " The data are ", counts, "."))
    return argument, fitted
