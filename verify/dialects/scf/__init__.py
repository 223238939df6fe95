"""The `scf` dialect."""
