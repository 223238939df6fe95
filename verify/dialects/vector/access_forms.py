"""How loads and stores of vectors are written: `%base[%i, %j]` stands among their operands."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from verify.dialects.memref.forms import INLINE_SINCE, Alignment, Hint
from verify.ir.program import Operation, Value
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import ANY_COUNT, Attr, Form

Typing = Callable[[Operation], None]


class _Hint(Hint):
    """Inline it is `nontemporal = true`."""

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> bool:
        if not reader.accept_word(self.name):
            return False
        reader.expect("=")
        return self.decode(reader.attribute())

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return f"{self.name} = true" if value else ""


_ALIGNMENT, _NONTEMPORAL = Alignment(since=22, assigned=True), _Hint("nontemporal", since=19)


def read_subscript(p: Parser) -> tuple[Value, list[Value]]:
    """`%base[%i, %j]`"""
    return p.value(), p.enclosed("[", p.value)


def _read_attributes(p: Parser, attributes: Sequence[Attr]) -> None:
    for attr in (*attributes, *attributes[:-1]):  # In any order.
        p.attr(attr.name)
    p.dictionary()
    p.expect(":")


def _write_attributes(w: Writer, attributes: Sequence[Attr]) -> str:
    inline = [attr.name for attr in attributes if w.version >= INLINE_SINCE]
    return words(*map(w.attr, inline), w.dictionary(*inline), ":")


def plain_form(typing: Typing, *, loads: bool) -> Form:
    """`vector.load %base[%i] : M, V` or `vector.store %value, %base[%i] : M, V`"""
    attributes = (_ALIGNMENT, _NONTEMPORAL)

    def read(p: Parser) -> None:
        if not loads:
            p.operand()
            p.expect(",")
        base, index = read_subscript(p)
        p.operands += [base, *index]
        _read_attributes(p, attributes)
        p.typed([base] if loads else [base, p.operands[0]])
        if loads:
            p.expect(",")
            p.results = [p.type()]

    def write(w: Writer, op: Operation) -> str:
        value, base, *index = op.results + op.operands
        access = f"{'' if loads else w(value) + ', '}{w(base)}[{w(index)}]"
        return words(access, _write_attributes(w, attributes), w.types([base, value]))

    return Form(Custom(read, write), typing, ANY_COUNT[2 - loads :], int(loads), attributes)


def masked_form(typing: Typing, *, loads: bool, scattered: bool = False) -> Form:
    """`%base[%i], %mask, %value : M, K, V`. One that is `scattered` has `[%offsets]` too."""
    attributes, count = (_ALIGNMENT,), 3 if scattered else 2

    def read(p: Parser) -> None:
        base, index = read_subscript(p)
        vectors = []
        if scattered:
            p.expect("[")
            vectors.append(p.value())
            p.expect("]")
        for _ in range(2):
            p.expect(",")
            vectors.append(p.value())
        p.operands += [base, *index, *vectors]
        _read_attributes(p, attributes)
        p.typed([base, *vectors])
        if loads:
            p.expect("into")
        p.results = [p.type()] if loads else p.arrow_types()

    def write(w: Writer, op: Operation) -> str:
        (base, *index), vectors = op.operands[:-count], op.operands[-count:]
        offsets = f" [{w(vectors[0])}]" if scattered else ""
        return words(
            f"{w(base)}[{w(index)}]{offsets}, {w(vectors[-2:])}",
            _write_attributes(w, attributes),
            w.types([base, *vectors]),
            f"into {op.type}" if loads else w.arrow(op.results),
        )

    return Form(Custom(read, write), typing, ANY_COUNT[count + 1 :], int(loads), attributes)
