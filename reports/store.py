"""The results folder; docs/formats.md describes it. Each file appears whole or not at all."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from reports import shapes

FORMAT = 1
RESULTS, SEEN = "results.json", "programs.bin"
CORPUS, SHAPES = "corpus.mlir", "shapes.bin"


class StoreError(Exception):
    """A stored file that cannot be used. Nothing in it has been changed."""


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    """A failed write or flush does not say which file it was."""
    try:
        yield
    except OSError as error:
        raise StoreError(f"cannot write {path}: {error.strerror}") from None


def write_whole(path: Path, text: str | bytes) -> None:
    """Through a symbolic link, to the file that it points to."""
    data = text if isinstance(text, bytes) else text.encode(errors="replace")
    with _writing(path):
        if path.exists() and not path.is_file():  # A device or a pipe must not be replaced.
            path.write_bytes(data)
            return
        final = Path(os.path.realpath(path))
        draft = final.with_name(f".{final.name}.draft")
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if final.exists():
                draft.chmod(final.stat().st_mode)
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)


def read_versioned(path: Path) -> dict[str, Any]:
    """A JSON object of a format that this release knows, whose `findings` have ids."""
    try:
        stored = json.loads(path.read_bytes())
    except OSError as error:
        raise StoreError(f"{path}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise StoreError(f"{path}:{error.lineno}:{error.colno}: {error.msg}") from None
    except (ValueError, RecursionError):
        raise StoreError(f"{path}:1:1: this is not JSON text") from None
    if not isinstance(stored, dict) or not isinstance(stored.get("format"), int):
        raise StoreError(f"{path}:1:1: expected an object with a 'format' number")
    if stored["format"] > FORMAT:
        raise StoreError(f"{path} has format {stored['format']}, which needs a newer lanewise")
    findings = stored.setdefault("findings", [])
    if not isinstance(findings, list) or not all(
        isinstance(finding, dict) and isinstance(finding.get("id"), str) for finding in findings
    ):
        raise StoreError(f"{path}:1:1: 'findings' must be a list of objects with an 'id'")
    return stored


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)

    @property
    def has_results(self) -> bool:
        return (self.path / RESULTS).exists()

    def load(self) -> dict[str, Any]:
        if not self.has_results:
            raise StoreError(f"{self.path} holds no results; --out DIR stores them")
        stored = read_versioned(self.path / RESULTS)
        if field := shapes.misfit(stored, shapes.RESULTS) or shapes.lacking(stored):
            raise StoreError(f"{self.path / RESULTS}:1:1: '{field}' is missing or damaged")
        return stored

    def save(self, document: Mapping[str, Any]) -> None:
        write_whole(self.path / RESULTS, json.dumps(document) + "\n")

    @contextmanager
    def writing(self, command: str) -> Iterator[None]:
        """Hold the folder for one command. A campaign is never written over by another kind."""
        from filelock import FileLock, Timeout

        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / ".lock").acquire(blocking=False)
        except Timeout:
            raise StoreError(f"{self.path} is in use by another run") from None
        with held:
            earlier = self.load().get("command") if self.has_results else command
            if earlier != command:
                raise StoreError(f"{self.path} holds the results of `{earlier}`; use another --out")
            yield

    def finding_path(self, id: str) -> Path:
        if not re.fullmatch(r"[\w-]+", id):
            raise StoreError(f"{id!r} is not the id of a finding")
        return self.path / "findings" / id

    def save_finding(self, id: str, files: Mapping[str, str]) -> None:
        final = self.finding_path(id)
        folder = final if final.exists() else self.path / ".finding.draft"
        folder.mkdir(exist_ok=True)
        for name, text in files.items():
            write_whole(folder / name, text)
        final.parent.mkdir(exist_ok=True)
        folder.replace(final)

    def load_corpus(self) -> tuple[str, bytes]:
        """Its text, and the sketch of the shapes seen. A campaign can do without either."""
        found = []
        for path in (self.path / CORPUS, self.path / SHAPES):
            try:
                found.append(path.read_bytes() if path.exists() else b"")
            except OSError as error:
                raise StoreError(f"{path}: {error.strerror}") from None
        return found[0].decode(errors="replace").replace("\r\n", "\n"), found[1]

    def save_corpus(self, text: str, shapes: bytes) -> None:
        write_whole(self.path / CORPUS, text)
        write_whole(self.path / SHAPES, shapes)

    def load_seen(self, size: int) -> bytes:
        """The hashes of the programs that `results.json` counts. Any more are a torn write."""
        path = self.path / SEEN
        try:
            hashes = path.read_bytes()[:size] if size else b""
        except OSError as error:
            raise StoreError(f"{path}: {error.strerror}") from None
        if len(hashes) < size:
            raise StoreError(f"{path} is damaged: it has {len(hashes):,} of {size:,} bytes")
        return hashes

    def save_seen(self, start: int, hashes: bytes) -> None:
        path = self.path / SEEN
        with _writing(path):
            path.touch()
            with path.open("r+b") as file:
                file.seek(start)
                file.write(hashes)
                file.flush()
                os.fsync(file.fileno())
