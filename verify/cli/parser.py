"""Reading the command line, over the project's defaults."""

import sys
from argparse import Action, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from verify.cli import config
from verify.faults import closest
from verify.notices import warn

_STANDALONE = ("fuzz", "check", "reduce", "sweep", "lower", "run", "replay", "report", "ops")
COMMANDS = (*_STANDALONE, "completion")
"""Each is a file of this folder. Only `completion` needs the others' flags."""

_EPILOG = """\
exit status:
  0  no finding, and something was proved or tested
  1  a finding (refuted, invalid, crash) outside the baseline
  2  a malformed source, or wrong usage
  3  nothing was proved or tested

Defaults may stand in [tool.lanewise] in pyproject.toml."""


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *unused: Any) -> None:
        from importlib.metadata import version

        print(f"lanewise {version('lanewise')}")
        parser.exit()


def build(names: Iterable[str]) -> tuple[ArgumentParser, dict[str, ArgumentParser]]:
    style: dict[str, Any] = {"formatter_class": RawDescriptionHelpFormatter, "allow_abbrev": False}
    parser = ArgumentParser(
        prog="lanewise",
        description="Prove that MLIR lowerings to SPIR-V keep their meaning, or show an input on\n"
        "which they do not.",
        epilog=_EPILOG,
        **style,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    group = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    commands = {}
    for name in names:
        module = import_module(f"verify.cli.{name}")
        text = module.__doc__ or ""
        commands[name] = group.add_parser(name, help=text.split("\n")[0], description=text, **style)
        module.configure(commands[name])
        commands[name].set_defaults(command=module, parser=parser)
    return parser, commands


def parse(argv: list[str]) -> Namespace:
    parser, commands = build(argv[:1] if argv and argv[0] in _STANDALONE else COMMANDS)
    if not argv:
        parser.print_help(sys.stderr)
        parser.exit(2)
    if argv[0] not in commands and (close := closest(argv[0], commands)):
        parser.error(f"unknown command '{argv[0]}'; did you mean {close}?")
    command = commands.get(argv[0])
    if command is None:
        return parser.parse_args(argv)
    arguments, unknown = command.parse_known_intermixed_args(_joined(argv[1:]))
    if unknown:
        flags = [word for word in command.format_help().split() if word.startswith("--")]
        close = closest(unknown[0].partition("=")[0], [f.strip(",.;]") for f in flags])
        hint = f"; did you mean {close}?" if close else ""
        command.error(f"unrecognized arguments: {' '.join(unknown)}{hint}")
    if getattr(arguments, "given", None) and (arguments.tool, arguments.passes) != (None, None):
        warn("two files were given, so nothing was lowered: --tool and --passes are not run")
    config.fill(arguments)
    return arguments


def _joined(words: list[str]) -> list[str]:
    """argparse would see a flag in `--passes --canonicalize`, and in a path after `--`."""
    rest, joined = iter(words), list[str]()
    for word in rest:
        if word == "--":
            joined += [
                f"./{path}" if path.startswith("-") and path != "-" else path for path in rest
            ]
        elif word == "--passes" and (value := next(rest, None)) is not None:
            joined.append(f"{word}={value}")
        else:
            joined.append(word)
    return joined
