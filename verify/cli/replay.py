"""Decide stored findings again, and say which remain.

lanewise replay campaign --tool build/bin/mlir-opt
"""

from argparse import ArgumentParser, Namespace

from verify.cli import options, session


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a folder that --out wrote")
    options.add_deciding(parser)


def run(arguments: Namespace) -> int:
    return session.decide(arguments, lambda job: job.replay(arguments.folder))
