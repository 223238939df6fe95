// RUN: mlir-opt %s --expand-realloc
// A `realloc` to a smaller static size takes a `subview` of the old size from the new buffer.
// invalid in 22, 24

func.func @f(%m: memref<8xi32>) -> memref<4xi32> {
  %r = memref.realloc %m : memref<8xi32> to memref<4xi32>
  return %r : memref<4xi32>
}
