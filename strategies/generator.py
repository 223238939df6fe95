"""The generator: the program that Hypothesis draws from a swarm."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from strategies.chains import Case, Chain
from strategies.choices import Unfit
from strategies.drawing import Drawing
from strategies.ops.description import Description
from strategies.swarms import Swarm
from strategies.types import Type

_ATTEMPTS = 4
_STEPS_TO_A_GOAL = 2
_ENDS = (6, 26, 32)
"""How many chains in 64 end after their first step, their second, and each later one."""
_WORKGROUPS = ((4, 1, 1), (1, 1, 1), (4, 2, 1), (2, 3, 4), (32, 1, 1))


def _in_turn(drawing: Drawing, ops: Sequence[Description]) -> list[Description]:
    """From a drawn one on, so that a draw names the same op whichever others fit."""
    first = drawing.below(len(ops))
    return [*ops[first:], *ops[:first]]


def _first_type(drawing: Drawing, chain: Chain, op: Description) -> Type | None:
    b = chain.draft
    if not op.exists_on(b.environment):
        return None
    elements, shapes = b.scope.types(op.accepts, b.environment, spirv=op.spirv)
    if not elements:
        return None
    element = drawing.among(elements)
    return drawing.among(shapes[element]).of(element)


def _start(drawing: Drawing, chain: Chain, ops: Sequence[Description]) -> bool:
    """A kernel starts from one of its ids."""
    attempts = 0
    if chain.draft.workgroup:
        ops = [op for op in ops if op.family == "kernel"]
    for op in _in_turn(drawing, ops) * _ATTEMPTS:
        if type := _first_type(drawing, chain, op):
            with suppress(Unfit):
                chain.add(op, type, drawing, chained=False)
                return True
            attempts += 1
            if attempts == _ATTEMPTS:
                break
    return False


def _extend(drawing: Drawing, chain: Chain, ops: Sequence[Description]) -> bool:
    """Says whether the chain may go on."""
    ends = _ENDS[min(len(chain.steps), len(_ENDS)) - 1]
    link = drawing.below(64)
    if link < ends:
        return False
    # The simplest step is not chained: it keeps the type, and the ops before it die.
    return _follow(drawing, chain, ops, chained=link > ends)


def _follow(drawing: Drawing, chain: Chain, ops: Sequence[Description], *, chained: bool) -> bool:
    b, type = chain.draft, chain.results[-1].type
    takers = [op for op in _in_turn(drawing, ops) if not op.starts and op.takes(b, type)]
    for op in (takers * _ATTEMPTS)[:_ATTEMPTS]:
        with suppress(Unfit):
            chain.add(op, type, drawing, chained=chained)
            return b.size < b.max_ops
    return False


def draw_case(
    drawing: Drawing, swarm: Swarm, environments: tuple[str, ...], max_ops: int, max_steps: int
) -> Case | None:
    """A program, in another scope or environment if none fits in those that are drawn."""
    scopes = dict.fromkeys((drawing.among(swarm.scopes), *swarm.scopes))
    places = dict.fromkeys((drawing.among(environments), *environments))
    workgroup = drawing.among(_WORKGROUPS) if swarm.kernels else None
    drawing.restart()
    for scope in scopes:
        for environment in places:
            chain = Chain(scope, environment, swarm.ops, max_ops, workgroup)
            if not drawing.together(partial(_start, drawing, chain, swarm.ops)):
                continue
            extend = partial(_extend, drawing, chain, swarm.ops)
            going = chain.draft.size < max_ops
            while going and len(chain.steps) < (_STEPS_TO_A_GOAL if swarm.goal else max_steps):
                going = drawing.together(extend) if not swarm.goal or drawing.one_in(3) else False
            _follow(drawing, chain, swarm.goal, chained=True)
            with suppress(Unfit):
                return chain.case()
    return None
