"""One symbolic call of a function, with its arguments, results and buffers as lists of lanes."""

from collections import Counter, defaultdict
from itertools import chain, zip_longest
from math import prod
from random import Random

import numpy as np

from verify.execution.real_values import layout_in
from verify.ir.errors import Unsupported
from verify.ir.program import Placed
from verify.ir.text.syntax import OpTable
from verify.ir.types import I1, I8, INDEX, Type, lane_types
from verify.refinement import observed, signature
from verify.semantics import carriers, fills, storage
from verify.semantics.bound import Bound
from verify.semantics.budget import Budget
from verify.semantics.definition import OpDef
from verify.semantics.exact import Exact
from verify.semantics.interpreter import interpret
from verify.semantics.lanes import Lane
from verify.semantics.machine import Machine, Setup
from verify.semantics.tensors import every_index
from verify.semantics.views import View
from verify.terms.kernels import Column, column
from verify.terms.numpy_backend import Columns, evaluate, values_at
from verify.terms.samples import ROWS, sample
from verify.terms.term import FALSE, Term, variables
from verify.tools.jobs import FREED, OVERRUN, Calls, Rows, is_sized, lanes_of

Typed = list[tuple[Type, Lane]]

_MAX_CELLS = 400


class Call:
    """Its dynamic sizes, strides and offsets are symbolic, and the same in every sample."""

    def __init__(
        self, placed: Placed, table: OpTable[OpDef], index_width: int, assumed: frozenset[str]
    ) -> None:
        self.placed, self.index_width = placed, index_width
        m = self.machine = Machine(
            Setup(index_width, assumed, open_choices=True, bound=Bound(5)), rival=Machine()
        )
        m.rival.placed = placed  # A source, whose rules are the ones that are documented.
        m.op = placed.function.body.entry.ops[-1]
        types = [value.type for value in placed.function.arguments]
        self.arguments = signature.arguments_of(types, m)
        links = zip(self.arguments, signature.identity_links(types), strict=True)
        self.values = [value for argument, link in links for value in argument.given(m, link)]
        self.run = interpret(placed, self.values, m, table)
        self.buffers = observed.watched(self.run, self.run, self.arguments)
        self.reached: dict[str, list[Term]] = defaultdict(list)
        for step in self.run.steps:
            self.reached[step.op.name].append(step.reached)
        self.layout = self._layout()
        self.lengths = values_at([x.allocation.size.bits(64) for x in self.buffers], self.layout)
        self.units = [storage.size_of(m, buffer.scalar) for buffer in self.buffers]

    def _layout(self) -> dict[Term, int]:
        """Small variables give small sizes, and strides that leave room for them."""
        numbers = [size for argument in self.arguments for size in argument.sizes]
        numbers += [buffer.allocation.size.bits(64) for buffer in self.buffers]
        for view in (value for value in self.values if isinstance(value, View)):
            numbers += [*view.sizes, *(x.bits(64) for x in (view.offset, *view.strides))]
        draw, tensors = Random(0), variables(*(x for each in self.arguments for x in each.sizes))
        return {x: draw.randrange(3) + 3 * (x in tensors) for x in variables(*numbers)}

    def samples(self) -> Columns:
        """Lanes that meet in an op are neighbours here, and so get every pair of edge values."""
        groups = zip_longest(*(argument.lanes for argument in self.arguments))
        neighbours = [lane.bits for group in groups for lane in group if lane]
        others = variables(*(lane.bits for _, lane in self.given()))
        free = [x for x in dict.fromkeys([*neighbours, *others]) if x not in self.layout]
        samples = dict(sample(free, 1))
        if len(self.run.steps) > 2:  # In a whole program, a scalar may be a position or a count.
            draw = np.random.default_rng(0)
            small = draw.random(ROWS) < 0.75
            for [lane] in (x.lanes for x in self.arguments if len(x.lanes) == 1):
                if not lane.bits.params[1]:
                    numbers = draw.choice([0, 0, 0, 1, 1, 2, 3, 4, 5], ROWS).tolist()
                    numbers = column([n % 2**lane.bits.width for n in numbers], lane.bits.width)
                    samples[lane.bits] = np.where(small, numbers, samples[lane.bits])
        return samples | {x: column([n] * ROWS, x.width) for x, n in self.layout.items()}

    def with_usual_sizes(self, rows: Column, samples: Columns) -> Column:
        """The rows on which results have their commonest sizes, and the same buffers are freed."""
        pairs = zip(self.run.results, self.placed.function.result_types, strict=True)
        terms = [size for value, type in pairs if is_sized(type) for size in value.sizes]
        terms += [self.machine.state.memory[each.allocation].live for each in self.buffers]
        if not terms or not len(rows):
            return rows
        sizes = list(zip(*(x[rows].tolist() for x in evaluate(terms, samples)), strict=True))
        [(usual, _)] = Counter(sizes).most_common(1)
        return rows[[each == usual for each in sizes]]

    def given(self) -> Typed:
        """The lanes of the arguments, and then the cells of the buffers."""
        pairs = zip(self.arguments, self.values, strict=True)
        lanes = (self._lanes(value, x.type, self.layout) for x, value in pairs if not x.own)
        cells = (self._cells(number, None) for number in range(len(self.buffers)))
        return list(chain(*lanes, *cells))

    def results(self, inputs: Columns) -> Typed:
        """The lanes of the results, and then for each buffer whether it is live, and its cells."""
        first = {variable: int(values[0]) for variable, values in inputs.items()}
        pairs = zip(self.run.results, self.placed.function.result_types, strict=True)
        found = [each for value, type in pairs for each in self._lanes(value, type, first)]
        for number, buffer in enumerate(self.buffers):
            log, live = self.machine.state.memory[buffer.allocation]
            found.append((I1, Lane(live, ~live if buffer.allocation.may_stay else FALSE)))
            cells = self._cells(number, log)
            found += [(type, lane._replace(poison=lane.poison | ~live)) for type, lane in cells]
        return found

    def _lanes(self, value, type: Type, inputs: dict[Term, int]) -> Typed:
        if not is_sized(type):
            return list(zip(lanes_of([type]), carriers.flatten(value, type), strict=True))
        shape = values_at(value.sizes, inputs)
        if prod(shape) > _MAX_CELLS:
            raise Unsupported(f"a large {type}")
        at = fills.contents(self.machine, value) if isinstance(value, View) else value.at
        elements = map(at, every_index(self.machine, shape))
        lanes = [x for each in elements for x in zip(lane_types(type.element), each, strict=True)]
        return [(INDEX, Lane(size)) for size in value.sizes] + lanes

    def _cells(self, number: int, log) -> Typed:
        buffer, unit = self.buffers[number], self.units[number]
        if self.lengths[number] > unit * _MAX_CELLS:
            raise Unsupported(f"a large {buffer.type}")
        starts = map(Exact, range(0, self.lengths[number], unit))
        type = I8 if buffer.scalar == I1 else buffer.scalar
        return [(type, buffer.allocation.read(log, x, unit, Budget())) for x in starts]

    def job(self, placed: Placed, rows: Rows) -> Calls:
        allocations = [buffer.allocation for buffer in self.buffers]
        references = (argument.own for argument in self.arguments if argument.own)
        layouts = [layout_in(allocations, each, self.layout) for each in references]
        steps = (step for step in self.run.steps if step.op.references)
        named = {x.op.references[0]: x.results[0].buffer.options[0][1] for x in steps}
        bound = {name: allocations.index(x) for name, x in named.items() if x in allocations}
        return Calls(placed, rows, self.index_width, self.lengths, layouts, bound)

    def packed(self, lanes: list[int]) -> list[int]:
        """A row of a job, from what is `given`."""
        buffers: list[int] = []
        for length, unit in zip(self.lengths[::-1], self.units[::-1], strict=True):
            cells = [lanes.pop() for _ in range(length // unit)][::-1]
            buffers.insert(0, sum(bits << number * unit for number, bits in enumerate(cells)))
        return lanes + buffers

    def unpacked(self, row: list[int]) -> list[int]:
        """What a job answers, as the lanes of `results`."""
        count = len(row) - len(self.buffers)
        lanes = row[:count]
        for bits, length, unit in zip(row[count:], self.lengths, self.units, strict=True):
            cells = [(bits >> start) % (1 << unit) for start in range(0, length, unit)]
            lanes += [] if bits == OVERRUN else [int(bits != FREED), *cells]
        return lanes
