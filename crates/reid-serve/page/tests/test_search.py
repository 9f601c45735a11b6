import re
import subprocess
import zipfile
from pathlib import Path

from operating import Operator, button, downloaded, drag, fill_in, title, toast
from playwright.sync_api import Locator, Page, expect
from sites import boxes

DROP = """bytes => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "dropped"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def hits(page: Page) -> Locator:
    return page.get_by_role("list", name="Hits").get_by_role("listitem")


def addresses(page: Page) -> list[str]:
    return [str(link.get_attribute("href")) for link in hits(page).get_by_role("link").all()]


def somebody_alone(folder: Path) -> tuple[int, str, list[int]]:
    """The frame, person and box of whoever is seen largest while alone in the first camera."""
    frames = boxes(folder, "cam00").items()
    alone = [(frame, *own.popitem()) for frame, own in frames if len(own) == 1]
    frame, person, box = max(alone, key=lambda own: own[2][2] * own[2][3])
    return frame, person, [round(side) for side in box]


def write_frame(demo: Path, frame: int, path: Path, *filters: str) -> Path:
    chain = ",".join([f"select=eq(n\\,{frame - 1})", *filters])
    source = ["ffmpeg", "-v", "error", "-i", str(demo / "film/cam00.mp4")]
    subprocess.run([*source, "-vf", chain, "-frames:v", "1", path], check=True)
    return path


def test_a_dropped_crop_is_found_and_marks_rank_again(
    operator: Operator, demo: Path, folder: Path, tmp_path: Path
) -> None:
    frame, person, (left, top, width, height) = somebody_alone(folder)
    crop = write_frame(demo, frame, tmp_path / "crop.png", f"crop={width}:{height}:{left}:{top}")
    page = operator.open(folder, "search")
    page.evaluate(DROP, list(b"no picture"))
    expect(toast(page)).to_contain_text("not a picture")
    page.evaluate(DROP, list(crop.read_bytes()))
    expect(hits(page).first.locator("strong")).to_have_text(f"Person {person}")

    first_ranking = addresses(page)
    button(hits(page).nth(0), "Unlike").click()
    button(hits(page).nth(5), "Like").click()
    # Marks survive a look at a hit.
    hits(page).first.get_by_role("link").click()
    expect(title(page)).to_have_text(f"Person {person}")
    page.go_back()
    button(page, "Rank again").click()
    expect(hits(page).first.get_by_role("link")).to_have_attribute("href", first_ranking[5])
    assert addresses(page)[-1] == first_ranking[0]

    with zipfile.ZipFile(downloaded(button(page, "Export liked clips"))) as clips:
        assert [Path(name).suffix for name in clips.namelist()] == [".mp4"]
    page.go_back()
    expect(hits(page).first.get_by_role("link")).to_have_attribute("href", first_ranking[0])

    page.get_by_label("Camera").select_option("cam02")
    expect(hits(page).filter(has_text="cam00")).to_have_count(0)
    expect(hits(page).first).to_be_visible()
    expect(hits(page).filter(has_not_text="cam02")).to_have_count(0)


def test_a_box_is_drawn_typed_or_taken_from_a_paused_frame(
    operator: Operator, demo: Path, folder: Path, tmp_path: Path
) -> None:
    frame, person, (left, top, width, height) = somebody_alone(folder)
    page = operator.open(folder, "search")
    best = hits(page).first.locator("strong")
    with page.expect_file_chooser() as chooser:
        button(page, "Choose a picture").click()
    chooser.value.set_files(write_frame(demo, frame, tmp_path / "screenshot.png"))
    expect(page.get_by_text("Draw a box around the person")).to_be_visible()
    stage = page.get_by_role("application")
    drag(stage, (left + width, top + height), (left, top))
    expect(best).to_have_text(f"Person {person}")
    assert abs(int(page.get_by_label("Left").input_value()) - left) <= 1

    for label, value in {"Left": 20, "Top": 30, "Width": 40, "Height": 90}.items():
        page.get_by_label(label).fill(str(value))
        page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("box=20,30,40,90"))
    stage.press("Shift+ArrowDown")
    expect(page).to_have_url(re.compile(r"box=20,30,40,9[1-9]"))

    page.evaluate(f"location.hash = '#/people/{person}'")
    expect(page.locator("video")).to_be_visible()
    page.get_by_role("slider").click()
    button(page, "Search").click()
    expect(page.get_by_label("Recording")).to_be_visible()
    expect(best).to_have_text(f"Person {person}")

    fill_in(operator.open_tab(f"people/{person}"), "Name", "Anna")
    expect(page.get_by_text("The site has changed")).to_be_visible()
    button(page, "Update").click()
    expect(best).to_have_text("Anna")
