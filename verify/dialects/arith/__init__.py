"""The `arith` dialect. In version 13 its ops have no prefix."""
