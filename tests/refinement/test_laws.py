"""The laws that follow from "an assumption never filters inputs", on seeded random pairs."""

import random

import pytest
from refinement.test_assumptions import CALLEES, NEEDED, NOT_EXCUSED, SHADER
from refinement.test_no_filtering import CASES
from support.helpers import decide
from support.refinement_pairs import function, split_types

import verify

PAIRS = [case[1:] for case in (*NEEDED, *NOT_EXCUSED, *CASES)]
CAPABILITIES = ["Float16", "BFloat16TypeKHR", "Int8", "Int16", "Int64", "Float64"]
CONSTANTS = {
    "index": [0, 9, -1, 2**31, 2**32 + 1, 2654435761],
    "i32": [0, -1, 2**31 - 1],
    "f32": [0.0, -1.0, "0x7F800000", 1.0e30],
}
FAST = "fastmath<fast>"
DEAD_OPS = [  # The result's type, and an op in which {type} is any earlier value of that type.
    *(("index", f"arith.{op} {{index}}, {{index}} : index") for op in ("muli", "shrui", "maxui")),
    ("index", "arith.addi {index}, {index} overflow<nsw, nuw> : index"),
    ("index", "arith.index_castui {i32} : i32 to index"),
    ("index", "index.sizeof {{}} // : index"),
    ("i1", "arith.cmpi ult, {index}, {index} : index"),
    ("i8", "arith.trunci {i32} : i32 to i8"),
    ("i32", "cast {index} : index to i32"),
    ("i64", "cast {index} : index to i64"),
    ("i32", "spirv.Constant 1 : i32"),
    ("i32", "spirv.Undef : i32"),
    ("i32", "ub.poison : i32"),
    ("i32", "arith.xori {i32}, {i32} : i32"),
    ("i32", "arith.fptosi {f32} : f32 to i32"),
    ("f16", "arith.truncf {f32} : f32 to f16"),
    *(("f32", f"math.{op} {{f32}} : f32") for op in ("sqrt", "log", "acos")),
    *(("f32", f"arith.{op} {{f32}}, {{f32}} : f32") for op in ("remf", "maximumf")),
    *(("f32", f"arith.{op} {{f32}}, {{f32}} {FAST} : f32") for op in ("addf", "mulf")),
    ("f32", "call @root({f32}) : (f32) -> f32"),
    ("f32", "vector.reduction <add>, {vector<4xf32>} : vector<4xf32> into f32"),
    ("f32", "vector.extract {vector<4xf32>}[{index}] : f32 from vector<4xf32>"),
    ("vector<4xf32>", "vector.broadcast {f32} : f32 to vector<4xf32>"),
]


class Earlier(dict):
    """Names by their type. Formatting picks one."""

    def __init__(self, draw):
        self.draw = draw

    def __getitem__(self, type):
        return self.draw.choice(super().__getitem__(type))


def dead_code(draw, signature):
    earlier, lines = Earlier(draw), []

    def add(type, op):
        earlier.setdefault(type, []).append(f"%dead{len(lines)}")
        lines.append(f"%dead{len(lines)} = {op};")

    for name, type in zip("abcdef", split_types(signature.partition("->")[0]), strict=False):
        earlier.setdefault(type, []).extend([f"%{name}"] * 3)
    for type, values in CONSTANTS.items():
        add(type, f"arith.constant {draw.choice(values):} : {type}".replace("1e+30", "1.0e30"))
    add("vector<4xf32>", "arith.constant dense<0.1> : vector<4xf32>")
    for type, op in draw.choices(DEAD_OPS, k=10):
        add(type, op.format_map(earlier))
    return "".join(lines)


def environment(draw):
    listed = ", ".join(["Shader", *draw.sample(CAPABILITIES, draw.randrange(4))])
    return draw.choice(["", SHADER, SHADER.replace("Shader", listed)])


def texts(pair, ours, theirs, dead=""):
    signature, source, target = pair
    before, _, after = signature.partition("=>")
    return (
        function(before, dead + source, CALLEES, ours),
        function(after or before, target, CALLEES, theirs),
    )


def judged(source, target):
    found = decide(source, target, timeout=60, minimal=False)
    return found.verdict, found.witness.get("index_width")


each_seed = pytest.mark.parametrize("seed", range(len(PAIRS)))


@each_seed
def test_dead_code_changes_no_verdict_and_no_index_width(seed):
    draw, pair = random.Random(seed), PAIRS[seed]
    environments = [environment(draw)] * 2
    alone = judged(*texts(pair, *environments))
    for _ in range(2):
        assert judged(*texts(pair, *environments, dead_code(draw, pair[0]))) == alone


@each_seed
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_pair_and_a_callable_agree(seed):
    draw = random.Random(seed)
    source, target = texts(PAIRS[seed], environment(draw), environment(draw))
    if "call @" not in source:
        source, target = (text.replace(CALLEES, "") for text in (source, target))
    flags = {"timeout": 60, "target": draw.choice([None, "shader", "shader-full"])}
    reports = verify.check(source, target, **flags), verify.check(source, lambda _: target, **flags)
    as_pair, called = (next(x for x in each.results if x["function"] == "f") for each in reports)
    assert called["verdict"] in (as_pair["verdict"], "declined")


@each_seed
def test_the_environment_of_the_target_changes_no_verdict(seed):
    draw, pair = random.Random(seed), PAIRS[seed]
    ours = draw.choice(["", SHADER.replace("Shader", "Shader, Float16, BFloat16TypeKHR")])
    assert judged(*texts(pair, ours, SHADER)) == judged(*texts(pair, ours, ours))
