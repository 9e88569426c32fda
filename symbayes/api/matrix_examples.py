"""Worked examples of results with matrices: the numbers that are given, and each result's value."""

import json
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from flint import ctx

from symbayes.api.examples import Example
from symbayes.api.numerals import DIGITS, is_readable, numeral
from symbayes.api.values import as_term, named, parameters, stating
from symbayes.errors import ModelError
from symbayes.kernel.argument import Argument, Chain, Step, Text
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.parts import root_of
from symbayes.model.shapes import described, shape
from symbayes.model.substitution import substitute
from symbayes.model.terms import Relation, Sym, Term
from symbayes.numeric.matrices import Evaluator, MatrixPoint, arithmetic, matrix_value
from symbayes.printing import Notation, text
from symbayes.printing.phrases import listed
from symbayes.reader.tables import table
from symbayes.verification.evaluation.matrices import as_mpf, unmet

_MOST_SHOWN = 36
_ANSWER_DIGITS = 30


def read_matrices(
    values: Mapping[Any, Any], argument: Argument, notation: Notation
) -> dict[Sym, Term]:
    found: dict[Sym, Term] = {}
    for name, given in values.items():
        symbols = named(name, argument, notation)
        if not symbols:
            known = ", ".join(dict.fromkeys(map(text, parameters(argument))))
            raise ModelError(f"the result does not depend on {name}; it takes {known}")
        symbol, change = max(symbols, key=lambda pair: isinstance(pair[0], m.Mat))
        is_array = isinstance(symbol, m.Mat) or symbol.name.endswith("_")
        found[symbol] = _array(given, str(name)) if is_array else change(as_term(given, str(name)))
    return found


def _array(given: Any, name: str) -> Term:
    """From an array, or from text such as 1,2;3,4 or [[1, 2], [3, 4]]."""
    if not isinstance(given, str):
        return table(given, name)
    inner = given.strip().removeprefix("[").removesuffix("]")
    rows = f"[[{inner.replace(';', '],[')}]]" if ";" in inner else f"[{inner}]"
    try:
        return table(json.loads(rows, parse_float=Decimal), name)
    except (ValueError, RecursionError):
        raise ModelError(f"{name} needs numbers, as in {name}=1,2,3 or {name}='1,2;3,4'") from None


def matrix_example(argument: Argument, values: Mapping[Sym, Term]) -> Example:
    model, point = argument.model, point_of(argument.model, values)
    known = {root_of(key) for key in point}
    formulas = [model.resolve(result.right) for result in argument.results]
    if missing := [x for formula in formulas for x in formula.free_in_order() if x not in known]:
        names = ", ".join(dict.fromkeys(map(text, missing)))
        raise ModelError(f"a result with matrices needs all its values; give {names} too")
    check_point(point, [*model.assumptions, *map(model.resolve, argument.conditions)])
    roots = {symbol: value for symbol, value in values.items() if value.has(t.Call)}
    results, chains = [], []
    for result, formula in zip(argument.results, formulas, strict=True):
        value = _worked(substitute(formula, roots), point)
        results.append(Relation(result.op, result.left, value))
        shown = _for_the_page(value)
        relation = "≈" if shown != value and result.op == "=" else result.op
        chains.append(Chain(result.left, (Step(relation, shown, ()),), model))
    intro = ("With ", *listed([_given(symbol, value) for symbol, value in values.items()]), ":")
    return Example((intro, *chains), tuple(results), results[0].right, ())


def check_point(point: MatrixPoint, conditions: Iterable[Term]) -> None:
    """Refuse values that break a condition which is about them alone."""
    known = {root_of(key) for key in point}
    with ctx.workprec(256):
        for fact in conditions:
            if fact.free <= known and not Evaluator(point.__getitem__).holds(fact):
                raise unmet(fact)


def point_of(model: Model, values: Mapping[Sym, Term]) -> MatrixPoint:
    """The values, with the sizes that they imply. Each row of a list of draws is one draw."""
    counts = {variable.symbol: variable.count for variable in model.variables}
    point: MatrixPoint = {}
    sources: dict[Term, Sym] = {}
    for symbol, value in values.items():
        numbers, wanted = matrix_value(value, {}, 2 * _ANSWER_DIGITS), shape(symbol)
        if symbol.name.endswith("_"):
            wanted = m.Shape(counts.get(symbol) or shape(value).rows, wanted.rows)
            for place, row in enumerate(arithmetic.rows_of(numbers), 1):
                point[symbol[place]] = arithmetic.from_rows([[entry] for entry in row])
        else:
            point[symbol] = numbers
        for size, length in zip(wanted, shape(value), strict=True):
            if not isinstance(size, Sym | t.Num):
                continue
            source = sources.setdefault(size, symbol)
            fixed = t.whole_value(size) or point.setdefault(size, matrix_value(length, {}, 1))
            if fixed != t.whole_value(length):
                is_own = source == symbol or isinstance(size, t.Num)
                but = f"it is {described(wanted)}" if is_own else f"{source} makes {size} = {fixed}"
                raise ModelError(f"{symbol} is given as {described(shape(value))}, but {but}")
    return point


def _worked(formula: Term, point: MatrixPoint) -> Term:
    """Exact numbers if there are any, and else decimals."""
    if isinstance(formula, Dist):
        return formula.map(lambda parameter: _worked(parameter, point))
    value = matrix_value(formula, point, _ANSWER_DIGITS + 4)
    if arithmetic.is_exact(value):
        rows = [[Fraction(int(x.p), int(x.q)) for x in row] for row in arithmetic.rows_of(value)]
        return table(rows, "the result")
    return _grid(
        [[x.str(_ANSWER_DIGITS, radius=False) for x in row] for row in arithmetic.rows_of(value)]
    )


def _grid(rows: list[list[str]]) -> Term:
    cells = tuple([t.Num(Fraction(typed), typed) for row in rows for typed in row])
    return m.Block(cells, len(rows[0])) if len(cells) > 1 else cells[0]


def _for_the_page(value: Term) -> Term:
    """Short fractions as they are, and other numbers rounded."""
    if isinstance(value, Dist):
        return value.map(_for_the_page)
    whole = value.block if isinstance(value, m.Table) else value
    cells = list(_numbers(whole))
    if len(cells) > 3 * _MOST_SHOWN:
        return value
    if all(is_readable(x) and x.text is None and x.value.denominator < 1000 for x in cells):
        return value

    def rounded(cell: Term) -> Term:
        return numeral(as_mpf(matrix_value(cell, {}, DIGITS), DIGITS + 10))

    return whole.map(rounded) if isinstance(whole, m.Block) else rounded(whole)


def _numbers(value: Term) -> Iterator[t.Num]:
    return (part for part in value.find(t.Num))


def _given(symbol: Sym, value: Term) -> Text:
    if isinstance(value, m.Table) and len(value.cells) * len(value.cells[0]) > _MOST_SHOWN:
        return (f"the given {len(value.cells)} by {len(value.cells[0])} entries of ", symbol)
    return (stating(symbol, value),)
