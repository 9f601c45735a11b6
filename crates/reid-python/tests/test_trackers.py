"""What supervision's sinks write is read as it is."""

import numpy as np
import pytest
import supervision as sv
from PIL import Image


@pytest.mark.parametrize(
    ("sink", "name"), [(sv.CSVSink, "tracks.csv"), (sv.JSONSink, "tracks.json")]
)
def test_a_sinks_file_gives_the_rows_of_a_motchallenge_file(command, crops, tmp_path, sink, name):
    (tmp_path / "frames").mkdir()
    expected = []
    with sink(str(tmp_path / name)) as tracks:
        for index in range(30):
            frame = np.full((128, 360, 3), 90, np.uint8)
            lefts = [3 * index, 250 + index]
            for left, crop in zip(lefts, [crops[0], crops[-1]], strict=True):
                frame[:, left : left + 48] = crop[..., :3]
            Image.fromarray(frame).save(tmp_path / f"frames/{index + 1}.png")
            boxes = [[left, 0, left + 48, 128] for left in lefts] + [[150, 90, 230, 120]]
            found = sv.Detections(
                xyxy=np.array(boxes, np.float32),
                confidence=np.full(3, 0.9, np.float32),
                class_id=np.array([0, 0, 2]),
                tracker_id=np.array([4, 5, 6]),
                data={"class_name": np.array(["person", "person", "car"])},
            )
            # With nobody in the first frame, only the column's name says that frames count from 0.
            tracks.append(found if index else sv.Detections.empty(), {"frame_index": index})
            for person, (left, top, right, bottom) in zip([1, 2, -1], boxes, strict=True):
                row = [index + 1, person, left, top, right - left, bottom - top, 0.9, -1, -1, -1]
                expected += [row] if index else []
    (tmp_path / "site.csv").write_text(f"camera,tracks,frames,fps\ndoor,{name},frames,5\n")
    command("link", "site.csv", "--preset", "fast", "-o", "out")
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "out/door.txt", delimiter=","), expected)
