"""What spirv ops compute, against values worked out by hand from the specifications."""

import pytest
from support.helpers import decide

from verify.refinement.assumptions import ASSUMPTIONS

NAN, INF = "0x7FC00000", "0x7F800000"
POISON, UNDEFINED_BEHAVIOUR = "poison", "undefined behaviour"
BYTES, FLOATS = "vector<4xi8>", "vector<4xf32>"
ARRAY = "!spirv.array<2 x vector<2xi8>>"


def function(result, *lines, arguments=""):
    """It returns %r."""
    body = "\n".join(lines)
    return f"func.func @f({arguments}) -> {result} {{\n{body}\nreturn %r : {result}\n}}"


def constant(name, value, type):
    text = f"dense<{value}>" if "vector" in type else value
    return f"%{name} = spirv.Constant {text}" + ("" if type == "i1" else f" : {type}")


def without(*names):
    return {"assumptions": frozenset(ASSUMPTIONS) - set(names)}


def check(lines, result, expected, **options):
    """The lines give exactly this value, or have this kind of undefinedness."""
    special = expected in (POISON, UNDEFINED_BEHAVIOUR)
    options = options or without("math-domain", "index-in-range")
    zero = "0.0" if "f" in result else "0"
    source = function(result, constant("r", zero if special else expected, result))
    outcome = decide(source, function(result, *lines), **options)
    if special:
        assert (outcome.verdict, outcome.witness.get("kind")) == ("refuted", expected)
    else:
        assert outcome.verdict == "proved", outcome.reason


def applied(op, operands, type, suffix=""):
    names = [f"x{number}" for number in range(len(operands))]
    lines = [constant(name, value, type) for name, value in zip(names, operands, strict=True)]
    name, _, decoration = op.partition(" ")
    listed = ", ".join(f"%{name}" for name in names)
    return [*lines, f"%r = spirv.{name} {listed} {decoration} : {type}{suffix}"]


def rows(text):
    """`op operand … = result`, separated by semicolons or lines."""
    for row in filter(str.strip, text.replace("\n", ";").split(";")):
        left, result = row.split("=")
        op, *operands = left.split()
        result = result.strip().replace("UB", UNDEFINED_BEHAVIOUR)
        yield pytest.param(op.replace("{", " {"), operands, result, id=row.strip())


@pytest.mark.parametrize(
    ("op", "operands", "expected"),
    [
        *rows("""
        IAdd 127 1 = -128; ISub 0 1 = -1; IMul 16 17 = 16; SNegate -128 = -128
        IAdd{no_signed_wrap} 127 1 = poison; IAdd{no_signed_wrap} -1 1 = 0
        IAdd{no_unsigned_wrap} -1 1 = poison; ISub{no_unsigned_wrap} 0 1 = poison
        IMul{no_signed_wrap} 16 8 = poison; IMul{no_unsigned_wrap} 16 8 = -128
        SNegate{no_signed_wrap} -128 = poison
        UDiv -2 3 = 84; SDiv -7 2 = -3; UMod -1 10 = 5; UDiv 1 0 = UB; SDiv -128 -1 = UB
        SRem -7 3 = -1; SRem 7 -3 = 1; SRem -128 -1 = UB
        SMod -7 3 = 2; SMod 7 -3 = -2; SMod -6 3 = 0; SMod -7 -3 = -1; SMod 1 0 = UB
        BitwiseAnd 12 10 = 8; BitwiseOr 12 10 = 14; BitwiseXor 12 10 = 6; Not 5 = -6
        BitCount -3 = 7; BitReverse 6 = 96
        GL.SAbs -5 = 5; GL.SAbs -128 = -128; CL.s_abs -5 = 5; GL.SSign -9 = -1; GL.SSign 9 = 1
        GL.SMax -1 1 = 1; GL.SMin -1 1 = -1; GL.UMax -1 1 = -1; GL.UMin -1 1 = 1
        CL.s_max -1 1 = 1; CL.s_min -1 1 = -1; CL.u_max -1 1 = -1; CL.u_min -1 1 = 1
        GL.SClamp -9 -2 3 = -2; GL.SClamp 0 3 -2 = poison
        GL.UClamp -9 2 3 = 3; GL.UClamp 0 -2 3 = poison
        GL.FindILsb 12 = 2; GL.FindILsb 0 = -1
        """)
    ],
)
def test_on_bytes(op, operands, expected):
    check(applied(op, operands, "i8"), "i8", expected)


@pytest.mark.parametrize(
    ("op", "operands", "expected"),
    [
        *rows(f"""
        FAdd 1.5 2.0 = 3.5; FSub 1.5 2.0 = -0.5; FMul 1.5 2.0 = 3.0; FDiv 1.0 0.0 = {INF}
        FNegate 0.0 = -0.0; FRem -7.0 4.0 = -3.0; FRem 7.0 -4.0 = 3.0; FRem 1.0 0.0 = poison
        FMod -7.0 4.0 = 1.0; FMod 7.0 -4.0 = -1.0; FMod 7.0 4.0 = 3.0; FMod 1.0 0.0 = poison
        GL.Floor -1.5 = -2.0; GL.Ceil -1.5 = -1.0; GL.RoundEven 2.5 = 2.0; GL.Round 2.75 = 3.0
        CL.floor -1.5 = -2.0; CL.ceil -1.5 = -1.0; CL.rint 2.5 = 2.0; CL.round -2.5 = -3.0
        GL.FAbs -2.0 = 2.0; CL.fabs -0.0 = 0.0; GL.Fract -0.25 = 0.75
        GL.Sqrt 9.0 = 3.0; GL.Sqrt -0.0 = -0.0; GL.Sqrt -1.0 = poison; CL.sqrt -1.0 = {NAN}
        GL.Log 0.0 = poison; GL.Log2 -1.0 = poison; GL.InverseSqrt 0.0 = poison
        GL.Asin 1.5 = poison; GL.Acos -1.5 = poison; GL.Acosh 0.5 = poison; GL.Atanh 1.0 = poison
        GL.Pow -1.0 2.0 = poison; GL.Pow 0.0 0.0 = poison
        GL.FMax 1.0 2.0 = 2.0; GL.FMin 1.0 2.0 = 1.0; CL.fmax {NAN} 2.0 = 2.0
        CL.fmin 2.0 {NAN} = 2.0; GL.FClamp 5.0 1.0 2.0 = 2.0; GL.FClamp 5.0 2.0 1.0 = poison
        GL.Fma 4097.0 4097.0 -16785408.0 = 1.0; CL.fma 4097.0 4097.0 -16785408.0 = 1.0
        """)
    ],
)
def test_on_floats(op, operands, expected):
    check(applied(op, operands, "f32"), "f32", expected)


@pytest.mark.parametrize(
    ("op", "operands", "expected"),
    [*rows("GL.FindUMsb 0 = -1; GL.FindUMsb -1 = 31; GL.FindSMsb -1 = -1; GL.FindSMsb -9 = 3")],
)
def test_highest_bits(op, operands, expected):
    check(applied(op, operands, "i32"), "i32", expected)


def lanes(pattern):
    return f"[{', '.join('true' if bit == '1' else 'false' for bit in pattern)}]"


ORDERINGS = {
    "LessThan": "100",
    "LessThanEqual": "110",
    "GreaterThan": "001",
    "GreaterThanEqual": "011",
}
EQUALITIES = {"Equal": "010", "NotEqual": "101"}


@pytest.mark.parametrize(
    ("op", "pattern"),
    [
        *((f"I{name}", f"{bits}{bits[0]}") for name, bits in EQUALITIES.items()),
        *((f"S{name}", f"{bits}{bits[0]}") for name, bits in ORDERINGS.items()),
        *((f"U{name}", f"{bits}{bits[2]}") for name, bits in ORDERINGS.items()),
    ],
)
def test_integer_comparisons(op, pattern):
    check(applied(op, ["[0, 1, 2, -1]", "1"], BYTES), "vector<4xi1>", lanes(pattern))


@pytest.mark.parametrize(
    ("op", "pattern"),
    [
        *((f"FOrd{name}", f"{bits}0") for name, bits in (ORDERINGS | EQUALITIES).items()),
        *((f"FUnord{name}", f"{bits}1") for name, bits in (ORDERINGS | EQUALITIES).items()),
        ("Ordered", "1110"),
        ("Unordered", "0001"),
    ],
)
def test_float_comparisons(op, pattern):
    check(applied(op, [f"[0.0, 1.0, 2.0, {NAN}]", "1.0"], FLOATS), "vector<4xi1>", lanes(pattern))


@pytest.mark.parametrize(
    ("op", "pattern"), [("IsNan", "0001"), ("IsInf", "0110"), ("IsFinite", "1000")]
)
def test_float_classes(op, pattern):
    operand = f"[1.0, {INF}, 0xFF800000, {NAN}]"
    check(applied(op, [operand], FLOATS), "vector<4xi1>", lanes(pattern))


@pytest.mark.parametrize(
    ("op", "pattern"), [("And", "0001"), ("Or", "0111"), ("Equal", "1001"), ("NotEqual", "0110")]
)
def test_logic(op, pattern):
    type = "vector<4xi1>"
    check(applied(f"Logical{op}", [lanes("0011"), lanes("0101")], type), type, lanes(pattern))


CONSTANTS = [
    *(constant(f"c{n}", n, "i8") for n in (0, 1, 2, 4, 6, 8)),
    constant("m", -76, "i8"),  # 1011 0100
    constant("wide", 257, "i32"),
    constant("f", -200.75, "f32"),
    constant("bytes", "[1, -2, 3, -128]", BYTES),
    constant("halves", "-32768", "vector<2xi16>"),
    constant("most", 2147483647, "i32"),
    constant("floats", "[1.0, 2.0, 3.0, 4.0]", FLOATS),
    f"%array = spirv.Constant [dense<[1, 2]> : vector<2xi8>, dense<3> : vector<2xi8>] : {ARRAY}",
]


@pytest.mark.parametrize(
    ("statement", "result", "expected"),
    [
        ("ShiftLeftLogical %m, %c1 : i8, i8", "i8", 104),
        ("ShiftLeftLogical %m, %c1 {no_unsigned_wrap} : i8, i8", "i8", POISON),
        ("ShiftLeftLogical %c2, %c6 {no_signed_wrap} : i8, i8", "i8", POISON),
        ("ShiftLeftLogical %wide, %c8 : i32, i8", "i32", 65792),
        ("ShiftLeftLogical %m, %wide : i8, i32", "i8", POISON),
        ("ShiftRightLogical %m, %c4 : i8, i8", "i8", 11),
        ("ShiftRightArithmetic %m, %c4 : i8, i8", "i8", -5),
        ("ShiftRightArithmetic %m, %c8 : i8, i8", "i8", POISON),
        ("BitFieldUExtract %m, %c2, %c4 : i8, i8, i8", "i8", 13),
        ("BitFieldSExtract %m, %c2, %c4 : i8, i8, i8", "i8", -3),
        ("BitFieldSExtract %m, %c0, %c8 : i8, i8, i8", "i8", -76),
        ("BitFieldSExtract %m, %c8, %c0 : i8, i8, i8", "i8", 0),
        ("BitFieldUExtract %m, %c6, %c4 : i8, i8, i8", "i8", POISON),
        ("BitFieldUExtract %m, %wide, %c1 : i8, i32, i8", "i8", POISON),
        ("BitFieldInsert %m, %c6, %c4, %c2 : i8, i8, i8", "i8", -92),
        ("SConvert %m : i8 to i32", "i32", -76),
        ("UConvert %m : i8 to i32", "i32", 180),
        ("SConvert %wide : i32 to i8", "i8", 1),
        ("ConvertSToF %m : i8 to f32", "f32", -76.0),
        ("ConvertUToF %m : i8 to f32", "f32", 180.0),
        ("ConvertFToS %f : f32 to i16", "i16", -200),
        ("ConvertFToS %f : f32 to i8", "i8", POISON),
        ("ConvertFToU %f : f32 to i16", "i16", POISON),
        ("FConvert %f : f32 to bf16", "bf16", -201.0),
        ("Bitcast %wide : i32 to vector<2xi16>", "vector<2xi16>", "[257, 0]"),
        (f"Bitcast %bytes : {BYTES} to i32", "i32", "0x8003FE01"),
        (f"SDot %bytes, %bytes : {BYTES} -> i32", "i32", 1 + 4 + 9 + 128 * 128),
        (f"UDot %bytes, %bytes : {BYTES} -> i32", "i32", 1 + 254 * 254 + 9 + 128 * 128),
        (f"SUDot %bytes, %bytes : {BYTES} -> i32", "i32", 1 - 2 * 254 + 9 - 128 * 128),
        ("SDot %wide, %most, <PackedVectorFormat4x8Bit> : i32 -> i32", "i32", -2),
        (f"SDotAccSat %bytes, %bytes, %most : {BYTES} -> i32", "i32", 2**31 - 1),
        (f"UDotAccSat %bytes, %bytes, %most : {BYTES} -> i32", "i32", 2**31 - 1 + 80910),
        ("SDotAccSat %halves, %halves, %wide : vector<2xi16> -> i32", "i32", POISON),
        (
            f"VectorTimesScalar %floats, %f : ({FLOATS}, f32) -> {FLOATS}",
            FLOATS,
            "[-200.75, -401.5, -602.25, -803.0]",
        ),
        (f"CompositeExtract %array[0 : i32, 1 : i32] : {ARRAY}", "i8", 2),
        (f"CompositeExtract %array[1 : i32] : {ARRAY}", "vector<2xi8>", 3),
        (f"CompositeInsert %m, %bytes[2 : i32] : i8 into {BYTES}", BYTES, "[1, -2, -76, -128]"),
        (f"VectorExtractDynamic %bytes[%c2] : {BYTES}, i8", "i8", 3),
        (f"VectorExtractDynamic %bytes[%c4] : {BYTES}, i8", "i8", UNDEFINED_BEHAVIOUR),
        (f"VectorInsertDynamic %c0, %bytes[%c1] : {BYTES}, i8", BYTES, "[1, 0, 3, -128]"),
        (f"VectorInsertDynamic %c0, %bytes[%m] : {BYTES}, i8", BYTES, UNDEFINED_BEHAVIOUR),
        (f"EXT.ConstantCompositeReplicate [7 : i8] : {BYTES}", BYTES, 7),
    ],
)
def test_on_mixed_types(statement, result, expected):
    check([*CONSTANTS, f"%r = spirv.{statement}"], result, expected)


@pytest.mark.parametrize(
    ("op", "low", "high"),
    [
        ("IAddCarry", "[0, 5]", "[1, 0]"),
        ("ISubBorrow", "[-32, -1]", "[0, 1]"),
        ("SMulExtended", "[0, 6]", "[-1, 0]"),
        ("UMulExtended", "[0, 6]", "[15, 0]"),
    ],
)
def test_extended_arithmetic(op, low, high):
    type = "vector<2xi8>"
    pair = f"!spirv.struct<({type}, {type})>"
    lines = [constant("a", "[-16, 2]", type), constant("b", "[16, 3]", type)]
    lines.append(f"%s = spirv.{op} %a, %b : {pair}")
    for member, expected in enumerate((low, high)):
        check([*lines, f"%r = spirv.CompositeExtract %s[{member} : i32] : {pair}"], type, expected)


@pytest.mark.parametrize(
    ("op", "operands", "type", "assumption", "expected"),
    [
        ("IAdd {no_signed_wrap}", [127, 1], "i8", "overflow-is-poison", UNDEFINED_BEHAVIOUR),
        ("IAdd {no_signed_wrap}", [126, 1], "i8", "overflow-is-poison", 127),
        ("SRem", [-7, 3], "i8", "core-remainder", POISON),
        ("SMod", [7, -3], "i8", "core-remainder", POISON),
        ("SRem", [7, 3], "i8", "core-remainder", 1),
    ],
)
def test_without_an_assumption(op, operands, type, assumption, expected):
    check(applied(op, operands, type), type, expected, **without(assumption))


@pytest.mark.parametrize(
    ("op", "operands", "results", "options"),
    [
        ("GL.Round", [2.5], [2.0, 3.0], {}),
        ("GL.FMax", [NAN, 2.0], [NAN, 2.0], {}),
        ("GL.FMin", [0.0, -0.0], [0.0, -0.0], {}),
        ("GL.Fma", [4097.0, 4097.0, -16785408.0], [0.0, 1.0], without("fused-fma")),
    ],
)
def test_a_choice_is_offered_by_a_source_and_owed_by_a_target(op, operands, results, options):
    free = function("f32", *applied(op, operands, "f32"))
    assert decide(free, free, **options).verdict == "proved"
    for result in results:
        fixed = function("f32", constant("r", result, "f32"))
        assert decide(fixed, free, **options).verdict == "refuted"
        assert decide(free, fixed, **options).verdict in ("proved", "tested")
    assert decide(free, function("f32", constant("r", 7.0, "f32")), **options).verdict == "refuted"


def test_dot():
    dot = function("f32", *applied("Dot", ["[1.0, 2.0, 3.0, 4.0]", 2.0], FLOATS, " -> f32"))
    assert decide(dot, function("f32", constant("r", 20.0, "f32"))).verdict == "proved"
    assert decide(dot, function("f32", constant("r", 21.0, "f32"))).verdict == "refuted"


def test_dot_has_no_fixed_order():
    arguments = f"%a: {FLOATS}, %b: {FLOATS}"
    dot = function("f32", f"%r = spirv.Dot %a, %b : {FLOATS} -> f32", arguments=arguments)
    chain = function(
        "f32",
        f"%p = spirv.FMul %a, %b : {FLOATS}",
        *(f"%p{n} = spirv.CompositeExtract %p[{n} : i32] : {FLOATS}" for n in range(4)),
        "%s = spirv.FAdd %p0, %p1 : f32",
        "%t = spirv.FAdd %s, %p2 : f32",
        "%r = spirv.FAdd %t, %p3 : f32",
        arguments=arguments,
    )
    strict = without("reduction-order")
    assert decide(dot, chain).verdict == "proved"
    assert decide(dot, dot, **strict).verdict == "proved"
    assert decide(chain, dot).verdict == "tested"
    assert decide(chain, dot, **strict).verdict == "refuted"


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("BitwiseAnd %undef, %c0 : i8", 0),
        ("BitwiseAnd %poison, %c0 : i8", POISON),
        ("Select %true, %c1, %poison : i1, i8", 1),
        ("Select %true, %poison, %c1 : i1, i8", POISON),
        ("UDiv %c1, %undef : i8", UNDEFINED_BEHAVIOUR),
        ("UDiv %c1, %poison : i8", UNDEFINED_BEHAVIOUR),
        (f"VectorExtractDynamic %bytes[%poison] : {BYTES}, i8", UNDEFINED_BEHAVIOUR),
    ],
)
def test_poison_and_undefined_operands(statement, expected):
    lines = [
        "%undef = spirv.Undef : i8",
        "%poison = ub.poison : i8",
        constant("true", "true", "i1"),
    ]
    check([*CONSTANTS, *lines, f"%r = spirv.{statement}"], "i8", expected)


def test_a_poison_operand_may_overflow():
    lines = ["%p = ub.poison : f32", "%r = spirv.ConvertFToS %p : f32 to i8"]
    check(lines, "i8", POISON)
    check(lines, "i8", UNDEFINED_BEHAVIOUR, **without("overflow-is-poison"))


POINTER, BYTE_POINTER = (f"!spirv.ptr<{type}, Function>" for type in (ARRAY, "i8"))


def element(name, indices):
    return f"%{name} = spirv.AccessChain %v[{indices}] : {POINTER}, i8, i8 -> {BYTE_POINTER}"


@pytest.mark.parametrize(
    ("initial", "indices", "expected"),
    [
        ("init(%array)", "%c0, %c1", 2),
        ("init(%array)", "%c1, %c0", -76),
        ("init(%array)", "%c1, %c1", 3),
        ("init(%array)", "%c0, %c2", UNDEFINED_BEHAVIOUR),
        ("", "%c1, %c0", -76),
    ],
)
def test_a_load_after_a_store(initial, indices, expected):
    lines = [
        f"%v = spirv.Variable {initial} : {POINTER}",
        element("from", indices),
        element("to", "%c1, %c0"),
        'spirv.Store "Function" %to, %m : i8',
        '%r = spirv.Load "Function" %from : i8',
    ]
    check([*CONSTANTS, *lines], "i8", expected)


def test_a_store_at_a_dynamic_index_is_an_insert():
    arguments, pointer = f"%a: {BYTES}, %x: i8, %i: i32", f"!spirv.ptr<{BYTES}, Function>"
    insert = f"%r = spirv.VectorInsertDynamic %x, %a[%i] : {BYTES}, i32"
    store = [
        f"%v = spirv.Variable : {pointer}",
        f'spirv.Store "Function" %v, %a : {BYTES}',
        f"%p = spirv.AccessChain %v[%i] : {pointer}, i32",
        'spirv.Store "Function" %p, %x : i8',
        f'%r = spirv.Load "Function" %v : {BYTES}',
    ]
    source = function(BYTES, insert, arguments=arguments)
    target = function(BYTES, *store, arguments=arguments)
    assert decide(source, target, **without("index-in-range")).verdict == "proved"
    del store[3]
    assert decide(source, function(BYTES, *store, arguments=arguments)).verdict == "refuted"


def test_an_unwritten_variable_holds_any_one_value():
    variable = f"%p = spirv.Variable : {BYTE_POINTER}"
    load = '%{} = spirv.Load "Function" %p : i8'.format
    zero = function("i8", constant("r", 0, "i8"))
    assert decide(zero, function("i8", variable, load("r"))).verdict == "refuted"
    assert decide(function("i8", variable, load("r")), zero).verdict == "proved"
    twice = function("i8", variable, load("a"), load("b"), "%r = spirv.ISub %a, %b : i8")
    assert decide(zero, twice).verdict == "proved"


def test_a_pointer_in_a_signature_points_to_anything():
    arguments = f"%p: {BYTE_POINTER}"
    text = function("i8", '%r = spirv.Load "Function" %p : i8', arguments=arguments)
    assert decide(text, text).verdict == "proved"
    zero = function("i8", constant("r", 0, "i8"), arguments=arguments)
    assert decide(text, zero).verdict == "refuted"


@pytest.mark.parametrize("op", ["tensor.from_elements", "tensor.splat"])
def test_a_pointer_in_a_tensor_is_unsupported(op):
    lines = f"%p = spirv.Variable : {BYTE_POINTER}", f"%t = {op} %p : tensor<1x{BYTE_POINTER}>"
    text = function("i8", *lines, constant("r", 1, "i8"))
    assert decide(text, text).unsupported == ("a tensor of pointers",)


def test_a_pointer_that_outlives_its_variable_is_not_proved():
    pointer = "!spirv.ptr<i32, Function>"
    target = f"""spirv.func @f(%a: i32) -> i32 "None" {{
      %p = spirv.FunctionCall @g(%a) : (i32) -> {pointer}
      %r = spirv.Load "Function" %p : i32
      spirv.ReturnValue %r : i32
    }}
    spirv.func @g(%a: i32) -> {pointer} "None" {{
      %p = spirv.Variable : {pointer}
      spirv.Store "Function" %p, %a : i32
      spirv.ReturnValue %p : {pointer}
    }}"""
    outcome = decide("func.func @f(%a: i32) -> i32 { return %a : i32 }", target)
    assert outcome.reason.endswith("an access to freed memory")
