"""Runs jobs on the Rust side, and times both sides in turn."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Timed = Callable[[], float]

# A short job repeats for this long in each run, so that both sides have warm caches.
LEAST_SECONDS = 0.2
# A side that takes longer than this runs only once.
MOST_SECONDS = 10.0


class Skipped(Exception):
    """A row cannot run, for the reason given."""


@dataclass(frozen=True)
class Job:
    """A job of `main.rs`, with the arrays that it reads."""

    arguments: Sequence[str]
    inputs: dict[str, Array] = field(default_factory=dict)


@dataclass(frozen=True)
class Worker:
    """The Rust side, with one job loaded."""

    process: "subprocess.Popen[str]"
    folder: Path
    cpu_time: bool

    def ask(self, request: str) -> str:
        print(request, file=self.process.stdin, flush=True)
        return self.reply()

    def reply(self) -> str:
        line = self.process.stdout.readline() if self.process.stdout else ""
        if not line:
            raise RuntimeError(f"the Rust side stopped with status {self.process.wait()}")
        return line.strip()

    def seconds(self) -> float:
        # What clock_getcpuclockid gives, which Python does not wrap.
        clock = (~self.process.pid << 3) | 2
        before = time.clock_gettime(clock)
        elapsed = float(self.ask("run"))
        return time.clock_gettime(clock) - before if self.cpu_time else elapsed

    def answer(self) -> Array:
        self.ask("answer")
        return np.asarray(np.load(self.folder / "answer.npy"))

    def peak_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])


@dataclass(frozen=True)
class Timing:
    seconds: float
    runs: int


@dataclass
class Harness:
    program: Path
    runs: int
    cpu_time: bool
    instructions: str = ""

    @contextmanager
    def start(self, job: Job, threads: int = 1, preload: Path | None = None) -> Iterator[Worker]:
        """A worker for `job`. `preload` is the library that hides AVX-512 from it."""
        environment = {**os.environ, "RAYON_NUM_THREADS": str(threads)}
        if preload:
            environment["LD_PRELOAD"] = str(preload)
        with tempfile.TemporaryDirectory() as name:
            folder, pipe = Path(name), subprocess.PIPE
            for key, array in job.inputs.items():
                np.save(
                    folder / key, np.ascontiguousarray(array, np.float32).reshape(len(array), -1)
                )
            command = [str(self.program), name, *job.arguments]
            with subprocess.Popen(
                command, stdin=pipe, stdout=pipe, text=True, env=environment
            ) as child:
                worker = Worker(child, folder, self.cpu_time)
                instructions = worker.reply()
                # Deleted now, the files are never written to disk behind a timed run.
                for file in folder.iterdir():
                    file.unlink()
                if not preload:
                    self.instructions = instructions
                elif instructions != "AVX2":
                    raise RuntimeError(f"with AVX-512 hidden, the Rust side found {instructions}")
                yield worker

    def answer(self, job: Job) -> Array:
        with self.start(job, threads=os.cpu_count() or 1) as worker:
            return worker.answer()

    def timed(self, work: Callable[[], object]) -> Timed:
        clock = time.process_time if self.cpu_time else time.perf_counter

        def seconds() -> float:
            start = clock()
            work()
            return clock() - start

        return seconds

    def in_turn(self, sides: Sequence[Timed], runs: int | None = None) -> list[Timing]:
        """The median time of each side. They alternate, so that a slow spell hits all alike."""
        samples: list[list[float]] = [[] for _ in sides]
        for _ in range(min(self.runs, runs or self.runs)):
            for side, taken in zip(sides, samples, strict=True):
                if not taken or taken[0] < MOST_SECONDS:
                    taken.append(one_run(side))
        return [Timing(statistics.median(taken), len(taken)) for taken in samples]


def one_run(side: Timed) -> float:
    repeats = [side()]
    while sum(repeats) < LEAST_SECONDS:
        repeats.append(side())
    return statistics.median(repeats)


def duration(seconds: float) -> str:
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{figure(seconds * scale)} {unit}"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def megabytes(count: float) -> str:
    return f"{count / 1e6:,.0f} MB"


def against(target: str, is_met: bool) -> str:
    return target if is_met else f"{target}, **missed**"
