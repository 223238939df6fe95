"""Programs in bulk for a campaign, and the shrinking of those that fail."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from random import Random

import hypothesis
from hypothesis import strategies as st

from strategies.chains import RECORD_SIZE, Case
from strategies.ops.catalogue import OPS, select
from strategies.scope import NEWEST, target_list
from strategies.shrinking import shrink
from strategies.swarms import HEADER_SIZE, Pool, draw_case

__all__ = ["OPS", "Case", "generate", "shrink"]

_MAX_OPS = 4
_LENGTHS = (1, 1, 2, 2, 2, 3, 3, 4, 4)
_SEED_SIZE, _SWARMS_PER_DRAW, _PROGRAMS_PER_SWARM = 8, 16, 10
_PATIENCE = 20
"""So many swarms in a row without a new program mean that there are hardly any left."""


class _Enough(BaseException):
    """Ends a run of Hypothesis, which would try to reproduce an ordinary exception."""


@lru_cache(maxsize=8)
def _pool(
    ops: tuple[str, ...] | None, version: int, weights: tuple[tuple[str, float], ...]
) -> Pool:
    return Pool(select(ops), version, dict(weights))


def _swarm_cases(pool: Pool, targets: tuple[str, ...], random: Random) -> Iterable[Case]:
    swarm = pool.swarm(random)
    for length in random.choices(_LENGTHS, k=_PROGRAMS_PER_SWARM):
        records = [random.randbytes(RECORD_SIZE) for _ in range(length)]
        if case := draw_case(swarm, targets, random.randbytes(HEADER_SIZE), records, _MAX_OPS):
            yield case


def generate(
    seed: int,
    count: int,
    *,
    ops: Iterable[str] | None = None,
    targets: Sequence[str] | None = None,
    version: int = NEWEST,
    weights: Mapping[str, float] | None = None,
) -> list[Case]:
    """Up to `count` distinct programs, which depend on the arguments alone.

    `weights` scales how often an op is picked; 0 leaves it out.
    """
    names = (ops,) if isinstance(ops, str) else None if ops is None else tuple(ops)
    pool, chosen = (
        _pool(names, version, tuple(sorted((weights or {}).items()))),
        target_list(targets),
    )
    cases: dict[str, Case] = {}
    fruitless = 0

    size = _SWARMS_PER_DRAW * _SEED_SIZE

    # Hypothesis draws a seed for each swarm: drawing each byte would cost a third of the time. A
    # draw is too long for the constants that it takes from whichever modules happen to be imported.
    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=(count + 1) * _PATIENCE,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(st.binary(min_size=size, max_size=size))
    def collect(data: bytes) -> None:
        nonlocal fruitless
        if not any(data):  # Every run begins with this example, whatever its seed.
            return
        for start in range(0, size, _SEED_SIZE):
            before = len(cases)
            for case in _swarm_cases(pool, chosen, Random(data[start : start + _SEED_SIZE])):
                cases.setdefault(case.text, case)
            fruitless = 0 if len(cases) > before else fruitless + 1
            if len(cases) >= count or fruitless == _PATIENCE:
                raise _Enough

    with suppress(_Enough):
        collect()
    return list(cases.values())[:count]
