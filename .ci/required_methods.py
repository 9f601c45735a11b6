"""Fails if a trait that others can implement has gained a method without a default body.

cargo-semver-checks lets that pass for the traits of `reid-core`. It takes two of rustdoc's JSON files.
"""

import json
import sys
from pathlib import Path


def required_methods(path: str) -> dict[str, set[str]]:
    index = json.loads(Path(path).read_text())["index"]
    required = {}
    for item in index.values():
        trait = item["inner"].get("trait")
        if not trait or item["visibility"] != "public" or "Sealed" in str(trait["bounds"]):
            continue
        members = [index[str(number)] for number in trait["items"]]
        methods = [own for own in members if "function" in own["inner"]]
        bare = [own for own in methods if not own["inner"]["function"]["has_body"]]
        required[item["name"]] = {own["name"] for own in bare}
    return required


released, current = map(required_methods, sys.argv[1:])
added = [
    f"{trait}::{method}"
    for trait in released.keys() & current.keys()
    for method in current[trait] - released[trait]
]
if added:
    sys.exit("Newly required: " + ", ".join(sorted(added)))
