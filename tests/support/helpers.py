"""What tests in several files need."""

import os
import shutil

import pytest

from verify.dialects.table import standard_table
from verify.ir.text.reader import read
from verify.refinement.refines import Options, refines

VERSIONS = (13, 14, 15, 16, 19, 22)
SPELLINGS = (*VERSIONS, 24)
"""LLVM 24 comes inside iree-opt, which reads most dialects but has few of upstream's passes."""
INSTALL = "apt-get install " + " ".join(f"mlir-{version}-tools" for version in VERSIONS)


def installed(program, install=INSTALL):
    """The program's path. Without it the test is skipped, or in CI fails."""
    if path := shutil.which(program):
        return path
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {program}: {install}")


def mlir_opt(version=22):
    if version == 24:
        return installed("iree-opt", "pip install iree-base-compiler")
    return installed(f"mlir-opt-{version}")


def first_function(text):
    placed = next(read(text, standard_table()).functions())
    if placed.function.error:
        raise placed.function.error
    return placed


def decide(source, target, **options):
    """The outcome for the first function of each text."""
    pair = first_function(source), first_function(target)
    return refines(*pair, standard_table(), Options(**options))
