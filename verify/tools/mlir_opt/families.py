"""What lanewise knows of each kind of compiler. A new one is one more record."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import field
from functools import cache
from pathlib import Path

from verify.records import frozen


@frozen
class CompilerFamily:
    """Beyond this, a compiler is given those of upstream's passes that its `--help` lists."""

    conversion: str = ""
    """Its one pass to SPIR-V, by which it is known. Upstream has one for each dialect instead."""

    converts: frozenset[str] = frozenset()
    """The dialects of which that pass leaves no op."""

    needs_inlining: bool = False
    """Whether that pass takes only entry points, and so must not meet a call."""

    lacks: frozenset[str] = frozenset()
    """The dialects that it cannot read."""

    launcher: tuple[bytes, str] | None = None
    """A mark of the slow script that pip installs for it, and its binary, from that prefix."""

    rewrites: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Its own passes that must keep a program's meaning, by the dialects that they rewrite."""


def on_functions(*names: str) -> tuple[str, ...]:
    """A flag cannot name a pass that runs on any kind of function."""
    return tuple(f"'--pass-pipeline=builtin.module(func.func({name}))'" for name in names)


UPSTREAM = CompilerFamily()

IREE = CompilerFamily(
    conversion="iree-convert-to-spirv",
    converts=frozenset({"arith", "math", "vector", "tensor", "ub", "scf", "cf", "memref"}),
    needs_inlining=True,
    lacks=frozenset({"index"}),
    launcher=(
        b"from iree.compiler.tools.scripts.iree_opt.__main__ import main",
        "lib/python*/site-packages/iree/compiler/_mlir_libs/iree-opt",
    ),
    rewrites={
        "arith": ("--iree-util-optimize-int-arithmetic", "--iree-codegen-canonicalize"),
        "vector": on_functions(
            "iree-spirv-initial-vector-lowering",
            "iree-spirv-final-vector-lowering",
            "iree-spirv-breakdown-large-vector",
            "iree-codegen-drop-vector-unit-dims",
        ),
        "tensor": on_functions("iree-codegen-optimize-tensor-insert-extract-slices"),
        "scf": (
            "--iree-loop-invariant-code-motion",
            *on_functions(
                "iree-codegen-canonicalize-scf-for",
                "iree-codegen-remove-single-iteration-loop",
                "iree-codegen-normalize-loop-bounds",
            ),
        ),
        "memref": (
            "--iree-codegen-expand-strided-metadata",
            "--iree-codegen-fold-memref-alias-ops",
            *on_functions(
                "iree-codegen-erase-dead-alloc-and-stores",
                "iree-codegen-hoist-statically-bound-allocations",
            ),
        ),
        "affine": ("--iree-lower-affine", "--iree-codegen-decompose-affine-ops"),
        "vector-memory": on_functions(
            "iree-codegen-optimize-vector-transfer", "iree-codegen-vector-transfer-lowering"
        ),
    },
)

FAMILIES = (IREE,)


def family_of(pass_names: Collection[str]) -> CompilerFamily:
    return next((each for each in FAMILIES if each.conversion in pass_names), UPSTREAM)


@cache
def behind_launcher(program: str) -> str | None:
    """The binary that a known script would start, and that starts ten times as fast."""
    path = Path(program).resolve()
    with suppress(OSError), path.open("rb") as file:
        head = file.read(1024)
        for mark, pattern in filter(None, (each.launcher for each in FAMILIES)):
            binaries = list(path.parent.parent.glob(pattern)) if mark in head else []
            if len(binaries) == 1:
                return str(binaries[0])
    return None
