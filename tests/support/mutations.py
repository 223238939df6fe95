"""Small random edits to MLIR text."""

import re

_TOKEN = re.compile(r'"[^"\n]*"|%\w+|[A-Za-wyz_][\w.]*|\d+|\s+|.', re.S)
_ODD = [
    *'(){}[]<>,:=-"\\%@#!^?*x\n\r\0é',
    *("->", "//", "{-#", "#-}", "loc(", "dense<", "array<i64>", "unit", "true", "^bb0:", "%0#1"),
    *("0", "1", "-1", "65", "4294967296", "9" * 30, "-9223372036854775808", "0x", "1.0e999"),
    *("i0", "i1", "si8", "ui32", "i128", "i4096", "index", "bf16", "f80", "none", "() -> ()"),
    *("vector<f32>", "vector<[4]xi8>", "vector<2x3xi1>", "complex<i8>", "memref<2xf32>"),
    *("tensor<0xi8>", "tensor<?xf32>", "tensor<*xf32>", "tensor<2xvector<2xf32>>"),
    *("!spirv.struct<()>", "!spirv.array<2 x i32>", "!spirv.ptr<i32, Function>", "[]", "{}"),
]
_TYPE = re.compile(r"(?:vector|tensor|complex)<\w+>|\b(?:b?f\d+|i\d+|index)\b")
_ODD_TYPES = _ODD[_ODD.index("i0") : _ODD.index("[]")]


def _kind(token):
    return token[0].isdigit(), token[0] == "%", token[0] == '"', "." in token, token[0].isalpha()


def mutated(text, donor, random):
    """Most edits keep the syntax, so that they reach typing rules and meanings."""
    choice = random.randrange(10)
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
