// SPIR-V's pointers, globals and calls, in the forms that no strategy draws.

!words = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>
!word = !spirv.ptr<i32, StorageBuffer>
!record = !spirv.ptr<!spirv.struct<(i32 [0], !spirv.array<3 x vector<2xi32>, stride=16> [16], i32 [72])>, StorageBuffer>

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @words bind(0, 3) : !words
  spirv.GlobalVariable @record bind(1, 0) : !record
  spirv.GlobalVariable @scratch : !spirv.ptr<!spirv.array<4 x i32>, Workgroup>

  spirv.func @bindings(%i: i32, %j: i32, %x: i32) -> i32 "None"
      attributes {tries = "spirv.GlobalVariable spirv.mlir.addressof spirv.AccessChain spirv.Load spirv.Store"} {
    %0 = spirv.Constant 0 : i32
    %1 = spirv.Constant 1 : i32
    %2 = spirv.Constant 2 : i32
    %words = spirv.mlir.addressof @words : !words
    %record = spirv.mlir.addressof @record : !record
    %scratch = spirv.mlir.addressof @scratch : !spirv.ptr<!spirv.array<4 x i32>, Workgroup>
    %p = spirv.AccessChain %words[%0, %i] : !words, i32, i32 -> !word
    %q = spirv.AccessChain %record[%1, %j, %1] : !record, i32, i32, i32 -> !word
    %r = spirv.AccessChain %record[%2] : !record, i32 -> !word
    %s = spirv.AccessChain %scratch[%i] : !spirv.ptr<!spirv.array<4 x i32>, Workgroup>, i32 -> !spirv.ptr<i32, Workgroup>
    %a = spirv.Load "StorageBuffer" %p : i32
    %b = spirv.Load "StorageBuffer" %r : i32
    spirv.Store "Workgroup" %s, %b : i32
    spirv.Store "StorageBuffer" %q, %a : i32
    spirv.Store "StorageBuffer" %p, %x : i32
    %c = spirv.Load "Workgroup" %s : i32
    spirv.ReturnValue %c : i32
  }

  spirv.func @in_bounds(%m: !words, %i: i32, %x: i32) "None" attributes {tries = "spirv.InBoundsAccessChain"} {
    %0 = spirv.Constant 0 : i32
    %p = spirv.InBoundsAccessChain %m[%0, %i] : !words, i32, i32 -> !word
    spirv.Store "StorageBuffer" %p, %x : i32
    spirv.Return
  }

  spirv.func @float_atomic(%m: !spirv.ptr<f32, StorageBuffer>, %x: f32) -> f32 "None" attributes {tries = "spirv.EXT.AtomicFAdd"} {
    %old = spirv.EXT.AtomicFAdd <Device> <None> %m, %x : !spirv.ptr<f32, StorageBuffer>
    spirv.ReturnValue %old : f32
  }

  spirv.func @variables(%v: vector<4xi32>, %x: i32, %i: i32) -> vector<4xi32> "None"
      attributes {tries = "spirv.Variable spirv.FunctionCall spirv.Return spirv.ReturnValue"} {
    %p = spirv.Variable : !spirv.ptr<vector<4xi32>, Function>
    spirv.Store "Function" %p, %v : vector<4xi32>
    %q = spirv.AccessChain %p[%i] : !spirv.ptr<vector<4xi32>, Function>, i32 -> !spirv.ptr<i32, Function>
    spirv.Store "Function" %q, %x : i32
    spirv.FunctionCall @twice(%p) : (!spirv.ptr<vector<4xi32>, Function>) -> ()
    %r = spirv.Load "Function" %p : vector<4xi32>
    spirv.ReturnValue %r : vector<4xi32>
  }

  spirv.func @twice(%p: !spirv.ptr<vector<4xi32>, Function>) "None" {
    %old = spirv.Load "Function" %p : vector<4xi32>
    %new = spirv.IAdd %old, %old : vector<4xi32>
    spirv.Store "Function" %p, %new : vector<4xi32>
    spirv.Return
  }

  spirv.func @atomic_load(%p: !word) -> i32 "None" attributes {tries = "spirv.AtomicLoad"} {
    %x = spirv.AtomicLoad <Device> <None> %p : !word
    spirv.ReturnValue %x : i32
  }

  spirv.func @atomic_store(%p: !word, %x: i32) "None" attributes {tries = "spirv.AtomicStore"} {
    spirv.AtomicStore <Device> <None> %p, %x : !word
    spirv.Return
  }

  spirv.func @weak(%p: !word, %new: i32, %expected: i32) -> i32 "None" attributes {tries = "spirv.AtomicCompareExchangeWeak"} {
    %old = spirv.AtomicCompareExchangeWeak <Device> <None> <None> %p, %new, %expected : !word
    spirv.ReturnValue %old : i32
  }

  spirv.func @stepped(%m: !words, %i: i32, %j: i32, %x: i32) "None" attributes {tries = "spirv.PtrAccessChain"} {
    %0 = spirv.Constant 0 : i32
    %p = spirv.AccessChain %m[%0, %i] : !words, i32, i32 -> !word
    %q = spirv.PtrAccessChain %p[%j] : !word, i32 -> !word
    spirv.Store "StorageBuffer" %q, %x : i32
    spirv.Return
  }

  // The carried values swap, and the loop may be left from its body.
  spirv.func @loop(%m: !words, %n: i32, %a: i32, %b: i32) "None"
      attributes {tries = "spirv.mlir.loop spirv.Branch spirv.BranchConditional"} {
    %0 = spirv.Constant 0 : i32
    %1 = spirv.Constant 1 : i32
    spirv.mlir.loop {
      spirv.Branch ^header(%0, %a, %b : i32, i32, i32)
    ^header(%i: i32, %x: i32, %y: i32):
      %more = spirv.SLessThan %i, %n : i32
      spirv.BranchConditional %more, ^body, ^merge
    ^body:
      %p = spirv.AccessChain %m[%0, %i] : !words, i32, i32 -> !word
      %old = spirv.Load "StorageBuffer" %p : i32
      spirv.Store "StorageBuffer" %p, %x : i32
      %found = spirv.IEqual %old, %y : i32
      spirv.BranchConditional %found, ^merge, ^continue
    ^continue:
      %next = spirv.IAdd %i, %1 : i32
      spirv.Branch ^header(%next, %y, %x : i32, i32, i32)
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }

  spirv.func @switch(%p: !word, %k: i32, %a: i32, %b: i32) "None" attributes {tries = "spirv.Switch"} {
    spirv.mlir.selection {
      spirv.Switch %k : i32, [default: ^other, 1: ^one, -2: ^merge, 3: ^merge]
    ^other:
      spirv.Store "StorageBuffer" %p, %a : i32
      spirv.Branch ^merge
    ^one:
      spirv.Store "StorageBuffer" %p, %b : i32
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}
