"""What a target environment offers, and the refusal of what it does not."""

import re
from functools import lru_cache

from strategies.environments import has_scalar
from verify.ir.types import F16, F32, F64, FloatType
from verify.records import frozen

_CAPABILITIES = re.compile(r"vce<\s*v[\d.]+\s*,\s*\[([^\]]*)\]")
_NEEDS = {
    re.compile(rf"spirv\.({names})"): enabling
    for names, enabling in {
        r"GL\..*": {"Shader"},
        r"CL\..*|IsFinite|IsNormal|Ordered|Unordered": {"Kernel"},
        r"BitField.*|BitReverse": {"Shader", "BitInstructions"},
        r"(S|U|SU)Dot.*": {"DotProduct"},
        r"EXT\.ConstantCompositeReplicate": {"ReplicatedCompositesEXT"},
    }.items()
}
"""Ops that need one of some capabilities, whatever their types."""


class Declined(Exception):
    """The rewriter refuses a function. The message says why."""


@frozen
class Environment:
    """Widths, formats and lengths are in rising order."""

    capabilities: frozenset[str]
    integer_widths: tuple[int, ...]
    float_formats: tuple[FloatType, ...]
    vector_lengths: tuple[int, ...]

    @property
    def is_kernel(self) -> bool:
        """Whether its extended instructions are OpenCL's, rather than GLSL's."""
        return "Kernel" in self.capabilities and "Shader" not in self.capabilities

    def has_op(self, name: str) -> bool:
        has = self.capabilities if self.is_kernel else self.capabilities | {"Shader"}
        return all(has & enabling for names, enabling in _NEEDS.items() if names.fullmatch(name))


@lru_cache(maxsize=64)
def read_environment(target_env: str) -> Environment:
    found = _CAPABILITIES.search(target_env)
    if not found:
        raise Declined(f"no capabilities are listed in {target_env}")
    has = frozenset(re.findall(r"\w+", found[1]))
    return Environment(
        has,
        tuple(width for width in (8, 16, 32, 64) if has_scalar(target_env, f"i{width}")),
        tuple(each for each in (F16, F32, F64) if has_scalar(target_env, str(each))),
        (2, 3, 4, 8, 16) if "Vector16" in has else (2, 3, 4),
    )
