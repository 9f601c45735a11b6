"""Visitors, dwell, occupancy and flows."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from . import _native
from ._gallery import Gallery
from ._links import Links
from ._values import (
    Duration,
    FilePath,
    Name,
    Time,
    length_of,
    optional_seconds,
    required_name,
)
from .errors import InputTypeError


@dataclass(frozen=True)
class Zone:
    """A polygon on a camera's picture, in pixels. Somebody is in it while their feet are."""

    name: Name
    camera: Name
    corners: Iterable[Iterable[float]]
    ignore: bool = False


class Counts:
    """The figures of a site for a chosen time. Staff are in none of them. Times are in seconds.

    Each list of dicts is ready for `pandas.DataFrame`.
    """

    visitors: int
    """How many people came, each counted once."""
    returning: int
    """How many of them had been here before."""
    staff: int
    """How many of the staff were seen."""
    median_dwell_seconds: float | None
    """The median length of a stay, if the visits have times."""
    peak_occupancy: int
    """The most visitors who were present at once."""
    people: list[dict[str, Any]]
    """Visitors and staff: person, name, group, first, last, dwell_seconds and returning."""
    occupancy: list[dict[str, Any]]
    """The site in each period: start, end, peak, mean and visitors."""
    places: list[dict[str, Any]]
    """Cameras and zones: kind, name, visitors, median_dwell_seconds, peak_occupancy, occupancy."""
    flows: list[dict[str, Any]]
    """From place to place: kind, from, to, walks and median_seconds."""

    def __init__(self, native: _native.Counts) -> None:
        self._native, figures = native, json.loads(native.json())
        for name in Counts.__annotations__:
            setattr(self, name, figures[name])

    def save(self, folder: FilePath) -> None:
        """Writes `visitors.csv`, `occupancy.csv` and `flows.csv` to a folder with no result."""
        self._native.save(folder)

    def report(self, path: FilePath, *, title: str | None = None, pictures: bool = True) -> None:
        """Writes a page for a client. Without `pictures`, heat maps lie on a plain ground."""
        self._native.report(path, title, pictures)

    def __repr__(self) -> str:
        return f"<reid.Counts: {self.visitors} visitors, {self.returning} of them returning>"


def counts(
    site: Links | Gallery | FilePath,
    *,
    since: Time | None = None,
    before: Time | None = None,
    every: Duration | None = None,
    absence: Duration | None = None,
    zones: Iterable[Zone] | FilePath | None = None,
    time_zone: str | None = None,
) -> Counts:
    """Counts the visitors of a result, of a gallery, or of the folder that a result was saved to.

    `every` is the length of the periods of occupancy. `absence` is how long somebody may be out of
    sight within one stay, by default an hour. `zones` and heat maps need a folder, whose
    `zones.csv` is the default. `time_zone`, such as "Europe/Vienna", is that of tables and reports,
    and of a `since` or `before` that is text without a zone.
    """
    if not isinstance(site, Links | Gallery | str | os.PathLike):
        raise InputTypeError(f"`site` is a Links, a Gallery or a folder, not {site!r}")
    settings = SimpleNamespace(
        since=since if isinstance(since, str) else optional_seconds(since),
        before=before if isinstance(before, str) else optional_seconds(before),
        every=None if every is None else length_of(every),
        absence=None if absence is None else length_of(absence),
        zones=zones if zones is None or isinstance(zones, str | os.PathLike) else _drawn(zones),
        time_zone=time_zone,
    )
    source = site._native if isinstance(site, Links | Gallery) else site
    return Counts(_native.Counts(source, settings))


def _drawn(zones: Iterable[Zone]) -> list[tuple[str, str, list[list[float]], bool]]:
    return [
        (
            required_name("zone", zone.name),
            required_name("camera", zone.camera),
            [[float(x), float(y)] for x, y in zone.corners],
            bool(zone.ignore),
        )
        for zone in zones
    ]
