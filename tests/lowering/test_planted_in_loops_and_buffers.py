"""Bugs planted in the patterns for loops and buffers, most after MLIR's own: fuzzing finds each."""

from dataclasses import replace

import pytest

import verify
from strategies.generation import generate
from verify.decide.judge import decide_all
from verify.decide.settings import Settings
from verify.dialects.table import standard_table
from verify.lowering import slots
from verify.lowering.patterns import standard_patterns
from verify.lowering.structure import counted
from verify.refinement.refines import Options
from verify.rewriters.program import Program


def given(name, change):
    """The standard pattern, on an op and operands that `change` has altered."""

    @verify.pattern(name)
    def lower(op, *operands, emit):
        return standard_patterns()[name](*change(op, *operands, emit=emit), emit=emit)

    return lower


def with_attribute(op, **attributes):
    return replace(op, attributes={**op.attributes, **attributes})


@verify.pattern("scf.for")
def inclusive(op, *operands, emit):
    def body(counter, *carried):
        return emit.run(op.regions[0], emit.resize(counter, op.operands[0].type), *carried)

    bounds = [emit.signed(bound, op.operands[0].type) for bound in operands[:3]]
    return counted(emit, bounds, operands[3:], body, "SLessThanEqual")


@verify.pattern("memref.store")
def never_cleared(op, value, buffer, *index, emit):
    slots.store(emit, value, buffer, index)
    emit.ops[:] = [each for each in emit.ops if each.name != "spirv.AtomicAnd"]
    return []


def without_offset(op, buffer, *index, emit):
    return op, replace(buffer, offset=0), *index


def all_lanes(op, *operands, emit):
    *addressing, mask, vector = operands
    return op, *addressing, emit.constant(mask.type, 1), vector


def unsigned_kind(op, *operands, emit):
    kind = {"maxs": "maxu", "mins": "minu"}.get(op["kind"], op["kind"])
    return with_attribute(op, kind=kind), *operands


BUGS = {
    "for: one trip too many": inclusive,
    "if: arms swapped": given(
        "scf.if", lambda op, c, emit: (replace(op, regions=op.regions[::-1]), c)
    ),
    "cond_br: edges swapped": verify.pattern("cf.cond_br")(lambda op, c, emit: [c]),
    "load: offset lost": given("memref.load", without_offset),
    "store: packed bits never cleared": never_cleared,
    "vector store: lanes reversed": given(
        "vector.store",
        lambda op, v, *rest, emit: (op, emit.gather(v.type, emit.lanes(v)[::-1]), *rest),
    ),
    "atomic: signedness lost": given("memref.atomic_rmw", unsigned_kind),
    "masked store: mask ignored": given("vector.maskedstore", all_lanes),
}


@pytest.mark.parametrize("bug", BUGS.values(), ids=BUGS.keys())
def test_generated_programs_refute_it(bug):
    """Samples find them, so the short limit holds on any machine."""
    settings = Settings(options=Options(timeout=0.05, minimal=False))
    texts = (case.text for seed in range(30) for case in generate(seed, 10, ops=bug.ops))
    programs = (Program.read(text, standard_table()) for text in texts)

    def is_refuted(program, patterns):
        [result] = decide_all([program], verify.BuiltIn(patterns), settings)
        return result.verdict == "refuted"

    found = next(program for program in programs if is_refuted(program, [bug]))
    assert not is_refuted(found, [])
