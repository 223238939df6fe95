"""A semantic verifier for MLIR's lowerings to SPIR-V. The names here are its public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verify.api import fuzz, lower, run, sweep
    from verify.assertions import assert_all_preserve, assert_preserves
    from verify.campaign.report import Report
    from verify.decide.execute import UndefinedBehaviour
    from verify.decide.rewriters import BuiltIn
    from verify.ir.errors import ReadError, Unsupported
    from verify.lowering.builder import Builder
    from verify.lowering.driver import Declined
    from verify.lowering.pattern import pattern
    from verify.tools.mlir_opt import Tool
    from verify.tools.process import ToolError

    from verify.api import check  # isort: skip

__all__ = [
    "Builder",
    "BuiltIn",
    "Declined",
    "ReadError",
    "Report",
    "Tool",
    "ToolError",
    "UndefinedBehaviour",
    "Unsupported",
    "assert_all_preserve",
    "assert_preserves",
    "check",
    "fuzz",
    "lower",
    "pattern",
    "run",
    "sweep",
]

_HOMES = {
    **dict.fromkeys(("check", "fuzz", "lower", "run", "sweep"), "api"),
    **dict.fromkeys(("assert_all_preserve", "assert_preserves"), "assertions"),
    **dict.fromkeys(("ReadError", "Unsupported"), "ir.errors"),
    "Builder": "lowering.builder",
    "BuiltIn": "decide.rewriters",
    "Declined": "lowering.driver",
    "Report": "campaign.report",
    "Tool": "tools.mlir_opt",
    "ToolError": "tools.process",
    "UndefinedBehaviour": "decide.execute",
    "pattern": "lowering.pattern",
}

# `check` is also a subpackage, which would take the function's name when it is first imported.
import_module("verify.check")
globals().pop("check")


def __getattr__(name: str) -> Any:
    """Names load on first use, so that the command starts quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module 'verify' has no attribute '{name}'")
    return getattr(import_module(f"verify.{_HOMES[name]}"), name)
