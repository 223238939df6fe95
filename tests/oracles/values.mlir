// Ops on values that show their meaning only together.

func.func @dynamic_splat(%x: f32, %size: i8, %at: index) -> (f32, index)
    attributes {tries = "tensor.splat tensor.dim func.return"} {
  %n = arith.index_castui %size : i8 to index
  %t = tensor.splat %x[%n] : tensor<2x?xf32>
  %e = tensor.extract %t[%at, %at] : tensor<2x?xf32>
  %d = tensor.dim %t, %at : tensor<2x?xf32>
  return %e, %d : f32, index
}

func.func @dynamic_slices(%t: tensor<7xi32>, %at: index, %n: index, %step: index) -> tensor<7xi32>
    attributes {tries = "tensor.cast tensor.extract_slice tensor.insert_slice"} {
  %any = tensor.cast %t : tensor<7xi32> to tensor<?xi32>
  %part = tensor.extract_slice %any[%at] [%n] [%step] : tensor<?xi32> to tensor<?xi32>
  %r = tensor.insert_slice %part into %t[%step] [%n] [2] : tensor<?xi32> into tensor<7xi32>
  return %r : tensor<7xi32>
}

func.func @elements(%v: vector<3xi8>, %from: index, %to: index) -> vector<3xi8>
    attributes {tries = "vector.extractelement vector.insertelement"} {
  %e = vector.extractelement %v[%from : index] : vector<3xi8>
  %r = vector.insertelement %e, %v[%to : index] : vector<3xi8>
  return %r : vector<3xi8>
}
