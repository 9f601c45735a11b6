"""The data and the pipeline that `train`, `link` and `evaluate` take."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

import numpy as np

from . import _looks, _native
from ._looks import Look
from ._values import FilePath, Names, Progress, Times, rows_of, whole
from .errors import InputError, InputTypeError

# A folder, a manifest or a site file; videos or tracked folders; crops; or embeddings.
Data: TypeAlias = FilePath | Iterable[Look]


class DataOptions(TypedDict, total=False):
    """How data is read. `train` explains each."""

    people: Names
    cameras: Names
    tracks: Names
    times: Times
    bgr: bool
    embeddings: FilePath | None
    layout: str | None
    columns: Mapping[str, str]


class Options(DataOptions, total=False):
    """How data is read, and which pipeline learns from it. `train` explains each."""

    preset: str | None
    features: str | None
    learner: str | None
    parameters: Mapping[str, object]
    pca: int | None
    network: FilePath | None
    preprocessing: str | None
    unit_length: bool
    camera_means: bool
    no_labels: bool
    seed: int


@dataclass
class Recipe:
    preset: str | None = None
    features: str | None = None
    learner: str | None = None
    parameters: Mapping[str, object] = field(default_factory=dict)
    pca: int | None = None
    network: FilePath | None = None
    preprocessing: str | None = None
    unit_length: bool = False
    camera_means: bool = False
    no_labels: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        self.seed = whole("seed", self.seed)
        self.pca = None if self.pca is None else whole("pca", self.pca, 1)
        if self.preset and self.learner:
            raise InputError("a preset has its own learner; give `preset` or `learner`")
        for name in ("features", "pca", "parameters"):
            if getattr(self, name) and not self.learner:
                raise InputError(f"`{name}` needs a `learner`")
        if self.preprocessing and not self.network:
            raise InputError("`preprocessing` needs a `network`")

    @property
    def settings(self) -> list[tuple[str, str]]:
        given = self.parameters.items()
        return [(name.replace("_", "-"), str(value).lower()) for name, value in given]

    @property
    def is_chosen(self) -> bool:
        return self != Recipe(no_labels=self.no_labels, seed=self.seed)


def prepare(data: Data, options: Mapping[str, Any]) -> tuple[_native.Data, Recipe]:
    of_recipe = {own.name for own in fields(Recipe)}
    recipe = Recipe(**{name: options[name] for name in options.keys() & of_recipe})
    return read(data, {name: options[name] for name in options.keys() - of_recipe}), recipe


def read(data: Data, options: Mapping[str, Any]) -> _native.Data:
    given = {name for name, value in options.items() if value is not None}
    if unknown := options.keys() - DataOptions.__annotations__.keys():
        raise InputTypeError(f"there is no keyword `{min(unknown)}`")
    if not given and (recordings := _recordings(data := _listed(data))) is not None:
        return recordings
    of_files = {"embeddings", "layout", "columns"}
    if isinstance(data, str | os.PathLike):
        if unused := given - of_files:
            raise InputError(f"`{min(unused)}` is for data in memory; a file has its own")
        columns = list((options.get("columns") or {}).items())
        return _native.Data.open(data, options.get("embeddings"), options.get("layout"), columns)
    if unused := given & of_files:
        raise InputError(f"`{min(unused)}` is for a manifest or a folder")
    if not np.iterable(data) or not len(listed := list(data)):
        raise InputError("the data is a path, or some crops or embeddings")
    first: Any = listed[0]
    looks = _looks.native(listed, np.ndim(first) != 1, options.get("bgr", False))
    labels = (options.get(name) for name in ("people", "cameras", "tracks", "times"))
    return _native.Data.of(looks, rows_of(len(looks), *labels))


def _listed(data: Data) -> Data:
    return list(data) if isinstance(data, Iterator) else data


def _recordings(data: Data) -> _native.Data | None:
    paths: Any = list(data) if isinstance(data, list | tuple | set) else [data]
    are_paths = paths and all(isinstance(path, str | os.PathLike) for path in paths)
    return _native.Data.of_recordings(paths) if are_paths else None


def write_demo_site(
    folder: FilePath,
    *,
    people: int = 200,
    cameras: int = 3,
    seed: int = 0,
    progress: Progress | None = None,
) -> Path:
    """Draws a day at a made-up site, to try reid on, and returns the manifest of its tracks.

    `truth.csv` beside it says who is who. Another `seed` gives other visitors of the same site.
    """
    counts = whole("people", people, 1), whole("cameras", cameras, 1), whole("seed", seed)
    _native.write_site(folder, *counts, progress)
    return Path(folder, "tracks.csv")
