"""The symbols in text that is kept as it was written."""

import re

from verify.ir.text.cursor import SKIPPED, STRING, unquote
from verify.ir.text.regex import Regex

_SYMBOL = Regex(
    rf"@(?P<used>[\w$.]+|{STRING.pattern})|\bsym_name\s*=\s*(?P<own>{STRING.pattern})|{SKIPPED}"
)


def _name(found: re.Match[str]) -> str:
    written = found["used"] or found["own"]
    return unquote(written) if written[0] == '"' else written


def symbols_in(text: str) -> list[str]:
    return [_name(found) for found in _SYMBOL.finditer(text) if found.lastgroup]


def symbol_defined(text: str) -> str:
    """The name of the op that `text` holds. Generic syntax has it in an attribute."""
    group = "own" if text.startswith('"') else "used"
    return next((_name(found) for found in _SYMBOL.finditer(text) if found[group]), "")
