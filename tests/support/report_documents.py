"""Result documents with real witnesses, for the tests of each view."""

from functools import cache

from support.helpers import decide

MARKUP = "<script>alert(1)</script><img src=x> ]]> &amp; ``` `a` | *b* [c](d) {0} @e é"
HOSTILE = f"{MARKUP}\x1b[2J\x00\x9b\r\u202e\udcff\uffff\n# heading\n````"


def function(arguments, op, type):
    return f"func.func @f({arguments}) -> {type} {{\n  %r = {op}\n  return %r : {type}\n}}\n"


def refuted(source, target, **fields):
    outcome = decide(source, target)
    assert outcome.verdict == "refuted", outcome.reason
    shown = {"verdict": "refuted", "reason": outcome.reason, "witness": outcome.witness}
    return shown | {"source": source, "target": target} | fields


@cache
def binary(source_op, target_op, type="i32"):
    arguments = f"%a: {type}, %b: {type}"
    pair = (
        function(arguments, f"arith.{op} %a, %b : {type}", type) for op in (source_op, target_op)
    )
    return refuted(*pair)


@cache
def wrong_slice():
    """Lane 2 should be %v[3], and is %v[0]."""
    wide, narrow = "vector<4xi32>", "vector<3xi32>"
    place = "{offsets = [1], sizes = [3], strides = [1]}"
    ops = (
        f"vector.extract_strided_slice %v {place} : {wide} to {narrow}",
        f"spirv.VectorShuffle [1 : i32, 2 : i32, 0 : i32] %v, %v : {wide}, {wide} -> {narrow}",
    )
    source, target = (function(f"%v: {wide}", op, narrow) for op in ops)
    return refuted(source, target, reference=target.replace("0 : i32", "3 : i32"))


@cache
def wrong_lane(lanes, lane):
    type = f"vector<{lanes}xi8>"
    op = f"vector.insert %x, %v[{lane}] : i8 into {type}"
    arguments = f"%v: {type}, %x: i8"
    identity = f"func.func @f({arguments}) -> {type} {{\n  return %v : {type}\n}}\n"
    return refuted(identity, function(arguments, op, type))


def campaign():
    """The findings are stored in the reverse of the order that they are shown in."""
    source = binary("remsi", "remui")["source"]
    causes = {
        "bad-type": {"verdict": "invalid", "reason": "error: operand type", "source": source},
        "dies": {"verdict": "crash", "reason": "signal 11\n#0 fold()", "source": source},
        "old-remsi": binary("remsi", "remui") | {"known": True},
        "slice": wrong_slice() | {"confirmation": {"status": "confirmed", "detail": "ran both"}},
    }
    findings = [
        {"id": f"{title}-3f2a", "title": title, "tool": "my-opt", "passes": "--first --second"}
        | {"blame": "--second", "count": 7, "reproduce": f"lanewise check {title}.mlir"}
        | {"first_seen": {"seconds": 2.0 * number, "programs": 50 * number}}
        | finding
        for number, (title, finding) in enumerate(causes.items(), 1)
    ]
    coverage = {
        "programs_per_second": 41.5,
        "mean_ops": 2.25,
        "source_ops": {"arith.remsi": {"proved": 3, "refuted": 7}, "arith.addi": {"proved": 90}},
        "target_ops": {"spirv.IAdd": 90},
        "pipelines": {"--first --second": {"proved": 93, "refuted": 7}},
        "never": {"source_ops": ["math.tan"], "target_ops": ["spirv.Dot"], "pipelines": []},
    }
    counts = {"proved": 470, "refuted": 14, "crash": 7, "invalid": 7}
    run = {"format": 1, "command": "fuzz", "tool": "my-opt", "seconds": 12.0, "counts": counts}
    return run | {"findings": findings, "coverage": coverage}


def replay():
    document = campaign()
    verdicts = ("invalid", "proved", "unsupported", "refuted")
    pairs = zip(document["findings"], verdicts, strict=True)
    first, *gone, last = (finding | {"now": now} for finding, now in pairs)
    return document | {"command": "replay", "findings": [first, last], "gone": gone}


def check():
    results = {
        "right": {"verdict": "proved", "assumptions": ["index-in-range"]},
        "wrong": binary("remsi", "remui"),
        "loop": {"verdict": "unsupported", "reason": "no model", "unsupported": ["a.a", "scf.for"]},
        "again": {"verdict": "unsupported", "reason": "no model", "unsupported": ["scf.for"]},
        "broken": {"verdict": "error", "reason": "expected a type"},
    }
    listed = [
        {"file": "my tests/a.mlir", "line": line, "function": name} | result
        for line, (name, result) in enumerate(results.items(), 1)
    ]
    counts = {"proved": 1, "refuted": 1, "unsupported": 2, "error": 1}
    return {"format": 1, "command": "check", "counts": counts, "results": listed}


def sweep():
    rows = [
        ("shader", "16", "f32", {"proved": 2, "refuted": 1}),
        ("shader", "2", "i8", {"declined": 3}),
        ("shader", "2", "f32", {"proved": 3}),
        ("kernel", "2", "i8", {"proved": 3}),
    ]
    cells = [dict(zip(("target", "shape", "element", "counts"), x, strict=True)) for x in rows]
    statement = "all 12 cases: 8 proved, 3 declined, 1 refuted"
    swept = {"op": "splat", "bound": "up to 16 lanes", "statement": statement, "cells": cells}
    counts = {"proved": 8, "declined": 3, "refuted": 1}
    return {"format": 1, "command": "sweep", "counts": counts, "sweep": swept}


def hostile(data, key=""):
    """The same document, with markup and control characters in all that a user can write."""
    ours = ("verdict", "now", "kind", "value", "hex", "command")
    if isinstance(data, dict):
        names = key in ("source_ops", "target_ops", "pipelines")
        return {k + HOSTILE if names else k: hostile(v, k) for k, v in data.items()}
    if isinstance(data, list):
        return [hostile(each, key) for each in data]
    return data + HOSTILE if isinstance(data, str) and key not in ours else data


ALL = (campaign, replay, check, sweep)
