"""Keeping a program from writing outside a scratch folder, with Linux's Landlock."""

import ctypes
import os
import struct
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar

SCRATCH = "%{scratch}"
"""In the command of a confined program, this stands for its scratch folder."""

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH, _SET_NO_NEW_PRIVS = 1, 1, 38
_WRITE_FILE = 1 << 1
_REMOVE_AND_MAKE = 0b1_1111_1111 << 4
_REFER, _TRUNCATE = 1 << 13, 1 << 14  # From Landlock's versions 2 and 3.

Started = TypeVar("Started")


def _call(function: str, *arguments: int | bytes) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = getattr(ctypes.CDLL(None, use_errno=True), function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"Landlock: {os.strerror(ctypes.get_errno())}")
    return result


@cache
def landlock_version() -> int:
    """0 where the kernel lacks it."""
    try:
        return (
            _call("syscall", _CREATE_RULESET, 0, 0, _ASK_VERSION) if sys.platform == "linux" else 0
        )
    except OSError:
        return 0


def scratch_folder() -> AbstractContextManager[str]:
    from tempfile import TemporaryDirectory

    return TemporaryDirectory(prefix="lanewise-", ignore_cleanup_errors=True)


def confined(start: Callable[[], Started], scratch: str) -> Started:
    """Calls `start` in a thread that is confined, which the processes that it starts inherit.

    A `preexec_fn` would make each start copy our address space.
    """
    from concurrent.futures import ThreadPoolExecutor

    if not landlock_version():
        return start()
    with ThreadPoolExecutor(1) as thread:
        thread.submit(_restrict_this_thread, scratch).result()
        return thread.submit(start).result()


def _restrict_this_thread(scratch: str) -> None:
    version = landlock_version()
    writing = _WRITE_FILE | _REMOVE_AND_MAKE | _REFER * (version > 1) | _TRUNCATE * (version > 2)
    ruleset = _call("syscall", _CREATE_RULESET, struct.pack("=Q", writing), 8, 0)
    try:
        for path, rights in ((scratch, writing), (os.devnull, _WRITE_FILE)):
            place = os.open(path, os.O_PATH)
            try:
                rule = struct.pack("=Qi", rights, place)
                _call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
            finally:
                os.close(place)
        _call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        _call("syscall", _RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)
