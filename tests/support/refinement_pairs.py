"""A short notation for pairs of functions."""

import re

from support.helpers import decide
from verify.refinement.assumptions import ASSUMPTIONS

EVERY = frozenset(ASSUMPTIONS)


def split_types(types):
    return [each.strip() for each in re.split(r",(?![^<]*>)", types) if each.strip()]


def function(signature, body, callees="", attributes=""):
    """The arguments are %a, %b…; the results are %r, %s…, or what follows `return`.

    `;` parts ops. An op with no type, and `T`, take the type of the first argument.
    """
    inputs, outputs = map(split_types, signature.split("->"))
    arguments = ", ".join(f"%{name}: {type}" for name, type in zip("abcdef", inputs, strict=False))
    lines = [line.strip() for line in body.split(";")]
    if not lines[-1].startswith("return"):
        lines.append("return " + ", ".join(f"%{name}" for name in "rs"[: len(outputs)]))
    lines[-1] += f" : {', '.join(outputs)}"
    text = "\n".join(line if " : " in line else f"{line} : T" for line in lines)
    text = re.sub(r"\bT\b", (inputs or outputs)[0], text)
    text = text.replace("= cast ", "= builtin.unrealized_conversion_cast ")
    header = f"func.func @f({arguments}) -> ({', '.join(outputs)})"
    return f"module attributes {{{attributes}}} {{\n{header} {{\n{text}\n}}\n{callees}\n}}"


def outcome(signature, source, target, callees="", attributes="", timeout=600, **options):
    """`signature` is that of both sides, or the source's, `=>` and the target's.

    The time limit is one that no case comes near, so that a slow machine gives the same verdict.
    """
    ours, _, theirs = signature.partition("=>")
    pair = (ours, source), (theirs or ours, target)
    return decide(
        *(function(*each, callees, attributes) for each in pair), timeout=timeout, **options
    )


def summary(*pair, **options):
    """The verdict, and after a proof the assumptions that it needs."""
    found = outcome(*pair, **options)
    return " ".join([found.verdict, *(found.assumptions if found.verdict == "proved" else ())])
