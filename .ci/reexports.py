"""Fails if a name that a released crate exported, its own or another crate's, is gone."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def exported(index: dict[str, Any], module: int, path: str) -> Iterator[str]:
    for number in index[str(module)]["inner"]["module"]["items"]:
        item = index[str(number)]
        if item["visibility"] != "public":
            continue
        if use := item["inner"].get("use"):
            yield f"{path}::{use['source']}::*" if use["is_glob"] else f"{path}::{use['name']}"
        else:
            yield f"{path}::{item['name']}"
        if "module" in item["inner"]:
            yield from exported(index, number, f"{path}::{item['name']}")


def names(rustdoc: Path) -> set[str]:
    crate = json.loads(rustdoc.read_bytes())
    return set(exported(crate["index"], crate["root"], rustdoc.stem))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=Path, help="the release's rustdoc JSON")
    parser.add_argument("current", type=Path, help="today's")
    arguments = parser.parse_args()
    if lost := names(arguments.released) - names(arguments.current):
        sys.exit(f"No longer exported: {', '.join(sorted(lost))}")


if __name__ == "__main__":
    main()
