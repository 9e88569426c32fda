"""The methods that make and copy terms, written out for each class as a dataclass's are.

A proof makes the same few terms over and over, so within `sharing` each is made once.
"""

from collections.abc import Iterator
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
    return self if {unchanged} else __new__(type(self), {names})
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
    """Give a dataclass of terms its methods, which call the helpers `mapped` and `terms_in`."""
    every = {f.name: _holds(f) for f in fields(cls)}
    listed = {name: every[name] for name in cls.__match_args__}
    by_keyword = [name for name in every if name not in listed]
    defaults = {f.name: f.default for f in fields(cls) if f.default is not MISSING}
    parameters = [*listed, "*", *by_keyword] if by_keyword else listed
    store = [f"_own[{name!r}] = {name}" for name in every]
    if hasattr(cls, "__post_init__"):
        store += ["self.__post_init__()", *[f"{name} = self.{name}" for name in listed]]
    source = _SOURCE.format(
        parameters=", ".join(f"{n}=defaults[{n!r}]" if n in defaults else n for n in parameters),
        identities=" ".join(holds.identities.format(name) for name, holds in every.items()),
        every=" ".join(f"{name}," for name in every),
        store="; ".join(store),
        children=" ".join(holds.children.format(name) for name, holds in listed.items()),
        data=" ".join(holds.data.format(name) for name, holds in listed.items()),
        change="; ".join(f"{n} = {holds.changed.format(n)}" for n, holds in listed.items()),
        unchanged=" and ".join(f"{n} is self.{n}" for n in listed if listed[n].children) or True,
        names=", ".join(listed),
    )
    made = helpers | {
        "name_of_class": cls.__name__,
        "defaults": defaults,
        "_shared": _shared.get,
        "_new": object.__new__,
        "_each": map,
        "MOST_SHARED": MOST_SHARED,
    }
    exec(compile(source, f"<methods of {cls.__name__}>", "exec"), made)
    cls.__new__, cls.map = staticmethod(made["__new__"]), made["map"]
