// RUN: mlir-opt %s --convert-tensor-to-spirv --convert-vector-to-spirv --convert-complex-to-spirv --convert-math-to-spirv --convert-index-to-spirv --convert-arith-to-spirv --convert-ub-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts

// 'func.return' op expects parent op 'func.func'

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int8, Int16, Int64, Float16, Float64], []>, #spirv.resource_limits<>>} {
  func.func @f(%arg0: vector<8xi32>, %arg1: vector<8xi32>) -> vector<8xi32> {
    %0 = arith.remsi %arg0, %arg1 : vector<8xi32>
    return %0 : vector<8xi32>
  }
}
