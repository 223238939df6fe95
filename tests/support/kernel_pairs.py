"""A short notation for kernels and for IREE's dispatches."""

import re

from support.helpers import decide

LAYOUT = (
    "#hal.pipeline.layout<constants = 2, bindings = "
    "[#hal.pipeline.binding<storage_buffer, ReadOnly>, #hal.pipeline.binding<storage_buffer>]>"
)


def ops(body):
    """`;` parts ops. `%c3` is an index constant, and `%k3` an i32."""
    constants = [
        f"%{kind}{number} = arith.constant {number} : {'index' if kind == 'c' else 'i32'}"
        for kind, number in sorted(set(re.findall(r"%([ck])(\d+)\b", body)))
    ]
    return "\n".join(constants + body.split(";"))


def kernel(body, size="4, 1, 1", count="", memory=""):
    """On `%a` and `%o`, of the type `M`."""
    known = {"known_block_size": size, "known_grid_size": count}
    attributes = ", ".join(f"{key} = array<i32: {x}>" for key, x in known.items() if x)
    text = f"""gpu.module @m {{
      gpu.func @f(%a: M, %o: M) {memory} kernel attributes {{{attributes}}} {{
        {ops(body)}
        gpu.return
      }}
    }}"""
    return re.sub(r"\bM\b", "memref<8xi32>", text)


def bound(number, type, offset=""):
    offset = offset and f"offset({offset})"
    return f"hal.interface.binding.subspan layout({LAYOUT}) binding({number}) {offset} : {type}"


def dispatch(body, size="4, 1, 1", count=None):
    """With a `dispatch_config` that yields `count`, or with none."""
    info = f"#iree_codegen.translation_info<pipeline = None workgroup_size = [{size}]>"
    text = f"func.func @f() attributes {{translation_info = {info}}} {{\n{ops(body)}\nreturn\n}}\n"
    if count:
        yields = ops(f"iree_codegen.yield %c{count}, %c1, %c1 : index, index, index")
        text += f"iree_codegen.dispatch_config @f workgroup_size = [{size}] {{\n{yields}\n}}\n"
    return re.sub(r"\bM\b", "memref<8xi32>", text)


def outcome(source, target, **options):
    return decide(source, target, **{"timeout": 600} | options)
