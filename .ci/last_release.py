"""Runs the programs of the last release's README, manual and examples against this checkout.

A program that has not changed since then is passed over, as the tests run it already. Call this
with the Python that has the package installed, and with the arguments of the `cargo test` whose
build it is to use.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "19bb1fd"

# These take minutes, or need benchmark images, so they are only compiled.
SLOW_EXAMPLES = {"camera_pairs", "compare_presets", "market_scale", "reproduce"}

# What the release's Python example asks for, where today's asks for other versions.
EXAMPLE_PACKAGES = ["supervision==0.30.9"]

# The other pages' commands name files that the reader brings.
SHELL_PAGE = "docs/command-line.md"


@dataclass(frozen=True)
class Upgrade:
    """A break: what users must change in a file, and the changelog's words that tell them."""

    file: str
    old: str
    new: str
    changelog: str


UPGRADES: list[Upgrade] = []


def run(*words: str | Path, cwd: Path) -> None:
    subprocess.run(words, cwd=cwd, check=True)


def check_out(release: Path) -> None:
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=release, check=True)
    changelog = " ".join((ROOT / "CHANGELOG.md").read_text().split())
    for upgrade in UPGRADES:
        path = release / upgrade.file
        if upgrade.changelog not in changelog or upgrade.old not in path.read_text():
            sys.exit(f"The changelog or the release's file lacks its part of {upgrade}")
        path.write_text(path.read_text().replace(upgrade.old, upgrade.new))


def libraries(cargo_arguments: list[str]) -> list[str]:
    """The compiler's arguments for what the programs may use."""
    command = ["cargo", "test", "--no-run", "--message-format=json", *cargo_arguments]
    paths: dict[str, Path] = {}
    for line in subprocess.check_output(command, cwd=ROOT).splitlines():
        message = json.loads(line)
        if message["reason"] == "compiler-artifact" and message["filenames"][0].endswith(".rlib"):
            paths[message["target"]["name"]] = Path(message["filenames"][0])
    externs = [f"--extern={name}={paths[name]}" for name in ("reid", "tempfile")]
    return ["--edition=2024", f"-Ldependency={paths['reid'].parent}", *externs]


def blocks(page: Path, language: str) -> list[str]:
    text = page.read_text() if page.exists() else ""
    return re.findall(f"^```{language}\\b.*?\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def changed_pages(release: Path, language: str) -> list[Path]:
    pages = [*release.glob("*.md"), *release.glob("docs/*.md"), *release.glob("crates/*/*.md")]
    return [
        page
        for page in pages
        if blocks(page, language) not in ([], blocks(ROOT / page.relative_to(release), language))
    ]


def has_changed(release: Path, path: Path) -> bool:
    files = [file for file in (path, *path.rglob("*")) if file.is_file()]
    pairs = [(file, ROOT / file.relative_to(release)) for file in files]
    return any(not now.exists() or now.read_bytes() != then.read_bytes() for then, now in pairs)


def run_rust(release: Path, arguments: list[str], work: Path) -> None:
    for page in changed_pages(release, "rust"):
        run("rustdoc", "--test", *arguments, page, cwd=work)
    for path in [*release.glob("examples/*.rs"), *release.glob("examples/*/")]:
        if has_changed(release, path):
            source = path / "main.rs" if path.is_dir() else path
            run("rustc", *arguments, source, "-o", "example", cwd=work)
            if path.stem not in SLOW_EXAMPLES:
                run(work / "example", cwd=work)
    library = ["--crate-type=lib", "--crate-name=telling_columns"]
    run("rustc", *arguments, *library, release / "downstream/src/lib.rs", cwd=work)
    test = ["--test", "--extern=telling_columns=libtelling_columns.rlib"]
    run("rustc", *arguments, *test, release / "downstream/tests/learner.rs", cwd=work)
    run(work / "learner", cwd=work)


def run_python(release: Path, work: Path) -> None:
    for page in changed_pages(release, "python"):
        program = "\n".join(blocks(page, "python"))
        run(sys.executable, "-c", program, cwd=Path(tempfile.mkdtemp(dir=work)))
    install = ["-m", "pip", "install", "--quiet", "--no-deps", "--target=packages"]
    run(sys.executable, *install, *EXAMPLE_PACKAGES, cwd=work)
    for example in release.glob("crates/reid-python/examples/*.py"):
        if has_changed(release, example):
            run("env", "PYTHONPATH=packages", sys.executable, example, cwd=work)


def run_shell(release: Path, work: Path) -> None:
    if release / SHELL_PAGE in changed_pages(release, "sh"):
        script = 'reid() { "$REID_COMMAND" "$@"; }\n' + "".join(blocks(release / SHELL_PAGE, "sh"))
        run("bash", "-e", "-c", script, cwd=work)


def main() -> None:
    os.environ.setdefault("REID_COMMAND", str(ROOT / "target/debug/reid"))
    with tempfile.TemporaryDirectory() as release_name, tempfile.TemporaryDirectory() as work_name:
        release, work = Path(release_name), Path(work_name)
        check_out(release)
        run_rust(release, libraries(sys.argv[1:]), work)
        run_python(release, work)
        run_shell(release, work)


if __name__ == "__main__":
    main()
