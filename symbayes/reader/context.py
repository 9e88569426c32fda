"""The givens, read together."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from typing import Any, TypeAlias

from symbayes import bridge
from symbayes.errors import ModelError, SymbayesError
from symbayes.model import indices
from symbayes.model import terms as t
from symbayes.model.families import FAMILIES
from symbayes.model.family import Dist, Family
from symbayes.model.model import Definition, Model, Variable
from symbayes.model.quantities import Law
from symbayes.model.terms import Sym, Term, lazy
from symbayes.reader import declarations, facts
from symbayes.reader import syntax as s
from symbayes.reader.expressions import Expressions
from symbayes.reader.givens import Group, note_symbols, take_in
from symbayes.reader.macros import Macros, defined_in
from symbayes.reader.meaning import Choice, other_picks
from symbayes.reader.scope import Scope
from symbayes.reader.stack import deep_stack
from symbayes.reader.statements import parse
from symbayes.reader.tokens import is_letter, without_accent

Given: TypeAlias = "str | Term | Variable | Definition | Model | Family | Any"
"""Text, a model object or a SymPy relation."""

_MAX_ALTERNATIVES = 8


@dataclass(frozen=True)
class Context:
    """Givens, with one choice wherever they can be read in several ways. Made by `read_givens`."""

    givens: tuple[Given, ...] = ()
    latex: bool | None = None
    picks: tuple[tuple[Choice, int], ...] = ()
    extra: tuple[Group, ...] = field(default=(), repr=False)

    @lazy
    def macros(self) -> Macros:
        found: Macros = ()
        for given in self.givens:
            found = defined_in(given, found) if isinstance(given, str) else found
        return found

    @lazy
    def _objects(self) -> Scope:
        scope = Scope()
        for given in self.givens:
            if not isinstance(given, str):
                _take_object(Expressions(scope), given)
        return scope

    @lazy
    def names(self) -> frozenset[str]:
        """The words that model objects use as names, and that text must not split into letters."""
        scope = self._objects
        symbols = {name.split("_")[0] for name in scope.names()}
        own = {n for one in scope.families if one not in FAMILIES for n in (one.name, *one.aliases)}
        return frozenset(n for n in symbols | own if not is_letter(without_accent(n)[0]))

    def parse(self, text: str) -> s.Formula:
        return parse(text, self.macros, self.latex, self.names)

    @lazy
    def meaning(self) -> Expressions:
        texts = [given for given in self.givens if isinstance(given, str)]
        groups = [Group(text, self.parse(text).statements) for text in texts]
        m = Expressions(self._objects.copy(), picks=dict(self.picks))
        with deep_stack():
            take_in(m, [*groups, *self.extra])
        return m

    @property
    def scope(self) -> Scope:
        return self.meaning.scope

    @lazy
    def model(self) -> Model:
        models = [given for given in self.givens if isinstance(given, Model)]
        built = self.scope.model()
        return models[0] if models and models[0] == built else built

    @property
    def notes(self) -> tuple[str, ...]:
        """How the givens were read, where that is not plain from their text."""
        return tuple(dict.fromkeys(self.meaning.notes))

    def extended(self, *givens: Given) -> Context:
        """The context with more givens. It raises an error if they cannot be read with the rest."""
        return checked(replace(self, givens=(*self.givens, *givens)))

    def alternatives(self) -> Iterator[Context]:
        """The same givens under the other conventions, likeliest first. See their `notes`."""
        for picks in islice(other_picks(self.meaning.met), _MAX_ALTERNATIVES):
            try:
                yield checked(replace(self, picks=tuple(picks.items())))
            except SymbayesError:
                continue


@lru_cache(maxsize=256)
def checked(context: Context) -> Context:
    """The context, once it is known to give a model."""
    _ = context.model
    return context


def read_givens(
    givens: Iterable[Given] | Given | Context = (),
    families: Sequence[Family] = (),
    latex: bool | None = None,
) -> Context:
    """Read givens that come in any order.

    A `Family`, here or among the givens, can be called by its name, and settles the convention if
    that name is already known. `latex` says whether scripts take one character, as in TeX. By
    default they do in any text that has a command.
    """
    if isinstance(givens, Context):
        return givens.extended(*families) if families else givens
    single = isinstance(givens, str | Term) or not isinstance(givens, Iterable)
    items = (*families, *([givens] if single else givens or ()))  # type: ignore[misc]
    for item in items:
        if not isinstance(item, str | Term | Variable | Definition | Model | Family):
            if item is not None and not bridge.is_sympy(item):
                raise ModelError(f"a given is text or a model object, not {type(item).__name__}")
    return checked(Context(tuple([item for item in items if item is not None]), latex))


def _take_object(m: Expressions, given: Given) -> None:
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
    elif isinstance(given, Variable):
        _take_variable(scope, given)
    elif isinstance(given, Definition):
        facts.equate(m, given.symbol, given.value)
    elif isinstance(given, Term):
        _take_statement(m, given)
    else:
        for statement in (*bridge.implied(given), bridge.from_sympy(given)):
            _take_statement(m, statement)
    note_symbols(scope)
    names = scope.names()
    scope.squares |= {name.removesuffix("^2") for name in names if name.endswith("^2")}
    scope.totals |= {name[:-1] for name in names if name.endswith("_")}
    terms = [*scope.definitions.values(), *(one.dist for one in scope.variables.values())]
    scope.vectors = {**indices.sizes(Model(), [*terms, *scope.conditions]), **scope.vectors}
    for part in (part for term in terms if term.has(t.Idx) for part in term.walk()):
        if isinstance(part, t.Idx) and isinstance(part.base, Sym):
            scope.vectors.setdefault(part.base.name, None)


def _take_variable(scope: Scope, variable: Variable) -> None:
    if old := scope.variables.get(variable.symbol.name):
        declarations.check_same(old, variable)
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
