"""The process in which a solver runs: one JSON query in, one JSON answer out, line by line.

It is run by its path and imports only the back end beside it, so it starts quickly.
"""

import importlib
import json
import math
import resource
import signal
import sys

MEMORY_LIMIT = 2 << 30


def serve(backend: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
    solve = importlib.import_module(f"{backend}_backend").solve
    print(flush=True)
    for line in sys.stdin:
        text, widths, seconds = json.loads(line)
        signal.alarm(math.ceil(seconds) + 5)  # Ends a query whose owner was killed.
        print(json.dumps(solve(text, widths, seconds)), flush=True)
        signal.alarm(0)


if __name__ == "__main__":
    serve(sys.argv[1])
