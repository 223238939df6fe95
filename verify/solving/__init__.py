"""Deciding conditions on terms: SMT-LIB, lemmas, the cache and solver processes."""
