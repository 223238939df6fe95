"""Reading what mlir-opt says on standard error."""

import re
from collections.abc import Iterator

from verify.tools.process import Finished

_ERROR = re.compile(
    r"^(?:within split at <stdin>:(\d+) offset :(\d+):\d+|<stdin>:(\d+):\d+|\S*): error: (.*)$",
    re.M,
)
# Version 22 says this of a lit test's comment even without --verify-diagnostics.
_UNMET_EXPECTATION = re.compile(r'expected \w+ ".*" was not produced')
_STACK_DUMP = re.compile(r"^(?:Stack dump:|PLEASE submit a bug report)", re.M)
LAST_WORDS = re.compile(r"Assertion.*|LLVM ERROR.*|UNREACHABLE.*")
_FRAME = re.compile(r"^ *(?:#\d+|\d+ +\S+) +0x[0-9a-f]+.*", re.M)
_ADDRESS = re.compile(r" +0x[0-9a-f]{8,}\b")
_FRAMES, _FRAME_WIDTH = 40, 240
_WRONG_USAGE = re.compile(
    r"^.*(?:Unknown command line argument|for the --?\S+ option:|does not refer to a registered"
    r"|no such option|failed to add `|[Cc]an't (?:add pass|run '.*' pass manager)"
    r"|can't be used with individual pass).*",
    re.M,
)
_NEVER_RUNS = re.compile(
    r"unable to schedule pass '\w+' on a PassManager intended to run on 'builtin.module'"
    r"|'.*' is neither a file nor a directory"
)


def errors(stderr: str) -> Iterator[tuple[int | None, int | None, str]]:
    """Each error: the first line of its chunk and its own line, where it names them."""
    for split, offset, line, message in _ERROR.findall(stderr):
        if _UNMET_EXPECTATION.fullmatch(message):
            continue
        if split:  # A split starts at its marker, which is the line before the chunk.
            yield int(split) + 1, int(split) + int(offset) - 1, message
        else:
            yield None, int(line) if line else None, message


def death(finished: Finished, seconds: float) -> str:
    """How the tool died, or "" if it did not."""
    status = finished.status
    if finished.cap:
        return f"went past the cap of {finished.cap}"
    if status is None:
        return f"hung: no answer in {seconds:g} s"
    if not (status < 0 or status > 128 or _STACK_DUMP.search(finished.stderr)):
        return ""
    # A shell passes a signal on as 128 more than its number, and Python as 256 less that.
    number = -status if status < 0 else min(status - 128, 256 - status)
    how = f"died of signal {number}" if number > 0 else "dumped its stack"
    words = LAST_WORDS.search(finished.stderr)
    return f"{how}: {words[0]}" if words else how


def stack(stderr: str) -> str:
    """A crash's last words and its first frames, without addresses, which differ in each run."""
    frames = [_ADDRESS.sub("", line)[:_FRAME_WIDTH] for line in _FRAME.findall(stderr)]
    return "\n".join([*LAST_WORDS.findall(stderr)[:1], *frames[:_FRAMES]])


def wrong_usage(finished: Finished, *, has_started: bool) -> str:
    """The line in which the tool refuses its flags, or ""."""
    if finished.status != 1:
        return ""
    if found := _NEVER_RUNS.search(finished.stderr):
        nest = "; nest it, as in --pass-pipeline='builtin.module(func.func(NAME))'"
        return found[0] + nest * ("schedule" in found[0])
    found = None if has_started else _WRONG_USAGE.search(finished.stderr)
    return found[0].rpartition("error: ")[2] if found and "<stdin>" not in found[0] else ""


def is_refusal(messages: list[str]) -> bool:
    return any("failed to legalize" in message for message in messages)


def is_the_verifiers(message: str) -> bool:
    """Whether it is plainly a broken typing rule. Any other error may be a pass's own."""
    return (
        re.match(r"'[\w.]+' op (?:(?:operand|result) #\d+ must be|expects parent)", message)
        is not None
    )
