"""Print a script that completes commands and flags in a shell.

eval "$(lanewise completion bash)"
"""

from argparse import ArgumentParser, Namespace


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=["bash", "zsh", "tcsh"])


def run(arguments: Namespace) -> int:
    import shtab

    print(shtab.complete(arguments.parser, arguments.shell))
    return 0
