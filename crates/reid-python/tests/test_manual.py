"""The manual's Python programs run as they are printed, each page's in order."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PAGES = ["*.md", "docs/*.md", "examples/*.md", "benches/*/*.md", "crates/*/*.md"]


def program_of(page: Path) -> str:
    blocks = re.findall("^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return "\n".join(blocks)


def provide_videos(folder: Path) -> None:
    data = Path(os.environ.get("REID_DATA") or pytest.skip("needs REID_DATA"))
    ffmpeg = shutil.which("ffmpeg") or pytest.skip("needs ffmpeg")
    shutil.copy(data / "yolox_nano.onnx", folder)
    for name, start in ("door.mp4", "0"), ("hall.mp4", "4"):
        cut = ["-ss", start, "-i", str(data / "sites/stadtmitte/view.mp4"), "-t", "2"]
        subprocess.run([ffmpeg, *cut, "-preset", "ultrafast", folder / name], check=True)


@pytest.mark.parametrize(
    "page",
    [page for pattern in PAGES for page in sorted(ROOT.glob(pattern)) if program_of(page)],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_python(page: Path, tmp_path: Path) -> None:
    program = program_of(page)
    if "detector=" in program:
        provide_videos(tmp_path)
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
