"""The Hypothesis strategies that users compose with their own."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

from hypothesis import strategies as st

from strategies import types
from strategies.draft import Draft
from strategies.drawing import Drawing
from strategies.environments import TARGETS
from strategies.generator import draw_case
from strategies.literals import literal, typed
from strategies.ops.catalogue import select
from strategies.ops.description import Description
from strategies.ops.vector import window
from strategies.scope import DEFAULT_VERSION, Scope, environment_list
from strategies.swarms import Pool
from strategies.types import Dims

T = TypeVar("T")
Choices = Sequence[T] | st.SearchStrategy[T]

_PLAIN = r"i[1-9]\d*|index|f16|bf16|f32|f64"
_COMPLEX = r"complex<f(16|32|64)>"


class Slice(NamedTuple):
    """A window in a shape, with strides of 1."""

    shape: Dims
    offsets: Dims
    sizes: Dims


def _strategy(choices: Choices[T]) -> st.SearchStrategy[T]:
    return choices if isinstance(choices, st.SearchStrategy) else st.sampled_from(choices)


def targets() -> st.SearchStrategy[str]:
    """Names of target environments."""
    return st.sampled_from(list(TARGETS))


def element_types(*, rare: bool = False) -> st.SearchStrategy[str]:
    """i1 to i64, index and f16 to f64. `rare` adds bf16, i128 and odd widths."""
    return st.sampled_from(types.COMMON_ELEMENTS + (types.RARE_ELEMENTS if rare else ()))


def shapes(*, min_rank: int = 1, max_rank: int = 3) -> st.SearchStrategy[Dims]:
    """Vector shapes as tuples, half of them the lengths that every SPIR-V target has."""
    listed = [shape.dims for shape in (*types.ROWS, types.vector(), *types.GRIDS)]
    ranked = [dims for dims in listed if min_rank <= len(dims) <= max_rank]
    if not ranked:
        raise ValueError(f"no shape has a rank from {min_rank} to {max_rank}: ranks are 0 to 4")
    native = [dims for dims in ranked if dims in ((2,), (3,), (4,))]
    return st.sampled_from(native) | st.sampled_from(ranked) if native else st.sampled_from(ranked)


_ANY_ELEMENT, _ANY_SHAPE = element_types(), shapes()


def vector_types(
    element_types: Choices[str] = _ANY_ELEMENT, shapes: Choices[Dims] = _ANY_SHAPE
) -> st.SearchStrategy[str]:
    """Types such as `vector<2x3xf32>`."""
    return st.builds(
        lambda dims, element: str(types.vector(*dims).of(element)),
        _strategy(shapes),
        _strategy(element_types),
    )


@st.composite
def slices(draw: st.DrawFn, shapes: Choices[Dims] = _ANY_SHAPE) -> Slice:
    """A shape, with the offsets and sizes of a slice that lies inside it."""
    dims, draft = tuple(draw(_strategy(shapes))), Draft(Scope(), "kernel")
    draft.chooser = Drawing(draw)
    offsets, sizes = window(draft, dims)
    return Slice(dims, tuple(offsets), sizes)


def values(type: str) -> st.SearchStrategy[str]:
    """Edge values of a scalar, vector or static tensor type, as `arith.constant` takes them."""
    parsed = types.parse(type)
    if not re.fullmatch(_PLAIN, parsed.element) or min(parsed.dims, default=1) < 1:
        raise ValueError(f"no values for '{type}': use a type such as i8 or vector<4xf32>")

    @st.composite
    def attributes(draw: st.DrawFn) -> str:
        return typed(literal(Drawing(draw), "value", parsed), parsed)

    return attributes()


def _restricted(
    given: Sequence[Scope], elements: tuple[str, ...] | None, dims: tuple[Dims, ...] | None
) -> list[Scope]:
    scope = given[-1]
    for element in elements or ():
        if not re.fullmatch(rf"{_PLAIN}|{_COMPLEX}|vector<\d+x({_PLAIN})>", element):
            raise ValueError(f"unknown element type '{element}': use one such as i8 or f32")
    if dims is None:
        scopes = {s: _with_elements(s, elements) for s in given}
        return [scopes[s] for s in given]
    if any(size < 1 for sizes in dims for size in sizes):
        raise ValueError(f"the sizes in a shape must be positive: {list(dims)}")
    vectors = [types.vector(*sizes) for sizes in dims] + [types.SCALAR] * (() in dims)
    rest = [
        types.SCALAR,
        *(kind(*sizes) for kind in (types.tensor, types.memref) for sizes in dims),
    ]
    wider = replace(scope, elements=elements or scope.elements, shapes=rest, wider=None)
    return [replace(wider, shapes=vectors, wider=wider)]


def _with_elements(scope: Scope, elements: tuple[str, ...] | None) -> Scope:
    wider = scope.wider and _with_elements(scope.wider, elements)
    return replace(scope, elements=elements or scope.elements, wider=wider)


def _listing(choices: Choices[T] | None, what: str) -> st.SearchStrategy[tuple[T, ...] | None]:
    if isinstance(choices, st.SearchStrategy):
        return st.lists(choices, min_size=1, max_size=3).map(tuple)
    if choices is not None and not choices:
        raise ValueError(f"no {what} to choose from")
    return st.just(_fixed(choices))


def _fixed(choices: Choices[T] | None) -> tuple[T, ...] | None:
    return tuple(choices) if isinstance(choices, Sequence) else None


def _can_start(op: Description, scope: Scope, environment: str) -> bool:
    elements, _ = scope.types(op.accepts, environment, spirv=op.spirv)
    return bool(elements) and op.exists_on(environment) and op.since <= scope.version


def programs(
    ops: Iterable[str] | None = None,
    *,
    targets: Sequence[str] | None = None,
    max_ops: int = 4,
    version: int = DEFAULT_VERSION,
    element_types: Choices[str] | None = None,
    shapes: Choices[Dims] | None = None,
) -> st.SearchStrategy[str]:
    """Modules with one well-typed function, in which every op feeds the result or a buffer.

    `ops` holds names of ops or dialects, or "splat". Loops, branches, buffers and kernels come
    only where it asks for them. `element_types` and `shapes` restrict the types that are chosen;
    what an op derives, like a comparison's i1 or a slice, may differ.
    Forms and flags that MLIR `version` lacks are avoided.
    """
    if max_ops < 1:
        raise ValueError("max_ops must be at least 1")
    pool, environments = Pool(select(ops), version), environment_list(targets)
    if isinstance(element_types, str):
        element_types = [element_types]
    some_elements, some_shapes = _listing(element_types, "elements"), _listing(shapes, "shapes")

    @lru_cache(maxsize=64)
    def restricted(elements: tuple[str, ...] | None, dims: tuple[Dims, ...] | None) -> list[Scope]:
        return _restricted(pool.any_types, elements, dims)

    if not any(isinstance(given, st.SearchStrategy) for given in (element_types, shapes)):
        sizes = _fixed(shapes)
        scope = restricted(_fixed(element_types), sizes and tuple(map(tuple, sizes)))[-1]
        if not any(_can_start(op, scope, each) for op in pool.ops for each in environments):
            raise ValueError("none of these ops takes these element types, shapes and targets")

    @st.composite
    def program(draw: st.DrawFn) -> str:
        elements, dims, drawing = draw(some_elements), draw(some_shapes), Drawing(draw)
        swarm = drawing.together(lambda: pool.swarm(drawing))
        if elements or dims:
            swarm = swarm._replace(scopes=restricted(elements, dims and tuple(map(tuple, dims))))
        case = draw_case(drawing, swarm, environments, max_ops, max_ops)
        return case.text if case else ""

    return program().filter(bool)
