"""The tables that have no peer: threads, re-ranking, growth and the machine's limits."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from harness import Harness, Job, against, duration, figure, megabytes
from inputs import CODE_DIM, MARKET_GALLERY, MARKET_QUERIES, Inputs, reranking, scoring

Table = Iterator[list[str]]


def threads(harness: Harness, inputs: Inputs) -> Table:
    yield ["Job", "One thread", "Two threads", "Gain", "Target"]
    counts = {"dense": 512, "lomo-plain": 256, "gog": 32}
    jobs = {f"`{name}`, {n} images": inputs.extraction(name, n) for name, n in counts.items()}
    for title, job in {**jobs, "Search, 100 queries": inputs.search(100)}.items():
        with harness.start(job) as single, harness.start(job, threads=2) as double:
            one, two = (t.seconds for t in harness.in_turn([single.seconds, double.seconds]))
        gain = one / two
        yield [title, duration(one), duration(two), f"{gain:.2f}×", against("1.7×", gain >= 1.7)]


def rerank(harness: Harness, _: Inputs) -> Table:
    yield ["`k-reciprocal` on 19,281 × 128", "Measured", "Target"]
    job = reranking()
    codes = np.concatenate(list(job.inputs.values()))

    def products() -> None:
        for block in np.array_split(codes, 100):
            block @ codes.T

    with harness.start(job) as ours, harness.start(Job(["all-pairs"], job.inputs)) as pairs:
        sides = [ours.seconds, pairs.seconds, harness.timed(products)]
        seconds, one_pass, bare = (timing.seconds for timing in harness.in_turn(sides, runs=3))
        peak = ours.peak_bytes()
    yield ["Time", duration(seconds), ""]
    for title, base in ("`Model::distances`", one_pass), ("NumPy's bare products", bare):
        ratio, target = f"{seconds / base:.2f}×", against("3×", seconds <= 3 * base)
        yield [f"Over one pass of all pairs by {title} ({duration(base)})", ratio, target]
    yield ["Peak memory", megabytes(peak), against("1,000 MB", peak < 1e9)]


def growth(harness: Harness, inputs: Inputs) -> Table:
    yield ["Job", "Size", "Time", "Growth", "The job needs", "Peak memory"]
    share = MARKET_QUERIES / (MARKET_QUERIES + MARKET_GALLERY)
    # Each job with its size, and the growth of its work: 100 where it visits all pairs.
    jobs: list[tuple[str, int, int, Callable[[int], Job]]] = [
        ("`dense`, images", 1264, 10, partial(inputs.extraction, "dense")),
        ("Förstner, gallery", 316, 10, inputs.forstner),
        ("EIML, rows", 632, 100, partial(inputs.training, "eiml")),
        ("LMNN, rows", 632, 100, partial(inputs.training, "lmnn")),
        ("ITML, rows", 632, 10, partial(inputs.training, "itml")),
        ("100 searches, gallery", 100_000, 10, partial(inputs.search, 100)),
        ("CMC and mAP, queries", 337, 10, scoring),
        ("Re-ranking, items", 1928, 100, lambda n: reranking(int(n * share), n - int(n * share))),
    ]
    for title, size, needed, job in jobs:
        with harness.start(job(size)) as small, harness.start(job(10 * size)) as large:
            timings = harness.in_turn([small.seconds, large.seconds], runs=2)
            memory = f"{megabytes(small.peak_bytes())} → {megabytes(large.peak_bytes())}"
        before, after = (timing.seconds for timing in timings)
        sizes, times = f"{size:,} → {10 * size:,}", f"{duration(before)} → {duration(after)}"
        yield [title, sizes, times, f"{figure(after / before)}×", f"{needed}×", memory]


def limits(harness: Harness, inputs: Inputs) -> Table:
    yield ["Limit", "The machine, through NumPy", "Search", "Share"]
    codes = inputs.codes
    reads = harness.timed(codes.view(np.uint8).max), harness.timed(lambda: codes @ codes[0])
    with harness.start(inputs.search(1)) as worker:
        *reading, ours = harness.in_turn([*reads, worker.seconds])
    # The scan reads one byte for each number.
    limit, rate = codes.nbytes / min(t.seconds for t in reading), codes.size / ours.seconds
    yield rate_row("Reading memory, one query", limit, rate, "GB/s")

    a, b = codes.reshape(-1, 2000, 2000)[:2]
    with harness.start(inputs.search(100)) as worker:
        product, ours = harness.in_turn([harness.timed(lambda: a @ b), worker.seconds])
    limit, rate = len(a) ** 3 / product.seconds, 100 * len(codes) * CODE_DIM / ours.seconds
    yield rate_row("Multiply-adds, 100 queries", limit, rate, "G/s")


def rate_row(title: str, limit: float, rate: float, unit: str) -> list[str]:
    return [title, *(f"{figure(one / 1e9)} {unit}" for one in (limit, rate)), f"{rate / limit:.0%}"]


TABLES = {"threads": threads, "reranking": rerank, "growth": growth, "limits": limits}
