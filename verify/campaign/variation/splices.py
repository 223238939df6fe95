"""One function within another: a drawn op, a copy of the function itself, or any other."""

from contextlib import suppress
from dataclasses import replace

from strategies import types as drawn
from strategies.choices import Unfit
from strategies.generator import draw_case
from strategies.kin import KIN
from strategies.ops.catalogue import OPS, roles
from strategies.swarms import Swarm, stock
from verify.campaign.variation.operands import Use, new_argument, only_return, uses
from verify.campaign.variation.subject import Subject
from verify.campaign.variation.types import with_scalar
from verify.ir.editing import edited, renewed
from verify.ir.program import Function, Value
from verify.ir.types import DYNAMIC, MemRefType, TensorType, Type, VectorType, element_of
from verify.rewriters.program import Program

_OPS_IN_A_DONOR = 3


def can_donate(function: Function) -> bool:
    """Whether its ops can stand in any block."""
    is_plain = function.kind == "func.func" and not function.body.blocks[1:]
    return is_plain and not (function.callees or function.references)


def is_unordered(function: Function) -> bool:
    """Whether it has trips that run in any order, so that another address could make a race."""
    words = ("parallel", "forall", "linalg.")
    return any(word in op.name for op in function.walk() for word in words)


def _bound(subject: Subject, donor: Function, visible: tuple[Value, ...]) -> dict[Value, Value]:
    """Some of the donor's arguments, each to a value in reach."""
    bound = {}
    for argument in donor.arguments:
        alike = [value for value in visible if value.type == argument.type]
        if alike and subject.drawing.one_in(2):
            bound[argument] = subject.among(alike)
    return bound


def _inserted(subject: Subject, donor: Function, use: Use) -> Function:
    """The donor takes the operand if it can, and gives the op its result if that fits."""
    function, value = subject.function, use.value
    result = next((x for x in donor.returned if x.type == value.type), None)
    takers = [argument for argument in donor.arguments if argument.type == value.type]
    bound = {} if is_unordered(donor) else _bound(subject, donor, use.visible)
    if takers and not (result and subject.drawing.one_in(4)):
        bound[subject.among(takers)] = value
    new = {x: new_argument(function, x.type) for x in donor.arguments if x not in bound}
    if result:
        user = use.taking(result)
    elif use.op.is_return and donor.returned:
        operands = (*use.op.operands[: use.number], *use.op.operands[use.number + 1 :])
        user = replace(use.op, operands=(*operands, *donor.returned))
    else:
        user = use.op
    ops = {use.op: [*donor.body.entry.ops[:-1], user]}
    return edited(function, ops, bound | new, [*function.arguments, *new.values()])


def _spliced(subject: Subject, donor: Function) -> Function:
    """A value always joins the two. One that returns nothing shares a buffer or a stored value."""
    if not can_donate(donor):
        raise Unfit
    donor = renewed(donor)
    given, taken = set(donor.result_types), {argument.type for argument in donor.arguments}
    ends = set()
    with suppress(Unfit):
        ends.add(only_return(subject)[0])

    def fits(use: Use) -> bool:
        if is_unordered(subject.function) or is_unordered(donor):
            return use.op in ends and use.value.type in taken
        may_take = use.op in ends or not given
        return use.value.type in given or (may_take and use.value.type in taken)

    return _inserted(subject, donor, subject.among(filter(fits, uses(subject))))


def doubled(subject: Subject) -> Function:
    return _spliced(subject, subject.function)


def spliced(subject: Subject) -> Function:
    """With another function, whose elements become this one's if nothing else joins them."""
    donor = subject.among(subject.stock.donors)
    with suppress(Unfit):
        return _spliced(subject, donor)
    old = element_of(subject.among(donor.result_types))
    new = element_of(subject.among(uses(subject)).value.type)
    return _spliced(subject, with_scalar(donor, old, new))


def _as_drawn(type: Type) -> drawn.Type | None:
    """As the strategies know it, if they do."""
    if not isinstance(type, VectorType | TensorType | MemRefType):
        return drawn.SCALAR.of(str(type)) if str(type) in drawn.ELEMENTS else None
    if str(type.element) not in drawn.ELEMENTS or 0 in type.shape:
        return None
    if isinstance(type, VectorType) and type.scalable:
        return None

    def sizes(*numbers: int) -> drawn.Dims:
        return tuple(drawn.DYNAMIC if number == DYNAMIC else number for number in numbers)

    if isinstance(type, MemRefType):
        if type.space or min(sizes(*type.strides, type.offset), default=0) < drawn.DYNAMIC:
            return None
        strides = sizes(*type.strides) if type.layout else None
        shape = drawn.memref(*sizes(*type.shape), strides=strides, offset=sizes(type.offset)[0])
    else:
        shape = (drawn.vector if isinstance(type, VectorType) else drawn.tensor)(
            *sizes(*type.shape)
        )
    return shape.of(str(type.element))


def _op_to_add(subject: Subject) -> str:
    """One that is wanted, one of the function's own, or kin of those."""
    ops = subject.stock.ops
    if wanted := [name for name in subject.stock.wanted if name in ops]:
        return subject.among(wanted)
    own = [op.name for op in subject.function.walk() if op.operands and op.name in OPS]
    one = subject.among(own)
    kin = [name for each in KIN if one in each.ops for name in each.ops]
    family = roles(one)[0].family
    like = [name for name in sorted(ops) if roles(name)[0].family == family]
    group = subject.among((own, kin or like, kin or like, like))
    return subject.among(name for name in group if name in ops)


def extended(subject: Subject) -> Function:
    """With an op that the generator draws on the function's own types."""
    types = filter(None, (_as_drawn(use.value.type) for use in uses(subject)))
    type, version = subject.among(types), subject.stock.version
    constants = 6 if {"arith.constant", "spirv.Constant"} & subject.stock.ops else 0
    wider = stock(version, constants, poison=False, lowerable=False)
    like = replace(wider, elements=[type.element], wider=wider)
    scope = replace(like, shapes=[type.shape], wider=like, identities=subject.drawing.one_in(2))
    swarm = Swarm(roles(_op_to_add(subject)), [scope])
    case = draw_case(subject.drawing, swarm, (subject.environment,), _OPS_IN_A_DONOR, 1)
    if case is None:
        raise Unfit
    return _spliced(subject, Program.read(case.text, subject.stock.table).placed.function)
