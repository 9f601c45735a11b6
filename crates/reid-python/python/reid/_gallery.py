"""Galleries: the people seen so far."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from . import _looks, _native
from ._looks import Look, Picture
from ._model import Model
from ._values import (
    Duration,
    FilePath,
    Name,
    Names,
    Progress,
    Time,
    Times,
    length_of,
    name_of,
    optional_seconds,
    required_name,
    rows_of,
    seconds_of,
    whole,
)
from .errors import InputError

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


@dataclass(frozen=True)
class Item:
    """One stored view of somebody. `time` is in seconds."""

    key: str
    person: str | None
    camera: str | None
    track: str | None
    time: float | None


@dataclass(frozen=True)
class Hit(Item):
    """An item that was found. A lower distance is closer."""

    distance: float


@dataclass(frozen=True)
class Visit:
    """One person's stay in one camera's view, in seconds."""

    person: str
    camera: str
    track: str
    start: float
    end: float


@dataclass(frozen=True)
class Found:
    """The person nearest to a query, with all their visits. `identify` tells if they are the same."""

    person: str
    group: str | None
    distance: float
    visits: list[Visit]


class Filter(TypedDict, total=False):
    """Which items or visits count."""

    only_camera: Name | Iterable[Name]
    exclude_camera: Name | Iterable[Name]
    person: Name | None
    since: Time | None
    before: Time | None


class Wanted:
    def __init__(
        self,
        only_camera: Name | Iterable[Name] = (),
        exclude_camera: Name | Iterable[Name] = (),
        person: Name | None = None,
        since: Time | None = None,
        before: Time | None = None,
    ) -> None:
        self.only_cameras, self.exclude_cameras = _cameras(only_camera), _cameras(exclude_camera)
        self.person = None if person is None else required_name("person", person)
        self.since, self.before = optional_seconds(since), optional_seconds(before)


def _cameras(names: Any) -> list[str]:
    is_one = isinstance(names, str) or not np.iterable(names)
    return [required_name("camera", name) for name in ([names] if is_one else names)]


class Gallery:
    """The people seen so far, ready to be searched. Threads can share it.

    `location` is a file, a `postgres://` URL, or None for memory. A missing gallery is created with
    `model`, which it then keeps. `keep_crops` stores the pixels too, for reports and for moving to
    another model. `cap` is the most items of one person, and `max_age` makes each write remove those
    that are that much older.

    `search`, `identify`, `items` and `visits` take a filter: `only_camera`, `exclude_camera`,
    `person`, `since` and `before`.
    """

    def __init__(
        self,
        location: FilePath | None,
        model: Model | None = None,
        *,
        keep_crops: bool = False,
        cap: int | None = None,
        max_age: Duration | None = None,
    ) -> None:
        self._settings = (
            keep_crops,
            None if cap is None else whole("cap", cap, 1),
            None if max_age is None else length_of(max_age),
        )
        opened = _native.Gallery(location, model._native if model else None, *self._settings)
        is_file = location is not None and os.path.isfile(location)
        self._location = os.path.abspath(location) if location and is_file else location
        self._opened: _native.Gallery | None = opened
        self._process = os.getpid()
        self.model = Model(opened.model())

    @property
    def _native(self) -> _native.Gallery:
        if self._opened is None:
            raise InputError("the gallery is closed")
        # A forked child needs connections of its own.
        if self._location is not None and self._process != os.getpid():
            self._opened = _native.Gallery(self._location, None, *self._settings)
            self._process = os.getpid()
        return self._opened

    def add(
        self,
        key: Name,
        crop: Look,
        *,
        person: Name | None = None,
        camera: Name | None = None,
        track: Name | None = None,
        time: Time | None = None,
        bgr: bool = False,
    ) -> None:
        """Adds a crop or an embedding, in place of any item with its key."""
        self.add_all([key], crop, person=person, camera=camera, track=track, time=time, bgr=bgr)

    def add_all(
        self,
        keys: Iterable[Name],
        crops: Iterable[Look] | Look,
        *,
        person: Names = None,
        camera: Names = None,
        track: Names = None,
        time: Times = None,
        bgr: bool = False,
        progress: Progress | None = None,
    ) -> None:
        """Adds all or none, far faster than one at a time. A label is for all, or one for each."""
        names, looks = [required_name("item", key) for key in keys], self._looks(crops, bgr)
        if len(names) != len(looks):
            raise InputError(f"there are {len(names)} keys for {len(looks)} crops")
        rows = rows_of(len(names), person, camera, track, time)
        self._native.add(list(zip(names, rows, strict=True)), looks, progress)

    def enroll(
        self,
        person: Name,
        crops: Iterable[Look] | Look,
        *,
        group: Name | None = None,
        bgr: bool = False,
    ) -> None:
        """Adds a few crops of a person, whom `link` then names. The group "staff" are no visitors."""
        self._native.enroll(
            required_name("person", person), name_of(group), self._looks(crops, bgr)
        )

    def search(
        self,
        query: Look | Iterable[Look],
        top: int = 10,
        *,
        camera: Name | None = None,
        at: Time | None = None,
        group: bool = False,
        box: Sequence[float] | None = None,
        detector: FilePath | None = None,
        bgr: bool = False,
        **wanted: Unpack[Filter],
    ) -> list[Hit]:
        """The items nearest to a crop, an embedding, or a list of those that are one track.

        With the query's `camera` and its time `at`, travel times join the ranking. `group` gives one
        hit for each person, or for each track where there is no person. A whole frame needs the
        person's `box`, as left, top, width and height, or the ONNX file of a `detector`.
        """
        if box is not None and len(box) != 4:
            raise InputError("`box` is the left, top, width and height of the person")
        pointer = None if box is None else [float(side) for side in box], detector
        moment = name_of(camera), optional_seconds(at)
        count = whole("top", top), group
        looks = self._looks(query, bgr)
        found = self._native.search(looks, moment, count, pointer, Wanted(**wanted))
        return [Hit(key, *labels, distance) for (key, labels), distance in found]

    def find_person(
        self,
        query: Look | Iterable[Look],
        *,
        camera: Name | None = None,
        box: Sequence[float] | None = None,
        detector: FilePath | None = None,
        bgr: bool = False,
        **wanted: Unpack[Filter],
    ) -> Found | None:
        """The person of the nearest item that `search` finds, or None if it has none."""
        hits = self.search(query, 1, camera=camera, box=box, detector=detector, bgr=bgr, **wanted)
        if not hits or (person := hits[0].person) is None:
            return None
        return Found(
            person, self.groups().get(person), hits[0].distance, self.visits(person=person)
        )

    def identify(
        self,
        query: Look | Iterable[Look],
        false_match_rate: float,
        *,
        camera: Name | None = None,
        bgr: bool = False,
        **wanted: Unpack[Filter],
    ) -> Hit | None:
        """The item that the query matches, or None for somebody unknown.

        `false_match_rate` is the share of strangers that may match, such as 0.01.
        """
        looks = self._looks(query, bgr)
        found = self._native.identify(looks, name_of(camera), false_match_rate, Wanted(**wanted))
        return None if found is None else Hit(found[0][0], *found[0][1], found[1])

    def items(self, **wanted: Unpack[Filter]) -> list[Item]:
        """The items, in the order of their keys."""
        return [Item(key, *labels) for key, labels in self._native.items(Wanted(**wanted))]

    def visits(self, **wanted: Unpack[Filter]) -> list[Visit]:
        """The visits that linking has written, in order of time."""
        return [Visit(*visit) for visit in self._native.visits(Wanted(**wanted))]

    def groups(self) -> dict[str, str]:
        """The group of each person who is in one."""
        return self._native.groups()

    def set_group(self, person: Name, group: Name | None) -> None:
        """Puts a person in a group, such as "staff", or in none."""
        self._native.set_group(required_name("person", person), name_of(group))

    @property
    def retention(self) -> float | None:
        """The seconds for which the gallery keeps sightings, or None for ever."""
        return self._native.retention()

    def set_retention(self, retention: Duration | None) -> int:
        """Stores how long sightings are kept, counted back from the latest, for all programs.

        It removes the older ones now, and counts their items. Enrolled crops stay.
        """
        return self._native.set_retention(None if retention is None else length_of(retention))

    def scrub(self) -> None:
        """Rewrites the file or the tables, so that they hold no trace of what was removed."""
        self._native.scrub()

    def write_clips(self, person: Name, folder: FilePath) -> list[Path]:
        """Cuts a person's visits out of the videos that they were linked from, with ffmpeg."""
        return self._native.write_clips(required_name("person", person), folder)

    def remove(self, key: Name) -> bool:
        """Removes an item, and tells whether there was one."""
        return self._native.remove(required_name("item", key))

    def remove_person(self, person: Name) -> int:
        """Erases a person's items, visits and row in the stored model, and counts the items.

        It then scrubs. Backups keep the person, and so does PostgreSQL's log until it is recycled.
        """
        return self._native.remove_person(required_name("person", person))

    def merge(self, person: Name, into: Name) -> int:
        """Gives one person's items and visits to another, and counts the items."""
        return self._native.merge(required_name("person", person), required_name("person", into))

    def expire(self, before: Time) -> int:
        """Removes what is earlier than `before`, and counts the items. Those without a time stay."""
        return self._native.expire(seconds_of(before))

    def close(self) -> None:
        """Lets go of the file or the server. All that was added is saved already."""
        self._opened = None

    def _looks(self, looks: Look, bgr: bool) -> list[Picture] | NDArray[np.float32]:
        return _looks.native(looks, self.model.takes_images, bgr)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self._native.count()

    def __contains__(self, key: Name) -> bool:
        return self._native.contains(required_name("item", key))

    def __repr__(self) -> str:
        # The location may hold a password.
        state = "closed" if self._opened is None else f"{len(self)} items"
        return f"<reid.Gallery of model {self.model.name!r}, {state}>"
