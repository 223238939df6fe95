"""Lanes, tensors and buffers; the state of a run; the interpreter."""
