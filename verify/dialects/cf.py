"""The `cf` dialect, which up to version 14 is part of `std`."""

from collections.abc import Callable, Iterator
from typing import Any

from verify.dialects import regions
from verify.ir.text.attr_kinds import Integers
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import Attr, Form
from verify.records import frozen
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine

dialect = Dialect(renamed=lambda name: [(name.removeprefix("cf."), 14)])
op = dialect.op


@frozen
class _Weights(Integers):
    """` weights([1, 2])`, which only hints at the likelier arm."""

    def encode(self, value: Any, version: int) -> str:
        return f"array<i32: {', '.join(map(str, value))}>"

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> Any:
        if not reader.accept_word("weights"):
            return None
        reader.expect("(")
        weights = self.decode(reader.attribute())
        reader.expect(")")
        return weights

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return f" weights({list(value)})" if value else ""


_WEIGHTS = _Weights("branch_weights", None, since=21)

op("cf.br", regions.BRANCH)(regions.jump)
op("cf.cond_br", regions.two_ways("$0$branch_weights, $^, $^ $attrs", _WEIGHTS))(regions.jump_if)
op("cf.switch", regions.many_ways("case_values"))(regions.jump_by_case)


@op("cf.assert", Form("$0, $msg $attrs", regions.require_condition, 1, 0, (Attr("msg"),)))
def assert_(m: Machine, condition: Lanes) -> list[Lanes]:
    """A source may count on what it asserts, and a target may not fail where it did not."""
    [lane] = map(m.use, condition)
    m.undefined_if(lane.poison | ~lane.bits, "an assertion fails")
    return []
