"""One use or more of each op on buffers, of each with a region, and of the reshapes."""

MASKED = "memref<?xf32>, vector<4xi1>, vector<4xf32>"
SCATTERED = "vector<4xi32>, vector<4xi1>, vector<4xf32>"
LOAD = "vector.load %m[%i] : memref<?xf32>, vector<4xf32>"
READ = "vector.transfer_read %m[%i], %f : memref<?xf32>, vector<4xf32>"
SWAP = "permutation_map = affine_map<(a, b) -> (b, a)>"
BODY = "{ ^bb0(%x: index): tensor.yield %f : f32 }"


def then_load(store):
    return f"{store}; {LOAD}"


def under_mask(op, result, mask="%on"):
    return f"vector.mask {mask} {{ {op} }} : vector<4xi1> -> {result}"


# By the first and the last version that can say them.
SPELLABLE = {
    (13, 24): [
        LOAD,
        "vector.load %rows[%i, %j] : memref<2x4xf32>, vector<2x2xf32>",
        then_load("vector.store %v, %m[%j] : memref<?xf32>, vector<4xf32>"),
        f"vector.maskedload %m[%i], %on, %v : {MASKED} into vector<4xf32>",
        f"vector.expandload %m[%i], %on, %v : {MASKED} into vector<4xf32>",
        then_load(f"vector.maskedstore %m[%j], %on, %v : {MASKED}"),
        then_load(f"vector.compressstore %m[%j], %on, %v : {MASKED}"),
        f"vector.gather %m[%i] [%ints], %on, %v : memref<?xf32>, {SCATTERED} into vector<4xf32>",
        then_load(f"vector.scatter %m[%i] [%ints], %on, %v : memref<?xf32>, {SCATTERED}"),
        READ,
        "vector.transfer_read %d[%i, %j], %f, %on {in_bounds = [true]}"
        " : tensor<?x4xf32>, vector<4xf32>",
        "vector.transfer_read %d[%i, %j], %f {permutation_map = affine_map<(a, b) -> (0, a)>}"
        " : tensor<?x4xf32>, vector<2x4xf32>",
        f"vector.transfer_write %w, %d[%i, %j] {{{SWAP}}} : vector<2x4xf32>, tensor<?x4xf32>",
        then_load("vector.transfer_write %v, %m[%j], %on : vector<4xf32>, memref<?xf32>"),
        "%x = vector.type_cast %rows : memref<2x4xf32> to memref<vector<2x4xf32>>;"
        " memref.load %x[] : memref<vector<2x4xf32>>",
        f"tensor.generate %i {BODY} : tensor<?xf32>",
        "tensor.reshape %t(%sizes) : (tensor<4xf32>, tensor<2xindex>) -> tensor<2x2xf32>",
    ],
    (14, 16): ["tensor.expand_shape %s [[0, 1]] : tensor<?xf32> into tensor<?x2xf32>"],
    (14, 24): [
        "tensor.rank %d : tensor<?x4xf32>",
        "tensor.collapse_shape %d [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>",
        "tensor.expand_shape %t [[0, 1]] : tensor<4xf32> into tensor<2x2xf32>",
        "tensor.expand_shape %t [[0, 1]] output_shape [4, 1] : tensor<4xf32> into tensor<4x1xf32>",
        f"tensor.pad %t nofold low[1] high[%i] {BODY} : tensor<4xf32> to tensor<?xf32>",
        "vector.vscale",
        "arith.addf %long, %long : vector<[4]xf32>",
    ],
    (16, 24): [
        "%x = tensor.empty(%i) : tensor<?x2xf32>; tensor.dim %x, %j : tensor<?x2xf32>",
        "tensor.gather %d[%spots] gather_dims([0]) unique"
        " : (tensor<?x4xf32>, tensor<2x1xindex>) -> tensor<2x4xf32>",
        "%x = tensor.splat %f : tensor<2x1xf32>; tensor.scatter %x into %t[%spots]"
        " scatter_dims([0]) unique"
        " : (tensor<2x1xf32>, tensor<4xf32>, tensor<2x1xindex>) -> tensor<4xf32>",
        f"vector.gather %s[%i] [%ints], %on, %v : tensor<?xf32>, {SCATTERED} into vector<4xf32>",
        f"vector.transfer_read %d[%i, %j], %f, %grid {{{SWAP}}} : tensor<?x4xf32>, vector<4x2xf32>",
        under_mask(READ, "vector<4xf32>"),
        under_mask("vector.reduction <add>, %ints, %n : vector<4xi32> into i32", "i32"),
        "vector.scalable.extract %long[2] : vector<2xf32> from vector<[4]xf32>",
        "vector.scalable.insert %p, %long[4] : vector<2xf32> into vector<[4]xf32>",
    ],
    (19, 24): [
        "tensor.bitcast %s : tensor<?xf32> to tensor<?xui32>",
        "tensor.concat dim(0) %t, %s : (tensor<4xf32>, tensor<?xf32>) -> tensor<?xf32>",
        "tensor.expand_shape %s [[0, 1]] output_shape [%i, 2] : tensor<?xf32> into tensor<?x2xf32>",
        "vector.load %m[%i] {nontemporal = true} : memref<?xf32>, vector<f32>",
        under_mask("vector.yield %v : vector<4xf32>", "vector<4xf32>"),
    ],
    (22, 24): [
        "vector.load %m[%i] alignment = 8 nontemporal = true : memref<?xf32>, vector<4xf32>",
        f"vector.maskedload %m[%i], %on, %v {{alignment = 4}} : {MASKED} into vector<4xf32>",
        "vector.maskedload %rows[%i, %j], %grid, %w"
        " : memref<2x4xf32>, vector<2x4xi1>, vector<2x4xf32> into vector<2x4xf32>",
        f"vector.scatter %s[%i] [%ints], %on, %v : tensor<?xf32>, {SCATTERED} -> tensor<?xf32>",
    ],
}

ILL_TYPED = [
    "vector.load %m[%i, %j] : memref<?xf32>, vector<4xf32>",
    "vector.load %m[%i] : memref<?xf32>, vector<4xi32>",
    "vector.load %s[%i] : tensor<?xf32>, vector<4xf32>",
    f"vector.maskedload %m[%i], %on, %v : {MASKED} into vector<2xf32>",
    "vector.maskedload %m[%i], %on, %p"
    " : memref<?xf32>, vector<4xi1>, vector<2xf32> into vector<2xf32>",
    "vector.transfer_read %m[%i], %n : memref<?xf32>, vector<4xf32>",
    "vector.transfer_read %m[%i], %f : memref<?xf32>, vector<2x4xf32>",
    "vector.transfer_read %m[%i], %f {in_bounds = [true, true]} : memref<?xf32>, vector<4xf32>",
    f"vector.transfer_read %d[%i, %j], %f, %grid {{{SWAP}}} : tensor<?x4xf32>, vector<2x4xf32>",
    "vector.transfer_write %v, %s[%i] {permutation_map = affine_map<(a) -> (0)>}"
    " : vector<4xf32>, tensor<?xf32>",
    "vector.type_cast %rows : memref<2x4xf32> to memref<vector<8xf32>>",
    under_mask("vector.reduction <add>, %p : vector<2xf32> into f32", "f32"),
    under_mask(READ, "f32"),
    "vector.scalable.extract %v[0] : vector<2xf32> from vector<4xf32>",
    "vector.scalable.extract %long[1] : vector<2xf32> from vector<[4]xf32>",
    "vector.shape_cast %long : vector<[4]xf32> to vector<4xf32>",
    "vector.broadcast %v : vector<4xf32> to vector<[4]xf32>",
    "vector.shuffle %long, %long [0] : vector<[4]xf32>, vector<[4]xf32>",
    "vector.constant_mask [2] : vector<[4]xi1>",
    "tensor.empty() : tensor<?xf32>",
    "tensor.bitcast %t : tensor<4xf32> to tensor<4xi16>",
    "tensor.collapse_shape %d [[0]] : tensor<?x4xf32> into tensor<?xf32>",
    "tensor.expand_shape %t [[0, 1]] output_shape [2, 3] : tensor<4xf32> into tensor<2x3xf32>",
    "tensor.concat dim(0) %t, %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<7xf32>",
    f"tensor.pad %t low[1] high[1] {BODY} : tensor<4xf32> to tensor<5xf32>",
    f"tensor.generate {BODY} : tensor<2x2xf32>",
    f"tensor.generate {BODY} : tensor<2xi32>",
]
