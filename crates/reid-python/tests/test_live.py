"""Linking while the cameras run."""

import os
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import supervision as sv

import reid

XYXY = np.array([[0, 0, 48, 128], [48, 0, 96, 128], [96, 0, 144, 128]], np.float32)


@pytest.fixture
def frame(crops):
    """Three people side by side, with blue first."""
    return np.ascontiguousarray(np.hstack([crops[0], crops[200], crops[400]])[..., ::-1])


class Tensor:
    """Like one on a GPU, it is no array until it is moved."""

    def __init__(self, values):
        self.values = np.array(values)

    def cpu(self):
        return self.values


def ultralytics(frame, ids):
    parts = {"xyxy": XYXY, "conf": [0.9] * 3, "cls": [0.0, 2.0, 0.0]}
    boxes = SimpleNamespace(id=ids and Tensor(ids), **{k: Tensor(v) for k, v in parts.items()})
    return SimpleNamespace(orig_img=frame, boxes=boxes, names={0: "person", 2: "car"})


def linked(model, *arguments, **options):
    gallery = reid.Gallery(None, model)
    linker = reid.Linker(gallery=gallery)
    people = linker.update("cam00", 0, *arguments, **options).tolist()
    linker.finish()
    return people, gallery


def test_supervision_and_ultralytics_give_what_arrays_do(model, frame, crops):
    names = np.array(["person", "car", "person"])
    found = sv.Detections(XYXY, tracker_id=np.array([4, 5, 6]), data={"class_name": names})
    with pytest.warns(match="'car' are left out"):
        results = [
            linked(model, frame[..., ::-1].copy(), XYXY, [4, -1, 6], bgr=False),
            linked(model, frame, found, bgr=True),
            linked(model, [ultralytics(frame, [4.0, 5.0, 6.0])]),
        ]
    for people, gallery in results:
        assert people == [1, -1, 2]
        assert [visit.track for visit in gallery.visits()] == ["4", "6"]
    nearest = [gallery.search(crops[0], 1, camera="cam00")[0].distance for _, gallery in results]
    assert len(set(nearest)) == 1


@pytest.mark.filterwarnings("ignore")
def test_a_frame_without_tracks_has_nobody(model, frame):
    linker = reid.Linker(model)
    assert linker.update("cam00", 0, frame, sv.Detections.empty(), bgr=True).size == 0
    assert linker.update("cam00", 1, frame, np.empty((0, 4)), None, bgr=True).size == 0
    assert linker.update("cam00", 2, ultralytics(frame, None)).tolist() == [-1] * 3


def test_the_caller_says_which_color_comes_first(model, frame):
    with pytest.raises(reid.InputError, match="bgr=True"):
        reid.Linker(model).update("cam00", 0, frame, XYXY, [1, 2, 3])


def test_one_name_is_one_person():
    linker = reid.Linker(reid.Model.for_embeddings("mine", 2))
    for number, looks in enumerate(np.eye(2)):
        linker.update_with("door", 60 * number, [looks], [number])
    linker.finish()
    for person in (2, 1):
        linker.name_person(person, "ann")
    assert linker.merges == [reid.Merge(2, 1)] and linker.name_of(1) == "ann"


@pytest.mark.filterwarnings("ignore")
def test_the_example_counts_the_people_of_a_real_video(capsys):
    pytest.importorskip("trackers")
    data = Path(os.environ.get("REID_DATA") or pytest.skip("needs REID_DATA"))
    [video] = (data / "sites/stadtmitte").glob("*.mp4")
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples/link_videos.py"))
    example["main"](str(data / "yolox_nano.onnx"), str(video))
    # Ten people pass, of whom some are too small or too hidden for this tracker.
    assert 6 <= int(capsys.readouterr().out.split()[-2]) <= 11
