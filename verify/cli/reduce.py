"""Shrink each failing function of a file, and its passes, while the finding stays the same.

lanewise reduce big.mlir --tool mlir-opt-22 > small.mlir
"""

from argparse import ArgumentParser, Namespace

from verify.cli import options, session


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="FILE", help="a file, or - for standard input")
    parser.add_argument("--function", metavar="NAME", help="only the functions of this name")
    options.add_deciding(parser)


def run(arguments: Namespace) -> int:
    return session.decide(arguments, lambda job: job.reduce(arguments.source, arguments.function))
