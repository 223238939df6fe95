"""How the affine ops write the operands of a map or a set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from verify.ir.affine import AffineMap, Dim, Expression, IntegerSet, Sym, spell_expression
from verify.ir.errors import require
from verify.ir.program import Value
from verify.ir.text.custom import Parser, Writer
from verify.ir.text.read_affine import read_expression
from verify.ir.types import INDEX


def require_inputs(over: AffineMap | IntegerSet, operands: Sequence[Value]) -> None:
    count = len(operands)
    require(count == over.inputs, f"has {count} operands for {over.inputs} dimensions and symbols")
    for operand in operands:
        require(operand.type == INDEX, f"needs an index, not {operand.type}")


def read_applied(p: Parser, name: str) -> None:
    """`#map(%dim)[%symbol]`, where the map or set is a declared attribute."""
    over = p.attr(name)
    dims = p.enclosed("(", p.operand)
    symbols = p.enclosed("[", p.operand) if p.sees("[") else []
    fits = (len(dims), len(symbols)) == (over.dims, over.symbols)
    require(fits, f"needs {over.dims} dimensions and {over.symbols} symbols")


def write_applied(w: Writer, over: AffineMap | IntegerSet, operands: Sequence[Value]) -> str:
    symbols = f"[{w(operands[over.dims :])}]" if over.symbols else ""
    return f"{over}({w(operands[: over.dims])}){symbols}"


@dataclass
class InlineMap:
    """Reads a map that is written over its operands: `%i + symbol(%n)`."""

    p: Parser
    dims: dict[Value, Dim] = field(default_factory=dict)
    symbols: dict[Value, Sym] = field(default_factory=dict)

    def expression(self) -> Expression:
        return read_expression(self.p.reader, self._leaf)

    def _leaf(self) -> Dim | Sym:
        if self.p.accept("symbol"):
            self.p.expect("(")
            value = self.p.value()
            self.p.expect(")")
            return self.symbols.setdefault(value, Sym(len(self.symbols)))
        value = self.p.value()
        return self.symbols.get(value) or self.dims.setdefault(value, Dim(len(self.dims)))

    def finish(self, name: str, results: Sequence[Expression]) -> None:
        """Make it an attribute of the op, and what it uses the op's next operands."""
        self.p.attributes[name] = AffineMap(len(self.dims), len(self.symbols), tuple(results))
        self.p.operands += [*self.dims, *self.symbols]


def inline_writer(
    w: Writer, map: AffineMap, operands: Sequence[Value]
) -> Callable[[Sequence[Expression]], str]:
    """What writes some of a map's results over its operands."""
    dims = [w(operand) for operand in operands[: map.dims]]
    symbols = [f"symbol({w(operand)})" for operand in operands[map.dims :]]
    return lambda results: ", ".join(spell_expression(x, dims, symbols) for x in results)
