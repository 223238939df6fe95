"""What checking an IREE log costs beside the compile that wrote it, and how much gets a verdict.

Times are processor time, with that of child processes. Steps count from bufferization on.
"""

import json
import resource
import subprocess
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

DUMPS = [f"--mlir-print-ir-{what}" for what in ("after-all", "after-change", "module-scope")]
FIRST, LAST = "iree-codegen-iree-comprehensive-bufferize", "iree-convert-to-spirv"
DECIDED = ("proved", "tested", "refuted", "invalid")


def timed(*command: object) -> tuple[float, subprocess.CompletedProcess[str]]:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    finished = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, finished


def steps_of(results: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Of each dispatch, those after its bufferization, up to its conversion."""
    steps, started = [], set()
    for result in results:
        if result.get("function") in started:
            steps.append(result)
        if result.get("pass") == FIRST:
            started.add(result["function"])
        elif result.get("pass") == LAST:
            started.discard(result["function"])
    return steps


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the kernels, as .mlir files")
    parser.add_argument("--targets", nargs="+", default=["vp_android_baseline_2022", "rdna3"])
    arguments = parser.parse_args()
    print("| kernel | target | steps | with a verdict | last step | check ÷ compile |")
    print("|---|---|---|---|---|---|")
    every_step = []
    for kernel in sorted(arguments.folder.glob("*.mlir")):
        for target in arguments.targets:
            with TemporaryDirectory() as scratch:
                log = Path(scratch, "k.log")
                flags = ["--iree-hal-target-device=vulkan", f"--iree-vulkan-target={target}"]
                flags += ["--mlir-disable-threading", *DUMPS, "-o", f"{scratch}/k.vmfb"]
                compiling, compiled = timed("iree-compile", kernel, *flags)
                compiled.check_returncode()
                log.write_text(compiled.stderr)
                checking, checked = timed("lanewise", "check", log, "--json")
            steps = steps_of(json.loads(checked.stdout)["results"])
            every_step += steps
            decided = sum(step["verdict"] in DECIDED for step in steps)
            last = ", ".join(step["verdict"] for step in steps if step["pass"] == LAST)
            ratio = f"{checking / compiling:.1f}"
            print(
                f"| {kernel.stem} | {target} | {len(steps)} | {decided} | {last} | {ratio} |",
                flush=True,
            )
    print("\n| pass | steps | with a verdict |\n|---|---|---|")
    verdicts = Counter(step["pass"] for step in every_step if step["verdict"] in DECIDED)
    for name, count in Counter(step["pass"] for step in every_step).most_common():
        print(f"| {name} | {count} | {verdicts[name]} |")
    print(f"| all | {len(every_step)} | {verdicts.total()} |")
    print(f"\n{dict(Counter(step['verdict'] for step in every_step))}")


if __name__ == "__main__":
    main()
