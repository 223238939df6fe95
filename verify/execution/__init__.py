"""Running a function on given values, in the interpreter or for real."""
