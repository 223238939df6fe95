"""The ops that a pattern's name points to: `AndOfExtUI` looks for an `arith.extui`."""

import re
from functools import cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z][a-z]+|\d+")
_LONGEST_NAME = 4  # In words.
_CONJUNCTIONS = ("and", "or")
_SAME_AS = {
    **dict.fromkeys(("const", "zero", "one", "static", "true", "false"), "constant"),
    **{"splat": "broadcast", "not": "xori", "reshape": "expand"},
}


@cache
def ops_named_by(pattern: str, root: str, ops: frozenset[str]) -> list[str]:
    """Of those `ops`, but for the root. The longest run of words that names one comes first."""
    words = [word.lower() for word in _WORD.findall(pattern.partition("<")[0])]
    is_spirv = root.startswith("spirv.")
    usable = [op for op in sorted(ops) if op.startswith("spirv.") == is_spirv]
    named: list[str] = []
    while words:
        for count in range(min(_LONGEST_NAME, len(words)), 0, -1):
            if found := _called("".join(words[:count]), root, usable):
                break
        named += found
        del words[:count]
    return [op for op in dict.fromkeys(named) if op != root]


def _called(word: str, root: str, ops: list[str]) -> list[str]:
    """Among namesakes the root's dialect wins, and then `arith`."""
    if word in _CONJUNCTIONS:
        return []
    near = [op for op in ops if op.partition(".")[0] == root.partition(".")[0]]
    arith = [op for op in ops if op.startswith("arith.")]
    for name in (word, _SAME_AS.get(word)):
        for group in (near, arith):
            if found := [op for op in group if name in _names(op)]:
                return found
    return [op for op in ops if word in _names(op)[:2]]


@cache
def _names(op: str) -> tuple[str, ...]:
    """With its dialect, without, and cut short: `arith` ends a name with its operands' kind."""
    dialect, _, name = op.lower().partition(".")
    plain = re.sub("[._]", "", name)
    is_typed = dialect == "arith" and plain.endswith("i")
    short = plain[:-1] if is_typed else re.sub("_(shape|index)$", "", name)
    return dialect + plain, plain, short
