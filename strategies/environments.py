"""The named target environments."""

_FULL = "Int8, Int16, Int64, Float16, Float64"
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
