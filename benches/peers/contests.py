"""The jobs that a peer does too: what each side runs, and how their answers are compared."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from unittest import mock

import faiss
import metric_learn
import numpy as np
from pyriemann.geometry.distance import pairwise_distance

from harness import Array, Job
from inputs import Inputs, scoring, squared_distances

Verdict = tuple[bool, str]
CROPS = 32


@dataclass(frozen=True)
class Sides:
    job: Job
    peer: Callable[[], Array]
    # Takes our answer, then the peer's.
    check: Callable[[Array, Array], Verdict]


@dataclass(frozen=True)
class Contest:
    title: str
    peer: str
    target: float
    prepare: Callable[[Inputs], Sides]
    # Times are divided by this.
    items: int = 1


def close(ours: Array, theirs: Array, tolerance: float) -> Verdict:
    """Compares by the length of the difference relative to the peer's row, in the worst row."""
    error = (np.linalg.norm(ours - theirs, axis=1) / np.linalg.norm(theirs, axis=1)).max()
    return bool(error <= tolerance), f"within {error:.0e}"


def descriptor(name: str, function: str, tolerance: float, inputs: Inputs) -> Sides:
    peer, job = inputs.numpy_peer("features"), inputs.extraction(name, CROPS)

    def describe() -> Array:
        return np.array([getattr(peer, function)(crop) for crop in job.inputs["crops"]])

    def check(ours: Array, theirs: Array) -> Verdict:
        if function == "lomo":
            # Many colors lie exactly on a bin's edge, where rounding sends the peer's either way.
            to_hsv = peer.color.rgb2hsv
            with mock.patch.object(peer.color, "rgb2hsv", lambda rgb: to_hsv(rgb) + 1e-9):
                theirs = describe()
        return close(ours, theirs, tolerance)

    return Sides(job, describe, check)


def forstner(inputs: Inputs) -> Sides:
    job = inputs.forstner(316)
    queries, gallery = (array.swapaxes(0, 1).astype(float, "C") for array in job.inputs.values())
    return Sides(
        job,
        lambda: np.asarray(np.mean(list(map(pairwise_distance, queries, gallery)), axis=0)),
        partial(close, tolerance=1e-4),
    )


def cross_distances(codes: Array) -> Array:
    return squared_distances(*np.split(codes.astype(float), 2))


def accuracy(codes: Array) -> float:
    """The mean of the matching rates at ranks 1 to 20 in %, which is steadier than any one."""
    distances = cross_distances(codes)
    ranks = (distances <= distances.diagonal()[:, None]).sum(1)
    return float(100 * (ranks[:, None] <= np.arange(1, 21)).mean())


def iterative(name: str, inputs: Inputs) -> Sides:
    train, test = (array.astype(float) for array in inputs.halves.values())
    people = np.tile(np.arange(len(train) // 2), 2)

    def fit() -> Array:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            if name == "lmnn":
                learner = metric_learn.LMNN(n_neighbors=1, random_state=0).fit(train, people)
            else:
                learner = metric_learn.ITML().fit(*itml_pairs(train))
        return np.asarray(learner.components_)

    def check(codes: Array, axes: Array) -> Verdict:
        ours, theirs = accuracy(codes), accuracy(test @ axes.T)
        return ours >= theirs - 1, f"accuracy {ours:.1f} against {theirs:.1f}"

    return Sides(Job(["fit", name], inputs.halves), fit, check)


def itml_pairs(train: Array) -> tuple[Array, Array]:
    """Each matching pair and ten others for each. The peer's own choice is two million pairs."""
    (a, b), count = np.split(train, 2), len(train) // 2
    shifts = np.arange(11)
    pairs = [np.stack([a, np.roll(b, shift, axis=0)], axis=1) for shift in shifts]
    return np.concatenate(pairs), np.repeat(np.where(shifts == 0, 1, -1), count)


def eiml(inputs: Inputs) -> Sides:
    fit = inputs.numpy_peer("metrics").eiml
    a, b = np.split(inputs.halves["train"].astype(float), 2)

    def check(codes: Array, axes: Array) -> Verdict:
        ours, theirs = cross_distances(codes), cross_distances(inputs.halves["test"] @ axes)
        return close(ours / ours.mean(), theirs / theirs.mean(), 1e-3)

    return Sides(Job(["fit", "eiml"], inputs.halves), lambda: fit(a, b), check)


def search(count: int, inputs: Inputs) -> Sides:
    job = inputs.search(count)
    queries, gallery = job.inputs.values()
    index = faiss.IndexFlatL2(gallery.shape[1])
    index.add(gallery)
    # Left alone, FAISS scans once for each query of a batch of this size. Its matrix product is
    # faster for the batch, and slower for one query.
    faiss.cvar.distance_compute_blas_threshold = 2 * gallery.shape[1]

    def check(ours: Array, theirs: Array) -> Verdict:
        hits = gallery[np.stack([ours.astype(int), theirs])].astype(float)
        our_distances, their_distances = ((hits - queries[:, None]) ** 2).sum(-1)
        # Rounding may swap two hits that are almost equally far.
        agree = np.allclose(our_distances, their_distances, rtol=1e-5, atol=0)
        return agree, f"{(ours == theirs).sum():,} of {ours.size:,} hits equal"

    return Sides(job, lambda: index.search(queries, 10)[1], check)


def cmc_and_map(_: Inputs) -> Sides:
    job = scoring()
    distances, queries, gallery = job.inputs.values()

    def check(ours: Array, orders: Array) -> Verdict:
        measures = []
        for (person, camera), order in zip(queries, orders, strict=True):
            matches = gallery[order, 0] == person
            ranks = 1 + np.flatnonzero(matches[~matches | (gallery[order, 1] != camera)])
            precision = np.mean(np.arange(1, len(ranks) + 1) / ranks)
            measures.append([precision, *(ranks[0] <= np.arange(1, 21))])
        return close(ours.T, np.mean(measures, axis=0, keepdims=True), 1e-4)

    return Sides(job, lambda: np.argsort(distances, axis=1), check)


def per_crop(name: str, function: str, target: float, tolerance: float) -> Contest:
    prepare = partial(descriptor, name, function, tolerance)
    return Contest(f"`{name}`, per image", "NumPy, scikit-image", target, prepare, CROPS)


CONTESTS = {
    # These two round to levels, so a pixel on a boundary moves a whole count.
    "dense": per_crop("dense", "dense", 60, tolerance=2e-2),
    "lomo-plain": per_crop("lomo-plain", "lomo", 20, tolerance=2e-2),
    "gog": per_crop("gog", "gog", 8, tolerance=1e-3),
    "forstner": Contest("Förstner, 316 × 316 × 7 stripes", "pyRiemann", 25, forstner),
    "lmnn": Contest("LMNN, 632 × 80", "metric-learn", 100, partial(iterative, "lmnn")),
    "itml": Contest("ITML, 632 × 80", "metric-learn", 25, partial(iterative, "itml")),
    "eiml": Contest("EIML, 632 × 80", "NumPy", 1.5, eiml),
    "search-1": Contest(
        "Top 10 of 1,000,000 × 128, one query", "FAISS flat", 2, partial(search, 1)
    ),
    "search-100": Contest("The same, 100 queries", "FAISS flat", 2, partial(search, 100)),
    "scoring": Contest("CMC and mAP of 3,368 × 15,913", "NumPy's `argsort` alone", 10, cmc_and_map),
}
