"""What is known of each compiler: its passes, their options, and what it prints."""

import pytest
from support.command_line import function, script
from support.helpers import SPELLINGS, mlir_opt

import verify
from verify.tools.mlir_opt import pipelines
from verify.tools.mlir_opt.replies import ir_in
from verify.tools.mlir_opt.rewrites import REWRITES

LOOP = """func.func @f(%m: memref<8xi32>, %n: index, %v: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    BODY
  }
  return
}"""
BODIES = [
    "memref.store %v, %m[%i] : memref<8xi32>",
    "affine.for %j = 0 to 4 { affine.store %v, %m[%j * 2] : memref<8xi32> }",
    """%s = memref.subview %m[2][3][2] : memref<8xi32> to memref<3xi32, strided<[2], offset: 2>>
    memref.store %v, %s[%i] : memref<3xi32, strided<[2], offset: 2>>""",
    """%x = vector.transfer_read %m[%i], %v : memref<8xi32>, vector<2xi32>
    vector.transfer_write %x, %m[%c0] : vector<2xi32>, memref<8xi32>""",
]
PRINTS = """module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%m: !transform.any_op {transform.readonly}) {
    transform.print
    transform.yield
  }
}
"""


@pytest.mark.parametrize(
    ("passes", "width"),
    [
        *((f"--a=use-64bit-index{true}", 64) for true in ("", "=true", "=True", "=TRUE", "=1")),
        *((f"--a=use-64bit-index={no}", None) for no in ("false", "False", "FALSE", "0")),
        ("'--a=use-64bit-index use-64bit-index=0'", None),
        ("'--pass-pipeline=builtin.module(func.func(a{b={1,2} use-64bit-index}),c)'", 64),
        ("--pass-pipeline 'builtin.module(a{use-64bit-index=False})'", None),
        ("--arith-emulate-wide-int", 32),
        ("--arith-emulate-wide-int=widest-int-supported=0x20", 32),
        ("'--pass-pipeline=builtin.module(arith-emulate-wide-int{widest-int-supported=64})'", None),
        ("--iree-convert-to-spirv=index-bits=64", 64),
    ],
)
def test_options_are_read_as_llvm_reads_them(passes, width):
    assert pipelines.index_width(passes) == width


def test_what_a_pass_prints_is_not_its_output():
    tool = verify.Tool(mlir_opt(), "--transform-interpreter --convert-arith-to-spirv")
    text = function("right") + function("wrong", "remsi") + function("no", "divui", "i8") + PRINTS
    verdicts = [each["verdict"] for each in verify.check(text, tool).results]
    assert verdicts == ["proved", "refuted", "declined"]


@pytest.mark.parametrize("before", ["", "hello\n", "module {\n  old\n}\n\n"])
@pytest.mark.parametrize("after", ["", "bye\n"])
def test_the_output_keeps_its_aliases_and_resources(before, after):
    module = "#map = affine_map<() -> ()>\nmodule {\n  new\n} loc(#loc)\n#loc = loc(unknown)\n"
    module += "\n{-#\n  dialect_resources: {}\n#-}"
    assert ir_in(f"{before}{module}\n{after}").strip() == module


@pytest.mark.parametrize("size", [0, 4, 40, -3])
def test_output_that_is_cut_off_is_a_finding(tmp_path, size):
    asked = f'case "$1" in --version|--help) exec {mlir_opt()} "$@";; esac'
    cuts = script(tmp_path / "opt", f'{asked}\n{mlir_opt()} "$@" | head -c {size}; exit 0')
    assert verify.check(function("f"), verify.Tool(cuts, "--cse")).counts == {"invalid": 1}


@pytest.mark.parametrize(
    "passes", ["--nonesuch", "--cse=nonesuch", "'--pass-pipeline=builtin.module(nonesuch)'"]
)
def test_an_unknown_pass_starts_the_tool_once(tmp_path, passes):
    log = tmp_path / "runs"
    tool = script(tmp_path / "opt", f'echo "$*" >> {log}; exec {mlir_opt()} "$@"')
    with pytest.raises(verify.ToolError, match="nonesuch"):
        verify.check("".join(function(f"f{n}") for n in range(50)), verify.Tool(tool, passes))
    assert log.read_text().count("nonesuch") == 1


def test_iree_converts_by_default_and_lacks_the_index_dialect():
    index = function("index").replace("arith.addi %a, %b : i32", "index.add %a, %b")
    text = function("right") + function("wrong", "remsi") + index.replace("i32", "index")
    report = verify.check(text, verify.Tool(mlir_opt(24)))
    assert [each["verdict"] for each in report.results] == ["proved", "refuted", "unsupported"]
    assert report.results[0]["passes"] == "--iree-convert-to-spirv"
    assert report.results[0]["tool_version"] == report.document["tool_version"] == "24.0.0git"


def test_iree_starts_without_its_python_script():
    assert verify.Tool(mlir_opt(24)).compiler.argv[0].endswith("_mlir_libs/iree-opt")


def test_iree_is_fuzzed_on_slices():
    ops = ["vector.extract_strided_slice"]
    coverage = verify.fuzz(verify.Tool(mlir_opt(24)), ops=ops, examples=25).document["coverage"]
    assert coverage["source_ops"][ops[0]]["proved"]


def test_a_campaign_inlines_calls_before_a_conversion_that_takes_none():
    report = verify.fuzz(verify.Tool(mlir_opt(24)), ops=["func.call", "arith.xori"], examples=40)
    coverage = report.document["coverage"]
    assert coverage["source_ops"]["func.call"]["proved"]
    assert coverage["target_ops"]["spirv.BitwiseXor"]
    assert not [each for each in report.findings if "call @" in each["source"]]


def test_no_conversion_is_given_an_op_that_must_be_lowered_first():
    names = verify.Tool(mlir_opt()).pass_names
    for body in BODIES[1:3]:
        needs = pipelines.needs_of(LOOP.replace("BODY", body))
        assert all("--lower-affine" in each for each in pipelines.conversions(22, names, needs))


def test_a_function_pass_that_is_not_nested_is_wrong_usage():
    with pytest.raises(verify.ToolError, match="nest it"):
        verify.check(function("f"), verify.Tool(mlir_opt(), "--affine-loop-unroll"))


@pytest.mark.parametrize("version", [SPELLINGS[0], *SPELLINGS[-2:]])
def test_each_pass_that_is_fuzzed_can_run(version):
    tool = verify.Tool(mlir_opt(version))
    flags = pipelines.rewrites(" ".join(REWRITES).split(), tool.pass_names)
    nested = [flag for flag in flags if "pass-pipeline" in flag]
    plain = {pipelines.pass_name(flag): flag for flag in flags if flag not in nested}
    inner = ",".join(flag.partition("(")[2].removesuffix(")'") for flag in nested)
    assert not tool.with_passes(" ".join(plain.values())).rewrite(["module {\n}\n"])[0].failure
    if version > 15:
        assert "return" in tool.with_passes(f"'--pass-pipeline=builtin.module({inner})'")(
            function("f")
        )


@pytest.mark.parametrize("body", BODIES)
def test_the_default_conversion_lowers_loops_and_buffers(body):
    lowered = verify.lower(LOOP.replace("BODY", body), verify.Tool(mlir_opt()))
    assert "spirv.mlir.loop" in lowered
    assert not any(f" {name}." in lowered for name in ("scf", "memref", "vector", "affine"))


def test_a_newer_compiler_gets_a_warning_and_generic_syntax(tmp_path):
    newer = f"""case "$1" in --version) echo 'LLVM version 99.1.0'; exit;; esac
    sed 's/= arith.addi/= arith.addi new_keyword/' | {mlir_opt()} "$@" """
    tool = verify.Tool(script(tmp_path / "opt", newer), "--cse")
    with pytest.warns(UserWarning, match="99.1.0"):
        [result] = verify.check(function("f"), tool).results
    assert (result["verdict"], result["tool_version"]) == ("proved", "99.1.0")


def test_a_newer_compilers_own_syntax_need_not_be_read(tmp_path):
    edit = "s/version 22/version 99/; s/= arith.addi/= arith.addi new_keyword/"
    newer = f"{mlir_opt()} \"$@\" < <(sed 's/ new_keyword//') | sed '{edit}'"
    with pytest.warns(UserWarning, match="newer"):
        report = verify.check(function("f"), verify.Tool(script(tmp_path / "opt", newer), "--cse"))
    assert report.counts == {"proved": 1}


@pytest.mark.parametrize("broken", ["exit 127", "kill -SEGV $$", "echo 'error: no' >&2; exit 1"])
def test_a_validator_that_cannot_run_is_an_error(tmp_path, monkeypatch, broken):
    script(tmp_path / "spirv-val", broken)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    with pytest.raises(verify.ToolError, match="spirv-val"):
        verify.check(function("f"), spirv_val=True)


def test_skipped_validation_is_shown():
    with pytest.warns(UserWarning, match="spirv-val was skipped"):
        [result] = verify.check(function("f"), function("f"), spirv_val=True).results
    assert result["unvalidated"] == "the target is not wholly SPIR-V"
