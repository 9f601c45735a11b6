"""Links the people of some videos as if they were live, with YOLOX and ByteTrack.

    pip install onnxruntime supervision trackers
    python link_videos.py yolox_nano.onnx door.mp4 hall.mp4

yolox_nano.onnx is at https://github.com/Megvii-BaseDetection/YOLOX/releases. The videos must start
together. With Ultralytics, pass each result of `model.track` in place of the frame and its boxes.
"""

import heapq
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import onnxruntime
import supervision as sv
from numpy.typing import NDArray
from trackers import ByteTrackTracker

import reid

SIDE = 416
LOOKS_PER_SECOND = 5

Frame = NDArray[np.uint8]


class Tracked(NamedTuple):
    seconds: float
    camera: str
    frame: Frame
    found: sv.Detections


def detect(yolox: onnxruntime.InferenceSession, frame: Frame) -> sv.Detections:
    scale = SIDE / max(frame.shape[:2])
    small, square = cv2.resize(frame, None, fx=scale, fy=scale), np.full((SIDE, SIDE, 3), 114, "f4")
    square[: small.shape[0], : small.shape[1]] = small
    rows = yolox.run(None, {yolox.get_inputs()[0].name: square.transpose(2, 0, 1)[None]})[0][0]

    # Each row belongs to a cell of one of three grids, and class 0 is a person.
    cells = np.array(
        [(x, y, step) for step in (8, 16, 32) for y, x in np.ndindex((SIDE // step,) * 2)]
    )
    centers = (rows[:, :2] + cells[:, :2]) * cells[:, 2:]
    halves = np.exp(rows[:, 2:4]) * cells[:, 2:] / 2
    xyxy, sure = np.hstack([centers - halves, centers + halves]) / scale, rows[:, 4] * rows[:, 5]
    return sv.Detections(xyxy[sure > 0.1], confidence=sure[sure > 0.1]).with_nms(0.45, True)


def track(yolox: onnxruntime.InferenceSession, video: Path) -> Iterator[Tracked]:
    fps = sv.VideoInfo.from_video_path(str(video)).fps
    stride = max(1, round(fps / LOOKS_PER_SECOND))
    tracker = ByteTrackTracker(frame_rate=fps / stride)
    for number, frame in enumerate(sv.get_video_frames_generator(str(video), stride)):
        yield Tracked(
            number * stride / fps, video.stem, frame, tracker.update(detect(yolox, frame))
        )


def main(detector: str, *videos: str) -> None:
    yolox, linker = onnxruntime.InferenceSession(detector), reid.Linker()
    journeys: dict[int, list[reid.Answer]] = {}

    def hear() -> None:
        for answer in linker.answers:
            if answer.is_final and not answer.is_nobody:
                journeys.setdefault(answer.person, []).append(answer)
        for merge in linker.merges:
            if merge.retired in journeys:
                journeys.setdefault(merge.person, []).extend(journeys.pop(merge.retired))

    cameras = [track(yolox, Path(video)) for video in videos]
    for seconds, camera, frame, found in heapq.merge(*cameras, key=lambda own: own.seconds):
        # The result is each box's person for now, which you could draw on the frame.
        linker.update(camera, seconds, frame, found, bgr=True)
        hear()
    linker.finish()
    hear()

    for person, legs in sorted(journeys.items()):
        stops = [
            f"{leg.camera} at {leg.start:.0f} s" for leg in sorted(legs, key=lambda a: a.start)
        ]
        print(f"person {person}:", ", ".join(stops))
    print(f"{len(journeys)} people")


if __name__ == "__main__":
    main(*sys.argv[1:])
