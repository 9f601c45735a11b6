"""Threads, signals, pickling and forks."""

import importlib.util
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import reid

TINY = Path(__file__).parents[3] / "tests/compatibility/v2/tiny.onnx"


def test_python_runs_beside_a_long_call(manifest, model, crops):
    """No callback wakes this thread, so it only gets on if the other has let go of the GIL."""
    training = threading.Thread(target=reid.train, args=[manifest])
    training.start()
    calls = 0
    while training.is_alive():
        model.embed(crops[:1])
        calls += 1
    assert calls > 20


def test_ctrl_c_stops_a_long_call(manifest):
    # A job that a shell starts in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    stages = []

    def interrupt_once(stage, done, total):
        if not stages:
            threading.Timer(0, os.kill, [os.getpid(), signal.SIGINT]).start()
        stages.append(stage)

    with pytest.raises(KeyboardInterrupt):
        reid.link(manifest, preset="accurate", progress=interrupt_once)
    assert "linking" not in stages


def test_a_callback_hears_progress_may_call_reid_and_may_raise(manifest, model, crops):
    heard = []
    reid.link(manifest, model, progress=lambda *news: heard.append((news, model.embed(crops[:1]))))
    assert {"embedding", "linking"} <= {stage for (stage, _, _), _ in heard}
    assert all(done <= total for (_, done, total), _ in heard)
    with pytest.raises(ZeroDivisionError):
        reid.train(manifest, progress=lambda *_: 1 / 0)


def test_a_model_pickles(model, crops):
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.embed(crops[:2]), model.embed(crops[:2]))
    assert copy.travel_times == model.travel_times != {} and repr(copy) == repr(model)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("store", ["file", "server"])
def test_a_forked_child_works_and_leaves_its_parent_whole(store, rows, crops, tmp_path):
    location = tmp_path / "gallery"
    if store == "server":
        server = os.environ.get("REID_POSTGRES_URL") or pytest.skip("set REID_POSTGRES_URL")
        location = f"{server}{'&' if '?' in server else '?'}gallery=forked_{os.getpid()}"
    people = [row["person"] for row in rows[:40]]
    model = reid.train(crops[:40], people=people, network=TINY, learner="euclidean")
    gallery, codes = reid.Gallery(location, model), model.embed(crops[:64])
    gallery.add("parent", crops[0])

    def work():
        np.testing.assert_array_equal(model.embed(crops[:64]), codes)
        np.testing.assert_allclose(
            pickle.loads(pickle.dumps(model)).embed(crops[:64]), codes, atol=1e-5
        )
        gallery.add("child", crops[1])
        gallery.close()

    child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    child.start()
    child.join(30)
    assert child.exitcode == 0
    assert [hit.key for hit in gallery.search(crops[1])] == ["child", "parent"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("engine", ["", "built-in"])
def test_the_interpreters_own_onnx_runtime_is_used_without_telemetry(engine, tmp_path):
    if not importlib.util.find_spec("onnxruntime"):
        pytest.skip("needs onnxruntime")
    model = str(TINY.with_name("network.model"))
    program = f"import reid; print(reid.Model.load({model!r}).engine)"
    program += "; print(open('/proc/self/maps').read())"
    # With no PATH, there is no other interpreter to ask.
    environment = {"REID_ENGINE": engine, "HOME": str(tmp_path), "PATH": ""}
    environment["PYTHONPATH"] = os.environ.get("PYTHONPATH", "")
    loaded = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert ("onnxruntime/capi" in loaded) == (engine == "")
    assert loaded.startswith("the built-in engine" if engine else "ONNX Runtime")
    # Telemetry would keep its events and an identifier there.
    assert not list(tmp_path.iterdir())
