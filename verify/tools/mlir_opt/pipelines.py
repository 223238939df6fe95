"""Which passes to run, by compiler and program, and what passes say about their output."""

import re
import shlex
from collections.abc import Collection
from functools import cache

from verify.tools.mlir_opt.families import FAMILIES, family_of
from verify.tools.mlir_opt.pass_options import flag_option, pass_name, passes_in, split
from verify.tools.mlir_opt.rewrites import (
    LINALG_TO_LOOPS,
    MASKS_TO_BRANCHES,
    REWRITES,
    SPIRV_UNROLLING,
    TRANSFERS_TO_SCALARS,
)

__all__ = ["pass_name", "split"]

CANONICALIZE = "--canonicalize"
_RECONCILE = "--reconcile-unrealized-casts"
_MAP_MEMORY = "--map-memref-spirv-storage-class"
_LOWER_INTERFACE = "--spirv-lower-abi-attrs --spirv-update-vce"
_CONVERTED = {
    13: "std vector",
    14: "vector math arith std",
    15: "tensor vector math arith func",
    17: "tensor vector complex math index arith ub func",
}
UNROLLING_CONVERSIONS = ("--convert-to-spirv", "--test-convert-to-spirv")

BY_RANGE = ("arith-unsigned-when-equivalent", "arith-int-range-narrowing", "arith-int-narrowing")
"""These apply one rule about ranges to every op, so their faults belong to no op."""

Needs = frozenset[str]
"""What a program holds besides straight-line code on values: keys of `_SIGNS`."""

_SIGNS = {
    "scf": r"\bscf\.",
    "cf": r"\bcf\.|\b(?:cond_)?br[ \"]",
    "memref": r"\bmemref[.<]",
    "affine": r"\baffine\.",
    "linalg": r"\blinalg\.",
    "gpu": r"\bgpu\.func\b",
    "views": r"\bmemref\.(?:subview|expand_shape|collapse_shape)\b",
    "masks": r"\bvector\.masked(?:load|store)\b",
    "transfers": r"\bvector\.transfer_",
    "opencl": r"vce<[^>]*\bKernel\b",
}
BEYOND_VALUES = frozenset({"scf", "cf", "memref", "affine", "gpu", "linalg"})
_IN_THEIR_SIGNS = ("cf.", "br ", 'br"', "memref", "affine.", "gpu.", "linalg.")


def needs_of(text: str) -> Needs:
    if not any(word in text for word in _IN_THEIR_SIGNS):  # Far quicker than a search.
        return Needs()
    found = frozenset(need for need, sign in _SIGNS.items() if re.search(sign, text))
    return found if found & BEYOND_VALUES else Needs()


def full_conversion(
    version: int, available: Collection[str] = (), needs: Needs = frozenset()
) -> str:
    """`available` holds the names of the compiler's passes."""
    family = family_of(available)
    first = [flag for flag in _preparation(needs) if _is_available(flag, available)]
    if "gpu" in needs:
        return " ".join([*first, "--convert-gpu-to-spirv"])
    if family.conversion:
        return " ".join([*first, f"--{family.conversion}"])
    dialects = _CONVERTED[max(since for since in _CONVERTED if since <= max(version, 13))].split()
    if needs:
        if _is_available(_MAP_MEMORY, available):
            first.append(_MAP_MEMORY + "=client-api=opencl" * ("opencl" in needs))
        # Converting `scf` makes a block with an `index` argument invalid, even where there is none.
        flow = (
            ["scf", "cf"] if needs & {"scf", "affine", "linalg", "masks", "transfers"} else ["cf"]
        )
        dialects.insert(dialects.index("vector") + 1, "memref")
        dialects = [each for each in flow + dialects if f"convert-{each}-to-spirv" in available]
    passes = [f"--convert-{dialect}-to-spirv" for dialect in dialects]
    return " ".join(first + passes + [_RECONCILE] * (version > 13))


def _preparation(needs: Needs) -> list[str]:
    """These rewrite what has no conversion of its own into what has."""
    steps = (
        (LINALG_TO_LOOPS, {"linalg"}),
        (TRANSFERS_TO_SCALARS, {"transfers"}),
        ("--test-scalar-vector-transfer-lowering=allow-multiple-uses", {"transfers"}),
        (MASKS_TO_BRANCHES, {"masks"}),
        ("--fold-memref-alias-ops", {"views"}),
        ("--lower-affine", {"affine", "linalg", "views", "transfers"}),
    )
    return [flag for flag, wanted in steps if needs & wanted]


def conversions(version: int, available: Collection[str], needs: Needs = frozenset()) -> list[str]:
    """The standard ways to SPIR-V, the plainest first."""
    full = full_conversion(version, available, needs)
    if "gpu" in needs:
        others = [f"{full}=use-64bit-index"] * ("opencl" in needs)
        others += [f"{full} {_LOWER_INTERFACE}"] * _is_available(_LOWER_INTERFACE, available)
    elif _preparation(needs):  # The unrolling conversions would meet ops that they do not take.
        others = []
    else:
        others = [name for name in UNROLLING_CONVERSIONS if pass_name(name) in available]
    return [full, f"{CANONICALIZE} {full}", f"{full} {CANONICALIZE}", *others]


def translated(passes: str, version: int, available: Collection[str]) -> str | None:
    """With this compiler's conversion for another's. None if each program has its own."""
    if "--convert-memref-to-spirv" in passes:
        return passes if _is_available(passes, available) else None
    if passes in UNROLLING_CONVERSIONS:
        return next((each for each in UNROLLING_CONVERSIONS if each[2:] in available), passes)
    known = [*map(full_conversion, reversed(_CONVERTED)), *(f"--{x.conversion}" for x in FAMILIES)]
    theirs = next((each for each in known if each in passes), None)
    if theirs is None or theirs[2:] in available:
        return passes
    return passes.replace(theirs, full_conversion(version, available))


def plainer(passes: str, version: int, available: Collection[str]) -> list[str]:
    """Other passes that do a part of what these do, the plainest first. Most passes fold."""
    parts = [CANONICALIZE]
    if re.search("convert-(?:memref|gpu)-to-spirv", passes):
        parts.append(passes.replace(CANONICALIZE, "").strip())
    elif "to-spirv" in passes:
        parts.append(full_conversion(version, available))
    if passes in UNROLLING_CONVERSIONS and pass_name(SPIRV_UNROLLING) in available:
        parts.append(SPIRV_UNROLLING)
    return [part for part in parts if part != passes]


def rewrites(dialects: Collection[str], available: Collection[str]) -> list[str]:
    """The tool's passes, other than `--canonicalize`, that rewrite any of the dialects."""
    flags = (
        flag
        for table in (REWRITES, family_of(available).rewrites)
        for rewritten, flags in table.items()
        if not set(rewritten.split()).isdisjoint(dialects)
        for flag in flags
    )
    return [flag for flag in dict.fromkeys(flags) if _is_available(flag, available)]


def is_lesser(passes: str) -> bool:
    """Whether they are some passes, but neither `--canonicalize` nor a conversion to SPIR-V."""
    return bool(passes) and CANONICALIZE not in passes and "to-spirv" not in passes


def _is_available(flag: str, available: Collection[str]) -> bool:
    return all(
        name in available and all(f"{name}={option}" in available for option in options)
        for name, options in passes_in(flag)
    )


@cache
def converted_dialects(passes: str) -> frozenset[str]:
    """The dialects of which the passes should leave no op. `std` is the ops without a prefix."""
    dialects = set()
    for name, _ in passes_in(passes):
        dialects.update(re.findall(r"^convert-(\w+)-to-spirv$", name))
        dialects.update(*(each.converts for each in FAMILIES if each.conversion == name))
        if f"--{name}" in UNROLLING_CONVERSIONS:
            dialects |= {"arith", "index", "ub", "vector"}
    return frozenset(dialects - {"func"})


@cache
def index_width(passes: str) -> int | None:
    """Wide integer emulation is for a target with no wider integer, so none for `index` either."""
    for name, options in passes_in(passes):
        if flag_option(options, "use-64bit-index"):
            return 64
        if name == "iree-convert-to-spirv" and _number(options.get("index-bits", "32")) == 64:
            return 64
    for name, options in passes_in(passes):
        if "emulate-wide-int" in name and _number(options.get("widest-int-supported", "32")) == 32:
            return 32
    return None


def _number(written: str) -> int | None:
    """LLVM takes C's prefixes."""
    try:
        return int(written, 8 if re.fullmatch(r"0\d+", written) else 0)
    except ValueError:
        return None


def without_idle_conversions(passes: str, dialects: Collection[str]) -> str:
    """Conversions share patterns, so one for a dialect that is absent can take another's blame."""
    needed = {*dialects, "func", "std"}
    if _MAP_MEMORY in passes or not BEYOND_VALUES.isdisjoint(dialects):
        return passes  # These conversions leave ops for each other.
    named = ((flag, re.match(r"-+convert-(\w+)-to-spirv", flag)) for flag in split(passes))
    return shlex.join(flag for flag, dialect in named if not dialect or dialect[1] in needed)
