"""The inputs that both sides get. Everything random is seeded."""

import importlib.util
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType

import numpy as np

from harness import Array, Harness, Job, Skipped

MARKET_QUERIES, MARKET_GALLERY = 3368, 15_913
CODE_DIM = 128


@dataclass
class Inputs:
    harness: Harness
    reference: Path | None
    viper: Path | None

    def numpy_peer(self, name: str) -> ModuleType:
        if not self.reference:
            raise Skipped("needs `--reference`")
        spec = importlib.util.spec_from_file_location(name, self.reference / f"{name}.py")
        assert spec and spec.loader
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    @cached_property
    def crops(self) -> Array:
        """Everyone from one camera, then from the other."""
        pixels = self.harness.answer(Job(["crops", str(self.viper)] if self.viper else ["crops"]))
        return pixels.astype(np.uint8).reshape(-1, 128, 48, 3)

    def extraction(self, descriptor: str, count: int) -> Job:
        return Job(["extract", descriptor], {"crops": np.resize(self.crops, (count, 128, 48, 3))})

    def pairs(self, descriptor: str) -> Array:
        """Descriptors by camera and person."""
        rows = self.harness.answer(self.extraction(descriptor, len(self.crops)))
        return rows.reshape(2, -1, rows.shape[1])

    @cached_property
    def stripes(self) -> Array:
        return self.pairs("covariance").reshape(2, -1, 7, 6, 6)

    def forstner(self, gallery: int) -> Job:
        queries, others = self.stripes[0, :316], np.resize(self.stripes[1], (gallery, 7, 6, 6))
        return Job(["forstner"], {"queries": queries, "gallery": others})

    @cached_property
    def halves(self) -> dict[str, Array]:
        """`dense` under the `shuffled` protocol, reduced to 80 by the training half's PCA."""
        pairs, rng = self.pairs("dense"), np.random.default_rng(0)
        swapped = rng.random(pairs.shape[1]) < 0.5
        pairs[:, swapped] = pairs[::-1, swapped]
        people = np.array_split(rng.permutation(pairs.shape[1]), 2)
        train, test = (np.concatenate(pairs[:, half], dtype=np.float64) for half in people)
        train, test = train - train.mean(0), test - train.mean(0)
        variances, vectors = np.linalg.eigh(train @ train.T)
        axes = train.T @ (vectors[:, :-81:-1] / np.sqrt(variances[:-81:-1]))
        return {
            "train": (train @ axes).astype(np.float32),
            "test": (test @ axes).astype(np.float32),
        }

    def training(self, learner: str, count: int) -> Job:
        """`count` random rows, whose pairs have the covariance of the training half's pairs."""
        pairs = np.hstack(np.split(self.halves["train"], 2))
        mixing = np.random.default_rng(1).standard_normal((count // 2, len(pairs)))
        train = np.concatenate(np.hsplit(mixing @ pairs / np.sqrt(len(pairs)), 2))
        return Job(["fit", learner], {"train": train, "test": train[:2]})

    @cached_property
    def codes(self) -> Array:
        return np.random.default_rng(2).standard_normal((1_000_000, CODE_DIM), np.float32)

    def search(self, queries: int, gallery: int = 1_000_000) -> Job:
        """The queries are unrelated to the gallery, so no hit stands out early in the scan."""
        codes = np.random.default_rng(3).standard_normal((queries, CODE_DIM), np.float32)
        return Job(["search"], {"queries": codes, "gallery": self.codes[:gallery]})


def market(queries: int, gallery: int) -> tuple[Array, Array]:
    """Codes, and rows of person and camera, with about as many matches as Market-1501 has."""
    rng, count = np.random.default_rng(4), queries + gallery
    people = np.arange(count) % (gallery // 18)
    centers = rng.standard_normal((people.max() + 1, CODE_DIM), np.float32)
    codes = centers[people] + 1.6 * rng.standard_normal((count, CODE_DIM), np.float32)
    return codes, np.column_stack([people, rng.integers(6, size=count)])


def scoring(queries: int = MARKET_QUERIES) -> Job:
    codes, labels = market(queries, MARKET_GALLERY)
    distances = squared_distances(codes[:queries], codes[queries:])
    labeled = {"queries": labels[:queries], "gallery": labels[queries:]}
    return Job(["score"], {"distances": distances, **labeled})


def reranking(queries: int = MARKET_QUERIES, gallery: int = MARKET_GALLERY) -> Job:
    codes, _ = market(queries, gallery)
    return Job(["rerank"], {"queries": codes[:queries], "gallery": codes[queries:]})


def squared_distances(a: Array, b: Array) -> Array:
    return np.asarray((a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * a @ b.T)
