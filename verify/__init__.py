"""A semantic verifier for MLIR's lowerings to SPIR-V. The names here are its public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verify.api import fuzz, lower, reduce, run, sweep
    from verify.assertions import assert_all_preserve, assert_preserves
    from verify.commands.report import Report
    from verify.dialects.public import (
        ANY_COUNT,
        GENERIC,
        INDEX,
        PURE,
        Attr,
        Count,
        Dialect,
        Float,
        FloatType,
        Form,
        Integers,
        IntType,
        Lane,
        MemRefType,
        Number,
        Switch,
        Tensor,
        TensorType,
        Term,
        VectorType,
        combine,
        const,
        index_in,
        is_float,
        is_integer,
        ite,
        poison_if,
        require,
        same_type,
    )
    from verify.execution.execute import UndefinedBehaviour
    from verify.ir.errors import ReadError, Unsupported
    from verify.lowering.builder import Builder
    from verify.lowering.driver import Declined
    from verify.lowering.pattern import pattern
    from verify.rewriters.built_in import BuiltIn
    from verify.rewriters.tool import Tool
    from verify.tools.process import ToolError

__all__ = [
    "ANY_COUNT",
    "GENERIC",
    "INDEX",
    "PURE",
    "Attr",
    "Builder",
    "BuiltIn",
    "Count",
    "Declined",
    "Dialect",
    "Float",
    "FloatType",
    "Form",
    "IntType",
    "Integers",
    "Lane",
    "MemRefType",
    "Number",
    "ReadError",
    "Report",
    "Switch",
    "Tensor",
    "TensorType",
    "Term",
    "Tool",
    "ToolError",
    "UndefinedBehaviour",
    "Unsupported",
    "VectorType",
    "assert_all_preserve",
    "assert_preserves",
    "check",
    "combine",
    "const",
    "fuzz",
    "index_in",
    "is_float",
    "is_integer",
    "ite",
    "lower",
    "pattern",
    "poison_if",
    "reduce",
    "require",
    "run",
    "same_type",
    "sweep",
]

_HOMES = {  # The others are for defining ops.
    **dict.fromkeys(("check", "fuzz", "lower", "reduce", "run", "sweep"), "api"),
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
    if name not in __all__:
        raise AttributeError(f"module 'verify' has no attribute '{name}'")
    return getattr(import_module(f"verify.{_HOMES.get(name, 'dialects.public')}"), name)
