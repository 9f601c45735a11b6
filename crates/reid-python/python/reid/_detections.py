"""A tracker's boxes, as supervision, Ultralytics or plain arrays hold them."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _looks
from .errors import InputError, ReidWarning

PEOPLE = {"person", "people", "pedestrian", "human"}


@dataclass(frozen=True)
class Boxes:
    xyxy: NDArray[np.float32]
    tracks: NDArray[np.int64]
    """-1 where a box has no track, or shows no person."""
    confidences: NDArray[np.float32]


def ultralytics_result(value: object) -> Any:
    """`value` if it is a result of Ultralytics, or the one in a list. Otherwise None."""
    one = value[0] if isinstance(value, list) and len(value) == 1 else value
    return one if hasattr(one, "orig_img") and hasattr(one, "boxes") else None


def boxes_of(found: Any, track_ids: object) -> Boxes:
    confidences = classes = None
    if (result := ultralytics_result(found)) is not None:
        own = result.boxes
        if own is None:
            raise InputError("the result has no boxes; use a model that detects people")
        found, confidences = own.xyxy, own.conf
        track_ids = own.id if track_ids is None else track_ids
        classes = [result.names[int(number)] for number in _array(own.cls)]
    elif hasattr(found, "tracker_id"):
        track_ids = found.tracker_id if track_ids is None else track_ids
        found, confidences, classes = found.xyxy, found.confidence, found.data.get("class_name")

    xyxy = _looks.matrix([] if found is None else _array(found), "boxes")
    if xyxy.size == 0:
        xyxy = xyxy.reshape(0, 4)
    tracks = tracks_of(track_ids, len(xyxy))
    if xyxy.shape != (len(tracks), 4):
        raise InputError(f"{len(tracks)} tracks need boxes of that many × 4, not {xyxy.shape}")
    if classes is not None:
        tracks[~_are_people(classes)] = -1
    sure = np.ones(len(tracks)) if confidences is None else _array(confidences)
    return Boxes(xyxy, tracks, sure.astype(np.float32))


def tracks_of(track_ids: object, count: int) -> NDArray[np.int64]:
    """None is what trackers give where none of the `count` boxes has a track."""
    given = np.full(count, -1) if track_ids is None else _array(track_ids)
    is_whole = given.dtype.kind in "iuf" and np.all((abs(given) < 2**63) & (given == given.round()))
    if given.ndim != 1 or not is_whole:
        raise InputError(f"`track_ids` is a list of whole numbers, not {track_ids!r}")
    return given.astype(np.int64)


def _are_people(classes: Any) -> NDArray[np.bool_]:
    names = [str(name).lower() for name in classes]
    for name in sorted(set(names) - PEOPLE):
        advice = "to link them, pass `xyxy` and `track_ids` themselves"
        warnings.warn(
            f"boxes of the class {name!r} are left out; {advice}", ReidWarning, stacklevel=4
        )
    return np.array([name in PEOPLE for name in names], bool)


def _array(values: Any) -> NDArray[Any]:
    """A tensor may be on a GPU."""
    return np.asarray(values.cpu() if hasattr(values, "cpu") else values)
