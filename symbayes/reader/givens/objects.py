"""Givens that are model objects or SymPy relations, and need no reading."""

from __future__ import annotations

from symbayes import bridge
from symbayes.errors import ModelError
from symbayes.model import indices
from symbayes.model import terms as t
from symbayes.model.family import Dist, Family
from symbayes.model.model import Definition, Model
from symbayes.model.quantities import Law
from symbayes.model.terms import Sym, Term
from symbayes.model.variables import Variable
from symbayes.reader.givens import facts, variables
from symbayes.reader.givens.building import note_symbols
from symbayes.reader.terms.expressions import Expressions
from symbayes.reader.terms.namespace import Namespace


def take_object(m: Expressions, given: object) -> None:
    scope = m.scope
    if isinstance(given, Family):
        scope.families = (given, *(one for one in scope.families if one is not given))
        scope.conventions[given.name] = given
    elif isinstance(given, Model):
        for variable in given.variables:
            _take_variable(scope, variable)
        for definition in (*given.definitions, *given.observed):
            facts.equate(m, definition.symbol, definition.value)
        scope.assume(*given.conditions)
        scope.equations += given.equations
        scope.hypotheses += given.hypotheses
        scope.labels |= {one.label.name for one in given.hypotheses}
    elif isinstance(given, Variable):
        _take_variable(scope, given)
    elif isinstance(given, Definition):
        facts.equate(m, given.symbol, given.value)
    elif isinstance(given, Term):
        _take_statement(m, given)
    else:
        for statement in bridge.statements_of(given):
            _take_statement(m, statement)
    _note_names(scope)


def _note_names(scope: Namespace) -> None:
    """Record the symbols in use, and which of them are squares, totals and vectors."""
    note_symbols(scope)
    names = scope.names()
    scope.squares |= {name.removesuffix("^2") for name in names if name.endswith("^2")}
    scope.totals |= {name[:-1] for name in names if name.endswith("_")}
    terms = [*scope.definitions.values(), *(one.dist for one in scope.variables.values())]
    scope.vectors = {**indices.sizes(Model(), [*terms, *scope.conditions]), **scope.vectors}
    for part in t.Vec(tuple(terms)).find(t.Idx):
        if isinstance(part.base, Sym):
            scope.vectors.setdefault(part.base.name, None)


def _take_variable(scope: Namespace, variable: Variable) -> None:
    if old := scope.variables.get(variable.symbol.name):
        variables.check_same(old, variable)
    scope.add(variable)
    if variable.symbol in scope.definitions:
        scope.observed[variable.symbol] = scope.definitions.pop(variable.symbol)
    if (family := variable.dist.family).name:
        scope.conventions.setdefault(family.name, family)
        scope.families += () if family in scope.families else (family,)


def _take_statement(m: Expressions, statement: Term) -> None:
    match statement:
        case t.Relation("~", Sym() as symbol, Dist() as dist):
            _take_variable(m.scope, Variable(symbol, dist))
        case t.Relation("~", Law(Sym() as symbol), Dist() as dist) if (
            symbol.name not in m.scope.variables
        ):
            _take_variable(m.scope, Variable(symbol, dist))
        case t.Each(t.Relation("~", Law(t.Idx(Sym() as symbol, _)), Dist() as dist), index, count):
            _take_variable(m.scope, Variable(symbol, dist, count, index))
        case t.Relation("~"):
            m.scope.equations.append(statement)
        case t.Relation("=", left, right):
            facts.equate(m, left, right)
        case t.Relation("≠" | "<" | "≤" | ">" | "≥") | t.Whole() | t.Each():
            m.scope.assume(statement)
        case _:
            raise ModelError("a given is a statement, such as a distribution or an inequality")
