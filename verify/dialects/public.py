"""All that a team needs to define ops of its own. IREE's are written with this alone."""

from verify.dialects.forms import is_float, is_integer, same_type
from verify.dialects.gpu import UpperBound, sizes_in
from verify.dialects.memref.forms import Number
from verify.ir.attributes import Attribute, Constant, Opaque
from verify.ir.errors import Unsupported, require
from verify.ir.program import Operation, Placed, Region, Value
from verify.ir.text.attr_kinds import (
    Count,
    Integers,
    Mixed,
    Segments,
    Switch,
    SymbolRef,
    integer_of,
)
from verify.ir.text.custom import GENERIC, Custom, Parser, Writer, words
from verify.ir.text.syntax import ANY_COUNT, Attr, Form
from verify.ir.traits import BINDS, KERNEL, PURE, YIELDS
from verify.ir.types import (
    DYNAMIC,
    INDEX,
    FloatType,
    IntType,
    MemRefType,
    TensorType,
    Type,
    VectorType,
)
from verify.semantics.bindings import binding, push_constant
from verify.semantics.definition import Dialect
from verify.semantics.kernels import launch_id, workgroup_loop
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.launch import Launch, axes
from verify.semantics.machine import Machine
from verify.semantics.scalars import combine, poison_if
from verify.semantics.tensors import Tensor
from verify.semantics.views import View, index_in
from verify.terms.floats import Float
from verify.terms.term import Term, all_of, any_of, const, ite

__all__ = [
    "ANY_COUNT",
    "BINDS",
    "DYNAMIC",
    "GENERIC",
    "INDEX",
    "KERNEL",
    "PURE",
    "YIELDS",
    "Attr",
    "Attribute",
    "Constant",
    "Count",
    "Custom",
    "Dialect",
    "Float",
    "FloatType",
    "Form",
    "IntType",
    "Integers",
    "Lane",
    "Lanes",
    "Launch",
    "Machine",
    "MemRefType",
    "Mixed",
    "Number",
    "Opaque",
    "Operation",
    "Parser",
    "Placed",
    "Region",
    "Segments",
    "Switch",
    "SymbolRef",
    "Tensor",
    "TensorType",
    "Term",
    "Type",
    "Unsupported",
    "UpperBound",
    "Value",
    "VectorType",
    "View",
    "Writer",
    "all_of",
    "any_of",
    "axes",
    "binding",
    "combine",
    "const",
    "index_in",
    "integer_of",
    "is_float",
    "is_integer",
    "ite",
    "launch_id",
    "poison_if",
    "push_constant",
    "require",
    "same_type",
    "sizes_in",
    "words",
    "workgroup_loop",
]
