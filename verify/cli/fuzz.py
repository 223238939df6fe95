"""Generate programs, lower and decide them, and shrink what fails.

  lanewise fuzz --tool mlir-opt-22 --time 600 --jobs 2 --out campaign
  lanewise fuzz --tool build/bin/mlir-opt --seeds test/Dialect/Vector --time 600

The same command resumes a campaign that was stopped.
"""

from argparse import ArgumentParser, Namespace

from verify.cli import options, session


def configure(parser: ArgumentParser) -> None:
    add, whole = parser.add_argument, options.positive(int)
    add("--ops", action="append", metavar="A,B", help="only these ops or dialects, or `splat`")
    add("--examples", type=whole, metavar="N", help="stop after N new programs (default: 1000)")
    add("--time", type=options.positive(float), metavar="SECONDS", help="stop after this long")
    add("--seed", type=int, default=0, metavar="N", help="choose other programs (default: 0)")
    add(
        "--seeds",
        action="append",
        metavar="PATH",
        help="also vary a file's or folder's functions",
    )
    options.add_workers(parser)
    options.add_deciding(parser)


def run(arguments: Namespace) -> int:
    ops = [op for given in arguments.ops or () for op in given.replace(",", " ").split()]
    limits = arguments.examples, arguments.time
    workers = arguments.jobs or 1, arguments.cluster
    seed, seeds = arguments.seed, arguments.seeds or ()
    return session.decide(arguments, lambda job: job.fuzz(ops, *limits, seed, *workers, seeds))
