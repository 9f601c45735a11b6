"""Linking all tracks at once."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _data, _native
from ._data import Data, Options
from ._gallery import Gallery
from ._model import Model
from ._values import FilePath, Name, Progress, required_name
from .errors import InputError

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Two tracks, each a camera and a track's name.
Pin: TypeAlias = tuple[tuple[Name, Name], tuple[Name, Name]]


@dataclass(frozen=True)
class Leg:
    """One person's part of one track: the whole of it, unless the tracker jumped."""

    person: int
    camera: str
    track: str
    start: float | None
    end: float | None


@dataclass(frozen=True)
class Link:
    """A decision that two legs are one person. `confidence` is from 0.5, for only just, to 1."""

    first: Leg
    second: Leg
    confidence: float


class Links:
    """Who is who. People are numbered from 1, in order of their first appearance."""

    person_count: int
    """How many people there were."""
    track_count: int
    """How many tracks there were."""
    model: Model
    """The model that compared looks. It serves for the site's later days, and for a `Linker`."""

    def __init__(self, native: _native.Links) -> None:
        self._native, self.model = native, Model(native.model())
        self.person_count, self.track_count = native.counts()

    @cached_property
    def people(self) -> NDArray[np.int64]:
        """The person of each row of the data, or -1 for a row that belongs to no track."""
        return np.array([own or -1 for own in self._native.people()], np.int64)

    @cached_property
    def legs(self) -> list[Leg]:
        """Each person's legs in order of time, person after person."""
        return [Leg(*leg) for leg in self._native.legs()]

    @cached_property
    def links(self) -> list[Link]:
        """The links, the least sure first."""
        return [Link(self.legs[a], self.legs[b], sure) for (a, b), sure in self._native.links()]

    def name_of(self, person: int) -> str:
        """The name that the data gave this person, or else the number as text."""
        return self._native.name_of(person)

    def save(self, folder: FilePath) -> None:
        """Writes the files of `reid link`: the rows with their people, the visits and the model."""
        self._native.save(folder)

    def report(self, path: FilePath) -> None:
        """Writes a page with the count, the least sure links, the flows and each journey."""
        self._native.report(path)

    def __repr__(self) -> str:
        return f"<reid.Links: {self.track_count} tracks are {self.person_count} people>"


def link(
    data: Data,
    model: Model | None = None,
    *,
    caution: float = 0.0,
    use_time: bool = True,
    same: Iterable[Pin] = (),
    different: Iterable[Pin] = (),
    gallery: Gallery | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Links:
    """Links tracks into people, by looks and travel times.

    `data` is a site file or a manifest, or crops or embeddings with `cameras`, `tracks` and `times`.
    Without a `model` or a `gallery`, it learns a model from them, with the keywords of `train`.

    Raise `caution` to 1 or 2 to merge fewer strangers, or lower it to split fewer people. `same` and
    `different` pin pairs of tracks, such as `[(("door", 12), ("hall", 7))]`. A `gallery` gets each
    person's clear views and visits, under numbers that it has not used yet.
    """
    prepared, recipe = _data.prepare(data, options)
    if model is None and gallery is not None:
        model = gallery.model
    if model is not None and recipe.is_chosen:
        raise InputError("a pipeline is for learning a model, and one is given already")
    settings = caution, use_time, _pins(same), _pins(different)
    kept = None if gallery is None else gallery._native
    given = model._native if model else None
    return Links(_native.Links(prepared, given, recipe, settings, kept, progress))


def _pins(pins: Iterable[Pin]) -> list[list[tuple[str, str]]]:
    return [
        [(required_name("camera", camera), required_name("track", track)) for camera, track in pin]
        for pin in pins
    ]
