"""Runs the chosen rows and prints their tables. `compare.py` starts it."""

import os
import platform
import re
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from threadpoolctl import threadpool_info

from compare import HERE, parse_arguments
from contests import CONTESTS, Contest
from harness import Array, Harness, Job, Skipped, against, duration, figure
from inputs import Inputs
from scaling import TABLES, Table


@dataclass
class Comparison:
    harness: Harness
    inputs: Inputs
    avx2_library: Path | None
    disagreements: list[str] = field(default_factory=list)

    def table(self, contests: list[Contest]) -> Table:
        yield ["Job", "Peer", "Peer's time", "Ours", "Ratio", "Target", "Ours on AVX2", "Answers"]
        for contest in contests:
            try:
                yield [contest.title, contest.peer, *self.cells(contest)]
            except Skipped as reason:
                yield [contest.title, contest.peer, *[""] * 5, f"**Skipped**: {reason}"]

    def cells(self, contest: Contest) -> list[str]:
        sides, harness = contest.prepare(self.inputs), self.harness
        latest: dict[str, Array] = {}
        peer = harness.timed(lambda: latest.update(answer=sides.peer()))
        with ExitStack() as stack:
            preloads = [None, self.avx2_library] if self.avx2_library else [None]
            workers = [stack.enter_context(harness.start(sides.job, 1, one)) for one in preloads]
            answers = [worker.answer() for worker in workers]
            theirs, ours, *avx2 = harness.in_turn([peer, *(worker.seconds for worker in workers)])

        verdicts = [sides.check(answer, latest["answer"]) for answer in answers]
        agree, remark = min(verdicts, key=lambda verdict: verdict[0])
        if not agree:
            self.disagreements.append(contest.title)

        def time(seconds: float) -> str:
            return duration(seconds / contest.items)

        ratio = theirs.seconds / ours.seconds
        narrow = [f"{time(one.seconds)}, {figure(theirs.seconds / one.seconds)}×" for one in avx2]
        return [
            time(theirs.seconds) + (", one run" if theirs.runs < harness.runs else ""),
            time(ours.seconds),
            f"**{figure(ratio)}×**",
            against(f"{contest.target}×", ratio >= contest.target),
            narrow[0] if narrow else "not run",
            remark if agree else f"**Differ**: {remark}",
        ]


def build_avx2_library(harness: Harness, folder: Path) -> Path | None:
    """The library that hides AVX-512, if there is any to hide and this machine allows it."""
    if harness.instructions != "AVX-512":
        return None
    library, source = folder / "hide_avx512.so", HERE / "hide_avx512.c"
    try:
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", library, source], check=True)
        subprocess.run(["true"], env={**os.environ, "LD_PRELOAD": str(library)}, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"The AVX2 path is not measured: {error}\n")
        return None
    return library


def describe_setup(harness: Harness, inputs: Inputs) -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    packages = re.findall(r"^(\S+)==", (HERE / "requirements.txt").read_text(), re.MULTILINE)
    kernels = {
        str(pool.get("architecture")) for pool in threadpool_info() if pool["user_api"] == "blas"
    }
    return (
        f"{models[0] if models else platform.machine()}, {os.cpu_count()} cores, "
        f"{harness.instructions}. {'Processor' if harness.cpu_time else 'Wall-clock'} time, "
        f"median of {harness.runs}. Images: {'VIPeR' if inputs.viper else 'synthetic'}.\n"
        f"Python {platform.python_version()}, "
        f"{', '.join(f'{name} {version(name)}' for name in packages)}. "
        f"BLAS kernels: {', '.join(sorted(kernels))}.\n"
    )


def print_table(table: Table) -> None:
    for number, row in enumerate(table):
        for cells in [row, ["---"] * len(row)] if number == 0 else [row]:
            print(f"| {' | '.join(cells)} |", flush=True)
    print()


def main() -> None:
    arguments = parse_arguments()
    harness = Harness(arguments.program.resolve(), arguments.runs, arguments.cpu_time)
    inputs = Inputs(harness, arguments.reference, arguments.viper)
    with harness.start(Job(["crops"])):
        print(describe_setup(harness, inputs))
    with tempfile.TemporaryDirectory() as folder:
        library = None if arguments.no_avx2 else build_avx2_library(harness, Path(folder))
        comparison = Comparison(harness, inputs, library)
        if contests := [contest for name, contest in CONTESTS.items() if name in arguments.rows]:
            print_table(comparison.table(contests))
    for name, table in TABLES.items():
        if name == "threads" and name in arguments.rows and arguments.cpu_time:
            print("**Skipped**: the gain from threads needs wall-clock time.\n")
        elif name in arguments.rows:
            print_table(table(harness, inputs))
    if comparison.disagreements:
        sys.exit(f"The answers differ: {'; '.join(comparison.disagreements)}")


if __name__ == "__main__":
    main()
