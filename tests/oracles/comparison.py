"""Checking the meaning of each op against programs that we did not write."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from oracles import ids, newer
from oracles.exceptions import AT_A_FIXED_LENGTH, EXCUSES, STAND_IN, STAND_INS
from oracles.model import Prediction, predict
from verify.dialects.table import standard_table
from verify.ir.errors import IllTyped, Unsupported
from verify.ir.program import Module, Operation, Placed
from verify.ir.text.printer import print_module
from verify.ir.text.syntax import OpTable
from verify.semantics.definition import OpDef
from verify.tools.excerpts import rewritten
from verify.tools.jobs import LAVAPIPE, RUNNER, Calls, Rows
from verify.tools.runner import running as runner
from verify.tools.vulkan import running as vulkan


@dataclass(frozen=True, eq=False)
class Trial:
    """A small function that exercises the op `name`."""

    name: str
    placed: Placed
    index_width: int = 64
    is_implicit: bool = False  # Whether the op takes part without being run, as a global does.


@dataclass
class Record:
    """What is known of one op. `lanes` counts the compared lanes by oracle."""

    lanes: Counter[str] = field(default_factory=Counter)
    disagreements: list[str] = field(default_factory=list)
    not_run: list[str] = field(default_factory=list)

    @property
    def ran_itself(self) -> bool:
        return self.lanes.total() > self.lanes[STAND_IN]

    @property
    def agrees(self) -> bool:
        return self.lanes.total() > 0 and not self.disagreements


def survey(trials: Sequence[Trial], table: OpTable[OpDef], rows: int) -> dict[str, Record]:
    """A record for every op of the table, from at most `rows` inputs for each trial.

    A trial goes from oracle to oracle until one runs it and needs no excuse.
    """
    records = {name: Record() for name in table.ops}
    pending: dict[Trial, Prediction] = {}
    for trial in trials:
        try:
            prediction = predict(trial.placed, table, trial.index_width, rows)
        except (Unsupported, IllTyped) as missing:
            records[trial.name].not_run.append(f"no model for {missing}")
            continue
        if prediction.defined and (trial.name in prediction.reached or trial.is_implicit):
            pending[trial] = prediction
        else:
            records[trial.name].not_run.append("no sample reaches it")
    for oracle, execute, program_for in _ORACLES:
        asked = {
            trial: _question(oracle, trial, placed, prediction)
            for trial, prediction in pending.items()
            if (placed := program_for(trial, table))
        }
        asked = {trial: question for trial, question in asked.items() if question.job.inputs}
        answers = execute([question.job for question in asked.values()], table)
        for (trial, (_, prediction, slack, excused)), outputs in zip(
            asked.items(), answers, strict=True
        ):
            record = records[trial.name]
            if isinstance(outputs, str):
                record.not_run.append(outputs)
                continue
            if not excused:
                del pending[trial]
            lanes, difference = prediction.compare(outputs, slack)
            record.lanes[STAND_IN if trial.name in AT_A_FIXED_LENGTH else oracle] += lanes
            if difference:
                text = _text(trial, table)
                record.disagreements.append(f"{text}on {oracle}, {difference}")
    return records


def survey_ids(records: dict[str, Record], table: OpTable[OpDef]) -> None:
    """Adds what one dispatch of a whole grid shows."""
    lanes, difference = ids.difference(table)
    for name in ids.IDS + ids.LAUNCHING:
        records[name].lanes[LAVAPIPE] += lanes // len(ids.IDS + ids.LAUNCHING)
        records[name].disagreements += [difference] if difference else []


def _text(trial: Trial, table: OpTable[OpDef]) -> str:
    version = max(each.until for each in table.ops[trial.name].spellings)
    return print_module(Module((trial.placed.function,)), table, version)


class _Question(NamedTuple):
    job: Calls
    prediction: Prediction
    slack: float
    excused: bool


def _question(oracle: str, trial: Trial, placed: Placed, prediction: Prediction) -> _Question:
    ours = (each for each in EXCUSES if each.oracle == oracle)
    excuses = [(x, op) for x in ours for op in trial.placed.walk() if op.name in x.ops.split()]
    for excuse, op in excuses:
        prediction = prediction.without(excuse.where(op, prediction))
    slack = max((excuse.slack for excuse, _ in excuses), default=0)
    job = prediction.call.job(placed, prediction.inputs)
    return _Question(job, prediction, slack, bool(excuses))


def _if_spirv(trial: Trial, table: OpTable[OpDef]) -> Placed | None:
    return trial.placed if trial.name.startswith("spirv.") else None


def _if_among(names: Container[str]) -> Callable[[Trial, OpTable[OpDef]], Placed | None]:
    return lambda trial, table: trial.placed if trial.name in names else None


def _with_stand_in(trial: Trial, table: OpTable[OpDef]) -> Placed | None:
    if trial.name not in STAND_INS:
        return None
    name, attributes = STAND_INS[trial.name]

    def other(op: Operation, parent: Operation | None) -> list[Operation]:
        given = op.attributes if attributes is None else table.ops[name].with_defaults(attributes)
        return [replace(op, name=name, attributes=given) if op.name == trial.name else op]

    return replace(trial.placed, function=rewritten(trial.placed.function, other))


def _on_either(jobs: Sequence[Calls], table: OpTable[OpDef]) -> list[Rows | str]:
    """Stand-ins with buffers are SPIR-V's own."""
    found: dict[int, Rows | str] = {}
    for execute, with_buffers in ((runner.execute, False), (vulkan.execute, True)):
        chosen = {n: job for n, job in enumerate(jobs) if bool(job.buffers) == with_buffers}
        found.update(zip(chosen, execute(list(chosen.values()), table), strict=True))
    return [found[number] for number in range(len(jobs))]


_Execute = Callable[[Sequence[Calls], OpTable[OpDef]], list[Rows | str]]
_ORACLES: list[tuple[str, _Execute, Callable[[Trial, OpTable[OpDef]], Placed | None]]] = [
    (LAVAPIPE, newer.on_lavapipe, _if_among(newer.INSTRUCTIONS)),
    (LAVAPIPE, vulkan.execute, _if_spirv),
    (RUNNER, newer.on_runner, _if_among(newer.THROUGH_IREE)),
    (RUNNER, runner.execute, lambda trial, table: trial.placed),
    (STAND_IN, _on_either, _with_stand_in),
]


def assert_agree(functions: Iterable[Placed], rows: int = 32) -> None:
    """Each function runs for real, and as its ops' meanings say."""
    table = standard_table()
    trials = [Trial("func.return", placed, is_implicit=True) for placed in functions]
    record = survey(trials, table, rows)["func.return"]
    assert not record.disagreements, record.disagreements[0]
    assert not record.not_run, record.not_run[0]
    assert record.agrees
