"""Times reid beside its Python peers, checks that the answers agree, and prints Markdown tables.

This file needs only the standard library. It installs the peers, builds the Rust side, and
hands over to `report.py`. It runs on Linux.
"""

import argparse
import json
import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
ROWS = (
    *("dense", "lomo-plain", "gog", "forstner", "lmnn", "itml", "eiml"),
    *("search-1", "search-100", "scoring", "threads", "reranking", "growth", "limits"),
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--rows", nargs="+", choices=ROWS, default=ROWS, metavar="ROW", help=", ".join(ROWS))
    add("--reference", type=Path, help="the folder of the NumPy peers, features.py and metrics.py")
    add("--viper", type=Path, help="VIPeR's folder; without it, people are drawn")
    add("--runs", type=int, default=5, help="runs of each side (default: 5)")
    add("--env", type=Path, help="an environment that has the peers; without it, one is made")
    add("--program", type=Path, help="the built Rust side; without it, cargo builds it")
    add("--no-avx2", action="store_true", help="leave out the runs with AVX-512 hidden")
    add("--cpu-time", action="store_true", help="count processor time, for a busy machine")
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    needed = [arguments.viper, arguments.program, arguments.env and arguments.env / "bin/python"]
    if arguments.reference:
        needed += [arguments.reference / name for name in ("features.py", "metrics.py")]
    for path in needed:
        if path and not path.exists():
            parser.error(f"{path} does not exist")
    return arguments


def install_peers() -> Path:
    folder = HERE / ".venv"
    if not (folder / "bin/pip").exists():
        venv.create(folder, with_pip=True)
    pip = [str(folder / "bin/pip"), "install", "--quiet", "-r", str(HERE / "requirements.txt")]
    subprocess.run(pip, check=True, stdout=sys.stderr)
    return folder


def build_program(*flags: str) -> Path:
    cargo = "cargo bench -p reid-workspace --bench peers --no-run"
    cargo += " --message-format=json-render-diagnostics"
    command = [*cargo.split(), *flags]
    built = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True)
    programs = (json.loads(line).get("executable") for line in built.stdout.splitlines())
    return Path(next(path for path in programs if path and Path(path).name.startswith("peers")))


def main() -> None:
    arguments = parse_arguments()
    python = (arguments.env or install_peers()) / "bin/python"
    program = arguments.program or build_program()
    command = [str(python), str(HERE / "report.py"), *sys.argv[1:], "--program", str(program)]
    # Libraries read these as they load, so they are set before the interpreter starts.
    one_thread = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
    os.execve(python, command, {**os.environ, **one_thread, "PYTHONDONTWRITEBYTECODE": "1"})


if __name__ == "__main__":
    main()
