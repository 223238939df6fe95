// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// A vector of i128 is carried in 32-bit lanes.
// refuted in 19

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int64], []>, #spirv.resource_limits<>>} {
  func.func @f(%a: vector<2xi32>) -> vector<2xi128> {
    %r = arith.extsi %a : vector<2xi32> to vector<2xi128>
    return %r : vector<2xi128>
  }
}
