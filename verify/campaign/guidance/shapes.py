"""The *shape* of a rewrite: which ops went, and which came. It needs no help from the compiler."""

from collections import Counter
from collections.abc import Iterable
from zlib import crc32

from strategies.draft import is_constant
from strategies.ops.catalogue import VALUE_OPS
from verify.decide.result import Result
from verify.ir.program import Function, Operation, Value
from verify.ir.types import element_of
from verify.tools.mlir_opt import pipelines

SKETCH_BYTES = 2**17
CONVERSION = "conversion"

_FEW = 2  # With more ops gone, it is unclear which of them became what.
_KINDS_OF_SOURCE = 6


def kind_of(passes: str) -> str:
    """Conversions that differ only in what comes before or after lower the same ops."""
    return CONVERSION if pipelines.converted_dialects(passes) and " " in passes else passes


def _bits(passes: str, features: Iterable[object]) -> set[int]:
    start = crc32(kind_of(passes).encode())
    return {crc32(repr(each).encode(), start) % (8 * SKETCH_BYTES) for each in features}


def unmarked(sketch: bytes | bytearray, bits: set[int]) -> set[int]:
    return {bit for bit in bits if not sketch[bit >> 3] >> (bit & 7) & 1}


def mark(sketch: bytearray, bits: Iterable[int]) -> None:
    for bit in bits:
        sketch[bit >> 3] |= 1 << (bit & 7)


def meetings(passes: str, ops: Iterable[str]) -> set[int]:
    """A new one says that the passes have not been seen to try their patterns on an op."""
    return _bits(passes, (("met", op) for op in ops))


class Rewrite:
    """What some passes did to a function. Each feature is one bit of a sketch."""

    def __init__(self, source: Function, result: Result) -> None:
        self._source, self._passes, self._changed = source, result.passes, result.changed
        before = Counter(op.name for op in source.walk() if not is_constant(op.name))
        after = Counter(name for name in result.target_ops if not is_constant(name))
        self.gone, self._came = sorted(before - after), sorted(after - before)

    def shapes(self) -> set[int]:
        """A program that shows a new one is kept."""
        if not self._changed or self._is_incidental:
            return set()
        features: list[object] = [("came", name) for name in self._came]
        features += [("gone", name) for name in self.gone]
        if len(self.gone) <= _FEW and self._came:
            features += [(gone, came) for gone in self.gone for came in self._came]
        elif self.gone and len(self.gone) <= _FEW:
            features.append(self.gone)
        elif not self.gone:
            features += [("kept", op.name, len(op.results)) for op in self._ops if op.regions]
        if pipelines.is_lesser(self._passes):  # Many have one shape, but need more entries.
            names = sorted({op.name for op in self._ops})
            features.append(crc32(repr(names).encode()) % _KINDS_OF_SOURCE)
        return _bits(self._passes, features)

    @property
    def _is_incidental(self) -> bool:
        """Nearly every pass folds, and its folds are those of `--canonicalize`."""
        only_folds = bool(self.gone) and not self._came and VALUE_OPS.issuperset(self.gone)
        return only_folds and pipelines.is_lesser(self._passes)

    @property
    def _ops(self) -> list[Operation]:
        return [op for op in self._source.walk() if not (is_constant(op.name) or op.is_return)]

    def meetings(self) -> set[int]:
        return meetings(self._passes, (op.name for op in self._ops))

    def contexts(self, roots: Iterable[str]) -> set[int]:
        """For these ops, what a pattern might look at. A new one may have set off a new pattern."""
        ops = [op for op in self._ops if op.name in roots] if self._changed else []
        makers = {x: op for op in self._source.walk() for x in op.results} if ops else {}

        def made(value: Value) -> object:
            op = makers.get(value)
            return op and (op.name, [x in makers and not makers[x].operands for x in op.operands])

        def context(op: Operation) -> object:
            if kind_of(self._passes) == CONVERSION:
                types = (value.type for value in (*op.operands, *op.results))
                return op.name, [(type(x).__name__, str(element_of(x))[:2]) for x in types]
            inner = [len(block.ops) for region in op.regions for block in region.blocks]
            near = [made(value) for value in op.operands[:4]]
            return op.name, near, inner, op.name in self.gone, self._came[:_FEW]

        return _bits(self._passes, map(context, ops))
