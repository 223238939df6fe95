"""All that a team needs to define ops of its own. IREE's are written with this alone."""

from verify.dialects.gpu import UpperBound, sizes_in
from verify.ir.attributes import Attribute, Constant, Opaque
from verify.ir.errors import Unsupported, require
from verify.ir.program import Operation, Placed, Region, Value
from verify.ir.text.attr_kinds import Integers, Mixed, Segments, SymbolRef, integer_of
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.syntax import ANY_COUNT, Attr, Form
from verify.ir.traits import BINDS, KERNEL, PURE, YIELDS
from verify.ir.types import DYNAMIC, INDEX, IntType, MemRefType, Type
from verify.semantics.bindings import binding, push_constant
from verify.semantics.definition import Dialect
from verify.semantics.kernels import launch_id, workgroup_loop
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.launch import Launch, axes
from verify.semantics.machine import Machine
from verify.semantics.views import View
from verify.terms.term import Term, all_of, any_of

__all__ = [
    "ANY_COUNT",
    "BINDS",
    "DYNAMIC",
    "INDEX",
    "KERNEL",
    "PURE",
    "YIELDS",
    "Attr",
    "Attribute",
    "Constant",
    "Custom",
    "Dialect",
    "Form",
    "IntType",
    "Integers",
    "Lane",
    "Lanes",
    "Launch",
    "Machine",
    "MemRefType",
    "Mixed",
    "Opaque",
    "Operation",
    "Parser",
    "Placed",
    "Region",
    "Segments",
    "SymbolRef",
    "Term",
    "Type",
    "Unsupported",
    "UpperBound",
    "Value",
    "View",
    "Writer",
    "all_of",
    "any_of",
    "axes",
    "binding",
    "integer_of",
    "launch_id",
    "push_constant",
    "require",
    "sizes_in",
    "words",
    "workgroup_loop",
]
