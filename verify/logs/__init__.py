"""From the dumps that a compiler prints between passes, to the steps that changed a function."""
