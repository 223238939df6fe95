"""Reading a log as a stream: its dumps, and the little that matters of what lies between them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from verify.ir.errors import MAX_FILE_BYTES, MAX_NESTING
from verify.ir.text.anonymous import without_locations
from verify.ir.text.symbols import symbols_in
from verify.logs.outline import Lines, Piece
from verify.tools.mlir_opt.diagnostics import LAST_WORDS

HEADER = r"// (?:-----//|\*\*\*) IR Dump (Before|After) "

_HEADER = re.compile(rf"{HEADER}(.*?)(?: //----- //| \*\*\*)?$")
_ANCHOR = re.compile(r" \('([\w.$]+)' operation(?:: (@.*))?\)$")
_ARGUMENT = re.compile(r": (?P<name>[\w-]+)(?P<options>\{.*\})?$| \((?P<older>[\w-]*)\)$")
_ALIAS = re.compile(r"([#!][\w$.-]+) =(.*)")
_OP = re.compile(r'"[\w$.]+"\(|[a-z_][\w$.]* .*[{}]$|[\w.]*func .*@')
_ERROR = re.compile(r"\berror: (.*)")
_CRASH = re.compile(r"PLEASE submit a bug report|Please report issues to|^Stack dump:")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z\d]+")
# Before LLVM 15 a header has only the class's name, which mostly spells the flag.
_FLAG_WORDS = {
    "canonicalizer": "canonicalize",
    "inliner": "inline",
    "arithmetic": "arith",
    "standard": "std",
}

RESOURCES = "{-#"
"""The key, among a dump's aliases, of the resources that follow it."""


class Header(NamedTuple):
    """`anchor` is the op that the pass ran on, where a dump of the whole module names it."""

    number: int
    line: int
    is_before: bool
    name: str
    options: str = ""
    anchor: str = ""
    anchor_name: str = ""
    failure: str = ""


class Dump(NamedTuple):
    header: Header
    piece: Piece


class Unreadable(NamedTuple):
    header: Header
    cause: str


class Death(NamedTuple):
    line: int
    reason: str


class Restart:
    """The marker between the chunks of a split file: what follows is another program."""


Event = Dump | Unreadable | Death | Restart


def events(lines: Iterable[str]) -> Iterator[Event]:
    count, error, last_words, dead = 0, "", "", False
    body: _Body | None = None
    for number, line in enumerate(lines, 1):
        header = _HEADER.search(line.rstrip()) if "IR Dump " in line else None
        if body and not header and body.takes(line.rstrip(), number):
            continue
        if body and (header or body.is_whole or _CRASH.search(line)):
            yield body.event()
            body = None
        if header:
            count += 1
            body, error, dead = _Body(_header(header, count, number, error)), "", False
        elif line.strip() == "// -----":
            yield Restart()
        elif _CRASH.search(line) and not dead:
            dead = True
            yield Death(number, "the compiler died" + (last_words and f": {last_words}"))
        elif words := LAST_WORDS.search(line):
            last_words = words[0].strip()
        elif not error and (said := _ERROR.search(line)):
            error = said[1].strip()
    if body:
        yield body.event()


def _header(found: re.Match[str], number: int, line: int, error: str) -> Header:
    title, anchor, anchor_name = found[2], "", ""
    if scope := _ANCHOR.search(title):
        title, anchor = title[: scope.start()], scope[1].replace("builtin.func", "func")
        anchor = "builtin.module" if anchor == "module" else anchor
        anchor_name = "".join(symbols_in(scope[2] or "")[:1])
    name = options = ""
    if argument := _ARGUMENT.search(title):
        title, name = title[: argument.start()], argument["name"] or argument["older"]
        options = re.sub(r" {2,}", " ", argument["options"] or "")
    failure = (error or "it gave no reason") if title.endswith(" Failed") else ""
    name = name or _flag(title.removesuffix(" Failed"))
    return Header(number, line, found[1] == "Before", name, options, anchor, anchor_name, failure)


def _flag(class_name: str) -> str:
    words = map(str.lower, _WORD.findall(class_name.rpartition("::")[2].removesuffix("Pass")))
    return "-".join(_FLAG_WORDS.get(word, word) for word in words)


@dataclass
class _Body:
    """What follows a header: aliases, one op, and then more aliases and resources."""

    header: Header
    aliases: dict[str, str] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)
    opened: list[int] = field(default_factory=list)
    ends: dict[int, int] = field(default_factory=dict)
    resources: list[str] = field(default_factory=list)
    first: int = 0
    size: int = 0
    limit: str = ""

    @property
    def is_whole(self) -> bool:
        return bool(self.lines) and not self.opened

    def takes(self, line: str, number: int) -> bool:
        """Whether the line belongs to the dump."""
        self.size += len(line)
        if self.size > MAX_FILE_BYTES:
            self.limit = f"the dump is past the limit of {MAX_FILE_BYTES >> 20} MB"
        if self.limit:
            return False
        if self.opened:
            return self._inside(line)
        if line == RESOURCES or (self.resources and self.resources[-1] != "#-}"):
            self.resources.append(line)
        elif alias := _ALIAS.match(line):
            if not alias[2].startswith(" loc("):
                self.aliases.setdefault(alias[1], alias[2].strip())
        elif line and not self.lines and _OP.match(without_locations(line)):
            self.first = number
            return self._inside(line)
        else:
            return not line
        return True

    def _inside(self, line: str) -> bool:
        """A printer opens a region at the end of a line, and closes it at the start of one."""
        line = without_locations(line)
        if "// " in line and '"' not in line.rpartition("// ")[2]:
            line = line.rpartition("// ")[0].rstrip()
        opens, closes = line.endswith("{"), line.lstrip().startswith("}")
        if opens and not closes:
            self.opened.append(len(self.lines))
            if len(self.opened) > MAX_NESTING:
                self.limit = f"the dump is past the limit of {MAX_NESTING} levels of nesting"
        elif closes and not opens:
            self.ends[self.opened.pop()] = len(self.lines)
        self.lines.append(line)
        return True

    def event(self) -> Dump | Unreadable:
        if self.limit or not self.is_whole:
            return Unreadable(self.header, self.limit or "the dump is cut off")
        if self.resources:
            self.aliases[RESOURCES] = "\n".join(self.resources)
        return Dump(self.header, Lines(self.lines, self.ends, self.first, self.aliases).piece())
