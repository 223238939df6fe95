"""Bugs planted in the splat and slice patterns: fuzzing finds each, and shrinks it to one op."""

import pytest
from support.helpers import decide, first_function

import verify
from strategies.enumeration import space
from verify.ir.types import F16, I1, I8, ComplexType, VectorType, element_of, lane_count, shape_of
from verify.lowering.patterns import standard_patterns

SLICE, BROADCAST, TENSOR_SPLAT = "vector.extract_strided_slice", "vector.broadcast", "tensor.splat"


def planted(name, when, wrong):
    """The standard pattern, except that `wrong` lowers the ops for which `when` holds."""

    @verify.pattern(name)
    def lower(op, *operands, emit):
        chosen = wrong if when(op) else standard_patterns()[name]
        return chosen(op, *operands, emit=emit)

    return lower


def always(op):
    return True


def in_slice(change, when=always):
    """`change` maps the right lane numbers to wrong ones."""

    def wrong(op, source, emit):
        [offset], [size], length = op["offsets"], op["sizes"], lane_count(source.type)
        lanes = change(list(range(offset, offset + size)))
        return emit.vector_shuffle(source, source, [lane % length for lane in lanes])

    return planted(
        SLICE, lambda op: len(op["sizes"]) == len(shape_of(op.type)) == 1 and when(op), wrong
    )


def in_splat(change, when=always):
    """`change` maps the right scalars to wrong ones."""

    def wrong(op, scalar, emit):
        return emit.composite_construct(change([scalar] * lane_count(op.type), emit))

    return planted(BROADCAST, lambda op: op.operands[0].type == op.type.element and when(op), wrong)


def in_tensor_splat(change, when=always):
    def wrong(op, element, *sizes, emit):
        right = standard_patterns()[TENSOR_SPLAT](op, element, emit=emit)
        return emit.gather(right.type, change(emit.lanes(right), emit))

    return planted(TENSOR_SPLAT, when, wrong)


def last_is_zero(lanes, emit):
    return [*lanes[:-1], emit.constant(lanes[0].type, 0)]


def first_is_undefined(lanes, emit):
    return [emit.create("Undef", (), lanes[0].type), *lanes[1:]]


def plus_zero(lanes, emit):
    return [emit.op("FAdd", lane, 0.0) for lane in lanes]


def holds(kind):
    return lambda op: isinstance(op.type.element, kind)


BUGS = {
    "slice: offset off by one": in_slice(lambda lanes: [lane + 1 for lane in lanes]),
    "slice: offset ignored": in_slice(lambda lanes: range(len(lanes))),
    "slice: lanes reversed": in_slice(reversed),
    "slice: last lane repeats the first": in_slice(lambda lanes: lanes[:-1] + lanes[:1]),
    "slice: one lane is always lane 0": in_slice(lambda lanes: [0], lambda op: op["sizes"] == (1,)),
    "slice: wrong only for three lanes of f16": in_slice(
        reversed, lambda op: op.type == VectorType((3,), F16)
    ),
    "splat: last lane is zero": in_splat(last_is_zero),
    "splat: first lane is undefined": in_splat(first_is_undefined),
    "splat: loses the sign of zero": in_splat(plus_zero, lambda op: str(op.type.element) == "f32"),
    "splat: wrong only for booleans": in_splat(last_is_zero, lambda op: op.type.element == I1),
    "tensor splat: last element is zero": in_tensor_splat(last_is_zero),
    "tensor splat: complex parts swapped": in_tensor_splat(
        lambda lanes, emit: lanes[::-1], holds(ComplexType)
    ),
    "tensor splat: a vector's first lane everywhere": in_tensor_splat(
        lambda lanes, emit: lanes[:1] * len(lanes), holds(VectorType)
    ),
}


@pytest.mark.parametrize("bug", BUGS.values(), ids=BUGS.keys())
def test_fuzzing_finds_it_and_shrinks_it_to_one_op(bug):
    rewriter = verify.BuiltIn([bug])
    reports = (verify.fuzz(rewriter, ops=bug.ops, examples=60, seed=seed) for seed in range(30))
    findings = next((report.findings for report in reports if report.findings), [])
    assert findings
    for finding in findings:
        assert finding["verdict"] == "refuted"
        *ops, _ = first_function(finding["source"]).function.body.entry.ops
        assert tuple(op.name for op in ops) == bug.ops


def test_enumeration_finds_a_bug_in_a_single_combination():
    def when(op):
        source = op.operands[0].type
        place = shape_of(source), op["offsets"], op["sizes"], element_of(source)
        return place == ((13,), (6,), (5,), I8)

    rewriter = verify.BuiltIn([in_slice(reversed, when)])
    bytes_only = (point for point in space(SLICE, ["kernel"]).cases() if point.element == "i8")
    [wrong] = [p for p in bytes_only if decide(p.text, rewriter(p.text)).verdict != "proved"]
    assert "offsets = [6], sizes = [5]" in wrong.text
    assert wrong.shape == "13"
