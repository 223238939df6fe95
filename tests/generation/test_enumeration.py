"""A sweep's space holds what its bound says."""

import re
import subprocess
from itertools import islice, product

import pytest
from support.helpers import mlir_opt

from strategies.enumeration import space
from strategies.ops.catalogue import select

ELEMENTS = ("i1", "i8", "i16", "i32", "i64", "index", "f16", "f32", "f64")


def test_slices_cover_every_offset_and_size_once():
    slices = space("vector.extract_strided_slice", ["shader"])
    found = [
        (point.element, int(point.shape), *map(int, re.findall(r"\[(\d+)\]", point.text)[:2]))
        for point in slices.cases()
        if point.shape.isdigit()
    ]
    windows = product(ELEMENTS, range(1, 17), range(16), range(1, 17))
    assert sorted(found) == sorted(w for w in windows if w[2] + w[3] <= w[1])
    assert "1 to 16" in slices.bound


def test_splats_are_placed_by_their_result():
    points = list(space("splat").cases())
    cells = {(point.environment, point.shape, point.element) for point in points}
    assert {("kernel", "16", "i8"), ("shader", "tensor 4", "vector<4xf32>")} <= cells
    assert len({point.text for point in points}) == len(points)
    assert not any("constant" in point.text for point in points)


def test_flags_and_predicates_are_enumerated():
    texts = [point.text for point in space("arith.shli", ["shader"]).cases()]
    flags = {re.search(r"%arg1 (.*): ", text)[1].strip() for text in texts}
    assert flags == {"", "overflow<nsw>", "overflow<nuw>", "overflow<nsw, nuw>"}


def test_mlir_opt_accepts_enumerated_cases():
    texts = []
    in_22 = {op.name for op in select(None) if op.since <= 22}
    dropped = {"vector.splat", "vector.extractelement", "vector.insertelement"}
    for op in sorted(in_22 - dropped)[::16]:
        sample = [point.text for point in islice(space(op).cases(), 0, 200, 40)]
        assert sample and all(op in text for text in sample), op
        texts += sample
    command = [mlir_opt(), "--mlir-disable-threading"]
    run = subprocess.run(command, input="".join(texts), text=True, capture_output=True)
    assert run.returncode == 0, run.stderr[:2000]


def test_a_dialect_is_no_space():
    with pytest.raises(ValueError, match="sweep one of its ops"):
        space("vector")
