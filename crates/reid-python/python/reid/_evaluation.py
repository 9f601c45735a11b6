"""Measuring a pipeline, or distances of your own."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _data, _looks, _native
from ._data import Data, Options
from ._values import FilePath, Name, Names, Progress, rows_of, whole
from .errors import InputError, _warn

if TYPE_CHECKING:
    from typing_extensions import Unpack


def evaluate(
    data: Data,
    *,
    use_time: bool = False,
    protocol: str | None = None,
    splits: FilePath | None = None,
    trials: int | None = None,
    rerank: str | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Measures a pipeline on people whom it was not trained on, like `reid eval --json`.

    `result["results"][0]["cmc"][0]` is rank 1, as a fraction. The keywords are the command's flags
    and those of `train`.
    """
    trials = None if trials is None else whole("trials", trials, 1)
    plan = protocol, splits, trials, rerank, use_time
    result: dict[str, Any] = json.loads(
        _native.evaluate(*_data.prepare(data, options), plan, progress)
    )
    return result


class Scores(NamedTuple):
    """How well distances rank."""

    cmc: NDArray[np.float64]
    """The share of queries whose person is among the first 1, 2, 3 … of the gallery."""
    map: float
    """The mean average precision."""


def cmc(
    distances: ArrayLike,
    query_people: Iterable[Name],
    gallery_people: Iterable[Name],
    query_cameras: Names = None,
    gallery_cameras: Names = None,
) -> Scores:
    """Scores a matrix with a row for each query and a column for each gallery entry.

    As on Market-1501, a match from the query's own camera does not count, and gallery entries of
    person -1 are left out. Queries without a match are skipped, with a warning.
    """
    if (query_cameras is None) != (gallery_cameras is None):
        raise InputError("give the cameras of both sides, or of neither")
    table = _looks.matrix(distances, "distances")
    queries = rows_of(table.shape[0], query_people, query_cameras)
    gallery = rows_of(table.shape[1], gallery_people, gallery_cameras)
    kept = [at for at, (person, *_) in enumerate(gallery) if person is not None]
    if len(kept) < len(gallery):
        table, gallery = table.take(kept, axis=1), [gallery[at] for at in kept]
    rates, mean_precision, skipped = _native.score(table, queries, gallery)
    if skipped:
        _warn(f"{skipped} of {len(queries)} queries have no match that counts, and were skipped")
    return Scores(np.array(rates), mean_precision)
