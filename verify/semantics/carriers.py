"""How a value sits in a carrier of another type: in signatures, casts, constants and bitcasts."""

from collections.abc import Sequence
from functools import lru_cache, reduce

from verify.ir.attributes import Constant, storage_width, to_signed
from verify.ir.errors import MAX_LANES, IllTyped, Unsupported
from verify.ir.types import INDEX, FloatType, TensorType, Type, lane_count, lane_types
from verify.semantics.lanes import Lane, Lanes, parts
from verify.semantics.machine import Machine
from verify.semantics.tensors import Tensor
from verify.terms.floats import Float
from verify.terms.term import Term, any_of, concat, const


def from_bits(m: Machine, bits: Term, type: Type) -> Term:
    """How the machine holds the scalar that is stored as `bits`."""
    if m.setup.widened and isinstance(type, FloatType) and type in m.setup.widened:
        return _moved(bits, type, m.format(type))
    return bits


@lru_cache(maxsize=1024)
def _moved(bits: Term, type: FloatType, format: FloatType) -> Term:
    """In another format. This is a move, not a computation: a NaN keeps its sign and payload."""
    value, have, want = Float(bits, type), type.fraction, format.fraction
    fraction = value.bits.extract(max(have - want, 0), min(have, want))
    fraction = concat(fraction, const(0, want - have)) if want > have else fraction
    payload = concat(value.sign_bit, fraction.zext(format.width - 1))
    return value.convert(format).with_payload(payload)


def to_bits(m: Machine, held: Term, type: Type) -> Term:
    if isinstance(type, FloatType) and type in m.setup.widened:
        rounded = Float(held, m.format(type)).convert(type)
        return rounded.with_payload(m.choose("nan", type.width, rounded.value))
    return held


def stored_width(m: Machine, type: Type) -> int:
    return type.width if isinstance(type, FloatType) else m.width(type)


def constant_lanes(m: Machine, written: Constant) -> Lanes:
    """Those of a single element, for a splat."""
    element = written.type.element if isinstance(written.type, TensorType) else written.type
    scalar = lane_types(element)[0]
    terms = (
        const(to_signed(bits, storage_width(scalar)), stored_width(m, scalar))
        for bits in written.lanes
    )
    return tuple(Lane(from_bits(m, term, scalar)) for term in terms)


def constant(m: Machine, written: Constant, type: Type) -> Lanes | Tensor:
    """The value of a constant attribute, as a value of `type`."""
    lanes = constant_lanes(m, written)
    if isinstance(type, TensorType):
        return Tensor.from_lanes(m, type, lanes)
    return lanes * (listed_count(type) // max(len(lanes), 1))


def bitcast(m: Machine, lanes: Lanes, source: Type, result: Type) -> Lanes:
    """Between scalar types. Low bits go in low lanes; a lane with any poison bit is poison."""
    m.budget.spend(len(lanes))
    used = [Lane(to_bits(m, lane.bits, source), lane.poison) for lane in map(m.use, lanes)]
    have, want = stored_width(m, source), stored_width(m, result)
    if have * len(lanes) % want:
        raise IllTyped(f"cannot cast {len(lanes)} x {source} to {result}")
    cast = []
    for low in range(0, have * len(lanes), want):
        spanned = used[low // have : (low + want - 1) // have + 1]
        bits = reduce(lambda below, above: concat(above, below), (lane.bits for lane in spanned))
        held = from_bits(m, bits.extract(low % have, want), result)
        cast.append(Lane(held, any_of(lane.poison for lane in spanned)))
    return tuple(cast)


def listed_count(type: Type) -> int:
    """The lanes of a type whose values are to be listed one by one."""
    if isinstance(type, TensorType) and not type.is_static:
        raise IllTyped(f"{type} has no fixed number of lanes")
    if (count := lane_count(type)) > 16 * MAX_LANES:
        raise Unsupported(f"listing the lanes of {type}")
    return count


def flatten(value: Lanes | Tensor, type: Type) -> Lanes:
    if isinstance(value, Tensor):
        assert isinstance(type, TensorType)
        listed_count(type)
        return value.lanes(type.shape)
    return value


def unflatten(m: Machine, lanes: Lanes, types: Sequence[Type]) -> list[Lanes | Tensor]:
    values: list[Lanes | Tensor] = []
    start = 0
    for type in types:
        end = start + lane_count(type)
        part, start = lanes[start:end], end
        values.append(Tensor.from_lanes(m, type, part) if isinstance(type, TensorType) else part)
    return values


def scalar_types(types: Sequence[Type]) -> tuple[Type, ...]:
    scalars: list[Type] = []
    for type in types:
        listed_count(type)
        scalars += lane_types(type)
    return tuple(scalars)


def are_halves(whole: Sequence[Type], halves: Sequence[Type]) -> bool:
    """Whether each integer is carried in two of half its width, as wide ones are emulated."""
    return 2 * len(whole) == len(halves) > 0 and all(
        not isinstance(wide, FloatType)
        and not isinstance(low, FloatType)
        and low == high
        and storage_width(wide) == 2 * storage_width(low)
        for wide, low, high in zip(whole, halves[::2], halves[1::2], strict=True)
    )


def carry(m: Machine, lanes: Lanes, types: Sequence[Type], carriers: Sequence[Type]) -> Lanes:
    """Lanes of the scalar `types`, in the scalar `carriers`. May raise `IllTyped`."""
    if types == carriers:
        return lanes
    m.budget.spend(len(lanes))
    halved = are_halves(types, carriers) or are_halves(carriers, types)
    if halved and m.setup.index_width < 64 and INDEX in (*types, *carriers):
        raise IllTyped("an index in two halves has 64 bits")
    if are_halves(types, carriers):
        pairs = zip(lanes, types, carriers[::2], strict=True)
        return tuple(half for lane, wide, to in pairs for half in bitcast(m, (lane,), wide, to))
    if are_halves(carriers, types):
        triples = zip(parts(lanes, 2), types[::2], carriers, strict=True)
        return tuple(bitcast(m, pair, half, to)[0] for pair, half, to in triples)
    if len(types) != len(carriers):
        raise IllTyped(f"{len(types)} lanes cannot be carried in {len(carriers)}")
    return tuple(_carry(m, *each) for each in zip(lanes, types, carriers, strict=True))


def check_carrier(type: Type, carrier: Type) -> None:
    if isinstance(type, FloatType) != isinstance(carrier, FloatType):
        raise IllTyped(f"{type} cannot be carried in {carrier}")


def _carry(m: Machine, lane: Lane, type: Type, carrier: Type) -> Lane:
    if type == carrier:
        return lane
    check_carrier(type, carrier)
    bits, poison, _ = m.use(lane)
    width = m.width(carrier)
    if isinstance(type, FloatType):
        if m.format(type) != m.format(carrier):
            bits = _moved(bits, m.format(type), m.format(carrier))
    elif width <= bits.width:
        bits = bits.extract(0, width)
    elif bits in m.record.arguments and m.setup.extension != "any" and m.assumes("clean-arguments"):
        bits = bits.sext(width) if m.setup.extension == "sign" else bits.zext(width)
    else:
        if bits in m.record.arguments:
            m.record.narrow_arguments = True
        bits = concat(m.choose("high bits", width - bits.width, bits), bits)
    return Lane(bits, poison)
