"""A function on scalable vectors, as one on vectors of the length that a `vscale` gives them."""

from dataclasses import replace
from typing import Any

from verify.dialects.vector.forms import vector
from verify.ir.attributes import Constant
from verify.ir.editing import Copier
from verify.ir.errors import IllTyped, Unsupported
from verify.ir.program import Function, Operation, Placed, Value
from verify.ir.text.syntax import OpTable
from verify.ir.types import INDEX, MemRefType, TensorType, Type, VectorType, is_scalable
from verify.semantics.definition import OpDef


def at_vscale(placed: Placed, scale: int, table: OpTable[OpDef]) -> Placed:
    """The function and its callees, with vectors of fixed length. Raises `Unsupported`."""
    fixed: dict[Any, Function] = {
        x: _Fixer(x, scale, table).function(x) for x in placed.with_callees()
    }
    *outer, module = placed.modules
    items = tuple(fixed.get(item, item) for item in module.items)
    return Placed(fixed[placed.function], (*outer, replace(module, items=items)))


class _Fixer(Copier):
    def __init__(self, function: Function, scale: int, table: OpTable[OpDef]) -> None:
        self.scale, self.table = scale, table
        super().__init__({}, {x: Value(self.type(x.type), x.name) for x in function.values()})

    def function(self, function: Function) -> Function:
        types = tuple(map(self.type, function.result_types))
        return replace(super().function(function), result_types=types)

    def type(self, type: Type) -> Type:
        if isinstance(type, TensorType | MemRefType):
            return replace(type, element=self.type(type.element))
        if isinstance(type, VectorType):
            return VectorType(self.scaled(type.shape, type), type.element)
        return type

    def scaled(self, sizes: tuple[int, ...], type: Type) -> tuple[int, ...]:
        """Numbers that go with the first axes of a vector."""
        axes = vector(type).scalable
        return tuple(n * self.scale if axis in axes else n for axis, n in enumerate(sizes))

    def op(self, op: Operation) -> Operation:
        if op.name == "vector.vscale":
            number = self.table.create(
                "arith.constant", (), (), value=Constant(INDEX, (self.scale,))
            )
            return replace(number, results=self.defined(op.results))
        fixed = replace(super().op(op), attributes=self.attributes(op))
        changed = any(is_scalable(x.type) for x in op.operands + op.results)
        if changed and not op.name.startswith("vector.scalable."):
            try:
                self.table.ops[op.name].typing(fixed)
            except IllTyped:
                raise Unsupported(f"{op.name} on these scalable vectors") from None
        return fixed

    def attributes(self, op: Operation) -> dict[str, Any]:
        attributes = dict(op.attributes)
        for name, value in op.attributes.items():
            if isinstance(value, Constant) and is_scalable(value.type):
                if len(set(value.lanes)) > 1:
                    raise Unsupported("a scalable constant that is no splat")
                attributes[name] = Constant(self.type(value.type), value.lanes[:1])
        match op.name:
            case "vector.constant_mask" | "vector.extract_strided_slice":
                attributes["sizes"] = self.scaled(op["sizes"], op.type)
            case "vector.scalable.extract":
                [attributes["pos"]] = self.scaled((op["pos"],), op.type)
            case "vector.scalable.insert":
                [attributes["pos"]] = self.scaled((op["pos"],), op.operands[0].type)
        return attributes
