"""What is compared besides a function's results."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from verify.ir.types import Type
from verify.semantics.exact import Exact
from verify.semantics.machine import Machine
from verify.semantics.memory import Allocation
from verify.semantics.tensors import Index


class Watched(NamedTuple):
    """An argument's allocation or a global, as cells of the type `scalar`.

    `places` has the addresses to compare, by the arbitrary index that they depend on, if any.
    """

    name: str
    type: Type
    allocation: Allocation
    scalar: Type
    places: Mapping[Index, Sequence[Exact]] = MappingProxyType({})

    def of(self, m: Machine) -> Allocation:
        """Each run has its own declaration of a global."""
        return m.record.named.get(self.name, self.allocation)


class Cells(NamedTuple):
    """What a buffer holds in the end: a lane for each address."""

    buffer: Watched
    addresses: Sequence[Exact]


class Liveness(NamedTuple):
    """Whether a buffer has been left unfreed."""

    buffer: Watched


class Identity(NamedTuple):
    """Which memory a result refers to."""

    result: int
