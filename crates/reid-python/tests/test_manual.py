"""The manual's programs and commands run as they are printed."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


def blocks(page, language):
    text = (ROOT / page).read_text()
    found = re.findall(f"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert found
    return "\n".join(found)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "crates/reid-python/README.md"])
def test_python(page, tmp_path):
    subprocess.run([sys.executable, "-c", blocks(page, "python")], cwd=tmp_path, check=True)


@pytest.mark.usefixtures("command")
def test_the_command_line(tmp_path):
    script = 'reid() { "$REID_COMMAND" "$@"; }\n' + blocks("docs/command-line.md", "sh")
    subprocess.run(["bash", "-e", "-c", script], cwd=tmp_path, check=True)
