"""A user's values for the symbols of a derivation, and the model that they give."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

from symbayes.algebra import check_model, holds
from symbayes.bridge import from_sympy, is_sympy
from symbayes.errors import ModelError, TooLarge
from symbayes.model import terms as t
from symbayes.model.indices import index_ranges, sizes
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES
from symbayes.model.terms import Sym, Term
from symbayes.numeric import exact
from symbayes.printing import Notation, text
from symbayes.printing.names import parse
from symbayes.printing.phrases import stated
from symbayes.proof.argument import Argument
from symbayes.render import prose

LONGEST_VECTOR = 10_000
_PLAIN = re.compile(r"-?[0-9]{1,50}(\.[0-9]{1,50})?")


def parameters(argument: Argument) -> list[Sym]:
    """The symbols that can take a value: all but the random variables that are averaged over."""
    model = argument.model
    answers = [part for r in argument.results for part in (r.right, model.expand(r.right))]
    used = frozenset[Sym]().union(*[term.free for term in (*answers, *argument.conditions)])
    asked = {d.symbol for d in model.definitions if isinstance(d.value, QUANTITIES)}
    observed = frozenset[Sym]().union(*[model.resolve(r.left).free for r in argument.results])
    hidden = {Sym(name) for name in model.random} | asked
    return sorted(
        (model.symbols - hidden) | (used - asked) | observed, key=lambda s: s.name.lower()
    )


def named(name: Any, argument: Argument, notation: Notation) -> list[Sym]:
    """The symbols that are printed by this name, then the one that was declared by it."""
    wanted, known = parse(getattr(name, "name", None) or str(name)), parameters(argument)
    printed = [symbol for symbol in known if notation.name(symbol.name) == wanted]
    return printed + [symbol for symbol in known if parse(symbol.name) == wanted]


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
        if not symbols:
            known = ", ".join(notation.name(s.name).plain for s in parameters(argument))
            hint = f"it takes {known or 'no values'}"
            raise ModelError(f"{argument.name or 'the result'} does not depend on {name}; {hint}")
        value = _term(given, str(name))
        fitting = [s for s in symbols if (s.name in vectors) == isinstance(value, t.Vec)]
        if isinstance(value, t.Vec) and not fitting:
            raise ModelError(f"{name} is one number, not a vector; write a decimal as in 0.5")
        symbol = (fitting or symbols)[0]
        if symbol in found:
            raise ModelError(f"{text(symbol)} is given two values")
        found[symbol] = value
    return found


def _term(value: Any, name: str) -> Term:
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
            _term(item, name) for _, item in zip(range(LONGEST_VECTOR + 1), value, strict=False)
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
        return t.Num(Fraction(written), written if "." in written else None)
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
    model = argument.model
    for symbol, value in values.items():
        if unknown := sorted(text(s) for s in value.free - set(parameters(argument))):
            raise ModelError(f"the value of {text(symbol)} has the unknown name {unknown[0]}")
    replaced = [d for d in (*model.definitions, *model.observed) if d.symbol in values]
    model = replace(
        model,
        definitions=tuple(d for d in model.definitions if d not in replaced),
        observed=tuple(d for d in model.observed if d not in replaced),
    ).assuming(*(t.equals(d.value, d.symbol) for d in replaced if d.value.free))
    given, implied = _lengths(argument, values)
    model = model.defining(given | implied)
    for fact in model.assumptions:
        match fact:
            case t.Relation("=", total, Sym() as unknown) if isinstance(
                sum_ := exact(total), Fraction
            ):
                implied[unknown] = t.term(sum_)
                model = model.defining({unknown: implied[unknown]})
    check_model(model)
    known = given | implied
    ranges = index_ranges(argument.model, map(argument.model.resolve, argument.results))
    for condition in (*ranges, *argument.conditions):
        if holds(condition, model) is False:
            needs = prose(stated([condition]), "text")
            culprits = argument.model.expand(condition).free
            facts = [t.equals(s, v) for s, v in known.items() if s in culprits and is_short(v)]
            raise ModelError(
                f"the result needs {needs}{' , but '[1:] * bool(facts)}{prose(stated(facts), 'text')}"
            )
    return model, known


def is_short(value: Term) -> bool:
    return not isinstance(value, t.Vec) or len(value.items) <= 12


def _lengths(
    argument: Argument, values: Mapping[Sym, Term]
) -> tuple[dict[Sym, Term], dict[Sym, Term]]:
    """The values, with one number spread over a vector, and the lengths that they fix."""
    lengths = _sizes(argument)
    given, implied, sources = dict(values), {}, {}
    for symbol, value in values.items():
        if not isinstance(value, t.Vec):
            continue
        size, count = lengths[symbol.name], len(value.items)
        first = sources.setdefault(size, (symbol, count))
        if first[1] != count:
            raise ModelError(
                f"{text(first[0])} has {first[1]} entries, but {text(symbol)} has {count}"
            )
        stated_size = values.get(size, size) if isinstance(size, Sym) else size
        if not stated_size.free and exact(stated_size) != count:
            expected = t.equals(size, stated_size) if size.free else size
            raise ModelError(
                f"{text(symbol)} has {count} entries, but the length is {text(expected)}"
            )
        if isinstance(size, Sym) and size not in values:
            implied[size] = t.term(count)
    for symbol, value in values.items():
        if symbol.name in lengths and not isinstance(value, t.Vec | t.Seq):
            size = lengths[symbol.name]
            count = (
                t.whole_value((given | implied).get(size, size) if isinstance(size, Sym) else size)
                or 0
            )
            if count < 1:
                raise ModelError(
                    f"{text(symbol)} is a vector; list its entries, as in 1,2,3, or give {text(size)} too"
                )
            given[symbol] = _vector([value] * min(count, LONGEST_VECTOR + 1), text(symbol))
    return given, implied
