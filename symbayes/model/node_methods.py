"""The methods that make and copy terms, written out for each class as a dataclass's are.

A proof makes the same few terms over and over, so within `sharing` each is made once.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import MISSING, Field, fields
from typing import Any, NamedTuple

MOST_SHARED = 100_000
_shared: ContextVar[dict[tuple[Any, ...], Any] | None] = ContextVar("shared", default=None)

# A key has the identities of the fields, as equal symbols may print differently. The table keeps
# those fields alive, so that no other object takes over an identity. No field's name starts
# with an underscore.
_SOURCE = """
def __new__(cls, {parameters}):
    _table = _shared()
    if _table is not None:
        _key = (cls, {identities})
        _found = _table.get(_key)
        if _found is not None:
            return _found[0]
    self, _given = _new(cls), ({every})
    _own = self.__dict__
    {store}
    self._summarise(_own, ({children}), hash((name_of_class, {data})))
    if _table is not None and len(_table) < MOST_SHARED:
        _table[_key] = self, _given
    return self

def map(self, change):
    {change}
    return self if {unchanged} True else __new__(type(self), {names})
"""


@contextmanager
def sharing() -> Iterator[None]:
    """Within the block, and in this thread, terms made from the same objects are one object."""
    token = _shared.set({})
    try:
        yield
    finally:
        _shared.reset(token)


class _Holds(NamedTuple):
    """What a field `{0}` adds to a node's key, children and other data, and how it is mapped."""

    identities: str
    children: str
    data: str
    changed: str


_TERM = _Holds("id({0}),", "{0},", "", "change(self.{0})")
_TERMS = _Holds("*_each(id, {0}), None,", "*{0},", "len({0}),", "mapped(self.{0}, change)")
_PLAIN = _Holds("{0},", "", "{0},", "self.{0}")
_IGNORED = _Holds("id({0}),", "", "", "self.{0}")
_ANY = _Holds("id({0}),", "*terms_in({0}),", "{0},", "mapped(self.{0}, change)")


def _holds(field: Field[Any]) -> _Holds:
    declared = field.type if isinstance(field.type, str) else getattr(field.type, "__name__", "")
    if not field.compare:
        return _IGNORED
    if declared in ("Term", "Sym"):
        return _TERM
    if declared.startswith("tuple"):
        return _TERMS
    return _PLAIN if declared in ("str", "str | None", "int", "bool") else _ANY


def add_methods(cls: Any, **helpers: Any) -> None:
    """Give a dataclass of terms its methods, which call the helpers `mapped` and `terms_in`.

    They are compiled when its first term is made, as a command meets few of the classes.
    """

    def first(kind: Any, /, *args: Any, **keywords: Any) -> Any:
        _compile(cls, helpers)
        return cls.__new__(kind, *args, **keywords)

    cls.__new__ = staticmethod(first)


def _compile(cls: Any, helpers: dict[str, Any]) -> None:
    defaults = {f.name: f.default for f in fields(cls) if f.default is not MISSING}
    made: dict[str, Any] = helpers | {
        "name_of_class": cls.__name__,
        "defaults": defaults,
        "_shared": _shared.get,
        "_new": object.__new__,
        "_each": map,
        "MOST_SHARED": MOST_SHARED,
    }
    exec(compile(_source(cls, defaults), f"<methods of {cls.__name__}>", "exec"), made)
    cls.map, cls.__new__ = made["map"], staticmethod(made["__new__"])


def _source(cls: Any, defaults: dict[str, Any]) -> str:
    every = {f.name: _holds(f) for f in fields(cls)}
    listed = cls.__match_args__
    by_keyword = [name for name in every if name not in listed]
    parameters = [*listed, "*", *by_keyword] if by_keyword else listed

    def each(template: str, names: Iterable[str] = listed) -> str:
        return " ".join(template.format(name, every[name]).format(name) for name in names)

    converted = f"self.__post_init__(); {each('{0} = self.{0};')}"
    return _SOURCE.format(
        parameters=", ".join(f"{n}=defaults[{n!r}]" if n in defaults else n for n in parameters),
        identities=each("{1.identities}", every),
        every=each("{0},", every),
        store=each("_own['{0}'] = {0};", every)
        + (converted if hasattr(cls, "__post_init__") else ""),
        children=each("{1.children}"),
        data=each("{1.data}"),
        change=each("{0} = {1.changed};"),
        unchanged=each("{0} is self.{0} and", [name for name in listed if every[name].children]),
        names=each("{0},"),
    )
