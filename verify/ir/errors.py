"""What can be wrong with a program's text."""

from dataclasses import dataclass
from itertools import accumulate

from verify.records import cached_property

MAX_FILE_BYTES = 64 * 2**20
MAX_NESTING = 200
MAX_LANES = 65_536

_BLOCK = 4096


@dataclass(frozen=True)
class Source:
    """Text to read. `first_line` places a chunk in its file."""

    text: str
    name: str = "<input>"
    first_line: int = 1

    def line(self, offset: int) -> int:
        block = offset // _BLOCK
        before = self._lines_before[block] if block else 0
        return self.first_line + before + self.text.count("\n", block * _BLOCK, offset)

    @cached_property
    def _lines_before(self) -> list[int]:
        """For each block of the text, so that many look-ups in a long file stay cheap."""
        starts = range(0, len(self.text), _BLOCK)
        return list(
            accumulate((self.text.count("\n", at, at + _BLOCK) for at in starts), initial=0)
        )

    def locate(self, offset: int) -> str:
        column = offset - self.text.rfind("\n", 0, offset)
        return f"{self.name}:{self.line(offset)}:{column}"


class ReadError(Exception):
    """Malformed text. Prints as `file:line:col: cause`."""

    def __init__(self, source: Source, offset: int, cause: str) -> None:
        super().__init__(source, offset, cause)
        self.source, self.offset, self.cause = source, offset, cause

    def __str__(self) -> str:
        return f"{self.source.locate(self.offset)}: {self.cause}"


class TypingError(ReadError):
    """Text that parses, and breaks a typing rule."""


class LimitError(ReadError):
    """Text past one of the limits above."""


def too_large(name: str) -> LimitError:
    cause = f"the file is past the limit of {MAX_FILE_BYTES >> 20} MB"
    return LimitError(Source("", name), 0, cause)


class IllTyped(Exception):
    """Raised by a typing rule, which knows no location."""


class Unsupported(Exception):
    """Something without a model. The message is its name."""


class Unspellable(Exception):
    """An op, or a form of it, that the asked version of MLIR lacks."""


def require(condition: object, rule: str) -> None:
    if not condition:
        raise IllTyped(rule)
