"""The entry point."""

import gc
import os
import signal
import sys
import threading
from io import TextIOWrapper
from pathlib import Path

from verify import collector
from verify.notices import Notice, Notices, collected

_OWN_PACKAGES = ("strategies", "reports")
_INTERRUPTED = 130


def _prefer_own_packages() -> None:
    """A `strategies` or `reports` on PYTHONPATH must not take the place of ours."""
    from importlib.machinery import PathFinder
    from importlib.util import module_from_spec

    root = str(Path(__file__).parents[2])
    for name in _OWN_PACKAGES:
        if name not in sys.modules and (spec := PathFinder.find_spec(name, [root])) and spec.loader:
            spec.loader.exec_module(sys.modules.setdefault(name, module_from_spec(spec)))


# At import, because a worker process imports this module and never calls `main`.
_prefer_own_packages()
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy starts threads that nothing here uses.
os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", os.devnull)  # It has nothing to keep.
gc.set_threshold(collector.THRESHOLD)


_stopped_by = signal.SIGINT


def _terminate(number: int, frame: object) -> None:
    global _stopped_by
    _stopped_by = signal.SIGTERM
    raise KeyboardInterrupt


def _interrupt_again(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that lands in a weak reference's callback, and terms have many."""
    if lost.exc_type is not KeyboardInterrupt:
        return sys.__unraisablehook__(lost)
    threading.Timer(0.01, os.kill, (os.getpid(), _stopped_by)).start()


def _show(notice: Notice) -> None:
    from reports.document import printable

    level = "warning" if notice.is_warning else "note"
    print(f"lanewise: {level}: {printable(notice.text)}", file=sys.stderr)


def main(argv: list[str] | None = None) -> int:
    """SIGTERM stops a command as Ctrl-C does."""
    earlier = signal.signal(signal.SIGTERM, _terminate)
    try:
        status = _run(argv)
    except KeyboardInterrupt:
        status = _INTERRUPTED
    finally:
        signal.signal(signal.SIGTERM, earlier)
    return 128 + _stopped_by if status == _INTERRUPTED else status


def _run(argv: list[str] | None) -> int:
    from reports.store import StoreError
    from verify.cli.parser import parse
    from verify.faults import UsageError, internal_fault
    from verify.ir.errors import ReadError
    from verify.tools.process import ToolError

    sys.unraisablehook = _interrupt_again
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with collected(Notices(_show)):
            arguments = parse(sys.argv[1:] if argv is None else argv)
            status: int = arguments.command.run(arguments)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except ReadError as error:
        print(error, file=sys.stderr)
    except (ToolError, StoreError, UsageError, OSError) as error:
        print(f"lanewise: {error}", file=sys.stderr)
    except Exception as error:
        print(f"lanewise: {internal_fault(error)}: {error!s:.300}", file=sys.stderr)
    finally:
        gc.freeze()  # Spares the collections at exit.
    return 2
