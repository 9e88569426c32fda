"""How a term is stored, and the methods that make and copy one, written out for each class.

A proof makes the same few terms over and over, so within `sharing` each is made once.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import MISSING, Field, fields
from functools import wraps
from operator import attrgetter, is_
from typing import Any, NamedTuple, TypeVar, cast

_Symbol = TypeVar("_Symbol")
_Maker = TypeVar("_Maker", bound=Callable[[Any, Any], Any])

MOST_SHARED = 100_000
MOST_LASTING = 2000
_lasting: dict[int, Any] = {}
_FEW_CHILDREN = 8  # With more, their symbols are joined in one go.
_NO_SYMBOLS: frozenset[Any] = frozenset()
_PLACES = ("_0", "_1", "_2", "_3", "_4")
_shared: ContextVar[dict[Any, Any] | None] = ContextVar("shared", default=None)


class Stored:
    """The slots of every term. A class of terms names the numbered ones after its first fields.

    A term is filled in as one of these, and is then given its own class, which freezes it.
    `__hash__` holds a built-in method, so that a dictionary finds a term without running Python.
    """

    __slots__ = (
        *("__dict__", "__weakref__", "__hash__", "_hash", "_children", "free", "kind_bits"),
        *_PLACES,
    )


def _finished(self: Any, cls: Any, children: tuple[Any, ...], key: int, table: Any) -> Any:
    """Note at once what is asked of nearly every term, from what its children have noted."""
    bits, free = cls._own_bits, _NO_SYMBOLS
    if len(children) > _FEW_CHILDREN:
        free = free.union(*map(attrgetter("free"), children))
    for child in children:
        bits |= child.kind_bits
        if not (more := child.free) <= free:
            free = more if free <= more else free | more
    self._hash, self.__hash__ = key, key.__index__
    self._children, self.kind_bits, self.free = children, bits, free
    self.__class__ = cls
    if cls._find_free:
        _set_free(self, self._find_free())
    if table is not None and len(table) < MOST_SHARED:
        table[key] = self
    return self


_set_free = vars(Stored)["free"].__set__

# A term is shared only if its parts are the same objects, as equal symbols may print differently.
# No field's name starts with an underscore.
_SOURCE = """
def __new__(cls, {parameters}):
    {convert}
    _hash, _table = hash(({name!r}, {hashed})), _shared()
    if _table is not None:
        self = _table.get(_hash)
        if type(self) is cls {same}:
            return self
    self = Stored()
    {store}
    return finished(self, cls, ({children}), _hash, _table)

def map(self, change):
    {change}
    return self if {unchanged} True else __new__(type(self), {names})

def fields(self):
    return [{own}]
"""


def lasting(symbol: _Symbol) -> _Symbol:
    """The one object that stands for this plain symbol in every `sharing`, as far as there is room.

    Comparing two objects that are equal takes ten times as long as comparing one with itself.
    """
    has_room = len(_lasting) < MOST_LASTING
    known = _lasting.setdefault(hash(symbol), symbol) if has_room else symbol
    return known if known == symbol else symbol


@contextmanager
def sharing(*made: Any) -> Iterator[None]:
    """Within the block, and in this thread, terms made from the same objects are one object.

    That goes for the parts of the terms that are already `made`, too.
    """
    token = _shared.set(_lasting | {part._hash: part for whole in made for part in whole.walk()})
    try:
        yield
    finally:
        _shared.reset(token)


def shared(make: _Maker) -> _Maker:
    """Within `sharing`, call a function that builds terms only once for the same two objects."""

    @wraps(make)
    def kept(first: Any, second: Any) -> Any:
        table = _shared.get()
        if table is None or len(table) >= MOST_SHARED:
            return make(first, second)
        found = table.get(key := (make, id(first), id(second)))
        if found is None:  # The arguments are kept, so that no others take their ids.
            found = table[key] = make(first, second), first, second
        return found[0]

    return cast(_Maker, kept)


class _Holds(NamedTuple):
    """What a field `{0}` adds to a node's hash and children, and how it is matched and mapped."""

    hashed: str
    children: str
    same: str
    changed: str


_IS = "and self.{0} is {0}"
_TERM = _Holds("{0}._hash,", "{0},", _IS, "change(self.{0})")
_TERMS = _Holds(
    "*{0}, (),",
    "*{0},",
    "and (self.{0} is {0} or self.{0} == {0} and all(_each(is_, self.{0}, {0})))",
    "mapped(self.{0}, change)",
)
_PLAIN = _Holds("{0},", "", "and self.{0} == {0}", "self.{0}")
_IGNORED = _Holds("", "", _IS, "self.{0}")
_ANY = _Holds("{0},", "*terms_in({0}),", _IS, "mapped(self.{0}, change)")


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
    """Give a dataclass of terms its slots and methods, which use the names in `helpers`.

    The methods are compiled when its first term is made, as a command meets few of the classes.
    """

    def first(kind: Any, /, *args: Any, **keywords: Any) -> Any:
        _compile(cls, helpers)
        return cls.__new__(kind, *args, **keywords)

    cls.__new__ = staticmethod(first)
    for field, slot in zip(fields(cls), _PLACES, strict=False):
        setattr(cls, field.name, getattr(Stored, slot))


def _compile(cls: Any, helpers: dict[str, Any]) -> None:
    defaults = {f.name: f.default for f in fields(cls) if f.default is not MISSING}
    made: dict[str, Any] = helpers | {
        "defaults": defaults,
        "finished": _finished,
        "_shared": _shared.get,
        "_each": map,
        "is_": is_,
        "Stored": Stored,
    }
    exec(compile(_source(cls, defaults), f"<methods of {cls.__name__}>", "exec"), made)
    cls.map, cls.fields, cls.__new__ = made["map"], made["fields"], staticmethod(made["__new__"])


def _source(cls: Any, defaults: dict[str, Any]) -> str:
    every = {f.name: _holds(f) for f in fields(cls)}
    listed = cls.__match_args__
    by_keyword = [name for name in every if name not in listed]
    parameters = [*listed, "*", *by_keyword] if by_keyword else listed

    def each(template: str, names: Iterable[str] = listed) -> str:
        return " ".join(template.format(name, every[name]).format(name) for name in names)

    names = each("{0},")
    slots = dict(zip(every, _PLACES, strict=False))
    converts = names and hasattr(cls, "_converted")
    return _SOURCE.format(
        name=cls.__name__,
        parameters=", ".join(f"{n}=defaults[{n!r}]" if n in defaults else n for n in parameters),
        convert=f"{names} = cls._converted({names})" if converts else "",
        hashed=each("{1.hashed}"),
        same=each("{1.same}", every),
        store=" ".join(f"self.{slots.get(name, name)} = {name};" for name in every),
        children=each("{1.children}"),
        change=each("{0} = {1.changed};"),
        unchanged=each("{0} is self.{0} and", [name for name in listed if every[name].children]),
        names=names,
        own=each("self.{0},"),
    )
