"""Validating SPIR-V."""
