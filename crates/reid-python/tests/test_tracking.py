"""Tracking apart from linking, on one machine and on a cluster."""

import os
import runpy
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import reid

CAMERAS = ("door", "hall")
COATS = ((200, 30, 30), (30, 30, 200), (220, 220, 40))


@pytest.fixture
def sites(tmp_path):
    """A site file for each camera, past which three people walk in turn."""
    noise = np.random.default_rng(0)
    for start, camera in enumerate(CAMERAS):
        (tmp_path / camera).mkdir()
        rows = []
        for frame in range(30):
            person, left = frame // 10, 10 * (frame % 10)
            pixels = noise.integers(100, 110, (96, 128, 3), np.uint8)
            pixels[10:80, left : left + 24] = COATS[person] + noise.integers(0, 30, (70, 24, 3))
            Image.fromarray(pixels).save(tmp_path / camera / f"{frame + 1:02}.png")
            rows.append(f"{frame + 1},{person},{left},10,24,70\n")
        (tmp_path / f"{camera}.txt").write_text("".join(rows))
        site = f"camera,tracks,frames,fps,start\n{camera},{camera}.txt,{camera},5,{10 * start}\n"
        (tmp_path / f"{camera}.csv").write_text(site)
    return [tmp_path / f"{camera}.csv" for camera in CAMERAS]


def linked_at_once(sites):
    header, *rows = (line for site in sites for line in site.read_text().splitlines(True))
    whole = sites[0].with_name("site.csv")
    whole.write_text(header + "".join(row for row in rows if row != header))
    return reid.link(whole)


def test_folders_link_as_their_site_does_and_need_no_frames(sites, tmp_path):
    expected = linked_at_once(sites)
    folders = [reid.track(site, tmp_path / "tracked" / site.stem) for site in sites]
    for camera in CAMERAS:
        shutil.rmtree(tmp_path / camera)
    links = reid.link(folders, output=tmp_path / "out")
    assert links.legs == expected.legs
    assert len(links.legs) == 6
    written = np.loadtxt(tmp_path / "out/hall.txt", delimiter=",")
    assert written[:, 1].tolist() == links.people[30:].tolist()
    assert reid.link(tmp_path / "out").legs == expected.legs


def test_a_video_asks_for_a_detector(tmp_path):
    (tmp_path / "door.mp4").touch()
    with pytest.raises(reid.InputError, match="needs a detector"):
        reid.link([tmp_path / "door.mp4"])


def test_the_cluster_example_outlives_a_killed_worker(sites, tmp_path):
    distributed = pytest.importorskip("distributed")
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples/track_on_dask.py"))
    marker = tmp_path / "killed"

    def kill_the_first_to_track():
        def die(*_):
            try:
                marker.touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)

        track = reid.track
        reid._tracking.track = lambda *words, **options: track(*words, progress=die, **options)

    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, distributed.Client(cluster) as client:
        client.run(kill_the_first_to_track)
        links = example["link"](client, sites, None, tmp_path / "out")
    assert marker.exists()
    assert links.legs == linked_at_once(sites).legs
