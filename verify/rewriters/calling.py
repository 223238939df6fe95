"""A user's Python callable, as a rewriter."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from verify.faults import NotText, raised
from verify.lowering.environment import Declined
from verify.refinement.verdict import Verdict
from verify.rewriters.textual import TextualRewriter
from verify.tools.mlir_opt.compiler import Output


@dataclass(frozen=True)
class CallableRewriter(TextualRewriter):
    function: Callable[[str], str]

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
