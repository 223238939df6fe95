"""Executing functions on the CPU."""
