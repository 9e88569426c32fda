"""Families and distributions that are stated in SymPy or in `sympy.stats`."""

from collections.abc import Iterable, Iterator
from typing import Any

import sympy

from symbayes.bridge.assumptions import assumed, conditions_in, is_random, origins
from symbayes.bridge.inward import as_symbol, conjuncts, convert
from symbayes.bridge.outward import to_sympy
from symbayes.errors import ModelError
from symbayes.model import terms as t
from symbayes.model.families import FAMILIES
from symbayes.model.family import Dist, by_formula
from symbayes.model.substitution import fresh, substitute, vector
from symbayes.model.supports import Counts, Integers, Interval, Simplex, Support
from symbayes.model.terms import Term

_BY_SYMPY_NAME = {name: family for family in FAMILIES for name in family.sympy}


def family_fields(family: Any) -> dict[str, Any]:
    """The fields of a `Family` that was given SymPy objects, as terms.

    The assumptions of the parameters join the domain, and a vector's size is that of the support.
    """
    parameters, x = tuple(map(as_symbol, family.parameters)), as_symbol(family.variable)
    density, support = _on_support(family.density, family.variable, family.support)
    size = _size(family, parameters, support)
    domain = [t.Whole(size), size >= 2] if size and isinstance(support, Simplex | Counts) else []
    stated = conjuncts(family.domain)
    for parameter in (*parameters, *([size] if size else [])):
        is_vector = size and parameter == parameters[-1]
        value = parameter[fresh({*parameters, size})] if size and is_vector else parameter
        stated += tuple(assumed(parameter.origin, value) if parameter.origin is not None else ())
    domain += [_for_every_entry(fact, {*parameters, size}, size) for fact in stated]
    if strangers := (density.free | support.free) - {*parameters, x, size}:
        names = ", ".join(sorted(symbol.name for symbol in strangers))
        raise ModelError(f"the density of {family.name} uses {names}, which is not a parameter")
    _check_variable(x, support)
    return {
        "parameters": parameters, "variable": x, "density": density, "support": support,
        "domain": tuple(dict.fromkeys(domain)), "size": size,
    }  # fmt: skip


def _size(family: Any, parameters: tuple[t.Sym, ...], support: Support) -> t.Sym | None:
    """The symbol for the length of the last parameter, if that is a vector."""
    vectors = [p for p in parameters if isinstance(p.origin, sympy.IndexedBase)]
    if vectors not in ([], list(parameters[-1:])):
        raise ModelError("only the last parameter of a family may be a vector")
    if family.size is not None or not vectors:
        return None if family.size is None else as_symbol(family.size)
    if isinstance(support, Simplex | Counts) and isinstance(support.size, t.Sym):
        return support.size
    if vectors[0].origin.shape:
        return as_symbol(vectors[0].origin.shape[0])
    raise ModelError(f"give the family a symbol for the length of {vectors[0].name}, as size=K")


def _for_every_entry(fact: Term, known: set[t.Sym | None], size: t.Sym | None) -> Term:
    """A condition such as αₖ > 0, with its index left free, is meant for every entry."""
    unknown = [symbol for symbol in fact.free_in_order() if symbol not in known]
    indices = {part.index for part in fact.find(t.Idx)}
    if not unknown:
        return fact
    if size and len(unknown) == 1 and unknown[0] in indices:
        k = fresh({size, *fact.free} - {unknown[0]})
        return t.Each(substitute(fact, {unknown[0]: k}), k, size)
    raise ModelError(f"the domain uses {unknown[0].name}, which is not a parameter")


def _check_variable(x: t.Sym, support: Support) -> None:
    """SymPy has simplified the density by the variable's assumptions, so they must be true."""
    if x.origin is None:
        return
    needed = assumed(x.origin, x)
    whole = isinstance(support, Integers | Counts)
    ends = (t.ZERO, t.INF) if isinstance(support, Simplex | Counts) else support.children()
    low, high = map(to_sympy, ends or (t.NEG_INF, t.INF))
    holds: dict[Term, bool | None] = {
        t.Whole(x): whole,
        x > 0: low.is_positive if whole else low.is_nonnegative,
        x >= 0: low.is_nonnegative,
        x < 0: high.is_negative if whole else high.is_nonpositive,
        x <= 0: high.is_nonpositive,
    }
    for condition in needed:
        if not holds.get(condition):
            raise ModelError(f"{x.name} assumes {condition}, which its support does not ensure")


def _on_support(density: Any, x: Any, support: Any) -> tuple[Term, Support]:
    """The formula and its support. A `Piecewise` that is 0 outside an interval narrows that."""
    if isinstance(density, str):
        raise ModelError("a family's density is a SymPy expression or a term, not text")
    found = support if isinstance(support, Support) else _support(support)
    pieces: Any = density.args if isinstance(density, sympy.Piecewise) else ()
    if len(pieces) == 2 and pieces[1] == (0, True) and isinstance(found, Interval):
        narrowed = _narrowed(found, conjuncts([pieces[0].cond]), as_symbol(x))
        if narrowed is not None:
            return convert(pieces[0].expr), narrowed
    return t.term(density), found


def _narrowed(interval: Interval, bounds: Iterable[Term], x: t.Sym) -> Interval | None:
    """The part of the interval within the bounds on x, if its ends can be told."""
    low, high = interval.low, interval.high
    for bound in bounds:
        if not isinstance(bound, t.Relation) or bound.op not in ("<", "≤", ">", "≥"):
            return None
        end = bound.right if bound.left == x else bound.left
        if x in end.free or x not in (bound.left, bound.right):
            return None
        if (bound.op in (">", "≥")) == (bound.left == x):
            low = end if low == t.NEG_INF else convert(sympy.Max(to_sympy(low), to_sympy(end)))
        else:
            high = end if high == t.INF else convert(sympy.Min(to_sympy(high), to_sympy(end)))
    return Interval(low, high)


def _support(values: Any) -> Support:
    whole = {sympy.S.Naturals0: t.ZERO, sympy.S.Naturals: t.ONE, sympy.S.Integers: t.NEG_INF}
    if isinstance(values, sympy.Interval):
        return Interval(convert(values.start), convert(values.end))
    if isinstance(values, sympy.Range) and values.step == 1:
        return Integers(convert(values.start), convert(values.stop - 1))
    if isinstance(values, sympy.Set) and values in whole:
        return Integers(whole[values], t.INF)
    raise ModelError(
        f"a support is an Interval, a Range, Naturals or one of symbayes.supports, not {values!r}"
    )


def argument(value: Any, size: t.Sym | None) -> Term:
    """A parameter's value. An `IndexedBase` is a vector of its own length, or of the family's."""
    if not isinstance(value, sympy.IndexedBase):
        return convert(value)
    length = convert(value.shape[0]) if value.shape else size
    if length is None:
        raise ModelError(f"{value} is a vector, and this family takes none")
    return vector(convert(value), length)


def statements(terms: Iterable[Term]) -> tuple[Term, ...]:
    """The distributions and the conditions that the SymPy symbols in these terms carry."""
    return tuple(dict.fromkeys(_statements(list(terms), set())))


def _statements(terms: list[Term], seen: set[Any]) -> Iterator[Term]:
    for variable in filter(is_random, origins(terms)):
        if variable not in seen:
            seen.add(variable)
            dist = _distribution(variable)
            yield from _statements([dist], seen)
            yield t.Relation("~", convert(variable), dist)
    for term in terms:
        _check_names(origins([term]))
        yield from conditions_in(term)


def _check_names(symbols: list[Any]) -> None:
    """SymPy tells a random X from a plain X, and here one name means one thing."""
    plain = {symbol.name for symbol in symbols if not is_random(symbol)}
    for variable in filter(is_random, symbols):
        if variable.name in plain:
            raise ModelError(f"{variable} names both a random variable and a symbol; rename one")


def _distribution(variable: Any) -> Dist:
    """The distribution of a `sympy.stats` variable: by its family, or by its given density."""
    given = getattr(variable.pspace, "distribution", None)
    if type(given).__name__ == "CompoundDistribution":
        given = given.args[0]  # type: ignore[union-attr]
    name = type(given).__name__.removesuffix("Distribution")
    if given is not None and (family := _BY_SYMPY_NAME.get(name)):
        values = list(given.args)
        if getattr(given, "succ", 1) != 1 or getattr(given, "fail", 0) != 0:
            raise ModelError(f"{variable} must count a success as 1 and a failure as 0")
        values = values[:-2] if hasattr(given, "succ") else values
        terms = [t.Vec(tuple(map(convert, v))) if _is_listed(v) else convert(v) for v in values]
        return family(*(rewrite(*terms) if (rewrite := family.sympy[name]) else terms))
    # SymPy's own densities are not trusted: its Kumaraswamy, for one, has the wrong support.
    if given is None or name not in (
        "ContinuousDistributionHandmade",
        "DiscreteDistributionHandmade",
    ):
        raise ModelError(
            f"symbayes does not know the distribution of {variable} ({name}); give it as a Family"
        )
    point, x = sympy.Dummy(real=True), as_symbol(variable)
    density, support = _on_support(given.pdf(point), point, given.set)
    return by_formula(x, substitute(density, {as_symbol(point): t.Sym(x.name)}), support)


def _is_listed(value: Any) -> bool:
    return isinstance(value, list | tuple | sympy.Tuple | sympy.MatrixBase | sympy.NDimArray)
