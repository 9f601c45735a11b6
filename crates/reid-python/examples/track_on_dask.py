"""Tracks recordings on the workers of a Dask cluster, and links them here.

    pip install "dask[distributed]"
    python track_on_dask.py door.mp4 hall.mp4 --detector yolox_nano.onnx -o people

Each source is a video, or a site file with some of the recordings. Without --scheduler, the workers
are processes on this machine. Otherwise all machines must see the files under the same paths.

Dask gives the task of a worker that dies to another. A recording is saved whole or not at all, so
the second try skips those that the first had finished.
"""

import argparse
from pathlib import Path

from dask.distributed import Client

import reid


def link(client: Client, sources: list[Path], detector: Path | None, output: Path) -> reid.Links:
    tasks = [
        client.submit(reid.track, source, output / "tracked" / str(number), detector=detector)
        for number, source in enumerate(sources)
    ]
    return reid.link(client.gather(tasks), output=output)


def main() -> None:
    def whole(text: str) -> Path:
        return Path(text).absolute()

    parser = argparse.ArgumentParser()
    parser.add_argument("sources", nargs="+", type=whole)
    parser.add_argument("--detector", type=whole)
    parser.add_argument("--scheduler", help="such as tcp://scheduler:8786")
    parser.add_argument("-o", "--output", type=whole, required=True)
    arguments = parser.parse_args()
    with Client(arguments.scheduler) as client:
        links = link(client, arguments.sources, arguments.detector, arguments.output)
    print(f"{links.track_count} tracks are {links.person_count} people")


if __name__ == "__main__":
    main()
