"""Witnesses with loops, buffers and kernels, run for real."""

import subprocess

import pytest
from support.helpers import decide, first_function, mlir_opt

import verify
from verify.dialects.table import standard_table
from verify.execution.confirm import confirm
from verify.ir.text.reader import read
from verify.tools.process import ToolError
from verify.tools.vulkan import running as vulkan

ENVIRONMENT = (
    "spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader],"
    " [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>"
)
MAPPED = "--map-memref-spirv-storage-class"
TO_SPIRV = [MAPPED, *(f"--convert-{x}-to-spirv" for x in ("scf", "cf", "memref", "arith"))]
WHOLLY = [*TO_SPIRV, "--convert-func-to-spirv", "--reconcile-unrealized-casts"]
CONSTANTS = "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n"


def function(signature, body, memref="", before=""):
    text = f"{before}\nfunc.func @f{signature} {{\n{CONSTANTS}{body}\n}}"
    return f"module attributes {{{ENVIRONMENT}}} {{{text}}}".replace(" M", f" {memref}")


def lowered(text, passes):
    done = subprocess.run([mlir_opt(), *passes], input=text, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def confirmation(source, passes=(), wrong=("arith.addi", "arith.subi")):
    """Of a target with one op exchanged. The right target must not be confirmed on that witness."""
    target, right = lowered(source.replace(*wrong), passes), lowered(source, passes)
    [finding] = verify.check(source, target, confirm=True).findings
    control = next(read(right, standard_table()).functions())
    unseen = confirm(first_function(source), control, finding["witness"], standard_table())
    assert unseen["status"] == "not confirmed", unseen
    assert finding["confirmation"]["status"] == "confirmed", finding["confirmation"]
    return finding["confirmation"]["detail"]


def accumulating(memref, scalar):
    body = f"""scf.for %i = %c1 to %n step %c1 {{
      %old = memref.load %m[%i] : M
      %new = arith.addi %old, %x : {scalar}
      memref.store %new, %m[%i] : M
    }}
    return"""
    return function(f"(%m: M, %n: index, %x: {scalar})", body, memref)


@pytest.mark.parametrize(
    ("memref", "scalar", "passes", "oracle"),
    [
        ("memref<?xi16, strided<[?], offset: ?>>", "i16", [], "mlir-runner-22"),
        ("memref<5xvector<3xi4>>", "vector<3xi4>", [], "mlir-runner-22"),
        ("memref<?xi8>", "i8", WHOLLY, "lavapipe"),
        ("memref<3xi32, strided<[2], offset: 1>>", "i32", TO_SPIRV, "lavapipe"),
        ("memref<4xi32>", "i32", ["--convert-arith-to-spirv"], "--convert-spirv-to-llvm)"),
    ],
)
def test_a_loop_over_a_buffer(memref, scalar, passes, oracle):
    detail = confirmation(accumulating(memref, scalar), passes)
    assert detail.startswith("in %m[")
    assert detail.endswith(oracle)


def test_a_global():
    body = """%g = memref.get_global @main : M
        %old = memref.load %g[%c1] : M
        %new = arith.addi %old, %x : i32
        memref.store %new, %g[%c0] : M
        return"""
    declared = "memref.global @main : M = dense<7>"
    assert "in @main[0]" in confirmation(function("(%x: i32)", body, "memref<2xi32>", declared))


def test_a_dynamic_tensor_goes_in_and_comes_out():
    type = "tensor<?x2xi8>"
    body = f"%r = arith.addi %a, %a : {type}\nreturn %r : {type}"
    confirmation(function(f"(%a: {type}) -> {type}", body))


def test_a_freed_argument():
    source = function("(%m: M)", "// free\nreturn", "memref<2xi8>")
    wrong = "// free", "memref.dealloc %m : memref<2xi8>"
    assert "a freed buffer" in confirmation(source, wrong=wrong)


def test_a_write_past_the_end():
    body = "memref.store %x, %m[%c0] : M\nreturn"
    source = function("(%m: M, %x: i32)", body, "memref<1xi32>")
    assert "a write past its end" in confirmation(source, wrong=("[%c0]", "[%c1]"))


def test_an_endless_loop_is_ended():
    body = """cf.br ^head(%c0 : index)
    ^head(%i: index):
      %next = arith.addi %i, %c1 : index
      %done = arith.cmpi eq, %next, %c1 : index
      cf.cond_br %done, ^end, ^head(%next : index)
    ^end:
      return %x : i32"""
    source = function("(%x: i32) -> i32", body)
    assert "still running" in confirmation(source, wrong=("arith.addi", "arith.muli"))


@pytest.mark.parametrize("more", [[], ["--spirv-lower-abi-attrs"]])
def test_a_kernel_runs_as_the_invocation_of_its_witness(more):
    source = f"""module attributes {{gpu.container_module, {ENVIRONMENT}}} {{ gpu.module @k {{
      gpu.func @f(%m: memref<4xi32>, %x: i32) kernel attributes {{
          spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>}} {{
        %t = gpu.thread_id x
        %b = gpu.block_id y
        %p = arith.muli %t, %b : index
        %k = arith.index_cast %p : index to i32
        %v = arith.addi %x, %k : i32
        memref.store %v, %m[%t] : memref<4xi32>
        gpu.return
      }} }} }}"""
    assert confirmation(source, ["--convert-gpu-to-spirv", *more]).endswith("lavapipe")


def test_only_spirv_needs_vulkan(monkeypatch):
    def missing():
        raise ToolError("the vulkan package was not found")

    monkeypatch.setattr(vulkan, "require_device", missing)
    source = accumulating("memref<4xi32>", "i32")
    confirmation(source)
    target = lowered(source.replace("addi", "subi"), WHOLLY)
    pair = first_function(source), first_function(target)
    with pytest.warns(match="the vulkan package was not found"):
        found = confirm(*pair, decide(source, target).witness, standard_table())
    assert found["status"] == "not run"


def test_iree_opt_is_confirmed_with_debians_runner():
    source = function("(%a: i32, %b: i32) -> i32", "%r = arith.remsi %a, %b : i32\nreturn %r : i32")
    [finding] = verify.check(source, verify.Tool(mlir_opt(24)), confirm=True).findings
    assert finding["confirmation"]["status"] == "confirmed"
