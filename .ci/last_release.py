"""Runs the programs of the last release's README, manual and examples against this checkout.

Call this with the Python that has the package installed. REID_COMMAND is the path of `reid`, and
REID_BUILD_MESSAGES that of the JSON which cargo printed when it built the workspace and its tests.
"""

import json
import os
import re
import shlex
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

# Its Python exports a network from PyTorch, and does not use reid.
EXPORT_PAGE = "docs/networks.md"

# The other pages' commands name files that the reader brings, so they are only parsed.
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


def libraries() -> list[str]:
    """The compiler's arguments for what the programs may use."""
    paths: dict[str, Path] = {}
    for line in Path(os.environ["REID_BUILD_MESSAGES"]).read_text().splitlines():
        message = json.loads(line)
        if message["reason"] == "compiler-artifact" and message["filenames"][0].endswith(".rlib"):
            paths[message["target"]["name"]] = Path(message["filenames"][0])
    externs = [f"--extern={name}={paths[name]}" for name in ("reid", "tempfile")]
    return ["--edition=2024", f"-Ldependency={paths['tempfile'].parent}", *externs]


def blocks(page: Path, language: str) -> list[str]:
    return re.findall(
        f"^```{language}\\b.*?\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE
    )


def pages_with(release: Path, language: str) -> list[Path]:
    pages = [*release.glob("*.md"), *release.glob("docs/*.md"), *release.glob("crates/*/*.md")]
    return [page for page in sorted(pages) if blocks(page, language)]


def has_changed(release: Path, path: Path) -> bool:
    """If an example has not, the other checks have built and run it already."""
    files = [file for file in (path, *path.rglob("*")) if file.is_file()]
    pairs = [(file, ROOT / file.relative_to(release)) for file in files]
    return any(not now.exists() or now.read_bytes() != then.read_bytes() for then, now in pairs)


def run_rust(release: Path, arguments: list[str], work: Path) -> None:
    # As one page, the snippets become one program.
    manual = work / "manual.md"
    manual.write_text("\n".join(page.read_text() for page in pages_with(release, "rust")))
    run("rustdoc", "--test", *arguments, manual, cwd=work)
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
    for page in pages_with(release, "python"):
        if page != release / EXPORT_PAGE:
            program = "\n".join(blocks(page, "python"))
            run(sys.executable, "-c", program, cwd=Path(tempfile.mkdtemp(dir=work)))
    install = ["-m", "pip", "install", "--quiet", "--no-deps", "--target=packages"]
    run(sys.executable, *install, *EXAMPLE_PACKAGES, cwd=work)
    for example in release.glob("crates/reid-python/examples/*.py"):
        if has_changed(release, example):
            run("env", "PYTHONPATH=packages", sys.executable, example, cwd=work)


def run_shell(release: Path, work: Path) -> None:
    for page in pages_with(release, "sh"):
        for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
            if line.startswith("reid "):
                # An unknown word is refused before `--help` is reached.
                words = [
                    os.environ["REID_COMMAND"],
                    *shlex.split(line, comments=True)[1:],
                    "--help",
                ]
                subprocess.run(words, stdout=subprocess.DEVNULL, check=True)
    script = 'reid() { "$REID_COMMAND" "$@"; }\n' + "".join(blocks(release / SHELL_PAGE, "sh"))
    run("bash", "-e", "-c", script, cwd=work)


def main() -> None:
    with tempfile.TemporaryDirectory() as release_name, tempfile.TemporaryDirectory() as work_name:
        release, work = Path(release_name), Path(work_name)
        check_out(release)
        run_rust(release, libraries(), work)
        run_python(release, work)
        run_shell(release, work)


if __name__ == "__main__":
    main()
