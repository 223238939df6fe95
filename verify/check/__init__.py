"""Interpreting two functions, and deciding whether the target refines the source."""
