"""Small random edits to MLIR text."""

import re

_TOKEN = re.compile(r'"[^"\n]*"|[%^@]\w+|[A-Za-wyz_][\w.]*|\d+|\s+|.', re.S)
_ODD = [
    *'(){}[]<>,:=-"\\%@#!^?*x\n\r\0é',
    *("->", "//", "{-#", "#-}", "loc(", "dense<", "array<i64>", "unit", "true", "^bb0:", "%0#1"),
    *("0", "1", "-1", "65", "4294967296", "9" * 30, "-9223372036854775808", "0x", "1.0e999"),
    *("i0", "i1", "si8", "ui32", "i128", "i4096", "index", "bf16", "f80", "none", "() -> ()"),
    *("vector<f32>", "vector<[4]xi8>", "vector<2x3xi1>", "complex<i8>", "memref<2xf32>"),
    *("tensor<0xi8>", "tensor<?xf32>", "tensor<*xf32>", "tensor<2xvector<2xf32>>"),
    *(
        "!spirv.struct<()>",
        "!spirv.array<2 x i32>",
        "!spirv.ptr<i32, Function>",
    ),
    *("memref<?x2xi32, strided<[?, 1], offset: ?>>", "memref<i1, 3>", "memref<*xf32>"),
    *("!spirv.rtarray<f32>", "!spirv.ptr<!spirv.struct<(i32 [0])>, Uniform>", "[]", "{}"),
    *("^bb1", "^bb9", "@f", "@g", "({})", "affine_map<(d0) -> ()>", "affine_set<() : ()>"),
]
_TYPE = re.compile(r"(?:vector|tensor|memref|complex)<[\w?\[\]]+>|\b(?:b?f\d+|i\d+|index)\b")
_NAME = re.compile(r"%\w+")
_GENERIC_OP = re.compile(
    r'(?P<names>%[\w%, ]+= )?(?P<name>"[\w.]+")\((?P<operands>[^()]*)\)(?P<middle>.*)'
    r" : \((?P<inputs>.*)\) -> (?P<results>.*)"
)
_ODD_TYPES = _ODD[_ODD.index("i0") : _ODD.index("[]")]


def _kind(token):
    return token[0].isdigit(), token[0] in '%^@"' and token[0], "." in token, token[0].isalpha()


def _with_other_lines(text, random):
    """One line dropped, repeated or moved, which is what breaks regions and scopes."""
    lines = text.splitlines(keepends=True) or [""]
    at = random.randrange(len(lines))
    line = lines[at] if random.random() < 0.2 else lines.pop(at)
    if random.random() < 0.6:
        lines.insert(random.randint(0, len(lines)), line)
    return "".join(lines)


def _with_other_values(text, random):
    """An op in generic syntax, with other operands or results and a signature to match."""
    ops = list(_GENERIC_OP.finditer(text))
    if not ops:
        return _with_other_lines(text, random)
    op, known = random.choice(ops), []
    for each in ops:
        if each.start() <= op.start():
            known += zip(_NAME.findall(each["operands"]), _types(each["inputs"]), strict=False)
    operands = list(zip(_NAME.findall(op["operands"]), _types(op["inputs"]), strict=False))
    results, at = op["results"], random.randint(0, len(operands))
    if random.random() < 0.3:
        results = f"({', '.join(type for _, type in random.sample(known, min(len(known), at)))})"
    else:
        operands[at : at + random.randrange(2)] = random.sample(
            known, random.randrange(2) * any(known)
        )
    names, types = (", ".join(pair[side] for pair in operands) for side in (0, 1))
    named = (op["names"] or "") * (results == op["results"])
    new = f"{named}{op['name']}({names}){op['middle']} : ({types}) -> {results}"
    return text[: op.start()] + new + text[op.end() :]


def _types(text):
    return re.split(r", (?![^<>]*>)", text)


def mutated(text, donor, random):
    """Most edits keep the syntax, so that they reach typing rules and meanings."""
    choice = random.randrange(15)
    if choice >= 10:
        return (_with_other_lines if choice < 12 else _with_other_values)(text, random)
    if choice < 3 and (types := _TYPE.findall(text)):
        new = random.choice(_ODD_TYPES + _TYPE.findall(donor))
        return text.replace(random.choice(types), new)
    tokens = _TOKEN.findall(text) or [""]
    at = random.randrange(len(tokens))
    if choice < 7 and tokens[at]:
        at = random.choice([n for n, token in enumerate(tokens) if token.strip()] or [at])
        pool = _TOKEN.findall(donor) + _ODD
        tokens[at] = random.choice([x for x in pool if _kind(x) == _kind(tokens[at])] or pool)
    elif choice == 7:
        tokens.insert(at, random.choice(_ODD))
    else:
        del tokens[at : at + random.choice([1, 1, 2, 5, 1000])]
    return "".join(tokens)
