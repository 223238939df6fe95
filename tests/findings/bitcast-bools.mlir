// RUN: mlir-opt %s --convert-vector-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `vector.bitcast` of i1 lanes becomes a `Bitcast` of booleans.
// invalid in 14 with the full conversion
// invalid in 15, 16, 19, 22, 24

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Kernel, Addresses, Int8, Vector16], []>, #spirv.resource_limits<>>} {
  func.func @f(%a: vector<8xi1>) -> vector<1xi8> {
    %r = vector.bitcast %a : vector<8xi1> to vector<1xi8>
    return %r : vector<1xi8>
  }
}
