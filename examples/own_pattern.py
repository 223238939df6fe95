"""Prove a lowering of `arith.maxui` for every shape, element type and target, before writing C++.

The first attempt forgets booleans, and that an i8 may sit in an i32 whose high bits hold anything.
"""

import verify


def unsigned_max(emit, a, b):
    return emit.op("CL.u_max" if emit.target.is_kernel else "GL.UMax", a, b)


@verify.pattern("arith.maxui")
def first_attempt(op, a, b, emit):
    return unsigned_max(emit, a, b)


@verify.pattern("arith.maxui")
def second_attempt(op, a, b, emit):
    larger = unsigned_max(emit, emit.unsigned(a, op.type), emit.unsigned(b, op.type))
    return emit.resize(larger, op.type)


if __name__ == "__main__":
    wrong = verify.sweep("arith.maxui", verify.BuiltIn(patterns=[first_attempt]))
    right = verify.sweep("arith.maxui", verify.BuiltIn(patterns=[second_attempt]))
    print(wrong, right, sep="\n")
    raise SystemExit(0 if right.ok and not wrong.ok else 1)
