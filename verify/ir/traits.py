"""What an op declares of itself. Of an op that declares nothing, the worst is assumed."""

from enum import StrEnum, auto


class Trait(StrEnum):
    TERMINATOR = auto()
    """It ends a block. Unless it has successors, yields or halts, it returns from the function."""
    YIELDS = auto()
    """A terminator that hands its operands to the op around its region."""
    HALTS = auto()
    """A terminator after which nothing runs."""
    CALL = auto()
    """It runs the function that its attribute `callee` names."""
    PURE = auto()
    """It writes no memory, so it may go if it is unused and all in its regions is pure too."""
    SPECULATABLE = auto()
    """Unless it takes a memref, MLIR lets a pass run it even on operands that do not fit."""
    UPDATES = auto()
    """On tensors, it gives its second operand with a part replaced by the first."""
    KEEPS_ELEMENTS_APART = auto()
    """No element of a tensor operand reaches more than one element of a result."""
    KERNEL = auto()
    """It asks the launch for something, so its function is a kernel."""
    BINDS = auto()
    """It makes a view of one of the kernel's bindings."""


Traits = frozenset[Trait]

NO_TRAITS: Traits = frozenset()
TERMINATOR = frozenset({Trait.TERMINATOR})
YIELDS = TERMINATOR | {Trait.YIELDS}
HALTS = TERMINATOR | {Trait.HALTS}
CALL = frozenset({Trait.CALL})
PURE = frozenset({Trait.PURE})
SPECULATABLE = PURE | {Trait.SPECULATABLE}
KERNEL = PURE | {Trait.KERNEL}
BINDS = KERNEL | {Trait.BINDS}
KEEPS_ELEMENTS_APART = frozenset({Trait.KEEPS_ELEMENTS_APART})
UPDATES = frozenset({Trait.UPDATES})
