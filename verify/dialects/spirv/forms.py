"""The types that SPIR-V has, and the forms that its ops share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from verify.dialects import forms
from verify.dialects.forms import Kind
from verify.ir.errors import IllTyped, require
from verify.ir.program import Operation
from verify.ir.text.syntax import Form
from verify.ir.traits import PURE, Traits
from verify.ir.types import (
    F16,
    F32,
    F64,
    I1,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    RuntimeArrayType,
    StructType,
    Type,
    VectorType,
    nested_types,
)
from verify.semantics.definition import Dialect, Names

VECTOR_LENGTHS = (2, 3, 4, 8, 16)
INTEGER_WIDTHS = (8, 16, 32, 64)


def older_names(name: str) -> Names:
    short = name.replace("spirv.", "spv.")
    oldest = short.replace(".GL.", ".GLSL.").replace(".CL.", ".OCL.")
    return [(short, 15)] if oldest == short else [(short, 15), (oldest, 14)]


def new_dialect(traits: Traits = PURE) -> Dialect:
    return Dialect(renamed=older_names, traits=traits)


def is_bool(type: Type) -> bool:
    return type == I1


def is_integer(type: Type) -> bool:
    """Of any signedness: the op says how to read the bits."""
    return isinstance(type, IntType) and type.width in INTEGER_WIDTHS


def is_unsigned(type: Type) -> bool:
    """An integer of signedness 0, as both `i32` and `ui32` are."""
    return isinstance(type, IntType) and is_integer(type) and type.signedness != "s"


def is_float(type: Type) -> bool:
    """One with arithmetic. bf16 can only be moved, converted and given to Dot."""
    return type in (F16, F32, F64)


def is_number(type: Type) -> bool:
    return is_integer(type) or isinstance(type, FloatType)


def _exists(type: Type) -> bool:
    if isinstance(type, VectorType):
        return len(type.shape) == 1 and type.shape[0] in VECTOR_LENGTHS and not type.scalable
    container = isinstance(type, ArrayType | RuntimeArrayType | StructType | PointerType)
    return container or is_bool(type) or is_number(type)


@lru_cache(maxsize=1024)
def _is_spirv_type(type: Type) -> bool:
    return all(map(_exists, nested_types(type)))


def spirv_types(op: Operation) -> None:
    for value in op.operands + op.results:
        if not _is_spirv_type(value.type):
            raise IllTyped(f"does not take the type {value.type}")


def gives_no_aggregate(op: Operation) -> bool:
    return not isinstance(op.type, ArrayType | StructType)


def checked(form: Form) -> Form:
    """The form, on SPIR-V's types only."""

    def typing(op: Operation) -> None:
        spirv_types(op)
        form.typing(op)

    return replace(form, typing=typing)


def same_type(count: int, kind: Kind) -> Form:
    return checked(forms.same_type(count, kind))


def predicate(count: int, kind: Kind) -> Form:
    return checked(forms.predicate(count, kind))


def cast(allowed: Callable[[Type, Type], bool]) -> Form:
    return checked(forms.cast(allowed))


def first_type(op: Operation) -> Sequence[Type]:
    return op.operand_types[:1]


def require_vector(type: Type) -> VectorType:
    if not isinstance(type, VectorType):
        raise IllTyped(f"needs a vector, but has {type}")
    return type


def pointer(type: Type) -> PointerType:
    if not isinstance(type, PointerType):
        raise IllTyped(f"needs a pointer, but has {type}")
    return type


def require_scalar_integers(*types: Type) -> None:
    for type in types:
        require(is_integer(type), f"needs a scalar integer, but has {type}")


def part_type(composite: Type, index: int) -> Type:
    """The type of one constituent."""
    if not 0 <= index < part_count(composite):
        raise IllTyped(f"has no part {index} in {composite}")
    if isinstance(composite, StructType):
        return composite.members[index]
    assert isinstance(composite, VectorType | ArrayType)
    return composite.element


def part_count(composite: Type) -> int:
    match composite:
        case VectorType((length,)) | ArrayType(length):
            return length
        case StructType(members):
            return len(members)
    raise IllTyped(f"needs a composite, but has {composite}")
