"""How a long command says how far it has come."""

from collections.abc import Callable

Progress = Callable[[int, int | None, int], None]
"""Takes the programs done, their total if it is known, and the number of findings."""
