"""A short notation for functions with buffers."""

import re

from support.helpers import decide

_CONSTANT = re.compile(r"%([ck])(\d+)\b")


def function(arguments, body, beside=""):
    """`;` parts ops. `%c3` is an index constant, `%k3` an i32, and `M` the first argument's type.

    The results are what the last op returns, if it is a `return`.
    """
    lines = [line.strip() for line in body.split(";") if line.strip()]
    if not lines or not lines[-1].startswith("return"):
        lines.append("return")
    constants = [
        f"%{kind}{number} = arith.constant {number} : {'index' if kind == 'c' else 'i32'}"
        for kind, number in sorted(set(_CONSTANT.findall(body)))
    ]
    results = lines[-1].partition(" : ")[2]
    text = "\n".join(
        [f"func.func @f({arguments}) -> ({results}) {{", *constants, *lines, "}", beside]
    )
    first = re.split(r", %", arguments)[0].partition(": ")[2]
    return re.sub(r"\bM\b", first, text)


def outcome(arguments, source, target, beside="", **options):
    """`arguments` are those of both sides, or the source's, `=>` and the target's."""
    ours, _, theirs = arguments.partition("=>")
    texts = (
        function(ours.strip(), source, beside),
        function((theirs or ours).strip(), target, beside),
    )
    return decide(*texts, **{"timeout": 600} | options)


def verdict(*pair, **options):
    """After a proof come the assumptions that it needs."""
    found = outcome(*pair, **options)
    return " ".join([found.verdict, *(found.assumptions if found.verdict == "proved" else ())])
