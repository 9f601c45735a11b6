"""Linking while the cameras run."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _looks, _native
from ._gallery import Gallery
from ._looks import Look
from ._model import Model
from ._values import Duration, Name, Time, length_of, required_name, seconds_of, whole
from .errors import InputError, ModelMismatchError


@dataclass(frozen=True)
class Answer:
    """News about a track: its person has changed from `previous`, or is now final.

    `confidence` is from 0.5 to 1 for somebody who was seen before, and None for somebody new.
    """

    camera: str
    track: int
    person: int
    previous: int
    confidence: float | None
    start: float
    end: float
    is_final: bool


class Linker:
    """Tells who is who while the cameras run.

    Give it each frame with the tracker's boxes, and it answers at once with a person's number for
    each. Ten seconds after a track was last seen, that answer is final.

    With a `gallery` it keeps its people and their visits there, and goes on with those who are there.
    Raise `caution` to 1 or 2 to merge fewer strangers, or lower it to split fewer people. People who
    have not been seen for `forget_after` seconds are forgotten.
    """

    answers: list[Answer]
    """What the last call changed or made final."""

    def __init__(
        self,
        model: Model,
        *,
        gallery: Gallery | None = None,
        caution: float = 0.0,
        use_time: bool = True,
        forget_after: Duration = 86400.0,
    ) -> None:
        if gallery is not None and gallery.model.fingerprint != model.fingerprint:
            raise ModelMismatchError("the gallery was made with another model")
        kept = None if gallery is None else gallery._native
        self._linker = _native.Linker(
            model._native, kept, caution, use_time, length_of(forget_after)
        )
        self._writer = None if gallery is None else os.getpid()
        self.model, self.answers = model, []

    @property
    def _native(self) -> _native.Linker:
        if self._writer not in (None, os.getpid()):
            raise InputError(
                "only one process may link into a gallery; make the Linker in that one"
            )
        return self._linker

    def update(
        self,
        camera: Name,
        seconds: Time,
        frame: Look,
        xyxy: ArrayLike,
        track_ids: ArrayLike | None,
        *,
        bgr: bool = False,
    ) -> NDArray[np.int64]:
        """Takes one frame, and gives the person of each box. A box of track -1 gets -1.

        `xyxy` has a row of left, top, right and bottom for each box, in pixels. A camera's frames
        come in order of time. Give those without boxes too, so that tracks end on time.
        """
        tracks, boxes = _tracks(track_ids), _looks.matrix(xyxy, "boxes")
        if boxes.size == 0:
            boxes = boxes.reshape(0, 4)
        if boxes.shape != (len(tracks), 4):
            raise InputError(f"{len(tracks)} tracks need boxes of that many × 4, not {boxes.shape}")
        followed = tracks >= 0
        detections = list(zip(tracks[followed].tolist(), boxes[followed].tolist(), strict=True))
        moment = required_name("camera", camera), seconds_of(seconds)
        told = self._native.update(*moment, _looks.picture(frame, bgr), detections)
        return self._people(followed, *told)

    def update_with(
        self,
        camera: Name,
        seconds: Time,
        looks: Iterable[Look],
        track_ids: ArrayLike | None,
        *,
        bgr: bool = False,
    ) -> NDArray[np.int64]:
        """As `update`, with an embedding or a ready-cut crop for each track."""
        tracks, listed = _tracks(track_ids), list(looks)
        if len(listed) != len(tracks):
            raise InputError(f"there are {len(listed)} looks for {len(tracks)} tracks")
        followed = tracks >= 0
        wanted = [look for look, track in zip(listed, tracks, strict=True) if track >= 0]
        borrowed = _looks.native(wanted, self.model.takes_images, bgr)
        moment = required_name("camera", camera), seconds_of(seconds)
        told = self._native.update_with(*moment, borrowed, tracks[followed].tolist())
        return self._people(followed, *told)

    def finish(self) -> list[Answer]:
        """Ends all tracks now, and gives their final answers."""
        self.answers = [Answer(*news) for news in self._native.finish()]
        return self.answers

    def remove_person(self, person: int) -> None:
        """Forgets a person, and erases their views and visits from the gallery."""
        self._native.remove_person(whole("person", person))

    @property
    def person_count(self) -> int:
        """The people whom it remembers: those with a track that has ended."""
        return self._native.person_count()

    def _people(
        self, followed: NDArray[np.bool_], known: list[int], news: list[Any]
    ) -> NDArray[np.int64]:
        self.answers = [Answer(*one) for one in news]
        people = np.full(len(followed), -1, np.int64)
        people[followed] = known
        return people

    def __repr__(self) -> str:
        return f"<reid.Linker of model {self.model.name!r}, {self.person_count} people>"


def _tracks(track_ids: ArrayLike | None) -> NDArray[np.int64]:
    given = np.asarray([] if track_ids is None else track_ids)
    is_whole = given.dtype.kind in "iuf" and np.all((abs(given) < 2**63) & (given == given.round()))
    if given.ndim != 1 or not is_whole:
        raise InputError(f"`track_ids` is a list of whole numbers, not {track_ids!r}")
    return given.astype(np.int64)
