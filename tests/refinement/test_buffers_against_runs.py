"""Verdicts on random programs and their mutants, against runs on given values.

A run has constant addresses, so it shares little with a proof: no aliasing, no merged paths, and
no comparison of logs.
"""

import random

import pytest
from support.buffer_pairs import function
from support.helpers import decide

import verify
from verify.semantics import fills

ARGUMENTS = "%m: memref<8xi8>, %n: memref<8xi8>, %i: index, %j: index, %x: i8, %b: i1"
WIDE = "memref<2xi16>"


def statement(draw, name, depth=1):
    def index():
        return draw.choice(["%i", "%j", "%k", "%c0", "%c1", "%c2"])

    def buffer():
        return draw.choice(["%m", "%m", "%n", "%t", "%s"])

    def part(suffix):
        step = draw.choice([1, 2])
        type = f"memref<3xi8, strided<[{step}], offset: ?>>"
        return (
            f"{name}{suffix} = memref.subview {buffer()}[{index()}] [3] [{step}] : M to {type}",
            type,
        )

    kind = draw.choice(["store", "move", "move", "wide", "part", "copy", *["if"] * depth])
    if kind == "if":
        arms = (statement(draw, f"{name}{arm}", 0) for arm in "te")
        return "scf.if {} {{; {}; }} else {{; {}; }}".format(draw.choice(["%b", "%lt"]), *arms)
    if kind == "store":
        return f"memref.store %x, {buffer()}[{index()}] : M"
    if kind == "move":
        load = f"{name} = memref.load {buffer()}[{index()}] : M"
        return f"{load}; memref.store {name}, {buffer()}[{index()}] : M"
    if kind == "wide":
        return (
            f"{name} = memref.view {buffer()}[{index()}][] : M to {WIDE};"
            f"{name}v = memref.load {name}[{index()}] : {WIDE};"
            f"{name}w = arith.addi {name}v, {name}v : i16;"
            f"memref.store {name}w, {name}[{index()}] : {WIDE}"
        )
    (first, ours), (second, theirs) = part("a"), part("b")
    if kind == "part":
        return f"{first}; memref.store %x, {name}a[{index()}] : {ours}"
    return f"{first}; {second}; memref.copy {name}a, {name}b : {ours} to {theirs}"


def program(statements):
    start = "%k = arith.addi %i, %c1 : index; %lt = arith.cmpi ult, %i, %j : index;"
    start += "%t = memref.alloca() : M; %s = arith.select %b, %m, %t : M"
    return function(ARGUMENTS, ";".join([start, *statements]))


def ending(text, inputs):
    try:
        return [cell for buffer in verify.run(text, inputs) for cell in buffer]
    except verify.UndefinedBehaviour:
        return None


def differ(source, target, inputs):
    if (ours := ending(source, inputs)) is None:
        return False
    theirs = ending(target, inputs)
    return not theirs or any(a not in ("poison", b) for a, b in zip(ours, theirs, strict=True))


def check(seed, runs):
    draw = random.Random(seed)
    statements = [statement(draw, f"%v{number}") for number in range(draw.randint(2, 3))]
    mutant = draw.sample(statements, len(statements) - draw.randrange(2))
    source, target = program(statements), program(mutant)
    outcome = decide(source, target, timeout=600, minimal=False)
    if outcome.verdict == "refuted":
        buffers = [
            [x["before"]["hex"] for x in each["cells"]] for each in outcome.witness["buffers"]
        ]
        scalars = [each["lanes"][0]["hex"] for each in outcome.witness["inputs"][2:]]
        assert differ(source, target, buffers + scalars)
        return outcome.verdict
    assert outcome.verdict in ("proved", "vacuous")
    for _ in range(runs):
        buffers = [list(range(1, 9)), list(range(11, 19))]
        scalars = [draw.randrange(3), draw.randrange(3), 99, draw.random() < 0.5]
        assert not differ(source, target, buffers + scalars)
    return outcome.verdict


@pytest.mark.parametrize("listed", [fills.MAX_LISTED, 0])
def test_a_witness_replays_and_a_proof_holds(listed, monkeypatch):
    monkeypatch.setattr(fills, "MAX_LISTED", listed)
    assert {"proved", "refuted"} <= {check(seed, runs=6) for seed in range(16)}
