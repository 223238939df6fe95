"""The process in which a solver runs: one JSON query in, one JSON answer out, line by line.

It is run by its path and imports only the back end beside it, so it starts quickly.
"""

import ctypes
import importlib
import json
import math
import resource
import signal
import sys

MEMORY_LIMIT = 2 << 30
_PR_SET_PDEATHSIG = 1


def _confine() -> None:
    """Little memory, and no life after lanewise. A lower limit that the user has set stays."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    given = resource.getrlimit(resource.RLIMIT_AS)
    limit = min(x for x in (MEMORY_LIMIT, *given) if x != resource.RLIM_INFINITY)
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


def _say(message: object) -> None:
    print(json.dumps(message), flush=True)


def serve(backend: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        _confine()
    try:
        solve = importlib.import_module(f"{backend}_backend").solve
        _say("ready")
        for line in sys.stdin:
            text, widths, seconds = json.loads(line)
            signal.alarm(math.ceil(seconds) + 5)  # Off Linux, this ends it if lanewise is killed.
            _say(solve(text, widths, seconds))
            signal.alarm(0)
    except Exception as error:
        lacks_memory = isinstance(error, MemoryError) or "bad_alloc" in str(error)
        _say({"died": "out of memory" if lacks_memory else f"{type(error).__name__}: {error}"})


if __name__ == "__main__":
    serve(sys.argv[1])
