"""Which SPIR-V types carry a source type.

An integer is the low bits of its carrier, whose other bits may hold anything. A float is its
value. A vector of any shape is one flat vector, which is cut into pieces where it is too long.
"""

from strategies.environments import NEEDS
from verify.ir.types import (
    BF16,
    F16,
    F32,
    I1,
    I32,
    ArrayType,
    ComplexType,
    FloatType,
    IndexType,
    IntType,
    PointerType,
    StructType,
    TensorType,
    Type,
    VectorType,
    lane_count,
)
from verify.lowering.environment import Declined, Environment

MAX_PARTS = 65_532  # An instruction has at most 65,535 words, and a construct spends three.
MAX_UNROLLED = 4096
_LONGEST_ELEMENT = 4  # MLIR cannot read an array of, or a pointer to, a longer vector.


def scalar_of(type: Type) -> Type:
    while isinstance(type, VectorType | TensorType | ArrayType | ComplexType):
        type = type.element
    return type


def width_of(type: Type) -> int:
    """The bits in a lane. An index has 32."""
    scalar = scalar_of(type)
    return scalar.width if isinstance(scalar, IntType | FloatType) else I32.width


def spare_bits(source: Type, carrier: Type) -> int:
    return width_of(carrier) - width_of(source)


def vector_of(length: int, scalar: Type) -> Type:
    """SPIR-V has no one-lane vectors."""
    return scalar if length == 1 else VectorType((length,), scalar)


def with_scalar(type: Type, scalar: Type) -> Type:
    """A converted type of the same shape."""
    if isinstance(type, ArrayType):
        return ArrayType(type.length, with_scalar(type.element, scalar))
    return vector_of(lane_count(type), scalar)


def convert(type: Type, environment: Environment) -> Type:
    """A scalar, a flat vector of any length, or a flat array. Raises `Declined`."""
    match type:
        case IndexType():
            return I32
        case IntType(1):
            return I1
        case IntType(width, signedness) if 0 < width <= environment.integer_widths[-1]:
            carrier = next(each for each in environment.integer_widths if each >= width)
            # Under Kernel, an integer type has no signedness.
            return IntType(
                carrier, signedness if carrier == width and not environment.is_kernel else ""
            )
        case FloatType() if type in environment.float_formats:
            return type
        # Native bf16 has no arithmetic, and where it exists f32 would be too precise.
        case FloatType() if type == F16 or (
            type == BF16 and NEEDS["bf16"] not in environment.capabilities
        ):
            return F32
        case VectorType() if type.scalable:
            pass
        case VectorType() | ComplexType() if 0 < lane_count(type) <= MAX_UNROLLED:
            return vector_of(lane_count(type), convert(scalar_of(type), environment))
        case TensorType(shape, element) if type.is_static and 0 not in shape:
            return _array(type, convert(element, environment))
        case ArrayType() | StructType() | PointerType() if is_legal(type, environment):
            return type
    raise Declined(f"the target cannot hold {type}")


def _array(tensor: TensorType, element: Type) -> ArrayType:
    lanes = lane_count(element)
    length = max(each for each in range(1, _LONGEST_ELEMENT + 1) if lanes % each == 0)
    parts = lane_count(tensor) // length
    if parts > MAX_PARTS:
        raise Declined(f"{tensor} needs an array of more than {MAX_PARTS:,} elements")
    return ArrayType(parts, vector_of(length, scalar_of(element)))


def is_legal(type: Type, environment: Environment) -> bool:
    """Whether the target has the type as it stands."""
    match type:
        case ArrayType(_, element) | PointerType(element):
            too_long = isinstance(element, VectorType) and lane_count(element) > _LONGEST_ELEMENT
            return not too_long and is_legal(element, environment)
        case StructType(members):
            return all(is_legal(member, environment) for member in members)
        case VectorType((length,), element):
            return length in environment.vector_lengths and is_legal(element, environment)
        case IntType(width):
            return type == I1 or width in environment.integer_widths
    return type in environment.float_formats


def unroll(type: Type, environment: Environment) -> list[Type]:
    """The legal pieces of a converted type, longest first."""
    if not isinstance(type, VectorType) or type.shape[0] in environment.vector_lengths:
        return [type]
    pieces, left = [], type.shape[0]
    for length in (*reversed(environment.vector_lengths), 1):
        count, left = divmod(left, length)
        pieces += [vector_of(length, type.element)] * count
    return pieces
