"""Links the people of two or more videos, tracked by supervision's ByteTrack.

    pip install "supervision<0.31" scipy      # later releases have no ByteTrack
    python link_videos.py site.model door.mp4 hall.mp4
    python link_videos.py                     # films a made-up site first, which needs ffmpeg

The videos must start together, and be named after the model's cameras. `detect` finds what differs
from the empty scene; put your own detector in its place.
"""

import csv
import heapq
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import supervision as sv
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

import reid

Frame = NDArray[np.uint8]


class Tracked(NamedTuple):
    seconds: float
    camera: str
    frame: Frame
    found: sv.Detections


def detect(frame: Frame, empty_scene: Frame) -> sv.Detections:
    differs = np.abs(frame.astype(np.int16) - empty_scene).max(axis=2) > 40
    regions = ndimage.find_objects(ndimage.label(differs)[0])
    corners = [(x.start, y.start, x.stop, y.stop) for y, x in regions if y.stop - y.start > 60]
    return sv.Detections(np.array(corners, float).reshape(-1, 4), confidence=np.ones(len(corners)))


def track(video: Path) -> Iterator[Tracked]:
    fps = sv.VideoInfo.from_video_path(str(video)).fps
    tracker = sv.ByteTrack(frame_rate=round(fps))
    frames = sv.get_video_frames_generator(str(video))
    empty_scene = next(frames)
    for number, frame in enumerate(frames, 1):
        found = tracker.update_with_detections(detect(frame, empty_scene))
        yield Tracked(number / fps, video.stem, frame, found)


def link(model: reid.Model, videos: list[Path]) -> list[reid.Answer]:
    linker, answers = reid.Linker(model), []
    for seconds, camera, frame, found in heapq.merge(*map(track, videos), key=lambda own: own[0]):
        # The result is each box's person for now, which you could draw on the frame.
        linker.update(camera, seconds, frame, found.xyxy, found.tracker_id, bgr=True)
        answers += linker.answers
    return [answer for answer in answers + linker.finish() if answer.is_final]


def film(folder: Path, travel_seconds: int, visitors: int = 6, fps: int = 5) -> list[Path]:
    """Two videos, in which the same drawn people walk past, one after another."""
    tracks = reid.write_demo_site(folder, people=3 * visitors, cameras=2, seed=1)
    crops: dict[str, dict[str, list[Frame]]] = {}
    with open(tracks) as rows, open(folder / "truth.csv") as names:
        for row, name in zip(csv.DictReader(rows), csv.DictReader(names), strict=True):
            crop = np.asarray(Image.open(folder / row["path"]))
            crops.setdefault(name["person"], {}).setdefault(row["camera"], []).append(crop)
    walkers = [own for own in crops.values() if len(own) == 2][:visitors]

    videos = [folder / "cam00.mp4", folder / "cam01.mp4"]
    for delay, video in zip((1, 1 + travel_seconds), videos, strict=True):
        frames = np.full(((delay + 6 * visitors) * fps, 144, 160, 3), (0, 255, 0), np.uint8)
        for number, walker in enumerate(walkers):
            for step in range(4 * fps):
                crop = walker[video.stem][step // fps]
                frames[(delay + 6 * number) * fps + step, 8:136, 4 * step : 4 * step + 48] = crop
        encode = f"ffmpeg -v error -f rawvideo -pix_fmt rgb24 -s 160x144 -r {fps} -i - -crf 0"
        subprocess.run([*encode.split(), video], input=frames.tobytes(), check=True)
    return videos


def main(arguments: list[str]) -> None:
    if arguments:
        answers = link(reid.Model.load(arguments[0]), [Path(video) for video in arguments[1:]])
    else:
        with tempfile.TemporaryDirectory() as folder:
            earlier_day = reid.write_demo_site(Path(folder, "earlier"), cameras=2)
            model = reid.train(earlier_day)
            travel_seconds = round(max(model.travel_times.values()))
            answers = link(model, film(Path(folder, "today"), travel_seconds))
    people = sorted({answer.person for answer in answers})
    for person in people:
        own = [f"{one.camera} at {one.start:.0f} s" for one in answers if one.person == person]
        print(f"person {person}:", ", ".join(own))
    print(f"{len(answers)} tracks are {len(people)} people")


if __name__ == "__main__":
    main(sys.argv[1:])
