"""Checking the meaning of each op against programs that we did not write."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from oracles.exceptions import EXCUSES, STAND_INS
from oracles.model import Prediction, predict
from verify.ir.errors import IllTyped, Unsupported
from verify.ir.program import Module, Placed
from verify.ir.text.printer import print_module
from verify.ir.text.syntax import OpTable
from verify.semantics.definition import OpDef
from verify.tools.jobs import LAVAPIPE, RUNNER, Calls, Rows
from verify.tools.runner import running as runner
from verify.tools.vulkan import running as vulkan

STAND_IN = f"a stand-in on {RUNNER}"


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
            record.lanes[oracle] += lanes
            if difference:
                text = print_module(Module((trial.placed.function,)), table)
                record.disagreements.append(f"{text}on {oracle}, {difference}")
    return records


class _Question(NamedTuple):
    job: Calls
    prediction: Prediction
    slack: float
    excused: bool


def _question(oracle: str, trial: Trial, placed: Placed, prediction: Prediction) -> _Question:
    excuses = [each for each in EXCUSES if each.oracle == oracle and trial.name in each.ops.split()]
    for excuse in excuses:
        prediction = prediction.without(
            excuse.where(trial.placed.function.body.entry.ops[0], prediction)
        )
    slack = max((excuse.slack for excuse in excuses), default=0)
    job = prediction.call.job(placed, prediction.inputs)
    return _Question(job, prediction, slack, bool(excuses))


def _if_spirv(trial: Trial, table: OpTable[OpDef]) -> Placed | None:
    return trial.placed if trial.name.startswith("spirv.") else None


def _with_stand_in(trial: Trial, table: OpTable[OpDef]) -> Placed | None:
    if trial.name not in STAND_INS:
        return None
    name, attributes = STAND_INS[trial.name]
    op, end = trial.placed.function.body.entry.ops
    other = replace(op, name=name, attributes=table.ops[name].with_defaults(attributes))
    return replace(trial.placed, function=trial.placed.function.with_ops((other, end)))


_Execute = Callable[[Sequence[Calls], OpTable[OpDef]], list[Rows | str]]
_ORACLES: list[tuple[str, _Execute, Callable[[Trial, OpTable[OpDef]], Placed | None]]] = [
    (LAVAPIPE, vulkan.execute, _if_spirv),
    (RUNNER, runner.execute, lambda trial, table: trial.placed),
    (STAND_IN, runner.execute, _with_stand_in),
]
