"""Finding MLIR's other programs: beside the tool, as in a build tree, or under Debian's names."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from verify.ir.text.syntax import DEFAULT_VERSION, NEWEST
from verify.tools.process import ToolError, run

_tool: ContextVar[str] = ContextVar("tool", default="")


@contextmanager
def beside(tool: str) -> Iterator[None]:
    """Within it, the folder of this tool is searched first. It is named as for `--tool`."""
    token = _tool.set(tool)
    try:
        yield
    finally:
        _tool.reset(token)


def locate(name: str, version: int) -> str | None:
    """The program in exactly that version."""
    sibling = _sibling(name)
    if sibling and _version_of(sibling) == version:
        return sibling
    return shutil.which(f"{name}-{version}")


def require(name: str, version: int = DEFAULT_VERSION) -> str:
    """The program in that version, or else the nearest newer one. Raises `ToolError`."""
    for each in range(version, NEWEST + 1):
        if path := locate(name, each):
            return path
    raise ToolError(
        f"{name}-{version} was not found, nor {name} beside the tool; "
        f"on Debian: apt-get install mlir-{version}-tools"
    )


def _sibling(name: str) -> str | None:
    tool = shutil.which(_tool.get()) or shutil.which(_tool.get().partition(" ")[0])
    folders = map(os.path.dirname, (tool, os.path.realpath(tool))) if tool else ()
    return shutil.which(name, path=os.pathsep.join(folders))


@cache
def _version_of(path: str) -> int:
    found = re.search(rb"LLVM version (\d+)", run([path, "--version"]).stdout)
    return min(int(found[1]), NEWEST) if found else DEFAULT_VERSION
