"""The givens, read together."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from typing import Any, TypeAlias

from symbayes import bridge
from symbayes.errors import ModelError, SymbayesError
from symbayes.model.families import FAMILIES
from symbayes.model.family import Family
from symbayes.model.model import Definition, Model
from symbayes.model.parts import unique
from symbayes.model.terms import Term, lazy
from symbayes.model.variables import Variable
from symbayes.reader import syntax as s
from symbayes.reader.conventions import Conventions, advice_for, families_of
from symbayes.reader.givens.hypotheses import take_in
from symbayes.reader.givens.objects import take_object
from symbayes.reader.givens.remarks import refuse_telling_comment
from symbayes.reader.givens.sorting import Group
from symbayes.reader.glosses import without_glosses
from symbayes.reader.macros import Macros, defined_in
from symbayes.reader.parsing.stack import deep_stack
from symbayes.reader.parsing.statements import parse
from symbayes.reader.terms.expressions import Expressions
from symbayes.reader.terms.meaning import Choice, other_picks
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.tokens import is_letter
from symbayes.reader.written import other_case

Given: TypeAlias = "str | Term | Variable | Definition | Model | Family | Any"
"""Text, a model object or a SymPy relation."""

_NUMBERED = re.compile(r"(?<![\w.])([A-Za-z]+)([0-9]+)\b")
_ACRONYM = re.compile(r"\s*([A-Z]{2,5})(_\w|_\{[^=]*\})?\s*:?=")
_CAPITAL = re.compile(r"(?<![A-Za-z])[A-Z](?![A-Za-z])")
_LISTED = re.compile(r"\\|\.\.|…")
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
    def _objects(self) -> Namespace:
        scope = Namespace()
        for given in self.givens:
            if not isinstance(given, str):
                take_object(Expressions(scope), given)
        return scope

    @lazy
    def names(self) -> frozenset[str]:
        """The names that text must keep whole: those of model objects, and those like a1 or SSE."""
        scope = self._objects
        symbols = {name.split("_")[0] for name in scope.names()}
        own = {n for one in scope.families if one not in FAMILIES for n in (one.name, *one.aliases)}
        texts = [one for one in self.givens if isinstance(one, str)]
        own.update(_acronyms(texts), () if self.latex else _numbered_letters(texts))
        return frozenset(n for n in symbols | own if not is_letter(n))

    def parse(self, text: str) -> s.Formula:
        return parse(text, self.macros, self.latex, self.names)

    @lazy
    def meaning(self) -> Expressions:
        texts = [given for given in self.givens if isinstance(given, str)]
        groups = [Group(text, self.parse(text).statements) for text in texts]
        for text in texts:
            refuse_telling_comment(self.parse(text))
        m = self._read(groups, {})
        # A keyword such as scale= holds for the givens before it, too.
        is_late = any(("family", name) in m.open_choices() for name in m.scope.habits)
        return self._read(groups, m.scope.habits) if is_late else m

    def _read(self, groups: list[Group], habits: dict[str, Family]) -> Expressions:
        m = Expressions(self._objects.copy(), picks=dict(self.picks))
        m.scope.habits |= habits
        with deep_stack():
            take_in(m, [*groups, *self.extra])
        return m

    @property
    def scope(self) -> Namespace:
        return self.meaning.scope

    @lazy
    def model(self) -> Model:
        models = [given for given in self.givens if isinstance(given, Model)]
        built = self.scope.model()
        return models[0] if models and models[0] == built else built

    @property
    def notes(self) -> tuple[str, ...]:
        """How the givens were read, where that is not plain from their text."""
        return unique(self.meaning.notes)

    @property
    def advice(self) -> tuple[str, ...]:
        """What to type to get this reading of the givens, if it is not the usual one."""
        return advice_for(dict(self.picks))

    def extended(self, *givens: Given) -> Context:
        """The context with more givens. It raises an error if they cannot be read with the rest."""
        return checked(replace(self, givens=(*self.givens, *_with_implied(givens))))

    def alternatives(self) -> Iterator[Context]:
        """The same givens under the other conventions, likeliest first. See their `notes`."""
        for picks in islice(other_picks(self.meaning.open_choices()), _MAX_ALTERNATIVES):
            try:
                yield checked(replace(self, picks=tuple(picks.items())))
            except SymbayesError:
                continue


def _numbered_letters(texts: Sequence[str]) -> Iterator[str]:
    for text in (one for one in texts if not _LISTED.search(one)):
        for letter, digits in _NUMBERED.findall(text):
            if is_letter(letter):
                yield from (letter + digits, other_case(letter) + digits)


def _acronyms(texts: Sequence[str]) -> Iterator[str]:
    """Capitals that are defined together, unless each of them also stands alone."""
    for word in (found[1] for text in texts if (found := _ACRONYM.match(text))):
        alone = {x for text in texts for x in _CAPITAL.findall(text)}
        if not alone.issuperset(word) or len({*word}) < 2:
            yield word


def _with_implied(givens: Iterable[Given]) -> tuple[Given, ...]:
    """The givens, after what their SymPy symbols carry, such as being positive."""
    stated = tuple(givens)
    objects = [given for given in stated if not isinstance(given, str)]
    return (*dict.fromkeys(fact for one in objects for fact in bridge.implied(one)), *stated)


@lru_cache(maxsize=256)
def checked(context: Context) -> Context:
    """The context, once it is known to give a model."""
    _ = context.model
    return context


def read_givens(
    givens: Given = (),
    families: Sequence[Family] = (),
    latex: bool | None = None,
    conventions: Conventions = None,
) -> Context:
    """Read one given, or several that come in any order. A `Context` is returned as it is.

    A `Family`, here or among the givens, can be called by its name, and settles the convention if
    that name is already known. `latex` says whether scripts take one character, as in TeX. By
    default they do in any text that has a command. `conventions` are such as {"gamma": "scale"}.
    """
    families = (*families, *families_of(conventions))
    if isinstance(givens, Context):
        return givens.extended(*families) if families else givens
    if isinstance(givens, str | bytes) or not isinstance(givens, Iterable):
        givens = [givens]
    items = (*families, *without_glosses(tuple(givens)))
    for item in items:
        is_known = isinstance(item, str | Term | Variable | Definition | Model | Family | None)
        if not is_known and not bridge.is_sympy(item):
            raise ModelError(f"a given is text or a model object, not {type(item).__name__}")
    return checked(Context(_with_implied(item for item in items if item is not None), latex))
