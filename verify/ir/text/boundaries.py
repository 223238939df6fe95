"""Where text begins and ends that is not read: a broken function, or an op without a model."""

import re

from verify.ir.text.cursor import SKIPPED, STRING, Cursor
from verify.ir.text.regex import Regex

FUNCTION_KINDS = {
    **dict.fromkeys(("func.func", "func", "builtin.func"), "func.func"),
    **dict.fromkeys(("spirv.func", "spv.func"), "spirv.func"),
    "gpu.func": "gpu.func",
}
MODULE_KINDS = {
    **dict.fromkeys(("module", "builtin.module"), "module"),
    **dict.fromkeys(("spirv.module", "spv.module"), "spirv.module"),
    "gpu.module": "gpu.module",
}

_FUNCTION, _MODULE = ("|".join(map(re.escape, kinds)) for kinds in (FUNCTION_KINDS, MODULE_KINDS))
_FUNCTION_START = rf'(?<![\w$.%@#!^])(?:{_FUNCTION})\s++(?:\w++\s++)?@|"(?:{_FUNCTION})"\s*+\('
_MODULE_START = rf'(?<![\w$.%@#!^])(?:{_MODULE})\s*+(?:[@{{]|attributes|Logical)|"(?:{_MODULE})"\('
_ITEM_START = Regex(f"{_FUNCTION_START}|{_MODULE_START}", re.ASCII)

_NAME = r"%[\w$.-]++(?::\d++)?"
_NAMES = rf"{_NAME}(?:\s*+,\s*+{_NAME})*+"
RESULTS = Regex(rf"{_NAMES}\s*+=", re.ASCII)
LABEL = Regex(r"\^[\w$.-]+", re.ASCII)
_OP = r'"?[a-z_]\w*+\.[\w.]'
_TOP_LEVEL = r"[#!][\w$.-]++\s*+=|\{-#"
_STATEMENT = Regex(
    rf'{_NAMES}\s*+=\s*+["a-zA-Z_]|{_TOP_LEVEL}|{_OP}|(?:return|call|br|cond_br)\b', re.ASCII
)
_TOKEN = Regex(rf"{STRING.pattern}?|{_NAMES}|->|[@#!^]?[\w$.-]+|\S")
_LANDMARK = Regex(
    r'(?=[bfgms"/{}\n])'  # The first characters of what follows, to pass over the rest quickly.
    rf"(?:(?P<item>{_ITEM_START.pattern})|(?P<other>\n[ \t]*+(?={_TOP_LEVEL}|{_OP}))"
    rf"|{SKIPPED}|[{{}}])",
    re.ASCII,
)
_OP_INSIDE = Regex(
    rf'[{{\n][ \t]*+(?:{_NAMES}\s*+=\s*+)?"?(?P<op>[a-z_]\w*+\.[\w.]++)"?+(?![ \t]*+[=,}}])'
    rf"|{SKIPPED}",
    re.ASCII,
)
_FUNCTION_INSIDE = Regex(rf"(?P<function>{_FUNCTION_START})|{SKIPPED}", re.ASCII)


def skip_statement(cursor: Cursor) -> None:
    """Skip an op whose syntax is unknown: up to the next line that starts like an op."""
    while not (cursor.finished or cursor.sees("}") or cursor.peek(_ITEM_START)):
        if (cursor.starts_line and cursor.peek(_STATEMENT)) or _sees_label(cursor):
            return
        skip_token(cursor)


def skip_block(cursor: Cursor) -> None:
    """From its label to the next one, or to the end of the region."""
    cursor.take(LABEL)
    while not (cursor.finished or cursor.sees("}") or _sees_label(cursor)):
        skip_token(cursor)


def skip_token(cursor: Cursor) -> None:
    """A bracket goes with all that it holds."""
    if cursor.sees(("(", "[", "{")):
        cursor.skip_brackets()
    else:
        cursor.take(_TOKEN)


def _sees_label(cursor: Cursor) -> bool:
    """One that begins a block, and not a successor."""
    end = cursor.end
    if not cursor.take(LABEL):
        return False
    if cursor.sees("("):
        cursor.skip_brackets()
    begins = cursor.sees(":")
    cursor.move(end)
    return begins


def ops_inside(text: str) -> list[str]:
    """The names of what look like ops in the regions of an op that is not read."""
    found = (x["op"] for x in _OP_INSIDE.finditer(text, text.index("{"))) if "{" in text else ()
    return list(dict.fromkeys(filter(None, found)))


def end_of_function(text: str, start: int) -> int:
    """Where the next item begins or the module closes, whether or not the braces balance."""
    depth, closed = 0, False
    for found in _LANDMARK.finditer(text, start):
        if found.start() == start:
            continue
        at_top = depth == 0 and (found[0] == "}" or (closed and found.lastgroup == "other"))
        if at_top or found.lastgroup == "item":
            return found.start()
        depth += (found[0] == "{") - (found[0] == "}")
        closed = closed or found[0] == "}"
    return len(text)


def holds_function(text: str) -> bool:
    return any(found.lastgroup for found in _FUNCTION_INSIDE.finditer(text))
