"""Models, and training them."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from . import _data, _looks, _native
from ._data import Data, DataOptions, Options, Recipe
from ._looks import Look
from ._values import FilePath, Names, Progress, column, name_of, whole

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Files are read, and progress is told, this many crops at a time.
BATCH = 1024


class Model:
    """Turns crops into codes: vectors that lie close together for one person.

    `train` and `link` make one, and `Model.load` reads one. It pickles, and threads can share it.
    """

    name: str
    """The pipeline that trained it."""
    fingerprint: str
    """Identifies its codes. A gallery refuses those of another fingerprint."""
    code_dim: int
    """The length of a code."""
    takes_images: bool
    """Whether it takes crops. Otherwise it takes embeddings."""
    engine: str | None
    """What runs its network, if it has one: "ONNX Runtime" or "the built-in engine"."""

    def __init__(self, native: _native.Model) -> None:
        self._native = native
        self.name, self.fingerprint, self.code_dim, self.takes_images = native.facts()
        self.engine = native.engine()
        if self.engine:
            logging.getLogger("reid").info("The model's network runs on %s", self.engine)

    @staticmethod
    def load(path: FilePath) -> Model:
        """Reads a file from `save` or from the `reid` command."""
        return Model(_native.Model.load(path))

    @staticmethod
    def untrained() -> Model:
        """The preset `descriptive`, which needs no training and is far less accurate."""
        return Model(_native.Model.untrained(Recipe(preset="descriptive")))

    @staticmethod
    def for_embeddings(network: str, dim: int) -> Model:
        """The Euclidean distance on `dim` numbers. `network` names what makes them."""
        return Model(_native.Model.for_embeddings(network, whole("dim", dim, 1)))

    def save(self, path: FilePath) -> None:
        """Writes one file, which only its owner can read. It replaces only another model."""
        self._native.save(path)

    @property
    def travel_times(self) -> dict[tuple[str, str], float]:
        """The likeliest seconds from one camera to another, where the tracks showed a pattern.

        For a time that was stated, this is only one of the gaps that it allows.
        """
        routes = self._native.routes()
        return {((a, b) if gap >= 0 else (b, a)): abs(gap) for (a, b), gap in routes}

    def embed(
        self,
        crops: Look | Iterable[Look],
        camera: Names = None,
        *,
        bgr: bool = False,
        progress: Progress | None = None,
    ) -> NDArray[np.float32]:
        """One row of `code_dim` numbers for each crop, or for each embedding.

        A crop is an array of H × W × 3 `uint8`, a PIL image or a file. `bgr` says that arrays have
        blue first, as OpenCV's do. `camera` is one name, or one for each crop.
        """
        looks = _looks.images(crops) if self.takes_images else _looks.matrix(crops)
        cameras = [name_of(name) for name in column("camera", camera, len(looks))]
        codes = np.empty((len(looks), self.code_dim), np.float32)
        for start in range(0, len(looks), BATCH):
            part = slice(start, start + BATCH)
            borrowed = _looks.native(looks[part], self.takes_images, bgr)
            codes[part] = self._native.embed(borrowed, cameras[part])
            if progress:
                progress("embedding", min(part.stop, len(looks)), len(looks))
        return codes

    def calibrated(
        self, data: Data, *, progress: Progress | None = None, **options: Unpack[DataOptions]
    ) -> Model:
        """The same model with the new cameras of some tracks, and new thresholds for `identify`."""
        return Model(self._native.adapted(_data.read(data, options), progress))

    def __reduce__(self) -> tuple[Callable[[bytes], Model], tuple[bytes]]:
        return _unpickle, (self._native.to_bytes(),)

    def __repr__(self) -> str:
        return f"<reid.Model {self.name!r}, codes of {self.code_dim}, {self.fingerprint}>"


def _unpickle(contents: bytes) -> Model:
    return Model(_native.Model.from_bytes(contents))


def train(data: Data, *, progress: Progress | None = None, **options: Unpack[Options]) -> Model:
    """Learns a model from labeled crops, or from tracks where no people are named.

    `data` is a folder, a manifest or a site file, or crops or embeddings in memory.
    `progress` is called with a stage, the steps done and their total.

    For data in memory:
        people, cameras, tracks, times: One value for each row, or one for all. None, NaN and -1
            mean unknown.
        bgr: The arrays have blue first.

    For files:
        embeddings: An `.npy` file whose rows belong to those of the manifest.
        layout: Where a folder's paths hold the labels, such as "{camera}/{person}/*".
        columns: A manifest's own headers, such as {"person": "badge"}.

    The pipeline:
        preset: "fast", "balanced" (the default), "accurate" or one of the papers'.
        network, preprocessing: An ONNX file that joins the descriptor, and how it takes its crops:
            "torchreid", "fast-reid", "clip-reid", "clip" or "MEAN/DEVIATION". By default, it is
            what the file calls for, or else "torchreid".
        features, pca, learner, parameters, unit_length, camera_means: A pipeline of your own, as on
            the command line. Embeddings take only these, and "banded-xqda" by default.
        no_labels: Ignore the people that the data names.
        seed: Of every random choice.
    """
    return Model(_native.Model.train(*_data.prepare(data, options), progress))
