"""Linking all tracks at once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _data, _native
from ._data import Data, Options
from ._gallery import Gallery
from ._model import Model
from ._tracking import open_detector
from ._values import Duration, FilePath, Name, Progress, length_of, required_name
from .errors import InputError, InputTypeError

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Two tracks, each a camera and a track's name.
Pin: TypeAlias = tuple[tuple[Name, Name], tuple[Name, Name]]

# The least and the most time between two cameras. The keys hold names, but a mapping's key type is
# invariant, so `Name` would refuse a dict whose keys are pairs of `str`.
Travel: TypeAlias = Mapping[tuple[Any, Any], tuple[Duration, Duration]]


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
    """The evidence that two legs, each with all that belongs to it, are one person.

    `confidence` is the probability that they are. `prior` is the log odds before any cue has
    spoken, and `shares` holds what each cue adds, such as "looks", "travel" or "floor". A positive
    share speaks for one person, and a cue with nothing to say is left out.
    """

    first: Leg
    second: Leg
    confidence: float
    prior: float = 0.0
    shares: dict[str, float] = field(default_factory=dict, hash=False)

    @property
    def log_odds(self) -> float:
        """The prior plus all shares. `confidence` is lower, as others may fit or cues may err."""
        return self.prior + sum(self.shares.values())


@dataclass(frozen=True)
class Question:
    """Two stretches, each a camera, a track, a start and an end, that may be one person."""

    first: tuple[str, str, float | None, float | None]
    second: tuple[str, str, float | None, float | None]
    probability: float


class Links:
    """Who is who. People are numbered from 1, in order of their first appearance."""

    person_count: int
    """How many people there were."""
    count_range: tuple[int, int]
    """The fewest and the most people, if near misses are right or doubtful links are wrong."""
    track_count: int
    """How many tracks there were."""
    unassigned_track_count: int
    """How many of them were left to nobody: scraps, duplicates and things that never move."""
    findings: list[str]
    """What was found out about the site, such as which cameras share a floor, as sentences."""
    model: Model
    """The model that compared looks. It serves for the site's later days, and for a `Linker`."""
    detector_engine: str | None
    """What runs the detector, if there is one. `model.engine` tells the same of a network."""

    def __init__(self, native: _native.Links, detector_engine: str | None = None) -> None:
        self.detector_engine = detector_engine
        self._native, self.model = native, Model(native.model())
        self.person_count, self.track_count, self.unassigned_track_count = native.counts()
        self.count_range, self.findings = native.count_range(), native.findings()

    @cached_property
    def people(self) -> NDArray[np.int64]:
        """The person of each row of the data, or -1 for a row that is nobody's.

        Such a row belongs to no track, or is a scrap, a duplicate or a thing that never moves.
        """
        return np.array([own or -1 for own in self._native.people()], np.int64)

    @cached_property
    def legs(self) -> list[Leg]:
        """Each person's legs in order of time, person after person."""
        return [Leg(*leg) for leg in self._native.legs()]

    @cached_property
    def links(self) -> list[Link]:
        """The links, the least sure first."""
        return self._explained(self._native.links())

    @cached_property
    def near_misses(self) -> list[Link]:
        """The pairs of people who were nearly taken for one, the likeliest first."""
        return self._explained(self._native.near_misses())

    @cached_property
    def questions(self) -> list[Question]:
        """The pairs that are most worth an answer in the corrections, best first."""
        return [Question(a, b, probability) for (a, b), probability in self._native.questions()]

    def _explained(self, links: list[_native._Explained]) -> list[Link]:
        return [
            Link(self.legs[a], self.legs[b], confidence, prior, dict(shares))
            for (a, b), confidence, prior, shares in links
        ]

    def name_of(self, person: int) -> str:
        """The name that the data gave this person, or else the number as text. It is "" for -1."""
        return "" if person == -1 else self._native.name_of(person)

    def group_of(self, person: int) -> str | None:
        """The group, such as "staff", that a correction or the gallery gave this person."""
        return None if person == -1 else self._native.group_of(person)

    def is_returning(self, person: int) -> bool:
        """Whether the gallery has an earlier visit of this person."""
        return person != -1 and self._native.is_returning(person)

    def save(self, folder: FilePath, *, video: bool = False) -> None:
        """Writes the files of `reid link`: the rows with their people, the visits and the model.

        With `video`, each recording is also written as `CAMERA.mp4`, with boxes and numbers.
        """
        self._native.save(folder, video)

    def report(self, path: FilePath) -> None:
        """Writes a page with the count, each journey, the doubts and their reasons, and flows."""
        self._native.report(path)

    def __repr__(self) -> str:
        return f"<reid.Links: {self.track_count} tracks are {self.person_count} people>"


def link(
    data: Data,
    model: Model | None = None,
    *,
    detector: FilePath | None = None,
    output: FilePath | None = None,
    caution: float = 0.0,
    use_time: bool = True,
    travel: Travel | None = None,
    same: Iterable[Pin] = (),
    different: Iterable[Pin] = (),
    corrections: FilePath | None = None,
    gallery: Gallery | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Links:
    """Links tracks into people, by looks, motion, shared floors and travel times.

    `data` is videos, folders from `track`, a site file or a manifest; or crops or embeddings with
    `cameras`, `tracks` and `times`. Without a `model` or a `gallery`, it learns a model from them,
    with the keywords of `train`.

    Videos with no tracks need a `detector`, an ONNX file. The result is saved in the folder `output`,
    if there is one, and so are the recordings: a later call with that folder reads no video.

    Raise `caution` to 1 or 2 to merge fewer strangers, or lower it to split fewer people. `same` and
    `different` pin pairs of tracks, such as `[(("door", 12), ("hall", 7))]`. A `gallery` gets each
    person's clear views and visits, and those whom it holds keep their numbers and names.

    `corrections` is a CSV file that says who some tracks are. They always hold, and so do those of
    `corrections.csv` in `output`.

    `travel` states the least and the most seconds from leaving one camera's view to entering
    another's, in either direction, such as `{("door", "hall"): (20, 45)}`. That takes the place of
    what would be learned for the two.
    """
    prepared, recipe = _data.prepare(data, options)
    if model is None and gallery is not None and not recipe.is_chosen:
        model = gallery.model
    if model is not None and recipe.is_chosen:
        raise InputError("a pipeline is for learning a model, and one is given already")
    routes = [] if travel is None else _routes(travel)
    if routes and not use_time:
        raise InputError("`travel` states travel times, which `use_time=False` turns off")
    settings = caution, use_time, _pins(same), _pins(different), routes
    resumes = prepared.is_tracked() and not recipe.is_chosen
    opened = open_detector(detector)
    prepared = prepared.tracked(opened, output, progress) or prepared
    kept = None if gallery is None else gallery._native
    given = model._native if model else None
    links = Links(
        _native.Links(
            prepared, given, recipe, (*settings, resumes, (output, corrections)), kept, progress
        ),
        opened.engine() if opened else None,
    )
    if output is not None:
        links.save(output)
    return links


def erase_person(folder: FilePath, person: Name) -> int:
    """Erases somebody from the folder of a result, and gives the number of their visits."""
    return _native.erase_person(folder, required_name("person", person))


def _routes(travel: Travel) -> list[tuple[str, str, float, float]]:
    try:
        stated = [
            (camera, other, float(length_of(least)), float(length_of(most)))
            for (camera, other), (least, most) in travel.items()
        ]
    except (AttributeError, TypeError, ValueError):
        example = '{("door", "hall"): (20, 45)}'
        raise InputTypeError(f"`travel` is a dict such as {example}, not {travel!r}") from None
    routes = [
        (required_name("camera", camera), required_name("camera", other), least, most)
        for camera, other, least, most in stated
    ]
    if len({frozenset(route[:2]) for route in routes}) < len(routes):
        raise InputError("`travel` gives two cameras twice; one range holds for both directions")
    return routes


def _pins(pins: Iterable[Pin]) -> list[list[tuple[str, str]]]:
    return [
        [(required_name("camera", camera), required_name("track", track)) for camera, track in pin]
        for pin in pins
    ]
