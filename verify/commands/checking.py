"""`check` on a file, a pair or a folder, gathered into one document."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from verify.campaign.findings import command
from verify.campaign.ids import stable_id
from verify.campaign.progress import Progress
from verify.commands.inputs import load, unreadable
from verify.commands.pairs import check_pair
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.ir.errors import ReadError, Source
from verify.rewriters.protocol import Rewriter

Input = str | Path | Source
"""A path, or text that is already in hand."""

_SUFFIXES = (".mlir", ".mlirbc")


def check(
    source: Input,
    target: Input | None,
    rewriter: Rewriter,
    settings: Settings,
    progress: Progress,
) -> dict[str, Any]:
    entries, findings = [], []
    is_folder = target is None and not isinstance(source, Source) and Path(source).is_dir()
    for inputs in _folder(Path(str(source))) if is_folder else [(source, target)]:
        paths = [each for each in inputs if isinstance(each, str | Path)]
        for result in _results(*inputs, rewriter, settings):
            entries.append(entry := result.as_json())
            if result.is_finding:
                entry["id"] = _id(result)
                if paths and "-" not in paths:
                    entry["reproduce"] = command(list(map(str, paths)), result, settings)
                findings.append({"target": "", "passes": "", "blame": "", "count": 1} | entry)
            progress(len(entries), None, len(findings))
    unsupported = Counter(name for entry in entries for name in entry.get("unsupported", ()))
    return {
        "counts": dict(Counter(entry["verdict"] for entry in entries)),
        "results": entries,
        "findings": findings,
        "unsupported": dict(unsupported.most_common()),
    }


def _id(result: Result) -> str:
    key = [Path(result.file).name, result.function, result.verdict, result.blame, result.source]
    return stable_id(result.function, key)


def _results(
    source: Input, target: Input | None, rewriter: Rewriter, settings: Settings
) -> Iterable[Result]:
    def loaded(given: Input) -> Source:
        return given if isinstance(given, Source) else load(given, rewriter)

    try:
        if target is not None:
            return check_pair(loaded(source), loaded(target), settings)
        # Imported here, so that checking a pair does not wait for the rewriters to load.
        from verify.commands.files import check_file

        return check_file(loaded(source), rewriter, settings)
    except ReadError as error:
        return [unreadable(error)]


def _folder(folder: Path) -> Iterator[tuple[Input, Input | None]]:
    """`X.src.mlir` and `X.tgt.mlir` are a pair, and the lack of either is an error."""
    files = sorted(
        path for path in folder.rglob("*") if path.suffix in _SUFFIXES and path.is_file()
    )
    if not files:
        yield Source("", str(folder)), None
    present = set(files)
    for path in files:
        stem, _, side = path.stem.rpartition(".")
        source, target = (
            path.with_stem(f"{stem}.{name}" if stem else name) for name in ("src", "tgt")
        )
        if side not in ("src", "tgt") or (not stem and target not in present):
            yield path, None
        elif side == "src" or source not in present:
            yield source, target
