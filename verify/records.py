"""Dataclasses that are quick to define, to construct and to read.

`dataclasses` compiles up to six methods for each class, which would be a third of the command's
start, and a frozen one's `__init__` sets each field by a call. Here a method is compiled when it
is first used, and it is the type checker that keeps the fields of a `frozen` from being assigned.
"""

import dataclasses
from collections.abc import Callable
from dataclasses import MISSING, Field, field, fields
from functools import cache, partial
from reprlib import recursive_repr
from typing import Any, Generic, TypeVar, cast, dataclass_transform, overload

T = TypeVar("T")

_assign = object.__setattr__  # To ask for `__dict__` would slow every attribute of the instance.


def _is_guarded(cls: Any) -> bool:
    """The subclass of a `dataclasses.dataclass(frozen=True)` must keep its guard."""
    return cls.__setattr__ is not object.__setattr__


def _parameter(each: Field[Any]) -> str:
    if each.default is MISSING and each.default_factory is MISSING:
        return each.name
    return f"{each.name}=_default_{each.name}"


def _first_value(each: Field[Any]) -> str | None:
    if each.default_factory is not MISSING:
        made = f"_factory_{each.name}()"
        return f"{made} if {each.name} is _MISSING else {each.name}" if each.init else made
    if each.init:
        return each.name
    return None if each.default is MISSING else f"_default_{each.name}"


def _init(cls: Any) -> list[str]:
    given = [each for each in fields(cls) if each.init]
    parameters = ["self", *(_parameter(each) for each in given if not each.kw_only)]
    if named := [_parameter(each) for each in given if each.kw_only]:
        parameters += ["*", *named]
    assign = "_set(self, '{}', {})" if _is_guarded(cls) else "self.{} = {}"
    body = [assign.format(x.name, value) for x in fields(cls) if (value := _first_value(x))]
    body.append("self.__post_init__()" if hasattr(cls, "__post_init__") else "pass")
    return [f"def __init__({', '.join(parameters)}):", *body]


def _eq(cls: Any) -> list[str]:
    compared = [each.name for each in fields(cls) if each.compare]
    return [
        "def __eq__(self, other):",
        "if other.__class__ is not self.__class__: return NotImplemented",
        f"return {_tuple('self', compared)} == {_tuple('other', compared)}",
    ]


def _hash(cls: Any) -> list[str]:
    hashed = [x.name for x in fields(cls) if (x.compare if x.hash is None else x.hash)]
    return ["def __hash__(self):", f"return hash({_tuple('self', hashed)})"]


def _tuple(owner: str, names: list[str]) -> str:
    return f"({''.join(f'{owner}.{name},' for name in names)})"


@recursive_repr()
def _repr(self: Any) -> str:
    shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


class _Deferred:
    """Stands for a method until its first use. `write` gives the lines of its source."""

    def __init__(self, cls: Any, name: str, write: Callable[[Any], list[str]]) -> None:
        self.cls, self.name, self.write = cls, name, write

    def __get__(self, instance: object, owner: type) -> Any:
        scope: dict[str, Any] = {"_set": object.__setattr__, "_MISSING": MISSING}
        for each in fields(self.cls):
            scope[f"_default_{each.name}"] = each.default
            scope[f"_factory_{each.name}"] = each.default_factory
        exec("\n    ".join(self.write(self.cls)), scope)
        method = scope[self.name]
        method.__qualname__ = f"{self.cls.__qualname__}.{self.name}"
        setattr(self.cls, self.name, method)
        return method.__get__(instance, owner)


def _define(cls: Any, *, hashes: bool, eq: bool = True, **options: bool) -> Any:
    """A method that the class defines itself stays."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # Or `dataclass` would work one out, slowly.
    bare: dict[str, Any] = {"init": False, "repr": False, "eq": False, "frozen": _is_guarded(cls)}
    cls = dataclasses.dataclass(cls, **bare, **options)
    methods: dict[str, Any] = {"__init__": _Deferred(cls, "__init__", _init), "__repr__": _repr}
    if eq:
        methods["__eq__"] = _Deferred(cls, "__eq__", _eq)
        methods["__hash__"] = _Deferred(cls, "__hash__", _hash) if hashes else None
    for name, method in methods.items():
        if vars(cls).get(name) is None:
            setattr(cls, name, method)
    return cls


@overload
def frozen(cls: type[T], /) -> type[T]: ...


@overload
def frozen(
    *, eq: bool = True, kw_only: bool = False, slots: bool = False
) -> Callable[[type[T]], type[T]]: ...


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: Any = None, /, **options: Any) -> Any:
    """A subclass that adds fields needs `frozen` too."""
    define: Any = partial(_define, hashes=True, **options)
    return define if cls is None else define(cls)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def interned(cls: type[T], /) -> type[T]:
    """A `frozen` whose equal instances are one object, so comparing and hashing cost no call.

    They are never freed, and `str` is worked out once for each.
    """
    record: Any = frozen(eq=False, slots=True)(cls)
    names, known = [each.name for each in fields(record)], dict[tuple[Any, ...], Any]()
    fill = record.__init__

    def values(self: Any) -> tuple[Any, ...]:
        return tuple([getattr(self, name) for name in names])

    def new(_: type, *arguments: Any, **named: Any) -> Any:
        if not named and arguments in known:
            return known[arguments]
        fill(made := object.__new__(record), *arguments, **named)
        made = known.setdefault(values(made), made)
        return made if named else known.setdefault(arguments, made)

    record.__new__, record.__init__ = staticmethod(new), object.__init__
    record.__reduce__ = lambda self: (record, values(self))
    record.__str__ = cache(record.__str__)
    return cast(type[T], record)


@overload
def dataclass(cls: type[T], /) -> type[T]: ...


@overload
def dataclass(*, eq: bool = True, slots: bool = False) -> Callable[[type[T]], type[T]]: ...


@dataclass_transform(field_specifiers=(field,))
def dataclass(cls: Any = None, /, **options: Any) -> Any:
    """One whose fields may be assigned, as that of `dataclasses`."""
    define: Any = partial(_define, hashes=False, **options)
    return define if cls is None else define(cls)


class cached_property(Generic[T]):
    """As in `functools`, but without the lock that Python 3.11 takes at each first use."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, instance: object, owner: type) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        _assign(instance, self.name, value := self.compute(instance))
        return value
