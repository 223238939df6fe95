"""Decide each function of a file or folder, of two given files, or of a compiler's log.

  lanewise check test.mlir --tool mlir-opt-22     follows the file's RUN lines
  lanewise check before.mlir after.mlir
  lanewise check passes.log                       from --mlir-print-ir-after-all

In a folder, X.src.mlir and X.tgt.mlir are a pair.
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from verify.cli import options, session
from verify.faults import UsageError

if TYPE_CHECKING:
    from verify.commands.job import Job
    from verify.commands.report import Report


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SRC", help="a file, a log, a folder, or - for standard input")
    add("given", metavar="TGT", nargs="?", help="the file to compare it with")
    add("--function", metavar="NAME", help="only the functions of this name")
    add("--each-pass", action="store_true", help="decide each of the tool's passes on its own")
    step = "only this step of a log; with --tool, its pass is run again"
    add("--step", type=options.positive(int), metavar="N", help=step)
    add("--decided", metavar="FILE", help="exit 3 if less is decided than FILE records")
    record = "record what was decided in FILE (default: that of --decided)"
    add("--write-decided", nargs="?", const="", metavar="FILE", help=record)
    options.add_workers(parser, cluster=False)
    options.add_deciding(parser)


def run(arguments: Namespace) -> int:
    writes = arguments.write_decided is not None
    record = arguments.write_decided or arguments.decided
    if writes and not record:
        raise UsageError("--write-decided needs a file, or --decided")

    def work(job: "Job") -> "Report":
        inputs = arguments.source, arguments.given
        narrowing = arguments.function, arguments.jobs or 1, arguments.each_pass, arguments.step
        return job.check(*inputs, *narrowing, record, records=writes)

    return session.decide(arguments, work)
