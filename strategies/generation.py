"""Programs in bulk, for a campaign."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from random import Random

import hypothesis
from hypothesis import strategies as st

from strategies.chains import Case
from strategies.drawing import Drawing
from strategies.generator import draw_case
from strategies.ops.catalogue import OPS, select
from strategies.scope import DEFAULT_VERSION, environment_list
from strategies.swarms import Pool

__all__ = ["OPS", "Case", "generate", "seeded"]

_MAX_STEPS, _MAX_OPS, _MAX_OPS_ON_REQUEST = 4, 5, 10
_PROGRAMS_PER_SWARM, _BYTES_PER_TASK = 6, 2048
_PROGRAMS_AROUND = 2
_PATIENCE = 20
"""So many swarms in a row without a new program mean that there are hardly any left."""


@lru_cache(maxsize=8)
def _pool(
    ops: tuple[str, ...] | None, version: int, weights: tuple[tuple[str, float], ...]
) -> Pool:
    return Pool(select(ops), version, dict(weights))


def generate(
    seed: int,
    count: int,
    *,
    ops: Iterable[str] | None = None,
    targets: Sequence[str] | None = None,
    version: int = DEFAULT_VERSION,
    weights: Mapping[str, float] | None = None,
    around: Sequence[str] = (),
    element: str = "",
) -> list[Case]:
    """Up to `count` distinct programs, which depend on the arguments alone.

    `weights` scales how often an op is picked; 0 leaves out every program that has it.
    Programs drawn `around` some of the ops have the first of those, fed by the others, and
    mostly of the `element` if one is given.
    """
    names = (ops,) if isinstance(ops, str) else None if ops is None else tuple(ops)
    pool = _pool(names, version, tuple(sorted((weights or {}).items())))
    environments = environment_list(targets)
    barred = {op for op, weight in (weights or {}).items() if not weight}
    cases: dict[str, Case] = {}

    def swarms(drawing: Drawing) -> None:
        swarm = pool.swarm_around(drawing, around) if around else pool.swarm(drawing)
        swarm = swarm.mostly_of(element) if element else swarm
        max_ops = _MAX_OPS_ON_REQUEST if any(op.on_request for op in swarm.ops) else _MAX_OPS
        for _ in range(
            min(_PROGRAMS_AROUND if around else _PROGRAMS_PER_SWARM, count - len(cases))
        ):
            case = draw_case(drawing, swarm, environments, max_ops, _MAX_STEPS)
            if case and barred.isdisjoint(case.ops) and set(around[:1]) <= set(case.ops):
                cases.setdefault(case.text, case)

    draw_swarm, fruitless = seeded(swarms, seed), 0
    while len(cases) < count and fruitless < _PATIENCE:
        before = len(cases)
        draw_swarm()
        fruitless = 0 if len(cases) > before else fruitless + 1
    return list(cases.values())


def seeded(task: Callable[[Drawing], None], seed: int) -> Callable[[], None]:
    """A function that runs the task on Hypothesis's next draws, which depend on the seed alone."""
    random = Random(seed)
    return lambda: _runner.run(task, random.randbytes(_BYTES_PER_TASK))


class _Runner(threading.local):
    """One Hypothesis test for all tasks, since making one costs as much as ten programs."""

    _task: Callable[[Drawing], None]

    def run(self, task: Callable[[Drawing], None], data: bytes) -> None:
        self._task = task
        self._fuzz_one_input(data)

    @cached_property
    def _fuzz_one_input(self) -> Callable[[bytes], object]:
        @st.composite
        def drawn(draw: st.DrawFn) -> None:
            self._task(Drawing(draw, shrinks=False))

        @hypothesis.settings(
            hypothesis.settings.get_profile("default"),
            database=None,
            deadline=None,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(drawn())
        def collect(_: None) -> None:
            """Drawing is all there is to do."""

        # A seeded `@given` also draws constants from whichever modules are imported, so workers
        # would disagree. This entry point reads nothing but the bytes.
        return collect.hypothesis.fuzz_one_input  # type: ignore[attr-defined]


_runner = _Runner()
