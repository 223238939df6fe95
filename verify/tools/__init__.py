"""Outside programs: mlir-opt, spirv-val, mlir-runner and Vulkan."""
