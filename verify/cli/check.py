"""Lower and decide each function of a file or folder, or decide two given files.

  lanewise check test.mlir --tool mlir-opt-22     follows the file's RUN lines
  lanewise check before.mlir after.mlir

In a folder, X.src.mlir and X.tgt.mlir are a pair.
"""

from argparse import ArgumentParser, Namespace

from verify.cli import options, session


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="SRC", help="a file, a folder, or - for standard input")
    parser.add_argument("given", metavar="TGT", nargs="?", help="the file to compare it with")
    options.add_deciding(parser)


def run(arguments: Namespace) -> int:
    return session.decide(arguments, lambda job: job.check(arguments.source, arguments.given))
