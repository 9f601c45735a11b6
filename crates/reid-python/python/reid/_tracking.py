"""The work that needs pixels."""

import logging
from collections.abc import Iterable
from pathlib import Path

from . import _data, _native
from ._values import FilePath, Progress


def open_detector(path: FilePath | None) -> _native.Detector | None:
    if path is None:
        return None
    detector = _native.Detector(path)
    logging.getLogger("reid").info("The detector runs on %s", detector.engine())
    return detector


def track(
    data: FilePath | Iterable[FilePath],
    output: FilePath,
    *,
    detector: FilePath | None = None,
    progress: Progress | None = None,
) -> Path:
    """Reads each recording once, and keeps its tracks and clearest crops in the folder `output`.

    `data` is a video, some videos or a site file. `detector` is an ONNX file that finds the people
    where there are no tracks. It returns the folder; `link` takes one or several, and reads no video.

    A recording that the folder already holds is skipped, unless its video, its tracks or the detector
    have changed. Recordings are independent, so several machines can each track some.

    The logger `reid` names the detector's engine, at the level `INFO`.
    """
    _native.track(_data.read(data, {}), output, open_detector(detector), progress)
    return Path(output)
