"""Executing SPIR-V on a Vulkan device."""
