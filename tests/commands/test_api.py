import sys

import pytest
from hypothesis import given, settings
from hypothesis.database import InMemoryExampleDatabase
from support.command_line import EXAMPLES, ROOT, function, run
from support.helpers import mlir_opt

import strategies
import verify

SUMS = strategies.programs(ops=["arith.addi", "arith.andi", "arith.xori"])


def subtracting(text):
    return text.replace("arith.addi", "arith.subi")


def test_check_takes_text_paths_and_rewriters():
    assert verify.check(function("f")).ok
    assert verify.check(function("f"), function("f", "subi")).counts == {"refuted": 1}
    assert verify.check(function("f"), subtracting).counts == {"refuted": 1}
    assert not verify.check(EXAMPLES / "slice.src.mlir", EXAMPLES / "slice.tgt.mlir").ok


@pytest.mark.parametrize(
    ("raised", "verdict"), [(verify.Declined("no"), "declined"), (KeyError("x"), "crash")]
)
def test_a_callable_that_raises(raised, verdict):
    def rewriter(text):
        raise raised

    assert verify.check(function("f"), rewriter).counts == {verdict: 1}


@pytest.mark.parametrize("output", ["", "nonsense", function("other")])
def test_output_without_the_function_is_invalid(output):
    assert verify.check(function("f"), lambda text: output).counts == {"invalid": 1}


def test_lower_and_run():
    assert verify.run(verify.lower(function("f", "remsi")), [-(2**31), 3]) == [-2]
    assert verify.run(function("f", "shli", "vector<2xi8>"), [[1, 1], [7, 8]]) == [[-128, "poison"]]
    with pytest.raises(verify.UndefinedBehaviour):
        verify.run(function("f", "divui"), [1, 0])
    with pytest.raises(verify.Declined):
        verify.lower(function("f", "addf", "f64"))


@pytest.mark.parametrize(("type", "value"), [("tensor<0xi8>", []), ("tensor<?x?xf32>", [[], []])])
def test_run_takes_an_empty_tensor(type, value):
    text = f"func.func @f(%a: {type}) -> {type} {{ return %a : {type} }}"
    assert verify.run(text, [value]) == [value]


def test_lower_has_its_tool_read_bytecode(tmp_path):
    run(mlir_opt(), "--emit-bytecode", "-o", tmp_path / "f.mlirbc", input=function("f"), check=True)
    assert "spirv.IAdd" in verify.lower(tmp_path / "f.mlirbc", verify.Tool(mlir_opt()))


def test_assert_preserves_fails_a_property_test_with_the_witness():
    @settings(derandomize=True, deadline=None, database=None)
    @given(SUMS)
    def prop(program):
        verify.assert_preserves(program, subtracting)

    with pytest.raises(AssertionError, match=r"(?s)refuted.*source.*target"):
        prop()


def test_the_batched_assertion_shrinks_and_replays_from_the_database():
    def check(examples):
        with pytest.raises(AssertionError) as failure:
            verify.assert_all_preserve(SUMS, subtracting, examples=examples, seed=1)
        return str(failure.value).split("refuted")[0]

    settings.register_profile("before", settings())
    settings.register_profile("stored", database=InMemoryExampleDatabase(), derandomize=False)
    settings.load_profile("stored")
    try:
        program = check(100)
        assert program.count("arith.") == 1
        assert check(1) == program
    finally:
        settings.load_profile("before")


def test_the_batched_assertion_does_not_pass_on_nothing():
    def declining(text):
        raise verify.Declined("never")

    with pytest.raises(AssertionError, match="nothing was proved"):
        verify.assert_all_preserve(SUMS, declining, examples=10, seed=0)


def test_the_docs_list_the_public_names():
    text = "".join((ROOT / "docs" / page).read_text() for page in ("api.md", "own-ops.md"))
    for package in (verify, strategies):
        for name in package.__all__:
            assert getattr(package, name)
            assert f"`{name}" in text, name


def test_a_property_test_raises_no_warning():
    script = (
        "import hypothesis as h, strategies, verify\n"
        "@h.settings(max_examples=5, deadline=None, database=None, derandomize=True)\n"
        "@h.given(strategies.programs(ops=['splat']))\n"
        "def test(program): verify.assert_preserves(program)\n"
        "test()"
    )
    done = run(sys.executable, "-W", "error", "-c", script)
    assert (done.returncode, done.stderr) == (0, "")
