"""Running `lanewise` as users do, and stand-ins for a faulty compiler."""

import json
import os
import subprocess
import sys
from pathlib import Path

from support.helpers import mlir_opt

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
BIN = Path(sys.executable).parent
LANEWISE = str(BIN / "lanewise")
ENV = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}


def run(*command, cwd=None, env=ENV, **options):
    words = list(map(str, command))
    return subprocess.run(words, capture_output=True, text=True, cwd=cwd, env=env, **options)


def lanewise(*arguments, **options):
    finished = run(LANEWISE, *arguments, **options)
    assert "Traceback" not in finished.stderr, finished.stderr
    return finished


def document(*arguments, **options):
    """The JSON of a command, with its exit status as `status`."""
    finished = lanewise(*arguments, "--json", **options)
    assert finished.stdout, finished.stderr
    return json.loads(finished.stdout) | {"status": finished.returncode}


def script(path, body):
    path.write_text(f"#!/bin/bash\nset -o pipefail\n{body}\n")
    path.chmod(0o755)
    return path


def editing_output(path, expression):
    """mlir-opt-22, with a sed expression applied to what it prints."""
    return script(path, f"{mlir_opt()} \"$@\" | sed -E '{expression}'")


def failing_on(path, word, failure):
    """mlir-opt-22, but for input that holds the word."""
    return script(
        path,
        f'case "$1" in --version|--help) exec {mlir_opt()} "$@";; esac\n'
        f'input=$(cat)\nif [[ "$input" == *{word}* ]]; then {failure}; fi\n'
        f'{mlir_opt()} "$@" <<< "$input"',
    )


def function(name, op="addi", type="i32"):
    return (
        f"func.func @{name}(%a: {type}, %b: {type}) -> {type} {{\n"
        f"  %r = arith.{op} %a, %b : {type}\n  return %r : {type}\n}}\n"
    )
