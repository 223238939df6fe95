"""Rewriters that take text and give text: spelling a source, and reading its target back."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from verify.dialects.memref.atomics import renumbered
from verify.ir.errors import LimitError, ReadError, Source, Unspellable
from verify.ir.program import Region
from verify.ir.text.reader import read
from verify.refinement.verdict import Verdict
from verify.rewriters.pairing import Doubt, target_in
from verify.rewriters.program import Program
from verify.rewriters.protocol import Lowering, Rewriter
from verify.semantics.unmodelled import suggestion, unmodelled
from verify.tools.mlir_opt.compiler import Output

_LONG_CHAIN = 16  # Functions. A program with fewer is cheap to lower on its own.


class TextualRewriter(Rewriter):
    @abstractmethod
    def rewrite(self, texts: Sequence[str]) -> list[Output]: ...

    def output_for(self, text: str) -> Output:
        return self.rewrite([text])[0]

    def _vouches_for(self, text: str, error: ReadError) -> bool:
        """Whether output that we cannot read is valid all the same."""
        return False

    def _lower(self, programs: Sequence[Program]) -> list[Lowering]:
        """A function deep in a chain of calls is lowered once, in the program of a caller."""
        hosts = _hosts(programs)
        own = [program for number, program in enumerate(programs) if number not in hosts]
        if not hosts:
            return self._lower_each(own)
        numbers = (number for number in range(len(programs)) if number not in hosts)
        done = dict(zip(numbers, self._lower_each(own), strict=True))
        for number, host in hosts.items():
            caller = done[host].placed
            target = caller and caller.sibling(programs[number].placed.function.name)
            if target and target.function.has_body:
                done[number] = replace(done[host], outcome=target)
        rest = [number for number in hosts if number not in done]
        done.update(zip(rest, self._lower_each([programs[n] for n in rest]), strict=True))
        return [done[number] for number in range(len(programs))]

    def _lower_each(self, programs: Sequence[Program]) -> list[Lowering]:
        done: dict[int, Lowering] = {}
        texts: dict[int, str] = {}
        for number, program in enumerate(programs):
            try:
                texts[number] = program.text(self.version)
            except Unspellable as lacking:
                reason = f"{lacking} in MLIR {self.version}"
                done[number] = Lowering(Verdict.UNSUPPORTED, reason, obstacle="unspellable")
        outputs = self.rewrite(list(texts.values())) if texts else []
        for number, output in zip(texts, outputs, strict=True):
            text = renumbered(output.text, self.version)
            done[number] = self._read(programs[number], output._replace(text=text))
        return [done[number] for number in range(len(programs))]

    def _read(self, program: Program, output: Output) -> Lowering:
        def failed(verdict: Verdict, reason: str, obstacle: str = "") -> Lowering:
            return Lowering(verdict, reason, lambda: output.text, obstacle)

        if output.failure == Verdict.ERROR:
            hints = "".join(suggestion(name, program.table) for name in unmodelled(program.placed))
            reason = f"{program.file}:{program.line}:1: {output.reason}{hints}"
            return failed(Verdict.ERROR, reason, "rejected")
        if output.failure:
            return failed(output.failure, output.reason, output.obstacle)
        name = program.placed.function.name
        try:
            functions = list(read(Source(output.text, "target"), program.table).functions())
            for placed in functions:
                if placed.function.error:
                    raise placed.function.error
        except ReadError as error:
            if isinstance(error, LimitError) or self._vouches_for(output.text, error):
                return failed(Verdict.UNSUPPORTED, f"the tool's output ({error.cause})", "unread")
            return failed(Verdict.INVALID, str(error))
        try:
            found = target_in(functions, program.placed)
        except Doubt as doubt:
            return failed(Verdict.ERROR, f"{program.file}:{program.line}:1: {doubt}")
        if found is None:
            return failed(Verdict.INVALID, f"the output has no function @{name}")
        return Lowering(found, text=lambda: output.text)


def _hosts(programs: Sequence[Program]) -> dict[int, int]:
    """By number: for each long program that stands whole in a longer one, that one."""
    sizes = {n: len(program.placed.modules[-1].items) for n, program in enumerate(programs)}
    long = sorted((n for n in sizes if sizes[n] >= _LONG_CHAIN), key=lambda n: -sizes[n])
    held_by: dict[Region, int] = {}
    hosts = {}
    for number in long:
        placed = programs[number].placed
        host = held_by.get(placed.function.body)
        if host is not None and programs[host].placed.target_env == placed.target_env:
            hosts[number] = host
        else:
            held_by |= {each.body: number for each in placed.with_callees() if not each.visibility}
    return hosts
