"""Our records behave as dataclasses do."""

import inspect
import pickle
from copy import deepcopy
from dataclasses import dataclass, field, replace

import pytest

from verify import records
from verify.records import frozen, interned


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


@interned
class Shared:
    sizes: tuple
    name: str = ""

    def __str__(self):
        return f"{self.name}{self.sizes}"


def test_equal_interned_records_are_one_object_however_they_are_made():
    one = Shared((1, 2))
    ways = Shared((1, 2), ""), Shared(name="", sizes=(1, 2)), replace(Shared((3,)), sizes=(1, 2))
    assert all(each is one for each in (*ways, pickle.loads(pickle.dumps(one)), deepcopy(one)))
    assert one != Shared((1, 2), "a")
    assert [str(one), str(Shared((1, 2), "a"))] == ["(1, 2)", "a(1, 2)"]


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


def _every_kind_of_field(decorate):
    @decorate
    class Sample:
        plain: int
        unhashed: int = field(default=1, hash=False)
        uncompared: int = field(default=2, compare=False)
        made: tuple = field(default_factory=tuple)
        named: int = field(default=3, kw_only=True)
        fixed: int = field(default=4, init=False)
        fresh: tuple = field(default_factory=tuple, init=False, repr=False)
        late: int = field(init=False)

        def __post_init__(self):
            object.__setattr__(self, "late", self.plain + self.fixed)

    return Sample


@pytest.mark.parametrize("options", [{}, {"slots": True}, {"eq": False}], ids=str)
@pytest.mark.parametrize("is_frozen", [False, True])
def test_it_agrees_with_the_standard_library(is_frozen, options):
    def behaviour(decorate):
        cls = _every_kind_of_field(decorate)
        values = [cls(0), cls(0), cls(1), cls(0, 5), cls(0, 1, 5), cls(0, made=(1,), named=5)]
        hashes = cls.__hash__ and [[hash(a) == hash(b) for a in values] for b in values]
        equal = [[a == b for a in [*values, 0]] for b in values]
        kinds = [(x.name, x.kind) for x in inspect.signature(cls).parameters.values()]
        return list(map(repr, values)), values[0].fresh, equal, hashes, kinds

    ours = (frozen if is_frozen else records.dataclass)(**options)
    assert behaviour(ours) == behaviour(dataclass(frozen=is_frozen, **options))
