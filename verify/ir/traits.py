"""What an op declares of itself. Of an op that declares nothing, the worst is assumed."""

from enum import StrEnum, auto


class Trait(StrEnum):
    TERMINATOR = auto()
    CALL = auto()
    """It runs the function that its attribute `callee` names."""
    PURE = auto()
    """It touches no memory, so it may go if it is unused and all in its regions is pure too."""
    KEEPS_ELEMENTS_APART = auto()
    """No element of a tensor operand reaches more than one element of a result."""


Traits = frozenset[Trait]

NO_TRAITS: Traits = frozenset()
TERMINATOR, CALL, PURE, KEEPS_ELEMENTS_APART = (frozenset({trait}) for trait in Trait)
