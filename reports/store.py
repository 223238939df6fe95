"""The results folder; docs/formats.md describes it. Each file appears whole or not at all."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

FORMAT = 1
RESULTS = "results.json"


class StoreError(Exception):
    """A stored file that cannot be used. Nothing in it has been changed."""


def write_whole(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("w", encoding="utf-8", errors="replace") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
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
        return read_versioned(self.path / RESULTS)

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

    def load_seen(self, size: int) -> bytes:
        """The hashes of the programs that `results.json` counts. Any more are a torn write."""
        path = self.path / "programs.bin"
        return path.read_bytes()[:size] if path.exists() else b""

    def save_seen(self, start: int, hashes: bytes) -> None:
        (path := self.path / "programs.bin").touch()
        with path.open("r+b") as file:
            file.seek(start)
            file.write(hashes)
            file.flush()
            os.fsync(file.fileno())
