// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts

// the result is 2 in the target, but -2 in the source

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int8, Int16, Int64, Float16, Float64], []>, #spirv.resource_limits<>>} {
  func.func @f(%arg0: i32, %arg1: i32) -> i32 {
    %0 = arith.remsi %arg0, %arg1 : i32
    return %0 : i32
  }
}
