"""How a shader reaches a job's buffers: each is a storage buffer, whatever its class was."""

from dataclasses import replace

from verify.ir.errors import Unsupported
from verify.ir.program import Operation
from verify.ir.types import ArrayType, PointerType, RuntimeArrayType, StructType, Type
from verify.tools.excerpts import Excerpt, globals_of
from verify.tools.jobs import Calls, lanes_of, width_of

FIRST_BINDING = 2  # After those of the arguments and the results.
_STORAGE = "StorageBuffer"

_ALWAYS = """Shader Int8 Int16 Int64 Float16 Float64 SignedZeroInfNanPreserve"""
_WITH_POINTERS = """
    StorageBuffer8BitAccess StorageBuffer16BitAccess VariablePointersStorageBuffer VariablePointers
    Int64Atomics
"""
_WITH_DOTS = "DotProduct DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked"


def requirements(excerpt: Excerpt) -> str:
    """The device is opened with the features that these capabilities need."""
    capabilities, extensions = _ALWAYS.split(), []
    names = {op.name for each in excerpt.functions for op in each.walk()}
    if any(isinstance(x, PointerType) for each in excerpt.functions for x in each.types):
        capabilities += _WITH_POINTERS.split()
    if any("Dot" in name for name in names):
        capabilities += _WITH_DOTS.split()
        extensions.append("SPV_KHR_integer_dot_product")
    if "spirv.EXT.AtomicFAdd" in names:
        capabilities.append("AtomicFloat32AddEXT")
        extensions.append("SPV_EXT_shader_atomic_float_add")
    return f"#spirv.vce<v1.5, [{', '.join(capabilities)}], [{', '.join(extensions)}]>"


class Interface:
    """`bound` has the type and the buffer of each global that is declared here."""

    def __init__(self, job: Calls) -> None:
        self.job, self.layouts = job, iter(job.layouts)
        self.bound: dict[str, tuple[PointerType, int]] = {}
        types = [type for type, _ in job.references]
        types += [op["type"] for name, op in globals_of(job.placed).items() if name in job.globals]
        self.moved = {type.storage for type in types if isinstance(type, PointerType)}
        if "Function" in self.moved:
            raise Unsupported("an argument that points to a Variable")

    def retyped(self, type: Type) -> Type:
        if isinstance(type, PointerType) and type.storage in self.moved:
            return PointerType(_laid_out(type.element), _STORAGE)
        return type

    def bind_global(self, name: str, op: Operation) -> bool:
        """Unless it is memory of the shader's own."""
        if name in self.job.globals:
            self.bound[op.symbol] = op["type"], self.job.globals[name]
        elif op["type"].storage not in ("Workgroup", "Private"):
            raise Unsupported(f"@{name} without its contents")
        return name in self.job.globals

    def bind_argument(self, type: PointerType) -> str:
        symbol = f"buffer{len(self.bound)}"
        self.bound[symbol] = type, next(self.layouts).buffer
        return symbol

    def declarations(self) -> str:
        return "\n".join(
            f"spirv.GlobalVariable @{symbol} bind(0, {FIRST_BINDING + buffer}) {{aliased}}"
            f" : {_block(type)}"
            for symbol, (type, buffer) in self.bound.items()
        )

    def address(self, value: str, symbol: str) -> str:
        """The ops that define a value as the address of a global, if that is bound here."""
        if symbol not in self.bound:
            return ""
        type, block = self.bound[symbol][0], _block(self.bound[symbol][0])
        if type == block:
            return f"%{value} = spirv.mlir.addressof @{symbol} : {type}"
        return f"""%block{value} = spirv.mlir.addressof @{symbol} : {block}
            %zero{value} = spirv.Constant 0 : i32
            %{value} = spirv.AccessChain %block{value}[%zero{value}] : {block}, i32 -> {type}"""


def _block(type: PointerType) -> PointerType:
    if isinstance(type.element, StructType):
        return type
    return replace(type, element=StructType((type.element,), (0,)))


def _laid_out(type: Type) -> Type:
    """Where it has no strides or offsets, without gaps."""
    match type:
        case ArrayType() | RuntimeArrayType():
            stride = type.stride or _bytes(type.element)
            return replace(type, element=_laid_out(type.element), stride=stride)
        case StructType(members, offsets):
            starts = (sum(map(_bytes, members[:number])) for number in range(len(members)))
            return StructType(tuple(map(_laid_out, members)), offsets or tuple(starts))
    return type


def _bytes(type: Type) -> int:
    return sum(width_of(lane, 64) for lane in lanes_of([type])) // 8
