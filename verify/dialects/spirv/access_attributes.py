"""The attributes of SPIR-V's memory ops. With one invocation, none of them changes a value."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import field
from typing import Any

from verify.ir.attributes import Attribute, Constant, Opaque, spell
from verify.ir.errors import IllTyped, require
from verify.ir.text.attr_kinds import integer_of
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import Attr
from verify.records import frozen

ENUMS_SINCE = 16
_BRACKETS_SINCE = 18


def _numbered(words: str) -> dict[str, int]:
    return {word: number for number, word in enumerate(words.split())}


def _flags(words: str) -> dict[str, int]:
    bits = {word: 1 << number for word, number in _numbered(words).items() if word != "-"}
    return {"None": 0, **bits}


@frozen
class Enumerated(Attr):
    """A word, or words joined by `|`. A dictionary holds its number up to version 15."""

    mnemonic: str = ""
    numbers: Mapping[str, int] = field(default_factory=dict, hash=False)

    def decode(self, written: Attribute) -> str:
        if isinstance(written, Constant):
            return self._words(integer_of(written, self.name))
        text = written.body if isinstance(written, Opaque) else written
        if not isinstance(text, str):
            raise IllTyped(f"has no {self.name} {spell(written)}")
        return "|".join(word.strip() for word in text.split("|"))

    def _words(self, number: int) -> str:
        exact = [word for word, value in self.numbers.items() if value == number]
        words = exact or [word for word, value in self.numbers.items() if value & number]
        require(sum(map(self.numbers.__getitem__, words)) == number, f"has no {self.name} {number}")
        return "|".join(words)

    def encode(self, value: Any, version: int) -> str:
        if version >= ENUMS_SINCE:
            return f"{self.mnemonic}<{value}>"
        return f"{sum(self.numbers.get(word, 0) for word in value.split('|'))} : i32"

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> Any:
        return self.decode(reader.skip_brackets() if reader.sees("<") else reader.string())

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return f"<{value}>" if version >= _BRACKETS_SINCE else spell(value)


_SCOPES = _numbered("CrossDevice Device Workgroup Subgroup Invocation QueueFamily ShaderCallKHR")
_SEMANTICS = _flags(
    "- Acquire Release AcquireRelease SequentiallyConsistent - UniformMemory SubgroupMemory "
    "WorkgroupMemory CrossWorkgroupMemory AtomicCounterMemory ImageMemory OutputMemory "
    "MakeAvailable MakeVisible Volatile"
)
_ACCESSES = _flags(
    "Volatile Aligned Nontemporal MakePointerAvailable MakePointerVisible NonPrivatePointer"
)

SCOPE = Enumerated("memory_scope", mnemonic="#spirv.scope", numbers=_SCOPES)


def semantics(name: str) -> Attr:
    return Enumerated(name, mnemonic="#spirv.memory_semantics", numbers=_SEMANTICS)


@frozen
class _Access(Enumerated):
    """The `["Aligned"` of `["Aligned", 4]`, or all of `["Volatile"]`."""

    default: Any = None
    before: str = ""

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> str | None:
        if self.before:
            reader.accept(self.before)
        if not reader.accept("["):
            return None
        words = self.decode(reader.string())
        if "Aligned" not in words:
            reader.expect("]")
        return words

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        if value is None:
            return ""
        return f"{self.before}[{spell(value)}" + ("" if "Aligned" in value else "]")


@frozen
class _AccessAlignment(Attr):
    """The `, 4]` of `["Aligned", 4]`."""

    default: Any = None

    def decode(self, written: Attribute) -> int:
        return integer_of(written, self.name)

    def encode(self, value: Any, version: int) -> str:
        return f"{value} : i32"

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> int | None:
        before = reader.end
        # `CopyMemory` is printed with a comma before its second operands, even if it has none.
        if not reader.accept(",") or reader.sees("[") or reader.sees(":"):
            reader.move(before)
            return None
        value = reader.integer()
        reader.expect("]")
        return value

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return "" if value is None else f", {value}]"


def memory_operands(prefix: str = "") -> tuple[Attr, Attr]:
    """Those with a prefix come second, after a comma."""
    access = _Access(
        f"{prefix}memory_access",
        mnemonic="#spirv.memory_access",
        numbers=_ACCESSES,
        before="," if prefix else "",
    )
    return access, _AccessAlignment(f"{prefix}alignment")
