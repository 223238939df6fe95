"""Decide every shape, position, element type and target of one op.

lanewise sweep vector.extract_strided_slice --tool mlir-opt-22 --jobs 2
"""

from argparse import ArgumentParser, Namespace

from verify.cli import options, session


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("op", metavar="OP", help="an op in any version's spelling, or `splat`")
    options.add_workers(parser)
    options.add_deciding(parser)


def run(arguments: Namespace) -> int:
    workers = arguments.jobs or 1, arguments.cluster
    return session.decide(arguments, lambda job: job.sweep(arguments.op, *workers))
