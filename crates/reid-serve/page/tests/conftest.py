"""The page in Chromium, on the generated people of `reid demo`.

REID_COMMAND and REID_CHROMIUM are the paths of the two programs. The tests also need `ffmpeg`.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from operating import Operator
from playwright.sync_api import Browser, expect, sync_playwright
from sites import reid

# Only a test that fails waits so long.
PATIENCE_MS = 30_000


@pytest.fixture(scope="session", autouse=True)
def programs() -> None:
    for variable in ("REID_COMMAND", "REID_CHROMIUM"):
        if not os.environ.get(variable):
            pytest.skip(f"set {variable} to the program's path")
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        path = os.environ["REID_CHROMIUM"]
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="session")
def demo(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Has the videos in `film`, their result in `filmed`, and that of 200 people in `linked`."""
    folder = tmp_path_factory.mktemp("demo")
    reid("demo", "--out", folder)
    return folder


@pytest.fixture
def folder(demo: Path) -> Path:
    """A copy of the film's result that the test may change, as near to the videos."""
    return Path(shutil.copytree(demo / "filmed", tempfile.mkdtemp(dir=demo), dirs_exist_ok=True))


@pytest.fixture
def operator(browser: Browser) -> Iterator[Operator]:
    """Fails the test if the page logs an error, or asks anybody but its server."""
    # No site is in this zone, so a time in the browser's own would show.
    with browser.new_context(timezone_id="America/Lima") as context:
        context.set_default_timeout(PATIENCE_MS)
        operator = Operator(context)
        yield operator
    operator.stop_servers()
    assert operator.faults == []
