"""Text without what carries no meaning: locations, comments, blanks, and the choice of names."""

from collections import defaultdict

from verify.ir.text.cursor import STRING
from verify.ir.text.regex import Regex

_LOCATION = Regex(rf"{STRING.pattern}|(?P<starts> ?\bloc\()")
_PARENTHESIS = Regex(rf"{STRING.pattern}|[()]")
_TOKEN = Regex(
    rf"(?P<comment>//.*)|(?P<symbol>(?:@|\bsym_name\s*=\s*)(?:[\w$.-]+|{STRING.pattern}))"
    rf"|(?P<local>[%^][\w$.-]+)|{STRING.pattern}|\w+|\S"
)


def without_locations(text: str) -> str:
    if "loc(" not in text:
        return text
    kept, start, at = [], 0, 0
    while found := _LOCATION.search(text, at):
        at = found.end()
        if found["starts"]:
            kept.append(text[start : found.start()])
            start = at = _closed(text, at)
    return "".join(kept) + text[start:]


def _closed(text: str, at: int) -> int:
    depth = 1
    for found in _PARENTHESIS.finditer(text, at):
        depth += (found[0] == "(") - (found[0] == ")")
        if not depth:
            return found.end()
    return len(text)


def anonymous(text: str, *, symbols: bool = True) -> str:
    """Values, blocks and, if asked, symbols are numbered in the order in which they first stand."""
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    words = []
    for found in _TOKEN.finditer(without_locations(text)):
        word = found[0]
        if found["local"]:
            words.append(f"{word[0]}{numbers[word]}")
        elif found["symbol"] and symbols:
            name = word.removeprefix("sym_name").lstrip("@= \t").strip('"')
            words.append(f"@{numbers[name]}")
        elif not found["comment"]:
            words.append(word)
    return " ".join(words)
