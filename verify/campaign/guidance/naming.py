"""The ops that a pattern's name points to: `AndOfExtUI` looks for an `arith.extui`."""

import re
from functools import cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z][a-z]+|\d+")
_LONGEST_NAME = 4  # In words.
_CONJUNCTIONS = ("and", "or")
_SAME_AS = {
    **dict.fromkeys(("const", "zero", "one", "true", "false"), "constant"),
    **{"splat": "broadcast", "not": "xori", "reshape": "expand", "compare": "cmp"},
    **{"inttofp": "sitofp", "fsitofp": "sitofp", "fuitofp": "uitofp", "static": "cast"},
}
_TWICE = ("chained", "combine", "compose", "consecutive", "merge", "nested")


@cache
def ops_named_by(pattern: str, root: str, ops: frozenset[str]) -> list[str]:
    """Of those `ops`. The longest run of words that names one comes first.

    The root is among them only if the name speaks of two of a kind. What follows "to" is what
    the pattern makes, and not what it looks for.
    """
    words = [word.lower() for word in _WORD.findall(pattern.partition("<")[0])]
    is_spirv = root.startswith("spirv.")
    usable = [op for op in sorted(ops) if op.startswith("spirv.") == is_spirv]
    named, is_twice = list[str](), any(word in _TWICE for word in words) and "of" not in words
    words += ["constant"] * ("not" in words)  # A negation is an `xori` with one.
    while words:
        for count in range(min(_LONGEST_NAME, len(words)), 0, -1):
            if found := _called("".join(words[:count]), root, usable):
                break
        if words[:count] == ["to"]:
            break
        named += found
        del words[:count]
    is_twice = is_twice or named.count(root) > 1
    return [op for op in dict.fromkeys(named) if op != root] + [root] * is_twice


def _called(word: str, root: str, ops: list[str]) -> list[str]:
    """Among namesakes the root's dialect wins, and then `arith`. Among others, none does."""
    if word in _CONJUNCTIONS:
        return []
    if twins := [op for op in ops if op in _with_one_word(root, word)]:
        return twins
    near = [op for op in ops if op.partition(".")[0] == root.partition(".")[0]]
    arith = [op for op in ops if op.startswith("arith.")]
    for name in (word, _SAME_AS.get(word)):
        for group in (near, arith):
            if found := [op for op in group if name in _names(op)]:
                return found
    far = [op for op in ops if _SAME_AS.get(word, word) in _names(op)[:2]]
    return far if len(far) == 1 else []


def _with_one_word(root: str, word: str) -> list[str]:
    """Beside `transfer_read`, "write" means `transfer_write`."""
    dialect, _, name = root.partition(".")
    first, *rest = name.split("_")
    names = ([word, *rest], [first, *rest[:-1], word]) if rest else ()
    return [f"{dialect}.{'_'.join(parts)}" for parts in names]


@cache
def _names(op: str) -> tuple[str, ...]:
    """With its dialect, without, and cut short: `arith` ends a name with its operands' kind."""
    dialect, _, name = op.lower().partition(".")
    plain = re.sub("[._]", "", name)
    is_typed = dialect == "arith" and plain.endswith("i")
    short = plain[:-1] if is_typed else re.sub("_(shape|index)$", "", name)
    return dialect + plain, plain, short
