"""Linking while the cameras run."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _detections, _looks, _native
from ._gallery import Gallery
from ._looks import Look
from ._model import Model
from ._values import Duration, FilePath, Name, Time, length_of, required_name, seconds_of, whole
from .errors import InputError, ModelMismatchError


@dataclass(frozen=True)
class Answer:
    """News about a track: its person has changed from `previous`, or is now final.

    `confidence` is from 0.5 to 1 for somebody who was seen before, and None for somebody new.
    A final answer `is_nobody` if it is about a scrap or a thing that never moves.
    """

    camera: str
    track: int
    person: int
    previous: int
    confidence: float | None
    start: float
    end: float
    is_final: bool
    is_nobody: bool = False
    name: str | None = None


@dataclass(frozen=True)
class Merge:
    """Two people have turned out to be one. All answers that gave `retired` now hold for `person`."""

    retired: int
    person: int


class Linker:
    """Tells who is who while the cameras run.

    Give it each frame with the tracker's boxes, and it answers at once with a person's number for
    each. Ten seconds later that answer is final, but two people may still turn out to be one.

    Without a `model` it takes the gallery's, or else learns one from the frames as they come.
    With a `gallery` it keeps its people and their visits there, and goes on with those who are there.
    Raise `caution` to 1 or 2 to merge fewer strangers, or lower it to split fewer people. People who
    have not been seen for `forget_after` seconds are forgotten.
    """

    answers: list[Answer]
    """What the last call changed or made final."""
    merges: list[Merge]
    """The people whom the last call found to be one. That holds for its answers too."""

    def __init__(
        self,
        model: Model | None = None,
        *,
        gallery: Gallery | None = None,
        caution: float = 0.0,
        use_time: bool = True,
        forget_after: Duration = 86400.0,
    ) -> None:
        if gallery is not None and model and gallery.model.fingerprint != model.fingerprint:
            raise ModelMismatchError("the gallery was made with another model")
        given = None if model is None else model._native
        kept = None if gallery is None else gallery._native
        self._linker = _native.Linker(given, kept, caution, use_time, length_of(forget_after))
        self._writer = None if gallery is None else os.getpid()
        self.answers, self.merges = [], []
        self._takes_images = self.model.takes_images

    @property
    def _native(self) -> _native.Linker:
        if self._writer not in (None, os.getpid()):
            raise InputError(
                "only one process may link into a gallery; make the Linker in that one"
            )
        return self._linker

    @property
    def model(self) -> Model:
        """The model with all that it has learned about the site so far. Save it for the next run."""
        return Model(self._linker.model())

    def update(
        self,
        camera: Name,
        seconds: Time,
        frame: Look,
        xyxy: ArrayLike | Any = None,
        track_ids: ArrayLike | None = None,
        *,
        bgr: bool | None = None,
    ) -> NDArray[np.int64]:
        """Takes one frame, and gives the person of each box. A box without a track gets -1.

        `xyxy` has a row of left, top, right and bottom for each box, in pixels. It may also be
        supervision's `Detections`, and `frame` may be a result of Ultralytics: those know their tracks.
        For an array, `bgr` must say whether blue comes first, as it does from OpenCV.

        A camera's frames come in order of time. Give those without boxes too, so that tracks end on
        time.
        """
        if (result := _detections.ultralytics_result(frame)) is not None:
            frame, xyxy = result.orig_img, result if xyxy is None else xyxy
        given = _detections.ultralytics_result(xyxy)
        if result is not None or given is not None and given.orig_img is frame:
            bgr = True if bgr is None else bgr
        boxes = _detections.boxes_of(xyxy, track_ids)
        followed = boxes.tracks >= 0
        parts = boxes.tracks, boxes.xyxy, boxes.confidences
        detections = list(zip(*(part[followed].tolist() for part in parts), strict=True))
        moment = required_name("camera", camera), seconds_of(seconds)
        picture = _looks.picture(frame, _is_bgr([frame], bgr))
        return self._people(followed, *self._native.update(*moment, picture, detections))

    def update_with(
        self,
        camera: Name,
        seconds: Time,
        looks: Iterable[Look],
        track_ids: ArrayLike | None,
        *,
        xyxy: ArrayLike | None = None,
        bgr: bool | None = None,
    ) -> NDArray[np.int64]:
        """As `update`, with an embedding or a ready-cut crop for each track.

        Give their boxes too if you have them. They tell who stands on one spot in two cameras.
        """
        listed = list(looks)
        boxes = None if xyxy is None else _detections.boxes_of(xyxy, track_ids)
        tracks = _detections.tracks_of(track_ids, len(listed)) if boxes is None else boxes.tracks
        if len(listed) != len(tracks):
            raise InputError(f"there are {len(listed)} looks for {len(tracks)} tracks")
        followed = tracks >= 0
        wanted = [look for look, track in zip(listed, tracks, strict=True) if track >= 0]
        borrowed = _looks.native(wanted, self._takes_images, _is_bgr(wanted, bgr))
        corners = [None] * len(wanted) if boxes is None else boxes.xyxy[followed].tolist()
        detections = list(zip(tracks[followed].tolist(), corners, strict=True))
        moment = required_name("camera", camera), seconds_of(seconds)
        return self._people(followed, *self._native.update_with(*moment, borrowed, detections))

    def finish(self) -> list[Answer]:
        """Ends all tracks now, and gives their final answers."""
        self._hear(self._native.finish())
        return self.answers

    def name_person(self, person: int, name: Name) -> None:
        """Names a person. Whoever has the name already is merged with them."""
        self._hear(self._native.name_person(whole("person", person), required_name("name", name)))

    def name_of(self, person: int) -> str | None:
        """The name that a person has been given, here or in the gallery."""
        return self._native.name_of(whole("person", person))

    def merge(self, person: int, other: int) -> None:
        """Says that two people are one. The lower number stays."""
        self._hear(self._native.merge(whole("person", person), whole("other", other)))

    def correct(self, corrections: FilePath) -> None:
        """Takes in a file of corrections, about tracks that are past, in view or yet to come."""
        self._hear(self._native.correct(corrections))

    def remove_person(self, person: int) -> None:
        """Forgets a person, and erases their views and visits from the gallery."""
        self._native.remove_person(whole("person", person))

    @property
    def person_count(self) -> int:
        """The people whom it remembers: those with a final answer."""
        return self._native.person_count()

    def _hear(self, news: tuple[list[Any], list[tuple[int, int]]]) -> None:
        self.answers = [Answer(*one) for one in news[0]]
        self.merges = [Merge(*one) for one in news[1]]

    def _people(
        self, followed: NDArray[np.bool_], known: list[int], news: Any
    ) -> NDArray[np.int64]:
        self._hear(news)
        people = np.full(len(followed), -1, np.int64)
        people[followed] = known
        return people

    def __repr__(self) -> str:
        return f"<reid.Linker of model {self.model.name!r}, {self.person_count} people>"


def _is_bgr(images: list[Look], bgr: bool | None) -> bool:
    """Nothing in an array tells the order of its colors, and the wrong one spoils every link."""
    if bgr is None and any(getattr(image, "shape", ())[2:] in ((3,), (4,)) for image in images):
        raise InputError("say which color comes first: bgr=True for OpenCV's frames, or bgr=False")
    return bool(bgr)
