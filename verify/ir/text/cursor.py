"""A position in text, and the tokens that can be taken there."""

import re
import sys
from collections.abc import Callable
from typing import TypeVar

from verify.ir.errors import MAX_NESTING, LimitError, ReadError, Source
from verify.ir.text.regex import Regex

T = TypeVar("T")

STRING = Regex(r'"(?:[^"\\\n]++|\\.)*+"')
SKIPPED = rf"{STRING.pattern}?|//[^\n]*"
"""A string or a comment. It matches an unclosed string too, or a search would scan that again."""
WORD = Regex(r"[A-Za-z_][\w$.]*", re.ASCII)
INTEGER = Regex(r"-?\s*(?:0x[0-9a-fA-F]{1,4000}|[0-9]{1,4000})")
_BLANK = re.compile(r"\s*+(?://[^\n]*+\s*+)*+")
_ESCAPE = re.compile(rb"\\([0-9a-fA-F]{2}|.)")
_BRACKET = Regex(rf"{SKIPPED}|->|[<>]=|[()\[\]{{}}<>]")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_SHALLOW, _FRAMES_PER_LEVEL = 32, 10
_MAX_DEPTH = MAX_NESTING + 8  # What is nested stands in a module, a function and an op.
_MAX_REMEMBERED = 20_000


class NestingError(LimitError):
    """Ends the reading of a file, since finding the end of such a function could take long."""


def unquote(written: str) -> str:
    def unescape(escape: re.Match[bytes]) -> bytes:
        code = escape[1]
        named = {b"n": b"\n", b"t": b"\t"}
        return bytes([int(code, 16)]) if len(code) == 2 else named.get(code, code)

    data = written[1:-1].encode(errors="replace")
    return _ESCAPE.sub(unescape, data).decode(errors="backslashreplace")


def remember(known: dict[str, T], text: str, value: T) -> None:
    if len(known) >= _MAX_REMEMBERED:
        known.clear()
    known[text] = value


class Cursor:
    """Always rests on a token: blanks and comments are skipped after each one."""

    def __init__(self, source: Source) -> None:
        self.source, self.text = source, source.text
        self.at = self.end = self.depth = self.deepest = 0
        self.growth = 0  # How much longer the text so far is with its aliases written out.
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
        if self.sees(("\ufffd", "\0")):
            return self.fail(f"expected {what}, found bytes that are not UTF-8 text")
        found = self.text[self.at : self.at + 24].split()
        return self.fail(f"expected {what}, found {ascii(found[0]) if found else 'the end'}")

    def sees(self, start: str | tuple[str, ...]) -> bool:
        return self.text.startswith(start, self.at)

    def accept(self, punctuation: str) -> bool:
        if not self.text.startswith(punctuation, self.at):
            return False
        self.end = end = self.at + len(punctuation)
        self.at = _BLANK.match(self.text, end).end()  # type: ignore[union-attr]
        return True

    def expect(self, punctuation: str) -> None:
        if not self.accept(punctuation):
            raise self.expected(f"'{punctuation}'")

    def peek(self, token: Regex) -> str | None:
        found = token.match(self.text, self.at)
        return found and found.group()

    def take(self, token: Regex) -> str | None:
        found = token.match(self.text, self.at)
        if found is None:
            return None
        self.end = end = found.end()
        self.at = _BLANK.match(self.text, end).end()  # type: ignore[union-attr]
        return found[0]

    def need(self, token: Regex, what: str) -> str:
        found = self.take(token)
        if found is None:
            raise self.expected(what)
        return found

    def accept_word(self, word: str) -> bool:
        return self.text.startswith(word, self.at) and self.peek(WORD) == word and self.accept(word)

    def expect_word(self, word: str) -> None:
        if not self.accept_word(word):
            raise self.expected(f"'{word}'")

    def integer(self) -> int:
        text = "".join(self.need(INTEGER, "an integer").split())
        return int(text, 16 if "x" in text else 10)

    def string(self) -> str:
        return unquote(self.need(STRING, "a string"))

    def name(self) -> str:
        """A bare or quoted name."""
        return self.string() if self.sees('"') else self.need(WORD, "a name")

    def recall(self, extent: Regex, known: dict[str, T], read: Callable[[], T]) -> T:
        """What `read` gives here, from `known` if it has read the text of `extent` before."""
        found = extent.match(self.text, self.at)
        if found is None:
            return read()
        value = known.get(found[0])
        if value is not None:
            self.move(found.end())
            return value
        growth = self.growth
        value = read()
        if self.end == found.end() and self.growth == growth:  # An alias is the file's own.
            remember(known, found[0], value)
        return value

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
        if self.depth > self.deepest:
            self.reach(self.depth)

    def close(self, closer: str) -> None:
        self.expect(closer)
        self.depth -= 1

    def skip_brackets(self) -> str:
        """Take the bracket here, through its partner, and give the text between them."""
        if not self.sees(tuple(_CLOSERS)):
            raise self.expected("a bracket")
        start, closers = self.at, [_CLOSERS[self.text[self.at]]]
        for found in _BRACKET.finditer(self.text, start + 1):
            token = found.group()
            if token in _CLOSERS:
                closers.append(_CLOSERS[token])
                self.reach(self.depth + len(closers))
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

    def reach(self, depth: int) -> None:
        if depth > _MAX_DEPTH:
            raise NestingError(self.source, self.at, f"nesting is past the limit of {MAX_NESTING}")
        if depth > _SHALLOW:  # Not sooner: Hypothesis warns if a test changes the limit.
            frames = 1000 + _FRAMES_PER_LEVEL * MAX_NESTING
            sys.setrecursionlimit(max(sys.getrecursionlimit(), frames))
        self.deepest = max(self.deepest, depth)
