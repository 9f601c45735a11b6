import csv
import json
import os
import subprocess

import numpy as np
import pytest
from PIL import Image

import reid


@pytest.fixture(scope="session")
def manifest(tmp_path_factory):
    return reid.write_demo_site(tmp_path_factory.mktemp("site"), people=100)


@pytest.fixture(scope="session")
def rows(manifest):
    with open(manifest) as tracks, open(manifest.with_name("truth.csv")) as truth:
        joined = zip(csv.DictReader(tracks), csv.DictReader(truth), strict=True)
        return [row | name | {"path": manifest.parent / row["path"]} for row, name in joined]


@pytest.fixture(scope="session")
def crops(rows):
    return [np.asarray(Image.open(row["path"])) for row in rows]


@pytest.fixture(scope="session")
def model(manifest):
    return reid.train(manifest, preset="fast")


@pytest.fixture
def command(tmp_path):
    """Runs `reid` in the test's folder, and gives its JSON if it printed some."""
    program = os.environ.get("REID_COMMAND") or pytest.skip("set REID_COMMAND to the reid program")

    def run(*words):
        done = subprocess.run(
            [program, *map(str, words)], cwd=tmp_path, capture_output=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) if "--json" in words else None

    return run
