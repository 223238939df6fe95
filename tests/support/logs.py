"""Logs of a real compiler, and made-up ones."""

import subprocess
import warnings
from functools import cache

import verify
from support.command_line import function
from support.helpers import mlir_opt

TWO = function("add") + function("rem", "remsi")
TO_SPIRV = ("--cse", "--convert-arith-to-spirv", "--convert-func-to-spirv")
BEFORE, AFTER = "--mlir-print-ir-before-all", "--mlir-print-ir-after-all"
WHOLE = ("--mlir-print-ir-module-scope", "--mlir-disable-threading")


@cache
def log_of(text, *flags, tool=None):
    """All that the compiler prints, its output too."""
    command = [tool or mlir_opt(), *flags]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, input=text, text=True, **options).stdout


def dump(name, text, moment="After"):
    return f"// -----// IR Dump {moment} Pass ({name}) //----- //\n{text}\n"


def module(*items, head="module"):
    return f"{head} {{\n{''.join(items)}}}\n"


def checked(*arguments, **flags):
    with warnings.catch_warnings(action="ignore"):
        return verify.check(*arguments, **flags)


def steps(*arguments, **flags):
    results = checked(*arguments, **flags).results
    return [(each["function"], each["pass"], each["verdict"]) for each in results]
