"""Checks the meaning of every modelled op against mlir-runner-22 and lavapipe.

Prints the share of ops that agree, with and without stand-ins, and the others by name.
Exits with 1 if any disagrees.
"""

import argparse
import sys
from collections import Counter

from oracles.comparison import survey, survey_ids
from oracles.exceptions import EXCUSES, WITHOUT_ORACLE
from oracles.trials import trials
from verify.dialects.table import standard_table
from verify.terms.samples import ROWS
from verify.tools.process import ToolError
from verify.tools.runner.running import require_runner
from verify.tools.vulkan.running import require_device


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ops", nargs="*", default=[""], help="the beginnings of ops' names")
    parser.add_argument("--programs", type=int, default=5, help="for each op")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    table = standard_table()
    names = sorted(name for name in table.ops if name.startswith(tuple(options.ops)))
    if not names:
        parser.error("no modelled op begins like that")
    try:
        require_runner()
        require_device()
    except ToolError as missing:
        parser.error(str(missing))

    chosen = trials(table, names, options.seed, options.programs)
    records = survey(chosen, table, ROWS)
    survey_ids(records, table)
    records = {name: records[name] for name in names}
    agreeing = {name: each for name, each in records.items() if each.agrees}
    lanes = sum(each.lanes.total() for each in records.values())
    real = sum(each.ran_itself for each in agreeing.values())
    print(f"{real} of {len(names)} ops agree with their own execution ({real / len(names):.1%})")
    print(f"{len(agreeing)} agree if a stand-in's counts too ({len(agreeing) / len(names):.1%})")
    print(f"{len(chosen):,} programs, {lanes:,} lanes compared")
    first = Counter(next(iter(+each.lanes)) for each in agreeing.values())
    for oracle, count in first.most_common():
        print(f"  {count} on {oracle}")
    excused = {name for excuse in EXCUSES for name in excuse.ops.split()} & agreeing.keys()
    print(f"  {len(excused)} of these with an exception")
    for name, record in records.items():
        if record.disagreements:
            print(f"\n{name} disagrees:", min(record.disagreements, key=len), sep="\n")
        elif not record.agrees:
            reason = WITHOUT_ORACLE.get(name) or next(reversed(record.not_run), "no program ran")
            print(f"{name} has no oracle: {reason}")
    return any(record.disagreements for record in records.values())


if __name__ == "__main__":
    sys.exit(main())
