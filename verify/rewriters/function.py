"""A user's Python callable, as a rewriter."""

import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from verify.faults import NotText
from verify.lowering.environment import Declined
from verify.refinement.verdict import Verdict
from verify.rewriters.protocol import Rewriter
from verify.rewriters.textual import TextualRewriter
from verify.tools.mlir_opt.compiler import Output

_MAX_FRAMES = 20

TextToText = Callable[[str], str]
"""What the public API takes as a rewriter. `Tool` and `BuiltIn` are such callables too."""


def as_rewriter(given: TextToText) -> Rewriter:
    return given if isinstance(given, Rewriter) else CallableRewriter(given)


@dataclass(frozen=True)
class CallableRewriter(TextualRewriter):
    function: TextToText

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", "rewriter")

    def rewrite(self, texts: Sequence[str]) -> list[Output]:
        return list(map(self._call, texts))

    def _call(self, text: str) -> Output:
        try:
            output: object = self.function(text)
        except Declined as refusal:
            return Output("", Verdict.DECLINED, str(refusal))
        except Exception as error:
            return Output("", Verdict.CRASH, raised(error))
        if not isinstance(output, str):
            raise NotText(f"a rewriter must return MLIR text, not {type(output).__name__}")
        return Output(output)


def raised(error: Exception) -> str:
    """One line, and then the traceback from below the frame that caught it."""
    frames = error.__traceback__
    place = traceback.extract_tb(frames)[-1].name
    lines = traceback.format_exception(None, error, frames and frames.tb_next, -_MAX_FRAMES)
    summary = f"the rewriter raised {type(error).__name__} in {place}: {error}"
    return f"{summary}\n{''.join(lines).rstrip()}"
