"""The named target environments, and the scalar types that an environment has."""

import re
from functools import lru_cache

NEEDS = {
    "i8": "Int8",
    "i16": "Int16",
    "i64": "Int64",
    "f16": "Float16",
    "f64": "Float64",
    "bf16": "BFloat16TypeKHR",
}
"""The capability that each scalar type needs. Every environment has i1, i32 and f32."""

_IMPLIED = {
    "Int64Atomics": "Int64",
    "DotProductInput4x8Bit": "Int8",
    "BFloat16DotProductKHR": "BFloat16TypeKHR",
    "BFloat16CooperativeMatrixKHR": "BFloat16TypeKHR",
    "Vector16": "Kernel",
    "Float16Buffer": "Kernel",
}
"""Declaring a capability declares those that it depends on. These bear on types."""

_FULL = ", ".join(capability for type, capability in NEEDS.items() if type != "bf16")
_CAPABILITIES = {
    "shader": "Shader",
    "shader-full": f"Shader, {_FULL}",
    "kernel": f"Kernel, Addresses, {_FULL}, Vector16",
}

TARGETS = {
    name: f"#spirv.target_env<#spirv.vce<v1.3, [{capabilities}], []>, #spirv.resource_limits<>>"
    for name, capabilities in _CAPABILITIES.items()
}


def target_env(target: str | None) -> str:
    """The attribute for a name in `TARGETS`, or the default's. An attribute stands for itself."""
    target = target or "shader"
    if target.startswith(("#spirv.target_env", "#spv.target_env")):
        return target.replace("#spv.", "#spirv.")
    if target not in TARGETS:
        raise ValueError(f"unknown target '{target}': use {', '.join(TARGETS)} or an attribute")
    return TARGETS[target]


@lru_cache(maxsize=64)
def capabilities(environment: str) -> frozenset[str]:
    """Of a name or an attribute, with those that they imply."""
    declared = frozenset(re.findall(r"\w+", TARGETS.get(environment, environment)))
    return declared | {_IMPLIED[name] for name in declared & _IMPLIED.keys()}


def has_scalar(environment: str, type: str) -> bool:
    return type in ("i1", "i32", "f32") or NEEDS.get(type) in capabilities(environment)
