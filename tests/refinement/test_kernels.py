"""Kernels: ids, the interface of a shader, and work that moves between invocations."""

import pytest
from support.kernel_pairs import bound, dispatch, kernel, outcome

import verify
from verify.refinement.assumptions import ASSUMPTIONS

COPY = "%v = memref.load %a[%i] : M; memref.store %v, %o[%i] : M"
BY_THREAD = f"%i = gpu.thread_id x; {COPY}"
MIRRORED = f"%t = gpu.thread_id x; %i = arith.subi %c3, %t : index; {COPY}"
HALVED = f"%t = gpu.thread_id x; %i = arith.divui %t, %c2 : index; {COPY}"
BUFFER = "!spirv.ptr<!spirv.struct<(!spirv.array<8 x i32, stride=4> [0])>, StorageBuffer>"
IDS = "!spirv.ptr<vector<3xi32>, Input>"


def shader(source=0, target=1, built_in="LocalInvocationId", mode='"LocalSize", 4, 1, 1'):
    """`BY_THREAD` after ABI lowering, with names that mislead."""
    element = f"{BUFFER}, i32, i32 -> !spirv.ptr<i32, StorageBuffer>"
    return f"""spirv.module Logical GLSL450 {{
      spirv.GlobalVariable @WorkgroupId built_in("{built_in}") : {IDS}
      spirv.GlobalVariable @f_arg_1 bind(0, {source}) : {BUFFER}
      spirv.GlobalVariable @f_arg_0 bind(0, {target}) : {BUFFER}
      spirv.func @f() "None" {{
        %zero = spirv.Constant 0 : i32
        %p = spirv.mlir.addressof @WorkgroupId : {IDS}
        %ids = spirv.Load "Input" %p : vector<3xi32>
        %i = spirv.CompositeExtract %ids[0 : i32] : vector<3xi32>
        %a = spirv.mlir.addressof @f_arg_1 : {BUFFER}
        %o = spirv.mlir.addressof @f_arg_0 : {BUFFER}
        %from = spirv.AccessChain %a[%zero, %i] : {element}
        %to = spirv.AccessChain %o[%zero, %i] : {element}
        %v = spirv.Load "StorageBuffer" %from : i32
        spirv.Store "StorageBuffer" %to, %v : i32
        spirv.Return
      }}
      spirv.EntryPoint "GLCompute" @f, @WorkgroupId
      spirv.ExecutionMode @f {mode}
    }}"""


def test_a_proof_lists_race_free_and_needs_it():
    found = outcome(kernel(BY_THREAD), shader())
    assert found.verdict == "proved"
    assert "race-free" in found.assumptions
    others = frozenset(ASSUMPTIONS) - {"race-free"}
    assert outcome(kernel(BY_THREAD), shader(), assumptions=others).verdict == "tested"


@pytest.mark.parametrize(
    "target", [shader(1, 0), shader(0, 2), shader(2, 1), shader(built_in="WorkgroupId")]
)
def test_the_interface_goes_by_binding_and_built_in(target):
    found = outcome(kernel(BY_THREAD), target)
    assert found.verdict == "refuted"
    assert found.witness["invocation"]["block_dim"] == [4, 1, 1]


@pytest.mark.parametrize(
    ("size", "side", "thread"), [("2, 1, 1", "source", [2, 0, 0]), ("4, 2, 1", "target", [0, 1, 0])]
)
def test_another_local_size_has_an_invocation_of_its_own(size, side, thread):
    found = outcome(kernel(BY_THREAD), shader(mode=f'"LocalSize", {size}'))
    assert found.verdict == "refuted"
    assert f"only the {side}" in found.reason
    assert found.witness["invocation"]["thread_id"] == thread


def test_a_mode_that_changes_floats_has_no_model():
    assert outcome(kernel(BY_THREAD), shader(mode='"RoundingModeRTZ", 32')).verdict == "unsupported"


@pytest.mark.parametrize(
    ("ids", "size", "always"),
    [
        ("%x = gpu.thread_id y; %y = gpu.block_dim y", "", True),
        ("%x = gpu.block_id z; %y = gpu.grid_dim z", "", True),
        ("%x = gpu.lane_id; %y = gpu.subgroup_size : index", "", True),
        ("%x = gpu.thread_id x; %y = arith.constant 3 : index", "3, 1, 1", True),
        ("%x = gpu.thread_id x; %y = arith.constant 2 : index", "3, 1, 1", False),
        ("%x = gpu.thread_id x upper_bound 5; %y = arith.constant 5 : index", "", True),
        ("%x = gpu.thread_id x upper_bound 5; %y = arith.constant 4 : index", "", False),
        ("%x = gpu.global_id x; %y = arith.constant 0x100000000 : index", "4, 1, 1", True),
        ("%x = gpu.global_id x; %y = arith.constant 0xFFFFFFFF : index", "4, 1, 1", False),
        ("%x = gpu.thread_id x; %y = gpu.block_dim y", "", False),
    ],
)
def test_what_is_known_of_ids(ids, size, always):
    start = f"{ids}; %less = arith.cmpi ult, %x, %y : index; %v = arith.extui %less : i1 to i32"
    sides = (kernel(f"{start}; memref.store {v}, %o[%c0] : M", size) for v in ("%v", "%k1"))
    assert outcome(*sides).verdict == ("proved" if always else "refuted")


@pytest.mark.parametrize(("limit", "verdict"), [(4, "proved"), (3, "refuted")])
def test_a_target_must_earn_its_upper_bound(limit, verdict):
    target = kernel(BY_THREAD.replace(" x;", f" x upper_bound {limit};"))
    assert outcome(kernel(BY_THREAD), target).verdict == verdict


@pytest.mark.parametrize(
    ("target", "verdict"),
    [
        (kernel(MIRRORED), "proved"),
        (kernel(HALVED), "refuted"),
        (kernel(f"%i = gpu.block_id x; {COPY}", "1, 1, 1", "4, 1, 1"), "proved"),
        (kernel(f"%i = gpu.block_id x; {COPY}", "1, 1, 1", "3, 1, 1"), "refuted"),
        (kernel(BY_THREAD, "3, 1, 1"), "refuted"),
    ],
)
def test_a_small_grid_is_run_in_full(target, verdict):
    assert outcome(kernel(BY_THREAD, count="1, 1, 1"), target).verdict == verdict


def test_moved_work_on_an_open_grid_is_not_refuted():
    backwards = "%t = gpu.thread_id x; %n = gpu.block_dim x; %u = arith.subi %n, %t : index"
    target = kernel(f"{backwards}; %i = arith.subi %u, %c1 : index; {COPY}", "")
    assert outcome(kernel(BY_THREAD, ""), target).verdict == "unsupported"


def test_every_invocation_counts_where_atomics_are():
    add = "memref.atomic_rmw addi %k{}, %o[%c0] : (i32, M) -> i32".format
    source = kernel(add(1), "4, 1, 1", "1, 1, 1")
    assert outcome(source, kernel(add(2), "2, 1, 1", "1, 1, 1")).verdict == "proved"
    assert outcome(source, kernel(add(1), "2, 1, 1", "1, 1, 1")).verdict == "refuted"


def test_a_forall_over_threads_runs_once():
    add = "memref.atomic_rmw addi %k1, %o[%i] : (i32, M) -> i32"
    source = f"scf.forall (%i) in (4) {{ {add} }} {{mapping = [#gpu.thread<x>]}}"
    sides = (kernel(body, count="1, 1, 1") for body in (source, f"%i = gpu.thread_id x; {add}"))
    assert outcome(*sides).verdict == "proved"


def test_a_computed_count_does_not_pass_for_a_static_one():
    store = f"""%o = {bound(1, "M")}; %i = hal.interface.workgroup.id[0] : index;
        memref.store %k1, %o[%i] : M"""
    source = dispatch(f"{store}; iree_codegen.workgroup_count_hint(2)")
    hint = "%n = arith.subi %c2, %c1 : index; iree_codegen.workgroup_count_hint(%n)"
    assert outcome(source, dispatch(f"{store}; {hint}")).verdict == "unsupported"


def test_attributions_start_unwritten_and_are_not_observed():
    memory = "workgroup(%w: memref<4xi32, 3>) private(%p: memref<i32, 5>)"
    through = """%i = gpu.thread_id x; %v = memref.load %a[%i] : M;
        memref.store %v, %w[%i] : memref<4xi32, 3>; %x = memref.load %w[%i] : memref<4xi32, 3>;
        memref.store %x, %p[] : memref<i32, 5>; %y = memref.load %p[] : memref<i32, 5>;
        memref.store %y, %o[%i] : M"""
    assert outcome(kernel(BY_THREAD), kernel(through, memory=memory)).verdict == "proved"
    unwritten = through.replace("memref.store %x, %p[] : memref<i32, 5>", "")
    assert outcome(kernel(BY_THREAD), kernel(unwritten, memory=memory)).verdict == "refuted"


@pytest.mark.parametrize(
    "op",
    [
        "gpu.barrier",
        "%s, %ok = gpu.shuffle xor %v, %k1, %k4 : i32",
        "%s = gpu.subgroup_reduce add %v : (i32) -> i32",
        "%s = gpu.all_reduce add %v uniform {} : (i32) -> i32",
    ],
)
def test_what_needs_other_invocations_is_named(op):
    text = kernel(f"{BY_THREAD}; {op}")
    assert outcome(text, text).unsupported == (op.partition("= ")[2].partition(" ")[0] or op,)


@pytest.mark.parametrize("more", ["", "=use-64bit-index", " --spirv-lower-abi-attrs"])
def test_a_real_conversion_is_proved(more, tmp_path):
    abi = "spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>"
    text = kernel(f"%i = gpu.global_id x; {COPY}", "").replace("{}", f"{{{abi}}}")
    (tmp_path / "k.mlir").write_text(text)
    tool = verify.Tool("mlir-opt-22", f"--convert-gpu-to-spirv{more}")
    [result] = verify.check(tmp_path / "k.mlir", tool, target="shader-full").results
    assert result["verdict"] == "proved"


def test_local_sizes_that_disagree_are_a_gap():
    twice = shader(mode='"LocalSize", 4, 1, 1\nspirv.ExecutionMode @f "LocalSize", 2, 1, 1')
    assert outcome(kernel(BY_THREAD), twice).unsupported == ("LocalSize modes that disagree",)


def test_a_count_that_is_computed_otherwise_is_a_gap():
    def counted(divisor):
        body = f"%o = {bound(1, 'M')}; %i = gpu.thread_id x; memref.store %k1, %o[%i] : M"
        return f"""{dispatch(body)}
        iree_codegen.dispatch_config @f workgroup_size = [4, 1, 1] {{
        ^bb0(%n: index):
          %c1 = arith.constant 1 : index
          %x = affine.apply affine_map<()[s0] -> (s0 {divisor})>()[%n]
          iree_codegen.yield %x, %c1, %c1 : index, index, index
        }}"""

    assert outcome(counted("ceildiv 4"), counted("ceildiv 4")).verdict == "proved"
    found = outcome(counted("ceildiv 4"), counted("floordiv 4"))
    assert found.unsupported == ("a change in how the count of workgroups is computed",)
