"""Python and the command agree, and open each other's files."""

from datetime import timedelta

import numpy as np
import pytest

import reid


def test_models_and_codes(command, manifest, model, rows, crops, tmp_path):
    command("train", manifest, "--preset", "fast", "-o", "theirs")
    assert reid.Model.load(tmp_path / "theirs").fingerprint == model.fingerprint
    model.save(tmp_path / "ours")
    command("embed", "ours", manifest, "-o", "codes.npy")
    codes = model.embed(crops, camera=[row["camera"] for row in rows])
    np.testing.assert_allclose(codes, np.load(tmp_path / "codes.npy"), atol=1e-5)


def test_hits(command, manifest, model, rows, crops, tmp_path):
    model.save(tmp_path / "model")
    command("index", "theirs", manifest, "--model", "model")
    labels = {name: [row[name] for row in rows] for name in ("camera", "track", "time")}
    with reid.Gallery(tmp_path / "ours", model) as gallery:
        gallery.add_all([str(row["path"]) for row in rows], crops, **labels)
    flags = ["--camera", "cam00", "--at", 50, "--exclude-camera", "cam00", "--group", "--json"]
    theirs = command("search", "ours", rows[0]["path"], *flags)["hits"]
    ours = reid.Gallery(tmp_path / "theirs").search(
        crops[0], camera="cam00", at=50, exclude_camera="cam00", group=True
    )
    assert [(hit.key, hit.track, hit.time) for hit in ours] == [
        (hit["key"], hit["track"], hit["time"]) for hit in theirs
    ]
    assert [hit.distance for hit in ours] == pytest.approx(
        [hit["distance"] for hit in theirs], abs=1e-4
    )


def test_people(command, manifest, tmp_path):
    result = command("link", manifest, "--preset", "fast", "-o", "theirs", "--json")
    links = reid.link(manifest, preset="fast")
    assert (links.track_count, links.person_count) == (result["tracks"], result["people"])
    assert links.count_range == (result["fewest_people"], result["most_people"])
    assert links.unassigned_track_count == result["unassigned_tracks"]
    assert links.findings == result["findings"]
    links.save(tmp_path / "ours")
    for name in ("people.csv", "visits.csv", "site.model"):
        assert (tmp_path / "ours" / name).read_bytes() == (tmp_path / "theirs" / name).read_bytes()


def test_stated_travel_times(command, manifest, tmp_path):
    command("link", manifest, "--preset", "fast", "--travel", "cam00", "cam01", 10, 60, "-o", "out")
    travel = {("cam01", "cam00"): (10, timedelta(minutes=1))}
    reid.link(manifest, preset="fast", travel=travel).model.save(tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "out/site.model").read_bytes()
    assert command("info", "ours", "--json")["travel_times"][0]["stated"]


def test_evaluation(command, rows, tmp_path):
    lines = [f"{row['path']},{row['person']},{row['camera']}\n" for row in rows[::4]]
    (tmp_path / "people.csv").write_text("path,person,camera\n" + "".join(lines))
    theirs = command(
        "eval", "people.csv", "--preset", "thesis", "--trials", 2, "--seed", 3, "--json"
    )
    ours = reid.evaluate(tmp_path / "people.csv", preset="thesis", trials=2, seed=3)
    for result in theirs["results"] + ours["results"]:
        del result["train_seconds"]
    assert ours == theirs
