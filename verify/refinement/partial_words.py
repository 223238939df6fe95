"""What a dispatch needs of its host, where it packs narrow elements into words."""

from verify.ir.types import FloatType, IntType, PointerType, nested_types
from verify.notices import warn
from verify.refinement.interface import bound_variables, declared_bindings
from verify.refinement.pair import Pair
from verify.semantics.machine import Machine, Setup
from verify.semantics.memory import WORD


def warn_of_partial_words(pair: Pair) -> None:
    """A target may use the rest of a binding's last word, but a device drops what is not bound."""
    in_words = [name for name, type in bound_variables(pair.target).items() if _has_words(type)]
    if not in_words:
        return
    m = Machine(Setup(pair.index_width), Machine())
    declared = declared_bindings(pair.source, m, pair.table).named
    partial = [x for x in sorted(in_words) if x in declared and declared[x].size.alignment % WORD]
    if partial:
        warn(
            f"@{pair.source.function.name} accesses {' and '.join(partial)} in whole words, past "
            "the last element; it is right only if the host binds a multiple of 4 bytes, which "
            "was not checked"
        )


def _has_words(type: PointerType) -> bool:
    scalars = (x for x in nested_types(type) if isinstance(x, IntType | FloatType))
    return any(scalar.width >= WORD for scalar in scalars)
