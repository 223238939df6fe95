"""What is assumed by default, because the compilers intend it."""

ASSUMPTIONS = {
    "index-in-range": "a dynamic position in a vector is in range",
    "index-fits": "on a 32-bit target, the source computes the same with a 32- and a 64-bit index",
    "clean-arguments": "narrow arguments arrive all sign-extended or all zero-extended",
    "overflow-is-poison": "SPIR-V's wrap decorations and float-to-integer casts give poison",
    "math-domain": "sqrt, log, remf and the like get operands in their SPIR-V op's domain",
    "excess-precision": "f16 and bf16 need not be rounded when the target environment lacks them",
    "zero-sign": "min and max may return either zero",
    "reduction-order": "a float reduction, or Dot, may run in any order",
    "fused-fma": "GL.Fma rounds once",
    "core-remainder": "SRem and SMod follow the core specification for negative operands",
}
