"""Which patterns fired, what the corpus keeps, and how both steer a campaign."""

import json
import re
from random import Random

import pytest
from support.command_line import editing_output
from support.helpers import mlir_opt

import verify
from reports import html, text
from strategies.generation import OPS
from verify.campaign.guidance import corpus, firing, hearings
from verify.campaign.guidance.corpus import Corpus, Entry
from verify.campaign.guidance.lessons import Lesson
from verify.campaign.guidance.naming import ops_named_by
from verify.campaign.guidance.nearness import approach, nearest
from verify.campaign.guidance.seeds import Seeds
from verify.campaign.guidance.shapes import meetings
from verify.campaign.guidance.steering import Steering
from verify.rewriters.built_in import BuiltIn
from verify.tools.mlir_opt import actions
from verify.tools.mlir_opt.compiler import Compiler

CANONICALIZE = "--canonicalize"


def chain(*ops, type="i32"):
    """Each op takes the one before, and a constant."""
    lines = [f"%{n + 1} = arith.{op} %{n}, %c : {type}" for n, op in enumerate(ops)]
    body = "\n".join([f"%c = arith.constant 3 : {type}", *lines, f"return %{len(ops)} : {type}"])
    return f"func.func @f(%0: {type}) -> {type} {{\n{body}\n}}\n"


def logged(texts, passes):
    return actions.logged(Compiler(mlir_opt(), 30), texts, passes)


def test_a_try_fired_if_the_next_pattern_was_not_tried():
    texts = [chain("addi", "addi"), chain("addi"), chain("muli", "muli")]
    logs = logged(texts, CANONICALIZE)
    followers = firing.followers_in(texts[1], logs[1], {})
    fired = [firing.fired_by_order(*each, followers) for each in zip(texts, logs, strict=True)]
    assert fired == [{"AddIAddConstant"}, set(), set()]
    elsewhere = {key: each._replace(dialects="arith linalg") for key, each in followers.items()}
    assert not firing.fired_by_order(texts[0], logs[0], elsewhere)


def test_a_pattern_that_follows_in_another_order_proves_nothing():
    source = chain("addi")
    [log] = logged([source], CANONICALIZE)
    first, last = log.tries[0], log.tries[-1]
    followers = {f"{last.op} {last.pattern}": firing.Follower(first.pattern, "arith")}
    assert not firing.fired_by_order(source, log, followers)


@pytest.mark.parametrize("passes", [CANONICALIZE, f"{CANONICALIZE} --cse"])
def test_the_last_pattern_of_an_op_fired_only_if_the_output_shows_it(passes):
    """The first has a run that stops at a rewrite, and the second two that stop around a try."""
    merges = chain("muli", "muli")
    folds = chain("muli", "subi").replace("subi %1, %c", "subi %1, %1")
    texts = [folds, merges]
    heard = []
    for source, log in zip(texts, logged(texts, passes), strict=True):
        suspects = list(hearings.suspects_in(source, passes, log, lambda _: 1))
        heard.append(hearings.hear(Compiler(mlir_opt(), 30), suspects, {}, 2))
    assert (heard[0].fired, list(heard[0].missed)) == ([], ["MulIMulIConstant"])
    assert [each.pattern for each in heard[1].fired] == ["MulIMulIConstant"]


@pytest.mark.parametrize("version", [19, 22, 24])
def test_each_rewrite_in_turn_is_proved_and_no_fold_is(version):
    """Were the inliner turned off, another pattern would give the same output."""
    rewrites = """func.func @f(%a: index) -> index {
      %c = arith.constant 3 : index
      %0 = scf.execute_region -> index { scf.yield %a : index }
      %1 = arith.muli %0, %c : index
      %2 = arith.muli %1, %c : index
      return %2 : index
    }
    """
    folds = chain("muli", "subi").replace("subi %1, %c", "subi %1, %1")
    texts, compiler = [folds, rewrites], Compiler(mlir_opt(version), 30)
    logs = zip(texts, actions.logged(compiler, texts, CANONICALIZE), strict=True)
    suspects = [x for t, log in logs for x in hearings.suspects_in(t, CANONICALIZE, log, bool)]
    fired = {each.pattern for each in hearings.hear(compiler, suspects, {}, 0).fired}
    inliners = {"MultiBlockExecuteInliner", "unnamed pattern of cf.br"}
    assert fired == {
        "MulIMulIConstant",
        *(inliners if version == 24 else ["SingleBlockExecuteInliner"]),
    }


def test_a_conversion_fired_the_last_pattern_on_an_op_that_is_gone():
    source = chain("remsi")
    [log] = logged([source], "--convert-arith-to-spirv")
    tried = {each.pattern for each in log.tries}
    assert firing.fired_in_conversion(source, log) - {"ConstantScalarOpPattern"} < tried
    assert sum("RemSI" in name for name in firing.fired_in_conversion(source, log)) == 1
    [tidied] = logged([source], "--convert-arith-to-spirv --cse")
    assert not firing.fired_in_conversion(source, tidied)


@pytest.mark.parametrize(
    ("pattern", "root", "ops"),
    [
        ("AndOfExtUI", "arith.andi", ["arith.extui"]),
        ("SwapSubOfMul", "arith.addi", ["arith.subi", "arith.muli"]),
        ("FoldCastOfPad", "tensor.cast", ["tensor.pad"]),
        ("FoldTransposeShapeCast", "vector.transpose", ["vector.shape_cast"]),
        ("ForOpTensorCastFolder", "scf.for", ["tensor.cast"]),
        ("ChainedCast", "tensor.cast", ["tensor.cast"]),
        ("ReadAfterWrite", "vector.transfer_read", ["vector.transfer_write"]),
        ("SelectNotCond", "arith.select", ["arith.xori", "arith.constant"]),
        ("SelectToExtUI", "arith.select", []),
        ("ToElementsOfBroadcast", "vector.to_elements", ["vector.broadcast"]),
        ("BitcastOfBitcast", "arith.bitcast", ["arith.bitcast"]),
        ("ElideUnitDim", "vector.multi_reduction", []),
        ("unnamed", "arith.addi", []),
    ],
)
def test_a_patterns_name_points_to_ops(pattern, root, ops):
    assert ops_named_by(pattern, root, OPS) == ops


def test_a_program_is_nearest_with_the_named_ops_beside_its_root():
    def near(text):
        return approach(text, "arith.addi", ["arith.subi"]).nearness

    beside, apart = chain("subi", "addi"), chain("subi", "muli", "addi")
    folded = beside.replace("subi %0", "subi %c")
    assert near(beside) > near(apart) == near(folded) > near(chain("addi")) > near(chain("subi"))


def test_of_equally_near_programs_those_that_differ_at_the_root_are_chosen():
    alike = [chain("subi", "addi", type=f"i{bits}") for bits in (8, 16, 32)]
    other, far = alike[0].replace("constant 3", "constant -1"), chain("muli", "addi")
    assert nearest([far, *alike, other], "arith.addi", ["arith.subi"], 2) == [alike[0], other]


def test_an_op_is_surveyed_until_a_log_shows_it_and_more_if_its_dialect_has_patterns():
    ops = frozenset(("arith.addi", "arith.subi", "math.sin", "scf.if", "scf.for"))
    steering = Steering({}, "", b"", ops=ops, scope="", seeds=Seeds(BuiltIn()))
    shown = meetings(CANONICALIZE, ["arith.addi", "scf.for"])
    steering.learn((), 0, [Lesson(CANONICALIZE, logged=shown, tried=[("Never", "arith.addi")])])
    plans = [steering.plan(640, (), {}, Random(seed), studies=True) for seed in range(40)]
    assert sorted(op for plan in plans for op in plan.surveyed) == [*["arith.subi"] * 3, "scf.if"]


def test_a_pattern_that_other_passes_borrow_is_aimed_at_in_the_canonicalizer():
    steering = Steering({}, "", b"", ops=OPS, scope="", seeds=Seeds(BuiltIn()))
    for passes in ("--remove-dead-values", CANONICALIZE):
        steering.learn((), 0, [Lesson(passes, tried=[("Never", "arith.addi")])])
    borrowers = ["--remove-dead-values"]
    plans = [steering.plan(640, borrowers, {}, Random(seed), studies=True) for seed in range(20)]
    assert {aim.passes for plan in plans for aim in plan.aims} == {CANONICALIZE}


def test_logs_are_read_in_the_spelling_of_the_tool():
    """Version 22 has no `vector.splat`."""
    tool, ops = verify.Tool(mlir_opt(), CANONICALIZE), ["vector.splat"]
    assert verify.fuzz(tool, ops=ops, examples=25).document["coverage"]["patterns"]["tried"]


def test_the_corpus_is_bounded_and_drops_what_is_spent(monkeypatch):
    monkeypatch.setattr(corpus, "MOST_ENTRIES", 2)
    kept = Corpus()
    for spent in (0, 90, 5):
        kept.add(Entry(chain("addi", type=f"i{spent + 8}"), "--cse", ("arith.addi",), spent=spent))
    assert [entry.spent for entry in kept.entries.values()] == [0, 5]
    assert Corpus(kept.text()).entries == kept.entries
    assert len(Corpus(kept.text().replace('"worth": 1', '"worth": []', 1)).entries) == 1


def test_less_is_spent_on_what_is_exhausted_or_fails():
    steering = Steering({}, "", b"", ops=OPS, scope="", seeds=Seeds(BuiltIn()))
    for shape, op in enumerate(("addi", "subi", "addi")):
        lesson = Lesson(CANONICALIZE, chain(op, type=f"i{8 << shape}"), {shape % 2})
        steering.learn((f"arith.{op}",), 0, [lesson])
    failing, _ = steering.corpus.entries  # The third showed no new shape.
    for _ in range(20):
        steering.discourage(failing, failed=True)
    plans = [steering.plan(640, (), {}, Random(seed), studies=True) for seed in range(4)]
    assert {entry.ops for plan in plans for entry in plan.parents} == {("arith.subi",)}

    tried = Lesson(CANONICALIZE, tried=[("Never", "arith.addi")])
    steering.learn((), 0, [tried])
    aims = [len(steering.plan(640, (), {}, Random(seed), studies=True).aims) for seed in range(60)]
    assert aims[0] == 1
    assert sum(aims) < 25


def test_a_campaign_says_which_patterns_fired_and_keeps_its_corpus(tmp_path):
    tool, ops = verify.Tool(mlir_opt(), CANONICALIZE), ["arith.muli", "arith.andi"]
    (seed := tmp_path / "seed.mlir").write_text(chain("muli", "muli"))
    first = verify.fuzz(tool, ops=ops, seeds=seed, examples=50, out=tmp_path).document
    patterns = first["coverage"]["patterns"]
    assert "MulIMulIConstant" in patterns["fired"]
    assert "AndOfExtUI" in set(patterns["tried"]).difference(patterns["fired"])
    assert re.search(r"not seen to fire: .*AndOfExtUI", text.render(first))
    assert "<code>MulIMulIConstant</code>" in html.render(first)

    stored = Corpus((tmp_path / "corpus.mlir").read_text()).entries
    second = verify.fuzz(tool, ops=ops, seeds=seed, examples=100, out=tmp_path).document
    resumed = Corpus((tmp_path / "corpus.mlir").read_text()).entries
    assert stored.keys() <= resumed.keys()
    assert sum(resumed[hash].spent - stored[hash].spent for hash in stored) > 0
    assert set(patterns["fired"]) <= set(second["coverage"]["patterns"]["fired"])


def test_a_compiler_without_the_log_is_guided_by_shapes():
    tool = verify.Tool(mlir_opt(16), CANONICALIZE)
    document = verify.fuzz(tool, ops=["arith.addi", "arith.subi"], examples=50).document
    assert document["coverage"]["patterns"] == {"tried": [], "fired": []}
    assert document["campaign"]["corpus"] > 0


def test_passes_in_a_stored_corpus_are_never_run(tmp_path):
    tool, out = editing_output(tmp_path / "opt", ""), tmp_path / "out"
    tool.write_text(tool.read_text().replace("\n", f'\necho "$@" >> {tmp_path}/runs\n', 1))
    verify.fuzz(verify.Tool(tool), ops=["arith.addi"], examples=25, out=out)
    stored = (out / "corpus.mlir").read_text()
    edited = re.sub(r'"passes": "[^"]*"', json.dumps({"passes": "--print-ir"})[1:-1], stored)
    (out / "corpus.mlir").write_text(edited.replace('_passes": false', '_passes": true', 1))
    verify.fuzz(verify.Tool(tool), ops=["arith.addi"], examples=25, out=out)
    assert edited != stored
    assert "--print-ir " not in (tmp_path / "runs").read_text()
