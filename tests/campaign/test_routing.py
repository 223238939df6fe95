"""What a campaign learns from the compiler's output, and where it then sends its programs."""

from collections import Counter
from random import Random

from support.helpers import mlir_opt

import verify
from strategies.generation import generate
from verify.campaign.effects import Effects, effect
from verify.campaign.routing import route
from verify.campaign.specimens import Specimen
from verify.decide.result import Result
from verify.dialects.table import standard_table
from verify.tools.mlir_opt.pipelines import full_conversion

CONVERSION, EXPAND = full_conversion(22), "--math-expand-ops"


def specimens(*arguments, **named):
    return list(map(Specimen.generated, generate(*arguments, **named)))


def learned(passes, rewritten):
    effects = Effects({})
    for _ in range(200):
        effects.add(passes, rewritten)
    return effects


def sent_to(passes, op, effects):
    cases, tool = specimens(0, 100, ops=[op]), verify.Tool(mlir_opt())
    cases[0] = cases[0]._replace(wish=passes)
    rounds = (route(cases, tool, 0, effects, Random(seed)) for seed in range(30))
    return Counter(each[0] for routed in rounds for each in routed)[passes]


def test_an_op_that_conversions_leave_is_still_converted_but_seldom():
    effects = learned(CONVERSION, {"tensor.splat": False, "arith.addi": True})
    assert (
        0
        < 5 * sent_to(CONVERSION, "tensor.splat", effects)
        < sent_to(CONVERSION, "arith.addi", effects)
    )
    assert effects.inert() == {"tensor.splat"}


def test_a_conversion_has_not_rewritten_an_op_of_a_dialect_that_it_ignores():
    specimen = Specimen("", ("arith.addi", "tensor.splat"), ())
    ops = "spirv.IAdd", "tensor.splat", "func.return"
    result = Result("proved", passes="--convert-arith-to-spirv", target_ops=ops, changed=True)
    seen = effect(specimen, result, standard_table(), 22)
    assert seen == {"any": True, "arith.addi": True, "tensor.splat": False}


def test_a_pass_gets_more_of_the_ops_that_it_rewrites():
    effects = learned(EXPAND, {"math.ceil": True, "math.absf": False})
    assert 0 < 3 * sent_to(EXPAND, "math.absf", effects) < sent_to(EXPAND, "math.ceil", effects)


def test_folding_counts_as_a_rewrite_only_for_canonicalize():
    case = next(c for c in specimens(0, 30, ops=["math.ceil"]) if len(c.ops) == 1)

    def rewritten(passes, *ops):
        return effect(case, Result("proved", passes=passes, target_ops=ops), standard_table(), 22)[
            "math.ceil"
        ]

    assert rewritten("--canonicalize", "arith.constant", "func.return")
    assert not rewritten(EXPAND, "arith.constant", "func.return")
    assert not rewritten(EXPAND, "math.ceil", "func.return")
    assert rewritten(EXPAND, "arith.fptosi", "arith.sitofp", "func.return")


def test_an_op_that_is_only_written_as_another_is_not_rewritten():
    [case] = specimens(0, 1, ops=["vector.splat"])
    result = Result("proved", passes="--cse", target_ops=("vector.broadcast", "func.return"))
    assert not effect(case, result, standard_table(), 22)["vector.splat"]


def test_a_program_that_passes_leave_unchanged_goes_on_and_counts_once():
    report = verify.fuzz(verify.Tool(mlir_opt()), ops=["arith.maxsi", "arith.minui"], examples=40)
    pipelines = report.document["coverage"]["pipelines"]
    assert sum(sum(counts.values()) for counts in pipelines.values()) == 40
    assert report.document["changed"] >= 28


def test_loops_buffers_and_kernels_get_their_own_conversions_and_passes():
    tool = verify.Tool(mlir_opt())

    def routed(op):
        cases = specimens(0, 30, ops=[op])
        rounds = (route(cases, tool, 0, Effects({}), Random(seed)) for seed in range(40))
        return " ".join(passes for routes in rounds for each in routes for passes in each)

    assert "--convert-scf-to-spirv" in routed("scf.for")
    assert "--convert-vector-to-scf" in routed("vector.transfer_read")
    assert "--convert-gpu-to-spirv" in routed("gpu")


def test_a_variant_with_only_constants_or_no_value_at_all_has_a_route():
    bare = [Specimen("", (), ("i32",)), Specimen("", ("scf.execute_region",), ())]
    cases = [*bare, *specimens(0, 5, ops=["scf.for"])]
    cases[-1] = cases[-1]._replace(wish="--convert-scf-to-cf")
    assert all(route(cases, verify.Tool(mlir_opt()), 0, Effects({}), Random(0)))


def test_what_the_tool_respells_as_it_reads_is_not_changed_by_its_passes():
    tool = verify.Tool(mlir_opt(), "--symbol-dce")
    document = verify.fuzz(tool, ops=["affine.apply"], examples=60).document
    assert (sum(document["counts"].values()), document["changed"]) == (60, 0)
