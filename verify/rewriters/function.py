"""What the public API takes as a rewriter."""

from collections.abc import Callable

from verify.rewriters.protocol import Rewriter

TextToText = Callable[[str], str]
"""`Tool` and `BuiltIn` are such callables too."""


def as_rewriter(given: TextToText) -> Rewriter:
    if isinstance(given, Rewriter):
        return given
    from verify.rewriters.calling import CallableRewriter  # Late, for a quick start.

    return CallableRewriter(given)
