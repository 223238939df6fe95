"""Reading the types of the SPIR-V dialect."""

import re
from collections.abc import Callable

from verify.ir.errors import TypingError
from verify.ir.text.cursor import INTEGER, WORD, Cursor
from verify.ir.text.regex import Regex
from verify.ir.types import (
    ArrayType,
    ComplexType,
    FunctionType,
    IndexType,
    MemRefType,
    PointerType,
    RuntimeArrayType,
    StructType,
    TensorType,
    Type,
)

_LENGTH = Regex(r"[0-9]{1,40}\s*x")
_DECORATION = Regex(r"[A-Za-z]\w*(?:\s*=\s*\w+(?:\s*:\s*\w+)?)?", re.ASCII)
_STORAGE_CLASS = Regex(
    r"(?:UniformConstant|Input|Uniform|Output|Workgroup|CrossWorkgroup|Private|Function|Generic"
    r"|PushConstant|AtomicCounter|Image|StorageBuffer|PhysicalStorageBuffer"
    r"|\w+(?:KHR|NV|EXT|INTEL|ARM))\b"
)


def read_spirv_type(cursor: Cursor, read_type: Callable[[], Type], name: str) -> Type | None:
    """What stands between the angle brackets. None for a form without a model."""
    if name == "!spirv.array":
        at, length = cursor.at, int(cursor.need(_LENGTH, "a length")[:-1])
        if not length:
            raise TypingError(cursor.source, at, "invalid length in an array type")
        return ArrayType(length, _element(cursor, read_type), _stride(cursor))
    if name == "!spirv.rtarray":
        return RuntimeArrayType(_element(cursor, read_type), _stride(cursor))
    if name == "!spirv.ptr":
        element = _element(cursor, read_type)
        cursor.expect(",")
        return PointerType(element, cursor.need(_STORAGE_CLASS, "a storage class"))
    return _struct(cursor, read_type) if name == "!spirv.struct" else None


def _element(cursor: Cursor, read_type: Callable[[], Type]) -> Type:
    start, element = cursor.at, read_type()
    if isinstance(element, TensorType | MemRefType | ComplexType | IndexType | FunctionType):
        raise TypingError(cursor.source, start, f"an array or pointer cannot hold {element}")
    return element


def _stride(cursor: Cursor) -> int:
    if not cursor.accept(","):
        return 0
    cursor.expect_word("stride")
    cursor.expect("=")
    at, stride = cursor.at, cursor.integer()
    if not 0 < stride < 2**32:
        raise TypingError(cursor.source, at, "an array's stride must be positive, and fit 32 bits")
    return stride


def _struct(cursor: Cursor, read_type: Callable[[], Type]) -> StructType | None:
    offsets: list[int] = []
    notes: list[tuple[str, ...]] = []

    def decoration() -> str:
        return "".join(cursor.need(_DECORATION, "a decoration").split())

    def member() -> Type:
        type, decorations = read_type(), []  # MLIR allows members of any type.
        if cursor.accept("["):
            if has_offset := cursor.peek(INTEGER):
                offsets.append(cursor.integer())
            if cursor.accept(",") if has_offset else not cursor.sees("]"):
                decorations = cursor.separated(decoration)
            cursor.expect("]")
        notes.append(tuple(decorations))
        return type

    start, name = cursor.at, cursor.take(WORD) or ""
    if name and not cursor.accept(","):  # A struct that refers to itself.
        return None
    cursor.expect("(")  # With the angle bracket before it, this is one level of nesting.
    members = () if cursor.sees(")") else tuple(cursor.separated(member))
    cursor.expect(")")
    if len(offsets) not in (0, len(members)) or not all(0 <= x < 2**32 for x in offsets):
        cause = "a struct needs an offset of 32 bits for every member, or for none"
        raise TypingError(cursor.source, start, cause)
    own = tuple(cursor.separated(decoration)) if cursor.accept(",") else ()
    if not members or any(isinstance(type, TensorType | MemRefType) for type in members):
        return None
    return StructType(members, tuple(offsets), tuple(notes) if any(notes) else (), own, name)
