"""Writing sums and products out where their length is a small number."""

from collections.abc import Mapping
from dataclasses import replace

from symbayes.kernel.argument import Argument, Cases, Chain, Text
from symbayes.model import terms as t
from symbayes.model.indices import sizes
from symbayes.model.model import Model
from symbayes.model.substitution import substitute
from symbayes.model.terms import Sym, Term

MOST_IN_A_STEP = 6


def _count(limit: Term, lengths: Mapping[Sym, Term]) -> int | None:
    if not limit.free <= lengths.keys():
        return None
    from symbayes.numeric import exact  # slow to load, and a symbolic size does not need it

    value = exact(substitute(limit, lengths))
    return None if value is None or isinstance(value, tuple) else t.whole_value(t.term(value))


def _has_entries(term: Term) -> bool:
    return any(isinstance(part, t.Vec) for part in term.walk())


def written_out(term: Term, lengths: Mapping[Sym, Term], most: int) -> Term:
    """The term with each sum, product and vector of at most `most` entries spelled out."""
    inner = term.map(lambda child: written_out(child, lengths, most))
    match inner:
        case t.Seq(body, _, size, brief) if not brief or _has_entries(body):
            limits: list[Term] = [t.ONE, size]
        case t.Sum(_, _, low, high, skip) | t.Prod(_, _, low, high, skip):
            limits = [low, high, *skip]
        case t.Add(parts) | t.Mul(parts):
            kind = type(inner)
            opened = [
                p.children() if type(p) is kind and type(was) is not kind else [p]
                for p, was in zip(parts, term.children(), strict=True)
            ]
            return kind(tuple(p for group in opened for p in group))
        case _:
            return inner
    numbers = [n for limit in limits if (n := _count(limit, lengths)) is not None]
    if len(numbers) < len(limits) or numbers[1] - numbers[0] >= most:
        return inner
    places = [n for n in range(numbers[0], numbers[1] + 1) if n not in numbers[2:]]
    items = tuple(substitute(inner.body, {inner.var: t.term(place)}) for place in places)
    if isinstance(inner, t.Seq):
        return t.Vec(items)
    if isinstance(inner, t.Prod):
        return t.mul(*items)
    return t.Add(items) if len(items) > 1 else t.add(*items)


def unrolled(argument: Argument, values: Mapping[Sym, Term]) -> Argument:
    """The argument written out for the lengths that its model or the values fix."""
    model = argument.model
    stated = {d.symbol: d.value for d in model.definitions} | dict(values)
    in_use = sizes(replace(model, definitions=())).values()
    lengths = {
        symbol: value
        for symbol, value in stated.items()
        if symbol in in_use and 0 < (t.whole_value(value) or 0) <= MOST_IN_A_STEP
    }
    if not lengths:
        return argument
    new = {symbol: value for symbol, value in lengths.items() if symbol in values}

    def out(term: Term) -> Term:
        return written_out(term, lengths, MOST_IN_A_STEP)

    def sentence(text: Text) -> Text:
        return tuple(part if isinstance(part, str) else out(part) for part in text)

    def chain(one: Chain) -> Chain:
        if one.proves or _defines(one.model, new):
            return one
        steps = [
            replace(s, expression=out(s.expression), reason=sentence(s.reason)) for s in one.steps
        ]
        return replace(
            one,
            start=out(one.start),
            steps=tuple(steps),
            model=one.model.defining(new),
            intro=sentence(one.intro),
            outro=sentence(one.outro),
        )

    fixed = [
        part for symbol, value in new.items() for part in (" Take ", t.equals(symbol, value), ".")
    ]
    return replace(
        argument,
        model=model.defining(new),
        setting=(*sentence(argument.setting), *fixed),
        results=tuple(result.map(out) for result in argument.results),
        blocks=tuple(
            chain(b) if isinstance(b, Chain) else b if isinstance(b, Cases) else sentence(b)
            for b in argument.blocks
        ),
    )


def _defines(model: Model, symbols: Mapping[Sym, Term]) -> bool:
    return any(definition.symbol in symbols for definition in model.definitions)
