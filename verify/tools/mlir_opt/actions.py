"""The C++ patterns that a compiler tries on each program, from its log of actions.

A *try* is one pattern on one op. The tries on an op stop at the first that succeeds, so only the
last can have fired, but the log does not say whether it did. Folds are not logged.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from verify.tools.mlir_opt import diagnostics, pipelines
from verify.tools.mlir_opt.compiler import Compiler
from verify.tools.mlir_opt.replies import MARKER, PROGRESS_MARK, ir_in

_ONE_THREAD = "--mlir-disable-threading"
_LOGGING = ["--log-actions-to=-", _ONE_THREAD]
_TEXTS_PER_TIMEOUT = 200
_ENDLESS = 1000  # Tries.
_LINE = re.compile(r"^\[thread [^\n]*?\] (begins|completed) ([^\n]*)\n?", re.M)
_PASS = re.compile(r"running `([^`]*)` on Operation `[^`]*`(?:[^@]*@([\w$.-]+))?")
_NAMED = re.compile(r" \((?!anonymous namespace)")
_OP = re.compile(r'(?:[%<][^=]*= )?"?([\w.]*)')
_NAMESPACES = re.compile(r"^(?:\w+::)+|\bmlir::")


class Try(NamedTuple):
    pattern: str
    op: str  # Its name as the compiler prints it.
    is_last: bool  # On this visit to the op.
    is_greedy: bool  # Else it is in a conversion, or a walk.
    step: int  # How many runs of a pass began before its own.
    function: str  # Where the pass runs on one.
    is_repeat: bool = False  # The same pattern was just tried on an op of the same text.


class Actions(NamedTuple):
    """`output` is empty where the passes failed. `pending` had not returned when the tool died."""

    tries: tuple[Try, ...] = ()
    passes: tuple[str, ...] = ()  # The C++ name for each step.
    output: str = ""
    pending: Try | None = None
    is_rewriting: bool = False  # Whether the log ends within a greedy driver.


def has_log(compiler: Compiler) -> bool:
    """Versions before 19 do not name the pattern."""
    return compiler.major >= 19 and "log-actions-to" in compiler.option_names


def only_the_first(count: int) -> str:
    """The flags under which all later tries are skipped. Each chunk has a counter of its own."""
    return f"--mlir-debug-counter=apply-pattern-skip=0,apply-pattern-count={count} {_ONE_THREAD}"


def counts_tries(passes: str) -> bool:
    """Then programs must not share a module, or they would share the counter."""
    return "--mlir-debug-counter" in passes


def logged(compiler: Compiler, texts: Sequence[str], passes: str) -> list[Actions]:
    """One for each text. It is empty for one that the tool dies on, and for all after a hang."""
    found: list[Actions] = []
    flags = [*pipelines.split(passes), *_LOGGING, "--split-input-file"]
    while has_log(compiler) and (rest := texts[len(found) :]):
        seconds = compiler.timeout * (1 + len(rest) / _TEXTS_PER_TIMEOUT)
        finished = compiler.run(MARKER.join(rest), flags, seconds, compiler.timeout)
        chunks = finished.stdout.decode(errors="replace").split(MARKER)
        if not diagnostics.death(finished, seconds):
            found += map(_read, chunks if len(chunks) == len(rest) else ())
            break
        fatal = min(finished.stderr.count(PROGRESS_MARK), len(rest)) - 1
        found += map(_read, chunks[:-1])
        if finished.status is None or fatal < 0:
            break
        # What the tool had not flushed is lost, so the texts before the fatal one run again.
        found += logged(compiler, rest[len(chunks) - 1 : fatal], passes)
        found.append(Actions())
    return [*found, *[Actions()] * len(texts)][: len(texts)]


def logged_to_the_end(compiler: Compiler, text: str, passes: str) -> Actions:
    """For a text that the tool may die on."""
    if not has_log(compiler):
        return Actions()
    flags = [*pipelines.split(passes), *_LOGGING]
    finished = compiler.run(text, flags, compiler.timeout, terminal=True)
    return _read(finished.stdout.decode(errors="replace"))


def looping(log: Actions) -> Try | None:
    """The pattern that a rewrite which never ends keeps coming back to."""
    late = [each for each in log.tries[_ENDLESS // 2 : _ENDLESS] if each.is_last]
    return Counter(late).most_common(1)[0][0] if len(log.tries) > _ENDLESS else None


def _read(chunk: str) -> Actions:
    tries: list[Try] = []
    passes: list[str] = []
    unfinished: list[int] = []
    function, visited, depth = "", "", 0
    seen = set[str]()  # The patterns of this visit.
    for event, action in _LINE.findall(chunk):
        if "apply-pattern" not in action[:40]:
            visited = ""
            if "GreedyPatternRewriteIteration" in action[:60]:
                depth += 1 if event == "begins" else -1
            elif started := _PASS.search(action):
                passes.append(started[1])
                function = started[2] or ""
        elif event == "completed":
            del unfinished[-1:]
        else:
            full_name, text = _NAMED.split(action.partition("pattern: ")[2] + " (", 1)
            name = full_name.replace("(anonymous namespace)::", "")
            is_repeat = text == visited and bool(name) and name in seen
            if text != visited or is_repeat:
                seen.clear()
            elif tries:
                tries[-1] = tries[-1]._replace(is_last=False)
            visited = text
            seen.add(name)
            op = next(_OP.finditer(text))[1]
            unfinished.append(len(tries))
            place = len(passes) - 1, function
            tries.append(Try(_name(name, op), op, True, depth > 0, *place, is_repeat))
    output = _LINE.sub("", chunk)
    pending = tries[unfinished[-1]] if unfinished else None
    return Actions(
        tuple(tries), tuple(passes), (output.strip() and ir_in(output)) or "", pending, depth > 0
    )


@cache
def _name(written: str, op: str) -> str:
    """A pattern that is a plain function has no name."""
    return _NAMESPACES.sub("", written) or f"unnamed pattern of {op}"
