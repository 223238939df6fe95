"""Emitting SPIR-V, as if it had vectors of every length and lanewise ops on arrays."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, SupportsInt, cast

from verify.ir.attributes import Constant, float_bits, storage_width
from verify.ir.program import Operation, Value
from verify.ir.text.syntax import OpSyntax, OpTable
from verify.ir.types import (
    I1,
    I32,
    ArrayType,
    FloatType,
    IntType,
    MemRefType,
    TensorType,
    Type,
    VectorType,
    lane_count,
)
from verify.lowering.environment import Declined, Environment
from verify.lowering.type_converter import (
    MAX_UNROLLED,
    convert,
    scalar_of,
    spare_bits,
    unroll,
    vector_of,
    width_of,
    with_scalar,
)

Operand = Value | int | float

MAX_NESTING = 48
_PREDICATE = re.compile(r"Equal|Than|^Is")


class Builder:
    """What a pattern emits through. Op names go without their `spirv.` prefix.

    A value here is a scalar, a flat vector of any length, or a flat array. One that the target
    cannot hold whole stands for its pieces, and every method works on those.
    """

    run: Callable[..., list[Value]]
    """`run(region, *arguments)` lowers a source region in place, and gives what it yields."""

    def __init__(self, table: OpTable[OpSyntax], environment: Environment):
        self.table, self.environment = table, environment
        self.target = environment  # Its public name.
        self.ops: list[Operation] = []  # Of the block that is being built.
        self.globals: list[Operation] = []
        self.created = self._nesting = 0
        self.constants: dict[Value, int] = {}  # The bits of those that are scalars.
        self.exchanged: frozenset[Type] = frozenset()  # The elements that compare-exchange updates.
        self._parts: dict[Value, Sequence[Value]] = {}
        self._extracted_from: dict[Value, tuple[Value, int]] = {}
        self._shared: dict[Hashable, Any] = {}

    @contextmanager
    def block(self) -> Iterator[list[Operation]]:
        """Emit into an inner block. What is made in it is shared only until it ends."""
        if self._nesting == MAX_NESTING:
            raise Declined(f"branches and loops nest more than {MAX_NESTING} deep")
        outer, shared = self.ops, len(self._shared)
        self.ops, self._nesting = [], self._nesting + 1
        yield self.ops
        self.ops, self._nesting = outer, self._nesting - 1
        while len(self._shared) > shared:
            self._shared.popitem()

    def type(self, source: Type) -> Type:
        """The type of the values that carry a source type."""
        return convert(source, self.environment)

    def op(self, name: str, *operands: Operand, to: Type | None = None, **attributes: Any) -> Value:
        """A lanewise op. Scalars are repeated, and a number has the type of the last value.

        The result's lanes have the type `to`. Without it they are booleans for a comparison, and
        otherwise like those of the last value.
        """
        last = scalar_of([x for x in operands if isinstance(x, Value)][-1].type)
        scalar = to or (I1 if _PREDICATE.search(name) else last)

        def one(piece: Type, *row: Value) -> Value:
            return self.create(name, row, piece, **attributes)

        return self.piecewise(one, scalar, *operands)

    def piecewise(self, build: Callable[..., Value], to: Type, *operands: Operand) -> Value:
        """Join `build(result type, *operands)` over legal pieces, whose operands are as in `op`."""
        types = [operand.type for operand in operands if isinstance(operand, Value)]
        shape = max(types, key=lambda type: (isinstance(type, ArrayType), lane_count(type)))
        result, last = with_scalar(shape, scalar_of(to)), scalar_of(types[-1])
        pieces = self._part_types(result)
        columns = [
            self._spread(operand, pieces)
            if isinstance(operand, Value)
            else [self.constant(with_scalar(piece, last), operand) for piece in pieces]
            for operand in operands
        ]
        return self.join(result, list(map(build, pieces, *columns)))

    def select(self, condition: Value, then: Operand, otherwise: Operand) -> Value:
        return self.op("Select", condition, then, otherwise)

    def signed(self, value: Value, source: Type) -> Value:
        """An integer of a source type, sign-extended through its carrier. A boolean becomes i32."""
        if scalar_of(value.type) == I1:
            return self.select(value, -1, self.constant(with_scalar(value.type, I32), 0))
        if spare := spare_bits(source, value.type):
            return self.op("ShiftRightArithmetic", self.op("ShiftLeftLogical", value, spare), spare)
        return value

    def unsigned(self, value: Value, source: Type) -> Value:
        """An integer of a source type, zero-extended through its carrier. A boolean becomes i32."""
        if scalar_of(value.type) == I1:
            return self.select(value, 1, self.constant(with_scalar(value.type, I32), 0))
        if spare_bits(source, value.type):
            return self.op("BitwiseAnd", value, (1 << width_of(source)) - 1)
        return value

    def resize(self, value: Value, source: Type, *, signed: bool = False) -> Value:
        """An integer that fills its carrier, in the carrier of a source type."""
        have, want = scalar_of(value.type), self.type(scalar_of(source))
        if have == want:
            return value
        if want == I1:
            return self.op("INotEqual", self.op("BitwiseAnd", value, 1), 0)
        if width_of(have) != width_of(want):  # UConvert's result cannot be a signed type.
            value = self.op("SConvert" if signed else "UConvert", value, to=IntType(width_of(want)))
        return value if scalar_of(value.type) == want else self.op("Bitcast", value, to=want)

    def constant(self, type: Type, number: int | float) -> Value:
        """The number in every lane."""
        scalar = scalar_of(type)
        bits = float_bits(number, scalar) if isinstance(scalar, FloatType) else int(number)
        return self.dense(type, [bits])

    def dense(self, type: Type, bits: Sequence[int]) -> Value:
        """A constant, from the bits of each lane, or of a few that repeat."""
        scalar = scalar_of(type)
        lanes = tuple(each % (1 << storage_width(scalar)) for each in bits)
        if len(lanes) > 1:
            lanes *= lane_count(type) // len(lanes)
        if isinstance(type, ArrayType) and type.element == scalar:
            written = Constant(TensorType((type.length,), scalar), lanes)
            return self._once("Constant", (), type, value=written)
        pieces = self._part_types(type)
        if pieces == [type]:
            made = self._once("Constant", (), type, value=Constant(type, lanes))
            if type == scalar:
                self.constants[made] = lanes[0]
            return made
        rest = iter(lanes)
        cut = (lanes if len(lanes) == 1 else list(islice(rest, lane_count(p))) for p in pieces)
        return self.join(type, list(map(self.dense, pieces, cut)))

    def composite_construct(self, scalars: Sequence[Value]) -> Value:
        """A vector of the scalars. One lane is the scalar itself."""
        type, rest = vector_of(len(scalars), scalars[0].type), iter(scalars)
        pieces = [
            self._construct(p, list(islice(rest, lane_count(p)))) for p in self._part_types(type)
        ]
        return self.join(type, pieces)

    def composite_extract(self, vector: Value, position: int) -> Value:
        """One lane. A scalar is its own only lane."""
        return self._chosen_lanes([vector], [position])[0]

    def vector_shuffle(
        self, first: Value, second: Value, components: Iterable[SupportsInt]
    ) -> Value:
        """Lanes of two vectors, which are numbered in turn."""
        chosen = tuple(map(int, components))
        type = vector_of(len(chosen), scalar_of(first.type))
        if all(map(self._is_legal_vector, (first.type, second.type, type))):
            return self.create("VectorShuffle", (first, second), type, components=chosen)
        return self.gather(type, self._chosen_lanes([first, second], chosen))

    def lanes(self, value: Value) -> list[Value]:
        """Every scalar in a value, in row-major order. Those that go unused cost nothing."""
        return self._chosen_lanes([value], range(lane_count(value.type)))

    def gather(self, type: Type, scalars: Iterable[Value]) -> Value:
        """The inverse of `lanes`. It shuffles where a piece draws on at most two vectors."""
        rest = iter(scalars)
        pieces = self._part_types(type)
        return self.join(type, [self._piece(p, list(islice(rest, lane_count(p)))) for p in pieces])

    def create(
        self, name: str, operands: Iterable[Value], *results: Type, **attributes: Any
    ) -> Value:
        """Exactly one op, on legal types. Gives its result, or its first operand if it has none."""
        if f"spirv.{name}" not in self.table.ops:
            raise Declined(f"spirv.{name} has no model")
        op = self.table.create(f"spirv.{name}", operands, results, **attributes)
        self.ops.append(op)
        self.created += 1
        return (op.results or op.operands)[0]

    def pieces(self, value: Value) -> Sequence[Value]:
        """The legal values that a value stands for."""
        return (value,) if isinstance(value.type, ArrayType) else self.parts(value)

    def parts(self, value: Value) -> Sequence[Value]:
        """The pieces of a vector, or the elements of an array."""
        if value in self._parts or not isinstance(value.type, ArrayType):
            return self._parts.get(value, (value,))
        if value not in self._shared:
            types = enumerate(self._part_types(value.type))
            self._shared[value] = [self._extract(value, *each) for each in types]
        return cast(list[Value], self._shared[value])

    def join(self, type: Type, parts: Sequence[Value]) -> Value:
        """The inverse of `parts`."""
        if isinstance(type, ArrayType):
            whole = self.create("CompositeConstruct", parts, type)
        elif len(parts) == 1:
            return parts[0]
        else:
            whole = Value(type)
        self._parts[whole] = parts
        return whole

    def _chosen_lanes(self, values: Sequence[Value], numbers: Iterable[int]) -> list[Value]:
        parts = (part for value in values for part in self.parts(value))
        places = [(part, lane) for part in parts for lane in range(lane_count(part.type))]
        return [
            self._extract(part, lane, part.type.element)
            if isinstance(part.type, VectorType)
            else part
            for part, lane in map(places.__getitem__, numbers)
        ]

    def _part_types(self, type: Type) -> list[Type]:
        if isinstance(type, MemRefType):
            raise Declined(f"the target cannot hold {type} as a value")
        if not isinstance(type, ArrayType):
            return unroll(type, self.environment)
        if lane_count(type) > MAX_UNROLLED:
            raise Declined(f"{type} has more than {MAX_UNROLLED:,} lanes to unroll")
        return [type.element] * type.length

    def _is_legal_vector(self, type: Type) -> bool:
        return isinstance(type, VectorType) and type.shape[0] in self.environment.vector_lengths

    def _spread(self, value: Value, pieces: Sequence[Type]) -> list[Value]:
        """The parts of a value, with scalars repeated until they match the pieces."""
        parts = self.parts(value)
        repeated = (part for part in parts for _ in range(len(pieces) // len(parts)))
        return [
            part
            if isinstance(part.type, VectorType)
            else self._construct(with_scalar(piece, part.type), [part] * lane_count(piece))
            for part, piece in zip(repeated, pieces, strict=True)
        ]

    def _piece(self, type: Type, scalars: Sequence[Value]) -> Value:
        origins = [self._extracted_from[x] for x in scalars if x in self._extracted_from]
        vectors = list(dict.fromkeys(vector for vector, _ in origins))
        if len(origins) < max(len(scalars), 2) or len(vectors) > 2:
            return self._construct(type, scalars)
        first, skipped = vectors[0], lane_count(vectors[0].type)
        components = [lane if vector is first else skipped + lane for vector, lane in origins]
        if components == list(range(skipped)):
            return first
        return self.vector_shuffle(first, vectors[-1], components)

    def _construct(self, type: Type, scalars: Sequence[Value]) -> Value:
        return self._once("CompositeConstruct", scalars, type) if scalars[1:] else scalars[0]

    def _extract(self, composite: Value, position: int, type: Type) -> Value:
        part = self._once("CompositeExtract", (composite,), type, indices=(position,))
        if isinstance(composite.type, VectorType):
            self._extracted_from[part] = composite, position
        return part

    def _once(self, name: str, operands: Sequence[Value], type: Type, **attributes: Any) -> Value:
        key = name, type, *operands, *attributes.values()
        if key not in self._shared:
            self._shared[key] = self.create(name, operands, type, **attributes)
        shared: Value = self._shared[key]
        return shared
