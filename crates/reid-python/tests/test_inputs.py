"""Images, embeddings, names and times in the forms that Python programs have them."""

import time
import tracemalloc
from datetime import datetime, timezone

import numpy as np
import pytest
from PIL import Image

import reid


def test_every_form_of_an_image_gives_one_code(model, crops, rows):
    crop = crops[0]
    frame = np.zeros((300, 400, 3), np.uint8)
    frame[50:178, 60:108] = crop
    blue_first = frame[..., ::-1].copy()
    with_alpha = np.dstack([crop, crop[..., 0]])
    forms = [
        frame[50:178, 60:108],
        blue_first[50:178, 60:108, ::-1],
        np.frombuffer(crop.tobytes(), np.uint8).reshape(crop.shape),
        np.asfortranarray(crop),
        crop[::-1].copy()[::-1],
        crop.repeat(2, axis=1)[:, ::2],
        with_alpha,
        with_alpha[..., :3],
        Image.fromarray(crop),
        rows[0]["path"],
        str(rows[0]["path"]),
    ]
    expected = model.embed([crop])
    for form in forms:
        np.testing.assert_array_equal(model.embed([form]), expected)
        np.testing.assert_array_equal(model.embed(form), expected)
    for form in (blue_first[50:178, 60:108], crop[..., ::-1], Image.fromarray(crop)):
        np.testing.assert_array_equal(model.embed([form], bgr=True), expected)
    assert not np.allclose(model.embed([crop], bgr=True), expected)
    np.testing.assert_array_equal(model.embed(np.stack(crops[:3])), model.embed(iter(crops[:3])))
    gray = crop[..., 0]
    np.testing.assert_array_equal(model.embed([gray]), model.embed([np.dstack([gray] * 3)]))
    assert model.embed([]).shape == (0, model.code_dim)


def test_a_frame_is_borrowed(model):
    frame, linker = np.zeros((2160, 3840, 3), np.uint8), reid.Linker(model)
    tracemalloc.start()
    linker.update("cam00", 0, frame[10:, 10:, ::-1], [[0, 0, 48, 128]], [1], bgr=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < frame.nbytes / 100


@pytest.mark.parametrize(
    ("image", "kind", "advice"),
    [
        (np.zeros((128, 48, 3)), TypeError, "astype"),
        (np.zeros((3, 128, 48), np.uint8), ValueError, "transpose"),
        (np.zeros((0, 48, 3), np.uint8), ValueError, "empty"),
        (np.zeros(512, np.float32), TypeError, "embeddings"),
        (Image.new("F", (48, 128)), TypeError, "uint8"),
        (None, TypeError, "uint8"),
        ("absent.png", FileNotFoundError, "absent.png"),
    ],
)
def test_a_wrong_image_says_what_to_do(model, image, kind, advice):
    with pytest.raises(kind, match=advice) as raised:
        model.embed([image])
    assert isinstance(raised.value, reid.Error)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", ">f4"])
def test_embeddings_of_any_precision_and_order(dtype):
    model, rows = reid.Model.for_embeddings("mine", 3), np.arange(12).reshape(3, 4).T
    np.testing.assert_array_equal(model.embed(rows.astype(dtype)), rows)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: reid.Model.for_embeddings("mine", 3).embed([[1, 2]]), "2"),
        (lambda: reid.Model.for_embeddings("mine", 2).embed([[1, np.nan]]), "NaN"),
        (lambda: reid.train(np.eye(4), people=[1, 2]), "2 values for 4"),
        (lambda: reid.train(np.eye(4), preset="fast"), "no preset"),
        (lambda: reid.train(np.eye(4), learner="kisme"), "kissme"),
        (lambda: reid.train(np.eye(4), camera="door"), "no keyword `camera`"),
        (lambda: reid.train(np.eye(4), seed=-1), "seed"),
        (lambda: reid.train("people", cameras="door"), "in memory"),
        (lambda: reid.train([]), "some crops"),
        (lambda: reid.Model.load(__file__), "model"),
        (lambda: reid.Gallery(None), "needs a model"),
    ],
)
def test_bad_calls_name_their_cause(call, cause):
    with pytest.raises(reid.Error, match=cause):
        call()


def test_names_and_times_have_one_form():
    gallery = reid.Gallery(None, reid.Model.for_embeddings("mine", 1))
    moment = datetime(2026, 3, 1, 8, tzinfo=timezone.utc)
    times = [
        moment,
        moment.timestamp(),
        "2026-03-01T09:00:00+01:00",
        np.datetime64("2026-03-01T08"),
    ]
    gallery.add_all(range(4), np.eye(4, 1), person=[7, 7.0, "7", np.int32(7)], time=times)
    assert {(item.person, item.time) for item in gallery.items()} == {("7", moment.timestamp())}


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be set here")
def test_a_datetime_without_a_zone_is_utc_wherever_it_runs(monkeypatch):
    gallery = reid.Gallery(None, reid.Model.for_embeddings("mine", 1))
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EAST-9")
        time.tzset()
        gallery.add_all([0], np.eye(1), time=datetime.fromisoformat("1970-01-02T00:00"))
    time.tzset()
    assert [item.time for item in gallery.items()] == [86_400]


def test_a_warning_points_at_the_caller(model, crops):
    with pytest.warns(reid.ReidWarning, match="`roof`") as warnings:
        model.embed(crops[:1], camera="roof")
    assert warnings[0].filename == __file__


def test_cmc_equals_a_plain_loop():
    random = np.random.default_rng(0)
    distances = random.random((30, 200))
    people, cameras = random.integers(-1, 12, 200), random.integers(0, 3, 200)
    query_people, query_cameras = random.integers(0, 12, 30), random.integers(0, 3, 30)
    firsts, precisions = [], []
    for row, person, camera in zip(distances, query_people, query_cameras, strict=True):
        counts = (people != -1) & ~((people == person) & (cameras == camera))
        places = np.flatnonzero(people[counts][np.argsort(row[counts])] == person)
        firsts.append(places[0])
        precisions.append(np.mean(np.arange(1, len(places) + 1) / (places + 1)))
    rates, mean_precision = reid.cmc(distances, query_people, people, query_cameras, cameras)
    assert rates[:20] == pytest.approx([np.mean(np.array(firsts) <= rank) for rank in range(20)])
    assert mean_precision == pytest.approx(np.mean(precisions))


def test_embeddings_of_very_different_lengths_get_a_warning_unless_they_are_scaled():
    random = np.random.default_rng(0)
    rows = random.normal(size=(40, 16)).repeat(2, axis=0) + 0.3 * random.normal(size=(80, 16))
    rows *= random.uniform(1, 5, size=(80, 1))
    labels = {"people": np.arange(80) // 2, "cameras": np.arange(80) % 2}
    with pytest.warns(reid.ReidWarning, match="vary widely"):
        reid.train(rows, **labels)
    for is_scaled in (False, True):
        result = reid.evaluate(rows, unit_length=is_scaled, trials=1, **labels)
        assert any("vary widely" in text for text in result["warnings"]) != is_scaled
