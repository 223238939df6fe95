"""Lanes. Any value but a tensor or a pointer is its lanes, in row-major order."""

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verify.terms.term import FALSE, Term


class Lane(NamedTuple):
    """One scalar. The bits of a poison lane mean nothing, nor do those of an `undefined` one.

    Moving a lane needs no care. To look at its bits, take `Machine.use(lane)`.
    """

    bits: Term
    poison: Term = FALSE
    undefined: bool = False


Lanes = tuple[Lane, ...]


def grid(shape: Sequence[int]) -> NDArray[Any]:
    """The number of each lane, laid out in a shape, for numpy to rearrange."""
    return np.arange(prod(shape)).reshape(shape)


def gather(lanes: Sequence[Lane], numbers: Any) -> Lanes:
    """The lanes that an array of lane numbers names, in row-major order."""
    return tuple([lanes[number] for number in np.asarray(numbers).ravel().tolist()])


def parts(lanes: Lanes, size: int) -> list[Lanes]:
    return [lanes[start : start + size] for start in range(0, len(lanes), size)]
