"""Functions made from a few vector or tensor ops, for tests that list many."""

import re

from support.helpers import decide, first_function

ARGUMENTS = {
    **dict.fromkeys(("f", "g"), "f32"),
    **dict.fromkeys(("i", "j", "k"), "index"),
    "n": "i32",
    "z": "vector<f32>",
    "one": "vector<1xf32>",
    "p": "vector<2xf32>",
    "v": "vector<4xf32>",
    "w": "vector<2x4xf32>",
    "h": "vector<4xf16>",
    "ints": "vector<4xi32>",
    "t": "tensor<4xf32>",
    "s": "tensor<?xf32>",
    "d": "tensor<?x4xf32>",
    "m": "memref<?xf32>",
    "rows": "memref<2x4xf32>",
    "on": "vector<4xi1>",
    "grid": "vector<2x4xi1>",
    "long": "vector<[4]xf32>",
    "spots": "tensor<2x1xindex>",
    "sizes": "tensor<2xindex>",
}

CONSTANTS = {
    **{f"c{n}": f"{n} : index" for n in range(5)},
    "minus": "-1 : index",
    "nine": "9 : i32",
    "A": "dense<[1, 2, 3, 4]> : vector<4xi32>",
    "B": "dense<[-5, 6]> : vector<2xi32>",
    "M": "dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>",
    "T": "dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>",
    "U": "dense<[7, 8]> : tensor<2xi32>",
}


def function(ops, name="f", arguments=None):
    """Ops parted by `;`, on the arguments and constants above. The last gives the result."""
    used = set(re.findall(r"%(\w+)", ops))
    *lines, last = ops.split(";")
    lines = [f"%{c} = arith.constant {v}" for c, v in CONSTANTS.items() if c in used] + lines
    lines.append(last if last.lstrip().startswith("%") else f"%r = {last}")
    signature = ", ".join(f"%{a}: {t}" for a, t in ARGUMENTS.items() if a in (arguments or used))
    head, body = f"func.func @{name}({signature})", "\n".join(lines)
    values = first_function(f"{head} {{\n{body}\nreturn\n}}").function.values()
    [type] = (value.type for value in values if value.name == "r")
    return f"{head} -> {type} {{\n{body}\nreturn %r : {type}\n}}\n"


def compare(source, target, **options):
    """The outcome for two snippets, which are given the same arguments."""
    used = set(re.findall(r"%(\w+)", source + target))
    return decide(function(source, arguments=used), function(target, arguments=used), **options)


def gives(ops, literal):
    """Whether the result is the constant, with no poison and no undefined behaviour."""
    [type] = first_function(function(ops)).function.result_types
    value = f"dense<{literal}>" if hasattr(type, "shape") else literal
    return compare(f"arith.constant {value} : {type}", ops).verdict == "proved"


def contraction(maps, iterators, more=""):
    """The head of a `vector.contract`, from maps such as `ik,kj,ij` and iterators such as `ppr`."""
    loops = ", ".join(sorted(set(maps) - {","}))
    listed = ", ".join(f"affine_map<({loops}) -> ({', '.join(m)})>" for m in maps.split(","))
    words = ", ".join('"parallel"' if letter == "p" else '"reduction"' for letter in iterators)
    return f"vector.contract {{indexing_maps = [{listed}], iterator_types = [{words}]{more}}}"
