"""Comparing the meaning of each op with real execution."""
