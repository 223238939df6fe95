"""A semantic verifier for MLIR's lowerings to SPIR-V. The names here are its public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verify.api import fuzz, lower, run, sweep
    from verify.assertions import assert_all_preserve, assert_preserves
    from verify.commands.report import Report
    from verify.execution.execute import UndefinedBehaviour
    from verify.ir.errors import ReadError, Unsupported
    from verify.lowering.builder import Builder
    from verify.lowering.driver import Declined
    from verify.lowering.pattern import pattern
    from verify.rewriters.built_in import BuiltIn
    from verify.rewriters.tool import Tool
    from verify.tools.process import ToolError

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
    "BuiltIn": "rewriters.built_in",
    "Declined": "lowering.driver",
    "Report": "commands.report",
    "Tool": "rewriters.tool",
    "ToolError": "tools.process",
    "UndefinedBehaviour": "execution.execute",
    "pattern": "lowering.pattern",
}


def __getattr__(name: str) -> Any:
    """Names load on first use, so that the command starts quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module 'verify' has no attribute '{name}'")
    return getattr(import_module(f"verify.{_HOMES[name]}"), name)
