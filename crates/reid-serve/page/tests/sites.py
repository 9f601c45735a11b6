"""Sites on disk, and the command that makes and serves them."""

import csv
import json
import os
import subprocess
from pathlib import Path
from typing import Any

Row = dict[str, str]


def reid(*words: str | Path) -> str:
    command = [os.environ["REID_COMMAND"], *words]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def counts(site: Path, *options: str) -> dict[str, Any]:
    """What the command counts, which the page must agree with."""
    figures: dict[str, Any] = json.loads(reid("counts", site, "--json", *options))
    return figures


def rows(path: Path) -> list[Row]:
    if not path.exists():
        return []
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def journeys(folder: Path) -> dict[str, list[Row]]:
    """The rows of visits.csv, by person."""
    found: dict[str, list[Row]] = {}
    for visit in rows(folder / "visits.csv"):
        found.setdefault(visit["person"], []).append(visit)
    return found


def frame_rate(demo: Path) -> float:
    return float(rows(demo / "film/site.csv")[0]["fps"])


def boxes(folder: Path, camera: str) -> dict[int, dict[str, list[float]]]:
    """Each person's box, by frame."""
    found: dict[int, dict[str, list[float]]] = {}
    with (folder / f"{camera}.txt").open() as file:
        for frame, person, *numbers in csv.reader(file):
            if person != "-1":
                found.setdefault(int(frame), {})[person] = list(map(float, numbers[:4]))
    return found


def seconds(visit: Row) -> float:
    return float(visit["end"]) - float(visit["start"])


def tracks(some: list[Row]) -> set[tuple[str, str]]:
    return {(row["camera"], row["track"]) for row in some}


def write_dated_site(film: Path, start: str) -> Path:
    """A site file for the film's recordings as if they began at `start`."""
    path = film / f"{start[:10]}.csv"
    recordings = [row | {"start": start} for row in rows(film / "site.csv")]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(recordings[0]))
        writer.writeheader()
        writer.writerows(recordings)
    return path


class Server:
    def __init__(self, site: Path, *options: str) -> None:
        command = [os.environ["REID_COMMAND"], "serve", str(site), *options]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert self._process.stdout
        with self._process.stdout as output:
            self.url = output.readline().strip()
        assert self.url.startswith("http://127.0.0.1:")

    def stop(self) -> None:
        """Returns once all files of the site show all changes."""
        self._process.terminate()
        self._process.wait()
