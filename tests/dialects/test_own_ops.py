"""A team's own ops: loading them, and what a mistake in them gives."""

import json
import pickle
import shlex
import shutil
from importlib import import_module

import grimp
import pytest
from support.command_line import EXAMPLES
from support.helpers import mlir_opt

import verify
from verify.cli.main import main
from verify.commands.job import Job

EXAMPLE = EXAMPLES / "own_ops"
ACME, SOURCE, TARGET = (EXAMPLE / name for name in ("acme.py", "source.mlir", "target.mlir"))
EXPECTED = {"refuted": 1, "proved": 3}


def command(capsys, *words):
    status = main(list(map(str, words)))
    return status, *capsys.readouterr()


def test_the_example_and_its_reproduce_command(capsys):
    assert verify.check(SOURCE, TARGET).counts == {"unsupported": 4}
    status, out, _ = command(capsys, "check", SOURCE, TARGET, "--dialect", ACME, "--json")
    document = json.loads(out)
    assert (status, document["counts"]) == (1, EXPECTED)
    again = shlex.split(document["findings"][0]["reproduce"])
    assert "refuted  @average" in command(capsys, *again[1:])[1]


def test_the_manual_shows_the_example():
    manual = (EXAMPLES.parent / "docs" / "own-ops.md").read_text()
    blocks = [part.partition("```")[0] for part in manual.split("```python\n")[1:5]]
    assert [block for block in blocks if block not in ACME.read_text()] == []


def test_a_name_a_path_and_a_module_all_load(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    for dialect in ("acme", ACME, str(ACME), import_module("acme")):
        assert verify.run(SOURCE, [255, 3], function="average", dialects=[dialect] * 2) == [-127]
        settings = pickle.loads(pickle.dumps(Job(dialects=[dialect]).settings()))
        assert "acme.average" in settings.table.ops


def test_a_file_in_a_package_may_import_its_neighbours(tmp_path):
    (package := tmp_path / "team_package").mkdir()
    shutil.copy(ACME, package)
    (package / "__init__.py").touch()
    (package / "ops.py").write_text("from .acme import values\n")
    assert verify.run(SOURCE, [8], function="scale", dialects=[package / "ops.py"]) == [2]


def test_the_project_names_it_for_every_command(tmp_path, monkeypatch, capsys):
    shutil.copy(ACME, tmp_path / "team_ops.py")
    (tmp_path / "pyproject.toml").write_text('[tool.lanewise]\ndialect = ["team_ops"]\n')
    (tmp_path / "below").mkdir()
    monkeypatch.chdir(tmp_path / "below")
    assert "acme.reverse" in command(capsys, "ops")[1]
    assert command(capsys, "run", SOURCE, "--function", "scale", "--args", "[5]")[1] == '"poison"\n'
    out = command(capsys, "check", SOURCE, TARGET, "--jobs", "2", "--json")[1]
    assert json.loads(out)["counts"] == EXPECTED


def test_a_campaign_reads_them_in_a_target_and_replay_loads_nothing(tmp_path, capsys):
    def wrong(text):
        return text.replace("arith.addi", "acme.average")

    report = verify.fuzz(wrong, ops=["arith.addi"], examples=6, dialects=[ACME], out=tmp_path)
    assert report.findings
    assert all(f"--dialect {ACME}" in finding["reproduce"] for finding in report.findings)
    verify.check(SOURCE, TARGET, dialects=[ACME], out=tmp_path / "pair")
    out = command(capsys, "replay", tmp_path / "pair", "--json")[1]
    assert json.loads(out)["counts"] == {"unsupported": 1}


def test_a_pattern_lowers_them():
    @verify.pattern("acme.average")
    def lowered(op, a, b, emit):
        return emit.op("IAdd", a, b)

    rewriter = verify.BuiltIn([lowered])
    report = verify.check(SOURCE, rewriter, function="average", dialects=[ACME])
    assert report.counts == {"refuted": 1}


HEAD = "from verify import *\nd = Dialect()\nF = same_type(1, is_integer)\n"
USE = "func.func @f(%x: i32) -> i32 {\n%r = my.op %x : i32\nreturn %r : i32\n}"


def defined(form="F", body="return x", kind="elementwise", name="my.op"):
    """The decorator is on line 4, and the body on line 6."""
    return f"{HEAD}@d.{kind}('{name}', {form})\ndef meaning(m, x):\n    {body}\n"


def template(text, more=""):
    return defined(f"Form('{text}', F.typing, 1{more})")


def test_an_op_without_custom_syntax_goes_through_a_stock_tool(tmp_path):
    (file := tmp_path / "ops.py").write_text(defined("Form(GENERIC, F.typing, 1, traits=PURE)"))
    text = USE.replace("my.op %x : i32", '"my.op"(%y) : (i32) -> i32')
    text = text.replace("%r =", "%y = arith.andi %x, %x : i32\n%r =")
    tool = verify.Tool(mlir_opt(), "--allow-unregistered-dialect --canonicalize")
    assert verify.check(text, tool, dialects=[file]).counts == {"proved": 1}


@pytest.mark.parametrize(
    ("module", "message"),
    [
        ("\nimport no_such_module", ":2: cannot load .*ModuleNotFoundError"),
        ("\n\ndef (", ":3: cannot load .*SyntaxError"),
        ("import sys\nsys.exit(0)", ":2: cannot load .*SystemExit"),
        (HEAD, ": it has no `verify.Dialect` with an op"),
        (defined("'$0'"), ":4: cannot load .*TypeError"),
        (defined(name="arith.addi"), ":4: arith.addi: the name is taken by a built-in op"),
        (defined(name="spv.IAdd"), ":4: spv.IAdd: the name is taken"),
        (defined() + "d.op('my.op', F)(lambda m, x: x)", ":7: my.op: the name is taken at .*:4"),
        (HEAD + "d.hints = ('predicate',)", ": the hint 'predicate' is an attribute of"),
        (defined(name="op"), ":4: op: a name is a dialect and a word"),
        (template("$0 $what : $R"), ":4: my.op: its template .* has [$]what"),
        (template("$1 : $R"), ":4: my.op: .*counted from [$]0"),
        (template(": $R"), ":4: my.op: .*lacks the operand"),
        (template("$0 : $T1 to $R"), ":4: my.op: .*no such operand"),
        (template("$0 : $T0"), ":4: my.op: .*has 0 result types"),
        (template("$0 : $R", ", attributes=(Count('n'),)"), ":4: my.op: .*lacks [$]n"),
        (template("$0 : $T0", ", infer=lambda op: 3"), ":4: my.op: .*a list of types"),
        (defined("Form('$0 : $R', lambda op: op.no, 1)"), ":4: my.op: its typing rule raised"),
        (defined(body="return 1 // 0"), ":6: my.op: its rule raised ZeroDivisionError"),
        (defined(body="return x + x.zext(64)"), ":6: my.op: .*widths 32 and 64"),
        (defined(body="return x if x.eq(0) else x"), ":6: my.op: .*no truth value"),
        (defined(body="return x.zext(64)"), ":4: my.op: .*64 bits for a result of type i32"),
        (defined(body="return x, x"), ":4: my.op: it gives 2 results"),
        (defined(body="return 0"), ":4: my.op: it gives a Python int"),
        (defined(body="pass"), ":4: my.op: it gives None"),
        (defined(body="return poison_if(x == 0, x)"), ":4: my.op: .*a Python bool"),
        (defined(body="m.undefined_if(x == 0, ''); return x"), ":6: my.op: .*a Term of 1 bit"),
        (defined(kind="op", body="return x + x"), ":4: my.op: it gives 2 lanes"),
        (defined(kind="op", body="return [x, x]"), ":4: my.op: it gives 2 results"),
        (defined(kind="op", body="return x[0].bits"), ":4: my.op: .*not a tuple of lanes"),
        (defined(kind="op", body="return (Lane(const(0, 8)),)"), ":4: my.op: .*8 bits"),
        (defined(kind="op").replace("(m, x)", "(x)"), ":4: my.op: its meaning raised TypeError"),
    ],
)
def test_a_mistake_is_an_error_that_names_its_place(module, message, tmp_path, capsys):
    (file := tmp_path / "ops.py").write_text(module)
    (source := tmp_path / "f.mlir").write_text(USE)
    with pytest.raises(ValueError, match=f"^{file}{message}"):
        verify.check(source, source, dialects=[file])
    status, out, err = command(capsys, "check", source, source, "--dialect", file)
    assert (status, out) == (2, "")
    assert err.startswith(f"lanewise: {file}")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("buffers = Dialect()", "buffers = values", "declared PURE"),
        ("(total,))", "(total._replace(bits=total.bits.zext(8)),))", "cannot store"),
    ],
)
def test_a_mistake_with_a_buffer(old, new, message, tmp_path):
    (file := tmp_path / "ops.py").write_text(ACME.read_text().replace(old, new))
    with pytest.raises(ValueError, match=f"acme.add_to: .*{message}"):
        verify.check(SOURCE, TARGET, dialects=[file])


def test_a_typing_rule_that_answers_false_refuses(tmp_path):
    (file := tmp_path / "ops.py").write_text(defined("Form('$0 : $R', lambda op: False, 1)"))
    assert verify.check(USE, USE, dialects=[file]).counts == {"error": 1}


def test_iree_uses_the_public_module_alone():
    graph = grimp.build_graph("verify", cache_dir=None)
    own = graph.find_descendants("verify.dialects.iree") | {"verify.dialects.iree"}
    imported = {x for module in own for x in graph.find_modules_directly_imported_by(module)}
    assert imported - own == {"verify.dialects.public"}
