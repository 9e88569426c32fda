"""A user's values for the symbols of a derivation, and the model that they give."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

from symbayes.bridge import from_sympy, is_sympy
from symbayes.errors import ModelError, TooLarge
from symbayes.kernel.algebra import check_model, holds
from symbayes.kernel.argument import Argument
from symbayes.model import terms as t
from symbayes.model.functions import sqrt
from symbayes.model.indices import index_ranges, sizes
from symbayes.model.model import Model
from symbayes.model.parts import free_in, is_call
from symbayes.model.quantities import QUANTITIES
from symbayes.model.substitution import substitute
from symbayes.model.terms import Sym, Term
from symbayes.numeric import exact
from symbayes.printing import Notation, text
from symbayes.printing.names import Name, parse
from symbayes.printing.phrases import stated
from symbayes.render import prose

Change = Callable[[Term], Term]

LONGEST_VECTOR = 10_000
_PLAIN = re.compile(r"-?[0-9]{1,50}(\.[0-9]{1,50})?(e[-+]?[0-9]{1,3})?")


def parameters(argument: Argument) -> list[Sym]:
    """The symbols that can take a value: all but the random variables that are averaged over."""
    model = argument.model
    answers = [part for r in argument.results for part in (r.right, model.expand(r.right))]
    used = free_in((*answers, *argument.conditions))
    asked = {d.symbol for d in model.definitions if isinstance(d.value, QUANTITIES)}
    observed = free_in(model.resolve(r.left) for r in argument.results)
    hidden = {Sym(name) for name in model.random} | asked
    return sorted(
        (model.symbols - hidden) | (used - asked) | observed, key=lambda s: s.name.lower()
    )


def named(name: Any, argument: Argument, notation: Notation) -> list[tuple[Sym, Change]]:
    """The symbols that a name may mean, likeliest first, each with what its value needs.

    A printed name comes before a declared one. σ² gives a value to σ, and σ to σ².
    """
    wanted = parse(getattr(name, "name", None) or str(name))
    spellings: list[tuple[Name, Change]] = [(wanted, lambda value: value)]
    if wanted.subscripts == ("2",) and wanted.letter in ("sigma", "tau"):
        wanted = Name(wanted.letter, squared=True)
        spellings.append((wanted, lambda value: value))
    other = replace(wanted, squared=not wanted.squared)
    spellings.append((other, _root if wanted.squared else lambda value: value**2))
    known = parameters(argument)
    return [
        (symbol, change)
        for spelling, change in spellings
        for called in (notation.name, parse, lambda name: parse(name.replace("bm", "")))
        for symbol in known
        if called(symbol.name) == spelling
    ]


def _root(square: Term) -> Term:
    value = None if square.free else exact(square)
    if isinstance(value, tuple) or (value is not None and value < 0):
        raise ModelError(f"a square cannot be {text(square)}")
    return sqrt(square)


def _sizes(argument: Argument) -> dict[str, Term]:
    model = argument.model
    return sizes(
        model, [*(r.right for r in argument.results), *(d.value for d in model.definitions)]
    )


def read_values(
    values: Mapping[Any, Any], argument: Argument, notation: Notation
) -> dict[Sym, Term]:
    found: dict[Sym, Term] = {}
    vectors = _sizes(argument)
    for name, given in values.items():
        symbols = named(name, argument, notation)
        if not symbols and parse(str(name)) in map(parse, _data(argument.model)):
            continue
        if not symbols:
            known = ", ".join(notation.name(s.name).plain for s in parameters(argument))
            hint = f"it takes {known or 'no values'}"
            raise ModelError(f"{argument.name or 'the result'} does not depend on {name}; {hint}")
        value = as_term(given, str(name))
        fitting = [s for s in symbols if (s[0].name in vectors) == isinstance(value, t.Vec)]
        if isinstance(value, t.Vec) and not fitting:
            raise ModelError(f"{name} is one number, not a vector; write a decimal as in 0.5")
        symbol, change = (fitting or symbols)[0]
        if symbol in found:
            raise ModelError(f"{text(symbol)} is given two values")
        found[symbol] = change(value)
    return found


def _data(model: Model) -> list[str]:
    """The variables that no other depends on. Their values may be given even if they go unused."""
    parents = {parent for name in model.random for parent in model.parents(name)}
    return [name for name in model.random if model.parents(name) and name not in parents]


def as_term(value: Any, name: str) -> Term:
    if isinstance(value, Term):
        return value
    if is_sympy(value) and not isinstance(value, Iterable):
        return from_sympy(value)
    if isinstance(value, Rational) and not isinstance(value, bool):
        return t.term(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        if not Decimal(str(value)).is_finite():
            raise ModelError(f"{name} needs a finite value, not {value}")
        return _typed(str(value).removesuffix(".0"), name)
    if isinstance(value, str):
        return _typed(value, name)
    if isinstance(value, Iterable) and not isinstance(value, bytes | Mapping | set | frozenset):
        items = [
            as_term(item, name) for _, item in zip(range(LONGEST_VECTOR + 1), value, strict=False)
        ]
        return _vector(items, name)
    raise ModelError(f"{name} needs a number or a list of numbers, not {value!r}")


def _vector(items: list[Term], name: str) -> t.Vec:
    if len(items) > LONGEST_VECTOR:
        raise TooLarge(f"{name} has more than {LONGEST_VECTOR:,} entries")
    if not items or any(isinstance(item, t.Vec) for item in items):
        raise ModelError(f"{name} needs a flat list of numbers, such as 1,2,3")
    return t.Vec(tuple(items))


def _typed(written: str, name: str) -> Term:
    written = written.strip()
    if _PLAIN.fullmatch(written):
        return t.Num(Fraction(written), None if written.lstrip("-").isdigit() else written)
    entries = written[1:-1] if written[:1] + written[-1:] in ("()", "[]") else written
    if "," in entries and not set(entries) & set("({["):
        return _vector([_typed(item, name) for item in entries.split(",")], name)
    if not written:
        raise ModelError(f"a value of {name} is missing")
    from symbayes.reader import ReadError, read_givens, read_quantity

    try:
        return read_quantity(written, read_givens(()))
    except ReadError as error:
        raise ModelError(f"cannot read {name}={written}: {error.reason}") from None


def with_values(argument: Argument, values: Mapping[Sym, Term]) -> tuple[Model, dict[Sym, Term]]:
    """The model with the values, and those that they imply, such as K and the total count."""
    known = frozenset(parameters(argument))
    for symbol, value in values.items():
        if strangers := sorted(map(text, value.free - known)):
            raise ModelError(f"the value of {text(symbol)} has the unknown name {strangers[0]}")
    found = _spread(argument, {**values, **_lengths(argument, values)})
    model = _without(argument.model, found).defining(found)
    _check_conditions(argument, found)
    check_model(model)
    for fact in model.assumptions:
        if isinstance(fact, t.Relation) and fact.op == "=" and isinstance(fact.right, Sym):
            total = None if fact.left.free or fact.right in found else exact(fact.left)
            if isinstance(total, Fraction):
                found[fact.right] = t.term(total)
                model = model.defining({fact.right: found[fact.right]})
                _check_conditions(argument, found)
                check_model(model)
    return model, found


def stating(symbol: Sym, value: Term) -> Term:
    """A value as it was given, so σ² = 2 and not σ = √2."""
    is_root = is_call(value, "sqrt")
    return t.equals(symbol**2, value.children()[0]) if is_root else t.equals(symbol, value)


def is_short(value: Term) -> bool:
    return not isinstance(value, t.Vec) or len(value.items) <= 12


def _without(model: Model, values: Mapping[Sym, Term]) -> Model:
    """The model less its own values for these symbols. S = Σ yᵢ stays as a condition on y."""
    replaced = [d for d in (*model.definitions, *model.observed) if d.symbol in values]
    for definition in replaced:
        if not definition.value.free and exact(definition.value) != exact(
            values[definition.symbol]
        ):
            raise ModelError(
                f"{text(t.equals(definition.symbol, definition.value))} is already given"
            )
    return replace(
        model,
        definitions=tuple(d for d in model.definitions if d not in replaced),
        observed=tuple(d for d in model.observed if d not in replaced),
    ).assuming(*(t.equals(d.value, d.symbol) for d in replaced if d.value.free))


def _check_conditions(argument: Argument, values: Mapping[Sym, Term]) -> None:
    general = argument.model
    ranges = index_ranges(general, [*map(general.resolve, argument.results), *argument.results])
    indices = [fact for fact in ranges if isinstance(fact.children()[0], Sym)]
    bare = Model().defining(values)
    for condition in (*indices, *argument.conditions):
        if holds(general.expand(condition), bare) is False:
            culprits = general.expand(condition).free
            facts = [stating(s, v) for s, v in values.items() if s in culprits and is_short(v)]
            needs, but = (prose(stated(c), "text") for c in ([condition], facts))
            raise ModelError(f"the result holds only if {needs}{but and ', but '}{but}")


def _lengths(argument: Argument, values: Mapping[Sym, Term]) -> dict[Sym, Term]:
    """The lengths, such as K, that the vectors fix."""
    sizes_of = _sizes(argument)
    sources: dict[Term, tuple[Sym, int]] = {}
    for symbol, value in values.items():
        if not isinstance(value, t.Vec):
            continue
        size, count = sizes_of[symbol.name], len(value.items)
        other, others = sources.setdefault(size, (symbol, count))
        if others != count:
            raise ModelError(f"{text(other)} has {others} entries, but {text(symbol)} has {count}")
        needed = substitute(size, values)
        if not needed.free and exact(needed) != count:
            but = text(t.equals(size, needed)) if size.free else f"it needs {text(size)}"
            raise ModelError(f"{text(symbol)} has {count} entries, but {but}")
    return {size: t.term(count) for size, (_, count) in sources.items() if isinstance(size, Sym)}


def _spread(argument: Argument, values: dict[Sym, Term]) -> dict[Sym, Term]:
    """The values, where one number for a vector stands for each of its entries."""
    spread = dict(values)
    for name, size in _sizes(argument).items():
        value = values.get(Sym(name))
        if value is not None and not isinstance(value, t.Vec | t.Seq):
            count = t.whole_value(substitute(size, values)) or 0
            if count < 1:
                hint = f"list its entries, as in {name}=1,2,3, or give {text(size)} as well"
                raise ModelError(f"{text(Sym(name))} is a vector; {hint}")
            spread[Sym(name)] = _vector([value] * min(count, LONGEST_VECTOR + 1), name)
    return spread
