"""A position in text, and the tokens that can be taken there."""

import re
from collections.abc import Callable
from typing import TypeVar

from verify.ir.errors import MAX_NESTING, LimitError, ReadError, Source

T = TypeVar("T")

STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"')
WORD = re.compile(r"[A-Za-z_][\w$.]*", re.ASCII)
INTEGER = re.compile(r"-?\s*(?:0x[0-9a-fA-F]{1,4000}|[0-9]{1,4000})")
_BLANK = re.compile(r"(?:\s+|//[^\n]*)*+")
_ESCAPE = re.compile(rb"\\([0-9a-fA-F]{2}|.)")
_BRACKET = re.compile(rf"{STRING.pattern}|//[^\n]*|->|[<>]=|[()\[\]{{}}<>]")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}


class Cursor:
    """Always rests on a token: blanks and comments are skipped after each one."""

    def __init__(self, source: Source) -> None:
        self.source, self.text = source, source.text
        self.at = self.end = self.depth = 0
        self.move(1 if self.text.startswith("\ufeff") else 0)

    def move(self, end: int) -> None:
        """Take everything before `end`."""
        self.end = end
        self.at = _BLANK.match(self.text, end).end()  # type: ignore[union-attr]

    @property
    def finished(self) -> bool:
        return self.at >= len(self.text)

    @property
    def starts_line(self) -> bool:
        return "\n" in self.text[self.end : self.at]

    def fail(self, cause: str, at: int | None = None) -> ReadError:
        return ReadError(self.source, self.at if at is None else at, cause)

    def expected(self, what: str) -> ReadError:
        found = self.text[self.at : self.at + 24].split()
        return self.fail(f"expected {what}, found {ascii(found[0]) if found else 'the end'}")

    def sees(self, start: str | tuple[str, ...]) -> bool:
        return self.text.startswith(start, self.at)

    def accept(self, punctuation: str) -> bool:
        if not self.text.startswith(punctuation, self.at):
            return False
        self.move(self.at + len(punctuation))
        return True

    def expect(self, punctuation: str) -> None:
        if not self.accept(punctuation):
            raise self.expected(f"'{punctuation}'")

    def peek(self, token: re.Pattern[str]) -> str | None:
        found = token.match(self.text, self.at)
        return found and found.group()

    def take(self, token: re.Pattern[str]) -> str | None:
        found = token.match(self.text, self.at)
        if found is None:
            return None
        self.move(found.end())
        return found.group()

    def need(self, token: re.Pattern[str], what: str) -> str:
        found = self.take(token)
        if found is None:
            raise self.expected(what)
        return found

    def accept_word(self, word: str) -> bool:
        return self.sees(word) and self.peek(WORD) == word and self.accept(word)

    def expect_word(self, word: str) -> None:
        if not self.accept_word(word):
            raise self.expected(f"'{word}'")

    def integer(self) -> int:
        text = "".join(self.need(INTEGER, "an integer").split())
        return int(text, 16 if "x" in text else 10)

    def string(self) -> str:
        def unescape(escape: re.Match[bytes]) -> bytes:
            code = escape[1]
            named = {b"n": b"\n", b"t": b"\t"}
            return bytes([int(code, 16)]) if len(code) == 2 else named.get(code, code)

        data = self.need(STRING, "a string")[1:-1].encode(errors="replace")
        return _ESCAPE.sub(unescape, data).decode(errors="replace")

    def name(self) -> str:
        """A bare or quoted name."""
        return self.string() if self.sees('"') else self.need(WORD, "a name")

    def separated(self, item: Callable[[], T]) -> list[T]:
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def enclosed(self, opener: str, item: Callable[[], T]) -> list[T]:
        """A list between brackets, perhaps empty."""
        self.open(opener)
        items = [] if self.sees(_CLOSERS[opener]) else self.separated(item)
        self.close(_CLOSERS[opener])
        return items

    def open(self, opener: str) -> None:
        self.expect(opener)
        self.depth += 1
        self._limit_depth(self.depth)

    def close(self, closer: str) -> None:
        self.expect(closer)
        self.depth -= 1

    def skip_brackets(self) -> str:
        """Take the bracket here, through its partner, and give the text between them."""
        start, closers = self.at, []
        for found in _BRACKET.finditer(self.text, start):
            token = found.group()
            if token in _CLOSERS:
                closers.append(_CLOSERS[token])
                self._limit_depth(self.depth + len(closers))
            elif token in (")", "]", "}") or (token == ">" and closers[-1] == ">"):
                # A `<` may be a comparison, or a mistake that is reported elsewhere.
                while token != ">" and len(closers) > 1 and closers[-1] == ">":
                    closers.pop()
                if closers.pop() != token:
                    raise self.fail(f"unbalanced '{token}'", found.start())
                if not closers:
                    self.move(found.end())
                    return self.text[start + 1 : found.start()]
        raise self.fail(f"'{self.text[start]}' is never closed", start)

    def _limit_depth(self, depth: int) -> None:
        if depth > MAX_NESTING:
            raise LimitError(self.source, self.at, f"nesting is past the limit of {MAX_NESTING}")
