"""From a path to its text, or to the lines of the log that it is."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from io import BytesIO, StringIO, TextIOWrapper
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from verify.ir.errors import MAX_FILE_BYTES, ReadError, Source, too_large
from verify.ir.text.regex import Regex
from verify.notices import note, warn
from verify.rewriters.built_in import BuiltIn
from verify.rewriters.protocol import Rewriter
from verify.tools.process import ToolError

Input = str | Path | Source
"""A path, or text that is already in hand. `-` is standard input."""

_BYTECODE = b"ML\xefR"
_HEADER = Regex(r"^\ufeff?// (?:-----//|\*\*\*) IR Dump (?:Before|After) ", re.M)
_RUN_LINE = Regex(r"^[ \t]*//+[ \t]*RUN:", re.M)
_SUFFIXES = (".mlir", ".mlirbc")
_SMALL, _BLOCK = 2**14, 2**18


class Log(NamedTuple):
    name: str
    lines: Iterator[str]


def note_unfollowed_run_lines(source: Source, rewriter: Rewriter) -> None:
    if isinstance(rewriter, BuiltIn) and _RUN_LINE.search(source.text):
        note("RUN lines are followed only with --tool, so the built-in rewriter was used")


def load(given: Input, rewriter: Rewriter | None = None) -> Source:
    """Raises `ReadError`."""
    if isinstance(given, Source):
        return given
    with _located(given), _stream(given) as file:
        data = file.read(_SMALL)  # A read sets aside all the memory that it may need.
        if len(data) == _SMALL:
            data += file.read(MAX_FILE_BYTES + 1 - _SMALL)
        return _source(data, name_of(given), rewriter)


@contextmanager
def opened(given: Input, rewriter: Rewriter) -> Iterator[Source | Log]:
    """A log is read only as far as it takes to know that it is one. Raises `ReadError`."""
    if isinstance(given, Source):
        is_log = _is_log(_headers(given.text), given.name, rewriter)
        yield Log(given.name, StringIO(given.text.lstrip("\ufeff"), None)) if is_log else given
        return
    with ExitStack() as stack:
        with _located(given):
            file, name = stack.enter_context(_stream(given)), name_of(given)
            start, headers = _start_of(file)
            found: Source | Log
            if _is_log(headers, name, rewriter):
                found = Log(name, _lines(start, file))
            else:
                found = _source(start, name, rewriter)
        del start
        yield found


def mlir_files(folder: Path) -> list[Path]:
    return list(map(Path, _mlir_paths(folder)))


def inputs_in(folder: Path) -> Iterator[tuple[str, str | None]]:
    """`X.src.mlir` and `X.tgt.mlir` are a pair, and the lack of either is an error."""
    files = list(_mlir_paths(folder))
    present = set(files)
    for path in files:
        stem, _, suffix = path.rpartition(".")
        start, side = stem[:-3], stem[-3:]
        source, target = f"{start}src.{suffix}", f"{start}tgt.{suffix}"
        is_bare = not start or start.endswith("/")
        if side not in ("src", "tgt") or not (target in present if is_bare else start[-1] == "."):
            yield path, None
        elif side == "src" or source not in present:
            yield source, target


def _mlir_paths(folder: Path) -> Iterator[str]:
    """In order, at any depth. They are strings, since a `Path` costs more than reading its file."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except PermissionError:
        warn(f"the folder {folder} cannot be read, so it was left out")
        return
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from _mlir_paths(folder / entry.name)
        elif entry.name[1:].endswith(_SUFFIXES) and _is_file(entry):
            yield entry.path.removeprefix("./")


def _is_file(entry: os.DirEntry[str]) -> bool:
    return os.path.isfile(entry) if entry.is_symlink() else entry.is_file()


def name_of(path: str | Path) -> str:
    return "<stdin>" if path == "-" else str(path)


def _stream(path: str | Path) -> AbstractContextManager[IO[bytes]]:
    return nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb", _SMALL)


@contextmanager
def _located(path: str | Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ToolError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise ReadError(Source("", name_of(path)), 0, cause) from None


def _decoded(data: bytes) -> TextIOWrapper:
    """MLIR takes any bytes in a comment, and any kind of line end."""
    return TextIOWrapper(BytesIO(data), "utf-8-sig", "replace")


def _source(data: bytes, name: str, rewriter: Rewriter | None) -> Source:
    if len(data) > MAX_FILE_BYTES:
        raise too_large(name)
    if data.startswith(_BYTECODE):
        return Source((rewriter or BuiltIn()).disassemble(data), name)
    is_plain = data.isascii() and b"\r" not in data
    return Source(data.decode() if is_plain else _decoded(data).read(), name)


def _headers(text: str) -> int:
    return len(list(islice(_HEADER.finditer(text), 2))) if "IR Dump" in text else 0


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    """Each ends where a line does, unless that is past the limit."""
    for block in iter(partial(file.read, _BLOCK), b""):
        yield block + file.readline(MAX_FILE_BYTES)


def _start_of(file: IO[bytes]) -> tuple[bytes, int]:
    """The file up to its second header or its limit, and the number of headers in that."""
    blocks, size, headers = [], 0, 0
    for block in _blocks(file):
        blocks.append(block)
        size += len(block)
        headers += _headers(_decoded(block).read()) if b"IR Dump" in block else 0
        if headers > 1 or size > MAX_FILE_BYTES:
            break
    return b"".join(blocks), headers


def _lines(start: bytes, file: IO[bytes]) -> Iterator[str]:
    return chain.from_iterable(map(_decoded, chain([start], _blocks(file))))


def _is_log(headers: int, name: str, rewriter: Rewriter) -> bool:
    """People save one dump with its header, to use as a test."""
    if headers == 1 and (name.endswith(".mlir") or name == "source" or rewriter.has_passes):
        note("a single dump is checked as a plain file, not as a log")
        return False
    return headers > 0
