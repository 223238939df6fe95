"""An `mlir-opt`, or any compiler that acts like one."""
