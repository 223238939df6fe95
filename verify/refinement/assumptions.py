"""What is assumed by default, because the compilers intend it."""

ASSUMPTIONS = {
    "index-in-range": "SPIR-V's dynamic extract and insert give poison out of range",
    "index-fits": "lanes fed by a value that differs between a 32- and a 64-bit index are excused",
    "clean-arguments": "narrow arguments arrive all sign-extended or all zero-extended",
    "distinct-buffers": "no two arguments are one buffer",
    "overflow-is-poison": "SPIR-V's wrap decorations and float-to-integer casts give poison",
    "math-domain": "SPIR-V's Sqrt, Log, FRem and the like follow IEEE outside their domain",
    "excess-precision": "f16 and bf16 need not be rounded when the source's environment lacks them",
    "zero-sign": "min and max may return either zero",
    "reduction-order": "a float reduction, or Dot, may run in any order",
    "fused-fma": "GL.Fma rounds once",
    "core-remainder": "SRem and SMod follow the core specification for negative operands",
    "race-free": "no invocation of a kernel writes what another reads or writes, atomics aside",
}
