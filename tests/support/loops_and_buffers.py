"""Programs whose lowering is easy to get wrong."""

from strategies.environments import target_env

BYTES = target_env("shader").replace(
    "[Shader], []",
    "[Shader, StorageBuffer8BitAccess, StorageBuffer16BitAccess], [SPV_KHR_8bit_storage]",
)
LONG_ATOMICS = target_env("shader").replace("[Shader]", "[Shader, Int64, Int64Atomics]")
CONSTANTS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(4))


def function(signature, body, target="shader", beside=""):
    attributes = f"attributes {{spirv.target_env = {target_env(target)}}}"
    return f"module {attributes} {{\nfunc.func @f{signature} {{\n{CONSTANTS}{body}\n}}\n{beside}}}"


def swap(buffer, element, target="shader", index="%i"):
    body = f"""%r = memref.load %m[{index}] : {buffer}
        memref.store %x, %m[{index}] : {buffer}
        return %r : {element}"""
    return function(f"(%m: {buffer}, %i: index, %x: {element}) -> {element}", body, target)


def atomic(kind, element, target="shader", first=""):
    buffer = f"memref<4x{element}>"
    body = f"""{first or f"%y = arith.select %c, %x, %x : {element}"}
        %r = memref.atomic_rmw {kind} %y, %m[%c1] : ({element}, {buffer}) -> {element}
        return %r : {element}"""
    return function(f"(%m: {buffer}, %c: i1, %x: {element}) -> {element}", body, target)


def counting(keyword, type, start):
    body = f"""%lower = arith.constant {start} : {type}
        %three = arith.constant 3 : {type}
        %one = arith.constant 1 : {type}
        %upper = arith.addi %lower, %three : {type}
        %r = scf.for {keyword} %i = %lower to %upper step %one
            iter_args(%s = %a) -> {type} : {type} {{
          %t = arith.addi %s, %i : {type}
          scf.yield %t : {type}
        }}
        return %r : {type}"""
    return function(f"(%a: {type}) -> {type}", body)


EARLY_RETURN = """func.func private @g(%c: i1, %a: i32) -> i32 {
  cf.cond_br %c, ^early, ^late
^early:
  return %a : i32
^late:
  %b = arith.muli %a, %a : i32
  return %b : i32
}
"""

PROGRAMS = {
    "a loop without a trip gives its initial value": function(
        "(%a: i32) -> i32",
        """%r = scf.for %i = %c1 to %c1 step %c1 iter_args(%s = %a) -> i32 {
          %t = arith.addi %s, %s : i32
          scf.yield %t : i32
        }
        return %r : i32""",
    ),
    "an unsigned counter crosses the sign bit": counting("unsigned", "i32", 2**31 - 2),
    "a narrow unsigned counter does": counting("unsigned", "i8", 126),
    "a narrow signed counter crosses zero": counting("", "i8", -2),
    "what an arm made is made again after it": function(
        "(%c: i1, %t: tensor<2xi32>, %v: vector<5xi32>) -> i32",
        """%r = scf.if %c -> vector<5xi32> {
          %seven = arith.constant 7 : i32
          %u = arith.addi %t, %t : tensor<2xi32>
          %w = vector.insert %seven, %v[0] : i32 into vector<5xi32>
          scf.yield %w : vector<5xi32>
        } else {
          scf.yield %v : vector<5xi32>
        }
        %again = arith.constant 7 : i32
        %u = arith.subi %t, %t : tensor<2xi32>
        %x = tensor.extract %u[%c1] : tensor<2xi32>
        %y = vector.extract %v[1] : i32 from vector<5xi32>
        %z = vector.reduction <add>, %r, %again : vector<5xi32> into i32
        %s = arith.addi %x, %y : i32
        %sum = arith.addi %s, %z : i32
        return %sum : i32""",
    ),
    "a callee with two returns is called twice in a loop": function(
        "(%c: i1, %d: i1, %a: i32) -> i32",
        """%r = scf.for %i = %c0 to %c2 step %c1 iter_args(%s = %a) -> i32 {
          %t = func.call @g(%c, %s) : (i1, i32) -> i32
          %u = func.call @g(%d, %t) : (i1, i32) -> i32
          scf.yield %u : i32
        }
        return %r : i32""",
        beside=EARLY_RETURN,
    ),
    "a loop in the test of a loop, whose result goes round": function(
        "(%a: i32) -> i32",
        """%r:2 = scf.while (%n = %c0, %s = %a) : (index, i32) -> (index, i32) {
          %t = scf.for %i = %c0 to %c2 step %c1 iter_args(%u = %s) -> i32 {
            %v = arith.addi %u, %a : i32
            scf.yield %v : i32
          }
          %more = arith.cmpi ult, %n, %c2 : index
          scf.condition(%more) %n, %t : index, i32
        } do {
        ^bb0(%n: index, %s: i32):
          %next = arith.addi %n, %c1 : index
          scf.yield %next, %s : index, i32
        }
        return %r#1 : i32""",
    ),
    "both edges lead to one block": function(
        "(%c: i1, %a: i32, %b: i32) -> i32",
        "cf.cond_br %c, ^end(%a : i32), ^end(%b : i32)\n^end(%r: i32):\nreturn %r : i32",
    ),
    "the exit of a loop reads the arguments that the way back would replace": function(
        "(%a: i32, %b: i32) -> i32",
        """cf.br ^loop(%c0, %a, %b : index, i32, i32)
        ^end:
          return %x : i32
        ^dead:
          cf.br ^end
        ^loop(%n: index, %x: i32, %y: i32):
          %next = arith.addi %n, %c1 : index
          %more = arith.cmpi ult, %n, %c3 : index
          cf.cond_br %more, ^loop(%next, %y, %x : index, i32, i32), ^end""",
    ),
    "a loop has two entries": function(
        "(%c: i1, %a: i32) -> i32",
        """cf.cond_br %c, ^one(%c0, %a : index, i32), ^two(%c0, %a : index, i32)
        ^one(%n: index, %x: i32):
          %y = arith.addi %x, %a : i32
          cf.br ^two(%n, %y : index, i32)
        ^two(%k: index, %z: i32):
          %next = arith.addi %k, %c1 : index
          %more = arith.cmpi ult, %k, %c2 : index
          cf.cond_br %more, ^one(%next, %z : index, i32), ^end
        ^end:
          return %z : i32""",
    ),
    "a switch ignores the high bits of a narrow selector": function(
        "(%s: i8, %a: i32, %b: i32) -> i32",
        """%t = arith.addi %s, %s : i8
        cf.switch %t : i8, [default: ^end(%a : i32), -2: ^end(%b : i32)]
        ^end(%r: i32):
          return %r : i32""",
    ),
    "a function only stores packed lanes": function(
        "(%m: memref<7xi4>, %v: vector<3xi4>)",
        "vector.store %v, %m[%c3] : memref<7xi4>, vector<3xi4>\nreturn",
    ),
    "an atomic's result is unused": function(
        "(%m: memref<2xi32>, %c: i1, %x: i32) -> i32",
        """scf.if %c {
          %old = memref.atomic_rmw addi %x, %m[%c1] : (i32, memref<2xi32>) -> i32
        }
        return %x : i32""",
    ),
    "poison in one byte of a variable spares the others": function(
        "(%x: i8, %n: i8) -> i8",
        """%m = memref.alloca() : memref<4xi8>
        %y = arith.shli %x, %n : i8
        memref.store %x, %m[%c0] : memref<4xi8>
        memref.store %y, %m[%c1] : memref<4xi8>
        %r = memref.load %m[%c0] : memref<4xi8>
        return %r : i8""",
    ),
    "workgroup memory": function(
        "(%x: i8) -> i8",
        """%m = memref.alloc() : memref<4xi8, 3>
        memref.store %x, %m[%c1] : memref<4xi8, 3>
        %r = memref.load %m[%c1] : memref<4xi8, 3>
        return %r : i8""",
    ),
    "a view of a view": function(
        "(%m: memref<4x6xi32>, %i: index) -> i32",
        """%row = memref.subview %m[%i, 1] [1, 3] [1, 2]
          : memref<4x6xi32> to memref<3xi32, strided<[2], offset: ?>>
        %v = memref.reinterpret_cast %row to offset: [2], sizes: [3], strides: [5]
          : memref<3xi32, strided<[2], offset: ?>> to memref<3xi32, strided<[5], offset: 2>>
        %x = memref.load %row[%c2] : memref<3xi32, strided<[2], offset: ?>>
        memref.store %x, %v[%c1] : memref<3xi32, strided<[5], offset: 2>>
        return %x : i32""",
    ),
    "a lane that is off lies past the end": function(
        "(%m: memref<3xi32>, %k: vector<2xi1>, %p: vector<2xi32>) -> vector<2xi32>",
        """%r = vector.maskedload %m[%c2], %k, %p
          : memref<3xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
        return %r : vector<2xi32>""",
    ),
    **{f"packed {x}": swap(f"memref<5x{x}>", x) for x in ("i1", "i2", "i4", "si8", "i16")},
    **{f"{x} only in storage": swap(f"memref<5x{x}>", x, BYTES) for x in ("i1", "i8", "f16")},
    "packed f16": swap("memref<3xf16>", "f16", index="%c2"),
    "packed f16 with Float16": swap("memref<3xf16>", "f16", "shader-full"),
    "packed bf16": swap("memref<3xbf16>", "bf16", "kernel", "%c1"),
    "packed vectors": swap("memref<2xvector<3xi8>>", "vector<3xi8>", index="%c1"),
    "a strided layout": swap("memref<3xi1, strided<[3], offset: 2>>", "i1"),
    "a dynamic size under Kernel": swap("memref<?xi16>", "i16", "kernel"),
    "an atomic on a packed byte": atomic("maxs", "i8"),
    "an atomic on a byte under Kernel": atomic("addi", "i8", "kernel"),
    "an atomic on a float": atomic("maximumf", "f32"),
    "an atomic on 64 bits": atomic("muli", "i64", LONG_ATOMICS),
    "an atomic of poison": atomic("ori", "i16", first="%y = arith.shli %x, %x : i16"),
}
