"""Patterns that no pass runs, and the transform scripts that do."""

from typing import NamedTuple

SINCE = 22
"""Older compilers lack some of these patterns."""

_INTERPRETER = "--transform-interpreter=entry-point="
_ANY = "!transform.any_op"
_TRANSFERS = "vector.transfer_read vector.transfer_write"
_PRODUCTS = "vector.contract vector.outerproduct"


class Script(NamedTuple):
    """It applies some sets of `patterns` together, which rewrite these `ops`."""

    name: str
    ops: str
    patterns: tuple[str, ...]

    @property
    def passes(self) -> str:
        return _INTERPRETER + self.name

    @property
    def text(self) -> str:
        patterns = "".join(f"      transform.apply_patterns.{each}\n" for each in self.patterns)
        return (
            "module attributes {transform.with_named_sequence} {\n"
            f"  transform.named_sequence @{self.name}(%all: {_ANY} {{transform.readonly}}) {{\n"
            f'    %f = transform.structured.match ops{{["func.func"]}} in %all'
            f" : ({_ANY}) -> {_ANY}\n"
            f"    transform.apply_patterns to %f {{\n{patterns}    }} : {_ANY}\n"
            "    transform.yield\n  }\n}\n"
        )


def _script(name: str, ops: str, **patterns: str) -> Script:
    """`patterns` holds them by dialect, with commas between."""
    sets = (f"{dialect}.{x}" for dialect, some in patterns.items() for x in some.split(", "))
    return Script(name, ops, tuple(sets))


SCRIPTS = (
    _script(
        "lower_moves",
        "vector.bitcast vector.broadcast vector.interleave vector.deinterleave vector.shape_cast"
        " vector.transpose vector.from_elements vector.to_elements",
        vector="lower_bitcast, lower_broadcast, lower_interleave, lower_shape_cast,"
        " lower_transpose, unroll_from_elements, unroll_to_elements",
    ),
    _script("lower_products", _PRODUCTS, vector="lower_contraction, lower_outerproduct"),
    _script("lower_to_dots", "vector.contract", vector="lower_contraction lowering_strategy = dot"),
    _script(
        "lower_masks",
        "vector.mask vector.create_mask vector.constant_mask",
        vector="lower_masked_transfers, lower_create_mask",
    ),
    _script("lower_transfers", _TRANSFERS, vector="transfer_permutation_patterns, lower_transfer"),
    _script("mask_transfers", _TRANSFERS, vector="materialize_masks"),
    _script(
        "drop_unit_dims",
        _TRANSFERS,
        vector="drop_inner_most_unit_dims_from_xfer_ops, rank_reducing_subview_patterns",
    ),
    _script(
        "rewrite_narrow_types",
        "vector.bitcast arith.extsi arith.extui arith.trunci",
        vector="rewrite_narrow_types",
    ),
    _script(
        "simplify_tensors",
        "tensor.extract_slice tensor.concat tensor.empty tensor.generate tensor.pad",
        tensor="bubble_up_extract_slice, decompose_concat, fold_tensor_empty, rewrite_as_constant",
    ),
)
"""`split_transfer_full_partial` is left out, as it hangs on one transfer in ten."""

BY_PASSES = {script.passes: script for script in SCRIPTS}
