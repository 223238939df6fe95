"""How programs are lowered and decided."""

from collections.abc import Callable
from dataclasses import dataclass, field

from verify.refinement.refines import Options

Rewriter = Callable[[str], str]
"""Any callable from MLIR text to MLIR text."""


@dataclass(frozen=True)
class Settings:
    """`target` is a name or an attribute, for a function that has no environment of its own.

    Without it, only a conversion to SPIR-V is given one, which is `shader`.
    """

    target: str | None = None
    options: Options = field(default_factory=Options)
    spirv_val: bool = False
    confirm: bool = False
    explain: bool = True  # Whether to spend more runs of the tool on blaming a pass.
