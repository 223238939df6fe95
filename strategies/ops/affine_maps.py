"""Affine expressions, and the maps, sets and addresses that hold them."""

from strategies.choices import Unfit
from strategies.draft import Draft
from strategies.listing import Operand, listed
from strategies.ops.buffers import bound, number
from strategies.sheet import Index
from strategies.types import INDEX

_FACTORS = (2, 3, 4, 1, 6, 8)
_ADDENDS = (1, -1, 2, 4, -3, 0, 8)


class Inputs:
    """The operands of one map or set."""

    def __init__(self, b: Draft) -> None:
        self._b = b
        self._dims: list[Operand] = []
        self._symbols: list[Operand] = []

    def name(self, value: Operand) -> str:
        b = self._b
        if value not in self._dims + self._symbols:
            if any(index.affine and index.value == value for index in b.indices):
                self._dims.append(value)
            elif b.is_symbol(value):
                (self._dims if b.chance("as dimension") else self._symbols).append(value)
            else:
                raise Unfit
        if value in self._dims:
            return f"d{self._dims.index(value)}"
        return f"s{self._symbols.index(value)}"

    def _variable(self) -> str:
        b = self._b
        known = [index.value for index in b.indices if index.affine] * 2
        known += self._dims + self._symbols
        source = b.pick("input", ["argument", "constant", *range(len(known))], swept=False)
        if isinstance(source, int):
            return self.name(known[source])
        if source == "constant" and len(b.regions) == 1:
            return self.name(number(b, b.pick("value", _ADDENDS)))
        return self.name(b.argument(INDEX))

    def expression(self, start: str = "") -> str:
        b, text = self._b, start or self._variable()
        for step in range(b.pick("terms", (1, 0, 1, 2, 2, 3), swept=False)):
            kinds = ("+ constant", "+", "-", "*", "mod", "floordiv", "ceildiv")
            kind, left = b.pick("operator", kinds), f"({text})" if step else text
            if kind == "+ constant":
                text = f"{text} + {b.pick('addend', _ADDENDS)}"
            elif kind in "+-":
                factor = b.pick("scale", ("", " * 2", " * 4", " * 3"), rare=2)
                text = f"{text} {kind} {self._variable()}{factor}"
            elif self._symbols and b.chance("by symbol", 8):
                text = f"{left} {kind} s0"
            else:
                text = f"{left} {kind} {b.pick('factor', _FACTORS + (-1, -2) * (kind == '*'))}"
        return text

    def applied(self, kind: str, results: str) -> str:
        dims = listed(f"d{n}" for n in range(len(self._dims)))
        symbols = listed(f"s{n}" for n in range(len(self._symbols)))
        names = f"({dims})[{symbols}]" if symbols else f"({dims})"
        operands = f"[{listed(self._symbols)}]" if symbols else ""
        return f"{kind}<{names} {results}>({listed(self._dims)}){operands}"


def _subscript(b: Draft, limit: int) -> str:
    usable = [index for index in reversed(b.indices) if index.affine or b.is_symbol(index.value)]
    ages = [age for age, index in enumerate(usable[:3]) for _ in range(4 if index.counts else 1)]
    source = b.pick("index", ["argument", "constant", "applied", *ages], swept=False)
    if source == "applied":
        inputs = Inputs(b)
        text = inputs.applied("affine_map", f"-> (({inputs.expression()}) mod {limit})")
        return str(b.emit(text, INDEX, op="affine.apply"))
    if source == "constant":
        return str(b.pick("at", range(limit)))
    if isinstance(source, int):
        index = usable[source]
    else:
        b.indices.append(index := Index(b.argument(INDEX), 0))
    name = index.value.name if index.affine else f"symbol({index.value})"
    reach = max(index.limit, 1)
    forms = {
        name: reach,
        f"{name} + 1": reach + 1,
        f"{name} * 2": 2 * reach - 1,
        f"{name} floordiv 2": (reach + 1) // 2,
        f"{limit - 1} - {name}": reach,
        f"({name} + 1) mod {limit}": 1,
    }
    fitting = [form for form, end in forms.items() if end <= limit]
    return fitting[b.pick("form", range(len(fitting)), rare=2, swept=False)]


def affine_address(b: Draft, buffer: Operand, lanes: int = 1) -> str:
    """The buffer with subscripts, from which so many elements lie within its last dimension."""
    limits = list(map(bound, b.known(buffer).dims))
    limits[-1:] = [limit - lanes + 1 for limit in limits[-1:]]
    where = b.again(("subscripts", limits), lambda: listed(_subscript(b, n) for n in limits))
    return f"{buffer}[{where}]"
