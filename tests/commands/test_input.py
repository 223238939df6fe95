"""However a file is saved or printed, `check` says the same about it."""

import io
import json
import subprocess

import pytest
from support.helpers import VERSIONS, mlir_opt

import verify
from verify.cli.main import main
from verify.dialects.table import standard_table
from verify.ir.text.printer import print_module
from verify.ir.text.reader import read

CLEAN = """\
// One function.
func.func @f(%a: vector<2xf32>, %b: vector<2xf32>) -> vector<2xf32> {
  %c = arith.constant dense<[1.0, -2.0]> : vector<2xf32>
  %s = arith.addf %a, %c : vector<2xf32> // The sum.
  return %s : vector<2xf32>
}
"""
WRONG = CLEAN.replace("%a, %c", "%b, %c")
DENSE = "dense<[1.0, -2.0]>"

SPELLINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace(" ", "\t"),
    "no final newline": lambda text: text + "// The end",
    "one line": lambda text: " ".join(line.partition("//")[0] for line in text.splitlines()),
    "a token a line": lambda text: text.replace(" :", "\n:\n").replace(" =", "\n=\n"),
    "non-ascii comment": lambda text: '// naïve ✓ \u2028 } " \n' + text,
    "latin-1 comment": lambda text: "// na\udcefve\n" + text,
    "quoted name": lambda text: text.replace("@f", '@"größe \\22a\\" // {"'),
    "private": lambda text: text.replace("@f", "private @f"),
    "external": lambda text: "func.func private @g(i32) -> i32\n" + text,
    "locations": lambda text: (
        '#a = loc("x}.py":1:2)\n'
        + text.replace("// The sum.", 'loc(fused<"m">[#a, callsite("f" at #b)])')
        + "loc(#b)\n#b = loc(unknown)\n"
    ),
    "aliases": lambda text: (
        f"!f = f32\n!v = vector<2x!f>\n#c = {DENSE} : !v\n"
        + text.replace(f"{DENSE} : vector<2xf32>", "#c").replace("vector<2xf32>", "!v")
    ),
    "hex floats": lambda text: text.replace(DENSE, "dense<[0x3F800000, 0xC0000000]>"),
    "hex dense": lambda text: text.replace(DENSE, 'dense<"0x0000803F000000C0">'),
    "signature attributes": lambda text: text.replace(
        "%a: vector<2xf32>", "%a: vector<2xf32> {llvm.noundef}"
    ),
    "nested modules": lambda text: f"module @a {{ module {{ module @b {{\n{text}}} }} }}",
    "gpu.module": lambda text: f"gpu.module @k {{\n{text}}}",
    "metadata": lambda text: (
        text + '{-# dialect_resources: { builtin: { blob: "0x0400000001000000" } } #-}\n'
    ),
}


@pytest.fixture
def saved(tmp_path):
    def save(text, name="my file.mlir"):
        path = tmp_path / name
        path.write_bytes(text.encode(errors="surrogateescape"))
        return path

    return save


def verdicts(*arguments):
    return [result["verdict"] for result in verify.check(*arguments).results]


def run(capsys, *arguments):
    status = main(["check", *map(str, arguments), "--json"])
    return status, json.loads(capsys.readouterr().out)["results"]


def printed(version, text, *flags):
    text = print_module(read(text, standard_table()), standard_table(), version)
    command = [mlir_opt(version), *flags]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_spelling_keeps_the_verdict(saved, spelling):
    respell = SPELLINGS[spelling]
    source = saved(respell(CLEAN))
    assert verdicts(source) == ["proved"]
    assert verdicts(source, saved(respell(WRONG), "wrong.mlir")) == ["refuted"]
    if spelling != "quoted name":
        assert verdicts(source, CLEAN) == ["proved"]


@pytest.mark.parametrize("version", [13, 22])
def test_every_spelling_reaches_a_tool(saved, version):
    # A mark starts a file, and the conversions of 13 decline a gpu.module.
    names = [name for name in SPELLINGS if name != "bom" and (name, version) != ("gpu.module", 13)]
    source = saved("\n// -----\n".join(SPELLINGS[name](CLEAN) for name in names))
    assert verdicts(source, verify.Tool(mlir_opt(version))) == ["proved"] * len(names)


MODULES = (
    CLEAN
    + """
func.func private @outside(i32) -> i32
gpu.module @kernels {
  gpu.func @g(%a: i32) kernel {
    %0 = arith.addi %a, %a : i32
    gpu.return
  }
}
spirv.module @shaders Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @s(%a: i32) -> i32 "None" {
    %0 = spirv.IAdd %a, %a : i32
    spirv.ReturnValue %0 : i32
  }
}
"""
)


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic"]])
def test_what_a_compiler_prints_is_read(version, flags):
    text = printed(version, MODULES, "--mlir-print-debuginfo", *flags).decode()
    assert verdicts(MODULES, text) == ["proved", "vacuous", "proved"]
    tool = verify.Tool(mlir_opt(version), "--canonicalize")
    assert verdicts(text, tool) == ["proved", "vacuous", "proved"]


def test_bytecode_needs_a_tool(tmp_path, capsys):
    path = tmp_path / "a.mlirbc"
    path.write_bytes(printed(22, CLEAN, "--emit-bytecode"))
    status, [result] = run(capsys, path)
    assert (status, "--tool" in result["reason"]) == (2, True)
    assert run(capsys, path, "--tool", mlir_opt())[0] == 0
    path.write_bytes(path.read_bytes()[:40])
    assert run(capsys, path, "--tool", mlir_opt())[0] == 2


def test_standard_input(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    status, [result] = run(capsys, "-")
    assert (status, result["file"], result["line"]) == (0, "<stdin>", 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("// Nothing.\nmodule {}\n", "no function"),
        ("func.func private @g()", "no function"),
        ("func.func @f(%a: i32) -> i32", "no body"),
        (CLEAN.encode("utf-16").decode(errors="surrogateescape"), "not UTF-8"),
    ],
)
def test_a_file_without_a_function_never_passes(saved, capsys, text, cause):
    bad, good = saved(text), saved(CLEAN, "good.mlir")
    for files in ([bad], [bad, good], [good, bad]):
        status, results = run(capsys, *files)
        assert status in (1, 2)
        assert cause in results[0]["reason"]


def renamed(text, name):
    return text.replace("@f", name)


def test_functions_that_do_not_pair_up_are_errors():
    assert verdicts(CLEAN, renamed(CLEAN, "@g")) == ["error", "error"]
    assert verdicts(CLEAN, CLEAN + renamed(CLEAN, "@g")) == ["proved", "error"]
    assert verdicts(CLEAN, CLEAN + WRONG) == ["invalid"]


def test_functions_pair_up_within_their_modules():
    a, b = f"module @a {{\n{CLEAN}}}\n", f"module @b {{\n{WRONG}}}\n"
    assert verdicts(a + b, b + a) == ["proved", "proved"]


def test_a_broken_chunk_of_a_target_costs_only_its_partner():
    source, target = ("// -----\n".join([first, WRONG]) for first in (CLEAN, "}\n"))
    assert verdicts(source, target) == ["invalid", "proved"]
    assert verdicts(WRONG, target) == ["proved", "invalid"]
    assert verdicts(source, "// -----\n" + WRONG) == ["error", "proved"]


def function(body, before=""):
    return f"{before}\nfunc.func @f(%a: i32, %c: i1) -> i32 {{\n{body}\n}}\n"


ODDLY_WRITTEN = {
    "scf.if": function(
        "%r = scf.if %c -> i32 {\n scf.yield %a : i32 // }\n} else {\n"
        '"scf.yield"(%a) : (i32) -> ()\n}\n%s = arith.addi %r, %a : i32\nreturn %s : i32'
    ),
    "scf.while": function(
        "%r:2 = scf.while (\n%x = %a, %y = %a) : (i32, i32) -> (i32, i32) {\n"
        "scf.condition(%c) %x, %y : i32, i32\n} do {\n^bb0(%x: i32, %y: i32):\n"
        "scf.yield %y, %x : i32, i32\n}\nreturn %r#1 : i32"
    ),
    "scf.for": function(
        "%n = arith.constant 1 : index\nscf.for\n%i = %n to %n step %n {\n}\nreturn %a : i32"
    ),
    "cf.assert": function('cf.assert %c, "}" return %a : i32'),
    "control flow": function("return %a : i32\n^dead:\nreturn %a : i32"),
    "cf.cond_br": function(
        "cf.cond_br %c, ^x(%a : i32), ^x(%a : i32)\n^x(%r: i32): return %r : i32"
    ),
    "cf.br": function('"cf.br"()[^x] : () -> ()\n^x:\nreturn %a : i32'),
    "memref.get_global": function(
        '%m = memref.get_global @"a b" : memref<i32>\n%r = memref.load %m[] : memref<i32>\n'
        "return %r : i32",
        'memref.global "private" @"a b" : memref<i32> = dense<1>',
    ).replace("@f", "private @f"),
}
UNMODELLED = {
    "llvm.func": "llvm.func @f(%a: i32) -> i32 {\n llvm.return %a : i32\n}\n",
    "the attribute 'spirv.decoration' in a signature": function("return %a : i32").replace(
        "%a: i32", "%a: i32 {spirv.decoration = #spirv.decoration<RelaxedPrecision>}"
    ),
}


@pytest.mark.parametrize("name", ODDLY_WRITTEN)
def test_regions_and_blocks_are_read_however_they_are_laid_out(name):
    text = ODDLY_WRITTEN[name]
    for against in (text, verify.Tool(mlir_opt(), "--cse --mlir-print-op-generic")):
        assert verdicts(text, against) in (["proved"], ["tested"])


@pytest.mark.parametrize("name", UNMODELLED)
def test_what_has_no_model_is_named(name):
    text = UNMODELLED[name]
    others = [
        None,
        text,
        verify.Tool(mlir_opt(13), "--cse"),
        verify.Tool(mlir_opt(), "--symbol-dce"),
    ]
    for against in others:
        [result] = verify.check(text, against).results
        assert result["verdict"] == "unsupported"
        assert name in result["reason"]


def test_generic_functions_without_a_model_are_named():
    text = "\n// -----\n".join(UNMODELLED.values())
    command = [
        mlir_opt(),
        "--split-input-file",
        "--mlir-print-op-generic",
        "--mlir-print-debuginfo",
    ]
    generic = subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout
    for against in (None, generic, verify.Tool(mlir_opt(), "--symbol-dce")):
        assert verdicts(generic, against) == ["unsupported"] * len(UNMODELLED)


def test_a_function_in_an_unknown_op_is_not_passed_over():
    assert verdicts(f"my.scope @s {{\n{WRONG}}}\n{CLEAN}") == ["proved", "proved"]
    assert verdicts(WRONG.replace("func.func @f", "my.kernel @k") + CLEAN) == [
        "unsupported",
        "proved",
    ]
    assert verdicts("memref.global @g : memref<i32> func.func @f() { return }") == ["vacuous"]


def test_a_float_mode_is_not_passed_over():
    text = MODULES.replace(
        "  spirv.func", '  spirv.ExecutionMode @s "RoundingModeRTZ", 32\n  spirv.func'
    )
    assert verdicts(MODULES, text) == ["proved", "vacuous", "unsupported"]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("arith.addf", "arith.adf"), ("func.func", "func.fnuc"), ("func.func", "funcfunc")],
)
def test_a_mistyped_op_suggests_the_right_one(right, wrong):
    text = CLEAN.replace(right, wrong) + renamed(CLEAN, "@g")
    for against in (None, verify.Tool(mlir_opt())):
        first, second = verify.check(text, against).results
        assert f"did you mean {right}?" in first["reason"]
        assert second["verdict"] == "proved"
