"""One program, from text to verdict."""
