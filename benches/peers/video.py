"""Links the people of some videos the usual way in Python, to compare with `reid link --detector`.

YOLOX looks at every frame, supervision's ByteTrack follows its boxes, OSNet describes four crops a
second of each track, and SciPy's average linkage joins the tracks. It writes CAMERA.txt as reid does.

    pip install onnxruntime opencv-python-headless scipy "supervision<0.31"
    python video.py door.mp4 hall.mp4 --detector yolox_nano.onnx --network osnet.onnx -o out

Everything runs on one thread, which takes the least processor time.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime
import supervision as sv
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage

Array = NDArray[Any]

CROPS_PER_SECOND = 4
YOLOX_STRIDES = (8, 16, 32)
LEAST_CONFIDENCE, MOST_OVERLAP = 0.1, 0.45
MEAN, DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


class Network:
    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.add_session_config_entry("session.set_denormal_as_zero", "1")
        self.session = onnxruntime.InferenceSession(path, options)
        self.input = self.session.get_inputs()[0]

    def run(self, image: Array) -> Array:
        batch = np.ascontiguousarray(image.transpose(2, 0, 1)[None], np.float32)
        return np.asarray(self.session.run(None, {self.input.name: batch})[0][0])


class Yolox(Network):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.side = self.input.shape[2]
        cells = [
            (x, y, stride)
            for stride in YOLOX_STRIDES
            for y in range(self.side // stride)
            for x in range(self.side // stride)
        ]
        self.cells = np.array(cells, np.float32)

    def detect(self, frame: Array) -> sv.Detections:
        scale = self.side / max(frame.shape[:2])
        scaled = cv2.resize(frame, None, fx=scale, fy=scale)
        padded = np.full((self.side, self.side, 3), 114, np.uint8)
        padded[: scaled.shape[0], : scaled.shape[1]] = scaled
        rows = self.run(padded)
        confidence = rows[:, 4] * rows[:, 5]
        kept = confidence >= LEAST_CONFIDENCE
        rows, cells = rows[kept], self.cells[kept]
        middle = (rows[:, :2] + cells[:, :2]) * cells[:, 2:]
        size = np.exp(rows[:, 2:4]) * cells[:, 2:]
        corners = np.hstack([middle - size / 2, middle + size / 2]) / scale
        found = sv.Detections(corners, confidence=confidence[kept])
        return found.with_nms(MOST_OVERLAP, class_agnostic=True)


def embed(network: Network, frame: Array, corners: Array) -> Array | None:
    left, top, right, bottom = np.maximum(corners, 0).astype(int)
    crop = frame[top:bottom, left:right, ::-1]
    if not crop.size:
        return None
    code = network.run((cv2.resize(crop, (128, 256)) / np.float32(255) - MEAN) / DEVIATION)
    return np.asarray(code / np.linalg.norm(code))


def track(video: Path, detector: Yolox, network: Network) -> tuple[Array, dict[int, Array]]:
    """The rows (frame, track, left, top, width, height), and the mean embedding of each track."""
    fps = sv.VideoInfo.from_video_path(str(video)).fps
    # The type checker may see a later supervision, which has no tracker.
    tracker = sv.ByteTrack(frame_rate=round(fps))  # type: ignore[attr-defined, unused-ignore]
    step = max(1, round(fps / CROPS_PER_SECOND))
    rows, codes = [], defaultdict(list)
    for number, frame in enumerate(sv.get_video_frames_generator(str(video)), 1):
        found = tracker.update_with_detections(detector.detect(frame))
        for corners, own in zip(found.xyxy, found.tracker_id, strict=True):
            rows.append([number, own, *corners[:2], *(corners[2:] - corners[:2])])
            is_due = number % step == 0 or own not in codes
            if is_due and (code := embed(network, frame, corners)) is not None:
                codes[own].append(code)
    means = {own: np.mean(all_codes, axis=0) for own, all_codes in codes.items()}
    return np.reshape(rows, (-1, 6)), means


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("videos", nargs="+", type=Path)
    parser.add_argument("--detector", type=Path, required=True)
    parser.add_argument("--network", type=Path, required=True)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument(
        "--distance",
        type=float,
        nargs="+",
        default=[0.15, 0.2, 0.25, 0.3, 0.35],
        help="cosine distances at which linkage stops; each gets a subfolder",
    )
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    detector, network = Yolox(arguments.detector), Network(arguments.network)
    cameras = {video.stem: track(video, detector, network) for video in arguments.videos}

    tracks = [(camera, own) for camera, (_, codes) in cameras.items() for own in codes]
    tree = linkage([cameras[camera][1][own] for camera, own in tracks], "average", "cosine")
    for distance in arguments.distance:
        person_of = dict(zip(tracks, fcluster(tree, distance, "distance"), strict=True))
        folder = arguments.output / str(distance)
        folder.mkdir(parents=True, exist_ok=True)
        for camera, (rows, _) in cameras.items():
            people = [person_of.get((camera, own), -1) for own in rows[:, 1]]
            table = np.column_stack([rows[:, 0], people, rows[:, 2:]])
            np.savetxt(folder / f"{camera}.txt", table, "%d,%d,%.2f,%.2f,%.2f,%.2f")
    print(f"{len(tracks)} tracks, in {time.process_time():.1f} s of processor time")


if __name__ == "__main__":
    main()
