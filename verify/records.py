"""Dataclasses that are quick to define, to construct and to read.

`dataclass(frozen=True)` compiles six methods for each class, which would be a third of the
command's start, and its `__init__` sets each field by a call. With `frozen`, a method is compiled
when it is first used, and it is the type checker that keeps fields from being assigned.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, fields, make_dataclass
from functools import partial
from typing import Any, Generic, TypeVar, dataclass_transform, overload

T = TypeVar("T")

_OPTIONS = {"__init__": "init", "__repr__": "repr", "__eq__": "eq", "__hash__": "unsafe_hash"}


def _plain(cls: Any) -> dict[str, Any]:
    """No methods, but for the guard that the subclass of a guarded dataclass must have."""
    is_guarded = cls.__setattr__ is not object.__setattr__
    return dict.fromkeys(_OPTIONS.values(), False) | {"frozen": is_guarded}


class _Deferred:
    """Stands for a method until its first use, and then takes it from a twin of the class."""

    def __init__(self, cls: Any, name: str) -> None:
        self.cls, self.name = cls, name

    def __get__(self, instance: object, owner: type) -> Any:
        same = [(each.name, each.type, copy(each)) for each in fields(self.cls)]
        namespace = {"__doc__": self.cls.__doc__}
        if hasattr(self.cls, "__post_init__"):
            namespace["__post_init__"] = self.cls.__post_init__
        options = _plain(self.cls)
        options[_OPTIONS[self.name]] = True
        twin = make_dataclass(self.cls.__name__, same, namespace=namespace, **options)
        method = vars(twin)[self.name]
        setattr(self.cls, self.name, method)
        return method.__get__(instance, owner)


@overload
def frozen(cls: type[T], /) -> type[T]: ...


@overload
def frozen(
    *, eq: bool = True, kw_only: bool = False, slots: bool = False
) -> Callable[[type[T]], type[T]]: ...


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: Any = None, /, *, eq: bool = True, **options: bool) -> Any:
    """A method that the class defines itself stays. Its subclasses need `frozen` too."""
    if cls is None:
        return partial(frozen, eq=eq, **options)
    cls.__doc__ = cls.__doc__ or cls.__name__  # Or `dataclass` would work one out, slowly.
    cls = dataclass(cls, **_plain(cls), **options)
    for name in _OPTIONS if eq else ("__init__", "__repr__"):
        if vars(cls).get(name) is None:
            setattr(cls, name, _Deferred(cls, name))
    return cls


class cached_property(Generic[T]):
    """As in `functools`, but without the lock that Python 3.11 takes at each first use."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, instance: object, owner: type) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self.name] = self.compute(instance)
        return value
