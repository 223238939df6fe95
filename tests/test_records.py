"""`frozen` classes behave as dataclasses do."""

import inspect
import pickle
from dataclasses import dataclass, field, replace

import pytest

from verify.records import frozen


@frozen(slots=True)
class Point:
    x: int
    y: int = 2
    notes: list = field(default_factory=list, compare=False, repr=False)


@frozen(kw_only=True)
class Raised(Point):
    z: int


@frozen(eq=False)
class Unique:
    x: int

    def __post_init__(self):
        if self.x < 0:
            raise ValueError(self.x)

    def __repr__(self):
        return "its own"


def test_fields_make_the_constructor():
    assert list(inspect.signature(Raised).parameters) == ["x", "y", "notes", "z"]
    assert (Point(1).x, Point(1).y, Raised(1, z=3).z) == (1, 2, 3)
    assert Point(1).notes is not Point(1).notes
    with pytest.raises(TypeError, match="keyword-only argument: 'z'"):
        Raised(1)


def test_equal_fields_of_one_class_are_equal():
    assert len({Point(1), Point(1, 2, ["a"]), Point(1, 3), Raised(1, z=0), Raised(1, z=1)}) == 4
    assert Point(1) != Raised(1, z=0)
    assert len({Unique(1), Unique(1)}) == 2


def test_it_is_shown_replaced_and_pickled():
    assert repr(replace(Raised(1, z=3), y=5)) == "Raised(x=1, y=5, z=3)"
    assert pickle.loads(pickle.dumps(Raised(1, z=3))) == Raised(1, z=3)


def test_it_may_extend_a_guarded_dataclass():
    @dataclass(frozen=True)
    class Guarded:
        x: int

    @frozen
    class Extended(Guarded):
        y: int = 1

    assert replace(Extended(0), y=2) == Extended(0, 2) != Extended(0)


def test_its_own_methods_stay():
    assert repr(Unique(1)) == "its own"
    with pytest.raises(ValueError, match="-1"):
        Unique(-1)
