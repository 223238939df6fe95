"""Users' dialects: finding their modules, and the table with their ops."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from verify.dialects.table import standard_dialects, standard_table
from verify.faults import DialectError, users_place
from verify.ir.text.syntax import OpTable
from verify.records import frozen
from verify.semantics.definition import Dialect, OpDef, table_of

Named = str | os.PathLike[str] | ModuleType
"""A module's name, its file, or itself."""


@frozen
class UserModule:
    """`reference` is what `--dialect` takes, and what another process loads it by."""

    reference: str
    module: ModuleType

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (self.reference,)


def located(name: str, root: Path) -> str:
    """The path of a file, or of a module that lies in `root`. Any other name stays as it is."""
    if name.endswith(".py") or os.sep in name:
        return str(root / name)
    stem = root.joinpath(*name.split("."))
    files = (Path(f"{stem}.py"), stem / "__init__.py")
    return next((str(file) for file in files if os.path.isfile(file)), name)


def load_all(given: Named | Iterable[Named]) -> tuple[UserModule, ...]:
    """Raises `DialectError`, also where the modules do not fit in one table."""
    several = [given] if isinstance(given, str | os.PathLike | ModuleType) else given
    loaded = tuple({each.module: each for each in map(load, several)}.values())
    table_with(loaded)
    return loaded


def load(given: Named) -> UserModule:
    if isinstance(given, ModuleType):
        return UserModule(getattr(given, "__file__", None) or given.__name__, given)
    if not isinstance(given, str | os.PathLike) or given == "":
        raise DialectError(f"a dialect is a module, or its name or path, and not {given!r}")
    name = located(given, Path.cwd()) if isinstance(given, str) else os.path.abspath(given)
    try:
        if os.sep not in name:
            return UserModule(name, import_module(name))
        file = Path(name, "__init__.py") if os.path.isdir(name) else Path(name)
        return UserModule(os.path.normpath(name), _from_file(file.resolve(), file.read_bytes()))
    except DialectError:
        raise
    except (Exception, SystemExit) as error:
        place = users_place(error)
        cause = f"{type(error).__name__}: {getattr(error, 'msg', None) or error}"
        raise DialectError(f"{place and place + ': '}cannot load '{given}': {cause}") from None


@cache
def _from_file(file: Path, source: bytes) -> ModuleType:
    """A file in a package is imported as part of it. Another takes no name that may be in use."""
    parts, root = [file.stem] * (file.stem != "__init__"), file.parent
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        parts, root = [root.name, *parts], root.parent
    with _importing_from(root):
        if root != file.parent:
            module = import_module(".".join(parts))
            if Path(module.__file__ or "").resolve() != file:
                raise ImportError(f"the name {module.__name__} is taken by {module.__file__}")
            return module
        module = ModuleType(f"lanewise_dialect_{len(sys.modules)}_{file.stem}")
        module.__file__ = str(file)
        sys.modules[module.__name__] = module  # A dataclass looks its module up.
        exec(compile(source, file, "exec"), vars(module))
        return module


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    sys.path.append(str(folder))
    try:
        yield
    finally:
        del sys.path[len(sys.path) - 1 - sys.path[::-1].index(str(folder))]


@lru_cache(maxsize=16)
def table_with(modules: tuple[UserModule, ...]) -> OpTable[OpDef]:
    """The standard ops, and those of each `Dialect` that a module holds at its top."""
    standard = standard_table()
    if not modules:
        return standard
    from verify.dialects.vetting import place_of, vetted  # Late, for a quick start.

    dialects: list[Dialect] = []
    places: dict[str, str] = {}
    for dialect, reference in _dialects_in(modules):
        dialects.append(vetted(dialect, reference))
        for op in dialect.ops:
            place = place_of(op, reference)
            if op.name in standard.ops or op.name in standard.spelled:
                raise DialectError(f"{place}: {op.name}: the name is taken by a built-in op")
            if op.name in places:
                raise DialectError(f"{place}: {op.name}: the name is taken at {places[op.name]}")
            places[op.name] = place
    table = table_of([*standard_dialects(), *dialects])
    for dialect, reference in _dialects_in(modules):
        _require_hints(dialect.hints, table, reference)
    return table


def _dialects_in(modules: Iterable[UserModule]) -> Iterable[tuple[Dialect, str]]:
    """Each once, though one module may import another's."""
    found: dict[int, tuple[Dialect, str]] = {}
    for each in modules:
        dialects = [x for x in vars(each.module).values() if isinstance(x, Dialect)]
        if not any(x.ops or x.hints or x.launches for x in dialects):
            raise DialectError(
                f"{each.reference}: it has no `verify.Dialect` with an op at its top"
            )
        for dialect in dialects:
            found.setdefault(id(dialect), (dialect, each.reference))
    return found.values()


def _require_hints(hints: Sequence[str], table: OpTable[OpDef], reference: str) -> None:
    """A hint is dropped unread, so it must not be what gives some op its meaning."""
    if not isinstance(hints, tuple | list):
        raise DialectError(f"{reference}: hints must be a tuple of names, not {hints!r}")
    for op in table.ops.values() if hints else ():
        keys = {key for attr in op.attributes for key in attr.keys or (attr.name,)}
        if taken := keys.intersection(hints):
            raise DialectError(f"{reference}: the hint '{min(taken)}' is an attribute of {op.name}")
