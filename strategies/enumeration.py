"""Every one-op program of an op, from the descriptions that generate it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from strategies.chains import Chain
from strategies.choices import Odometer, Unfit
from strategies.ops.catalogue import OPS, select
from strategies.ops.description import Description
from strategies.scope import DEFAULT_VERSION, Scope, environment_list
from strategies.types import (
    AGGREGATES,
    BUFFERS,
    COMMON_ELEMENTS,
    COMPOUND_ELEMENTS,
    DYNAMIC,
    ROWS,
    SCALAR,
    Shape,
    Type,
    memref,
    tensor,
    vector,
)

_ELEMENTS = COMMON_ELEMENTS + COMPOUND_ELEMENTS[:3]
_SMALL = (SCALAR, *ROWS[:4], tensor(4), *AGGREGATES[1::3])
_N_D = (vector(), vector(2, 2), tensor(2, 2))
_MORE = (vector(1, 3), vector(2, 3), vector(2, 1, 2), tensor(), tensor(1), tensor(DYNAMIC))

# The first of these within an op's budget bounds its sweep.
_BOUNDS = (
    (_ELEMENTS, (*_SMALL, *ROWS[4:], *_N_D, *_MORE)),
    (_ELEMENTS, (*_SMALL, vector(5), vector(8), vector(16), *_N_D, *_MORE)),
    (_ELEMENTS, (*_SMALL, vector(8), *_N_D)),
    (_ELEMENTS, (SCALAR, *ROWS[:4], *_N_D[1:], *AGGREGATES[1::3])),
    (("i32", "f32", "i1", "i8", "f16"), (*_SMALL, *_N_D)),
    (("i32", "f32", "i8"), (*_SMALL, *_N_D)),
    (("i32", "f32", "i8"), _SMALL),
    (("i32",), _SMALL),
)
_FEW = ("i32", "f32", "i8", "i1", "i4", "index", "i16", "f16", "i64")
_FEW_BUFFERS = (memref(4), memref(DYNAMIC), memref(2, 3), memref(3, strides=(1,), offset=3))
_BOUNDS_ON_REQUEST = (
    (_FEW, (SCALAR, vector(2), tensor(4), tensor(2, 2), *BUFFERS)),
    (_FEW, (SCALAR, vector(2), tensor(4), *_FEW_BUFFERS, memref(4, strides=(2,)))),
    (_FEW[:3], (SCALAR, vector(2), tensor(4), *_FEW_BUFFERS)),
    (_FEW[:3], (SCALAR, tensor(2), memref(4))),
    (_FEW[:1], (SCALAR, memref(4))),
)
_CASES_ON_REQUEST = 800
_CASES_PER_ENVIRONMENT = 2700
_SLICE_CASES_PER_ENVIRONMENT = 10_000

_SHUFFLES = "masks of consecutive lanes from each start, with and without a poison first lane"
_BODIES = "bodies that are empty or one addition"
_LOOPS = (
    f"ten constant ranges of up to 4 trips or an unknown end, one value or two that swap, {_BODIES}"
)
_FURTHER_BOUNDS = {
    **dict.fromkeys(("scf.for", "scf.while", "affine.for", "spirv.mlir.loop"), _LOOPS),
    **dict.fromkeys(("scf.if", "cf.br", "cf.cond_br", "affine.if"), _BODIES),
    "cf.switch": f"up to three cases, of which the first has {_BODIES}",
    "vector.shuffle": f"{_SHUFFLES}, up to 4 long",
    "spirv.VectorShuffle": f"{_SHUFFLES}, up to 8 long",
    "vector.broadcast": "up to two new dimensions of 1 to 3, and stretches up to 4",
    "vector.shape_cast": "results of up to three dimensions",
    "vector.outerproduct": "up to 4 columns",
    "vector.contract": "dot, matrix-vector, matrix and batched products of up to 3 columns",
    "tensor.extract_slice": "strides up to 3, at most one dynamic number",
    "tensor.insert_slice": "strides up to 3, at most one dynamic number",
}


class Point(NamedTuple):
    text: str
    environment: str
    shape: str
    element: str


def _label(shape: Shape) -> str:
    if shape.kind in ("scalar", "vector"):
        return str(shape)
    return f"{shape.kind} {shape}{shape.layout}".replace(", ", " ")


def _types(op: Description, scope: Scope, environment: str) -> list[Type]:
    _, shapes = scope.types(op.accepts, environment, spirv=op.spirv)
    return [shape.of(element) for element in shapes for shape in shapes[element]]


def _chains(ops: Sequence[Description], scope: Scope, environment: str) -> Iterator[Chain]:
    for op in ops:
        workgroup = (4, 2, 1) if op.family == "kernel" else None
        for type in _types(op, scope, environment):
            odometer, more = Odometer(), True
            while more:
                with suppress(Unfit):
                    chain = Chain(scope, environment, workgroup=workgroup)
                    chain.add(op, type, odometer, chained=False)
                    yield chain
                more = odometer.advance()


def _subject(chain: Chain) -> Type:
    """The type that places a case on the map: the operand's, unless the op builds on it."""
    operand, result = chain.steps[0], chain.results[0].type
    builds = operand.kind == "scalar" or result.element == str(operand)
    return result.of(str(operand)) if builds else operand


@dataclass(frozen=True)
class Space:
    bound: str
    """What is enumerated, as a sentence."""
    ops: tuple[Description, ...]
    scope: Scope
    environments: tuple[str, ...]

    def cases(self) -> Iterator[Point]:
        for environment in self.environments:
            seen = set()
            for chain in _chains(self.ops, self.scope, environment):
                text, type = chain.program().text, _subject(chain)
                if text not in seen:
                    seen.add(text)
                    yield Point(text, environment, _label(type.shape), type.element)


def _describe(
    op: str, ops: Sequence[Description], scope: Scope, environments: Sequence[str]
) -> str:
    types = [
        type
        for environment in environments
        for description in ops
        for type in _types(description, scope, environment)
    ]
    elements = dict.fromkeys(type.element for type in types)
    shapes = {type.shape for type in types}
    if all(type.kind == "scalar" for type in types) or op.endswith("splat"):
        shapes |= {c.results[0].type.shape for c in _chains(ops, scope, environments[-1])}
    ordered = sorted(
        shapes,
        key=lambda s: (s.kind != "scalar", s.kind != "vector", len(s.dims), s[:2], str(s.layout)),
    )
    labels = ", ".join(map(_label, ordered)).replace(", ".join(map(str, ROWS)), "1 to 16")
    further = f"; {_FURTHER_BOUNDS[op]}" if op in _FURTHER_BOUNDS else ""
    where = ", ".join(environments)
    return (
        f"Every offset, size, position and flag of {op} on arguments, with the elements "
        f"{', '.join(elements)} and the shapes {labels}, on {where}{further}."
    )


def space(op: str, environments: Sequence[str] | None = None) -> Space:
    """The cases of one op, or of "splat"."""
    ops, chosen = tuple(d for d in select([op]) if d.swept), environment_list(environments)
    if op not in OPS and op != "splat":
        raise ValueError(f"'{op}' is a dialect: sweep one of its ops, such as '{ops[0].name}'")
    budget = (
        _SLICE_CASES_PER_ENVIRONMENT
        if op == "vector.extract_strided_slice"
        else _CASES_PER_ENVIRONMENT
    )
    richest = "kernel" if ops[0].exists_on("kernel") else "shader-full"
    bounds = _BOUNDS_ON_REQUEST if ops[0].on_request else _BOUNDS
    budget = _CASES_ON_REQUEST if ops[0].on_request else budget
    version = max(DEFAULT_VERSION, ops[0].since)
    scopes = [Scope(elements, shapes, version=version, poison=False) for elements, shapes in bounds]
    for scope in (scope for scope in scopes if any(_types(d, scope, richest) for d in ops)):
        if next(islice(_chains(ops, scope, richest), budget, None), None) is None:
            break
    chosen = tuple(environment for environment in chosen if ops[0].exists_on(environment)) or chosen
    return Space(_describe(op, ops, scope, chosen), ops, scope, chosen)
